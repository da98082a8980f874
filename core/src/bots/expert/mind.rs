//! All that an expert has learnt.

use super::habits::Habits;
use super::inputs::Eyes;
use super::network::Network;
use crate::engine::Ruleset;
use crate::nouns::Euro;

#[derive(Clone, Debug)]
pub(crate) struct Mind {
    pub network: Network,
    pub habits: Habits,
    /// The sum that its inputs count as 1.
    pub unit: Euro,
    /// How many it has learnt from.
    pub games: u64,
    /// Whether the others in those games were another bot.
    pub had_opponents: bool,
}

impl Mind {
    pub fn new(ruleset: &Ruleset, seed: u64, had_opponents: bool) -> Self {
        let unit = ruleset.edition.unit();
        let network = Network::new(Eyes::new(ruleset, unit).rows(), seed);
        Self {
            network,
            habits: Habits::new(ruleset),
            unit,
            games: 0,
            had_opponents,
        }
    }

    pub fn eyes(&self, ruleset: &Ruleset) -> Eyes {
        Eyes::new(ruleset, self.unit)
    }

    pub fn fits(&self, ruleset: &Ruleset) -> bool {
        (self.network.rows(), self.habits.0.len())
            == (self.eyes(ruleset).rows(), Habits::new(ruleset).0.len())
    }

    /// How much better than `shrewd`'s a move must look to be played, since the best of many
    /// guesses is too high.
    pub fn doubt(&self) -> f32 {
        0.1 / (self.games as f32 + 1.0).sqrt()
    }
}
