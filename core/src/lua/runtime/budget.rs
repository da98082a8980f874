//! The work that one call of a script may do.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use coarsetime::{Duration, Instant};

use crate::internal::interrupt;
use crate::internal::parallel::lock;

/// Calls, returns and turns of a loop. This limit is the same on every machine.
const MAX_STEPS: u32 = 1_000_000;
const STEPS_PER_CHECK: u32 = 4;
const STEPS_PER_POLL: u32 = 256;
/// The backstop for few but heavy steps, such as joining huge strings.
const MAX_TIME_MS: u64 = 1000;
/// A pause between two readings of the clock counts as at most this, so that a script does not time
/// out just because its process was suspended.
const MAX_PAUSE_MS: u64 = 250;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Steps,
    Time,
    Interrupted,
}

impl Abort {
    pub fn message(self) -> String {
        match self {
            Self::Steps => {
                format!("the script ran for more than {MAX_STEPS} steps; is there an endless loop?")
            }
            Self::Time => "the script ran for more than a second; is there an endless loop?".into(),
            Self::Interrupted => "interrupted".into(),
        }
    }
}

/// Only the thread that holds the VM touches it, so plain loads and stores are enough.
#[derive(Default)]
pub struct CallBudget {
    steps: AtomicU32,
    limit: AtomicU32,
    calls: AtomicU32,
    /// When the clock was last looked at, and the time that counts so far, both in its ticks.
    looked: AtomicU64,
    spent: AtomicU64,
    abort: Mutex<Option<Abort>>,
}

fn count(counter: &AtomicU32) -> u32 {
    let next = counter.load(Relaxed).wrapping_add(1);
    counter.store(next, Relaxed);
    next
}

impl CallBudget {
    /// Begins a call.
    pub fn renew(&self) -> crate::Result<()> {
        self.limit.store(MAX_STEPS, Relaxed);
        self.steps.store(0, Relaxed);
        if count(&self.calls).is_multiple_of(256) {
            interrupt::poll()
        } else {
            Ok(())
        }
    }

    /// Begins a call that may take only a few steps, and is never interrupted.
    pub fn renew_briefly(&self, steps: u32) {
        // No step that is left is one at which `check` looks for Ctrl-C.
        debug_assert!(steps < STEPS_PER_POLL);
        self.limit.store(steps, Relaxed);
        self.steps.store(0, Relaxed);
        self.take_abort();
    }

    /// Whether the call may go on.
    #[inline]
    pub fn step(&self) -> bool {
        let steps = count(&self.steps);
        if steps.is_multiple_of(STEPS_PER_CHECK)
            && let Err(abort) = self.check(steps)
        {
            *lock(&self.abort) = Some(abort);
            return false;
        }
        true
    }

    fn check(&self, steps: u32) -> Result<(), Abort> {
        // A clock that is exact to a few milliseconds is much cheaper to read.
        let now = Instant::now_without_cache_update().as_ticks();
        let pause = now
            .saturating_sub(self.looked.load(Relaxed))
            .min(Duration::from_millis(MAX_PAUSE_MS).as_ticks());
        let spent = if steps > STEPS_PER_CHECK {
            self.spent.load(Relaxed) + pause
        } else {
            0
        };
        self.looked.store(now, Relaxed);
        self.spent.store(spent, Relaxed);
        if steps > self.limit.load(Relaxed) {
            return Err(Abort::Steps);
        }
        if spent >= Duration::from_millis(MAX_TIME_MS).as_ticks() {
            return Err(Abort::Time);
        }
        if steps.is_multiple_of(STEPS_PER_POLL) && interrupt::poll().is_err() {
            return Err(Abort::Interrupted);
        }
        Ok(())
    }

    /// Why the call is being stopped, if it is.
    pub fn abort(&self) -> Option<Abort> {
        *lock(&self.abort)
    }

    /// Why the last call was stopped, if it was.
    pub fn take_abort(&self) -> Option<Abort> {
        lock(&self.abort).take()
    }
}
