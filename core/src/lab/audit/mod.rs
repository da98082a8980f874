//! `audit`: whether each kind of decision in a rule set matters.
//!
//! First experts play each other, and a survey counts their decisions. Then a player who must
//! always take one option plays against experts. If that player loses nothing, the decision is not
//! a real one. Last comes the ladder: the expert plays ever stronger bots, among them the constant
//! player, who takes the least costly option at every kind of decision.

mod auditor;
mod findings;
mod run;

pub use auditor::Auditor;
pub use findings::{Audit, Baseline, Cost, Finding, OptionLine};
