//! A limit on the rate of requests: the leaky bucket as a queue.
//!
//! A burst passes at once. After that, requests are slowed to the steady rate, so a program that waits
//! for each answer is never refused. Only a flood overflows the queue.

use std::time::{Duration, Instant};

pub const REQUESTS_A_SECOND: u32 = 200;
const BURST: u32 = 1000;
const QUEUE: u32 = 20;
const INTERVAL: Duration = Duration::from_micros(1_000_000 / REQUESTS_A_SECOND as u64);

#[derive(Clone, Copy, Default)]
pub struct LeakyBucket {
    /// When the requests so far will have drained.
    empty_at: Option<Instant>,
}

impl LeakyBucket {
    /// How long a request that comes `now` must wait, unless it is refused.
    pub fn admit(&mut self, now: Instant) -> Option<Duration> {
        let empty_at = self.empty_at.map_or(now, |at| at.max(now)) + INTERVAL;
        let wait = (empty_at - now).saturating_sub(BURST * INTERVAL);
        if wait > QUEUE * INTERVAL {
            return None;
        }
        self.empty_at = Some(empty_at);
        Some(wait)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_passes_then_waits_and_is_then_refused() {
        let mut bucket = LeakyBucket::default();
        let now = Instant::now();
        let waits = Vec::from_iter((0..2000).map_while(|_| bucket.admit(now)));
        assert_eq!(waits.len(), 1020);
        assert_eq!(waits.iter().filter(|wait| wait.is_zero()).count(), 1000);
        let later = now + Duration::from_secs(1);
        assert_eq!(bucket.admit(later), Some(Duration::ZERO));
    }

    #[test]
    fn a_client_that_waits_for_each_answer_is_slowed_and_never_refused() {
        let mut bucket = LeakyBucket::default();
        let start = Instant::now();
        let mut now = start;
        for _ in 0..3000 {
            now += bucket.admit(now).unwrap();
        }
        assert_eq!(now - start, Duration::from_secs(10));
    }
}
