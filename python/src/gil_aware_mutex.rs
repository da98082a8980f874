//! One game or environment among Python threads, which take turns with it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// How many forks lie between the first process and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

#[pyfunction]
pub fn forked() {
    FORKS.fetch_add(1, Relaxed);
}

/// Nobody holds a lock while at work, or the GIL while waiting, so no call can block another for
/// good.
pub struct GilAwareMutex<T> {
    /// The thing itself, or who has it.
    slot: Mutex<Result<Box<T>, (ThreadId, u32)>>,
    waiting: AtomicU32,
    returned: Condvar,
}

impl<T: Send> GilAwareMutex<T> {
    pub fn new(thing: T) -> Self {
        Self {
            slot: Mutex::new(Ok(Box::new(thing))),
            waiting: AtomicU32::new(0),
            returned: Condvar::new(),
        }
    }

    fn slot(&self) -> MutexGuard<'_, Result<Box<T>, (ThreadId, u32)>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for this thread's turn, which lasts until the result is dropped. Ctrl-C stops the
    /// wait.
    pub fn take(&self, py: Python) -> PyResult<impl std::ops::DerefMut<Target = Box<T>>> {
        let me = (thread::current().id(), FORKS.load(Relaxed));
        loop {
            let mut slot = self.slot();
            let why = match std::mem::replace(&mut *slot, Err(me))
                .inspect_err(|&holder| *slot = Err(holder))
            {
                Ok(thing) => return Ok(scopeguard::guard(thing, |thing| self.give_back(thing))),
                Err(holder) if holder == me => Some(
                    "this is in the middle of a call, so a policy or a signal handler cannot use it; \
                    use the observations that the policy is given, or a copy made beforehand",
                ),
                Err((_, forks)) if forks != me.1 => {
                    Some("another thread was using this when the process forked")
                }
                Err(_) => None,
            };
            drop(slot);
            why.map_or(Ok(()), |why| Err(PyRuntimeError::new_err(why)))?;
            self.waiting.fetch_add(1, Relaxed);
            py.detach(|| {
                drop(self.returned.wait_timeout_while(
                    self.slot(),
                    Duration::from_millis(50),
                    |it| it.is_err(),
                ))
            });
            self.waiting.fetch_sub(1, Relaxed);
            py.check_signals()?;
        }
    }

    fn give_back(&self, thing: Box<T>) {
        *self.slot() = Ok(thing);
        if self.waiting.load(Relaxed) > 0 {
            self.returned.notify_all();
        }
    }
}
