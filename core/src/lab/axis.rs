//! What `sweep` and `tune` vary: a setting and its values.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::str::FromStr;

use serde_json::Value as Json;

use crate::internal::edition::{RULES, Setting, WILDCARD};
use crate::internal::game::Options;
use crate::{Error, Result};

/// The most values of a range.
const MAX_RANGE: usize = 1000;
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

impl Axis {
    pub(super) fn setting(&self, value: &Json) -> Setting {
        Setting {
            key: self.key.clone(),
            value: value.clone(),
        }
    }

    /// The canonical keys that its values set. A table sets those within it.
    fn leaf_keys(&self) -> BTreeSet<String> {
        let tables = self.values.iter().filter(|value| value.is_object());
        let mut keys: BTreeSet<String> = tables
            .flat_map(|table| self.setting(table).leaf_keys())
            .collect();
        keys.insert(Setting::canonical_key(&self.key));
        keys
    }

    /// A key that both set, under any spelling.
    pub(super) fn shared_key(&self, other: &Self) -> Option<String> {
        let others = other.leaf_keys();
        self.leaf_keys()
            .into_iter()
            .find(|key| others.contains(key))
    }

    /// Sorted by this, an axis with a `*` comes first, and so does not undo one that has a name.
    pub(super) fn precedence(&self) -> impl Ord + use<> {
        let wildcards = |key: &String| key.matches(WILDCARD).count();
        Reverse(self.leaf_keys().iter().map(wildcards).max())
    }

    /// Every rule that its values name, if it varies the list of rules.
    fn rules(&self) -> impl Iterator<Item = &str> {
        let values = if self.key.trim() == RULES {
            &self.values[..]
        } else {
            &[]
        };
        let listed = values.iter().filter_map(Json::as_array).flatten();
        listed.filter_map(Json::as_str)
    }
}

/// Every rule that some value of `axes` puts in play.
pub(super) fn varied_rules(axes: &[Axis]) -> Vec<&str> {
    axes.iter().flat_map(Axis::rules).collect()
}

/// `options` without the added rules that an axis names. Such a rule would otherwise be in play at
/// every value.
pub(super) fn without_varied_rules(options: &Options, axes: &[Axis]) -> Options {
    let varied = varied_rules(axes);
    let mut options = options.clone();
    options
        .rules
        .retain(|rule| !varied.contains(&rule.as_str()));
    options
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
    if steps >= MAX_RANGE as f64 {
        return Err(format!(
            "there are more than {MAX_RANGE} values; give a larger step"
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
