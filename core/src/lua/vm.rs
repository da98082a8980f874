//! Lua rules as the engine's house rules. Compiled code answers a call if it can, and Luau if not.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Script;
use super::api::arguments::planned_number;
use super::call::{Call, NONE};
use super::compiler::{
    ABSENT, CompileRation, CompilerMode, Completed, Program, Programs, Reason, Request, Stage,
    VariableAccess,
};
use super::hooks::{Hooks, advised_number};
use super::profile::{FunctionProfile, Profiler};
use super::runtime::sandbox::Sandbox;
use crate::internal::engine::{
    Accept, ArgumentPlan, Ask, Draft, Event, Form, HouseRules, LogLine, Modifier, Outbox,
    Permission, Position, Reacted, Reaction, RuleStorage,
};
use crate::internal::engine::{Ruleset, StateView, Verdict};
use crate::internal::interrupt;
use crate::internal::nouns::{ChoiceId, Id, OptionId, RuleId, Seat, Set};
use crate::{Error, Fault, Result};

/// The calls between two looks for Ctrl-C.
const BETWEEN_POLLS: u32 = 1 << 12;

/// A closure that makes a [`Call`]. The slow paths make a `Call` of their own, so the fast path can
/// keep its `Call` in registers, and is monomorphised for that one kind of call.
trait MakeCall: Fn() -> Call + Copy {}

impl<F: Fn() -> Call + Copy> MakeCall for F {}

pub(crate) struct Vm {
    ruleset: Arc<Ruleset>,
    scripts: Vec<Arc<Script>>,
    programs: Arc<Programs>,
    mode: CompilerMode,
    /// The rules in Luau. Many batches never need them.
    hooks: OnceCell<Box<Hooks>>,
    /// It has one at a table.
    ration: Option<CompileRation>,
    profiler: Option<RefCell<Profiler>>,
    /// The calls until the next one that takes the slow path, where Ctrl-C is looked for. While the
    /// compiler is off or profiled, every call does.
    fast_calls: Cell<u32>,
    /// What the last call with output asked for.
    outbox: RefCell<Outbox>,
    /// Set when a call may have read what the player to move cannot know.
    has_peeked: Cell<bool>,
}

impl Vm {
    pub(super) fn new(
        ruleset: &Arc<Ruleset>,
        scripts: &[Arc<Script>],
        programs: &Arc<Programs>,
        mode: CompilerMode,
    ) -> Self {
        Self {
            ruleset: ruleset.clone(),
            scripts: scripts.to_vec(),
            programs: programs.clone(),
            mode,
            hooks: OnceCell::new(),
            ration: None,
            profiler: None,
            fast_calls: Cell::new(0),
            outbox: RefCell::default(),
            has_peeked: Cell::new(false),
        }
    }

    /// For a game that is played move by move, where somebody may be waiting. It compiles little
    /// at a time, and makes no machine code.
    pub(super) fn at_a_table(mut self) -> Self {
        self.ration = Some(CompileRation::default());
        if self.mode == CompilerMode::Native {
            self.mode = CompilerMode::RegisterMachine;
        }
        self
    }

    /// Loads the rules into the sandbox of a bot, which can then ask them.
    pub(super) fn sharing(self, sandbox: Arc<Sandbox>) -> Result<Self> {
        let hooks = Hooks::new(Some(sandbox), &self.ruleset, &self.scripts)?;
        Ok(Self {
            hooks: Box::new(hooks).into(),
            ..self
        })
    }

    pub fn profiled(self) -> Self {
        Self {
            profiler: Some(RefCell::default()),
            ..self
        }
    }

    /// The functions that have run since [`Vm::profiled`], each with its dump at `stage`.
    pub fn profile(&self, stage: Option<Stage>) -> Vec<FunctionProfile> {
        let report = |profiler: &RefCell<Profiler>| {
            profiler
                .borrow()
                .report(&self.ruleset, &self.programs, stage)
        };
        self.profiler.as_ref().map(report).unwrap_or_default()
    }

    pub fn hooks(&self) -> Result<&Hooks> {
        if let Some(hooks) = self.hooks.get() {
            return Ok(hooks);
        }
        let hooks = Hooks::new(None, &self.ruleset, &self.scripts)?;
        Ok(self.hooks.get_or_init(|| Box::new(hooks)))
    }

