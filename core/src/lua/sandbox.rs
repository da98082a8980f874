//! One Luau VM with no way out.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, LuaOptions, LuaString, StdLib, Table, Value, VmState};

use super::blame::{CHUNK, running_at};
use super::budget::Budget;
use super::handles::Handles;
use super::script::{Script, bytecode};
use super::{freeze, values};
use crate::chance::Stream;
use crate::engine::{Outbox, Position, View};
use crate::suggest::nearest;
use crate::{Error, Fault, Result, text};

pub(super) const MAX_MEMORY: usize = 16 << 20;
/// The most garbage that a call may inherit, so that what it can use does not depend on earlier games.
const MAX_GARBAGE: usize = 1 << 20;
const MAX_LINES: usize = 100;
pub(super) const MAX_LINE: usize = 1000;
const WITHHELD: [&str; 14] = [
    "os",
    "io",
    "require",
    "load",
    "loadstring",
    "loadfile",
    "dofile",
    "debug",
    "coroutine",
    "package",
    "getfenv",
    "setfenv",
    "collectgarbage",
    "_G",
];

static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| bytecode(include_str!("prelude.lua")).unwrap_or_default());

/// A poisoned lock is harmless here: each call sets the scene afresh.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the script's callbacks share with the host.
#[derive(Default)]
pub(super) struct Stage {
    scene: Mutex<Scene>,
    pub budget: Budget,
    /// Each rule's `can_buy`, for `game:can_buy`.
    pub gatekeepers: Mutex<Vec<(Function, Arc<Handles>)>>,
}

/// A copy of the game for the call under way, and what the call has asked for.
#[derive(Default)]
pub(super) struct Scene {
    position: Option<Position>,
    pub vars: Vec<i64>,
    pub writable: bool,
    pub luck: Option<Stream>,
    pub outbox: Outbox,
}

impl Stage {
    #[inline]
    pub fn scene(&self) -> MutexGuard<'_, Scene> {
        lock(&self.scene)
    }
}

impl Scene {
    pub fn position(&self) -> mlua::Result<&Position> {
        self.position.as_ref().ok_or_else(|| mlua::Error::runtime("there is no game yet"))
    }

    pub fn may(&self, act: &str) -> mlua::Result<()> {
        match self.writable {
            true => Ok(()),
            false => Err(mlua::Error::runtime(format!("this only reads the game and cannot {act}; use an `on_` hook"))),
        }
    }

    pub fn say(&mut self, line: &LuaString) -> mlua::Result<()> {
        if self.outbox.said.len() == MAX_LINES {
            return Err(mlua::Error::runtime(format!("more than {MAX_LINES} lines were said in one call")));
        }
        let line: String = line.to_string_lossy().chars().take(MAX_LINE).collect();
        self.outbox.said.push(text::printable(&line));
        Ok(())
    }
}

pub(super) struct Sandbox {
    pub lua: Lua,
    pub stage: Arc<Stage>,
    library: Table,
    /// In the order of their chunks' numbers.
    pub scripts: Mutex<Vec<Arc<Script>>>,
    /// The memory in use after the last full collection.
    settled: AtomicUsize,
}

impl Drop for Sandbox {
    /// The gatekeepers' handles hold the stage that holds them.
    fn drop(&mut self) {
        lock(&self.stage.gatekeepers).clear();
    }
}

/// For a failure of the VM itself, outside any script.
pub(super) fn broken(error: mlua::Error) -> Error {
    Error::new(Fault::Script, format!("Lua could not be set up: {error}"))
}

impl Sandbox {
    pub fn new() -> Result<Arc<Self>> {
        Self::build().map(Arc::new).map_err(broken)
    }

