//! The expert: a small neural network that estimates each seat's chance of winning.
//!
//! It plays by a shallow search with the network at the leaves (`bot`), and checks close decisions
//! by `playouts`. It learns by self-play with TD(λ) (`self_play`, `replay`, `training`), and is then
//! tested (`assessment`). `features` turns a position into the network's inputs. `file` writes an
//! expert down, and `store` keeps one for each rule set.

mod adam;
mod assessment;
mod bot;
mod budget;
mod checkpoints;
mod crew;
mod features;
mod file;
mod first_use;
mod model;
mod move_picker;
mod network;
mod playouts;
mod replay;
#[cfg(test)]
mod sealed_tests;
mod self_play;
mod store;
#[cfg(test)]
mod tests;
mod trained;
mod training;
mod value_cache;
mod weights;

pub use assessment::{Assessment, MatchResult};
pub(crate) use assessment::{assess, serialize_verdict};
pub(crate) use bot::{ExpertBot, ExpertSearch};
pub(crate) use budget::check_seconds;
pub use budget::{Length, Training};
pub use first_use::{
    Announcer, announce_with, following_training, postpone_first_use, set_first_use_threads,
};
pub(crate) use first_use::{cached_expert, cached_or_trained_expert, is_first_use_postponed};
pub(crate) use playouts::{Branch, PLAYOUT_THROWS, PlayoutEnd, Playouts};
pub(crate) use self_play::Opponent;
pub(crate) use store::ExpertStore;
pub use trained::Expert;
pub(crate) use training::train;
