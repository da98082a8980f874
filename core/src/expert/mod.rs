//! The expert: a small neural network that estimates each seat's chance of winning.
//!
//! It plays by a shallow search with the network at the leaves (`bot`), and it learns by self-play
//! with TD(λ) (`self_play`, `training`). `features` turns a position into the network's inputs.
//! `file` writes an expert down, and `store` keeps one for each rule set.

mod adam;
mod bot;
mod features;
mod file;
mod first_use;
mod model;
mod network;
mod self_play;
mod store;
#[cfg(test)]
mod tests;
mod trained;
mod training;
mod weights;

pub(crate) use bot::ExpertBot;
pub use first_use::{Announcer, announce_with, set_first_use_threads};
pub(crate) use first_use::{cached_expert, cached_or_trained_expert};
pub(crate) use self_play::Opponent;
pub(crate) use store::ExpertStore;
pub use trained::Expert;
pub use training::{Length, Training};
pub(crate) use training::{check_seconds, train};
