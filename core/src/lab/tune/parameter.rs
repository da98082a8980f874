//! The settings that a search may change.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::internal::edition::{RULES, Setting, WILDCARD};
use crate::internal::game::{Options, Setup};
use crate::internal::lab::axis::{Axis, without_varied_rules};
use crate::{Error, Result};

/// Any change adds this to the distance from the original, so a few clear changes count as nearer
/// than many small ones.
const DISTANCE_OF_ANY_CHANGE: f64 = 0.1;
/// The distance between two values that are not numbers.
const DISTANCE_OF_CATEGORIES: f64 = 0.5;
/// A numeric parameter is checked at this many of its first values, and at its last.
const VALUES_CHECKED: usize = 20;
/// The most values of all the parameters together.
const MAX_VALUES: usize = 1_000_000;

/// A point in the search: for each parameter, an index into its values.
pub(super) type Assignment = Vec<usize>;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SettingChange {
    pub key: String,
    pub from: Json,
    pub to: Json,
}

pub(super) struct Parameter {
    key: String,
    /// Numbers are in ascending order.
    pub values: Vec<Json>,
    /// The setting's value before tuning.
    original: Json,
    /// The index of the original value, or of the value nearest to it.
    pub start: usize,
    /// The values scaled to lie from 0 to 1. It is `None` unless all of them are numbers.
    pub scaled: Option<Vec<f64>>,
}

impl Parameter {
    fn new(key: String, values: Vec<Json>, original: Json) -> Self {
        if values.iter().all(Json::is_number) {
            return Self::numeric(key, values, original);
        }
        let start = values
            .iter()
            .position(|value| *value == original)
            .unwrap_or(0);
        Self {
            key,
            values,
            original,
            start,
            scaled: None,
        }
    }

    fn numeric(key: String, mut values: Vec<Json>, original: Json) -> Self {
        let number = |value: &Json| value.as_f64().unwrap_or_default();
        // Leaving the setting as it is must be possible, even if it lies between two of the values.
        if let Some(original_number) = original.as_f64()
            && values.iter().any(|value| number(value) < original_number)
            && values.iter().any(|value| number(value) > original_number)
            && values.iter().all(|value| number(value) != original_number)
        {
            values.push(original.clone());
        }
        values.sort_by(|a, b| number(a).total_cmp(&number(b)));

        let numbers: Vec<f64> = values.iter().map(number).collect();
        let lowest = numbers[0];
        let highest = numbers[numbers.len() - 1];
        let target = original.as_f64().unwrap_or(lowest.midpoint(highest));
        let gap = |index: usize| (numbers[index] - target).abs();
        let start = (0..numbers.len())
            .min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
            .unwrap_or(0);

        let width = (highest - lowest).max(f64::MIN_POSITIVE);
        let scaled = numbers
            .iter()
            .map(|number| (number - lowest) / width)
            .collect();
        Self {
            key,
            values,
            original,
            start,
            scaled: Some(scaled),
        }
    }

    /// The distance between the values at two indices, from 0 to 1.
    pub fn distance(&self, a: usize, b: usize) -> f64 {
        match &self.scaled {
            Some(scaled) => (scaled[a] - scaled[b]).abs(),
            None if a == b => 0.0,
            None => DISTANCE_OF_CATEGORIES,
        }
    }

    pub fn distance_from_start(&self, index: usize) -> f64 {
        if index == self.start {
            0.0
        } else {
            self.distance(index, self.start) + DISTANCE_OF_ANY_CHANGE
        }
    }

    /// The indices within `radius` of `centre`. They always include its two neighbours, and all the
    /// values of a parameter that is not numeric.
    pub fn neighbourhood(&self, centre: usize, radius: f64) -> Vec<usize> {
        let is_near = |&index: &usize| {
            self.scaled.is_none()
                || index.abs_diff(centre) <= 1
                || self.distance(centre, index) <= radius
        };
        (0..self.values.len()).filter(is_near).collect()
    }
}

/// The parameters, and the options whose settings they change.
pub(super) struct SearchSpace {
    pub options: Options,
    pub parameters: Vec<Parameter>,
}

impl SearchSpace {
    /// `original` is the setup of `options`. A `*` in an axis's key makes a parameter for each
    /// match.
    pub fn new(options: &Options, original: &Setup, axes: &[Axis]) -> Result<Self> {
        check_distinct(axes)?;
        let (options, listed_rules) = with_varied_rules_listed(options, original, axes);
        let mut axes = Vec::from_iter(axes);
        axes.sort_by_cached_key(|axis| axis.precedence());

        let settings = all_settings(original);
        let mut parameters: Vec<Parameter> = Vec::new();
        let mut value_count = 0;
        for axis in axes {
            // In `settings`, this key holds the rules' parameters. As a setting, it is their list.
            let matches = if axis.key.trim() == RULES {
                vec![(RULES.into(), listed_rules.clone())]
            } else {
                matching_settings(original, &settings, &axis.key)
            };
            if matches.is_empty() || axis.values.is_empty() {
                return Err(Error::usage(format!("`{}` has nothing to vary", axis.key)));
            }
            value_count += matches.len() * axis.values.len();
            if value_count > MAX_VALUES {
                return Err(Error::usage(format!(
                    "the settings have more than {MAX_VALUES} values in all; give a larger step"
                )));
            }
            for (key, value) in matches {
                // As with `--set`, a later axis replaces an earlier one.
                parameters.retain(|parameter| parameter.key != key);
                parameters.push(Parameter::new(key, axis.values.clone(), value));
            }
        }
        Ok(Self {
            options,
            parameters,
        })
    }

