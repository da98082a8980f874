//! The network's weights, with its forward and backward pass.
//!
//! The network has one hidden layer, and all players share its weights. A player's hidden layer is
//! a weighted sum of their own features plus a weighted sum of the other players' features, through
//! a leaky ReLU. Two outputs read that layer: the player's logit for winning, and their part of the
//! logit that nobody wins. A softmax over all the logits gives the chances. The layer is made of
//! banks of 32 units, so that its loops have a fixed length however wide it is.
//!
//! Sums are taken in a fixed order and are never fused, so every processor gets the same bits,
//! whichever vector instructions it has. The loops are plain `for` loops, because an iterator
//! method that is not inlined would be compiled without those instructions.

use std::ops::Range;

use arrayvec::ArrayVec;
use multiversion::multiversion;

use crate::internal::chance::Stream;
use crate::internal::eval::Prediction;
use crate::internal::nouns::{Id, Seat, Set};

/// The number of hidden units in a bank.
pub(super) const WIDTH: usize = 32;
pub(super) const MAX_BANKS: usize = 4;
/// A bank's first units are linear. They carry the initial guess; see [`Weights::initial`].
const LINEAR_UNITS: usize = 2;
const STRENGTH_UNIT: usize = 0;
const NOBODY_UNIT: usize = 1;
/// The slope of each hidden unit below zero.
const NEGATIVE_SLOPES: Layer = {
    let mut slopes = [0.02; WIDTH];
    slopes[STRENGTH_UNIT] = 1.0;
    slopes[NOBODY_UNIT] = 1.0;
    slopes
};

/// Row 0 belongs to no feature: it holds the weights of the two outputs.
const OUTPUT_ROW: usize = 0;
/// The feature that is always 1.
pub(super) const BIAS_ROW: usize = 1;
/// The feature that is a rough measure of a player's strength.
pub(super) const STRENGTH_ROW: usize = 2;

/// A feature's row has its weights in its own player's hidden layer, and in the other players'.
const OWN: usize = 0;
const OTHERS: usize = 1;
/// The output row has the weights for the player's win, and for nobody's.
const WIN: usize = 0;
const NOBODY: usize = 1;

/// In the softmax, no logit counts as further than this below the highest. That keeps the chances
/// clear of subnormal numbers, which are slow.
const MAX_LOGIT_GAP: f32 = 30.0;
/// One number for each hidden unit of a bank.
type Layer = [f32; WIDTH];
/// One bank of the hidden layer, for each seat.
type SeatLayers = [Layer; Seat::LIMIT];

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Row(pub [Layer; 2]);

/// The network's input for one position.
#[derive(Clone, Copy)]
pub(super) struct Features<'a> {
    /// Each seat's sparse features, as pairs of a row and a value.
    pub by_seat: [&'a [(u32, f32)]; Seat::LIMIT],
    /// The seats that can still win.
    pub contenders: Set<Seat>,
    /// Whether the game can end at the cap, with no winner.
    pub may_be_capped: bool,
}

/// The weights. A gradient and Adam's moments have the same shape, and use this type too.
#[derive(Clone, Debug)]
pub(super) struct Weights {
    /// One bank after another, each with a row for each feature.
    pub rows: Vec<Row>,
    pub features: usize,
}

impl Weights {
    pub fn zeros(features: usize, banks: usize) -> Self {
        Self {
            rows: vec![Row::default(); features * banks],
            features,
        }
    }

    pub fn zeros_like(other: &Self) -> Self {
        Self::zeros(other.features, other.banks())
    }

    pub fn banks(&self) -> usize {
        self.rows.len() / self.features
    }

    /// Small random weights, with a first guess in the linear units: the stronger player tends to
    /// win, and somebody usually does. The rows of `rare_features` begin at 0, so that a feature
    /// which training has not met changes nothing.
    pub fn initial(features: usize, banks: usize, rare_features: Range<usize>, seed: u64) -> Self {
        let mut weights = Self::zeros(features, banks);
        let mut stream = Stream::new(seed);
        for (index, row) in weights.rows.iter_mut().enumerate() {
            let scale = match index % features {
                OUTPUT_ROW => 0.05,
                feature if rare_features.contains(&feature) => 0.0,
                _ => 0.1,
            };
            for weight in row
                .0
                .iter_mut()
                .flat_map(|layer| &mut layer[LINEAR_UNITS..])
            {
                *weight = scale * (2.0 * stream.fraction() as f32 - 1.0);
            }
        }
        weights.guess_strength(STRENGTH_ROW, 1.0);
        weights.rows[OUTPUT_ROW].0[WIN][STRENGTH_UNIT] = 1.5;
        weights.rows[BIAS_ROW].0[OWN][NOBODY_UNIT] = 1.0;
        weights.rows[OUTPUT_ROW].0[NOBODY][NOBODY_UNIT] = -1.0;
        weights
    }

