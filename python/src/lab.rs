//! The lab. Results cross as JSON, so they are the command's to the byte.

use std::path::PathBuf;

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::Training;
use europoly_core::internal::game::Setup;
use europoly_core::internal::gym;
use europoly_core::internal::lab::{
    self, Auditor, Axis, Batch, Experiment, ExpertHome, Kept, Objective, Outcome, Sweep, Trainer,
    Tuner, TuningBudget, VarianceReduction,
};
use europoly_core::internal::memory::check_available;
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::output::Output;
use europoly_core::internal::playout::Seating;
use europoly_core::internal::statistics;
use europoly_repl::Files;
use numpy::PyArray1;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::bridge::{
    Integer, Real, attend, from_json, natural, natural_or_none, raise, release, warn,
    warn_and_go_on,
};
use crate::expert::PyExpert;
use crate::policy::{PyLayout, shared};
use crate::setup::{AgentArgument, PyOptions, PySetup, agent_or_none, seed_or_fresh};

/// About what one game's result takes, as JSON here and as a dict in Python.
const BYTES_PER_RESULT: usize = 1500;

/// The CSV and the page.
pub type Paths = (Option<PathBuf>, Option<PathBuf>);
/// Whether to duplicate deals, and whether to subtract luck.
pub type VarianceFlags = (bool, bool);
/// The seconds, the games, the seed and the threads.
type TrainingArguments = (
    Option<Real>,
    Option<Integer>,
    Option<Integer>,
    Option<Integer>,
);

#[pyclass(frozen, name = "Batch", module = "europoly._native")]
pub struct PyBatch(Experiment);

