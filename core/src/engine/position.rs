//! All that can be seen on the table.

use super::order::RollOff;
use super::pile::Pile;
use super::{Ending, Ruleset, Step};
use crate::edition::{Edition, Object};
use crate::nouns::{DeckId, Euro, Id, ObjectId, Party, Seat, Set, Square, numbered};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(super) step: Step,
    /// By [`Party`]. The bank's begins at nothing and may go below (R17), so they always sum to 0.
    pub(super) accounts: [Euro; 5],
    pub(super) players: [Player; Seat::LIMIT],
    /// Who is paid on each square: nobody on a deck or a free object.
    pub(super) payees: [Option<Party>; Square::LIMIT],
    pub(super) levels: [u8; Square::LIMIT],
    pub(super) piles: [Pile; DeckId::LIMIT],
    pub(super) still_in: Set<Seat>,
    pub(super) winners: Set<Seat>,
    pub(super) order: [Seat; Seat::LIMIT],
    pub(super) roll_off: RollOff,
    /// How many places of the order have had their turn this round.
    pub(super) played: u8,
    pub(super) seats: u8,
    pub(super) current: Option<Seat>,
    pub(super) round: u32,
    pub(super) last_round: u32,
    /// Whether the last round is agreed (S13) rather than the cap (R16).
    pub(super) timed: bool,
    /// How often each pawn has moved this turn (R7).
    pub(super) landings: [u8; Seat::LIMIT],
    /// What house rules have spent of their limits: effects since the last move, and moves this round.
    pub(super) effects: u16,
    pub(super) added_moves: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Player {
    pub holdings: Set<ObjectId>,
    pub skips: u32,
    pub square: Square,
    pub eurobank: Square,
    pub extra_turns: u8,
    /// Found hopeless (R11) but not yet out.
    pub ruined: bool,
}

impl Position {
    /// S1
    pub(crate) fn new(ruleset: &Ruleset) -> Self {
        let edition = &ruleset.edition;
        let mut position = Self {
            step: Step::Order(Seat::at(0)),
            accounts: [Euro::ZERO; _],
            players: Default::default(),
            payees: ruleset.tariff.payees,
            levels: [0; _],
            piles: Default::default(),
            still_in: Set::first(ruleset.players),
            winners: Set::EMPTY,
            order: std::array::from_fn(Seat::at),
            roll_off: RollOff::new(if edition.rulings.roll_off { ruleset.players } else { 1 }),
            played: 0,
            seats: ruleset.players as u8,
            current: None,
            round: 1,
            last_round: ruleset.rounds.unwrap_or(edition.rulings.cap),
            timed: ruleset.rounds.is_some(),
            landings: [0; _],
            effects: 0,
            added_moves: 0,
        };
        for seat in ruleset.seats() {
            position.players[seat.index()].square = edition[seat].home;
            position.transfer(Party::Bank, seat.into(), edition.start_cash);
        }
        for (id, deck) in numbered::<DeckId, _>(&edition.decks) {
            position.piles[id.index()] = Pile::new(deck);
        }
        position
    }

    #[inline]
    pub fn step(&self) -> &Step {
        &self.step
    }

    #[inline]
    pub fn ending(&self) -> Option<Ending> {
        if let Step::Over(ending) = self.step { Some(ending) } else { None }
    }

    pub fn winners(&self) -> Set<Seat> {
        self.winners
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    /// The agreed last round, or the cap.
    pub fn last_round(&self) -> u32 {
        self.last_round
    }

    /// Whether the last round is agreed (S13) rather than the cap (R16).
    pub fn is_timed(&self) -> bool {
        self.timed
    }

    /// The order of play; empty during the roll-off.
    pub(crate) fn order(&self) -> &[Seat] {
        if self.roll_off.is_settled() { self.seating() } else { &[] }
    }

    /// The order of play as far as it is known.
    #[inline]
    fn seating(&self) -> &[Seat] {
        &self.order[..usize::from(self.seats)]
    }

    pub(crate) fn place(&self, seat: Seat) -> usize {
        self.order.iter().take_while(|&&other| other != seat).count()
    }

    /// Everyone in order of play, bankrupt or not, beginning with `seat`.
    pub(crate) fn from(&self, seat: Seat) -> impl Iterator<Item = Seat> {
        let (before, after) = self.seating().split_at(self.place(seat));
        after.iter().chain(before).copied()
    }

    /// The next player still in, in order of play.
    pub(crate) fn after(&self, seat: Seat) -> Seat {
        self.from(seat).skip(1).find(|&other| self.is_in(other)).unwrap_or(seat)
    }

    /// Whose turn it is.
    pub(crate) fn current(&self) -> Option<Seat> {
        self.current
    }

    pub fn still_in(&self) -> Set<Seat> {
        self.still_in
    }

    #[inline]
    pub fn is_in(&self, seat: Seat) -> bool {
        self.still_in.contains(seat)
    }

    /// Still in, and not on the way out (R11).
    pub(super) fn is_solvent(&self, seat: Seat) -> bool {
        self.is_in(seat) && !self.players[seat.index()].ruined
    }

    #[inline]
    pub fn cash(&self, seat: Seat) -> Euro {
        self.accounts[seat.index()]
    }

    pub fn square(&self, seat: Seat) -> Square {
        self.players[seat.index()].square
    }

    pub fn eurobank(&self, seat: Seat) -> usize {
        self.players[seat.index()].eurobank.index()
    }

    pub fn skips(&self, seat: Seat) -> u32 {
        self.players[seat.index()].skips
    }

    pub(crate) fn extra_turns(&self, seat: Seat) -> u8 {
        self.players[seat.index()].extra_turns
    }

    #[inline]
    pub fn holdings(&self, seat: Seat) -> Set<ObjectId> {
        self.players[seat.index()].holdings
    }

    #[inline]
    pub fn owner(&self, object: &Object) -> Option<Seat> {
        self.payees[object.square.index()].and_then(Party::seat)
    }

    #[inline]
    pub fn level(&self, object: &Object) -> u8 {
        self.levels[object.square.index()]
    }

    /// The entry fee at the object's level, before any house rule.
    pub fn fee(&self, object: &Object) -> Euro {
        object.fee_at(self.level(object))
    }

    /// Cash plus prices (S13), before any house rule.
    pub(crate) fn plain_worth(&self, edition: &Edition, seat: Seat) -> Euro {
        self.cash(seat) + self.holdings(seat).iter().map(|object| edition[object].price).sum()
    }

    pub(crate) fn pile(&self, deck: DeckId) -> Pile {
        self.piles[deck.index()]
    }

    #[inline(always)]
    pub(super) fn player(&mut self, seat: Seat) -> &mut Player {
        &mut self.players[seat.index()]
    }

    #[inline(always)]
    pub(super) fn transfer(&mut self, from: Party, to: Party, amount: Euro) {
        self.accounts[from as usize] -= amount;
        self.accounts[to as usize] += amount;
    }

    /// Gives an object to `owner`, or frees it and clears its level (R18). Returns who had it.
    #[inline]
    pub(super) fn set_owner(&mut self, edition: &Edition, id: ObjectId, owner: Option<Seat>) -> Option<Seat> {
        let (object, old) = (&edition[id], self.owner(&edition[id]));
        if let Some(old) = old {
            self.player(old).holdings.remove(id);
        }
        match owner {
            Some(owner) => self.player(owner).holdings.insert(id),
            None => self.levels[object.square.index()] = 0,
        }
        self.payees[object.square.index()] = owner.map(Party::from);
        old
    }
}
