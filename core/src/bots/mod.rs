//! Bots. Each gets the state and never the game's streams, so none can see the dice to come.

mod buyer;
mod random;
mod search;
mod shrewd;

pub use search::Prospect;
pub(crate) use search::Search;
pub(crate) use shrewd::Shrewd;

use crate::Result;
use crate::engine::{HouseRules, Move, Question, State, View};
use crate::nouns::OptionId;

/// A bot from outside this module.
pub(crate) trait Strategy: Send {
    /// A legal move for the pending decision. `luck` is the key of a random stream for it.
    fn decide(&self, view: View, luck: u64) -> Result<Move>;

    /// What it printed while making its last decision.
    fn remarks(&self) -> Vec<String>;
}

pub(crate) enum Bot {
    Random,
    Buyer,
    Shrewd(Shrewd),
    Search(Search),
    Other(Box<dyn Strategy>),
}

impl Bot {
    /// A legal move for the pending decision.
    #[inline(always)]
    pub fn decide<H: HouseRules>(&self, house: &H, state: &State<H::Memory>, luck: u64) -> Result<Move> {
        match self {
            Self::Random => Ok(random::decide(&state.position, luck)),
            Self::Buyer => buyer::decide(house, state.view()),
            Self::Shrewd(shrewd) => shrewd.decide(house, state.view()),
            Self::Search(search) => search.decide(house, state, luck),
            Self::Other(strategy) => strategy.decide(state.view(), luck),
        }
    }
}

/// What the rule advises, else the first option offered.
pub(crate) fn advised(house: &impl HouseRules, question: Question, view: View) -> Result<Move> {
    let advice = house.advice(question, view)?.filter(|&option| question.options.contains(option));
    let option: OptionId = advice.or(question.options.iter().next()).unwrap_or_default();
    Ok(Move::Answer(question.choice, option))
}
