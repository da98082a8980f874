//! Python's policies as players, and the layouts that they are shown.

use std::sync::Arc;

use europoly_core::gym::{self, Policy};
use europoly_core::{Error, Fault, Result};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::bridge::{consult, from_json, raise};

#[pyclass(frozen, eq, module = "europoly._native")]
#[derive(PartialEq)]
pub struct Layout(pub Arc<gym::Layout>);

pub fn shared(layout: Option<&Layout>) -> Option<Arc<gym::Layout>> {
    layout.map(|layout| layout.0.clone())
}

#[pymethods]
impl Layout {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        gym::Layout::from_json(&from_json(json)?)
            .map(|layout| Self(Arc::new(layout)))
            .map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json().to_string(),))
    }

    /// The names of the actions and of the observation's entries.
    fn names(&self) -> (Vec<String>, Vec<String>) {
        (
            self.0.action_names.clone(),
            self.0.observation_names.clone(),
        )
    }
}

/// `ask` is called as for the first of some players.
pub fn policy(ask: Py<PyAny>, layout: Option<&Layout>) -> Policy {
    Policy::new(shared(layout), move |rows, observations, masks| {
        consult(&ask)(0, rows, observations, masks)
    })
}

/// For `--players FILE.py:NAME`.
pub fn load(file: &str, name: &str) -> Result<Policy> {
    Python::attach(|py| {
        let loaded = py
            .import("europoly._agent")
            .and_then(|agent| agent.call_method1("load", (file, name)));
        let loaded = loaded.and_then(|loaded| loaded.extract::<(Py<PyAny>, Option<Py<Layout>>)>());
        let (ask, layout) = loaded.map_err(|raised| Error::new(Fault::File, raised.value(py)))?;
        Ok(policy(ask, layout.as_ref().map(Py::get)))
    })
}
