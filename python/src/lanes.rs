use std::collections::HashMap;
use std::sync::Arc;

use europoly_core::gym::{Config, Frame, Gym, Plan, Policies, Signal, Start, Table};
use europoly_core::nouns::{Id, Seat};
use europoly_core::{Move, Result};
use numpy::{Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::bridge::{attend, consult, from_json, natural, release, warn};
use crate::game::{Game, Seen};
use crate::gil_aware_mutex::GilAwareMutex;
use crate::policy::{Layout, shared};
use crate::setup::{Seated, Setup};

type Column<'py, T> = Bound<'py, PyArray1<T>>;
/// Rewards, terminated, truncated, illegal and seats.
type Signals<'py> = (
    Column<'py, f64>,
    Column<'py, bool>,
    Column<'py, bool>,
    Column<'py, bool>,
    Column<'py, i64>,
);
/// The observations and masks to fill. NumPy makes them, as it can without clearing them first.
type Arrays<'py> = (PyReadwriteArray2<'py, f32>, PyReadwriteArray2<'py, i8>);
/// Rewards and whose game has ended, by lane and seat.
type BySeat<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray2<bool>>);
type Actions<'py> = PyReadonlyArray1<'py, i64>;
type Reduced<'py> = (
    Bound<'py, PyType>,
    (Py<Setup>, String, Vec<Py<Setup>>, Option<Py<Layout>>),
    String,
);
/// For each lane, or for none: the setup that is picked and the game to begin from.
type Starts = Vec<(Option<i128>, Option<Py<Game>>)>;
type Transition<'py> = (Column<'py, f32>, f64, bool, bool, Bound<'py, PyDict>);

#[pyclass(frozen, module = "europoly._native")]
pub struct Lanes {
    kept: GilAwareMutex<Kept>,
    setups: Vec<Py<Setup>>,
    layout: Option<Py<Layout>>,
    config: String,
}

struct Kept {
    lanes: Box<dyn Gym>,
    /// A single lane's observation and mask.
    row: (Vec<f32>, Vec<i8>),
    /// The caller's number for the last step or reset, if it was made.
    ticket: Option<u64>,
    /// The number of each bot that has been asked for advice, by its name or its expert's address.
    teachers: HashMap<String, usize>,
}

#[derive(serde::Deserialize)]
struct Configured {
    #[serde(flatten)]
    config: Config,
    max_steps: Option<u64>,
    /// For each setup, the first player's seat and the numbers of the policies. A pickle may have
    /// none.
    #[serde(default)]
    tables: Vec<(Option<usize>, Vec<usize>)>,
}

fn read_starts(py: Python, starts: Starts) -> PyResult<Vec<Start>> {
    let read = |(setup, game): (Option<i128>, Option<Py<Game>>)| {
        let mut start = Start::default();
        start.setup = setup.map(|setup| natural("setup", setup)).transpose()?;
        start.game = game
            .map(|game| game.get().snapshot(py).map(Arc::new))
            .transpose()?;
        Ok(start)
    };
    starts.into_iter().map(read).collect()
}

impl Lanes {
    fn with<T>(&self, py: Python, work: impl FnOnce(&mut dyn Gym) -> Result<T>) -> PyResult<T> {
        let mut kept = self.kept.take(py)?;
        attend(|| work(&mut *kept.lanes))
    }

    /// A single lane's call is too short to be worth releasing the GIL, or a detour through Python.
    fn one<'py>(
        &self,
        (ask, number): (&Bound<'py, PyAny>, u64),
        work: impl FnOnce(&mut dyn Gym, Frame, Policies) -> Result<()>,
    ) -> PyResult<Transition<'py>> {
        let py = ask.py();
        let Kept {
            lanes,
            row: (observations, masks),
            ticket,
            ..
        } = &mut **self.kept.take(py)?;
        let policies: Policies = &mut consult(ask.as_unbound());
        *ticket = None;
        attend(|| {
            work(
                &mut **lanes,
                Frame {
                    observations,
                    masks,
                },
                policies,
            )
        })?;
        *ticket = Some(number);
        let signal = lanes.signals()[0];
        let info = PyDict::new(py);
        info.set_item(intern!(py, "action_mask"), PyArray1::from_slice(py, masks))?;
        info.set_item(intern!(py, "illegal_action"), signal.illegal)?;
        info.set_item(intern!(py, "seat"), signal.seat.index())?;
        self.layout
            .as_ref()
            .map(|_| info.set_item(intern!(py, "setup"), lanes.setups()[0]))
            .transpose()?;
        Ok((
            PyArray1::from_slice(py, observations),
            signal.reward.into(),
            signal.terminated,
            signal.truncated,
            info,
        ))
    }

    fn drive<'py>(
        &self,
        (mut observations, mut masks): Arrays<'py>,
        (ask, number): (&Py<PyAny>, u64),
        work: impl FnOnce(&mut dyn Gym, Frame, Policies) -> Result<()> + Send,
    ) -> PyResult<Signals<'py>> {
        let py = masks.py();
        let frame = Frame {
            observations: observations.as_slice_mut()?,
            masks: masks.as_slice_mut()?,
        };
        let Kept {
            lanes, row, ticket, ..
        } = &mut **self.kept.take(py)?;
        if (frame.observations.len(), frame.masks.len())
            != (
                lanes.signals().len() * row.0.len(),
                lanes.signals().len() * row.1.len(),
            )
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

