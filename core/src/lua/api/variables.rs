//! `vars`, `secrets` and `params` as a script sees them: its own, and those of other rules.

use std::sync::Arc;

use mlua::{IntoLua, Lua, Result, Table, Value};
use serde_json::Value as Json;

use super::handles::{Handles, Ignored, close};
use super::variable_tables::VariableScope;
use crate::internal::engine::Scope;
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::values::{FIELDS, no_such, string};
use crate::internal::nouns::{RuleId, Seat, find, numbered};
use crate::internal::parallel::lock;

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
            self.index(lua, facts, move |_, key| Err(no_such(what, key, &names)))?,
        )?;
        meta.raw_set("__metatable", "vars")?;
        Ok(meta)
    }

    /// The variables of the game, or of one player or object.
    pub(super) fn vars(
        self: &Arc<Self>,
        lua: &Lua,
        of: Option<RuleId>,
        scope: Scope,
        holder: usize,
    ) -> Result<Value> {
        let mut variables = Vec::new();
        for values in self.ruleset.whole_variables(scope) {
            if let Some(name) =
                self.known_as(of, values[0].rule, &values[0].root_name(&self.ruleset))
            {
                variables.push((name.to_owned(), values));
            }
        }
        let what = match scope {
            Scope::Game => "variable in `vars`",
            Scope::Player => "variable in `player_vars`",
            Scope::Object => "variable in `object_vars`",
        };
        let scope = VariableScope {
            holder,
            is_own: of == self.rule,
        };
        self.variable_table(lua, what, &variables, scope)
            .map(Value::Table)
    }

    /// What `game:rule`, `player:rule` and `object:rule` give: a rule's parameters, and its
    /// variables for that holder. Each is made when it is first asked for.
    pub(super) fn rule_view(
        self: &Arc<Self>,
        lua: &Lua,
        name: &Value,
        scope: Scope,
        holder: usize,
    ) -> Result<Value> {
        let name = string(name, "the rule's name")?;
        let Some(rule) = find(&self.ruleset.rules, |rule| rule.name == name) else {
            return Ok(Value::Nil);
        };
        let key = (rule, scope as usize, holder);
        if let Some(table) = lock(&self.rule_views).get(&key) {
            return table.into_lua(lua);
        }
        let parts = [
            ("vars", self.vars(lua, Some(rule), scope, holder)?),
            ("params", self.params(lua, Some(rule))?),
        ];
        let lacks = |_: &Lua, (_, key): (Ignored, Value)| {
            Err::<(), _>(no_such("field of a rule", &key, ["vars", "params"]))
        };
        let table = lua.create_table_from(parts)?;
        close(
            &table,
            lua.create_table_from([("__index", lua.create_function(lacks)?)])?,
        )?;
        lock(&self.rule_views).insert(key, table.clone());
        Ok(Value::Table(table))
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
