//! Win rates with less noise: each deal from every seat, and each throw's luck taken out.
//!
//! A throw's luck is the expert's chance after it, less the mean of that over all throws. Its mean
//! is therefore zero however poor the expert is, and so the rates stay unbiased.

use super::detail::Detail;
use super::report::bots;
use super::stats::{Mean, WHOLE};
use super::worker::Extras;
use super::{Batch, Outcome, Rate, Report, Tally};
use crate::Result;
use crate::game::Setup;
use crate::nouns::{Id, Seat};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Steadying {
    pub duplicate: bool,
    pub luck: bool,
}

/// For each seat, each place and each bot: the mean of its wins in a deal.
struct Wins {
    bots: Vec<Vec<usize>>,
    means: [[Mean; Seat::LIMIT]; 3],
}

impl Wins {
    fn add(&mut self, deal: &[Outcome], players: usize) {
        let mut sums = [[0.0; Seat::LIMIT]; 3];
        for (game, seat) in deal
            .iter()
            .flat_map(|game| (0..players).map(move |seat| (game, seat)))
        {
            let won = game.win(Seat::at(seat)) - game.luck(Seat::at(seat));
            let player = game.player_in(Seat::at(seat), players);
            let bot = self
                .bots
                .iter()
                .position(|own| own.contains(&player))
                .unwrap_or(0);
            for (sums, at) in sums.iter_mut().zip([seat, game.places[seat].into(), bot]) {
                sums[at] += won / deal.len() as f64;
            }
        }
        for (mean, sum) in self
            .means
            .as_flattened_mut()
            .iter_mut()
            .zip(sums.as_flattened())
        {
            mean.add((sum * WHOLE).round() as i64, 1);
        }
    }
}

/// With few deals, or none that differ, the normal interval is too narrow, and Wilson's for as many
/// games stands in.
fn rate(mean: &Mean, deals: u64) -> Rate {
    let share = |sum: f64| (sum / WHOLE).clamp(0.0, 1.0);
    let win_rate = share(mean.value());
    let interval = mean.interval().map(share);
    match deals < 30 || interval[0] == interval[1] {
        true => Rate::new(win_rate * deals as f64, deals),
        false => Rate { win_rate, interval },
    }
}

impl Steadying {
    pub fn new(duplicate: bool, luck: bool) -> Self {
        Self { duplicate, luck }
    }

    /// Plays a batch, and hands the outcomes to `each` in order. With `duplicate`, the games are
    /// rounded up to whole deals, which take the numbers. `luck` may first train the setup's
    /// `expert`.
    pub fn report(
        self,
        setup: &Setup,
        batch: &Batch,
        each: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Report> {
        self.report_seated(setup, batch, false, each)
    }

    pub(super) fn report_seated(
        self,
        setup: &Setup,
        batch: &Batch,
        draws_seat: bool,
        each: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Report> {
        let mut side = Side::new(self, setup, batch);
        let deals = side.deals()?;
        let details = deals.run_tables(&side.tables(draws_seat)?, &mut |outcomes| {
            outcomes.chunks(side.turns).for_each(|deal| side.add(deal));
            each(outcomes)
        })?;
        Ok(side.report(details))
    }
}

/// One setup's games, deal by deal.
pub(super) struct Side<'a> {
    steadying: Steadying,
    setup: &'a Setup,
    batch: &'a Batch,
    /// The games in a deal.
    pub turns: usize,
    tally: Tally,
    wins: Wins,
    rounds: Mean,
}

impl<'a> Side<'a> {
    pub fn new(steadying: Steadying, setup: &'a Setup, batch: &'a Batch) -> Self {
        let turns = if steadying.duplicate {
            setup.players.len()
        } else {
            1
        };
        let bots = bots(&setup.players)
            .into_iter()
            .map(|(_, own)| own)
            .collect();
        let wins = Wins {
            bots,
            means: Default::default(),
        };
        Self {
            steadying,
            setup,
            batch,
            turns,
            tally: Tally::default(),
            wins,
            rounds: Mean::default(),
        }
    }

    /// The batch with deals for games.
    pub fn deals(&self) -> Result<Batch> {
        let deals = Batch {
            games: self.batch.games.div_ceil(self.turns as u64),
            ..*self.batch
        };
        deals.numbers().map(|_| deals)
    }

    /// One for each game of a deal.
    pub fn tables(&self, draws_seat: bool) -> Result<Vec<(&'a Setup, Extras)>> {
        let expert = self
            .steadying
            .luck
            .then(|| self.setup.expert())
            .transpose()?;
        let extras = |shift| Extras {
            shift: self.steadying.duplicate.then_some(shift),
            draws_seat,
            expert: expert.clone(),
        };
        Ok((0..self.turns)
            .map(|shift| (self.setup, extras(shift)))
            .collect())
    }

    pub fn add(&mut self, deal: &[Outcome]) {
        deal.iter().for_each(|outcome| self.tally.add(outcome));
        if self.steadying != Steadying::default() {
            self.wins.add(deal, self.setup.players.len());
            self.rounds
                .add(deal.iter().map(|game| i64::from(game.rounds)).sum(), 1);
        }
    }

    /// With the detail of each of its tables.
    pub fn report(mut self, details: Vec<Option<Detail>>) -> Report {
        self.tally.detail = details.into_iter().flatten().reduce(Detail::merged);
        let mut report = self
            .tally
            .report_of(self.setup, self.batch, self.steadying.duplicate);
        if self.steadying != Steadying::default() {
            let deals = report.games / self.turns as u64;
            report.rounds.interval = self.rounds.interval().map(|end| end / self.turns as f64);
            let [seats, places, bots] = self
                .wins
                .means
                .map(|means| means.map(|mean| rate(&mean, deals)));
            report
                .players
                .iter_mut()
                .zip(seats)
                .for_each(|(line, rate)| line.rate = rate);
            report
                .places
                .iter_mut()
                .zip(places)
                .for_each(|(line, rate)| *line = rate);
            report
                .bots
                .iter_mut()
                .zip(bots)
                .for_each(|(line, rate)| line.rate = rate);
        }
        report
    }
}
