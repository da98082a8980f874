//! A Lua script as a bot.

use std::sync::Arc;

use mlua::{Table, Value};

use super::api::handles::Handles;
use super::api::members::StepField;
use super::load::entry::Entry;
use super::runtime::{code::Code, sandbox::Sandbox};
use super::values::{self, broken};
use super::{LuaRules, Script, Vm};
use crate::internal::chance::Stream;
use crate::internal::document::Document;
use crate::internal::engine::{Draft, Move, NoSynonyms, Position, StateView};
use crate::internal::heuristics::{advised_move, advised_use};
use crate::internal::words::Word;
use crate::{Fault, Result};

pub(crate) struct LuaBot {
    decide: Code,
    handles: Arc<Handles>,
    /// The house rules, in the bot's own VM, for `game:can_buy` and `step.advice`.
    rules: Vm,
}

impl LuaBot {
    pub fn new(script: &Arc<Script>, lua_rules: &LuaRules) -> Result<Self> {
        let sandbox = Sandbox::new(lua_rules.scripts.iter().chain([script]))?;
        let rules = lua_rules.open_beside_bot(sandbox.clone())?;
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
    /// A bot gives an action with all its arguments at once, but they are a move each, and a bot
    /// remembers nothing. So at each argument it is asked again as it was before the action began.
    /// `bot_seed` must be the seed that it had then.
    pub fn decide(&self, view: StateView, bot_seed: u64) -> Result<Move> {
        let ruleset = &self.handles.ruleset;
        let draft = view.position.draft();
        let mut planned = None;
        if let (Some(draft), Some(before)) = (draft, view.position.before_draft()) {
            let moves = self.ask(
                StateView {
                    position: &before,
                    ..view
                },
                bot_seed,
            )?;
            // What it printed was shown the first time.
            self.take_remarks();
            planned = draft.next_among(ruleset, &moves);
        }
        let play = match planned {
            Some(play) => play,
            None => {
                let moves = self.ask(view, bot_seed)?;
                // A set is given whole each time, though some of its objects are in already.
                let is_new =
                    |play: &Move| draft.is_none_or(|draft| !draft.moves(ruleset).contains(play));
                moves.into_iter().find(is_new).unwrap_or(Move::Pass)
            }
        };
        if ruleset.cancel_move() == Some(play) {
            return Err(self.decide.blame(mlua::Error::runtime(
                "a bot cannot cancel an action, for it would begin it again",
            )));
        }
        match view.check_move(&self.rules, play) {
            Err(illegal) if illegal.fault() == Fault::Move => {
                Err(self.decide.blame(mlua::Error::runtime(illegal)))
            }
            checked => checked.map(|()| play),
        }
    }

    /// What the rules advise, with an action's arguments.
    fn advice(&self, view: StateView) -> Result<Option<String>> {
        if !view.position.step().is_from_house_rule() {
            return Ok(None);
        }
        let ruleset = &self.handles.ruleset;
        Ok(Some(match advised_move(&self.rules, view)? {
            Move::Answer(action, _) if ruleset.takes_arguments(action) => ruleset
                .spell_use(advised_use(&self.rules, action, view)?.unwrap_or(Draft::new(action))),
            play => ruleset.spell(play),
        }))
    }

    /// Calls `decide`, and returns the moves that its answer stands for.
    fn ask(&self, view: StateView, bot_seed: u64) -> Result<Vec<Move>> {
        let code = &self.decide;
        let ruleset = &self.handles.ruleset;
        let position = view.position;
        let step = self
            .step(position, self.advice(view)?)
            .map_err(|error| code.blame(error))?;
        let me = position
            .step()
            .decider()
            .map(|seat| self.handles.player(seat));
        code.sandbox.show(view, ruleset.slots(), |call| {
            call.bot_seed = Some(Stream::new(bot_seed))
        })?;
        let returned: Value = code.call((self.handles.game(), me, step))?;
        let text = match values::number(&returned) {
            Some(number) if position.range(ruleset).is_some() => {
                format!("{} {number}", ruleset.step_name(position.step()))
            }
            _ => values::string(&returned, "what it returns").map_err(|error| code.blame(error))?,
        };
        let moves = position.parse_moves(ruleset, &text, &NoSynonyms);
        moves.map_err(|illegal| code.blame(mlua::Error::runtime(illegal)))
    }

    fn step(&self, position: &Position, advice: Option<String>) -> mlua::Result<Table> {
        let lua = &self.decide.sandbox.lua;
        let ruleset = &self.handles.ruleset;
        let moves = self.handles.moves(lua, position.legal_moves(ruleset))?;
        let step =
            self.handles
                .step(lua, position.step(), moves, position.range(ruleset), advice)?;
        if let Some(draft) = position.draft() {
            let arguments = self
                .rules
                .hooks()
                .map_err(mlua::Error::runtime)?
                .arguments_table(lua, &self.handles, draft)?;
            step.raw_set(StepField::Args.word(), arguments)?;
        }
        Ok(step)
    }

    /// Takes the lines that it printed during its last decision.
    pub fn take_remarks(&self) -> Vec<String> {
        let said = std::mem::take(&mut self.decide.sandbox.host.context().outbox.said);
        said.iter()
            .map(|(_, text)| text.english(&self.handles.ruleset.edition))
            .collect()
    }
}
