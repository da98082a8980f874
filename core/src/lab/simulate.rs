//! Running an experiment on one setup.

use super::runner::Runner;
use super::variance::ReportBuilder;
use super::{Experiment, Outcome, Report, Tally};
use crate::Result;
use crate::internal::game::Setup;

/// A function that is given the outcomes of all games, some at a time, in the order of their
/// numbers.
pub type OnOutcomes<'a> = &'a mut dyn FnMut(&[Outcome]) -> Result<()>;

/// Plays the experiment and reports on it. Measuring luck may first train the setup's `expert`.
pub fn simulate(setup: &Setup, experiment: &Experiment, on_outcomes: OnOutcomes) -> Result<Report> {
    Ok(run(setup, experiment, on_outcomes)?.finish())
}

/// Plays the experiment and returns its totals, which can be merged with those of other games.
pub fn tally(setup: &Setup, experiment: &Experiment, on_outcomes: OnOutcomes) -> Result<Tally> {
    Ok(run(setup, experiment, on_outcomes)?.tally)
}

fn run<'a>(
    setup: &'a Setup,
    experiment: &'a Experiment,
    on_outcomes: OnOutcomes,
) -> Result<ReportBuilder<'a>> {
    let deals = experiment.deal_batch(setup.players().len()).numbers()?;
    let mut runner = Runner::new(experiment, &[setup])?;
    let mut builder = ReportBuilder::new(setup, experiment);
    runner.play(deals, &mut |block| {
        for deal in block.outcomes.chunks(builder.games_per_deal) {
            builder.add_deal(deal);
        }
        on_outcomes(&block.outcomes)
    })?;
    builder.tally.event_counts = runner.event_counts(0);
    Ok(builder)
}
