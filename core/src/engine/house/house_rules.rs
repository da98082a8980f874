//! What the engine asks of house rules.

use std::sync::Arc;

use crate::Result;
use crate::internal::engine::state::PlainStorage;
use crate::internal::engine::{
    ArgumentPlan, Ask, Draft, Event, Hook, LogLine, Modifier, Outbox, Permission, Position,
    Reaction, Ruleset, StateView, Storage, Verdict,
};
use crate::internal::nouns::{ChoiceId, OptionId, RuleId, Seat, Set};

/// The largest sum that a rule may name.
pub(crate) const MAX_SUM: i64 = 1_000_000_000_000;
/// The largest variable or account. Lua's numbers are exact up to here.
pub(crate) const MAX_NUMBER: i64 = 1_000_000_000_000_000;

/// Takes the effects and the speech of a hook. If they break a limit it returns a message, and the
/// error is then blamed on the hook.
pub(crate) trait Accept: FnOnce(&mut Outbox) -> Result<(), String> {}

impl<F: FnOnce(&mut Outbox) -> Result<(), String>> Accept for F {}

pub(crate) struct Reacted {
    /// Whether the hook returned `false`.
    pub vetoes: bool,
    /// Whether it has called for effects or said anything.
    pub has_output: bool,
}

/// A set of house rules. The defaults do nothing.
///
/// Where a hook is not heard, what it says may be left out of its output.
pub(crate) trait HouseRules: Send + 'static {
    type Storage: Storage;

    /// False lets the compiler remove every trace of house rules from the turn.
    const ANY: bool;

    fn ruleset(&self) -> &Ruleset;

    /// Whether one player can know what another does not.
    #[inline(always)]
    fn hides(&self) -> bool {
        Self::ANY && self.ruleset().hides()
    }

    /// The rules that define `hook`.
    #[inline(always)]
    fn defining(&self, hook: Hook) -> Set<RuleId> {
        if Self::ANY {
            self.ruleset().defining(hook)
        } else {
            Set::EMPTY
        }
    }

    /// Asks the processor for what the rules' calls read.
    fn prefetch(&self) {}

    /// Does `work`, and returns its result if no rule has read a secret or a hand of anyone but the
    /// player to move. The result is then the same whatever those are.
    fn without_peeking<T>(&self, _work: impl FnOnce() -> Result<T>) -> Option<Result<T>> {
        None
    }

    fn permits(
        &self,
        _: RuleId,
        _: Permission,
        _: StateView,
        _is_heard: bool,
        _: impl Accept,
    ) -> Result<bool> {
        Ok(true)
    }

    fn adjust(
        &self,
        _: RuleId,
        _: Modifier,
        value: i64,
        _: StateView,
        _is_heard: bool,
        _: impl Accept,
    ) -> Result<i64> {
        Ok(value)
    }

    /// Runs a reacting hook, which may write the variables.
    fn react(
        &self,
        _: RuleId,
        _: Reaction,
        _: &Position,
        _vars: &mut [i64],
        _is_heard: bool,
    ) -> Result<Reacted> {
        Ok(Reacted {
            vetoes: false,
            has_output: false,
        })
    }

    /// Hands over the output of the last call of [`HouseRules::react`].
    fn hand_over(&self, _: RuleId, _: Reaction, _: impl Accept) -> Result<()> {
        Ok(())
    }

    /// Other winners, if the rule names any.
    fn judge(
        &self,
        _: RuleId,
        _: Verdict,
        _: StateView,
        _is_heard: bool,
        _: impl Accept,
    ) -> Result<Option<Set<Seat>>> {
        Ok(None)
    }

    /// The options of an action that a player may use now.
    fn open_options(&self, _: ChoiceId, _: Seat, _: StateView) -> Result<Set<OptionId>> {
        Ok(Set::EMPTY)
    }

    /// Whether an action's `when` allows the arguments that `draft` has so far.
    fn allows(&self, _: Seat, _: &Draft, _: StateView) -> Result<bool> {
        Ok(false)
    }

    /// Those of a question's options that its choice's `when` allows.
    fn allowed_answers(&self, ask: Ask, _: StateView) -> Result<Set<OptionId>> {
        Ok(ask.question.options)
    }

    /// The arguments that the author of an action advises, given those that `draft` has.
    fn argument_advice(&self, _: Seat, _: Draft, _: StateView) -> Result<Option<ArgumentPlan>> {
        Ok(None)
    }

    /// How the log is to tell an answer, a use or a roll.
    fn log_line(&self, _: Event, _: StateView) -> Result<LogLine> {
        Ok(LogLine::Usual)
    }

    /// The answer that the author of a question advises.
    fn advice(&self, _: Ask, _: StateView) -> Result<Option<OptionId>> {
        Ok(None)
    }

    /// The option of an action that its author advises a player to use now.
    fn action_advice(&self, _: ChoiceId, _: Seat, _: StateView) -> Result<Option<OptionId>> {
        Ok(None)
    }
}

/// The game with no house rules.
pub(crate) struct Plain(pub Arc<Ruleset>);

impl HouseRules for Plain {
    type Storage = PlainStorage;
    const ANY: bool = false;

    #[inline(always)]
    fn ruleset(&self) -> &Ruleset {
        &self.0
    }
}
