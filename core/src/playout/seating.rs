//! Which of a setup's players sits in which seat.

use serde::{Deserialize, Serialize};

use crate::internal::chance::Streams;
use crate::internal::nouns::{Id, Seat};

/// How a setup's players are seated, game after game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seating {
    /// Every player moves this many seats on, in every game.
    Shifted(usize),
    /// Every player moves one more seat on for each game.
    Rotating,
    /// The first player takes this seat. The others fill the rest in their order.
    FirstAt(usize),
    /// As `FirstAt`, with a seat that is drawn for each game.
    Drawn,
}

impl Seating {
    /// The players sit as the setup lists them.
    pub const FIXED: Self = Self::Shifted(0);

    /// How many seats on the players sit in game `number`. It is 0 unless they all move together.
    pub(crate) fn shift(self, number: u64, players: usize) -> usize {
        match self {
            Self::Shifted(shift) => shift % players,
            Self::Rotating => (number % players as u64) as usize,
            Self::FirstAt(_) | Self::Drawn => 0,
        }
    }

    /// Who sits where in game `number` of `seed`.
    pub(crate) fn lineup(self, seed: u64, number: u64, players: usize) -> Lineup {
        match self {
            Self::Shifted(_) | Self::Rotating => {
                Lineup::shifted(self.shift(number, players), players)
            }
            Self::FirstAt(seat) => Lineup::first_at(seat),
            Self::Drawn => Lineup::first_at(Streams::new(seed, number).for_seat().below(players)),
        }
    }
}

/// Who sits where in one game. A player is an index into the setup's players.
///
/// A pickled episode stores only the first player's seat, since environments never shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "usize", into = "usize")]
pub(crate) struct Lineup {
    players: [u8; Seat::LIMIT],
    first_seat: Seat,
}

impl Lineup {
    fn shifted(shift: usize, players: usize) -> Self {
        Self {
            players: std::array::from_fn(|seat| ((seat + players - shift) % players) as u8),
            first_seat: Seat::at(shift),
        }
    }

    pub fn first_at(seat: usize) -> Self {
        let mut players = std::array::from_fn(|player| player as u8);
        players[..=seat].rotate_left(1);
        Self {
            players,
            first_seat: Seat::at(seat),
        }
    }

    #[inline]
    pub fn player_in(self, seat: Seat) -> usize {
        self.players[seat.index()].into()
    }

    /// The seat of the setup's first player.
    #[inline]
    pub fn first_seat(self) -> Seat {
        self.first_seat
    }
}

impl Default for Lineup {
    fn default() -> Self {
        Self::first_at(0)
    }
}

impl TryFrom<usize> for Lineup {
    type Error = String;

    fn try_from(seat: usize) -> Result<Self, String> {
        if seat >= Seat::LIMIT {
            return Err(format!("there is no seat {seat}"));
        }
        Ok(Self::first_at(seat))
    }
}

impl From<Lineup> for usize {
    fn from(lineup: Lineup) -> Self {
        lineup.first_seat.index()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn players_by_seat(seating: Seating, number: u64) -> [usize; 3] {
        let lineup = seating.lineup(1, number, 3);
        assert_eq!(lineup.player_in(lineup.first_seat()), 0);
        [0, 1, 2].map(|seat| lineup.player_in(Seat::at(seat)))
    }

    #[test]
    fn a_shift_moves_everyone_and_a_given_seat_moves_the_first_player() {
        assert_eq!(players_by_seat(Seating::FIXED, 5), [0, 1, 2]);
        assert_eq!(players_by_seat(Seating::Shifted(1), 5), [2, 0, 1]);
        assert_eq!(players_by_seat(Seating::Rotating, 5), [1, 2, 0]);
        assert_eq!(players_by_seat(Seating::FirstAt(1), 5), [1, 0, 2]);
    }

    #[test]
    fn every_seat_is_drawn() {
        let mut drawn: Vec<_> = (0..30)
            .map(|number| players_by_seat(Seating::Drawn, number))
            .collect();
        drawn.sort();
        drawn.dedup();
        assert_eq!(drawn, [[0, 1, 2], [1, 0, 2], [1, 2, 0]]);
    }
}
