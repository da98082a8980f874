//! Lua rules as the engine's house rules.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use mlua::Either::{self, Left, Right};
use mlua::{IntoLua, Lua, LuaString, Table, Value};

use super::Script;
use super::api::handles::Handles;
use super::api::in_force::{ASKABLE, bounds};
use super::api::texts::text;
use super::runtime::{code::Code, sandbox::Sandbox};
use super::values::{self, broken, must_be};
use crate::Result;
use crate::engine::{Accept, Argument, Arguments, Ask, Caption, Cause, Ending, Figure, Form, Hook, HouseRules, Move};
use crate::engine::{Outbox, Permission, Position, Reaction, RuleStorage, Ruleset, Step, Text, Verdict, View};
use crate::nouns::{ChoiceId, Euro, Id, OptionId, RuleId, Seat, Set, numbered};
use crate::parallel::lock;
use crate::words::Word;

const KEPT_QUESTIONS: usize = 512;

pub(crate) struct Vm {
    ruleset: Arc<Ruleset>,
    rules: Vec<RuleCode>,
    choices: Vec<ChoiceCode>,
    dice: Vec<Option<Code>>,
    /// The names of causes, made once.
    causes: Vec<LuaString>,
    questions: RefCell<HashMap<Ask, Table>>,
}

/// What a call may do beyond reading, or may not.
#[derive(Clone, Copy)]
enum Role {
    Reacts,
    /// It cannot ask for the number that it is working out.
    Adjusts(Hook),
}

struct RuleCode {
    handles: Arc<Handles>,
    /// By [`Hook`].
    hooks: Vec<Option<Code>>,
}

