//! The training loop: a minibatch of self-play games, then steps of Adam, again and again.
//!
//! Quick games give one step for each minibatch. Slow games go into a replay buffer, and give as
//! many steps as their searches have paid for.

use super::adam::Adam;
use super::budget::TrainingClock;
use super::checkpoints::Checkpoints;
use super::crew::{REPLAY_SHARD_POSITIONS, REPLAY_SHARDS, SHARDS, TrainingCrew};
use super::model::Model;
use super::replay::ReplayBuffer;
use super::self_play::{Opponent, SelfPlayWorker, TrainingStep};
use super::weights::Weights;
use super::{Expert, Training};
use crate::internal::engine::HouseRules;
use crate::internal::lua::{FromLuaRules, LuaRules};
use crate::internal::parallel::{WorkerPool, threads_or_cores};
use crate::{Error, Fault, Result, phrase};

/// The learning rate falls linearly from this to 0.
const INITIAL_LEARNING_RATE: f32 = 0.008;
/// The λ of TD(λ) falls linearly from the first of these to the second.
const INITIAL_LAMBDA: f32 = 0.9;
const FINAL_LAMBDA: f32 = 0.7;
/// The weights of single objects and squares are many, and a few games would fill them
/// with noise. Their share of the learning rate begins at the first of these, and has risen halfway
/// to 1 after the second's number of games.
const LEAST_PARTICULAR_SHARE: f32 = 0.05;
const PARTICULAR_HALF_GAMES: f32 = 12_000.0;

/// Games are replayed if their searches take more nodes than this for each turn.
const NODES_PER_TURN_TO_REPLAY: u64 = 2;
/// One position is replayed for every this many nodes of those searches. More would learn the games
/// by heart.
const NODES_PER_REPLAY: u64 = 5;
/// Replay takes many more steps, so each is this much smaller.
const REPLAY_RATE_SHARE: f32 = 0.25;

/// The share of the progress bar that is training. The rest is the assessment.
pub(super) const TRAINING_SHARE: f64 = 0.85;
/// Mixed into the seed, so that a batch with the same seed plays none of the training games.
const SEED_SALT: u64 = u64::from_be_bytes(*b"training");

/// What the assessment needs to know of a training.
pub(crate) struct TrainingRecord {
    /// The model after about half of its games.
    pub(super) earlier_self: Model,
    /// The turns and the search nodes of all the games.
    pub(super) work: u64,
}

/// The settings that change as a training goes on.
#[derive(Clone, Copy)]
struct LearningSchedule {
    rate: f32,
    /// The share of that rate for the weights of single objects and squares.
    particular_share: f32,
    lambda: f32,
}

impl LearningSchedule {
    /// `remaining` falls from 1 to 0.
    fn at(remaining: f32, games: u64) -> Self {
        let experience = games as f32 / (games as f32 + PARTICULAR_HALF_GAMES);
        Self {
            rate: INITIAL_LEARNING_RATE * remaining,
            particular_share: LEAST_PARTICULAR_SHARE + (1.0 - LEAST_PARTICULAR_SHARE) * experience,
            lambda: INITIAL_LAMBDA * remaining + FINAL_LAMBDA * (1.0 - remaining),
        }
    }
}

/// A training under way.
struct TrainingRun<H: HouseRules> {
    crew: TrainingCrew<H>,
    adam: Adam,
    buffer: ReplayBuffer,
    seed: u64,
    /// Of all its games so far.
    turns: u64,
    nodes: u64,
    replay_steps: u64,
    /// The nodes that have been spent on those steps.
    replayed_nodes: u64,
}

impl<H: HouseRules> TrainingRun<H> {
    /// Plays one minibatch, of games before the number `end`, and learns from it.
    fn advance(&mut self, model: &mut Model, schedule: LearningSchedule, end: u64) -> Result<()> {
        let keeps_games = self.nodes > NODES_PER_TURN_TO_REPLAY * self.turns;
        let step = TrainingStep {
            model,
            seed: self.seed,
            lambda: schedule.lambda,
            keeps_games,
            cutoff: self.crew.clock.cutoff(),
        };
        let minibatch = self.crew.play_minibatch(step, end).map_err(note_training)?;
        self.turns += minibatch.turns;
        self.nodes += minibatch.nodes;
        model.games += minibatch.games;
        model.opponent_model.update(&minibatch.sealed_answers);

        if !keeps_games {
            self.replayed_nodes = self.nodes;
            self.adam.step(
                &mut model.weights,
                &minibatch.gradient,
                schedule.rate,
                schedule.particular_share,
            );
            return Ok(());
        }
        for trajectory in minibatch.trajectories {
            self.buffer.add(trajectory);
        }
        self.replay(&mut model.weights, schedule)
    }

