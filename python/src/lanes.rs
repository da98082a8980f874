use europoly_core::Result;
use europoly_core::gym::{self, Config, Frame, Policies, Signal, open_limited_lanes};
use europoly_core::nouns::{Id, Seat};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::bridge::{attend, consult, from_json, natural, release};
use crate::game::{Game, Seen};
use crate::setup::Setup;
use crate::turns::Turns;

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminated, truncated, illegal and seats.
type Signals<'py> = (Column<'py, f64>, Column<'py, bool>, Column<'py, bool>, Column<'py, bool>, Column<'py, i64>);
/// The observations and masks to fill. NumPy makes them, as it can without clearing them first.
type Arrays<'py> = (PyReadwriteArray2<'py, f32>, PyReadwriteArray2<'py, i8>);
/// Rewards and whose game has ended, by lane and seat.
type BySeat<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<bool>>);
type Actions<'py> = PyReadonlyArray1<'py, i64>;
type Reduced<'py> = (Bound<'py, PyType>, (Py<Setup>, String), String);
type Transition<'py> = (Column<'py, f32>, f64, bool, bool, Bound<'py, PyDict>);

#[pyclass(frozen, module = "europoly._native")]
pub struct Lanes {
    kept: Turns<Kept>,
    setup: Py<Setup>,
    config: String,
}

struct Kept {
    lanes: Box<dyn gym::Lanes>,
    /// A single lane's observation and mask.
    row: (Vec<f32>, Vec<i8>),
    /// The caller's number for the last step or reset, if it was made.
    ticket: Option<u64>,
}

#[derive(serde::Deserialize)]
struct Configured {
    #[serde(flatten)]
    config: Config,
    max_steps: Option<u64>,
}

impl Lanes {
    fn with<T>(&self, py: Python, work: impl FnOnce(&mut dyn gym::Lanes) -> Result<T>) -> PyResult<T> {
        let mut kept = self.kept.take(py)?;
        attend(|| work(&mut *kept.lanes))
    }

    /// A single lane's call is too short to be worth releasing the GIL, or a detour through Python.
    fn one<'py>(
        &self,
        (ask, number): (&Bound<'py, PyAny>, u64),
        work: impl FnOnce(&mut dyn gym::Lanes, Frame, Policies) -> Result<()>,
    ) -> PyResult<Transition<'py>> {
        let py = ask.py();
        let Kept { lanes, row: (observations, masks), ticket } = &mut **self.kept.take(py)?;
        let policies: Policies = &mut consult(ask.as_unbound());
        *ticket = None;
        attend(|| work(&mut **lanes, Frame { observations, masks }, policies))?;
        *ticket = Some(number);
        let (signal, info) = (lanes.signals()[0], PyDict::new(py));
        info.set_item(intern!(py, "action_mask"), PyArray1::from_slice(py, masks))?;
        info.set_item(intern!(py, "illegal_action"), signal.illegal)?;
        info.set_item(intern!(py, "seat"), signal.seat.index())?;
        Ok((PyArray1::from_slice(py, observations), signal.reward.into(), signal.terminated, signal.truncated, info))
    }

    fn drive<'py>(
        &self,
        (mut observations, mut masks): Arrays<'py>,
        (ask, number): (&Py<PyAny>, u64),
        work: impl FnOnce(&mut dyn gym::Lanes, Frame, Policies) -> Result<()> + Send,
    ) -> PyResult<Signals<'py>> {
        let (py, frame) =
            (masks.py(), Frame { observations: observations.as_slice_mut()?, masks: masks.as_slice_mut()? });
        let Kept { lanes, row, ticket } = &mut **self.kept.take(py)?;
        if (frame.observations.len(), frame.masks.len())
            != (lanes.signals().len() * row.0.len(), lanes.signals().len() * row.1.len())
        {
            return Err(PyValueError::new_err("the arrays do not fit the lanes"));
        }
        *ticket = None;
        release(py, || work(&mut **lanes, frame, &mut consult(ask)))?;
        *ticket = Some(number);
        let signals = lanes.signals();
        Ok((
            column(py, signals, |signal| signal.reward.into()),
            column(py, signals, |signal| signal.terminated),
            column(py, signals, |signal| signal.truncated),
            column(py, signals, |signal| signal.illegal),
            column(py, signals, |signal| signal.seat.index() as i64),
        ))
    }
}

fn column<'py, T: Element>(py: Python<'py>, signals: &[Signal], of: impl Fn(&Signal) -> T) -> Column<'py, T> {
    PyArray1::from_iter(py, signals.iter().map(of))
}

