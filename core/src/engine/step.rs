//! What a game waits for, and the moves that answer it.

use crate::internal::nouns::{
    CardId, ChoiceId, DeckId, DieId, Euro, ObjectId, OptionId, Party, RuleDeckId, RuleId, Seat, Set,
};
use crate::internal::words::{Word, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// A roll for the order of play.
    Order(Seat),
    /// Before the throw, the player may use the house rules' actions, or pass.
    Act(Seat),
    Dice(Seat),
    Card(Seat, DeckId),
    Die(Seat, DieId),
    /// A die for nobody. The seat only throws it.
    CommonDie(Seat, DieId),
    /// A draw from a house rule's own deck, which the other players do not see.
    HandCard(Seat, RuleDeckId),
    Buy(Offer),
    Invest(Offer),
    Sell(Debt),
    Choice(Question),
    /// The next argument of the action that the player has begun.
    Argument(Question),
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

/// Why money moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Start,
    Prize,
    Fee(ObjectId),
    Toll,
    Card,
    Purchase(ObjectId),
    Investment(ObjectId),
    Sale(ObjectId),
    /// A house rule, or Lua typed at the prompt.
    Rule(Option<RuleId>),
}

impl Cause {
    pub(crate) const NAMES: [&str; 9] = [
        "start",
        "prize",
        "fee",
        "toll",
        "card",
        "purchase",
        "investment",
        "sale",
        "rule",
    ];

    pub(crate) fn index(self) -> usize {
        match self {
            Self::Start => 0,
            Self::Prize => 1,
            Self::Fee(_) => 2,
            Self::Toll => 3,
            Self::Card => 4,
            Self::Purchase(_) => 5,
            Self::Investment(_) => 6,
            Self::Sale(_) => 7,
            Self::Rule(_) => 8,
        }
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self.index()]
    }
}

words! {
    /// Why a free object was not bought.
    pub enum Refusal { Pass "pass", Cash "cash", Rule "rule" }

    /// How a game ended: by S12, by S13, at the cap of R16, or by a house rule's `game:finish`.
    pub enum Ending { LastStanding "last_standing", Time "time", Cap "cap", Rule "rule" }
}

impl Refusal {
    pub fn name(self) -> &'static str {
        self.word()
    }
}

impl Ending {
    pub fn name(self) -> &'static str {
        self.word()
    }
}

impl Step {
    /// Whoever decides, rolls or draws; nobody once the game is over.
    pub fn seat(&self) -> Option<Seat> {
        match *self {
            Self::Order(seat) | Self::Dice(seat) | Self::Card(seat, _) | Self::Die(seat, _) => {
                Some(seat)
            }
            Self::CommonDie(seat, _) | Self::HandCard(seat, _) => Some(seat),
            _ => self.decider(),
        }
    }

    /// The player who is being asked, if this is a decision.
    pub fn decider(&self) -> Option<Seat> {
        match self {
            Self::Buy(offer) | Self::Invest(offer) => Some(offer.seat),
            Self::Sell(debt) => Some(debt.debtor),
            Self::Choice(question) | Self::Argument(question) => Some(question.seat),
            Self::Act(seat) => Some(*seat),
            _ => None,
        }
    }

    /// The question, if a house rule's choice or an action's argument is asked.
    pub(crate) fn question(&self) -> Option<Question> {
        match *self {
            Self::Choice(question) | Self::Argument(question) => Some(question),
            _ => None,
        }
    }

    /// Whether it is a decision that house rules add, and may give advice on.
    pub(crate) fn is_from_house_rule(&self) -> bool {
        matches!(self, Self::Choice(_) | Self::Argument(_) | Self::Act(_))
    }

    /// Whether it is a throw, or the actions before one.
    pub(crate) fn begins_a_turn(&self) -> bool {
        matches!(self, Self::Dice(_) | Self::Act(_))
    }

    pub fn is_chance(&self) -> bool {
        matches!(
            self,
            Self::Order(_)
                | Self::Dice(_)
                | Self::Card(..)
                | Self::Die(..)
                | Self::CommonDie(..)
                | Self::HandCard(..)
        )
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
