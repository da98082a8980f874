//! A house rule's own deck: where its cards are, and what each player knows of that.
//!
//! The order of a pile is not kept, since a draw is a chance step. So a place is a count of each
//! kind of card. The counts lie in the state after the variables.

use super::belief::CardBelief;
use super::{Ruleset, StateView};
use crate::internal::nouns::{CardId, Id, RuleDeckId, RuleId, Seat, numbered};

/// The most kinds of card in one deck, and in all the rules' decks.
pub(crate) const MAX_KINDS: usize = 16;
pub(crate) const MAX_RULE_CARDS: usize = 32;
pub(crate) const MAX_COPIES: u8 = 15;

/// The seats' hands, the pile and the discards.
pub(super) const PLACES: usize = Seat::LIMIT + 2;
/// The slots of a deck: for each place its cards and their number, and then a belief for each seat
/// and for the whole table.
pub(super) const DECK_SLOTS: usize = BELIEFS + (Seat::LIMIT + 1) * BELIEF_SLOTS;
const SIZES: usize = PLACES;
const BELIEFS: usize = 2 * PLACES;
const BELIEF_SLOTS: usize = 2 * PLACES;

/// How many there are of each kind of card, in four bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CardCounts(u64);

impl CardCounts {
    pub fn of(self, kind: usize) -> u8 {
        (self.0 >> (4 * kind)) as u8 & MAX_COPIES
    }

    pub fn set(&mut self, kind: usize, count: u8) {
        self.0 &= !(u64::from(MAX_COPIES) << (4 * kind));
        self.0 |= u64::from(count.min(MAX_COPIES)) << (4 * kind);
    }

    /// The kind of each card, each copy apart.
    pub fn cards(self) -> impl Iterator<Item = usize> + Clone {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let kind = (left != 0).then(|| left.trailing_zeros() as usize / 4)?;
            left -= 1 << (4 * kind);
            Some(kind)
        })
    }

    pub fn total(self) -> usize {
        self.unpacked().into_iter().fold(0, u8::wrapping_add).into()
    }

    /// A byte for each kind, so that the processor can work on all at once. The even kinds come first.
    pub(super) fn unpacked(self) -> [u8; MAX_KINDS] {
        let even = u128::from(self.0 & LOW_HALVES);
        let odd = u128::from(self.0 >> 4 & LOW_HALVES);
        (even | odd << 64).to_le_bytes()
    }

    pub(super) fn packed(counts: [u8; MAX_KINDS]) -> Self {
        let both = u128::from_le_bytes(counts);
        Self(both as u64 | ((both >> 64) as u64) << 4)
    }
}

/// The lower four bits of each byte.
const LOW_HALVES: u64 = 0x0f0f_0f0f_0f0f_0f0f;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CardPlace {
    Hand(Seat),
    Pile,
    Discards,
}

