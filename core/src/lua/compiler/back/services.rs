//! What compiled code asks Rust to do. `ir.rs` says what each service's operands are.

use std::iter::repeat_n;

use arrayvec::ArrayVec;

use super::frame::CallFrame;
use crate::internal::edition::Destination;
use crate::internal::engine::{Effect, MAX_WAITING, Question};
use crate::internal::lua::api::cards::card_meant;
use crate::internal::lua::api::own_names::OwnNames;
use crate::internal::lua::api::questions::complete_ask;
use crate::internal::lua::compiler::ir::{EffectKind, FAILED, Op, Service};
use crate::internal::lua::compiler::memory::{
    CAPACITY, EXTENT, FIRST_FIELD, FREE, HOLES, MEMORY_WORDS, NIL_WORD, SHAPE, TABLE_WORDS,
    word_of_number,
};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::nouns::{CardId, Euro, Id, Party, RuleId, Seat, Set, ones};

fn id<I: Id>(index: i64) -> I {
    I::at(index as usize)
}

fn optional_id<I: Id>(index: i64) -> Option<I> {
    (index >= 0).then(|| id(index))
}

impl CallFrame<'_, '_> {
    /// The two services that nearly every rule asks for are kept apart from the rest, which would
    /// burden them with a large stack frame.
    #[inline(always)]
    pub fn serve(&mut self, service: Service, operands: &[i64]) -> i64 {
        match (service, operands) {
            (Service::Fact, &[index]) => self.fact(self.program.facts[index as usize]),
            (Service::ListOfBits, &[.., bits]) => {
                self.new_list(operands, ones(bits as u64)).unwrap_or(FAILED)
            }
            _ => self.serve_seldom(service, operands),
        }
    }

    #[inline(never)]
    fn serve_seldom(&mut self, service: Service, operands: &[i64]) -> i64 {
        let result = match (service, operands) {
            (Service::Power, _) => Op::Serve(service).evaluate(|index| operands[index]),
            (Service::ListOfHand(rule), &[.., seat]) => self.list_of_hand(operands, rule, id(seat)),
            (Service::ListOfKept, &[.., seat]) => self.list_of_kept(operands, id(seat)),
            (Service::CardMeant(rule), &[seat, card]) => self.card_meant(rule, id(seat), id(card)),
            (Service::SetItem, &[table, place, word]) => self.set_item(table, place, word),
            (Service::CopyItems, &[from, to]) => self.copy_items(from, to),
            (Service::ItemKeys, &[table, list]) => self.item_keys(table, list),
            (Service::Join, _) => self.join(operands),
            (Service::FindText, &[text, words, count]) => {
                let is_it = |&index: &i64| {
                    self.is_same_text(text, self.program.data[(words + index) as usize])
                };
                Some((0..count).find(is_it).unwrap_or(count))
            }
            (Service::OrderOfTexts, &[a, b]) => self.order_of_texts(a, b),
            (Service::SameText, &[a, b]) => Some(self.is_same_text(a, b).into()),
            (Service::Library { gives_text }, &[name, ref words @ ..]) => {
                self.call_library(gives_text, name, words)
            }
            (Service::Say, &[to, word]) => self.say(to, word),
            (Service::Queue(kind), _) => self.queue(kind, operands),
            _ => None,
        };
        result.unwrap_or(FAILED)
    }

    #[inline(never)]
    fn fact(&self, fact: Fact) -> i64 {
        if let Some(holder) = fact.hidden_holder() {
            self.note_look_at(holder);
        }
        fact.value(self.request.ruleset, self.view())
    }

    fn note_look_at(&self, holder: Seat) {
        if self.request.position.step().seat() != Some(holder) {
            self.request.has_peeked.set(true);
        }
    }

    /// Makes a list of the words at `indices` in the table that `operands` name.
    #[inline(always)]
    fn new_list(&self, operands: &[i64], indices: impl Iterator<Item = usize>) -> Option<i64> {
        let &[shape, fields, words, _] = operands else {
            return None;
        };
        let memory = self.memory;
        let address = memory.get(FREE) + fields - FIRST_FIELD - 1;
        if address + CAPACITY + 1 >= MEMORY_WORDS as i64 {
            return None;
        }
        memory.set(FREE, address + CAPACITY + 1);
        for field in 0..fields {
            memory.set(address + FIRST_FIELD - field, NIL_WORD);
        }
        let mut length = 0;
        for index in indices {
            if length == CAPACITY {
                return None;
            }
            length += 1;
            memory.set(
                address + length,
                self.program.data[(words + index as i64) as usize],
            );
        }
        memory.set(address + SHAPE, shape);
        memory.set(address + HOLES, 0);
        memory.set(address + EXTENT, length);
        Some(TABLE_WORDS + address)
    }

    /// It is nil if the cards were taken out of the state.
    fn list_of_hand(&self, operands: &[i64], rule: RuleId, seat: Seat) -> Option<i64> {
        self.note_look_at(seat);
        let ruleset = self.request.ruleset;
        let decks = OwnNames {
            ruleset,
            rule: Some(rule),
        }
        .decks()
        .map(|deck| &ruleset[deck]);
        let mut cards = ArrayVec::<u8, { CAPACITY as usize }>::new();
        for deck in decks {
            let Some(hand) = self.view().hand(deck, seat, Some(seat)) else {
                return Some(NIL_WORD);
            };
            for kind in hand.cards() {
                cards.try_push(deck.card(kind).index() as u8).ok()?;
            }
        }
        self.new_list(operands, cards.iter().map(|&card| card.into()))
    }

