//! What house rules can make happen. A new effect is a variant here; the compiler then points at
//! the rest.

use crate::internal::edition::Destination;
use crate::internal::engine::{Ask, Question, Text};
use crate::internal::nouns::{
    CardId, ChoiceId, DeckId, DieId, Euro, ObjectId, Party, RuleDeckId, Seat, Set,
};

/// What a hook asks for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outbox {
    pub effects: Vec<Effect>,
    /// Each line, and whom it is for, if not for all.
    pub said: Vec<(Option<Seat>, Text)>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.said.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Collect(Seat, Euro),
    Pay(Seat, Euro, Party),
    Move(Seat, i64),
    GoTo(Seat, Destination),
    Draw(Seat, DeckId),
    Skip(Seat, u32),
    ExtraTurn(Seat),
    Take(Seat, ObjectId),
    Release(ObjectId),
    SetLevel(ObjectId, u8),
    Ask(Ask),
    AskAll(Ask),
    Reveal(Seat, DieId),
    Roll(Seat, DieId),
    /// Throws a die for nobody.
    RollCommon(DieId),
    DrawToHand(Seat, RuleDeckId),
    Discard(Seat, CardId),
    /// Hands a card from the first player to the second.
    Give(Seat, CardId, Seat),
    /// Asks for the arguments of an action.
    AskToUse(Seat, ChoiceId),
    Finish(Set<Seat>),
}

impl Effect {
    /// The player that it happens to.
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Collect(seat, _)
            | Self::Pay(seat, ..)
            | Self::Take(seat, _)
            | Self::Draw(seat, _) => Some(seat),
            Self::Move(seat, _)
            | Self::GoTo(seat, _)
            | Self::Skip(seat, _)
            | Self::ExtraTurn(seat) => Some(seat),
            Self::Ask(Ask {
                question: Question { seat, .. },
                ..
            })
            | Self::Roll(seat, _)
            | Self::Reveal(seat, _) => Some(seat),
            Self::DrawToHand(seat, _)
            | Self::Discard(seat, _)
            | Self::Give(seat, ..)
            | Self::AskToUse(seat, _) => Some(seat),
            Self::Release(_)
            | Self::SetLevel(..)
            | Self::AskAll(_)
            | Self::RollCommon(_)
            | Self::Finish(_) => None,
        }
    }

    /// An object that is taken may be sold again.
    pub fn adds_a_move(self) -> bool {
        match self {
            Self::Take(..)
            | Self::Draw(..)
            | Self::ExtraTurn(_)
            | Self::Ask(_)
            | Self::AskAll(_)
            | Self::AskToUse(..)
            | Self::Roll(..)
            | Self::RollCommon(_)
            | Self::DrawToHand(..) => true,
            Self::Discard(..) | Self::Give(..) => false,
            Self::Collect(..)
            | Self::Pay(..)
            | Self::Move(..)
            | Self::GoTo(..)
            | Self::Skip(..) => false,
            Self::Release(_) | Self::SetLevel(..) | Self::Reveal(..) | Self::Finish(_) => false,
        }
    }
}
