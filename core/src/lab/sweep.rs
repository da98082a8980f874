//! One batch for each value of one or two settings.

use std::str::FromStr;

use serde::Serialize;
use serde_json::{Map, Value as Json};

use super::{Batch, Progress, Report};
use crate::edition::Setting;
use crate::game::{Options, Setup, Variant};
use crate::{Error, Result};

const MAX_POINTS: usize = 1000;

/// `KEY=V1,V2,...`
#[derive(Clone, Debug)]
pub struct Axis {
    pub key: String,
    pub values: Vec<Json>,
}

impl FromStr for Axis {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::usage(format!("what varies is KEY=V1,V2,..., such as start_cash=800,1000, not `{text}`"));
        let (key, list) = text.split_once('=').ok_or_else(wrong)?;
        // As a TOML list first, so that a value may have commas of its own.
        let values = match Setting::value_of(&format!("[{list}]")) {
            Json::Array(values) => values,
            _ => list.split(',').map(Setting::value_of).collect(),
        };
        Ok(Self { key: key.trim().into(), values })
    }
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
            return Err(Error::usage("a sweep varies one setting, or two different ones"));
        }
        if !(1..=MAX_POINTS).contains(&axes.iter().map(|axis| axis.values.len()).product()) {
            return Err(Error::usage(format!("a sweep has 1 to {MAX_POINTS} points")));
        }
        let mut points = vec![Vec::new()];
        for Axis { key, values } in axes {
            let with = |point: &Vec<Setting>, value: &Json| {
                [&point[..], &[Setting { key: key.clone(), value: value.clone() }]].concat()
            };
            points = points.iter().flat_map(|point| values.iter().map(move |value| with(point, value))).collect();
        }
        let load = |point: Vec<Setting>| {
            let setup = Setup::new(&options.varied(Variant { settings: point.clone(), ..Variant::default() }))?;
            Ok((point, setup))
        };
        points.into_iter().map(load).collect::<Result<_>>().map(Self)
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
            let settings = point.iter().map(|setting| (setting.key.clone(), setting.value.clone())).collect();
            Ok(Point { settings, report: batch.report_with(setup, progress)? })
        };
        self.0.iter().map(play).collect()
    }
}
