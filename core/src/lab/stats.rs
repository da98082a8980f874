//! 95% intervals and percentiles.

use std::collections::BTreeMap;

use serde::Serialize;

pub(super) const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    pub win_rate: f64,
    /// Wilson's.
    pub interval: [f64; 2],
}

impl Rate {
    pub fn new(wins: f64, games: u64) -> Self {
        if games == 0 {
            return Self {
                win_rate: 0.0,
                interval: [0.0, 1.0],
            };
        }
        let rate = wins / games as f64;
        let games = games as f64;
        let centre = rate + Z * Z / (2.0 * games);
        let scale = 1.0 + Z * Z / games;
        let reach = Z * (rate * (1.0 - rate) / games + Z * Z / (4.0 * games * games)).sqrt();
        Self {
            win_rate: rate,
            interval: [
                ((centre - reach) / scale).clamp(0.0, rate),
                ((centre + reach) / scale).clamp(rate, 1.0),
            ],
        }
    }

    pub(super) fn of_twelfths(wins: u64, games: u64) -> Self {
        Self::new(wins as f64 / super::outcome::WHOLE_WIN as f64, games)
    }

    /// Half the interval's width.
    pub fn margin(&self) -> f64 {
        (self.interval[1] - self.interval[0]) / 2.0
    }
}

/// A win, in the units in which a [`Mean`] sums fractions of one.
pub(super) const WHOLE: f64 = 1e6;

/// The mean of whole numbers, with the normal interval.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    count: u64,
    sum: i128,
    squares: i128,
}

impl Mean {
    pub fn add(&mut self, value: i64, times: u64) {
        self.count += times;
        self.sum += i128::from(value) * i128::from(times);
        self.squares += i128::from(value).pow(2) * i128::from(times);
    }

    pub fn value(&self) -> f64 {
        self.sum as f64 / self.count.max(1) as f64
    }

    pub fn interval(&self) -> [f64; 2] {
        let mean = self.value();
        let count = self.count as f64;
        let variance =
            (self.squares as f64 - mean * self.sum as f64).max(0.0) / (count - 1.0).max(1.0);
        let reach = Z * (variance / count.max(1.0)).sqrt();
        [mean - reach, mean + reach]
    }
}

/// How often each value came up.
pub(super) type Counts = BTreeMap<i64, u64>;

pub(super) fn merge_counts(total: &mut Counts, more: &Counts) {
    more.iter()
        .for_each(|(&value, count)| *total.entry(value).or_default() += count);
}

/// By nearest rank.
pub(super) fn percentile(counts: &Counts, percent: u64) -> i64 {
    let rank = (counts.values().sum::<u64>() * percent).div_ceil(100);
    let mut running = counts.iter().scan(0, |seen, (&value, count)| {
        *seen += count;
        Some((value, *seen))
    });
    running
        .find(|&(_, seen)| seen >= rank)
        .map_or(0, |(value, _)| value)
}

pub(super) fn add_each<T: std::ops::AddAssign + Copy>(total: &mut [T], more: &[T]) {
    total
        .iter_mut()
        .zip(more)
        .for_each(|(total, &more)| *total += more);
}
