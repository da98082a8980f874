//! The image of a script: a copy of all that it made while it loaded.
//!
//! All of that is frozen, and none of it depends on a game. So one image serves every rule set and
//! every thread, and compiling needs no Lua VM.

use std::sync::Arc;

use mlua::{Function, Table, Value};
use rustc_hash::FxHashMap;

use super::{Datum, DecodedFunction, decode_chunk};
use crate::internal::lua::load::freeze::{index_in_chunk, upvalues};
use crate::internal::lua::runtime::sandbox::Sandbox;

/// What a script made beyond this many values is opaque.
const MAX_VALUES: usize = 20_000;

/// The metamethods that compiled code would have to call and does not. A table with one of them is
/// left to Luau. It knows `__index`, and gives up at any operator that could call the rest.
pub const SPECIAL_METAMETHODS: [&str; 11] = [
    "__newindex",
    "__eq",
    "__len",
    "__iter",
    "__pairs",
    "__ipairs",
    "__mode",
    "__gc",
    "__metatable",
    "__fields",
    "__assign",
];

pub struct Image {
    /// The table that the script returned.
    pub root: Datum,
    pub tables: Vec<FrozenTable>,
    pub closures: Vec<FrozenClosure>,
    /// The script and its modules.
    pub chunks: Vec<DecodedChunk>,
    /// The methods of strings.
    pub string_methods: Datum,
}

#[derive(Default)]
pub struct FrozenTable {
    pub entries: Vec<(Datum, Datum)>,
    /// What `#` gives.
    pub length: usize,
    pub metatable: Option<Datum>,
}

pub struct FrozenClosure {
    pub chunk: usize,
    pub function: usize,
    pub upvalues: Vec<Datum>,
    pub globals: Datum,
}

pub struct DecodedChunk {
    /// The file, as errors name it.
    pub source: String,
    pub functions: Vec<DecodedFunction>,
}

impl Image {
    /// `root` is what a script returned when `sandbox` ran it.
    pub fn of(sandbox: &Sandbox, root: &Table) -> mlua::Result<Self> {
        let mut copier = Copier {
            sandbox,
            copies: library_names(&sandbox.library)?,
            waiting: Vec::new(),
            chunk_names: Vec::new(),
            values: 0,
            image: Self {
                root: Datum::Nil,
                tables: Vec::new(),
                closures: Vec::new(),
                chunks: Vec::new(),
                string_methods: Datum::Nil,
            },
        };
        copier.image.root = copier.datum(Value::Table(root.clone()))?;
        copier.image.string_methods = copier.datum(sandbox.library.raw_get("string")?)?;
        while let Some((value, datum)) = copier.waiting.pop() {
            copier.fill(&value, &datum)?;
        }
        Ok(copier.image)
    }

    /// The value under a name in one of its tables.
    pub fn field(&self, table: &Datum, name: &str) -> &Datum {
        self.entry(
            table,
            |key| matches!(key, Datum::Text(text) if **text == *name),
        )
    }

    /// The item of a list, from 1.
    pub fn item(&self, list: &Datum, place: usize) -> &Datum {
        self.entry(list, |key| *key == Datum::Number(place as f64))
    }

    fn entry(&self, table: &Datum, is_key: impl Fn(&Datum) -> bool) -> &Datum {
        match *table {
            Datum::Table(index) => {
                let mut entries = self.tables[index as usize].entries.iter();
                entries
                    .find(|(key, _)| is_key(key))
                    .map_or(&Datum::Nil, |(_, value)| value)
            }
            Datum::Nil => &Datum::Nil,
            _ => &Datum::Opaque,
        }
    }
}

/// Each function of the library by its address. `unpack` and `table.unpack` are one function.
fn library_names(library: &Table) -> mlua::Result<FxHashMap<usize, Datum>> {
    let mut names = FxHashMap::default();
    for pair in library.pairs::<String, Value>() {
        let (name, value) = pair?;
        let Value::Table(members) = value else {
            names
                .entry(value.to_pointer().addr())
                .or_insert(Datum::Library(name.into()));
            continue;
        };
        for pair in members.pairs::<String, Value>() {
            if let (member, Value::Function(function)) = pair? {
                let name: Arc<str> = format!("{name}.{member}").into();
                names.insert(function.to_pointer().addr(), Datum::Library(name));
            }
        }
    }
    Ok(names)
}

