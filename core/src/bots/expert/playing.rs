//! An expert at a table.

use std::sync::Arc;

use super::file::Expert;
use super::inputs::Eyes;
use super::look::Look;
use crate::Result;
use crate::bots::Shrewd;
use crate::engine::{HouseRules, Move, Ruleset, State};

pub(crate) struct Playing {
    expert: Arc<Expert>,
    eyes: Eyes,
    usual: Shrewd,
}

impl Playing {
    /// The expert must fit the rules.
    pub fn new(expert: Arc<Expert>, ruleset: &Ruleset) -> Self {
        Self {
            eyes: expert.mind.eyes(ruleset),
            expert,
            usual: Shrewd::new(&ruleset.edition),
        }
    }

    pub fn look<'a, H: HouseRules>(&'a self, house: &'a H) -> Look<'a, H> {
        Look::new(house, &self.expert.mind, &self.eyes, self.usual)
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        bot_seed: u64,
    ) -> Result<Move> {
        self.look(house)
            .choose(state, bot_seed)
            .map(|best| best.play)
    }
}
