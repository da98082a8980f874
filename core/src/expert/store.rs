//! The experts that the name `expert` stands for: a file for each rule set in the user's folder.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use super::{Expert, Training, train};
use crate::internal::home;
use crate::internal::interrupt;
use crate::internal::lua::{LuaRules, with_house_rules};
use crate::internal::parallel::lock;
use crate::{Error, Fault, Result};

/// Beyond this many experts, the least recently used are deleted.
const MAX_EXPERTS: usize = 64;
/// The wait between two tries for a lock that another process holds.
const LOCK_RETRY: Duration = Duration::from_millis(50);
const SEED: u64 = 1;

/// Tells the user that an expert is being trained. It returns a function that is then told the
/// share that is done, from 0 to 1.
pub type Announcer = Box<dyn Fn() -> Box<dyn FnMut(f64)> + Send + Sync>;

static ANNOUNCER: Mutex<Option<Announcer>> = Mutex::new(None);

/// Sets the announcer for the whole process.
pub fn announce_with(announcer: Announcer) {
    *lock(&ANNOUNCER) = Some(announcer);
}

/// The store, as one rule set sees it. The rule set's fingerprint names its file.
pub(crate) struct ExpertStore<'a> {
    rules: &'a LuaRules,
    folder: PathBuf,
    file: PathBuf,
}

impl<'a> ExpertStore<'a> {
    pub fn open(rules: &'a LuaRules) -> Result<Self> {
        let folder = home::folder()?.join("experts");
        fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, &error))?;
        let file = folder.join(format!("{}.expert", rules.fingerprint().checksum()));
        Ok(Self {
            rules,
            folder,
            file,
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The stored expert, even if its training was cut short. A damaged file counts as none.
    fn load(&self) -> Option<Expert> {
        let expert = Expert::load(&self.file).ok()?;
        let fits_exactly = matches!(expert.check_fit(self.rules, ""), Ok(None));
        if !fits_exactly {
            return None;
        }
        // The file's time of change marks when it was last used.
        if let Ok(file) = File::options().append(true).open(&self.file) {
            file.set_modified(SystemTime::now()).ok();
        }
        Some(expert)
    }

    /// The stored expert, if its training was finished.
    pub fn load_finished(&self) -> Option<Expert> {
        self.load().filter(|expert| expert.progress == 1.0)
    }

    /// The stored expert, after training it if need be. A training that Ctrl-C cut short is kept,
    /// and the next call goes on with it.
    pub fn load_or_train(&self) -> Result<Expert> {
        if let Some(expert) = self.load_finished() {
            return Ok(expert);
        }
        let mut on_progress = match &*lock(&ANNOUNCER) {
            Some(announce) => announce(),
            None => Box::new(drop),
        };
        let _lock = self.wait_for_lock()?;
        let mut expert = self
            .load()
            .unwrap_or_else(|| Expert::untrained(self.rules, SEED, false));
        let training = Training::new(None, None, SEED, None)?;
        let trained = with_house_rules!(self.rules.has_scripts(), H => {
            train::<H>(&mut expert, self.rules, &training, &|| Ok(None), &mut on_progress)
        });
        let has_failed = trained
            .as_ref()
            .is_err_and(|error| error.fault() != Fault::Interrupted);
        if !has_failed {
            self.save(&expert)?;
        }
        trained?;
        Ok(expert)
    }

    pub fn save(&self, expert: &Expert) -> Result<()> {
        expert.save(&self.file)?;
        self.remove_old_files();
        Ok(())
    }

    fn remove_old_files(&self) {
        let mut experts = self.files_with_extension("expert");
        experts.sort_by_cached_key(|file| {
            Reverse(
                fs::metadata(file)
                    .and_then(|metadata| metadata.modified())
                    .ok(),
            )
        });
        for file in experts.iter().skip(MAX_EXPERTS) {
            fs::remove_file(file).ok();
        }
        // A process may be about to lock one of these. At worst, it then repeats another's
        // training.
        for file in self.files_with_extension("lock") {
            let is_idle = File::open(&file).is_ok_and(|lock| lock.try_lock().is_ok());
            if is_idle {
                fs::remove_file(file).ok();
            }
        }
    }

    fn files_with_extension(&self, extension: &str) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return Vec::new();
        };
        let files = entries.flatten().map(|entry| entry.path());
        files
            .filter(|file| file.extension() == Some(extension.as_ref()))
            .collect()
    }

    /// Waits until no other process is training this expert. If the file system has no locks, both
    /// processes train.
    fn wait_for_lock(&self) -> Result<File> {
        let path = self.file.with_extension("lock");
        let lock = File::create(&path).map_err(|error| Error::io(&path, &error))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            interrupt::poll()?;
            std::thread::sleep(LOCK_RETRY);
        }
        Ok(lock)
    }
}
