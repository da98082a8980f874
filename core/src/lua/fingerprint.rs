//! A rule set's identity, which can be stored, and how another rule set differs from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::shipped::REWORDED;
use super::{Script, all_shipped_rules};
use crate::internal::engine::Ruleset;
use crate::internal::phrase::Phrase;
use crate::internal::text::shortened;
use crate::phrase;

/// A message names at most this many differences.
const MAX_DIFFERENCES: usize = 4;
/// A message shows at most this many characters of a value.
const MAX_VALUE_LENGTH: usize = 60;
/// An edition's keys that change no game, or that a fingerprint holds in another form.
const IGNORED_KEYS: [&str; 7] = [
    "format", "extends", "rules", "params", "rounds", "board", "colours",
];

/// Experts' files store it, so its fields are part of their format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    players: usize,
    rules: Vec<RuleFingerprint>,
    /// The names of the squares, the variables and the like, in order.
    shape: BTreeMap<String, Vec<String>>,
    /// Every other value of the edition and the rules, by its key in `--set`.
    settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RuleFingerprint {
    name: String,
    /// It covers the rule's code and all that it requires, without comments and spacing.
    checksum: String,
    is_shipped: bool,
}

impl Fingerprint {
    pub(super) fn new(ruleset: &Ruleset, scripts: &[Arc<Script>]) -> Self {
        let rule = |script: &Arc<Script>| RuleFingerprint {
            name: script.name().into(),
            checksum: format!("{:08x}", checksum_of_play(script)),
            is_shipped: all_shipped_rules().any(|(name, _)| name == script.origin()),
        };
        Self {
            players: ruleset.players,
            rules: scripts.iter().map(rule).collect(),
            shape: shape(ruleset),
            settings: settings(ruleset),
        }
    }

    /// A short name for the rule set. Where a rule was found does not count.
    pub fn checksum(&self) -> String {
        let rules: Vec<_> = self
            .rules
            .iter()
            .map(|rule| (&rule.name, &rule.checksum))
            .collect();
        let all = json!([self.players, rules, self.shape, self.settings]);
        format!("{:08x}", crc32fast::hash(all.to_string().as_bytes()))
    }

    /// Whether `unit` is [`Edition::unit`](crate::internal::edition::Edition::unit) of the rule set.
    pub fn has_unit(&self, unit: i64) -> bool {
        let objects = self.shape.get("objects").into_iter().flatten();
        let keys = objects
            .map(|id| format!("objects.{id}.price"))
            .chain(["start_cash".into()]);
        let sums = keys.filter_map(|key| self.settings.get(&key)?.parse().ok());
        unit == sums.fold(1, i64::max)
    }

    /// The differences that make `now` another game: in its players, its rules or its shape.
    pub fn rule_differences(&self, now: &Self) -> Option<Phrase> {
        let mut differences = Vec::new();
        if self.players != now.players {
            differences.push(phrase!(
                "it is for {} players, not {}",
                self.players,
                now.players
            ));
        }
        let old_names = self.rule_names();
        let new_names = now.rule_names();
        if old_names != new_names {
            differences.push(phrase!(
                "its house rules: {}; here: {}",
                shown(Some(&old_names)),
                shown(Some(&new_names))
            ));
        }
        differences.extend(self.edited_rules(now, false));
        // Any of those changes the shape too, which then is not worth naming.
        if differences.is_empty() {
            differences = self.shape_differences(now);
        }
        joined(differences)
    }

    /// The smaller differences: in the settings, or in a shipped rule that a later release has
    /// mended.
    pub fn setting_differences(&self, now: &Self) -> Option<Phrase> {
        let removed_keys = self
            .settings
            .keys()
            .filter(|key| !now.settings.contains_key(*key));
        let mut differences = Vec::new();
        for key in now.settings.keys().chain(removed_keys) {
            let old = self.settings.get(key);
            let new = now.settings.get(key);
            if old != new {
                differences.push(phrase!(
                    "{} was {}, and here is {}",
                    shown(Some(key)),
                    shown(old),
                    shown(new)
                ));
            }
        }
        differences.extend(self.edited_rules(now, true));
        joined(differences)
    }

    fn rule_names(&self) -> String {
        let names: Vec<String> = self
            .rules
            .iter()
            .map(|rule| format!("`{}`", rule.name))
            .collect();
        names.join(", ")
    }

    /// The first entry that differs in each list.
    fn shape_differences(&self, now: &Self) -> Vec<Phrase> {
        let mut differences = Vec::new();
        for (key, new) in &now.shape {
            if self.shape.get(key) == Some(new) {
                continue;
            }
            let old = self.shape.get(key).map_or(&[][..], Vec::as_slice);
            let index = old
                .iter()
                .zip(new)
                .take_while(|(old, new)| old == new)
                .count();
            differences.push(phrase!(
                "entry {} of `{}` was {}, and here is {}",
                index + 1,
                key,
                shown(old.get(index)),
                shown(new.get(index))
            ));
        }
        differences
    }

