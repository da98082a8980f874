//! Editions: the board and its values, validated once so that play cannot fail on data.

mod decks;
mod model;
mod presets;
mod read;
mod source;
#[cfg(test)]
mod tests;
mod tree;

pub use model::*;
pub use source::{SHIPPED_EDITIONS, Setting, shipped};
