//! Following who leads in worth through one game.

use crate::internal::engine::Position;
use crate::internal::lab::outcome::{LeadSummary, twelfths_won};
use crate::internal::nouns::{Id, Seat, numbered};

/// Each player's worth. It is `None` for one who is bankrupt.
pub(super) type Worths = [Option<i64>; Seat::LIMIT];

#[derive(Default)]
pub(super) struct LeadTracker {
    /// The leader at the end of each round. It is `None` until somebody has led alone.
    leaders: Vec<Option<Seat>>,
    /// By seat: the furthest that it has been behind the leader.
    largest_deficits: [i64; Seat::LIMIT],
}

impl LeadTracker {
    /// How many rounds have ended.
    pub fn rounds(&self) -> u32 {
        self.leaders.len() as u32
    }

    pub fn end_round(&mut self, worths: Worths) {
        let highest = worths.into_iter().flatten().max();
        let mut at_the_top = numbered::<Seat, _>(&worths).filter(|&(_, &worth)| worth == highest);
        let leader = match (at_the_top.next(), at_the_top.next()) {
            (Some((only, _)), None) => Some(only),
            // Drawing level does not take the lead.
            _ => self.leaders.last().copied().flatten(),
        };
        self.leaders.push(leader);

        for (largest, worth) in self.largest_deficits.iter_mut().zip(worths) {
            if let (Some(highest), Some(worth)) = (highest, worth) {
                *largest = (*largest).max(highest - worth);
            }
        }
    }

    /// `end` is the game's last position.
    pub fn summary(&self, end: &Position) -> LeadSummary {
        let winners = end.winners();
        let is_change = |pair: &&[Option<Seat>]| pair[0].is_some() && pair[0] != pair[1];
        let halfway_leader_won = match self.leader_after(end.round() / 2) {
            Some(leader) if !winners.is_empty() => Some(twelfths_won(winners, leader)),
            _ => None,
        };
        LeadSummary {
            lead_changes: self.leaders.windows(2).filter(is_change).count() as u32,
            halfway_leader_won,
            comeback: winners
                .iter()
                .map(|seat| self.largest_deficits[seat.index()])
                .max()
                .unwrap_or(0),
        }
    }

    fn leader_after(&self, round: u32) -> Option<Seat> {
        let index = (round as usize).checked_sub(1)?;
        *self.leaders.get(index)?
    }
}
