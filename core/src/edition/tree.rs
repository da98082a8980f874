//! A document whose every value remembers where it was written, even after merging.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use crate::suggest::unknown;
use crate::{Error, Fault, Result};

#[derive(Clone, Debug)]
pub(super) struct Origin {
    /// A file's name, or the setting as typed.
    pub source: Arc<str>,
    pub line: Option<usize>,
    pub fault: Fault,
}

impl Origin {
    pub fn error(&self, message: impl Display) -> Error {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        Error::new(self.fault, format!("{}{line}: {message}", self.source))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// The key that it stands under, for messages.
    pub key: String,
    pub origin: Origin,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Plain(Json),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
}

impl Node {
    pub fn from_toml(text: &str, file: &str) -> Result<Self> {
        let source: Arc<str> = file.into();
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let origin = |span: Range<usize>| Origin {
            source: source.clone(),
            line: Some(breaks.partition_point(|&at| at < span.start) + 1),
            fault: Fault::File,
        };
        let table =
            DeTable::parse(text).map_err(|error| origin(error.span().unwrap_or(0..0)).error(error.message()))?;
        Ok(Self::convert("the edition", 0..0, &DeValue::Table(table.into_inner()), &origin))
    }

    fn convert(key: &str, span: Range<usize>, value: &DeValue, origin: &dyn Fn(Range<usize>) -> Origin) -> Self {
        let value = match value {
            DeValue::Table(table) => {
                let entries =
                    table.iter().map(|(key, item)| Self::convert(key.get_ref(), key.span(), item.get_ref(), origin));
                Value::Table(entries.map(|node| (node.key.clone(), node)).collect())
            }
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| Self::convert(key, item.span(), item.get_ref(), origin)).collect())
            }
            DeValue::String(text) => Value::Plain(text.as_ref().into()),
            DeValue::Boolean(flag) => Value::Plain((*flag).into()),
            DeValue::Integer(number) => Value::Plain(i64::from_str_radix(number.as_str(), number.radix()).ok().into()),
            DeValue::Float(number) => Value::Plain(number.as_str().parse::<f64>().ok().into()),
            DeValue::Datetime(_) => Value::Plain(Json::Null),
        };
        Self { key: key.into(), origin: origin(span), value }
    }

    pub fn from_json(key: &str, json: &Json, origin: &Origin) -> Self {
        let value = match json {
            Json::Object(table) => Value::Table(
                table.iter().map(|(key, item)| (key.clone(), Self::from_json(key, item, origin))).collect(),
            ),
            Json::Array(items) => Value::List(items.iter().map(|item| Self::from_json(key, item, origin)).collect()),
            plain => Value::Plain(plain.clone()),
        };
        Self { key: key.into(), origin: origin.clone(), value }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Plain(plain) => plain.clone(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => table.iter().map(|(key, item)| (key.clone(), item.to_json())).collect(),
        }
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.origin.error(message)
    }

    fn must_be(&self, wanted: impl Display) -> Error {
        let found = match &self.value {
            Value::Plain(Json::Null) => String::new(),
            Value::Plain(plain) => format!(", not {}", plain.to_string().chars().take(40).collect::<String>()),
            Value::List(_) => ", not a list".into(),
            Value::Table(_) => ", not a table".into(),
        };
        self.error(format!("`{}` must be {wanted}{found}", self.key))
    }

    fn plain(&self) -> Option<&Json> {
        if let Value::Plain(plain) = &self.value { Some(plain) } else { None }
    }

    pub fn integer(&self, range: RangeInclusive<i64>) -> Result<i64> {
        let number = self.plain().and_then(Json::as_i64).filter(|number| range.contains(number));
        number.ok_or_else(|| self.must_be(format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub fn boolean(&self) -> Result<bool> {
        self.plain().and_then(Json::as_bool).ok_or_else(|| self.must_be("true or false"))
    }

    pub fn string(&self) -> Result<&str> {
        self.plain().and_then(Json::as_str).ok_or_else(|| self.must_be("a string"))
    }

    /// Whether this is the second of two words.
    pub fn either(&self, words: [&str; 2]) -> Result<bool> {
        let word = self.string()?;
        match words.contains(&word) {
            true => Ok(word == words[1]),
            false => Err(self.error(unknown(&format!("`{}` value", self.key), word, words))),
        }
    }

    pub fn list(&self, length: RangeInclusive<usize>, of: &str) -> Result<&[Self]> {
        let Value::List(items) = &self.value else { return Err(self.must_be("a list")) };
        if !length.contains(&items.len()) {
            let (least, most) = length.into_inner();
            return Err(self.error(format!("`{}` must have {least} to {most} {of}, not {}", self.key, items.len())));
        }
        Ok(items)
    }

    pub fn entries(&self) -> Result<&BTreeMap<String, Self>> {
        if let Value::Table(table) = &self.value { Ok(table) } else { Err(self.must_be("a table")) }
    }

    /// Checks that this is a table with no keys but `known`.
    pub fn with_keys(&self, known: &[&str]) -> Result<&Self> {
        match self.entries()?.values().find(|entry| !known.contains(&entry.key.as_str())) {
            Some(stranger) => Err(stranger.error(unknown("key", &stranger.key, known))),
            None => Ok(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().ok()?.get(key)
    }

    pub fn need(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing from {}", self.key)))
    }

    /// Reads `key` if it is there.
    pub fn optional<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }
}
