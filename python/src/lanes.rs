//! A vector environment, from which the Gymnasium, PettingZoo and text environments are made.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::engine::Move;
use europoly_core::internal::gym::{
    self, EnvConfig, EnvSetup, EnvSpec, ObservationBuffers, Start, StepResult, VecEnv,
};
use europoly_core::internal::nouns::{Id, Seat};
use numpy::{
    Element, PyArray1, PyArray2, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2,
};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::bridge::{Integer, attend, from_json, natural, natural_or_none, release, warn};
use crate::game::{PyGame, Seen};
use crate::gil_aware_mutex::GilAwareMutex;
use crate::ledger::{self, TableSize};
use crate::policy::{PyLayout, policy_at, shared};
use crate::setup::{AgentArgument, PySetup};

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminated, truncated, illegal and seats.
type Results<'py> = (
    Column<'py, f64>,
    Column<'py, bool>,
    Column<'py, bool>,
    Column<'py, bool>,
    Column<'py, i64>,
);
/// The observations and masks to fill. NumPy makes them, since it need not clear them first.
type Arrays<'py> = (PyReadwriteArray2<'py, f32>, PyReadwriteArray2<'py, i8>);
/// Observations and their masks.
type Rows<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<i8>>);
/// The rewards, and whose game has ended, by lane and seat.
type BySeat<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<bool>>);
type PickledLanes<'py> = (
    Bound<'py, PyType>,
    (
        Py<PySetup>,
        String,
        Vec<Py<PySetup>>,
        Option<Py<PyLayout>>,
        ActualSetups,
    ),
    String,
);
/// For each setup, or for none: the same with its hidden rules, if it has any.
type ActualSetups = Vec<Option<Py<PySetup>>>;
/// The observations, the lanes and the actions.
type SuccessorRows<'py> = (
    Bound<'py, PyArray2<f32>>,
    Column<'py, i64>,
    Column<'py, i64>,
);
/// For each lane, or for none: the setup that is picked and the game to begin from.
type Starts = Vec<(Option<Integer>, Option<Py<PyGame>>)>;
/// What Gymnasium's `step` returns.
type Transition<'py> = (Column<'py, f32>, f64, bool, bool, Bound<'py, PyDict>);

#[pyclass(frozen, name = "Lanes", module = "europoly._native")]
pub struct PyLanes {
    state: GilAwareMutex<LanesState>,
    /// It is `None` if no opponent is a policy.
    lent_policies: Option<Arc<LentPolicies>>,
    setups: Vec<Py<PySetup>>,
    actual_setups: ActualSetups,
    layout: Option<Py<PyLayout>>,
    config: String,
    /// That of the largest table.
    size: TableSize,
    keeps_ledgers: bool,
}

struct LanesState {
    env: Box<dyn VecEnv>,
    /// The buffers for a call on a single lane.
    observation: Vec<f32>,
    mask: Vec<i8>,
    /// The caller's number for the last step or reset, if that succeeded.
    ticket: Option<u64>,
    /// The number of each teacher, by its [`AgentArgument::key`].
    teachers: HashMap<String, usize>,
}

impl LanesState {
    /// The number of a teacher, who is added at the first use.
    fn teacher(&mut self, py: Python, bot: &AgentArgument) -> PyResult<usize> {
        let key = bot.key();
        if let Some(&number) = self.teachers.get(&key) {
            return Ok(number);
        }
        let env = &mut self.env;
        let (number, warning) = release(py, || env.add_teacher(&bot.agent()?))?;
        self.teachers.insert(key, number);
        warn(py, warning.as_slice())?;
        Ok(number)
    }
}

/// Pickles store this JSON, so its keys are part of their format.
#[derive(serde::Deserialize)]
struct LanesConfig {
    #[serde(flatten)]
    env: EnvConfig,
    /// The first player's seat, for a setup that `tables` lacks.
    seat: Option<usize>,
    /// For each setup: the first player's seat, and each player's index in the Python `Policies`.
    #[serde(default)]
    tables: Vec<(Option<usize>, Vec<usize>)>,
}

