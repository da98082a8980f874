//! Lua rules as the engine's house rules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use mlua::{Function, IntoLuaMulti, LuaString, Table, Value};

use super::blame::Code;
use super::handles::Handles;
use super::sandbox::{Sandbox, broken, lock};
use super::{Script, values};
use crate::edition::MAX_STEPS;
use crate::engine::{
    Call, Cause, Hook, HouseRules, MAX_NUMBER, MAX_SUM, Move, Outbox, Position, Question, Roomy, Ruleset, Step,
    Subject, View,
};
use crate::nouns::{Id, OptionId, RuleId, Seat, numbered};
use crate::text::printable;
use crate::{Error, Result};

const KEPT_QUESTIONS: usize = 512;

pub(crate) struct Vm {
    ruleset: Arc<Ruleset>,
    /// A game with no house rules needs no Lua.
    sandbox: Option<Arc<Sandbox>>,
    rules: Vec<RuleCode>,
    choices: Vec<ChoiceCode>,
    dice: Vec<Code>,
    /// The names of causes, made once.
    causes: Vec<LuaString>,
    questions: RefCell<HashMap<Question, Table>>,
}

struct RuleCode {
    handles: Arc<Handles>,
    /// By [`Hook`].
    hooks: Vec<Option<Code>>,
}

struct ChoiceCode {
    /// The options as the rule wrote them, so that a number comes back a number.
    options: Vec<Value>,
    wording: Option<String>,
    prompt: Option<Code>,
    advice: Option<Code>,
    on_answer: Option<Code>,
}

impl Vm {
    pub fn new(ruleset: &Arc<Ruleset>, scripts: &[Arc<Script>]) -> Result<Self> {
        let sandbox = (!scripts.is_empty()).then(Sandbox::new).transpose()?;
        Self::within(sandbox, ruleset, scripts)
    }

    /// Loads the rules into a sandbox that a bot or the prompt will share.
    pub(super) fn within(
        sandbox: Option<Arc<Sandbox>>,
        ruleset: &Arc<Ruleset>,
        scripts: &[Arc<Script>],
    ) -> Result<Self> {
        let (rules, choices, dice, causes, questions) = Default::default();
        let mut vm =
            Self { ruleset: ruleset.clone(), sandbox: sandbox.clone(), rules, choices, dice, causes, questions };
        if let Some(sandbox) = &sandbox {
            for (rule, script) in numbered(scripts) {
                vm.add(sandbox, rule, script, &sandbox.run(script)?).map_err(broken)?;
            }
            let causes = Cause::NAMES.iter().map(|name| sandbox.lua.create_string(name));
            vm.causes = causes.collect::<mlua::Result<_>>().map_err(broken)?;
        }
        Ok(vm)
    }

    fn add(&mut self, sandbox: &Arc<Sandbox>, rule: RuleId, script: &Arc<Script>, table: &Table) -> mlua::Result<()> {
        let code = |table: &Table, key: &str, prefix: &str| {
            let function = table.raw_get::<Function>(key).ok()?;
            Some(Code { sandbox: sandbox.clone(), script: script.clone(), function, name: format!("{prefix}{key}") })
        };
        let handles = Handles::new(&sandbox.lua, &sandbox.stage, &self.ruleset, Some(rule))?;
        let hooks: Vec<_> = Hook::ALL.iter().map(|hook| code(table, hook.name(), "")).collect();
        if let Some(can_buy) = &hooks[Hook::CanBuy as usize] {
            lock(&sandbox.stage.gatekeepers).push((can_buy.function.clone(), handles.clone()));
        }
        self.rules.push(RuleCode { handles, hooks });
        for choice in self.ruleset.choices.iter().filter(|choice| choice.rule == rule) {
            let entry: Table = table.raw_get::<Table>("choices")?.raw_get(choice.name.as_str())?;
            let options = match entry.raw_get("options")? {
                Value::Table(list) => list,
                _ => sandbox.lua.create_sequence_from(choice.options.iter().map(String::as_str))?,
            };
            let [prompt, advice, on_answer] =
                ["prompt", "advice", "on_answer"].map(|key| code(&entry, key, &format!("{}.", choice.name)));
            let options = options.sequence_values().collect::<mlua::Result<_>>()?;
            let wording = entry.raw_get::<LuaString>("prompt").ok().map(|text| printable(&text.to_string_lossy()));
            self.choices.push(ChoiceCode { options, wording, prompt, advice, on_answer });
        }
        for die in self.ruleset.dice.iter().filter(|die| die.rule == rule) {
            let entry: Table = table.raw_get::<Table>("dice")?.raw_get(die.name.as_str())?;
            self.dice.extend(code(&entry, "on_result", &format!("{}.", die.name)));
        }
        Ok(())
    }

    /// The words in which a rule puts its question, if it has any.
    pub fn prompt(&self, question: Question, view: View) -> Result<Option<String>> {
        let choice = &self.choices[question.choice.index()];
        let Some(code) = &choice.prompt else { return Ok(choice.wording.clone()) };
        let text =
            values::string(&self.consult(code, question, view)?, "the prompt").map_err(|error| code.blame(&error))?;
        Ok(Some(printable(&text)))
    }

    /// Calls a choice's `prompt` or `advice`.
    fn consult(&self, code: &Code, question: Question, view: View) -> Result<Value> {
        let handles = &self.rules[self.ruleset[question.choice].rule.index()].handles;
        code.sandbox.show(view, self.ruleset.slots(), false, None)?;
        code.call((&handles.game, handles.player(question.seat), self.asked(code, handles, question)?))
    }

