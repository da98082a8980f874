//! What happens, as data: the prompt words it, the lab counts it and Python hands it on.

use super::draft::CardArguments;
use super::{Cause, Debt, Draft, Ending, Offer, Question, Refusal};
use crate::internal::nouns::{
    CardId, ChoiceId, DieId, Euro, Id, ObjectId, OptionId, Party, RuleDeckId, RuleId, Seat, Set,
    Square,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    RolledForOrder {
        seat: Seat,
        face: u8,
    },
    /// The order of play. Only as many of the seats count as there are players.
    Ordered([Seat; Seat::LIMIT]),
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
    /// Every movement of money has this event, whatever other event goes with it.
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
    /// A house rule gave an object to a player, or freed it.
    Handed {
        object: ObjectId,
        owner: Option<Seat>,
    },
    /// A house rule set an object's level.
    Levelled {
        object: ObjectId,
        level: u8,
    },
    Detained {
        seat: Seat,
        turns: u32,
    },
    Short(Debt),
    Bankrupt(Seat),
    Answered(Question, OptionId),
    /// An answer that is a card. It is `None` for the other players.
    ChoseCard(Question, Option<OptionId>),
    /// A player used an action with arguments.
    Used {
        seat: Seat,
        draft: Draft,
        cards: CardArguments,
    },
    /// The log tells the next event by this text of its house rule, or with none leaves it out.
    Worded(Option<TextId>),
    /// A die was thrown for nobody.
    RolledCommonDie {
        die: DieId,
        face: u8,
    },
    /// A player drew from a house rule's deck. The card is `None` for the other players.
    DrewToHand {
        seat: Seat,
        deck: RuleDeckId,
        card: Option<CardId>,
    },
    /// A player keeps the edition's card that they drew.
    Kept {
        seat: Seat,
        card: CardId,
    },
    Discarded {
        seat: Seat,
        card: CardId,
    },
    /// A player handed a card on. If it `is_hidden`, it is `None` for all but those two players.
    Gave {
        from: Seat,
        to: Seat,
        card: Option<CardId>,
        is_hidden: bool,
    },
    /// The discards became the pile.
    Shuffled(RuleDeckId),
    /// A player answered a question that is put to everyone. `Answered` follows once all have.
    Sealed {
        seat: Seat,
        choice: ChoiceId,
    },
    RolledDie {
        seat: Seat,
        die: DieId,
        face: u8,
    },
    /// A player was dealt a secret. The number is `None` for a viewer who may not know it.
    Dealt {
        seat: Seat,
        secret: DieId,
        number: Option<u8>,
    },
    Revealed {
        seat: Seat,
        secret: DieId,
        number: u8,
    },
    /// A house rule said something, to one player or to the whole table.
    Said {
        rule: Option<RuleId>,
        to: Option<Seat>,
        text: TextId,
    },
    Ended {
        ending: Ending,
        winners: Set<Seat>,
    },
}

/// Finds a text in the [`EventLog`](super::EventLog) that its event came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextId(pub(super) usize);

impl Event {
    /// The event as `viewer` may know it, or as the whole table may if there is no viewer.
    pub(crate) fn seen_by(self, viewer: Option<Seat>) -> Option<Self> {
        match self {
            Self::Said { to: Some(seat), .. } if Some(seat) != viewer => None,
            Self::Dealt { seat, secret, .. } if Some(seat) != viewer => Some(Self::Dealt {
                seat,
                secret,
                number: None,
            }),
            Self::ChoseCard(mut question, _) if Some(question.seat) != viewer => {
                question.options = Set::EMPTY;
                Some(Self::ChoseCard(question, None))
            }
            Self::Used { seat, draft, cards } if Some(seat) != viewer => Some(Self::Used {
                seat,
                draft: draft.without_cards(cards),
                cards,
            }),
            Self::DrewToHand { seat, deck, .. } if Some(seat) != viewer => Some(Self::DrewToHand {
                seat,
                deck,
                card: None,
            }),
            Self::Gave {
                from,
                to,
                is_hidden: true,
                ..
            } if Some(from) != viewer && Some(to) != viewer => Some(Self::Gave {
                from,
                to,
                card: None,
                is_hidden: true,
            }),
            _ => Some(self),
        }
    }
}
