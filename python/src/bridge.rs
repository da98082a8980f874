//! Errors, Ctrl-C and callbacks between Python and the core.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use europoly_core::internal::expert::{Announcer, set_first_use_threads};
use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::internal::narration::Language;
use europoly_core::{Error, Fault};
use europoly_repl::Announcement;

use pyo3::exceptions::{PyKeyboardInterrupt, PyOverflowError, PyValueError};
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

/// For work that has dealt with an exception itself, such as a table that Ctrl-C has closed.
pub fn forget_raised() {
    RAISED.take();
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

/// Tells of a training on first use as the command does, but with Python's warnings.
pub struct PythonAnnouncer;

impl Announcer for PythonAnnouncer {
    fn begin(&self) -> Box<dyn FnMut(f64)> {
        Announcement(Language::En).begin()
    }

    fn warn(&self, warning: &Error) {
        Python::attach(|py| warn_and_go_on(py, warning));
    }
}

/// For a warning that comes after a training. Even if warnings are errors, it is not raised, since
/// that would lose the expert.
pub fn warn_and_go_on(py: Python, warning: &Error) {
    if let Err(raised) = warn(py, std::slice::from_ref(warning)) {
        raised.write_unraisable(py, None);
    }
}

/// Sets the threads of any training on first use on this thread, and returns what they were.
#[pyfunction]
#[pyo3(signature = (threads))]
pub fn train_on(threads: Option<Integer>) -> PyResult<Option<usize>> {
    set_first_use_threads(natural_or_none("threads", threads)?).map_err(raise)
}

/// A float, or infinity for an integer beyond floats, so that the error can name the limit.
#[derive(Clone, Copy)]
pub struct Real(pub f64);

impl FromPyObject<'_, '_> for Real {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract() {
            Err(error) if PyErr::is_instance_of::<PyOverflowError>(&error, object.py()) => {
                let sign = if object.lt(0)? { -1.0 } else { 1.0 };
                Ok(Self(sign * f64::INFINITY))
            }
            other => other.map(Self),
        }
    }
}

/// Any `int` of Python's. One beyond 128 bits is held as the nearest within them, so that it too is
/// refused by its name, and not with an `OverflowError`.
#[derive(Clone, Copy)]
pub struct Integer(pub i128);

impl FromPyObject<'_, '_> for Integer {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        // This is the usual case, and much the quicker.
        if let Ok(small) = object.extract::<i64>() {
            return Ok(Self(small.into()));
        }
        match object.extract() {
            Err(error) if PyErr::is_instance_of::<PyOverflowError>(&error, object.py()) => {
                Ok(Self(if object.lt(0)? { i128::MIN } else { i128::MAX }))
            }
            other => other.map(Self),
        }
    }
}

impl Integer {
    fn refusal(self, name: &str) -> PyErr {
        let why = if self.0 < 0 {
            "cannot be negative"
        } else {
            "is too large"
        };
        PyValueError::new_err(match self.0 {
            i128::MIN | i128::MAX => format!("{name} {why}"),
            number => format!("{name} {why}: {number}"),
        })
    }

    /// As an action's number, which the core then checks against the action space.
    pub fn to_action(self) -> PyResult<i64> {
        i64::try_from(self.0).map_err(|_| self.refusal("the action's number"))
    }
}

/// A count or a seed, with an error that names it.
pub fn natural<T: TryFrom<i128>>(name: &str, value: Integer) -> PyResult<T> {
    T::try_from(value.0).map_err(|_| value.refusal(name))
}

pub fn natural_or_none<T: TryFrom<i128>>(
    name: &str,
    value: Option<Integer>,
) -> PyResult<Option<T>> {
    value.map(|value| natural(name, value)).transpose()
}

pub fn from_json<T: serde::de::DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text).map_err(|error| PyValueError::new_err(error.to_string()))
}
