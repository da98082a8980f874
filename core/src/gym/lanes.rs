//! The vector environment: it runs each call over all lanes, asks the policies, and rolls back.

use std::sync::Arc;

use serde_json::Value as Json;

use super::catalogue::{Catalogue, PreparedSetup};
use super::episode::Phase;
use super::jobs::{BeginLane, Job, LaneChunk, work_through};
use super::lane::{Lane, Work, needs_reset};
use super::runtime::Runtimes;
use super::snapshot::{restore_lane, store_lane};
use super::step::RowSize;
use super::weights::SetupWeights;
use super::{EnvSpec, Ledger, ObservationBuffers, Start, StepResult, Successors, VecEnv};
use crate::internal::agent::{Agent, Bot};
use crate::internal::engine::Move;
use crate::internal::game::Game;
use crate::internal::interrupt::{self, Watcher};
use crate::internal::lua::{FromLuaRules, with_house_rules};
use crate::internal::memory::check_available;
use crate::internal::nouns::{Seat, Set};
use crate::internal::parallel::{WorkerPool, check_threads};
use crate::internal::spaces::Spaces;
use crate::{Error, Fault, Result};

const MAX_LANES: usize = 1 << 20;
/// About what a lane takes on the heap beside its variables, after some games.
const LANE_HEAP_BYTES: usize = 2000;
/// The most lanes that a thread takes at a time. It is small enough that threads finish together.
const MAX_CHUNK: usize = 128;

pub fn open(spec: &EnvSpec) -> Result<Box<dyn VecEnv>> {
    with_house_rules!(spec.has_scripts(), H => Ok(Box::new(Lanes::<H>::new(spec)?)))
}

pub(super) struct Lanes<H: FromLuaRules> {
    pub catalogue: Arc<Catalogue>,
    /// An entry for each thread. The first is the calling thread's.
    pub runtimes: Vec<Runtimes<H>>,
    pub lanes: Vec<Lane<H>>,
    results: Vec<StepResult>,
    pub pool: WorkerPool,
    /// How many steps and resets have been begun.
    calls: u64,
}

/// A lane in which a policy must decide.
struct WaitingLane<'a, H: FromLuaRules> {
    lane: &'a mut Lane<H>,
    seat: Seat,
    /// What the policy is shown.
    spaces: &'a Spaces,
    strict: bool,
}

impl<H: FromLuaRules> Lanes<H> {
    pub fn new(spec: &EnvSpec) -> Result<Self> {
        let count = spec.config.lanes;
        if !(1..=MAX_LANES).contains(&count) {
            return Err(Error::usage(format!(
                "there can be 1 to {MAX_LANES} lanes, not {count}"
            )));
        }
        let catalogue = Arc::new(Catalogue::new(spec)?);
        let threads = check_threads(spec.config.threads)?.min(count);
        let bytes = count.saturating_mul(Self::bytes_per_lane(&catalogue));
        check_available(bytes, &format!("{count} lanes"))?;
        Ok(Self {
            runtimes: (0..threads).map(|_| Runtimes::new(&catalogue)).collect(),
            lanes: (0..count).map(|_| Lane::new(&catalogue)).collect(),
            results: vec![StepResult::default(); count],
            catalogue,
            pool: WorkerPool::default(),
            calls: 0,
        })
    }

    /// An estimate, with one row of output for the caller.
    fn bytes_per_lane(catalogue: &Catalogue) -> usize {
        let slots = catalogue
            .setups
            .iter()
            .map(|setup| setup.spaces.ruleset.slots());
        let variables = size_of::<i64>() * slots.max().unwrap_or(0);
        let spaces = catalogue.spaces();
        let row = size_of::<f32>() * spaces.observation_names.len() + spaces.action_names.len();
        size_of::<Lane<H>>() + size_of::<StepResult>() + LANE_HEAP_BYTES + variables + row
    }

    /// The lane at an index that a user gave, once it has a game.
    fn started_lane(&self, index: usize) -> Result<&Lane<H>> {
        match self.lanes.get(index) {
            None => Err(Error::usage(format!("there is no lane {index}"))),
            Some(lane) if lane.episode.phase == Phase::Unseeded => Err(needs_reset()),
            Some(lane) => Ok(lane),
        }
    }

    fn setup_in(&self, lane: &Lane<H>) -> &PreparedSetup {
        &self.catalogue.setups[lane.episode.setup]
    }

    fn row_size(&self) -> RowSize {
        let spaces = self.catalogue.spaces();
        RowSize {
            observation: spaces.observation_names.len(),
            mask: spaces.action_names.len(),
        }
    }

    pub fn chunk_length(&self) -> usize {
        (self.lanes.len() / (4 * self.runtimes.len())).clamp(1, MAX_CHUNK)
    }

