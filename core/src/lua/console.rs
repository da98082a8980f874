//! Lua typed at the prompt, evaluated against the live game.

use std::sync::Arc;

use mlua::chunk::ChunkMode;
use mlua::{MultiValue, Table};

use super::api::{handles::Handles, replay, show};
use super::load::analysis::analyse;
use super::load::compile::{SyntaxError, bytecode, check_room_to_parse, on_a_deep_stack};
use super::runtime::sandbox::Sandbox;
use super::values::broken;
use super::{Hooks, LuaRules};
use crate::internal::chance::Stream;
use crate::internal::engine::{Effect, StateView};
use crate::{Fault, Place, Result};

/// Its globals last from one line to the next; they are the user's scratch pad, not part of the
/// game.
pub struct Console {
    sandbox: Arc<Sandbox>,
    handles: Arc<Handles>,
    globals: Table,
}

/// What a piece of Lua asked of the game.
#[derive(Clone, Debug)]
pub(crate) struct Intervention {
    pub writes: Vec<(usize, i64)>,
    pub effects: Vec<Effect>,
    /// Lua that asks the same with no help from the scratch pad, for a saved game.
    pub code: String,
}

impl Console {
    pub(crate) fn new(lua_rules: &LuaRules) -> Result<Self> {
        let sandbox = Sandbox::new(&lua_rules.scripts)?;
        let ruleset = &lua_rules.ruleset;
        // Loaded for `game:can_buy`.
        Hooks::new(Some(sandbox.clone()), ruleset, &lua_rules.scripts)?;
        let handles = Handles::new(&sandbox, ruleset, None).map_err(broken)?;
        let globals = sandbox.globals().map_err(broken)?;
        for seat in ruleset.seats() {
            globals
                .raw_set(ruleset.edition[seat].id.as_str(), handles.player(seat))
                .map_err(broken)?;
        }
        globals.raw_set("game", handles.game()).map_err(broken)?;
        Ok(Self {
            sandbox,
            handles,
            globals,
        })
    }

    /// Whether it was made for these rules.
    pub(crate) fn is_for(&self, lua_rules: &LuaRules) -> bool {
        Arc::ptr_eq(&self.handles.ruleset, &lua_rules.ruleset)
    }

    /// Whether `code` stops short, so that the prompt should ask for another line.
    pub fn is_unfinished(code: &str) -> bool {
        let stops_short =
            |code: &str| on_a_deep_stack(|| bytecode(code)).is_err_and(|error| error.stops_short);
        compile(code).is_err() && (stops_short(code) || stops_short(&format!("return {code}")))
    }

    /// Returns what the code printed and gave, line by line, and what it asked of the game.
    pub(crate) fn evaluate(
        &self,
        code: &str,
        view: StateView,
        bot_seed: u64,
    ) -> Result<(Vec<String>, Option<Intervention>)> {
        let at = Place::new("lua", None);
        check_room_to_parse()?;
        let bytecode =
            compile(code).map_err(|error| at.clone().error(Fault::Script, error.message))?;
        let chunk = self
            .sandbox
            .lua
            .load(&bytecode[..])
            .set_name("=lua")
            .set_mode(ChunkMode::Binary);
        self.sandbox.add_loop_guard(&self.globals, code)?;
        let stream = Some(Stream::new(bot_seed));
        self.sandbox
            .show(view, self.handles.ruleset.slots(), |call| {
                call.writable = true;
                call.bot_seed = stream;
            })?;
        let run = || {
            let values: MultiValue = chunk.set_environment(self.globals.clone()).call(())?;
            values.iter().map(show::show).collect()
        };
        let shown: Vec<String> = self
            .sandbox
            .enter(run)
            .map_err(|error| self.sandbox.explain_in(&error, at, code))?;

        let mut context = self.sandbox.host.context();
        let mut lines = Vec::new();
        for (_, text) in context.outbox.said.drain(..) {
            lines.push(text.english(&self.handles.ruleset.edition));
        }
        lines.extend(shown.join("\n").lines().map(String::from));

        let mut writes: Vec<(usize, i64)> = context
            .writes
            .iter()
            .map(|&(slot, value)| (slot.into(), value))
            .collect();
        writes.retain(|&(slot, value)| view.vars[slot] != value);
        writes.sort();
        let effects = context.outbox.effects.clone();
        let code = replay::code(&self.handles.ruleset, &writes, &effects);
        if code.is_empty() {
            return Ok((lines, None));
        }
        Ok((
            lines,
            Some(Intervention {
                writes,
                effects,
                code,
            }),
        ))
    }
}

/// As an expression if it is one, else as statements.
fn compile(code: &str) -> Result<Vec<u8>, SyntaxError> {
    let guarded = |code: &str| {
        let plain = bytecode(code)?;
        match analyse(code) {
            Ok((rewritten, _)) => bytecode(&rewritten),
            Err(_) => Ok(plain),
        }
    };
    on_a_deep_stack(|| guarded(&format!("return {code}")).or_else(|_| guarded(code)))
}
