//! Reading decks and their cards.

use super::tree::{MAX_AMOUNT, Node};
use super::{Card, CardEffect, CardManner, Deck, Destination, Edition, EffectKey, MAX_STEPS, Name};
use crate::internal::document::Document;
use crate::internal::nouns::{CardId, DeckId, Euro, Id};
use crate::internal::words::Word;
use crate::{ErrorKind, Result, phrase};

const MAX_PILE: usize = 16;
const NO_EFFECT: CardEffect = CardEffect::Collect(Euro::ZERO);

/// A deck before the board is known, which `go_to` needs.
pub(super) struct DeckDraft<'a> {
    pub name: Name,
    node: &'a Node,
    cards: Vec<(&'a Node, CardDraft)>,
}

struct CardDraft {
    name: Name,
    effect: CardEffect,
    manner: CardManner,
    copies: usize,
}

pub(super) fn read_deck(node: &Node) -> Result<DeckDraft<'_>> {
    node.check_keys(&["cards", "en", "bg"])?;
    Ok(DeckDraft {
        name: node.name(&node.key)?,
        node,
        cards: node.need("cards")?.read_each(read_card)?,
    })
}

fn read_card(node: &Node) -> Result<CardDraft> {
    node.check_word(phrase!("an id"), &node.key)?;
    node.check_keys(&Vec::from_iter(
        EffectKey::words().chain(["copies", "en", "bg"]),
    ))?;
    let mut effects = EffectKey::ALL
        .iter()
        .filter_map(|&key| Some((key, node.get(key.word())?)));
    let copies = node
        .optional("copies", |copies| copies.integer(0..=MAX_PILE as i64))?
        .unwrap_or(1) as usize;
    let Some((key, given)) = effects.next() else {
        if node.get("en").or(node.get("bg")).is_some() {
            return Ok(CardDraft {
                name: node.name(&node.key)?,
                effect: NO_EFFECT,
                manner: CardManner::Text,
                copies,
            });
        }
        let keys = Vec::from_iter(EffectKey::words()).join(", ");
        return Err(node.error(ErrorKind::Missing(phrase!(
            "an effect is missing from {}: one of {}",
            &node.key,
            keys
        ))));
    };
    if let Some((_, second)) = effects.next() {
        return Err(second.error(phrase!(
            "a card has exactly one effect, not `{}` and `{}`",
            &given.key,
            &second.key
        )));
    }
    let effect = match key {
        EffectKey::Collect => CardEffect::Collect(given.amount()?),
        EffectKey::Pay => CardEffect::Pay(given.amount()?),
        EffectKey::CollectEach => CardEffect::CollectEach(given.amount()?),
        EffectKey::PayEach => CardEffect::PayEach(given.amount()?),
        EffectKey::PayPerObject => CardEffect::PayPerObject(given.amount()?),
        EffectKey::Move => CardEffect::Move(given.integer(-MAX_STEPS..=MAX_STEPS)? as i32),
        EffectKey::Skip => CardEffect::Skip(given.integer(0..=MAX_AMOUNT)? as u32),
        EffectKey::Keep if given.boolean()? => NO_EFFECT,
        EffectKey::Keep => return Err(given.must_be("true")),
        EffectKey::GoTo | EffectKey::AdvanceTo => given
            .string()
            .map(|_| CardEffect::GoTo(Destination::Home))?,
    };
    Ok(CardDraft {
        name: node.name(&node.key)?,
        effect,
        manner: match key {
            EffectKey::Keep => CardManner::Kept,
            EffectKey::AdvanceTo => CardManner::Advance,
            _ => CardManner::Usual,
        },
        copies,
    })
}

impl Edition {
    pub(super) fn add_deck(&mut self, draft: &DeckDraft) -> Result<()> {
        let size: usize = draft.cards.iter().map(|(_, card)| card.copies).sum();
        if !(1..=MAX_PILE).contains(&size) {
            let why = phrase!(
                "a deck holds 1 to {} cards, and {} has {}",
                MAX_PILE,
                &draft.name.id,
                size
            );
            return Err(draft.node.error(why));
        }
        let deck = DeckId::at(self.decks.len());
        let mut slots: Vec<CardId> = Vec::new();
        let cards = Vec::from_iter(draft.cards.iter().filter(|(_, card)| card.copies > 0));
        if cards
            .iter()
            .all(|(_, card)| card.manner == CardManner::Kept)
        {
            let why = phrase!(
                "{} needs a card that is not kept, or its pile could run out",
                &draft.name.id
            );
            return Err(draft.node.error(why));
        }
        for (index, (node, card)) in cards.iter().enumerate() {
            if let Some((twin, _)) = cards[..index]
                .iter()
                .find(|(other, _)| other.key.to_lowercase() == node.key.to_lowercase())
            {
                let blamed = node.or_later(twin);
                return Err(blamed.error(phrase!(
                    "the id `{}` is already in use, in other letter case",
                    &blamed.key
                )));
            }
            let destination = node
                .get(EffectKey::GoTo.word())
                .or(node.get(EffectKey::AdvanceTo.word()));
            let effect = match destination {
                Some(to) => CardEffect::GoTo(
                    self.card_destination(to.string()?)
                        .map_err(|why| to.error(why))?,
                ),
                None => card.effect,
            };
            slots.extend(std::iter::repeat_n(
                CardId::at(self.cards.len()),
                card.copies,
            ));
            self.manners.push(card.manner);
            self.cards.push(Card {
                name: card.name.clone(),
                deck,
                effect,
            });
        }
        self.decks.push(Deck {
            name: draft.name.clone(),
            slots,
        });
        Ok(())
    }
}
