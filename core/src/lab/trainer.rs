//! `train`: training an expert, and then testing it on fresh games.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::outcome::rate_from_twelfths;
use super::{Batch, Experiment, Tally, tally};
use crate::internal::agent::{Agent, AgentKind, Bot, Lookup, find_expert};
use crate::internal::expert::{
    Assessment, Expert, Opponent, Training, assess, serialize_verdict, train,
};
use crate::internal::game::{Options, Setup};
use crate::internal::lua::{FromLuaRules, with_house_rules};
use crate::internal::playout::Seating;
use crate::internal::statistics::Rate;
use crate::{Error, Fault, Result};

/// A training that fails sooner than this is not kept: its rule is simply to be mended.
const MIN_GAMES_AFTER_AN_ERROR: u64 = 1000;
/// The most games in the test against one bot.
const MAX_TEST_GAMES: u64 = 20_000;
/// Where games are slow, the test against one bot takes about this share of the training's time.
const TEST_TIME_SHARE: f64 = 0.1;
const MIN_TEST_TIME: Duration = Duration::from_secs(1);
/// Each batch of a test doubles the games so far. So none begins once this share of the test's time
/// has passed.
const LAST_BATCH_AT: f64 = 0.7;

/// Holds an expert while it is trained. What has been learnt is kept if the training fails or
/// stops.
pub struct Trainer {
    /// It has the opponent, or else `buyer`, in every seat.
    setup: Setup,
    /// With no opponent, the expert plays itself.
    opponent: Option<Agent>,
    training: Training,
    expert: Expert,
    /// The games that the expert had learnt from before this training.
    earlier_games: u64,
    /// What differs from the settings of the expert that it goes on from.
    start_warning: Option<Error>,
    training_time: Duration,
}

/// The object that `train --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TrainingReport {
    pub games: u64,
    pub seconds: f64,
    pub seed: u64,
    pub players: usize,
    pub file: Option<PathBuf>,
    pub results: Vec<TestResult>,
    /// How many of the games the expert had learnt from before this training.
    pub earlier_games: u64,
    #[serde(serialize_with = "serialize_verdict")]
    pub verdict: Option<Assessment>,
}

/// The expert's win rate with one bot in all the other seats.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestResult {
    pub against: String,
    pub games: u64,
    #[serde(flatten)]
    pub rate: Rate,
}

impl Trainer {
    /// The options' players give only the number of seats.
    pub fn new(options: &Options, mut training: Training, opponent: Option<Agent>) -> Result<Self> {
        // A policy is the user's own code, which need not be safe on another thread.
        if opponent
            .as_ref()
            .is_some_and(|agent| agent.as_policy().is_some())
        {
            training.threads = Some(1);
        }
        let seated = opponent.clone().unwrap_or(Agent::BUYER);
        let setup = Setup::new(&options.with_players(vec![seated.clone(); options.players.len()]))?;
        // A setup accepts a person. Making the bot now refuses one before any training is done.
        Bot::new(&seated, &setup.rulebook)?;
        let expert = Expert::untrained(&setup.rulebook, training.seed, opponent.is_some());
        Ok(Self {
            setup,
            opponent,
            training,
            expert,
            earlier_games: 0,
            start_warning: None,
            training_time: Duration::ZERO,
        })
    }

    /// Goes on from what the expert `start` has learnt. `expert` must have been trained already.
    pub fn starting_from(mut self, start: &Agent) -> Result<Self> {
        let rulebook = &self.setup.rulebook;
        start.require_expert()?;
        self.start_warning = start.check_fit(rulebook)?;
        let start = find_expert(slice::from_ref(start), rulebook, Lookup::Cached)?;
        self.expert = start.restarted(rulebook, self.training.seed, self.opponent.is_some());
        self.earlier_games = start.games();
        Ok(self)
    }

