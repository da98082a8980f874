//! Finding an edition's text and merging it: `extends` and settings.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::read::check_top_keys;
use super::tree::{Node, ROOT, Value};
use super::{Edition, EffectKey};
use crate::document::Document;
use crate::suggest::Unknown;
use crate::words::Word;
use crate::{Error, ErrorKind, Fault, Place, Result, text};

pub const SHIPPED_EDITIONS: [(&str, &str); 2] = [
    ("standard", include_str!("../../editions/standard.toml")),
    ("investor", include_str!("../../editions/investor.toml")),
];

const FORMAT: i64 = 1;
const MAX_EXTENDS: usize = 8;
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
        let parsed = text.trim().parse::<toml::Value>().ok().filter(|value| !value.is_datetime());
        parsed.and_then(|value| serde_json::to_value(value).ok()).unwrap_or_else(|| text.trim().into())
    }

    /// The `RULE.PARAM` of a house rule's setting.
    pub(crate) fn for_rule(&self) -> Option<&str> {
        self.key.strip_prefix("rules.")
    }

    pub(crate) fn place(&self) -> Place {
        Place::new(format!("setting {}", self.key), None)
    }

    fn overlay(&self) -> Result<Node> {
        if self.key.split('.').count() > MAX_PATH {
            return Err(self.place().error(Fault::Usage, "no key of an edition lies that deep"));
        }
        let nested = self.key.rsplit('.').fold(self.value.clone(), |inner, key| json!({ key.trim(): inner }));
        Ok(Node::from_json(ROOT, &nested, &self.place(), Fault::Usage))
    }
}

impl fmt::Display for Setting {
    /// As it would be typed.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.value.as_str(), toml::Value::try_from(&self.value)) {
            (Some(word), _) if Self::value_of(word) == self.value => write!(f, "{}={word}", self.key),
            (_, Ok(value)) => write!(f, "{}={value}", self.key),
            (_, Err(_)) => write!(f, "{}={}", self.key, self.value),
        }
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('=') {
            Some((key, value)) => Ok(Self { key: key.trim().into(), value: Self::value_of(value) }),
            None => Err(Error::usage(format!("a setting is KEY=VALUE, such as start_cash=1200, not `{text}`"))),
        }
    }
}

impl Edition {
    /// Loads a shipped edition or a file, and applies the settings that are not for house rules.
    pub fn load(name_or_file: &str, settings: &[Setting]) -> Result<Self> {
        let mut tree = find(name_or_file, Path::new(""), 0, None)?;
        for setting in settings.iter().filter(|setting| setting.for_rule().is_none()) {
            let overlay = setting.overlay()?;
            check_top_keys(&overlay).map_err(|error| error.noting("a rule's parameter is rules.RULE.PARAM"))?;
            check_format(&overlay)?;
            merge(&mut tree, overlay, &mut Vec::new());
        }
        Self::read(&tree)
    }

    /// Reads an edition from its text; a file that it extends is relative to the working folder.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        Self::read(&extended(text, file, Path::new(""), 0)?)
    }

    /// Reads back [`Edition::source`].
    pub(crate) fn from_source(source: &Json, file: &str) -> Result<Self> {
        Self::read(&Node::from_json(ROOT, source, &Place::new(file, None), Fault::File))
    }
}

fn find(name: &str, folder: &Path, depth: usize, asked_at: Option<&Node>) -> Result<Node> {
    if let Some((name, text)) = SHIPPED_EDITIONS.iter().find(|(shipped, _)| *shipped == name) {
        return extended(text, &format!("{name}.toml"), folder, depth);
    }
    let path = folder.join(name);
    if !path.exists() {
        let kind: ErrorKind = match text::is_word(name) {
            true => Unknown::new("edition", name, SHIPPED_EDITIONS.map(|(name, _)| name)).into(),
            false => format!("there is no edition file {}", path.display()).into(),
        };
        return Err(asked_at.map_or_else(|| Error::of(Fault::File, kind.clone()), |node| node.error(kind.clone())));
    }
    let text = text::read(&path, text::MIB)?;
    extended(&text, &path.display().to_string(), path.parent().unwrap_or(folder), depth)
}

fn extended(text: &str, file: &str, folder: &Path, depth: usize) -> Result<Node> {
    let mut tree = Node::from_toml(text, file)?;
    check_format(&tree)?;
    let Value::Table(table) = &mut tree.value else { return Ok(tree) };
    let Some(parent) = &table.remove("extends") else { return Ok(tree) };
    if depth == MAX_EXTENDS {
        return Err(parent.error(format!("`extends` goes more than {MAX_EXTENDS} deep, or round in a circle")));
    }
    let mut base = find(parent.string()?, folder, depth + 1, Some(parent))?;
    merge(&mut base, tree, &mut Vec::new());
    Ok(base)
}

fn check_format(tree: &Node) -> Result<()> {
    match tree.get("format") {
        Some(format) if format.integer(1..=i64::from(u16::MAX))? > FORMAT => {
            Err(format.error(format!("this edition is of a newer format than {FORMAT}; upgrade Europoly to use it")))
        }
        _ => Ok(()),
    }
}

/// Tables merge key by key, anything else is replaced, and a card's new effect replaces its old one.
fn merge(base: &mut Node, overlay: Node, path: &mut Vec<String>) {
    let (old, new) = match (&mut base.value, overlay.value) {
        (Value::Table(old), Value::Table(new)) => (old, new),
        (_, value) => return *base = Node { value, ..overlay },
    };
    // Whoever touched a table last answers for what is wrong with it as a whole.
    (base.at, base.fault) = (overlay.at, overlay.fault);
    let is_card = matches!(path.as_slice(), [decks, _, cards, _] if decks == "decks" && cards == "cards");
    if is_card && EffectKey::words().any(|effect| new.contains_key(effect)) {
        old.retain(|key, _| EffectKey::words().all(|effect| effect != key));
    }
    for (key, node) in new {
        match old.get_mut(&key) {
            Some(existing) => {
                path.push(key);
                merge(existing, node, path);
                path.pop();
            }
            None => drop(old.insert(key, node)),
        }
    }
}
