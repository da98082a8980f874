//! Sharing the work of a training step among threads.
//!
//! The work is split into a fixed number of shards, whose gradients are added in order. So the
//! weights come out the same for any number of threads.

use std::thread;
use std::time::Duration;

use cpu_time::ThreadTime;

use super::budget::TrainingClock;
use super::replay::ReplayBuffer;
use super::self_play::{GradientBatch, SelfPlayWorker, TrainingStep};
use super::weights::Weights;
use crate::Result;
use crate::internal::engine::HouseRules;
use crate::internal::interrupt;
use crate::internal::parallel::{WorkerPool, blocks};

/// The parts of a minibatch. It is also the most threads that a training can use.
pub(super) const SHARDS: u64 = 16;
/// A shard is one game at first. It gains a game after every this many games of training, which
/// lowers the gradient's noise as the steps get finer.
const SHARD_GROWTH_INTERVAL: u64 = 50_000;
const MAX_SHARD_GAMES: u64 = 16;
/// A step of replay has this many shards, each of this many positions.
pub(super) const REPLAY_SHARDS: u64 = 4;
pub(super) const REPLAY_SHARD_POSITIONS: u64 = 256;

/// The threads of a training, and the clock that counts their time.
pub(super) struct TrainingCrew<H: HouseRules> {
    pub workers: Vec<SelfPlayWorker<H>>,
    pub pool: WorkerPool,
    pub clock: TrainingClock,
}

impl<H: HouseRules> TrainingCrew<H> {
    /// [`WorkerPool::map_ordered`], which also tells the clock the other threads' processor time.
    fn map_ordered<J, R: Send>(
        &mut self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut SelfPlayWorker<H>, J) -> Result<R> + Sync,
        mut absorb: impl FnMut(R),
    ) -> Result<()> {
        let leader = thread::current().id();
        let timed_work = |worker: &mut SelfPlayWorker<H>, job| {
            if thread::current().id() == leader {
                return Ok((work(worker, job)?, Duration::ZERO));
            }
            let began = ThreadTime::now();
            Ok((work(worker, job)?, began.elapsed()))
        };
        self.pool
            .map_ordered(&mut self.workers, jobs, timed_work, |(result, time)| {
                self.clock.add_helpers_time(time);
                absorb(result);
                Ok(())
            })
    }

    /// Plays the next games, up to the game number `end`.
    pub fn play_minibatch(&mut self, step: TrainingStep, end: u64) -> Result<GradientBatch> {
        let games = step.model.games;
        let shard_games = (1 + games / SHARD_GROWTH_INTERVAL).min(MAX_SHARD_GAMES);
        let shards = blocks(games..end.min(games + shard_games * SHARDS), shard_games);
        let mut minibatch = GradientBatch::new(step.model);
        self.map_ordered(
            shards,
            |worker, numbers| worker.play(step, numbers),
            |shard| minibatch.add(shard),
        )?;
        Ok(minibatch)
    }

    pub fn replay_gradient(
        &mut self,
        buffer: &ReplayBuffer,
        weights: &Weights,
        lambda: f32,
        seed: u64,
    ) -> Result<Weights> {
        interrupt::poll()?;
        let mut gradient = Weights::zeros_like(weights);
        let seeds =
            (0..REPLAY_SHARDS).map(|shard| seed.wrapping_mul(REPLAY_SHARDS).wrapping_add(shard));
        self.map_ordered(
            seeds,
            |_, seed| Ok(buffer.gradient(weights, lambda, REPLAY_SHARD_POSITIONS as usize, seed)),
            |shard| gradient.add(&shard),
        )?;
        Ok(gradient)
    }
}
