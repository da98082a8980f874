//! Lua rules as the engine's house rules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use mlua::Either::{self, Left, Right};
use mlua::{IntoLua, Lua, LuaString, Table, Value};

use super::Script;
use super::api::handles::Handles;
use super::runtime::{code::Code, sandbox::Sandbox};
use super::values::{self, broken};
use crate::Result;
use crate::edition::MAX_STEPS;
use crate::engine::{
    Accept, Argument, Arguments, Cause, Figure, Hook, HouseRules, MAX_NUMBER, MAX_SUM, Move, Permission,
};
use crate::engine::{Outbox, Position, Question, Reaction, RuleStorage, Ruleset, Step, View};
use crate::nouns::{Euro, Id, OptionId, RuleId, numbered};
use crate::parallel::lock;
use crate::text::{MAX_LINE, shortened};
use crate::words::Word;

const KEPT_QUESTIONS: usize = 512;

pub(crate) struct Vm {
    ruleset: Arc<Ruleset>,
    rules: Vec<RuleCode>,
    choices: Vec<ChoiceCode>,
    dice: Vec<Option<Code>>,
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
    /// Loads the rules into the sandbox of a bot or the prompt, or else, if there are any, into one of their own.
    pub(super) fn new(
        mut sandbox: Option<Arc<Sandbox>>,
        ruleset: &Arc<Ruleset>,
        scripts: &[Arc<Script>],
    ) -> Result<Self> {
        let (rules, choices, dice, causes, questions) = Default::default();
        let mut vm = Self { ruleset: ruleset.clone(), rules, choices, dice, causes, questions };
        for (rule, script) in numbered(scripts) {
            let sandbox = &*sandbox.insert(sandbox.clone().map_or_else(|| Sandbox::new(scripts), Ok)?);
            vm.add(sandbox, rule, script, &sandbox.run(script)?).map_err(broken)?;
        }
        Ok(vm)
    }

    fn add(&mut self, sandbox: &Arc<Sandbox>, rule: RuleId, script: &Script, table: &Table) -> mlua::Result<()> {
        let code = |table: &Table, prefix: &str, key| Code::find(sandbox, script, table, prefix, key);
        self.causes = Cause::NAMES.iter().map(|name| sandbox.lua.create_string(name)).collect::<mlua::Result<_>>()?;
        let handles = Handles::new(sandbox, &self.ruleset, Some(rule))?;
        if let Some(Code { function, .. }) = code(table, "", Hook::CanBuy.word()) {
            let it = handles.clone();
            lock(&sandbox.host.gatekeepers).push(Arc::new(move |seat, object| {
                function.call((&it.game, it.player(seat), it.object(object))).map(|answer| lets(&answer))
            }));
        }
        self.rules.push(RuleCode { handles, hooks: Hook::words().map(|hook| code(table, "", hook)).collect() });
        for choice in self.ruleset.choices.iter().filter(|choice| choice.rule == rule) {
            let entry: Table = table.raw_get::<Table>("choices")?.raw_get(choice.name.as_str())?;
            let options = match entry.raw_get("options")? {
                Value::Table(list) => list,
                _ => sandbox.lua.create_sequence_from(choice.options.iter().map(String::as_str))?,
            };
            let [prompt, advice, on_answer] =
                ["prompt", "advice", Hook::OnAnswer.word()].map(|key| code(&entry, &format!("{}.", choice.name), key));
            let options = options.sequence_values().collect::<mlua::Result<_>>()?;
            let wording =
                entry.raw_get::<LuaString>("prompt").ok().map(|text| shortened(&text.to_string_lossy(), MAX_LINE));
            self.choices.push(ChoiceCode { options, wording, prompt, advice, on_answer });
        }
        for die in self.ruleset.dice.iter().filter(|die| die.rule == rule) {
            let entry: Table = table.raw_get::<Table>("dice")?.raw_get(die.name.as_str())?;
            self.dice.push(code(&entry, &format!("{}.", die.name), Hook::OnResult.word()));
        }
        Ok(())
    }

    /// The words in which a rule puts its question, if it has any.
    pub fn prompt(&self, question: Question, view: View) -> Result<Option<String>> {
        let choice = &self.choices[question.choice.index()];
        let Some(code) = &choice.prompt else { return Ok(choice.wording.clone()) };
        let text = values::string(&self.consult(code, question, view)?, "the prompt");
        text.map(|text| Some(shortened(&text, MAX_LINE))).map_err(|error| code.blame(error))
    }

    /// Calls a choice's `prompt` or `advice`.
    fn consult(&self, code: &Code, question: Question, view: View) -> Result<Value> {
        let arguments = [question.seat.into(), question.into()].into_iter().collect();
        self.call(code, self.ruleset[question.choice].rule, arguments, view, false)
    }

    fn hook(&self, rule: RuleId, hook: Hook) -> Option<&Code> {
        self.rules[rule.index()].hooks[hook as usize].as_ref()
    }

    fn reaction(&self, rule: RuleId, reaction: Reaction) -> Option<&Code> {
        match reaction {
            Reaction::OnAnswer(_, (choice, _), _) => self.choices[choice.index()].on_answer.as_ref(),
            Reaction::OnResult(_, (die, _)) => self.dice[die.index()].as_ref(),
            _ => self.hook(rule, reaction.hook()),
        }
    }

