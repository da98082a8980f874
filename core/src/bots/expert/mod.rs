//! The expert: a small network that knows each seat's chance of winning, and plays by trying its
//! moves in the engine.

mod file;
mod fingerprint;
mod habits;
mod inputs;
mod look;
mod mind;
mod network;
mod playing;

pub use file::Expert;
pub(crate) use network::{Chances, Network, Optimiser};
pub(crate) use {
    fingerprint::Fingerprint, fingerprint::RulePrint, habits::Habit, inputs::Eyes, inputs::Inputs,
};
pub(crate) use {look::Look, look::Plan, look::result, mind::Mind, playing::Playing};
