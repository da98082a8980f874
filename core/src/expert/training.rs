//! The training loop: a minibatch of self-play games, then one step of Adam, again and again.
//!
//! A minibatch is split into a fixed number of shards, whose gradients are added in order. So the
//! weights come out the same for any number of threads.

use std::time::{Duration, Instant};

use super::Expert;
use super::adam::Adam;
use super::self_play::{GradientBatch, Opponent, SelfPlayWorker, TrainingStep};
use crate::internal::lua::{FromLuaRules, LuaRules};
use crate::internal::parallel::{WorkerPool, blocks, threads_or_cores};
use crate::internal::text::short_number;
use crate::{Error, Fault, Result, phrase};

/// The parts of a minibatch. It is also the most threads that a training can use.
const SHARDS: u64 = 16;
/// A shard is one game at first. It gains a game after every this many games of training, which
/// lowers the gradient's noise as the steps get finer.
const SHARD_GROWTH_INTERVAL: u64 = 50_000;
const MAX_SHARD_GAMES: u64 = 16;
/// The learning rate falls linearly from this to 0.
const INITIAL_LEARNING_RATE: f32 = 0.008;
/// The λ of TD(λ) falls linearly from the first of these to the second.
const INITIAL_LAMBDA: f32 = 0.9;
const FINAL_LAMBDA: f32 = 0.7;
/// If no length is given, training takes this many seconds of processor time.
const DEFAULT_CPU_SECONDS: f64 = 60.0;
/// Threads beyond this many do not shorten that default further.
const MAX_THREADS_SHARING_TIME: usize = 4;
const MAX_SECONDS: f64 = 1e7;
/// Mixed into the seed, so that a batch with the same seed plays none of the training games.
const SEED_SALT: u64 = u64::from_be_bytes(*b"training");

/// How long a training lasts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length {
    /// A minute, shared among up to four threads.
    Usual,
    /// Seconds on the clock.
    Seconds(f64),
    Games(u64),
}

/// The settings of a training.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Training {
    pub length: Length,
    pub seed: u64,
    /// One for each core, if not given.
    pub threads: Option<usize>,
}

impl Training {
    pub fn new(
        seconds: Option<f64>,
        games: Option<u64>,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        threads_or_cores(threads)?;
        let length = match (seconds, games) {
            (None, None) => Length::Usual,
            (Some(seconds), None) => Length::Seconds(check_seconds(seconds)?),
            (None, Some(0)) => return Err(Error::usage("training needs at least one game")),
            (None, Some(games)) => Length::Games(games),
            (Some(_), Some(_)) => {
                return Err(Error::usage("give the seconds or the games, not both"));
            }
        };
        Ok(Self {
            length,
            seed,
            threads,
        })
    }
}

/// Checks a time limit that a user gave.
pub(crate) fn check_seconds(seconds: f64) -> Result<f64> {
    if seconds > 0.0 && seconds <= MAX_SECONDS {
        return Ok(seconds);
    }
    let seconds = short_number(seconds);
    Err(Error::usage(format!(
        "the seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}"
    )))
}

/// Where a training ends.
#[derive(Clone, Copy)]
enum Finish {
    /// At `deadline`, which ends a training of `seconds` in all.
    Time {
        deadline: Instant,
        seconds: f64,
    },
    Games(u64),
}

impl Finish {
    /// `progress` is the share of the training that the expert has had already.
    fn new(length: Length, threads: usize, progress: f64) -> Self {
        let seconds = match length {
            Length::Games(games) => return Self::Games(games),
            Length::Seconds(seconds) => seconds,
            Length::Usual => DEFAULT_CPU_SECONDS / threads.min(MAX_THREADS_SHARING_TIME) as f64,
        };
        let deadline = Instant::now() + Duration::from_secs_f64(seconds * (1.0 - progress));
        Self::Time { deadline, seconds }
    }

    fn deadline(self) -> Option<Instant> {
        match self {
            Self::Time { deadline, .. } => Some(deadline),
            Self::Games(_) => None,
        }
    }

    fn max_games(self) -> u64 {
        match self {
            Self::Time { .. } => u64::MAX,
            Self::Games(games) => games,
        }
    }

    /// The share of the training that is done, from 0 to 1.
    fn progress(self, games_played: u64) -> f64 {
        match self {
            Self::Time { deadline, seconds } => {
                let left = deadline.saturating_duration_since(Instant::now());
                1.0 - left.as_secs_f64() / seconds
            }
            Self::Games(games) => games_played as f64 / games as f64,
        }
    }
}

/// Trains `expert` on from where it stands. If this fails or is stopped, the expert keeps what it
/// has learnt.
///
/// `new_opponent` makes each thread's opponent, or `None` for self-play. `on_progress` is told the
/// share that is done, from 0 to 1.
pub(crate) fn train<H: FromLuaRules>(
    expert: &mut Expert,
    rules: &LuaRules,
    training: &Training,
    new_opponent: &dyn Fn() -> Result<Option<Opponent<H>>>,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let threads = threads_or_cores(training.threads)?.min(SHARDS as usize);
    let model = &mut expert.model;
    let new_worker = |_| Ok(SelfPlayWorker::new(H::open(rules)?, new_opponent()?, model));
    let workers: Result<Vec<_>> = (0..threads).map(new_worker).collect();
    let mut workers = workers.map_err(note_training)?;
    let mut pool = WorkerPool::default();
    let mut adam = Adam::new(&model.weights);
    let finish = Finish::new(training.length, threads, expert.progress);

    while expert.progress < 1.0 {
        let remaining = 1.0 - expert.progress as f32;
        let step = TrainingStep {
            model,
            seed: training.seed ^ SEED_SALT,
            lambda: INITIAL_LAMBDA * remaining + FINAL_LAMBDA * (1.0 - remaining),
            deadline: finish.deadline(),
        };
        let shard_games = (1 + model.games / SHARD_GROWTH_INTERVAL).min(MAX_SHARD_GAMES);
        let end = finish.max_games().min(model.games + shard_games * SHARDS);
        let shards = blocks(model.games..end, shard_games);

        let mut minibatch = GradientBatch::new(model);
        let add = |shard| {
            minibatch.add(shard);
            Ok(())
        };
        pool.map_ordered(
            &mut workers,
            shards,
            |worker, numbers| worker.play(step, numbers),
            add,
        )
        .map_err(note_training)?;

        adam.step(
            &mut model.weights,
            &minibatch.gradient,
            INITIAL_LEARNING_RATE * remaining,
        );
        model.opponent_model.update(&minibatch.sealed_answers);
        model.games += minibatch.games;
        expert.progress = finish.progress(model.games);
        on_progress(expert.progress);
    }
    Ok(())
}

/// A training game cannot be replayed, so a script's error says how to find a game that can.
fn note_training(error: Error) -> Error {
    if error.fault() != Fault::Script {
        return error;
    }
    error.noting(phrase!(
        "while the expert was training; `europoly check` finds a game to replay"
    ))
}
