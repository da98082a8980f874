//! `sweep`: one experiment for each value of one or two settings (a grid search).

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::axis::{Axis, varied_rules, without_varied_rules};
use super::{Experiment, Progress, Report, simulate};
use crate::internal::edition::Setting;
use crate::internal::game::{Options, Setup};
use crate::{Error, Result};

const MAX_POINTS: usize = 1000;

/// One point of a sweep's grid, with its results.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub settings: Map<String, Json>,
    pub report: Report,
}

/// A grid of settings. Every point's setup is loaded before any game is played.
pub struct Sweep {
    /// What all the points have in common.
    common: Options,
    points: Vec<(Vec<Setting>, Setup)>,
}

impl Sweep {
    pub fn new(options: &Options, axes: &[Axis]) -> Result<Self> {
        let axes_are_valid = match axes {
            [_] => true,
            [first, second] => first.shared_key(second).is_none(),
            _ => false,
        };
        if !axes_are_valid {
            return Err(Error::usage(
                "a sweep varies one setting, or two different ones",
            ));
        }
        let count: usize = axes.iter().map(|axis| axis.values.len()).product();
        if !(1..=MAX_POINTS).contains(&count) {
            return Err(Error::usage(format!(
                "a sweep has 1 to {MAX_POINTS} points"
            )));
        }
        let options = without_varied_rules(options, axes);
        // Each point replaces this list, and so drops the settings of the rules that it lacks.
        let mut with_all_rules = options.clone();
        let varied = varied_rules(axes);
        if !varied.is_empty() {
            with_all_rules
                .settings
                .push(Setting::list_of_rules(varied.into()));
        }
        let mut order = Vec::from_iter(0..axes.len());
        order.sort_by_cached_key(|&index| axes[index].precedence());
        let mut points = Vec::new();
        for settings in cartesian_product(axes) {
            let in_order = order.iter().map(|&index| settings[index].clone());
            let setup = Setup::new(&with_all_rules.with_settings(in_order.collect()))?;
            points.push((settings, setup));
        }
        let common = options.without_keys_of(&points[0].0);
        Ok(Self { common, points })
    }

    /// The setup without what is varied, as arguments of the command.
    pub fn arguments(&self) -> String {
        self.common.arguments()
    }

    pub fn point_count(&self) -> u64 {
        self.points.len() as u64
    }

    pub fn setups(&self) -> impl Iterator<Item = &Setup> {
        self.points.iter().map(|(_, setup)| setup)
    }

    /// Plays `experiment` at every point, on the same dice.
    pub fn run(&self, experiment: &Experiment, progress: Progress) -> Result<Vec<Point>> {
        let mut results = Vec::new();
        for (settings, setup) in &self.points {
            let report = simulate(setup, experiment, &mut |outcomes| {
                progress(outcomes.len() as u64);
                Ok(())
            })?;
            let settings = settings
                .iter()
                .map(|setting| (setting.key.clone(), setting.value.clone()));
            results.push(Point {
                settings: settings.collect(),
                report,
            });
        }
        Ok(results)
    }
}

/// Every combination of one value from each axis. The last axis changes fastest.
fn cartesian_product(axes: &[Axis]) -> Vec<Vec<Setting>> {
    let mut combinations = vec![Vec::new()];
    for axis in axes {
        let mut longer = Vec::new();
        for combination in &combinations {
            for value in &axis.values {
                let mut settings = combination.clone();
                settings.push(axis.setting(value));
                longer.push(settings);
            }
        }
        combinations = longer;
    }
    combinations
}