/// The Python `Policies` object, for the length of one call. Python keeps it between calls, so that
/// it can pickle the policies, and collect a cycle that runs through them.
#[derive(Default)]
struct LentPolicies(Mutex<Option<Py<PyAny>>>);

impl LentPolicies {
    fn set(&self, policies: Option<Py<PyAny>>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = policies;
    }

    fn get(&self, py: Python) -> PyResult<Py<PyAny>> {
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(policies) => Ok(policies.clone_ref(py)),
            None => Err(PyRuntimeError::new_err(
                "an environment's policy plays only in that environment",
            )),
        }
    }

    fn agent(self: &Arc<Self>, index: usize) -> Agent {
        let lent = self.clone();
        Agent::policy(Arc::new(policy_at(index, None, move |py| lent.get(py))))
    }
}

fn read_starts(py: Python, starts: Starts) -> PyResult<Vec<Start>> {
    let mut all = Vec::new();
    for (setup, game) in starts {
        let mut start = Start::default();
        start.setup = natural_or_none("setup", setup)?;
        if let Some(game) = game {
            start.game = Some(Arc::new(game.get().snapshot(py)?));
        }
        all.push(start);
    }
    Ok(all)
}

fn column<'py, T: Element>(
    py: Python<'py>,
    results: &[StepResult],
    field: impl Fn(&StepResult) -> T,
) -> Column<'py, T> {
    PyArray1::from_iter(py, results.iter().map(field))
}

impl PyLanes {
    /// Does short work, with the lock and the GIL held.
    fn locked<T>(
        &self,
        py: Python,
        work: impl FnOnce(&mut dyn VecEnv) -> Result<T>,
    ) -> PyResult<T> {
        let mut state = self.state.lock(py)?;
        attend(|| work(&mut *state.env))
    }

    /// Lets the environment's policies reach `policies` until the result is dropped.
    fn lend(&self, policies: &Bound<PyAny>) -> Option<impl Drop> {
        let lent = self.lent_policies.as_ref()?;
        lent.set(Some(policies.clone().unbind()));
        Some(scopeguard::guard(lent, |lent| lent.set(None)))
    }

    /// A step or a reset of a single lane. It is too short to be worth releasing the GIL.
    fn call_one<'py>(
        &self,
        policies: &Bound<'py, PyAny>,
        ticket: u64,
        call: impl FnOnce(&mut dyn VecEnv, ObservationBuffers) -> Result<()>,
    ) -> PyResult<Transition<'py>> {
        let py = policies.py();
        let state = &mut **self.state.lock(py)?;
        let _lent = self.lend(policies);
        let buffers = ObservationBuffers {
            observations: &mut state.observation,
            masks: &mut state.mask,
        };
        state.ticket = None;
        attend(|| call(&mut *state.env, buffers))?;
        state.ticket = Some(ticket);

        let result = state.env.results()[0];
        let info = PyDict::new(py);
        info.set_item(
            intern!(py, "action_mask"),
            PyArray1::from_slice(py, &state.mask),
        )?;
        info.set_item(intern!(py, "illegal_action"), result.illegal)?;
        info.set_item(intern!(py, "seat"), result.seat.index())?;
        if self.layout.is_some() {
            info.set_item(intern!(py, "setup"), state.env.setups()[0])?;
        }
        if self.keeps_ledgers {
            ledger::add_to_info(&info, state.env.ledgers()[0], self.size)?;
        }
        let observation = PyArray1::from_slice(py, &state.observation);
        Ok((
            observation,
            result.reward.into(),
            result.terminated,
            result.truncated,
            info,
        ))
    }

    /// A step or a reset of all the lanes, without the GIL.
    fn call_all<'py>(
        &self,
        (mut observations, mut masks): Arrays<'py>,
        policies: &Bound<'py, PyAny>,
        ticket: u64,
        call: impl FnOnce(&mut dyn VecEnv, ObservationBuffers) -> Result<()> + Send,
    ) -> PyResult<Results<'py>> {
        let py = policies.py();
        let buffers = ObservationBuffers {
            observations: observations.as_slice_mut()?,
            masks: masks.as_slice_mut()?,
        };
        let state = &mut **self.state.lock(py)?;
        let lanes = state.env.results().len();
        if buffers.observations.len() != lanes * state.observation.len()
            || buffers.masks.len() != lanes * state.mask.len()
        {
            return Err(PyValueError::new_err("the arrays do not fit the lanes"));
        }
        let _lent = self.lend(policies);
        state.ticket = None;
        release(py, || call(&mut *state.env, buffers))?;
        state.ticket = Some(ticket);

        let results = state.env.results();
        Ok((
            column(py, results, |result| result.reward.into()),
            column(py, results, |result| result.terminated),
            column(py, results, |result| result.truncated),
            column(py, results, |result| result.illegal),
            column(py, results, |result| result.seat.index() as i64),
        ))
    }
}

