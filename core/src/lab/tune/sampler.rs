//! Playing batches that take a given share of the tuning's budget.

use std::time::{Duration, Instant};

use super::objective::{Responses, responses};
use crate::internal::expert::check_seconds;
use crate::internal::game::Setup;
use crate::internal::lab::{Batch, Experiment, Outcome, Report, simulate};
use crate::internal::statistics::Mean;
use crate::{Error, Result};

const MIN_GAMES: u64 = 12;
/// The search numbers its batches' games this far apart.
pub(super) const MAX_GAMES: u64 = 1 << 40;
/// A pilot batch, which only measures the speed, is this many times shorter than the real one.
const PILOT_DIVISOR: f64 = 20.0;

/// How much a whole tuning may play.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum TuningBudget {
    /// On the clock.
    Time(Duration),
    /// With a seed, this gives the same result on any machine.
    Games(u64),
}

impl TuningBudget {
    const DEFAULT_SECONDS: f64 = 20.0;

    pub fn new(seconds: Option<f64>, games: Option<u64>) -> Result<Self> {
        match (seconds, games) {
            (Some(_), Some(_)) => Err(Error::usage("give the seconds or the games, not both")),
            (None, Some(games @ 1..=MAX_GAMES)) => Ok(Self::Games(games)),
            (None, Some(games)) => Err(Error::usage(format!(
                "tuning takes 1 to {MAX_GAMES} games, not {games}"
            ))),
            (seconds, None) => {
                let seconds = check_seconds(seconds.unwrap_or(Self::DEFAULT_SECONDS))?;
                Ok(Self::Time(Duration::from_secs_f64(seconds)))
            }
        }
    }
}

/// What one batch showed.
pub(super) struct Measurement {
    pub responses: Responses,
    pub report: Report,
    pub lead_changes: Mean,
}

pub(super) struct Sampler {
    /// Its batch gives the seed and the threads.
    pub experiment: Experiment,
    budget: TuningBudget,
    began: Instant,
    games_played: u64,
    /// The speed of the last batch, from which the size of the next is worked out.
    games_per_second: f64,
}

impl Sampler {
    pub fn new(experiment: Experiment, budget: TuningBudget) -> Self {
        Self {
            experiment,
            budget,
            began: Instant::now(),
            games_played: 0,
            games_per_second: 0.0,
        }
    }

    /// The share of the budget that has been used.
    pub fn spent(&self) -> f64 {
        match self.budget {
            TuningBudget::Time(total) => {
                self.began.elapsed().as_secs_f64() / total.as_secs_f64().max(1e-9)
            }
            TuningBudget::Games(total) => self.games_played as f64 / total as f64,
        }
    }

    /// Plays games from `first_game` on, for about `share` of the budget.
    pub fn measure(&mut self, setup: &Setup, first_game: u64, share: f64) -> Result<Measurement> {
        let all_games = match self.budget {
            TuningBudget::Time(total) => self.games_per_second * total.as_secs_f64(),
            TuningBudget::Games(total) => total as f64,
        };
        let games = ((share * all_games) as u64).max(MIN_GAMES);
        let batch = Batch {
            first_game,
            games,
            ..self.experiment.batch
        };

        let began = Instant::now();
        let mut lead_changes = Mean::default();
        let mut count_lead_changes = |outcomes: &[Outcome]| {
            for lead in outcomes.iter().filter_map(|outcome| outcome.lead) {
                lead_changes.add(lead.lead_changes.into());
            }
            Ok(())
        };
        let experiment = Experiment {
            batch,
            ..self.experiment
        };
        let report = simulate(setup, &experiment, &mut count_lead_changes)?;
        self.games_played += games;
        self.games_per_second = games as f64 / began.elapsed().as_secs_f64().max(1e-6);
        Ok(Measurement {
            responses: responses(&report),
            report,
            lead_changes,
        })
    }

    /// [`Sampler::measure`] for a long batch. On the clock, two pilot batches first find this
    /// setup's speed, which may be far from the last one's.
    pub fn measure_with_pilots(
        &mut self,
        setup: &Setup,
        first_game: u64,
        share: f64,
    ) -> Result<Measurement> {
        if let TuningBudget::Time(_) = self.budget {
            self.measure(setup, first_game, 0.0)?;
            self.measure(setup, first_game, share / PILOT_DIVISOR)?;
        }
        self.measure(setup, first_game, share)
    }
}
