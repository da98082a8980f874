//! The tables through which a script reads and writes variables: `vars` itself, and the tables in
//! it. They are empty, and their metamethods reach the state.

use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::handles::{Handles, Ignored, close};
use crate::internal::engine::{
    MAX_NUMBER, ValueKind, Variable, VariableKey, entries_at, named_by_value, value_naming,
};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::values::{self, FIELDS, describe, must_be, no_such};
use crate::internal::nouns::{ObjectId, Seat};

/// The metamethod that replaces all the items of a list.
const ASSIGN: &str = "__assign";

/// The variables of one holder, as one reader knows them.
#[derive(Clone, Copy)]
pub(super) struct VariableScope {
    /// A seat's or an object's index, or 0 for the game.
    pub holder: usize,
    /// Whether the reader may write them.
    pub is_own: bool,
}

struct Member {
    key: Value,
    /// For a player's entry: the colour, which is a key for it too.
    colour: Option<Value>,
    /// What an error calls it.
    name: String,
    content: MemberContent,
}

enum MemberContent {
    Value { slot: u8, kind: ValueKind },
    Table(Arc<VariableTable>, Table),
}

struct VariableTable {
    handles: Arc<Handles>,
    /// What an error calls one of its keys.
    what: String,
    members: Vec<Member>,
    is_own: bool,
}

/// Luau keeps one copy of each string, so like a table it is known by its address.
fn is_same_key(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Integer(a), Value::Integer(b)) => a == b,
        (Value::String(_), Value::String(_)) | (Value::Table(_), Value::Table(_)) => {
            a.to_pointer() == b.to_pointer()
        }
        _ => false,
    }
}

/// The keys of a plain table, or of one of the game's, which has them in its metatable.
fn keys_of(table: &Table) -> Result<Vec<Value>> {
    let fields = table.metatable().map(|meta| meta.raw_get(FIELDS));
    match fields.transpose()?.flatten() {
        Some(Value::Table(fields)) => fields.sequence_values().collect(),
        _ => table
            .pairs()
            .map(|pair| pair.map(|(key, _): (Value, Ignored)| key))
            .collect(),
    }
}

/// The items of `value`, if it is a list in `vars`. Those that are nil are left out.
pub(super) fn items_of_variable(value: &Value) -> Result<Option<Vec<Value>>> {
    let is_list = |table: &&Table| {
        let meta = table.metatable();
        meta.is_some_and(|meta| meta.contains_key(ASSIGN).unwrap_or(false))
    };
    let Some(list) = value.as_table().filter(is_list) else {
        return Ok(None);
    };
    let mut items = Vec::new();
    for key in keys_of(list)? {
        items.extend(list.get::<Option<Value>>(key)?);
    }
    Ok(Some(items))
}

fn fact_of(slot: u8, kind: ValueKind) -> Fact {
    if kind == ValueKind::Flag {
        Fact::Flag(slot)
    } else {
        Fact::Number(slot)
    }
}

impl Handles {
    /// A table with a key for each of `variables`, which are names with all the values in them.
    pub(super) fn variable_table(
        self: &Arc<Self>,
        lua: &Lua,
        what: &str,
        variables: &[(String, &[Variable])],
        scope: VariableScope,
    ) -> Result<Table> {
        let mut members = Vec::new();
        for (name, values) in variables {
            members.push(Member {
                key: name.as_str().into_lua(lua)?,
                colour: None,
                name: name.clone(),
                content: self.content(lua, name, values, 1, scope)?,
            });
        }
        let table = VariableTable {
            handles: self.clone(),
            what: what.into(),
            members,
            is_own: scope.is_own,
        };
        Arc::new(table).proxy(lua)
    }

