//! How an expert plays, beyond what it has learnt.

use std::sync::Arc;

use crate::internal::engine::{Move, Ruleset};
use crate::internal::nouns::{ChoiceId, Set, numbered};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct ExpertStyle {
    /// The `N` of `expert:N`: the most playouts for each move of a close decision.
    pub playouts: Option<u32>,
    /// The name of an action that it never begins.
    pub unused_action: Option<Arc<str>>,
    /// An answer, such as `respond no`, that it gives whenever it can.
    pub fixed_answer: Option<Arc<str>>,
}

impl ExpertStyle {
    pub const USUAL: Self = Self {
        playouts: None,
        unused_action: None,
        fixed_answer: None,
    };

    /// What to type for `expert` in this style.
    pub fn spell(&self, expert: &str) -> String {
        match self.playouts {
            Some(playouts) => format!("{expert}:{playouts}"),
            None => expert.into(),
        }
    }

    pub fn unused_actions(&self, ruleset: &Ruleset) -> Result<Set<ChoiceId>> {
        let Some(name) = &self.unused_action else {
            return Ok(Set::EMPTY);
        };
        let mut actions = ruleset.actions().map(|(action, _)| action);
        match actions.find(|&action| ruleset[action].name == **name) {
            Some(action) => Ok(Set::only(action)),
            None => Err(Error::usage(format!("these rules have no action `{name}`"))),
        }
    }

    pub fn fixed_answer(&self, ruleset: &Ruleset) -> Result<Option<Move>> {
        let Some(text) = &self.fixed_answer else {
            return Ok(None);
        };
        let mut answers = numbered(&ruleset.choices).flat_map(|(id, choice)| {
            numbered(&choice.options).map(move |(option, _)| Move::Answer(id, option))
        });
        match answers.find(|&answer| ruleset.spell(answer) == **text) {
            Some(answer) => Ok(Some(answer)),
            None => Err(Error::usage(format!("these rules have no answer `{text}`"))),
        }
    }
}
