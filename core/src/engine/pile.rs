//! A pile as the players know it (R6): which cards are unseen, the order of those that have
//! been seen, and who keeps the rest.

use crate::internal::edition::Deck;
use crate::internal::nouns::{CardId, Id, Seat, ones};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pile {
    /// The slots that have been drawn, four bits each, the next to return lowest.
    seen: u64,
    /// A bit for each of the deck's slots.
    unseen: u16,
    /// How many of those bits are set; counting them is slow on the processors that wheels are
    /// built for.
    left: u8,
    /// How many cards players keep. Their slots are neither unseen nor among the seen.
    kept: u8,
    /// The seat that keeps each such slot, two bits each.
    keepers: u32,
}

impl Pile {
    pub(super) fn new(deck: &Deck) -> Self {
        Self {
            seen: 0,
            unseen: ((1u32 << deck.slots.len()) - 1) as u16,
            left: deck.slots.len() as u8,
            kept: 0,
            keepers: 0,
        }
    }

    /// The unseen cards in the order of their ids, each copy apart.
    pub fn unseen(self, deck: &Deck) -> impl Iterator<Item = CardId> {
        ones(self.unseen.into()).map(|slot| deck.slots[slot])
    }

    pub fn unseen_count(self) -> usize {
        self.left.into()
    }

    fn seen_count(self, deck: &Deck) -> usize {
        deck.slots.len() - usize::from(self.left + self.kept)
    }

    /// For each place from the top of the seen cards, the slot that lies there, and whether one
    /// does. The length is the deck's, so that a loop over it is never mispredicted.
    pub fn seen(self, deck: &Deck) -> impl Iterator<Item = (usize, bool)> + use<> {
        let seen = self.seen_count(deck);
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
                self.seen |= (slot as u64) << (4 * self.seen_count(deck));
                self.unseen &= !(1 << slot);
                self.left -= 1;
            }
            None => {
                let top = self.seen & 15;
                self.seen = (self.seen >> 4) | (top << (4 * (self.seen_count(deck) - 1)));
            }
        }
    }
}

// The cards that players keep.
impl Pile {
    /// Each slot that a player keeps, with that player.
    fn kept_slots(self, deck: &Deck) -> impl Iterator<Item = (usize, Seat)> + use<> {
        let mut out_of_pile = 0;
        if self.kept > 0 {
            let seen = self.seen(deck).filter(|&(_, is_seen)| is_seen);
            let in_pile = seen.fold(u64::from(self.unseen), |bits, (slot, _)| bits | 1 << slot);
            out_of_pile = !in_pile & ((1 << deck.slots.len()) - 1);
        }
        ones(out_of_pile)
            .map(move |slot| (slot, Seat::at((self.keepers >> (2 * slot) & 3) as usize)))
    }

    /// The cards of this deck that `seat` keeps, each copy apart.
    pub fn kept_by(self, deck: &Deck, seat: Seat) -> impl Iterator<Item = CardId> {
        let own = self
            .kept_slots(deck)
            .filter(move |&(_, keeper)| keeper == seat);
        own.map(|(slot, _)| deck.slots[slot])
    }

    fn slot_kept_by(self, deck: &Deck, card: CardId, seat: Seat) -> Option<usize> {
        let found = self
            .kept_slots(deck)
            .find(|&(slot, keeper)| keeper == seat && deck.slots[slot] == card);
        found.map(|(slot, _)| slot)
    }

    fn set_keeper(&mut self, slot: usize, keeper: Seat) {
        self.keepers &= !(3 << (2 * slot));
        self.keepers |= (keeper.index() as u32) << (2 * slot);
    }

    /// Takes the lowest copy of `card` out of the pile, for `keeper`. Returns whether there was one.
    pub(super) fn take_out(&mut self, deck: &Deck, card: CardId, keeper: Seat) -> bool {
        let is_card = |&slot: &usize| deck.slots[slot] == card;
        let seen = self
            .seen(deck)
            .filter(|&(_, is_seen)| is_seen)
            .map(|(slot, _)| slot);
        let slot = if let Some((place, slot)) =
            seen.enumerate().filter(|(_, slot)| is_card(slot)).last()
        {
            let above = self.seen & ((1 << (4 * place)) - 1);
            let below = self.seen >> (4 * place) >> 4;
            self.seen = above | below << (4 * place);
            slot
        } else if let Some(slot) = ones(self.unseen.into()).find(is_card) {
            self.unseen &= !(1 << slot);
            self.left -= 1;
            slot
        } else {
            return false;
        };
        self.kept += 1;
        self.set_keeper(slot, keeper);
        true
    }

    /// Passes a kept card to another player. Returns whether `from` had it.
    pub(super) fn pass_on(&mut self, deck: &Deck, card: CardId, from: Seat, to: Seat) -> bool {
        let Some(slot) = self.slot_kept_by(deck, card, from) else {
            return false;
        };
        self.set_keeper(slot, to);
        true
    }

    /// Puts a kept card at the bottom of the pile, or among the unseen if it is `shuffled` in.
    /// Returns whether `keeper` had it.
    pub(super) fn put_back(
        &mut self,
        deck: &Deck,
        card: CardId,
        keeper: Seat,
        shuffled: bool,
    ) -> bool {
        let Some(slot) = self.slot_kept_by(deck, card, keeper) else {
            return false;
        };
        if shuffled {
            self.unseen |= 1 << slot;
            self.left += 1;
        } else {
            self.seen |= (slot as u64) << (4 * self.seen_count(deck));
        }
        self.kept -= 1;
        // Equal piles must have equal bits.
        self.set_keeper(slot, Seat::at(0));
        true
    }
}
