//! A rule's text: a string, or a table with `en`, `bg`, and a value for each `{blank}` in them.

use std::collections::BTreeSet;
use std::sync::Arc;

use mlua::{Error, Result, Table, Value};

use super::handles::Handles;
use super::variable_tables::items_of_variable;
use crate::internal::engine::{Piece, Text};
use crate::internal::lua::values::{self, must_be};
use crate::internal::nouns::{ObjectId, Square};
use crate::internal::suggest::Unknown;
use crate::internal::text::{MAX_LINE, is_word, shortened};

pub const LANGUAGE_KEYS: [&str; 2] = ["en", "bg"];
/// The most characters of a string that fills a blank, and the most items of a list that does.
const MAX_BLANK: usize = 100;
const MAX_ITEMS: usize = 64;
/// The most runs of words that a text has once its blanks are filled.
const MAX_PIECES: usize = 2_000;
/// A blank may hold a list of texts, whose own blanks hold no more tables.
const MAX_DEPTH: usize = 2;

/// What can fill a text's blanks, beside the values in its own table.
pub struct Blanks<'a> {
    /// With none, as when a script loads, a blank cannot be a player, an object or a square.
    pub things: Option<&'a dyn ThingNames>,
    /// The blanks that the text need not give a value for.
    pub given: Vec<(String, Text)>,
}

/// A string stands as it is, braces and all.
pub fn text(value: &Value, what: &str, things: Option<&dyn ThingNames>) -> Result<Text> {
    match words(value) {
        Some(words) => Ok(words.into()),
        None => template(
            value,
            what,
            &Blanks {
                things,
                given: Vec::new(),
            },
        ),
    }
}

/// [`text`] with some blanks given, which a string may have too.
pub fn template(value: &Value, what: &str, blanks: &Blanks) -> Result<Text> {
    if let Some(words) = words(value) {
        return Ok(Text {
            en: blanks.fill(&words, None, false, 0)?,
            bg: Some(blanks.fill(&words, None, true, 0)?),
        });
    }
    let table = plain_table(value)
        .ok_or_else(|| must_be(what, "a string, or a table with `en` and `bg`", value))?;
    blanks.in_both_languages(table, what, 0)
}

/// Whether `value` is a table with a text in some language.
pub fn has_a_language(value: &Value) -> bool {
    plain_table(value).is_some_and(|table| {
        LANGUAGE_KEYS
            .iter()
            .any(|&key| table.contains_key(key).unwrap_or(false))
    })
}

fn plain_table(value: &Value) -> Option<&Table> {
    value.as_table().filter(|table| table.metatable().is_none())
}

fn words(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.to_string_lossy(),
        Value::Number(_) | Value::Integer(_) => value.to_string().ok()?,
        _ => return None,
    };
    Some(shortened(&text, MAX_LINE))
}

/// Knows the values that stand for the game's things.
pub trait ThingNames {
    /// A player, an object or a square by its name.
    fn name_of(&self, value: &Value) -> Option<Text>;
}

impl ThingNames for Handles {
    fn name_of(&self, value: &Value) -> Option<Text> {
        if let Some(seat) = self.players.find(value) {
            return Some(Piece::Player(seat).into());
        }
        let edition = &self.ruleset.edition;
        let square = match self.objects.find::<ObjectId>(value) {
            Some(object) => edition[object].square,
            None => self.squares.find::<Square>(value)?,
        };
        Some(Text::from(&edition[square].name))
    }
}

impl Blanks<'_> {
    fn in_both_languages(&self, table: &Table, what: &str, depth: usize) -> Result<Text> {
        let given = |key| match table.raw_get(key)? {
            Value::Nil => Ok(None),
            value => values::string(&value, key).map(Some),
        };
        let en = given("en")?;
        let bg = given("bg")?;
        let Some(en) = en.or(bg.clone()) else {
            return Err(Error::runtime(format!("{what} needs `en`, `bg` or both")));
        };
        Ok(Text {
            en: self.fill(&en, Some(table), false, depth)?,
            bg: Some(self.fill(&bg.unwrap_or(en), Some(table), true, depth)?),
        })
    }

    /// Braces round anything but a word stay as they are.
    fn fill(
        &self,
        template: &str,
        own: Option<&Table>,
        in_bulgarian: bool,
        depth: usize,
    ) -> Result<Arc<[Piece]>> {
        let template = shortened(template, MAX_LINE);
        let mut parts = template.split('{');
        let mut pieces = vec![Piece::Words(parts.next().unwrap_or_default().into())];
        for part in parts {
            match part.split_once('}').filter(|(name, _)| is_word(name)) {
                Some((name, rest)) => {
                    pieces.extend_from_slice(self.blank(name, own, depth)?.pieces(in_bulgarian));
                    pieces.push(Piece::Words(rest.into()));
                }
                None => pieces.push(Piece::Words(format!("{{{part}"))),
            }
            if pieces.len() > MAX_PIECES {
                return Err(Error::runtime(
                    "the text is too long once its blanks are filled",
                ));
            }
        }
        Ok(pieces.into())
    }

    fn blank(&self, name: &str, own: Option<&Table>, depth: usize) -> Result<Text> {
        let value = own.map_or(Ok(Value::Nil), |table| table.raw_get(name))?;
        if !value.is_nil() {
            return self.filling(&value, name, depth);
        }
        if let Some((_, text)) = self.given.iter().find(|(given, _)| given == name) {
            return Ok(text.clone());
        }
        let keys = own
            .into_iter()
            .flat_map(|table| table.pairs::<String, Value>().flatten())
            .map(|(key, _)| key);
        let mut known: BTreeSet<String> = keys
            .filter(|key| !LANGUAGE_KEYS.contains(&key.as_str()))
            .collect();
        known.extend(self.given.iter().map(|(given, _)| given.clone()));
        Err(Error::runtime(Unknown::new("blank", name, known)))
    }

    /// The text that `value` is in the blank `name`.
    fn filling(&self, value: &Value, name: &str, depth: usize) -> Result<Text> {
        let what = format!("`{name}`");
        if let Some(words) = words(value) {
            return Ok(shortened(&words, MAX_BLANK).into());
        }
        if let Some(text) = self.things.and_then(|things| things.name_of(value)) {
            return Ok(text);
        }
        if depth < MAX_DEPTH
            && let Some(items) = items_of_variable(value)?
        {
            return self.list(&items, name, depth);
        }
        let Some(table) = plain_table(value).filter(|_| depth < MAX_DEPTH) else {
            return Err(must_be(
                &what,
                "a player, an object, a square, a number, a string, a text or a list of those",
                value,
            ));
        };
        if has_a_language(value) {
            return self.in_both_languages(table, &what, MAX_DEPTH);
        }
        values::gapless(table, &what)?;
        let items = table.sequence_values().take(MAX_ITEMS + 1);
        self.list(&items.collect::<Result<Vec<_>>>()?, name, depth)
    }

    fn list(&self, items: &[Value], name: &str, depth: usize) -> Result<Text> {
        if items.len() > MAX_ITEMS {
            return Err(Error::runtime(format!(
                "`{name}` may have {MAX_ITEMS} items"
            )));
        }
        let items = items.iter().map(|item| self.filling(item, name, depth + 1));
        Ok(Text::list(&items.collect::<Result<Vec<_>>>()?))
    }
}
