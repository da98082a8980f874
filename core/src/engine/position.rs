//! All that can be seen on the table.

use super::pile::Pile;
use super::question::Terms;
use super::tariff::{Site, Tariff};
use super::turn_order::TurnOrder;
use super::{Ending, Ruleset, Step};
use crate::internal::edition::{Edition, Object};
use crate::internal::nouns::{
    CardId, DeckId, Euro, Id, ObjectId, Party, Seat, Set, Square, numbered,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(super) step: Step,
    /// Each [`Party`]'s cash. The bank's begins at 0 and may go negative (R17), so the sum is
    /// always 0.
    pub(super) accounts: [Euro; 5],
    pub(super) players: [PlayerState; Seat::LIMIT],
    /// By square. The bank owns the Starts and the tolls; nobody owns a deck or a free object.
    pub(super) owners: [Option<Party>; Square::LIMIT],
    pub(super) levels: [u8; Square::LIMIT],
    pub(super) piles: [Pile; DeckId::LIMIT],
    pub(super) still_in: Set<Seat>,
    pub(super) winners: Set<Seat>,
    pub(super) turn_order: TurnOrder,
    pub(super) terms: Terms,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PlayerState {
    pub holdings: Set<ObjectId>,
    pub skips: u32,
    pub square: Square,
    pub eurobank: Square,
    /// How often the pawn has moved this turn (R7).
    pub landings: u8,
    pub extra_turns: u8,
    /// Found hopeless (R11) but not yet out.
    pub ruined: bool,
}

/// Where the machine code of house rules finds the parts of a position, in bytes.
#[cfg(target_arch = "x86_64")]
pub(crate) struct PositionOffsets {
    pub round: usize,
    /// A byte, which is a seat's index during a turn, and else greater.
    pub current: usize,
    pub still_in: usize,
    pub accounts: usize,
    /// The first player's. Each next player's lie `player_size` further on.
    pub squares: usize,
    pub holdings: usize,
    pub player_size: usize,
    /// A byte for each square, which is a seat's index if a player owns it, and else greater.
    pub owners: usize,
    pub levels: usize,
}

#[cfg(target_arch = "x86_64")]
pub(crate) const POSITION_OFFSETS: PositionOffsets = {
    use std::mem::offset_of;
    assert!(size_of::<Option<Party>>() == 1 && size_of::<Square>() == 1);
    assert!(size_of::<Euro>() == 8 && size_of::<Set<Seat>>() == 8);
    PositionOffsets {
        round: offset_of!(Position, turn_order.round),
        current: offset_of!(Position, turn_order.current),
        still_in: offset_of!(Position, still_in),
        accounts: offset_of!(Position, accounts),
        squares: offset_of!(Position, players) + offset_of!(PlayerState, square),
        holdings: offset_of!(Position, players) + offset_of!(PlayerState, holdings),
        player_size: size_of::<PlayerState>(),
        owners: offset_of!(Position, owners),
        levels: offset_of!(Position, levels),
    }
};

impl Position {
    /// S1
    pub(crate) fn new(ruleset: &Ruleset) -> Self {
        let edition = &ruleset.edition;
        let mut position = Self {
            step: Step::Order(Seat::at(0)),
            accounts: [Euro::ZERO; _],
            players: Default::default(),
            owners: ruleset.tariff.owners,
            levels: [0; _],
            piles: Default::default(),
            still_in: Set::first(ruleset.players),
            winners: Set::EMPTY,
            terms: Terms::default(),
            turn_order: TurnOrder::new(
                ruleset.players,
                edition.rulings.roll_off,
                ruleset.rounds,
                edition.rulings.cap,
            ),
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

    pub fn step(&self) -> &Step {
        &self.step
    }

    pub fn ending(&self) -> Option<Ending> {
        if let Step::Over(ending) = self.step {
            Some(ending)
        } else {
            None
        }
    }

    pub fn winners(&self) -> Set<Seat> {
        self.winners
    }

    pub fn round(&self) -> u32 {
        self.turn_order.round
    }

    /// The agreed last round, or the cap.
    pub fn last_round(&self) -> u32 {
        self.turn_order.last_round
    }

    /// Whether the last round is agreed (S13) rather than the cap (R16).
    pub fn is_timed(&self) -> bool {
        self.turn_order.timed
    }

    /// The order of play; empty during the roll-off.
    pub(crate) fn order(&self) -> &[Seat] {
        if self.turn_order.is_ordered() {
            self.seating()
        } else {
            &[]
        }
    }

    /// The order of play as far as it is known.
    fn seating(&self) -> &[Seat] {
        &self.turn_order.order[..usize::from(self.turn_order.seats)]
    }

    pub(crate) fn place(&self, seat: Seat) -> usize {
        self.turn_order
            .order
            .iter()
            .take_while(|&&other| other != seat)
            .count()
    }

    /// Everyone in order of play, bankrupt or not, beginning with `seat`.
    pub(crate) fn order_from(&self, seat: Seat) -> impl Iterator<Item = Seat> {
        let (before, after) = self.seating().split_at(self.place(seat));
        after.iter().chain(before).copied()
    }

    /// The next player still in, in order of play.
    pub fn after(&self, seat: Seat) -> Seat {
        self.order_from(seat)
            .skip(1)
            .find(|&other| self.is_in(other))
            .unwrap_or(seat)
    }

    /// Whose turn it is.
    pub(crate) fn current(&self) -> Option<Seat> {
        self.turn_order.current?.seat()
    }

    pub fn still_in(&self) -> Set<Seat> {
        self.still_in
    }

    pub fn is_in(&self, seat: Seat) -> bool {
        self.still_in.contains(seat)
    }

    /// Still in, and not on the way out (R11).
    pub(super) fn is_solvent(&self, seat: Seat) -> bool {
        self.is_in(seat) && !self.players[seat.index()].ruined
    }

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

    pub fn holdings(&self, seat: Seat) -> Set<ObjectId> {
        self.players[seat.index()].holdings
    }

    pub fn owner(&self, object: &Object) -> Option<Seat> {
        self.owner_at(object.square)
    }

    /// The player who owns the object on `square`.
    pub(crate) fn owner_at(&self, square: Square) -> Option<Seat> {
        self.owners[square.index()].and_then(Party::seat)
    }

    pub fn level(&self, object: &Object) -> u8 {
        self.level_at(object.square)
    }

    pub(crate) fn level_at(&self, square: Square) -> u8 {
        self.levels[square.index()]
    }

    /// The entry fee at the object's level, before any house rule.
    pub fn fee(&self, object: &Object) -> Euro {
        object.fee_at(self.level(object))
    }

    /// Cash plus prices (S13), before any house rule.
    pub(crate) fn plain_worth(&self, edition: &Edition, seat: Seat) -> Euro {
        let prices = self
            .holdings(seat)
            .iter()
            .map(|object| edition[object].price);
        self.cash(seat) + prices.sum()
    }

    /// What `seat` finds on `square`.
    #[inline(always)]
    pub(super) fn site(&self, tariff: &Tariff, seat: Seat, square: Square) -> Site {
        tariff.site(
            seat,
            square,
            self.owners[square.index()],
            self.levels[square.index()],
        )
    }

    /// A copy in which `owner` holds `object`, if that is free.
    pub(crate) fn supposing(mut self, edition: &Edition, object: ObjectId, owner: Seat) -> Self {
        if self.owner(&edition[object]).is_none() {
            self.set_owner(edition, object, Some(owner));
        }
        self
    }

    pub(crate) fn raise_level(&mut self, object: &Object) {
        if usize::from(self.level(object)) < object.levels.len() {
            self.levels[object.square.index()] += 1;
        }
    }

    pub(crate) fn pile(&self, deck: DeckId) -> Pile {
        self.piles[deck.index()]
    }

    /// The edition's cards that `seat` keeps, each copy apart.
    pub(crate) fn kept_cards(&self, edition: &Edition, seat: Seat) -> impl Iterator<Item = CardId> {
        let piles = self.piles.iter().zip(&edition.decks);
        piles.flat_map(move |(pile, deck)| pile.kept_by(deck, seat))
    }

    /// How many copies of one of the edition's cards `seat` keeps.
    pub(crate) fn copies_kept(&self, edition: &Edition, seat: Seat, card: CardId) -> usize {
        let kept = self.kept_cards(edition, seat);
        kept.filter(|&other| other == card).count()
    }

    pub(super) fn player(&mut self, seat: Seat) -> &mut PlayerState {
        &mut self.players[seat.index()]
    }

    pub(super) fn transfer(&mut self, from: Party, to: Party, amount: Euro) {
        self.accounts[from as usize] -= amount;
        self.accounts[to as usize] += amount;
    }

    /// Gives an object to `owner`, or frees it and clears its level (R18). Returns who had it.
    pub(super) fn set_owner(
        &mut self,
        edition: &Edition,
        id: ObjectId,
        owner: Option<Seat>,
    ) -> Option<Seat> {
        let object = &edition[id];
        let old = self.owner(&edition[id]);
        if let Some(old) = old {
            self.player(old).holdings.remove(id);
        }
        match owner {
            Some(owner) => self.player(owner).holdings.insert(id),
            None => self.levels[object.square.index()] = 0,
        }
        self.owners[object.square.index()] = owner.map(Party::from);
        old
    }
}