impl CardPlace {
    pub(super) fn index(self) -> usize {
        match self {
            Self::Hand(seat) => seat.index(),
            Self::Pile => Seat::LIMIT,
            Self::Discards => Seat::LIMIT + 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct RuleDeck {
    pub(crate) rule: RuleId,
    pub(crate) name: String,
    /// The id of each kind of card, in order.
    pub(crate) cards: Vec<String>,
    pub(crate) copies: CardCounts,
    /// The index of its first card's [`CardId`].
    pub(super) first_card: usize,
    pub(super) slot: usize,
}

/// Each seat, and then the whole table.
fn viewers() -> impl Iterator<Item = Option<Seat>> {
    (0..Seat::LIMIT)
        .map(|index| Some(Seat::at(index)))
        .chain([None])
}

// Reading.
impl RuleDeck {
    pub(crate) fn card(&self, kind: usize) -> CardId {
        CardId::at(self.first_card + kind)
    }

    /// Each kind of card in it.
    pub(crate) fn kinds(&self) -> impl Iterator<Item = CardId> + Clone {
        (0..self.cards.len()).map(|kind| self.card(kind))
    }

    /// The cards in `place`. There are none if they were taken out for a viewer.
    pub(crate) fn cards_in(&self, vars: &[i64], place: CardPlace) -> CardCounts {
        CardCounts(vars[self.slot + place.index()] as u64)
    }

    /// How many cards `place` has, which everybody knows.
    pub(crate) fn size_of(&self, vars: &[i64], place: CardPlace) -> usize {
        vars[self.size_slot(place)] as usize
    }

    /// Where that number lies among the variables.
    pub(crate) fn size_slot(&self, place: CardPlace) -> usize {
        self.slot + SIZES + place.index()
    }

    /// The cards that `viewer` knows to be in `place`.
    pub(crate) fn known_in(
        &self,
        vars: &[i64],
        place: CardPlace,
        viewer: Option<Seat>,
    ) -> CardCounts {
        self.belief(vars, viewer).least[place.index()]
    }

    fn sizes(&self, vars: &[i64]) -> [usize; PLACES] {
        std::array::from_fn(|place| vars[self.slot + SIZES + place] as usize)
    }

    fn belief_slot(&self, viewer: Option<Seat>) -> usize {
        self.slot + BELIEFS + viewer.map_or(Seat::LIMIT, Seat::index) * BELIEF_SLOTS
    }

    fn belief(&self, vars: &[i64], viewer: Option<Seat>) -> CardBelief {
        let slots = &vars[self.belief_slot(viewer)..];
        CardBelief {
            least: std::array::from_fn(|place| CardCounts(slots[place] as u64)),
            most: std::array::from_fn(|place| CardCounts(slots[PLACES + place] as u64)),
        }
    }
}

// Changing.
impl RuleDeck {
    fn set_cards(&self, vars: &mut [i64], place: usize, cards: CardCounts) {
        vars[self.slot + place] = cards.0 as i64;
        vars[self.slot + SIZES + place] = cards.total() as i64;
    }

    /// Stores `belief`, with all that follows from it.
    fn set_belief(&self, vars: &mut [i64], viewer: Option<Seat>, mut belief: CardBelief) {
        belief.tighten(self, self.sizes(vars));
        let slots = &mut vars[self.belief_slot(viewer)..];
        for (slot, counts) in slots
            .iter_mut()
            .zip(belief.least.into_iter().chain(belief.most))
        {
            *slot = counts.0 as i64;
        }
    }

    /// Gives `seat` the table's belief, and the sight of their own hand.
    fn forget_all_but_hand(&self, vars: &mut [i64], seat: Seat) {
        let hand = CardPlace::Hand(seat);
        let mut belief = self.belief(vars, None);
        belief.see(hand, self.cards_in(vars, hand));
        self.set_belief(vars, Some(seat), belief);
    }

    /// Lays the deck out with these hands, and all other cards in the pile.
    pub(super) fn lay_out(&self, vars: &mut [i64], hands: [CardCounts; Seat::LIMIT]) {
        let mut pile = self.copies;
        for (place, wanted) in hands.into_iter().enumerate() {
            let mut hand = CardCounts::default();
            for kind in 0..self.cards.len() {
                hand.set(kind, wanted.of(kind).min(pile.of(kind)));
                pile.set(kind, pile.of(kind) - hand.of(kind));
            }
            self.set_cards(vars, place, hand);
        }
        self.set_cards(vars, CardPlace::Pile.index(), pile);
        self.set_cards(vars, CardPlace::Discards.index(), CardCounts::default());
        self.set_belief(vars, None, CardBelief::knowing_nothing(self));
        for seat in viewers().flatten() {
            self.forget_all_but_hand(vars, seat);
        }
    }

    /// Moves a card, and returns whether `from` had it. Whoever's hand it leaves or enters sees it,
    /// and everybody sees a discard.
    pub(super) fn move_card(
        &self,
        vars: &mut [i64],
        kind: usize,
        from: CardPlace,
        to: CardPlace,
    ) -> bool {
        let mut source = self.cards_in(vars, from);
        let mut target = self.cards_in(vars, to);
        if source.of(kind) == 0 {
            return false;
        }
        source.set(kind, source.of(kind) - 1);
        target.set(kind, target.of(kind) + 1);
        self.set_cards(vars, from.index(), source);
        self.set_cards(vars, to.index(), target);
        for viewer in viewers() {
            let own_hand = viewer.map(CardPlace::Hand);
            let mut belief = self.belief(vars, viewer);
            if to == CardPlace::Discards || own_hand == Some(from) || own_hand == Some(to) {
                belief.see_move(kind, from, to);
            } else {
                belief.miss_move(self, from, to);
            }
            self.set_belief(vars, viewer, belief);
        }
        true
    }

    /// Makes the discards the pile, which must be empty.
    pub(super) fn shuffle_discards_in(&self, vars: &mut [i64]) {
        let discards = self.cards_in(vars, CardPlace::Discards);
        self.set_cards(vars, CardPlace::Pile.index(), discards);
        self.set_cards(vars, CardPlace::Discards.index(), CardCounts::default());
        for viewer in viewers() {
            let mut belief = self.belief(vars, viewer);
            belief.see(CardPlace::Pile, discards);
            belief.see(CardPlace::Discards, CardCounts::default());
            self.set_belief(vars, viewer, belief);
        }
    }

    /// Deals the cards that `viewer` has not seen afresh, with `draw` as in `State::as_seen_by`. If
    /// that picks nothing, they are taken out. Returns the cards that the pile is then taken to
    /// have.
    pub(super) fn redeal(
        &self,
        vars: &mut [i64],
        viewer: Option<Seat>,
        draw: &mut impl FnMut(usize) -> Option<usize>,
    ) -> CardCounts {
        let pile = CardPlace::Pile.index();
        let belief = self.belief(vars, viewer);
        let others = || viewers().flatten().filter(|&seat| Some(seat) != viewer);
        let is_hidden = others().any(|seat| self.size_of(vars, CardPlace::Hand(seat)) > 0);
        // A first pick tells whether `draw` picks at all.
        if is_hidden && draw(1).is_none() {
            for seat in others() {
                vars[self.slot + seat.index()] = 0;
                self.set_belief(vars, Some(seat), self.belief(vars, None));
            }
            vars[self.slot + pile] = 0;
            return belief.most[pile];
        }
        if is_hidden {
            let dealt = belief.sample(self, self.sizes(vars), |count| draw(count).unwrap_or(0));
            for (place, cards) in dealt.into_iter().enumerate() {
                self.set_cards(vars, place, cards);
            }
        }
        // What the others remember would tell the cards that they really had.
        for seat in others() {
            self.forget_all_but_hand(vars, seat);
        }
        self.cards_in(vars, CardPlace::Pile)
    }
}

impl Ruleset {
    /// The deck and the kind of a card, if it is a house rule's.
    pub(crate) fn rule_card(&self, card: CardId) -> Option<(RuleDeckId, usize)> {
        let (id, deck) = numbered(&self.decks)
            .filter(|(_, deck)| deck.first_card <= card.index())
            .last()?;
        Some((id, card.index() - deck.first_card))
    }

    /// The id of a card, which may be the edition's or a house rule's.
    pub(crate) fn card_id(&self, card: CardId) -> &str {
        match self.rule_card(card) {
            Some((deck, kind)) => &self[deck].cards[kind],
            None => &self.edition[card].name.id,
        }
    }

    /// Every card of the house rules' decks.
    pub(crate) fn rule_cards(&self) -> impl Iterator<Item = CardId> + Clone {
        self.decks.iter().flat_map(RuleDeck::kinds)
    }
}

impl StateView<'_> {
    /// The cards of `deck` that `holder` has, if `viewer` may know them. With no viewer, the whole
    /// table must know them.
    pub(crate) fn hand(
        self,
        deck: &RuleDeck,
        holder: Seat,
        viewer: Option<Seat>,
    ) -> Option<CardCounts> {
        let cards = deck.cards_in(self.vars, CardPlace::Hand(holder));
        let size = deck.size_of(self.vars, CardPlace::Hand(holder));
        let may_know = size == 0 || viewer == Some(holder) || self.position.ending().is_some();
        let was_taken_out = cards.total() < size;
        (may_know && !was_taken_out).then_some(cards)
    }
}
