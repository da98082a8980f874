//! The functions of Lua rules, and calling one.

use std::cell::RefCell;
use std::sync::Arc;

use mlua::Either::{self, Left, Right};
use mlua::{FromLuaMulti, IntoLua, Lua, LuaString, MultiValue, Table, Value};
use rustc_hash::FxHashMap;

use super::Script;
use super::api::handles::Handles;
use super::api::in_force::{ASKABLE, bounds};
use super::call::{Call, NONE};
use super::compiler::{Role, Routine};
use super::runtime::{code::Code, host::Inquiry, sandbox::Sandbox};
use super::speaker::Speaker;
use super::values::{self, broken, must_be};
use crate::Result;
use crate::internal::engine::{
    Argument, ArgumentPlan, Arguments, Ask, Cause, Completion, Draft, Ending, Form, Hook, Modifier,
    Move,
};
use crate::internal::engine::{OptionSpan, Question, Range, Ruleset, StateView, Step, Verdict};
use crate::internal::nouns::{ChoiceId, Euro, Id, OptionId, RuleId, Seat, Set, numbered};
use crate::internal::parallel::lock;
use crate::internal::words::Word;

const KEPT_QUESTIONS: usize = 512;

pub(crate) struct Hooks {
    pub ruleset: Arc<Ruleset>,
    rules: Vec<RuleCode>,
    pub(super) choices: Vec<ChoiceCode>,
    pub(super) dice: Vec<DieCode>,
    /// The names of causes, made once.
    causes: Vec<LuaString>,
    steps: RefCell<FxHashMap<Ask, Table>>,
    moves: RefCell<FxHashMap<Ask, Table>>,
}

struct RuleCode {
    handles: Arc<Handles>,
    /// By [`Hook`].
    hooks: Vec<Option<Code>>,
}

pub(super) struct DieCode {
    on_result: Option<Code>,
    pub log: Speaker,
}

/// A choice, an action or an argument.
pub(super) struct ChoiceCode {
    /// The options as the rule wrote them, so that a number comes back a number.
    options: Vec<Value>,
    /// For an action with arguments: the metatable of those.
    arguments_meta: Option<Table>,
    pub prompt: Speaker,
    pub log: Speaker,
    /// By [`Role`].
    functions: Vec<Option<Code>>,
}

impl ChoiceCode {
    /// `table` is the rule's.
    fn new(
        sandbox: &Arc<Sandbox>,
        script: &Script,
        table: &Table,
        handles: &Handles,
        id: ChoiceId,
    ) -> mlua::Result<Self> {
        let ruleset = &handles.ruleset;
        let declared = |key: &str, id: ChoiceId| {
            table
                .raw_get::<Table>(key)?
                .raw_get::<Table>(ruleset[id].name.as_str())
        };
        let entry = match (ruleset.argument(id), ruleset.form(id)) {
            // An action's arguments follow it among the choices.
            (Some(spec), _) => declared("actions", spec.action)?
                .raw_get::<Table>("args")?
                .raw_get(id.index() - spec.action.index())?,
            (None, Form::Action(_)) => declared("actions", id)?,
            (None, _) => declared("choices", id)?,
        };
        let options = match entry.raw_get("options")? {
            Value::Table(list) => list,
            _ => sandbox
                .lua
                .create_sequence_from(ruleset[id].options.iter().map(String::as_str))?,
        };
        let prefix = format!("{}.", ruleset[id].name);
        let code = |key| Code::find(sandbox, script, &entry, &prefix, key);
        Ok(Self {
            options: options.sequence_values().collect::<mlua::Result<_>>()?,
            arguments_meta: ruleset
                .takes_arguments(id)
                .then(|| handles.arguments_meta(&sandbox.lua, id))
                .transpose()?,
            prompt: Speaker::find(sandbox, script, &entry, &prefix, "prompt")?,
            log: Speaker::find(sandbox, script, &entry, &prefix, "log")?,
            functions: Role::words().map(code).collect(),
        })
    }
}

