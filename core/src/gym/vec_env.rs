//! The interface of a vector environment.

use serde_json::Value as Json;

use super::{Ledger, ObservationBuffers, Start, StepResult, Successors};
use crate::internal::agent::Agent;
use crate::internal::engine::Move;
use crate::internal::game::Game;
use crate::internal::nouns::{Seat, Set};
use crate::internal::spaces::Spaces;
use crate::{Error, Result};

/// Many games, stepped at once. A step plays each lane up to a learner's next decision.
///
/// A call that fails changes no lane. A policy among the opponents is asked about all the lanes
/// that wait for it in one batch, on the calling thread.
pub trait VecEnv: Send {
    fn spaces(&self) -> &Spaces;

    /// Starts a game in each lane that is `chosen`. A lane with a seed starts that seed's first
    /// game, and a lane without one starts its next. `starts` has an entry for each lane, or none.
    fn reset(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        starts: &[Start],
        buffers: ObservationBuffers,
    ) -> Result<()>;

    fn step(&mut self, actions: &[i64], buffers: ObservationBuffers) -> Result<()>;

    /// [`VecEnv::step`] with legal moves. They may be numbers that no action stands for.
    fn step_moves(&mut self, moves: &[Move], buffers: ObservationBuffers) -> Result<()>;

    /// Undoes the last step or reset, for a caller who never got its result.
    fn roll_back(&mut self) -> Result<()>;

    /// Each lane's result of the last step or reset.
    fn results(&self) -> &[StepResult];

    /// Writes the observations and masks of the last step or reset again.
    fn write_observations(&self, buffers: ObservationBuffers) -> Result<()>;

    /// Writes only the masks.
    fn write_masks(&self, masks: &mut [i8]) -> Result<()>;

    /// What `seat` sees in `lane`, and its mask. The mask is all zero unless the seat must decide.
    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)>;

    /// With same-step autoreset: the last observation and mask of the game that ended in `lane`.
    fn final_observation(&self, lane: usize) -> (&[f32], &[i8]);

    /// A random legal action for each lane, drawn from its game's seed.
    fn sample_actions(&self) -> Result<Vec<i64>>;

    /// For each lane, the index of its game's setup.
    fn setups(&self) -> Vec<usize>;

    /// From now on, a new game draws each setup in proportion to its weight.
    fn set_weights(&mut self, weights: &[f64]) -> Result<()>;

    /// For each lane, the seats in which learners sit.
    fn learner_seats(&self) -> Vec<Set<Seat>>;

    /// Each lane's ledger of the last step. There are none unless the environment keeps them.
    fn ledgers(&self) -> Vec<&Ledger>;

    /// A copy of the game in `lane`.
    fn game(&self, lane: usize) -> Result<Game>;

    /// A copy of the last game that ended in `lane`, if any has.
    fn finished_game(&self, lane: usize) -> Result<Option<Game>>;

    /// Readies a bot to give advice. Returns its number, and any warning about it.
    fn add_teacher(&mut self, teacher: &Agent) -> Result<(usize, Option<Error>)>;

    /// The action that a teacher would take in each lane. Asking changes nothing.
    fn advice(&mut self, teacher: usize) -> Result<Vec<i64>>;

    /// The chance of winning that a teacher, who must be an expert, gives the seat that each lane
    /// shows.
    fn values(&mut self, teacher: usize) -> Result<Vec<f64>>;

    /// What each legal action of each lane leads to, before any more dice or cards.
    fn successors(&mut self) -> Result<Successors>;

    /// JSON from which [`VecEnv::restore`] puts every lane back.
    fn snapshot(&self) -> Json;

    fn restore(&mut self, snapshot: &Json) -> Result<()>;
}