    /// Has compiled code answer the call. Returns `None` if Luau must.
    #[inline(always)]
    fn run_compiled(
        &self,
        call: impl MakeCall,
        position: &Position,
        vars: VariableAccess,
        is_heard: bool,
    ) -> Result<Option<Completed>> {
        let ruleset = &*self.ruleset;
        let mut request = Request {
            ruleset,
            position,
            vars,
            outbox: &self.outbox,
            has_peeked: &self.has_peeked,
            is_heard,
            mode: self.mode,
        };
        if let Some(fast_calls) = self.fast_calls.get().checked_sub(1)
            && let Some(Ok(program)) = self.programs.get(call().routine().index(ruleset))
        {
            self.fast_calls.set(fast_calls);
            return Ok(program.run(&call(), &mut request).ok());
        }
        self.run_compiled_slowly(call(), &mut request)
    }

    #[cold]
    #[inline(never)]
    fn run_compiled_slowly(&self, call: Call, request: &mut Request) -> Result<Option<Completed>> {
        if self.mode == CompilerMode::Off {
            if let Some(profiler) = &self.profiler
                && let Some((source, line)) = self.programs.definition(call.routine())
            {
                let reason = Reason::new(source, line, "the compiler is off");
                profiler.borrow_mut().note_attempt(
                    &self.ruleset,
                    &call,
                    Duration::ZERO,
                    Err(&reason),
                );
            }
            return Ok(None);
        }
        if self.fast_calls.get() == 0 {
            interrupt::poll()?;
            self.fast_calls.set(if self.profiler.is_some() {
                0
            } else {
                BETWEEN_POLLS
            });
        }
        let routine = call.routine();
        let compile = || {
            self.programs
                .compile(routine, &call.arguments(&self.ruleset))
        };
        let program =
            self.programs
                .get(routine.index(&self.ruleset))
                .or_else(|| match &self.ration {
                    Some(ration) => ration.spend(compile),
                    None => Some(compile()),
                });
        let Some(program) = program else {
            return Ok(None);
        };
        let started = self.profiler.as_ref().map(|_| Instant::now());
        let outcome = program.and_then(|program| program.run(&call, request));
        if let (Some(profiler), Some(started)) = (&self.profiler, started) {
            let time = started
                .elapsed()
                .saturating_sub(Program::take_time_spent_on_machine_code());
            profiler
                .borrow_mut()
                .note_attempt(&self.ruleset, &call, time, outcome.map(drop));
        }
        Ok(outcome.ok())
    }

    /// Does `work`, which has Luau answer `call`.
    #[inline(never)]
    fn in_luau<T>(&self, call: Call, work: impl FnOnce(&Hooks) -> Result<T>) -> Result<T> {
        // Luau does not tell what it reads.
        self.has_peeked.set(true);
        let hooks = self.hooks()?;
        let Some(profiler) = &self.profiler else {
            return work(hooks);
        };
        let started = Instant::now();
        let result = work(hooks);
        profiler
            .borrow_mut()
            .note_time_in_luau(&self.ruleset, &call, started.elapsed());
        result
    }

    #[inline(never)]
    fn run_luau(
        &self,
        call: Call,
        position: &Position,
        mut vars: VariableAccess,
    ) -> Result<Completed> {
        self.in_luau(call, |hooks| {
            let Some((code, rule)) = hooks.code(&call) else {
                return Ok(Completed {
                    answer: call.default_answer(),
                    has_output: false,
                });
            };
            let answer = hooks.run(
                &call,
                (code, rule),
                StateView {
                    position,
                    vars: vars.values(),
                },
            )?;
            let mut done = code.sandbox.host.context();
            if let VariableAccess::Write(vars) = &mut vars {
                for &(slot, value) in &done.writes {
                    vars[usize::from(slot)] = value;
                }
            }
            let mut outbox = self.outbox.borrow_mut();
            std::mem::swap(&mut *outbox, &mut done.outbox);
            Ok(Completed {
                answer,
                has_output: !outbox.is_empty(),
            })
        })
    }

    /// Answers a call that only reads.
    #[inline(always)]
    fn answer(&self, call: impl MakeCall, view: StateView, is_heard: bool) -> Result<Completed> {
        match self.run_compiled(
            call,
            view.position,
            VariableAccess::Read(view.vars),
            is_heard,
        )? {
            Some(completed) => Ok(completed),
            None => self.run_luau(call(), view.position, VariableAccess::Read(view.vars)),
        }
    }

    /// The same for a call whose answer compiled code gives in a form of its own.
    #[inline(always)]
    fn compiled_answer(&self, call: Call, view: StateView) -> Result<Option<i64>> {
        let completed = self.run_compiled(
            || call,
            view.position,
            VariableAccess::Read(view.vars),
            false,
        )?;
        Ok(completed.map(|completed| completed.answer))
    }

