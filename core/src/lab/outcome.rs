//! How one game went.

use crate::internal::chance::Run;
use crate::internal::engine::Ending;
use crate::internal::nouns::{Id, Seat, Set};
use crate::internal::playout::Lineup;
use crate::internal::statistics::Rate;

/// Wins are counted in twelfths, so that a win shared by two, three or four is a whole number.
pub(super) const TWELFTHS: u64 = 12;

/// The twelfths of a win that `seat` gets.
pub(super) fn twelfths_won(winners: Set<Seat>, seat: Seat) -> u64 {
    if winners.contains(seat) {
        TWELFTHS / winners.len() as u64
    } else {
        0
    }
}

pub(super) fn rate_from_twelfths(twelfths: u64, games: u64) -> Rate {
    Rate::new(twelfths as f64 / TWELFTHS as f64, games)
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The game's number.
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
    pub(super) lineup: Lineup,
    /// It is set if detail was asked for.
    pub(super) lead: Option<LeadSummary>,
    /// By seat: what the dice and the cards added to its chance of winning. It is 0 unless luck was
    /// measured.
    pub(super) luck: [f32; Seat::LIMIT],
}

/// How the lead in worth went in one game.
#[derive(Clone, Copy, Debug)]
pub(super) struct LeadSummary {
    pub lead_changes: u32,
    /// The twelfths of a win that the leader at half time got. It is `None` if nobody led or won.
    pub halfway_leader_won: Option<u64>,
    /// The furthest that a winner was behind the leader at the end of a round.
    pub comeback: i64,
}

impl Outcome {
    /// The outcome of game `number`, which has ended as `run`.
    pub(super) fn new<S>(number: u64, run: &Run<S>, lineup: Lineup, shift: usize) -> Self {
        let position = run.position();
        Self {
            game: number,
            rounds: position.round(),
            turns: run.turns,
            decisions: run.decisions,
            ending: position.ending().unwrap_or(Ending::Cap),
            winners: position.winners(),
            places: std::array::from_fn(|seat| position.place(Seat::at(seat)) as u8),
            shift,
            lineup,
            lead: None,
            luck: [0.0; _],
        }
    }

    /// Which of the setup's `players` players sat in `seat`.
    pub fn player_in(&self, seat: Seat, players: usize) -> usize {
        self.lineup.player_in(seat) % players
    }

    /// The share of the win that went to `seat`.
    pub fn win(&self, seat: Seat) -> f64 {
        twelfths_won(self.winners, seat) as f64 / TWELFTHS as f64
    }

    /// How much of that share was luck. It is 0 unless luck was measured.
    pub fn luck(&self, seat: Seat) -> f64 {
        self.luck[seat.index()].into()
    }

    pub(super) fn win_less_luck(&self, seat: Seat) -> f64 {
        self.win(seat) - self.luck(seat)
    }
}