    /// Fails if a parameter has a value that its setting does not take.
    pub fn check_values(&self) -> Result<()> {
        for parameter in &self.parameters {
            for (index, value) in parameter.values.iter().enumerate() {
                let is_last = index + 1 == parameter.values.len();
                if parameter.scaled.is_none() || index < VALUES_CHECKED || is_last {
                    let setting = Setting {
                        key: parameter.key.clone(),
                        value: value.clone(),
                    };
                    Setup::new(&self.options.with_settings(vec![setting]))?;
                }
            }
        }
        Ok(())
    }

    /// The settings that differ from the original at `assignment`.
    pub fn changes(&self, assignment: &[usize]) -> Vec<SettingChange> {
        let changes = self
            .parameters
            .iter()
            .zip(assignment)
            .map(|(parameter, &index)| SettingChange {
                key: parameter.key.clone(),
                from: parameter.original.clone(),
                to: parameter.values[index].clone(),
            });
        changes.filter(|change| change.from != change.to).collect()
    }

    pub fn setup_at(&self, assignment: &[usize]) -> Result<Setup> {
        let changes = self.changes(assignment).into_iter();
        let settings = changes.map(|change| Setting {
            key: change.key,
            value: change.to,
        });
        Setup::new(&self.options.with_settings(settings.collect()))
    }
}

/// Fails if one axis has a table that sets another's key. Only one of them could take effect.
fn check_distinct(axes: &[Axis]) -> Result<()> {
    for (index, axis) in axes.iter().enumerate() {
        for earlier in &axes[..index] {
            if Setting::canonical_key(&axis.key) != Setting::canonical_key(&earlier.key)
                && let Some(key) = axis.shared_key(earlier)
            {
                return Err(Error::usage(format!("`{key}` is varied twice")));
            }
        }
    }
    Ok(())
}

/// The same game, with the added rules that an axis names moved to the edition's list, where the
/// axis can take them out. Returns it with that list. `original` is the setup of `options`.
fn with_varied_rules_listed(options: &Options, original: &Setup, axes: &[Axis]) -> (Options, Json) {
    let presets = &original.rulebook.ruleset.edition.presets;
    let mut listed: Vec<&String> = presets.rules.iter().map(|(rule, _)| rule).collect();
    let rest = without_varied_rules(options, axes);
    if rest.rules == options.rules {
        return (rest, json!(listed));
    }
    for rule in &options.rules {
        if !rest.rules.contains(rule) && !listed.contains(&rule) {
            listed.push(rule);
        }
    }
    let setting = Setting::list_of_rules(json!(listed));
    (rest.with_settings(vec![setting]), json!(listed))
}

/// Every setting of `setup`, as a tree with the keys of `--set`.
fn all_settings(setup: &Setup) -> Json {
    let ruleset = &setup.rulebook.ruleset;
    let mut settings = ruleset.edition.source.clone();
    settings[RULES] = ruleset
        .rules
        .iter()
        .map(|rule| (&rule.name, json!(rule.params)))
        .collect();
    settings["rounds"] = json!(ruleset.rounds);
    settings
}

/// The canonical key and the value of each setting that `pattern` names. `settings` are those of
/// `setup`.
fn matching_settings(setup: &Setup, settings: &Json, pattern: &str) -> Vec<(String, Json)> {
    let pattern = Setting::canonical_key(pattern);
    let keys = setup
        .rulebook
        .parameters_matching(&pattern)
        .unwrap_or(vec![pattern]);
    keys.iter().flat_map(|key| look_up(settings, key)).collect()
}

/// A `*` in `pattern` matches every key that is there. Any other name matches even if it is not
/// there yet, and its value is then null.
fn look_up(settings: &Json, pattern: &str) -> Vec<(String, Json)> {
    let mut matches = vec![(Vec::new(), settings)];
    for part in pattern.split('.') {
        let mut deeper = Vec::new();
        for (path, value) in matches {
            let names: Vec<&str> = match value.as_object() {
                _ if part != WILDCARD => vec![part],
                Some(table) => table.keys().map(String::as_str).collect(),
                None => Vec::new(),
            };
            for name in names {
                deeper.push(([&path[..], &[name]].concat(), &value[name]));
            }
        }
        matches = deeper;
    }
    matches
        .into_iter()
        .map(|(path, value)| (path.join("."), value.clone()))
        .collect()
}