    fn build() -> mlua::Result<Self> {
        let libraries = StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::BIT | StdLib::UTF8;
        let (lua, stage) = (Lua::new_with(libraries, LuaOptions::new())?, Arc::new(Stage::default()));
        let host = lua.create_table()?;
        let [for_abort, for_say, for_random, for_budget] = [(); 4].map(|()| stage.clone());
        host.raw_set("is_aborted", lua.create_function(move |_, ()| Ok(for_abort.budget.is_aborted()))?)?;
        host.raw_set("say", lua.create_function(move |_, line: LuaString| for_say.scene().say(&line))?)?;
        let random = move |_: &Lua, ()| {
            let refusal = "math.random works only in a bot's `decide`; a rule declares `dice` and calls player:roll";
            for_random.scene().luck.as_mut().map(Stream::fraction).ok_or_else(|| mlua::Error::runtime(refusal))
        };
        host.raw_set("random", lua.create_function(random)?)?;
        let library = lua.load(&PRELUDE[..]).set_name("=prelude").set_mode(ChunkMode::Binary).call(host)?;
        lua.set_memory_limit(MAX_MEMORY)?;
        lua.set_interrupt(move |lua| match for_budget.budget.step() {
            Ok(()) => Ok(VmState::Continue),
            Err(abort) => Err(mlua::Error::runtime(format!("{}{}", running_at(lua), abort.message()))),
        });
        Ok(Self { lua, stage, library, scripts: Mutex::default(), settled: AtomicUsize::new(0) })
    }

    /// Fresh globals: the library, and an error for any other name.
    pub fn globals(&self) -> mlua::Result<Table> {
        let globals = self.lua.create_table()?;
        self.library.for_each(|name: Value, value: Value| globals.raw_set(name, value))?;
        let missing = |_: &Lua, (globals, name): (Table, String)| -> mlua::Result<()> {
            let known = globals.pairs::<String, Value>().flatten().map(|(name, _)| name);
            Err(mlua::Error::runtime(match nearest(&name, known.collect::<std::collections::BTreeSet<_>>()) {
                _ if WITHHELD.contains(&name.as_str()) => {
                    format!("`{name}` is not available: scripts see only the game")
                }
                Some(meant) => format!("unknown name `{name}`; did you mean `{meant}`?"),
                None => format!("unknown name `{name}`; what a rule remembers belongs in `vars`"),
            }))
        };
        globals.set_metatable(Some(self.lua.create_table_from([("__index", self.lua.create_function(missing)?)])?))?;
        Ok(globals)
    }

    /// Runs a script's top level, freezes all that it made, and returns its table.
    pub fn run(&self, script: &Arc<Script>) -> Result<Table> {
        let name = format!("={CHUNK}{}", lock(&self.scripts).len());
        lock(&self.scripts).push(script.clone());
        let globals = self.globals().map_err(broken)?;
        let chunk = self.lua.load(&script.bytecode[..]).set_name(&name).set_mode(ChunkMode::Binary);
        self.stage.budget.renew()?;
        let returned = chunk.set_environment(globals.clone()).call::<Value>(());
        self.stage.scene().outbox.said.clear();
        match returned.map_err(|error| self.explain(&error, script, Some(1), None))? {
            Value::Table(table) => {
                freeze::freeze(&self.lua, script, &name, &self.library, [&table, &globals]).map(|()| table)
            }
            other => {
                let message = format!("a script must return a table, not {}", values::describe(&other));
                Err(script.text.error(Some(script.line_of(&[])), message))
            }
        }
    }

    /// Shows the game to the next call.
    #[inline]
    pub fn show(&self, view: View, slots: usize, writable: bool, luck: Option<u64>) -> Result<()> {
        let mut scene = self.stage.scene();
        scene.position = Some(*view.position);
        scene.vars.clear();
        scene.vars.extend_from_slice(&view.vars[..slots]);
        (scene.writable, scene.luck) = (writable, luck.map(Stream::new));
        scene.outbox.effects.clear();
        scene.outbox.said.clear();
        drop(scene);
        if self.lua.used_memory() > self.settled.load(Relaxed) + MAX_GARBAGE {
            self.collect()?;
        }
        self.stage.budget.renew()
    }

    #[cold]
    pub fn collect(&self) -> Result<()> {
        self.lua.gc_collect().map_err(broken)?;
        self.settled.store(self.lua.used_memory(), Relaxed);
        Ok(())
    }
}