impl Hooks {
    /// A bot or the prompt gives its own `sandbox`. Without one, the rules get a new sandbox.
    pub(super) fn new(
        sandbox: Option<Arc<Sandbox>>,
        ruleset: &Arc<Ruleset>,
        scripts: &[Arc<Script>],
    ) -> Result<Self> {
        let mut hooks = Self {
            ruleset: ruleset.clone(),
            rules: Vec::new(),
            choices: Vec::new(),
            dice: Vec::new(),
            causes: Vec::new(),
            steps: RefCell::default(),
            moves: RefCell::default(),
        };
        if scripts.is_empty() {
            return Ok(hooks);
        }
        let sandbox = match sandbox {
            Some(sandbox) => sandbox,
            None => Sandbox::new(scripts)?,
        };
        for (rule, script) in numbered(scripts) {
            let table = sandbox.run(script)?;
            hooks.add(&sandbox, rule, script, &table).map_err(broken)?;
        }
        Ok(hooks)
    }

    fn add(
        &mut self,
        sandbox: &Arc<Sandbox>,
        rule: RuleId,
        script: &Script,
        table: &Table,
    ) -> mlua::Result<()> {
        let code =
            |table: &Table, prefix: &str, key| Code::find(sandbox, script, table, prefix, key);
        self.causes = Cause::NAMES
            .iter()
            .map(|name| sandbox.lua.create_string(name))
            .collect::<mlua::Result<_>>()?;
        let handles = Handles::new(sandbox, &self.ruleset, Some(rule))?;
        for hook in ASKABLE {
            let Some(Code { function, .. }) = code(table, "", hook.word()) else {
                continue;
            };
            let handles = handles.clone();
            let ask = move |seat, object, number: Option<i64>| {
                let game = handles.game();
                let player = handles.player(seat);
                match (object, number) {
                    (Some(object), None) => function.call((game, player, handles.object(object))),
                    (Some(object), _) => {
                        function.call((game, player, handles.object(object), number))
                    }
                    (None, _) => function.call((game, player, number)),
                }
            };
            lock(&sandbox.host.askable).push((hook, Arc::new(ask)));
        }
        let ruleset = self.ruleset.clone();
        for (id, choice) in numbered(&ruleset.choices) {
            if choice.rule == rule && ruleset.form(id) != Form::Act {
                self.choices
                    .push(ChoiceCode::new(sandbox, script, table, &handles, id)?);
            }
        }
        for die in ruleset.dice.iter().filter(|die| die.rule == rule) {
            // A secret has no entry there.
            let entry = table
                .raw_get::<Table>("dice")
                .and_then(|dice| dice.raw_get::<Table>(die.name.as_str()));
            let entry = entry.or_else(|_| sandbox.lua.create_table())?;
            let prefix = format!("{}.", die.name);
            self.dice.push(DieCode {
                on_result: code(&entry, &prefix, Hook::OnResult.word()),
                log: Speaker::find(sandbox, script, &entry, &prefix, "log")?,
            });
        }
        self.rules.push(RuleCode {
            handles,
            hooks: Hook::words().map(|hook| code(table, "", hook)).collect(),
        });
        Ok(())
    }

    pub(super) fn handles(&self, rule: RuleId) -> &Handles {
        &self.rules[rule.index()].handles
    }

    pub(super) fn hook(&self, rule: RuleId, hook: Hook) -> Option<&Code> {
        self.rules[rule.index()].hooks[hook as usize].as_ref()
    }

    pub(super) fn look(
        &self,
        code: &Code,
        rule: RuleId,
        arguments: Arguments,
        view: StateView,
    ) -> Result<Value> {
        code.sandbox.show(view, self.ruleset.slots(), |_| ())?;
        self.call(code, rule, &arguments)
    }

    fn call<R: FromLuaMulti>(&self, code: &Code, rule: RuleId, arguments: &Arguments) -> Result<R> {
        let handles = self.handles(rule);
        let game = handles.game();
        let lua = &code.sandbox.lua;
        let pass = |argument| {
            self.value(lua, handles, argument)
                .map_err(|error| code.blame(error))
        };
        // It gets only the arguments that it declares, as a tuple, which mlua passes without
        // allocating.
        match &arguments[..arguments.len().min(code.takes.saturating_sub(1))] {
            [] => code.call(game),
            [a] => code.call((game, pass(a)?)),
            [a, b] => code.call((game, pass(a)?, pass(b)?)),
            [a, b, c] => code.call((game, pass(a)?, pass(b)?, pass(c)?)),
            [a, b, c, d, ..] => code.call((game, pass(a)?, pass(b)?, pass(c)?, pass(d)?)),
        }
    }

