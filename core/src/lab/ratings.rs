//! Bradley–Terry ratings from the games of every pair.
//!
//! All pairs play the same deals, so their results are not independent. The intervals are therefore
//! a jackknife's: the deals are put in groups, and the ratings are fitted again without each group.

use serde::Serialize;

use super::Outcome;
use super::stats::Z;
use crate::nouns::{Id, Seat};

const GROUPS: usize = 100;
/// Each of a pair is given so many wins more, so that one who never loses still has a rating.
const PRIOR: f64 = 0.5;
/// Elo's scale, on which 400 points are odds of ten to one.
const POINTS: f64 = 400.0 / std::f64::consts::LN_10;
const MAX_ROUNDS: usize = 10_000;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rating {
    pub bot: String,
    /// The ratings sum to 0.
    pub rating: f64,
    pub interval: [f64; 2],
}

/// Two entrants' wins in each group of deals. A game that nobody wins is half a win for each.
pub(super) struct Duel {
    entrants: [usize; 2],
    wins: [[f64; 2]; GROUPS],
    games: usize,
}

impl Duel {
    pub fn new(entrants: [usize; 2]) -> Self {
        Self {
            entrants,
            wins: [[0.0; 2]; GROUPS],
            games: 0,
        }
    }

    /// Games come in order, and so each two have both seatings.
    pub fn add(&mut self, game: &Outcome) {
        let won = |seat: Seat| game.win(seat) - game.luck(seat);
        let lead = (won(Seat::at(0)) - won(Seat::at(1))) / 2.0;
        let wins = &mut self.wins[self.games / 2 % GROUPS];
        wins[game.player_in(Seat::at(0), 2)] += 0.5 + lead;
        wins[game.player_in(Seat::at(1), 2)] += 0.5 - lead;
        self.games += 1;
    }

    fn wins_without(&self, group: Option<usize>) -> [f64; 2] {
        let sum = |side: usize| self.wins.iter().map(|wins| wins[side]).sum::<f64>();
        [0, 1].map(|side| {
            (sum(side) - group.map_or(0.0, |group| self.wins[group][side])).max(0.0) + PRIOR
        })
    }
}

/// The likeliest ratings, by Newman's iteration from `ratings`.
fn fit(duels: &[Duel], without: Option<usize>, mut ratings: Vec<f64>) -> Vec<f64> {
    let results = Vec::from_iter(
        duels
            .iter()
            .map(|duel| (duel.entrants, duel.wins_without(without))),
    );
    let sides = || {
        results
            .iter()
            .flat_map(|&([a, b], [won, lost])| [(a, b, won, lost), (b, a, lost, won)])
    };
    for _ in 0..MAX_ROUNDS {
        let mut most: f64 = 0.0;
        for own in 0..ratings.len() {
            let mut up = 0.0;
            let mut down = 0.0;
            for (_, other, won, lost) in sides().filter(|side| side.0 == own) {
                let expected = 1.0 / (1.0 + libm::exp(ratings[other] - ratings[own]));
                up = up + won * (1.0 - expected);
                down = down + lost * expected;
            }
            let change = libm::log(up / down);
            ratings[own] = ratings[own] + change;
            most = most.max(change.abs());
        }
        if most < 1e-9 {
            break;
        }
    }
    let mean = ratings.iter().sum::<f64>() / ratings.len() as f64;
    ratings.into_iter().map(|rating| rating - mean).collect()
}

/// From the highest.
pub(super) fn ratings(bots: &[String], duels: &[Duel]) -> Vec<Rating> {
    let whole = fit(duels, None, vec![0.0; bots.len()]);
    let groups = duels[0].games.div_ceil(2).min(GROUPS);
    let parts = Vec::from_iter((0..groups).map(|group| fit(duels, Some(group), whole.clone())));
    let rated = |(own, bot): (usize, &String)| {
        let mean = parts.iter().map(|part| part[own]).sum::<f64>() / groups as f64;
        let spread = parts
            .iter()
            .map(|part| (part[own] - mean).powi(2))
            .sum::<f64>()
            * (1.0 - 1.0 / groups as f64);
        // No group differs where every game went one way, so what one more game could change is
        // added.
        let own_duels = || duels.iter().filter(|duel| duel.entrants.contains(&own));
        let rarer = own_duels()
            .map(|duel| duel.wins_without(None))
            .map(|[a, b]| a.min(b))
            .sum::<f64>();
        let reach = Z * (spread + rarer.powi(-2)).sqrt();
        let [rating, low, high] = [0.0, -reach, reach].map(|offset| (whole[own] + offset) * POINTS);
        Rating {
            bot: bot.clone(),
            rating,
            interval: [low, high],
        }
    };
    let mut ratings = Vec::from_iter(bots.iter().enumerate().map(rated));
    ratings.sort_by(|a, b| b.rating.total_cmp(&a.rating));
    ratings
}
