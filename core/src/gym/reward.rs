//! Rewards.

use crate::Result;
use crate::internal::engine::{Ending, Hook, HouseRules, Position, Quotes, State};
use crate::internal::nouns::{Euro, Id, Seat};

/// The reward of a player whose game has ended. Each loser of `n` players gets −1/(n−1), and the
/// winners share what the losers lost. Reaching the cap (R16) is neither a win nor a loss.
pub(super) fn final_reward(position: &Position, players: usize, seat: Seat) -> f64 {
    let loss = 1.0 / (players - 1) as f64;
    let winners = position.winners();
    if winners.contains(seat) {
        let losers = players - winners.len();
        return loss * losers as f64 / winners.len() as f64;
    }
    let is_undecided = matches!(position.ending(), None | Some(Ending::Cap));
    if is_undecided && position.is_in(seat) {
        0.0
    } else {
        -loss
    }
}

/// Each seat's return, for a library that needs a zero-sum game. All are 0 before the end and at
/// the cap.
pub fn final_returns(position: &Position, players: usize) -> Vec<f64> {
    if matches!(position.ending(), None | Some(Ending::Cap)) {
        return vec![0.0; players];
    }
    (0..players)
        .map(|seat| final_reward(position, players, Seat::at(seat)))
        .collect()
}

/// Each player's share of all worth, as far as that player can tell. The dense reward is its change.
pub(super) fn worth_shares<H: HouseRules>(
    house: &H,
    state: &State<H::Storage>,
) -> Result<[f32; Seat::LIMIT]> {
    let ruleset = house.ruleset();
    let may_depend_on_secrets =
        !house.defining(Hook::Worth).is_empty() && !ruleset.secrets.is_empty();
    if !may_depend_on_secrets {
        return shares(&state.position, |seat| state.view().worth(house, seat));
    }
    let mut own_shares = [0.0; Seat::LIMIT];
    for viewer in ruleset.seats() {
        let seen = state.as_seen_by(ruleset, Some(viewer), |_| None);
        let quotes = Quotes::new(house, seen.view());
        own_shares[viewer.index()] =
            shares(&seen.position, |seat| quotes.worth(seat))?[viewer.index()];
    }
    Ok(own_shares)
}

fn shares(
    position: &Position,
    worth_of: impl Fn(Seat) -> Result<Euro>,
) -> Result<[f32; Seat::LIMIT]> {
    let still_in = position.still_in();
    let mut worths = [0.0; Seat::LIMIT];
    for seat in still_in.iter() {
        worths[seat.index()] = worth_of(seat)?.0.max(0) as f64;
    }
    // If nobody has anything, those who are still in have equal shares.
    if worths == [0.0; Seat::LIMIT] {
        for seat in still_in.iter() {
            worths[seat.index()] = 1.0;
        }
    }
    let total: f64 = worths.iter().sum();
    Ok(worths.map(|worth| (worth / total) as f32))
}
