//! The game, players, objects, squares and cards as tables: made once for each script, and reused
//! by every call.

use std::sync::{Arc, Mutex};

use derive_more::Deref;
use mlua::{Function, Lua, LuaString, Result, Table, Value};
use rustc_hash::FxHashMap;

use super::own_names::OwnNames;
use crate::internal::engine::Ruleset;
use crate::internal::lua::runtime::raw::{self, Fields};
use crate::internal::lua::runtime::{fact::Fact, host::Host};
use crate::internal::lua::values::{self, Names, must_be, position};
use crate::internal::nouns::{ChoiceId, Id, ObjectId, OptionId, RuleId, Seat, Square, find};

pub struct Handles {
    pub ruleset: Arc<Ruleset>,
    pub host: Arc<Host>,
    /// The rule that they belong to. A bot and the prompt have none, and see all rules' variables.
    pub rule: Option<RuleId>,
    pub game: Things,
    pub players: Things,
    pub objects: Things,
    pub squares: Things,
    /// The players, the squares and the objects as Lua's lists.
    pub things: [Table; 3],
    pub cards: Vec<Table>,
    /// What the methods `rule` have given so far: by the rule, the scope and the holder.
    pub rule_views: Mutex<FxHashMap<(RuleId, usize, usize), Table>>,
    /// By object: the list of the objects in its group.
    pub peers: Vec<Table>,
    pub step_keys: Vec<LuaString>,
    /// By choice.
    pub options: Vec<Names<OptionId>>,
    pub step_meta: Table,
}

/// Tables in the order of their ids, with their addresses, by which one is found without asking the
/// VM about each.
#[derive(Deref)]
pub struct Things(#[deref(forward)] Vec<Table>, Vec<usize>);

impl From<Vec<Table>> for Things {
    fn from(tables: Vec<Table>) -> Self {
        let addresses = tables
            .iter()
            .map(|table| table.to_pointer().addr())
            .collect();
        Self(tables, addresses)
    }
}

impl Things {
    pub fn find<I: Id>(&self, value: &Value) -> Option<I> {
        let address = value.as_table()?.to_pointer().addr();
        find(&self.1, |&other| other == address)
    }
}

impl Handles {
    /// The `__index` that looks up `facts` by their names, and leaves any other key to `otherwise`.
    pub fn index<'a>(
        &self,
        lua: &Lua,
        facts: impl IntoIterator<Item = (&'a str, Fact)>,
        otherwise: impl Fn(&Lua, &Value) -> Result<Value> + Send + 'static,
    ) -> Result<Function> {
        let fields = Fields {
            host: self.host.clone(),
            ruleset: self.ruleset.clone(),
            facts: Names::new(lua, facts)?,
        };
        raw::index(lua, fields, &self.things, otherwise)
    }

    pub fn read(&self, fact: Fact) -> Result<i64> {
        let value = self.host.context().read(&self.ruleset, fact);
        value.ok_or_else(|| mlua::Error::runtime("there is no game yet"))
    }

    pub fn own_names(&self) -> OwnNames<'_> {
        OwnNames {
            ruleset: &self.ruleset,
            rule: self.rule,
        }
    }

    pub fn game(&self) -> &Table {
        &self.game[0]
    }

    pub fn player(&self, seat: Seat) -> &Table {
        &self.players[seat.index()]
    }

    pub fn object(&self, id: ObjectId) -> &Table {
        &self.objects[id.index()]
    }

    pub fn square(&self, square: Square) -> &Table {
        &self.squares[square.index()]
    }

    pub fn seat_of(&self, value: &Value, what: &str) -> Result<Seat> {
        self.players
            .find(value)
            .ok_or_else(|| must_be(what, "a player", value))
    }

    pub fn object_of(&self, value: &Value, what: &str) -> Result<ObjectId> {
        self.objects
            .find(value)
            .ok_or_else(|| must_be(what, "an object", value))
    }

    /// An option by its word; a player or an object stands for its own.
    pub fn option(&self, choice: ChoiceId, value: &Value) -> Result<OptionId> {
        if let Some(&option) = self.options[choice.index()].get(value) {
            return Ok(option);
        }
        let edition = &self.ruleset.edition;
        let word = if let Some(seat) = self.players.find::<Seat>(value) {
            edition[seat].id.clone()
        } else if let Some(object) = self.objects.find::<ObjectId>(value) {
            edition[object].name.id.clone()
        } else {
            values::word(value)?
        };
        position(
            &word,
            "option",
            self.ruleset[choice].options.iter().map(String::as_str),
        )
        .map(OptionId::at)
    }
}

/// An argument that a callback does not look at.
pub type Ignored = Value;

/// Gives a table its metatable, and freezes both.
pub fn close(table: &Table, meta: Table) -> Result<()> {
    meta.set_readonly(true);
    table.set_metatable(Some(meta))?;
    table.set_readonly(true);
    Ok(())
}