#[pymethods]
impl PyLanes {
    /// `config` is the JSON of a [`LanesConfig`].
    #[new]
    #[pyo3(signature = (setup, config, others = Vec::new(), layout = None, actual_setups = Vec::new()))]
    fn new(
        setup: Py<PySetup>,
        config: String,
        others: Vec<Py<PySetup>>,
        layout: Option<Py<PyLayout>>,
        actual_setups: ActualSetups,
    ) -> PyResult<Self> {
        let parsed: LanesConfig = from_json(&config)?;
        let mut setups = others;
        setups.insert(0, setup);

        let lent = Arc::new(LentPolicies::default());
        // A policy that sits in several setups is one agent, so that it is asked about all at once.
        let mut agents = HashMap::new();
        let mut env_setups = Vec::new();
        for (index, setup) in setups.iter().enumerate() {
            let (seat, policy_indices) = parsed
                .tables
                .get(index)
                .cloned()
                .unwrap_or((parsed.seat, Vec::new()));
            let setup = setup.get().0.with_policies(|player| {
                let index = policy_indices.get(player).copied().unwrap_or(player);
                agents
                    .entry(index)
                    .or_insert_with(|| lent.agent(index))
                    .clone()
            });
            let actual = actual_setups.get(index).and_then(Option::as_ref);
            let actual = actual.map(|actual| actual.get().0.clone());
            env_setups.push(EnvSetup::new(setup, seat).played_as(actual));
        }

        let spec = EnvSpec::new(env_setups, shared(layout.as_ref().map(Py::get)), parsed.env);
        let env = attend(|| gym::open(&spec))?;
        let table_sizes = setups.iter().map(|setup| setup.get().0.players().len());
        let size = TableSize {
            seats: table_sizes.max().unwrap_or(0),
            objects: env.spaces().ruleset.edition.objects.len(),
        };
        let state = LanesState {
            observation: vec![0.0; env.spaces().observation_names.len()],
            mask: vec![0; env.spaces().action_names.len()],
            env,
            ticket: None,
            teachers: HashMap::new(),
        };
        Ok(Self {
            state: GilAwareMutex::new(state),
            lent_policies: (!agents.is_empty()).then_some(lent),
            setups,
            actual_setups,
            layout,
            config,
            size,
            keeps_ledgers: parsed.env.ledger,
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<PickledLanes<'py>> {
        let snapshot = self.locked(py, |env| Ok(env.snapshot().to_string()))?;
        let first = self.setups[0].clone_ref(py);
        let others = self.setups[1..]
            .iter()
            .map(|setup| setup.clone_ref(py))
            .collect();
        let layout = self.layout.as_ref().map(|layout| layout.clone_ref(py));
        let actual_setups = self
            .actual_setups
            .iter()
            .map(|actual| actual.as_ref().map(|setup| setup.clone_ref(py)))
            .collect();
        Ok((
            py.get_type::<Self>(),
            (first, self.config.clone(), others, layout, actual_setups),
            snapshot,
        ))
    }

    fn __setstate__(&self, py: Python, stored: &str) -> PyResult<()> {
        let snapshot = from_json(stored)?;
        self.locked(py, |env| env.restore(&snapshot))
    }

    /// The names of the actions and of the observation's entries.
    fn names(&self, py: Python) -> PyResult<(Vec<String>, Vec<String>)> {
        let state = self.state.lock(py)?;
        let spaces = state.env.spaces();
        Ok((
            spaces.action_names.clone(),
            spaces.observation_names.clone(),
        ))
    }

    fn reset<'py>(
        &self,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
        starts: Starts,
        arrays: Arrays<'py>,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Results<'py>> {
        let starts = read_starts(ask.py(), starts)?;
        self.call_all(arrays, ask, ticket, |env, buffers| {
            env.reset(&seeds, &chosen, &starts, buffers)
        })
    }

    fn step<'py>(
        &self,
        actions: PyReadonlyArray1<i64>,
        arrays: Arrays<'py>,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Results<'py>> {
        let actions = actions.as_slice()?;
        self.call_all(arrays, ask, ticket, |env, buffers| {
            env.step(actions, buffers)
        })
    }

    fn step_one<'py>(
        &self,
        action: Integer,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Transition<'py>> {
        let action = action.to_action()?;
        self.call_one(ask, ticket, |env, buffers| env.step(&[action], buffers))
    }

    #[pyo3(signature = (seed, starts, ask, ticket))]
    fn reset_one<'py>(
        &self,
        seed: Option<u64>,
        starts: Option<Starts>,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Transition<'py>> {
        let starts = read_starts(ask.py(), starts.unwrap_or_default())?;
        self.call_one(ask, ticket, |env, buffers| {
            env.reset(&[seed], &[true], &starts, buffers)
        })
    }

