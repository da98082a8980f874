//! The settings that a search may turn.

use serde_json::{Value as Json, json};

use crate::game::Setup;
use crate::lab::Axis;
use crate::{Error, Result};

/// What any change counts as, beside its size: so a few clear changes are nearer than many small
/// ones.
const ANY_CHANGE: f64 = 0.1;

pub(super) struct Dial {
    pub key: String,
    /// Numbers are in order.
    pub values: Vec<Json>,
    pub original: Json,
    /// The place of the original, or of the value nearest to it.
    pub home: usize,
    /// If all are numbers: each from 0 for the least to 1 for the most.
    pub scale: Option<Vec<f64>>,
}

/// Every setting, by the keys of `--set`.
fn settings(setup: &Setup) -> Json {
    let ruleset = &setup.rulebook.ruleset;
    let mut all = ruleset.edition.source.clone();
    all["rules"] = ruleset
        .rules
        .iter()
        .map(|rule| (&rule.name, json!(rule.params)))
        .collect();
    all["rounds"] = json!(ruleset.rounds);
    all
}

/// Each key that `path` stands for beneath `key`, with its value. `*` is every key that is there.
fn expand(key: &str, value: &Json, path: &[&str]) -> Vec<(String, Json)> {
    let Some((&first, rest)) = path.split_first() else {
        return vec![(key[1..].into(), value.clone())];
    };
    let all = || {
        value
            .as_object()
            .into_iter()
            .flat_map(|table| table.keys().map(String::as_str))
            .collect()
    };
    let names = if first == "*" { all() } else { vec![first] };
    names
        .into_iter()
        .flat_map(|name| expand(&format!("{key}.{name}"), &value[name], rest))
        .collect()
}

impl Dial {
    pub fn all(setup: &Setup, axes: &[Axis]) -> Result<Vec<Self>> {
        let settings = settings(setup);
        let mut dials = Vec::<Self>::new();
        for Axis { key, values } in axes {
            let found = expand(
                "",
                &settings,
                &Vec::from_iter(key.split('.').map(str::trim)),
            );
            if found.is_empty() || values.is_empty() {
                return Err(Error::usage(format!("`{key}` has nothing to vary")));
            }
            for (key, original) in found {
                // As with `--set`, the later has the last word.
                dials.retain(|dial| dial.key != key);
                dials.push(Self::new(key, values.clone(), original));
            }
        }
        Ok(dials)
    }

    fn new(key: String, mut values: Vec<Json>, original: Json) -> Self {
        let Some(mut numbers) = values.iter().map(Json::as_f64).collect::<Option<Vec<_>>>() else {
            let home = values
                .iter()
                .position(|value| *value == original)
                .unwrap_or(0);
            return Self {
                key,
                values,
                original,
                home,
                scale: None,
            };
        };
        // Leaving it as it is must be possible, even between two steps.
        let lies_between =
            |was: &f64| numbers.iter().any(|it| it < was) && numbers.iter().any(|it| it > was);
        if let Some(was) = original
            .as_f64()
            .filter(|was| lies_between(was) && !numbers.contains(was))
        {
            values.push(original.clone());
            numbers.push(was);
        }
        values.sort_by(|a, b| {
            a.as_f64()
                .unwrap_or(0.0)
                .total_cmp(&b.as_f64().unwrap_or(0.0))
        });
        numbers.sort_by(f64::total_cmp);
        let least = numbers[0];
        let most = numbers[numbers.len() - 1];
        let was = original.as_f64().unwrap_or(least.midpoint(most));
        let distance = |at: &usize| (numbers[*at] - was).abs();
        let home = (0..numbers.len())
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(0);
        let scale = numbers
            .iter()
            .map(|number| (number - least) / (most - least).max(f64::MIN_POSITIVE))
            .collect();
        Self {
            key,
            values,
            original,
            home,
            scale: Some(scale),
        }
    }

    /// From 0 to 1.
    pub fn between(&self, a: usize, b: usize) -> f64 {
        self.scale
            .as_ref()
            .map_or(f64::from(a != b) / 2.0, |scale| (scale[a] - scale[b]).abs())
    }

    pub fn distance_from_home(&self, at: usize) -> f64 {
        self.between(at, self.home) + ANY_CHANGE * f64::from(at != self.home)
    }

    /// The places within `reach` of one, as a share of the whole range. A neighbour always is, and
    /// so is any word.
    pub fn around(&self, at: usize, reach: f64) -> Vec<usize> {
        let is_near = |&other: &usize| {
            self.scale.is_none() || other.abs_diff(at) <= 1 || self.between(at, other) <= reach
        };
        (0..self.values.len()).filter(is_near).collect()
    }
}
