//! Intervals that allow for variance reduction.
//!
//! The games of a duplicated deal are not independent, and a result less its luck is not 0 or 1. So
//! Wilson's interval does not apply. Instead each deal is one sample, whose value is the mean of
//! its games, and the interval is that of the mean over the deals.

use serde::{Deserialize, Serialize};

use super::outcome::TWELFTHS;
use super::{Experiment, Outcome, Report, Tally};
use crate::internal::agent::entrants;
use crate::internal::game::Setup;
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::{ClusteredRate, FixedPointMean, MIN_SAMPLES, Mean, Rate};

/// Adds up one setup's games, deal by deal.
pub(super) struct ReportBuilder<'a> {
    setup: &'a Setup,
    experiment: &'a Experiment,
    /// For each of the setup's players: which of the report's bots it is.
    entrant_of_player: Vec<usize>,
    pub games_per_deal: usize,
    pub tally: Tally,
}

impl<'a> ReportBuilder<'a> {
    pub fn new(setup: &'a Setup, experiment: &'a Experiment) -> Self {
        let mut entrant_of_player = vec![0; setup.players().len()];
        for (index, entrant) in entrants(setup.players()).into_iter().enumerate() {
            for player in entrant.players {
                entrant_of_player[player] = index;
            }
        }
        Self {
            setup,
            experiment,
            entrant_of_player,
            games_per_deal: experiment.games_per_deal(setup.players().len()),
            tally: Tally {
                deal_means: experiment.variance.is_on().then(DealMeans::default),
                ..Tally::default()
            },
        }
    }

    pub fn add_deal(&mut self, deal: &[Outcome]) {
        for outcome in deal {
            self.tally.add(outcome);
        }
        if let Some(means) = &mut self.tally.deal_means {
            means.add(deal, &self.entrant_of_player);
        }
    }

    pub fn finish(self) -> Report {
        Report::new(&self.tally, self.setup, self.experiment)
    }
}

/// Means over the deals. A win here is a share of the win, less any luck.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct DealMeans {
    deals: u64,
    by_seat: [FixedPointMean; Seat::LIMIT],
    by_place: [FixedPointMean; Seat::LIMIT],
    by_entrant: [FixedPointMean; Seat::LIMIT],
    /// The rounds of all of a deal's games together.
    total_rounds: Mean,
    halfway_leader: ClusteredRate,
}

impl DealMeans {
    fn add(&mut self, deal: &[Outcome], entrant_of_player: &[usize]) {
        let mut by_seat = [0.0; Seat::LIMIT];
        let mut by_place = [0.0; Seat::LIMIT];
        let mut by_entrant = [0.0; Seat::LIMIT];
        let players = entrant_of_player.len();
        for game in deal {
            for seat in (0..players).map(Seat::at) {
                let won = game.win_less_luck(seat) / deal.len() as f64;
                by_seat[seat.index()] += won;
                by_place[usize::from(game.places[seat.index()])] += won;
                by_entrant[entrant_of_player[game.lineup.player_in(seat)]] += won;
            }
        }
        self.deals += 1;
        for index in 0..players {
            self.by_seat[index].add(by_seat[index]);
            self.by_place[index].add(by_place[index]);
            self.by_entrant[index].add(by_entrant[index]);
        }
        self.total_rounds
            .add(deal.iter().map(|game| i64::from(game.rounds)).sum());
        let leaders_wins = deal.iter().filter_map(|game| game.lead?.halfway_leader_won);
        self.halfway_leader
            .add(leaders_wins.clone().sum(), leaders_wins.count() as u64);
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.deals += other.deals;
        for index in 0..Seat::LIMIT {
            self.by_seat[index].merge(&other.by_seat[index]);
            self.by_place[index].merge(&other.by_place[index]);
            self.by_entrant[index].merge(&other.by_entrant[index]);
        }
        self.total_rounds.merge(&other.total_rounds);
        self.halfway_leader.merge(&other.halfway_leader);
        self
    }

    /// Replaces the rates and intervals of `report`, which took its games to be independent.
    pub fn correct(&self, report: &mut Report) {
        let games_per_deal = (report.games / self.deals) as f64;
        report.rounds.interval = self.total_rounds.interval().map(|end| end / games_per_deal);
        for (line, mean) in report.players.iter_mut().zip(&self.by_seat) {
            line.rate = self.rate(mean);
        }
        for (line, mean) in report.places.iter_mut().zip(&self.by_place) {
            *line = self.rate(mean);
        }
        for (line, mean) in report.bots.iter_mut().zip(&self.by_entrant) {
            line.rate = self.rate(mean);
        }
        if let Some(detail) = &mut report.detail {
            detail.halfway_leader = self.halfway_leader.rate(TWELFTHS);
        }
    }

    fn rate(&self, mean: &FixedPointMean) -> Rate {
        let win_rate = mean.value().clamp(0.0, 1.0);
        let interval = mean.interval().map(|end| end.clamp(0.0, 1.0));
        // With few deals, or with deals that all went alike, that interval is too narrow to trust.
        if self.deals < MIN_SAMPLES || interval[0] == interval[1] {
            return Rate::new(win_rate * self.deals as f64, self.deals);
        }
        Rate { win_rate, interval }
    }
}
