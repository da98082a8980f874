//! The methods of the game, players and objects. Most check their arguments and queue an effect.

use std::sync::Arc;

use mlua::{Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, MultiValue, Result, Value, Variadic};

use super::handles::{Handles, Things};
use super::members::{GameMethod, ObjectMethod, PlayerMethod, Shape};
use super::texts::text;
use crate::internal::edition::{Edition, MAX_STEPS, Object};
use crate::internal::engine::{Effect, MAX_WAITING, Scope};
use crate::internal::lua::values::{self, position, rounded, string, sum};
use crate::internal::nouns::{Id, ObjectId, Party, Seat, Square};
use crate::internal::words::Word;

/// The most turns that one call of `skip` names.
pub const MAX_SKIPS: i64 = 1_000_000;

impl Handles {
    pub(super) fn add_methods(self: &Arc<Self>, lua: &Lua) -> Result<()> {
        self.add(lua, Shape::Game, |handles| &handles.game, Self::game_method)?;
        self.add(
            lua,
            Shape::Player,
            |handles| &handles.players,
            Self::player_method,
        )?;
        self.add(
            lua,
            Shape::Object,
            |handles| &handles.objects,
            Self::object_method,
        )
    }

    fn add<
        I: Id + 'static,
        M: Word + Send,
        A: FromLuaMulti + 'static,
        R: IntoLuaMulti + 'static,
    >(
        self: &Arc<Self>,
        lua: &Lua,
        shape: Shape,
        owners: fn(&Self) -> &Things,
        call: fn(&Arc<Self>, &Lua, I, M, &A) -> Result<R>,
    ) -> Result<()> {
        for &method in M::ALL {
            let handles = self.clone();
            let needs_colon = format!(
                "call it with a colon: {}:{}(...)",
                shape.word(),
                method.word()
            );
            let function = lua.create_function(move |lua, (this, arguments): (Value, A)| {
                let id = owners(&handles)
                    .find(&this)
                    .ok_or_else(|| Error::runtime(&needs_colon))?;
                call(&handles, lua, id, method, &arguments)
            })?;
            for owner in owners(self).iter() {
                owner.raw_set(method.word(), &function)?;
            }
        }
        Ok(())
    }

    fn queue(&self, effect: Effect) -> Result<()> {
        let mut context = self.host.context();
        context.may("call an effect")?;
        if context.outbox.effects.len() == MAX_WAITING {
            return Err(Error::runtime(format!(
                "more than {MAX_WAITING} effects are waiting at once"
            )));
        }
        context.outbox.effects.push(effect);
        Ok(())
    }

    fn game_method(
        self: &Arc<Self>,
        lua: &Lua,
        _: Seat,
        method: GameMethod,
        all: &Variadic<Value>,
    ) -> Result<Value> {
        let ruleset = &self.ruleset;
        let edition = &self.ruleset.edition;
        let [first, second] = [0, 1].map(|index| all.get(index).unwrap_or(&Value::Nil));
        match method {
            // An action's argument is the player or the object itself, where an option is its id.
            GameMethod::Player if self.players.find::<Seat>(first).is_some() => Ok(first.clone()),
            GameMethod::Object if self.objects.find::<ObjectId>(first).is_some() => {
                Ok(first.clone())
            }
            GameMethod::Player => {
                let colours = ruleset.seats().map(|seat| edition[seat].id.as_str());
                let index = position(&string(first, "the colour")?, "player", colours)?;
                self.player(Seat::at(index)).into_lua(lua)
            }
            GameMethod::Object => {
                let ids = edition.objects.iter().map(|object| object.name.id.as_str());
                let index = position(&string(first, "the id")?, "object", ids)?;
                self.object(ObjectId::at(index)).into_lua(lua)
            }
            GameMethod::Square => {
                let index = values::whole(first, "the index", i32::MIN.into()..=i32::MAX.into())?;
                self.square(ruleset.ahead(Square::at(0), index))
                    .into_lua(lua)
            }
            GameMethod::CanBuy => self
                .can_buy(
                    self.seat_of(first, "the buyer")?,
                    self.object_of(second, "what is bought")?,
                )?
                .into_lua(lua),
            GameMethod::Finish => {
                let winners = all
                    .iter()
                    .skip(1)
                    .chain([first])
                    .map(|winner| self.seat_of(winner, "a winner"));
                self.queue(Effect::Finish(winners.collect::<Result<_>>()?))?;
                Ok(Value::Nil)
            }
            GameMethod::Fee => self
                .fee(
                    self.seat_of(first, "the payer")?,
                    self.object_of(second, "what is entered")?,
                )?
                .into_lua(lua),
            GameMethod::Price => self
                .price(
                    self.seat_of(first, "the buyer")?,
                    self.object_of(second, "what is bought")?,
                )?
                .into_lua(lua),
            GameMethod::Worth => self
                .worth(self.seat_of(first, "whose worth it is")?)?
                .into_lua(lua),
            GameMethod::Rule => self.rule_view(lua, first, Scope::Game, 0),
            GameMethod::Roll => {
                self.queue(Effect::RollCommon(self.die(first, false)?))?;
                Ok(Value::Nil)
            }
            GameMethod::AskAll => {
                self.queue(Effect::AskAll(self.ask(None, first, second)?))?;
                Ok(Value::Nil)
            }
            GameMethod::Say => {
                self.say(None, first)?;
                Ok(Value::Nil)
            }
        }
    }

