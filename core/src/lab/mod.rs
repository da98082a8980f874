//! Batches of games and what they show.
//!
//! All tallies are whole numbers, so a report is the same however the games were shared out.

mod audit;
mod batch;
mod check;
mod compare;
mod course;
mod detail;
mod evaluate;
mod findings;
mod outcome;
mod ratings;
mod report;
mod simulate;
mod stats;
mod steady;
mod story;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;
mod tournament;
mod tune;
mod worker;

pub use audit::{Audit, Auditor, Cost, Finding, OptionLine, Rung};
pub use batch::{Batch, Progress};
pub use check::{Checkup, check};
pub use compare::{Comparison, Difference, Measure, Who, compare};
pub use course::{Course, Grade, Trained};
pub use evaluate::evaluate;
pub use findings::{Details, SquareLine, WorthBand};
pub use ratings::Rating;
pub use report::{Bin, Report, row};
pub use steady::Steadying;
pub use sweep::{Axis, Point, Sweep};
pub use tournament::{League, Tournament, entry_warnings, league, steady_tournament, tournament};
pub use tune::{Change, Granted, Tuned, Tuner, Wish};
pub use {outcome::Outcome, simulate::simulate, stats::Rate, tally::Tally};
