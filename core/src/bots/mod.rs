//! Bots. Each gets the state and never the game's streams, so none can see the dice to come; and
//! what its seat cannot know is drawn afresh first.

mod bot;
mod expert;
mod search;
mod shrewd;
mod simple;

pub(crate) use bot::{Bot, Strategy};
pub(crate) use expert::*;
pub use {expert::Expert, search::Prospect};
pub(crate) use {search::Search, shrewd::Shrewd, simple::advised, simple::pick, simple::supposed};