impl PyBatch {
    pub fn experiment(&self, (duplicate, luck): VarianceFlags) -> Experiment {
        self.0
            .with_variance_reduction(VarianceReduction::new(duplicate, luck))
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    #[pyo3(signature = (games, seed, first_game, threads, rotate = false, detail = false))]
    fn new(
        games: Integer,
        seed: Option<Integer>,
        first_game: Integer,
        threads: Option<Integer>,
        rotate: bool,
        detail: bool,
    ) -> PyResult<Self> {
        let games = natural("games", games)?;
        let first_game = natural("first_game", first_game)?;
        let threads = natural_or_none("threads", threads)?;
        let batch = Batch::new(seed_or_fresh(seed)?, games)
            .starting_at(first_game)
            .on_threads(threads);
        let seating = if rotate {
            Seating::Rotating
        } else {
            Seating::FIXED
        };
        Ok(Self(
            Experiment::new(batch)
                .with_seating(seating)
                .with_detail(detail),
        ))
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.batch.seed
    }
}

pub fn open((csv, html): &Paths) -> Result<Files> {
    Files::open(csv.as_deref(), html.as_deref())
}

/// Does `work` without the GIL, and returns its result as JSON.
pub fn as_json<T: Serialize>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<String> {
    release(py, || Ok(json!(work()?).to_string()))
}

/// Reads the JSON of each key with a list of values, or with a range as text.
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
pub fn simulate(
    py: Python,
    setup: &PySetup,
    batch: &PyBatch,
    paths: Paths,
    variance: VarianceFlags,
) -> PyResult<String> {
    as_json(py, || {
        open(&paths)?.simulate(&setup.0, &batch.experiment(variance), &mut drop)
    })
}

#[pyfunction]
#[pyo3(signature = (sides, batch, skill, paths, variance))]
pub fn compare(
    py: Python,
    sides: [Py<PySetup>; 2],
    batch: &PyBatch,
    skill: Option<Integer>,
    paths: Paths,
    variance: VarianceFlags,
) -> PyResult<String> {
    let sides = sides.each_ref().map(|side| &side.get().0);
    let skill = natural_or_none("skill", skill)?;
    as_json(py, || {
        open(&paths)?.compare(sides, &batch.experiment(variance), skill, &mut drop)
    })
}

#[pyfunction]
#[pyo3(signature = (options, axes, wishes, budget, batch, out))]
pub fn tune(
    py: Python,
    options: &PyOptions,
    axes: &str,
    wishes: Vec<String>,
    budget: (Option<Real>, Option<Integer>),
    batch: &PyBatch,
    out: Option<PathBuf>,
) -> PyResult<String> {
    let axes = read_axes(axes)?;
    let (seconds, games) = budget;
    let seconds = seconds.map(|seconds| seconds.0);
    let budget = TuningBudget::new(seconds, natural_or_none("games", games)?).map_err(raise)?;
    let objectives: Vec<Objective> = attend(|| wishes.iter().map(|wish| wish.parse()).collect())?;
    let tuner = release(py, || {
        Tuner::new(
            &options.0,
            &axes,
            &objectives,
            budget,
            batch.0.batch,
            out.as_deref(),
        )
    })?;
    warn(py, tuner.original().warnings())?;
    as_json(py, || tuner.run(&mut drop))
}

#[pyfunction]
pub fn sweep(
    py: Python,
    options: &PyOptions,
    axes: &str,
    batch: &PyBatch,
    paths: Paths,
) -> PyResult<String> {
    let axes = read_axes(axes)?;
    let sweep = release(py, || Sweep::new(&options.0, &axes))?;
    if let Some(first) = sweep.setups().next() {
        warn(py, first.warnings())?;
    }
    as_json(py, || {
        let points = open(&paths)?.sweep(&sweep, &batch.0, &mut drop)?;
        Ok(json!({ "points": points }))
    })
}

#[pyfunction]
pub fn tournament(
    py: Python,
    options: &PyOptions,
    batch: &PyBatch,
    variance: VarianceFlags,
) -> PyResult<String> {
    let warnings = release(py, || lab::entrant_warnings(&options.0))?;
    warn(py, &warnings)?;
    as_json(py, || {
        lab::league(&options.0, &batch.experiment(variance), &mut drop)
    })
}

/// As `simulate`, but to rotate is to draw the first player's seat for each game, as an environment
/// does. The report also has the win rate of the player at the index `tried`, and with `results`
/// each of their games.
#[pyfunction]
#[pyo3(signature = (setup, batch, variance, tried, results))]
pub fn evaluate(
    py: Python,
    setup: &PySetup,
    batch: &PyBatch,
    variance: VarianceFlags,
    tried: usize,
    results: bool,
) -> PyResult<String> {
    let mut experiment = batch.experiment(variance);
    if experiment.seating == Seating::Rotating {
        experiment.seating = Seating::Drawn;
    }
    let game_result = |game: &Outcome| {
        let seat = seat_of(tried, game, &setup.0)?;
        let mut result = result_of(game, seat);
        if experiment.variance.luck {
            result["luck"] = game.luck(seat).into();
        }
        Some(result)
    };
    as_json(py, || {
        if results {
            check_room_for_results(experiment.batch)?;
        }
        let mut games = Vec::new();
        let mut wins = 0.0;
        let report = lab::simulate(&setup.0, &experiment, &mut |outcomes| {
            for game in outcomes {
                wins += seat_of(tried, game, &setup.0).map_or(0.0, |seat| game.win(seat));
            }
            if results {
                games.extend(outcomes.iter().filter_map(game_result));
            }
            Ok(())
        })?;
        let rate = lab::rate_of_player(&report, &setup.0, &experiment, tried)
            .unwrap_or_else(|| statistics::Rate::new(wins, report.games));
        let mut report = json!(report);
        report["win_rate"] = rate.win_rate.into();
        report["interval"] = json!(rate.interval);
        if results {
            report["results"] = games.into();
        }
        Ok(report)
    })
}

fn seat_of(player: usize, game: &Outcome, setup: &Setup) -> Option<Seat> {
    let ruleset = &setup.rulebook.ruleset;
    let mut seats = ruleset.seats();
    seats.find(|&seat| game.player_in(seat, ruleset.players) == player)
}

/// How a game went for `seat`.
fn result_of(game: &Outcome, seat: Seat) -> Json {
    json!({
        "game": game.game,
        "seat": seat.index(),
        "win": game.win(seat),
        "rounds": game.rounds,
        "ending": game.ending.name(),
    })
}

fn check_room_for_results(batch: Batch) -> Result<()> {
    let count = usize::try_from(batch.games).unwrap_or(usize::MAX);
    check_available(
        count.saturating_mul(BYTES_PER_RESULT),
        "the results of so many games",
    )
}

/// How each game went for the first of the players, who know only the rules of `known`.
#[pyfunction]
#[pyo3(signature = (known, actual, batch))]
pub fn play_hidden(
    py: Python,
    known: &PySetup,
    actual: Option<&PySetup>,
    batch: &PyBatch,
) -> PyResult<String> {
    let batch = batch.0.batch;
    as_json(py, || {
        check_room_for_results(batch)?;
        let outcomes = lab::hidden_rule_outcomes(&known.0, actual.map(|setup| &setup.0), batch)?;
        let result = |game| Some(result_of(game, seat_of(0, game, &known.0)?));
        Ok(Vec::from_iter(outcomes.iter().filter_map(result)))
    })
}

#[pyfunction]
pub fn interval_of_shares(shares: Vec<f64>, games: u64) -> [f64; 2] {
    statistics::interval_of_shares(&shares, games)
}

/// The arrays are flat.
#[pyfunction]
#[pyo3(signature = (setups, weights, layout, batch))]
pub fn record<'py>(
    py: Python<'py>,
    setups: Vec<Py<PySetup>>,
    weights: Vec<f64>,
    layout: Option<&PyLayout>,
    batch: &PyBatch,
) -> PyResult<Bound<'py, PyDict>> {
    let setups: Vec<_> = setups.iter().map(|setup| setup.get().0.clone()).collect();
    let batch = batch.0.batch;
    let recording = release(py, || {
        gym::record(
            &setups,
            Some(&weights),
            shared(layout),
            batch.seed,
            batch.numbers()?,
            batch.threads,
        )
    })?;

    let arrays = PyDict::new(py);
    arrays.set_item(
        "observations",
        PyArray1::from_vec(py, recording.observations),
    )?;
    arrays.set_item("masks", PyArray1::from_vec(py, recording.masks))?;
    arrays.set_item("actions", PyArray1::from_vec(py, recording.actions))?;
    arrays.set_item("rewards", PyArray1::from_vec(py, recording.rewards))?;
    arrays.set_item("seats", PyArray1::from_vec(py, recording.seats))?;
    arrays.set_item("terminated", PyArray1::from_vec(py, recording.terminated))?;
    arrays.set_item("truncated", PyArray1::from_vec(py, recording.truncated))?;
    arrays.set_item("games", PyArray1::from_vec(py, recording.games))?;
    arrays.set_item("setups", PyArray1::from_vec(py, recording.setups))?;
    arrays.set_item("observation_names", recording.observation_names)?;
    arrays.set_item("action_names", recording.action_names)?;
    Ok(arrays)
}

