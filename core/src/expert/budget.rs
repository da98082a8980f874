//! How long a training lasts: in games, on the clock, or in processor time.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::internal::parallel::threads_or_cores;
use crate::internal::text::short_number;
use crate::{Error, Result};

/// If no length is given, training takes this much processor time. So a busy machine takes longer,
/// and gives no weaker expert.
const DEFAULT_CPU_TIME: Duration = Duration::from_secs(60);
const MAX_SECONDS: f64 = 1e7;

/// How long a training lasts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Length {
    /// A minute of processor time, on all threads together.
    Usual,
    /// Seconds on the clock.
    Seconds(f64),
    Games(u64),
}

/// The settings of a training.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Training {
    pub length: Length,
    pub seed: u64,
    /// One for each core, if not given.
    pub threads: Option<usize>,
}

impl Training {
    pub fn new(
        seconds: Option<f64>,
        games: Option<u64>,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        threads_or_cores(threads)?;
        let length = match (seconds, games) {
            (None, None) => Length::Usual,
            (Some(seconds), None) => Length::Seconds(check_seconds(seconds)?),
            (None, Some(0)) => return Err(Error::usage("training needs at least one game")),
            (None, Some(games)) => Length::Games(games),
            (Some(_), Some(_)) => {
                return Err(Error::usage("give the seconds or the games, not both"));
            }
        };
        Ok(Self {
            length,
            seed,
            threads,
        })
    }
}

/// Checks a time limit that a user gave.
pub(crate) fn check_seconds(seconds: f64) -> Result<f64> {
    if seconds > 0.0 && seconds <= MAX_SECONDS {
        return Ok(seconds);
    }
    let seconds = short_number(seconds);
    Err(Error::usage(format!(
        "the seconds must be above 0 and at most {MAX_SECONDS}, not {seconds}"
    )))
}

/// The share of a training that is done.
pub(super) struct TrainingClock {
    length: Length,
    /// The share that was done before this run.
    head_start: f64,
    began: Instant,
    /// The processor time of the thread that leads the training.
    own_time: ThreadTime,
    /// That of the other threads.
    helpers_time: Duration,
}

impl TrainingClock {
    pub fn start(length: Length, head_start: f64) -> Self {
        Self {
            length,
            head_start,
            began: Instant::now(),
            own_time: ThreadTime::now(),
            helpers_time: Duration::ZERO,
        }
    }

    /// Counts the processor time of a job on another thread.
    pub fn add_helpers_time(&mut self, time: Duration) {
        self.helpers_time += time;
    }

    /// How many games this run may play in all.
    pub fn max_games(&self) -> u64 {
        match self.length {
            Length::Games(games) => games,
            _ => u64::MAX,
        }
    }

    /// From 0 to 1, after `games` in this run.
    pub fn progress(&self, games: u64) -> f64 {
        let share = match self.length {
            Length::Games(wanted) => games as f64 / wanted as f64,
            Length::Seconds(seconds) => self.began.elapsed().as_secs_f64() / seconds,
            Length::Usual => {
                (self.own_time.elapsed() + self.helpers_time).div_duration_f64(DEFAULT_CPU_TIME)
            }
        };
        (self.head_start + share).min(1.0)
    }

    /// When the jobs that begin now must give up their games.
    pub fn cutoff(&self) -> Cutoff {
        let left = 1.0 - self.progress(0);
        match self.length {
            Length::Games(_) => Cutoff::Never,
            Length::Seconds(seconds) => {
                Cutoff::At(Instant::now() + Duration::from_secs_f64(seconds * left))
            }
            Length::Usual => Cutoff::AfterCpuTime(DEFAULT_CPU_TIME.mul_f64(left)),
        }
    }
}

/// When a job must stop in the middle of a game, since one game may outlast the whole training.
#[derive(Clone, Copy)]
pub(super) enum Cutoff {
    Never,
    At(Instant),
    /// Once its thread has had this much processor time in one step of the training.
    AfterCpuTime(Duration),
}

impl Cutoff {
    /// `cpu_time` tells what the thread has had.
    pub fn has_passed(self, cpu_time: impl FnOnce() -> Duration) -> bool {
        match self {
            Self::Never => false,
            Self::At(deadline) => Instant::now() >= deadline,
            Self::AfterCpuTime(limit) => cpu_time() >= limit,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_length_counts_the_work_of_all_threads_and_no_waiting() {
        let mut clock = TrainingClock::start(Length::Usual, 0.25);
        let wait = Duration::from_millis(300);
        std::thread::sleep(wait);
        assert!(clock.progress(0) < 0.25 + 0.5 * wait.div_duration_f64(DEFAULT_CPU_TIME));
        clock.add_helpers_time(DEFAULT_CPU_TIME / 2);
        assert!((clock.progress(0) - 0.75).abs() < 0.01);
    }
}