    /// `text` is a move in `game`, which is a copy of the lane's game.
    fn play_one<'py>(
        &self,
        game: &PyGame,
        text: &str,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Transition<'py>> {
        let game = game.snapshot(ask.py())?;
        self.call_one(ask, ticket, |env, buffers| {
            // After the end there is no text, and the step fails because it needs a reset.
            let play = if text.is_empty() {
                Move::Pass
            } else {
                game.parse(text)?
            };
            env.step_moves(&[play], buffers)
        })
    }

    /// Undoes the step or reset of this ticket, if it succeeded and is the last.
    fn take_back(&self, py: Python, ticket: u64) -> PyResult<()> {
        if let Ok(mut state) = self.state.lock(py)
            && state.ticket == Some(ticket)
        {
            state.ticket = None;
            attend(|| state.env.roll_back())?;
        }
        Ok(())
    }

    /// Writes every lane's observation and mask again.
    fn observe_all(&self, py: Python, arrays: Arrays) -> PyResult<()> {
        let (mut observations, mut masks) = arrays;
        let buffers = ObservationBuffers {
            observations: observations.as_slice_mut()?,
            masks: masks.as_slice_mut()?,
        };
        self.locked(py, |env| env.write_observations(buffers))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let state = self.state.lock(py)?;
        let lanes = state.env.results().len();
        let mut masks = vec![0; lanes * state.mask.len()];
        attend(|| state.env.write_masks(&mut masks))?;
        PyArray1::from_vec(py, masks).reshape([lanes, state.mask.len()])
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        let actions = self.locked(py, |env| env.sample_actions())?;
        Ok(PyArray1::from_vec(py, actions))
    }

    fn setups<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        let setups = self.state.lock(py)?.env.setups();
        Ok(PyArray1::from_iter(
            py,
            setups.into_iter().map(|setup| setup as i64),
        ))
    }

    fn setup_count(&self) -> usize {
        self.setups.len()
    }

    fn set_weights(&self, py: Python, weights: Vec<f64>) -> PyResult<()> {
        self.locked(py, |env| env.set_weights(&weights))
    }

    /// By lane and seat: whether a learner sits there.
    fn learners<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        let seats = self.state.lock(py)?.env.learner_seats();
        ledger::flags(py, &[seats.len(), self.size.seats], seats)
    }

    fn ledger<'py>(&self, py: Python<'py>, by_seat: bool) -> PyResult<Bound<'py, PyDict>> {
        let state = self.state.lock(py)?;
        ledger::arrays(py, &state.env.ledgers(), self.size, by_seat)
    }

    fn advice<'py>(&self, py: Python<'py>, bot: AgentArgument) -> PyResult<Column<'py, i64>> {
        let state = &mut **self.state.lock(py)?;
        let teacher = state.teacher(py, &bot)?;
        let actions = release(py, || state.env.advice(teacher))?;
        Ok(PyArray1::from_vec(py, actions))
    }

    fn values<'py>(&self, py: Python<'py>, expert: AgentArgument) -> PyResult<Column<'py, f64>> {
        let state = &mut **self.state.lock(py)?;
        let teacher = state.teacher(py, &expert)?;
        let values = release(py, || state.env.values(teacher))?;
        Ok(PyArray1::from_vec(py, values))
    }

    fn successors<'py>(&self, py: Python<'py>) -> PyResult<SuccessorRows<'py>> {
        let state = &mut **self.state.lock(py)?;
        let rows = release(py, || state.env.successors())?;
        let shape = [rows.actions.len(), state.observation.len()];
        Ok((
            PyArray1::from_vec(py, rows.observations).reshape(shape)?,
            PyArray1::from_vec(py, rows.lanes),
            PyArray1::from_vec(py, rows.actions),
        ))
    }

    fn by_seat<'py>(&self, py: Python<'py>) -> PyResult<BySeat<'py>> {
        let seats = self.size.seats;
        let state = self.state.lock(py)?;
        let results = state.env.results();
        let mut rewards = Vec::new();
        let mut finished = Vec::new();
        for result in results {
            rewards.extend_from_slice(&result.rewards[..seats]);
            finished.extend((0..seats).map(|seat| result.finished.contains(Seat::at(seat))));
        }
        let shape = [results.len(), seats];
        Ok((
            PyArray1::from_vec(py, rewards).reshape(shape)?,
            PyArray1::from_vec(py, finished).reshape(shape)?,
        ))
    }

    /// A row for each of `lanes`: the last observation and mask of the game that ended in it.
    fn last<'py>(&self, py: Python<'py>, lanes: Vec<usize>) -> PyResult<Rows<'py>> {
        let state = self.state.lock(py)?;
        let mut observations = Vec::with_capacity(lanes.len() * state.observation.len());
        let mut masks = Vec::with_capacity(lanes.len() * state.mask.len());
        for &lane in &lanes {
            let (observation, mask) = state.env.final_observation(lane);
            observations.extend_from_slice(observation);
            masks.extend_from_slice(mask);
        }
        Ok((
            PyArray1::from_vec(py, observations).reshape([lanes.len(), state.observation.len()])?,
            PyArray1::from_vec(py, masks).reshape([lanes.len(), state.mask.len()])?,
        ))
    }

    fn observe<'py>(&self, py: Python<'py>, lane: usize, seat: usize) -> PyResult<Seen<'py>> {
        let (observation, mask) = self.locked(py, |env| env.observe(lane, seat))?;
        Ok((
            PyArray1::from_vec(py, observation),
            PyArray1::from_vec(py, mask),
        ))
    }

    fn game(&self, py: Python, lane: Integer) -> PyResult<PyGame> {
        let lane = natural("lane", lane)?;
        self.locked(py, |env| env.game(lane)).map(PyGame::of)
    }

    fn finished_game(&self, py: Python, lane: Integer) -> PyResult<Option<PyGame>> {
        let lane = natural("lane", lane)?;
        let game = self.locked(py, |env| env.finished_game(lane))?;
        Ok(game.map(PyGame::of))
    }
}
