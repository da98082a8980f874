//! The rules in force in a game, with the expert that has been found for them.

use std::sync::{Arc, OnceLock};

use derive_more::Deref;

use crate::Result;
use crate::internal::expert::Expert;
use crate::internal::lua::LuaRules;

/// Setups and games share one rulebook, so its expert is loaded or trained only once.
#[derive(Deref)]
pub struct Rulebook {
    #[deref]
    rules: LuaRules,
    /// What the name `expert` stands for under these rules, once that is known.
    pub(crate) expert: OnceLock<Arc<Expert>>,
    among_people: OnceLock<Option<LuaRules>>,
}

/// Who else is at a bot's table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Company {
    Programs,
    People,
}

impl Rulebook {
    pub(crate) fn new(rules: LuaRules) -> Arc<Self> {
        Arc::new(Self {
            rules,
            expert: OnceLock::new(),
            among_people: OnceLock::new(),
        })
    }

    /// The rules that bots take their advice from, in this company.
    pub(crate) fn for_bots(&self, company: Company) -> &LuaRules {
        if company == Company::Programs {
            return &self.rules;
        }
        let changed = self.among_people.get_or_init(|| self.rules.among_people());
        changed.as_ref().unwrap_or(&self.rules)
    }

    /// Makes `expert` the one that the name stands for, unless one has been found already.
    pub fn adopt_expert(&self, expert: Arc<Expert>, file: &str) -> Result<()> {
        expert.check_fit(self, file)?;
        self.expert.get_or_init(|| expert);
        Ok(())
    }

    /// [`Rulebook::adopt_expert`] for an expert from a saved game. `file` is for errors.
    pub(crate) fn restore_expert(&self, base64: &str, file: &str) -> Result<()> {
        self.adopt_expert(Arc::new(Expert::from_base64(base64, file)?), file)
    }
}
