//! The play-test lab: batches of games, and what they show.
//!
//! Begin at [`Experiment`], which says what to play. A `Runner` plays it on several threads, with
//! `observers` watching each game. The outcomes are added up in a [`Tally`], which becomes a
//! [`Report`]. Comparisons, sweeps, tournaments, audits and tuning are all made of experiments.
//!
//! Tallies hold whole numbers, so a report is the same however the games were shared out.

mod audit;
mod axis;
mod batch;
mod check;
mod compare;
mod details;
mod experiment;
mod hidden;
mod keeping;
mod measure;
mod observers;
mod outcome;
mod profile;
mod ratings;
mod report;
mod runner;
mod simulate;
mod sweep;
mod tally;
#[cfg(test)]
mod tests;
mod tournament;
mod trainer;
mod tune;
mod variance;
mod worker;

pub use audit::{Audit, Auditor, Baseline, Cost, Finding, OptionLine};
pub use axis::Axis;
pub use batch::{Batch, Progress};
pub use check::{Checkup, check, check_until};
pub use compare::{Comparison, Difference, compare};
pub use details::{Details, SquareLine, WorthBand};
pub use experiment::{Experiment, VarianceReduction};
pub use hidden::hidden_rule_outcomes;
pub use keeping::{ExpertHome, Kept};
pub use measure::{Measure, Who};
pub use outcome::Outcome;
pub use profile::profile;
pub use ratings::Rating;
pub use report::{Bin, Report, flatten_report, rate_of_player};
pub use simulate::{OnOutcomes, simulate, tally};
pub use sweep::{Point, Sweep};
pub use tally::Tally;
pub use tournament::{League, Tournament, entrant_warnings, league};
pub use trainer::{TestResult, Trainer, TrainingReport};
pub use tune::{Objective, ObjectiveResult, SettingChange, Tuner, TuningBudget, TuningReport};
