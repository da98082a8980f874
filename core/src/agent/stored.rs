//! An agent in a saved game or a pickle.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::description::{EXPERT, POLICY};
use super::{Agent, AgentKind};
use crate::internal::expert::Expert;
use crate::internal::lua::{Script, ScriptText};
use crate::internal::rulebook::Rulebook;
use crate::internal::text::{is_word, printable};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum StoredAgent {
    Name(String),
    Script(ScriptText),
    Expert {
        origin: String,
        name: String,
        expert: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        playouts: Option<u64>,
    },
}

impl StoredAgent {
    pub fn new(agent: &Agent, rulebook: &Rulebook) -> Self {
        if let Some(expert) = agent.loaded_expert(rulebook) {
            let origin = match &agent.kind {
                AgentKind::Expert { origin, .. } => origin,
                _ => EXPERT,
            };
            return Self::Expert {
                origin: origin.into(),
                name: agent.name(),
                expert: expert.to_base64(),
                playouts: agent.style.playouts.map(u64::from),
            };
        }
        match &agent.kind {
            AgentKind::Lua(script) => Self::Script(script.text.clone()),
            AgentKind::Policy { .. } => Self::Name(POLICY.into()),
            _ => Self::Name(agent.spelling()),
        }
    }

    /// `file` names what it was stored in, for errors.
    pub fn restore(self, rulebook: &Rulebook, file: &str) -> Result<Agent> {
        match self {
            Self::Script(text) => Script::compile(text).map(Agent::lua),
            Self::Expert {
                origin,
                name,
                expert,
                playouts,
            } => {
                let is_of_rules = origin == EXPERT;
                let mut agent = if is_of_rules {
                    rulebook.restore_expert(&expert, file)?;
                    Agent::RULES_EXPERT
                } else {
                    let expert = Arc::new(Expert::from_base64(&expert, file)?);
                    Agent::new(AgentKind::Expert { expert, origin })
                };
                if let Some(playouts) = playouts {
                    agent = agent.with_playouts(playouts)?;
                }
                agent.alias = (!is_of_rules).then(|| printable(&name));
                Ok(agent)
            }
            Self::Name(name) if name == POLICY => Ok(Agent::ABSENT_POLICY),
            Self::Name(name) if names_no_file(&name) => name.parse(),
            Self::Name(name) => match name
                .split_once(':')
                .map(|(bot, digits)| (bot, digits.parse()))
            {
                Some((EXPERT, Ok(playouts))) => Agent::RULES_EXPERT.with_playouts(playouts),
                _ => Err(Error::usage(format!("{file}: `{name}` is not a player"))),
            },
        }
    }
}

/// Opening a saved game must never read another file.
fn names_no_file(name: &str) -> bool {
    let is_search = name
        .strip_prefix("search:")
        .is_some_and(|digits| digits.parse::<u64>().is_ok());
    is_word(name) || is_search
}
