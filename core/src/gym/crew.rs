//! Sharing lanes out among threads that last for one pass, so that there is no pool for a forked child to wait on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use crate::interrupt::{self, Watcher};
use crate::{Error, Fault, Result};

/// A worker's first error, with the lane that it came from.
pub(super) type Failure = Option<(usize, Error)>;

/// Has the workers take `shares` in order until none is left. Each goes on taking them after a failure,
/// which `work` is shown; the error returned is the lowest lane's, whichever thread met it.
pub(super) fn share_out<W: Send, S>(
    workers: &mut [W],
    shares: impl Iterator<Item = S> + Send,
    work: impl Fn(&W, S, &mut Failure) + Sync,
) -> Result<()> {
    let (shares, stop) = (Mutex::new(shares), Arc::new(AtomicBool::new(false)));
    let next = || shares.lock().unwrap_or_else(PoisonError::into_inner).next();
    let shift = |worker: &mut W| {
        let mut failure = None;
        while let Some(share) = next() {
            work(worker, share, &mut failure);
        }
        failure
    };
    let Some((own, helpers)) = workers.split_first_mut() else { return Ok(()) };
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for helper in helpers {
            let (sender, watcher, shift) = (sender.clone(), Watcher::Flag(stop.clone()), &shift);
            // If a thread cannot be had, the others do its part.
            let report = move || sender.send(interrupt::watching(watcher, || shift(helper)));
            std::thread::Builder::new().spawn_scoped(scope, report).ok();
        }
        drop(sender);
        let mut lowest = shift(own);
        let mut gather = || {
            while lowest.as_ref().is_none_or(|(_, error)| error.fault() != Fault::Interrupted)
                && let Some(failure) = interrupt::receive(&receiver)?
            {
                lowest = lowest.take().into_iter().chain(failure).min_by_key(|&(lane, _)| lane);
            }
            lowest.take().map_or(Ok(()), |(_, error)| Err(error))
        };
        gather().inspect_err(|_| stop.store(true, Ordering::Relaxed))
    })
}
