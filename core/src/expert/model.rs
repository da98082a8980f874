//! The parameters that training changes.

use super::features::FeatureEncoder;
use super::weights::Weights;
use crate::internal::engine::Ruleset;
use crate::internal::eval::{OpponentModel, SealedPlay, SearchLimits};
use crate::internal::nouns::Euro;

/// The hidden layer has one bank of units for every this many features, up to [`USUAL_MAX_BANKS`].
const FEATURES_PER_BANK: usize = 192;
/// A wider network learns no more in a usual training, and plays more slowly.
const USUAL_MAX_BANKS: usize = 2;

/// The format of an expert's file. It decides the features and the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ExpertFormat {
    First = 1,
    Second = 2,
}

#[derive(Clone, Debug)]
pub(super) struct Model {
    pub format: ExpertFormat,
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
        Self::with_unit(ruleset, ruleset.edition.unit(), 1, seed, had_opponents)
    }

    fn with_unit(
        ruleset: &Ruleset,
        unit: Euro,
        min_banks: usize,
        seed: u64,
        had_opponents: bool,
    ) -> Self {
        let format = ExpertFormat::Second;
        let encoder = FeatureEncoder::new(ruleset, unit, format);
        let features = encoder.feature_count();
        let banks = features
            .div_ceil(FEATURES_PER_BANK)
            .min(USUAL_MAX_BANKS)
            .max(min_banks);
        let mut weights = Weights::initial(features, banks, encoder.rare_rows(), seed);
        for (feature, share) in encoder.signs_of_strength() {
            weights.guess_strength(feature, share);
        }
        Self {
            format,
            weights,
            opponent_model: OpponentModel::new(ruleset),
            unit,
            games: 0,
            had_opponents,
        }
    }

    /// A model of the latest format that values every position as this one does.
    pub fn continued(&self, ruleset: &Ruleset, seed: u64, had_opponents: bool) -> Self {
        let mut model = Self::with_unit(
            ruleset,
            self.unit,
            self.weights.banks(),
            seed,
            had_opponents,
        );
        model.weights.take_over(&self.weights);
        model.opponent_model = self.opponent_model.clone();
        model.games = self.games;
        model
    }

    pub fn encoder(&self, ruleset: &Ruleset) -> FeatureEncoder {
        FeatureEncoder::new(ruleset, self.unit, self.format)
    }

    /// Whether its tensors have the sizes that `ruleset` needs.
    pub fn has_shape_for(&self, ruleset: &Ruleset) -> bool {
        self.weights.features == self.encoder(ruleset).feature_count()
            && self.opponent_model.counts.len() == OpponentModel::new(ruleset).counts.len()
    }

    /// The limits by which this model searches, where `wanted` are asked for.
    pub fn limits(&self, wanted: SearchLimits) -> SearchLimits {
        match self.format {
            ExpertFormat::First => SearchLimits {
                determinizations: wanted.determinizations,
                ..SearchLimits::NARROW
            },
            // It knows how its opponent answers, and an equilibrium would waste that.
            ExpertFormat::Second if self.had_opponents => SearchLimits {
                sealed: SealedPlay::Habits,
                determinizations: SearchLimits::NARROW.determinizations,
                ..wanted
            },
            ExpertFormat::Second => wanted,
        }
    }

    /// By how much a move must beat `shrewd`'s to be played. The highest of many noisy estimates is
    /// too high (the optimiser's curse), and the noise falls as the model sees more games.
    pub fn margin(&self) -> f32 {
        0.1 / (self.games as f32 + 1.0).sqrt()
    }
}
