//! Whether each kind of decision is a real one, as an expert plays it.

mod findings;
mod kind;
mod run;
mod table;

pub use findings::{Audit, Cost, Finding, OptionLine, Rung};
pub use run::Auditor;