    /// A question as its `step`. Building one costs more than the hook that reads it, so they are frozen and kept.
    fn asked(&self, code: &Code, handles: &Handles, question: Question) -> Result<Table> {
        let mut kept = self.questions.borrow_mut();
        if let Some(step) = kept.get(&question) {
            return Ok(step.clone());
        } else if kept.len() == KEPT_QUESTIONS {
            kept.clear();
        }
        let moves = question.options.iter().map(|option| Move::Answer(question.choice, option));
        let frozen = handles.step(&code.sandbox.lua, &Step::Choice(question), moves).and_then(|step| {
            step.raw_get::<Table>("moves")?.set_readonly(true);
            step.set_readonly(true);
            Ok(step)
        });
        Ok(kept.entry(question).or_insert(frozen.map_err(|error| code.blame(&error))?).clone())
    }

    #[inline]
    fn code(&self, rule: RuleId, call: Call) -> Option<&Code> {
        match call.subject {
            Subject::Answer(question, _) => self.choices[question.choice.index()].on_answer.as_ref(),
            Subject::Face(die, _) => self.dice.get(die.index()),
            _ => self.rules[rule.index()].hooks[call.hook as usize].as_ref(),
        }
    }

    /// Calls a hook with the arguments that `call` names, and then `last`.
    #[inline]
    fn invoke(&self, code: &Code, rule: RuleId, call: Call, last: impl IntoLuaMulti) -> Result<Value> {
        let handles = &*self.rules[rule.index()].handles;
        let maybe = |seat: Option<Seat>| seat.map(|seat| handles.player(seat));
        let (game, player) = (&handles.game, maybe(call.seat));
        match call.subject {
            Subject::None if player.is_none() => code.call(game),
            Subject::None => code.call((game, player, last)),
            Subject::Object(id) => code.call((game, player, handles.object(id), last)),
            Subject::Square(square) => code.call((game, player, handles.square(square), last)),
            Subject::Card(card) => code.call((game, player, &handles.cards[card.index()], last)),
            Subject::Throw(big, small) => code.call((game, player, big, small, last)),
            Subject::Declined(id, why) => code.call((game, player, handles.object(id), why.name())),
            Subject::OldOwner(id, owner) => code.call((game, handles.object(id), maybe(owner))),
            Subject::Debt(debt) => {
                code.call((game, player, debt.amount.0, &self.causes[debt.cause.index()], maybe(debt.creditor.seat())))
            }
            Subject::Creditor(creditor) => code.call((game, player, maybe(creditor))),
            Subject::Answer(question, option) => {
                let option = &self.choices[question.choice.index()].options[option.index()];
                code.call((game, player, option, self.asked(code, handles, question)?))
            }
            Subject::Face(_, face) => code.call((game, player, face)),
        }
    }
}

impl HouseRules for Vm {
    type Memory = Roomy;
    const ANY: bool = true;

    #[inline]
    fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    fn allows(&self, rule: RuleId, call: Call, view: View) -> Result<bool> {
        let Some(code) = self.code(rule, call) else { return Ok(true) };
        code.sandbox.show(view, self.ruleset.slots(), false, None)?;
        Ok(self.invoke(code, rule, call, ())?.as_boolean() != Some(false))
    }

    fn adjust(&self, rule: RuleId, call: Call, value: i64, view: View) -> Result<i64> {
        let Some(code) = self.code(rule, call) else { return Ok(value) };
        code.sandbox.show(view, self.ruleset.slots(), false, None)?;
        let range = match call.hook {
            Hook::Steps => -MAX_STEPS..=MAX_STEPS,
            Hook::Worth => -4 * MAX_NUMBER..=4 * MAX_NUMBER,
            _ => 0..=MAX_SUM,
        };
        match self.invoke(code, rule, call, value)? {
            Value::Nil => Ok(value),
            returned => values::rounded(&returned, "what it returns", range).map_err(|error| code.blame(&error)),
        }
    }

    fn react(&self, rule: RuleId, call: Call, position: &Position, vars: &mut [i64]) -> Result<bool> {
        let Some(code) = self.code(rule, call) else { return Ok(true) };
        let slots = self.ruleset.slots();
        code.sandbox.show(View { position, vars }, slots, true, None)?;
        let returned = self.invoke(code, rule, call, ())?;
        vars[..slots].copy_from_slice(&code.sandbox.stage.scene().vars);
        Ok(returned.as_boolean() != Some(false))
    }

    #[inline]
    fn empty_outbox(&self, take: impl FnOnce(&mut Outbox) -> Result<()>) -> Result<()> {
        let Some(sandbox) = &self.sandbox else { return Ok(()) };
        let outbox = &mut sandbox.stage.scene().outbox;
        if outbox.effects.is_empty() && outbox.said.is_empty() { Ok(()) } else { take(outbox) }
    }

    fn advice(&self, question: Question, view: View) -> Result<Option<OptionId>> {
        let Some(code) = &self.choices[question.choice.index()].advice else { return Ok(None) };
        let handles = &self.rules[self.ruleset[question.choice].rule.index()].handles;
        match self.consult(code, question, view)? {
            Value::Nil => Ok(None),
            option => handles.option(question.choice, &option).map(Some).map_err(|error| code.blame(&error)),
        }
    }

    fn blame(&self, rule: RuleId, call: Call, message: &str) -> Error {
        let error = mlua::Error::runtime(message);
        self.code(rule, call).map_or_else(|| broken(error.clone()), |code| code.blame(&error))
    }
}
