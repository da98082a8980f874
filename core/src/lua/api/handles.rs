//! The game, players, objects, squares and cards as tables: made once for each script, and reused by every call.

use std::sync::Arc;

use mlua::{Result, Table, Value};

use crate::engine::Ruleset;
use crate::lua::runtime::host::Host;
use crate::lua::values::{self, must_be, position};
use crate::nouns::{ChoiceId, Id, ObjectId, OptionId, RuleId, Seat, Square, find};

pub struct Handles {
    pub ruleset: Arc<Ruleset>,
    pub host: Arc<Host>,
    /// The rule that they belong to. A bot and the prompt have none, and see all rules' variables.
    pub rule: Option<RuleId>,
    pub game: Table,
    pub players: Vec<Table>,
    pub objects: Vec<Table>,
    pub squares: Vec<Table>,
    pub cards: Vec<Table>,
    /// By each rule's name, what `game:rule` gives.
    pub rules: Table,
    pub step_meta: Table,
}

impl Handles {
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
        find(&self.players, |it| Some(it) == value.as_table()).ok_or_else(|| must_be(what, "a player", value))
    }

    pub fn object_of(&self, value: &Value, what: &str) -> Result<ObjectId> {
        find(&self.objects, |it| Some(it) == value.as_table()).ok_or_else(|| must_be(what, "an object", value))
    }

    /// An option by its word; a player or an object stands for its own.
    pub fn option(&self, choice: ChoiceId, value: &Value) -> Result<OptionId> {
        let edition = &self.ruleset.edition;
        let colour = || self.seat_of(value, "").map(|seat| edition[seat].id.clone());
        let id = || self.object_of(value, "").map(|object| edition[object].name.id.clone());
        let word = values::word(value).or_else(|error| colour().or_else(|_| id()).map_err(|_| error))?;
        position(&word, "option", self.ruleset[choice].options.iter().map(String::as_str)).map(OptionId::at)
    }
}

/// An argument that a callback does not look at.
pub type Ignored = Value;

/// Gives a table its metatable, and freezes it.
pub fn close(table: &Table, meta: Table) -> Result<()> {
    table.set_metatable(Some(meta)).map(|()| table.set_readonly(true))
}
