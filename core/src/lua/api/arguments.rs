//! An action's arguments as a script sees them, and as it advises them.

use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::handles::{Handles, Ignored};
use crate::internal::engine::{
    ArgumentKind, ArgumentPlan, ArgumentSpec, ArgumentValue, Draft, Form, Range, closing_option,
};
use crate::internal::lua::values::{self, must_be, no_such};
use crate::internal::nouns::{ChoiceId, Id, OptionId};

/// The option that an advised number stands for. It is rounded down to one of the range.
pub fn planned_number(range: Range, number: i64) -> u32 {
    range
        .span(range.min, number)
        .map_or(0, |span| span.last.index() as u32)
}

impl Handles {
    /// The arguments that `draft` has so far. `listed` gives an option as its rule wrote it.
    pub fn arguments(
        &self,
        lua: &Lua,
        draft: Draft,
        listed: impl Fn(ChoiceId, OptionId) -> Value,
    ) -> Result<Table> {
        let table = lua.create_table()?;
        for (spec, value) in draft.arguments(&self.ruleset) {
            let value = match value {
                ArgumentValue::Listed(option) => Ok(listed(spec.choice, option)),
                ArgumentValue::UnseenCard => Ok(Value::Nil),
                ArgumentValue::Player(seat) => self.player(seat).into_lua(lua),
                ArgumentValue::Object(object) => self.object(object).into_lua(lua),
                ArgumentValue::Number(number) => (number as f64).into_lua(lua),
                ArgumentValue::Objects(objects) => {
                    Vec::from_iter(objects.iter().map(|id| self.object(id))).into_lua(lua)
                }
            };
            table.raw_set(spec.key.as_str(), value?)?;
        }
        Ok(table)
    }

    /// The metatable for the arguments of `action`. One that is not yet chosen is nil, and any other
    /// key is an error.
    pub fn arguments_meta(&self, lua: &Lua, action: ChoiceId) -> Result<Table> {
        let keys: Vec<String> = self
            .ruleset
            .arguments(action)
            .iter()
            .map(|spec| spec.key.clone())
            .collect();
        let absent = move |_: &Lua, (_, key): (Ignored, Value)| match key.as_string() {
            Some(word) if keys.iter().any(|known| *word == known.as_str()) => Ok(Value::Nil),
            _ => Err(no_such("argument", &key, &keys)),
        };
        let meta = lua.create_table_from([("__index", lua.create_function(absent)?)])?;
        meta.raw_set("__metatable", "args")?;
        Ok(meta)
    }

    /// Reads the table of arguments that an action's `advice` has returned.
    pub fn plan(&self, action: ChoiceId, advice: &Value) -> Result<ArgumentPlan> {
        let specs = self.ruleset.arguments(action);
        let table = advice.as_table().ok_or_else(|| {
            must_be(
                "the advice",
                "a table of arguments by their names, or nil",
                advice,
            )
        })?;
        let mut plan = ArgumentPlan::default();
        table.for_each(|key: Value, value: Value| {
            let is_named = |spec: &ArgumentSpec| {
                key.as_string()
                    .is_some_and(|word| *word == spec.key.as_str())
            };
            let Some(index) = specs.iter().position(is_named) else {
                return Err(no_such(
                    "argument",
                    &key,
                    specs.iter().map(|spec| &spec.key),
                ));
            };
            plan.0[index] = Some(self.planned_value(&specs[index], &value)?);
            Ok(())
        })?;
        Ok(plan)
    }

    fn planned_value(&self, spec: &ArgumentSpec, value: &Value) -> Result<u32> {
        let what = format!("`{}`", spec.key);
        if let Form::Range(range) = self.ruleset.form(spec.choice) {
            let number = values::number(value).ok_or_else(|| must_be(&what, "a number", value))?;
            return Ok(planned_number(range, number.floor() as i64));
        }
        let ArgumentKind::Objects { .. } = spec.kind else {
            return Ok(self.option(spec.choice, value)?.index() as u32);
        };
        let list = value
            .as_table()
            .filter(|list| list.metatable().is_none())
            .ok_or_else(|| must_be(&what, "a list of objects", value))?;
        let mut bits = 0;
        for item in list.sequence_values() {
            let option = self.option(spec.choice, &item?)?;
            if option == closing_option() {
                return Err(Error::runtime(format!("{what} must be a list of objects")));
            }
            bits |= 1 << (option.index() - 1);
        }
        Ok(bits)
    }
}
