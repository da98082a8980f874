//! One batch for each value of one or two settings.

use std::str::FromStr;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Batch, Progress, Report};
use crate::edition::Setting;
use crate::game::{Options, Setup, Variant};
use crate::{Error, Result};

const MAX_POINTS: usize = 1000;

/// `KEY=V1,V2,...` or `KEY=LOW..HIGH[:STEP]`
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: String,
    pub values: Vec<Json>,
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || {
            Error::usage(format!(
                "what varies is KEY=V1,V2,... or KEY=LOW..HIGH[:STEP], such as start_cash=800,1000, not `{text}`"
            ))
        };
        let (key, list) = text.split_once('=').ok_or_else(wrong)?;
        if let Some(values) = range(list).transpose()? {
            return Ok(Self {
                key: key.trim().into(),
                values,
            });
        }
        // As a TOML list first, so that a value may have commas of its own.
        let values = match Setting::value_of(&format!("[{list}]")) {
            Json::Array(values) => values,
            _ => list.split(',').map(Setting::value_of).collect(),
        };
        Ok(Self {
            key: key.trim().into(),
            values,
        })
    }
}

/// None unless it begins with a number and `..`.
fn range(text: &str) -> Option<Result<Vec<Json>>> {
    let number = |text: &str| {
        text.trim()
            .parse::<f64>()
            .ok()
            .filter(|number| number.abs() < 1e15)
    };
    let (low, rest) = text
        .split_once("..")
        .and_then(|(low, rest)| Some((number(low)?, rest)))?;
    let (high, step) = rest
        .split_once(':')
        .map_or((rest, None), |(high, step)| (high, Some(step)));
    let wrong = |why: &str| Some(Err(Error::usage(format!("in the range `{text}`, {why}"))));
    let Some(high) = number(high).filter(|&high| high >= low) else {
        return wrong("the end must be a number, and no less than the start");
    };
    let Some(size) = step
        .map_or(Some(round_step(low, high)), number)
        .filter(|&step| step > 0.0)
    else {
        return wrong("the step must be a number above 0");
    };
    // With no step given, the values are its multiples, and the two ends.
    let first = if step.is_some() {
        low
    } else {
        (low / size - 1e-9).ceil() * size
    };
    let steps = ((high - first) / size + 1e-9).floor();
    if steps >= MAX_POINTS as f64 {
        return wrong(&format!(
            "there are more than {MAX_POINTS} values; give a larger step"
        ));
    }
    let value = |number: f64| match (number * 1e9).round() / 1e9 {
        whole if whole.fract() == 0.0 => Json::from(whole as i64),
        other => other.into(),
    };
    let between = (0..=steps as usize).map(|at| first + size * at as f64);
    let mut values = Vec::from_iter(
        [low]
            .into_iter()
            .chain(between)
            .chain(step.is_none().then_some(high))
            .map(value),
    );
    values.dedup();
    Some(Ok(values))
}

/// The largest of 1, 2, 5, 10 and so on that gives ten values or more. Between whole numbers it is
/// whole.
fn round_step(low: f64, high: f64) -> f64 {
    let least = if low.fract() == 0.0 && high.fract() == 0.0 {
        0
    } else {
        -6
    };
    let mut all = (least..15)
        .rev()
        .flat_map(|power| [5.0, 2.0, 1.0].map(|digit| digit * 10f64.powi(power)));
    all.find(|step| (high - low) / step >= 9.0 - 1e-9)
        .unwrap_or(10f64.powi(least))
}

#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub settings: Map<String, Json>,
    pub report: Report,
}

/// Every point's setup, loaded before any game is played.
pub struct Sweep(Vec<(Vec<Setting>, Setup)>);

impl Sweep {
    pub fn new(options: &Options, axes: &[Axis]) -> Result<Self> {
        if !(1..=2).contains(&axes.len()) || axes.len() == 2 && axes[0].key == axes[1].key {
            return Err(Error::usage(
                "a sweep varies one setting, or two different ones",
            ));
        }
        if !(1..=MAX_POINTS).contains(&axes.iter().map(|axis| axis.values.len()).product()) {
            return Err(Error::usage(format!(
                "a sweep has 1 to {MAX_POINTS} points"
            )));
        }
        let mut points = vec![Vec::new()];
        for Axis { key, values } in axes {
            let with = |point: &Vec<Setting>, value: &Json| {
                [
                    &point[..],
                    &[Setting {
                        key: key.clone(),
                        value: value.clone(),
                    }],
                ]
                .concat()
            };
            points = points
                .iter()
                .flat_map(|point| values.iter().map(move |value| with(point, value)))
                .collect();
        }
        let load = |point: Vec<Setting>| {
            let setup = Setup::new(&options.varied(Variant {
                settings: point.clone(),
                ..Variant::default()
            }))?;
            Ok((point, setup))
        };
        points
            .into_iter()
            .map(load)
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn points(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn setups(&self) -> impl Iterator<Item = &Setup> {
        self.0.iter().map(|(_, setup)| setup)
    }

    /// Every point plays the same dice.
    pub fn run(&self, batch: &Batch, progress: Progress) -> Result<Vec<Point>> {
        let play = |(point, setup): &(Vec<Setting>, Setup)| {
            let settings = point
                .iter()
                .map(|setting| (setting.key.clone(), setting.value.clone()))
                .collect();
            Ok(Point {
                settings,
                report: batch.report_with(setup, progress)?,
            })
        };
        self.0.iter().map(play).collect()
    }
}
