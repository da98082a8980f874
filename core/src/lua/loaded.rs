//! A script's top level is run once for all the rule sets that have it, and not once for each.

use std::sync::{Arc, Mutex};

use mlua::Table;

use super::Script;
use super::compiler::Image;
use super::runtime::sandbox::Sandbox;
use super::values::broken;
use crate::Result;

struct LoadedScript {
    library: usize,
    // The table needs its VM.
    _sandbox: Arc<Sandbox>,
    table: Table,
    image: Arc<Image>,
}

/// The last time that a script was run.
#[derive(Default)]
pub struct LoadCache(Mutex<Option<LoadedScript>>);

impl std::fmt::Debug for LoadCache {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("LoadCache")
    }
}

impl Script {
    /// Has `read` look at the table that the script returns under a version of the library. Returns
    /// the script's image.
    ///
    /// It never waits for another thread, but runs the script again instead.
    pub(super) fn read_loaded(
        self: &Arc<Self>,
        library: usize,
        read: impl FnOnce(&Table) -> Result<()>,
    ) -> Result<Arc<Image>> {
        let mut unshared = None;
        let mut shared = self.loaded.0.try_lock();
        let cache = shared.as_deref_mut().unwrap_or(&mut unshared);
        let loaded = match cache {
            Some(loaded) if loaded.library == library => loaded,
            _ => cache.insert(self.load(library)?),
        };
        read(&loaded.table)?;
        Ok(loaded.image.clone())
    }

    fn load(self: &Arc<Self>, library: usize) -> Result<LoadedScript> {
        let sandbox = Sandbox::with_library(library)?;
        let table = sandbox.run(self)?;
        let image = Arc::new(Image::of(&sandbox, &table).map_err(broken)?);
        // The script is about to keep the sandbox, which must then not keep the script.
        sandbox.forget_scripts();
        Ok(LoadedScript {
            library,
            _sandbox: sandbox,
            table,
            image,
        })
    }
}
