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
    let given = |key| {
        table
            .raw_get(key)
            .and_then(|it: Value| (!it.is_nil()).then(|| values::string(&it, key)).transpose())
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
    let is_words = value.is_string() || value.is_number() || value.is_integer();
    value
        .to_string()
        .ok()
        .or_else(|| Some(value.as_string()?.to_string_lossy()))
        .filter(|_| is_words)
        .map(|it| shortened(&it, MAX_LINE))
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
    let thing = |it: &Handles| {
        let edition = &it.ruleset.edition;
        let object = it.objects.find::<ObjectId>(&value);
        let square = it
            .squares
            .find::<Square>(&value)
            .or(object.map(|id| edition[id].square));
        let named = square.map(|square| &edition.board[square.index()].name);
        let named =
            named.map(|name| Piece::Words(if in_bulgarian { &name.bg } else { &name.en }.clone()));
        named.or(it.players.find(&value).map(Piece::Player))
    };
    let piece = words(&value)
        .map(|words| Piece::Words(shortened(&words, 100)))
        .or_else(|| handles.and_then(thing));
    piece.ok_or_else(|| {
        must_be(
            &format!("`{name}`"),
            "a player, an object, a square, a number or a string",
            &value,
        )
    })
}
