//! An expert at work under one rule set.

use std::sync::Arc;

use super::Expert;
use super::features::FeatureEncoder;
use super::network::Network;
use crate::Result;
use crate::internal::engine::{HouseRules, Move, Ruleset, State};
use crate::internal::eval::{Lookahead, SearchLimits};
use crate::internal::heuristics::Shrewd;

pub(crate) struct ExpertBot {
    expert: Arc<Expert>,
    encoder: FeatureEncoder,
    default_policy: Shrewd,
    limits: SearchLimits,
}

impl ExpertBot {
    /// The expert must fit `ruleset`. The bot searches up to the next throw.
    pub fn new(expert: Arc<Expert>, ruleset: &Ruleset) -> Self {
        Self::with_limits(expert, ruleset, SearchLimits::with_depth(0))
    }

    pub fn with_limits(expert: Arc<Expert>, ruleset: &Ruleset, limits: SearchLimits) -> Self {
        Self {
            encoder: expert.model.encoder(ruleset),
            expert,
            default_policy: Shrewd::new(&ruleset.edition),
            limits,
        }
    }

    pub fn expert(&self) -> &Expert {
        &self.expert
    }

    /// The evaluator by which it values positions and moves.
    pub fn evaluator<'a, H: HouseRules>(
        &'a self,
        house: &'a H,
    ) -> Lookahead<'a, H, Network<'a, H>> {
        let network = Network::new(house, &self.expert.model, &self.encoder);
        network.into_lookahead(self.default_policy, self.limits)
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Move> {
        let margin = self.expert.model.margin();
        Ok(self.evaluator(house).best_move(state, seed, margin)?.play)
    }
}
