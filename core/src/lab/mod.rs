//! Batches of games and what they show.
//!
//! All tallies are whole numbers, so a report is the same however the games were shared out.

mod batch;
mod check;
mod compare;
mod detail;
mod findings;
mod outcome;
mod report;
mod stats;
mod story;
mod sweep;
mod table;
mod tally;
mod tournament;

pub(crate) use batch::check_threads;
pub use batch::{Batch, Progress};
pub use check::{Checkup, check};
pub use compare::{Comparison, Difference, compare};
pub use findings::{Details, SquareLine, WorthBand};
pub use outcome::Outcome;
pub use report::{Bin, Report};
pub use stats::Rate;
pub use sweep::{Axis, Point, Sweep};
pub use tally::Tally;
pub use tournament::{Tournament, tournament};

use crate::Result;
use crate::game::Setup;

/// Plays a batch, and hands each game's outcome to `each` in the order of their numbers.
pub fn simulate(setup: &Setup, batch: &Batch, each: &mut dyn FnMut(&[Outcome]) -> Result<()>) -> Result<Tally> {
    let mut tally = Tally::default();
    let mut details = batch.run(&[setup], &mut |outcomes| {
        outcomes.iter().for_each(|outcome| tally.add(outcome));
        each(outcomes)
    })?;
    tally.detail = details.pop().flatten();
    Ok(tally)
}

/// For [`simulate`]'s `each`, when only progress is wanted.
fn counting<'a>(progress: &'a mut dyn FnMut(u64)) -> impl FnMut(&[Outcome]) -> Result<()> + 'a {
    |outcomes| {
        progress(outcomes.len() as u64);
        Ok(())
    }
}
