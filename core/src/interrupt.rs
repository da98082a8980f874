//! Stopping long work from outside.
//!
//! A front end runs its work inside [`watching`]; batches, look-ahead and scripts call [`poll`].
//! The watcher belongs to the thread, so two calls in one process never stop each other.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::{Error, Fault, Result};

#[derive(Clone)]
pub enum Watcher {
    /// Returns true once for each request to stop.
    Ask(fn() -> bool),
    /// Raised by the thread that coordinates this one.
    Flag(Arc<AtomicBool>),
}

thread_local! {
    static WATCHER: RefCell<Option<Watcher>> = const { RefCell::new(None) };
}

pub fn watching<T>(watcher: Watcher, work: impl FnOnce() -> T) -> T {
    let outer = WATCHER.replace(Some(watcher));
    let result = work();
    WATCHER.set(outer);
    result
}

/// Fails with [`Fault::Interrupted`] if this thread has been asked to stop.
pub fn poll() -> Result<()> {
    // Cloned, because a watcher may run Python's signal handlers, which may call back in.
    let stop = match WATCHER.with_borrow(Clone::clone) {
        Some(Watcher::Ask(ask)) => ask(),
        Some(Watcher::Flag(flag)) => flag.load(Ordering::Relaxed),
        None => false,
    };
    if stop { Err(interrupted()) } else { Ok(()) }
}

/// Waits for another thread's message while polling; `None` if that thread is gone.
pub fn receive<T>(from: &Receiver<T>) -> Result<Option<T>> {
    loop {
        poll()?;
        match from.recv_timeout(Duration::from_millis(50)) {
            Ok(message) => return Ok(Some(message)),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

pub fn interrupted() -> Error {
    Error::new(Fault::Interrupted, "interrupted")
}
