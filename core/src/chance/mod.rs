//! The only place where chance is drawn.

mod run;
mod streams;

pub(crate) use run::Run;
pub(crate) use streams::{Stream, Streams};
