use std::sync::{Mutex, PoisonError};

use europoly_core::Result;
use europoly_core::gym::{self, Config, Frame, Policies, Signal, open_lanes};
use europoly_core::nouns::{Id, Seat};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::bridge::{attend, consult, from_json, release};
use crate::game::{Game, Seen};
use crate::setup::Setup;

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminated, truncated, illegal and seats.
type Signals<'py> = (Column<'py, f64>, Column<'py, bool>, Column<'py, bool>, Column<'py, bool>, Column<'py, i64>);
/// The observations and masks to fill. NumPy makes them, as it can without clearing them first.
type Arrays<'py> = (PyReadwriteArray2<'py, f32>, PyReadwriteArray2<'py, i8>);
/// Rewards and whose game has ended, by lane and seat.
type BySeat<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<bool>>);
type Transition<'py> = (Column<'py, f32>, f64, bool, bool, Bound<'py, PyDict>);

#[pyclass(module = "europoly._native")]
pub struct Lanes {
    /// The lock is never taken: it only makes the class `Sync`.
    lanes: Mutex<Box<dyn gym::Lanes>>,
    setup: Py<Setup>,
    config: String,
    /// A single lane's observation and mask.
    row: (Vec<f32>, Vec<i8>),
}

impl Lanes {
    fn lanes(&mut self) -> &mut dyn gym::Lanes {
        &mut **self.lanes.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn frame<'a>(&mut self, (observations, masks): &'a mut Arrays) -> PyResult<Frame<'a>> {
        let (frame, count) = (
            Frame { observations: observations.as_slice_mut()?, masks: masks.as_slice_mut()? },
            self.lanes().signals().len(),
        );
        let fits =
            (frame.observations.len(), frame.masks.len()) == (count * self.row.0.len(), count * self.row.1.len());
        if fits { Ok(frame) } else { Err(PyValueError::new_err("the arrays do not fit the lanes")) }
    }

    /// A single lane's call is too short to be worth releasing the GIL, or a detour through Python.
    fn one<'py>(
        &mut self,
        ask: &Bound<'py, PyAny>,
        work: impl FnOnce(&mut dyn gym::Lanes, Frame, Policies) -> Result<()>,
    ) -> PyResult<Transition<'py>> {
        let (py, (observations, masks)) = (ask.py(), &mut self.row);
        let lanes = self.lanes.get_mut().unwrap_or_else(PoisonError::into_inner);
        let policies: Policies = &mut consult(ask.as_unbound());
        attend(|| work(&mut **lanes, Frame { observations, masks }, policies))?;
        let (signal, info) = (lanes.signals()[0], PyDict::new(py));
        info.set_item(intern!(py, "action_mask"), PyArray1::from_slice(py, masks))?;
        info.set_item(intern!(py, "illegal_action"), signal.illegal)?;
        info.set_item(intern!(py, "seat"), signal.seat.index())?;
        Ok((PyArray1::from_slice(py, observations), signal.reward.into(), signal.terminated, signal.truncated, info))
    }

    fn drive<'py>(
        &mut self,
        mut arrays: Arrays<'py>,
        ask: &Py<PyAny>,
        work: impl FnOnce(&mut dyn gym::Lanes, Frame, Policies) -> Result<()> + Send,
    ) -> PyResult<Signals<'py>> {
        let (py, frame, lanes) = (arrays.0.py(), self.frame(&mut arrays)?, self.lanes());
        release(py, || work(&mut *lanes, frame, &mut consult(ask)))?;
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
    /// `config` is the JSON of a [`Config`].
    #[new]
    fn new(setup: Py<Setup>, config: String) -> PyResult<Self> {
        let parsed: Config = from_json(&config)?;
        let lanes = attend(|| open_lanes(&setup.get().0, parsed))?;
        let row = (vec![0.0; lanes.spaces().observation_names.len()], vec![0; lanes.spaces().action_names.len()]);
        Ok(Self { lanes: Mutex::new(lanes), setup, config, row })
    }

    fn __reduce__<'py>(&mut self, py: Python<'py>) -> (Bound<'py, PyType>, (Py<Setup>, String), String) {
        (py.get_type::<Self>(), (self.setup.clone_ref(py), self.config.clone()), self.lanes().store().to_string())
    }

    fn __setstate__(&mut self, stored: &str) -> PyResult<()> {
        let stored = from_json(stored)?;
        attend(|| self.lanes().restore(&stored))
    }

    /// The names of the actions and of the observation's entries.
    fn names(&mut self) -> (Vec<String>, Vec<String>) {
        let spaces = self.lanes().spaces();
        (spaces.action_names.clone(), spaces.observation_names.clone())
    }

    fn reset<'py>(
        &mut self,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
        arrays: Arrays<'py>,
        ask: Py<PyAny>,
    ) -> PyResult<Signals<'py>> {
        self.drive(arrays, &ask, |lanes, frame, policies| lanes.reset(&seeds, &chosen, frame, policies))
    }

    fn step<'py>(
        &mut self,
        actions: PyReadonlyArray1<i64>,
        arrays: Arrays<'py>,
        ask: Py<PyAny>,
    ) -> PyResult<Signals<'py>> {
        let actions = actions.as_slice()?;
        self.drive(arrays, &ask, |lanes, frame, policies| lanes.step(actions, frame, policies))
    }

    fn step_one<'py>(&mut self, action: i64, ask: &Bound<'py, PyAny>) -> PyResult<Transition<'py>> {
        self.one(ask, |lanes, frame, policies| lanes.step(&[action], frame, policies))
    }

    #[pyo3(signature = (seed, ask))]
    fn reset_one<'py>(&mut self, seed: Option<u64>, ask: &Bound<'py, PyAny>) -> PyResult<Transition<'py>> {
        self.one(ask, |lanes, frame, policies| lanes.reset(&[seed], &[true], frame, policies))
    }

    fn show(&mut self, mut arrays: Arrays) -> PyResult<()> {
        let frame = self.frame(&mut arrays)?;
        attend(|| self.lanes().show(frame))
    }

    fn by_seat<'py>(&mut self, py: Python<'py>) -> PyResult<BySeat<'py>> {
        let players = self.lanes().spaces().ruleset.players;
        let signals = self.lanes().signals();
        let cells = || signals.iter().flat_map(|signal| (0..players).map(move |seat| (signal, seat)));
        let rewards = PyArray1::from_iter(py, cells().map(|(signal, seat)| signal.rewards[seat]));
        let finished = PyArray1::from_iter(py, cells().map(|(signal, seat)| signal.finished.contains(Seat::at(seat))));
        Ok((rewards.reshape([signals.len(), players])?, finished.reshape([signals.len(), players])?))
    }

    fn last_observation<'py>(&mut self, py: Python<'py>, lane: usize) -> Column<'py, f32> {
        PyArray1::from_slice(py, self.lanes().last_observation(lane))
    }

    fn observe<'py>(&mut self, py: Python<'py>, lane: usize, seat: usize) -> PyResult<Seen<'py>> {
        let (observation, mask) = attend(|| self.lanes().observe(lane, seat))?;
        Ok((PyArray1::from_vec(py, observation), PyArray1::from_vec(py, mask)))
    }

    fn game(&mut self, lane: usize) -> PyResult<Game> {
        attend(|| self.lanes().game(lane)).map(Game::of)
    }
}
