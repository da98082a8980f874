//! The cards that players hold, as a script sees them.

use mlua::{Error, IntoLua, Lua, Result, Value};

use super::handles::Handles;
use crate::internal::engine::Effect;
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::values::string;
use crate::internal::nouns::{CardId, RuleDeckId, Seat, find, numbered};
use crate::internal::suggest::Unknown;

impl Handles {
    /// A rule sees its own decks. A bot and the prompt see all.
    fn own_decks(&self) -> impl Iterator<Item = RuleDeckId> + Clone {
        let decks = numbered(&self.ruleset.decks);
        decks
            .filter(|(_, deck)| self.rule.is_none_or(|own| own == deck.rule))
            .map(|(id, _)| id)
    }

    fn own_cards(&self) -> impl Iterator<Item = CardId> + Clone {
        self.own_decks().flat_map(|deck| self.ruleset[deck].kinds())
    }

    /// A rule reads any hand of its own cards. Anyone else reads what the player to move may know.
    pub(super) fn hand(&self, lua: &Lua, seat: Seat) -> Result<Value> {
        let fact = if self.rule.is_some() {
            Fact::Holds
        } else {
            Fact::KnownToHold
        };
        self.list_of_ids(lua, self.own_cards(), |card| fact(card, seat))
    }

    pub(super) fn kept(&self, lua: &Lua, seat: Seat) -> Result<Value> {
        self.list_of_ids(lua, self.ruleset.edition.keepable_cards(), |card| {
            Fact::Keeps(card, seat)
        })
    }

    /// An id for each copy that a fact counts, or nil if any count is unknown.
    fn list_of_ids(
        &self,
        lua: &Lua,
        cards: impl Iterator<Item = CardId>,
        count_of: impl Fn(CardId) -> Fact,
    ) -> Result<Value> {
        let mut ids = Vec::new();
        for card in cards {
            let Ok(copies) = usize::try_from(self.read(count_of(card))?) else {
                return Ok(Value::Nil);
            };
            ids.extend(std::iter::repeat_n(self.ruleset.card_id(card), copies));
        }
        ids.into_lua(lua)
    }

    pub(super) fn hand_size(&self, lua: &Lua, seat: Seat) -> Result<Value> {
        let sizes = self
            .own_decks()
            .map(|deck| self.read(Fact::HandSize(deck, seat)));
        sizes.sum::<Result<i64>>()?.into_lua(lua)
    }

    /// A draw from the deck of this name, which is the edition's or the rule's own.
    pub(super) fn draw(&self, seat: Seat, name: &Value) -> Result<Effect> {
        let name = string(name, "the deck")?;
        let printed = &self.ruleset.edition.decks;
        if let Some(deck) = find(printed, |deck| deck.name.id == name) {
            return Ok(Effect::Draw(seat, deck));
        }
        if let Some(deck) = self
            .own_decks()
            .find(|&deck| self.ruleset[deck].name == name)
        {
            return Ok(Effect::DrawToHand(seat, deck));
        }
        let own = self.own_decks().map(|deck| &self.ruleset[deck].name);
        Err(Error::runtime(Unknown::new(
            "deck",
            &name,
            printed.iter().map(|deck| &deck.name.id).chain(own),
        )))
    }

    /// The card with this id that `seat` may hold. Two decks may share an id, and a copy that the
    /// player has then comes first. Copies that are already on their way out do not count.
    pub(super) fn card_of(&self, seat: Seat, id: &Value) -> Result<CardId> {
        let id = string(id, "the card's id")?;
        let ruleset = &self.ruleset;
        let all = self.own_cards().chain(ruleset.edition.keepable_cards());
        let namesakes: Vec<CardId> = all
            .clone()
            .filter(|&card| ruleset.card_id(card) == id)
            .collect();
        let Some((&last, others)) = namesakes.split_last() else {
            return Err(Error::runtime(Unknown::new(
                "card that can be held",
                &id,
                all.map(|card| ruleset.card_id(card)),
            )));
        };
        for &card in others {
            let fact = if ruleset.rule_card(card).is_some() {
                Fact::Holds
            } else {
                Fact::Keeps
            };
            if self.read(fact(card, seat))? > self.copies_leaving(seat, card) {
                return Ok(card);
            }
        }
        Ok(last)
    }

    /// How many copies of `card` the call under way has had `seat` discard or give.
    fn copies_leaving(&self, seat: Seat, card: CardId) -> i64 {
        let is_leaving = |effect: &&Effect| match **effect {
            Effect::Discard(from, leaving) | Effect::Give(from, leaving, _) => {
                from == seat && leaving == card
            }
            _ => false,
        };
        self.host
            .context()
            .outbox
            .effects
            .iter()
            .filter(is_leaving)
            .count() as i64
    }
}
