//! An expert, and whether it fits a rule set.

use super::Assessment;
use super::model::Model;
use crate::internal::lua::{Fingerprint, LuaRules};
use crate::{Error, Fault, Place, Result, phrase};

/// What has been learnt for one rule set.
#[derive(Clone, Debug)]
pub struct Expert {
    pub(super) model: Model,
    /// The rule set that it was trained for.
    pub(super) fingerprint: Fingerprint,
    /// How much of its training it has had, from 0 to 1.
    pub(super) progress: f64,
    /// False if it was read from a file without one, which is then saved again unchanged.
    pub(super) has_header_checksum: bool,
    /// How it did at the end of its training. A file of format 1 has none.
    pub(super) assessment: Option<Assessment>,
}

impl Expert {
    /// An expert that has not played yet.
    pub(crate) fn untrained(rules: &LuaRules, seed: u64, has_opponents: bool) -> Self {
        Self {
            model: Model::new(&rules.ruleset, seed, has_opponents),
            fingerprint: rules.fingerprint().clone(),
            progress: 0.0,
            has_header_checksum: true,
            assessment: None,
        }
    }

    /// An expert that knows what this one does, and is to be trained on. It must fit `rules`.
    pub(crate) fn restarted(&self, rules: &LuaRules, seed: u64, has_opponents: bool) -> Self {
        Self {
            model: self.model.continued(&rules.ruleset, seed, has_opponents),
            ..Self::untrained(rules, seed, has_opponents)
        }
    }

    #[doc(hidden)]
    pub fn assessment(&self) -> Option<&Assessment> {
        self.assessment.as_ref()
    }

    /// How many games it has learnt from.
    pub fn games(&self) -> u64 {
        self.model.games
    }

    /// Whether it has had all of its training.
    pub(crate) fn is_finished(&self) -> bool {
        self.progress == 1.0
    }

    /// Fails if it cannot play under `rules`. Returns a warning if it can, but was trained with
    /// other settings. `file` names the expert in both messages.
    pub(crate) fn check_fit(&self, rules: &LuaRules, file: &str) -> Result<Option<Error>> {
        let error = |why| Place::new(file, None).error(Fault::File, why);
        if let Some(difference) = self.fingerprint.rule_differences(rules.fingerprint()) {
            return Err(error(phrase!(
                "the expert was trained for other rules: {}",
                difference
            )));
        }
        if !self.model.has_shape_for(&rules.ruleset) {
            return Err(error(phrase!("the expert is damaged")));
        }
        let Some(difference) = self.fingerprint.setting_differences(rules.fingerprint()) else {
            return Ok(None);
        };
        Ok(Some(error(phrase!(
            "the expert was trained with other settings: {}",
            difference
        ))))
    }
}
