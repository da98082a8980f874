//! `vars` and `params` as a script sees them.

use std::sync::Arc;

use mlua::{IntoLua, Lua, Result, Value};
use serde_json::Value as Json;

use super::handles::{Handles, Ignored, close};
use crate::engine::{MAX_NUMBER, Scope, View};
use crate::lua::values::{self, FIELDS, Names, must_be, no_such};
use crate::nouns::{RuleId, Seat, numbered};

struct Slot {
    name: String,
    at: usize,
    boolean: bool,
}

impl Handles {
    /// A rule knows its own variables and parameters by their own names; anyone else knows all as `RULE.NAME`.
    fn known_as<'a>(&self, of: Option<RuleId>, rule: RuleId, full_name: &'a str) -> Option<&'a str> {
        of.map_or(Some(full_name), |own| (own == rule).then(|| &full_name[self.ruleset[rule].name.len() + 1..]))
    }

    /// The variables of the game, or of one player or object.
    pub(super) fn vars(&self, lua: &Lua, of: Option<RuleId>, scope: Scope, holder: usize) -> Result<Value> {
        let slots = self.ruleset.variables_of(scope).filter_map(|variable| {
            let name = self.known_as(of, variable.rule, &variable.name)?;
            Some((name, Slot { name: name.into(), at: variable.slot + holder, boolean: variable.boolean }))
        });
        let slots = Arc::new(Names::new(lua, slots)?);
        let what = ["variable in `vars`", "variable in `player_vars`", "variable in `object_vars`"][scope as usize];
        let meta = lua.create_table()?;
        meta.raw_set("__metatable", "vars")?;

        let (known, host) = (slots.clone(), self.host.clone());
        let read = move |_: &Lua, (_, key): (Ignored, Value)| {
            let slot = find(&known, &key, what)?;
            let value = host.context().vars[slot.at];
            Ok(if slot.boolean { Value::Boolean(value != 0) } else { Value::Number(value as f64) })
        };
        meta.raw_set("__index", lua.create_function(read)?)?;

        let (known, host) = (slots.clone(), self.host.clone());
        let is_own = of == self.rule;
        let write = move |_: &Lua, (_, key, value): (Ignored, Value, Value)| {
            let (slot, mut context) = (find(&known, &key, what)?, host.context());
            context.may("write a variable")?;
            if !is_own {
                return Err(mlua::Error::runtime("another rule's variables can only be read"));
            }
            context.vars[slot.at] = match (slot.boolean, &value) {
                (true, Value::Boolean(flag)) => (*flag).into(),
                (true, _) => return Err(must_be(&slot.name, "true or false", &value)),
                (false, _) => values::whole(&value, &slot.name, -MAX_NUMBER..=MAX_NUMBER)?,
            };
            Ok(())
        };
        meta.raw_set("__newindex", lua.create_function(write)?)?;

        meta.raw_set(FIELDS, lua.create_sequence_from(slots.names())?)?;
        // This is how version 1 of the library asks for them.
        meta.raw_set("__call", lua.create_function(move |lua, ()| lua.create_sequence_from(slots.names()))?)?;
        let table = lua.create_table()?;
        close(&table, meta).map(|()| Value::Table(table))
    }

    /// Fills in what `game:rule` gives.
    pub(super) fn add_rules(&self, lua: &Lua) -> Result<()> {
        for (id, rule) in numbered::<RuleId, _>(&self.ruleset.rules) {
            let parts = [("vars", self.vars(lua, Some(id), Scope::Game, 0)?), ("params", self.params(lua, Some(id))?)];
            let lacks = |_: &Lua, (_, key): (Ignored, Value)| {
                Err::<(), _>(no_such("field of a rule", &key, ["vars", "params"]))
            };
            let table = lua.create_table_from(parts)?;
            close(&table, lua.create_table_from([("__index", lua.create_function(lacks)?)])?)?;
            self.rules.raw_set(rule.name.as_str(), table)?;
        }
        Ok(())
    }

    /// A rule reads its own secrets, whoever holds them. Anyone else reads all that the player to move may know.
    pub(super) fn secrets(&self, lua: &Lua, holder: Seat) -> Result<Value> {
        let (ruleset, own, host) = (&self.ruleset, self.rule, self.host.clone());
        let secrets = ruleset.secrets.iter().filter(|secret| own.is_none_or(|own| ruleset[secret.die].rule == own));
        let secrets = Names::new(lua, secrets.map(|&secret| (&*ruleset[secret.die].name, secret)))?;
        let meta = lua.create_table_from([(FIELDS, lua.create_sequence_from(secrets.names())?)])?;
        let read = move |_: &Lua, (_, key): (Ignored, Value)| {
            let (secret, context) = (*find(&secrets, &key, "secret")?, host.context());
            let view = context.position.as_ref().map(|position| View { position, vars: &context.vars });
            Ok(view.and_then(|view| {
                view.secret(secret, holder, own.map_or(view.position.step().seat(), |_| Some(holder)))
            }))
        };
        meta.raw_set("__index", lua.create_function(read)?)?;
        meta.raw_set("__metatable", "vars")?;
        let table = lua.create_table()?;
        close(&table, meta).map(|()| Value::Table(table))
    }

    pub(super) fn params(&self, lua: &Lua, of: Option<RuleId>) -> Result<Value> {
        let (table, mut names) = (lua.create_table()?, Vec::new());
        for (id, rule) in numbered::<RuleId, _>(&self.ruleset.rules) {
            for (name, value) in &rule.params {
                let Some(name) = self.known_as(of, id, &format!("{}.{name}", rule.name)).map(String::from) else {
                    continue;
                };
                let value = match value {
                    Json::Bool(flag) => Value::Boolean(*flag),
                    Json::String(text) => text.as_str().into_lua(lua)?,
                    number => number.as_f64().into_lua(lua)?,
                };
                table.raw_set(name.as_str(), value)?;
                names.push(name);
            }
        }
        let listed = lua.create_sequence_from(names.iter().map(String::as_str))?;
        let missing = move |_: &Lua, (_, key): (Ignored, Value)| Err::<(), _>(no_such("parameter", &key, &names));
        let meta = lua.create_table_from([("__index", lua.create_function(missing)?)])?;
        meta.raw_set("__metatable", "params")?;
        meta.raw_set(FIELDS, listed)?;
        close(&table, meta).map(|()| Value::Table(table))
    }
}

fn find<'a, T>(slots: &'a Names<T>, key: &Value, what: &str) -> Result<&'a T> {
    slots.get(key).ok_or_else(|| no_such(what, key, slots.names().map(|name| name.to_string_lossy())))
}
