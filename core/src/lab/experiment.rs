//! An experiment: which games are played, who sits where, and what is measured.
//!
//! A deal is the dice and cards of one game number. Usually each deal is played once. In a
//! duplicate experiment it is played once from every seat, as in duplicate bridge.

use super::Batch;
use crate::internal::game::Setup;
use crate::internal::playout::Seating;

/// Ways to get narrower intervals from the same number of games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VarianceReduction {
    /// Plays each deal once from every seat.
    pub duplicate: bool,
    /// Subtracts the luck of each throw, as an expert values it (a control variate).
    pub luck: bool,
}

impl VarianceReduction {
    pub fn new(duplicate: bool, luck: bool) -> Self {
        Self { duplicate, luck }
    }

    pub(super) fn is_on(self) -> bool {
        self.duplicate || self.luck
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Experiment {
    /// If deals are duplicated, its games are rounded up to whole deals, and its first number is
    /// that of a deal.
    pub batch: Batch,
    /// It is ignored if deals are duplicated.
    pub seating: Seating,
    pub variance: VarianceReduction,
    /// Whether to gather the report's `detail` from every event, which is slower.
    pub detail: bool,
    /// Whether to sample the expert's decisions, for an audit.
    pub(super) survey: bool,
}

impl Experiment {
    /// The players sit as the setup lists them, and only the outcomes are measured.
    pub fn new(batch: Batch) -> Self {
        Self {
            batch,
            seating: Seating::FIXED,
            variance: VarianceReduction::default(),
            detail: false,
            survey: false,
        }
    }

    pub fn with_seating(self, seating: Seating) -> Self {
        Self { seating, ..self }
    }

    pub fn with_variance_reduction(self, variance: VarianceReduction) -> Self {
        Self { variance, ..self }
    }

    pub fn with_detail(self, detail: bool) -> Self {
        Self { detail, ..self }
    }

    /// The command that plays game `number` again at the prompt.
    pub fn replay_command(&self, setup: &Setup, number: u64) -> String {
        let shift = self.seating.shift(number, setup.players().len());
        setup.command(self.batch.seed, number, shift)
    }

    /// The seating of each game of a deal, for this many players.
    pub(super) fn seatings(&self, players: usize) -> Vec<Seating> {
        if self.variance.duplicate {
            (0..players).map(Seating::Shifted).collect()
        } else {
            vec![self.seating]
        }
    }

    pub(super) fn games_per_deal(&self, players: usize) -> usize {
        self.seatings(players).len()
    }

    /// The batch for this many players, with deals counted in place of games.
    pub(super) fn deal_batch(&self, players: usize) -> Batch {
        let deals = self
            .batch
            .games
            .div_ceil(self.games_per_deal(players) as u64);
        Batch {
            games: deals,
            ..self.batch
        }
    }
}
