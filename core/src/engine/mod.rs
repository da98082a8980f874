//! The rules of the game, written once, as a deterministic state machine.
//!
//! A `State` says which [`Step`] is pending, and `State::play` applies one [`Move`]; dice and
//! cards are moves too. Begin at `rules/turn.rs`. Comments cite the numbered rules of
//! `docs/rules.md`.

mod agenda;
mod event;
mod event_log;
mod house;
mod intervene;
mod invariants;
mod legal;
mod length;
mod listener;
mod machine;
mod notation;
mod pile;
mod play;
mod position;
mod question;
mod renumbering;
mod rules;
mod ruleset;
mod secrecy;
mod speech;
mod state;
mod step;
mod tariff;
#[cfg(test)]
mod tests;
mod turn_order;

pub(crate) use agenda::MAX_WAITING;
pub use event::{Event, TextId};
pub use event_log::EventLog;
pub(crate) use house::effect::*;
pub(crate) use house::hook::*;
pub(crate) use house::house_rules::*;
pub(crate) use house::quotes::Quotes;
pub(crate) use listener::{Listener, NoEvents};
pub use position::Position;
pub(crate) use question::{Answers, Ask, MAX_ACTIONS, MAX_RUNGS, MAX_USES};
pub use question::{Form, Range};
pub(crate) use ruleset::Secret;
pub use ruleset::{Choice, Die, Rule, Ruleset, Scope, Variable};
pub(crate) use speech::Piece;
pub use speech::Text;
pub(crate) use state::{RuleStorage, State, StateView, Storage};
pub use step::{Cause, Debt, Ending, Move, Offer, Question, Refusal, Step};
