//! House rules that put every call to several VMs, and compare all that comes of it.

use std::cell::Cell;
use std::fmt::Debug;

use crate::internal::chance::Run;
use crate::internal::engine::{
    Accept, ArgumentPlan, Ask, Draft, Effect, HouseRules, Modifier, NoEvents, Outbox, Permission,
    Position, Reacted, Reaction, RuleStorage, Ruleset, StateView, Text, Verdict,
};
use crate::internal::heuristics::{buyer_move, random_move};
use crate::internal::lua::compiler::CompilerMode;
use crate::internal::lua::{LuaRules, Vm};
use crate::internal::nouns::{ChoiceId, OptionId, RuleId, Seat, Set};
use crate::internal::playout::{NoObserver, play_out};
use crate::{Error, Result};

/// No more calls than this are compared for one rule set, however long its games are.
const MAX_CALLS: u64 = 3_000;

#[derive(Clone, Copy, Debug, Default, derive_more::AddAssign)]
pub struct CallCounts {
    pub calls: u64,
    /// Those in which Luau met an error.
    pub failed: u64,
    pub compiled: u64,
}

/// What a call has called for, and what it has said.
#[derive(Debug, Default, PartialEq)]
struct CallOutput {
    effects: Vec<Effect>,
    said: Vec<(Option<Seat>, Text)>,
}

impl CallOutput {
    fn copier(&mut self) -> impl Accept {
        |outbox: &mut Outbox| {
            self.effects.clone_from(&outbox.effects);
            self.said.clone_from(&outbox.said);
            Ok(())
        }
    }
}

struct TwinRules {
    luau: Vm,
    machine: Vm,
    native: Vm,
    counts: Cell<CallCounts>,
    /// For the message of a failure.
    sources: String,
}

/// Plays games of random and advised moves. It panics if two VMs differ on a call.
pub fn compare_in_games(rules: &LuaRules, seed: u64, games: u64) -> CallCounts {
    let twins = TwinRules {
        luau: rules.open_in(CompilerMode::Off),
        machine: rules.open_in(CompilerMode::RegisterMachine).profiled(),
        native: rules.open_in(CompilerMode::EagerlyNative),
        counts: Cell::default(),
        sources: rules
            .scripts
            .iter()
            .map(|script| script.text.source.as_str())
            .collect(),
    };
    let decide = |run: &Run<RuleStorage>, _| match run.decisions % 3 {
        0 => Ok(random_move(
            run.position().legal_decisions(),
            run.bot_seed(),
        )),
        _ => buyer_move(&twins, run.state.view()),
    };
    for game in 0..games {
        // A game may break a limit of the engine's, which no VM has a say in.
        let _ = Run::new(&twins, seed, game, &mut NoEvents)
            .and_then(|mut run| play_out(&twins, &mut run, decide, &mut NoObserver));
    }
    let compiled = twins
        .machine
        .profile(None)
        .iter()
        .map(|function| function.compiled_calls)
        .sum();
    CallCounts {
        compiled,
        ..twins.counts.get()
    }
}

impl TwinRules {
    /// Luau's result, or `None` if the call fails. The game then goes on, so that more is compared.
    ///
    /// `call` is told whether the call is heard. One that is not must differ only in what it says.
    fn compare<T: Debug + PartialEq>(
        &self,
        what: &dyn Debug,
        call: impl Fn(&Vm, bool, &mut CallOutput) -> Result<T>,
    ) -> Result<Option<T>> {
        let run = |vm, is_heard| {
            let mut output = CallOutput::default();
            (call(vm, is_heard, &mut output), output)
        };
        let (result, output) = run(&self.luau, true);
        // The limit of time is the one thing that may differ from run to run.
        let is_runaway = result.as_ref().is_err_and(Error::is_runaway);
        let expected = result.as_ref().map_err(Error::to_string);
        for (name, vm, is_heard) in [
            ("machine", &self.machine, true),
            ("native", &self.native, true),
            ("unheard", &self.native, false),
        ] {
            let (found, found_output) = run(vm, is_heard);
            let agrees = match &found {
                Err(error) if is_runaway => error.is_runaway(),
                found => found.as_ref().map_err(Error::to_string) == expected,
            };
            let has_same_output = found_output.effects == output.effects
                && (!is_heard || found_output.said == output.said);
            assert!(
                agrees && has_same_output,
                "{}\n{what:?}\nLuau: {expected:?} {output:?}\n{name}: {found:?} {found_output:?}",
                self.sources
            );
        }
        let mut counts = self.counts.get();
        counts += CallCounts {
            calls: 1,
            failed: result.is_err().into(),
            compiled: 0,
        };
        self.counts.set(counts);
        if is_runaway || counts.calls > MAX_CALLS {
            return Err(Error::usage("enough has been compared"));
        }
        Ok(result.ok())
    }
}

