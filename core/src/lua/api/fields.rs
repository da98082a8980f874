//! What each field holds.
//!
//! A field that never changes is put in the table, where Luau reads it at full speed. The others
//! are facts, which are looked up in the game of the call under way.

use std::sync::Arc;

use mlua::{Error, Function, IntoLua, Lua, Result, Table, Value};

use self::Field::{Changing, Computed, Fixed};
use super::handles::{Handles, Ignored, close};
use super::members::{
    CardField, GameField, ObjectField, PlayerField, Shape, SquareField, StepField,
};
use crate::internal::edition::{CardManner, EffectKey, TileKind};
use crate::internal::engine::{Choice, Move, Range, Ruleset, Scope, Step};
use crate::internal::lua::runtime::{fact::Fact, sandbox::Sandbox};
use crate::internal::lua::values::{FIELDS, Names, must_be};
use crate::internal::nouns::{CardId, Id, ObjectId, RuleId, Seat, Set, Square, numbered};
use crate::internal::words::Word;

enum Field {
    Fixed(Result<Value>),
    Changing(Fact),
    /// It is made from several facts each time that it is read.
    Computed(Computation),
}

type Computation = Box<dyn Fn(&Handles, &Lua) -> Result<Value> + Send>;

type FieldReader<I, F> = fn(&Arc<Handles>, &Lua, I, F) -> Field;

impl Handles {
    pub fn new(
        sandbox: &Sandbox,
        ruleset: &Arc<Ruleset>,
        rule: Option<RuleId>,
    ) -> Result<Arc<Self>> {
        let lua = &sandbox.lua;
        let edition = &ruleset.edition;
        let tables = |count| {
            (0..count)
                .map(|_| lua.create_table())
                .collect::<Result<Vec<_>>>()
        };
        let steps = shared_meta::<StepField>(lua, Shape::Step)?;
        let players = tables(ruleset.players)?;
        let objects = tables(edition.objects.len())?;
        let squares = tables(edition.board.len())?;
        let list = |all: &[Table]| sandbox.list(all);
        let index = lua.create_function(|_, (_, key): (Ignored, Value)| {
            Shape::Step.absent::<StepField>(&key)
        })?;
        let options = |choice: &Choice| {
            Names::new(
                lua,
                numbered(&choice.options).map(|(id, option)| (option.as_str(), id)),
            )
        };
        let peers_of = |(id, _): (ObjectId, _)| {
            let members = edition
                .group(id)
                .map_or(Set::only(id), |group| edition.members_of(group));
            list(&Vec::from_iter(
                members.iter().map(|peer| objects[peer.index()].clone()),
            ))
        };
        let peers = edition.objects().map(peers_of).collect::<Result<_>>()?;
        let handles = Arc::new(Self {
            ruleset: ruleset.clone(),
            host: sandbox.host.clone(),
            rule,
            game: tables(1)?.into(),
            things: [list(&players)?, list(&squares)?, list(&objects)?],
            players: players.into(),
            objects: objects.into(),
            squares: squares.into(),
            cards: tables(edition.cards.len())?,
            rule_views: Default::default(),
            peers,
            step_keys: StepField::words()
                .map(|key| lua.create_string(key))
                .collect::<Result<_>>()?,
            options: ruleset.choices.iter().map(options).collect::<Result<_>>()?,
            step_meta: meta(lua, &steps, |step| step.raw_get("kind"), index)?,
        });
        handles.add_methods(lua)?;
        handles.fill(
            lua,
            &handles.game,
            Shape::Game,
            Self::game_field,
            |_| "game",
        )?;
        handles.fill(
            lua,
            &handles.players,
            Shape::Player,
            Self::player_field,
            |seat| &edition[seat].id,
        )?;
        handles.fill(
            lua,
            &handles.objects,
            Shape::Object,
            Self::object_field,
            |id| &edition[id].name.id,
        )?;
        handles.fill(
            lua,
            &handles.squares,
            Shape::Square,
            Self::square_field,
            |square| &edition[square].name.id,
        )?;
        handles.fill(lua, &handles.cards, Shape::Card, Self::card_field, |card| {
            &edition[card].name.id
        })?;
        Ok(handles)
    }

    fn game_field(self: &Arc<Self>, lua: &Lua, _: Seat, field: GameField) -> Field {
        let [players, _, objects] = &self.things;
        match field {
            GameField::Round => Changing(Fact::Round),
            GameField::Current => Changing(Fact::Current),
            GameField::Players => Fixed(players.into_lua(lua)),
            GameField::Objects => Fixed(objects.into_lua(lua)),
            GameField::Params => Fixed(self.params(lua, self.rule)),
            GameField::Vars => Fixed(self.vars(lua, self.rule, Scope::Game, 0)),
        }
    }

