//! Where house rules come in. The engine knows nothing of how they are written.

mod actions;
mod apply;
mod cards;
mod decisions;
mod dice;
pub mod dispatch;
pub mod effect;
pub mod hook;
pub mod house_rules;
pub mod quotes;