    /// Begins every lane with `begin`, and plays until each waits for a learner or has ended. If
    /// anything fails, all lanes are rolled back.
    pub fn call(&mut self, begin: BeginLane<H>, buffers: ObservationBuffers) -> Result<()> {
        self.calls += 1;
        let outcome = self.call_without_rollback(begin, buffers);
        if outcome.is_err() {
            self.roll_back()?;
        }
        outcome
    }

    fn call_without_rollback(
        &mut self,
        begin: BeginLane<H>,
        mut buffers: ObservationBuffers,
    ) -> Result<()> {
        self.advance_lanes(Some(begin), buffers.reborrow())?;
        while self.ask_policies()? {
            self.advance_lanes(None, buffers.reborrow())?;
        }
        Ok(())
    }

    /// One pass over the lanes, on all threads; see [`work_through`].
    fn advance_lanes(
        &mut self,
        begin: Option<BeginLane<H>>,
        buffers: ObservationBuffers,
    ) -> Result<()> {
        let has_learners = self.catalogue.setups[0].learners > 0;
        let row_size = if has_learners {
            self.row_size()
        } else {
            RowSize::default()
        };
        let chunk_length = self.chunk_length();
        let call = self.calls;
        let all = LaneChunk {
            first_index: 0,
            lanes: &mut self.lanes,
            results: &mut self.results,
            buffers,
        };

        if self.catalogue.setups.len() > 1 {
            // Hundreds of setups do not fit in the processor's cache, so lanes are sorted by setup.
            let mut jobs: Vec<Job<H>> = all.into_jobs(row_size).collect();
            jobs.sort_by_cached_key(|job| job.lane.episode.setup as u32);
            let work = |runtimes: &mut Runtimes<H>, jobs: &mut [Job<H>]| {
                interrupt::poll()?;
                work_through(jobs.iter_mut().map(Job::reborrow), runtimes, begin, call)
            };
            return self.pool.map_ordered(
                &mut self.runtimes,
                jobs.chunks_mut(chunk_length),
                work,
                Ok,
            );
        }

        let work = |runtimes: &mut Runtimes<H>, chunk: LaneChunk<H>| {
            // A single lane's step is too short to pay for a look at Ctrl-C.
            if chunk.first_index > 0 {
                interrupt::poll()?;
            }
            work_through(chunk.into_jobs(row_size), runtimes, begin, call)
        };
        if self.runtimes.len() == 1 && all.lanes.len() <= MAX_CHUNK {
            return work(&mut self.runtimes[0], all);
        }
        self.pool.map_ordered(
            &mut self.runtimes,
            all.split(chunk_length, row_size),
            work,
            Ok,
        )
    }

    /// Asks each policy once about all the lanes that wait for it. Returns whether any lane did.
    fn ask_policies(&mut self) -> Result<bool> {
        let mut any_was_asked = false;
        for policy in 0..self.catalogue.policies.len() {
            any_was_asked |= self.ask_policy(policy)?;
        }
        Ok(any_was_asked)
    }

    fn ask_policy(&mut self, policy: usize) -> Result<bool> {
        let runtimes = &self.runtimes[0];
        let mut waiting: Vec<_> = self
            .lanes
            .iter_mut()
            .filter_map(|lane| waiting_for(policy, lane, &self.catalogue))
            .collect();
        let Some(first) = waiting.first() else {
            return Ok(false);
        };

        let rows = waiting.len();
        let observation_size = first.spaces.observation_names.len();
        let mask_size = first.spaces.action_names.len();
        let mut observations = vec![0.0; rows * observation_size];
        let mut masks = vec![0; rows * mask_size];
        let slices = observations
            .chunks_mut(observation_size)
            .zip(masks.chunks_mut(mask_size));
        for (
            WaitingLane {
                lane, seat, spaces, ..
            },
            (observation, mask),
        ) in waiting.iter().zip(slices)
        {
            let house = runtimes.get(lane.episode.setup)?.known_house();
            spaces.write_observation(house, &lane.run.state, *seat, observation)?;
            spaces.write_mask(lane.run.position(), *seat, mask);
        }

        let actions = (self.catalogue.policies[policy].ask)(rows, observations, masks)?;
        check_count(actions.len(), rows, "the policy must return")?;
        for (
            WaitingLane {
                lane,
                spaces,
                strict,
                ..
            },
            action,
        ) in waiting.iter_mut().zip(actions)
        {
            let (play, _) = spaces.read_action(lane.run.position(), action, *strict)?;
            let house = &runtimes.get(lane.episode.setup)?.house;
            lane.decide(house, play)
                .map_err(|error| lane.locate(error))?;
        }
        Ok(true)
    }
}

