//! The edition's board as flat tables.
//!
//! Most turns are one transfer of money chosen by a die. A branch on the kind of square would be
//! mispredicted half the time, so a Start, a toll and an owned object are all one thing here: a
//! charge, which is negative when the bank pays.

use super::Cause;
use crate::edition::{Edition, MAX_LEVELS, TileKind};
use crate::nouns::{DeckId, Euro, Id, ObjectId, Party, Seat, Square};

/// Past the farthest that one die takes a pawn from the last square.
const REACH: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Tariff {
    pub charges: [Charge; Square::LIMIT],
    /// Who is paid on each square before anything is bought.
    pub payees: [Option<Party>; Square::LIMIT],
    /// What each square is when nobody is paid on it.
    pub unpaid: [Unpaid; Square::LIMIT],
    pub prizes: [Euro; Square::LIMIT],
    board: [Square; REACH],
    eurobank: [Square; REACH],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Unpaid {
    Deck(DeckId),
    Object(ObjectId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Charge {
    by_level: [i32; (MAX_LEVELS + 1).next_power_of_two()],
    /// A bit for each seat that the square concerns.
    seats: u8,
    pub levels: u8,
    pub cause: Cause,
}

impl Charge {
    #[inline(always)]
    pub fn concerns(&self, seat: Seat) -> bool {
        self.seats >> seat.index() & 1 == 1
    }

    #[inline(always)]
    pub fn at(&self, level: u8) -> Euro {
        Euro(self.by_level[usize::from(level) % self.by_level.len()].into())
    }
}

impl Tariff {
    pub fn new(edition: &Edition) -> Self {
        let around = |length: usize| std::array::from_fn(|index| Square::at(index % length));
        let mut tariff = Self {
            charges: [Charge { by_level: [0; _], seats: u8::MAX, levels: 0, cause: Cause::Toll }; _],
            payees: [None; _],
            unpaid: std::array::from_fn(|index| match edition.board.get(index).map(|tile| tile.kind) {
                Some(TileKind::Object(object)) => Unpaid::Object(object),
                Some(TileKind::Deck(deck)) => Unpaid::Deck(deck),
                _ => Unpaid::Deck(DeckId::default()),
            }),
            prizes: std::array::from_fn(|index| edition.eurobank.get(index).copied().unwrap_or_default()),
            board: around(edition.board.len()),
            eurobank: around(edition.eurobank.len()),
        };
        for ((tile, charge), payee) in edition.board.iter().zip(&mut tariff.charges).zip(&mut tariff.payees) {
            match tile.kind {
                // S8, R3
                TileKind::Start(seat) => {
                    (charge.by_level[0], charge.cause) = (-edition.start_bonus.0 as i32, Cause::Start);
                    charge.seats = if edition.rulings.own_start_only { 1 << seat.index() } else { u8::MAX };
                    *payee = Some(Party::Bank);
                }
                // S7
                TileKind::Toll(fee) => (charge.by_level[0], *payee) = (fee.0 as i32, Some(Party::Bank)),
                // S5, R18
                TileKind::Object(id) => {
                    (charge.levels, charge.cause) = (edition[id].levels.len() as u8, Cause::Fee(id));
                    for level in 0..=charge.levels {
                        charge.by_level[usize::from(level)] = edition[id].fee_at(level).0 as i32;
                    }
                }
                TileKind::Deck(_) => {}
            }
        }
        tariff
    }

    #[inline(always)]
    pub fn on_board(&self, from: Square, face: u8) -> Square {
        self.board[(from.index() + usize::from(face)) % REACH]
    }

    #[inline(always)]
    pub fn on_eurobank(&self, from: Square, face: u8) -> Square {
        self.eurobank[(from.index() + usize::from(face)) % REACH]
    }
}
