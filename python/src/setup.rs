use std::sync::Arc;

use europoly_core::edition::Setting;
use europoly_core::game::{self, Variant, fresh_seed};
use europoly_core::gym;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::bridge::{attend, from_json, natural, raise, release, warn};
use crate::expert::Expert;
use crate::policy::{Layout, policy};

#[pyclass(frozen, module = "europoly._native")]
pub struct Options(pub game::Options);

/// A policy, or a player with a name of its own.
#[pyclass(frozen, module = "europoly._native")]
pub struct Player(game::Player);

#[pymethods]
impl Player {
    #[staticmethod]
    #[pyo3(signature = (ask, layout))]
    fn policy(ask: Py<PyAny>, layout: Option<&Layout>) -> Self {
        Self(game::Player::policy(Arc::new(policy(ask, layout))))
    }

    #[staticmethod]
    fn named(player: Seated, name: &str) -> PyResult<Self> {
        attend(|| player.player()?.named(name)).map(Self)
    }
}

#[derive(FromPyObject)]
pub enum Seated {
    Named(String),
    Expert(Py<Expert>),
    Player(Py<Player>),
}

impl Seated {
    /// The same for the same name or expert, as long as its player is kept. No bot is a `Player`.
    pub fn key(&self) -> String {
        match self {
            Self::Named(name) => name.clone(),
            Self::Expert(expert) => format!("\0{:p}", expert.get().address()),
            Self::Player(_) => String::new(),
        }
    }

    pub fn player(&self) -> europoly_core::Result<game::Player> {
        match self {
            Self::Named(name) => name.parse(),
            Self::Expert(expert) => Ok(expert.get().player()),
            Self::Player(player) => Ok(player.get().0.clone()),
        }
    }
}

/// A player that is `None` is a policy that the caller is asked about.
pub fn seat(players: Vec<Option<Seated>>) -> PyResult<Vec<game::Player>> {
    attend(|| {
        players
            .iter()
            .map(|it| it.as_ref().map_or(Ok(game::Player::Policy), Seated::player))
            .collect()
    })
}

pub fn seed_or_fresh(seed: Option<i128>) -> PyResult<u64> {
    seed.map_or_else(|| Ok(fresh_seed()), |seed| natural("seed", seed))
}

#[pymethods]
impl Options {
    /// Each setting's value is JSON.
    #[new]
    #[pyo3(signature = (players, edition, rules, settings, rounds))]
    fn new(
        players: Vec<Option<Seated>>,
        edition: String,
        rules: Vec<String>,
        settings: Vec<(String, String)>,
        rounds: Option<i128>,
    ) -> PyResult<Self> {
        let setting = |(key, value): (String, String)| {
            Ok(Setting {
                key,
                value: from_json(&value)?,
            })
        };
        let settings = settings.into_iter().map(setting).collect::<PyResult<_>>()?;
        let rounds = rounds.map(|rounds| natural("rounds", rounds)).transpose()?;
        Ok(Self(game::Options {
            players: seat(players)?,
            edition,
            rules,
            settings,
            rounds,
        }))
    }

    /// These options, with the variant's in their place or after them.
    fn varied(&self, variant: &Self, edition: bool) -> Self {
        let game::Options {
            players,
            edition: name,
            rules,
            mut settings,
            rounds,
        } = variant.0.clone();
        // They are dicts here, so a key that both have is replaced where it stands.
        let mut base = self.0.clone();
        settings.retain(|new| {
            base.settings
                .iter_mut()
                .find(|old| old.key == new.key)
                .map(|old| *old = new.clone())
                .is_none()
        });
        Self(base.varied(Variant {
            players: Some(players),
            edition: edition.then_some(name),
            rules,
            settings,
            rounds,
        }))
    }

    /// Who sits in each seat, when only their number is given.
    #[staticmethod]
    fn count(count: i128, first: String, rest: String) -> PyResult<Vec<String>> {
        game::Options::count(count, first, rest).map_err(raise)
    }

    fn load(&self, py: Python) -> PyResult<Setup> {
        let setup = release(py, || game::Setup::new(&self.0))?;
        warn(py, setup.warnings()).map(|()| Setup(setup))
    }

    /// The JSON of a value as `--set` would read it.
    #[staticmethod]
    fn read_value(text: &str) -> String {
        Setting::value_of(text).to_string()
    }
}

#[pyclass(frozen, module = "europoly._native")]
pub struct Setup(pub game::Setup);

#[pymethods]
impl Setup {
    #[new]
    fn new(packed: &str) -> PyResult<Self> {
        let json = from_json(packed)?;
        attend(|| game::Setup::from_json(&json)).map(Self)
    }

    fn rules(&self) -> Vec<String> {
        self.0
            .rulebook
            .ruleset
            .rules
            .iter()
            .map(|rule| rule.name.clone())
            .collect()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json().to_string(),))
    }
}

/// Each setup comes with what to call it in an error.
#[pyfunction]
pub fn lay_out(setups: Vec<(String, Py<Setup>)>) -> PyResult<Layout> {
    let layout = attend(|| {
        gym::Layout::of(
            setups
                .iter()
                .map(|(name, setup)| (name.as_str(), &setup.get().0)),
        )
    })?;
    Ok(Layout(Arc::new(layout)))
}
