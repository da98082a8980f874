//! Rewards.

use crate::Result;
use crate::engine::{Ending, HouseRules, Position, State};
use crate::nouns::{Id, Seat};

/// What a player's game came to, once it has ended for them: each loser gets −1/(n−1), and the
/// winners share what the losers lost. The cap (R16) is nobody's win and nobody's loss.
pub(super) fn result(position: &Position, players: usize, seat: Seat) -> f64 {
    let loss = 1.0 / (players - 1) as f64;
    let winners = position.winners();
    match position.ending() {
        _ if winners.contains(seat) => {
            loss * (players - winners.len()) as f64 / winners.len() as f64
        }
        None | Some(Ending::Cap) if position.is_in(seat) => 0.0,
        _ => -loss,
    }
}

/// Each seat's result where results must sum to zero: nothing until the end, and a tie at the cap.
pub fn returns(position: &Position, players: usize) -> Vec<f64> {
    let decided = position
        .ending()
        .is_some_and(|ending| ending != Ending::Cap);
    (0..players)
        .map(|seat| {
            if decided {
                result(position, players, Seat::at(seat))
            } else {
                0.0
            }
        })
        .collect()
}

/// Each player's share of all worth, whose change is the dense reward.
pub(super) fn shares<H: HouseRules>(
    house: &H,
    state: &State<H::Storage>,
) -> Result<[f32; Seat::LIMIT]> {
    let still_in = state.position.still_in();
    let mut worths = [0.0; Seat::LIMIT];
    for seat in still_in.iter() {
        worths[seat.index()] = state.view().worth(house, seat)?.0.max(0) as f64;
    }
    if worths == [0.0; Seat::LIMIT] {
        still_in.iter().for_each(|seat| worths[seat.index()] = 1.0);
    }
    let total: f64 = worths.iter().sum();
    Ok(worths.map(|worth| (worth / total) as f32))
}
