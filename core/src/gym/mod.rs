//! The game for reinforcement learning: many games that are stepped at once, each in its own lane.
//!
//! Begin at [`VecEnv`]. A change to any reward needs a new environment id.

mod batched_rollout;
mod catalogue;
mod config;
mod episode;
mod hidden_rules;
mod jobs;
mod lane;
mod lanes;
mod ledger;
mod queries;
mod record;
mod reward;
mod runtime;
mod snapshot;
mod step;
#[cfg(test)]
mod tests;
mod vec_env;
mod weights;

pub(crate) use batched_rollout::{BatchedRollout, PlayedGame};
pub use config::{Autoreset, EnvConfig, EnvSetup, EnvSpec, Start};
pub use lanes::open;
pub use ledger::{EpisodeEnding, Ledger};
pub use queries::Successors;
pub use record::{Recording, record};
pub use reward::final_returns;
pub use step::{ObservationBuffers, StepResult};
pub use vec_env::VecEnv;
