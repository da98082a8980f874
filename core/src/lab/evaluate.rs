//! Batches in which the first player sits as an environment's learner does.

use super::simulate::blocks;
use super::{Batch, Outcome, Report, Steadying, Tally};
use crate::Result;
use crate::game::Setup;
use crate::gym::{Policies, Rehearsal};
use crate::nouns::Id;

impl Steadying {
    /// As [`Steadying::report`], but to `rotate` is here to draw the first player's seat for each
    /// game.
    pub fn evaluate(
        self,
        setup: &Setup,
        batch: &Batch,
        each: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Report> {
        self.report_seated(setup, batch, batch.rotate, each)
    }
}

/// The same with no steadying, where the caller decides for each `Player::Policy`.
pub fn evaluate(setup: &Setup, batch: &Batch, policies: Policies) -> Result<Tally> {
    let mut rehearsal = <dyn Rehearsal>::open(setup, batch.games, batch.threads.unwrap_or(1))?;
    let mut tally = Tally::default();
    for numbers in blocks(batch.numbers()?, <dyn Rehearsal>::AT_ONCE) {
        let games = rehearsal.play(
            batch.seed,
            numbers.clone(),
            &|_| (!batch.rotate).then_some(0),
            policies,
        )?;
        for (number, game) in numbers.zip(games) {
            tally.add(&Outcome::of(number, &game.end).seated(|seat| game.players[seat.index()]));
        }
    }
    Ok(tally)
}
