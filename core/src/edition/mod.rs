//! Editions: the board and its values, validated once so that play cannot fail on data.

mod decks;
mod model;
mod player_names;
mod presets;
mod read;
mod setting;
mod source;
#[cfg(test)]
mod tests;
mod tree;

pub use model::*;
pub(crate) use player_names::PlayerNames;
pub use setting::Setting;
pub(crate) use setting::{RULES, WILDCARD};
pub use source::{SHIPPED_EDITIONS, shipped};