    fn player_field(self: &Arc<Self>, lua: &Lua, seat: Seat, field: PlayerField) -> Field {
        match field {
            PlayerField::Index => Fixed((seat.index() + 1).into_lua(lua)),
            PlayerField::Colour => Fixed(self.ruleset.edition[seat].id.as_str().into_lua(lua)),
            PlayerField::Cash => Changing(Fact::Cash(seat)),
            PlayerField::Worth => Changing(Fact::Worth(seat)),
            PlayerField::Square => Changing(Fact::Square(seat)),
            PlayerField::Eurobank => Changing(Fact::Eurobank(seat)),
            PlayerField::Skips => Changing(Fact::Skips(seat)),
            PlayerField::Bankrupt => Changing(Fact::Bankrupt(seat)),
            PlayerField::Objects => Changing(Fact::Holdings(seat)),
            PlayerField::Next => Changing(Fact::Next(seat)),
            PlayerField::Home => Fixed(self.square(self.ruleset.edition[seat].home).into_lua(lua)),
            PlayerField::Hand => Computed(Box::new(move |handles, lua| handles.hand(lua, seat))),
            PlayerField::HandSize => {
                Computed(Box::new(move |handles, lua| handles.hand_size(lua, seat)))
            }
            PlayerField::Kept => Computed(Box::new(move |handles, lua| handles.kept(lua, seat))),
            PlayerField::Secrets => Fixed(self.secrets(lua, seat)),
            PlayerField::Vars => Fixed(self.vars(lua, self.rule, Scope::Player, seat.index())),
        }
    }

    fn object_field(self: &Arc<Self>, lua: &Lua, id: ObjectId, field: ObjectField) -> Field {
        let object = &self.ruleset.edition[id];
        match field {
            ObjectField::Index => Fixed((id.index() + 1).into_lua(lua)),
            ObjectField::Id => Fixed(object.name.id.as_str().into_lua(lua)),
            ObjectField::Price => Fixed(object.price.0.into_lua(lua)),
            ObjectField::Fee => Changing(Fact::Fee(id)),
            ObjectField::Level => Changing(Fact::Level(id)),
            ObjectField::Owner => Changing(Fact::Owner(id)),
            ObjectField::Square => Fixed(self.square(object.square).into_lua(lua)),
            ObjectField::Group => Fixed(self.ruleset.edition.group(id).into_lua(lua)),
            ObjectField::Levels => Fixed(object.levels.len().into_lua(lua)),
            ObjectField::Costs => Fixed(frozen_list(
                lua,
                object.levels.iter().map(|level| level.cost.0),
            )),
            ObjectField::Peers => Fixed((&self.peers[id.index()]).into_lua(lua)),
            ObjectField::Vars => Fixed(self.vars(lua, self.rule, Scope::Object, id.index())),
        }
    }

    fn square_field(self: &Arc<Self>, lua: &Lua, square: Square, field: SquareField) -> Field {
        let tile = &self.ruleset.edition[square];
        Fixed(match (field, tile.kind) {
            (SquareField::Index, _) => square.index().into_lua(lua),
            (SquareField::Id, _) => tile.name.id.as_str().into_lua(lua),
            (SquareField::Kind, _) if self.ruleset.edition.is_blank(square) => {
                "blank".into_lua(lua)
            }
            (SquareField::Kind, kind) => kind.name().into_lua(lua),
            (SquareField::Object, TileKind::Object(id)) => self.object(id).into_lua(lua),
            (SquareField::Object, _) => Ok(Value::Nil),
        })
    }

    fn card_field(self: &Arc<Self>, lua: &Lua, id: CardId, field: CardField) -> Field {
        let card = &self.ruleset.edition[id];
        let manner = self.ruleset.edition.manner(id);
        Fixed(match field {
            CardField::Id => card.name.id.as_str().into_lua(lua),
            CardField::Deck => self.ruleset.edition[card.deck]
                .name
                .id
                .as_str()
                .into_lua(lua),
            CardField::Effect => match manner {
                CardManner::Usual => card.effect.parts().0.word(),
                CardManner::Text => "text",
                CardManner::Kept => EffectKey::Keep.word(),
                CardManner::Advance => EffectKey::AdvanceTo.word(),
            }
            .into_lua(lua),
            CardField::Amount if manner != CardManner::Usual => Ok(Value::Nil),
            CardField::Amount => card.effect.parts().1.into_lua(lua),
        })
    }

    pub fn moves(&self, lua: &Lua, moves: impl IntoIterator<Item = Move>) -> Result<Table> {
        lua.create_sequence_from(moves.into_iter().map(|play| self.ruleset.spell(play)))
    }

