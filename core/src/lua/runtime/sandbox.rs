//! One Luau VM with no way out.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use mlua::chunk::ChunkMode;
use mlua::{Lua, LuaOptions, LuaString, StdLib, Table, Value};

use super::blame::{CHUNK, Diagnosis, MAX_MEMORY, diagnose, lacking};
use super::budget::Abort;
use super::host::{CallContext, Host};
use super::raw::count_steps;
use crate::internal::chance::Stream;
use crate::internal::engine::StateView;
use crate::internal::interrupt;
use crate::internal::lua::load::analysis::{LOOP_GUARD, loop_guard_name};
use crate::internal::lua::load::{compile::bytecode, freeze::freeze};
use crate::internal::lua::locale::in_c_locale;
use crate::internal::lua::script::{LIBRARY, Script, library_for};
use crate::internal::lua::values::{self, broken};
use crate::internal::parallel::lock;
use crate::internal::suggest::nearest;
use crate::internal::text::{MAX_LINE, shortened};
use crate::{Error, Fault, Place, Result};

/// The most garbage that a call may inherit, so that what it can use does not depend on earlier
/// games.
const MAX_GARBAGE: usize = 1 << 20;
/// Luau nests calls through native code 200 deep at most, which takes less stack than this. On a
/// thread with less left, a script runs on a stack of its own.
const STACK_NEEDED: usize = 1 << 20;
const REQUIRE: &str = "`require` is not available but at the top level, for a file named from `./`: require(\"./util\")";
/// Globals that plain Lua has.
const WITHHELD: &str = "os io load loadstring loadfile dofile debug coroutine package getfenv setfenv collectgarbage _G \
    _ENV _VERSION module newproxy gcinfo warn jit buffer vector";

static LIBRARIES: LazyLock<[Vec<u8>; LIBRARY]> = LazyLock::new(|| {
    [
        include_str!("library_v1.lua"),
        include_str!("library_v2.lua"),
    ]
    .map(|source| bytecode(source).unwrap_or_default())
});

pub struct Sandbox {
    pub lua: Lua,
    pub host: Arc<Host>,
    pub library: Table,
    /// The lists that the host has made, as keys.
    lists: Table,
    /// Where the library's `next` remembers the keys of the tables that it is going through.
    walks: Table,
    /// In the order of their chunks' numbers.
    scripts: Mutex<Vec<Arc<Script>>>,
    /// The memory in use after the last full collection.
    settled: AtomicUsize,
    /// Set if a panic has unwound through Luau, which leaves its stack in no known state.
    is_poisoned: AtomicBool,
}

/// The functions of the host that the library is built on.
fn library_callbacks(lua: &Lua, host: &Arc<Host>) -> mlua::Result<Table> {
    let callbacks = lua.create_table()?;

    let shared = host.clone();
    let is_aborted = move |_: &Lua, ()| Ok(shared.budget.abort().is_some());
    callbacks.raw_set("is_aborted", lua.create_function(is_aborted)?)?;

    let shared = host.clone();
    let say = move |_: &Lua, line: LuaString| {
        let text = shortened(&line.to_string_lossy(), MAX_LINE);
        shared.context().say(None, text.into())
    };
    callbacks.raw_set("say", lua.create_function(say)?)?;

    let shared = host.clone();
    let random = move |_: &Lua, ()| match &mut shared.context().bot_seed {
        Some(stream) => Ok(Stream::fraction(stream)),
        None => Err(mlua::Error::runtime(
            "math.random works only in a bot's `decide`; a rule declares `dice` and calls player:roll",
        )),
    };
    callbacks.raw_set("random", lua.create_function(random)?)?;

    let shared = host.clone();
    let note_walk = move |_: &Lua, ()| {
        shared.has_walks.store(true, Relaxed);
        Ok(())
    };
    callbacks.raw_set("note_walk", lua.create_function(note_walk)?)?;

    let metatable = |_: &Lua, table: Table| Ok(table.metatable());
    callbacks.raw_set("metatable", lua.create_function(metatable)?)?;

    let message =
        |_: &Lua, error: Value| Ok(error.as_error().map(|error| diagnose(error, None).message));
    callbacks.raw_set("message", lua.create_function(message)?)?;
    Ok(callbacks)
}

/// Why a script cannot read the global `name`.
fn unknown_global(globals: &Table, name: &str) -> String {
    if name == "require" {
        return REQUIRE.into();
    }
    if WITHHELD.split(' ').any(|withheld| withheld == name) {
        return format!("`{name}` is not available: scripts see only the game");
    }
    let names = globals
        .pairs::<String, Value>()
        .flatten()
        .map(|(known, _)| known);
    let known: std::collections::BTreeSet<String> = names.collect();
    match nearest(name, known) {
        Some(meant) => format!("unknown name `{name}`; did you mean `{meant}`?"),
        None => format!("unknown name `{name}`; what a rule remembers belongs in `vars`"),
    }
}

