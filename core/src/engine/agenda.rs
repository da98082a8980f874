//! The pieces of a turn at which it can pause, for a decision or for house rules.

use super::{Answers, Ask, Debt, Effect, Reaction};
use crate::internal::nouns::{CardId, DeckId, Euro, ObjectId, RuleId, Seat, Set, Square};

/// The most effects that may wait at once.
pub(crate) const MAX_WAITING: usize = 128;
/// The most tasks that may wait once a house rule has added its effects. Besides the effects, it
/// counts the pieces of the turn that they interrupt.
pub(super) const MAX_AGENDA: usize = MAX_WAITING + 32;

/// Each is done by the engine's method of the same name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Task {
    RollOff,
    DealSecrets,
    SetUp,
    BeginRound(u32),
    NextTurn(),
    NextInOrder(),
    OfferActions(Seat),
    AwaitThrow(Seat),
    MovePawns(Seat, u8, u8),
    PayPrize(Seat),
    Arrive(Journey),
    Act(Landing),
    OfferObject(Seat, ObjectId),
    OfferLevel(Seat, ObjectId),
    Draw(Seat, DeckId),
    /// With the number of objects held when the card was drawn (R9).
    Obey(Seat, CardId, u8),
    WithEach(EachDebts),
    Raise(Debt),
    SellAll(Debt),
    Leave(Debt),
    /// With whether the rules may veto the task beneath.
    React(Reaction, Set<RuleId>, bool),
    /// With the answers so far, which nobody is shown.
    AskNext(Ask, Answers),
    Apply(Option<RuleId>, Effect),
    /// What is left of a task that was called off.
    Nothing,
}

/// A pawn's arrival. It lapses if a house rule moves the pawn again before the square acts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Landing {
    pub seat: Seat,
    pub square: Square,
    /// Which of the pawn's landings in this turn it is.
    pub number: u8,
}

/// A pawn on its way to a landing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Journey {
    pub landing: Landing,
    /// The square that it passed last.
    pub passed: Square,
    /// For how many more squares `on_pass` must run.
    pub to_pass: u16,
}

/// What is left of a "pay each" or "collect from each".
#[derive(Clone, Copy, Debug)]
pub(crate) struct EachDebts {
    pub drawer: Seat,
    /// The place in the order of play of the last player dealt with.
    pub place: u8,
    pub collect: bool,
    pub amount: Euro,
}
