//! The Adam optimiser. It scales each weight's step, so one learning rate suits every rule set.

use multiversion::multiversion;

use super::weights::{Row, Weights, layer};

/// The decay of the first and of the second moment.
const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.995;
const EPSILON: f32 = 1e-3;
/// Added to every gradient. Without it, the moments of an unused feature would decay into
/// subnormal numbers, which are slow.
const GRADIENT_FLOOR: f32 = 1e-12;
/// The powers of β stop here, for the same reason.
const POWER_FLOOR: f32 = 1e-9;

pub(super) struct Adam {
    first_moments: Weights,
    second_moments: Weights,
    /// Each β to the power of the steps taken, for the bias correction.
    beta_1_power: f32,
    beta_2_power: f32,
    /// For each feature, whether its weights may learn at a lower rate.
    is_slow: Vec<bool>,
}

impl Adam {
    pub fn new(weights: &Weights, is_slow: Vec<bool>) -> Self {
        Self {
            first_moments: Weights::zeros_like(weights),
            second_moments: Weights::zeros_like(weights),
            beta_1_power: 1.0,
            beta_2_power: 1.0,
            is_slow,
        }
    }

    /// The slow features learn at `slow_share` of the learning rate.
    pub fn step(
        &mut self,
        weights: &mut Weights,
        gradient: &Weights,
        learning_rate: f32,
        slow_share: f32,
    ) {
        self.beta_1_power = (self.beta_1_power * BETA_1).max(POWER_FLOOR);
        self.beta_2_power = (self.beta_2_power * BETA_2).max(POWER_FLOOR);
        let corrected_rate =
            learning_rate * (1.0 - self.beta_2_power).sqrt() / (1.0 - self.beta_1_power);
        let rate_of = |&is_slow: &bool| corrected_rate * if is_slow { slow_share } else { 1.0 };
        let rows_of_all_banks = self.is_slow.iter().cycle().take(weights.rows.len());
        let rates: Vec<f32> = rows_of_all_banks.map(rate_of).collect();
        update(
            &mut weights.rows,
            &gradient.rows,
            &mut self.first_moments.rows,
            &mut self.second_moments.rows,
            &rates,
        );
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn update(
    weights: &mut [Row],
    gradient: &[Row],
    first_moments: &mut [Row],
    second_moments: &mut [Row],
    rates: &[f32],
) {
    for row in 0..weights.len() {
        let rate = rates[row];
        for half in 0..2 {
            let weights = &mut weights[row].0[half];
            let first = &mut first_moments[row].0[half];
            let second = &mut second_moments[row].0[half];
            let gradient = &gradient[row].0[half];

            let gradient = layer(|i| gradient[i] + GRADIENT_FLOOR);
            *first = layer(|i| BETA_1 * first[i] + (1.0 - BETA_1) * gradient[i]);
            *second = layer(|i| BETA_2 * second[i] + (1.0 - BETA_2) * gradient[i] * gradient[i]);
            *weights = layer(|i| weights[i] - rate * first[i] / (second[i].sqrt() + EPSILON));
        }
    }
}
