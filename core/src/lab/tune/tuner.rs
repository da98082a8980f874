//! A tuning from start to end: checking the input, searching, confirming, and writing the edition.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::edition_file::{edition_text, setup_of_text};
use super::objective::Metric;
use super::parameter::SearchSpace;
use super::sampler::{Sampler, TuningBudget};
use super::search::TrustRegionSearch;
use super::{Objective, SettingChange};
use crate::internal::agent::AgentKind;
use crate::internal::game::{Options, Setup};
use crate::internal::lab::{Axis, Batch, Experiment};
use crate::internal::output::Output;
use crate::internal::text::printable;
use crate::{Error, Result};

/// The share of the budget for confirming the result.
const CONFIRMATION_SHARE: f64 = 0.12;

/// The object that `tune --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TuningReport {
    /// Whether every objective is met.
    pub met: bool,
    #[serde(rename = "wishes")]
    pub objectives: Vec<ObjectiveResult>,
    pub changes: Vec<SettingChange>,
    /// How many games confirmed the result. They are the first games of `seed`.
    pub games: u64,
    pub seed: u64,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ObjectiveResult {
    /// The objective as the user wrote it.
    #[serde(rename = "wish")]
    pub text: String,
    /// The metric's value under the original settings.
    pub before: f64,
    /// Its value under the tuned settings.
    pub value: f64,
    /// The 95% confidence intervals of `value` and of `before`.
    pub interval: [f64; 2],
    pub before_interval: [f64; 2],
    pub met: bool,
    #[serde(skip)]
    pub is_a_share: bool,
}

pub struct Tuner {
    original: Setup,
    space: SearchSpace,
    objectives: Vec<Objective>,
    experiment: Experiment,
    budget: TuningBudget,
    /// Where the tuned edition goes. It is opened before the search, so that a bad path fails
    /// early.
    output: Option<Output>,
}

impl Tuner {
    /// Checks everything, and plays no game. `batch` gives only the seed and the threads.
    pub fn new(
        options: &Options,
        axes: &[Axis],
        objectives: &[Objective],
        budget: TuningBudget,
        batch: Batch,
        out: Option<&Path>,
    ) -> Result<Self> {
        if axes.is_empty() || objectives.is_empty() {
            return Err(Error::usage("tuning needs something to vary, and a wish"));
        }
        if options
            .players
            .iter()
            .any(|agent| matches!(agent.kind, AgentKind::RulesExpert))
        {
            return Err(Error::usage(
                "`expert` would be trained for every trial; train one into a file, and seat that",
            ));
        }
        if out == Some(Path::new("-")) {
            return Err(Error::usage("give -o a file"));
        }

        let original = Setup::new(options)?;
        let space = SearchSpace::new(options, &original, axes)?;
        let mut output = None;
        if let Some(path) = out {
            let file = Output::create(path)?;
            file.spare(original.files())?;
            output = Some(file);
        }
        space.check_values()?;

        let needs_detail = objectives
            .iter()
            .any(|objective| objective.metric == Metric::LeadChanges);
        Ok(Self {
            original,
            space,
            objectives: objectives.into(),
            experiment: Experiment::new(batch).with_detail(needs_detail),
            budget,
            output,
        })
    }

    /// The setup before tuning.
    pub fn original(&self) -> &Setup {
        &self.original
    }

    /// Searches, confirms, and writes the edition. `on_progress` is told the share of the budget
    /// that is spent, from 0 to 1.
    pub fn run(self, on_progress: &mut dyn FnMut(f64)) -> Result<TuningReport> {
        let mut sampler = Sampler::new(self.experiment, self.budget);
        let mut search = TrustRegionSearch::new(&self.space, &self.objectives, &mut sampler);
        let before = search.measure_carefully(&self.original)?;
        let best = search.run(&mut |spent| on_progress(spent.min(1.0)))?;

        // What is confirmed is the file's own game, so the two cannot differ.
        let options = &self.space.options;
        let mut tuned = self.space.setup_at(&best)?;
        let mut text = String::new();
        if let Some(output) = &self.output {
            text = edition_text(&tuned, &options.edition, output.path())?;
            tuned = setup_of_text(&text, output.path(), options)?;
        }
        let after = sampler.measure_with_pilots(&tuned, 0, CONFIRMATION_SHARE)?;
        let players = self.original.players().len();
        let result = |objective: &Objective| {
            let value = objective.value(&after.responses, players);
            ObjectiveResult {
                text: objective.text.clone(),
                before: objective.value(&before.responses, players),
                value,
                interval: objective.interval(&after, players),
                before_interval: objective.interval(&before, players),
                met: objective.is_met(value),
                is_a_share: objective.metric.is_a_share(),
            }
        };
        let results: Vec<ObjectiveResult> = self.objectives.iter().map(result).collect();

        let file = self.output.as_ref().map(|output| output.path().to_owned());
        if let Some(output) = self.output {
            let goal = printable(&summary(&results));
            output.finish_with(&format!(
                "# Tuned for {players} players, towards {goal}.\n{text}"
            ))?;
        }
        Ok(TuningReport {
            met: results.iter().all(|result| result.met),
            objectives: results,
            changes: self.space.changes(&best),
            games: after.report.games,
            seed: self.experiment.batch.seed,
            file,
        })
    }
}

/// The objectives in one line, for the comment at the top of the edition.
fn summary(results: &[ObjectiveResult]) -> String {
    let describe = |result: &ObjectiveResult| {
        if result.met {
            result.text.clone()
        } else {
            format!("{} (not met)", result.text)
        }
    };
    results.iter().map(describe).collect::<Vec<_>>().join(", ")
}
