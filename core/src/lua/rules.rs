//! A ruleset together with the scripts behind its house rules.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use serde_json::Value as Json;

use super::compiler::{CompilerMode, Image, Programs};
use super::load::actions::add_act;
use super::load::declare::declare_rule;
use super::runtime::sandbox::Sandbox;
use super::script::library_for;
use super::shipped::ON_AMONG_PEOPLE;
use super::{Fingerprint, Script, Vm};
use crate::internal::edition::{Edition, RULES, Setting, WILDCARD};
use crate::internal::engine::{HouseRules, Plain, Ruleset};
use crate::internal::nouns::{Id, RuleId};
use crate::internal::phrase::Phrase;
use crate::internal::suggest::Unknown;
use crate::{Error, ErrorKind, Fault, Result, phrase};

pub struct LuaRules {
    pub ruleset: Arc<Ruleset>,
    pub scripts: Vec<Arc<Script>>,
    /// The settings of rules' parameters, with no `*` in them.
    pub(crate) settings: Vec<Setting>,
    fingerprint: OnceLock<Fingerprint>,
    /// By rule.
    images: Vec<Arc<Image>>,
    pub(super) programs: Arc<Programs>,
    mode: CompilerMode,
    /// A pool of VMs for games that are played move by move. A batch's threads make their own.
    pub(super) idle_vms: Mutex<Vec<Vm>>,
}

impl LuaRules {
    pub(crate) fn new(
        edition: Edition,
        players: usize,
        rounds: Option<u32>,
        scripts: Vec<Arc<Script>>,
        settings: &[Setting],
    ) -> Result<Self> {
        let mut ruleset = Ruleset::new(edition, players, rounds)?;
        if scripts.len() > RuleId::LIMIT {
            return Err(Error::of(
                Fault::Usage,
                phrase!("a game may have {} house rules", RuleId::LIMIT),
            ));
        }
        let library = library_for(&scripts);
        let mut images = Vec::new();
        for script in &scripts {
            if ruleset.rules.iter().any(|rule| rule.name == script.name()) {
                return Err(Error::of(
                    Fault::Usage,
                    phrase!("the rule {} is given twice", script.name()),
                ));
            }
            images.push(
                script.read_loaded(library, |table| declare_rule(&mut ruleset, script, table))?,
            );
        }
        add_act(&mut ruleset).map_err(Error::usage)?;

        let for_rules = settings
            .iter()
            .filter(|setting| setting.for_rule().is_some());
        let mut settings = Vec::new();
        for given in for_rules {
            let refuse = |why| given.place().error(Fault::Usage, why);
            for setting in without_wildcards(&ruleset, given).map_err(refuse)? {
                set_param(&mut ruleset, &setting).map_err(refuse)?;
                settings.push(setting);
            }
        }

        let ruleset = Arc::new(ruleset);
        Ok(Self {
            programs: Arc::new(Programs::new(ruleset.clone(), images.clone(), library)),
            images,
            mode: CompilerMode::of_environment()?,
            ruleset,
            scripts,
            settings,
            fingerprint: OnceLock::new(),
            idle_vms: Mutex::default(),
        })
    }

    /// The same table under other house rules. It keeps the settings that still apply.
    pub(crate) fn with_scripts(&self, scripts: Vec<Arc<Script>>) -> Result<Self> {
        let Ruleset {
            edition,
            players,
            rounds,
            ..
        } = &*self.ruleset;
        let without_settings = Self::new(edition.clone(), *players, *rounds, scripts, &[])?;
        let mut trial = Ruleset::clone(&without_settings.ruleset);
        let mut settings = self.settings.clone();
        settings.retain(|setting| set_param(&mut trial, setting).is_ok());
        if settings.is_empty() {
            return Ok(without_settings);
        }
        Self::new(
            edition.clone(),
            *players,
            *rounds,
            without_settings.scripts,
            &settings,
        )
    }

    /// The rules as bots take them at a table with people, if they differ there. A parameter that
    /// the setup gives is left as it is. Only advice changes, so experts still fit.
    pub(crate) fn among_people(&self) -> Option<Self> {
        let mut ruleset = Ruleset::clone(&self.ruleset);
        let mut has_changed = false;
        for key in ON_AMONG_PEOPLE {
            if self.settings.iter().all(|given| given.key != key) {
                let setting = Setting {
                    key: key.into(),
                    value: true.into(),
                };
                has_changed |= set_param(&mut ruleset, &setting).is_ok();
            }
        }
        let ruleset = Arc::new(ruleset);
        has_changed.then(|| Self {
            programs: self.programs_for(&ruleset, library_for(&self.scripts)),
            images: self.images.clone(),
            mode: self.mode,
            ruleset,
            scripts: self.scripts.clone(),
            settings: self.settings.clone(),
            fingerprint: self.fingerprint().clone().into(),
            idle_vms: Mutex::default(),
        })
    }

    fn programs_for(&self, ruleset: &Arc<Ruleset>, library: usize) -> Arc<Programs> {
        Arc::new(Programs::new(ruleset.clone(), self.images.clone(), library))
    }

    /// A VM that compiles as far as `mode` says, whatever the environment does.
    pub(super) fn open_in(&self, mode: CompilerMode) -> Vm {
        Vm::new(&self.ruleset, &self.scripts, &self.programs, mode)
    }

    /// A VM in the sandbox of a bot. Rules that run there under an older library than their own are
    /// not compiled.
    pub(super) fn open_beside_bot(&self, sandbox: Arc<Sandbox>) -> Result<Vm> {
        let has_own_library = sandbox.host.library == library_for(&self.scripts);
        let mode = if has_own_library {
            self.mode
        } else {
            CompilerMode::Off
        };
        self.open_in(mode).at_a_table().sharing(sandbox)
    }

