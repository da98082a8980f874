//! What each field holds.
//!
//! A field that can be read with no position never changes, so it is put in the table, where Luau reads it at full
//! speed. The others are looked up in the position of the call under way.

use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::handles::{Handles, Ignored, close};
use super::members::{CardField, GameField, ObjectField, PlayerField, Shape, SquareField, StepField};
use crate::edition::TileKind;
use crate::engine::{Move, Position, Range, Ruleset, Scope, Step};
use crate::lua::runtime::sandbox::Sandbox;
use crate::lua::values::{FIELDS, Names, must_be};
use crate::nouns::{CardId, Id, ObjectId, RuleId, Seat, Square, numbered};
use crate::words::Word;

/// A field's value, unless it needs the position and there is none.
type Field = Option<Result<Value>>;
type Reader<I, F> = fn(&Handles, &Lua, I, F, Option<&Position>) -> Field;

impl Handles {
    pub fn new(sandbox: &Sandbox, ruleset: &Arc<Ruleset>, rule: Option<RuleId>) -> Result<Arc<Self>> {
        let (lua, edition) = (&sandbox.lua, &ruleset.edition);
        let tables = |count| (0..count).map(|_| lua.create_table()).collect::<Result<Vec<_>>>();
        let steps = shared_meta::<StepField>(lua, Shape::Step)?;
        let it = Arc::new(Self {
            ruleset: ruleset.clone(),
            host: sandbox.host.clone(),
            rule,
            game: lua.create_table()?,
            players: tables(ruleset.players)?,
            objects: tables(edition.objects.len())?,
            squares: tables(edition.board.len())?,
            cards: tables(edition.cards.len())?,
            rules: lua.create_table()?,
            step_meta: meta(lua, (Shape::Step, &steps), |step| step.raw_get("kind"), |_, _: StepField| Ok(Value::Nil))?,
        });
        it.add_methods(lua)?;
        it.add_rules(lua)?;
        it.fill(lua, std::slice::from_ref(&it.game), Shape::Game, Self::game_field, |_| "game")?;
        it.fill(lua, &it.players, Shape::Player, Self::player_field, |seat| &edition[seat].id)?;
        it.fill(lua, &it.objects, Shape::Object, Self::object_field, |id| &edition[id].name.id)?;
        it.fill(lua, &it.squares, Shape::Square, Self::square_field, |square| &edition[square].name.id)?;
        it.fill(lua, &it.cards, Shape::Card, Self::card_field, |card| &edition[card].name.id)?;
        Ok(it)
    }

    fn game_field(&self, lua: &Lua, _: Seat, field: GameField, now: Option<&Position>) -> Field {
        let frozen = |all| lua.create_sequence_from(all).inspect(|list| list.set_readonly(true)).map(Value::Table);
        Some(match field {
            GameField::Round => now?.round().into_lua(lua),
            GameField::Current => now?.current().map(|seat| self.player(seat)).into_lua(lua),
            GameField::Players => frozen(&self.players),
            GameField::Objects => frozen(&self.objects),
            GameField::Params => self.params(lua, self.rule),
            GameField::Vars => self.vars(lua, self.rule, Scope::Game, 0),
        })
    }

    fn player_field(&self, lua: &Lua, seat: Seat, field: PlayerField, now: Option<&Position>) -> Field {
        Some(match field {
            PlayerField::Index => (seat.index() + 1).into_lua(lua),
            PlayerField::Colour => self.ruleset.edition[seat].id.as_str().into_lua(lua),
            PlayerField::Cash => now?.cash(seat).0.into_lua(lua),
            PlayerField::Worth => now?.plain_worth(&self.ruleset.edition, seat).0.into_lua(lua),
            PlayerField::Square => self.square(now?.square(seat)).into_lua(lua),
            PlayerField::Eurobank => now?.eurobank(seat).into_lua(lua),
            PlayerField::Skips => now?.skips(seat).into_lua(lua),
            PlayerField::Bankrupt => (!now?.is_in(seat)).into_lua(lua),
            PlayerField::Objects => Vec::from_iter(now?.holdings(seat).iter().map(|id| self.object(id))).into_lua(lua),
            PlayerField::Next => self.player(now?.after(seat)).into_lua(lua),
            PlayerField::Secrets => self.secrets(lua, seat),
            PlayerField::Vars => self.vars(lua, self.rule, Scope::Player, seat.index()),
        })
    }

    fn object_field(&self, lua: &Lua, id: ObjectId, field: ObjectField, now: Option<&Position>) -> Field {
        let object = &self.ruleset.edition[id];
        Some(match field {
            ObjectField::Index => (id.index() + 1).into_lua(lua),
            ObjectField::Id => object.name.id.as_str().into_lua(lua),
            ObjectField::Price => object.price.0.into_lua(lua),
            ObjectField::Fee => now?.fee(object).0.into_lua(lua),
            ObjectField::Level => now?.level(object).into_lua(lua),
            ObjectField::Owner => now?.owner(object).map(|seat| self.player(seat)).into_lua(lua),
            ObjectField::Square => self.square(object.square).into_lua(lua),
            ObjectField::Group => self.ruleset.edition.group(id).into_lua(lua),
            ObjectField::Levels => object.levels.len().into_lua(lua),
            ObjectField::Vars => self.vars(lua, self.rule, Scope::Object, id.index()),
        })
    }