#[pymethods]
impl Lanes {
    /// `config` is the JSON of a [`Config`], with any `max_steps`.
    #[new]
    fn new(setup: Py<Setup>, config: String) -> PyResult<Self> {
        let parsed: Configured = from_json(&config)?;
        let lanes = attend(|| open_limited_lanes(&setup.get().0, parsed.config, parsed.max_steps))?;
        let row = (vec![0.0; lanes.spaces().observation_names.len()], vec![0; lanes.spaces().action_names.len()]);
        Ok(Self { kept: Turns::new(Kept { lanes, row, ticket: None }), setup, config })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        let stored = self.with(py, |lanes| Ok(lanes.store().to_string()))?;
        Ok((py.get_type::<Self>(), (self.setup.clone_ref(py), self.config.clone()), stored))
    }

    fn __setstate__(&self, py: Python, stored: &str) -> PyResult<()> {
        let stored = from_json(stored)?;
        self.with(py, |lanes| lanes.restore(&stored))
    }

    /// The names of the actions and of the observation's entries.
    fn names(&self, py: Python) -> PyResult<(Vec<String>, Vec<String>)> {
        self.with(py, |lanes| Ok((lanes.spaces().action_names.clone(), lanes.spaces().observation_names.clone())))
    }

    fn reset<'py>(
        &self,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
        arrays: Arrays<'py>,
        ask: Py<PyAny>,
        ticket: u64,
    ) -> PyResult<Signals<'py>> {
        self.drive(arrays, (&ask, ticket), |lanes, frame, policies| lanes.reset(&seeds, &chosen, frame, policies))
    }

    fn step<'py>(&self, actions: Actions, arrays: Arrays<'py>, ask: Py<PyAny>, ticket: u64) -> PyResult<Signals<'py>> {
        let actions = actions.as_slice()?;
        self.drive(arrays, (&ask, ticket), |lanes, frame, policies| lanes.step(actions, frame, policies))
    }

    fn step_one<'py>(&self, action: i64, ask: &Bound<'py, PyAny>, ticket: u64) -> PyResult<Transition<'py>> {
        self.one((ask, ticket), |lanes, frame, policies| lanes.step(&[action], frame, policies))
    }

    #[pyo3(signature = (seed, ask, ticket))]
    fn reset_one<'py>(&self, seed: Option<u64>, ask: &Bound<'py, PyAny>, ticket: u64) -> PyResult<Transition<'py>> {
        self.one((ask, ticket), |lanes, frame, policies| lanes.reset(&[seed], &[true], frame, policies))
    }

    /// Undoes the step or reset of this ticket, if it was made and is the last.
    fn take_back(&self, py: Python, ticket: u64) -> PyResult<()> {
        let Ok(mut kept) = self.kept.take(py) else { return Ok(()) };
        attend(|| kept.ticket.take_if(|last| *last == ticket).map_or(Ok(()), |_| kept.lanes.take_back()))
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i8>>> {
        let (masks, shape) = self.with(py, |lanes| {
            let shape = [lanes.signals().len(), lanes.spaces().action_names.len()];
            let mut masks = vec![0; shape[0] * shape[1]];
            lanes.masks(&mut masks).map(|()| (masks, shape))
        })?;
        PyArray1::from_vec(py, masks).reshape(shape)
    }

    fn sample<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        self.with(py, |lanes| lanes.sample()).map(|actions| PyArray1::from_vec(py, actions))
    }

    fn by_seat<'py>(&self, py: Python<'py>) -> PyResult<BySeat<'py>> {
        let lanes = &self.kept.take(py)?.lanes;
        let (players, signals) = (lanes.spaces().ruleset.players, lanes.signals());
        let cells = || signals.iter().flat_map(|signal| (0..players).map(move |seat| (signal, seat)));
        let rewards = PyArray1::from_iter(py, cells().map(|(signal, seat)| signal.rewards[seat]));
        let finished = PyArray1::from_iter(py, cells().map(|(signal, seat)| signal.finished.contains(Seat::at(seat))));
        Ok((rewards.reshape([signals.len(), players])?, finished.reshape([signals.len(), players])?))
    }

    /// The last observation and mask of the game that ended in `lane`.
    fn last<'py>(&self, py: Python<'py>, lane: usize) -> PyResult<Seen<'py>> {
        let lanes = &self.kept.take(py)?.lanes;
        Ok((PyArray1::from_slice(py, lanes.last_observation(lane)), PyArray1::from_slice(py, lanes.last_mask(lane))))
    }

    fn observe<'py>(&self, py: Python<'py>, lane: usize, seat: usize) -> PyResult<Seen<'py>> {
        let (observation, mask) = self.with(py, |lanes| lanes.observe(lane, seat))?;
        Ok((PyArray1::from_vec(py, observation), PyArray1::from_vec(py, mask)))
    }

    fn game(&self, py: Python, lane: i128) -> PyResult<Game> {
        let lane = natural("lane", lane)?;
        self.with(py, |lanes| lanes.game(lane)).map(Game::of)
    }
}
