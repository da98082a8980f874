//! Solving a small simultaneous game by regret matching+.
//!
//! Later iterations count more, in the regrets and in the average (linear weighting). So the large
//! regrets of the first guesses do not drown the small gap between two near bids.
//!
//! For two players whose chances add up to 1, the average strategies approach a Nash equilibrium.
//! For more players no method promises that, and they are only strategies with little regret.

use super::Prediction;
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::nouns::{Id, Seat};

/// For each seat, the index of one of its answers.
pub(super) type AnswerIndices = [usize; Seat::LIMIT];
/// For each seat, the probability of each of its answers.
pub(super) type Strategies = [Vec<f32>; Seat::LIMIT];

/// With three players or more, an iteration costs new payoffs, so there are this many times fewer.
const SAMPLING_DIVISOR: u32 = 3;

/// One player's learner.
struct RegretMatcher {
    regrets: Vec<f32>,
    strategy: Vec<f32>,
    weighted_sum: Vec<f32>,
}

impl RegretMatcher {
    fn new(answers: usize) -> Self {
        Self {
            regrets: vec![0.0; answers],
            strategy: vec![1.0 / answers as f32; answers],
            weighted_sum: vec![0.0; answers],
        }
    }

    /// `utilities` are what each answer would have earned in this iteration.
    fn update(&mut self, utilities: &[f32], iteration: u32) {
        let earned = dot(&self.strategy, utilities);
        for (regret, utility) in self.regrets.iter_mut().zip(utilities) {
            *regret = (*regret + iteration as f32 * (utility - earned)).max(0.0);
        }
        let total: f32 = self.regrets.iter().sum();
        if total > 0.0 {
            for (probability, regret) in self.strategy.iter_mut().zip(&self.regrets) {
                *probability = regret / total;
            }
        }
        let weight = (iteration * iteration) as f32;
        for (sum, probability) in self.weighted_sum.iter_mut().zip(&self.strategy) {
            *sum += weight * probability;
        }
    }

    fn average(self) -> Vec<f32> {
        let total: f32 = self.weighted_sum.iter().sum();
        if total == 0.0 {
            return self.strategy;
        }
        self.weighted_sum.iter().map(|sum| sum / total).collect()
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The index at `quantile` of a distribution, which is from 0 to 1.
pub(super) fn index_at(probabilities: impl Iterator<Item = f32>, quantile: f32) -> usize {
    let mut remaining = quantile;
    let mut chosen = 0;
    for (index, probability) in probabilities.enumerate() {
        if probability > 0.0 && remaining >= 0.0 {
            chosen = index;
        }
        remaining -= probability;
    }
    chosen
}

/// `answers` is how many answers each seat has. A seat that is out of the game has one. The result
/// depends on nothing but the payoffs.
pub(super) fn solve(
    answers: [usize; Seat::LIMIT],
    iterations: u32,
    payoff: impl FnMut(AnswerIndices) -> Result<Prediction>,
) -> Result<Strategies> {
    let mut matchers = answers.map(RegretMatcher::new);
    let players: Vec<usize> = (0..Seat::LIMIT).filter(|&seat| answers[seat] > 1).collect();
    match players[..] {
        [first, second] => solve_matrix(&mut matchers, [first, second], iterations, payoff)?,
        _ => solve_by_sampling(
            &mut matchers,
            &players,
            iterations / SAMPLING_DIVISOR,
            payoff,
        )?,
    }
    Ok(matchers.map(RegretMatcher::average))
}

/// Each of two players in turn meets the whole strategy of the other.
fn solve_matrix(
    matchers: &mut [RegretMatcher; Seat::LIMIT],
    players: [usize; 2],
    iterations: u32,
    mut payoff: impl FnMut(AnswerIndices) -> Result<Prediction>,
) -> Result<()> {
    let [first, second] = players;
    let [rows, columns] = players.map(|seat| matchers[seat].strategy.len());
    // Each player's matrix has a row for each of their own answers.
    let mut first_matrix = vec![0.0; rows * columns];
    let mut second_matrix = vec![0.0; rows * columns];
    let mut indices = AnswerIndices::default();
    for row in 0..rows {
        for column in 0..columns {
            indices[first] = row;
            indices[second] = column;
            let values = payoff(indices)?;
            first_matrix[row * columns + column] = values[first];
            second_matrix[column * rows + row] = values[second];
        }
    }

    let mut utilities = Vec::new();
    for iteration in 1..=iterations {
        for (seat, rival, matrix) in [
            (first, second, &first_matrix),
            (second, first, &second_matrix),
        ] {
            let rivals_strategy = &matchers[rival].strategy;
            utilities.clear();
            utilities.extend(
                matrix
                    .chunks(rivals_strategy.len())
                    .map(|row| dot(row, rivals_strategy)),
            );
            matchers[seat].update(&utilities, iteration);
        }
    }
    Ok(())
}

/// Each player meets one draw from the others' strategies (external sampling).
fn solve_by_sampling(
    matchers: &mut [RegretMatcher; Seat::LIMIT],
    players: &[usize],
    iterations: u32,
    mut payoff: impl FnMut(AnswerIndices) -> Result<Prediction>,
) -> Result<()> {
    let mut stream = Stream::new(0);
    let mut utilities = Vec::new();
    for iteration in 1..=iterations {
        for &seat in players {
            let mut indices = AnswerIndices::default();
            for &other in players {
                let strategy = matchers[other].strategy.iter().copied();
                indices[other] = index_at(strategy, stream.fraction() as f32);
            }
            utilities.clear();
            for answer in 0..matchers[seat].strategy.len() {
                indices[seat] = answer;
                utilities.push(payoff(indices)?[seat]);
            }
            matchers[seat].update(&utilities, iteration);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_mixture_of_a_lopsided_game_of_pennies() {
        let first_wins = [[0.9, 0.3], [0.4, 0.6]];
        let payoff = |[row, _, column, _]: AnswerIndices| {
            let chance: f32 = first_wins[row][column];
            Ok([chance, 0.0, 1.0 - chance, 0.0])
        };
        let [first, _, second, _] = solve([2, 1, 2, 1], 96, payoff).unwrap();
        assert!((first[0] - 0.25).abs() < 0.01, "{first:?}");
        assert!((second[0] - 0.375).abs() < 0.01, "{second:?}");
    }

    #[test]
    fn three_players_each_find_their_dominant_answer() {
        let payoff = |indices: AnswerIndices| {
            let others = indices.iter().sum::<usize>() as f32 / 100.0;
            Ok(std::array::from_fn(|seat| {
                f32::from(indices[seat] == seat) + others
            }))
        };
        let strategies = solve([3, 3, 3, 1], 96, payoff).unwrap();
        assert!((0..3).all(|seat| strategies[seat][seat] > 0.99));
    }
}