    fn square_field(&self, lua: &Lua, square: Square, field: SquareField, _: Option<&Position>) -> Field {
        let tile = &self.ruleset.edition[square];
        Some(match (field, tile.kind) {
            (SquareField::Index, _) => square.index().into_lua(lua),
            (SquareField::Id, _) => tile.name.id.as_str().into_lua(lua),
            (SquareField::Kind, _) if self.ruleset.edition.is_blank(square) => "blank".into_lua(lua),
            (SquareField::Kind, kind) => kind.name().into_lua(lua),
            (SquareField::Object, TileKind::Object(id)) => self.object(id).into_lua(lua),
            (SquareField::Object, _) => Ok(Value::Nil),
        })
    }

    fn card_field(&self, lua: &Lua, id: CardId, field: CardField, _: Option<&Position>) -> Field {
        let card = &self.ruleset.edition[id];
        Some(match field {
            CardField::Id => card.name.id.as_str().into_lua(lua),
            CardField::Deck => self.ruleset.edition[card.deck].name.id.as_str().into_lua(lua),
            CardField::Effect if self.ruleset.edition.is_only_text(id) => "text".into_lua(lua),
            CardField::Amount if self.ruleset.edition.is_only_text(id) => Ok(Value::Nil),
            CardField::Effect => card.effect.parts().0.word().into_lua(lua),
            CardField::Amount => card.effect.parts().1.into_lua(lua),
        })
    }

    /// A decision as scripts see it.
    pub fn step(
        &self,
        lua: &Lua,
        step: &Step,
        moves: &[Move],
        range: Option<Range>,
        advice: Option<Move>,
    ) -> Result<Table> {
        let (table, spell) = (lua.create_table_with_capacity(0, 5)?, |&play: &Move| self.ruleset.spell(play));
        for &field in StepField::ALL {
            let value = match field {
                StepField::Kind => self.ruleset.kind_of(step).into_lua(lua),
                StepField::Moves => lua.create_sequence_from(moves.iter().map(spell)).map(Value::Table),
                StepField::Object => step.stake().0.map(|id| self.object(id)).into_lua(lua),
                StepField::Amount => step.stake().1.map(i64::from).into_lua(lua),
                StepField::Min => range.map(|range| range.min).into_lua(lua),
                StepField::Max => range.map(|range| range.max).into_lua(lua),
                StepField::Advice => advice.as_ref().map(spell).into_lua(lua),
            };
            table.raw_set(field.word(), value?)?;
        }
        table.set_metatable(Some(self.step_meta.clone())).map(|()| table)
    }

    fn fill<'a, I: Id + Send + 'static, F: Word + Send>(
        self: &Arc<Self>,
        lua: &Lua,
        tables: &[Table],
        shape: Shape,
        read: Reader<I, F>,
        label: impl Fn(I) -> &'a str,
    ) -> Result<()> {
        let shared = shared_meta::<F>(lua, shape)?;
        for (id, table) in numbered(tables) {
            for &field in F::ALL {
                table.raw_set(field.word(), read(self, lua, id, field, None).transpose()?)?;
            }
            let (it, label) = (self.clone(), label(id).to_owned());
            let look_up = move |lua: &Lua, field| {
                read(&it, lua, id, field, it.host.context().position.as_ref()).unwrap_or(Ok(Value::Nil))
            };
            close(table, meta(lua, (shape, &shared), move |_| Ok(label.clone()), look_up)?)?;
        }
        Ok(())
    }
}

/// The metamethods that all things of a shape share. Luau compares two only if theirs are the same function.
fn shared_meta<F: Word>(lua: &Lua, shape: Shape) -> Result<Table> {
    let refuse = move |_: &Lua, (_, key): (Ignored, Value)| -> Result<()> {
        let field =
            format!("{}.{}", shape.word(), key.as_string().map(|key| key.to_string_lossy()).unwrap_or_default());
        Err(Error::runtime(format!("{field} cannot be assigned; call an effect, or keep state in `vars`")))
    };
    let text = |lua: &Lua, it: Value| match it.as_table().and_then(Table::metatable) {
        Some(meta) if meta.contains_key(FIELDS)? => it.to_string(),
        _ => {
            Ok(lua.coerce_string(it.clone())?.ok_or_else(|| must_be("what is joined", "text", &it))?.to_string_lossy())
        }
    };
    let reckon = lua.create_function(move |_, ()| -> Result<()> {
        Err(Error::runtime(format!("{} is not a number; use one of its fields", shape.word())))
    })?;
    let operations = ["__add", "__sub", "__mul", "__div", "__idiv", "__mod", "__unm", "__lt", "__le"];
    let meta = lua.create_table_from(operations.map(|operation| (operation, &reckon)))?;
    meta.raw_set("__concat", lua.create_function(move |lua, (a, b)| Ok(text(lua, a)? + &text(lua, b)?))?)?;
    meta.raw_set("__newindex", lua.create_function(refuse)?)?;
    meta.raw_set(FIELDS, lua.create_sequence_from(F::words())?)?;
    meta.raw_set("__metatable", shape.word()).map(|()| meta)
}

fn meta<F: Word + Send>(
    lua: &Lua,
    (shape, shared): (Shape, &Table),
    label: impl Fn(Table) -> Result<String> + Send + 'static,
    look_up: impl Fn(&Lua, F) -> Result<Value> + Send + 'static,
) -> Result<Table> {
    let meta = lua.create_table_from(shared.pairs::<Value, Value>().flatten())?;
    let fields = Names::new(lua, F::ALL.iter().map(|&field| (field.word(), field)))?;
    let index =
        move |lua: &Lua, (_, key): (Ignored, Value)| look_up(lua, *fields.get(&key).ok_or_else(|| shape.lacks(&key))?);
    meta.raw_set("__index", lua.create_function(index)?)?;
    meta.raw_set("__tostring", lua.create_function(move |_, table| label(table))?).map(|()| meta)
}
