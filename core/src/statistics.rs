//! Means, rates and percentiles. Every interval is a 95% confidence interval.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;

/// The standard normal quantile of a 95% interval.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// With fewer samples than this, the normal approximation gives too narrow an interval.
pub(crate) const MIN_SAMPLES: u64 = 30;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    pub win_rate: f64,
    pub interval: [f64; 2],
}

impl Rate {
    /// With the Wilson score interval.
    pub fn new(wins: f64, games: u64) -> Self {
        if games == 0 {
            return Self {
                win_rate: 0.0,
                interval: [0.0, 1.0],
            };
        }
        let games = games as f64;
        let rate = wins / games;
        let centre = rate + Z * Z / (2.0 * games);
        let half_width = Z * (rate * (1.0 - rate) / games + Z * Z / (4.0 * games * games)).sqrt();
        let scale = 1.0 + Z * Z / games;
        let low = ((centre - half_width) / scale).clamp(0.0, rate);
        let high = ((centre + half_width) / scale).clamp(rate, 1.0);
        Self {
            win_rate: rate,
            interval: [low, high],
        }
    }

    /// Half the interval's width.
    pub fn margin(&self) -> f64 {
        (self.interval[1] - self.interval[0]) / 2.0
    }
}

/// The mean of whole numbers, with the normal approximation's interval. Its sums are exact, so it
/// does not depend on the order of the values.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mean {
    count: u64,
    sum: i128,
    sum_of_squares: i128,
}

impl Mean {
    pub fn add(&mut self, value: i64) {
        self.add_many(value, 1);
    }

    pub fn add_many(&mut self, value: i64, times: u64) {
        self.count += times;
        self.sum += i128::from(value) * i128::from(times);
        self.sum_of_squares += i128::from(value).pow(2) * i128::from(times);
    }

    pub fn value(&self) -> f64 {
        self.sum as f64 / self.count.max(1) as f64
    }

    pub fn interval(&self) -> [f64; 2] {
        let mean = self.value();
        let count = self.count as f64;
        let squared_deviations = (self.sum_of_squares as f64 - mean * self.sum as f64).max(0.0);
        let variance = squared_deviations / (count - 1.0).max(1.0);
        let half_width = Z * (variance / count.max(1.0)).sqrt();
        [mean - half_width, mean + half_width]
    }
}

/// A [`Mean`] of fractions, which are rounded to millionths.
#[derive(Clone, Copy, Default)]
pub(crate) struct FixedPointMean(Mean);

impl FixedPointMean {
    const SCALE: f64 = 1e6;

    pub fn add(&mut self, value: f64) {
        self.0.add((value * Self::SCALE).round() as i64);
    }

    pub fn value(&self) -> f64 {
        self.0.value() / Self::SCALE
    }

    pub fn interval(&self) -> [f64; 2] {
        self.0.interval().map(|end| end / Self::SCALE)
    }
}

/// How often each value came up.
pub(crate) type Counts = BTreeMap<i64, u64>;

pub(crate) fn merge_counts(total: &mut Counts, more: &Counts) {
    for (&value, count) in more {
        *total.entry(value).or_default() += count;
    }
}

/// The percentile by the nearest-rank method, or 0 if there are no values.
pub(crate) fn percentile(counts: &Counts, percent: u64) -> i64 {
    let rank = (counts.values().sum::<u64>() * percent).div_ceil(100);
    let mut seen = 0;
    for (&value, count) in counts {
        seen += count;
        if seen >= rank {
            return value;
        }
    }
    0
}

/// Adds `more` to `total`, element by element.
pub(crate) fn add_each<T: AddAssign + Copy>(total: &mut [T], more: &[T]) {
    for (total, &more) in total.iter_mut().zip(more) {
        *total += more;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilsons_interval_has_its_textbook_value() {
        let [low, high] = Rate::new(8.0, 10).interval;
        assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
    }

    #[test]
    fn a_percentile_is_a_value_that_came_up() {
        let counts = Counts::from([(10, 5), (20, 4), (90, 1)]);
        assert_eq!(
            [50, 51, 90, 99].map(|percent| percentile(&counts, percent)),
            [10, 20, 20, 90]
        );
    }
}
