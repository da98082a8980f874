//! What a game waits for, and the moves that answer it.

use super::{Cause, Position, Ruleset};
use crate::nouns::{CardId, ChoiceId, DeckId, DieId, Euro, Id, ObjectId, OptionId, Party, Seat, Set, ones};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Order(Seat),
    Dice(Seat),
    Card(Seat, DeckId),
    Die(Seat, DieId),
    Buy(Offer),
    Invest(Offer),
    Sell(Debt),
    Choice(Question),
    Over(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Move {
    /// One die: for the order of play, or a house rule's.
    Roll(u8),
    /// The big die and the small one.
    Throw(u8, u8),
    Card(CardId),
    Pass,
    Buy,
    Invest,
    Sell(ObjectId),
    Answer(ChoiceId, OptionId),
}

/// An object, or its next level, at a price.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Offer {
    pub seat: Seat,
    pub object: ObjectId,
    pub price: Euro,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Debt {
    pub debtor: Seat,
    pub creditor: Party,
    pub amount: Euro,
    pub cause: Cause,
}

/// A house rule's choice as it is put to a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Question {
    pub seat: Seat,
    pub choice: ChoiceId,
    pub options: Set<OptionId>,
    pub object: Option<ObjectId>,
    pub amount: Option<Euro>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// S12
    LastStanding,
    /// S13
    Time,
    /// R16
    Cap,
    /// A house rule's `game:finish`.
    Rule,
}

impl Ending {
    pub(crate) const ALL: [Self; 4] = [Self::LastStanding, Self::Time, Self::Cap, Self::Rule];

    pub fn name(self) -> &'static str {
        ["last_standing", "time", "cap", "rule"][self as usize]
    }
}

impl Step {
    /// Whoever decides, rolls or draws; nobody once the game is over.
    #[inline]
    pub fn seat(&self) -> Option<Seat> {
        match *self {
            Self::Order(seat) | Self::Dice(seat) | Self::Card(seat, _) | Self::Die(seat, _) => Some(seat),
            _ => self.decider(),
        }
    }

    /// The player who is being asked, if this is a decision.
    #[inline]
    pub fn decider(&self) -> Option<Seat> {
        match self {
            Self::Buy(offer) | Self::Invest(offer) => Some(offer.seat),
            Self::Sell(debt) => Some(debt.debtor),
            Self::Choice(question) => Some(question.seat),
            _ => None,
        }
    }

    pub fn is_chance(&self) -> bool {
        matches!(self, Self::Order(_) | Self::Dice(_) | Self::Card(..) | Self::Die(..))
    }

    /// The object and the sum at stake.
    pub fn stake(&self) -> (Option<ObjectId>, Option<Euro>) {
        match self {
            Self::Buy(offer) | Self::Invest(offer) => (Some(offer.object), Some(offer.price)),
            Self::Sell(debt) => (None, Some(debt.amount)),
            Self::Choice(question) => (question.object, question.amount),
            _ => (None, None),
        }
    }
}

impl Position {
    /// The moves of the pending decision, in their fixed order; none at a chance step.
    #[inline]
    pub(crate) fn options(&self) -> impl Iterator<Item = Move> + Clone + use<> {
        let step = self.step;
        let offered = match step {
            Step::Buy(_) | Step::Invest(_) => 0b11,
            Step::Sell(debt) => self.holdings(debt.debtor).bits(),
            Step::Choice(question) => question.options.bits(),
            _ => 0,
        };
        ones(offered).map(move |index| match step {
            Step::Sell(_) => Move::Sell(ObjectId::at(index)),
            Step::Choice(question) => Move::Answer(question.choice, OptionId::at(index)),
            _ if index == 0 => Move::Pass,
            Step::Buy(_) => Move::Buy,
            _ => Move::Invest,
        })
    }

    /// The outcomes of the pending chance step with their probabilities; none at a decision.
    pub fn odds(&self, ruleset: &Ruleset) -> Vec<(Move, f64)> {
        let edition = &ruleset.edition;
        let faces = |sides: u8| (1..=sides).map(Move::Roll).collect();
        let equally_likely: Vec<Move> = match self.step {
            Step::Order(_) => faces(edition.big),
            Step::Die(_, die) => faces(ruleset[die].sides),
            Step::Dice(_) => (1..=edition.big)
                .flat_map(|big| (1..=edition.small).map(move |small| Move::Throw(big, small)))
                .collect(),
            Step::Card(_, deck) => self.pile(deck).unseen(&edition[deck]).map(Move::Card).collect(),
            _ => Vec::new(),
        };
        let total = equally_likely.len() as f64;
        equally_likely.chunk_by(Move::eq).map(|same| (same[0], same.len() as f64 / total)).collect()
    }

    /// Every legal move, in the fixed order.
    pub fn moves(&self, ruleset: &Ruleset) -> Vec<Move> {
        self.odds(ruleset).into_iter().map(|(outcome, _)| outcome).chain(self.options()).collect()
    }

    /// Whether `play` is one of the pending decision's moves.
    #[inline]
    pub(crate) fn offers(&self, play: Move) -> bool {
        match (&self.step, play) {
            (Step::Buy(_), Move::Pass | Move::Buy) | (Step::Invest(_), Move::Pass | Move::Invest) => true,
            (Step::Sell(debt), Move::Sell(object)) => self.holdings(debt.debtor).contains(object),
            (Step::Choice(asked), Move::Answer(choice, option)) => {
                asked.choice == choice && asked.options.contains(option)
            }
            _ => false,
        }
    }

    pub(crate) fn allows(&self, ruleset: &Ruleset, play: Move) -> bool {
        let (edition, on) = (&ruleset.edition, |face: u8, sides: u8| (1..=sides).contains(&face));
        match (self.step, play) {
            (Step::Order(_), Move::Roll(face)) => on(face, edition.big),
            (Step::Die(_, die), Move::Roll(face)) => on(face, ruleset[die].sides),
            (Step::Dice(_), Move::Throw(big, small)) => on(big, edition.big) && on(small, edition.small),
            (Step::Card(_, deck), Move::Card(card)) => self.pile(deck).unseen(&edition[deck]).any(|next| next == card),
            _ => self.offers(play),
        }
    }
}
