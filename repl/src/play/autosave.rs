//! The game kept after every change, for `--resume`.
//!
//! Each game has a file of its own, and holds a lock beside it for as long as it is being played,
//! so two games at once never write to one file. The lock is flagged if its game is spare:
//! finished, or played only through a pipe. Spare games never push the others out. A game that is
//! served has a third file, with its table's links.

use std::cmp::Reverse;
use std::fs;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use europoly_core::internal::file_lock::FileLock;
use europoly_core::internal::game::{Game, Journal};
use europoly_core::internal::home::folder;
use europoly_core::internal::output::{DRAFT, touch};
use europoly_core::{Error, Fault, Result};

use europoly_core::internal::narration::Language;
use europoly_core::tr;

use crate::language::{explain, print_warnings};
use crate::terminal::complain;

/// How many games are kept of each kind: those that people may come back to, and the rest.
const KEPT: usize = 100;
const TABLE_EXTENSION: &str = "table";
const A_DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// It takes a file at the first change, so a game that is only looked at hides no other from
/// `--resume`.
#[derive(Default)]
pub struct Autosave {
    claim: Option<Claim>,
    has_written: bool,
    failing: bool,
    /// Whether people play it, where the use of a terminal does not tell.
    is_wanted: Option<bool>,
    #[cfg(feature = "fuzz")]
    off: bool,
}

struct Claim {
    file: PathBuf,
    journal: Journal,
    lock: FileLock,
    /// Whether the game has been played at a terminal.
    by_a_person: bool,
}

/// The files whose names begin so, from the last written.
fn files(folder: &Path, prefix: &str, suffix: &str) -> Vec<(SystemTime, PathBuf)> {
    let named = |entry: &fs::DirEntry| {
        entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix))
    };
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(named);
    let mut files: Vec<_> = entries
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    files.sort_by_key(|file| Reverse(file.clone()));
    files
}

fn games(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files(folder, "game-", ".json")
        .into_iter()
        .map(|(_, file)| file)
}

fn is_spare(game: &Path) -> bool {
    FileLock::is_flagged(&game.with_extension("lock"))
}

impl Claim {
    /// None if another process is playing that game.
    fn of(file: PathBuf) -> Result<Option<Self>> {
        let lock = FileLock::try_take(&file.with_extension("lock"))?;
        let by_a_person = std::io::stdin().is_terminal() || file.exists() && !is_spare(&file);
        Ok(lock.map(|lock| Self {
            journal: Journal::new(file.clone()),
            file,
            lock,
            by_a_person,
        }))
    }

    fn write(&mut self, game: &Game, is_wanted: Option<bool>) -> Result<()> {
        let spare = game.position().ending().is_some() || !is_wanted.unwrap_or(self.by_a_person);
        if !self.file.exists() {
            self.journal.start_afresh();
        }
        self.journal.write(game)?;
        // The file system's own stamps are too coarse to tell which of two games was written last.
        touch(&self.file)?;
        self.lock.set_flag(spare)
    }

    fn fresh() -> Result<Self> {
        let folder = folder()?;
        tidy_up(&folder);
        loop {
            let now = SystemTime::UNIX_EPOCH
                .elapsed()
                .unwrap_or_default()
                .as_micros();
            if let Some(claim) =
                Self::of(folder.join(format!("game-{now}-{}.json", std::process::id())))?
            {
                return Ok(claim);
            }
        }
    }
}

/// Forgets the oldest games, and the drafts that a kill left behind.
fn tidy_up(folder: &Path) {
    let (spare, wanted): (Vec<_>, Vec<_>) = games(folder).partition(|file| is_spare(file));
    let oldest = [spare, wanted]
        .into_iter()
        .flat_map(|kind| kind.into_iter().skip(KEPT - 1));
    for old in oldest.filter_map(|file| Claim::of(file).ok()?) {
        fs::remove_file(old.file.with_extension(TABLE_EXTENSION)).ok();
        fs::remove_file(&old.file)
            .and_then(|()| fs::remove_file(old.file.with_extension("lock")))
            .ok();
    }
    for (written, draft) in files(folder, DRAFT, "") {
        if written.elapsed().is_ok_and(|before| before > A_DAY) {
            fs::remove_file(draft).ok();
        }
    }
}

