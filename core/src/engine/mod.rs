//! The rules of the game, written once, as a deterministic state machine.
//!
//! A `State` says which [`Step`] is pending, and `State::play` applies one [`Move`]; dice and
//! cards are moves too. Begin at `rules/turn.rs`. Comments cite the numbered rules of
//! `docs/play/rules.md`.

mod agenda;
mod belief;
mod completion;
mod draft;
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
mod rule_deck;
#[cfg(test)]
mod rule_deck_tests;
mod rules;
mod ruleset;
mod secrecy;
mod speech;
mod state;
mod step;
mod tariff;
#[cfg(test)]
mod tests;
mod turn_history;
mod turn_order;
mod variable;
mod whole_use;
mod wording;

pub(crate) use agenda::MAX_WAITING;
pub(crate) use completion::Completion;
pub use draft::Draft;
pub(crate) use draft::{
    ArgumentKind, ArgumentPlan, ArgumentSpec, ArgumentValue, EMPTY_SET, MAX_ARGUMENTS, ObjectOwner,
    UNSEEN, closing_option,
};
pub use event::{Event, TextId};
pub use event_log::EventLog;
pub(crate) use house::effect::*;
pub(crate) use house::hook::*;
pub(crate) use house::house_rules::*;
pub(crate) use house::quotes::Quotes;
pub(crate) use listener::{Listener, NoEvents};
#[cfg(target_arch = "x86_64")]
pub(crate) use position::POSITION_OFFSETS;
pub use position::Position;
pub(crate) use question::{Answers, Ask, MAX_ACTIONS, MAX_RUNGS, MAX_USES, OptionSpan};
pub use question::{Form, Range};
pub use rule_deck::RuleDeck;
pub(crate) use rule_deck::{CardCounts, CardPlace, MAX_COPIES, MAX_KINDS, MAX_RULE_CARDS};
pub use ruleset::{Choice, Die, Rule, Ruleset};
pub(crate) use ruleset::{MAX_SLOTS, Secret};
pub(crate) use speech::Piece;
pub use speech::Text;
pub(crate) use state::{RuleStorage, State, StateView, Storage};
pub use step::{Cause, Debt, Ending, Move, Offer, Question, Refusal, Step};
pub(crate) use turn_history::{PositionDigest, TurnHistory};
pub use variable::{Scope, Variable};
pub(crate) use variable::{ValueKind, VariableKey, entries_at, named_by_value, value_naming};
pub(crate) use whole_use::{NoSynonyms, Synonyms};
pub(crate) use wording::{ANSWER_BLANK, LogLine};
