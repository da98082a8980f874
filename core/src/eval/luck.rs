//! The observer behind `--luck` and an expert's playouts. It adds up what the dice and the cards gave each player.
//!
//! The luck of a throw is a player's chance after it, less the mean of that chance over all throws.
//! Its expected value is zero however poor the evaluator is. So subtracting it from a game's result
//! lowers the variance, and adds no bias (a control variate).

use super::{Evaluator, Query};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, Step};
use crate::internal::interrupt;
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::Observer;

/// Watches one game.
pub struct LuckObserver<E> {
    evaluator: E,
    total: [f32; Seat::LIMIT],
}

impl<E> LuckObserver<E> {
    pub fn new(evaluator: E) -> Self {
        Self {
            evaluator,
            total: [0.0; _],
        }
    }

    pub fn evaluator(&self) -> &E {
        &self.evaluator
    }

    /// By seat: what the dice and the cards have added to its chance of winning.
    pub fn total(&self) -> [f32; Seat::LIMIT] {
        self.total
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Observer<H> for LuckObserver<E> {
    fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
        interrupt::poll()?;
        let position = run.position();
        // The order of play is not luck here, because reports count the wins by place in that
        // order. Nor is the deal of a secret, which the evaluator may not see.
        if matches!(position.step(), Step::Order(_)) || position.is_sealed(house.ruleset()) {
            return Ok(());
        }
        for (outcome, probability) in position.odds(house.ruleset()) {
            let query = Query::for_viewer(None).after(Some(outcome));
            let chances = self.evaluator.evaluate(&run.state, query)?.chances;
            // Summed over the outcomes, this weight gives the chance after `play` less the mean.
            let weight = f32::from(outcome == play) - probability as f32;
            for (luck, chance) in self.total.iter_mut().zip(chances) {
                *luck += weight * chance as f32;
            }
        }
        Ok(())
    }
}
