//! The user's own folder.

use std::fs;
use std::path::PathBuf;

use crate::{Error, Fault, Result, phrase};

/// Where history, games and experts are kept.
pub fn folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("EUROPOLY_HOME")
        .filter(|home| !home.is_empty())
        .map(PathBuf::from);
    let usual = || {
        dirs::state_dir()
            .or_else(dirs::data_local_dir)
            .map(|state| state.join("europoly"))
    };
    let folder = chosen.or_else(usual).ok_or_else(|| {
        Error::of(
            Fault::File,
            phrase!("there is no home folder; set EUROPOLY_HOME"),
        )
    })?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
        builder.mode(0o700);
        // The usual folder is ours alone, so one that others can read is mended.
        if usual().is_some_and(|usual| usual == folder) {
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).ok();
        }
    }
    builder
        .recursive(true)
        .create(&folder)
        .map_err(|error| Error::io(&folder, &error))?;
    Ok(folder)
}