    /// A decision as scripts see it.
    pub fn step(
        &self,
        lua: &Lua,
        step: &Step,
        moves: Table,
        range: Option<Range>,
        advice: Option<String>,
    ) -> Result<Table> {
        let table = lua.create_table_with_capacity(0, 5)?;
        for (&field, key) in StepField::ALL.iter().zip(&self.step_keys) {
            let value = match field {
                StepField::Kind => self.ruleset.step_name(step).into_lua(lua),
                StepField::Moves => (&moves).into_lua(lua),
                StepField::Object => step.stake().0.map(|id| self.object(id)).into_lua(lua),
                StepField::Amount => step.stake().1.map(i64::from).into_lua(lua),
                StepField::Min => range.map(|range| range.min).into_lua(lua),
                StepField::Max => range.map(|range| range.max).into_lua(lua),
                StepField::Advice => advice.as_deref().into_lua(lua),
                // Only a bot is asked for an argument, and it adds them itself.
                StepField::Args => Ok(Value::Nil),
            }?;
            if !value.is_nil() {
                table.raw_set(key, value)?;
            }
        }
        table.set_metatable(Some(self.step_meta.clone()))?;
        Ok(table)
    }

    fn fill<'a, I: Id, F: Word>(
        self: &Arc<Self>,
        lua: &Lua,
        tables: &[Table],
        shape: Shape,
        read: FieldReader<I, F>,
        label: impl Fn(I) -> &'a str,
    ) -> Result<()> {
        let shared = shared_meta::<F>(lua, shape)?;
        for (id, table) in numbered(tables) {
            let mut facts = Vec::new();
            let mut computed = Vec::new();
            for &field in F::ALL {
                match read(self, lua, id, field) {
                    Fixed(value) => table.raw_set(field.word(), value?)?,
                    Changing(fact) => facts.push((field.word(), fact)),
                    Computed(compute) => computed.push((field.word(), compute)),
                }
            }
            let computed = Names::new(lua, computed)?;
            let handles = self.clone();
            let otherwise = move |lua: &Lua, key: &Value| match computed.get(key) {
                Some(compute) => compute(&handles, lua),
                None => shape.absent::<F>(key),
            };
            let index = self.index(lua, facts, otherwise)?;
            let label = label(id).to_owned();
            close(
                table,
                meta(lua, &shared, move |_| Ok(label.clone()), index)?,
            )?;
        }
        Ok(())
    }
}

fn frozen_list(lua: &Lua, numbers: impl Iterator<Item = i64>) -> Result<Value> {
    let list = lua.create_sequence_from(numbers)?;
    list.set_readonly(true);
    Ok(Value::Table(list))
}

/// The metamethods that all things of a shape share. Luau compares two only if theirs are the same
/// function.
fn shared_meta<F: Word>(lua: &Lua, shape: Shape) -> Result<Table> {
    let refuse = move |_: &Lua, (_, key): (Ignored, Value)| -> Result<()> {
        let field = format!(
            "{}.{}",
            shape.word(),
            key.as_string()
                .map(|key| key.to_string_lossy())
                .unwrap_or_default()
        );
        Err(Error::runtime(format!(
            "{field} cannot be assigned; call an effect, or keep state in `vars`"
        )))
    };
    let text = |lua: &Lua, value: Value| match value.as_table().and_then(Table::metatable) {
        Some(meta) if meta.contains_key(FIELDS)? => value.to_string(),
        _ => Ok(lua
            .coerce_string(value.clone())?
            .ok_or_else(|| must_be("what is joined", "text", &value))?
            .to_string_lossy()),
    };
    let reckon = lua.create_function(move |_, ()| -> Result<()> {
        Err(Error::runtime(format!(
            "{} is not a number; use one of its fields",
            shape.word()
        )))
    })?;
    let operations = [
        "__add", "__sub", "__mul", "__div", "__idiv", "__mod", "__unm", "__lt", "__le",
    ];
    let meta = lua.create_table_from(operations.map(|operation| (operation, &reckon)))?;
    meta.raw_set(
        "__concat",
        lua.create_function(move |lua, (a, b)| Ok(text(lua, a)? + &text(lua, b)?))?,
    )?;
    meta.raw_set("__newindex", lua.create_function(refuse)?)?;
    meta.raw_set(FIELDS, lua.create_sequence_from(F::words())?)?;
    meta.raw_set("__metatable", shape.word())?;
    Ok(meta)
}

fn meta(
    lua: &Lua,
    shared: &Table,
    label: impl Fn(Table) -> Result<String> + Send + 'static,
    index: Function,
) -> Result<Table> {
    let meta = lua.create_table_from(shared.pairs::<Value, Value>().flatten())?;
    meta.raw_set("__index", index)?;
    meta.raw_set(
        "__tostring",
        lua.create_function(move |_, table| label(table))?,
    )?;
    Ok(meta)
}
