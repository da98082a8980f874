//! A rule's text: a string, or a table with `en`, `bg`, and a value for each `{blank}` in them.

use std::sync::Arc;

use mlua::{Error, Result, Table, Value};

use super::handles::Handles;
use crate::internal::engine::{Piece, Text};
use crate::internal::lua::values::{self, must_be};
use crate::internal::nouns::{Id, ObjectId, Square};
use crate::internal::suggest::Unknown;
use crate::internal::text::{MAX_LINE, is_word, shortened};

/// With no `handles`, as when a script loads, the blanks can be only words and numbers.
pub fn text(value: &Value, what: &str, handles: Option<&Handles>) -> Result<Text> {
    let Some(table) = value.as_table().filter(|table| table.metatable().is_none()) else {
        return Ok(words(value)
            .ok_or_else(|| must_be(what, "a string, or a table with `en` and `bg`", value))?
            .into());
    };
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
        en: fill(&en, table, handles, false)?,
        bg: Some(fill(&bg.unwrap_or(en), table, handles, true)?),
    })
}

fn words(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.to_string_lossy(),
        Value::Number(_) | Value::Integer(_) => value.to_string().ok()?,
        _ => return None,
    };
    Some(shortened(&text, MAX_LINE))
}

/// The piece for a player, or the name of an object or a square.
fn thing(value: &Value, handles: &Handles, in_bulgarian: bool) -> Option<Piece> {
    if let Some(seat) = handles.players.find(value) {
        return Some(Piece::Player(seat));
    }
    let edition = &handles.ruleset.edition;
    let square = match handles.objects.find::<ObjectId>(value) {
        Some(object) => edition[object].square,
        None => handles.squares.find::<Square>(value)?,
    };
    let name = &edition.board[square.index()].name;
    let name = if in_bulgarian { &name.bg } else { &name.en };
    Some(Piece::Words(name.clone()))
}

/// Braces round anything but a word stay as they are.
fn fill(
    template: &str,
    blanks: &Table,
    handles: Option<&Handles>,
    in_bulgarian: bool,
) -> Result<Arc<[Piece]>> {
    let template = shortened(template, MAX_LINE);
    let mut parts = template.split('{');
    let mut pieces = vec![Piece::Words(parts.next().unwrap_or_default().into())];
    for part in parts {
        match part.split_once('}').filter(|(name, _)| is_word(name)) {
            Some((name, rest)) => pieces.extend([
                blank(name, blanks, handles, in_bulgarian)?,
                Piece::Words(rest.into()),
            ]),
            None => pieces.push(Piece::Words(format!("{{{part}"))),
        }
    }
    Ok(pieces.into())
}

fn blank(
    name: &str,
    blanks: &Table,
    handles: Option<&Handles>,
    in_bulgarian: bool,
) -> Result<Piece> {
    let value: Value = blanks.raw_get(name)?;
    if value.is_nil() {
        let known = blanks
            .pairs::<String, Value>()
            .flatten()
            .map(|(key, _)| key)
            .filter(|key| key != "en" && key != "bg");
        return Err(Error::runtime(Unknown::new(
            "blank",
            name,
            std::collections::BTreeSet::from_iter(known),
        )));
    }
    if let Some(words) = words(&value) {
        return Ok(Piece::Words(shortened(&words, 100)));
    }
    let piece = handles.and_then(|handles| thing(&value, handles, in_bulgarian));
    piece.ok_or_else(|| {
        must_be(
            &format!("`{name}`"),
            "a player, an object, a square, a number or a string",
            &value,
        )
    })
}