    /// Takes as many steps as the searches so far have paid for.
    fn replay(&mut self, weights: &mut Weights, schedule: LearningSchedule) -> Result<()> {
        while self.replayed_nodes < self.nodes && !self.buffer.is_empty() {
            self.replay_steps += 1;
            self.replayed_nodes += REPLAY_SHARDS * REPLAY_SHARD_POSITIONS * NODES_PER_REPLAY;
            let seed = self.seed.wrapping_add(self.replay_steps);
            let gradient =
                self.crew
                    .replay_gradient(&self.buffer, weights, schedule.lambda, seed)?;
            self.adam.step(
                weights,
                &gradient,
                schedule.rate * REPLAY_RATE_SHARE,
                schedule.particular_share,
            );
        }
        Ok(())
    }
}

/// Trains `expert` on from where it stands. If this fails or is stopped, the expert keeps what it
/// has learnt.
///
/// `new_opponent` makes each thread's opponent, or `None` for self-play. `on_progress` is told the
/// share that is done, from 0 to [`TRAINING_SHARE`].
pub(crate) fn train<H: FromLuaRules>(
    expert: &mut Expert,
    rules: &LuaRules,
    training: &Training,
    new_opponent: &dyn Fn() -> Result<Option<Opponent<H>>>,
    on_progress: &mut dyn FnMut(f64),
) -> Result<TrainingRecord> {
    let threads = threads_or_cores(training.threads)?.min(SHARDS as usize);
    let model = &mut expert.model;
    let new_worker = |_| Ok(SelfPlayWorker::new(H::open(rules)?, new_opponent()?, model));
    let workers: Result<Vec<_>> = (0..threads).map(new_worker).collect();
    let mut run = TrainingRun {
        crew: TrainingCrew {
            workers: workers.map_err(note_training)?,
            pool: WorkerPool::default(),
            clock: TrainingClock::start(training.length, expert.progress),
        },
        adam: Adam::new(
            &model.weights,
            model.encoder(&rules.ruleset).which_are_particular(),
        ),
        buffer: ReplayBuffer::default(),
        seed: training.seed ^ SEED_SALT,
        turns: 0,
        nodes: 0,
        replay_steps: 0,
        replayed_nodes: 0,
    };
    let mut checkpoints = Checkpoints::new(model);
    let first_game = model.games;
    let end = first_game.saturating_add(run.crew.clock.max_games());
    // A training that was cut short goes on with its own schedule.
    let earlier_games = if expert.progress == 0.0 {
        first_game
    } else {
        0
    };

    while expert.progress < 1.0 {
        let remaining = share_to_come(earlier_games, model.games, expert.progress);
        run.advance(model, LearningSchedule::at(remaining, model.games), end)?;
        checkpoints.add(model, expert.progress);
        expert.progress = run.crew.clock.progress(model.games - first_game);
        on_progress(expert.progress * TRAINING_SHARE);
    }
    Ok(TrainingRecord {
        earlier_self: checkpoints.nearest(model.games / 2),
        work: run.turns + run.nodes,
    })
}

/// The share of all of a model's games that is still to come. The learning rate follows it, so a
/// short training on top of a long one takes small steps.
fn share_to_come(earlier_games: u64, games: u64, progress: f64) -> f32 {
    if earlier_games == 0 {
        return (1.0 - progress) as f32;
    }
    let new_games = (games - earlier_games) as f64;
    let to_come = new_games * (1.0 - progress) / progress.max(f64::EPSILON);
    (to_come / (games as f64 + to_come)) as f32
}

/// A training game cannot be replayed, so a script's error says how to find a game that can.
pub(super) fn note_training(error: Error) -> Error {
    if error.fault() != Fault::Script {
        return error;
    }
    error.noting(phrase!(
        "while the expert was training; `europoly check` finds a game to replay"
    ))
}
