//! A document whose every value remembers where it was written, even after merging.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde_json::Value as Json;
use toml::de::{DeTable, DeValue};

use super::Name;
use crate::internal::document::Document;
use crate::internal::nouns::Euro;
use crate::internal::phrase::Phrase;
use crate::internal::suggest::{Unknown, nearest};
use crate::internal::text::shortened;
use crate::{Error, ErrorKind, Fault, Place, Result, phrase};

pub(super) const MAX_AMOUNT: i64 = 1_000_000;
/// The characters of a display name that are shown.
const MAX_NAME: usize = 300;
pub(super) const ROOT: &str = "the edition";

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// The key that it stands under, for messages.
    pub key: String,
    pub at: Place,
    /// Whose fault it is if it is wrong: a file's, or a setting's.
    pub fault: Fault,
    /// Higher for what was merged in later.
    pub layer: i32,
    /// The layer on which it first stood.
    pub born: i32,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    Plain(Json),
    List(Vec<Node>),
    Table(BTreeMap<String, Node>),
}

impl Value {
    fn table(entries: impl Iterator<Item = Node>) -> Self {
        Self::Table(entries.map(|node| (node.key.clone(), node)).collect())
    }
}

impl Node {
    pub fn from_toml(text: &str, file: &str) -> Result<Self> {
        let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
        let place =
            |byte: usize| Place::new(file, Some(breaks.partition_point(|&at| at < byte) + 1));
        let table = DeTable::parse(text).map_err(|error| {
            place(error.span().map_or(0, |span| span.start)).error(Fault::File, error.message())
        })?;
        Ok(Self::convert(
            ROOT,
            0,
            &DeValue::Table(table.into_inner()),
            &place,
        ))
    }

