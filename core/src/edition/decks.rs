//! Reading decks and their cards.

use super::read::{MAX_AMOUNT, amount, check_id, name, read_entries};
use super::tree::Node;
use super::{Card, CardEffect, Deck, Destination, Edition, MAX_PILE, MAX_STEPS, Name};
use crate::Result;
use crate::nouns::{CardId, DeckId, Id};

pub(super) const EFFECTS: [&str; 8] =
    ["collect", "pay", "collect_each", "pay_each", "pay_per_object", "move", "go_to", "skip"];

/// A deck before the board is known, which `go_to` needs.
pub(super) struct DeckDraft<'a> {
    pub name: Name,
    node: &'a Node,
    cards: Vec<(&'a Node, CardDraft)>,
}

struct CardDraft {
    name: Name,
    effect: CardEffect,
    copies: usize,
}

pub(super) fn read_deck(node: &Node) -> Result<DeckDraft<'_>> {
    node.with_keys(&["cards", "en", "bg"])?;
    Ok(DeckDraft { name: name(node, &node.key)?, node, cards: read_entries(node.need("cards")?, read_card)? })
}

fn read_card(node: &Node) -> Result<CardDraft> {
    check_id(&node.key, node)?;
    node.with_keys(&[&EFFECTS[..], &["copies", "en", "bg"]].concat())?;
    let effects: Vec<&Node> = EFFECTS.iter().filter_map(|key| node.get(key)).collect();
    let given = match effects[..] {
        [one] => one,
        [] => return Err(node.error(format!("an effect is missing from {}: one of {}", node.key, EFFECTS.join(", ")))),
        [first, second, ..] => {
            return Err(
                second.error(format!("a card has exactly one effect, not `{}` and `{}`", first.key, second.key))
            );
        }
    };
    let effect = match given.key.as_str() {
        "collect" => CardEffect::Collect(amount(given)?),
        "pay" => CardEffect::Pay(amount(given)?),
        "collect_each" => CardEffect::CollectEach(amount(given)?),
        "pay_each" => CardEffect::PayEach(amount(given)?),
        "pay_per_object" => CardEffect::PayPerObject(amount(given)?),
        "move" => CardEffect::Move(given.integer(-MAX_STEPS..=MAX_STEPS)? as i32),
        "skip" => CardEffect::Skip(given.integer(0..=MAX_AMOUNT)? as u32),
        _ => given.string().map(|_| CardEffect::GoTo(Destination::Home))?,
    };
    let copies = node.optional("copies", |copies| copies.integer(0..=MAX_PILE as i64))?.unwrap_or(1);
    Ok(CardDraft { name: name(node, &node.key)?, effect, copies: copies as usize })
}

impl Edition {
    pub(super) fn add_deck(&mut self, draft: &DeckDraft) -> Result<()> {
        let size: usize = draft.cards.iter().map(|(_, card)| card.copies).sum();
        if !(1..=MAX_PILE).contains(&size) {
            return Err(draft
                .node
                .error(format!("a deck holds 1 to {MAX_PILE} cards, and {} has {size}", draft.name.id)));
        }
        let deck = DeckId::at(self.decks.len());
        let mut slots: Vec<CardId> = Vec::new();
        for (node, card) in draft.cards.iter().filter(|(_, card)| card.copies > 0) {
            if slots.iter().any(|&other| self[other].name.id.to_lowercase() == card.name.id.to_lowercase()) {
                return Err(node.error(format!("the id `{}` is already in use, in other letter case", card.name.id)));
            }
            let effect = match node.get("go_to") {
                Some(to) => {
                    CardEffect::GoTo(Self::destination(&self.board, to.string()?).map_err(|why| to.error(why))?)
                }
                None => card.effect,
            };
            slots.extend(std::iter::repeat_n(CardId::at(self.cards.len()), card.copies));
            self.cards.push(Card { name: card.name.clone(), deck, effect });
        }
        self.decks.push(Deck { name: draft.name.clone(), slots });
        Ok(())
    }
}
