//! Batches. Results cross as JSON, so they are the command's to the byte.

use std::path::PathBuf;

use europoly_core::gym::Recording;
use europoly_core::lab::{self, Auditor, Axis, Outcome, Steadying, Sweep, Tally, Tuner};
use europoly_core::nouns::Id;
use europoly_core::output::Output;
use europoly_core::{Course, Training};
use europoly_repl::Files;
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value as Json, json};

use crate::bridge::{attend, from_json, natural, raise, release, warn};
use crate::expert::Expert;
use crate::policy::{Layout, shared};
use crate::setup::{Options, Seated, Setup, seed_or_fresh};

#[pyclass(frozen, module = "europoly._native")]
pub struct Batch(lab::Batch);

/// The CSV and the page.
type Paths = (Option<PathBuf>, Option<PathBuf>);

fn open((csv, html): &Paths) -> europoly_core::Result<Files> {
    Files::open(csv.as_deref(), html.as_deref())
}

#[pymethods]
impl Batch {
    #[new]
    #[pyo3(signature = (games, seed, first_game, threads, rotate = false, detail = false))]
    fn new(
        games: i128,
        seed: Option<i128>,
        first_game: i128,
        threads: Option<i128>,
        rotate: bool,
        detail: bool,
    ) -> PyResult<Self> {
        let games = natural("games", games)?;
        let first_game = natural("first_game", first_game)?;
        let threads = threads
            .map(|threads| natural("threads", threads))
            .transpose()?;
        Ok(Self(lab::Batch {
            seed: seed_or_fresh(seed)?,
            first_game,
            games,
            threads,
            rotate,
            detail,
        }))
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed
    }
}

#[pyfunction]
pub fn simulate(
    py: Python,
    setup: &Setup,
    batch: &Batch,
    paths: Paths,
    steady: (bool, bool),
) -> PyResult<String> {
    let steadying = Steadying::new(steady.0, steady.1);
    release(py, || {
        Ok(
            json!(open(&paths)?.simulate_steadily(&setup.0, &batch.0, steadying, &mut drop)?)
                .to_string(),
        )
    })
}

#[pyfunction]
#[pyo3(signature = (sides, batch, skill, paths, steady))]
pub fn compare(
    py: Python,
    sides: [Py<Setup>; 2],
    batch: &Batch,
    skill: Option<i128>,
    paths: Paths,
    steady: (bool, bool),
) -> PyResult<String> {
    let sides = sides.each_ref().map(|side| &side.get().0);
    let skill = skill.map(|games| natural("skill", games)).transpose()?;
    let steadying = Steadying::new(steady.0, steady.1);
    release(py, || {
        Ok(
            json!(open(&paths)?.compare_steadily(sides, &batch.0, skill, steadying, &mut drop)?)
                .to_string(),
        )
    })
}

/// From the JSON of each key with its values, or with its range as text.
fn read_axes(json: &str) -> PyResult<Vec<Axis>> {
    let read = |(key, values): (String, Json)| match values {
        Json::String(range) => format!("{key}={range}").parse().map_err(raise),
        values => Ok(Axis {
            key,
            values: values.as_array().cloned().unwrap_or_default(),
        }),
    };
    from_json::<Vec<_>>(json)?.into_iter().map(read).collect()
}

#[pyfunction]
#[pyo3(signature = (options, axes, wishes, seconds, batch, out))]
pub fn tune(
    py: Python,
    options: &Options,
    axes: &str,
    wishes: Vec<String>,
    seconds: f64,
    batch: &Batch,
    out: Option<PathBuf>,
) -> PyResult<String> {
    let axes = read_axes(axes)?;
    let wishes = attend(|| {
        wishes
            .iter()
            .map(|it| it.parse())
            .collect::<Result<Vec<_>, _>>()
    })?;
    let tuner = release(py, || {
        Tuner::new(&options.0, &axes, &wishes, seconds, batch.0, out.as_deref())
    })?;
    warn(py, tuner.original().warnings())?;
    release(py, || Ok(json!(tuner.run(&mut drop)?).to_string()))
}

#[pyfunction]
pub fn sweep(
    py: Python,
    options: &Options,
    axes: &str,
    batch: &Batch,
    paths: Paths,
) -> PyResult<String> {
    let axes = read_axes(axes)?;
    let sweep = release(py, || Sweep::new(&options.0, &axes))?;
    sweep
        .setups()
        .take(1)
        .try_for_each(|setup| warn(py, setup.warnings()))?;
    release(py, || {
        Ok(json!({ "points": open(&paths)?.sweep(&sweep, &batch.0, &mut drop)? }).to_string())
    })
}

#[pyfunction]
pub fn tournament(
    py: Python,
    options: &Options,
    batch: &Batch,
    steady: (bool, bool),
) -> PyResult<String> {
    let steadying = Steadying::new(steady.0, steady.1);
    warn(py, &release(py, || lab::entry_warnings(&options.0))?)?;
    release(py, || {
        Ok(json!(lab::league(&options.0, &batch.0, steadying, &mut drop)?).to_string())
    })
}