    fn say(&self, to: Option<Seat>, line: &Value) -> Result<()> {
        let line = text(line, "the text", Some(self))?;
        let mut context = self.host.context();
        context.may("say anything")?;
        context.say(to, line)
    }

    fn player_method(
        self: &Arc<Self>,
        lua: &Lua,
        seat: Seat,
        method: PlayerMethod,
        (first, second): &(Value, Value),
    ) -> Result<MultiValue> {
        let edition = &self.ruleset.edition;
        let effect = match method {
            PlayerMethod::Collect
                if self.host.library > 1
                    && second.is_table()
                    && self.seat_of(second, "").is_ok() =>
            {
                return Err(Error::runtime(
                    "`collect` is from the bank; from a player it is other:pay(sum, player)",
                ));
            }
            PlayerMethod::Collect => Effect::Collect(seat, sum(first)?),
            PlayerMethod::Pay if second.is_nil() => Effect::Pay(seat, sum(first)?, Party::Bank),
            PlayerMethod::Pay => Effect::Pay(
                seat,
                sum(first)?,
                self.seat_of(second, "the creditor")?.into(),
            ),
            PlayerMethod::Move => Effect::Move(
                seat,
                rounded(first, "the number of squares", -MAX_STEPS..=MAX_STEPS)?,
            ),
            PlayerMethod::GoTo => Effect::GoTo(
                seat,
                Edition::destination(&edition.board, &string(first, "the id")?)
                    .map_err(Error::runtime)?,
            ),
            PlayerMethod::Draw => self.own_names().draw(seat, &string(first, "the deck")?)?,
            PlayerMethod::Discard => Effect::Discard(seat, self.card_of(seat, first)?),
            PlayerMethod::Give => Effect::Give(
                seat,
                self.card_of(seat, first)?,
                self.seat_of(second, "who gets the card")?,
            ),
            PlayerMethod::Skip => Effect::Skip(
                seat,
                rounded(first, "the number of turns", 0..=MAX_SKIPS)? as u32,
            ),
            PlayerMethod::ExtraTurn => Effect::ExtraTurn(seat),
            PlayerMethod::Take => Effect::Take(seat, self.object_of(first, "what is taken")?),
            PlayerMethod::Ask => self.ask_player(seat, first, second)?,
            PlayerMethod::Roll => Effect::Roll(seat, self.die(first, false)?),
            PlayerMethod::Reveal => Effect::Reveal(seat, self.die(first, true)?),
            PlayerMethod::Tell => return self.say(Some(seat), first).map(|()| MultiValue::new()),
            PlayerMethod::Rule => {
                return self
                    .rule_view(lua, first, Scope::Player, seat.index())?
                    .into_lua_multi(lua);
            }
        };
        self.queue(effect).map(|()| MultiValue::new())
    }

    fn object_method(
        self: &Arc<Self>,
        lua: &Lua,
        object: ObjectId,
        method: ObjectMethod,
        first: &Value,
    ) -> Result<MultiValue> {
        let Object { name, levels, .. } = &self.ruleset.edition[object];
        let effect = match method {
            ObjectMethod::Rule => {
                return self
                    .rule_view(lua, first, Scope::Object, object.index())?
                    .into_lua_multi(lua);
            }
            ObjectMethod::Release => Effect::Release(object),
            ObjectMethod::SetLevel => {
                let level = values::whole(
                    first,
                    &format!("the level of {}", name.id),
                    0..=levels.len() as i64,
                )?;
                Effect::SetLevel(object, level as u8)
            }
        };
        self.queue(effect).map(|()| MultiValue::new())
    }
}
