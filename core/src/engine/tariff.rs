//! The edition's board as flat tables, which is where a turn gets its speed.
//!
//! Most turns are one transfer of money chosen by a die. A branch on the kind of square would be
//! mispredicted half the time, so a Start, a toll and an owned object are all one thing here: a
//! charge, negative when the bank pays.

use super::{Cause, Debt};
use crate::internal::edition::{Edition, MAX_LEVELS, TileKind};
use crate::internal::nouns::{DeckId, Euro, Id, ObjectId, Party, Seat, Square, numbered};
use crate::internal::prefetch::prefetch;

#[derive(Clone, Debug)]
pub(super) struct Tariff {
    /// Who owns each square before anything is bought.
    pub owners: [Option<Party>; Square::LIMIT],
    pub prizes: [Euro; Square::LIMIT],
    pub board: Track,
    pub eurobank: Track,
    charges: [Charge; Square::LIMIT],
    /// What each square is while nobody owns it.
    kinds: [TileKind; Square::LIMIT],
}

/// What a player finds on landing. `OwnObject` has a level still to come. A charge that is `waived`
/// is 0, whatever house rules would say.
pub(super) enum Site {
    FreeObject(ObjectId),
    OwnObject(ObjectId),
    Deck(DeckId),
    Charge { debt: Debt, waived: bool },
}

#[derive(Clone, Copy, Debug)]
struct Charge {
    by_level: [i32; (MAX_LEVELS + 1).next_power_of_two()],
    /// A bit for each seat that the square concerns.
    seats: u8,
    levels: u8,
    cause: Cause,
}

/// A loop of squares (R2), unrolled so that a throw needs no division.
#[derive(Clone, Debug)]
pub(super) struct Track {
    unrolled: [Square; Square::LIMIT + u8::MAX as usize],
    length: i64,
}

impl Track {
    fn new(length: usize) -> Self {
        Self {
            unrolled: std::array::from_fn(|index| Square::at(index % length)),
            length: length as i64,
        }
    }

    #[inline]
    pub fn ahead(&self, from: Square, steps: i64) -> Square {
        let steps = u8::try_from(steps).unwrap_or_else(|_| steps.rem_euclid(self.length) as u8);
        self.unrolled[from.index() + usize::from(steps)]
    }
}

impl Tariff {
    pub fn new(edition: &Edition) -> Self {
        let mut tariff = Self {
            owners: [None; _],
            prizes: std::array::from_fn(|index| {
                edition.eurobank.get(index).copied().unwrap_or_default()
            }),
            board: Track::new(edition.board.len()),
            // With no such track, the pawns stay on one square that pays nothing.
            eurobank: Track::new(edition.eurobank.len().max(1)),
            charges: [Charge {
                by_level: [0; _],
                seats: u8::MAX,
                levels: 0,
                cause: Cause::Toll,
            }; _],
            kinds: std::array::from_fn(|index| edition.board[index % edition.board.len()].kind),
        };
        for (square, tile) in numbered::<Square, _>(&edition.board) {
            let charge = &mut tariff.charges[square.index()];
            let owner = &mut tariff.owners[square.index()];
            match tile.kind {
                TileKind::Start(_) => {
                    charge.by_level[0] = -edition.start_bonus.0 as i32;
                    charge.cause = Cause::Start;
                    if edition.rulings.own_start_only
                        && let Some(seat) = edition.start_owner(square)
                    {
                        charge.seats = 1 << seat.index();
                    }
                    *owner = Some(Party::Bank);
                }
                TileKind::Toll(_) if edition.is_blank(square) => {
                    charge.seats = 0;
                    *owner = Some(Party::Bank);
                }
                TileKind::Toll(fee) => {
                    charge.by_level[0] = fee.0 as i32;
                    *owner = Some(Party::Bank);
                }
                TileKind::Object(id) => {
                    charge.levels = edition[id].levels.len() as u8;
                    charge.cause = Cause::Fee(id);
                    for level in 0..=charge.levels {
                        charge.by_level[usize::from(level)] = edition[id].fee_at(level).0 as i32;
                    }
                }
                TileKind::Deck(_) => {}
            }
        }
        tariff
    }

    /// Asks the processor for what a turn reads, on tracks of these lengths.
    pub fn prefetch(&self, squares: usize, prizes: usize) {
        prefetch(&self.charges[..squares]);
        prefetch(&self.kinds[..squares]);
        prefetch(&self.prizes[..prizes]);
        prefetch(&self.board.unrolled[..squares]);
        prefetch(&self.eurobank.unrolled[..prizes]);
    }

    /// What `seat` finds on `square`. It multiplies by booleans instead of branching, because the
    /// processor cannot predict a branch that the dice decide.
    #[inline(always)]
    pub fn site(&self, seat: Seat, square: Square, owner: Option<Party>, level: u8) -> Site {
        let (creditor, charge) = match (owner, &self.kinds[square.index()]) {
            (None, &TileKind::Deck(deck)) => return Site::Deck(deck),
            (None, &TileKind::Object(object)) => return Site::FreeObject(object),
            (owner, _) => (owner.unwrap_or(Party::Bank), &self.charges[square.index()]),
        };
        let own = creditor == Party::from(seat);
        // In most editions there are no levels, so this order makes the branch predictable.
        if level < charge.levels
            && own
            && let Cause::Fee(object) = charge.cause
        {
            return Site::OwnObject(object);
        }
        // R3, R5
        let waived = own | (charge.seats >> seat.index() & 1 == 0);
        let amount = Euro(charge.by_level[usize::from(level) % charge.by_level.len()].into())
            * i64::from(!waived);
        Site::Charge {
            debt: Debt {
                debtor: seat,
                creditor,
                amount,
                cause: charge.cause,
            },
            waived,
        }
    }
}
