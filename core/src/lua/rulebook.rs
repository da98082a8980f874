//! A ruleset together with the scripts behind its house rules.

use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value as Json;

use super::load::declare::declare_rule;
use super::load::steps::add_act;
use super::memo::MEMO;
use super::runtime::sandbox::Sandbox;
use super::{Script, Vm};
use crate::bots::{Expert, Fingerprint};
use crate::edition::{Edition, Setting};
use crate::engine::{HouseRules, Plain, Ruleset};
use crate::nouns::{Id, RuleId};
use crate::phrase::Phrase;
use crate::suggest::Unknown;
use crate::{Error, ErrorKind, Fault, Result, phrase};

pub struct Rulebook {
    pub ruleset: Arc<Ruleset>,
    pub scripts: Vec<Arc<Script>>,
    /// The settings of rules' parameters.
    pub(crate) settings: Vec<Setting>,
    /// What `expert` stands for under these rules, once that is known.
    pub(crate) expert: OnceLock<Arc<Expert>>,
    pub(crate) fingerprint: OnceLock<Fingerprint>,
    /// For games played move by move: one for each that has ever been at work at once. A batch's
    /// threads make their own.
    idle: Mutex<Vec<Vm>>,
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
            return Err(Error::of(
                Fault::Usage,
                phrase!("a game may have {} house rules", RuleId::LIMIT),
            ));
        }
        for script in &scripts {
            if ruleset.rules.iter().any(|rule| rule.name == script.name()) {
                return Err(Error::of(
                    Fault::Usage,
                    phrase!("the rule {} is given twice", script.name()),
                ));
            }
            let sandbox = Sandbox::new(&scripts)?;
            declare_rule(&mut ruleset, script, &sandbox.run(script)?)?;
        }
        add_act(&mut ruleset).map_err(Error::usage)?;
        let settings: Vec<Setting> = settings
            .iter()
            .filter(|setting| setting.for_rule().is_some())
            .cloned()
            .collect();
        for setting in &settings {
            set_param(&mut ruleset, setting)
                .map_err(|why| setting.place().error(Fault::Usage, why))?;
        }
        let ruleset = Arc::new(ruleset);
        let idle = Mutex::new(vec![Vm::new(None, &ruleset, &scripts)?]);
        Ok(Arc::new(Self {
            ruleset,
            scripts,
            settings,
            expert: OnceLock::new(),
            fingerprint: OnceLock::new(),
            idle,
        }))
    }

    /// The same table under other house rules, with those of the settings that still apply.
    pub(crate) fn with_scripts(&self, scripts: Vec<Arc<Script>>) -> Result<Arc<Self>> {
        let Ruleset {
            edition,
            players,
            rounds,
            ..
        } = &*self.ruleset;
        let bare = Self::new(edition.clone(), *players, *rounds, scripts, &[])?;
        let mut trial = Ruleset::clone(&bare.ruleset);
        let kept: Vec<_> = self
            .settings
            .iter()
            .filter(|setting| set_param(&mut trial, setting).is_ok())
            .cloned()
            .collect();
        if kept.is_empty() {
            Ok(bare)
        } else {
            Self::new(
                edition.clone(),
                *players,
                *rounds,
                bare.scripts.clone(),
                &kept,
            )
        }
    }

    /// A VM that nobody else is using, so that no game ever waits for a copy of itself.
    pub(crate) fn vm(&self) -> Result<impl Deref<Target = Vm>> {
        let idle = self.idle.try_lock().ok().and_then(|mut idle| idle.pop());
        let vm = idle.map_or_else(|| Vm::open(self), Ok)?;
        Ok(scopeguard::guard(vm, |vm| {
            drop(self.idle.try_lock().map(|mut idle| idle.push(vm)))
        }))
    }
}

fn set_param(ruleset: &mut Ruleset, setting: &Setting) -> Result<(), ErrorKind> {
    let path = setting.for_rule().and_then(|path| path.rsplit_once('.'));
    let (name, param) = path.ok_or(phrase!("a rule's parameter is set as rules.RULE.PARAM"))?;
    let Some(rule) = ruleset.rules.iter_mut().find(|rule| rule.name == name) else {
        return Err(match ruleset.rules.is_empty() {
            true => phrase!("the rule {} is not in play; add it to the rules", name).into(),
            false => Unknown::new(
                phrase!("rule in play"),
                name,
                ruleset.rules.iter().map(|rule| &rule.name),
            )
            .into(),
        });
    };
    let known: Vec<String> = rule.params.keys().cloned().collect();
    let slot = rule
        .params
        .get_mut(param)
        .ok_or_else(|| Unknown::new(phrase!("parameter"), param, known))?;
    let must_be =
        |wanted: Phrase, new: &Json| phrase!("`{}` must be {}, not {}", param, wanted, new).into();
    *slot = match (&*slot, &setting.value) {
        (Json::Number(_), new @ Json::Number(_)) | (Json::Bool(_), new @ Json::Bool(_)) => {
            new.clone()
        }
        (Json::String(_), new @ Json::String(_)) => new.clone(),
        (Json::String(_), new @ (Json::Number(_) | Json::Bool(_))) => new.to_string().into(),
        (Json::Number(_), new) => return Err(must_be(phrase!("a number"), new)),
        (Json::Bool(_), new) => return Err(must_be(phrase!("true or false"), new)),
        (_, new) => return Err(must_be(phrase!("a string"), new)),
    };
    Ok(())
}

/// House rules that a worker can make for itself: [`Plain`] if the rulebook has no scripts, else
/// [`Vm`].
pub(crate) trait FromLuaRules: HouseRules + Sized {
    fn open(rulebook: &Rulebook) -> Result<Self>;

    /// Readies this thread to play so many rule sets by turns.
    fn expect(_rule_sets: usize) {}
}

impl FromLuaRules for Plain {
    fn open(rulebook: &Rulebook) -> Result<Self> {
        Ok(Self(rulebook.ruleset.clone()))
    }
}

impl FromLuaRules for Vm {
    fn open(rulebook: &Rulebook) -> Result<Self> {
        Self::new(None, &rulebook.ruleset, &rulebook.scripts)
    }

    fn expect(rule_sets: usize) {
        MEMO.with_borrow_mut(|memo| memo.make_room_for(rule_sets));
    }
}
