//! The experts that the name `expert` stands for: a file for each rule set in the user's folder.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Expert;
use crate::internal::file_lock::FileLock;
use crate::internal::lua::LuaRules;
use crate::internal::output::touch;
use crate::internal::{home, interrupt};
use crate::{Error, Result};

/// Beyond this many experts, the least recently used are deleted.
const MAX_EXPERTS: usize = 64;
/// The wait between two tries for a lock that another process holds.
const LOCK_RETRY: Duration = Duration::from_millis(50);
/// A lock is passed over once its holder has shown no progress for this long. The holder may be
/// suspended, or dead with its lock left open in a forked child.
const LOCK_PATIENCE: Duration = Duration::from_secs(15);

/// The store, as one rule set sees it. The rule set's fingerprint names its file.
pub(crate) struct ExpertStore<'a> {
    rules: &'a LuaRules,
    folder: PathBuf,
    file: PathBuf,
    /// Where a release that wrote format 1 kept the expert. That one serves until another is trained.
    earlier_file: PathBuf,
}

impl<'a> ExpertStore<'a> {
    pub fn open(rules: &'a LuaRules) -> Result<Self> {
        let folder = home::folder()?.join("experts");
        fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, &error))?;
        let checksum = rules.fingerprint().checksum();
        Ok(Self {
            rules,
            file: folder.join(format!("{checksum}-2.expert")),
            earlier_file: folder.join(format!("{checksum}.expert")),
            folder,
        })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The stored expert, even if its training was cut short. A damaged file counts as none.
    pub(super) fn load(&self) -> Option<Expert> {
        let latest = self.load_from(&self.file);
        if latest.as_ref().is_some_and(Expert::is_finished) {
            return latest;
        }
        match self.load_from(&self.earlier_file) {
            Some(earlier) if earlier.is_finished() => Some(earlier),
            earlier => latest.or(earlier),
        }
    }

    fn load_from(&self, file: &Path) -> Option<Expert> {
        let expert = Expert::load(file).ok()?;
        let fits_exactly = matches!(expert.check_fit(self.rules, ""), Ok(None));
        if !fits_exactly {
            return None;
        }
        // The file's time of change marks when it was last used.
        touch(file).ok();
        Some(expert)
    }

    /// The stored expert, if its training was finished.
    pub fn load_finished(&self) -> Option<Expert> {
        self.load().filter(Expert::is_finished)
    }

    /// Stores `expert`, unless the stored one is better. That one is then returned. It is better if
    /// it has learnt from more games, or if only its training was finished.
    pub fn offer(&self, expert: &Expert) -> Result<Option<Expert>> {
        // Nobody may store another between the comparison and the writing.
        let _lock = wait_for_lock(&self.folder.with_extension("lock"), || false)?;
        let is_better = |stored: &Expert| {
            stored.games() > expert.games() || (stored.is_finished() && !expert.is_finished())
        };
        if let Some(stored) = self.load_from(&self.file).filter(is_better) {
            return Ok(Some(stored));
        }
        expert.save(&self.file)?;
        self.remove_old_files();
        Ok(None)
    }

    /// Waits until no other process is training this expert, or a finished one is there.
    pub(super) fn wait_for_turn_to_train(&self) -> Result<Option<FileLock>> {
        wait_for_lock(&self.file.with_extension("lock"), || {
            self.load_finished().is_some()
        })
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
            if let Ok(Some(_idle)) = FileLock::try_take(&file) {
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
}

/// A lock here only saves work, so this goes on without one if it cannot be made, if its holder
/// shows no progress, or once `is_needless`. It fails only on Ctrl-C.
fn wait_for_lock(path: &Path, is_needless: impl Fn() -> bool) -> Result<Option<FileLock>> {
    let mut heartbeat = FileLock::last_heartbeat(path);
    let mut heard_at = Instant::now();
    loop {
        match FileLock::try_take(path) {
            Ok(None) => {}
            Ok(lock) => return Ok(lock),
            Err(_) => return Ok(None),
        }
        let latest = FileLock::last_heartbeat(path);
        if latest != heartbeat {
            heartbeat = latest;
            heard_at = Instant::now();
        }
        if heard_at.elapsed() > LOCK_PATIENCE || is_needless() {
            return Ok(None);
        }
        interrupt::poll()?;
        std::thread::sleep(LOCK_RETRY);
    }
}
