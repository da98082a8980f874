//! Bradley–Terry ratings from the games of every pair, on the Elo scale.
//!
//! All pairs play the same deals, so their results are not independent. The intervals therefore
//! come from a grouped jackknife: the deals are put in groups, and the ratings are fitted again
//! without each group in turn.

use serde::Serialize;

use super::Outcome;
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::Z;

const JACKKNIFE_GROUPS: usize = 100;
/// Each side of a pair is given this many extra wins, so that one who never loses has a finite
/// rating.
const PRIOR_WINS: f64 = 0.5;
/// The fit works in log-odds. On the Elo scale, 400 points are odds of ten to one.
const ELO_PER_LOG_ODDS: f64 = 400.0 / std::f64::consts::LN_10;
const MAX_ITERATIONS: usize = 10_000;
/// The fit has converged when no strength changes by this much.
const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rating {
    pub bot: String,
    /// The ratings sum to 0.
    pub rating: f64,
    pub interval: [f64; 2],
}

/// The games between two entrants. A game that nobody wins is half a win for each.
pub(super) struct HeadToHead {
    /// Indices into the entrants, in the order of the setup's players.
    pub entrants: [usize; 2],
    /// By jackknife group, and then by side.
    wins: [[f64; 2]; JACKKNIFE_GROUPS],
    games: usize,
}

impl HeadToHead {
    pub fn new(entrants: [usize; 2]) -> Self {
        Self {
            entrants,
            wins: [[0.0; 2]; JACKKNIFE_GROUPS],
            games: 0,
        }
    }

    /// Games must be added in order. Two in a row have both seatings, and go into the same group.
    pub fn add(&mut self, game: &Outcome) {
        let [first_seat, second_seat] = [0, 1].map(Seat::at);
        let first_seats_lead =
            (game.win_less_luck(first_seat) - game.win_less_luck(second_seat)) / 2.0;
        let wins = &mut self.wins[self.games / 2 % JACKKNIFE_GROUPS];
        wins[game.lineup.player_in(first_seat)] += 0.5 + first_seats_lead;
        wins[game.lineup.player_in(second_seat)] += 0.5 - first_seats_lead;
        self.games += 1;
    }

    /// Each side's wins with the prior, in all groups but the one that is `left_out`.
    fn total_wins(&self, left_out: Option<usize>) -> [f64; 2] {
        [0, 1].map(|side| {
            let all: f64 = self.wins.iter().map(|wins| wins[side]).sum();
            let omitted = left_out.map_or(0.0, |group| self.wins[group][side]);
            // Subtracting luck can make the wins negative.
            (all - omitted).max(0.0) + PRIOR_WINS
        })
    }
}

/// One entrant's results against one other.
#[derive(Clone)]
struct PairResult {
    opponent: usize,
    won: f64,
    lost: f64,
}

/// The maximum-likelihood strengths in log-odds, by Newman's iteration from `strengths`.
fn fit(pairs: &[HeadToHead], left_out: Option<usize>, mut strengths: Vec<f64>) -> Vec<f64> {
    let mut records = vec![Vec::new(); strengths.len()];
    for pair in pairs {
        let [a, b] = pair.entrants;
        let [a_won, b_won] = pair.total_wins(left_out);
        records[a].push(PairResult {
            opponent: b,
            won: a_won,
            lost: b_won,
        });
        records[b].push(PairResult {
            opponent: a,
            won: b_won,
            lost: a_won,
        });
    }

    for _ in 0..MAX_ITERATIONS {
        let mut largest_change: f64 = 0.0;
        for (entrant, records) in records.iter().enumerate() {
            // The fit is reached when the surprising wins and the surprising losses balance.
            let mut surprising_wins = 0.0;
            let mut surprising_losses = 0.0;
            for record in records {
                let win_probability =
                    1.0 / (1.0 + libm::exp(strengths[record.opponent] - strengths[entrant]));
                surprising_wins += record.won * (1.0 - win_probability);
                surprising_losses += record.lost * win_probability;
            }
            let change = libm::log(surprising_wins / surprising_losses);
            strengths[entrant] += change;
            largest_change = largest_change.max(change.abs());
        }
        if largest_change < TOLERANCE {
            break;
        }
    }
    let mean = strengths.iter().sum::<f64>() / strengths.len() as f64;
    strengths
        .into_iter()
        .map(|strength| strength - mean)
        .collect()
}

/// The jackknife's variance, from an estimate with each group left out.
fn jackknife_variance(estimates: &[f64]) -> f64 {
    let groups = estimates.len() as f64;
    let mean = estimates.iter().sum::<f64>() / groups;
    let squared_deviations: f64 = estimates
        .iter()
        .map(|estimate| (estimate - mean).powi(2))
        .sum();
    squared_deviations * (1.0 - 1.0 / groups)
}

/// About the square of what one more upset would do to an entrant's strength. Where every game went
/// one way the jackknife finds no variance, so this is added to it.
fn upset_variance(pairs: &[HeadToHead], entrant: usize) -> f64 {
    let own_pairs = pairs.iter().filter(|pair| pair.entrants.contains(&entrant));
    let upsets: f64 = own_pairs
        .map(|pair| pair.total_wins(None))
        .map(|[a, b]| a.min(b))
        .sum();
    upsets.powi(-2)
}

/// The ratings of the entrants with these `names`, from the highest.
pub(super) fn ratings(names: &[String], pairs: &[HeadToHead]) -> Vec<Rating> {
    let strengths = fit(pairs, None, vec![0.0; names.len()]);
    let groups = pairs[0].games.div_ceil(2).min(JACKKNIFE_GROUPS);
    let refits: Vec<Vec<f64>> = (0..groups)
        .map(|group| fit(pairs, Some(group), strengths.clone()))
        .collect();

    let mut ratings = Vec::new();
    for (entrant, name) in names.iter().enumerate() {
        let estimates: Vec<f64> = refits.iter().map(|refit| refit[entrant]).collect();
        let variance = jackknife_variance(&estimates) + upset_variance(pairs, entrant);
        let half_width = Z * variance.sqrt();
        let strength = strengths[entrant];
        ratings.push(Rating {
            bot: name.clone(),
            rating: strength * ELO_PER_LOG_ODDS,
            interval: [strength - half_width, strength + half_width]
                .map(|end| end * ELO_PER_LOG_ODDS),
        });
    }
    ratings.sort_by(|a, b| b.rating.total_cmp(&a.rating));
    ratings
}
