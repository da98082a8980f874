//! How one game went.

use crate::chance::Run;
use crate::engine::Ending;
use crate::nouns::{Id, Seat, Set};

/// Wins are counted in twelfths, so that a win shared by two, three or four stays a whole number.
pub(super) const WHOLE_WIN: u64 = 12;

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub game: u64,
    pub rounds: u32,
    pub turns: u64,
    pub decisions: u64,
    pub ending: Ending,
    pub winners: Set<Seat>,
    /// Each seat's place in the order of play, from 0.
    pub places: [u8; Seat::LIMIT],
    /// How many seats on the players sat.
    pub shift: usize,
    /// By seat: which of the setup's players sat there.
    pub(super) players: [u8; Seat::LIMIT],
    pub(super) plot: Option<Plot>,
    /// By seat: what chance added to its chance of winning, if that was followed.
    pub(super) luck: [f32; Seat::LIMIT],
}

/// How the lead went, which only a detailed batch follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plot {
    pub lead_changes: u32,
    /// The twelfths of a win that went to the leader at half time, if there was one and a winner
    /// too.
    pub halfway_leader: Option<u64>,
    /// The furthest that a winner was behind the leader at the end of a round.
    pub comeback: i64,
}

impl Outcome {
    pub(crate) fn of<S>(game: u64, run: &Run<S>) -> Self {
        let position = &run.state.position;
        Self {
            game,
            rounds: position.round(),
            turns: run.turns,
            decisions: run.decisions,
            ending: position.ending().unwrap_or(Ending::Cap),
            winners: position.winners(),
            places: std::array::from_fn(|seat| position.place(Seat::at(seat)) as u8),
            shift: 0,
            players: [0, 1, 2, 3],
            plot: None,
            luck: [0.0; _],
        }
    }

    /// Which of the setup's `count` players sat in `seat`.
    pub fn player_in(&self, seat: Seat, count: usize) -> usize {
        usize::from(self.players[seat.index()]) % count
    }

    pub(crate) fn seated(self, player_in: impl Fn(Seat) -> usize) -> Self {
        Self {
            players: std::array::from_fn(|seat| player_in(Seat::at(seat)) as u8),
            ..self
        }
    }

    /// The share of the win that went to `seat`.
    pub fn win(&self, seat: Seat) -> f64 {
        self.won_by(|winner| winner == seat) as f64 / WHOLE_WIN as f64
    }

    /// What chance added to that, if it was followed.
    pub fn luck(&self, seat: Seat) -> f64 {
        self.luck[seat.index()].into()
    }

    /// The twelfths of a win that went to the seats for which `counts` holds.
    pub(super) fn won_by(&self, counts: impl Fn(Seat) -> bool) -> u64 {
        self.winners
            .iter()
            .filter(|&seat| counts(seat))
            .map(|_| WHOLE_WIN / self.winners.len() as u64)
            .sum()
    }
}
