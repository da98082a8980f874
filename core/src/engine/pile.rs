//! A pile as the players know it (R6): which cards are unseen, and the order of the rest.

use crate::internal::edition::Deck;
use crate::internal::nouns::{CardId, ones};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pile {
    /// The slots that have been drawn, four bits each, the next to return lowest.
    seen: u64,
    /// A bit for each of the deck's slots.
    unseen: u16,
    /// How many of those bits are set; counting them is slow on the processors that wheels are
    /// built for.
    left: u8,
}

impl Pile {
    pub(super) fn new(deck: &Deck) -> Self {
        Self {
            seen: 0,
            unseen: ((1u32 << deck.slots.len()) - 1) as u16,
            left: deck.slots.len() as u8,
        }
    }

    /// The unseen cards in the order of their ids, each copy apart.
    pub fn unseen(self, deck: &Deck) -> impl Iterator<Item = CardId> {
        ones(self.unseen.into()).map(|slot| deck.slots[slot])
    }

    pub fn unseen_count(self) -> usize {
        self.left.into()
    }

    /// For each place from the top of the seen cards, the slot that lies there, and whether one
    /// does. The length is the deck's, so that a loop over it is never mispredicted.
    pub fn seen(self, deck: &Deck) -> impl Iterator<Item = (usize, bool)> + use<> {
        let seen = deck.slots.len() - self.unseen_count();
        (0..deck.slots.len())
            .map(move |place| ((self.seen >> (4 * place) & 15) as usize, place < seen))
    }

    /// The next card, if it can only be one (R12).
    #[inline]
    pub(super) fn certain(self, deck: &Deck) -> Option<CardId> {
        if self.unseen == 0 {
            return Some(deck.slots[(self.seen & 15) as usize]);
        }
        let first = self.unseen.trailing_zeros();
        let last = self.unseen.ilog2();
        // Copies of a card have neighbouring slots.
        let card = deck.slots[first as usize];
        (card == deck.slots[last as usize]).then_some(card)
    }

    /// Moves `card` from the top to the bottom.
    #[inline]
    pub(super) fn turn_over(&mut self, deck: &Deck, card: CardId) {
        match ones(self.unseen.into()).find(|&slot| deck.slots[slot] == card) {
            Some(slot) => {
                self.seen |= (slot as u64) << (4 * (deck.slots.len() - self.unseen_count()));
                self.unseen &= !(1 << slot);
                self.left -= 1;
            }
            None => {
                let top = self.seen & 15;
                self.seen = (self.seen >> 4) | (top << (4 * (deck.slots.len() - 1)));
            }
        }
    }
}
