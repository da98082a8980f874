//! A ruleset together with the scripts behind its house rules.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::Value as Json;

use super::load::declare::declare_rule;
use super::runtime::sandbox::Sandbox;
use super::{Script, Vm};
use crate::edition::{Edition, Setting};
use crate::engine::{HouseRules, Plain, Ruleset};
use crate::nouns::{Id, RuleId};
use crate::parallel::lock;
use crate::suggest::Unknown;
use crate::{Error, ErrorKind, Fault, Result};

pub struct Rulebook {
    pub ruleset: Arc<Ruleset>,
    pub scripts: Vec<Arc<Script>>,
    /// The settings of rules' parameters.
    pub(crate) settings: Vec<Setting>,
    /// For games played move by move, and their copies. A batch's workers each make their own.
    vm: Mutex<Vm>,
}

impl Rulebook {
    pub(crate) fn new(
        edition: Edition,
        players: usize,
        rounds: Option<u32>,
        scripts: Vec<Arc<Script>>,
        settings: &[Setting],
    ) -> Result<Arc<Self>> {
        let mut ruleset = Ruleset::new(edition, players, rounds)?;
        if scripts.len() > RuleId::LIMIT {
            return Err(Error::usage(format!("a game may have {} house rules", RuleId::LIMIT)));
        }
        for script in &scripts {
            if ruleset.rules.iter().any(|rule| rule.name == script.name()) {
                return Err(Error::usage(format!("the rule {} is given twice", script.name())));
            }
            let sandbox = Sandbox::new()?;
            declare_rule(&mut ruleset, script, &sandbox.run(script)?)?;
        }
        let settings: Vec<Setting> = settings.iter().filter(|setting| setting.for_rule().is_some()).cloned().collect();
        for setting in &settings {
            set_param(&mut ruleset, setting).map_err(|why| setting.place().error(Fault::Usage, why))?;
        }
        let ruleset = Arc::new(ruleset);
        let vm = Mutex::new(Vm::new(None, &ruleset, &scripts)?);
        Ok(Arc::new(Self { ruleset, scripts, settings, vm }))
    }

    /// The same table under other house rules, with those of the settings that still apply.
    pub(crate) fn with_scripts(&self, scripts: Vec<Arc<Script>>) -> Result<Arc<Self>> {
        let Ruleset { edition, players, rounds, .. } = &*self.ruleset;
        let bare = Self::new(edition.clone(), *players, *rounds, scripts, &[])?;
        let mut trial = Ruleset::clone(&bare.ruleset);
        let kept: Vec<_> =
            self.settings.iter().filter(|setting| set_param(&mut trial, setting).is_ok()).cloned().collect();
        if kept.is_empty() {
            Ok(bare)
        } else {
            Self::new(edition.clone(), *players, *rounds, bare.scripts.clone(), &kept)
        }
    }

    pub(crate) fn vm(&self) -> MutexGuard<'_, Vm> {
        lock(&self.vm)
    }
}

fn set_param(ruleset: &mut Ruleset, setting: &Setting) -> Result<(), ErrorKind> {
    let path = setting.for_rule().and_then(|path| path.rsplit_once('.'));
    let (name, param) = path.ok_or("a rule's parameter is set as rules.RULE.PARAM")?;
    let Some(rule) = ruleset.rules.iter_mut().find(|rule| rule.name == name) else {
        return Err(match ruleset.rules.is_empty() {
            true => format!("the rule {name} is not in play; add it to the rules").into(),
            false => Unknown::new("rule in play", name, ruleset.rules.iter().map(|rule| &rule.name)).into(),
        });
    };
    let known: Vec<String> = rule.params.keys().cloned().collect();
    let slot = rule.params.get_mut(param).ok_or_else(|| Unknown::new("parameter", param, known))?;
    *slot = match (&*slot, &setting.value) {
        (Json::Number(_), new @ Json::Number(_)) | (Json::Bool(_), new @ Json::Bool(_)) => new.clone(),
        (Json::String(_), new @ Json::String(_)) => new.clone(),
        (Json::String(_), new @ (Json::Number(_) | Json::Bool(_))) => new.to_string().into(),
        (Json::Number(_), new) => return Err(format!("`{param}` must be a number, not {new}").into()),
        (Json::Bool(_), new) => return Err(format!("`{param}` must be true or false, not {new}").into()),
        (_, new) => return Err(format!("`{param}` must be a string, not {new}").into()),
    };
    Ok(())
}

/// House rules that a worker can make for itself: [`Plain`] if the rulebook has no scripts, else [`Vm`].
pub(crate) trait FromRulebook: HouseRules + Sized {
    fn open(rulebook: &Rulebook) -> Result<Self>;
}

impl FromRulebook for Plain {
    fn open(rulebook: &Rulebook) -> Result<Self> {
        Ok(Self(rulebook.ruleset.clone()))
    }
}

impl FromRulebook for Vm {
    fn open(rulebook: &Rulebook) -> Result<Self> {
        Self::new(None, &rulebook.ruleset, &rulebook.scripts)
    }
}
