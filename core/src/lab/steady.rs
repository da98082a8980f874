//! Win rates with less noise: each deal from every seat, and each throw's luck taken out.
//!
//! A throw's luck is the expert's chance after it, less the mean of that over all throws. Its mean is therefore zero
//! however poor the expert is, and so the rates stay unbiased.

use super::outcome::WHOLE_WIN;
use super::report::bots;
use super::stats::{Mean, WHOLE};
use super::worker::Extras;
use super::{Batch, Outcome, Rate, Report, Tally, simulate};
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
        for (game, seat) in deal.iter().flat_map(|game| (0..players).map(move |seat| (game, seat))) {
            let won = game.won_by(|winner| winner.index() == seat) as f64 / WHOLE_WIN as f64;
            let player = game.player_in(Seat::at(seat), players);
            let bot = self.bots.iter().position(|own| own.contains(&player)).unwrap_or(0);
            for (sums, at) in sums.iter_mut().zip([seat, game.places[seat].into(), bot]) {
                sums[at] += (won - f64::from(game.luck[seat])) / deal.len() as f64;
            }
        }
        for (mean, sum) in self.means.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
            mean.add((sum * WHOLE).round() as i64, 1);
        }
    }
}

/// With few deals, or none that differ, the normal interval is too narrow, and Wilson's for as many games stands in.
fn rate(mean: &Mean, deals: u64) -> Rate {
    let share = |sum: f64| (sum / WHOLE).clamp(0.0, 1.0);
    let (win_rate, interval) = (share(mean.value()), mean.interval().map(share));
    match deals < 30 || interval[0] == interval[1] {
        true => Rate::new(win_rate * deals as f64, deals),
        false => Rate { win_rate, interval },
    }
}

impl Steadying {
    pub fn new(duplicate: bool, luck: bool) -> Self {
        Self { duplicate, luck }
    }

    /// Plays a batch, and hands the outcomes to `each` in order. With `duplicate`, the games are rounded up to whole
    /// deals, which take the numbers. `luck` may first train the setup's `expert`.
    pub fn report(
        self,
        setup: &Setup,
        batch: &Batch,
        each: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Report> {
        if self == Self::default() {
            return Ok(simulate(setup, batch, each)?.report(setup, batch));
        }
        let (players, mut tally) = (setup.players.len(), Tally::default());
        let turns = if self.duplicate { players } else { 1 };
        let deals = Batch { games: batch.games.div_ceil(turns as u64), ..*batch };
        deals.numbers()?;
        let expert = self.luck.then(|| setup.expert()).transpose()?;
        let table = |shift| (setup, Extras { shift: self.duplicate.then_some(shift), expert: expert.clone() });
        let bots = bots(&setup.players).into_iter().map(|(_, own)| own).collect();
        let mut wins = Wins { bots, means: Default::default() };
        let mut rounds = Mean::default();
        let details = deals.run_tables(&Vec::from_iter((0..turns).map(table)), &mut |outcomes| {
            outcomes.iter().for_each(|outcome| tally.add(outcome));
            for deal in outcomes.chunks(turns) {
                wins.add(deal, players);
                rounds.add(deal.iter().map(|game| i64::from(game.rounds)).sum(), 1);
            }
            each(outcomes)
        })?;
        tally.detail = details.into_iter().flatten().reduce(|all, more| all.merged(more));
        let mut report = tally.report_of(setup, batch, self.duplicate);
        report.rounds.interval = rounds.interval().map(|end| end / turns as f64);
        let [seats, places, bots] = wins.means.map(|means| means.map(|mean| rate(&mean, deals.games)));
        report.players.iter_mut().zip(seats).for_each(|(line, rate)| line.rate = rate);
        report.places.iter_mut().zip(places).for_each(|(line, rate)| *line = rate);
        report.bots.iter_mut().zip(bots).for_each(|(line, rate)| line.rate = rate);
        Ok(report)
    }
}
