//! What a caller sees of many games stepped at once, each in a lane of its own.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::Spaces;
use crate::engine::Move;
use crate::game::{Game, Player};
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

/// Given which of the setup's players, and so many rows of observations and masks, returns an
/// action a row.
pub type Policies<'a> = &'a mut dyn FnMut(usize, usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>>;

/// The setup's `Human` players are the learners: the first, or all. A call that fails changes no
/// lane.
pub trait Lanes: Send {
    fn spaces(&self) -> &Spaces;

    /// Deals a new game in each lane that is `chosen`: the first of its seed if it has one, else
    /// its next.
    fn reset(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        frame: Frame,
        policies: Policies,
    ) -> Result<()>;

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
            observations: &mut vec![
                0.0;
                self.signals().len() * self.spaces().observation_names.len()
            ],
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

    /// Puts every lane back to before the last step or reset, for a caller who never got its
    /// result.
    fn take_back(&mut self) -> Result<()> {
        Err(Error::usage("these lanes cannot go back"))
    }
}

/// What a reset gives a lane, in place of a drawn setup and a fresh game.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Start {
    pub setup: Option<usize>,
    /// It goes on with its own dice. A learner whose seat would be drawn takes that of the player
    /// to move.
    pub game: Option<Arc<Game>>,
}

/// Lanes that may have several setups, begin from games, and be advised.
pub trait Gym: Lanes {
    /// [`Lanes::reset`], with a start for each lane or for none.
    fn reset_to(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        starts: &[Start],
        frame: Frame,
        policies: Policies,
    ) -> Result<()>;

    /// [`Lanes::step`] with legal moves, among which are the numbers that no action stands for.
    fn play(&mut self, moves: &[Move], frame: Frame, policies: Policies) -> Result<()>;

    /// That of each lane's game.
    fn setups(&self) -> Vec<usize>;

    /// A copy of the last game that ended in `lane`, if any has.
    fn finished_game(&self, lane: usize) -> Result<Option<Game>>;

    /// Returns the bot's number for [`Gym::advice`], and any warning about it.
    fn add_teacher(&mut self, teacher: &Player) -> Result<(usize, Option<Error>)>;

    /// The action that a teacher would take in each lane. Asking changes nothing.
    fn advice(&mut self, teacher: usize) -> Result<Vec<i64>>;
}