    fn convert(key: &str, byte: usize, value: &DeValue, place: &dyn Fn(usize) -> Place) -> Self {
        let value = match value {
            DeValue::Table(table) => Value::table(table.iter().map(|(key, item)| {
                Self::convert(key.get_ref(), key.span().start, item.get_ref(), place)
            })),
            DeValue::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| Self::convert(key, item.span().start, item.get_ref(), place))
                    .collect(),
            ),
            DeValue::String(text) => Value::Plain(text.as_ref().into()),
            DeValue::Boolean(flag) => Value::Plain((*flag).into()),
            DeValue::Integer(number) => Value::Plain(
                i64::from_str_radix(number.as_str(), number.radix())
                    .ok()
                    .into(),
            ),
            DeValue::Float(number) => Value::Plain(number.as_str().parse::<f64>().ok().into()),
            DeValue::Datetime(_) => Value::Plain(Json::Null),
        };
        Self {
            key: key.into(),
            at: place(byte),
            fault: Fault::File,
            layer: 0,
            born: 0,
            value,
        }
    }

    pub fn from_json(key: &str, json: &Json, at: &Place, fault: Fault) -> Self {
        let value = match json {
            Json::Object(table) => Value::table(
                table
                    .iter()
                    .map(|(key, item)| Self::from_json(key, item, at, fault)),
            ),
            Json::Array(items) => Value::List(
                items
                    .iter()
                    .map(|item| Self::from_json(key, item, at, fault))
                    .collect(),
            ),
            plain => Value::Plain(plain.clone()),
        };
        Self {
            key: key.into(),
            at: at.clone(),
            fault,
            layer: 0,
            born: 0,
            value,
        }
    }

    pub fn on_layer(mut self, layer: i32) -> Self {
        self.value = match self.value {
            Value::List(items) => {
                Value::List(items.into_iter().map(|item| item.on_layer(layer)).collect())
            }
            Value::Table(table) => {
                Value::table(table.into_values().map(|item| item.on_layer(layer)))
            }
            plain => plain,
        };
        Self {
            layer,
            born: layer,
            ..self
        }
    }

    /// Of two values that clash, the one to blame is the one written later.
    pub fn or_later<'a>(&'a self, other: &'a Self) -> &'a Self {
        if (other.layer, other.at.line) > (self.layer, self.at.line) {
            other
        } else {
            self
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Plain(plain) => plain.clone(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => table
                .iter()
                .map(|(key, item)| (key.clone(), item.to_json()))
                .collect(),
        }
    }

    fn plain(&self) -> Option<&Json> {
        if let Value::Plain(plain) = &self.value {
            Some(plain)
        } else {
            None
        }
    }

    pub fn integer(&self, range: RangeInclusive<i64>) -> Result<i64> {
        let number = self
            .plain()
            .and_then(Json::as_i64)
            .filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.must_be(phrase!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn amount(&self) -> Result<Euro> {
        self.integer(0..=MAX_AMOUNT).map(Euro)
    }

    pub fn boolean(&self) -> Result<bool> {
        self.plain()
            .and_then(Json::as_bool)
            .ok_or_else(|| self.must_be(phrase!("true or false")))
    }

    pub fn string(&self) -> Result<&str> {
        self.plain()
            .and_then(Json::as_str)
            .ok_or_else(|| self.must_be(phrase!("a string")))
    }

    /// Whether this is the second of two words.
    pub fn either(&self, words: [&str; 2]) -> Result<bool> {
        let word = self.string()?;
        if !words.contains(&word) {
            return Err(self.error(Unknown::new(phrase!("`{}` value", &self.key), word, words)));
        }
        Ok(word == words[1])
    }

    pub fn list(&self, length: RangeInclusive<usize>, of: Phrase) -> Result<&[Self]> {
        let Value::List(items) = &self.value else {
            return Err(self.must_be(phrase!("a list")));
        };
        if !length.contains(&items.len()) {
            let (least, most) = length.into_inner();
            return Err(self.error(phrase!(
                "`{}` must have {} to {} {}, not {}",
                &self.key,
                least,
                most,
                of,
                items.len()
            )));
        }
        Ok(items)
    }

    /// This table's display names. A missing one is the other language's, else `id`.
    pub fn name(&self, id: &str) -> Result<Name> {
        let en = self.optional("en", Self::string)?;
        let bg = self.optional("bg", Self::string)?;
        let [en, bg] = [en.or(bg), bg.or(en)].map(|name| shortened(name.unwrap_or(id), MAX_NAME));
        Ok(Name {
            id: id.into(),
            en,
            bg,
        })
    }

    /// Reads each entry of a table of ids. One that lacks a key may be a misspelt change to its
    /// neighbour.
    pub fn read_each<'a, T>(
        &'a self,
        read: fn(&'a Self) -> Result<T>,
    ) -> Result<Vec<(&'a Self, T)>> {
        let entries = self.entries()?;
        let read_one = |&node: &&'a Self| {
            read(node).map(|item| (node, item)).map_err(|error| {
                let older = entries
                    .iter()
                    .filter(|other| other.at.source != node.at.source);
                match (
                    error.kind(),
                    nearest(&node.key, older.map(|other| &other.key)),
                ) {
                    (ErrorKind::Missing(_), Some(meant)) => {
                        error.noting(phrase!("did you mean `{}`?", meant))
                    }
                    _ => error,
                }
            })
        };
        entries.iter().map(read_one).collect()
    }
}

impl Document for &Node {
    fn key(&self) -> &str {
        &self.key
    }

    fn title(&self) -> Phrase {
        if self.key == ROOT {
            phrase!("the edition")
        } else {
            self.key().into()
        }
    }

    fn error(&self, kind: impl Into<ErrorKind>) -> Error {
        self.at.clone().error(self.fault, kind)
    }

    fn described(&self) -> Option<Phrase> {
        match &self.value {
            Value::Plain(plain) => (!plain.is_null()).then(|| {
                plain
                    .to_string()
                    .chars()
                    .take(40)
                    .collect::<String>()
                    .into()
            }),
            Value::List(_) => Some(phrase!("a list")),
            Value::Table(_) => Some(phrase!("a table")),
        }
    }

    fn get(&self, key: &str) -> Option<Self> {
        if let Value::Table(table) = &self.value {
            table.get(key)
        } else {
            None
        }
    }

    fn entries(&self) -> Result<Vec<Self>> {
        if let Value::Table(table) = &self.value {
            Ok(table.values().collect())
        } else {
            Err(self.must_be(phrase!("a table")))
        }
    }
}
