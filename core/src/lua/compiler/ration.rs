//! How much may be compiled while somebody waits for a move.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// A thread begins no function once it has compiled for this long in a period. One function takes
/// at most about 50 ms, so nobody waits for a tenth of a second.
const ALLOWANCE: Duration = Duration::from_millis(25);
const PERIOD: Duration = Duration::from_secs(1);
/// Luau runs this many calls for each function that is compiled, so a short game compiles little.
const CALLS_PER_FUNCTION: u32 = 30;

thread_local! {
    /// When the period began, and how much of it has gone on compiling.
    static SPENT: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct CompileRation {
    calls_in_luau: Cell<u32>,
}

impl CompileRation {
    /// Runs `compile`, unless Luau is to answer this call instead.
    pub fn spend<T>(&self, compile: impl FnOnce() -> T) -> Option<T> {
        self.calls_in_luau
            .set(self.calls_in_luau.get().saturating_add(1));
        if self.calls_in_luau.get() <= CALLS_PER_FUNCTION {
            return None;
        }
        let now = Instant::now();
        let current = SPENT.get().filter(|&(began, _)| now - began < PERIOD);
        let (began, spent) = current.unwrap_or((now, Duration::ZERO));
        if spent >= ALLOWANCE {
            return None;
        }
        let compiled = compile();
        SPENT.set(Some((began, spent + now.elapsed())));
        self.calls_in_luau.set(0);
        Some(compiled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_granted(ration: &CompileRation) -> Option<u32> {
        (0..1000).find(|_| ration.spend(|| ()).is_some())
    }

    #[test]
    fn a_function_waits_for_some_calls_and_for_the_allowance() {
        let ration = CompileRation::default();
        assert_eq!(first_granted(&ration), Some(CALLS_PER_FUNCTION));
        // A period that begins in the future lasts however slowly this test runs.
        SPENT.set(Some((Instant::now() + 1000 * PERIOD, ALLOWANCE)));
        assert_eq!(first_granted(&ration), None);
        SPENT.set(Some((Instant::now() - PERIOD, ALLOWANCE)));
        assert_eq!(first_granted(&ration), Some(0));
    }
}
