//! What happens, as data: the prompt words it, the lab counts it and Python hands it on.

use super::{Debt, Ending, Hook, Offer, Question};
use crate::nouns::{CardId, DieId, Euro, ObjectId, OptionId, Party, RuleId, Seat, Set, Square};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    RolledForOrder {
        seat: Seat,
        face: u8,
    },
    /// The order of play; only as many seats as there are players count.
    Ordered([Seat; 4]),
    Round(u32),
    Turn(Seat),
    ExtraTurn(Seat),
    Missed(Seat),
    Threw {
        seat: Seat,
        big: u8,
        small: u8,
    },
    Moved {
        seat: Seat,
        square: Square,
    },
    /// Every movement of money, whatever other event goes with it.
    Paid {
        from: Party,
        to: Party,
        amount: Euro,
        cause: Cause,
    },
    Drew {
        seat: Seat,
        card: CardId,
    },
    Bought(Offer),
    Declined {
        seat: Seat,
        object: ObjectId,
        why: Refusal,
    },
    Invested {
        offer: Offer,
        level: u8,
    },
    Sold(Offer),
    /// A house rule gave the object to `owner`, or freed it.
    Handed {
        object: ObjectId,
        owner: Option<Seat>,
    },
    Detained {
        seat: Seat,
        turns: u32,
    },
    Short(Debt),
    Bankrupt(Seat),
    Answered(Question, OptionId),
    RolledDie {
        seat: Seat,
        die: DieId,
        face: u8,
    },
    Said {
        rule: Option<RuleId>,
        text: String,
    },
    Ended {
        ending: Ending,
        winners: Set<Seat>,
    },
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
    pub(crate) const NAMES: [&str; 9] =
        ["start", "prize", "fee", "toll", "card", "purchase", "investment", "sale", "rule"];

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

/// Why a free object was not bought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    Pass,
    Cash,
    Rule,
}

impl Refusal {
    pub fn name(self) -> &'static str {
        ["pass", "cash", "rule"][self as usize]
    }
}

/// Where events go. It is a type parameter, so a game that nobody listens to pays nothing for them.
pub(crate) trait Listener {
    fn hear(&mut self, event: Event);

    fn hook_ran(&mut self, _rule: RuleId, _hook: Hook) {}
}

pub(crate) struct Deaf;

impl Listener for Deaf {
    #[inline(always)]
    fn hear(&mut self, event: Event) {
        // Spelt out, so that no drop call keeps the other events from being optimised away.
        match event {
            Event::Said { text, .. } => drop(text),
            plain => std::mem::forget(plain),
        }
    }
}

impl Listener for Vec<Event> {
    fn hear(&mut self, event: Event) {
        self.push(event);
    }
}