/// With `results`, the report also has each game's for that one of the players.
#[pyfunction]
#[pyo3(signature = (setup, batch, steady, results))]
pub fn evaluate(
    py: Python,
    setup: &Setup,
    batch: &Batch,
    steady: (bool, bool),
    results: Option<usize>,
) -> PyResult<String> {
    let ruleset = &setup.0.rulebook.ruleset;
    let mut games = Vec::new();
    let result = |game: &Outcome| {
        let seat = ruleset
            .seats()
            .find(|&seat| Some(game.player_in(seat, ruleset.players)) == results)?;
        let mut result = json!({
            "game": game.game, "seat": seat.index(), "win": game.win(seat), "rounds": game.rounds, "ending": game.ending.name()
        });
        steady.1.then(|| result["luck"] = game.luck(seat).into());
        Some(result)
    };
    release(py, || {
        let mut report = json!(Steadying::new(steady.0, steady.1).evaluate(
            &setup.0,
            &batch.0,
            &mut |outcomes| {
                games.extend(outcomes.iter().filter_map(result));
                Ok(())
            }
        )?);
        if results.is_some() {
            report["results"] = games.into();
        }
        Ok(report.to_string())
    })
}

/// The arrays are flat.
#[pyfunction]
#[pyo3(signature = (setups, layout, batch))]
pub fn record<'py>(
    py: Python<'py>,
    setups: Vec<Py<Setup>>,
    layout: Option<&Layout>,
    batch: &Batch,
) -> PyResult<Bound<'py, PyDict>> {
    let setups = Vec::from_iter(setups.iter().map(|it| it.get().0.clone()));
    let lab::Batch { seed, threads, .. } = batch.0;
    let recording = release(py, || {
        Recording::of(&setups, shared(layout), seed, batch.0.numbers()?, threads)
    })?;
    let arrays = PyDict::new(py);
    macro_rules! set {
        ($($name:ident),*) => { $(arrays.set_item(stringify!($name), PyArray1::from_vec(py, recording.$name))?;)* };
    }
    set!(
        observations,
        masks,
        actions,
        rewards,
        seats,
        terminated,
        truncated,
        games,
        setups
    );
    arrays.set_item("observation_names", recording.observation_names)?;
    arrays
        .set_item("action_names", recording.action_names)
        .map(|()| arrays)
}

/// One shard's totals, for [`merge`].
#[pyfunction]
pub fn tally(py: Python, setup: &Setup, batch: &Batch) -> PyResult<String> {
    release(py, || {
        serde_json::to_string(&lab::simulate(&setup.0, &batch.0, &mut |_| Ok(()))?)
            .map_err(europoly_core::Error::usage)
    })
}

#[pyfunction]
pub fn merge(setup: &Setup, batch: &Batch, tallies: Vec<String>) -> PyResult<String> {
    let mut total = Tally::default();
    for tally in tallies {
        total.merge(from_json(&tally)?);
    }
    Ok(json!(total.report(&setup.0, &batch.0)).to_string())
}

#[pyfunction]
pub fn row(report: &str) -> PyResult<String> {
    Ok(serde_json::Value::from_iter(lab::row(&from_json(report)?)).to_string())
}

/// `batch` has the seed and the threads.
#[pyfunction]
#[pyo3(signature = (options, expert, games, batch, html))]
pub fn audit(
    py: Python,
    options: &Options,
    expert: Option<Seated>,
    games: Option<i128>,
    batch: &Batch,
    html: Option<PathBuf>,
) -> PyResult<String> {
    let games = games.map(|games| natural("games", games)).transpose()?;
    let lab::Batch { seed, threads, .. } = batch.0;
    let expert = expert.map(|it| attend(|| it.player())).transpose()?;
    let files = release(py, || open(&(None, html)))?;
    let auditor = release(py, || {
        Auditor::new(&options.0, expert, games, seed, threads)
    })?;
    warn(py, auditor.setup().warnings())?;
    release(py, || {
        Ok(json!(files.audit(&auditor, &mut drop)?).to_string())
    })
}

/// The seconds, the games, the seed and the threads.
type Length = (Option<f64>, Option<i128>, Option<i128>, Option<i128>);

/// Returns the expert and its report. After Ctrl-C, the exception stands in place of the report.
#[pyfunction]
#[pyo3(signature = (options, length, against, out))]
pub fn train(
    py: Python,
    options: &Options,
    length: Length,
    against: Option<Seated>,
    out: Option<PathBuf>,
) -> PyResult<(Expert, Py<PyAny>)> {
    let (seconds, games, seed, threads) = length;
    let games = games.map(|games| natural("games", games)).transpose()?;
    let threads = threads
        .map(|threads| natural("threads", threads))
        .transpose()?;
    let training = Training::new(seconds, games, seed_or_fresh(seed)?, threads).map_err(raise)?;
    let against = against.map(|it| attend(|| it.player())).transpose()?;
    let output = release(py, || out.as_deref().map(Output::for_expert).transpose())?;
    let mut course = release(py, || Course::new(&options.0, training, against))?;
    warn(py, course.setup().warnings())?;
    let report = release(py, || {
        let trained = course.train_into(output, &mut drop);
        trained.and_then(|()| course.test(out.as_deref()))
    });
    let report = match report {
        Err(raised) if raised.is_instance_of::<PyKeyboardInterrupt>(py) => {
            raised.into_value(py).into_any()
        }
        report => json!(report?).to_string().into_py_any(py)?,
    };
    Ok((Expert::of(course.expert().clone(), out.as_ref()), report))
}
