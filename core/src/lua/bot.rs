//! A Lua script as a bot.

use std::sync::Arc;

use mlua::Value;

use super::blame::Code;
use super::declare::Entry;
use super::handles::Handles;
use super::sandbox::{Sandbox, broken};
use super::{Rulebook, Script, Vm, values};
use crate::Result;
use crate::bots::{Strategy, advised};
use crate::engine::{Move, Step, View};

pub(crate) struct LuaBot {
    decide: Code,
    handles: Arc<Handles>,
    /// The house rules, in the bot's own VM, for `game:can_buy` and `step.advice`.
    rules: Vm,
}

impl LuaBot {
    pub fn new(script: &Arc<Script>, rulebook: &Rulebook) -> Result<Self> {
        let sandbox = Sandbox::new()?;
        let rules = Vm::within(Some(sandbox.clone()), &rulebook.ruleset, &rulebook.scripts)?;
        let table = sandbox.run(script)?;
        let root = Entry::root(script, &table, &["decide"])?;
        root.about()?;
        root.need("decide")?.function()?;
        let handles = Handles::new(&sandbox.lua, &sandbox.stage, &rulebook.ruleset, None).map_err(broken)?;
        let function = table.raw_get("decide").map_err(broken)?;
        Ok(Self { decide: Code { sandbox, script: script.clone(), function, name: "decide".into() }, handles, rules })
    }
}

impl Strategy for LuaBot {
    fn decide(&self, view: View, luck: u64) -> Result<Move> {
        let (code, ruleset, position) = (&self.decide, &self.handles.ruleset, view.position);
        let blame = |error| code.blame(&error);
        let step = self.handles.step(&code.sandbox.lua, position.step(), position.options()).map_err(blame)?;
        if let Step::Choice(question) = *position.step() {
            step.raw_set("advice", ruleset.spell(advised(&self.rules, question, view)?)).map_err(blame)?;
        }
        let me = position.step().decider().map(|seat| self.handles.player(seat));
        code.sandbox.show(view, ruleset.slots(), false, Some(luck))?;
        let returned: Value = code.call((&self.handles.game, me, step))?;
        let text = values::string(&returned, "what it returns").map_err(blame)?;
        position.parse(ruleset, &text).map_err(|illegal| blame(mlua::Error::runtime(illegal)))
    }

    fn remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.decide.sandbox.stage.scene().outbox.said)
    }
}
