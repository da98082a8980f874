//! Who plays when: the order of play, the round, and the last one.

use std::cmp::Reverse;

use crate::internal::nouns::{Id, Party, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct TurnOrder {
    pub order: [Seat; Seat::LIMIT],
    pub seats: u8,
    /// How many places of the order have had their turn this round.
    pub played: u8,
    /// Whose turn it is. As a party it is one byte, which machine code can read.
    pub current: Option<Party>,
    pub round: u32,
    pub last_round: u32,
    /// Whether the last round is agreed (S13) rather than the cap (R16).
    pub timed: bool,
    /// In the roll-off: bit `i` is set while places `i` and `i + 1` are tied.
    ties: u8,
    /// In the roll-off: each seat's roll, or 0 if it has yet to roll.
    pub faces: [u8; Seat::LIMIT],
}

impl TurnOrder {
    pub fn new(seats: usize, roll_off: bool, rounds: Option<u32>, cap: u32) -> Self {
        // Before a roll-off, every place is tied with the next.
        let ties = if roll_off { (1 << (seats - 1)) - 1 } else { 0 };
        Self {
            order: std::array::from_fn(Seat::at),
            seats: seats as u8,
            played: 0,
            current: None,
            round: 1,
            last_round: rounds.unwrap_or(cap),
            timed: rounds.is_some(),
            ties,
            faces: [0; _],
        }
    }

    pub fn is_ordered(&self) -> bool {
        self.ties == 0
    }

    /// R1: ranks the players who have rolled, and returns who must roll next. Ties are settled from
    /// the first place down.
    pub fn next_to_roll(&mut self) -> Option<Seat> {
        while !self.is_ordered() {
            let first = self.ties.trailing_zeros() as usize;
            let last = first + (self.ties >> first).trailing_ones() as usize;
            let faces = self.faces;
            if let Some(&seat) = self.order[first..=last]
                .iter()
                .find(|seat| faces[seat.index()] == 0)
            {
                return Some(seat);
            }
            self.order[first..=last]
                .sort_unstable_by_key(|&seat| (Reverse(faces[seat.index()]), seat));
            for place in first..last {
                if faces[self.order[place].index()] != faces[self.order[place + 1].index()] {
                    self.ties &= !(1 << place);
                }
            }
            self.faces = [0; _];
        }
        None
    }

    /// The next in the order of play, until the round is over.
    pub fn next_in_round(&mut self) -> Option<Seat> {
        if self.played == self.seats {
            return None;
        }
        // The remainder spares a bounds check.
        let seat = self.order[usize::from(self.played) % Seat::LIMIT];
        self.played += 1;
        Some(seat)
    }
}
