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
    },
}

impl StoredAgent {
    pub fn new(agent: &Agent, rulebook: &Rulebook) -> Self {
        if let Some(expert) = agent.loaded_expert(rulebook) {
            return Self::Expert {
                origin: agent.spelling(),
                name: agent.name(),
                expert: expert.to_base64(),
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
            Self::Expert { origin, expert, .. } if origin == EXPERT => {
                rulebook.restore_expert(&expert, file)?;
                Ok(Agent::RULES_EXPERT)
            }
            Self::Expert {
                origin,
                name,
                expert,
            } => {
                let expert = Arc::new(Expert::from_base64(&expert, file)?);
                Ok(Agent {
                    kind: AgentKind::Expert { expert, origin },
                    alias: Some(printable(&name)),
                })
            }
            Self::Name(name) if name == POLICY => Ok(Agent::ABSENT_POLICY),
            Self::Name(name) if names_no_file(&name) => name.parse(),
            Self::Name(name) => Err(Error::usage(format!("{file}: `{name}` is not a player"))),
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