impl Drop for Sandbox {
    /// Breaks a reference cycle: the host holds the askable hooks, and they hold the host.
    fn drop(&mut self) {
        lock(&self.host.askable).clear();
    }
}

impl Sandbox {
    /// A sandbox in which these scripts can run.
    pub fn new<'a>(scripts: impl IntoIterator<Item = &'a Arc<Script>>) -> Result<Arc<Self>> {
        Self::with_library(library_for(scripts))
    }

    pub fn with_library(version: usize) -> Result<Arc<Self>> {
        Self::build(version).map(Arc::new).map_err(broken)
    }

    fn build(version: usize) -> mlua::Result<Self> {
        let libraries = StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::BIT | StdLib::UTF8;
        let lua = Lua::new_with(libraries, LuaOptions::new())?;
        let host = Arc::new(Host {
            library: version,
            ..Host::default()
        });
        let callbacks = library_callbacks(&lua, &host)?;
        let lists = lua.create_table()?;
        callbacks.raw_set("lists", &lists)?;
        let walks = lua.create_table()?;
        callbacks.raw_set("walks", &walks)?;
        let library = lua
            .load(&LIBRARIES[version - 1][..])
            .set_name("=prelude")
            .set_mode(ChunkMode::Binary)
            .call(callbacks)?;
        lua.set_memory_limit(MAX_MEMORY)?;
        count_steps(&lua, &host)?;
        Ok(Self {
            lua,
            host,
            library,
            lists,
            walks,
            scripts: Mutex::default(),
            settled: AtomicUsize::new(0),
            is_poisoned: AtomicBool::new(false),
        })
    }

    /// Does `work`, which runs a script's code. All such work goes through here.
    #[inline]
    pub fn enter<T>(&self, work: impl FnOnce() -> mlua::Result<T>) -> mlua::Result<T> {
        if self.is_poisoned.load(Relaxed) {
            return Err(mlua::Error::runtime(
                "Lua cannot go on after an internal error",
            ));
        }
        let poison = scopeguard::guard((), |()| self.is_poisoned.store(true, Relaxed));
        let result = stacker::maybe_grow(STACK_NEEDED, 2 * STACK_NEEDED, || in_c_locale(work));
        scopeguard::ScopeGuard::into_inner(poison);
        result
    }

    /// A frozen list, which the library knows to have no gaps and so lets Luau loop over by itself.
    pub fn list(&self, items: &[Table]) -> mlua::Result<Table> {
        let list = self.lua.create_sequence_from(items)?;
        list.set_readonly(true);
        self.lists.raw_set(&list, true)?;
        Ok(list)
    }

    /// Fresh globals: a copy of the library, which a script may add to, and an error for any other
    /// name.
    pub fn globals(&self) -> mlua::Result<Table> {
        let globals = self.lua.create_table()?;
        for pair in self.library.pairs::<Value, Value>() {
            let (name, mut value) = pair?;
            if let Value::Table(table) = &value {
                value = Value::Table(
                    self.lua
                        .create_table_from(table.pairs::<Value, Value>().flatten())?,
                );
            }
            globals.raw_set(name, value)?;
        }
        let refuse = |_: &Lua, (globals, name): (Table, String)| -> mlua::Result<()> {
            Err(mlua::Error::runtime(unknown_global(&globals, &name)))
        };
        let metatable = self
            .lua
            .create_table_from([("__index", self.lua.create_function(refuse)?)])?;
        globals.set_metatable(Some(metatable))?;
        Ok(globals)
    }

    /// Gives `globals` the function that the loops of `source` go through.
    pub fn add_loop_guard(&self, globals: &Table, source: &str) -> Result<()> {
        let guard: Value = self.library.raw_get(LOOP_GUARD).map_err(broken)?;
        globals
            .raw_set(loop_guard_name(source), guard)
            .map_err(broken)
    }

    /// Runs a script's top level, freezes all that it made, and returns its table.
    pub fn run(&self, script: &Arc<Script>) -> Result<Table> {
        match self.run_file(script, &mut Vec::new())? {
            Value::Table(table) => Ok(table),
            other => {
                let message = format!(
                    "a script must return a table, not {}",
                    values::describe(&other)
                );
                Err(script.text.error(Some(script.line_of(&[])), message))
            }
        }
    }

    /// Runs what a file requires, each once, and then the file.
    fn run_file(
        &self,
        script: &Arc<Script>,
        done: &mut Vec<(Arc<Script>, Value)>,
    ) -> Result<Value> {
        if let Some((_, returned)) = done.iter().find(|(other, _)| Arc::ptr_eq(other, script)) {
            return Ok(returned.clone());
        }
        let globals = self.globals().map_err(broken)?;
        self.add_loop_guard(&globals, &script.text.source)?;
        let mut modules = Vec::new();
        for (name, module) in &script.requires {
            modules.push((name.clone(), self.run_file(module, done)?));
        }
        if !modules.is_empty() {
            let require = move |_: &Lua, name: String| {
                let found = modules
                    .iter()
                    .find(|(known, _)| *known == name)
                    .map(|(_, returned)| returned.clone());
                found.ok_or_else(|| mlua::Error::runtime(REQUIRE))
            };
            let require = self.lua.create_function(require).map_err(broken)?;
            globals.raw_set("require", require).map_err(broken)?;
        }
        let name = format!("={CHUNK}{}", lock(&self.scripts).len());
        lock(&self.scripts).push(script.clone());
        let chunk = self
            .lua
            .load(&script.bytecode[..])
            .set_name(&name)
            .set_mode(ChunkMode::Binary);
        self.begin_call()?;
        let returned = self.enter(|| chunk.set_environment(globals.clone()).call::<Value>(()));
        self.host.context().outbox.said.clear();
        let returned =
            returned.map_err(|error| self.explain(&error, script.text.place(Some(1))))?;
        // `require` works only while the file loads.
        if !script.requires.is_empty() {
            globals.raw_set("require", Value::Nil).map_err(broken)?;
        }
        let source_of = |chunk: &str| self.script_of(chunk);
        freeze(
            &self.lua,
            script,
            source_of,
            &self.library,
            (&returned, &globals),
        )?;
        done.push((script.clone(), returned.clone()));
        Ok(returned)
    }

    /// The script whose chunk has this name.
    pub fn script_of(&self, chunk: &str) -> Option<Arc<Script>> {
        let number: usize = chunk.split_once(CHUNK)?.1.parse().ok()?;
        lock(&self.scripts).get(number).cloned()
    }

    /// For a sandbox that will run no more code.
    pub fn forget_scripts(&self) {
        lock(&self.scripts).clear();
    }

    /// Shows the game to the next call.
    #[inline]
    pub fn show(
        &self,
        view: StateView,
        slots: usize,
        prepare: impl FnOnce(&mut CallContext),
    ) -> Result<()> {
        let mut context = self.host.context();
        context.begin(view, slots);
        context.writable = false;
        context.bot_seed = None;
        prepare(&mut context);
        drop(context);
        if self.lua.used_memory() > self.settled.load(Relaxed) + MAX_GARBAGE {
            self.collect()?;
        }
        self.begin_call()
    }

    /// Leaves nothing of earlier calls for the next one to find.
    #[inline]
    fn begin_call(&self) -> Result<()> {
        if self.host.has_walks.load(Relaxed) {
            self.walks.clear().map_err(broken)?;
            self.host.has_walks.store(false, Relaxed);
        }
        self.host.budget.renew()
    }

    /// A failed call as an error, at the script's line that is on its trace, or else `at`.
    pub fn explain(&self, error: &mlua::Error, at: Place) -> Error {
        self.explain_in(error, at, "")
    }

    /// [`Sandbox::explain`] for `code` that is in no script.
    #[cold]
    pub fn explain_in(&self, error: &mlua::Error, mut at: Place, code: &str) -> Error {
        let abort = self.host.budget.take_abort();
        // A script that ate the memory must not starve the next call.
        self.collect().ok();
        let Diagnosis {
            mut message,
            met_nil,
            line,
        } = diagnose(error, abort);
        if abort == Some(Abort::Interrupted) {
            return interrupt::interrupted();
        }

        let traced =
            line.and_then(|(chunk, line)| Some((lock(&self.scripts).get(chunk)?.clone(), line)));
        let mut source = code;
        let mut failing_line = None;
        if let Some((script, line)) = &traced {
            at = Place {
                hook: at.hook,
                ..script.text.place(Some(*line))
            };
            source = &script.text.source;
            failing_line = Some(*line);
        }
        if met_nil && let Some(why) = lacking(source, failing_line, &self.library) {
            message = why;
        }
        at.error(Fault::Script, message).runaway(abort.is_some())
    }

    #[cold]
    fn collect(&self) -> Result<()> {
        self.lua.gc_collect().map_err(broken)?;
        self.settled.store(self.lua.used_memory(), Relaxed);
        Ok(())
    }
}