    /// The canonical keys of the parameters that `key` names, if it is a key of rules' parameters
    /// with a `*` in it.
    pub(crate) fn parameters_matching(&self, key: &str) -> Option<Vec<String>> {
        parameters_matching(&self.ruleset, key)
    }

    pub(crate) fn has_scripts(&self) -> bool {
        !self.scripts.is_empty()
    }

    pub(crate) fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint
            .get_or_init(|| Fingerprint::new(&self.ruleset, &self.scripts))
    }

    /// Borrows a VM from the pool, or makes a new one.
    /// A VM that was in use during a panic is not put back.
    pub(crate) fn vm(&self) -> Result<impl Deref<Target = Vm>> {
        let idle = self.lock_idle_vms().and_then(|mut pool| pool.pop());
        let vm = match idle {
            Some(vm) => vm,
            None => Vm::open(self)?.at_a_table(),
        };
        Ok(scopeguard::guard(vm, |vm| {
            if !std::thread::panicking()
                && let Some(mut pool) = self.lock_idle_vms()
            {
                pool.push(vm);
            }
        }))
    }

    /// A forked child may inherit the lock for ever, so it is never waited for. But a new VM can take
    /// 40 ms to load, which is worth some tries.
    fn lock_idle_vms(&self) -> Option<MutexGuard<'_, Vec<Vm>>> {
        const TRIES: usize = 50;
        (0..TRIES).find_map(|_| {
            let pool = self.idle_vms.try_lock().ok();
            if pool.is_none() {
                std::thread::yield_now();
            }
            pool
        })
    }
}

/// `rules.*.amount` names the `amount` of each rule in play that has one.
fn parameters_matching(ruleset: &Ruleset, key: &str) -> Option<Vec<String>> {
    let (wanted_rule, wanted_param) = key
        .strip_prefix(RULES)?
        .strip_prefix('.')?
        .rsplit_once('.')?;
    if wanted_rule != WILDCARD && wanted_param != WILDCARD {
        return None;
    }
    let matches = |wanted: &str, name: &str| wanted == WILDCARD || wanted == name;
    let mut keys = Vec::new();
    for rule in ruleset
        .rules
        .iter()
        .filter(|rule| matches(wanted_rule, &rule.name))
    {
        for param in rule
            .params
            .keys()
            .filter(|param| matches(wanted_param, param))
        {
            keys.push(format!("{RULES}.{}.{param}", rule.name));
        }
    }
    Some(keys)
}

/// A setting for each parameter that `setting` names. Fails if it names none.
fn without_wildcards(ruleset: &Ruleset, setting: &Setting) -> Result<Vec<Setting>, ErrorKind> {
    let Some(keys) = parameters_matching(ruleset, &setting.key) else {
        return Ok(vec![setting.clone()]);
    };
    if keys.is_empty() {
        return Err(phrase!("no rule in play has such a parameter").into());
    }
    let with_key = |key| Setting {
        key,
        value: setting.value.clone(),
    };
    Ok(keys.into_iter().map(with_key).collect())
}

fn set_param(ruleset: &mut Ruleset, setting: &Setting) -> Result<(), ErrorKind> {
    let path = setting.for_rule().and_then(|path| path.rsplit_once('.'));
    let (name, param) = path.ok_or(phrase!("a rule's parameter is set as rules.RULE.PARAM"))?;
    if ruleset.rules.is_empty() {
        return Err(phrase!("the rule {} is not in play; add it to the rules", name).into());
    }
    let Some(rule) = ruleset.rules.iter_mut().find(|rule| rule.name == name) else {
        let known = ruleset.rules.iter().map(|rule| &rule.name);
        return Err(Unknown::new(phrase!("rule in play"), name, known).into());
    };
    let Some(value) = rule.params.get_mut(param) else {
        return Err(Unknown::new(phrase!("parameter"), param, rule.params.keys()).into());
    };

    let new = &setting.value;
    let must_be = |wanted: Phrase| phrase!("`{}` must be {}, not {}", param, wanted, new).into();
    *value = match (&*value, new) {
        (Json::Number(_), Json::Number(_))
        | (Json::Bool(_), Json::Bool(_))
        | (Json::String(_), Json::String(_)) => new.clone(),
        (Json::String(_), Json::Number(_) | Json::Bool(_)) => new.to_string().into(),
        (Json::Number(_), _) => return Err(must_be(phrase!("a number"))),
        (Json::Bool(_), _) => return Err(must_be(phrase!("true or false"))),
        _ => return Err(must_be(phrase!("a string"))),
    };
    Ok(())
}

/// House rules that a thread can make for itself. [`with_house_rules!`] picks the type.
pub(crate) trait FromLuaRules: HouseRules + Sized {
    fn open(rules: &LuaRules) -> Result<Self>;
}

impl FromLuaRules for Plain {
    fn open(rules: &LuaRules) -> Result<Self> {
        Ok(Self(rules.ruleset.clone()))
    }
}

impl FromLuaRules for Vm {
    fn open(rules: &LuaRules) -> Result<Self> {
        Ok(rules.open_in(rules.mode))
    }
}

/// `with_house_rules!(has_scripts, H => body)` evaluates `body` with the type `H` standing for
/// [`Vm`] if there are scripts, and otherwise for [`Plain`], which has no trace of house rules.
macro_rules! with_house_rules {
    ($has_scripts:expr, $house:ident => $body:expr) => {
        if $has_scripts {
            type $house = $crate::internal::lua::Vm;
            $body
        } else {
            type $house = $crate::internal::engine::Plain;
            $body
        }
    };
}
pub(crate) use with_house_rules;
