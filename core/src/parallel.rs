//! Sharing jobs out among threads: the one scheduler, for batches and for lanes.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::internal::interrupt::{self, Watcher};
use crate::{Error, Fault, Result};

const MAX_THREADS: usize = 1024;
/// How many results each thread may be ahead of the oldest job. It is enough that one slow job
/// keeps no thread idle.
const AHEAD: usize = 8;

pub(crate) fn check_threads(threads: usize) -> Result<usize> {
    match threads {
        1..=MAX_THREADS => Ok(threads),
        _ => Err(Error::usage(format!(
            "threads must be from 1 to {MAX_THREADS}, not {threads}"
        ))),
    }
}

pub(crate) fn threads_or_cores(threads: Option<usize>) -> Result<usize> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    check_threads(threads.unwrap_or_else(cores))
}

/// Cuts `range` into consecutive blocks of `size`. The last may be shorter.
pub(crate) fn blocks(range: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> + Send {
    let end = range.end;
    range
        .step_by(size as usize)
        .map(move |start| start..end.min(start.saturating_add(size)))
}

/// No lock of ours guards anything that a panic could leave half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Queue<I, R> {
    /// None once the call is over.
    jobs: Option<I>,
    /// For each job that was taken, from the oldest: where its result will come.
    under_way: VecDeque<Receiver<R>>,
}

impl<I: Iterator, R> Queue<I, R> {
    fn take(&mut self) -> Option<(I::Item, SyncSender<R>)> {
        let job = self.jobs.as_mut()?.next()?;
        let (sender, receiver) = sync_channel(1);
        self.under_way.push_back(receiver);
        Some((job, sender))
    }
}

/// Threads that help the calling thread. They start when first needed, and last as long as the
/// pool.
#[derive(Default)]
pub(crate) struct WorkerPool {
    /// With the process that started them, for a forked child has none of its parent's threads.
    pool: Option<(ThreadPool, u32)>,
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.forget_if_forked();
    }
}

impl WorkerPool {
    /// A forked child leaks its parent's pool. Dropping it could wait on a lock that one of the
    /// parent's threads held.
    fn forget_if_forked(&mut self) {
        let inherited = self
            .pool
            .take_if(|(_, process)| *process != std::process::id());
        std::mem::forget(inherited);
    }

    /// None if no helper is wanted, or none can be had.
    fn pool(&mut self, helpers: usize) -> Option<&ThreadPool> {
        self.forget_if_forked();
        if self.pool.is_none()
            && helpers > 0
            && let Ok(pool) = ThreadPoolBuilder::new().num_threads(helpers).build()
        {
            self.pool = Some((pool, std::process::id()));
        }
        self.pool.as_ref().map(|(pool, _)| pool)
    }

    /// A parallel map that keeps the order. Each of `workers` takes jobs until none is left, and
    /// the first of them works on this thread. `absorb` gets the results on this thread, in the
    /// order of the jobs. So memory stays bounded, and the error that is returned is the earliest
    /// job's.
    pub fn map_ordered<W: Send, J, R: Send>(
        &mut self,
        workers: &mut [W],
        mut jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut W, J) -> Result<R> + Sync,
        mut absorb: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let most = AHEAD * workers.len();
        let (own, helpers) = workers.split_at_mut(1);
        let Some(pool) = self.pool(helpers.len()) else {
            return jobs.try_for_each(|job| absorb(work(&mut own[0], job)?));
        };
        let queue = Mutex::new(Queue {
            jobs: Some(jobs),
            under_way: VecDeque::new(),
        });
        let room = Condvar::new();
        let stop = Arc::new(AtomicBool::new(false));
        let help = |worker: &mut W| {
            let wait_for_room = || {
                room.wait_while(lock(&queue), |queue| queue.under_way.len() >= most)
                    .ok()?
                    .take()
            };
            while let Some((job, result)) = wait_for_room() {
                result.send(work(worker, job)).ok();
            }
        };
        // While the oldest result is not in, this thread takes jobs too.
        let mut lead = || loop {
            let mut queue = lock(&queue);
            if let Some(oldest) = queue.under_way.front()
                && let Ok(result) = oldest.try_recv()
            {
                queue.under_way.pop_front();
                drop(queue);
                room.notify_one();
                absorb(result?)?;
            } else if queue.under_way.len() < most
                && let Some((job, result)) = queue.take()
            {
                drop(queue);
                match work(&mut own[0], job) {
                    Err(error) if error.fault() == Fault::Interrupted => return Err(error),
                    done => drop(result.send(done)),
                }
            } else {
                let Some(oldest) = queue.under_way.pop_front() else {
                    return Ok(());
                };
                drop(queue);
                room.notify_one();
                let result = interrupt::receive(&oldest)?.ok_or_else(interrupt::interrupted)?;
                absorb(result?)?;
            }
        };
        pool.in_place_scope(|scope| {
            for helper in helpers {
                scope.spawn(|_| interrupt::watching(Watcher::Flag(stop.clone()), || help(helper)));
            }
            // However this thread leaves, a panic included, the helpers must not wait for it.
            let _dismiss = scopeguard::guard((), |()| {
                stop.store(true, Relaxed);
                *lock(&queue) = Queue {
                    jobs: None,
                    under_way: VecDeque::new(),
                };
                room.notify_all();
            });
            lead()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_up_to_the_earliest_error() {
        let work = |_: &mut (), job| {
            if job % 70 == 69 {
                Err(Error::usage(job))
            } else {
                Ok(job)
            }
        };
        let mut got = vec![];
        let absorb = |job| {
            got.push(job);
            Ok(())
        };
        assert_eq!(
            WorkerPool::default()
                .map_ordered(&mut [(); 4], 0..1000, work, absorb)
                .unwrap_err()
                .to_string(),
            "69"
        );
        assert_eq!(got, Vec::from_iter(0..69));
    }

    #[test]
    #[should_panic(expected = "mine")]
    fn a_panic_comes_through() {
        WorkerPool::default()
            .map_ordered(&mut [(); 2], 0..1000, |(), job| Ok(job), |_| panic!("mine"))
            .ok();
    }
}
