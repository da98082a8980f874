//! Players, options and setups.

use std::collections::HashMap;
use std::sync::Arc;

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::edition::Setting;
use europoly_core::internal::expert::Expert;
use europoly_core::internal::game::{Options, Setup, Variant, common_layout, fresh_seed};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::bridge::{Integer, attend, from_json, natural_or_none, raise, release, warn};
use crate::expert::PyExpert;
use crate::policy::{PyLayout, only_policy};

/// A policy, or a player with a name of its own.
#[pyclass(frozen, name = "Player", module = "europoly._native")]
pub struct PyPlayer(Agent);

#[pymethods]
impl PyPlayer {
    #[staticmethod]
    #[pyo3(signature = (ask, layout))]
    fn policy(ask: Py<PyAny>, layout: Option<&PyLayout>) -> Self {
        Self(Agent::policy(Arc::new(only_policy(ask, layout))))
    }

    #[staticmethod]
    fn named(player: AgentArgument, name: &str) -> PyResult<Self> {
        attend(|| player.agent()?.named(name)).map(Self)
    }
}

/// What Python may pass for a player.
#[derive(FromPyObject)]
pub enum AgentArgument {
    Named(String),
    Expert(Py<PyExpert>),
    Player(Py<PyPlayer>),
}

impl AgentArgument {
    /// A key for caching a bot: its name, or its expert's address. A `Player` is never cached.
    pub fn key(&self) -> String {
        match self {
            Self::Named(name) => name.clone(),
            Self::Expert(expert) => format!("\0{}", expert.get().key()),
            Self::Player(_) => String::new(),
        }
    }

    pub fn agent(&self) -> Result<Agent> {
        match self {
            Self::Named(name) => name.parse(),
            Self::Expert(expert) => expert.get().agent(),
            Self::Player(player) => Ok(player.get().0.clone()),
        }
    }
}

/// A player that is `None` is the seat of a policy, which Python holds and pickles by itself.
pub fn agents(players: Vec<Option<AgentArgument>>) -> PyResult<Vec<Agent>> {
    let agent = |player: &Option<AgentArgument>| match player {
        Some(player) => player.agent(),
        None => Ok(Agent::ABSENT_POLICY),
    };
    attend(|| players.iter().map(agent).collect())
}

pub fn agent_or_none(player: Option<AgentArgument>) -> PyResult<Option<Agent>> {
    attend(|| player.as_ref().map(AgentArgument::agent).transpose())
}

pub fn seed_or_fresh(seed: Option<Integer>) -> PyResult<u64> {
    Ok(natural_or_none("seed", seed)?.unwrap_or_else(fresh_seed))
}

#[pyclass(frozen, name = "Options", module = "europoly._native")]
pub struct PyOptions(pub Options);

#[pymethods]
impl PyOptions {
    /// Each setting's value is JSON.
    #[new]
    #[pyo3(signature = (players, edition, rules, settings, rounds, names))]
    fn new(
        players: Vec<Option<AgentArgument>>,
        edition: String,
        rules: Vec<String>,
        settings: Vec<(String, String)>,
        rounds: Option<Integer>,
        names: Vec<String>,
    ) -> PyResult<Self> {
        let mut options = Options::new(Vec::new());
        for (key, value) in settings {
            options.settings.push(Setting {
                key,
                value: from_json(&value)?,
            });
        }
        options.rounds = natural_or_none("rounds", rounds)?;
        options.players = agents(players)?;
        options.edition = edition;
        options.rules = rules;
        options.names = names;
        Ok(Self(options))
    }

    /// These options, changed by `variant`. Its edition counts only if `edition` is true.
    fn varied(&self, variant: &Self, edition: bool) -> Self {
        let variant = variant.0.clone();
        let mut changes = Variant::default();
        changes.players = Some(variant.players);
        changes.edition = edition.then_some(variant.edition);
        changes.rules = variant.rules;
        changes.settings = variant.settings;
        changes.rounds = variant.rounds;
        Self(self.0.varied(changes))
    }

    /// The same for a batch, in which the names go with the players from seat to seat.
    fn for_batch(&self) -> PyResult<Self> {
        attend(|| self.0.clone().for_batch()).map(Self)
    }

    /// Each setting's key and JSON, in order.
    fn settings(&self) -> Vec<(String, String)> {
        let pair = |setting: &Setting| (setting.key.clone(), setting.value.to_string());
        self.0.settings.iter().map(pair).collect()
    }

    fn rounds(&self) -> Option<u32> {
        self.0.rounds
    }

    /// The house rules that the settings have parameters for. A name may be `*`.
    fn rules_with_settings(&self) -> Vec<String> {
        self.0
            .settings
            .iter()
            .flat_map(Setting::rule_names)
            .collect()
    }

    /// Who sits in each seat, when only their number is given.
    #[staticmethod]
    fn count(count: Integer, first: String, rest: String) -> PyResult<Vec<String>> {
        Options::fill_seats(count.0, first, rest).map_err(raise)
    }

    fn load(&self, py: Python) -> PyResult<PySetup> {
        let setup = release(py, || Setup::new(&self.0))?;
        warn(py, setup.warnings())?;
        Ok(PySetup(setup))
    }

    /// The JSON of a value as `--set` would read it.
    #[staticmethod]
    fn read_value(text: &str) -> String {
        Setting::value_of(text).to_string()
    }
}

#[pyclass(frozen, name = "Setup", module = "europoly._native")]
pub struct PySetup(pub Setup);

#[pymethods]
impl PySetup {
    #[new]
    fn new(packed: &str) -> PyResult<Self> {
        let json = from_json(packed)?;
        attend(|| Setup::from_json(&json)).map(Self)
    }

    fn rules(&self) -> Vec<String> {
        let rules = &self.0.rulebook.ruleset.rules;
        rules.iter().map(|rule| rule.name.clone()).collect()
    }

    /// The table as `players` know it, if they are not told of the `hidden` rules.
    fn known_to(
        &self,
        py: Python,
        players: Vec<Option<AgentArgument>>,
        hidden: Vec<String>,
    ) -> PyResult<Self> {
        let players = agents(players)?;
        let setup = release(py, || self.0.without_rules(&hidden, players))?;
        warn(py, setup.expert_warnings())?;
        Ok(Self(setup))
    }

    /// The names of a house rule's parameters.
    fn parameters(&self, rule: &str) -> Vec<String> {
        let rules = self.0.rulebook.ruleset.rules.iter();
        let named = rules.filter(|known| known.name == rule);
        named.flat_map(|it| it.params.keys().cloned()).collect()
    }

    /// A copy with the policies that a pickle leaves out, by their places among the players.
    fn with_policies(&self, policies: HashMap<usize, Py<PyPlayer>>) -> Self {
        let policy_at = |index| {
            policies
                .get(&index)
                .map_or(Agent::ABSENT_POLICY, |policy| policy.get().0.clone())
        };
        Self(self.0.with_policies(policy_at))
    }

    /// The expert that takes the luck out of its games. It may first be trained.
    fn luck_expert(&self, py: Python) -> PyResult<PyExpert> {
        let expert = release(py, || self.0.expert())?;
        Ok(PyExpert::of(Expert::clone(&expert), None))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json().to_string(),))
    }
}

/// Each setup comes with a name for it in errors.
#[pyfunction]
pub fn lay_out(setups: Vec<(String, Py<PySetup>)>) -> PyResult<PyLayout> {
    let named = setups
        .iter()
        .map(|(name, setup)| (name.as_str(), &setup.get().0));
    let layout = attend(|| common_layout(named))?;
    Ok(PyLayout(Arc::new(layout)))
}
