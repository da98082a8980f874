//! A trained expert.

use std::path::PathBuf;
use std::sync::Arc;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::Expert;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::bridge::{attend, release};

type PickledExpert<'py> = (Bound<'py, PyType>, (Bound<'py, PyBytes>, Option<String>));

#[pyclass(frozen, name = "Expert", module = "europoly._native")]
pub struct PyExpert {
    pub expert: Arc<Expert>,
    /// The file that it was loaded from or trained into. Reports name the expert after it.
    file: Option<String>,
}

impl PyExpert {
    pub fn of(expert: Expert, file: Option<&PathBuf>) -> Self {
        Self {
            expert: Arc::new(expert),
            file: file.map(|file| file.display().to_string()),
        }
    }

    pub fn address(&self) -> *const Expert {
        Arc::as_ptr(&self.expert)
    }

    pub fn agent(&self) -> Agent {
        Agent::expert(self.expert.clone(), self.file.as_deref())
    }
}

#[pymethods]
impl PyExpert {
    #[new]
    #[pyo3(signature = (bytes, file))]
    fn new(bytes: &[u8], file: Option<String>) -> PyResult<Self> {
        let expert = attend(|| Expert::from_bytes(bytes, "pickle"))?;
        Ok(Self {
            expert: Arc::new(expert),
            file,
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<PickledExpert<'py>> {
        let bytes = attend(|| self.expert.to_bytes())?;
        Ok((
            py.get_type::<Self>(),
            (PyBytes::new(py, &bytes), self.file.clone()),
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
}
