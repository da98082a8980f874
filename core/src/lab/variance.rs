//! A report whose intervals allow for variance reduction.
//!
//! The games of a duplicated deal are not independent, and a result less its luck is not 0 or 1. So
//! Wilson's interval does not apply. Instead each deal is one sample, whose value is the mean of
//! its games, and the interval is that of the mean over the deals.

use super::{Experiment, Outcome, Report, Tally};
use crate::internal::agent::entrants;
use crate::internal::game::Setup;
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::{FixedPointMean, MIN_SAMPLES, Mean, Rate};

/// Adds up one setup's games, deal by deal.
pub(super) struct ReportBuilder<'a> {
    setup: &'a Setup,
    experiment: &'a Experiment,
    pub games_per_deal: usize,
    pub tally: Tally,
    /// It is set if the experiment reduces variance.
    deal_means: Option<DealMeans>,
}

impl<'a> ReportBuilder<'a> {
    pub fn new(setup: &'a Setup, experiment: &'a Experiment) -> Self {
        Self {
            setup,
            experiment,
            games_per_deal: experiment.games_per_deal(setup.players().len()),
            tally: Tally::default(),
            deal_means: experiment.variance.is_on().then(|| DealMeans::new(setup)),
        }
    }

    pub fn add_deal(&mut self, deal: &[Outcome]) {
        for outcome in deal {
            self.tally.add(outcome);
        }
        if let Some(means) = &mut self.deal_means {
            means.add(deal);
        }
    }

    pub fn finish(self) -> Report {
        let mut report = Report::new(&self.tally, self.setup, self.experiment);
        let Some(means) = self.deal_means else {
            return report;
        };
        let deals = report.games / self.games_per_deal as u64;
        report.rounds.interval = means
            .total_rounds
            .interval()
            .map(|end| end / self.games_per_deal as f64);
        for (line, mean) in report.players.iter_mut().zip(&means.by_seat) {
            line.rate = rate(mean, deals);
        }
        for (line, mean) in report.places.iter_mut().zip(&means.by_place) {
            *line = rate(mean, deals);
        }
        for (line, mean) in report.bots.iter_mut().zip(&means.by_entrant) {
            line.rate = rate(mean, deals);
        }
        report
    }
}

/// Means over the deals. A win here is a share of the win, less any luck.
#[derive(Default)]
struct DealMeans {
    /// For each of the setup's players: which of the report's bots it is.
    entrant_of_player: Vec<usize>,
    by_seat: [FixedPointMean; Seat::LIMIT],
    by_place: [FixedPointMean; Seat::LIMIT],
    by_entrant: [FixedPointMean; Seat::LIMIT],
    /// The rounds of all of a deal's games together.
    total_rounds: Mean,
}

impl DealMeans {
    fn new(setup: &Setup) -> Self {
        let mut entrant_of_player = vec![0; setup.players().len()];
        for (index, entrant) in entrants(setup.players()).into_iter().enumerate() {
            for player in entrant.players {
                entrant_of_player[player] = index;
            }
        }
        Self {
            entrant_of_player,
            ..Self::default()
        }
    }

    fn add(&mut self, deal: &[Outcome]) {
        let mut by_seat = [0.0; Seat::LIMIT];
        let mut by_place = [0.0; Seat::LIMIT];
        let mut by_entrant = [0.0; Seat::LIMIT];
        let players = self.entrant_of_player.len();
        for game in deal {
            for seat in (0..players).map(Seat::at) {
                let won = game.win_less_luck(seat) / deal.len() as f64;
                by_seat[seat.index()] += won;
                by_place[usize::from(game.places[seat.index()])] += won;
                by_entrant[self.entrant_of_player[game.lineup.player_in(seat)]] += won;
            }
        }
        for index in 0..players {
            self.by_seat[index].add(by_seat[index]);
            self.by_place[index].add(by_place[index]);
            self.by_entrant[index].add(by_entrant[index]);
        }
        self.total_rounds
            .add(deal.iter().map(|game| i64::from(game.rounds)).sum());
    }
}

fn rate(mean: &FixedPointMean, deals: u64) -> Rate {
    let win_rate = mean.value().clamp(0.0, 1.0);
    let interval = mean.interval().map(|end| end.clamp(0.0, 1.0));
    // With few deals, or with deals that all went alike, that interval is too narrow to trust.
    if deals < MIN_SAMPLES || interval[0] == interval[1] {
        return Rate::new(win_rate * deals as f64, deals);
    }
    Rate { win_rate, interval }
}
