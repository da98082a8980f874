//! The rules of the game, written once, as a deterministic state machine.
//!
//! A [`State`] says which [`Step`] is pending, and [`State::play`] applies one [`Move`]; dice and cards are moves
//! too. Begin at `rules/turn.rs`. Comments cite the numbered rules of `docs/rules.md`.

mod agenda;
mod event;
mod house;
mod intervene;
mod invariants;
mod legal;
mod machine;
mod notation;
mod pile;
mod play;
mod position;
mod rota;
mod rules;
mod ruleset;
mod state;
mod step;
mod tariff;
#[cfg(test)]
mod tests;

pub(crate) use agenda::MAX_WAITING;
pub use event::Event;
pub(crate) use event::{Listener, NoEvents};
pub(crate) use house::{effect::*, hook::*, house_rules::*};
pub use position::Position;
pub use ruleset::{Choice, Die, Rule, Ruleset, Scope, Variable};
pub(crate) use state::{Packed, RuleStorage, State, Storage, View};
pub use step::{Cause, Debt, Ending, Move, Offer, Question, Refusal, Step};
