//! The cards that players hold, as a script sees them.

use mlua::{IntoLua, Lua, Result, Value};

use super::handles::Handles;
use crate::internal::engine::{Effect, Ruleset};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::values::string;
use crate::internal::nouns::{CardId, Seat};

impl Handles {
    /// A rule reads any hand of its own cards. Anyone else reads what the player to move may know.
    pub(super) fn hand(&self, lua: &Lua, seat: Seat) -> Result<Value> {
        let fact = if self.rule.is_some() {
            Fact::Holds
        } else {
            Fact::KnownToHold
        };
        self.list_of_ids(lua, self.own_names().cards(), |card| fact(card, seat))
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
            .own_names()
            .decks()
            .map(|deck| self.read(Fact::HandSize(deck, seat)));
        sizes.sum::<Result<i64>>()?.into_lua(lua)
    }

    pub(super) fn card_of(&self, seat: Seat, id: &Value) -> Result<CardId> {
        let namesakes = self.own_names().namesakes(&string(id, "the card's id")?)?;
        let queued = self.host.context().outbox.effects.clone();
        card_meant(&self.ruleset, &namesakes, seat, &queued, |fact| {
            self.read(fact)
        })
    }
}

/// Which of the cards with one id `seat` is to part with. A copy that the player has comes first.
/// Copies that the `queued` effects take from them do not count.
pub fn card_meant(
    ruleset: &Ruleset,
    namesakes: &[CardId],
    seat: Seat,
    queued: &[Effect],
    read: impl Fn(Fact) -> Result<i64>,
) -> Result<CardId> {
    let last = namesakes.len() - 1;
    for &card in &namesakes[..last] {
        let is_leaving = |effect: &&Effect| match **effect {
            Effect::Discard(from, leaving) | Effect::Give(from, leaving, _) => {
                from == seat && leaving == card
            }
            _ => false,
        };
        let fact = if ruleset.rule_card(card).is_some() {
            Fact::Holds
        } else {
            Fact::Keeps
        };
        if read(fact(card, seat))? > queued.iter().filter(is_leaving).count() as i64 {
            return Ok(card);
        }
    }
    Ok(namesakes[last])
}
