//! The core's one way to write a file, for what Python encodes.

use std::path::PathBuf;

use europoly_core::internal::output::Output;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::bridge::release;
use crate::setup::PySetup;

/// It is `None` once it is finished or discarded.
#[pyclass(name = "Output", module = "europoly._native")]
pub struct PyOutput(Option<Output>);

fn closed() -> PyErr {
    PyValueError::new_err("the file is closed")
}

#[pymethods]
impl PyOutput {
    /// It never replaces a file that one of `setups` was read from.
    #[new]
    fn new(py: Python, path: PathBuf, setups: Vec<Py<PySetup>>) -> PyResult<Self> {
        release(py, || {
            let output = Output::create(&path)?;
            output.spare(setups.iter().flat_map(|setup| setup.get().0.files()))?;
            Ok(Self(Some(output)))
        })
    }

    fn write(&mut self, py: Python, bytes: &[u8]) -> PyResult<()> {
        let output = self.0.as_mut().ok_or_else(closed)?;
        release(py, || output.write(bytes))
    }

    /// Puts the file in its place.
    fn finish(&mut self, py: Python) -> PyResult<()> {
        let output = self.0.take().ok_or_else(closed)?;
        release(py, || output.finish())
    }

    /// Drops whatever is not finished.
    fn discard(&mut self) {
        self.0 = None;
    }
}
