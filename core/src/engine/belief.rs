//! What one viewer can tell of where a deck's cards are: for each place and each kind of card, the
//! least and the most copies that can be there.
//!
//! A belief changes only by what its viewer sees, so a deal that is drawn from it gives nothing
//! away. The bounds are never wrong. They can be looser than a perfect memory would make them, after
//! a card has passed unseen between two other players.

use super::rule_deck::{CardCounts, CardPlace, MAX_KINDS, PLACES, RuleDeck};

/// By the index of a [`CardPlace`].
type Deal = [CardCounts; PLACES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CardBelief {
    pub least: Deal,
    pub most: Deal,
}

fn add(counts: &mut CardCounts, kind: usize) {
    counts.set(kind, counts.of(kind) + 1);
}

fn remove(counts: &mut CardCounts, kind: usize) {
    counts.set(kind, counts.of(kind).saturating_sub(1));
}

/// A number for each kind of card. No sum of them overflows, since a deck has at most 240 cards.
type ByKind = [u8; MAX_KINDS];

fn over_places(bound: &[ByKind; PLACES]) -> ByKind {
    std::array::from_fn(|kind| {
        bound
            .iter()
            .fold(0, |sum, counts| counts[kind].wrapping_add(sum))
    })
}

/// The sum, once for each kind.
fn over_kinds(counts: ByKind) -> ByKind {
    [counts.into_iter().fold(0, u8::wrapping_add); MAX_KINDS]
}

/// How far the bounds of some counts are from the total that those counts must have.
struct Slack {
    unplaced: ByKind,
    spare_room: ByKind,
}

impl Slack {
    fn between(least: ByKind, total: ByKind, most: ByKind) -> Self {
        Self {
            unplaced: std::array::from_fn(|kind| total[kind].saturating_sub(least[kind])),
            spare_room: std::array::from_fn(|kind| most[kind].saturating_sub(total[kind])),
        }
    }

    /// No count can be further from a bound than all the counts together are.
    fn narrow(&self, least: &mut ByKind, most: &mut ByKind) {
        for kind in 0..MAX_KINDS {
            let raised = least[kind].max(most[kind].saturating_sub(self.spare_room[kind]));
            most[kind] = most[kind].min(least[kind].saturating_add(self.unplaced[kind]));
            least[kind] = raised;
        }
    }
}

impl CardBelief {
    pub fn knowing_nothing(deck: &RuleDeck) -> Self {
        Self {
            least: Deal::default(),
            most: [deck.copies; PLACES],
        }
    }

    pub fn see(&mut self, place: CardPlace, cards: CardCounts) {
        self.least[place.index()] = cards;
        self.most[place.index()] = cards;
    }

    /// A card of this kind was seen to move.
    pub fn see_move(&mut self, kind: usize, from: CardPlace, to: CardPlace) {
        for bound in [&mut self.least, &mut self.most] {
            remove(&mut bound[from.index()], kind);
            add(&mut bound[to.index()], kind);
        }
    }

    /// A card moved face down, so it may be of any kind that `from` may have had.
    pub fn miss_move(&mut self, deck: &RuleDeck, from: CardPlace, to: CardPlace) {
        for kind in 0..deck.cards.len() {
            if self.most[from.index()].of(kind) > 0 {
                remove(&mut self.least[from.index()], kind);
                add(&mut self.most[to.index()], kind);
            }
        }
    }

    /// Bounds propagation: narrows the bounds by the copies of each kind and the size of each
    /// place, until they change no more.
    pub fn tighten(&mut self, deck: &RuleDeck, sizes: [usize; PLACES]) {
        let copies = deck.copies.unpacked();
        let mut least = self.least.map(CardCounts::unpacked);
        let mut most = self.most.map(CardCounts::unpacked);
        loop {
            let before = (least, most);
            let slack = Slack::between(over_places(&least), copies, over_places(&most));
            for place in 0..PLACES {
                slack.narrow(&mut least[place], &mut most[place]);
            }
            for place in 0..PLACES {
                let size = [sizes[place] as u8; MAX_KINDS];
                let slack = Slack::between(over_kinds(least[place]), size, over_kinds(most[place]));
                slack.narrow(&mut least[place], &mut most[place]);
            }
            if (least, most) == before {
                break;
            }
        }
        self.least = least.map(CardCounts::packed);
        self.most = most.map(CardCounts::packed);
    }

    /// A random deal within the bounds. `draw` picks a number below the one that it is given.
    ///
    /// Each card whose place is unknown goes to one of the vacancies that may take it, all equally
    /// likely. So where the bounds rule nothing out, every deal is equally likely.
    pub fn sample(
        &self,
        deck: &RuleDeck,
        sizes: [usize; PLACES],
        mut draw: impl FnMut(usize) -> usize,
    ) -> Deal {
        let mut deal = self.located_cards(deck, sizes);
        for kind in 0..deck.cards.len() {
            let placed: u8 = deal.iter().map(|cards| cards.of(kind)).sum();
            for _ in placed..deck.copies.of(kind) {
                let open_places = (0..PLACES).filter(|&place| self.has_room(&deal, place, kind));
                let vacancies = open_places.flat_map(|place| {
                    std::iter::repeat_n(place, sizes[place] - deal[place].total())
                });
                let count = vacancies.clone().count();
                if count == 0 {
                    self.displace(&mut deal, sizes, kind, &mut [false; PLACES]);
                } else if let Some(place) = vacancies.clone().nth(draw(count)) {
                    add(&mut deal[place], kind);
                }
            }
        }
        deal
    }

    /// The cards whose place is known, which a deal begins with. A lower bound that follows from
    /// counting is left out: every deal meets it, and to lay its card first would favour some deals.
    fn located_cards(&self, deck: &RuleDeck, sizes: [usize; PLACES]) -> Deal {
        let is_in_sight = |place: usize| self.least[place] == self.most[place];
        let mut located = Deal::default();
        for place in (0..PLACES).filter(|&place| is_in_sight(place)) {
            located[place] = self.least[place];
        }
        for place in (0..PLACES).filter(|&place| !is_in_sight(place)) {
            let mut by_counting = Self::knowing_nothing(deck);
            by_counting.least = located;
            by_counting.tighten(deck, sizes);
            for kind in 0..deck.cards.len() {
                let least = self.least[place].of(kind);
                if least > by_counting.least[place].of(kind) {
                    located[place].set(kind, least);
                }
            }
        }
        located
    }

    fn has_room(&self, deal: &Deal, place: usize, kind: usize) -> bool {
        deal[place].of(kind) < self.most[place].of(kind)
    }

    /// Places a card by an augmenting path, as in bipartite matching: it takes the vacancy of
    /// another card, which moves on to another place. Returns whether there was such a path.
    fn displace(
        &self,
        deal: &mut Deal,
        sizes: [usize; PLACES],
        kind: usize,
        visited: &mut [bool; PLACES],
    ) -> bool {
        for place in 0..PLACES {
            if visited[place] || !self.has_room(deal, place, kind) {
                continue;
            }
            visited[place] = true;
            if deal[place].total() < sizes[place] {
                add(&mut deal[place], kind);
                return true;
            }
            for other in deal[place].cards() {
                let is_movable = deal[place].of(other) > self.least[place].of(other);
                if other != kind && is_movable && self.displace(deal, sizes, other, visited) {
                    remove(&mut deal[place], other);
                    add(&mut deal[place], kind);
                    return true;
                }
            }
        }
        false
    }
}
