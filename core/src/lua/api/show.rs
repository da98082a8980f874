//! Lua values written out for a person.

use mlua::{ObjectLike, Result, Table, Value};

use super::members::Shape;
use crate::internal::lua::values::FIELDS;
use crate::internal::text::{is_word, printable};
use crate::internal::words::Word;

const WIDTH: usize = 76;
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 64;
/// Values in all, so that a table which holds itself many times is still quick.
const MAX_VALUES: usize = 5_000;

pub fn show(value: &Value) -> Result<String> {
    Printer { left: MAX_VALUES }.value(value, 0)
}

struct Printer {
    left: usize,
}

impl Printer {
    fn value(&mut self, value: &Value, depth: usize) -> Result<String> {
        self.left = self.left.saturating_sub(1);
        Ok(match value {
            Value::Table(table) => self.table(table, depth)?,
            Value::String(text) => {
                format!(
                    "\"{}\"",
                    printable(
                        &text
                            .to_string_lossy()
                            .chars()
                            .take(1000)
                            .collect::<String>()
                    )
                )
            }
            Value::Nil | Value::Boolean(_) | Value::Integer(_) | Value::Number(_) => {
                value.to_string()?
            }
            other => other.type_name().into(),
        })
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<String> {
        let kind = table
            .metatable()
            .and_then(|meta| meta.raw_get::<String>("__metatable").ok())
            .unwrap_or_default();
        let names: Vec<String> = match Shape::find("", &kind).ok() {
            // The game's things refer to each other, so within a table they go by their names.
            Some(_) if depth > 0 => return Ok(format!("<{}>", printable(&table.to_string()?))),
            _ if depth == MAX_DEPTH || self.left == 0 => return Ok("{ … }".into()),
            Some(shape) => shape.members()[0]
                .iter()
                .map(|&field| field.into())
                .collect(),
            None if kind == "vars" => {
                let keys: Vec<Value> = table
                    .metatable()
                    .map_or(Ok(None), |meta| meta.raw_get(FIELDS))?
                    .unwrap_or_default();
                if keys.first().is_some_and(Value::is_integer) {
                    let items = keys
                        .iter()
                        .map(|place| self.value(&table.get(place)?, depth + 1));
                    return Ok(braced(&items.collect::<Result<Vec<_>>>()?, depth));
                }
                // A player's entry is shown, and read, by its colour.
                keys.iter().map(Value::to_string).collect::<Result<_>>()?
            }
            None => return self.plain(table, depth),
        };
        let entries = names
            .iter()
            .map(|name| self.entry(name, &table.get(name.as_str())?, depth));
        Ok(braced(&entries.collect::<Result<Vec<_>>>()?, depth))
    }

    fn plain(&mut self, table: &Table, depth: usize) -> Result<String> {
        let mut listed = Vec::new();
        let mut keyed = Vec::new();
        for pair in table.pairs::<Value, Value>().take(MAX_ENTRIES) {
            match pair? {
                (Value::Integer(index), item) if index == listed.len() as i64 + 1 => {
                    listed.push(self.value(&item, depth + 1)?)
                }
                (Value::String(name), item) => {
                    keyed.push(self.entry(&name.to_string_lossy(), &item, depth)?)
                }
                (key, item) => keyed.push(format!(
                    "[{}] = {}",
                    self.value(&key, depth + 1)?,
                    self.value(&item, depth + 1)?
                )),
            }
        }
        keyed.sort();
        listed.extend(keyed);
        listed.extend(
            table
                .pairs::<Value, Value>()
                .nth(MAX_ENTRIES)
                .map(|_| "…".into()),
        );
        Ok(braced(&listed, depth))
    }

    fn entry(&mut self, name: &str, item: &Value, depth: usize) -> Result<String> {
        let key = if is_word(name) {
            name.into()
        } else {
            format!("[\"{}\"]", printable(name))
        };
        Ok(format!("{key} = {}", self.value(item, depth + 1)?))
    }
}

fn braced(entries: &[String], depth: usize) -> String {
    let line = entries.join(", ");
    let indent = "  ".repeat(depth);
    match line.chars().count() {
        0 => "{}".into(),
        length if length + indent.len() <= WIDTH && !line.contains('\n') => format!("{{ {line} }}"),
        _ => format!(
            "{{\n{indent}  {},\n{indent}}}",
            entries.join(&format!(",\n{indent}  "))
        ),
    }
}
