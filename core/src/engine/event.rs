//! What happens, as data: the prompt words it, the lab counts it and Python hands it on.

use super::{Cause, Debt, Ending, Hook, Offer, Question, Refusal, Text};
use crate::edition::Edition;
use crate::nouns::{
    CardId, ChoiceId, DieId, Euro, ObjectId, OptionId, Party, RuleId, Seat, Set, Square,
};

/// `Paid` is every movement of money, whatever other event goes with it. `Handed` is a house rule
/// giving an object to a player, or freeing it. In `Ordered`, only as many seats count as there are
/// players.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    RolledForOrder {
        seat: Seat,
        face: u8,
    },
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

/// All that happens: the [`Event`]s, and what house rules add to them. Some of that is for one
/// player alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum News {
    Event(Event),
    Said {
        rule: Option<RuleId>,
        to: Option<Seat>,
        text: Text,
    },
    Sealed {
        seat: Seat,
        choice: ChoiceId,
    },
    Dealt {
        seat: Seat,
        secret: DieId,
        number: u8,
    },
    Revealed {
        seat: Seat,
        secret: DieId,
        number: u8,
    },
    Levelled {
        object: ObjectId,
        level: u8,
    },
}

impl News {
    /// Whether `viewer` gets it, or with none the whole table. That a secret was dealt is no
    /// secret.
    pub fn reaches(&self, viewer: Option<Seat>) -> bool {
        !matches!(self, Self::Said { to: Some(to), .. } if Some(*to) != viewer)
    }

    pub(crate) fn event(&self, edition: &Edition) -> Option<Event> {
        match self {
            Self::Event(event) => Some(event.clone()),
            Self::Said {
                rule,
                to: None,
                text,
            } => Some(Event::Said {
                rule: *rule,
                text: text.english(edition),
            }),
            _ => None,
        }
    }
}

/// Where events go. It is a type parameter, so a game that nobody listens to pays nothing for them.
pub(crate) trait Listener {
    fn on_event(&mut self, event: Event);

    fn on_news(&mut self, _news: News) {}

    fn on_hook(&mut self, _rule: RuleId, _hook: Hook) {}
}

pub(crate) struct NoEvents;

impl Listener for NoEvents {
    #[inline(always)]
    fn on_event(&mut self, event: Event) {
        // Spelt out, so that no drop call keeps the other events from being optimised away.
        match event {
            Event::Said { text, .. } => drop(text),
            plain => std::mem::forget(plain),
        }
    }
}

impl Listener for Vec<News> {
    fn on_event(&mut self, event: Event) {
        self.push(News::Event(event));
    }

    fn on_news(&mut self, news: News) {
        self.push(news);
    }
}