    /// `values` share their first `depth` keys, which lead to the member `name`.
    fn content(
        self: &Arc<Self>,
        lua: &Lua,
        name: &str,
        values: &[Variable],
        depth: usize,
        scope: VariableScope,
    ) -> Result<MemberContent> {
        if let [variable] = values
            && variable.path.len() == depth
        {
            return Ok(MemberContent::Value {
                slot: (variable.slot + scope.holder) as u8,
                kind: variable.kind,
            });
        }
        let mut members = Vec::new();
        for entry in entries_at(values, depth) {
            let word = entry[0].path[depth].word(&self.ruleset);
            let (key, colour, name) = match entry[0].path[depth] {
                VariableKey::Name(_) => {
                    (word.as_str().into_lua(lua)?, None, format!("{name}.{word}"))
                }
                VariableKey::Place(place) => {
                    (place.into_lua(lua)?, None, format!("{name}[{place}]"))
                }
                VariableKey::Player { seat, .. } => (
                    self.player(seat).into_lua(lua)?,
                    Some(word.as_str().into_lua(lua)?),
                    format!("{name}.{word}"),
                ),
            };
            let content = self.content(lua, &name, entry, depth + 1, scope)?;
            members.push(Member {
                key,
                colour,
                name,
                content,
            });
        }
        let table = Arc::new(VariableTable {
            handles: self.clone(),
            what: format!("key of `{name}`"),
            members,
            is_own: scope.is_own,
        });
        let proxy = table.proxy(lua)?;
        Ok(MemberContent::Table(table, proxy))
    }
}

impl VariableTable {
    fn is_list(&self) -> bool {
        self.members
            .first()
            .is_some_and(|member| member.key.is_integer())
    }

    fn find(&self, key: &Value) -> Option<&Member> {
        self.members.iter().find(|member| {
            is_same_key(&member.key, key)
                || member
                    .colour
                    .as_ref()
                    .is_some_and(|colour| is_same_key(colour, key))
        })
    }

    fn lacks(&self, key: &Value) -> Error {
        if self.is_list() {
            let length = self.members.len();
            return Error::runtime(format!(
                "a {} is from 1 to {length}, not {}; its length is fixed",
                self.what,
                describe(key)
            ));
        }
        let words = self
            .members
            .iter()
            .filter_map(|member| member.colour.as_ref().unwrap_or(&member.key).as_string());
        no_such(&self.what, key, words.map(|word| word.to_string_lossy()))
    }

    /// The Lua table that stands for this one.
    fn proxy(self: &Arc<Self>, lua: &Lua) -> Result<Table> {
        let keys = lua.create_sequence_from(self.members.iter().map(|member| &member.key))?;
        let meta = lua.create_table_from([(FIELDS, &keys)])?;
        meta.raw_set("__metatable", "vars")?;
        // This is how version 1 of the library asks for the keys.
        let this = self.clone();
        let list_keys = move |lua: &Lua, ()| {
            lua.create_sequence_from(this.members.iter().map(|member| &member.key))
        };
        meta.raw_set("__call", lua.create_function(list_keys)?)?;

        let facts = self.named_facts();
        let this = self.clone();
        let facts = facts.iter().map(|(name, fact)| (name.as_str(), *fact));
        meta.raw_set(
            "__index",
            self.handles
                .index(lua, facts, move |lua, key| this.read(lua, key))?,
        )?;

        let this = self.clone();
        let write = move |_: &Lua, (_, key, value): (Ignored, Value, Value)| {
            let member = this.find(&key).ok_or_else(|| this.lacks(&key))?;
            this.write(|writes| this.collect_writes(member, &value, writes))
        };
        meta.raw_set("__newindex", lua.create_function(write)?)?;

        if self.is_list() {
            let length = self.members.len();
            meta.raw_set("__len", lua.create_function(move |_, ()| Ok(length))?)?;
            // The library sorts a copy of a list, and puts it back through this.
            let this = self.clone();
            let assign = move |_: &Lua, items: Table| {
                this.write(|writes| this.collect_all_writes(&items, writes))
            };
            meta.raw_set(ASSIGN, lua.create_function(assign)?)?;
        }
        let proxy = lua.create_table()?;
        close(&proxy, meta)?;
        Ok(proxy)
    }

