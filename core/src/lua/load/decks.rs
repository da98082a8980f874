//! Reading a rule's own decks.

use super::entry::Entry;
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{CardCounts, MAX_COPIES, MAX_KINDS, MAX_RULE_CARDS, Ruleset};
use crate::internal::nouns::{Id, RuleDeckId, RuleId};
use crate::internal::words::{Verb, Word};

pub fn deck(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = entry.key();
    if let Some(other) = ruleset.decks.iter().find(|deck| deck.name == name) {
        let owner = &ruleset[other.rule].name;
        return Err(entry.error(format!(
            "`{name}` is already a deck of the rule {owner}; choose another name"
        )));
    }
    if ruleset
        .edition
        .decks
        .iter()
        .any(|deck| deck.name.id == name)
    {
        return Err(entry.error(format!(
            "`{name}` is already a deck of the edition; choose another name"
        )));
    }
    if ruleset.decks.len() == RuleDeckId::LIMIT {
        return Err(entry.error(format!(
            "the rules may have {} decks in all",
            RuleDeckId::LIMIT
        )));
    }
    let cards = entry.entries()?;
    if !(1..=MAX_KINDS).contains(&cards.len()) {
        return Err(entry.error(format!(
            "a deck has 1 to {MAX_KINDS} kinds of card, not {}",
            cards.len()
        )));
    }
    if ruleset.rule_cards().count() + cards.len() > MAX_RULE_CARDS {
        return Err(entry.error(format!(
            "the rules' decks may have {MAX_RULE_CARDS} kinds of card in all"
        )));
    }
    let mut taken = card_ids(ruleset, rule);
    taken.push(Verb::Pass.word().into());
    let mut copies = CardCounts::default();
    for (kind, card) in cards.iter().enumerate() {
        let id = card.key();
        card.check_word("a card's id", id)?;
        if taken
            .iter()
            .any(|other| other.to_lowercase() == id.to_lowercase())
        {
            return Err(card.error(format!(
                "`{id}` is already a move or another of the rule's cards; choose another id"
            )));
        }
        taken.push(id.into());
        copies.set(kind, card.whole(1..=MAX_COPIES.into())? as u8);
    }
    let ids = cards.iter().map(|card| card.key().into()).collect();
    ruleset.add_deck(rule, name.into(), ids, copies);
    Ok(())
}

/// The ids of the cards in the decks of `rule`.
pub fn card_ids(ruleset: &Ruleset, rule: RuleId) -> Vec<String> {
    let own = ruleset.decks.iter().filter(|deck| deck.rule == rule);
    own.flat_map(|deck| deck.cards.clone()).collect()
}