/// Copies a graph of Lua values. Each table or closure gets its index when it is first met, and its
/// contents later.
struct Copier<'a> {
    sandbox: &'a Sandbox,
    /// By address.
    copies: FxHashMap<usize, Datum>,
    waiting: Vec<(Value, Datum)>,
    /// Luau's name for each of the image's chunks.
    chunk_names: Vec<String>,
    values: usize,
    image: Image,
}

impl Copier<'_> {
    fn datum(&mut self, value: Value) -> mlua::Result<Datum> {
        let address = value.to_pointer().addr();
        let datum = match &value {
            Value::Nil => return Ok(Datum::Nil),
            &Value::Boolean(flag) => return Ok(Datum::Boolean(flag)),
            &Value::Integer(number) => return Ok(Datum::Number(number as f64)),
            &Value::Number(number) => return Ok(Datum::Number(number)),
            _ if self.copies.contains_key(&address) => return Ok(self.copies[&address].clone()),
            Value::String(text) => Datum::text(&text.as_bytes()),
            Value::Table(table) => self.new_table(table)?,
            Value::Function(function) => self.new_closure(function)?,
            _ => return Ok(Datum::Opaque),
        };
        self.copies.insert(address, datum.clone());
        self.waiting.push((value, datum.clone()));
        Ok(datum)
    }

    fn new_table(&mut self, table: &Table) -> mlua::Result<Datum> {
        if let Some(metatable) = table.metatable() {
            for name in SPECIAL_METAMETHODS {
                if !metatable.raw_get::<Value>(name)?.is_nil() {
                    return Ok(Datum::Opaque);
                }
            }
        }
        let room = MAX_VALUES.saturating_sub(self.values);
        let size = 1 + table.pairs::<Value, Value>().take(room).count();
        if size > room {
            // Counting has a cost too, so many large tables use the room up.
            self.values += room / 4;
            return Ok(Datum::Opaque);
        }
        self.values += size;
        self.image.tables.push(FrozenTable::default());
        Ok(Datum::Table(self.image.tables.len() as u32 - 1))
    }

    fn new_closure(&mut self, function: &Function) -> mlua::Result<Datum> {
        self.values += 1;
        let name = function.info().source.unwrap_or_default();
        let Some(script) = self.sandbox.script_of(&name) else {
            return Ok(Datum::Opaque);
        };
        if self.values > MAX_VALUES {
            return Ok(Datum::Opaque);
        }
        let known = self.chunk_names.iter().position(|other| *other == name);
        let chunk = known.unwrap_or_else(|| {
            self.chunk_names.push(name);
            self.image.chunks.push(DecodedChunk {
                source: script.text.place(None).source,
                functions: decode_chunk(&script.bytecode),
            });
            self.chunk_names.len() - 1
        });
        self.image.closures.push(FrozenClosure {
            chunk,
            function: index_in_chunk(&self.sandbox.lua, function)?,
            upvalues: Vec::new(),
            globals: Datum::Opaque,
        });
        Ok(Datum::Function(self.image.closures.len() as u32 - 1))
    }

    fn fill(&mut self, value: &Value, datum: &Datum) -> mlua::Result<()> {
        match (value, datum) {
            (Value::Table(table), &Datum::Table(index)) => {
                let mut copy = FrozenTable {
                    length: table.raw_len(),
                    ..FrozenTable::default()
                };
                for pair in table.pairs::<Value, Value>() {
                    let (key, item) = pair?;
                    copy.entries.push((self.datum(key)?, self.datum(item)?));
                }
                if let Some(metatable) = table.metatable() {
                    copy.metatable = Some(self.datum(Value::Table(metatable))?);
                }
                self.image.tables[index as usize] = copy;
            }
            (Value::Function(function), &Datum::Function(index)) => {
                for (_, upvalue) in upvalues(&self.sandbox.lua, function)? {
                    let upvalue = self.datum(upvalue)?;
                    self.image.closures[index as usize].upvalues.push(upvalue);
                }
                if let Some(globals) = function.environment() {
                    self.image.closures[index as usize].globals =
                        self.datum(Value::Table(globals))?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