    /// The numbers and flags that have names, which are read without [`VariableTable::read`].
    fn named_facts(&self) -> Vec<(String, Fact)> {
        let named = |member: &Member| match member.content {
            MemberContent::Value {
                slot,
                kind: kind @ (ValueKind::Number | ValueKind::Flag),
            } => Some((
                member.key.as_string()?.to_string_lossy(),
                fact_of(slot, kind),
            )),
            _ => None,
        };
        self.members.iter().filter_map(named).collect()
    }

    fn read(&self, lua: &Lua, key: &Value) -> Result<Value> {
        let handles = &self.handles;
        let (slot, kind) = match self.find(key).map(|member| &member.content) {
            Some(&MemberContent::Value { slot, kind }) => (slot, kind),
            Some(MemberContent::Table(_, proxy)) => return proxy.into_lua(lua),
            // As in any list, there is nil past the end.
            None if self.is_list() && key.is_integer() => return Ok(Value::Nil),
            None => return Err(self.lacks(key)),
        };
        let value = handles.read(fact_of(slot, kind))?;
        match kind {
            ValueKind::Number => (value as f64).into_lua(lua),
            ValueKind::Flag => (value != 0).into_lua(lua),
            ValueKind::Player => named_by_value(value)
                .map(|seat| handles.player(seat))
                .into_lua(lua),
            ValueKind::Object => named_by_value(value)
                .map(|id| handles.object(id))
                .into_lua(lua),
        }
    }

    /// Makes the writes that `collect` lists. It lists all before any is made, since the new values
    /// may be read from the table that they replace.
    fn write(&self, collect: impl FnOnce(&mut Vec<(u8, i64)>) -> Result<()>) -> Result<()> {
        self.handles.host.context().may("write a variable")?;
        if !self.is_own {
            return Err(Error::runtime("another rule's variables can only be read"));
        }
        let mut writes = Vec::new();
        collect(&mut writes)?;
        let mut context = self.handles.host.context();
        for (slot, value) in writes {
            context.write(slot, value);
        }
        Ok(())
    }

    fn collect_writes(
        &self,
        member: &Member,
        value: &Value,
        writes: &mut Vec<(u8, i64)>,
    ) -> Result<()> {
        let name = &member.name;
        let (slot, kind) = match (&member.content, value) {
            (&MemberContent::Value { slot, kind }, _) => (slot, kind),
            (MemberContent::Table(inner, _), Value::Table(given)) => {
                return inner.collect_all_writes(given, writes);
            }
            (MemberContent::Table(..), _) => {
                return Err(must_be(name, "a table with the same keys", value));
            }
        };
        let number = match (kind, value) {
            (ValueKind::Number, _) => values::whole(value, name, -MAX_NUMBER..=MAX_NUMBER)?,
            (ValueKind::Flag, Value::Boolean(flag)) => (*flag).into(),
            (ValueKind::Flag, _) => return Err(must_be(name, "true or false", value)),
            (ValueKind::Player | ValueKind::Object, Value::Nil) => 0,
            (ValueKind::Player, _) => value_naming(
                self.handles
                    .players
                    .find::<Seat>(value)
                    .ok_or_else(|| must_be(name, "a player or nil", value))?,
            ),
            (ValueKind::Object, _) => value_naming(
                self.handles
                    .objects
                    .find::<ObjectId>(value)
                    .ok_or_else(|| must_be(name, "an object or nil", value))?,
            ),
        };
        writes.push((slot, number));
        Ok(())
    }

    /// A table that is assigned to this one is copied, entry by entry.
    fn collect_all_writes(&self, given: &Table, writes: &mut Vec<(u8, i64)>) -> Result<()> {
        for key in keys_of(given)? {
            self.find(&key).ok_or_else(|| self.lacks(&key))?;
        }
        for member in &self.members {
            let mut value: Value = given.get(&member.key)?;
            if let (Value::Nil, Some(colour)) = (&value, &member.colour) {
                value = given.get(colour)?;
            }
            self.collect_writes(member, &value, writes)?;
        }
        Ok(())
    }
}