    fn list_of_kept(&self, operands: &[i64], seat: Seat) -> Option<i64> {
        let edition = &self.request.ruleset.edition;
        let position = self.request.position;
        let copies =
            |card: CardId| repeat_n(card.index(), position.copies_kept(edition, seat, card));
        self.new_list(operands, edition.keepable_cards().flat_map(copies))
    }

    fn card_meant(&self, rule: RuleId, seat: Seat, card: CardId) -> Option<i64> {
        let ruleset = self.request.ruleset;
        let names = OwnNames {
            ruleset,
            rule: Some(rule),
        };
        let namesakes = names.namesakes(ruleset.card_id(card)).ok()?;
        let meant = card_meant(ruleset, &namesakes, seat, &self.outbox().effects, |fact| {
            Ok(self.fact(fact))
        });
        Some(meant.ok()?.index() as i64)
    }

    /// The extent is always the key of an item that is not nil, or 0.
    fn set_item(&self, table: i64, place: i64, word: i64) -> Option<i64> {
        if !(1..=CAPACITY).contains(&place) {
            return None;
        }
        let memory = self.memory;
        let mut extent = memory.get(table + EXTENT);
        let mut holes = memory.get(table + HOLES);
        while extent < place {
            extent += 1;
            holes += 1;
            memory.set(table + extent, NIL_WORD);
        }
        holes += i64::from(word == NIL_WORD) - i64::from(memory.get(table + place) == NIL_WORD);
        memory.set(table + place, word);
        while extent > 0 && memory.get(table + extent) == NIL_WORD {
            extent -= 1;
            holes -= 1;
        }
        memory.set(table + EXTENT, extent);
        memory.set(table + HOLES, holes);
        Some(0)
    }

    fn copy_items(&self, from: i64, to: i64) -> Option<i64> {
        for offset in HOLES..=self.memory.get(from + EXTENT) {
            self.memory.set(to + offset, self.memory.get(from + offset));
        }
        Some(0)
    }

    fn item_keys(&self, table: i64, list: i64) -> Option<i64> {
        for place in 1..=self.memory.get(table + EXTENT) {
            if self.memory.get(table + place) != NIL_WORD {
                self.set_item(
                    list,
                    self.memory.get(list + EXTENT) + 1,
                    word_of_number(place as f64),
                )?;
            }
        }
        Some(0)
    }

    fn queue(&mut self, kind: EffectKind, operands: &[i64]) -> Option<i64> {
        if self.effects == MAX_WAITING {
            return None;
        }
        let effect = self.effect(kind, operands)?;
        self.outbox().effects.push(effect);
        self.effects += 1;
        Some(0)
    }

    fn effect(&self, kind: EffectKind, operands: &[i64]) -> Option<Effect> {
        use EffectKind::*;
        Some(match (kind, operands) {
            (Collect, &[seat, sum]) => Effect::Collect(id(seat), Euro(sum)),
            (Pay, &[seat, sum, creditor]) => Effect::Pay(
                id(seat),
                Euro(sum),
                optional_id::<Seat>(creditor).map_or(Party::Bank, Party::from),
            ),
            (Move, &[seat, steps]) => Effect::Move(id(seat), steps),
            (GoTo, &[seat, 0]) => Effect::GoTo(id(seat), Destination::Home),
            (GoTo, &[seat, squares]) => {
                Effect::GoTo(id(seat), Destination::Next(Set::of_bits(squares as u64)))
            }
            (Draw, &[seat, deck]) => Effect::Draw(id(seat), id(deck)),
            (Skip, &[seat, turns]) => Effect::Skip(id(seat), turns as u32),
            (ExtraTurn, &[seat]) => Effect::ExtraTurn(id(seat)),
            (Take, &[seat, object]) => Effect::Take(id(seat), id(object)),
            (Release, &[object]) => Effect::Release(id(object)),
            (SetLevel, &[object, level]) => Effect::SetLevel(id(object), level as u8),
            (Ask | AskAll, &[seat, choice, options, object, amount, min, max]) => {
                let question = Question {
                    seat: id(seat),
                    choice: id(choice),
                    options: Set::of_bits(options as u64),
                    object: optional_id(object),
                    amount: (amount >= 0).then_some(Euro(amount)),
                };
                let ask = complete_ask(self.request.ruleset, question, min, max).ok()?;
                if kind == Ask {
                    Effect::Ask(ask)
                } else {
                    Effect::AskAll(ask)
                }
            }
            (Reveal, &[seat, die]) => Effect::Reveal(id(seat), id(die)),
            (Roll, &[seat, die]) => Effect::Roll(id(seat), id(die)),
            (RollCommon, &[die]) => Effect::RollCommon(id(die)),
            (DrawToHand, &[seat, deck]) => Effect::DrawToHand(id(seat), id(deck)),
            (Discard, &[seat, card]) => Effect::Discard(id(seat), id(card)),
            (Give, &[seat, card, to]) => Effect::Give(id(seat), id(card), id(to)),
            (AskToUse, &[seat, action]) => Effect::AskToUse(id(seat), id(action)),
            (Finish, &[winners]) => Effect::Finish(Set::of_bits(winners as u64)),
            _ => return None,
        })
    }
}
