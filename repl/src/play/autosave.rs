//! The game kept after every change, for `--resume`.
//!
//! Each game has a file of its own, and holds a lock beside it for as long as it is being played,
//! so two games at once never write to one file. The lock is flagged if its game is spare:
//! finished, or played only through a pipe. Spare games never push the others out.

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

use crate::language::print_warnings;

/// How many games are kept of each kind: those that people may come back to, and the rest.
const KEPT: usize = 100;
const A_DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// It takes a file at the first change, so a game that is only looked at hides no other from
/// `--resume`.
#[derive(Default)]
pub struct Autosave {
    claim: Option<Claim>,
    has_written: bool,
    failing: bool,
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

    fn write(&mut self, game: &Game) -> Result<()> {
        let spare = game.position().ending().is_some() || !self.by_a_person;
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
        let mut in_use = false;
        for kind in [wanted, spare] {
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
            claim.write(game).ok();
        }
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

    /// Returns the error to warn of: the first of a run of failures.
    pub fn write(&mut self, game: &Game) -> Option<Error> {
        #[cfg(feature = "fuzz")]
        if self.off {
            return None;
        }
        let claim = self.claim.take().map_or_else(Claim::fresh, Ok);
        let failure = claim
            .and_then(|claim| self.claim.insert(claim).write(game))
            .err();
        self.has_written = true;
        let was_failing = std::mem::replace(&mut self.failing, failure.is_some());
        if was_failing { None } else { failure }
    }
}
