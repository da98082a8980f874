//! Means, rates and percentiles. Every interval is a 95% confidence interval.

use std::collections::BTreeMap;
use std::ops::{AddAssign, RangeInclusive};

use distrs::{Normal, StudentsT};
use serde::{Deserialize, Serialize, Serializer};

/// The standard normal quantile of a 95% interval.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// With fewer samples than this, the normal approximation gives too narrow an interval.
pub(crate) const MIN_SAMPLES: u64 = 30;

/// The interval of a mean of one value, which says nothing of its spread.
const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// Whether there was enough data for an interval.
pub fn is_bounded(interval: [f64; 2]) -> bool {
    interval.iter().all(|end| end.is_finite())
}

/// For serde: an interval that is not bounded is written as null.
pub(crate) fn null_if_unbounded<S: Serializer>(
    interval: &[f64; 2],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    is_bounded(*interval)
        .then_some(interval)
        .serialize(serializer)
}

/// The part of a bounded interval that lies among the `possible` values.
pub(crate) fn within(interval: [f64; 2], possible: RangeInclusive<f64>) -> [f64; 2] {
    if !is_bounded(interval) {
        return interval;
    }
    interval.map(|end| end.clamp(*possible.start(), *possible.end()))
}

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
        Self::of_sample(wins / games as f64, games as f64)
    }

    /// The Wilson score interval for a sample of `games`, which may be an effective size.
    fn of_sample(rate: f64, games: f64) -> Self {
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

/// The interval of the highest win rate less the lowest, among rivals in the same `games`.
///
/// Each pair has the Agresti–Min interval of its difference. Bonferroni's correction makes those
/// hold all at once, and so bound the widest difference too.
pub(crate) fn widest_gap_interval(win_rates: &[f64], games: u64) -> [f64; 2] {
    let pairs = win_rates.len() * (win_rates.len() - 1) / 2;
    let z = Normal::ppf(1.0 - 0.025 / pairs as f64, 0.0, 1.0);
    let games = games as f64;
    let size = games + 2.0;
    let mut bounds = [0.0, 0.0];
    for (index, first) in win_rates.iter().enumerate() {
        for second in &win_rates[..index] {
            let gap = (first - second).abs();
            let adjusted_gap = gap * games / size;
            let either_wins = ((first + second) * games + 1.0) / size;
            let half_width = z * ((either_wins - adjusted_gap.powi(2)) / size).sqrt();
            bounds[0] = f64::max(bounds[0], adjusted_gap - half_width);
            bounds[1] = f64::max(bounds[1], gap.max(adjusted_gap + half_width));
        }
    }
    within(bounds, 0.0..=1.0)
}

/// A win rate over clusters of games that are not independent, such as the games of one deal.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct ClusteredRate {
    wins: Mean,
    games: Mean,
    /// Of each cluster's wins and games.
    sum_of_products: u64,
}

impl ClusteredRate {
    /// `wins` is in whole parts of a win.
    pub fn add(&mut self, wins: u64, games: u64) {
        if games > 0 {
            self.wins.add(wins as i64);
            self.games.add(games as i64);
            self.sum_of_products += wins * games;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.wins.merge(&other.wins);
        self.games.merge(&other.games);
        self.sum_of_products += other.sum_of_products;
    }

    /// With Wilson's interval for the effective sample size (Kish). That is the number of
    /// independent games which would vary as the ratio estimator does.
    pub fn rate(&self, parts_per_win: u64) -> Rate {
        let parts = parts_per_win as f64;
        let clusters = self.games.count;
        let games = self.games.sum as f64;
        if clusters == 0 {
            return Rate::new(0.0, 0);
        }
        let rate = self.wins.sum as f64 / parts / games;
        let squared_residuals = self.wins.sum_of_squares as f64 / parts.powi(2)
            - 2.0 * rate * self.sum_of_products as f64 / parts
            + rate.powi(2) * self.games.sum_of_squares as f64;
        // If the variance cannot be trusted, each cluster counts as one game.
        let mut size = clusters as f64;
        if clusters >= MIN_SAMPLES && squared_residuals > 0.0 {
            let variance = squared_residuals / games.powi(2);
            size = (rate * (1.0 - rate) / variance).clamp(size, games);
        }
        Rate::of_sample(rate, size)
    }
}

/// The mean of whole numbers, with Student's t interval. Its sums are exact, so it does not depend
/// on the order of the values.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.sum_of_squares += other.sum_of_squares;
    }

    pub fn value(&self) -> f64 {
        self.sum as f64 / self.count.max(1) as f64
    }

    /// It is unbounded for fewer than two values.
    pub fn interval(&self) -> [f64; 2] {
        if self.count < 2 {
            return UNBOUNDED;
        }
        let mean = self.value();
        let count = self.count as f64;
        let squared_deviations = (self.sum_of_squares as f64 - mean * self.sum as f64).max(0.0);
        let variance = squared_deviations / (count - 1.0);
        let half_width = StudentsT::ppf(0.975, count - 1.0) * (variance / count).sqrt();
        [mean - half_width, mean + half_width]
    }
}

