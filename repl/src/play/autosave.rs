//! The game kept after every change, for `--resume`.
//!
//! Each game has a file of its own, and holds a lock beside it for as long as it is being played,
//! so two games at once never write to one file. The lock file is empty unless its game is spare:
//! finished, or played through a pipe. Spare games never push the others out.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use europoly_core::game::Game;
use europoly_core::text::printable;
use europoly_core::{Error, Fault, Result};

use crate::language::{Language, tr};
use crate::terminal::{complain, say};

/// How many games are kept of each kind: those that people may come back to, and the rest.
const KEPT: usize = 100;
const A_DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// It takes a file at the first change, so a game that is only looked at hides no other from `--resume`.
#[derive(Default)]
pub struct Autosave {
    claim: Option<Claim>,
    failing: bool,
    #[cfg(feature = "fuzz")]
    off: bool,
}

struct Claim {
    file: PathBuf,
    lock: File,
}

/// Where history and games are kept.
pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("EUROPOLY_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let usual = || dirs::state_dir().or_else(dirs::data_local_dir).map(|state| state.join("europoly"));
    let folder =
        chosen.or_else(usual).ok_or_else(|| Error::new(Fault::File, "there is no home folder; set EUROPOLY_HOME"))?;
    fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, &error))?;
    Ok(folder)
}

pub fn load(file: &Path, language: Language) -> Result<Game> {
    Game::load(file).map_err(|error| language.explain(&error, &file.display().to_string()))
}

/// The files whose names begin so, from the last written.
fn files(folder: &Path, prefix: &str, suffix: &str) -> Vec<(SystemTime, PathBuf)> {
    let named = |entry: &fs::DirEntry| {
        entry.file_name().to_str().is_some_and(|name| name.starts_with(prefix) && name.ends_with(suffix))
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(named);
    let mut files: Vec<_> =
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    files.sort_by_key(|file| Reverse(file.clone()));
    files
}

fn games(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files(folder, "game-", ".json").into_iter().map(|(_, file)| file)
}

fn is_spare(game: &Path) -> bool {
    fs::metadata(game.with_extension("lock")).is_ok_and(|lock| lock.len() > 0)
}

impl Claim {
    /// None if another process is playing that game.
    fn of(file: PathBuf) -> Result<Option<Self>> {
        let name = file.with_extension("lock");
        let lock = File::options().append(true).create(true).open(&name).map_err(|error| Error::io(&name, &error))?;
        let taken = matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        Ok((!taken).then_some(Self { file, lock }))
    }

    fn write(&self, game: &Game) -> Result<()> {
        let spare = game.position().ending().is_some() || !std::io::stdin().is_terminal();
        game.save(&self.file)?;
        // The file system's own stamps are too coarse to tell which of two games was written last.
        let stamped =
            File::options().write(true).open(&self.file).and_then(|file| file.set_modified(SystemTime::now()));
        stamped.and_then(|()| self.lock.set_len(spare.into())).map_err(|error| Error::io(&self.file, &error))
    }

    fn fresh() -> Result<Self> {
        let folder = folder()?;
        tidy_up(&folder);
        loop {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
            if let Some(claim) = Self::of(folder.join(format!("game-{now}-{}.json", std::process::id())))? {
                return Ok(claim);
            }
        }
    }
}

/// Forgets the oldest games, and the drafts that a kill left behind.
fn tidy_up(folder: &Path) {
    let (spare, wanted): (Vec<_>, Vec<_>) = games(folder).partition(|file| is_spare(file));
    let oldest = [spare, wanted].into_iter().flat_map(|kind| kind.into_iter().skip(KEPT - 1));
    for old in oldest.filter_map(|file| Claim::of(file).ok()?) {
        fs::remove_file(&old.file).and_then(|()| fs::remove_file(old.file.with_extension("lock"))).ok();
    }
    for (written, draft) in files(folder, ".europoly-", "") {
        if written.elapsed().is_ok_and(|before| before > A_DAY) {
            fs::remove_file(draft).ok();
        }
    }
}

impl Autosave {
    /// The last game written that opens, and that nobody is playing now.
    pub fn resume(language: Language) -> Result<(Game, Self)> {
        let mut free = games(&folder()?).filter_map(|file| Claim::of(file).ok()?);
        while let Some(claim) = free.next() {
            match load(&claim.file, language) {
                Err(error) if error.fault() == Fault::Interrupted => return Err(error),
                Err(error) => complain(&tr!(language, "warning"), error),
                Ok(game) => {
                    if is_spare(&claim.file)
                        && let Some(other) = free.find(|other| !is_spare(&other.file))
                    {
                        say(tr!(language, "other_unfinished", file = printable(&other.file.display().to_string())))?;
                    }
                    return Ok((game, Self { claim: Some(claim), ..Self::default() }));
                }
            }
        }
        Err(Error::new(Fault::File, tr!(language, "nothing_to_resume")))
    }

    #[cfg(feature = "fuzz")]
    pub fn off() -> Self {
        Self { off: true, ..Self::default() }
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
        let failure = claim.and_then(|claim| self.claim.insert(claim).write(game)).err();
        let was_failing = std::mem::replace(&mut self.failing, failure.is_some());
        failure.filter(|_| !was_failing)
    }
}