fn column<'py, T: Element>(
    py: Python<'py>,
    signals: &[Signal],
    of: impl Fn(&Signal) -> T,
) -> Column<'py, T> {
    PyArray1::from_iter(py, signals.iter().map(of))
}

#[pymethods]
impl Lanes {
    /// `config` is the JSON of a [`Configured`].
    #[new]
    #[pyo3(signature = (setup, config, others = Vec::new(), layout = None))]
    fn new(
        setup: Py<Setup>,
        config: String,
        others: Vec<Py<Setup>>,
        layout: Option<Py<Layout>>,
    ) -> PyResult<Self> {
        let parsed: Configured = from_json(&config)?;
        let setups = Vec::from_iter([setup].into_iter().chain(others));
        let mut tables = Vec::from_iter(
            setups
                .iter()
                .map(|it| Table::new(it.get().0.clone(), parsed.config.seat)),
        );
        tables
            .iter_mut()
            .zip(parsed.tables)
            .for_each(|(table, given)| (table.seat, table.policies) = given);
        let mut plan = Plan::new(tables, shared(layout.as_ref().map(Py::get)), parsed.config);
        plan.max_steps = parsed.max_steps;
        let lanes = attend(|| plan.open())?;
        let row = (
            vec![0.0; lanes.spaces().observation_names.len()],
            vec![0; lanes.spaces().action_names.len()],
        );
        let kept = GilAwareMutex::new(Kept {
            lanes,
            row,
            ticket: None,
            teachers: HashMap::new(),
        });
        Ok(Self {
            kept,
            setups,
            layout,
            config,
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        let stored = self.with(py, |lanes| Ok(lanes.store().to_string()))?;
        let mut setups = Vec::from_iter(self.setups.iter().map(|setup| setup.clone_ref(py)));
        let layout = self.layout.as_ref().map(|layout| layout.clone_ref(py));
        Ok((
            py.get_type::<Self>(),
            (setups.remove(0), self.config.clone(), setups, layout),
            stored,
        ))
    }

    fn __setstate__(&self, py: Python, stored: &str) -> PyResult<()> {
        let stored = from_json(stored)?;
        self.with(py, |lanes| lanes.restore(&stored))
    }

    /// The names of the actions and of the observation's entries.
    fn names(&self, py: Python) -> PyResult<(Vec<String>, Vec<String>)> {
        self.with(py, |lanes| {
            Ok((
                lanes.spaces().action_names.clone(),
                lanes.spaces().observation_names.clone(),
            ))
        })
    }

    fn reset<'py>(
        &self,
        seeds: Vec<Option<u64>>,
        chosen: Vec<bool>,
        starts: Starts,
        arrays: Arrays<'py>,
        ask: Py<PyAny>,
        ticket: u64,
    ) -> PyResult<Signals<'py>> {
        let starts = read_starts(arrays.0.py(), starts)?;
        self.drive(arrays, (&ask, ticket), |lanes, frame, policies| {
            lanes.reset_to(&seeds, &chosen, &starts, frame, policies)
        })
    }

