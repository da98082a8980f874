//! Searching an edition's values for ones that meet a designer's wishes.

mod dial;
mod model;
mod search;
mod wish;
mod write;

pub use search::{Change, Granted, Tuned, Tuner};
pub use wish::Wish;
