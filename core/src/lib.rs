//! Europoly's engine, and everything over it that needs neither a terminal nor Python.
//!
//! The modules depend one way: `edition <- engine <- chance <- bots <- game <- lab, gym`.
//! `lua` plugs into the engine's and the bots' traits, and they know nothing of it.

mod bots;
mod chance;
pub mod edition;
pub mod engine;
mod error;
pub mod game;
pub mod gym;
pub mod interrupt;
pub mod lab;
pub mod lua;
pub mod nouns;
pub mod output;
pub mod suggest;
pub mod text;

pub use error::{Error, Fault, Result};