    #[inline(always)]
    fn value<'a>(
        &'a self,
        lua: &Lua,
        handles: &'a Handles,
        argument: &Argument,
    ) -> mlua::Result<Passed<'a>> {
        Ok(match *argument {
            Argument::Player(seat) | Argument::PlayerOrNobody(Some(seat)) => {
                Left(handles.player(seat))
            }
            Argument::PlayerOrNobody(None) => Right(Left(Value::Nil)),
            Argument::Object(id) => Left(handles.object(id)),
            Argument::Square(square) => Left(handles.square(square)),
            Argument::Card(card) => Left(&handles.cards[card.index()]),
            Argument::Number(number) | Argument::Sum(Euro(number)) => {
                Right(Left(Value::Number(number as f64)))
            }
            Argument::Face(face) => Right(Left(Value::Number(face.into()))),
            Argument::Flag(flag) => Right(Left(Value::Boolean(flag))),
            Argument::Cause(cause) => Right(Right(&self.causes[cause.index()])),
            Argument::Refusal(why) => Right(Left(why.name().into_lua(lua)?)),
            Argument::Option(choice, option) => Right(Left(self.option(choice, option))),
            Argument::Answers(choice, answers) => {
                let answer = |seat: Seat| {
                    (
                        &*self.ruleset.edition[seat].id,
                        self.option(choice, answers.by_seat[seat.index()]),
                    )
                };
                Right(Left(Value::Table(
                    lua.create_table_from(answers.given.iter().map(answer))?,
                )))
            }
            Argument::Ask(ask) => Right(Left(Value::Table(self.step(lua, handles, ask)?))),
            Argument::Draft(draft) => Right(Left(Value::Table(
                self.arguments_table(lua, handles, draft)?,
            ))),
            Argument::Ending(ending) => Right(Left(ending.name().into_lua(lua)?)),
            Argument::Players(seats) => {
                let players: Vec<_> = seats.iter().map(|seat| handles.player(seat)).collect();
                Right(Left(players.into_lua(lua)?))
            }
        })
    }

    pub(super) fn option(&self, choice: ChoiceId, option: OptionId) -> Value {
        match self.ruleset.form(choice) {
            Form::Range(range) => Value::Number(range.number(option) as f64),
            _ => self.choices[choice.index()].options[option.index()].clone(),
        }
    }

    pub(super) fn arguments_table(
        &self,
        lua: &Lua,
        handles: &Handles,
        draft: Draft,
    ) -> mlua::Result<Table> {
        let table = handles.arguments(lua, draft, |choice, option| self.option(choice, option))?;
        table.set_metatable(self.choices[draft.action.index()].arguments_meta.clone())?;
        Ok(table)
    }

    /// Building a `step` costs more than the hook that reads it, so they are frozen and kept, and
    /// so are their moves.
    fn step(
        &self,
        lua: &Lua,
        handles: &Handles,
        ask @ Ask { question, span }: Ask,
    ) -> mlua::Result<Table> {
        kept(&self.steps, ask, || {
            let offer = Ask {
                question: Question {
                    seat: Seat::at(0),
                    object: None,
                    amount: None,
                    ..question
                },
                span,
            };
            let moves = ask
                .options()
                .map(|option| Move::Answer(question.choice, option));
            let moves = kept(&self.moves, offer, || handles.moves(lua, moves))?;
            let range = span.and_then(|span| span.within(self.ruleset.form(question.choice)));
            handles.step(lua, &Step::Choice(question), moves, range, None)
        })
    }
}

