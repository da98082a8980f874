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
}

impl Rulebook {
    pub(crate) fn new(rules: LuaRules) -> Arc<Self> {
        Arc::new(Self {
            rules,
            expert: OnceLock::new(),
        })
    }

    /// Makes an expert from a saved game the one that `expert` stands for. `file` is for errors.
    pub(crate) fn restore_expert(&self, base64: &str, file: &str) -> Result<()> {
        let expert = Expert::from_base64(base64, file)?;
        expert.check_fit(self, file)?;
        self.expert.get_or_init(|| Arc::new(expert));
        Ok(())
    }
}
