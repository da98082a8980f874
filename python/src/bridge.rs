//! Errors, Ctrl-C and callbacks between Python and the core.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::{Error, Fault};

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

pyo3::create_exception!(
    europoly,
    ScriptError,
    PyValueError,
    "A Lua rule or bot failed. The game stays at the step, decision or chance, that set it off."
);
pyo3::import_exception!(gymnasium.error, ResetNeeded);

/// Looking for signals takes the GIL, which another thread may be slow to give up.
const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

thread_local! {
    /// What Python raised while the core was at work, to be raised again when the core returns.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
    static LOOKED: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.fault() {
        Fault::Interrupted | Fault::Callback => RAISED
            .take()
            .unwrap_or_else(|| PyKeyboardInterrupt::new_err(())),
        Fault::Script => ScriptError::new_err(message),
        Fault::NeedsReset => ResetNeeded::new_err(message),
        Fault::Io(kind) => std::io::Error::new(kind, message).into(),
        _ => PyValueError::new_err(message),
    }
}

/// Calls Python from within the core. An exception is kept, and [`raise`] raises it again.
pub fn call_back<T>(work: impl FnOnce(Python) -> PyResult<T>) -> Result<T, Error> {
    Python::attach(|py| {
        work(py).map_err(|raised| {
            let error = if raised.is_instance_of::<PyKeyboardInterrupt>(py) {
                interrupt::interrupted()
            } else {
                Error::new(Fault::Callback, raised.value(py))
            };
            RAISED.set(Some(raised));
            error
        })
    })
}

fn is_signalled() -> bool {
    if LOOKED
        .get()
        .is_some_and(|last| last.elapsed() < BETWEEN_LOOKS)
    {
        return false;
    }
    LOOKED.set(Some(Instant::now()));
    call_back(|py| py.check_signals()).is_err()
}

/// Does short work with the GIL held. Ctrl-C stops it if it turns out long.
pub fn attend<T>(work: impl FnOnce() -> Result<T, Error>) -> PyResult<T> {
    interrupt::watching(Watcher::Ask(is_signalled), work).map_err(raise)
}

/// Does work with the GIL released. Ctrl-C stops it.
pub fn release<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(|| attend(work))
}

pub fn warn(py: Python, warnings: &[Error]) -> PyResult<()> {
    const STACK_LEVEL: u32 = 2;
    for warning in warnings {
        let arguments = (warning.to_string(), py.None(), STACK_LEVEL);
        py.import("warnings")?.call_method1("warn", arguments)?;
    }
    Ok(())
}

/// A count or a seed, with an error that names it.
pub fn natural<T: TryFrom<i128>>(name: &str, value: i128) -> PyResult<T> {
    let why = if value < 0 {
        "cannot be negative"
    } else {
        "is too large"
    };
    T::try_from(value).map_err(|_| PyValueError::new_err(format!("{name} {why}: {value}")))
}

pub fn natural_or_none<T: TryFrom<i128>>(name: &str, value: Option<i128>) -> PyResult<Option<T>> {
    value.map(|value| natural(name, value)).transpose()
}

pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}
