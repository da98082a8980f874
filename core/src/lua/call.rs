//! What the engine asks of a rule's function.

use super::compiler::{Role, Routine};
use crate::internal::engine::{
    Argument, Arguments, Ask, Draft, Modifier, Permission, Reaction, Ruleset, Verdict,
};
use crate::internal::nouns::{ChoiceId, OptionId, RuleId, Seat};

/// The answer of a function that names nothing.
pub const NONE: i64 = -1;

/// Each variant says what its answer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    /// 0 to forbid.
    Permit(RuleId, Permission),
    /// The number in place of this one.
    Adjust(RuleId, Modifier, i64),
    /// 0 to veto.
    React(RuleId, Reaction),
    /// A bit for each winner.
    Judge(RuleId, Verdict),
    /// 0 if this option of the action is closed. Compiled code answers for all the options at once,
    /// with a bit for each that is open.
    When(ChoiceId, Seat, OptionId),
    /// 0 if these arguments of an action are not allowed.
    WhenArguments(Seat, Draft),
    /// 0 if this answer to a question is closed. Compiled code answers for all the options at
    /// once, as for [`Call::When`].
    WhenAnswer(Ask, OptionId),
    /// The index of the option that is advised for a question.
    Advise(Ask),
    /// The index of the option of an action that is advised.
    AdviseAction(ChoiceId, Seat),
    /// Its answer is a plan, and no number.
    AdviseArguments(Seat, Draft),
}

impl Call {
    /// If the rule has no such function.
    pub fn default_answer(&self) -> i64 {
        match *self {
            Self::Permit(..)
            | Self::React(..)
            | Self::When(..)
            | Self::WhenArguments(..)
            | Self::WhenAnswer(..) => 1,
            Self::Adjust(.., value) => value,
            Self::Judge(..)
            | Self::Advise(_)
            | Self::AdviseAction(..)
            | Self::AdviseArguments(..) => NONE,
        }
    }

    /// The function that answers it.
    #[inline(always)]
    pub fn routine(&self) -> Routine {
        match *self {
            Self::Permit(rule, permission) => Routine::Hook(rule, permission.hook()),
            Self::Adjust(rule, modifier, _) => Routine::Hook(rule, modifier.hook()),
            Self::Judge(rule, verdict) => Routine::Hook(rule, verdict.hook()),
            Self::React(_, Reaction::OnAnswer(_, (choice, _), _)) => {
                Routine::Choice(choice, Role::OnAnswer)
            }
            Self::React(_, Reaction::OnAnswers((choice, _), _)) => {
                Routine::Choice(choice, Role::OnAnswers)
            }
            Self::React(_, Reaction::OnUse(_, how)) => Routine::Choice(how.action(), Role::OnUse),
            Self::React(_, Reaction::OnResult(_, (die, _))) => Routine::OnResult(die),
            Self::React(rule, reaction) => Routine::Hook(rule, reaction.hook()),
            Self::When(action, ..) | Self::WhenArguments(_, Draft { action, .. }) => {
                Routine::Choice(action, Role::When)
            }
            Self::WhenAnswer(ask, _) => Routine::Choice(ask.question.choice, Role::When),
            Self::Advise(ask) => Routine::Choice(ask.question.choice, Role::Advice),
            Self::AdviseAction(action, _) | Self::AdviseArguments(_, Draft { action, .. }) => {
                Routine::Choice(action, Role::Advice)
            }
        }
    }

    /// Gives `visit` each argument after the game. Where the kind of call is known, this compiles
    /// to no more than what `visit` does.
    #[inline(always)]
    pub fn visit_arguments(&self, ruleset: &Ruleset, mut visit: impl FnMut(Argument)) {
        match *self {
            Self::Permit(_, permission) => permission.visit_arguments(visit),
            Self::Adjust(_, modifier, value) => {
                modifier.visit_arguments(&mut visit);
                visit(value.into());
            }
            Self::React(_, reaction) => reaction.visit_arguments(visit),
            Self::Judge(_, verdict) => verdict.visit_arguments(visit),
            Self::When(action, seat, option) => {
                visit(seat.into());
                visit((action, option).into());
            }
            Self::WhenArguments(seat, draft) => {
                visit(seat.into());
                visit(draft.into());
                visit(draft.next_argument(ruleset).is_none().into());
            }
            Self::WhenAnswer(ask, option) => {
                visit(ask.question.seat.into());
                visit((ask.question.choice, option).into());
                visit(ask.into());
            }
            Self::Advise(ask) => {
                visit(ask.question.seat.into());
                visit(ask.into());
            }
            Self::AdviseAction(_, seat) => visit(seat.into()),
            Self::AdviseArguments(seat, draft) => {
                visit(seat.into());
                visit(draft.into());
            }
        }
    }

    pub fn arguments(&self, ruleset: &Ruleset) -> Arguments {
        let mut arguments = Arguments::new();
        self.visit_arguments(ruleset, |argument| arguments.push(argument));
        arguments
    }
}
