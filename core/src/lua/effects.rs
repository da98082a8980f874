//! The methods of the game, players and objects. Most check their arguments and queue an effect.

use std::sync::Arc;

use mlua::{Error, IntoLua, Lua, Result, Value, Variadic};

use super::handles::{GAME, Handles, PLAYER};
use super::sandbox::lock;
use super::values::{self, must_be, position, rounded, string, sum};
use crate::edition::{Edition, MAX_STEPS};
use crate::engine::{Effect, MAX_WAITING, Question};
use crate::nouns::{ChoiceId, DeckId, Id, ObjectId, OptionId, Party, RuleId, Seat, Set, Square, numbered};
use crate::suggest::unknown;

pub(super) fn install(lua: &Lua, handles: &Arc<Handles>) -> Result<()> {
    for &name in GAME.2 {
        let shared = handles.clone();
        let method = move |lua: &Lua, (this, arguments): (Value, Variadic<Value>)| match this.as_table() {
            Some(game) if *game == shared.game => shared.game_method(lua, name, &arguments),
            _ => Err(needs_colon("game", name)),
        };
        handles.game.raw_set(name, lua.create_function(method)?)?;
    }
    for &name in PLAYER.2 {
        let shared = handles.clone();
        let method = lua.create_function(move |_, (this, first, second): (Value, Value, Value)| {
            let seat = shared.seat_of(&this, "").map_err(|_| needs_colon("player", name))?;
            shared.queue(shared.player_effect(name, seat, &first, &second)?)
        })?;
        handles.ruleset.seats().try_for_each(|seat| handles.player(seat).raw_set(name, &method))?;
    }
    let shared = handles.clone();
    let release = lua.create_function(move |_, this: Value| {
        shared.queue(Effect::Release(shared.object_of(&this, "").map_err(|_| needs_colon("object", "release"))?))
    })?;
    handles.ruleset.edition.objects().try_for_each(|(id, _)| handles.object(id).raw_set("release", &release))
}

fn needs_colon(owner: &str, method: &str) -> Error {
    Error::runtime(format!("call it with a colon: {owner}:{method}(...)"))
}

impl Handles {
    fn queue(&self, effect: Effect) -> Result<()> {
        let mut scene = self.stage.scene();
        scene.may("call an effect")?;
        if scene.outbox.effects.len() == MAX_WAITING {
            return Err(Error::runtime(format!("more than {MAX_WAITING} effects are waiting at once")));
        }
        scene.outbox.effects.push(effect);
        Ok(())
    }

    fn game_method(&self, lua: &Lua, name: &str, arguments: &[Value]) -> Result<Value> {
        let (ruleset, edition) = (&self.ruleset, &self.ruleset.edition);
        let [first, second] = [0, 1].map(|index| arguments.get(index).unwrap_or(&Value::Nil));
        match name {
            "player" => {
                let colours = ruleset.seats().map(|seat| edition[seat].id.as_str());
                self.player(Seat::at(position(&string(first, "the colour")?, "player", colours)?)).into_lua(lua)
            }
            "object" => {
                let ids = edition.objects.iter().map(|object| object.name.id.as_str());
                self.object(ObjectId::at(position(&string(first, "the id")?, "object", ids)?)).into_lua(lua)
            }
            "square" => {
                let index = values::whole(first, "the index", i32::MIN.into()..=i32::MAX.into())?;
                self.square(edition.ahead(Square::at(0), index)).into_lua(lua)
            }
            "can_buy" => self
                .can_buy(self.seat_of(first, "the buyer")?, self.object_of(second, "what is bought")?)?
                .into_lua(lua),
            "finish" => {
                let winners = arguments.iter().skip(1).chain([first]).map(|winner| self.seat_of(winner, "a winner"));
                self.queue(Effect::Finish(winners.collect::<Result<_>>()?)).map(|()| Value::Nil)
            }
            _ => {
                let line = lua.coerce_string(first.clone())?.ok_or_else(|| must_be("the text", "a string", first))?;
                let mut scene = self.stage.scene();
                scene.may("say anything")?;
                scene.say(&line).map(|()| Value::Nil)
            }
        }
    }

    /// Asks every rule's `can_buy`, which only reads even if the caller may write.
    fn can_buy(&self, seat: Seat, object: ObjectId) -> Result<bool> {
        let gatekeepers = lock(&self.stage.gatekeepers).clone();
        let writable = std::mem::replace(&mut self.stage.scene().writable, false);
        let allowed = gatekeepers.iter().try_fold(true, |allowed, (hook, theirs)| {
            let answer: Value = hook.call((&theirs.game, theirs.player(seat), theirs.object(object)))?;
            Ok(allowed && answer.as_boolean() != Some(false))
        });
        self.stage.scene().writable = writable;
        allowed
    }

    fn player_effect(&self, name: &str, seat: Seat, first: &Value, second: &Value) -> Result<Effect> {
        let edition = &self.ruleset.edition;
        Ok(match name {
            "collect" => Effect::Collect(seat, sum(first)?),
            "pay" if second.is_nil() => Effect::Pay(seat, sum(first)?, Party::Bank),
            "pay" => Effect::Pay(seat, sum(first)?, self.seat_of(second, "the creditor")?.into()),
            "move" => Effect::Move(seat, rounded(first, "the number of squares", -MAX_STEPS..=MAX_STEPS)?),
            "go_to" => Effect::GoTo(
                seat,
                Edition::destination(&edition.board, &string(first, "the id")?).map_err(Error::runtime)?,
            ),
            "draw" => {
                let decks = edition.decks.iter().map(|deck| deck.name.id.as_str());
                Effect::Draw(seat, DeckId::at(position(&string(first, "the deck")?, "deck", decks)?))
            }
            "skip" => Effect::Skip(seat, rounded(first, "the number of turns", 0..=1_000_000)? as u32),
            "extra_turn" => Effect::ExtraTurn(seat),
            "take" => Effect::Take(seat, self.object_of(first, "what is taken")?),
            "ask" => Effect::Ask(self.question(seat, first, second)?),
            _ => Effect::Roll(seat, self.own(first, "die", &self.ruleset.dice, |die| (&die.name, die.rule))?),
        })
    }

    /// One of the rule's own choices or dice, by its name.
    fn own<I: Id, T>(&self, name: &Value, what: &str, all: &[T], about: fn(&T) -> (&String, RuleId)) -> Result<I> {
        let name = string(name, &format!("the {what}"))?;
        let own = numbered(all).filter(|(_, item)| self.rule.is_none_or(|rule| rule == about(item).1));
        let found = own.clone().find(|(_, item)| *about(item).0 == name).map(|(id, _)| id);
        found.ok_or_else(|| Error::runtime(unknown(what, &name, own.map(|(_, item)| about(item).0))))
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
                other => return Err(Error::runtime(unknown("key of `ask`", other, ["options", "object", "amount"]))),
            }
            Ok(())
        })?;
        if question.options.is_empty() {
            Err(Error::runtime("`ask` must offer at least one option"))
        } else {
            Ok(question)
        }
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
