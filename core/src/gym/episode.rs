//! All that it takes, with its decisions, to play an episode again.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::game::Game;
use crate::nouns::{Id, Seat};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    #[default]
    Unseeded,
    Playing,
    Over,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Episode {
    pub phase: Phase,
    pub seed: u64,
    pub number: u64,
    /// Where its decisions begin among the lane's.
    #[serde(skip)]
    pub first: usize,
    #[serde(default)]
    pub steps: u64,
    /// A bit for each seat that has had its result.
    pub settled: u8,
    /// The seat of the setup's first player; the others keep their order round it.
    pub seat: usize,
    /// If the others instead follow it round the table, as in a batch: the number of seats.
    #[serde(skip)]
    pub rotated: Option<u8>,
    pub shares: [f32; Seat::LIMIT],
    #[serde(default)]
    pub table: usize,
    /// Which of the lane's two places holds the last game that ended in it.
    #[serde(skip)]
    pub finished_at: Option<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl Episode {
    /// Which of the setup's players sits in `seat`.
    #[inline]
    pub fn player_in(&self, seat: Seat) -> usize {
        match (seat.index(), self.rotated.map(usize::from)) {
            (seat, Some(seats)) => (seat + seats - self.seat) % seats,
            (seat, None) if seat == self.seat => 0,
            (seat, None) => seat + usize::from(seat < self.seat),
        }
    }
}

/// The game from which an episode began, if it was not dealt. It is stored as a saved game.
#[derive(Clone)]
pub(super) struct Origin(pub Arc<Game>);

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_text().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Origin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let game = Game::from_text(&String::deserialize(deserializer)?, "pickle");
        game.map(|game| Self(Arc::new(game)))
            .map_err(serde::de::Error::custom)
    }
}