struct ChoiceCode {
    /// The options as the rule wrote them, so that a number comes back a number.
    options: Vec<Value>,
    wording: Option<Text>,
    prompt: Option<Code>,
    advice: Option<Code>,
    when: Option<Code>,
    on_answer: Option<Code>,
    on_answers: Option<Code>,
    on_use: Option<Code>,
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
        for (hook, Code { function, .. }) in
            ASKABLE.into_iter().filter_map(|it| Some((it, code(table, "", it.word())?)))
        {
            let it = handles.clone();
            lock(&sandbox.host.askable).push((
                hook,
                Arc::new(move |seat, object, number| match (object, number) {
                    (Some(object), None) => function.call((&it.game, it.player(seat), it.object(object))),
                    (Some(object), _) => function.call((&it.game, it.player(seat), it.object(object), number)),
                    (None, _) => function.call((&it.game, it.player(seat), number)),
                }),
            ));
        }
        self.rules.push(RuleCode { handles, hooks: Hook::words().map(|hook| code(table, "", hook)).collect() });
        for (id, choice) in numbered(&self.ruleset.choices).filter(|(_, choice)| choice.rule == rule) {
            let key = match self.ruleset.form(id) {
                Form::Listed | Form::Range(_) => "choices",
                Form::Action(_) => "actions",
                Form::Act => continue,
            };
            let entry: Table = table.raw_get::<Table>(key)?.raw_get(choice.name.as_str())?;
            let options = match entry.raw_get("options")? {
                Value::Table(list) => list,
                _ => sandbox.lua.create_sequence_from(choice.options.iter().map(String::as_str))?,
            };
            let keys = ["prompt", "advice", "when", Hook::OnAnswer.word(), Hook::OnAnswers.word(), Hook::OnUse.word()];
            let [prompt, advice, when, on_answer, on_answers, on_use] =
                keys.map(|key| code(&entry, &format!("{}.", choice.name), key));
            let options = options.sequence_values().collect::<mlua::Result<_>>()?;
            let wording = text(&entry.raw_get("prompt")?, "", None).ok();
            self.choices.push(ChoiceCode { options, wording, prompt, advice, when, on_answer, on_answers, on_use });
        }
        for die in self.ruleset.dice.iter().filter(|die| die.rule == rule) {
            // A secret has no entry there.
            let entry = table.raw_get::<Table>("dice").and_then(|dice| dice.raw_get::<Table>(die.name.as_str())).ok();
            self.dice.push(entry.and_then(|entry| code(&entry, &format!("{}.", die.name), Hook::OnResult.word())));
        }
        Ok(())
    }

    /// The words in which a rule puts the pending question, if it has any.
    pub fn prompt(&self, view: View) -> Result<Option<Text>> {
        let Some(ask) = view.position.ask().filter(|_| !view.position.step().is_act()) else { return Ok(None) };
        let (choice, rule) = (&self.choices[ask.question.choice.index()], self.ruleset[ask.question.choice].rule);
        let Some(code) = &choice.prompt else { return Ok(choice.wording.clone()) };
        let returned =
            self.call(code, rule, [ask.question.seat.into(), ask.into()].into_iter().collect(), view, None)?;
        text(&returned, "the prompt", Some(self.handles(rule))).map(Some).map_err(|error| code.blame(error))
    }

    /// What each rule has to show of an object or a player.
    pub fn captions(&self, caption: Caption, view: View) -> Result<Vec<Text>> {
        let mut texts = Vec::new();
        for (rule, code) in
            self.defining(caption.hook()).iter().filter_map(|it| Some((it, self.hook(it, caption.hook())?)))
        {
            let returned = self.call(code, rule, caption.arguments(), view, None)?;
            if !returned.is_nil() && lets(&returned) {
                texts.push(
                    text(&returned, "what it returns", Some(self.handles(rule))).map_err(|error| code.blame(error))?,
                );
            }
        }
        Ok(texts)
    }

    fn handles(&self, rule: RuleId) -> &Handles {
        &self.rules[rule.index()].handles
    }

    fn hook(&self, rule: RuleId, hook: Hook) -> Option<&Code> {
        self.rules[rule.index()].hooks[hook as usize].as_ref()
    }

    fn reaction(&self, rule: RuleId, reaction: Reaction) -> Option<&Code> {
        match reaction {
            Reaction::OnAnswer(_, (choice, _), _) => self.choices[choice.index()].on_answer.as_ref(),
            Reaction::OnAnswers((choice, _), _) => self.choices[choice.index()].on_answers.as_ref(),
            Reaction::OnUse(_, (action, _)) => self.choices[action.index()].on_use.as_ref(),
            Reaction::OnResult(_, (die, _)) => self.dice[die.index()].as_ref(),
            _ => self.hook(rule, reaction.hook()),
        }
    }

    #[inline(always)]
    fn call(&self, code: &Code, rule: RuleId, arguments: Arguments, view: View, role: Option<Role>) -> Result<Value> {
        code.sandbox.show(view, self.ruleset.slots(), matches!(role, Some(Role::Reacts)), None)?;
        if let Some(Role::Adjusts(hook @ (Hook::Fee | Hook::Price | Hook::Worth))) = role {
            code.sandbox.host.context().asking.push(hook);
        }
        let handles = self.handles(rule);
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
            Argument::Option(choice, it) => Right(Left(self.option(choice, it))),
            Argument::Answers(choice, answers) => {
                let answer =
                    |seat: Seat| (&*self.ruleset.edition[seat].id, self.option(choice, answers.by_seat[seat.index()]));
                Right(Left(Value::Table(lua.create_table_from(answers.given.iter().map(answer))?)))
            }
            Argument::Ask(ask) => Right(Left(Value::Table(self.step(lua, handles, ask)?))),
            Argument::Ending(ending) => Right(Left(ending.name().into_lua(lua)?)),
            Argument::Players(all) => {
                Right(Left(Vec::from_iter(all.iter().map(|it| handles.player(it))).into_lua(lua)?))
            }
        })
    }

    fn option(&self, choice: ChoiceId, option: OptionId) -> Value {
        match self.ruleset.form(choice) {
            Form::Range(range) => Value::Number(range.number(option) as f64),
            _ => self.choices[choice.index()].options[option.index()].clone(),
        }
    }

    /// Building a `step` costs more than the hook that reads it, so they are frozen and kept.
    fn step(&self, lua: &Lua, handles: &Handles, ask @ Ask { question, span }: Ask) -> mlua::Result<Table> {
        let mut kept = self.questions.borrow_mut();
        if let Some(step) = kept.get(&ask) {
            return Ok(step.clone());
        } else if kept.len() == KEPT_QUESTIONS {
            kept.clear();
        }
        let moves = ask.options().map(|option| Move::Answer(question.choice, option));
        let step = handles.step(
            lua,
            &Step::Choice(question),
            &Vec::from_iter(moves),
            span.and_then(|span| span.within(self.ruleset.form(question.choice))),
            None,
        )?;
        step.raw_get::<Table>("moves")?.set_readonly(true);
        step.set_readonly(true);
        Ok(kept.entry(ask).or_insert(step).clone())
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
        let answer = self.call(code, rule, permission.arguments(), view, None)?;
        deliver(code, accept).map(|()| lets(&answer))
    }

    fn adjust(&self, rule: RuleId, figure: Figure, value: i64, view: View, accept: impl Accept) -> Result<i64> {
        let Some(code) = self.hook(rule, figure.hook()) else { return Ok(value) };
        let mut arguments = figure.arguments();
        arguments.push(value.into());
        let value = match self.call(code, rule, arguments, view, Some(Role::Adjusts(figure.hook())))? {
            Value::Nil => value,
            returned => values::rounded(&returned, "what it returns", bounds(figure.hook()))
                .map_err(|error| code.blame(error))?,
        };
        deliver(code, accept).map(|()| value)
    }

    fn react(&self, rule: RuleId, reaction: Reaction, position: &Position, vars: &mut [i64]) -> Result<bool> {
        let Some(code) = self.reaction(rule, reaction) else { return Ok(true) };
        let answer = self.call(code, rule, reaction.arguments(), View { position, vars }, Some(Role::Reacts))?;
        vars[..self.ruleset.slots()].copy_from_slice(&code.sandbox.host.context().vars);
        Ok(lets(&answer))
    }

    fn hand_over(&self, rule: RuleId, reaction: Reaction, accept: impl Accept) -> Result<()> {
        let Some(code) = self.reaction(rule, reaction) else { return Ok(()) };
        deliver(code, |it: &mut Outbox| if it.effects.is_empty() && it.said.is_empty() { Ok(()) } else { accept(it) })
    }

    fn judge(&self, rule: RuleId, verdict: Verdict, view: View, accept: impl Accept) -> Result<Option<Set<Seat>>> {
        let (Some(code), Verdict::OnEnd(ending, _)) = (self.hook(rule, verdict.hook()), verdict) else {
            return Ok(None);
        };
        let (returned, handles) = (self.call(code, rule, verdict.arguments(), view, None)?, self.handles(rule));
        let winners = match (&returned, handles.seat_of(&returned, "")) {
            (Value::Nil, _) => Ok(None),
            (_, Ok(seat)) => Ok(Some(Set::only(seat))),
            (Value::Table(list), _) if list.raw_len() > 0 || ending == Ending::Cap => {
                let seats = list.sequence_values().map(|winner| handles.seat_of(&winner?, "a winner"));
                values::gapless(list, "what it returns").and(seats.collect::<mlua::Result<_>>()).map(Some)
            }
            _ => Err(must_be("what it returns", "a list of at least one player", &returned)),
        };
        deliver(code, accept).and(winners.map_err(|error| code.blame(error)))
    }

    fn open_options(&self, action: ChoiceId, seat: Seat, view: View) -> Result<Set<OptionId>> {
        let (rule, mut open) = (self.ruleset[action].rule, Set::first(self.ruleset[action].options.len()));
        let Some(code) = &self.choices[action.index()].when else { return Ok(open) };
        for option in open.iter() {
            let answer =
                self.call(code, rule, [seat.into(), (action, option).into()].into_iter().collect(), view, None)?;
            if answer.is_nil() || !lets(&answer) {
                open.remove(option);
            }
        }
        Ok(open)
    }

    fn advice(&self, choice: ChoiceId, view: View) -> Result<Option<OptionId>> {
        let (Some(code), Some(ask)) = (&self.choices[choice.index()].advice, view.position.ask()) else {
            return Ok(None);
        };
        let (rule, form) = (self.ruleset[choice].rule, self.ruleset.form(choice));
        let step = (!matches!(form, Form::Action(_))).then(|| ask.into());
        let returned =
            self.call(code, rule, [ask.question.seat.into()].into_iter().chain(step).collect(), view, None)?;
        let option = match (form, ask.span) {
            _ if returned.is_nil() || !lets(&returned) && step.is_none() => return Ok(None),
            (Form::Action(_), _) if returned.as_string().is_some_and(|word| word == "pass") => return Ok(None),
            // The nearest that is on offer, going down.
            (Form::Range(range), Some(span)) => {
                values::number(&returned).ok_or_else(|| must_be("the advice", "a number", &returned)).map(|number| {
                    range.span(range.min, number.floor() as i64).map_or(span.0, |it| it.1.clamp(span.0, span.1))
                })
            }
            _ => self.handles(rule).option(choice, &returned),
        };
        option.map(Some).map_err(|error| code.blame(error))
    }
}
