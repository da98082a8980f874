//! What the engine asks of a rule's function. Every answer is one number, so that any can be
//! remembered.

use crate::internal::engine::{Ask, Draft, Modifier, Permission, Reaction, Verdict};
use crate::internal::nouns::{ChoiceId, OptionId, RuleId, Seat};

/// The answer of a function that names nothing.
pub const NONE: i64 = -1;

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
    /// 0 if this option of the action is closed.
    When(ChoiceId, Seat, OptionId),
    /// 0 if these arguments of an action are not allowed.
    WhenArguments(Seat, Draft),
    /// 0 if this answer to a question is closed.
    WhenAnswer(Ask, OptionId),
    /// The index of the option that is advised for a question.
    Advise(Ask),
    /// The index of the option of an action that is advised.
    AdviseAction(ChoiceId, Seat),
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
            Self::Judge(..) | Self::Advise(_) | Self::AdviseAction(..) => NONE,
        }
    }
}
