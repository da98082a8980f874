//! What a caller sees of many games stepped at once, each in a lane of its own.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Spaces;
use crate::game::Game;
use crate::nouns::{Id, Seat, Set};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoreset {
    NextStep,
    SameStep,
    Disabled,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Config {
    pub lanes: usize,
    pub threads: usize,
    /// Where the setup's first player sits; drawn for each game if not given.
    pub seat: Option<usize>,
    /// Reward each change in the share of worth, rather than the result.
    pub dense: bool,
    /// Refuse an illegal action, rather than play the first legal one.
    pub strict: bool,
    pub autoreset: Autoreset,
}

/// What one step of one lane gave, beside its observation and mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signal {
    /// Whose observation it is.
    pub seat: Seat,
    /// For the learner whose step it was, if there is only one.
    pub reward: f32,
    pub rewards: [f32; Seat::LIMIT],
    /// The learners whose game ended in this step.
    pub finished: Set<Seat>,
    pub terminated: bool,
    pub truncated: bool,
    pub illegal: bool,
}

/// Where a step's observations and masks go, a row for each lane.
pub struct Frame<'a> {
    pub observations: &'a mut [f32],
    pub masks: &'a mut [i8],
}

/// Given which of the setup's players, and so many rows of observations and masks, returns an action a row.
pub type Policies<'a> = &'a mut dyn FnMut(usize, usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>>;

/// The setup's `Human` players are the learners: the first, or all. A call that fails changes no lane.
pub trait Lanes: Send {
    fn spaces(&self) -> &Spaces;

    /// Deals a new game in each lane that is `chosen`: the first of its seed if it has one, else its next.
    fn reset(&mut self, seeds: &[Option<u64>], chosen: &[bool], frame: Frame, policies: Policies) -> Result<()>;

    fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()>;

    /// Of the last step or reset.
    fn signals(&self) -> &[Signal];

    /// With [`Autoreset::SameStep`], the last observation of the game that ended in `lane`.
    fn last_observation(&self, lane: usize) -> &[f32];

    /// Writes again the observations and masks of the last step or reset.
    fn show(&self, frame: Frame) -> Result<()>;

    /// What `seat` sees in `lane`, and its mask: all zero unless it is deciding.
    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)>;

    /// A copy of the game in `lane`.
    fn game(&self, lane: usize) -> Result<Game>;

    /// JSON from which [`Lanes::restore`] puts every lane back.
    fn store(&self) -> Json;

    fn restore(&mut self, stored: &Json) -> Result<()>;

    /// Writes the masks of the last step or reset, and nothing else.
    fn masks(&self, masks: &mut [i8]) -> Result<()> {
        self.show(Frame {
            observations: &mut vec![0.0; self.signals().len() * self.spaces().observation_names.len()],
            masks,
        })
    }

    /// For each lane, one of its legal actions, drawn from its game's seed.
    fn sample(&self) -> Result<Vec<i64>> {
        Err(Error::usage("these lanes cannot draw actions"))
    }

    /// The mask that goes with [`Lanes::last_observation`].
    fn last_mask(&self, _lane: usize) -> &[i8] {
        &[]
    }

    /// Puts every lane back to before the last step or reset, for a caller who never got its result.
    fn take_back(&mut self) -> Result<()> {
        Err(Error::usage("these lanes cannot go back"))
    }
}
