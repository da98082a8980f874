//! The only place where chance is drawn.

mod determinize;
mod run;
mod streams;

pub(crate) use determinize::{determinize, determinize_for_mover};
pub(crate) use run::Run;
pub(crate) use streams::{Stream, Streams};
