//! Finding what a script names: its rule's own choices, actions, dice, secrets, decks and cards.

use mlua::{Error, Result};

use crate::internal::engine::{Effect, Form, Ruleset};
use crate::internal::nouns::{CardId, ChoiceId, DieId, RuleDeckId, RuleId, Seat, find, numbered};
use crate::internal::suggest::Unknown;

#[derive(Clone, Copy)]
pub struct OwnNames<'a> {
    pub ruleset: &'a Ruleset,
    /// A bot and the prompt have none, and see the things of all rules.
    pub rule: Option<RuleId>,
}

impl<'a> OwnNames<'a> {
    fn is_own(self, rule: RuleId) -> bool {
        self.rule.is_none_or(|own| own == rule)
    }

    /// The one of `all` that has this name, among the rule's own.
    fn find<I>(
        self,
        name: &str,
        what: &str,
        all: impl Iterator<Item = (I, &'a String, RuleId)> + Clone,
    ) -> Result<I> {
        let own = all.filter(|&(.., rule)| self.is_own(rule));
        let found = own
            .clone()
            .find(|&(_, known, _)| known == name)
            .map(|(id, ..)| id);
        found
            .ok_or_else(|| Error::runtime(Unknown::new(what, name, own.map(|(_, known, _)| known))))
    }

    pub fn die(self, name: &str, is_secret: bool) -> Result<DieId> {
        let dice = numbered(&self.ruleset.dice)
            .filter(|&(id, _)| self.ruleset.secret(id).is_some() == is_secret);
        self.find(
            name,
            die_word(is_secret),
            dice.map(|(id, die)| (id, &die.name, die.rule)),
        )
    }

    /// An action that takes arguments.
    pub fn action(self, name: &str) -> Result<ChoiceId> {
        let actions =
            numbered(&self.ruleset.choices).filter(|&(id, _)| self.ruleset.takes_arguments(id));
        self.find(
            name,
            "action",
            actions.map(|(id, action)| (id, &action.name, action.rule)),
        )
    }

    /// A choice that can be put to one player, or to all at once.
    pub fn choice(self, name: &str, is_for_all: bool) -> Result<ChoiceId> {
        let ruleset = self.ruleset;
        let choices = numbered(&ruleset.choices)
            .filter(|&(id, _)| matches!(ruleset.form(id), Form::Listed | Form::Range(_)))
            .filter(|&(id, _)| ruleset.argument(id).is_none());
        let choice = self.find(
            name,
            "choice",
            choices.map(|(id, choice)| (id, &choice.name, choice.rule)),
        )?;
        let (hook, takes) = if is_for_all {
            ("on_answers", ruleset.sealable)
        } else {
            ("on_answer", ruleset.askable)
        };
        if !takes.contains(choice) {
            return Err(Error::runtime(format!(
                "the choice `{name}` needs an `{hook}` for this"
            )));
        }
        Ok(choice)
    }

    pub fn decks(self) -> impl Iterator<Item = RuleDeckId> + Clone + use<'a> {
        let decks = numbered(&self.ruleset.decks);
        decks
            .filter(move |(_, deck)| self.is_own(deck.rule))
            .map(|(id, _)| id)
    }

    pub fn cards(self) -> impl Iterator<Item = CardId> + Clone + use<'a> {
        self.decks()
            .flat_map(move |deck| self.ruleset[deck].kinds())
    }

    /// A draw from the deck of this name, which is the edition's or the rule's own.
    pub fn draw(self, seat: Seat, name: &str) -> Result<Effect> {
        let printed = &self.ruleset.edition.decks;
        if let Some(deck) = find(printed, |deck| deck.name.id == name) {
            return Ok(Effect::Draw(seat, deck));
        }
        if let Some(deck) = self.decks().find(|&deck| self.ruleset[deck].name == name) {
            return Ok(Effect::DrawToHand(seat, deck));
        }
        let own = self.decks().map(|deck| &self.ruleset[deck].name);
        Err(Error::runtime(Unknown::new(
            "deck",
            name,
            printed.iter().map(|deck| &deck.name.id).chain(own),
        )))
    }

    /// The cards with this id that a player may hold. There is at least one, and two decks may
    /// share an id.
    pub fn namesakes(self, id: &str) -> Result<Vec<CardId>> {
        let ruleset = self.ruleset;
        let all = self.cards().chain(ruleset.edition.keepable_cards());
        let namesakes = Vec::from_iter(all.clone().filter(|&card| ruleset.card_id(card) == id));
        if namesakes.is_empty() {
            return Err(Error::runtime(Unknown::new(
                "card that can be held",
                id,
                all.map(|card| ruleset.card_id(card)),
            )));
        }
        Ok(namesakes)
    }
}

pub fn die_word(is_secret: bool) -> &'static str {
    if is_secret { "secret" } else { "die" }
}
