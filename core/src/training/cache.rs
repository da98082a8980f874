//! The experts that `expert` stands for: a file for each rule set, named by its fingerprint.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use super::train::{Training, train};
use crate::bots::Expert;
use crate::lua::Rulebook;
use crate::parallel::lock;
use crate::{Error, Fault, Result, home, interrupt};

/// How many are kept. Those that were used longest ago go first.
const KEPT: usize = 64;
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// Tells the user that an expert is being trained, and returns what is to be told how much of that
/// is done.
pub type Announcer = Box<dyn Fn() -> Box<dyn FnMut(f64)> + Send + Sync>;

static ANNOUNCER: Mutex<Option<Announcer>> = Mutex::new(None);

/// Sets the process's announcer.
pub fn announce_with(announcer: Announcer) {
    *lock(&ANNOUNCER) = Some(announcer);
}

/// One rule set's place in the cache.
pub(crate) struct Cache<'a> {
    rulebook: &'a Rulebook,
    file: PathBuf,
}

impl<'a> Cache<'a> {
    pub fn open(rulebook: &'a Rulebook) -> Result<Self> {
        let folder = home::folder()?.join("experts");
        fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, &error))?;
        Ok(Self {
            rulebook,
            file: folder.join(format!("{}.expert", rulebook.fingerprint().checksum())),
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// A damaged file is as good as none.
    pub fn find(&self) -> Option<Expert> {
        let expert = Expert::load(&self.file)
            .ok()
            .filter(|expert| self.rulebook.suits(expert))?;
        File::options()
            .append(true)
            .open(&self.file)
            .and_then(|file| file.set_modified(SystemTime::now()))
            .ok();
        Some(expert)
    }

    /// One whose training was not cut short.
    pub fn find_trained(&self) -> Option<Expert> {
        self.find().filter(|expert| expert.done == 1.0)
    }

    pub fn keep(&self, expert: &Expert) -> Result<()> {
        expert.save(&self.file)?;
        let files = self
            .file
            .parent()
            .into_iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let (mut experts, locks): (Vec<_>, Vec<_>) =
            files.partition(|file| file.extension().is_some_and(|it| it == "expert"));
        experts.sort_by_cached_key(|file| {
            std::cmp::Reverse(fs::metadata(file).and_then(|it| it.modified()).ok())
        });
        experts
            .iter()
            .skip(KEPT)
            .for_each(|file| drop(fs::remove_file(file)));
        // At worst, a process that has just opened one of these trains what another is training.
        let is_idle = |lock: &&PathBuf| File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok());
        let locks = locks
            .iter()
            .filter(|file| file.extension().is_some_and(|it| it == "lock"));
        locks
            .filter(is_idle)
            .for_each(|lock| drop(fs::remove_file(lock)));
        Ok(())
    }

    /// Waits until no other process is training this expert. Where files cannot be locked, both do.
    fn claim(&self) -> Result<File> {
        let path = self.file.with_extension("lock");
        let lock = File::create(&path).map_err(|error| Error::io(&path, &error))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            interrupt::poll()?;
            std::thread::sleep(BETWEEN_LOOKS);
        }
        Ok(lock)
    }
}

/// What `expert` stands for under these rules.
pub(crate) fn expert_of(rulebook: &Rulebook) -> Result<Arc<Expert>> {
    let expert = rulebook
        .expert
        .get()
        .map_or_else(|| obtain(rulebook).map(Arc::new), |known| Ok(known.clone()))?;
    Ok(rulebook.expert.get_or_init(|| expert).clone())
}

/// From the cache, after a training if need be. What Ctrl-C cut short is taken up again.
fn obtain(rulebook: &Rulebook) -> Result<Expert> {
    let cache = Cache::open(rulebook)?;
    if let Some(expert) = cache.find_trained() {
        return Ok(expert);
    }
    let mut progress = lock(&ANNOUNCER)
        .as_ref()
        .map_or_else(|| Box::new(drop) as _, |announce| announce());
    let _claim = cache.claim()?;
    let mut expert = cache
        .find()
        .unwrap_or_else(|| Expert::new(rulebook, 1, false));
    match train(
        &mut expert,
        rulebook,
        &Training::new(None, None, 1, None)?,
        &|| Ok(None),
        &mut progress,
    ) {
        Err(error) if error.fault() != Fault::Interrupted => Err(error),
        trained => cache.keep(&expert).and(trained).map(|()| expert),
    }
}
