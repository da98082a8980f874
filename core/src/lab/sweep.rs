//! `sweep`: one experiment for each value of one or two settings (a grid search).

use std::cmp::Reverse;
use std::str::FromStr;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Experiment, Progress, Report, simulate};
use crate::internal::edition::{RULES, Setting, WILDCARD};
use crate::internal::game::{Options, Setup};
use crate::{Error, Result};

const MAX_POINTS: usize = 1000;
/// The numbers of a range are below this, so that they are exact.
const MAX_NUMBER: f64 = 1e15;
/// Allows for rounding errors where a range is divided by its step.
const EPSILON: f64 = 1e-9;

/// A setting and its values. It is read from `KEY=V1,V2,...` or `KEY=LOW..HIGH[:STEP]`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: String,
    pub values: Vec<Json>,
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((key, values)) = text.split_once('=') else {
            let forms = "KEY=V1,V2,... or KEY=LOW..HIGH[:STEP], such as start_cash=800,1000";
            return Err(Error::usage(format!(
                "what varies is {forms}, not `{text}`"
            )));
        };
        let values = if let Some((low, rest)) = values.split_once("..")
            && low.trim().parse::<f64>().is_ok()
        {
            parse_range(low, rest)
                .map_err(|why| Error::usage(format!("in the range `{values}`, {why}")))?
        } else {
            parse_list(values)
        };
        Ok(Self {
            key: key.trim().into(),
            values,
        })
    }
}

fn parse_list(text: &str) -> Vec<Json> {
    // It is tried as a TOML list first, so that a value may have commas of its own.
    match Setting::value_of(&format!("[{text}]")) {
        Json::Array(values) => values,
        _ => text.split(',').map(Setting::value_of).collect(),
    }
}

/// `what` names the number in an error.
fn parse_number(text: &str, what: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.abs() < MAX_NUMBER => Ok(number),
        Ok(number) if !number.is_nan() => {
            Err(format!("{what} is past the limit of {MAX_NUMBER:e}"))
        }
        _ => Err(format!("{what} must be a number")),
    }
}

/// `rest` is `HIGH` or `HIGH:STEP`. With no step, the values are the two ends and the multiples of
/// a round step between them.
fn parse_range(low: &str, rest: &str) -> Result<Vec<Json>, String> {
    let (high, given_step) = match rest.split_once(':') {
        Some((high, step)) => (high, Some(step)),
        None => (rest, None),
    };
    let low = parse_number(low, "the start")?;
    let high = parse_number(high, "the end")?;
    if high < low {
        return Err("the end must be a number, and no less than the start".into());
    }
    let step = match given_step {
        Some(text) => parse_number(text, "the step")?,
        None => round_step(low, high),
    };
    if step <= 0.0 {
        return Err("the step must be a number above 0".into());
    }
    let first = if given_step.is_some() {
        low
    } else {
        (low / step - EPSILON).ceil() * step
    };
    let steps = ((high - first) / step + EPSILON).floor();
    if steps >= MAX_POINTS as f64 {
        return Err(format!(
            "there are more than {MAX_POINTS} values; give a larger step"
        ));
    }

    let mut numbers = vec![low];
    numbers.extend((0..=steps as usize).map(|index| first + step * index as f64));
    if given_step.is_none() {
        numbers.push(high);
    }
    let mut values: Vec<Json> = numbers.into_iter().map(rounded_json).collect();
    values.dedup();
    Ok(values)
}

/// Rounds to nine decimals. A whole number becomes a JSON integer.
fn rounded_json(number: f64) -> Json {
    let rounded = (number * 1e9).round() / 1e9;
    if rounded.fract() == 0.0 {
        Json::from(rounded as i64)
    } else {
        Json::from(rounded)
    }
}

/// The largest step of the series 1, 2, 5, 10, 20 and so on that gives at least ten values. Between
/// whole numbers, the step is whole too.
fn round_step(low: f64, high: f64) -> f64 {
    let lowest_power = if low.fract() == 0.0 && high.fract() == 0.0 {
        0
    } else {
        -6
    };
    for power in (lowest_power..15).rev() {
        for digit in [5.0, 2.0, 1.0] {
            let step = digit * 10f64.powi(power);
            if (high - low) / step >= 9.0 - EPSILON {
                return step;
            }
        }
    }
    10f64.powi(lowest_power)
}

/// One point of a sweep's grid, with its results.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub settings: Map<String, Json>,
    pub report: Report,
}

/// A grid of settings. Every point's setup is loaded before any game is played.
pub struct Sweep {
    /// What all the points have in common.
    options: Options,
    points: Vec<(Vec<Setting>, Setup)>,
}

impl Sweep {
    pub fn new(options: &Options, axes: &[Axis]) -> Result<Self> {
        let axes_are_valid = match axes {
            [_] => true,
            [first, second] => {
                Setting::canonical_key(&first.key) != Setting::canonical_key(&second.key)
            }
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
        let mut points = Vec::new();
        for settings in cartesian_product(axes) {
            // A key with a `*` comes first, so that it does not undo the other.
            let mut in_order = settings.clone();
            in_order.sort_by_key(|setting| Reverse(setting.key.matches(WILDCARD).count()));
            let setup = Setup::new(&options.with_settings(in_order))?;
            points.push((settings, setup));
        }
        Ok(Self { options, points })
    }

    /// The setup before anything is varied, as arguments of the command.
    pub fn arguments(&self) -> String {
        self.options.arguments()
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

/// `options` without the added rules that an axis of `rules` names. Such a rule would otherwise be
/// in play at every point.
fn without_varied_rules(options: &Options, axes: &[Axis]) -> Options {
    let mut options = options.clone();
    for axis in axes.iter().filter(|axis| axis.key.trim() == RULES) {
        let varied = || axis.values.iter().filter_map(Json::as_array).flatten();
        options
            .rules
            .retain(|rule| varied().all(|other| other != rule));
    }
    options
}

/// Every combination of one value from each axis. The last axis changes fastest.
fn cartesian_product(axes: &[Axis]) -> Vec<Vec<Setting>> {
    let mut combinations = vec![Vec::new()];
    for axis in axes {
        let mut longer = Vec::new();
        for combination in &combinations {
            for value in &axis.values {
                let mut settings = combination.clone();
                settings.push(Setting {
                    key: axis.key.clone(),
                    value: value.clone(),
                });
                longer.push(settings);
            }
        }
        combinations = longer;
    }
    combinations
}
