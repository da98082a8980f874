//! A batch that is played in several processes, a shard in each.

use europoly_core::internal::lab::{self, Tally};
use europoly_core::{Error, Result};
use europoly_repl::csv_rows;
use pyo3::prelude::*;
use pyo3::types::PyIterator;

use crate::bridge::{call_back, from_json, release};
use crate::expert::PyExpert;
use crate::lab::{Paths, PyBatch, VarianceFlags, as_json, open};
use crate::setup::PySetup;

/// The JSON of a shard's totals, and its rows of the CSV.
type Shard = (String, Vec<u8>);

/// Plays one shard. All shards must take out luck with the same `expert`.
#[pyfunction]
#[pyo3(signature = (setup, batch, variance, expert, with_rows))]
pub fn tally(
    py: Python,
    setup: &PySetup,
    batch: &PyBatch,
    variance: VarianceFlags,
    expert: Option<&PyExpert>,
    with_rows: bool,
) -> PyResult<Shard> {
    let setup = &setup.0;
    let experiment = batch.experiment(variance);
    release(py, || {
        if let Some(expert) = expert {
            setup
                .rulebook
                .adopt_expert(expert.expert.clone(), "expert")?;
        }
        let mut rows = Vec::new();
        let tally = lab::tally(setup, &experiment, &mut |outcomes| {
            if with_rows {
                rows.extend(csv_rows(setup, experiment.batch.seed, outcomes)?);
            }
            Ok(())
        })?;
        Ok((serde_json::to_string(&tally).map_err(Error::usage)?, rows))
    })
}

/// The report on all the `shards`, which come in order. The files are opened before the first shard
/// is asked for.
#[pyfunction]
pub fn merge(
    py: Python,
    setup: &PySetup,
    batch: &PyBatch,
    paths: Paths,
    variance: VarianceFlags,
    shards: Py<PyIterator>,
) -> PyResult<String> {
    let next_shard = || -> Result<Option<(Tally, Vec<u8>)>> {
        call_back(|py| {
            let Some(shard) = shards.bind(py).clone().next() else {
                return Ok(None);
            };
            let (tally, rows): Shard = shard?.extract()?;
            Ok(Some((from_json(&tally)?, rows)))
        })
    };
    let experiment = batch.experiment(variance);
    as_json(py, || {
        // This refuses games whose numbers would overflow, before any shard is played.
        experiment.batch.numbers()?;
        open(&paths)?.gather(&setup.0, &experiment, next_shard)
    })
}
