//! Playing an experiment's deals on several threads, in constant memory and in a fixed order.
//!
//! The deals are played in waves, and each wave in blocks, which the threads share. Without a
//! policy there is one wave. With one, a wave is as many games as are kept in memory to be
//! replayed.

use std::ops::Range;
use std::sync::Arc;

use super::Experiment;
use super::observers::EventCounts;
use super::worker::{Block, Worker, open_worker};
use crate::Result;
use crate::internal::expert::Expert;
use crate::internal::game::Setup;
use crate::internal::gym::{BatchedRollout, PlayedGame};
use crate::internal::interrupt;
use crate::internal::parallel::{WorkerPool, blocks, threads_or_cores};
use crate::internal::playout::Seating;

/// The most deals that a thread takes at a time.
const MAX_BLOCK: u64 = 2048;
/// The same where luck is measured. That is slow, and progress is reported only between blocks.
const MAX_BLOCK_WITH_LUCK: u64 = 16;
/// The blocks are small enough for each thread to get this many, so that the threads end together.
const BLOCKS_PER_THREAD: u64 = 64;

/// Plays each deal under one or more setups.
pub(super) struct Runner {
    experiment: Experiment,
    arms: Vec<Arm>,
    /// By thread, and then by arm.
    workers: Vec<Vec<Box<dyn Worker>>>,
    pool: WorkerPool,
}

/// One of the setups of an experiment.
struct Arm {
    /// The seating of each game of a deal.
    seatings: Vec<Seating>,
    /// Set if a policy plays. Its games are then first played in lanes, where the policy is asked
    /// about many at once, and the workers only replay them for the observers.
    policy_lanes: Option<Box<dyn BatchedRollout>>,
}

/// One arm's games in one wave.
struct ArmGames<'a> {
    seatings: &'a [Seating],
    /// The games that a policy has played already: by seating, and then by deal. It is empty if
    /// there is no policy.
    played: Vec<Vec<PlayedGame>>,
}

impl Runner {
    /// The first setup's number of players decides how many deals the experiment has.
    pub fn new(experiment: &Experiment, setups: &[&Setup]) -> Result<Self> {
        let experts: Vec<_> = setups
            .iter()
            .map(|setup| observing_expert(experiment, setup))
            .collect::<Result<_>>()?;
        let deals = experiment.deal_batch(setups[0].players().len()).games;
        let threads = threads_or_cores(experiment.batch.threads)?.min(deals as usize);

        let mut workers = Vec::new();
        for _ in 0..threads {
            let mut by_arm = Vec::new();
            for (setup, expert) in setups.iter().zip(&experts) {
                by_arm.push(open_worker(setup, experiment, expert.clone())?);
            }
            workers.push(by_arm);
        }
        let mut arms = Vec::new();
        for setup in setups {
            let has_policy = setup
                .players()
                .iter()
                .any(|agent| agent.as_policy().is_some());
            let policy_lanes = if has_policy {
                Some(<dyn BatchedRollout>::open(setup, deals, threads)?)
            } else {
                None
            };
            arms.push(Arm {
                seatings: experiment.seatings(setup.players().len()),
                policy_lanes,
            });
        }
        Ok(Self {
            experiment: *experiment,
            arms,
            workers,
            pool: WorkerPool::default(),
        })
    }

    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Plays the deals with these numbers. `on_block` is given the results in order: by deal, then
    /// by setup, and then by seating.
    pub fn play(
        &mut self,
        deals: Range<u64>,
        on_block: &mut dyn FnMut(Block) -> Result<()>,
    ) -> Result<()> {
        let count = deals.end - deals.start;
        let max_block = if self.experiment.variance.luck {
            MAX_BLOCK_WITH_LUCK
        } else {
            MAX_BLOCK
        };
        let block_size = (count / (BLOCKS_PER_THREAD * self.threads() as u64)).clamp(1, max_block);
        let has_policy = self.arms.iter().any(|arm| arm.policy_lanes.is_some());
        let wave_size = if has_policy {
            <dyn BatchedRollout>::MAX_GAMES
        } else {
            count
        };

        let seed = self.experiment.batch.seed;
        for wave in blocks(deals, wave_size) {
            let arms: Vec<_> = self
                .arms
                .iter_mut()
                .map(|arm| arm.play_policies(seed, wave.clone()))
                .collect::<Result<_>>()?;
            let work = |workers: &mut Vec<_>, block| play_block(workers, &arms, block, wave.start);
            self.pool.map_ordered(
                &mut self.workers,
                blocks(wave.clone(), block_size),
                work,
                &mut *on_block,
            )?;
        }
        Ok(())
    }

    /// The events that all threads have counted under the setup at `index`, if detail was asked
    /// for.
    pub fn event_counts(&self, index: usize) -> Option<EventCounts> {
        let by_thread = self
            .workers
            .iter()
            .filter_map(|workers| workers[index].event_counts());
        by_thread.reduce(EventCounts::merged)
    }
}

impl Arm {
    fn play_policies(&mut self, seed: u64, deals: Range<u64>) -> Result<ArmGames<'_>> {
        let mut played = Vec::new();
        if let Some(rollout) = &mut self.policy_lanes {
            for &seating in &self.seatings {
                played.push(rollout.play(seed, deals.clone(), seating)?);
            }
        }
        Ok(ArmGames {
            seatings: &self.seatings,
            played,
        })
    }
}

/// The expert that the experiment's observers value positions with, if they need one.
fn observing_expert(experiment: &Experiment, setup: &Setup) -> Result<Option<Arc<Expert>>> {
    if !experiment.variance.luck && !experiment.survey {
        return Ok(None);
    }
    setup.expert().map(Some)
}

/// `wave_start` is the number of the wave's first deal.
fn play_block(
    workers: &mut [Box<dyn Worker>],
    arms: &[ArmGames],
    deals: Range<u64>,
    wave_start: u64,
) -> Result<Block> {
    let games_per_deal: usize = arms.iter().map(|arm| arm.seatings.len()).sum();
    let mut block = Block::with_capacity(games_per_deal * (deals.end - deals.start) as usize);
    for number in deals {
        interrupt::poll()?;
        for (worker, arm) in workers.iter_mut().zip(arms) {
            for (index, &seating) in arm.seatings.iter().enumerate() {
                let played = arm
                    .played
                    .get(index)
                    .map(|games| &games[(number - wave_start) as usize]);
                worker.play(number, seating, played, &mut block)?;
            }
        }
    }
    Ok(block)
}
