//! How the lead went in one game.

use super::outcome::{Plot, WHOLE_WIN};
use crate::engine::Position;
use crate::nouns::{Id, Seat, numbered};

/// Each player's worth; none for a bankrupt one.
pub(super) type Worths = [Option<i64>; Seat::LIMIT];

/// Who led at the end of each round of one game.
#[derive(Default)]
pub(super) struct Story {
    leaders: Vec<Option<Seat>>,
    furthest_behind: [i64; Seat::LIMIT],
}

impl Story {
    pub fn rounds(&self) -> u32 {
        self.leaders.len() as u32
    }

    /// Drawing level does not take the lead.
    pub fn end_round(&mut self, worths: Worths) {
        let highest = worths.iter().flatten().copied().max();
        let mut top = numbered::<Seat, _>(&worths)
            .filter(|(_, worth)| **worth == highest)
            .map(|(seat, _)| seat);
        let before = self.leaders.last().copied().flatten();
        self.leaders.push(if top.clone().count() == 1 {
            top.next()
        } else {
            before
        });
        for (behind, worth) in self.furthest_behind.iter_mut().zip(worths) {
            *behind = highest
                .zip(worth)
                .map_or(0, |(highest, worth)| highest - worth)
                .max(*behind);
        }
    }

    pub fn plot(&self, end: &Position) -> Plot {
        let winners = end.winners();
        let halfway = (end.round() as usize / 2)
            .checked_sub(1)
            .and_then(|round| *self.leaders.get(round)?);
        let share = |leader| {
            if winners.contains(leader) {
                WHOLE_WIN / winners.len() as u64
            } else {
                0
            }
        };
        Plot {
            lead_changes: self
                .leaders
                .windows(2)
                .filter(|pair| pair[0].is_some() && pair[0] != pair[1])
                .count() as u32,
            halfway_leader: halfway.filter(|_| !winners.is_empty()).map(share),
            comeback: winners
                .iter()
                .map(|seat| self.furthest_behind[seat.index()])
                .max()
                .unwrap_or(0),
        }
    }
}
