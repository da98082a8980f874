//! What is under each key of a constant table: one that the script made while it loaded, or one of
//! the game's.

use std::mem::discriminant;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::builder::FALSE;
use super::value::{Constant, GameList, Partial, VariableGroup, VariableOwner};
use super::{Specialiser, steps};
use crate::internal::engine::{Scope, ValueKind, Variable, VariableKey, entries_at};
use crate::internal::lua::api::fields::{self, Field, Holding};
use crate::internal::lua::compiler::front::FrozenTable;
use crate::internal::lua::compiler::memory::MAX_TEXT_BYTES;
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::nouns::{Id, RuleId, Seat, numbered};
use crate::internal::words::Word;

#[derive(Clone, Copy)]
pub enum Content<'a> {
    Value(Constant<'a>),
    Fact(Fact),
    Variable {
        slot: usize,
        kind: ValueKind,
    },
    Held(Holding, Seat),
    /// A field of `step` or `args`, by its index among the inputs.
    Input(usize),
    /// The table lacks the key, and has this metatable.
    Inherited(Constant<'a>),
    /// Reading it is an error.
    Missing,
}

impl Content<'_> {
    /// Whether the same code reads both, given the right indices.
    pub fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::Fact(a), Self::Fact(b)) => discriminant(&a) == discriminant(&b),
            (Self::Variable { kind: a, .. }, Self::Variable { kind: b, .. }) => a == b,
            (Self::Held(a, _), Self::Held(b, _)) => a == b,
            (Self::Input(a), Self::Input(b)) => a == b,
            (Self::Inherited(a), Self::Inherited(b)) => a == b,
            _ => discriminant(&self) == discriminant(&other),
        }
    }
}

/// The member of an enum of words that `key` names.
fn named<W: Word>(key: Constant) -> Option<W> {
    let name = key.as_text()?;
    W::ALL.iter().copied().find(|word| word.word() == name)
}

