//! `vars` and `params` as a script sees them.

use std::sync::Arc;

use mlua::{IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use super::handles::{Handles, Ignored, close};
use super::values::{self, Names, must_be, no_such};
use crate::engine::{MAX_NUMBER, Scope, Variable};
use crate::nouns::{RuleId, numbered};

struct Slot {
    name: String,
    at: usize,
    boolean: bool,
}

impl Handles {
    /// A rule knows its own variables by their own names; anyone else knows all as `RULE.NAME`.
    pub fn variables(&self, scope: Scope) -> impl Iterator<Item = (&str, &Variable)> {
        self.ruleset.variables_of(scope).filter_map(|variable| match self.rule {
            Some(rule) if rule == variable.rule => {
                Some((&variable.name[self.ruleset[rule].name.len() + 1..], variable))
            }
            Some(_) => None,
            None => Some((variable.name.as_str(), variable)),
        })
    }
}

/// The variables of the game, or of one player or object.
pub(super) fn table(lua: &Lua, handles: &Handles, scope: Scope, holder: usize) -> Result<Table> {
    let slots = handles.variables(scope).map(|(name, variable)| {
        (name, Slot { name: name.into(), at: variable.slot + holder, boolean: variable.boolean })
    });
    let slots = Arc::new(Names::new(lua, slots)?);
    let what = ["variable in `vars`", "variable in `player_vars`", "variable in `object_vars`"][scope as usize];
    let meta = lua.create_table()?;
    meta.raw_set("__metatable", "vars")?;

    let (known, stage) = (slots.clone(), handles.stage.clone());
    let read = move |_: &Lua, (_, key): (Ignored, Value)| {
        let slot = find(&known, &key, what)?;
        let value = stage.scene().vars[slot.at];
        Ok(if slot.boolean { Value::Boolean(value != 0) } else { Value::Number(value as f64) })
    };
    meta.raw_set("__index", lua.create_function(read)?)?;

    let (known, stage) = (slots.clone(), handles.stage.clone());
    let write = move |_: &Lua, (_, key, value): (Ignored, Value, Value)| {
        let (slot, mut scene) = (find(&known, &key, what)?, stage.scene());
        scene.may("write a variable")?;
        scene.vars[slot.at] = match (slot.boolean, &value) {
            (true, Value::Boolean(flag)) => (*flag).into(),
            (true, _) => return Err(must_be(&slot.name, "true or false", &value)),
            (false, _) => values::whole(&value, &slot.name, -MAX_NUMBER..=MAX_NUMBER)?,
        };
        Ok(())
    };
    meta.raw_set("__newindex", lua.create_function(write)?)?;

    // The table is empty, so whoever lists it asks for its names by calling it.
    let names = move |lua: &Lua, ()| lua.create_sequence_from(slots.names());
    meta.raw_set("__call", lua.create_function(names)?)?;
    let table = lua.create_table()?;
    close(&table, meta).map(|()| table)
}

fn find<'a>(slots: &'a Names<Slot>, key: &Value, what: &str) -> Result<&'a Slot> {
    slots.get(key).ok_or_else(|| no_such(what, key, slots.names().map(|name| name.to_string_lossy())))
}

pub(super) fn params(lua: &Lua, handles: &Handles) -> Result<Table> {
    let (table, mut names) = (lua.create_table()?, Vec::new());
    for (id, rule) in numbered::<RuleId, _>(&handles.ruleset.rules) {
        for (name, value) in rule.params.iter().filter(|_| handles.rule.is_none_or(|own| own == id)) {
            let name = if handles.rule.is_some() { name.clone() } else { format!("{}.{name}", rule.name) };
            let value = match value {
                Json::Bool(flag) => Value::Boolean(*flag),
                Json::String(text) => text.as_str().into_lua(lua)?,
                number => number.as_f64().into_lua(lua)?,
            };
            table.raw_set(name.as_str(), value)?;
            names.push(name);
        }
    }
    let missing = move |_: &Lua, (_, key): (Ignored, Value)| Err::<(), _>(no_such("parameter", &key, &names));
    let meta = lua.create_table_from([("__index", lua.create_function(missing)?)])?;
    meta.raw_set("__metatable", "params")?;
    close(&table, meta).map(|()| table)
}
