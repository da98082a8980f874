use std::path::PathBuf;
use std::sync::Arc;

use europoly_core::game::Player;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::bridge::{attend, release};

type Reduced<'py> = (Bound<'py, PyType>, (Bound<'py, PyBytes>, Option<String>));

/// With the file that it was loaded from or written to in training, whose name it bears.
#[pyclass(frozen, module = "europoly._native")]
pub struct Expert(Arc<europoly_core::Expert>, Option<String>);

impl Expert {
    pub fn of(expert: europoly_core::Expert, file: Option<&PathBuf>) -> Self {
        Self(
            Arc::new(expert),
            file.map(|file| file.display().to_string()),
        )
    }

    pub fn address(&self) -> *const europoly_core::Expert {
        Arc::as_ptr(&self.0)
    }

    pub fn player(&self) -> Player {
        Player::expert(self.0.clone(), self.1.as_deref())
    }
}

#[pymethods]
impl Expert {
    #[new]
    #[pyo3(signature = (bytes, file))]
    fn new(bytes: &[u8], file: Option<String>) -> PyResult<Self> {
        attend(|| {
            Ok(Self(
                Arc::new(europoly_core::Expert::from_bytes(bytes, "pickle")?),
                file,
            ))
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        Ok((
            py.get_type::<Self>(),
            (
                PyBytes::new(py, &attend(|| self.0.to_bytes())?),
                self.1.clone(),
            ),
        ))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        release(py, || {
            Ok(Self::of(europoly_core::Expert::load(&path)?, Some(&path)))
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        release(py, || self.0.save(&path))
    }

    fn games(&self) -> u64 {
        self.0.games()
    }
}
