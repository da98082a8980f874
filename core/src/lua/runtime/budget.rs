//! The work that one call of a script may do.

use std::sync::Mutex;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::interrupt;
use crate::parallel::lock;

/// Calls, returns and turns of a loop. This limit is the same on every machine.
const MAX_STEPS: u32 = 1_000_000;
/// The backstop for few but heavy steps, such as joining huge strings.
const MAX_TIME: Duration = Duration::from_secs(1);
/// The most that one wait between two looks at the clock counts, so that a suspended process survives.
const MAX_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Steps,
    Time,
    Interrupted,
}

impl Abort {
    pub fn message(self) -> String {
        match self {
            Self::Steps => format!("the script ran for more than {MAX_STEPS} steps; is there an endless loop?"),
            Self::Time => "the script ran for more than a second; is there an endless loop?".into(),
            Self::Interrupted => "interrupted".into(),
        }
    }
}

/// Only the thread that holds the VM touches it, so plain loads and stores are enough.
#[derive(Default)]
pub struct Budget {
    steps: AtomicU32,
    calls: AtomicU32,
    clock: Mutex<Option<(Instant, Duration)>>,
    abort: Mutex<Option<Abort>>,
}

fn count(counter: &AtomicU32) -> u32 {
    let next = counter.load(Relaxed).wrapping_add(1);
    counter.store(next, Relaxed);
    next
}

impl Budget {
    /// Begins a call.
    pub fn renew(&self) -> crate::Result<()> {
        self.steps.store(0, Relaxed);
        if count(&self.calls).is_multiple_of(256) { interrupt::poll() } else { Ok(()) }
    }

    pub fn step(&self) -> Result<(), Abort> {
        let steps = count(&self.steps);
        if !steps.is_multiple_of(4) {
            return Ok(());
        }
        self.review(steps).inspect_err(|&abort| *lock(&self.abort) = Some(abort))
    }

    fn review(&self, steps: u32) -> Result<(), Abort> {
        let (now, mut clock) = (Instant::now(), lock(&self.clock));
        let (last, before) = clock.filter(|_| steps > 4).unwrap_or((now, Duration::ZERO));
        let spent = before + (now - last).min(MAX_PAUSE);
        *clock = Some((now, spent));
        match () {
            () if steps > MAX_STEPS => Err(Abort::Steps),
            () if spent >= MAX_TIME => Err(Abort::Time),
            () if steps.is_multiple_of(256) && interrupt::poll().is_err() => Err(Abort::Interrupted),
            () => Ok(()),
        }
    }

    pub fn is_aborted(&self) -> bool {
        lock(&self.abort).is_some()
    }

    /// Why the last call was stopped, if it was.
    pub fn take_abort(&self) -> Option<Abort> {
        lock(&self.abort).take()
    }
}