    /// A phrase for each rule whose code has changed, among the shipped rules or among the others.
    fn edited_rules(&self, now: &Self, among_shipped: bool) -> Vec<Phrase> {
        let mut phrases = Vec::new();
        for (old, new) in self.rules.iter().zip(&now.rules) {
            let is_edited = old.name == new.name && old.checksum != new.checksum;
            let is_shipped = old.is_shipped && new.is_shipped;
            if is_edited && is_shipped == among_shipped {
                phrases.push(phrase!("the rule `{}` has been edited", &new.name));
            }
        }
        phrases
    }
}

/// New words in a shipped rule make no new game, so its experts go on fitting it.
fn checksum_of_play(script: &Script) -> u32 {
    let is_this = |&&(name, checksum, _): &&(&str, u32, u32)| {
        name == script.name() && checksum == script.checksum()
    };
    let reworded = REWORDED.iter().find(is_this);
    reworded.map_or(script.checksum(), |&(.., released)| released)
}

fn shape(ruleset: &Ruleset) -> BTreeMap<String, Vec<String>> {
    let edition = &ruleset.edition;
    let mut shape = BTreeMap::new();
    let mut add = |key: &str, names: Vec<String>| shape.insert(key.to_owned(), names);
    add(
        "board",
        edition
            .board
            .iter()
            .map(|tile| tile.name.id.clone())
            .collect(),
    );
    add(
        "colours",
        edition
            .colours
            .iter()
            .map(|colour| colour.id.clone())
            .collect(),
    );
    add(
        "objects",
        edition
            .objects
            .iter()
            .map(|object| object.name.id.clone())
            .collect(),
    );
    add(
        "eurobank",
        vec![format!("{} squares", edition.eurobank.len())],
    );
    add(
        "vars",
        ruleset
            .variables
            .iter()
            .map(|variable| variable.name.clone())
            .collect(),
    );
    add(
        "choices",
        ruleset
            .choices
            .iter()
            .map(|choice| choice.name.clone())
            .collect(),
    );
    add(
        "dice",
        ruleset
            .dice
            .iter()
            .map(|die| format!("{} of {}", die.name, die.sides))
            .collect(),
    );
    // It is left out where there are none, so that the fingerprints of such games stay as they were.
    if !ruleset.decks.is_empty() {
        add(
            "cards",
            ruleset
                .rule_cards()
                .map(|card| ruleset.card_id(card).into())
                .collect(),
        );
    }
    shape
}

fn settings(ruleset: &Ruleset) -> BTreeMap<String, String> {
    let mut settings = BTreeMap::new();
    if let Some(rounds) = ruleset.rounds {
        settings.insert("rounds".into(), rounds.to_string());
    }
    flatten("", &ruleset.edition.source, &mut settings);
    for rule in &ruleset.rules {
        for (key, value) in &rule.params {
            settings.insert(format!("rules.{}.{key}", rule.name), value.to_string());
        }
    }
    settings
}

/// Adds every value within `value` under its dotted key. Names in either language are left out.
fn flatten(key: &str, value: &Json, settings: &mut BTreeMap<String, String>) {
    if let Json::Object(table) = value {
        for (inner_key, inner) in table {
            let is_a_name = ["en", "bg"].contains(&inner_key.as_str()) && inner.is_string();
            if !is_a_name {
                flatten(
                    format!("{key}.{inner_key}").trim_start_matches('.'),
                    inner,
                    settings,
                );
            }
        }
    } else if !IGNORED_KEYS.contains(&key) && !key.starts_with("params.") {
        settings.insert(key.into(), value.to_string());
    }
}

fn shown(value: Option<&String>) -> Phrase {
    match value {
        Some(text) if !text.is_empty() => shortened(text, MAX_VALUE_LENGTH).into(),
        _ => phrase!("none"),
    }
}

/// The first few differences as one phrase, or `None` if there are none.
fn joined(differences: Vec<Phrase>) -> Option<Phrase> {
    let more = differences.len().saturating_sub(MAX_DIFFERENCES);
    let first_few = differences.into_iter().take(MAX_DIFFERENCES);
    let named = first_few.reduce(|before, next| Phrase::Template("{}; {}", vec![before, next]))?;
    Some(if more > 0 {
        phrase!("{}; and {} more", named, more)
    } else {
        named
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internal::lua::ScriptKind;

    /// If a rule's play has changed, take it out of the list. Otherwise add a row with its new
    /// checksum, and keep the old rows: saved games carry the old words.
    #[test]
    fn the_list_of_reworded_rules_is_current() {
        for &(name, _, released) in REWORDED {
            let now = Script::find(ScriptKind::Rule, name).unwrap().checksum();
            let is_listed = REWORDED.contains(&(name, now, released));
            assert!(is_listed, "{name} is now {now:#x}");
        }
    }
}
