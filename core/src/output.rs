//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// A file being written beside its destination. Dropped unfinished, it leaves nothing behind.
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    /// The draft and the file that it replaces. A device or a pipe has none: it is written directly.
    draft: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Fails at once if `path` cannot be written.
    pub fn create(path: &Path) -> Result<Self> {
        if path.extension().is_some_and(|kind| kind == "lua" || kind == "toml") && path.exists() {
            return Err(Error::usage(format!("{}: a script or an edition is never written over", path.display())));
        }
        Self::open(path).map_err(|error| Error::io(path, &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            let file = BufWriter::new(File::options().write(true).open(path)?);
            return Ok(Self { path: path.into(), file, draft: None });
        }
        // A link is written through, not replaced.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().prefix(".europoly-").make_in(folder, |name| File::create_new(name));
        let (file, draft) = draft?.into_parts();
        if let Some(found) = existing {
            if found.permissions().readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            file.set_permissions(found.permissions())?;
        }
        Ok(Self { path: path.into(), file: BufWriter::new(file), draft: Some((draft, target)) })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| Error::io(&self.path, &error))
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<()> {
        let done = self.file.flush().and_then(|()| match self.draft {
            Some((draft, target)) => self.file.get_ref().sync_data().and_then(|()| Ok(draft.persist(target)?)),
            None => Ok(()),
        });
        done.map_err(|error| Error::io(&self.path, &error))
    }

    /// Writes the last of the file and puts it in its place.
    pub fn finish_with(mut self, text: &str) -> Result<()> {
        self.write(text.as_bytes())?;
        self.finish()
    }
}