fn kept(
    all: &RefCell<FxHashMap<Ask, Table>>,
    ask: Ask,
    make: impl FnOnce() -> mlua::Result<Table>,
) -> mlua::Result<Table> {
    let mut all = all.borrow_mut();
    if let Some(table) = all.get(&ask) {
        return Ok(table.clone());
    }
    if all.len() == KEPT_QUESTIONS {
        all.clear();
    }
    let table = make()?;
    table.set_readonly(true);
    Ok(all.entry(ask).or_insert(table).clone())
}

/// An argument in whichever form reaches Lua with no copy.
type Passed<'a> = Either<&'a Table, Either<Value, &'a LuaString>>;

/// Whether the advice on an action is to leave it unused.
fn declines(advice: &Value) -> bool {
    !is_truthy(advice) || advice.as_string().is_some_and(|word| word == "pass")
}

pub(super) fn is_truthy(value: &Value) -> bool {
    !value.is_nil() && lets(value)
}

/// Only `false` forbids.
fn lets(answer: &Value) -> bool {
    answer.as_boolean() != Some(false)
}

impl Hooks {
    /// The function that answers `call`, with its rule.
    pub fn code(&self, call: &Call) -> Option<(&Code, RuleId)> {
        let routine = call.routine();
        let code = match routine {
            Routine::Hook(rule, hook) => self.hook(rule, hook),
            Routine::Choice(choice, role) => {
                self.choices[choice.index()].functions[role as usize].as_ref()
            }
            Routine::OnResult(die) => self.dice[die.index()].on_result.as_ref(),
        };
        Some((code?, routine.rule(&self.ruleset)))
    }

    /// Runs the function, and returns its answer as [`Call`] says. The host has what else it did.
    pub fn run(&self, call: &Call, (code, rule): (&Code, RuleId), view: StateView) -> Result<i64> {
        code.sandbox.show(view, self.ruleset.slots(), |context| {
            context.writable = matches!(call, Call::React(..));
            // It cannot ask for the number that it is working out.
            if let Call::Adjust(
                _,
                modifier @ (Modifier::Fee(..) | Modifier::Price(..) | Modifier::Worth(_)),
                _,
            ) = call
            {
                context.asking.push(Inquiry::Number(modifier.hook()));
            }
        })?;
        let arguments = call.arguments(&self.ruleset);
        let first_value = || self.call::<Value>(code, rule, &arguments);
        let index = |option: OptionId| option.index() as i64;
        let answer = match *call {
            Call::Permit(..) | Call::React(..) => Ok(lets(&first_value()?).into()),
            Call::When(..) | Call::WhenArguments(..) | Call::WhenAnswer(..) => {
                Ok(is_truthy(&first_value()?).into())
            }
            Call::Adjust(_, modifier, value) => match first_value()? {
                Value::Nil => Ok(value),
                number => values::rounded(&number, "what it returns", bounds(modifier.hook())),
            },
            Call::Judge(_, Verdict::OnEnd(ending, _)) => self
                .winners(rule, ending, self.call(code, rule, &arguments)?)
                .map(|winners| winners.map_or(NONE, |winners| winners.bits() as i64)),
            Call::Advise(ask) => match first_value()? {
                Value::Nil => Ok(NONE),
                advice => self.advised_answer(ask, &advice).map(index),
            },
            Call::AdviseArguments(..) => unreachable!("a plan is no number"),
            Call::AdviseAction(action, _) => match first_value()? {
                advice if declines(&advice) => Ok(NONE),
                advice => self.handles(rule).option(action, &advice).map(index),
            },
        };
        answer.map_err(|error| code.blame(error))
    }

    /// The arguments that an action's `advice` returns, given those of `draft`.
    pub fn argument_advice(
        &self,
        seat: Seat,
        draft: Draft,
        view: StateView,
    ) -> Result<Option<ArgumentPlan>> {
        let call = Call::AdviseArguments(seat, draft);
        let Some((code, rule)) = self.code(&call) else {
            return Ok(None);
        };
        let advice = self.look(code, rule, call.arguments(&self.ruleset), view)?;
        if declines(&advice) {
            return Ok(None);
        }
        let plan = self.handles(rule).plan(draft.action, &advice);
        plan.map(Some).map_err(|error| code.blame(error))
    }

