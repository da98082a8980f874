//! Who plays a seat. An [`Agent`] describes a player, and a `Bot` is one at work.
//!
//! A bot is given the state but never the game's random streams, so it cannot see the dice to come.
//! What its seat cannot know is determinized before it looks.

mod bot;
mod decision_kind;
mod description;
mod expert_style;
mod find_expert;
mod names;
mod policy;
mod restricted;
mod search;
mod stored;

pub(crate) use bot::Bot;
pub(crate) use decision_kind::DecisionKind;
pub use description::Agent;
pub(crate) use description::AgentKind;
pub(crate) use expert_style::ExpertStyle;
pub(crate) use find_expert::{Lookup, find_expert};
pub(crate) use names::{Entrant, entrants};
pub use policy::{Policy, PolicyLoader, load_policies_with};
pub(crate) use restricted::Restriction;
pub(crate) use stored::StoredAgent;
