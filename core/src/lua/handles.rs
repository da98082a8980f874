//! The game, players, objects, squares and cards as a script sees them.
//!
//! Each is one frozen table, made once for each script and reused by every call. What never
//! changes is a plain field, which Luau reads at full speed; the rest is looked up in the scene.

use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, MaybeSend, Result, Table, Value};

use super::sandbox::Stage;
use super::values::{Names, must_be, no_such};
use super::{effects, variables};
use crate::edition::TileKind;
use crate::engine::{Move, Position, Ruleset, Scope};
use crate::nouns::{Id, ObjectId, RuleId, Seat, Square, numbered};

/// A kind of handle: its name, its fields and its methods.
pub(super) struct Shape(pub &'static str, pub &'static [&'static str], pub &'static [&'static str]);

pub(super) const GAME: Shape = Shape(
    "game",
    &["round", "current", "players", "objects", "params", "vars"],
    &["player", "object", "square", "can_buy", "finish", "say"],
);
pub(super) const PLAYER: Shape = Shape(
    "player",
    &["index", "colour", "cash", "worth", "square", "eurobank", "skips", "bankrupt", "objects", "next", "vars"],
    &["collect", "pay", "move", "go_to", "draw", "skip", "extra_turn", "take", "ask", "roll"],
);
pub(super) const OBJECT: Shape =
    Shape("object", &["index", "id", "price", "fee", "level", "owner", "square", "vars"], &["release"]);
pub(super) const SQUARE: Shape = Shape("square", &["index", "id", "kind", "object"], &[]);
pub(super) const CARD: Shape = Shape("card", &["id", "deck", "effect", "amount"], &[]);
pub(super) const STEP: Shape = Shape("step", &["kind", "moves", "object", "amount", "advice"], &[]);
pub(super) const SHAPES: [&Shape; 6] = [&GAME, &PLAYER, &OBJECT, &SQUARE, &CARD, &STEP];

pub(super) struct Handles {
    pub ruleset: Arc<Ruleset>,
    pub stage: Arc<Stage>,
    /// The rule that they belong to. A bot and the prompt have none, and see all rules' variables.
    pub rule: Option<RuleId>,
    pub game: Table,
    players: Vec<Table>,
    objects: Vec<Table>,
    squares: Vec<Table>,
    pub cards: Vec<Table>,
    step_meta: Table,
}

impl Handles {
    pub fn new(lua: &Lua, stage: &Arc<Stage>, ruleset: &Arc<Ruleset>, rule: Option<RuleId>) -> Result<Arc<Self>> {
        let tables = |count| (0..count).map(|_| lua.create_table()).collect::<Result<Vec<_>>>();
        let handles = Arc::new(Self {
            ruleset: ruleset.clone(),
            stage: stage.clone(),
            rule,
            game: lua.create_table()?,
            players: tables(ruleset.players)?,
            objects: tables(ruleset.edition.objects.len())?,
            squares: tables(ruleset.edition.board.len())?,
            cards: tables(ruleset.edition.cards.len())?,
            step_meta: fixed_meta(lua, &STEP, "kind")?,
        });
        effects::install(lua, &handles)?;
        handles.fill_game(lua)?;
        ruleset.seats().try_for_each(|seat| handles.fill_player(lua, seat))?;
        ruleset.edition.objects().try_for_each(|(id, _)| handles.fill_object(lua, id))?;
        handles.fill_board(lua)?;
        Ok(handles)
    }

    #[inline]
    pub fn player(&self, seat: Seat) -> &Table {
        &self.players[seat.index()]
    }

    #[inline]
    pub fn object(&self, id: ObjectId) -> &Table {
        &self.objects[id.index()]
    }

    #[inline]
    pub fn square(&self, square: Square) -> &Table {
        &self.squares[square.index()]
    }

    pub fn seat_of(&self, value: &Value, what: &str) -> Result<Seat> {
        find(&self.players, value).ok_or_else(|| must_be(what, "a player", value))
    }

    pub fn object_of(&self, value: &Value, what: &str) -> Result<ObjectId> {
        find(&self.objects, value).ok_or_else(|| must_be(what, "an object", value))
    }

    /// A decision as scripts see it.
    pub fn step(&self, lua: &Lua, step: &crate::engine::Step, moves: impl Iterator<Item = Move>) -> Result<Table> {
        let (table, (object, amount)) = (lua.create_table_with_capacity(0, 5)?, step.stake());
        table.raw_set("kind", self.ruleset.kind_of(step))?;
        table.raw_set("moves", lua.create_sequence_from(moves.map(|play| self.ruleset.spell(play)))?)?;
        table.raw_set("object", object.map(|id| self.object(id)))?;
        table.raw_set("amount", amount.map(|sum| sum.0))?;
        table.set_metatable(Some(self.step_meta.clone()))?;
        Ok(table)
    }

    fn fill_game(self: &Arc<Self>, lua: &Lua) -> Result<()> {
        for (key, items) in [("players", &self.players), ("objects", &self.objects)] {
            let list = lua.create_sequence_from(items)?;
            list.set_readonly(true);
            self.game.raw_set(key, list)?;
        }
        self.game.raw_set("params", variables::params(lua, self)?)?;
        self.game.raw_set("vars", variables::table(lua, self, Scope::Game, 0)?)?;
        self.seal(lua, &self.game, &GAME, "game".into(), |lua, handles, position, field| match field {
            "round" => Some(position.round().into_lua(lua)),
            "current" => Some(position.current().map(|seat| handles.player(seat)).into_lua(lua)),
            _ => None,
        })
    }

    fn fill_player(self: &Arc<Self>, lua: &Lua, seat: Seat) -> Result<()> {
        let (table, colour) = (self.player(seat), &self.ruleset.edition[seat].id);
        table.raw_set("index", seat.index() + 1)?;
        table.raw_set("colour", colour.as_str())?;
        table.raw_set("vars", variables::table(lua, self, Scope::Player, seat.index())?)?;
        self.seal(lua, table, &PLAYER, colour.clone(), move |lua, handles, position, field| {
            Some(match field {
                "cash" => position.cash(seat).0.into_lua(lua),
                "worth" => position.plain_worth(&handles.ruleset.edition, seat).0.into_lua(lua),
                "square" => handles.square(position.square(seat)).into_lua(lua),
                "eurobank" => position.eurobank(seat).into_lua(lua),
                "skips" => position.skips(seat).into_lua(lua),
                "bankrupt" => (!position.is_in(seat)).into_lua(lua),
                "next" => handles.player(position.after(seat)).into_lua(lua),
                "objects" => lua
                    .create_sequence_from(position.holdings(seat).iter().map(|id| handles.object(id)))
                    .map(Value::Table),
                _ => return None,
            })
        })
    }

    fn fill_object(self: &Arc<Self>, lua: &Lua, id: ObjectId) -> Result<()> {
        let (table, object) = (self.object(id), &self.ruleset.edition[id]);
        table.raw_set("index", id.index() + 1)?;
        table.raw_set("id", object.name.id.as_str())?;
        table.raw_set("price", object.price.0)?;
        table.raw_set("square", self.square(object.square))?;
        table.raw_set("vars", variables::table(lua, self, Scope::Object, id.index())?)?;
        self.seal(lua, table, &OBJECT, object.name.id.clone(), move |lua, handles, position, field| {
            let object = &handles.ruleset.edition[id];
            Some(match field {
                "fee" => position.fee(object).0.into_lua(lua),
                "level" => position.level(object).into_lua(lua),
                "owner" => position.owner(object).map(|seat| handles.player(seat)).into_lua(lua),
                _ => return None,
            })
        })
    }

    fn fill_board(&self, lua: &Lua) -> Result<()> {
        let edition = &self.ruleset.edition;
        let (square_meta, card_meta) = (fixed_meta(lua, &SQUARE, "id")?, fixed_meta(lua, &CARD, "id")?);
        for (square, tile) in numbered(&edition.board) {
            let table = self.square(square);
            table.raw_set("index", square.index())?;
            table.raw_set("id", tile.name.id.as_str())?;
            table.raw_set("kind", tile.kind.name())?;
            if let TileKind::Object(id) = tile.kind {
                table.raw_set("object", self.object(id))?;
            }
            close(table, square_meta.clone())?;
        }
        for (card, table) in edition.cards.iter().zip(&self.cards) {
            table.raw_set("id", card.name.id.as_str())?;
            table.raw_set("deck", edition[card.deck].name.id.as_str())?;
            table.raw_set("effect", card.effect.parts().0)?;
            table.raw_set("amount", card.effect.parts().1)?;
            close(table, card_meta.clone())?;
        }
        Ok(())
    }

    /// Freezes `table`, and has `read` look up the fields that change.
    fn seal(
        self: &Arc<Self>,
        lua: &Lua,
        table: &Table,
        shape: &'static Shape,
        label: String,
        read: impl Fn(&Lua, &Self, &Position, &str) -> Option<Result<Value>> + MaybeSend + 'static,
    ) -> Result<()> {
        let (meta, fields, handles) = (meta(lua, shape)?, shape.fields(lua)?, self.clone());
        let index = move |lua: &Lua, (_, key): (Ignored, Value)| {
            let field = fields.get(&key).ok_or_else(|| shape.lacks(&key))?;
            let found = read(lua, &handles, handles.stage.scene().position()?, field);
            found.unwrap_or_else(|| Err(shape.lacks(&key)))
        };
        meta.raw_set("__index", lua.create_function(index)?)?;
        meta.raw_set("__tostring", lua.create_function(move |_, ()| Ok(label.clone()))?)?;
        close(table, meta)
    }
}

/// An argument that a callback does not look at.
pub(super) type Ignored = Value;

impl Shape {
    fn lacks(&self, key: &Value) -> Error {
        no_such(&format!("field of {}", self.0), key, self.1.iter().chain(self.2))
    }

    fn fields(&self, lua: &Lua) -> Result<Names<&'static str>> {
        Names::new(lua, self.1.iter().map(|&field| (field, field)))
    }
}

fn find<I: Id>(tables: &[Table], value: &Value) -> Option<I> {
    tables.iter().position(|table| Some(table) == value.as_table()).map(I::at)
}

fn meta(lua: &Lua, shape: &'static Shape) -> Result<Table> {
    let refuse = move |_: &Lua, (_, key): (Ignored, Value)| -> Result<()> {
        let field = key.as_string().map(|key| key.to_string_lossy()).unwrap_or_default();
        Err(Error::runtime(format!("{}.{field} cannot be assigned; call an effect, or keep state in `vars`", shape.0)))
    };
    let meta = lua.create_table()?;
    meta.raw_set("__metatable", shape.0)?;
    meta.raw_set("__newindex", lua.create_function(refuse)?)?;
    Ok(meta)
}

/// For a shape whose fields never change: one that is absent is nil, and any other name an error.
fn fixed_meta(lua: &Lua, shape: &'static Shape, label: &'static str) -> Result<Table> {
    let (meta, fields) = (meta(lua, shape)?, shape.fields(lua)?);
    let index = move |_: &Lua, (_, key): (Ignored, Value)| fields.get(&key).map(drop).ok_or_else(|| shape.lacks(&key));
    meta.raw_set("__index", lua.create_function(index)?)?;
    meta.raw_set("__tostring", lua.create_function(move |_, table: Table| table.raw_get::<Value>(label))?)?;
    Ok(meta)
}

pub(super) fn close(table: &Table, meta: Table) -> Result<()> {
    table.set_metatable(Some(meta))?;
    table.set_readonly(true);
    Ok(())
}