impl Autosave {
    /// The last game left unfinished at a terminal that opens and that nobody is playing; if there
    /// never was one, the last of any kind.
    pub fn resume(language: Language) -> Result<(Game, Self)> {
        let (spare, wanted): (Vec<_>, Vec<_>) = games(&folder()?).partition(|file| is_spare(file));
        Self::resume_first([wanted, spare], language)
    }

    /// The last game that was served and that nobody is playing. Those whose table file `was_used` come
    /// first. If no game was ever served, it is as [`Autosave::resume`].
    pub fn resume_served(language: Language, was_used: fn(&Path) -> bool) -> Result<(Game, Self)> {
        let table = |file: &Path| file.with_extension(TABLE_EXTENSION);
        let served = games(&folder()?).filter(|file| table(file).exists());
        let (used, unused): (Vec<_>, Vec<_>) = served.partition(|file| was_used(&table(file)));
        if used.is_empty() && unused.is_empty() {
            return Self::resume(language);
        }
        Self::resume_first([used, unused], language)
    }

    /// The first game that opens. A later kind of game is tried only if none of a kind is in use.
    fn resume_first(
        kinds: impl IntoIterator<Item = Vec<PathBuf>>,
        language: Language,
    ) -> Result<(Game, Self)> {
        let mut in_use = false;
        for kind in kinds {
            for file in kind {
                let Some(claim) = Claim::of(file)? else {
                    in_use = true;
                    continue;
                };
                match Game::load(&claim.file) {
                    Err(error) if error.fault() == Fault::Interrupted => return Err(error),
                    Err(error) => print_warnings(&[error], language),
                    Ok(game) => {
                        return Ok((
                            game,
                            Self {
                                claim: Some(claim),
                                ..Self::default()
                            },
                        ));
                    }
                }
            }
            if in_use {
                return Err(Error::new(Fault::File, tr!(language, "game_in_use")));
            }
        }
        Err(Error::new(Fault::File, tr!(language, "nothing_to_resume")))
    }

    /// Leaves the file as one piece of JSON, with the time that is left. If that fails, it is sound
    /// as it is.
    pub fn close(&mut self, game: &Game) {
        let has_changed = self.has_written || game.clock.is_some();
        if has_changed && let Some(claim) = &mut self.claim {
            claim.journal.start_afresh();
            claim.write(game, self.is_wanted).ok();
        }
    }

    /// Closes the file of a game that is left, which stays for `--resume`. The next game gets another.
    pub fn leave(&mut self, game: &Game) {
        self.close(game);
        self.claim = None;
        self.has_written = false;
    }

    /// Says whether people play the game. One that they do not is spare.
    pub fn set_wanted(&mut self, is_wanted: bool) {
        self.is_wanted = Some(is_wanted);
    }

    /// Where the links of this game's table are kept, once the game has a file.
    pub fn table_file(&self) -> Option<PathBuf> {
        Some(self.claim.as_ref()?.file.with_extension(TABLE_EXTENSION))
    }

    #[cfg(feature = "fuzz")]
    pub fn off() -> Self {
        Self {
            off: true,
            ..Self::default()
        }
    }

    /// Whether `--resume` would find the game as it stands.
    pub fn is_current(&self) -> bool {
        self.claim.is_some() && !self.failing
    }

    pub fn write_or_warn(&mut self, game: &Game, language: Language) {
        if let Some(error) = self.write(game) {
            let why = explain(&error, language);
            complain(
                &tr!(language, "warning"),
                tr!(language, "autosave_failed", why),
            );
        }
    }

    /// Returns the error to warn of: the first of a run of failures.
    fn write(&mut self, game: &Game) -> Option<Error> {
        #[cfg(feature = "fuzz")]
        if self.off {
            return None;
        }
        let claim = self.claim.take().map_or_else(Claim::fresh, Ok);
        let failure = claim
            .and_then(|claim| self.claim.insert(claim).write(game, self.is_wanted))
            .err();
        self.has_written = true;
        let was_failing = std::mem::replace(&mut self.failing, failure.is_some());
        if was_failing { None } else { failure }
    }
}
