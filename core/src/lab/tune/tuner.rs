//! A tuning from start to end: checking the input, searching, confirming, and writing the edition.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::edition_file::edition_text;
use super::objective::Metric;
use super::parameter::SearchSpace;
use super::sampler::Sampler;
use super::search::TrustRegionSearch;
use super::{Objective, SettingChange};
use crate::internal::agent::AgentKind;
use crate::internal::expert::check_seconds;
use crate::internal::game::{Options, Setup};
use crate::internal::lab::{Axis, Batch, Experiment};
use crate::internal::output::Output;
use crate::{Error, Result};

/// The share of the total time for confirming the result.
const CONFIRMATION_TIME: f64 = 0.12;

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
    pub met: bool,
    #[serde(skip)]
    pub is_a_share: bool,
}

pub struct Tuner {
    original: Setup,
    space: SearchSpace,
    objectives: Vec<Objective>,
    sampler: Sampler,
    /// Where the tuned edition goes. It is opened before the search, so that a bad path fails
    /// early.
    output: Option<(PathBuf, Output)>,
}

impl Tuner {
    pub const DEFAULT_SECONDS: f64 = 20.0;

    /// Checks everything, and plays no game. `batch` gives only the seed and the threads.
    pub fn new(
        options: &Options,
        axes: &[Axis],
        objectives: &[Objective],
        seconds: f64,
        batch: Batch,
        out: Option<&Path>,
    ) -> Result<Self> {
        let total_time = Duration::from_secs_f64(check_seconds(seconds)?);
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
            output = Some((path.to_owned(), file));
        }
        space.check_values()?;

        let needs_detail = objectives
            .iter()
            .any(|objective| objective.metric == Metric::LeadChanges);
        let sampler = Sampler::new(Experiment::new(batch).with_detail(needs_detail), total_time);
        Ok(Self {
            original,
            space,
            objectives: objectives.into(),
            sampler,
            output,
        })
    }

    /// The setup before tuning.
    pub fn original(&self) -> &Setup {
        &self.original
    }

    /// Searches, confirms, and writes the edition. `on_progress` is told the share of the time that
    /// has passed, from 0 to 1.
    pub fn run(mut self, on_progress: &mut dyn FnMut(f64)) -> Result<TuningReport> {
        let began = Instant::now();
        let total_time = self.sampler.total_time;
        let mut search = TrustRegionSearch::new(&self.space, &self.objectives, &mut self.sampler);
        let before = search.measure_carefully(&self.original)?;
        let best = search
            .run(&mut || on_progress(began.elapsed().div_duration_f64(total_time).min(1.0)))?;

        let tuned = self.space.setup_at(&best)?;
        let after = self
            .sampler
            .measure_with_pilots(&tuned, 0, CONFIRMATION_TIME)?;
        let players = self.original.players().len();
        let result = |objective: &Objective| {
            let value = objective.value(&after.responses, players);
            ObjectiveResult {
                text: objective.text.clone(),
                before: objective.value(&before.responses, players),
                value,
                met: objective.is_met(value),
                is_a_share: objective.metric.is_a_share(),
            }
        };
        let results: Vec<ObjectiveResult> = self.objectives.iter().map(result).collect();

        let mut file = None;
        if let Some((path, output)) = self.output {
            let text = edition_text(
                &tuned,
                &self.space.options.edition,
                &summary(&results),
                &path,
            )?;
            output.finish_with(&text)?;
            file = Some(path);
        }
        Ok(TuningReport {
            met: results.iter().all(|result| result.met),
            objectives: results,
            changes: self.space.changes(&best),
            games: after.games,
            seed: self.sampler.experiment.batch.seed,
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
