//! `vars` and `params` as a script sees them.

use std::sync::Arc;

use mlua::{IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use super::handles::{Handles, Ignored, close};
use crate::internal::engine::{MAX_NUMBER, Scope};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::values::{self, FIELDS, Names, must_be, no_such};
use crate::internal::nouns::{RuleId, Seat, numbered};

struct Slot {
    name: String,
    at: u8,
    boolean: bool,
}

impl Handles {
    /// A rule knows its own variables and parameters by their own names; anyone else knows all as
    /// `RULE.NAME`.
    fn known_as<'a>(
        &self,
        of: Option<RuleId>,
        rule: RuleId,
        full_name: &'a str,
    ) -> Option<&'a str> {
        match of {
            None => Some(full_name),
            Some(own) if own == rule => Some(&full_name[self.ruleset[rule].name.len() + 1..]),
            Some(_) => None,
        }
    }

    /// The metatable of a table that has these facts and no other keys.
    fn reader(&self, lua: &Lua, what: &'static str, facts: Vec<(&str, Fact)>) -> Result<Table> {
        let names = Vec::from_iter(facts.iter().map(|&(name, _)| name.to_owned()));
        let meta = lua.create_table_from([(
            FIELDS,
            lua.create_sequence_from(names.iter().map(String::as_str))?,
        )])?;
        meta.raw_set(
            "__index",
            self.index(lua, facts, move |key| Err(no_such(what, key, &names)))?,
        )?;
        meta.raw_set("__metatable", "vars")?;
        Ok(meta)
    }

    /// The variables of the game, or of one player or object.
    pub(super) fn vars(
        &self,
        lua: &Lua,
        of: Option<RuleId>,
        scope: Scope,
        holder: usize,
    ) -> Result<Value> {
        let slots = self.ruleset.variables_of(scope).filter_map(|variable| {
            let name = self.known_as(of, variable.rule, &variable.name)?;
            Some((
                name,
                Slot {
                    name: name.into(),
                    at: (variable.slot + holder) as u8,
                    boolean: variable.boolean,
                },
            ))
        });
        let slots = Vec::from_iter(slots);
        let what = [
            "variable in `vars`",
            "variable in `player_vars`",
            "variable in `object_vars`",
        ][scope as usize];
        let fact = |slot: &Slot| {
            if slot.boolean {
                Fact::Flag(slot.at)
            } else {
                Fact::Number(slot.at)
            }
        };
        let meta = self.reader(
            lua,
            what,
            slots
                .iter()
                .map(|(name, slot)| (*name, fact(slot)))
                .collect(),
        )?;

        let slots = Arc::new(Names::new(lua, slots)?);
        let known = slots.clone();
        let host = self.host.clone();
        let is_own = of == self.rule;
        let write = move |_: &Lua, (_, key, value): (Ignored, Value, Value)| {
            let slot = known.get(&key).ok_or_else(|| {
                no_such(what, &key, known.names().map(|name| name.to_string_lossy()))
            })?;
            let mut context = host.context();
            context.may("write a variable")?;
            if !is_own {
                return Err(mlua::Error::runtime(
                    "another rule's variables can only be read",
                ));
            }
            let value = match (slot.boolean, &value) {
                (true, Value::Boolean(flag)) => (*flag).into(),
                (true, _) => return Err(must_be(&slot.name, "true or false", &value)),
                (false, _) => values::whole(&value, &slot.name, -MAX_NUMBER..=MAX_NUMBER)?,
            };
            context.write(slot.at, value);
            Ok(())
        };
        meta.raw_set("__newindex", lua.create_function(write)?)?;

        // This is how version 1 of the library asks for them.
        meta.raw_set(
            "__call",
            lua.create_function(move |lua, ()| lua.create_sequence_from(slots.names()))?,
        )?;
        let table = lua.create_table()?;
        close(&table, meta)?;
        Ok(Value::Table(table))
    }

    /// Fills in what `game:rule` gives.
    pub(super) fn add_rules(&self, lua: &Lua) -> Result<()> {
        for (id, rule) in numbered::<RuleId, _>(&self.ruleset.rules) {
            let parts = [
                ("vars", self.vars(lua, Some(id), Scope::Game, 0)?),
                ("params", self.params(lua, Some(id))?),
            ];
            let lacks = |_: &Lua, (_, key): (Ignored, Value)| {
                Err::<(), _>(no_such("field of a rule", &key, ["vars", "params"]))
            };
            let table = lua.create_table_from(parts)?;
            close(
                &table,
                lua.create_table_from([("__index", lua.create_function(lacks)?)])?,
            )?;
            self.rules.raw_set(rule.name.as_str(), table)?;
        }
        Ok(())
    }

    /// A rule reads its own secrets, whoever holds them. Anyone else reads all that the player to
    /// move may know.
    pub(super) fn secrets(&self, lua: &Lua, holder: Seat) -> Result<Value> {
        let ruleset = &self.ruleset;
        let fact = if self.rule.is_some() {
            Fact::Secret
        } else {
            Fact::KnownSecret
        };
        let dice = ruleset.secrets.iter().map(|secret| secret.die);
        let dice = dice.filter(|&die| self.rule.is_none_or(|own| ruleset[die].rule == own));
        let meta = self.reader(
            lua,
            "secret",
            dice.map(|die| (&*ruleset[die].name, fact(die, holder)))
                .collect(),
        )?;
        let table = lua.create_table()?;
        close(&table, meta)?;
        Ok(Value::Table(table))
    }

    pub(super) fn params(&self, lua: &Lua, of: Option<RuleId>) -> Result<Value> {
        let table = lua.create_table()?;
        let mut names = Vec::new();
        for (id, rule) in numbered::<RuleId, _>(&self.ruleset.rules) {
            for (name, value) in &rule.params {
                let Some(name) = self
                    .known_as(of, id, &format!("{}.{name}", rule.name))
                    .map(String::from)
                else {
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
        let missing = move |_: &Lua, (_, key): (Ignored, Value)| {
            Err::<(), _>(no_such("parameter", &key, &names))
        };
        let meta = lua.create_table_from([("__index", lua.create_function(missing)?)])?;
        meta.raw_set("__metatable", "params")?;
        meta.raw_set(FIELDS, listed)?;
        close(&table, meta)?;
        Ok(Value::Table(table))
    }
}