    pub fn warnings(&self) -> Vec<Error> {
        let of_setup = self.setup.warnings().iter();
        of_setup.chain(&self.start_warning).cloned().collect()
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn expert(&self) -> &Expert {
        &self.expert
    }

    /// `on_progress` is told the share that is done, from 0 to 1.
    pub fn train(&mut self, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        with_house_rules!(self.setup.rulebook.has_scripts(), H => self.train_under::<H>(on_progress))
    }

    fn train_under<H: FromLuaRules>(&mut self, on_progress: &mut dyn FnMut(f64)) -> Result<()> {
        let rulebook = &self.setup.rulebook;
        let new_opponent = || {
            let Some(agent) = &self.opponent else {
                return Ok(None);
            };
            let bot = Bot::new(agent, rulebook)?;
            let opponent: Opponent<H> = Box::new(move |house, run| bot.decide(house, run));
            Ok(Some(opponent))
        };
        let began = Instant::now();
        let trained = train(
            &mut self.expert,
            rulebook,
            &self.training,
            &new_opponent,
            on_progress,
        );
        self.training_time = began.elapsed();
        let record = trained?;
        if self.new_games() == 0 {
            return Err(Error::usage(
                "no game ended in that time, so nothing was learnt; give it more seconds",
            ));
        }
        assess::<H>(
            &mut self.expert,
            record,
            rulebook,
            &self.training,
            on_progress,
        )
    }

    fn new_games(&self) -> u64 {
        self.expert.games() - self.earlier_games
    }

    /// Whether a training that ended with `trained` has left anything worth keeping.
    pub fn has_learnt(&self, trained: &Result<()>) -> bool {
        match trained {
            Ok(()) => true,
            Err(error) if error.fault() == Fault::Interrupted => self.new_games() > 0,
            Err(_) => self.new_games() >= MIN_GAMES_AFTER_AN_ERROR,
        }
    }

    /// Plays the expert against `buyer`, `shrewd` and its opponent in training, from every seat.
    /// `file` is where it was saved, for the report.
    pub fn test(&self, file: Option<&Path>) -> Result<TrainingReport> {
        let mut rivals = vec![Agent::BUYER, Agent::SHREWD];
        if let Some(opponent) = &self.opponent
            && !matches!(opponent.kind, AgentKind::Buyer | AgentKind::Shrewd)
        {
            rivals.push(opponent.clone());
        }
        Ok(TrainingReport {
            games: self.expert.games(),
            seconds: self.training_time.as_secs_f64(),
            seed: self.training.seed,
            players: self.setup.players().len(),
            file: file.map(PathBuf::from),
            results: rivals
                .iter()
                .map(|rival| self.test_against(rival))
                .collect::<Result<_>>()?,
            earlier_games: self.earlier_games,
            verdict: self.expert.assessment().cloned(),
        })
    }

    fn test_against(&self, rival: &Agent) -> Result<TestResult> {
        if let (AgentKind::Shrewd, Some(verdict)) = (&rival.kind, self.expert.assessment()) {
            return Ok(TestResult {
                against: rival.name(),
                games: verdict.shrewd.games,
                rate: verdict.shrewd.rate(),
            });
        }
        let mut players = vec![rival.clone(); self.setup.players().len()];
        players[0] = Agent::expert(Arc::new(self.expert.clone()), None);
        let setup = self.setup.with_players(players)?;
        let time_limit = self
            .training_time
            .mul_f64(TEST_TIME_SHARE)
            .max(MIN_TEST_TIME);

        let from_every_seat = setup.players().len() as u64;
        let began = Instant::now();
        let mut total = Tally::default();
        loop {
            let games = total
                .games
                .max(from_every_seat)
                .min(MAX_TEST_GAMES - total.games);
            let batch = Batch::new(self.training.seed, games)
                .starting_at(total.games)
                .on_threads(self.training.threads);
            let experiment = Experiment::new(batch).with_seating(Seating::Rotating);
            total.merge(tally(&setup, &experiment, &mut |_| Ok(()))?);
            if total.games == MAX_TEST_GAMES || began.elapsed() >= time_limit.mul_f64(LAST_BATCH_AT)
            {
                break;
            }
        }
        Ok(TestResult {
            against: rival.name(),
            games: total.games,
            rate: rate_from_twelfths(total.twelfths_of_player(0), total.games),
        })
    }
}
