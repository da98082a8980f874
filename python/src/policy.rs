//! Python's policies as players, and the layouts that they are shown.

use std::sync::Arc;

use europoly_core::internal::agent::{Agent, Policy};
use europoly_core::internal::spaces::Layout;
use europoly_core::{Error, Fault, Result};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::bridge::{call_back, from_json, raise};

#[pyclass(frozen, eq, name = "Layout", module = "europoly._native")]
#[derive(PartialEq)]
pub struct PyLayout(pub Arc<Layout>);

pub fn shared(layout: Option<&PyLayout>) -> Option<Arc<Layout>> {
    layout.map(|layout| layout.0.clone())
}

#[pymethods]
impl PyLayout {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        let layout = Layout::from_json(&from_json(json)?).map_err(raise)?;
        Ok(Self(Arc::new(layout)))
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

    fn seats(&self) -> usize {
        self.0.seats()
    }

    /// Each object's id, square and group.
    fn objects(&self) -> Vec<(&str, usize, Option<&str>)> {
        let objects = self.0.objects().into_iter();
        objects
            .map(|object| (object.id, object.square, object.group))
            .collect()
    }
}

/// The policy at `index` of a Python `Policies` object. `policies` fetches that object for each
/// call.
pub fn policy_at(
    index: usize,
    layout: Option<Arc<Layout>>,
    policies: impl Fn(Python) -> PyResult<Py<PyAny>> + Send + Sync + 'static,
) -> Policy {
    Policy::new(layout, move |rows, observations, masks| {
        call_back(|py| {
            let observations = PyArray1::from_vec(py, observations);
            let masks = PyArray1::from_vec(py, masks);
            policies(py)?
                .call1(py, (index, rows, observations, masks))?
                .extract(py)
        })
    })
}

/// The one policy in a Python `Policies` object.
pub fn only_policy(policies: Py<PyAny>, layout: Option<&PyLayout>) -> Policy {
    policy_at(0, shared(layout), move |py| Ok(policies.clone_ref(py)))
}

/// For each of `seats` seats, the player at that index of a Python `Policies` object.
pub fn policies_by_seat(policies: Py<PyAny>, seats: usize) -> Vec<Option<Agent>> {
    let policies = Arc::new(policies);
    let agent = |seat| {
        let policies = policies.clone();
        let policy = policy_at(seat, None, move |py| Ok(policies.clone_ref(py)));
        Some(Agent::policy(Arc::new(policy)))
    };
    (0..seats).map(agent).collect()
}

/// Loads the player `FILE.py:NAME`.
pub fn load(file: &str, name: &str) -> Result<Policy> {
    let load = |py: Python| -> PyResult<Policy> {
        let loaded = py
            .import("europoly._agent")?
            .call_method1("load", (file, name))?;
        let (policies, layout): (Py<PyAny>, Option<Py<PyLayout>>) = loaded.extract()?;
        Ok(only_policy(policies, layout.as_ref().map(Py::get)))
    };
    Python::attach(|py| load(py).map_err(|raised| Error::new(Fault::File, raised.value(py))))
}
