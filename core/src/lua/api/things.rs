//! Making Luau's tables of the game, players, objects, squares, cards and steps.
//!
//! A field that never changes is put in the table, where Luau reads it at full speed. The others
//! are looked up in the game of the call under way.

use std::sync::Arc;

use mlua::{Error, Function, IntoLua, Lua, Result, Table, Value};

use super::fields::{self, Field, Holding};
use super::handles::{Handles, Ignored, close};
use super::members::{Shape, StepField};
use crate::internal::engine::{Choice, Move, Range, Ruleset, Step};
use crate::internal::lua::runtime::sandbox::Sandbox;
use crate::internal::lua::values::{FIELDS, Names, must_be};
use crate::internal::nouns::{Id, ObjectId, RuleId, Seat, numbered};
use crate::internal::words::Word;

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
            let members = fields::peers(edition, id);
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
            |_: Seat, field| fields::of_game(field),
            |_| "game",
        )?;
        handles.fill(
            lua,
            &handles.players,
            Shape::Player,
            |seat, field| fields::of_player(ruleset, seat, field),
            |seat| &edition[seat].id,
        )?;
        handles.fill(
            lua,
            &handles.objects,
            Shape::Object,
            |id, field| fields::of_object(ruleset, id, field),
            |id| &edition[id].name.id,
        )?;
        handles.fill(
            lua,
            &handles.squares,
            Shape::Square,
            |square, field| fields::of_square(ruleset, square, field),
            |square| &edition[square].name.id,
        )?;
        handles.fill(
            lua,
            &handles.cards,
            Shape::Card,
            |card, field| fields::of_card(ruleset, card, field),
            |card| &edition[card].name.id,
        )?;
        Ok(handles)
    }

    /// The value of a field that never changes. Any other is nil in the table itself.
    fn fixed_value(self: &Arc<Self>, lua: &Lua, field: Field) -> Result<Value> {
        let [players, _, objects] = &self.things;
        match field {
            Field::Nil | Field::Changing(_) | Field::Held(..) => Ok(Value::Nil),
            Field::Number(number) => number.into_lua(lua),
            Field::Text(text) => text.into_lua(lua),
            Field::Square(square) => self.square(square).into_lua(lua),
            Field::Object(id) => self.object(id).into_lua(lua),
            Field::Players => players.into_lua(lua),
            Field::Objects => objects.into_lua(lua),
            Field::Peers(id) => (&self.peers[id.index()]).into_lua(lua),
            Field::Costs(id) => frozen_list(
                lua,
                self.ruleset.edition[id]
                    .levels
                    .iter()
                    .map(|level| level.cost.0),
            ),
            Field::Params => self.params(lua, self.rule),
            Field::Vars(scope, holder) => self.vars(lua, self.rule, scope, holder),
            Field::Secrets(seat) => self.secrets(lua, seat),
        }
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
        read: impl Fn(I, F) -> Field<'a>,
        label: impl Fn(I) -> &'a str,
    ) -> Result<()> {
        let shared = shared_meta::<F>(lua, shape)?;
        for (id, table) in numbered(tables) {
            let mut facts = Vec::new();
            let mut held = Vec::new();
            for &field in F::ALL {
                match read(id, field) {
                    Field::Changing(fact) => facts.push((field.word(), fact)),
                    Field::Held(holding, seat) => held.push((field.word(), (holding, seat))),
                    fixed => table.raw_set(field.word(), self.fixed_value(lua, fixed)?)?,
                }
            }
            let held = Names::new(lua, held)?;
            let handles = self.clone();
            let otherwise = move |lua: &Lua, key: &Value| match held.get(key) {
                Some(&(Holding::Hand, seat)) => handles.hand(lua, seat),
                Some(&(Holding::HandSize, seat)) => handles.hand_size(lua, seat),
                Some(&(Holding::Kept, seat)) => handles.kept(lua, seat),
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