    /// Hands over what a call that only reads has printed.
    #[inline(always)]
    fn hand_over_after(
        &self,
        call: Call,
        completed: Completed,
        accept: impl Accept,
    ) -> Result<i64> {
        let accepted = if completed.has_output {
            accept(&mut self.outbox.borrow_mut())
        } else {
            accept(&mut Outbox::default())
        };
        accepted.or_else(|limit| self.blame(call, limit))?;
        Ok(completed.answer)
    }

    /// [`Vm::answer`], compiled once for all the places where the engine asks.
    #[inline(never)]
    fn consult(&self, call: &Call, view: StateView, is_heard: bool) -> Result<Completed> {
        self.answer(|| *call, view, is_heard)
    }

    /// Runs a reacting hook. It is monomorphised for each closure that makes a reaction.
    #[inline(never)]
    fn react_to(
        &self,
        rule: RuleId,
        reaction: impl Fn() -> Reaction + Copy,
        position: &Position,
        vars: &mut [i64],
        is_heard: bool,
    ) -> Result<Reacted> {
        let call = || Call::React(rule, reaction());
        let Completed { answer, has_output } =
            match self.run_compiled(call, position, VariableAccess::Write(vars), is_heard)? {
                Some(completed) => completed,
                None => self.run_luau(call(), position, VariableAccess::Write(vars))?,
            };
        Ok(Reacted {
            vetoes: answer == 0,
            has_output,
        })
    }

    /// Those of `options` that a `when` allows. Compiled code answers for all of them at once.
    #[inline(always)]
    fn allowed_among(
        &self,
        options: Set<OptionId>,
        call: impl Fn(OptionId) -> Call,
        view: StateView,
    ) -> Result<Set<OptionId>> {
        if let Some(allowed) = self.compiled_answer(call(OptionId::at(0)), view)? {
            return Ok(Set::of_bits(allowed as u64));
        }
        let mut allowed = Set::EMPTY;
        for option in options.iter() {
            let vars = VariableAccess::Read(view.vars);
            if self.run_luau(call(option), view.position, vars)?.answer != 0 {
                allowed.insert(option);
            }
        }
        Ok(allowed)
    }

    #[cold]
    fn blame(&self, call: Call, limit: String) -> Result<()> {
        match self.hooks()?.code(&call) {
            Some((code, _)) => Err(code.blame(mlua::Error::runtime(limit))),
            None => Ok(()),
        }
    }
}

fn advised_option(index: i64) -> Option<OptionId> {
    (index != NONE).then(|| OptionId::at(index as usize))
}

impl HouseRules for Vm {
    type Storage = RuleStorage;
    const ANY: bool = true;

    #[inline(always)]
    fn ruleset(&self) -> &Ruleset {
        &self.ruleset
    }

    fn prefetch(&self) {
        self.programs.prefetch();
    }

    #[inline]
    fn without_peeking<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<Result<T>> {
        // A profile would count the calls twice, and Luau would run them twice.
        if self.mode == CompilerMode::Off || self.profiler.is_some() || self.ration.is_some() {
            return None;
        }
        self.has_peeked.set(false);
        let result = work();
        let is_interrupted = result
            .as_ref()
            .is_err_and(|error| error.fault() == Fault::Interrupted);
        (is_interrupted || !self.has_peeked.get()).then_some(result)
    }

    #[inline]
    fn permits(
        &self,
        rule: RuleId,
        permission: Permission,
        view: StateView,
        is_heard: bool,
        accept: impl Accept,
    ) -> Result<bool> {
        let call = Call::Permit(rule, permission);
        Ok(self.hand_over_after(call, self.consult(&call, view, is_heard)?, accept)? != 0)
    }

    #[inline]
    fn adjust(
        &self,
        rule: RuleId,
        modifier: Modifier,
        value: i64,
        view: StateView,
        is_heard: bool,
        accept: impl Accept,
    ) -> Result<i64> {
        let call = Call::Adjust(rule, modifier, value);
        self.hand_over_after(call, self.consult(&call, view, is_heard)?, accept)
    }

