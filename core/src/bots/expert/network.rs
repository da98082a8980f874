//! The network, its gradient, and Adam.
//!
//! Every player is scored by the same small tower, from their own inputs and the sum of the
//! others'. A softmax over those scores, and one for nobody, gives the chances. Sums are in a fixed
//! order and never fused, so every processor gets the same bits, whichever vector instructions it
//! has.

use multiversion::multiversion;

use crate::chance::Stream;
use crate::nouns::{Id, Seat, Set};

pub(super) const WIDTH: usize = 32;
/// So many hidden units pass their sum on as it is.
const LINEAR: usize = 2;
/// The slope of each hidden unit below zero.
const LEAKS: Layer = {
    let mut leaks = [0.02; WIDTH];
    leaks[0] = 1.0;
    leaks[LINEAR - 1] = 1.0;
    leaks
};
/// The rows with a meaning here: the towers' outputs, an input that is always 1, and a first guess
/// at strength.
const OUTPUT: usize = 0;
pub(super) const BIAS: usize = 1;
pub(super) const STRENGTH: usize = 2;

/// Each seat's share of the win. They sum to less than 1 where the game may reach the cap.
pub(crate) type Chances = [f32; Seat::LIMIT];
type Layer = [f32; WIDTH];

/// An input's weights in its own player's tower, and in the others'.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Row(pub [Layer; 2]);

/// One position: each seat's inputs that are not zero, as rows and values.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub by_seat: [&'a [(u32, f32)]; Seat::LIMIT],
    pub may_win: Set<Seat>,
    pub may_be_capped: bool,
}

/// Weights, or anything else of their shape.
#[derive(Clone, Debug)]
pub(crate) struct Network(pub(super) Vec<Row>);

impl Network {
    pub fn zeros(rows: usize) -> Self {
        Self(vec![Row::default(); rows])
    }

    pub fn rows(&self) -> usize {
        self.0.len()
    }

    /// One that knows only that the stronger player tends to win.
    pub fn new(rows: usize, seed: u64) -> Self {
        let mut network = Self::zeros(rows);
        let mut stream = Stream::new(seed);
        for (at, row) in network.0.iter_mut().enumerate() {
            let reach = if at == OUTPUT { 0.05 } else { 0.1 };
            let weights = row.0.iter_mut().flat_map(|layer| &mut layer[LINEAR..]);
            weights.for_each(|weight| *weight = reach * (2.0 * stream.fraction() as f32 - 1.0));
        }
        network.0[STRENGTH].0[0][0] = 1.5;
        network.0[OUTPUT].0[0][0] = 1.5;
        network.0[BIAS].0[0][1] = 1.0;
        network.0[OUTPUT].0[1][1] = -1.0;
        network
    }

    pub fn add(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(row, other)| add_to(row, other, 1.0));
    }

    pub fn chances(&self, sample: Sample) -> Chances {
        chances(&self.0, sample)
    }

    /// The same, while adding to `gradient` that of the cross-entropy with `target`.
    pub fn teach(&self, sample: Sample, target: Chances, gradient: &mut Self) -> Chances {
        teach(&self.0, sample, target, &mut gradient.0)
    }
}

// Plain loops, since an iterator's method that is not inlined would miss the vector instructions.

#[inline(always)]
fn add_to(sum: &mut Row, row: &Row, times: f32) {
    for (sum, weight) in sum
        .0
        .as_flattened_mut()
        .iter_mut()
        .zip(row.0.as_flattened())
    {
        *sum += times * weight;
    }
}

#[inline(always)]
fn each(unit: impl Fn(usize) -> f32) -> Layer {
    let mut layer = [0.0; WIDTH];
    for (at, value) in layer.iter_mut().enumerate() {
        *value = unit(at);
    }
    layer
}

#[inline(always)]
fn dot(a: &Layer, b: &Layer) -> f32 {
    let mut products = each(|at| a[at] * b[at]);
    for half in [WIDTH / 2, WIDTH / 4, WIDTH / 8] {
        for at in 0..half {
            products[at] += products[at + half];
        }
    }
    products[..WIDTH / 8].iter().sum()
}

