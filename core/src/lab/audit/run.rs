//! The experiments of an audit, each within its share of the time.

use std::time::{Duration, Instant};

use super::findings::{Baseline, Cost, DecisionCounts, Finding};
use crate::Result;
use crate::internal::agent::{Agent, DecisionKind};
use crate::internal::game::Setup;
use crate::internal::lab::runner::Runner;
use crate::internal::lab::worker::Block;
use crate::internal::lab::{Batch, Experiment, Outcome, VarianceReduction};
use crate::internal::statistics::{FixedPointMean, Rate};

/// If the games are not given, a stage ends at this many, or when it has had its share of the time.
const DEFAULT_GAMES: u64 = 20_000;
const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// The most deals between two looks at the clock.
const MAX_DEALS_PER_LOOK: u64 = 1024;
/// The ladder plays deals from here on, so none of them helped to choose the constant player.
const FIRST_LADDER_DEAL: u64 = 1 << 62;

/// The mean of some measure over the deals of a contest.
struct ContestMean {
    value: f64,
    interval: [f64; 2],
    games: u64,
}

/// An audit under way.
pub(super) struct AuditRun<'a> {
    /// It has the expert in every seat.
    pub setup: &'a Setup,
    pub games: Option<u64>,
    pub seed: u64,
    pub threads: usize,
    pub max_stages: usize,
    pub stages_done: usize,
    pub on_progress: &'a mut dyn FnMut(f64),
}

impl AuditRun<'_> {
    /// Counts the decisions in games between experts. Returns the number of games, and a finding
    /// for each of `kinds`.
    pub fn survey(&mut self, kinds: &[DecisionKind]) -> Result<(u64, Vec<Finding>)> {
        let experiment = Experiment {
            survey: true,
            ..self.experiment(0)
        };
        let mut counts: Vec<DecisionCounts> = kinds.iter().map(DecisionCounts::new).collect();
        let games = self.play_stage(self.setup, &experiment, |block| {
            for sample in &block.decisions {
                counts[sample.kind].add(sample);
            }
        })?;
        let findings = kinds
            .iter()
            .zip(counts)
            .map(|(kind, counts)| counts.to_finding(kind, games));
        Ok((games, findings.collect()))
    }

    /// How far `agent` falls below an equal share of the wins, with experts in the other seats.
    pub fn cost_among_experts(&mut self, agent: Agent) -> Result<Cost> {
        let shortfall = |deal: &[Outcome]| equal_share(deal) - first_players_share(deal);
        let mean = self.contest(agent, self.expert(), 0, shortfall)?;
        // A player who never wins loses an equal share, and one who always wins gains the rest.
        let most = 1.0 / self.setup.players().len() as f64;
        Ok(Cost {
            value: mean.value.clamp(most - 1.0, most),
            interval: mean.interval.map(|end| end.clamp(most - 1.0, most)),
            games: mean.games,
        })
    }

    /// The expert's win rate with `agent` in the other seats.
    pub fn expert_against(&mut self, agent: Agent) -> Result<Baseline> {
        let mean = self.contest(self.expert(), agent, FIRST_LADDER_DEAL, first_players_share)?;
        let rate = Rate {
            win_rate: mean.value,
            interval: mean.interval.map(|end| end.clamp(0.0, 1.0)),
        };
        Ok(Baseline {
            rate,
            games: mean.games,
        })
    }

    fn expert(&self) -> Agent {
        self.setup.players()[0].clone()
    }

    fn experiment(&self, first_deal: u64) -> Experiment {
        let batch = Batch::new(self.seed, self.games.unwrap_or(DEFAULT_GAMES));
        Experiment::new(batch.starting_at(first_deal).on_threads(Some(self.threads)))
    }

    /// Plays duplicate deals of `first` against `others`, and takes the mean of `measure` over
    /// them.
    fn contest(
        &mut self,
        first: Agent,
        others: Agent,
        first_deal: u64,
        measure: fn(&[Outcome]) -> f64,
    ) -> Result<ContestMean> {
        let seats = self.setup.players().len();
        let mut players = vec![others; seats];
        players[0] = first;
        let setup = self.setup.with_players_unchecked(players);
        let variance = VarianceReduction {
            duplicate: true,
            luck: false,
        };
        let experiment = self
            .experiment(first_deal)
            .with_variance_reduction(variance);

        let mut mean = FixedPointMean::default();
        let deals = self.play_stage(&setup, &experiment, |block| {
            for deal in block.outcomes.chunks(seats) {
                mean.add(measure(deal));
            }
        })?;

        let games = deals * seats as u64;
        Ok(ContestMean {
            value: mean.value(),
            interval: mean.interval_over_games(games),
            games,
        })
    }

    /// Plays `experiment` until its games or its time run out. Returns the number of deals played.
    fn play_stage(
        &mut self,
        setup: &Setup,
        experiment: &Experiment,
        mut on_block: impl FnMut(Block),
    ) -> Result<u64> {
        let time_limit = self
            .games
            .is_none()
            .then(|| DEFAULT_TIME / self.max_stages as u32);
        let Batch {
            first_game,
            games: wanted,
            ..
        } = experiment.deal_batch(setup.players().len());
        let mut runner = Runner::new(experiment, &[setup])?;

        let began = Instant::now();
        let mut played = 0;
        let mut share_done = 0.0;
        while share_done < 1.0 {
            // Each step adds a quarter to the deals, so the time limit is overrun by about a
            // quarter.
            let step = (played / 4).clamp(runner.threads() as u64, MAX_DEALS_PER_LOOK);
            let end = wanted.min(played + step);
            runner.play(first_game + played..first_game + end, &mut |block| {
                on_block(block);
                Ok(())
            })?;
            played = end;

            let share_of_time =
                time_limit.map_or(0.0, |limit| began.elapsed().div_duration_f64(limit));
            share_done = share_of_time.max(played as f64 / wanted as f64).min(1.0);
            (self.on_progress)((self.stages_done as f64 + share_done) / self.max_stages as f64);
        }
        self.stages_done += 1;
        Ok(played)
    }
}

/// The first player's mean share of the win, over the games of a duplicate deal.
fn first_players_share(deal: &[Outcome]) -> f64 {
    let wins: f64 = deal
        .iter()
        .map(|game| game.win(game.lineup.first_seat()))
        .sum();
    wins / deal.len() as f64
}

/// What that share would be among equal players. A duplicate deal has one game for each seat.
fn equal_share(deal: &[Outcome]) -> f64 {
    let games_won = deal.iter().filter(|game| !game.winners.is_empty()).count();
    let seats = deal.len() as f64;
    games_won as f64 / seats / seats
}