/// `lane`, if it waits for the policy at this index of the catalogue.
fn waiting_for<'a, H: FromLuaRules>(
    policy: usize,
    lane: &'a mut Lane<H>,
    catalogue: &'a Catalogue,
) -> Option<WaitingLane<'a, H>> {
    let prepared = &catalogue.setups[lane.episode.setup];
    if lane.work == Work::Done || lane.learners_are_out(prepared) {
        return None;
    }
    let seat = lane.run.position().step().decider()?;
    let seated = prepared.policies[lane.episode.lineup.player_in(seat)].as_ref()?;
    if seated.index != policy {
        return None;
    }
    Some(WaitingLane {
        lane,
        seat,
        spaces: &seated.spaces,
        strict: prepared.config.strict,
    })
}

/// Checks what a reset asks for, and finds the setup of its game.
fn resolve_start(start: &Start, catalogue: &Catalogue) -> Result<Start> {
    let Some(game) = &start.game else {
        if let Some(setup) = start.setup {
            catalogue.get(setup)?;
        }
        return Ok(start.clone());
    };
    if game.position().ending().is_some() {
        return Err(Error::usage("that game is over"));
    }
    Ok(Start {
        setup: Some(catalogue.setup_of(game, start.setup)?),
        game: Some(game.clone()),
    })
}

fn reset_lane<H: FromLuaRules>(
    lane: &mut Lane<H>,
    runtimes: &Runtimes<H>,
    seed: Option<u64>,
    start: &Start,
) -> Result<()> {
    let start = resolve_start(start, &runtimes.catalogue)?;
    match seed {
        Some(seed) => lane.start_episode(runtimes, seed, 0, &start),
        None if lane.episode.phase == Phase::Unseeded => Err(first_reset_is_partial()),
        None => lane.start_next_episode(runtimes, &start),
    }
}

fn first_reset_is_partial() -> Error {
    Error::usage("the first reset must be of every lane")
}

fn check_count(given: usize, wanted: usize, subject: &str) -> Result<()> {
    if given != wanted {
        return Err(Error::usage(format!(
            "{subject} {wanted}, one for each lane, not {given}"
        )));
    }
    Ok(())
}

impl<H: FromLuaRules> VecEnv for Lanes<H> {
    fn spaces(&self) -> &Spaces {
        self.catalogue.spaces()
    }

    fn reset(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        starts: &[Start],
        buffers: ObservationBuffers,
    ) -> Result<()> {
        check_count(seeds.len(), self.lanes.len(), "the seeds must be")?;
        check_count(
            chosen.len(),
            self.lanes.len(),
            "the flags of the reset mask must be",
        )?;
        let new_game = Start::default();
        let begin: BeginLane<H> = &|index, lane, runtimes, _| {
            if !chosen[index] {
                let has_game = lane.episode.phase != Phase::Unseeded;
                return if has_game {
                    Ok(())
                } else {
                    Err(first_reset_is_partial())
                };
            }
            let start = starts.get(index).unwrap_or(&new_game);
            let outcome = reset_lane(lane, runtimes, seeds[index], start);
            if start.game.is_some() && seeds.len() > 1 {
                return outcome.map_err(|error| error.noting(format!("lane {index}")));
            }
            outcome
        };
        self.call(begin, buffers)
    }

    fn step(&mut self, actions: &[i64], buffers: ObservationBuffers) -> Result<()> {
        check_count(actions.len(), self.lanes.len(), "the actions must be")?;
        let begin: BeginLane<H> = &|index, lane, runtimes, result| {
            lane.start_step(runtimes, result, |prepared, position, strict| {
                prepared
                    .spaces
                    .read_action(position, actions[index], strict)
            })
        };
        self.call(begin, buffers)
    }

    fn step_moves(&mut self, moves: &[Move], buffers: ObservationBuffers) -> Result<()> {
        check_count(moves.len(), self.lanes.len(), "the moves must be")?;
        let begin: BeginLane<H> = &|index, lane, runtimes, result| {
            lane.start_step(runtimes, result, |prepared, position, _| {
                let is_ignored = position.ending().is_some();
                if !is_ignored && !position.is_legal(&prepared.spaces.ruleset, moves[index]) {
                    return Err(Error::new(
                        Fault::Move,
                        format!("the move for lane {index} is not legal"),
                    ));
                }
                Ok((moves[index], false))
            })
        };
        self.call(begin, buffers)
    }

    fn roll_back(&mut self) -> Result<()> {
        self.results.fill(StepResult::default());
        // A rollback that Ctrl-C cut short would leave the lanes broken, so it ignores Ctrl-C.
        interrupt::watching(Watcher::Ask(|| false), || {
            self.lanes
                .iter_mut()
                .try_for_each(|lane| lane.roll_back(self.calls, &self.runtimes[0]))
        })
    }

