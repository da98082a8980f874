//! `compare`: a base and a variant on the same dice, with paired intervals for their differences.

use serde::{Serialize, Serializer};

use super::measure::{Gauge, gauges};
use super::outcome::TWELFTHS;
use super::runner::Runner;
use super::variance::ReportBuilder;
use super::{Batch, Experiment, Measure, Outcome, Progress, Report, Who};
use crate::Result;
use crate::internal::agent::Agent;
use crate::internal::game::Setup;
use crate::internal::playout::Seating;
use crate::internal::statistics::{MIN_SAMPLES, Mean, null_if_unbounded, within};

/// A [`Mean`] takes whole numbers. With variance reduction a deal's value is a fraction of a
/// twelfth, so it is multiplied by this before it is rounded.
const FRACTION_SCALE: f64 = 12_000.0;

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub base: Report,
    pub variant: Report,
    #[serde(serialize_with = "by_name")]
    pub differences: Vec<Difference>,
}

/// One measure's mean for a game on each side. `value` is the variant's mean less the base's.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    #[serde(skip)]
    pub name: String,
    pub value: f64,
    /// For one game it is unbounded, and null in JSON.
    #[serde(serialize_with = "null_if_unbounded")]
    pub interval: [f64; 2],
    pub base: f64,
    pub variant: f64,
    #[serde(skip)]
    pub measure: Measure,
    #[serde(skip)]
    deals: u64,
}

impl Difference {
    /// With fewer games than this, no difference counts as beyond noise. The games of a duplicated
    /// deal count as one.
    pub const FEWEST_GAMES: u64 = MIN_SAMPLES;

    #[doc(hidden)]
    pub fn has_enough_games(&self) -> bool {
        self.deals >= Self::FEWEST_GAMES
    }

    pub fn is_beyond_noise(&self) -> bool {
        let [low, high] = self.interval;
        self.has_enough_games() && (low > 0.0 || high < 0.0)
    }
}

fn by_name<S: Serializer>(differences: &[Difference], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(
        differences
            .iter()
            .map(|difference| (&difference.name, difference)),
    )
}

/// Plays `experiment` under both setups. If deals are duplicated, both play as many as the base
/// needs. With `skill_games`, that many more games on each side measure how much skill matters.
pub fn compare(
    base: &Setup,
    variant: &Setup,
    experiment: &Experiment,
    skill_games: Option<u64>,
    progress: Progress,
) -> Result<Comparison> {
    let skill_batch = skill_games.map(|games| Batch {
        games,
        ..experiment.batch
    });
    if let Some(batch) = skill_batch {
        // A wrong number is refused before any game is played.
        batch.numbers()?;
    }
    let mut comparison = play_paired(base, variant, experiment, progress)?;
    if let Some(batch) = skill_batch {
        comparison
            .differences
            .extend(measure_skill(base, variant, batch, progress)?);
    }
    Ok(comparison)
}

fn play_paired(
    base: &Setup,
    variant: &Setup,
    experiment: &Experiment,
    progress: Progress,
) -> Result<Comparison> {
    let deals = experiment.deal_batch(base.players().len());
    let numbers = deals.numbers()?;
    let mut runner = Runner::new(experiment, &[base, variant])?;
    let mut base_report = ReportBuilder::new(base, experiment);
    let mut variant_report = ReportBuilder::new(variant, experiment);
    let mut paired_means = PairedMean::for_shared_measures(base, variant, experiment);

    let games_per_deal = base_report.games_per_deal + variant_report.games_per_deal;
    runner.play(numbers, &mut |block| {
        for deal in block.outcomes.chunks(games_per_deal) {
            let (base_games, variant_games) = deal.split_at(base_report.games_per_deal);
            base_report.add_deal(base_games);
            variant_report.add_deal(variant_games);
            for means in &mut paired_means {
                means.add_deal(base_games, variant_games);
            }
        }
        progress(block.outcomes.len() as u64);
        Ok(())
    })?;

    base_report.tally.event_counts = runner.event_counts(0);
    variant_report.tally.event_counts = runner.event_counts(1);
    Ok(Comparison {
        base: base_report.finish(),
        variant: variant_report.finish(),
        differences: paired_means
            .into_iter()
            .map(|means| means.finish(deals.games))
            .collect(),
    })
}

/// One measure on both sides. Each deal gives a pair of values, and so one sample of the
/// difference.
struct PairedMean {
    base_gauge: Gauge,
    variant_gauge: Gauge,
    /// What a value in twelfths is multiplied by before it is rounded.
    scale: f64,
    base: Mean,
    variant: Mean,
    difference: Mean,
}

impl PairedMean {
    fn for_shared_measures(base: &Setup, variant: &Setup, experiment: &Experiment) -> Vec<Self> {
        let mut variant_gauges = gauges(variant, experiment.detail);
        let pair_up = |base_gauge: Gauge| {
            let index = variant_gauges
                .iter()
                .position(|gauge| gauge.measure == base_gauge.measure)?;
            Some(Self {
                base_gauge,
                variant_gauge: variant_gauges.remove(index),
                scale: if experiment.variance.is_on() {
                    FRACTION_SCALE
                } else {
                    1.0
                },
                base: Mean::default(),
                variant: Mean::default(),
                difference: Mean::default(),
            })
        };
        gauges(base, experiment.detail)
            .into_iter()
            .filter_map(pair_up)
            .collect()
    }

    fn add_deal(&mut self, base_games: &[Outcome], variant_games: &[Outcome]) {
        let mean_of = |gauge: &Gauge, games: &[Outcome]| {
            let sum: f64 = games.iter().map(&gauge.read).sum();
            (sum * self.scale / games.len() as f64).round() as i64
        };
        let base = mean_of(&self.base_gauge, base_games);
        let variant = mean_of(&self.variant_gauge, variant_games);
        self.base.add(base);
        self.variant.add(variant);
        self.difference.add(variant - base);
    }

    fn finish(self, deals: u64) -> Difference {
        let unscaled = |value: f64| value / (TWELFTHS as f64 * self.scale);
        let value = unscaled(self.difference.value());
        let mut interval = self.difference.interval().map(unscaled);
        if self.base_gauge.measure.is_a_share() {
            // Taking luck out can carry a difference of shares past 1.
            interval = within(interval, value.min(-1.0)..=value.max(1.0));
        }
        Difference {
            name: self.base_gauge.measure.to_string(),
            value,
            interval,
            base: unscaled(self.base.value()),
            variant: unscaled(self.variant.value()),
            measure: self.base_gauge.measure,
            deals,
        }
    }
}

/// The win rate of one `search` among `buyer`s on each side, with the seats rotating.
fn measure_skill(
    base: &Setup,
    variant: &Setup,
    batch: Batch,
    progress: Progress,
) -> Result<Option<Difference>> {
    let with_one_search = |setup: &Setup| {
        let mut players = vec![Agent::BUYER; setup.players().len()];
        players[0] = Agent::SEARCH;
        setup.with_players(players)
    };
    let experiment = Experiment::new(batch).with_seating(Seating::Rotating);
    let comparison = play_paired(
        &with_one_search(base)?,
        &with_one_search(variant)?,
        &experiment,
        progress,
    )?;

    let search_wins = Measure::WinRate(Who::Bot(Agent::SEARCH.name()));
    let found = comparison
        .differences
        .into_iter()
        .find(|difference| difference.measure == search_wins);
    Ok(found.map(|difference| Difference {
        name: Measure::Skill.to_string(),
        measure: Measure::Skill,
        ..difference
    }))
}
