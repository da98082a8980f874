//! Training: batch after batch of games, each followed by one step of the weights.
//!
//! A batch is a fixed number of lessons, which are added up in order, so the result is the same for
//! any threads.

use std::time::{Duration, Instant};

use super::lesson::{Class, Lesson, Pupil};
use crate::bots::{Bot, Expert, Mind, Network, Optimiser};
use crate::engine::Plain;
use crate::lua::{FromLuaRules, Rulebook, Vm};
use crate::parallel::{WorkerPool, threads_or_cores};
use crate::{Error, Fault, Result, phrase};

const LESSONS: u64 = 16;
/// A lesson is one game at first, and one more after each so many, since later steps are finer and
/// need less noise.
const GROWTH: u64 = 50_000;
const LARGEST_LESSON: u64 = 16;
/// The rate falls evenly to nothing, and λ from the first of these to the second.
const FIRST_RATE: f32 = 0.008;
const LAMBDAS: [f32; 2] = [0.9, 0.7];
/// Unless a length is given, the threads share a minute, but take at least a quarter of one.
const SHARED_SECONDS: f64 = 60.0;
const MAX_SECONDS: f64 = 1e7;
/// Makes the seed of the training games, so that a batch of the same seed has none of them.
const APART: u64 = 0x7472_6169_6e69_6e67;

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length {
    Usual,
    /// On the clock.
    Seconds(f64),
    Games(u64),
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Training {
    pub length: Length,
    pub seed: u64,
    /// One for each core, if not given.
    pub threads: Option<usize>,
}

/// How long any work on the clock may be given.
pub(crate) fn check_seconds(seconds: f64) -> Result<f64> {
    match seconds > 0.0 && seconds <= MAX_SECONDS {
        true => Ok(seconds),
        false => Err(Error::usage(format!(
            "the seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}"
        ))),
    }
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
            (None, Some(games @ 1..)) => Length::Games(games),
            (None, Some(_)) => return Err(Error::usage("training needs at least one game")),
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

impl Expert {
    /// One that has yet to play.
    pub(crate) fn new(rulebook: &Rulebook, seed: u64, has_opponents: bool) -> Self {
        Self {
            mind: Mind::new(&rulebook.ruleset, seed, has_opponents),
            fingerprint: rulebook.fingerprint().clone(),
            done: 0.0,
        }
    }
}

/// Trains on from where the expert stands. If this fails or is stopped, the expert keeps what it
/// has learnt. `against` makes a thread's opponent, and `progress` is told how much is done, from 0
/// to 1.
pub(crate) fn train(
    expert: &mut Expert,
    rulebook: &Rulebook,
    training: &Training,
    against: &dyn Fn() -> Result<Option<Bot>>,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let trained = match rulebook.scripts.is_empty() {
        true => train_under::<Plain>(expert, rulebook, training, against, progress),
        false => train_under::<Vm>(expert, rulebook, training, against, progress),
    };
    trained.map_err(|error| match error.fault() {
        Fault::Script => error.noting(phrase!(
            "while the expert was training; `europoly check` finds a game to replay"
        )),
        _ => error,
    })
}

fn train_under<H: FromLuaRules>(
    Expert { mind, done, .. }: &mut Expert,
    rulebook: &Rulebook,
    training: &Training,
    against: &dyn Fn() -> Result<Option<Bot>>,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let threads = threads_or_cores(training.threads)?.min(LESSONS as usize);
    let pupil = |_| Ok(Pupil::new(H::open(rulebook)?, against()?, mind));
    let mut pupils = (0..threads).map(pupil).collect::<Result<Vec<_>>>()?;
    let mut crew = WorkerPool::default();
    let mut optimiser = Optimiser::new(mind.network.rows());
    let (seconds, last_game) = match training.length {
        Length::Usual => (Some(SHARED_SECONDS / threads.min(4) as f64), u64::MAX),
        Length::Seconds(seconds) => (Some(seconds), u64::MAX),
        Length::Games(games) => (None, games),
    };
    let deadline =
        seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds * (1.0 - *done)));
    while *done < 1.0 {
        let size = (1 + mind.games / GROWTH).min(LARGEST_LESSON);
        let end = last_game.min(mind.games + size * LESSONS);
        let lessons = (mind.games..end)
            .step_by(size as usize)
            .map(|first| first..end.min(first + size));
        let left = 1.0 - *done as f32;
        let lambda = LAMBDAS[0] * left + LAMBDAS[1] * (1.0 - left);
        let class = Class {
            mind,
            seed: training.seed ^ APART,
            lambda,
            deadline,
        };
        let mut sum = Lesson {
            gradient: Network::zeros(mind.network.rows()),
            habits: Vec::new(),
            games: 0,
        };
        let absorb = |mut lesson: Lesson| {
            sum.gradient.add(&lesson.gradient);
            sum.habits.append(&mut lesson.habits);
            sum.games += lesson.games;
            Ok(())
        };
        crew.map_ordered(
            &mut pupils,
            lessons,
            |pupil, games| pupil.attend(class, games),
            absorb,
        )?;
        optimiser.step(&mut mind.network, &sum.gradient, FIRST_RATE * left);
        mind.habits.learn(&sum.habits);
        mind.games += sum.games;
        *done = match deadline.zip(seconds) {
            Some((deadline, seconds)) => {
                1.0 - deadline
                    .saturating_duration_since(Instant::now())
                    .as_secs_f64()
                    / seconds
            }
            None => mind.games as f64 / last_game as f64,
        };
        progress(*done);
    }
    Ok(())
}
