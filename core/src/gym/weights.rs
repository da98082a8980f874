//! How likely each setup is to be drawn for a game.

use std::sync::Arc;

use crate::internal::chance::Stream;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) enum SetupWeights {
    /// This many setups, all equally likely.
    Equal(usize),
    /// For each setup, the probability of it or an earlier one.
    Cumulative(Arc<[f64]>),
}

impl SetupWeights {
    /// Only the ratios of the `weights` count. Equal ones draw the games that no weights do.
    pub fn new(weights: &[f64], setups: usize) -> Result<Self> {
        if weights.len() != setups {
            return Err(Error::usage(format!(
                "there must be one weight for each of the {setups} setups, not {}",
                weights.len()
            )));
        }
        for (setup, weight) in weights.iter().enumerate() {
            if !(weight.is_finite() && *weight >= 0.0) {
                return Err(Error::usage(format!(
                    "a weight is a number from 0 up, but that of setup {setup} is {weight}"
                )));
            }
        }
        let greatest = weights.iter().copied().fold(0.0, f64::max);
        if greatest == 0.0 {
            return Err(Error::usage("at least one weight must be above 0"));
        }
        if weights.iter().all(|&weight| weight == greatest) {
            return Ok(Self::Equal(setups));
        }

        // Dividing by the greatest keeps the total finite.
        let mut total = 0.0;
        let mut running_totals = Vec::new();
        for weight in weights {
            total += weight / greatest;
            running_totals.push(total);
        }
        let probabilities = running_totals.iter().map(|running| running / total);
        Ok(Self::Cumulative(probabilities.collect()))
    }

    /// The index of a setup, by inverse transform sampling.
    pub fn draw(&self, mut stream: Stream) -> usize {
        match self {
            Self::Equal(setups) => stream.below(*setups),
            Self::Cumulative(bounds) => {
                let fraction = stream.fraction();
                bounds.partition_point(|&bound| bound <= fraction)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(weights: &[f64]) -> Vec<u32> {
        let drawn = SetupWeights::new(weights, weights.len()).unwrap();
        let mut counts = vec![0; weights.len()];
        for key in 0..8000 {
            counts[drawn.draw(Stream::new(key))] += 1;
        }
        counts
    }

    #[test]
    fn setups_are_drawn_in_proportion_and_never_at_weight_zero() {
        for scale in [1.0, 5e307, 1e-320] {
            let counts = counts(&[0.0, scale, 0.0, 3.0 * scale, 0.0]);
            assert_eq!([counts[0], counts[2], counts[4]], [0; 3]);
            assert!(counts[1].abs_diff(2000) < 120, "{counts:?}");
        }
    }

    #[test]
    fn weights_that_cannot_be_drawn_from_are_refused() {
        let wrong: [&[f64]; 5] = [
            &[1.0],
            &[0.0, 0.0],
            &[1.0, -1.0],
            &[1.0, f64::NAN],
            &[1.0, f64::INFINITY],
        ];
        for weights in wrong {
            assert!(SetupWeights::new(weights, 2).is_err(), "{weights:?}");
        }
    }
}
