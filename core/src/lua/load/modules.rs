//! The files that a script requires. They are read with it, and travel with it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::internal::text;

pub const MAX_MODULES: usize = 32;

/// Each one's source, by its path from the script's folder.
pub type Sources = BTreeMap<String, String>;

/// The path that `require(name)` means in the file at `from`, unless it leaves the script's folder.
pub fn resolve(from: &str, name: &str) -> Option<String> {
    let mut path = Vec::from_iter(from.split('/'));
    path.pop();
    for part in name.split('/') {
        match part {
            "." => {}
            ".." => drop(path.pop()?),
            _ if part.is_empty() || part.contains(['\\', ':']) => return None,
            _ => path.push(part),
        }
    }
    Some(format!("{}.lua", path.join("/").trim_end_matches(".lua")))
}

pub fn read(folder: &Path, path: &str) -> Result<String, String> {
    let file = folder.join(path);
    let real = |path: &Path| path.canonicalize().ok();
    match real(&file).zip(real(&folder.join("."))) {
        Some((file, folder)) if !file.starts_with(&folder) => {
            Err(format!("{path} leads out of the script's folder"))
        }
        _ => text::read(&file, text::MIB).map_err(|error| error.to_string()),
    }
}
