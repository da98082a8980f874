//! Playing a game out: the one loop, its observers, and who sits where.

mod observer;
mod play_out;
mod seating;

pub(crate) use observer::{Listening, NoObserver, Observer, StopWhen};
pub(crate) use play_out::{play_chance, play_out};
pub(crate) use seating::Lineup;
pub use seating::Seating;