    /// Each hook that runs in every turn has a closure of its own here, and so a copy of
    /// [`Vm::react_to`] that need not test the kind of reaction.
    #[inline(always)]
    fn react(
        &self,
        rule: RuleId,
        reaction: Reaction,
        position: &Position,
        vars: &mut [i64],
        is_heard: bool,
    ) -> Result<Reacted> {
        use Reaction::*;
        macro_rules! react_to {
            ($reaction:expr) => {
                self.react_to(rule, move || $reaction, position, vars, is_heard)
            };
        }
        match reaction {
            OnTurn(seat) => react_to!(OnTurn(seat)),
            OnRoll(seat, big, small) => react_to!(OnRoll(seat, big, small)),
            OnPass(seat, square) => react_to!(OnPass(seat, square)),
            OnLand(seat, square) => react_to!(OnLand(seat, square)),
            OnTurnEnd(seat) => react_to!(OnTurnEnd(seat)),
            _ => react_to!(reaction),
        }
    }

    fn hand_over(&self, rule: RuleId, reaction: Reaction, accept: impl Accept) -> Result<()> {
        accept(&mut self.outbox.borrow_mut())
            .or_else(|limit| self.blame(Call::React(rule, reaction), limit))
    }

    fn judge(
        &self,
        rule: RuleId,
        verdict: Verdict,
        view: StateView,
        is_heard: bool,
        accept: impl Accept,
    ) -> Result<Option<Set<Seat>>> {
        let call = Call::Judge(rule, verdict);
        let winners = self.hand_over_after(call, self.consult(&call, view, is_heard)?, accept)?;
        Ok((winners != NONE).then(|| Set::of_bits(winners as u64)))
    }

    #[inline(never)]
    fn open_options(&self, action: ChoiceId, seat: Seat, view: StateView) -> Result<Set<OptionId>> {
        let options = Set::first(self.ruleset[action].options.len());
        self.allowed_among(options, |option| Call::When(action, seat, option), view)
    }

    #[inline(never)]
    fn allows(&self, seat: Seat, draft: &Draft, view: StateView) -> Result<bool> {
        let explain = |error: Error| match draft.next_argument(&self.ruleset) {
            Some(spec) if error.fault() == Fault::Script => error.noting(format!(
                "it is asked with the arguments chosen so far, and `{}` is still to come",
                spec.key
            )),
            _ => error,
        };
        let completed = self
            .answer(|| Call::WhenArguments(seat, *draft), view, false)
            .map_err(explain)?;
        Ok(completed.answer != 0)
    }

    #[inline(never)]
    fn allowed_answers(&self, ask: Ask, view: StateView) -> Result<Set<OptionId>> {
        self.allowed_among(
            ask.question.options,
            |option| Call::WhenAnswer(ask, option),
            view,
        )
    }

    #[inline(never)]
    fn argument_advice(
        &self,
        seat: Seat,
        draft: Draft,
        view: StateView,
    ) -> Result<Option<ArgumentPlan>> {
        let call = Call::AdviseArguments(seat, draft);
        match self.compiled_answer(call, view)? {
            None => return self.in_luau(call, |hooks| hooks.argument_advice(seat, draft, view)),
            Some(NONE) => return Ok(None),
            Some(_) => {}
        }
        let mut plan = ArgumentPlan::default();
        let specs = self.ruleset.arguments(draft.action);
        for ((planned, output), spec) in plan.0.iter_mut().zip(Program::last_outputs()).zip(specs) {
            *planned = (output != ABSENT).then(|| match self.ruleset.form(spec.choice) {
                Form::Range(range) => planned_number(range, output),
                _ => output as u32,
            });
        }
        Ok(Some(plan))
    }

    fn log_line(&self, event: Event, view: StateView) -> Result<LogLine> {
        self.hooks()?.log_line(event, view)
    }

    #[inline(never)]
    fn advice(&self, ask: Ask, view: StateView) -> Result<Option<OptionId>> {
        let call = Call::Advise(ask);
        Ok(
            match (
                self.compiled_answer(call, view)?,
                self.ruleset.form(ask.question.choice),
                ask.span,
            ) {
                (Some(ABSENT), ..) => None,
                (Some(number), Form::Range(range), Some(offered)) => {
                    Some(advised_number(range, offered, number))
                }
                (Some(index), Form::Listed, _) => advised_option(index),
                _ => advised_option(
                    self.run_luau(call, view.position, VariableAccess::Read(view.vars))?
                        .answer,
                ),
            },
        )
    }

    #[inline(never)]
    fn action_advice(
        &self,
        action: ChoiceId,
        seat: Seat,
        view: StateView,
    ) -> Result<Option<OptionId>> {
        Ok(advised_option(
            self.answer(|| Call::AdviseAction(action, seat), view, false)?
                .answer,
        ))
    }
}