impl<'a> Specialiser<'a> {
    pub(super) fn content(&mut self, table: Constant<'a>, key: Constant<'a>) -> Content<'a> {
        let ruleset = self.ruleset;
        let found = match table {
            _ if key == Constant::Opaque => None,
            Constant::Frozen(rule, index) => Some(self.frozen_content(rule, index, key)),
            Constant::Text(_) => {
                let methods = Constant::of(
                    self.at.rule,
                    &self.subject.images[self.at.rule.index()].string_methods,
                );
                Some(self.content(methods, key))
            }
            Constant::List(list) => {
                let place = key
                    .as_small()
                    .and_then(|place| usize::try_from(place - 1).ok());
                let item = place.and_then(|place| self.items_of(list).get(place).copied());
                Some(Content::Value(item.unwrap_or(Constant::Nil)))
            }
            Constant::Game => self.member(key, Constant::GameMethod, fields::of_game),
            Constant::Player(seat) => self.member(key, Constant::PlayerMethod, |field| {
                fields::of_player(ruleset, seat, field)
            }),
            Constant::Object(id) => self.member(key, Constant::ObjectMethod, |field| {
                fields::of_object(ruleset, id, field)
            }),
            Constant::Square(square) => {
                named(key).map(|field| self.field(fields::of_square(ruleset, square, field)))
            }
            Constant::Card(card) => {
                named(key).map(|field| self.field(fields::of_card(ruleset, card, field)))
            }
            Constant::Step | Constant::Arguments => {
                let is_named = |&(name, _): &(&str, Partial)| Some(name) == key.as_text();
                self.inputs.iter().position(is_named).map(Content::Input)
            }
            Constant::Params(owner) => key
                .as_text()
                .and_then(|name| self.parameter(owner.rule, name)),
            Constant::RuleView(owner) => match key.as_text() {
                Some("vars") => Some(Content::Value(self.variables_of(owner))),
                Some("params") => Some(Content::Value(Constant::Params(owner))),
                _ => None,
            },
            Constant::Secrets(holder) => {
                let die = key
                    .as_text()
                    .and_then(|name| self.own_names().die(name, true).ok());
                die.map(|die| Content::Fact(Fact::Secret(die, holder)))
            }
            Constant::Variables(group) => self.variable(group, key),
            _ => None,
        };
        found.unwrap_or(Content::Missing)
    }

    fn member<M: Word, F: Word>(
        &mut self,
        key: Constant<'a>,
        method: impl Fn(M) -> Constant<'a>,
        field: impl Fn(F) -> Field<'a>,
    ) -> Option<Content<'a>> {
        match named(key) {
            Some(name) => Some(self.field(field(name))),
            None => named(key).map(|name| Content::Value(method(name))),
        }
    }

    fn field(&self, field: Field<'a>) -> Content<'a> {
        let own = |scope, holder: usize| VariableOwner {
            rule: self.at.rule,
            scope,
            holder: holder as u8,
            is_view: false,
        };
        Content::Value(match field {
            Field::Nil => Constant::Nil,
            Field::Number(number) => Constant::whole(number),
            Field::Text(text) => Constant::Text(text),
            Field::Square(square) => Constant::Square(square),
            Field::Object(id) => Constant::Object(id),
            Field::Players => Constant::List(GameList::Players),
            Field::Objects => Constant::List(GameList::Objects),
            Field::Peers(id) => Constant::List(GameList::Peers(id)),
            Field::Costs(id) => Constant::List(GameList::Costs(id)),
            Field::Params => Constant::Params(own(Scope::Game, 0)),
            Field::Vars(scope, holder) => self.variables_of(own(scope, holder)),
            Field::Secrets(seat) => Constant::Secrets(seat),
            Field::Changing(fact) => return Content::Fact(fact),
            Field::Held(holding, seat) => return Content::Held(holding, seat),
        })
    }

    fn parameter(&self, rule: RuleId, name: &str) -> Option<Content<'a>> {
        Some(Content::Value(
            match self.ruleset[rule].params.get(name)? {
                &Json::Bool(flag) => Constant::Boolean(flag),
                Json::String(text) if text.len() > MAX_TEXT_BYTES => Constant::Opaque,
                Json::String(text) => Constant::Text(text),
                number => Constant::number(number.as_f64()?),
            },
        ))
    }

    pub(super) fn items_of(&self, list: GameList<'a>) -> Vec<Constant<'a>> {
        let edition = &self.ruleset.edition;
        match list {
            GameList::Players => self.ruleset.seats().map(Constant::Player).collect(),
            GameList::Objects => edition
                .objects()
                .map(|(id, _)| Constant::Object(id))
                .collect(),
            GameList::Peers(id) => fields::peers(edition, id)
                .iter()
                .map(Constant::Object)
                .collect(),
            GameList::Costs(id) => edition[id]
                .levels
                .iter()
                .map(|level| Constant::whole(level.cost.0))
                .collect(),
            GameList::Hidden(items) => items.to_vec(),
        }
    }

    // Tables that the script made.

    pub(super) fn frozen(&self, rule: RuleId, index: u32) -> &'a FrozenTable {
        &self.subject.images[rule.index()].tables[index as usize]
    }

    pub(super) fn frozen_entries(
        &mut self,
        rule: RuleId,
        index: u32,
    ) -> &FxHashMap<Constant<'a>, Constant<'a>> {
        let entries = &self.frozen(rule, index).entries;
        self.frozen_tables.entry((rule, index)).or_insert_with(|| {
            self.work += entries.len();
            let entry = |(key, value): &'a (_, _)| {
                (Constant::of(rule, key).as_key(), Constant::of(rule, value))
            };
            entries.iter().map(entry).collect()
        })
    }

    fn frozen_content(&mut self, rule: RuleId, index: u32, key: Constant<'a>) -> Content<'a> {
        let value = self.frozen_entries(rule, index).get(&key.as_key()).copied();
        match (value, &self.frozen(rule, index).metatable) {
            (None, Some(metatable)) => Content::Inherited(Constant::of(rule, metatable)),
            _ => Content::Value(value.unwrap_or(Constant::Nil)),
        }
    }

    // Variables.

    fn variables_of(&self, owner: VariableOwner) -> Constant<'a> {
        let all = &self.ruleset.variables;
        let is_owned =
            |variable: &Variable| variable.rule == owner.rule && variable.scope == owner.scope;
        // A rule's variables of one scope are declared together.
        let start = all.iter().position(is_owned).unwrap_or(0);
        let end = start
            + all[start..]
                .iter()
                .take_while(|variable| is_owned(variable))
                .count();
        Constant::Variables(VariableGroup {
            owner,
            start: start as u16,
            end: end as u16,
            depth: 0,
        })
    }

    /// Each key of a table of variables, with what is under it.
    pub(super) fn members_of(&self, group: VariableGroup) -> Vec<(Constant<'a>, Content<'a>)> {
        let depth = usize::from(group.depth);
        let mut members = Vec::new();
        let mut start = group.start;
        for entry in entries_at(&self.ruleset.variables[group.range()], depth) {
            let end = start + entry.len() as u16;
            let key = match &entry[0].path[depth] {
                VariableKey::Name(name) => Constant::Text(name),
                &VariableKey::Place(place) => Constant::whole(place as i64),
                &VariableKey::Player { seat, .. } => Constant::Player(seat),
            };
            let content = match entry {
                [variable] if variable.path.len() == depth + 1 => Content::Variable {
                    slot: variable.slot + usize::from(group.owner.holder),
                    kind: variable.kind,
                },
                _ => Content::Value(Constant::Variables(VariableGroup {
                    start,
                    end,
                    depth: group.depth + 1,
                    ..group
                })),
            };
            members.push((key, content));
            start = end;
        }
        members
    }

    /// The other key for a player's entry in a variable.
    pub(super) fn colour_of(&self, key: Constant<'a>) -> Option<Constant<'a>> {
        match key {
            Constant::Player(seat) => Some(Constant::Text(&self.ruleset.edition[seat].id)),
            _ => None,
        }
    }

    fn variable(&mut self, group: VariableGroup, key: Constant<'a>) -> Option<Content<'a>> {
        let members = self.members_of(group);
        self.work += members.len() / 4;
        let member = members
            .iter()
            .find(|&&(own, _)| own == key || self.colour_of(own) == Some(key));
        // As in any list, there is nil past the end.
        let is_past_end = self.is_variable_list(group) && key.as_small().is_some();
        member
            .map(|&(_, content)| content)
            .or(is_past_end.then_some(Content::Value(Constant::Nil)))
    }

    pub(super) fn is_variable_list(&self, group: VariableGroup) -> bool {
        let first = self.ruleset.variables[group.range()].first();
        first.is_some_and(|variable| {
            matches!(
                variable.path[usize::from(group.depth)],
                VariableKey::Place(_)
            )
        })
    }

    /// Whether `table` is sure to be `vars` or a table in it.
    pub(super) fn is_variable(&mut self, table: Partial<'a>) -> bool {
        let cases = self.enumerate(table);
        cases.is_some_and(|(_, cases)| {
            cases
                .iter()
                .all(|case| matches!(case.1, Constant::Variables(_)))
        })
    }

    /// The library copies a table of variables before it does anything with it.
    pub(super) fn count_steps_of_copying(&mut self, table: Partial<'a>) {
        let size = |&constant: &Constant| match constant {
            Constant::Variables(group) => group.range().len(),
            _ => 0,
        };
        let largest = self
            .type_of(table)
            .constants
            .iter()
            .map(size)
            .max()
            .unwrap_or(0);
        self.steps += steps::OF_A_VARIABLE * largest as i64;
    }

    /// Whether `table` may be variables of which one can be nil.
    pub(super) fn may_hold_nil(&mut self, table: Partial<'a>) -> bool {
        let may_be_nil = |(_, content)| {
            matches!(
                content,
                Content::Variable {
                    kind: ValueKind::Player | ValueKind::Object,
                    ..
                }
            )
        };
        let (_, cases) = self.enumerate(table).unwrap_or((FALSE, Vec::new()));
        cases.iter().any(|case| matches!(case.1, Constant::Variables(group) if self.members_of(group).into_iter().any(may_be_nil)))
    }

    // Any constant table.

    /// Whether it is a table with no metatable.
    pub(super) fn is_plain(&self, table: Constant<'a>) -> bool {
        match table {
            Constant::Frozen(rule, index) => self.frozen(rule, index).metatable.is_none(),
            _ => matches!(table, Constant::List(_)),
        }
    }

    /// Whether the library's functions for lists see its items as indexing does. Version 1 of the
    /// library takes a list in `vars` for an empty table.
    pub(super) fn is_indexed_like_a_list(&self, table: Constant<'a>) -> bool {
        match table {
            Constant::Variables(group) => self.subject.library > 1 && self.is_variable_list(group),
            _ => self.is_plain(table),
        }
    }

    /// The entries of all the script's tables that `table` may be, which is the work of going through them.
    pub(super) fn size_of_constants(&mut self, table: Partial<'a>) -> usize {
        let constants = self.type_of(table).constants;
        let size = |&constant: &Constant| match constant {
            Constant::Frozen(rule, index) => self.frozen(rule, index).entries.len(),
            _ => 0,
        };
        constants.iter().map(size).sum()
    }

    /// Whether the whole numbers from 1 among its keys are other than 1 to its length.
    pub(super) fn has_gaps(&self, table: Constant<'a>) -> bool {
        let Constant::Frozen(rule, index) = table else {
            return false;
        };
        let FrozenTable {
            entries, length, ..
        } = self.frozen(rule, index);
        let places = entries
            .iter()
            .filter_map(|(key, _)| Constant::of(rule, key).as_small())
            .filter(|&place| place >= 1);
        places.clone().count() != *length || places.max().unwrap_or(0) != *length as i64
    }

    /// The keys of a plain table, of variables or of parameters, in no order.
    pub(super) fn keys_of(&mut self, table: Constant<'a>) -> Vec<Constant<'a>> {
        let keys: Vec<_> = match table {
            Constant::Frozen(rule, index) => self
                .frozen(rule, index)
                .entries
                .iter()
                .map(|(key, _)| Constant::of(rule, key))
                .collect(),
            Constant::List(list) => (1..=self.items_of(list).len() as i64)
                .map(Constant::whole)
                .collect(),
            Constant::Variables(group) => self
                .members_of(group)
                .into_iter()
                .map(|(key, _)| key)
                .collect(),
            Constant::Params(owner) => self.ruleset[owner.rule]
                .params
                .keys()
                .map(|name| Constant::Text(name))
                .collect(),
            _ => Vec::new(),
        };
        self.work += keys.len();
        keys
    }

    /// What `#` gives, where the compiler knows it.
    pub(super) fn length_of_constant(&self, constant: Constant<'a>) -> Option<usize> {
        match constant {
            Constant::Text(text) => Some(text.len()),
            Constant::Frozen(rule, index) => Some(self.frozen(rule, index).length),
            Constant::List(list) => Some(self.items_of(list).len()),
            Constant::Variables(group) if self.is_variable_list(group) => {
                Some(self.members_of(group).len())
            }
            _ => None,
        }
    }

    pub(super) fn all_cards(&self) -> impl Iterator<Item = Constant<'a>> + use<'a> {
        numbered(&self.ruleset.edition.cards).map(|(card, _)| Constant::Card(card))
    }
}
