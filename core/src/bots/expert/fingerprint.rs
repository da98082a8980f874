//! The rule set that an expert was trained for, and how another differs from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::phrase;
use crate::phrase::Phrase;
use crate::text::shortened;

/// How many differences are named, and in how many characters each value is.
const NAMED: usize = 4;
const SHOWN: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub players: usize,
    pub rules: Vec<RulePrint>,
    /// What the network's inputs are laid out by, such as the board, as lists of words.
    pub shape: BTreeMap<String, Vec<String>>,
    /// Every other value of the edition and the rules, by its key in `--set`.
    pub settings: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RulePrint {
    pub name: String,
    /// Of its code and all that it requires, without comments and spacing.
    pub checksum: String,
    pub is_shipped: bool,
}

fn shown(text: Option<&String>) -> Phrase {
    text.filter(|text| !text.is_empty())
        .map_or(phrase!("none"), |text| shortened(text, SHOWN).into())
}

/// The first few, as one phrase.
fn joined(all: Vec<Phrase>) -> Option<Phrase> {
    let more = all.len().saturating_sub(NAMED);
    let named = all
        .into_iter()
        .take(NAMED)
        .reduce(|before, next| Phrase::Template("{}; {}", vec![before, next]))?;
    Some(if more > 0 {
        phrase!("{}; and {} more", named, more)
    } else {
        named
    })
}

fn changes(then: &BTreeMap<String, String>, now: &BTreeMap<String, String>) -> Vec<Phrase> {
    let keys = now
        .keys()
        .chain(then.keys().filter(|key| !now.contains_key(*key)));
    let change = |key| {
        phrase!(
            "{} was {}, and here is {}",
            shown(Some(key)),
            shown(then.get(key)),
            shown(now.get(key))
        )
    };
    keys.filter(|key| then.get(*key) != now.get(*key))
        .map(change)
        .collect()
}

impl Fingerprint {
    /// Of all of it. Where a rule was found does not count.
    pub fn checksum(&self) -> String {
        let rules = Vec::from_iter(self.rules.iter().map(|rule| (&rule.name, &rule.checksum)));
        let all = serde_json::json!([self.players, rules, self.shape, self.settings]);
        format!("{:08x}", crc32fast::hash(all.to_string().as_bytes()))
    }

    /// Why an expert of this rule set cannot play under the other, if it cannot.
    pub fn misfit(&self, now: &Self) -> Option<Phrase> {
        let mut all = Vec::new();
        if self.players != now.players {
            all.push(phrase!(
                "it is for {} players, not {}",
                self.players,
                now.players
            ));
        }
        let names = |of: &Self| {
            Vec::from_iter(of.rules.iter().map(|rule| format!("`{}`", rule.name))).join(", ")
        };
        if names(self) != names(now) {
            let [then, now] = [self, now].map(|of| shown(Some(&names(of))));
            all.push(phrase!("its house rules: {}; here: {}", then, now));
        }
        all.extend(self.edits(now, false));
        if all.is_empty() {
            let [then, now] = [self, now].map(|of| of.shape.iter());
            for (key, now) in now.filter(|(key, now)| self.shape.get(*key) != Some(now)) {
                let then = then
                    .clone()
                    .find(|(own, _)| *own == key)
                    .map_or(&[][..], |(_, then)| then);
                let same = then
                    .iter()
                    .zip(now)
                    .take_while(|(then, now)| then == now)
                    .count();
                let then = shown(then.get(same));
                let now = shown(now.get(same));
                all.push(phrase!(
                    "entry {} of `{}` was {}, and here is {}",
                    same + 1,
                    key,
                    then,
                    now
                ));
            }
        }
        joined(all)
    }

    /// What else differs, if anything does. A shipped rule that a later release has mended is among
    /// that.
    pub fn drift(&self, now: &Self) -> Option<Phrase> {
        joined(
            changes(&self.settings, &now.settings)
                .into_iter()
                .chain(self.edits(now, true))
                .collect(),
        )
    }

    fn edits<'a>(&'a self, now: &'a Self, of_shipped: bool) -> impl Iterator<Item = Phrase> + 'a {
        let is_edited = move |(then, now): &(&RulePrint, &RulePrint)| {
            then.name == now.name
                && then.checksum != now.checksum
                && (then.is_shipped && now.is_shipped) == of_shipped
        };
        self.rules
            .iter()
            .zip(&now.rules)
            .filter(is_edited)
            .map(|(_, now)| phrase!("the rule `{}` has been edited", &now.name))
    }
}
