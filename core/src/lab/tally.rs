//! The running totals of a batch. Those of two shards merge into exactly those of the whole.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Outcome;
use super::detail::Detail;
use super::stats::{Counts, add_each, merge_counts};
use crate::nouns::{Id, Seat};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub(super) games: u64,
    pub(super) turns: u64,
    pub(super) decisions: u64,
    pub(super) endings: [u64; 4],
    pub(super) rounds: Counts,
    /// In twelfths, by which of the setup's players and then by seat.
    pub(super) wins: [[u64; Seat::LIMIT]; Seat::LIMIT],
    pub(super) wins_by_place: [u64; Seat::LIMIT],
    pub(super) shortest: Record,
    pub(super) longest: Record,
    pub(super) comeback: Record,
    pub(super) lead_changes: u64,
    /// Games that had a halfway leader and a winner, and the twelfths that those leaders won.
    pub(super) halfway: [u64; 2],
    pub(super) detail: Option<Detail>,
}

/// The game with the highest score, and the lowest number among equals.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Record(pub Option<Best>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Best {
    pub score: i64,
    pub game: u64,
    pub rounds: u32,
    #[serde(default)]
    pub shift: usize,
}

impl Record {
    fn consider(&mut self, other: Option<Best>) {
        self.0 = self
            .0
            .into_iter()
            .chain(other)
            .max_by_key(|best| (best.score, Reverse(best.game)));
    }
}

impl Tally {
    pub(crate) fn add(&mut self, outcome: &Outcome) {
        self.games += 1;
        self.turns += outcome.turns;
        self.decisions += outcome.decisions;
        self.endings[outcome.ending as usize] += 1;
        *self.rounds.entry(outcome.rounds.into()).or_default() += 1;
        for winner in outcome.winners.iter() {
            let share = outcome.won_by(|seat| seat == winner);
            self.wins[usize::from(outcome.players[winner.index()])][winner.index()] += share;
            self.wins_by_place[usize::from(outcome.places[winner.index()])] += share;
        }
        let scoring = |score| {
            Some(Best {
                score,
                game: outcome.game,
                rounds: outcome.rounds,
                shift: outcome.shift,
            })
        };
        self.shortest.consider(scoring(-i64::from(outcome.rounds)));
        self.longest.consider(scoring(outcome.rounds.into()));
        if let Some(plot) = outcome.plot {
            self.comeback
                .consider(scoring(plot.comeback).filter(|_| plot.comeback > 0));
            self.lead_changes += u64::from(plot.lead_changes);
            add_each(
                &mut self.halfway,
                &plot.halfway_leader.map_or([0, 0], |won| [1, won]),
            );
        }
    }

    /// Adds the tally of other games of the same setup and seed.
    pub fn merge(&mut self, other: Self) {
        self.games += other.games;
        self.turns += other.turns;
        self.decisions += other.decisions;
        add_each(&mut self.endings, &other.endings);
        merge_counts(&mut self.rounds, &other.rounds);
        add_each(self.wins.as_flattened_mut(), other.wins.as_flattened());
        add_each(&mut self.wins_by_place, &other.wins_by_place);
        self.shortest.consider(other.shortest.0);
        self.longest.consider(other.longest.0);
        self.comeback.consider(other.comeback.0);
        self.lead_changes += other.lead_changes;
        add_each(&mut self.halfway, &other.halfway);
        self.detail = self
            .detail
            .take()
            .into_iter()
            .chain(other.detail)
            .reduce(Detail::merged);
    }
}
