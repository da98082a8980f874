//! The native half of the `europoly` package: conversions only, over a core that knows no Python.

mod bridge;
mod expert;
mod game;
mod gil_aware_mutex;
mod lab;
mod lanes;
mod ledger;
mod output;
mod policy;
mod setup;
mod shards;
mod table;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bridge::{ScriptError, train_on},
        expert::PyExpert,
        game::PyGame,
        gil_aware_mutex::forked,
        lab::{
            PyBatch, audit, compare, evaluate, interval_of_shares, play_hidden, record, row,
            simulate, sweep, tournament, train, tune,
        },
        lanes::PyLanes,
        ledger::ending_names,
        output::PyOutput,
        policy::PyLayout,
        setup::{PyOptions, PyPlayer, PySetup, lay_out},
        shards::{merge, tally},
        table::{postpone_training, serve},
    };

    #[pymodule_export]
    const BOUND: f32 = europoly_core::internal::spaces::BOUND;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        europoly_core::internal::expert::announce_with(crate::bridge::PythonAnnouncer);
        Ok(())
    }

    /// Runs the `europoly` command and returns its exit status.
    #[pyfunction]
    fn run(py: Python, args: Vec<OsString>) -> u8 {
        europoly_core::internal::agent::load_policies_with(crate::policy::load);
        py.detach(|| europoly_repl::run(args))
    }
}
