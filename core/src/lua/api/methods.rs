//! The methods of the game, players and objects. Most check their arguments and queue an effect.

use std::sync::Arc;

use mlua::{Error, FromLuaMulti, IntoLua, IntoLuaMulti, Lua, Result, Table, Value, Variadic};

use super::handles::Handles;
use super::members::{GameMethod, ObjectMethod, PlayerMethod, Shape};
use crate::edition::{Edition, MAX_STEPS};
use crate::engine::{Effect, MAX_WAITING, Question};
use crate::lua::values::{self, must_be, position, rounded, string, sum};
use crate::nouns::{ChoiceId, DeckId, Id, ObjectId, Party, RuleId, Seat, Set, Square, find, numbered};
use crate::parallel::lock;
use crate::suggest::Unknown;
use crate::words::Word;

impl Handles {
    pub(super) fn add_methods(self: &Arc<Self>, lua: &Lua) -> Result<()> {
        self.add(lua, Shape::Game, |it| std::slice::from_ref(&it.game), Self::game_method)?;
        self.add(lua, Shape::Player, |it| &it.players, Self::player_method)?;
        self.add(lua, Shape::Object, |it| &it.objects, Self::object_method)
    }

    fn add<I: Id + 'static, M: Word + Send, A: FromLuaMulti + 'static, R: IntoLuaMulti + 'static>(
        self: &Arc<Self>,
        lua: &Lua,
        shape: Shape,
        owners: fn(&Self) -> &[Table],
        call: fn(&Self, &Lua, I, M, &A) -> Result<R>,
    ) -> Result<()> {
        for &method in M::ALL {
            let (it, slip) = (self.clone(), format!("call it with a colon: {}:{}(...)", shape.word(), method.word()));
            let function = lua.create_function(move |lua, (this, arguments): (Value, A)| {
                let owner = find(owners(&it), |owner| Some(owner) == this.as_table());
                call(&it, lua, owner.ok_or_else(|| Error::runtime(&slip))?, method, &arguments)
            })?;
            owners(self).iter().try_for_each(|owner| owner.raw_set(method.word(), &function))?;
        }
        Ok(())
    }

    fn queue(&self, effect: Effect) -> Result<()> {
        let mut context = self.host.context();
        context.may("call an effect")?;
        if context.outbox.effects.len() == MAX_WAITING {
            return Err(Error::runtime(format!("more than {MAX_WAITING} effects are waiting at once")));
        }
        context.outbox.effects.push(effect);
        Ok(())
    }

    fn game_method(&self, lua: &Lua, _: Seat, method: GameMethod, all: &Variadic<Value>) -> Result<Value> {
        let (ruleset, edition) = (&self.ruleset, &self.ruleset.edition);
        let [first, second] = [0, 1].map(|index| all.get(index).unwrap_or(&Value::Nil));
        match method {
            GameMethod::Player => {
                let colours = ruleset.seats().map(|seat| edition[seat].id.as_str());
                self.player(Seat::at(position(&string(first, "the colour")?, "player", colours)?)).into_lua(lua)
            }
            GameMethod::Object => {
                let ids = edition.objects.iter().map(|object| object.name.id.as_str());
                self.object(ObjectId::at(position(&string(first, "the id")?, "object", ids)?)).into_lua(lua)
            }
            GameMethod::Square => {
                let index = values::whole(first, "the index", i32::MIN.into()..=i32::MAX.into())?;
                self.square(ruleset.ahead(Square::at(0), index)).into_lua(lua)
            }
            GameMethod::CanBuy => self
                .can_buy(self.seat_of(first, "the buyer")?, self.object_of(second, "what is bought")?)?
                .into_lua(lua),
            GameMethod::Finish => {
                let winners = all.iter().skip(1).chain([first]).map(|winner| self.seat_of(winner, "a winner"));
                self.queue(Effect::Finish(winners.collect::<Result<_>>()?)).map(|()| Value::Nil)
            }
            GameMethod::Say => {
                let line = lua.coerce_string(first.clone())?.ok_or_else(|| must_be("the text", "a string", first))?;
                let mut context = self.host.context();
                context.may("say anything")?;
                context.say(&line).map(|()| Value::Nil)
            }
        }
    }

    /// Asks every rule's `can_buy`, which only reads even if the caller may write.
    fn can_buy(&self, seat: Seat, object: ObjectId) -> Result<bool> {
        let gatekeepers = lock(&self.host.gatekeepers).clone();
        let writable = std::mem::replace(&mut self.host.context().writable, false);
        let allowed = gatekeepers.iter().try_fold(true, |allowed, permits| Ok(permits(seat, object)? && allowed));
        self.host.context().writable = writable;
        allowed
    }

    fn player_method(&self, _: &Lua, seat: Seat, method: PlayerMethod, (first, second): &(Value, Value)) -> Result<()> {
        let edition = &self.ruleset.edition;
        self.queue(match method {
            PlayerMethod::Collect if self.host.library > 1 && self.seat_of(second, "").is_ok() => {
                return Err(Error::runtime("`collect` is from the bank; from a player it is other:pay(sum, player)"));
            }
            PlayerMethod::Collect => Effect::Collect(seat, sum(first)?),
            PlayerMethod::Pay if second.is_nil() => Effect::Pay(seat, sum(first)?, Party::Bank),
            PlayerMethod::Pay => Effect::Pay(seat, sum(first)?, self.seat_of(second, "the creditor")?.into()),
            PlayerMethod::Move => Effect::Move(seat, rounded(first, "the number of squares", -MAX_STEPS..=MAX_STEPS)?),
            PlayerMethod::GoTo => Effect::GoTo(
                seat,
                Edition::destination(&edition.board, &string(first, "the id")?).map_err(Error::runtime)?,
            ),
            PlayerMethod::Draw => {
                let decks = edition.decks.iter().map(|deck| deck.name.id.as_str());
                Effect::Draw(seat, DeckId::at(position(&string(first, "the deck")?, "deck", decks)?))
            }
            PlayerMethod::Skip => Effect::Skip(seat, rounded(first, "the number of turns", 0..=1_000_000)? as u32),
            PlayerMethod::ExtraTurn => Effect::ExtraTurn(seat),
            PlayerMethod::Take => Effect::Take(seat, self.object_of(first, "what is taken")?),
            PlayerMethod::Ask => Effect::Ask(self.question(seat, first, second)?),
            PlayerMethod::Roll => {
                Effect::Roll(seat, self.own(first, "die", &self.ruleset.dice, |die| (&die.name, die.rule))?)
            }
        })
    }

    fn object_method(&self, _: &Lua, object: ObjectId, method: ObjectMethod, (): &()) -> Result<()> {
        self.queue(match method {
            ObjectMethod::Release => Effect::Release(object),
        })
    }

    /// One of the rule's own choices or dice, by its name.
    fn own<I: Id, T>(&self, name: &Value, what: &str, all: &[T], about: fn(&T) -> (&String, RuleId)) -> Result<I> {
        let name = string(name, &format!("the {what}"))?;
        let own = numbered(all).filter(|(_, item)| self.rule.is_none_or(|rule| rule == about(item).1));
        let found = own.clone().find(|(_, item)| *about(item).0 == name).map(|(id, _)| id);
        found.ok_or_else(|| Error::runtime(Unknown::new(what, &name, own.map(|(_, item)| about(item).0))))
    }

    fn question(&self, seat: Seat, name: &Value, details: &Value) -> Result<Question> {
        let choice: ChoiceId = self.own(name, "choice", &self.ruleset.choices, |choice| (&choice.name, choice.rule))?;
        let options = Set::first(self.ruleset[choice].options.len());
        let mut question = Question { seat, choice, options, object: None, amount: None };
        if details.is_nil() {
            return Ok(question);
        }
        let details = details.as_table().ok_or_else(|| must_be("what follows the choice", "a table", details))?;
        details.for_each(|key: Value, value: Value| {
            match string(&key, "a key of `ask`")?.as_str() {
                "object" => question.object = Some(self.object_of(&value, "`object`")?),
                "amount" => question.amount = Some(sum(&value)?),
                "options" => {
                    let list = value.as_table().ok_or_else(|| must_be("`options`", "a list", &value))?;
                    question.options =
                        list.sequence_values().map(|option| self.option(choice, &option?)).collect::<Result<_>>()?;
                }
                other => {
                    return Err(Error::runtime(Unknown::new("key of `ask`", other, ["options", "object", "amount"])));
                }
            }
            Ok(())
        })?;
        if question.options.is_empty() {
            Err(Error::runtime("`ask` must offer at least one option"))
        } else {
            Ok(question)
        }
    }
}
