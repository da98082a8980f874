//! `sweep`: one experiment for each value of one or two settings (a grid search).

use std::str::FromStr;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Experiment, Progress, Report, simulate};
use crate::internal::edition::Setting;
use crate::internal::game::{Options, Setup};
use crate::{Error, Result};

const MAX_POINTS: usize = 1000;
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
            && let Some(low) = parse_number(low)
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

fn parse_number(text: &str) -> Option<f64> {
    text.trim()
        .parse::<f64>()
        .ok()
        .filter(|number| number.abs() < 1e15)
}

/// `rest` is `HIGH` or `HIGH:STEP`. With no step, the values are the two ends and the multiples of
/// a round step between them.
fn parse_range(low: f64, rest: &str) -> Result<Vec<Json>, String> {
    let (high, given_step) = match rest.split_once(':') {
        Some((high, step)) => (high, Some(step)),
        None => (rest, None),
    };
    let Some(high) = parse_number(high).filter(|&high| high >= low) else {
        return Err("the end must be a number, and no less than the start".into());
    };
    let step = match given_step {
        Some(text) => parse_number(text)
            .filter(|&step| step > 0.0)
            .ok_or("the step must be a number above 0")?,
        None => round_step(low, high),
    };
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
    points: Vec<(Vec<Setting>, Setup)>,
}

impl Sweep {
    pub fn new(options: &Options, axes: &[Axis]) -> Result<Self> {
        let axes_are_valid = match axes {
            [_] => true,
            [first, second] => first.key != second.key,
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
        let mut points = Vec::new();
        for settings in cartesian_product(axes) {
            let setup = Setup::new(&options.with_settings(settings.clone()))?;
            points.push((settings, setup));
        }
        Ok(Self { points })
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
