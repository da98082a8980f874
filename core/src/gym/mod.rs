//! The game for learning agents: many games stepped at once, their rewards, and their records.
//!
//! A change to any reward needs a new environment id.

mod calls;
mod episode;
mod lane;
mod lanes;
mod plan;
mod positions;
mod record;
mod rehearsal;
mod replay;
mod reward;
mod share;
mod tables;
#[cfg(test)]
mod tests;
mod vec_env;

pub use crate::lab::evaluate;
pub use crate::spaces::{BOUND, Layout, Policy, Spaces};
pub use calls::{open_lanes, open_limited_lanes};
pub use lanes::{Autoreset, Config, Frame, Gym, Lanes, Policies, Signal, Start};
pub use plan::{Plan, Table};
pub use record::Recording;
pub(crate) use rehearsal::{Played, Rehearsal, no_caller};
pub use reward::returns;
