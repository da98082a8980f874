//! A lock between processes, held on a file of its own. That file holds no data.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::{Error, Result};

/// If the file system has no locks, everyone gets one.
pub struct FileLock {
    file: File,
    path: PathBuf,
    /// The process that took it.
    process: u32,
}

impl FileLock {
    /// Returns `None` if another has the lock.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        // Not for appending: Windows lets such a file be neither locked nor cut.
        let opened = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path);
        let file = opened.map_err(|error| Error::io(path, &error))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Ok(None);
        }
        Ok(Some(Self {
            file,
            path: path.into(),
            process: std::process::id(),
        }))
    }

    /// Shows those who wait that the holder is still at work; see [`FileLock::last_heartbeat`].
    pub(crate) fn beat(&self) {
        self.file.set_modified(SystemTime::now()).ok();
    }

    pub(crate) fn last_heartbeat(path: &Path) -> Option<SystemTime> {
        fs::metadata(path).ok()?.modified().ok()
    }

    /// Sets one bit that outlasts the lock. The file's length holds it.
    pub fn set_flag(&self, flag: bool) -> Result<()> {
        self.file
            .set_len(flag.into())
            .map_err(|error| Error::io(&self.path, &error))
    }

    pub fn is_flagged(path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|lock| lock.len() > 0)
    }
}

impl Drop for FileLock {
    /// A forked child shares the open file, so closing it would not free the lock. The child must
    /// not free it either.
    fn drop(&mut self) {
        if self.process == std::process::id() {
            self.file.unlock().ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_free_once_dropped_though_a_child_still_has_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.lock");
        let lock = FileLock::try_take(&path).unwrap().unwrap();
        let _inherited = lock.file.try_clone().unwrap();
        assert!(FileLock::try_take(&path).unwrap().is_none());
        drop(lock);
        assert!(FileLock::try_take(&path).unwrap().is_some());
    }
}
