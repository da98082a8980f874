//! The game for learning agents: actions, observations and rewards, and many games stepped at once.
//!
//! A change to any action, observation or reward needs a new environment id.

mod actions;
mod crew;
mod lane;
mod lanes;
mod observation;
mod pool;
mod reward;

use std::sync::Arc;

pub use lane::Signal;
pub use lanes::{Autoreset, Config, Frame, Lanes, Policies, evaluate, open_lanes};
pub use observation::BOUND;
pub use reward::returns;

use crate::engine::{Move, Ruleset, View};
use crate::game::Game;
use crate::{Error, Result};
use actions::Actions;
use observation::Observer;

/// The action and observation spaces of a ruleset.
pub struct Spaces {
    pub ruleset: Arc<Ruleset>,
    pub action_names: Vec<String>,
    pub observation_names: Vec<String>,
    actions: Actions,
    observer: Observer,
}

impl Spaces {
    pub fn new(ruleset: &Arc<Ruleset>) -> Self {
        let (actions, observer) = (Actions::new(ruleset), Observer::new(ruleset));
        let (action_names, observation_names) = (actions.names(ruleset), observer.names(ruleset));
        Self { ruleset: ruleset.clone(), action_names, observation_names, actions, observer }
    }

    /// What `seat` sees of a game under this ruleset, and its mask: all zero unless it is deciding.
    pub fn observe(&self, game: &Game, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        self.view(game.view(), seat)
    }

    fn view(&self, view: View, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        let seat = self.ruleset.seats().nth(seat).ok_or_else(|| Error::usage(format!("there is no seat {seat}")))?;
        let (mut observation, mut mask) = (vec![0.0; self.observation_names.len()], vec![0; self.action_names.len()]);
        self.observer.write(&self.ruleset, view, seat, &mut observation);
        self.actions.mask(view.position, seat, &mut mask);
        Ok((observation, mask))
    }

    /// The move that `action` stands for, and whether it had to give way to the first legal one.
    pub fn decode(&self, game: &Game, action: i64) -> Result<(Move, bool)> {
        self.actions.decode(game.position(), action)
    }
}
