//! Playing batches that take a given share of the tuning's time.

use std::time::{Duration, Instant};

use super::objective::{Responses, responses};
use crate::Result;
use crate::internal::game::Setup;
use crate::internal::lab::{Batch, Experiment, simulate};

const MIN_GAMES: u64 = 12;
/// A pilot batch, which only measures the speed, is this many times shorter than the real one.
const PILOT_DIVISOR: f64 = 20.0;

/// What one batch showed.
pub(super) struct Measurement {
    pub responses: Responses,
    pub games: u64,
}

pub(super) struct Sampler {
    /// Its batch gives the seed and the threads.
    pub experiment: Experiment,
    /// The time for the whole tuning.
    pub total_time: Duration,
    /// The speed of the last batch, from which the size of the next is worked out.
    games_per_second: f64,
}

impl Sampler {
    pub fn new(experiment: Experiment, total_time: Duration) -> Self {
        Self {
            experiment,
            total_time,
            games_per_second: 0.0,
        }
    }

    /// Plays games from `first_game` on, for about `time_share` of the total time.
    pub fn measure(
        &mut self,
        setup: &Setup,
        first_game: u64,
        time_share: f64,
    ) -> Result<Measurement> {
        let seconds = time_share * self.total_time.as_secs_f64();
        let games = ((self.games_per_second * seconds) as u64).max(MIN_GAMES);
        let batch = Batch {
            first_game,
            games,
            ..self.experiment.batch
        };

        let began = Instant::now();
        let report = simulate(
            setup,
            &Experiment {
                batch,
                ..self.experiment
            },
            &mut |_| Ok(()),
        )?;
        self.games_per_second = games as f64 / began.elapsed().as_secs_f64().max(1e-6);
        Ok(Measurement {
            responses: responses(&report),
            games,
        })
    }

    /// [`Sampler::measure`] for a long batch. Two pilot batches first find this setup's speed,
    /// which may be far from the last one's.
    pub fn measure_with_pilots(
        &mut self,
        setup: &Setup,
        first_game: u64,
        time_share: f64,
    ) -> Result<Measurement> {
        self.measure(setup, first_game, 0.0)?;
        self.measure(setup, first_game, time_share / PILOT_DIVISOR)?;
        self.measure(setup, first_game, time_share)
    }
}
