//! The running totals of a batch. The totals of two shards merge into exactly those of the whole.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Outcome;
use super::observers::EventCounts;
use super::outcome::twelfths_won;
use super::variance::DealMeans;
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::{Counts, add_each, merge_counts};

/// It is sent between processes as JSON, so the stored names of its fields do not change.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub(super) games: u64,
    pub(super) turns: u64,
    pub(super) decisions: u64,
    /// The number of games, by [`Ending`](crate::internal::engine::Ending).
    pub(super) endings: [u64; 4],
    /// The number of games of each length.
    pub(super) rounds: Counts,
    /// In twelfths: by the setup's player, and then by the seat that the player had.
    pub(super) wins: [[u64; Seat::LIMIT]; Seat::LIMIT],
    /// In twelfths, by place in the order of play.
    pub(super) wins_by_place: [u64; Seat::LIMIT],
    pub(super) shortest: Option<RecordGame>,
    pub(super) longest: Option<RecordGame>,
    pub(super) comeback: Option<RecordGame>,
    pub(super) lead_changes: u64,
    /// Two totals: the games that had both a leader at half time and a winner, and the twelfths
    /// that those leaders won.
    pub(super) halfway: [u64; 2],
    #[serde(rename = "detail")]
    pub(super) event_counts: Option<EventCounts>,
    /// It is set if the experiment reduces variance.
    #[serde(default)]
    pub(super) deal_means: Option<DealMeans>,
}

/// The game that holds a record, such as the longest. The highest score holds it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct RecordGame {
    pub score: i64,
    pub game: u64,
    pub rounds: u32,
    #[serde(default)]
    pub shift: usize,
}

impl RecordGame {
    fn new(outcome: &Outcome, score: i64) -> Self {
        Self {
            score,
            game: outcome.game,
            rounds: outcome.rounds,
            shift: outcome.shift,
        }
    }

    /// Among equal scores, the lowest game number holds the record.
    fn rank(self) -> (i64, Reverse<u64>) {
        (self.score, Reverse(self.game))
    }
}

fn update_record(record: &mut Option<RecordGame>, challenger: Option<RecordGame>) {
    if challenger.map(RecordGame::rank) >= record.map(RecordGame::rank) {
        *record = challenger;
    }
}

impl Tally {
    pub(super) fn add(&mut self, outcome: &Outcome) {
        self.games += 1;
        self.turns += outcome.turns;
        self.decisions += outcome.decisions;
        self.endings[outcome.ending as usize] += 1;
        let rounds = i64::from(outcome.rounds);
        *self.rounds.entry(rounds).or_default() += 1;
        for seat in outcome.winners.iter() {
            let twelfths = twelfths_won(outcome.winners, seat);
            let place = usize::from(outcome.places[seat.index()]);
            self.wins[outcome.lineup.player_in(seat)][seat.index()] += twelfths;
            self.wins_by_place[place] += twelfths;
        }
        update_record(&mut self.shortest, Some(RecordGame::new(outcome, -rounds)));
        update_record(&mut self.longest, Some(RecordGame::new(outcome, rounds)));

        let Some(lead) = outcome.lead else {
            return;
        };
        self.lead_changes += u64::from(lead.lead_changes);
        if lead.comeback > 0 {
            update_record(
                &mut self.comeback,
                Some(RecordGame::new(outcome, lead.comeback)),
            );
        }
        if let Some(twelfths) = lead.halfway_leader_won {
            add_each(&mut self.halfway, &[1, twelfths]);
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
        update_record(&mut self.shortest, other.shortest);
        update_record(&mut self.longest, other.longest);
        update_record(&mut self.comeback, other.comeback);
        self.lead_changes += other.lead_changes;
        add_each(&mut self.halfway, &other.halfway);
        self.event_counts = match (self.event_counts.take(), other.event_counts) {
            (Some(ours), Some(theirs)) => Some(ours.merged(theirs)),
            (ours, theirs) => ours.or(theirs),
        };
        let deal_means = self.deal_means.take().into_iter().chain(other.deal_means);
        self.deal_means = deal_means.reduce(DealMeans::merged);
    }

    /// The twelfths that the setup's player at this index won, from any seat.
    pub(super) fn twelfths_of_player(&self, player: usize) -> u64 {
        self.wins[player].iter().sum()
    }

    /// The twelfths that were won from `seat`, by any player.
    pub(super) fn twelfths_of_seat(&self, seat: Seat) -> u64 {
        self.wins.iter().map(|by_seat| by_seat[seat.index()]).sum()
    }
}
