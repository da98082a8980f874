//! The parameters that training changes.

use super::features::FeatureEncoder;
use super::weights::Weights;
use crate::internal::engine::Ruleset;
use crate::internal::eval::OpponentModel;
use crate::internal::nouns::Euro;

#[derive(Clone, Debug)]
pub(super) struct Model {
    pub weights: Weights,
    pub opponent_model: OpponentModel,
    /// The features count this sum of money as 1.
    pub unit: Euro,
    /// How many games it has learnt from.
    pub games: u64,
    /// Whether it was trained against another bot, rather than against itself.
    pub had_opponents: bool,
}

impl Model {
    pub fn new(ruleset: &Ruleset, seed: u64, had_opponents: bool) -> Self {
        let unit = ruleset.edition.unit();
        let features = FeatureEncoder::new(ruleset, unit).feature_count();
        Self {
            weights: Weights::initial(features, seed),
            opponent_model: OpponentModel::new(ruleset),
            unit,
            games: 0,
            had_opponents,
        }
    }

    pub fn encoder(&self, ruleset: &Ruleset) -> FeatureEncoder {
        FeatureEncoder::new(ruleset, self.unit)
    }

    /// Whether its tensors have the sizes that `ruleset` needs.
    pub fn has_shape_for(&self, ruleset: &Ruleset) -> bool {
        self.weights.rows.len() == self.encoder(ruleset).feature_count()
            && self.opponent_model.counts.len() == OpponentModel::new(ruleset).counts.len()
    }

    /// By how much a move must beat `shrewd`'s to be played. The highest of many noisy estimates is
    /// too high (the optimiser's curse), and the noise falls as the model sees more games.
    pub fn margin(&self) -> f32 {
        0.1 / (self.games as f32 + 1.0).sqrt()
    }
}
