//! A trust-region search.
//!
//! Each stage plays short trials at random points near its centre, and fits the surrogate to all
//! trials so far. Simulated annealing then finds the best point of the surrogate within the region.
//! That point is the next centre, and the region's radius shrinks.

use super::Objective;
use super::objective::Responses;
use super::parameter::{Assignment, SearchSpace};
use super::sampler::{MAX_GAMES, Measurement, Sampler};
use super::surrogate::{Surrogate, Trial};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::game::Setup;
use crate::internal::interrupt;

const STAGES: usize = 8;
/// The share of the budget for measuring one centre.
const CENTRE_SHARE: f64 = 0.03;
/// The share of the budget for all the other trials of one stage.
const TRIALS_SHARE: f64 = 0.075;
/// A radius is a share of each parameter's whole range.
const INITIAL_RADIUS: f64 = 0.35;
const RADIUS_DECAY: f64 = 0.7;
/// The weight in the loss of the distance from the original settings (regularisation).
const DISTANCE_PENALTY: f64 = 0.1;
const ANNEALING_STEPS: usize = 20_000;
/// The temperature falls linearly from this to 0.
const INITIAL_TEMPERATURE: f64 = 0.3 * DISTANCE_PENALTY;
/// One step of annealing changes up to this many parameters.
const MAX_PARAMETERS_PER_STEP: usize = 3;

/// For each parameter, the indices that lie in the trust region.
type Region = Vec<Vec<usize>>;

pub(super) struct TrustRegionSearch<'a> {
    space: &'a SearchSpace,
    objectives: &'a [Objective],
    sampler: &'a mut Sampler,
    stream: Stream,
    trials: Vec<Trial>,
}

impl<'a> TrustRegionSearch<'a> {
    pub fn new(
        space: &'a SearchSpace,
        objectives: &'a [Objective],
        sampler: &'a mut Sampler,
    ) -> Self {
        let stream = Stream::new(sampler.experiment.batch.seed);
        Self {
            space,
            objectives,
            sampler,
            stream,
            trials: Vec::new(),
        }
    }

    /// Returns the centre with the lowest measured loss. After each short trial, `on_trial` is told
    /// the share of the budget that is spent.
    pub fn run(mut self, on_trial: &mut dyn FnMut(f64)) -> Result<Assignment> {
        let parameters = &self.space.parameters;
        let mut centre: Assignment = parameters.iter().map(|parameter| parameter.start).collect();
        let mut best = centre.clone();
        let mut best_loss = self.try_centre(&centre)?;
        let mut radius = INITIAL_RADIUS;
        for stage in 0..STAGES {
            let neighbourhoods = parameters.iter().zip(&centre);
            let region: Region = neighbourhoods
                .map(|(parameter, &index)| parameter.neighbourhood(index, radius))
                .collect();
            self.explore(&region, on_trial)?;

            let surrogate = Surrogate::fit(parameters, &centre, &self.trials, radius);
            centre = self.anneal(&surrogate, &centre, &region, Stream::new(stage as u64));
            interrupt::poll()?;
            radius *= RADIUS_DECAY;

            let loss = self.try_centre(&centre)?;
            if loss < best_loss {
                best = centre.clone();
                best_loss = loss;
            }
        }
        Ok(best)
    }

    /// Measures `setup` as carefully as a centre, on games of the search.
    pub fn measure_carefully(&mut self, setup: &Setup) -> Result<Measurement> {
        let first_game = self.random_first_game();
        self.sampler
            .measure_with_pilots(setup, first_game, CENTRE_SHARE)
    }

    /// The search's games have numbers far beyond those of the confirmation, which begin at 0.
    fn random_first_game(&mut self) -> u64 {
        (1 + self.stream.below(1 << 22) as u64) * MAX_GAMES
    }

    /// Plays a long trial at `centre`, and returns its loss.
    fn try_centre(&mut self, centre: &[usize]) -> Result<f64> {
        let Measurement {
            responses, report, ..
        } = self.measure_carefully(&self.space.setup_at(centre)?)?;
        self.trials.push(Trial {
            assignment: centre.to_vec(),
            responses,
            games: report.games,
        });
        Ok(self.loss(centre, &responses))
    }

    /// Plays short trials at random points of `region`, for one stage's share of the budget.
    fn explore(&mut self, region: &Region, on_trial: &mut dyn FnMut(f64)) -> Result<()> {
        // The more parameters the surrogate has, the more trials it needs.
        let planned_trials = 12 + 6 * region.len();
        let end = self.sampler.spent() + TRIALS_SHARE;
        while self.sampler.spent() < end {
            let assignment: Assignment = region
                .iter()
                .map(|indices| pick(indices, &mut self.stream))
                .collect();
            let setup = self.space.setup_at(&assignment)?;
            let first_game = self.random_first_game();
            let Measurement {
                responses, report, ..
            } = self
                .sampler
                .measure(&setup, first_game, TRIALS_SHARE / planned_trials as f64)?;
            self.trials.push(Trial {
                assignment,
                responses,
                games: report.games,
            });
            on_trial(self.sampler.spent());
        }
        Ok(())
    }

    /// What the search minimises: the objectives' shortfalls, plus the distance from the original.
    fn loss(&self, assignment: &[usize], responses: &Responses) -> f64 {
        let players = self.space.options.players.len();
        let shortfalls = self
            .objectives
            .iter()
            .map(|objective| objective.shortfall(objective.value(responses, players)));
        let misses: f64 = shortfalls.map(robust_square).sum();
        let parameters = self.space.parameters.iter().zip(assignment);
        let distance: f64 = parameters
            .map(|(parameter, &index)| parameter.distance_from_start(index))
            .sum();
        misses + DISTANCE_PENALTY * distance
    }

    /// The point of `region` with the lowest predicted loss, by simulated annealing from `centre`.
    fn anneal(
        &self,
        surrogate: &Surrogate,
        centre: &[usize],
        region: &Region,
        mut stream: Stream,
    ) -> Assignment {
        let predicted_loss =
            |assignment: &[usize]| self.loss(assignment, &surrogate.predict(assignment));
        let mut current = centre.to_vec();
        let mut current_loss = predicted_loss(centre);
        let mut best = current.clone();
        let mut best_loss = current_loss;
        for step in 0..ANNEALING_STEPS {
            let mut candidate = current.clone();
            for _ in 0..=stream.below(MAX_PARAMETERS_PER_STEP) {
                let parameter = stream.below(region.len());
                candidate[parameter] = pick(&region[parameter], &mut stream);
            }
            let loss = predicted_loss(&candidate);

            // The Metropolis rule: a rise in the loss is accepted with probability exp(-rise / T).
            let temperature = INITIAL_TEMPERATURE * (1.0 - step as f64 / ANNEALING_STEPS as f64);
            let acceptable_rise = -temperature * stream.fraction().ln();
            if loss < current_loss + acceptable_rise {
                current = candidate;
                current_loss = loss;
            }
            if current_loss < best_loss {
                best = current.clone();
                best_loss = current_loss;
            }
        }
        best
    }
}

fn pick(indices: &[usize], stream: &mut Stream) -> usize {
    indices[stream.below(indices.len())]
}

/// The square up to 1, and only logarithmic beyond. So an objective that is far out of reach cannot
/// justify large changes by small gains.
fn robust_square(x: f64) -> f64 {
    if x < 1.0 { x * x } else { 1.0 + 2.0 * x.ln() }
}
