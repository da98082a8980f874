//! Checking the values that scripts hand over.

use std::ops::RangeInclusive;

use mlua::{Error, Lua, LuaString, Result, Table, Value};

use crate::internal::engine::MAX_SUM;
use crate::internal::nouns::Euro;
use crate::internal::suggest::Unknown;

/// In the metatable of each of the game's things: the names of its fields, since few of them are in
/// its table.
pub(super) const FIELDS: &str = "__fields";

/// For a failure of the VM itself, outside any script.
pub(super) fn broken(error: Error) -> crate::Error {
    crate::Error::new(
        crate::Fault::Script,
        format!("Lua could not be set up: {error}"),
    )
}

/// A value as an error message names it.
pub(super) fn describe(value: &Value) -> String {
    match value {
        Value::Nil => "nil".into(),
        Value::Boolean(flag) => flag.to_string(),
        Value::Integer(number) => number.to_string(),
        Value::Number(number) => format!("{number:?}"),
        Value::String(text) => format!(
            "{:?}",
            text.to_string_lossy().chars().take(40).collect::<String>()
        ),
        other => format!("a {}", other.type_name()),
    }
}

pub(super) fn must_be(what: &str, wanted: &str, value: &Value) -> Error {
    Error::runtime(format!("{what} must be {wanted}, not {}", describe(value)))
}

pub(super) fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Number(number) => number.is_finite().then_some(number),
        _ => None,
    }
}

/// A number rounded to a whole one, halves away from zero.
pub(super) fn rounded(value: &Value, what: &str, range: RangeInclusive<i64>) -> Result<i64> {
    let least = *range.start();
    let most = *range.end();
    match number(value).map(f64::round) {
        Some(number) if range.contains(&(number as i64)) => Ok(number as i64),
        Some(number) if number < 0.0 && least == 0 => Err(Error::runtime(format!(
            "{what} cannot be negative, and is {}",
            describe(value)
        ))),
        Some(_) => Err(must_be(what, &format!("from {least} to {most}"), value)),
        None => Err(must_be(what, "a number", value)),
    }
}

/// How far from whole a number may be, as `100 * 1.1` is, and still count as whole.
pub(super) const ROUNDING_ERROR: f64 = 1e-6;

pub(super) fn whole(value: &Value, what: &str, range: RangeInclusive<i64>) -> Result<i64> {
    match number(value) {
        Some(number) if (number - number.round()).abs() < ROUNDING_ERROR => {
            rounded(value, what, range)
        }
        _ => Err(must_be(what, "a whole number", value)),
    }
}

pub(super) fn sum(value: &Value) -> Result<Euro> {
    rounded(value, "the sum", 0..=MAX_SUM).map(Euro)
}

pub(super) fn string(value: &Value, what: &str) -> Result<String> {
    value
        .as_string()
        .map(|text| text.to_string_lossy())
        .ok_or_else(|| must_be(what, "a string", value))
}

/// An option as a word of a move; a whole number stands for its digits.
pub(super) fn word(value: &Value) -> Result<String> {
    match value {
        Value::Integer(number) => Ok(number.to_string()),
        other => string(other, "an option"),
    }
}

/// Checks that reading a list from 1 up misses nothing.
pub(super) fn gapless(list: &Table, what: &str) -> Result<()> {
    if list.pairs::<Value, Value>().count() != list.sequence_values::<Value>().count() {
        return Err(Error::runtime(format!(
            "{what} must be a plain list, with no nil in it and no keys"
        )));
    }
    Ok(())
}

/// Where `name` stands among `known`.
pub(super) fn position<'a>(
    name: &str,
    what: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    known
        .clone()
        .position(|other| other == name)
        .ok_or_else(|| Error::runtime(Unknown::new(what, name, known)))
}

/// The error for reading a field that is not there.
pub(super) fn no_such<S: AsRef<str>>(
    what: &str,
    key: &Value,
    known: impl IntoIterator<Item = S>,
) -> Error {
    Error::runtime(Unknown::new(
        what,
        &string(key, "").unwrap_or_else(|_| describe(key)),
        known,
    ))
}

/// Names that a key is looked up among. Luau keeps one copy of each string, so addresses are
/// compared; reading the key's bytes would allocate.
pub struct Names<T>(Vec<(usize, LuaString, T)>);

impl<T> Names<T> {
    pub fn new<'a>(lua: &Lua, entries: impl IntoIterator<Item = (&'a str, T)>) -> Result<Self> {
        let mut all = Vec::new();
        for (name, item) in entries {
            let name = lua.create_string(name)?;
            all.push((name.to_pointer().addr(), name, item));
        }
        Ok(Self(all))
    }

    pub fn get(&self, key: &Value) -> Option<&T> {
        self.at(key.as_string()?.to_pointer().addr())
    }

    #[inline]
    pub fn at(&self, address: usize) -> Option<&T> {
        self.0
            .iter()
            .find(|entry| entry.0 == address)
            .map(|entry| &entry.2)
    }
}
