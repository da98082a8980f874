//! A trained expert.

use std::path::PathBuf;
use std::sync::Arc;

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::Expert;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::bridge::{Integer, attend, natural, release};

type PickledExpert<'py> = (
    Bound<'py, PyType>,
    (Bound<'py, PyBytes>, Option<String>, Option<u64>),
);

#[pyclass(frozen, name = "Expert", module = "europoly._native")]
#[derive(Clone)]
pub struct PyExpert {
    pub expert: Arc<Expert>,
    /// The file that it was loaded from or trained into. Reports name the expert after it.
    file: Option<String>,
    playouts: Option<u64>,
    unused_action: Option<String>,
    fixed_answer: Option<String>,
}

impl PyExpert {
    pub fn of(expert: Expert, file: Option<&PathBuf>) -> Self {
        Self {
            expert: Arc::new(expert),
            file: file.map(|file| file.display().to_string()),
            playouts: None,
            unused_action: None,
            fixed_answer: None,
        }
    }

    /// It is the same only for experts that play alike, for as long as both are alive.
    pub fn key(&self) -> String {
        format!(
            "{:p} {:?} {:?} {:?}",
            self.expert, self.playouts, self.unused_action, self.fixed_answer
        )
    }

    pub fn agent(&self) -> Result<Agent> {
        let mut agent = Agent::expert(self.expert.clone(), self.file.as_deref());
        if let Some(playouts) = self.playouts {
            agent = agent.with_playouts(playouts)?;
        }
        if let Some(action) = &self.unused_action {
            agent = agent.without_action(action)?;
        }
        if let Some(answer) = &self.fixed_answer {
            agent = agent.always_answering(answer)?;
        }
        Ok(agent)
    }
}

#[pymethods]
impl PyExpert {
    #[new]
    #[pyo3(signature = (bytes, file, playouts=None))]
    fn new(bytes: &[u8], file: Option<String>, playouts: Option<u64>) -> PyResult<Self> {
        let expert = attend(|| Expert::from_bytes(bytes, "pickle"))?;
        Ok(Self {
            file,
            playouts,
            ..Self::of(expert, None)
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<PickledExpert<'py>> {
        let bytes = attend(|| self.expert.to_bytes())?;
        Ok((
            py.get_type::<Self>(),
            (PyBytes::new(py, &bytes), self.file.clone(), self.playouts),
        ))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        let expert = release(py, || Expert::load(&path))?;
        Ok(Self::of(expert, Some(&path)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        release(py, || self.expert.save(&path))
    }

    fn games(&self) -> u64 {
        self.expert.games()
    }

    /// As JSON.
    fn verdict(&self) -> Option<String> {
        let verdict = self.expert.assessment()?;
        Some(verdict.to_json().to_string())
    }

    fn with_playouts(&self, playouts: Integer) -> PyResult<Self> {
        let expert = Self {
            playouts: Some(natural("playouts", playouts)?),
            ..self.clone()
        };
        attend(|| expert.agent())?;
        Ok(expert)
    }

    /// For the benchmarks, which measure what an action is worth. A pickle does not keep it.
    fn without_action(&self, action: String) -> Self {
        Self {
            unused_action: Some(action),
            ..self.clone()
        }
    }

    /// As `without_action`, for an answer that it gives whenever it can.
    fn always_answering(&self, answer: String) -> Self {
        Self {
            fixed_answer: Some(answer),
            ..self.clone()
        }
    }
}
