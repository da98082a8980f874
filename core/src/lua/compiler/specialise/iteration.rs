//! `for … in`: over a list's items, over a table's keys in the library's order, or by a function.

use std::cmp::Ordering;

use super::builder::FALSE;
use super::control::Activation;
use super::value::{Constant, Deferral, GameList, Partial};
use super::{Attempt, Specialiser, steps};
use crate::internal::lua::compiler::front::Operator;
use crate::internal::lua::compiler::ir::{Op, Operand, Service};
use crate::internal::lua::compiler::memory::{CAPACITY, EXTENT};
use crate::internal::lua::load::analysis::LOOP_GUARD;

const NO_ORDER: &str = "the loop is over a table whose keys the compiler cannot put in order";

/// Whether `pairs` would give `key` where the order of constants puts it.
fn is_ordered(key: Constant) -> bool {
    use Constant::*;
    matches!(
        key,
        Number(_) | Text(_) | Boolean(_) | Player(_) | Object(_) | Square(_)
    )
}

fn in_order(a: &Constant, b: &Constant) -> Ordering {
    match (a.as_number(), b.as_number()) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        _ => a.cmp(b),
    }
}

impl<'a> Specialiser<'a> {
    /// The iterator, its state and its first key, from the call before a loop's head.
    pub(super) fn begin_iteration(
        &mut self,
        function: Partial<'a>,
        arguments: Vec<Partial<'a>>,
    ) -> Attempt<Vec<Partial<'a>>> {
        self.steps += steps::OF_THE_LOOP_GUARD;
        let given = match function {
            Partial::Known(Constant::Library(LOOP_GUARD)) => arguments,
            // The models have no loop guard.
            Partial::Known(Constant::Library("ipairs")) => {
                vec![self.defer(Deferral::Ipairs, &arguments)?]
            }
            Partial::Known(Constant::Library("pairs")) => {
                vec![self.defer(Deferral::Pairs, &arguments)?]
            }
            _ => return Err(self.give_up("this kind of loop is not compiled")),
        };
        let first = given.first().copied().unwrap_or(Partial::NIL);
        let start = Partial::Known(Constant::whole(0));
        let table = match first {
            Partial::Deferred(Deferral::Ipairs, list) => {
                return Ok(vec![Partial::Deferred(Deferral::Items, list), *list, start]);
            }
            Partial::Deferred(Deferral::Gmatch, list) => {
                return Ok(vec![
                    Partial::Deferred(Deferral::Matches, list),
                    *list,
                    start,
                ]);
            }
            Partial::Deferred(Deferral::Pairs, table) => *table,
            Partial::Closure(_) | Partial::Known(Constant::Function(..)) => {
                return self.exactly(3, given);
            }
            table => table,
        };
        let (source, keys) = self.keys_in_order(table)?;
        Ok(vec![
            Partial::Deferred(Deferral::Keys, self.arena.alloc(keys)),
            source,
            start,
        ])
    }

    /// The results of `ipairs` or `pairs`.
    pub(super) fn defer(
        &mut self,
        deferral: Deferral,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        let table = self.exactly(1, arguments.to_vec())?[0];
        let table = match deferral {
            Deferral::Ipairs => self.expect_table(table, Self::is_indexed_like_a_list)?,
            _ => self.expect_table(table, |this, table| {
                this.is_plain(table) || matches!(table, Constant::Variables(_))
            })?,
        };
        Ok(Partial::Deferred(deferral, self.arena.alloc(table)))
    }

    fn steps_of_key(&self, key: Constant) -> i64 {
        match key {
            Constant::Number(_) | Constant::Text(_) if self.subject.library > 1 => {
                steps::OF_A_PLAIN_KEY
            }
            _ => steps::OF_A_RANKED_KEY,
        }
    }

    /// A loop reads its table raw, and the loop's body may have given that table a metatable.
    fn index_raw(&mut self, table: Partial<'a>, key: Partial<'a>) -> Attempt<Partial<'a>> {
        if let Some(shape) = self.type_of(table).shape
            && self
                .assumptions
                .shape(shape)
                .field(Constant::MetatableKey)
                .is_some()
        {
            self.expect_table(table, |_, _| true)?;
        }
        self.index(table, key)
    }

    /// Where the loop is to read its values, and the list of its keys.
    fn keys_in_order(&mut self, table: Partial<'a>) -> Attempt<(Partial<'a>, Partial<'a>)> {
        let table = self.expect_table(table, |this, table| {
            this.is_plain(table) || matches!(table, Constant::Variables(_))
        })?;
        // The library loops over a copy of variables, as they are when the loop begins.
        let source = self.for_each_class(
            table,
            |table| matches!(table, Constant::Variables(_)),
            |this, table| {
                if this.is_variable(table) {
                    this.clone_table(table)
                } else {
                    Ok(table)
                }
            },
        )?;
        let keys = self.for_each_kind(table, |this, table| match table {
            Partial::Table(..) => this.keys_of_new_table(table),
            _ if this.may_hold_nil(table) => this.keys_of_new_table(source),
            _ => this.keys_of_constants(table),
        })?;
        Ok((source, keys))
    }

    fn keys_of_constants(&mut self, table: Partial<'a>) -> Attempt<Partial<'a>> {
        let (selector, tables) = self.convert_cases(table, NO_ORDER, Some)?;
        let mut lists = Vec::new();
        let mut steps = 0;
        for (at, table) in tables {
            let mut keys = self.keys_of(table);
            keys.sort_unstable_by(in_order);
            steps = steps.max(keys.iter().copied().map(|key| self.steps_of_key(key)).sum());
            let list = Constant::List(GameList::Hidden(self.arena.alloc_slice_copy(&keys)));
            lists.push((at, keys.into_iter().all(is_ordered).then_some(list)));
        }
        self.steps += steps;
        let (selector, lists) = self.convert_selection((selector, lists), NO_ORDER, |list| list)?;
        Ok(self.one_of(selector, lists))
    }

    fn keys_of_new_table(&mut self, table: Partial<'a>) -> Attempt<Partial<'a>> {
        let (address, shape) = self.expect_new_table(table)?;
        let list = self.new_table("keys")?;
        let mut keys = self.field_keys(shape);
        keys.sort_unstable_by(in_order);
        let before_items =
            keys.partition_point(|key| key.as_number().is_some_and(|number| number < 1.0));
        self.append_keys_present(list, table, &keys[..before_items])?;
        if self.assumptions.shape(shape).has_items() {
            self.steps += CAPACITY * self.steps_of_key(Constant::whole(1));
            let (list_address, list_shape) = self.expect_new_table(list)?;
            let number = self.type_of(Partial::Whole(FALSE));
            self.assumptions.widen_items(list_shape, number);
            self.serve(Service::ItemKeys, &[address, list_address], NO_ORDER)?;
        }
        self.append_keys_present(list, table, &keys[before_items..])?;
        Ok(list)
    }

    fn append_keys_present(
        &mut self,
        list: Partial<'a>,
        table: Partial<'a>,
        keys: &[Constant<'a>],
    ) -> Attempt<()> {
        for &key in keys {
            self.steps += self.steps_of_key(key);
            let value = self.index(table, Partial::Known(key))?;
            let is_nil = self.is_nil(value)?;
            self.either(is_nil, |this, is_nil| {
                if !is_nil {
                    this.require(is_ordered(key), NO_ORDER)?;
                    this.append(list, Partial::Known(key))?;
                }
                Ok(Partial::NIL)
            })?;
        }
        Ok(())
    }

    /// Takes the iterator's next step. Returns whether the loop is over, and else what it found.
    pub(super) fn iterate(
        &mut self,
        frame: &Activation<'a>,
        base: u8,
        variables: u8,
    ) -> Attempt<(Operand, Vec<Partial<'a>>)> {
        self.steps += steps::OF_A_TURN;
        let [iterator, state, last] = [0, 1, 2].map(|offset| self.register(frame, base + offset));
        let Partial::Deferred(_, list) = iterator else {
            let values = self.call_for(variables.into(), iterator, vec![state, last])?;
            return Ok((self.is_nil(values[0])?, values));
        };
        let place = self.arithmetic(Operator::Add, last, Partial::Known(Constant::whole(1)))?;
        // Most loops are over a list with no nil in it, whose extent alone says where it ends.
        if let Partial::Table(address, shape) = *list
            && let items = self.assumptions.shape(shape).items
            && items.kinds() > 0
            && !items.may_be_nil()
        {
            let index = self.integer(place)?;
            let extent = self.load(address, EXTENT);
            let item = self.emit(Op::Load, &[address, index]);
            return Ok((
                self.emit(Op::Less, &[extent, index]),
                vec![place, Partial::Word(item, items)],
            ));
        }
        let item = self.index_raw(*list, place)?;
        Ok((self.is_nil(item)?, vec![place, item]))
    }

    /// `found` is from [`Self::iterate`].
    pub(super) fn bind_loop_variables(
        &mut self,
        frame: &Activation<'a>,
        base: u8,
        variables: u8,
        mut found: Vec<Partial<'a>>,
    ) -> Attempt<()> {
        found[0] = self.without_nil(found[0]);
        self.set_register(frame, base + 2, found[0]);
        if let Partial::Deferred(deferral, _) = self.register(frame, base) {
            found[1] = self.without_nil(found[1]);
            if deferral == Deferral::Matches {
                found.remove(0);
            } else if deferral == Deferral::Keys {
                let value = self.index_raw(self.register(frame, base + 1), found[1])?;
                found = vec![
                    found[1],
                    self.expect_present(value, "a key is cleared before the loop comes to it")?,
                ];
            }
        }
        self.put_values(frame, base + 3, Some(variables), found)
    }
}