    #[inline(always)]
    fn call(&self, code: &Code, rule: RuleId, arguments: Arguments, view: View, writable: bool) -> Result<Value> {
        code.sandbox.show(view, self.ruleset.slots(), writable, None)?;
        let handles = &*self.rules[rule.index()].handles;
        let (game, lua) = (&handles.game, &code.sandbox.lua);
        let pass = |argument| self.value(lua, handles, argument).map_err(|error| code.blame(error));
        // As tuples, which mlua passes without allocating.
        match &arguments[..] {
            [] => code.call(game),
            [a] => code.call((game, pass(a)?)),
            [a, b] => code.call((game, pass(a)?, pass(b)?)),
            [a, b, c] => code.call((game, pass(a)?, pass(b)?, pass(c)?)),
            [a, b, c, d, ..] => code.call((game, pass(a)?, pass(b)?, pass(c)?, pass(d)?)),
        }
    }

    #[inline(always)]
    fn value<'a>(&'a self, lua: &Lua, handles: &'a Handles, argument: &Argument) -> mlua::Result<Passed<'a>> {
        Ok(match *argument {
            Argument::Player(seat) | Argument::PlayerOrNobody(Some(seat)) => Left(handles.player(seat)),
            Argument::PlayerOrNobody(None) => Right(Left(Value::Nil)),
            Argument::Object(id) => Left(handles.object(id)),
            Argument::Square(square) => Left(handles.square(square)),
            Argument::Card(card) => Left(&handles.cards[card.index()]),
            Argument::Number(number) | Argument::Sum(Euro(number)) => Right(Left(Value::Number(number as f64))),
            Argument::Face(face) => Right(Left(Value::Number(face.into()))),
            Argument::Cause(cause) => Right(Right(&self.causes[cause.index()])),
            Argument::Refusal(why) => Right(Left(why.name().into_lua(lua)?)),
            Argument::Option(choice, it) => Right(Left(self.choices[choice.index()].options[it.index()].clone())),
            Argument::Question(question) => Right(Left(Value::Table(self.step(lua, handles, question)?))),
        })
    }

    /// Building a `step` costs more than the hook that reads it, so they are frozen and kept.
    fn step(&self, lua: &Lua, handles: &Handles, question: Question) -> mlua::Result<Table> {
        let mut kept = self.questions.borrow_mut();
        if let Some(step) = kept.get(&question) {
            return Ok(step.clone());
        } else if kept.len() == KEPT_QUESTIONS {
            kept.clear();
        }
        let moves = question.options.iter().map(|option| Move::Answer(question.choice, option));
        let step = handles.step(lua, &Step::Choice(question), &Vec::from_iter(moves), None)?;
        step.raw_get::<Table>("moves")?.set_readonly(true);
        step.set_readonly(true);
        Ok(kept.entry(question).or_insert(step).clone())
    }
}

/// An argument in whichever form reaches Lua with no copy.
type Passed<'a> = Either<&'a Table, Either<Value, &'a LuaString>>;

/// Only `false` forbids.
fn lets(answer: &Value) -> bool {
    answer.as_boolean() != Some(false)
}

fn deliver(code: &Code, accept: impl Accept) -> Result<()> {
    let accepted = accept(&mut code.sandbox.host.context().outbox);
    accepted.map_err(|limit| code.blame(mlua::Error::runtime(limit)))
}

impl HouseRules for Vm {
    type Storage = RuleStorage;
    const ANY: bool = true;

    fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    fn permits(&self, rule: RuleId, permission: Permission, view: View, accept: impl Accept) -> Result<bool> {
        let Some(code) = self.hook(rule, permission.hook()) else { return Ok(true) };
        let answer = self.call(code, rule, permission.arguments(), view, false)?;
        deliver(code, accept).map(|()| lets(&answer))
    }

    fn adjust(&self, rule: RuleId, figure: Figure, value: i64, view: View, accept: impl Accept) -> Result<i64> {
        let Some(code) = self.hook(rule, figure.hook()) else { return Ok(value) };
        let range = match figure {
            Figure::Steps(..) => -MAX_STEPS..=MAX_STEPS,
            Figure::Worth(_) => -4 * MAX_NUMBER..=4 * MAX_NUMBER,
            _ => 0..=MAX_SUM,
        };
        let mut arguments = figure.arguments();
        arguments.push(value.into());
        let value = match self.call(code, rule, arguments, view, false)? {
            Value::Nil => value,
            returned => values::rounded(&returned, "what it returns", range).map_err(|error| code.blame(error))?,
        };
        deliver(code, accept).map(|()| value)
    }

    fn react(&self, rule: RuleId, reaction: Reaction, position: &Position, vars: &mut [i64]) -> Result<bool> {
        let Some(code) = self.reaction(rule, reaction) else { return Ok(true) };
        let answer = self.call(code, rule, reaction.arguments(), View { position, vars }, true)?;
        vars[..self.ruleset.slots()].copy_from_slice(&code.sandbox.host.context().vars);
        Ok(lets(&answer))
    }

    fn hand_over(&self, rule: RuleId, reaction: Reaction, accept: impl Accept) -> Result<()> {
        let Some(code) = self.reaction(rule, reaction) else { return Ok(()) };
        deliver(code, |it: &mut Outbox| if it.effects.is_empty() && it.said.is_empty() { Ok(()) } else { accept(it) })
    }

    fn advice(&self, question: Question, view: View) -> Result<Option<OptionId>> {
        let Some(code) = &self.choices[question.choice.index()].advice else { return Ok(None) };
        let handles = &self.rules[self.ruleset[question.choice].rule.index()].handles;
        match self.consult(code, question, view)? {
            Value::Nil => Ok(None),
            option => handles.option(question.choice, &option).map(Some).map_err(|error| code.blame(error)),
        }
    }
}
