//! A setting, and the spellings of its key.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::tree::{Node, ROOT};
use crate::internal::text;
use crate::{Error, Fault, Place, Result, phrase};

/// In a key, it stands for every name that is there.
pub(crate) const WILDCARD: &str = "*";
/// Where an edition's file has its rules' parameters.
pub(super) const PARAMS: &str = "params";
/// Where a setting has them. By itself, it is the key of the list of rules.
pub(crate) const RULES: &str = "rules";
const MAX_PATH: usize = 8;

/// One `KEY=VALUE`: an edition key by its dotted path, or `rules.RULE.PARAM`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub key: String,
    pub value: Json,
}

impl Setting {
    /// Reads a value as TOML; what is not TOML is a string, so words need no quotes.
    pub fn value_of(text: &str) -> Json {
        let parsed = text
            .trim()
            .parse::<toml::Value>()
            .ok()
            .filter(|value| !value.is_datetime());
        parsed
            .and_then(|value| serde_json::to_value(value).ok())
            .unwrap_or_else(|| text.trim().into())
    }

    /// The one spelling of a key: with no spaces around its parts, and with `rules.RULE.PARAM` for
    /// the `params.RULE.PARAM` of an edition's file.
    pub(crate) fn canonical_key(key: &str) -> String {
        let mut parts: Vec<&str> = key.split('.').map(str::trim).collect();
        if parts.len() > 1 && parts[0] == PARAMS {
            parts[0] = RULES;
        }
        parts.join(".")
    }

    /// The same under canonical keys. A table of rules' parameters becomes a setting for each.
    pub(crate) fn canonical(&self) -> Vec<Self> {
        let whole = Self {
            key: Self::canonical_key(&self.key),
            value: self.value.clone(),
        };
        let parts: Vec<&str> = whole.key.split('.').collect();
        let is_above_parameters = matches!(parts[..], [RULES | PARAMS] | [RULES, _]);
        // An empty table stays, so that its key is checked.
        let table = match self.value.as_object() {
            Some(table) if is_above_parameters && !table.is_empty() => table,
            _ => return vec![whole],
        };
        // `*` comes first, so that a name beside it has the last word.
        let mut entries = Vec::from_iter(table);
        entries.sort_by_key(|(name, _)| *name != WILDCARD);
        entries
            .into_iter()
            .flat_map(|(name, value)| whole.for_entry(name, value).canonical())
            .collect()
    }

    /// The canonical key of each value that it sets: its own, or those within its table.
    pub(crate) fn leaf_keys(&self) -> Vec<String> {
        let Some(table) = self.value.as_object() else {
            return vec![Self::canonical_key(&self.key)];
        };
        table
            .iter()
            .flat_map(|(name, value)| self.for_entry(name, value).leaf_keys())
            .collect()
    }

    /// The setting for one entry of this setting's table.
    fn for_entry(&self, name: &str, value: &Json) -> Self {
        Self {
            key: format!("{}.{name}", self.key),
            value: value.clone(),
        }
    }

    /// The setting that replaces the edition's list of house rules with `rules`.
    pub(crate) fn list_of_rules(rules: Json) -> Self {
        Self {
            key: RULES.into(),
            value: rules,
        }
    }

    /// Whether it sets the agreed duration, as `--rounds` does.
    pub(crate) fn is_for_rounds(&self) -> bool {
        self.key.trim() == "rounds"
    }

    /// Whether it replaces the edition's list of house rules.
    pub(crate) fn is_list_of_rules(&self) -> bool {
        self.key.trim() == RULES && self.value.is_array()
    }

    /// The house rules that it has parameters for. A name may be `*`.
    #[doc(hidden)]
    pub fn rule_names(&self) -> Vec<String> {
        let name = |setting: &Self| {
            let (rule, _parameter) = setting.for_rule()?.rsplit_once('.')?;
            Some(rule.to_owned())
        };
        self.canonical().iter().filter_map(name).collect()
    }

    /// Whether it sets parameters of some of `rules`, and nothing else.
    pub(crate) fn is_only_for(&self, rules: &[String]) -> bool {
        let names = self.rule_names();
        !names.is_empty() && names.iter().all(|name| rules.contains(name))
    }

    /// The `RULE.PARAM` of a house rule's setting.
    pub(crate) fn for_rule(&self) -> Option<&str> {
        self.key.strip_prefix("rules.")
    }

    pub(crate) fn place(&self) -> Place {
        Place {
            is_setting: true,
            ..Place::new(text::shortened(&self.key, 200), None)
        }
    }

    pub(super) fn overlay(&self) -> Result<Node> {
        if self.key.split('.').count() > MAX_PATH {
            return Err(self
                .place()
                .error(Fault::Usage, phrase!("no key of an edition lies that deep")));
        }
        let nested = self.key.rsplit('.').fold(
            self.value.clone(),
            |inner, key| json!({ key.trim(): inner }),
        );
        Ok(Node::from_json(ROOT, &nested, &self.place(), Fault::Usage))
    }
}

impl fmt::Display for Setting {
    /// As it would be typed.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.value.as_str(), toml::Value::try_from(&self.value)) {
            (Some(word), _) if Self::value_of(word) == self.value => {
                write!(f, "{}={word}", self.key)
            }
            (_, Ok(value)) => write!(f, "{}={value}", self.key),
            (_, Err(_)) => write!(f, "{}={}", self.key, self.value),
        }
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            Some((key, value)) => Ok(Self {
                key: key.trim().into(),
                value: Self::value_of(value),
            }),
            None => Err(Error::of(
                Fault::Usage,
                phrase!(
                    "a setting is KEY=VALUE, such as start_cash=1200, not `{}`",
                    text
                ),
            )),
        }
    }
}
