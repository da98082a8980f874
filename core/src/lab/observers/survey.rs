//! The observer behind an audit's survey. It notes each decision, and how much was at stake.

use crate::Result;
use crate::internal::agent::DecisionKind;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move};
use crate::internal::eval::{Evaluator, Query};
use crate::internal::interrupt;
use crate::internal::nouns::Id;
use crate::internal::playout::Observer;

/// One decision of one kind. The numbers are indices into the kinds and into that kind's options.
pub struct DecisionSample {
    pub kind: usize,
    pub offered: Vec<usize>,
    pub taken: usize,
    /// The player's chance after the best option, less their chance after the worst.
    pub stake: f64,
}

pub struct SurveyObserver<'a, E> {
    evaluator: E,
    kinds: &'a [DecisionKind],
    samples: &'a mut Vec<DecisionSample>,
}

impl<'a, E> SurveyObserver<'a, E> {
    /// It appends to `samples`.
    pub fn new(
        evaluator: E,
        kinds: &'a [DecisionKind],
        samples: &'a mut Vec<DecisionSample>,
    ) -> Self {
        Self {
            evaluator,
            kinds,
            samples,
        }
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Observer<H> for SurveyObserver<'_, E> {
    fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
        let position = run.position();
        let Some(mover) = position.step().decider() else {
            return Ok(());
        };
        interrupt::poll()?;
        // Several kinds are pending at once where several actions are open.
        for (index, kind) in self
            .kinds
            .iter()
            .enumerate()
            .filter(|(_, kind)| kind.is_pending(position))
        {
            let mut offered = Vec::new();
            let mut worst = 1f32;
            let mut best = 0f32;
            for option in 0..kind.options.len() {
                let Some(candidate) = kind.legal_move(house.ruleset(), position, option) else {
                    continue;
                };
                let query = Query::for_decision(position, candidate, run.bot_seed());
                let chance =
                    self.evaluator.evaluate(&run.state, query)?.chances[mover.index()] as f32;
                worst = worst.min(chance);
                best = best.max(chance);
                offered.push(option);
            }
            self.samples.push(DecisionSample {
                kind: index,
                offered,
                taken: kind.option_of(position, play),
                stake: (best - worst).into(),
            });
        }
        Ok(())
    }
}
