//! A value in a script's table, with the keys that lead to it.

use std::ops::RangeInclusive;

use mlua::{Table, Value};

use crate::internal::document::Document;
use crate::internal::engine::Text;
use crate::internal::lua::api::texts::text;
use crate::internal::lua::{Script, values};
use crate::internal::phrase::Phrase;
use crate::{Error, ErrorKind, Result};

const FORMAT: i64 = 1;

pub struct Entry<'a> {
    script: &'a Script,
    pub path: Vec<String>,
    pub value: Value,
}

impl<'a> Entry<'a> {
    pub fn unchecked(script: &'a Script, table: &Table) -> Self {
        Self {
            script,
            path: Vec::new(),
            value: Value::Table(table.clone()),
        }
    }

    /// The table of a script that may have `keys` beside `format` and `about`.
    pub fn root(script: &'a Script, table: &Table, keys: &[&str]) -> Result<Self> {
        let root = Self::unchecked(script, table);
        if script.is_fresh
            && let Some(line) = script.analysis.env_line
        {
            return Err(script.text.error(
                Some(line),
                "scripts are Luau, in which `_ENV` does nothing; use a table",
            ));
        }
        if let Some(format) = root.get("format")
            && format.whole(1..=u16::MAX.into())? > FORMAT
        {
            return Err(format.error(format!(
                "this script is of a newer format than {FORMAT}; upgrade Europoly"
            )));
        }
        root.check_table(&[keys, &["format", "about"]].concat())?;
        Ok(root)
    }

    pub fn read<T>(&self, read: impl FnOnce(&Value, &str) -> mlua::Result<T>) -> Result<T> {
        read(&self.value, &format!("`{}`", self.key())).map_err(|error| match error {
            mlua::Error::RuntimeError(message) => self.error(message),
            other => self.error(other.to_string()),
        })
    }

    pub fn is_fresh(&self) -> bool {
        self.script.is_fresh
    }

    fn child(&self, key: &str, value: Value) -> Self {
        Self {
            script: self.script,
            path: [&self.path[..], &[key.into()]].concat(),
            value,
        }
    }

    /// The items of this list, each under its place as its key.
    pub fn items(&self) -> Result<Vec<Self>> {
        let list = self
            .value
            .as_table()
            .ok_or_else(|| self.must_be("a list"))?;
        self.read(|_, what| values::gapless(list, what))?;
        let items = (1..).zip(list.sequence_values().flatten());
        Ok(items
            .map(|(place, item): (usize, _)| self.child(&place.to_string(), item))
            .collect())
    }

    /// The entries of a table whose keys are words or whole numbers.
    pub fn entries_by_word(&self) -> Result<Vec<Self>> {
        self.entries_keyed_by(|key| self.read(|_, _| values::word(key)))
    }

    /// The entries of this table, sorted by the names that `name_of` gives their keys.
    fn entries_keyed_by(&self, name_of: impl Fn(&Value) -> Result<String>) -> Result<Vec<Self>> {
        let table = self
            .value
            .as_table()
            .ok_or_else(|| self.must_be("a table"))?;
        let mut entries = Vec::new();
        for (key, value) in table.pairs::<Value, Value>().flatten() {
            entries.push(self.child(&name_of(&key)?, value));
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// The entries of the table at `key`, each named by a word.
    pub fn named(&self, key: &str) -> Result<Vec<Self>> {
        let entries = self
            .optional(key, |table| table.entries())?
            .unwrap_or_default();
        for entry in &entries {
            entry.check_word("a name", entry.key())?;
        }
        Ok(entries)
    }

    /// Checks that this is a function that takes the game first.
    pub fn function(&self) -> Result<()> {
        let function = self
            .value
            .as_function()
            .ok_or_else(|| self.must_be("a function"))?;
        let line = function.info().line_defined;
        // A method whose parameters leave the game out uses `self` for it, and that works.
        let parameters = self
            .script
            .analysis
            .after_self(line.unwrap_or(0), self.key())
            .unwrap_or_default();
        let is_named = |index: usize, names: &[&str]| {
            parameters
                .get(index)
                .is_some_and(|name| names.contains(&name.trim_start_matches('_')))
        };
        let is_shifted = is_named(0, &["game", "g", ""]) || is_named(1, &["player", "p", "me"]);
        if self.script.is_fresh && is_shifted {
            let why = "is declared with a colon, which adds a first parameter, `self`, and shifts the others; use a dot";
            return Err(self
                .script
                .text
                .error(line, format!("`{}` {why}", self.key())));
        }
        Ok(())
    }

    /// Checks that this table has no keys but `known`, and inherits none of those, for they would
    /// not be seen.
    pub fn check_table(&self, known: &[&str]) -> Result<()> {
        self.check_keys(known)?;
        if !self.script.is_fresh {
            return Ok(());
        }
        let base_of = |table: &Table| table.metatable()?.raw_get::<Table>("__index").ok();
        let bases =
            std::iter::successors(self.value.as_table().and_then(base_of), base_of).take(100);
        for &key in known {
            let has_key = |base: Table| base.raw_get(key).is_ok_and(|value: Value| !value.is_nil());
            if self.get(key).is_none() && bases.clone().any(has_key) {
                return Err(self.error(format!(
                    "`{key}` is inherited, which is not followed here; use table.clone"
                )));
            }
        }
        Ok(())
    }

    pub fn text(&self) -> Result<Text> {
        if self.value.is_string() || self.value.is_table() {
            self.read(|value, what| text(value, what, None))
        } else {
            Err(self.must_be("a string"))
        }
    }

    pub fn about(&self) -> Result<Text> {
        Ok(self
            .optional("about", |about| about.text())?
            .unwrap_or_default())
    }

    pub fn whole(&self, range: RangeInclusive<i64>) -> Result<i64> {
        self.read(|value, what| values::whole(value, what, range))
    }
}

impl Document for Entry<'_> {
    fn key(&self) -> &str {
        self.path.last().map_or("the script", String::as_str)
    }

    fn error(&self, kind: impl Into<ErrorKind>) -> Error {
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        self.script
            .text
            .error(Some(self.script.line_of(&path)), kind)
    }

    fn described(&self) -> Option<Phrase> {
        Some(values::describe(&self.value).into())
    }

    fn get(&self, key: &str) -> Option<Self> {
        let value: Value = self.value.as_table()?.raw_get(key).ok()?;
        (!value.is_nil()).then(|| self.child(key, value))
    }

    fn entries(&self) -> Result<Vec<Self>> {
        self.entries_keyed_by(|key| match key.as_string() {
            Some(name) => Ok(name.to_string_lossy()),
            None => Err(self.error(format!("{} takes NAME = VALUE entries", self.key()))),
        })
    }
}
