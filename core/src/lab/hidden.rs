//! Games under house rules that the players are not told of.

use super::{Batch, Outcome};
use crate::Result;
use crate::internal::game::Setup;
use crate::internal::gym::{BatchedRollout, EnvSetup};
use crate::internal::parallel::{blocks, threads_or_cores};
use crate::internal::playout::Seating;

/// Plays the batch between the players of `known`, who move one seat on for each game. With
/// `actual`, its rules are in force; see [`EnvSetup::played_as`].
pub fn hidden_rule_outcomes(
    known: &Setup,
    actual: Option<&Setup>,
    batch: Batch,
) -> Result<Vec<Outcome>> {
    const SEATING: Seating = Seating::Rotating;
    let players = known.players().len();
    let entry = EnvSetup::new(known.clone(), Some(0)).played_as(actual.cloned());
    let mut rollout =
        <dyn BatchedRollout>::open_entry(entry, batch.games, threads_or_cores(batch.threads)?)?;

    let mut outcomes = Vec::new();
    for block in blocks(batch.numbers()?, <dyn BatchedRollout>::MAX_GAMES) {
        let games = rollout.play(batch.seed, block.clone(), SEATING)?;
        for (number, game) in block.zip(games) {
            let lineup = SEATING.lineup(batch.seed, number, players);
            let shift = SEATING.shift(number, players);
            outcomes.push(Outcome::new(number, &game.end, lineup, shift));
        }
    }
    Ok(outcomes)
}
