//! How an expert teaches itself, and where the one called `expert` is kept.

mod cache;
mod fingerprint;
mod lesson;
#[cfg(test)]
mod tests;
mod train;

pub use cache::{Announcer, announce_with};
pub(crate) use cache::{Cache, expert_of};
pub use train::{Length, Training};
pub(crate) use train::{check_seconds, train};
