//! A mutex for a game or an environment that Python threads share.

use std::ops::DerefMut;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// How long a thread waits before it looks for Ctrl-C.
const WAIT: Duration = Duration::from_millis(50);

/// How many forks lie between the first process and this one.
static FORKS: AtomicU32 = AtomicU32::new(0);

#[pyfunction]
pub fn forked() {
    FORKS.fetch_add(1, Relaxed);
}

/// A thread waits for it without the GIL, and can be stopped by Ctrl-C. Where an ordinary mutex
/// would deadlock, after a fork or when its holder asks for it again, this one raises an error.
pub struct GilAwareMutex<T> {
    /// The value is moved out while it is in use, so this lock is only ever held for a moment.
    slot: Mutex<LockState<T>>,
    waiting: AtomicU32,
    returned: Condvar,
}

enum LockState<T> {
    Free(Box<T>),
    Taken(Holder),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Holder {
    thread: ThreadId,
    forks: u32,
}

impl<T: Send> GilAwareMutex<T> {
    pub fn new(value: T) -> Self {
        Self {
            slot: Mutex::new(LockState::Free(Box::new(value))),
            waiting: AtomicU32::new(0),
            returned: Condvar::new(),
        }
    }

    pub fn lock(&self, py: Python) -> PyResult<impl DerefMut<Target = Box<T>>> {
        let me = Holder {
            thread: thread::current().id(),
            forks: FORKS.load(Relaxed),
        };
        loop {
            let holder = match self.try_take(me) {
                Ok(value) => return Ok(scopeguard::guard(value, |value| self.give_back(value))),
                Err(holder) => holder,
            };
            if holder == me {
                return Err(PyRuntimeError::new_err(
                    "this is in the middle of a call, so a policy or a signal handler cannot use it; \
                    use the observations that the policy is given, or a copy made beforehand",
                ));
            }
            if holder.forks != me.forks {
                return Err(PyRuntimeError::new_err(
                    "another thread was using this when the process forked",
                ));
            }
            self.wait(py);
            py.check_signals()?;
        }
    }

    fn slot(&self) -> MutexGuard<'_, LockState<T>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn try_take(&self, me: Holder) -> Result<Box<T>, Holder> {
        let mut slot = self.slot();
        match std::mem::replace(&mut *slot, LockState::Taken(me)) {
            LockState::Free(value) => Ok(value),
            LockState::Taken(holder) => {
                *slot = LockState::Taken(holder);
                Err(holder)
            }
        }
    }

    fn wait(&self, py: Python) {
        self.waiting.fetch_add(1, Relaxed);
        py.detach(|| {
            let is_taken = |slot: &mut LockState<T>| matches!(slot, LockState::Taken(_));
            drop(
                self.returned
                    .wait_timeout_while(self.slot(), WAIT, is_taken),
            );
        });
        self.waiting.fetch_sub(1, Relaxed);
    }

    fn give_back(&self, value: Box<T>) {
        *self.slot() = LockState::Free(value);
        if self.waiting.load(Relaxed) > 0 {
            self.returned.notify_all();
        }
    }
}