    /// Makes the first guess count this feature `share` times as much as the strength.
    pub fn guess_strength(&mut self, feature: usize, share: f32) {
        self.rows[feature].0[OWN][STRENGTH_UNIT] = 1.5 * share;
    }

    /// Makes it predict just what `smaller` does, whose features and banks are the first of its own.
    pub fn take_over(&mut self, smaller: &Self) {
        let mut old_banks = smaller.rows.chunks(smaller.features);
        for bank in self.rows.chunks_mut(self.features) {
            match old_banks.next() {
                Some(old) => {
                    bank.fill(Row::default());
                    bank[..old.len()].copy_from_slice(old);
                }
                None => bank[OUTPUT_ROW] = Row::default(),
            }
        }
    }

    /// Moves each weight this share of the way to its value in `other`.
    pub fn blend(&mut self, other: &Self, share: f32) {
        for (row, other) in self.rows.iter_mut().zip(&other.rows) {
            let own = *row;
            add_scaled(row, &own, -share);
            add_scaled(row, other, share);
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (row, other) in self.rows.iter_mut().zip(&other.rows) {
            add_scaled(row, other, 1.0);
        }
    }

    pub fn forward(&self, features: Features) -> Prediction {
        predict(self, features)
    }

    /// Adds to `gradient` the gradient of the cross-entropy between `target` and the prediction.
    /// Returns the prediction.
    pub fn backward(
        &self,
        features: Features,
        target: Prediction,
        gradient: &mut Self,
    ) -> Prediction {
        backpropagate(self, features, target, &mut gradient.rows)
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Row, row: &Row, scale: f32) {
    for (sum, weight) in sum
        .0
        .as_flattened_mut()
        .iter_mut()
        .zip(row.0.as_flattened())
    {
        *sum += scale * weight;
    }
}

/// A layer whose unit `i` is `value_of(i)`.
#[inline(always)]
pub(super) fn layer(value_of: impl Fn(usize) -> f32) -> Layer {
    let mut layer = [0.0; WIDTH];
    for (unit, value) in layer.iter_mut().enumerate() {
        *value = value_of(unit);
    }
    layer
}

/// The dot product by pairwise summation, which the compiler can vectorise without reordering.
#[inline(always)]
fn dot(a: &Layer, b: &Layer) -> f32 {
    let mut products = layer(|i| a[i] * b[i]);
    for half in [WIDTH / 2, WIDTH / 4, WIDTH / 8] {
        for i in 0..half {
            products[i] += products[i + half];
        }
    }
    products[..WIDTH / 8].iter().sum()
}

/// The outputs before the softmax.
#[derive(Default)]
struct Logits {
    by_seat: [f32; Seat::LIMIT],
    nobody: f32,
}

/// Adds one bank's part to `logits`. Returns that bank of each contender's hidden layer.
#[inline(always)]
fn forward_bank(rows: &[Row], features: Features, logits: &mut Logits) -> SeatLayers {
    // Each player needs the sum over the others. That is the sum over everyone, which is taken
    // once, less the player's own part.
    let mut hidden = [[0.0; WIDTH]; Seat::LIMIT];
    let mut from_everyone = [0.0; WIDTH];
    for (entries, hidden) in features.by_seat.iter().zip(&mut hidden) {
        if entries.is_empty() {
            continue;
        }
        let mut sum = Row::default();
        for &(row, value) in *entries {
            add_scaled(&mut sum, &rows[row as usize], value);
        }
        *hidden = layer(|i| sum.0[OWN][i] - sum.0[OTHERS][i]);
        from_everyone = layer(|i| from_everyone[i] + sum.0[OTHERS][i]);
    }

    let outputs = &rows[OUTPUT_ROW].0;
    for seat in features.contenders.iter().map(Seat::index) {
        let sum = layer(|i| hidden[seat][i] + from_everyone[i]);
        hidden[seat] = layer(|i| {
            if sum[i] > 0.0 {
                sum[i]
            } else {
                NEGATIVE_SLOPES[i] * sum[i]
            }
        });
        logits.by_seat[seat] += dot(&hidden[seat], &outputs[WIN]);
        logits.nobody += dot(&hidden[seat], &outputs[NOBODY]);
    }
    hidden
}

#[inline(always)]
fn softmax(logits: &Logits, features: Features) -> Prediction {
    let nobody_logit = if features.may_be_capped {
        logits.nobody
    } else {
        f32::MIN
    };
    // The highest logit is subtracted, so that nothing overflows.
    let mut highest = nobody_logit;
    for seat in features.contenders.iter().map(Seat::index) {
        highest = highest.max(logits.by_seat[seat]);
    }
    let exp = |logit: f32| libm::expf((logit - highest).max(-MAX_LOGIT_GAP));
    let mut prediction = [0.0; Seat::LIMIT];
    for seat in features.contenders.iter().map(Seat::index) {
        prediction[seat] = exp(logits.by_seat[seat]);
    }
    let total = prediction.iter().sum::<f32>() + exp(nobody_logit);
    for chance in &mut prediction {
        *chance /= total;
    }
    prediction
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn predict(weights: &Weights, features: Features<'_>) -> Prediction {
    let mut logits = Logits::default();
    for bank in weights.rows.chunks(weights.features) {
        forward_bank(bank, features, &mut logits);
    }
    softmax(&logits, features)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn backpropagate(
    weights: &Weights,
    features: Features<'_>,
    target: Prediction,
    gradient: &mut [Row],
) -> Prediction {
    let mut logits = Logits::default();
    let mut hidden = ArrayVec::<SeatLayers, MAX_BANKS>::new();
    for bank in weights.rows.chunks(weights.features) {
        hidden.push(forward_bank(bank, features, &mut logits));
    }
    let prediction = softmax(&logits, features);
    let banks = weights.rows.chunks(weights.features).zip(&hidden);
    for ((bank, hidden), gradient) in banks.zip(gradient.chunks_mut(weights.features)) {
        backward_bank(bank, features, hidden, prediction, target, gradient);
    }
    prediction
}

#[inline(always)]
fn backward_bank(
    rows: &[Row],
    features: Features,
    hidden: &SeatLayers,
    prediction: Prediction,
    target: Prediction,
    gradient: &mut [Row],
) {
    let outputs = &rows[OUTPUT_ROW].0;
    let contenders = features.contenders.iter().map(Seat::index);

    // The gradient at a logit is its prediction less its target. Nobody's chance is 1 less the
    // contenders' chances, so its error is the sum of theirs with the sign turned.
    let nobody_error: f32 = contenders
        .clone()
        .map(|seat| target[seat] - prediction[seat])
        .sum();
    let mut deltas = [[0.0; WIDTH]; Seat::LIMIT];
    let mut delta_sum = [0.0; WIDTH];
    for seat in contenders {
        let error = prediction[seat] - target[seat];
        let hidden = &hidden[seat];
        let output_gradient = Row([
            layer(|i| error * hidden[i]),
            layer(|i| nobody_error * hidden[i]),
        ]);
        add_scaled(&mut gradient[OUTPUT_ROW], &output_gradient, 1.0);

        let slopes = layer(|i| {
            if hidden[i] > 0.0 {
                1.0
            } else {
                NEGATIVE_SLOPES[i]
            }
        });
        deltas[seat] =
            layer(|i| slopes[i] * (error * outputs[WIN][i] + nobody_error * outputs[NOBODY][i]));
        delta_sum = layer(|i| delta_sum[i] + deltas[seat][i]);
    }

    for (entries, own_delta) in features.by_seat.iter().zip(deltas) {
        let others_delta = layer(|i| delta_sum[i] - own_delta[i]);
        let delta = Row([own_delta, others_delta]);
        for &(row, value) in *entries {
            add_scaled(&mut gradient[row as usize], &delta, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let features = Features {
            by_seat: [
                &[(1, 1.0), (2, 0.4), (3, -2.0)],
                &[(1, 1.0), (2, 0.9), (4, 3.0)],
                &[(3, 1.5)],
                &[],
            ],
            contenders: Set::first(2),
            may_be_capped: true,
        };
        let weights = Weights::initial(5, 2, 0..0, 1);
        let mut gradient = Weights::zeros(5, 2);
        weights.backward(features, [0.2, 0.5, 0.0, 0.0], &mut gradient);
        for (row, half, unit) in
            (0..10).flat_map(|row| [(row, 0, 0), (row, 1, 1), (row, 0, 7), (row, 1, 20)])
        {
            let loss = |change: f32| {
                let mut changed = weights.clone();
                changed.rows[row].0[half][unit] += change;
                let [a, b, ..] = changed.forward(features);
                -(0.2 * a.ln() + 0.5 * b.ln() + 0.3 * (1.0 - a - b).ln())
            };
            let slope = (loss(0.004) - loss(-0.004)) / 0.008;
            let given = gradient.rows[row].0[half][unit];
            assert!(
                (slope - given).abs() < 0.002 + 0.01 * slope.abs(),
                "{row} {half} {unit}: {slope} and {given}"
            );
        }
    }
}
