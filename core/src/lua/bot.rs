//! A Lua script as a bot.

use std::sync::Arc;

use mlua::Value;

use super::api::handles::Handles;
use super::load::entry::Entry;
use super::runtime::{code::Code, sandbox::Sandbox};
use super::values::{self, broken};
use super::{LuaRules, Script, Vm};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::document::Document;
use crate::internal::engine::{Move, StateView, Step};
use crate::internal::heuristics::advised_move;

pub(crate) struct LuaBot {
    decide: Code,
    handles: Arc<Handles>,
    /// The house rules, in the bot's own VM, for `game:can_buy` and `step.advice`.
    rules: Vm,
}

impl LuaBot {
    pub fn new(script: &Arc<Script>, lua_rules: &LuaRules) -> Result<Self> {
        let sandbox = Sandbox::new(lua_rules.scripts.iter().chain([script]))?;
        let rules = Vm::new(
            Some(sandbox.clone()),
            &lua_rules.ruleset,
            &lua_rules.scripts,
        )?;
        let table = sandbox.run(script)?;
        let root = Entry::root(script, &table, &["decide"])?;
        root.about()?;
        let entry = root.need("decide")?;
        entry.function()?;
        let decide = Code::find(&sandbox, script, &table, "", "decide")
            .ok_or_else(|| entry.must_be("a function"))?;
        Ok(Self {
            decide,
            handles: Handles::new(&sandbox, &lua_rules.ruleset, None).map_err(broken)?,
            rules,
        })
    }
    pub fn decide(&self, view: StateView, bot_seed: u64) -> Result<Move> {
        let code = &self.decide;
        let ruleset = &self.handles.ruleset;
        let position = view.position;
        let blame = |error| code.blame(error);
        let advice = match *position.step() {
            Step::Choice(_) | Step::Act(_) => Some(advised_move(&self.rules, view)?),
            _ => None,
        };
        let lua = &code.sandbox.lua;
        let range = position.range(ruleset);
        let moves = self
            .handles
            .moves(lua, position.legal_moves(ruleset))
            .map_err(blame)?;
        let step = self
            .handles
            .step(lua, position.step(), moves, range, advice);
        let me = position
            .step()
            .decider()
            .map(|seat| self.handles.player(seat));
        code.sandbox.show(view, ruleset.slots(), |call| {
            call.bot_seed = Some(Stream::new(bot_seed))
        })?;
        let returned: Value = code.call((self.handles.game(), me, step.map_err(blame)?))?;
        let text = match values::number(&returned) {
            Some(number) if range.is_some() => {
                format!("{} {number}", ruleset.step_name(position.step()))
            }
            _ => values::string(&returned, "what it returns").map_err(blame)?,
        };
        position
            .parse(ruleset, &text)
            .map_err(|illegal| blame(mlua::Error::runtime(illegal)))
    }

    /// Takes the lines that it printed during its last decision.
    pub fn take_remarks(&self) -> Vec<String> {
        let said = std::mem::take(&mut self.decide.sandbox.host.context().outbox.said);
        said.iter()
            .map(|(_, text)| text.english(&self.handles.ruleset.edition))
            .collect()
    }
}
