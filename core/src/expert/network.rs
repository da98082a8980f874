//! The value network as an evaluator.

use super::features::FeatureEncoder;
use super::model::Model;
use crate::Result;
use crate::internal::engine::{HouseRules, NoEvents, State};
use crate::internal::eval::{Estimate, Evaluator, Lookahead, Query, SearchLimits};
use crate::internal::heuristics::Shrewd;

/// Values a position with one forward pass. It reads the whole state, secrets included, so it
/// belongs under a [`Lookahead`], which determinizes the state first.
pub(crate) struct Network<'a, H> {
    house: &'a H,
    model: &'a Model,
    encoder: &'a FeatureEncoder,
}

impl<'a, H: HouseRules> Network<'a, H> {
    pub(super) fn new(house: &'a H, model: &'a Model, encoder: &'a FeatureEncoder) -> Self {
        Self {
            house,
            model,
            encoder,
        }
    }

    /// A search with this network at its leaves.
    pub(super) fn into_lookahead(
        self,
        default_policy: Shrewd,
        limits: SearchLimits,
    ) -> Lookahead<'a, H, Self> {
        let Self { house, model, .. } = self;
        Lookahead::new(
            house,
            self,
            default_policy,
            &model.opponent_model,
            limits,
            model.margin(),
        )
    }

    /// Not inlined, so that the usual query pays nothing for the copy of the state.
    #[inline(never)]
    fn evaluate_after_move(&mut self, state: &State<H::Storage>, query: Query) -> Result<Estimate> {
        let mut after = state.clone();
        if let Some(play) = query.first_move {
            after.play(self.house, play, &mut NoEvents)?;
        }
        self.evaluate(&after, query.after(None))
    }
}

impl<H: HouseRules> Evaluator<H::Storage> for Network<'_, H> {
    #[inline]
    fn evaluate(&mut self, state: &State<H::Storage>, query: Query) -> Result<Estimate> {
        if query.first_move.is_some() {
            return self.evaluate_after_move(state, query);
        }
        // A model that was trained against a bot must be told which seat is its own.
        let learner = if self.model.had_opponents {
            query.viewer
        } else {
            None
        };
        let evaluate = || {
            let features = self.encoder.encode_one(self.house, state.view(), learner)?;
            Ok(self.model.weights.forward(features.get(0)))
        };
        let output = if H::ANY {
            // One encoder may serve two models, and training changes a model after some games.
            let model = (std::ptr::from_ref(self.model), self.model.games);
            let key = (model, learner, &state.position, state.view().vars);
            self.encoder.cache.get_or(key, evaluate)?
        } else {
            evaluate()?
        };
        Ok(Estimate {
            chances: output.map(f64::from),
            is_sampled: false,
        })
    }
}
