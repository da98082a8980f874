//! Keeping an expert that has just been trained, whatever goes wrong with its file.

use std::path::{Path, PathBuf};

use super::Trainer;
use crate::internal::expert::{Expert, ExpertStore};
use crate::internal::output::Output;
use crate::{Error, Result};

/// The file for an expert whose own place failed. It goes in the working folder, or else in the
/// system's temporary one.
const RESCUE_FILE: &str = "rescued.expert";
/// The extension for an expert that was cut short, and goes beside another.
const UNFINISHED: &str = "unfinished.expert";

/// Where an expert is meant to go.
pub enum ExpertHome {
    File(Output),
    /// The user's store, as the `expert` of its setup.
    Store,
    Nowhere,
}

/// What became of an expert.
#[derive(Default)]
#[non_exhaustive]
pub struct Kept {
    /// The file that now holds it, if any does.
    pub file: Option<PathBuf>,
    /// Why it could not be written to its home. `file` is then another place, if one was found.
    pub failure: Option<Error>,
    /// Whether it is now the `expert` of its setup.
    pub is_in_store: bool,
}

impl Kept {
    fn in_file(file: PathBuf) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }
}

impl Trainer {
    /// Puts the expert in its home, or failing that wherever there is room.
    pub fn keep(&self, home: ExpertHome) -> Kept {
        let kept = match home {
            ExpertHome::File(output) => self.write(output).map(Kept::in_file),
            ExpertHome::Store => self.keep_in_store(),
            ExpertHome::Nowhere => Ok(Kept::default()),
        };
        kept.unwrap_or_else(|error| self.rescue(error))
    }

    /// `error` is why the expert's home failed.
    fn rescue(&self, error: Error) -> Kept {
        let folders = [PathBuf::new(), std::env::temp_dir()];
        let file = folders
            .iter()
            .find_map(|folder| save_beside(self.expert(), &folder.join(RESCUE_FILE)).ok());
        let error = match &file {
            Some(file) => error.noting(format!("the expert is in {} instead", file.display())),
            None => error.noting("no other place for the expert was found"),
        };
        Kept {
            file,
            failure: Some(error),
            is_in_store: false,
        }
    }

    /// Returns the file that was written. An expert whose training was cut short replaces no other,
    /// but goes beside it: for `good.expert`, to `good.unfinished.expert`.
    pub(crate) fn write(&self, output: Output) -> Result<PathBuf> {
        let path = output.path().to_owned();
        if !self.expert().is_finished() && output.replaces_something() {
            return save_beside(self.expert(), &path.with_extension(UNFINISHED));
        }
        self.expert().write_to(output)?;
        Ok(path)
    }

    /// Makes this the expert that `expert` stands for in this setup, unless the stored one is
    /// better. If it has learnt from more games, though it was cut short, it then goes beside that.
    pub(crate) fn keep_in_store(&self) -> Result<Kept> {
        let store = ExpertStore::open(&self.setup().rulebook)?;
        match store.offer(self.expert())? {
            None => Ok(Kept {
                is_in_store: true,
                ..Kept::in_file(store.file().into())
            }),
            Some(stored) if stored.games() <= self.expert().games() => {
                let beside = store.file().with_extension(UNFINISHED);
                save_beside(self.expert(), &beside).map(Kept::in_file)
            }
            Some(_) => Ok(Kept::default()),
        }
    }
}

/// Saves `expert` as `a.expert`, or if that name is taken, as `a.2.expert` and so on. Returns the
/// name.
fn save_beside(expert: &Expert, wanted: &Path) -> Result<PathBuf> {
    let mut path = wanted.to_owned();
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = wanted.with_extension(format!("{number}.expert"));
    }
    expert.save(&path)?;
    Ok(path)
}