    fn results(&self) -> &[StepResult] {
        &self.results
    }

    fn write_observations(&self, buffers: ObservationBuffers) -> Result<()> {
        let size = self.row_size();
        let rows = buffers
            .observations
            .chunks_mut(size.observation)
            .zip(buffers.masks.chunks_mut(size.mask));
        for (index, (observations, masks)) in rows.enumerate() {
            let lane = self.started_lane(index)?;
            let runtime = self.runtimes[0].get(lane.episode.setup)?;
            lane.write_row(
                runtime,
                &mut ObservationBuffers {
                    observations,
                    masks,
                },
            )?;
        }
        Ok(())
    }

    fn write_masks(&self, masks: &mut [i8]) -> Result<()> {
        for (index, mask) in masks.chunks_mut(self.row_size().mask).enumerate() {
            let lane = self.started_lane(index)?;
            lane.write_mask(self.setup_in(lane), mask);
        }
        Ok(())
    }

    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        let lane = self.started_lane(lane)?;
        let runtime = self.runtimes[0].get(lane.episode.setup)?;
        runtime
            .prepared
            .spaces
            .observation(runtime.known_house(), &lane.run.state, seat)
    }

    fn final_observation(&self, lane: usize) -> (&[f32], &[i8]) {
        match self.lanes.get(lane) {
            Some(lane) => (&lane.final_observation, &lane.final_mask),
            None => (&[], &[]),
        }
    }

    fn sample_actions(&self) -> Result<Vec<i64>> {
        self.started_lane(0)?;
        Ok(self
            .lanes
            .iter()
            .map(|lane| lane.random_action(self.setup_in(lane)))
            .collect())
    }

    fn setups(&self) -> Vec<usize> {
        self.lanes.iter().map(|lane| lane.episode.setup).collect()
    }

    fn set_weights(&mut self, weights: &[f64]) -> Result<()> {
        let weights = SetupWeights::new(weights, self.catalogue.setups.len())?;
        for runtimes in &mut self.runtimes {
            runtimes.weights = weights.clone();
        }
        Ok(())
    }

    fn learner_seats(&self) -> Vec<Set<Seat>> {
        let seats = |lane| self.setup_in(lane).learner_seats(lane.episode.lineup);
        self.lanes.iter().map(seats).collect()
    }

    fn ledgers(&self) -> Vec<&Ledger> {
        let ledgers = self.lanes.iter().map(|lane| lane.ledger.as_deref());
        ledgers.flatten().collect()
    }

    fn game(&self, lane: usize) -> Result<Game> {
        self.started_lane(lane)?.to_game(&self.catalogue)
    }

    fn finished_game(&self, lane: usize) -> Result<Option<Game>> {
        let Some(finished) = self.started_lane(lane)?.last_finished() else {
            return Ok(None);
        };
        finished
            .episode
            .to_game(&self.catalogue, &finished.decisions)
            .map(Some)
    }

    fn add_teacher(&mut self, teacher: &Agent) -> Result<(usize, Option<Error>)> {
        Bot::new(teacher, &self.catalogue.setups[0].known().rulebook)?;
        let mut first_warning = None;
        for prepared in &self.catalogue.setups {
            first_warning = first_warning.or(teacher.check_fit(&prepared.known().rulebook)?);
        }
        // Every thread gives it the same number.
        let mut number = 0;
        for runtimes in &mut self.runtimes {
            number = runtimes.add_teacher(teacher);
        }
        Ok((number, first_warning))
    }

    fn advice(&mut self, teacher: usize) -> Result<Vec<i64>> {
        self.started_lane(0)?;
        self.teachers_actions(teacher)
    }

    fn values(&mut self, teacher: usize) -> Result<Vec<f64>> {
        self.started_lane(0)?;
        self.teachers_values(teacher)
    }

    fn successors(&mut self) -> Result<Successors> {
        self.started_lane(0)?;
        self.all_successors()
    }

    fn snapshot(&self) -> Json {
        self.lanes
            .iter()
            .map(|lane| store_lane(lane, &self.catalogue))
            .collect()
    }

    fn restore(&mut self, snapshot: &Json) -> Result<()> {
        let stored = snapshot
            .as_array()
            .ok_or_else(|| Error::usage("not lanes: a list was expected"))?;
        check_count(stored.len(), self.lanes.len(), "the stored games must be")?;
        self.lanes = stored
            .iter()
            .map(|json| restore_lane(json, &self.runtimes[0]))
            .collect::<Result<_>>()?;
        Ok(())
    }
}