    /// Whether an option of an action is open, by a `when` that needs no secret which `view` lacks.
    pub fn is_seen_to_be_open(
        &self,
        action: ChoiceId,
        seat: Seat,
        option: OptionId,
        view: StateView,
    ) -> bool {
        if !self.ruleset.takes_arguments(action) {
            return self.allows_without_secrets(Call::When(action, seat, option), view)
                == Some(true);
        }
        let allows = |&draft: &Draft| {
            Ok(self.allows_without_secrets(Call::WhenArguments(seat, draft), view) == Some(true))
        };
        Completion::new(&self.ruleset, view.position, seat, allows)
            .is_viable(Draft::new(action))
            .unwrap_or(false)
    }

    /// Whether an action may have these arguments, for all that can be told from `view`.
    pub fn may_allow(&self, seat: Seat, draft: Draft, view: StateView) -> bool {
        self.allows_without_secrets(Call::WhenArguments(seat, draft), view) != Some(false)
    }

    /// The answers to a question that may be allowed, for all that can be told from `view`.
    pub fn possible_answers(&self, ask: Ask, view: StateView) -> Set<OptionId> {
        let may_be_allowed = |&option: &OptionId| {
            self.allows_without_secrets(Call::WhenAnswer(ask, option), view) != Some(false)
        };
        ask.question.options.iter().filter(may_be_allowed).collect()
    }

    /// What a `when` says, unless it fails or needs a secret that `view` lacks.
    fn allows_without_secrets(&self, call: Call, view: StateView) -> Option<bool> {
        let Some((code, rule)) = self.code(&call) else {
            return Some(true);
        };
        let answer = self.run(&call, (code, rule), view).ok()?;
        let met_unknown_secret = code.sandbox.host.context().met_unknown_secret;
        (!met_unknown_secret).then_some(answer != 0)
    }

    /// All the winners that `on_end` has returned, if it names any. After the first value, only
    /// players count, since a helper or `assert` may return more than was meant.
    fn winners(
        &self,
        rule: RuleId,
        ending: Ending,
        returned: MultiValue,
    ) -> mlua::Result<Option<Set<Seat>>> {
        let mut winners = None;
        for (index, value) in returned.iter().enumerate() {
            let is_player = self.handles(rule).players.find::<Seat>(value).is_some();
            if is_player || (index == 0 && !value.is_nil()) {
                let all = winners.get_or_insert(Set::EMPTY);
                for seat in self.winners_in(rule, ending, value)?.iter() {
                    all.insert(seat);
                }
            }
        }
        Ok(winners)
    }

    /// The winners in one value: a player, or a list of them.
    fn winners_in(
        &self,
        rule: RuleId,
        ending: Ending,
        returned: &Value,
    ) -> mlua::Result<Set<Seat>> {
        let handles = self.handles(rule);
        match (returned, handles.players.find(returned)) {
            (_, Some(seat)) => Ok(Set::only(seat)),
            (Value::Table(list), _) if list.raw_len() > 0 || ending == Ending::Cap => {
                let seats = list
                    .sequence_values()
                    .map(|winner| handles.seat_of(&winner?, "a winner"));
                values::gapless(list, "what it returns")?;
                seats.collect()
            }
            _ => Err(must_be(
                "what it returns",
                "a list of at least one player",
                returned,
            )),
        }
    }

    /// The option that the advice on a question names.
    fn advised_answer(&self, ask: Ask, returned: &Value) -> mlua::Result<OptionId> {
        let choice = ask.question.choice;
        let (Form::Range(range), Some(offered)) = (self.ruleset.form(choice), ask.span) else {
            return self
                .handles(self.ruleset[choice].rule)
                .option(choice, returned);
        };
        let number =
            values::number(returned).ok_or_else(|| must_be("the advice", "a number", returned))?;
        Ok(advised_number(range, offered, number.floor() as i64))
    }
}

/// The option that an advised number stands for. It is rounded down to one that is on offer.
pub fn advised_number(range: Range, offered: OptionSpan, number: i64) -> OptionId {
    match range.span(range.min, number) {
        Some(up_to_number) => up_to_number.last.clamp(offered.first, offered.last),
        None => offered.first,
    }
}