    fn step<'py>(
        &self,
        actions: Actions,
        arrays: Arrays<'py>,
        ask: Py<PyAny>,
        ticket: u64,
    ) -> PyResult<Signals<'py>> {
        let actions = actions.as_slice()?;
        self.drive(arrays, (&ask, ticket), |lanes, frame, policies| {
            lanes.step(actions, frame, policies)
        })
    }

    fn step_one<'py>(
        &self,
        action: i64,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Transition<'py>> {
        self.one((ask, ticket), |lanes, frame, policies| {
            lanes.step(&[action], frame, policies)
        })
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
        self.one((ask, ticket), |lanes, frame, policies| {
            lanes.reset_to(&[seed], &[true], &starts, frame, policies)
        })
    }

    /// `text` is a move in `game`, which is the lane's.
    fn play_one<'py>(
        &self,
        game: &Game,
        text: &str,
        ask: &Bound<'py, PyAny>,
        ticket: u64,
    ) -> PyResult<Transition<'py>> {
        let game = game.snapshot(ask.py())?;
        // After the end there is no move, and the lanes say so.
        let play = || {
            if text.is_empty() {
                Ok(Move::Pass)
            } else {
                game.parse(text)
            }
        };
        self.one((ask, ticket), |lanes, frame, policies| {
            lanes.play(&[play()?], frame, policies)
        })
    }

    /// Undoes the step or reset of this ticket, if it was made and is the last.
    fn take_back(&self, py: Python, ticket: u64) -> PyResult<()> {
        let Ok(mut kept) = self.kept.take(py) else {
            return Ok(());
        };
        attend(|| {
            kept.ticket
                .take_if(|last| *last == ticket)
                .map_or(Ok(()), |_| kept.lanes.take_back())
        })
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
        self.with(py, |lanes| lanes.sample())
            .map(|actions| PyArray1::from_vec(py, actions))
    }

    fn setups<'py>(&self, py: Python<'py>) -> PyResult<Column<'py, i64>> {
        Ok(PyArray1::from_iter(
            py,
            self.kept
                .take(py)?
                .lanes
                .setups()
                .into_iter()
                .map(|setup| setup as i64),
        ))
    }

    fn advice<'py>(&self, py: Python<'py>, bot: Seated) -> PyResult<Column<'py, i64>> {
        let Kept {
            lanes, teachers, ..
        } = &mut **self.kept.take(py)?;
        let key = bot.key();
        if !teachers.contains_key(&key) {
            let (number, warning) = release(py, || lanes.add_teacher(&bot.player()?))?;
            teachers.insert(key.clone(), number);
            warn(py, warning.as_slice())?;
        }
        release(py, || lanes.advice(teachers[&key])).map(|actions| PyArray1::from_vec(py, actions))
    }

    fn by_seat<'py>(&self, py: Python<'py>) -> PyResult<BySeat<'py>> {
        let lanes = &self.kept.take(py)?.lanes;
        let players = self
            .setups
            .iter()
            .map(|it| it.get().0.players().len())
            .max()
            .unwrap_or(0);
        let signals = lanes.signals();
        let cells = || {
            signals
                .iter()
                .flat_map(|signal| (0..players).map(move |seat| (signal, seat)))
        };
        let rewards = PyArray1::from_iter(py, cells().map(|(signal, seat)| signal.rewards[seat]));
        let finished = PyArray1::from_iter(
            py,
            cells().map(|(signal, seat)| signal.finished.contains(Seat::at(seat))),
        );
        Ok((
            rewards.reshape([signals.len(), players])?,
            finished.reshape([signals.len(), players])?,
        ))
    }

    /// The last observation and mask of the game that ended in `lane`.
    fn last<'py>(&self, py: Python<'py>, lane: usize) -> PyResult<Seen<'py>> {
        let lanes = &self.kept.take(py)?.lanes;
        Ok((
            PyArray1::from_slice(py, lanes.last_observation(lane)),
            PyArray1::from_slice(py, lanes.last_mask(lane)),
        ))
    }

    fn observe<'py>(&self, py: Python<'py>, lane: usize, seat: usize) -> PyResult<Seen<'py>> {
        let (observation, mask) = self.with(py, |lanes| lanes.observe(lane, seat))?;
        Ok((
            PyArray1::from_vec(py, observation),
            PyArray1::from_vec(py, mask),
        ))
    }

    fn game(&self, py: Python, lane: i128) -> PyResult<Game> {
        let lane = natural("lane", lane)?;
        self.with(py, |lanes| lanes.game(lane)).map(Game::of)
    }

    fn finished_game(&self, py: Python, lane: i128) -> PyResult<Option<Game>> {
        let lane = natural("lane", lane)?;
        Ok(self
            .with(py, |lanes| lanes.finished_game(lane))?
            .map(Game::of))
    }
}
