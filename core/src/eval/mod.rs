//! Valuing a position: each seat's chance of winning from it.
//!
//! There are three evaluators. [`Rollout`] plays the game on, the expert's `Network` reads the
//! position, and [`Lookahead`] searches a tree whose leaves another evaluator values.

mod evaluator;
mod lookahead;
mod luck;
mod opponent_model;
mod regret_matching;
mod rollout;

pub(crate) use evaluator::{
    Budget, Chances, Estimate, Evaluator, Prediction, Query, final_chances, sample,
};
pub(crate) use lookahead::{BestMove, Lookahead, Planning, SealedPlay, SearchLimits, Variation};
pub(crate) use luck::LuckObserver;
pub(crate) use opponent_model::{OpponentModel, SealedAnswer};
pub(crate) use rollout::Rollout;
