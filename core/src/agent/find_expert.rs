//! Finding the expert for a rule set.

use std::sync::Arc;

use super::{Agent, AgentKind};
use crate::internal::expert::{Expert, cached_expert, cached_or_trained_expert};
use crate::internal::rulebook::Rulebook;
use crate::{Error, Result};

/// How far [`find_expert`] may go.
#[derive(Clone, Copy)]
pub(crate) enum Lookup {
    /// Only to the experts that the given agents have loaded.
    Loaded,
    /// Also to the user's store of experts.
    Cached,
    /// Also to training one, which may take a minute. The rulebook keeps what is found.
    Trained,
}

/// The expert of the first of `agents` that has one for these rules, or else the rules' own.
/// Fails if `lookup` finds none.
pub(crate) fn find_expert(
    agents: &[Agent],
    rulebook: &Rulebook,
    lookup: Lookup,
) -> Result<Arc<Expert>> {
    let mut loaded = agents
        .iter()
        .filter_map(|agent| agent.loaded_expert(rulebook));
    if let Some(expert) = loaded.find(|expert| expert.check_fit(rulebook, "").is_ok()) {
        return Ok(expert.clone());
    }
    let not_found = || Error::usage("there is no expert for these rules yet");
    match lookup {
        Lookup::Loaded => Err(not_found()),
        Lookup::Cached => cached_expert(rulebook).map(Arc::new).ok_or_else(not_found),
        Lookup::Trained => {
            if let Some(expert) = rulebook.expert.get() {
                return Ok(expert.clone());
            }
            let expert = cached_or_trained_expert(rulebook)?;
            Ok(rulebook.expert.get_or_init(|| Arc::new(expert)).clone())
        }
    }
}

impl Agent {
    /// The expert that plays for this agent, if it is in memory already.
    pub(super) fn loaded_expert<'a>(&'a self, rulebook: &'a Rulebook) -> Option<&'a Arc<Expert>> {
        match &self.kind {
            AgentKind::Expert { expert, .. } => Some(expert),
            AgentKind::RulesExpert => rulebook.expert.get(),
            _ => None,
        }
    }

    /// Fails if this is an expert for other rules. Returns a warning if only its settings differ.
    pub(crate) fn check_fit(&self, rulebook: &Rulebook) -> Result<Option<Error>> {
        match &self.kind {
            AgentKind::Expert { expert, origin } => expert.check_fit(rulebook, origin),
            _ => Ok(None),
        }
    }
}
