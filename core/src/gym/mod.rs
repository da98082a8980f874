//! The game for learning agents: actions, observations and rewards, and many games stepped at once.
//!
//! A change to any action, observation or reward needs a new environment id.

mod episode;
mod lanes;
mod reward;
mod spaces;
mod vec_env;

pub use crate::features::BOUND;
pub use lanes::{Autoreset, Config, Frame, Lanes, Policies, Signal};
pub use vec_env::{evaluate, open_lanes, open_limited_lanes};
pub use {reward::returns, spaces::Spaces};
