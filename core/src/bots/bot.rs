//! Any bot.

use super::{Playing, Search, Shrewd, simple};
use crate::Result;
use crate::engine::{HouseRules, Move, State, StateView};
use crate::spaces::Asking;

/// A bot from outside this module.
pub(crate) trait Strategy: Send {
    /// A legal move for the pending decision. `bot_seed` is the key of a random stream for it.
    fn decide(&self, view: StateView, bot_seed: u64) -> Result<Move>;

    /// What it printed while making its last decision.
    fn remarks(&self) -> Vec<String>;
}

pub(crate) enum Bot {
    Random,
    Buyer,
    Shrewd(Shrewd),
    Search(Search),
    Expert(Playing),
    Policy(Box<Asking>),
    Other(Box<dyn Strategy>),
}

impl Bot {
    /// A legal move for the pending decision.
    #[inline(always)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        bot_seed: u64,
    ) -> Result<Move> {
        let supposed;
        let state = if H::ANY && house.ruleset().hides() {
            supposed = simple::supposed(house, state, bot_seed);
            &supposed
        } else {
            state
        };
        match self {
            Self::Random => Ok(simple::pick(state.position.legal_decisions(), bot_seed)),
            Self::Buyer => simple::buyer(house, state.view()),
            Self::Shrewd(shrewd) => shrewd.decide(house, state.view()),
            Self::Search(search) => search.decide(house, state, bot_seed),
            Self::Expert(expert) => expert.decide(house, state, bot_seed),
            Self::Policy(policy) => policy.decide(house, state),
            Self::Other(strategy) => strategy.decide(state.view(), bot_seed),
        }
    }
}