#[pyfunction]
pub fn row(report: &str) -> PyResult<String> {
    let columns: Json = lab::flatten_report(&from_json(report)?)
        .into_iter()
        .collect();
    Ok(columns.to_string())
}

/// `batch` gives only the seed and the threads.
#[pyfunction]
#[pyo3(signature = (options, expert, games, batch, html))]
pub fn audit(
    py: Python,
    options: &PyOptions,
    expert: Option<AgentArgument>,
    games: Option<Integer>,
    batch: &PyBatch,
    html: Option<PathBuf>,
) -> PyResult<String> {
    let games = natural_or_none("games", games)?;
    let batch = batch.0.batch;
    let expert = agent_or_none(expert)?;
    let files = release(py, || Files::open(None, html.as_deref()))?;
    let auditor = release(py, || {
        Auditor::new(&options.0, expert, games, batch.seed, batch.threads)
    })?;
    warn(py, auditor.setup().warnings())?;
    as_json(py, || files.audit(&auditor, &mut drop))
}

/// Returns the expert and its report. After Ctrl-C or a failure, the exception stands in place of
/// the report, so that what was learnt is not lost.
#[pyfunction]
#[pyo3(signature = (options, length, against, start, out))]
pub fn train(
    py: Python,
    options: &PyOptions,
    length: TrainingArguments,
    against: Option<AgentArgument>,
    start: Option<AgentArgument>,
    out: Option<PathBuf>,
) -> PyResult<(PyExpert, Py<PyAny>)> {
    let (seconds, games, seed, threads) = length;
    let seconds = seconds.map(|seconds| seconds.0);
    let games = natural_or_none("games", games)?;
    let threads = natural_or_none("threads", threads)?;
    let training = Training::new(seconds, games, seed_or_fresh(seed)?, threads).map_err(raise)?;
    let opponent = agent_or_none(against)?;
    let output = release(py, || out.as_deref().map(Output::for_expert).transpose())?;
    let mut trainer = release(py, || {
        let trainer = Trainer::new(&options.0, training, opponent)?;
        match start {
            Some(AgentArgument::Named(name)) => trainer.starting_from(&Agent::parse_expert(&name)?),
            Some(expert) => trainer.starting_from(&expert.agent()?),
            None => Ok(trainer),
        }
    })?;
    warn(py, &trainer.warnings())?;

    let home = output.map_or(ExpertHome::Nowhere, ExpertHome::File);
    let mut kept = Kept::default();
    let report = as_json(py, || {
        let trained = trainer.train(&mut drop);
        if trainer.has_learnt(&trained) {
            kept = trainer.keep(home);
        }
        trained?;
        trainer.test(kept.file.as_deref())
    });
    if let Some(failure) = &kept.failure {
        warn_and_go_on(py, failure);
    }
    let report = match report {
        Ok(report) => report.into_py_any(py)?,
        Err(raised) => raised.into_value(py).into_any(),
    };
    let expert = PyExpert::of(trainer.expert().clone(), kept.file.as_ref());
    Ok((expert, report))
}