impl HouseRules for TwinRules {
    type Storage = RuleStorage;
    const ANY: bool = true;

    fn ruleset(&self) -> &Ruleset {
        self.luau.ruleset()
    }

    fn permits(
        &self,
        rule: RuleId,
        permission: Permission,
        view: StateView,
        _: bool,
        _: impl Accept,
    ) -> Result<bool> {
        let permits = self.compare(&permission, |vm, is_heard, output| {
            vm.permits(rule, permission, view, is_heard, output.copier())
        })?;
        Ok(permits.unwrap_or(true))
    }

    fn adjust(
        &self,
        rule: RuleId,
        modifier: Modifier,
        value: i64,
        view: StateView,
        _: bool,
        _: impl Accept,
    ) -> Result<i64> {
        let adjusted = self.compare(&modifier, |vm, is_heard, output| {
            vm.adjust(rule, modifier, value, view, is_heard, output.copier())
        })?;
        Ok(adjusted.unwrap_or(value))
    }

    fn react(
        &self,
        rule: RuleId,
        reaction: Reaction,
        position: &Position,
        vars: &mut [i64],
        _: bool,
    ) -> Result<Reacted> {
        let reacted = self.compare(&reaction, |vm, is_heard, output| {
            let mut written = vars.to_vec();
            let reacted = vm.react(rule, reaction, position, &mut written, is_heard);
            assert!(
                reacted.is_ok() || written == vars,
                "a call that failed has written a variable"
            );
            let Reacted { vetoes, has_output } = reacted?;
            if has_output {
                vm.hand_over(rule, reaction, output.copier())?;
            }
            Ok((vetoes, has_output, written))
        })?;
        let (vetoes, has_output, written) = reacted.unwrap_or((false, false, vars.to_vec()));
        vars.copy_from_slice(&written);
        Ok(Reacted { vetoes, has_output })
    }

    fn hand_over(&self, rule: RuleId, reaction: Reaction, accept: impl Accept) -> Result<()> {
        self.luau.hand_over(rule, reaction, accept)
    }

    fn judge(
        &self,
        rule: RuleId,
        verdict: Verdict,
        view: StateView,
        _: bool,
        _: impl Accept,
    ) -> Result<Option<Set<Seat>>> {
        Ok(self
            .compare(&verdict, |vm, is_heard, output| {
                vm.judge(rule, verdict, view, is_heard, output.copier())
            })?
            .flatten())
    }

    fn open_options(&self, action: ChoiceId, seat: Seat, view: StateView) -> Result<Set<OptionId>> {
        Ok(self
            .compare(&action, |vm, _, _| vm.open_options(action, seat, view))?
            .unwrap_or_default())
    }

    fn allows(&self, seat: Seat, draft: &Draft, view: StateView) -> Result<bool> {
        Ok(self
            .compare(draft, |vm, _, _| vm.allows(seat, draft, view))?
            .unwrap_or(true))
    }

    fn allowed_answers(&self, ask: Ask, view: StateView) -> Result<Set<OptionId>> {
        Ok(self
            .compare(&ask, |vm, _, _| vm.allowed_answers(ask, view))?
            .unwrap_or(ask.question.options))
    }

    fn argument_advice(
        &self,
        seat: Seat,
        draft: Draft,
        view: StateView,
    ) -> Result<Option<ArgumentPlan>> {
        let plan = self.compare(&draft, |vm, _, _| {
            Ok(vm.argument_advice(seat, draft, view)?.map(|plan| plan.0))
        })?;
        Ok(plan.flatten().map(ArgumentPlan))
    }

    fn advice(&self, ask: Ask, view: StateView) -> Result<Option<OptionId>> {
        Ok(self
            .compare(&ask, |vm, _, _| vm.advice(ask, view))?
            .flatten())
    }

    fn action_advice(
        &self,
        action: ChoiceId,
        seat: Seat,
        view: StateView,
    ) -> Result<Option<OptionId>> {
        Ok(self
            .compare(&action, |vm, _, _| vm.action_advice(action, seat, view))?
            .flatten())
    }
}