/// A [`Mean`] of fractions, which are rounded to millionths.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct FixedPointMean(Mean);

impl FixedPointMean {
    const SCALE: f64 = 1e6;

    pub fn add(&mut self, value: f64) {
        self.0.add((value * Self::SCALE).round() as i64);
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.merge(&other.0);
    }

    pub fn value(&self) -> f64 {
        self.0.value() / Self::SCALE
    }

    /// The interval of a mean over deals, which had `games` in all. By the rule of three, an event
    /// that never came in n games may still have a probability of 3/n. So the interval reaches at
    /// least that far, even if every deal went alike.
    pub fn interval_over_games(&self, games: u64) -> [f64; 2] {
        let value = self.value();
        let half_width = (self.interval()[1] - value).max(3.0 / games as f64);
        [value - half_width, value + half_width]
    }

    pub fn interval(&self) -> [f64; 2] {
        self.0.interval().map(|end| end / Self::SCALE)
    }
}

/// The interval of the mean of some `shares` from 0 to 1, which are independent of each other and
/// come from `games` in all. Of fewer than two, it is 0 to 1.
pub fn interval_of_shares(shares: &[f64], games: u64) -> [f64; 2] {
    let mut mean = FixedPointMean::default();
    for &share in shares {
        mean.add(share);
    }
    mean.interval_over_games(games)
        .map(|end| end.clamp(0.0, 1.0))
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
    fn a_mean_has_students_interval_and_none_for_one_value() {
        // Each sample has a standard error of 1, so the half-width is the tables' quantile.
        for (values, quantile) in [(&[-1, 1][..], 12.7062), (&[-3, 3].repeat(5)[..], 2.2622)] {
            let mut mean = Mean::default();
            for &value in values {
                mean.add(value);
            }
            assert!(
                (mean.interval()[1] - quantile).abs() < 1e-3,
                "{:?}",
                mean.interval()
            );
        }
        let mut one = Mean::default();
        one.add(7);
        assert!(!is_bounded(one.interval()));

        let mut many = Mean::default();
        many.add_many(-1_000_000, 500_000_000_000);
        many.add_many(1_000_000, 500_000_000_000);
        assert!(
            (many.interval()[1] - Z).abs() < 1e-4,
            "{:?}",
            many.interval()
        );
    }

    #[test]
    fn games_that_go_alike_count_as_one_and_others_as_themselves() {
        let mut alike = ClusteredRate::default();
        let mut independent = ClusteredRate::default();
        for cluster in 0..400 {
            alike.add(2 * (cluster % 2), 2);
            independent.add([0, 1, 1, 2][cluster as usize % 4], 2);
        }
        assert_eq!(alike.rate(1).interval, Rate::new(200.0, 400).interval);
        assert_eq!(independent.rate(1).interval, Rate::new(400.0, 800).interval);
    }

    #[test]
    fn a_gaps_interval_holds_zero_between_equals_and_stays_possible() {
        let [low, high] = widest_gap_interval(&[0.505, 0.495], 10_000);
        assert!(low == 0.0 && (high - 0.0296).abs() < 1e-3, "{high}");
        assert!(widest_gap_interval(&[0.4, 0.3, 0.3], 10_000)[0] > 0.07);
        assert_eq!(widest_gap_interval(&[1.0, 0.0], 12)[1], 1.0);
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