/// The chances, and each tower's hidden layer.
#[inline(always)]
fn forward(
    rows: &[Row],
    Sample {
        by_seat,
        may_win,
        may_be_capped,
    }: Sample,
) -> (Chances, [Layer; Seat::LIMIT]) {
    let mut hidden = [[0.0; WIDTH]; Seat::LIMIT];
    let mut all = [0.0; WIDTH];
    for (inputs, hidden) in by_seat
        .iter()
        .zip(&mut hidden)
        .filter(|(inputs, _)| !inputs.is_empty())
    {
        let mut sum = Row::default();
        for &(row, value) in *inputs {
            add_to(&mut sum, &rows[row as usize], value);
        }
        *hidden = each(|at| sum.0[0][at] - sum.0[1][at]);
        all = each(|at| all[at] + sum.0[1][at]);
    }
    let mut scores = [0.0; Seat::LIMIT];
    let mut nobody = 0.0;
    let mut top = f32::MIN;
    for seat in may_win.iter().map(Seat::index) {
        let sum = each(|at| hidden[seat][at] + all[at]);
        hidden[seat] = each(|at| {
            if sum[at] > 0.0 {
                sum[at]
            } else {
                LEAKS[at] * sum[at]
            }
        });
        scores[seat] = dot(&hidden[seat], &rows[OUTPUT].0[0]);
        nobody = nobody + dot(&hidden[seat], &rows[OUTPUT].0[1]);
        top = top.max(scores[seat]);
    }
    let nobody = if may_be_capped { nobody } else { f32::MIN };
    let odds = |score: f32| libm::expf((score - top.max(nobody)).max(-30.0));
    for seat in may_win.iter().map(Seat::index) {
        scores[seat] = odds(scores[seat]);
    }
    let total = scores.iter().sum::<f32>() + odds(nobody);
    for odds in &mut scores {
        *odds /= total;
    }
    (scores, hidden)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn chances(rows: &[Row], sample: Sample<'_>) -> Chances {
    forward(rows, sample).0
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn teach(rows: &[Row], sample: Sample<'_>, target: Chances, gradient: &mut [Row]) -> Chances {
    let (chances, hidden) = forward(rows, sample);
    let [to_win, to_nobody] = &rows[OUTPUT].0;
    let nobody = sample
        .may_win
        .iter()
        .map(|seat| target[seat.index()] - chances[seat.index()])
        .sum::<f32>();
    let mut blame = [[0.0; WIDTH]; Seat::LIMIT];
    let mut all = [0.0; WIDTH];
    for seat in sample.may_win.iter().map(Seat::index) {
        let error = chances[seat] - target[seat];
        let hidden = &hidden[seat];
        add_to(
            &mut gradient[OUTPUT],
            &Row([
                each(|at| error * hidden[at]),
                each(|at| nobody * hidden[at]),
            ]),
            1.0,
        );
        let slope = each(|at| if hidden[at] > 0.0 { 1.0 } else { LEAKS[at] });
        blame[seat] = each(|at| slope[at] * (error * to_win[at] + nobody * to_nobody[at]));
        all = each(|at| all[at] + blame[seat][at]);
    }
    for (inputs, own) in sample.by_seat.iter().zip(blame) {
        let blame = Row([own, each(|at| all[at] - own[at])]);
        for &(row, value) in *inputs {
            add_to(&mut gradient[row as usize], &blame, value);
        }
    }
    chances
}

/// Adam, which needs no rate of its own for each rule set.
pub(crate) struct Optimiser {
    means: Network,
    squares: Network,
    /// How much of each running mean is still its starting zero.
    unfilled: [f32; 2],
}

const MEMORIES: [f32; 2] = [0.9, 0.995];

impl Optimiser {
    pub fn new(rows: usize) -> Self {
        Self {
            means: Network::zeros(rows),
            squares: Network::zeros(rows),
            unfilled: [1.0; 2],
        }
    }

    pub fn step(&mut self, network: &mut Network, gradient: &Network, rate: f32) {
        self.unfilled = [0, 1].map(|at| (self.unfilled[at] * MEMORIES[at]).max(1e-9));
        let rate = rate * (1.0 - self.unfilled[1]).sqrt() / (1.0 - self.unfilled[0]);
        adam(
            &mut network.0,
            &gradient.0,
            &mut self.means.0,
            &mut self.squares.0,
            rate,
        );
    }
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn adam(weights: &mut [Row], gradient: &[Row], means: &mut [Row], squares: &mut [Row], rate: f32) {
    for (((weights, gradient), means), squares) in
        weights.iter_mut().zip(gradient).zip(means).zip(squares)
    {
        for half in 0..2 {
            // Never quite zero, or the means of an idle input would sink into subnormal numbers,
            // which are slow.
            let slope = each(|at| gradient.0[half][at] + 1e-12);
            let mean = each(|at| MEMORIES[0] * means.0[half][at] + (1.0 - MEMORIES[0]) * slope[at]);
            let square = each(|at| {
                MEMORIES[1] * squares.0[half][at] + (1.0 - MEMORIES[1]) * slope[at] * slope[at]
            });
            weights.0[half] =
                each(|at| weights.0[half][at] - rate * mean[at] / (square[at].sqrt() + 1e-3));
            means.0[half] = mean;
            squares.0[half] = square;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gradient_is_the_slope_of_the_loss() {
        let by_seat = [
            &[(1, 1.0), (2, 0.4), (3, -2.0)][..],
            &[(1, 1.0), (2, 0.9), (4, 3.0)],
            &[(3, 1.5)],
            &[],
        ];
        let sample = Sample {
            by_seat,
            may_win: Set::first(2),
            may_be_capped: true,
        };
        let target = [0.2, 0.5, 0.0, 0.0];
        let network = Network::new(5, 1);
        let mut gradient = Network::zeros(5);
        network.teach(sample, target, &mut gradient);
        for (row, half, unit) in
            (0..5).flat_map(|row| [(row, 0, 0), (row, 1, 1), (row, 0, 7), (row, 1, 20)])
        {
            let loss = |change: f32| {
                let mut changed = network.clone();
                changed.0[row].0[half][unit] += change;
                let [a, b, ..] = changed.chances(sample);
                -(0.2 * a.ln() + 0.5 * b.ln() + 0.3 * (1.0 - a - b).ln())
            };
            let slope = (loss(0.004) - loss(-0.004)) / 0.008;
            let given = gradient.0[row].0[half][unit];
            assert!(
                (slope - given).abs() < 0.002 + 0.01 * slope.abs(),
                "{row} {half} {unit}: {slope} and {given}"
            );
        }
    }
}
