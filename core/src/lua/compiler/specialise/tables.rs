//! Tables that a call makes. Each lies in working memory, as `memory.rs` lays it out.

use super::assumptions::TableShape;
use super::builder::FALSE;
use super::value::{Constant, Deferral, Partial, TypeSet};
use super::{Attempt, Specialiser, steps};
use crate::internal::lua::compiler::front::SPECIAL_METAMETHODS;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Op, Service};
use crate::internal::lua::compiler::memory::{
    CAPACITY, EXTENT, FIRST_FIELD, FREE, HOLES, MEMORY_WORDS, NIL_WORD, SHAPE, TABLE_WORDS,
};

pub const NO_ROOM: &str = "the call makes too many tables";
const TOO_LONG: &str =
    "a list has more than 128 items, or a changing number for a key that is not from 0 to 128";
const HAS_GAPS: &str = "the length is taken of a list with a nil in it";
const NOT_PLAIN: &str = "a plain table is needed, and this is something else";
const ODD_KEY: &str = "the key is nil, or a string or a table that the call has made";

fn is_number(key: Constant) -> bool {
    key.as_number().is_some()
}

/// Any other key is a field. So may be 0, and a number that is known to be far from the items.
fn is_key_of_item(key: Constant) -> bool {
    let is_far = |number: f64| number < 1.0 || number > (CAPACITY + 1) as f64;
    key.as_number().is_some_and(|number| !is_far(number))
}

impl<'a> Specialiser<'a> {
    /// `purpose` tells apart the tables that one instruction makes.
    pub(super) fn new_table(&mut self, purpose: &str) -> Attempt<Partial<'a>> {
        let shape = self.assumptions.shape_at(self.site(purpose));
        self.allocate(shape)
    }

    fn allocate(&mut self, shape: usize) -> Attempt<Partial<'a>> {
        let layout = self.assumptions.shape(shape);
        let below = layout.fields.len() as i64 - FIRST_FIELD - 1;
        let size = below + 1 + if layout.has_items() { CAPACITY } else { 0 };
        let start = self.load(Immediate(FREE), 0);
        let end = self.emit(Op::Add, &[start, Immediate(size)]);
        let has_room = self.emit(Op::Below, &[end, Immediate(MEMORY_WORDS as i64)]);
        self.guard(has_room, NO_ROOM)?;
        self.store(Immediate(FREE), 0, end);

        let address = self.emit(Op::Add, &[start, Immediate(TABLE_WORDS + below)]);
        for offset in -below..=EXTENT {
            let first_value = if offset == SHAPE {
                self.assumptions.root(shape) as i64
            } else {
                NIL_WORD
            };
            self.store(address, offset, Immediate(first_value));
        }
        Ok(Partial::Table(address, shape))
    }

    /// A list that a service makes from `items`, each with the index by which the service knows it.
    pub(super) fn new_list(
        &mut self,
        service: Service,
        items: &[(i64, Constant<'a>)],
        picker: Operand,
    ) -> Attempt<(Operand, usize)> {
        let shape = self
            .assumptions
            .shape_at(self.site((service, items.first())));
        let types = self.type_of(Partial::OneOf(FALSE, self.arena.alloc_slice_copy(items)));
        self.assumptions.widen_items(shape, types);
        let words = Vec::from_iter(
            items
                .iter()
                .map(|&(at, item)| (at, self.word_of_constant(item))),
        );
        let words = self.table_of(&words);
        let fields = self.assumptions.shape(shape).fields.len();
        let root = self.assumptions.root(shape);
        let operands = [
            Immediate(root as i64),
            Immediate(fields as i64),
            words,
            picker,
        ];
        Ok((self.serve(service, &operands, NO_ROOM)?, shape))
    }

    /// The list of those `items` whose bits are set.
    pub(super) fn list_of_bits(
        &mut self,
        items: impl Iterator<Item = Constant<'a>>,
        bits: Operand,
    ) -> Attempt<Partial<'a>> {
        let (address, shape) =
            self.new_list(Service::ListOfBits, &Vec::from_iter((0..).zip(items)), bits)?;
        Ok(Partial::Table(address, shape))
    }

    pub(super) fn expect_new_table(&mut self, table: Partial<'a>) -> Attempt<(Operand, usize)> {
        const WHY: &str = "a table that the call has made is needed, and this is something else";
        match self.expect_kind(table, WHY, |kind| matches!(kind, Partial::Table(..)))? {
            Partial::Table(address, shape) => Ok((address, shape)),
            _ => Err(self.give_up(WHY)),
        }
    }

    /// Luau's sort notices some changes to its list and not others, so compiled code allows none.
    fn expect_changeable(&mut self, table: Partial<'a>) -> Attempt<(Operand, usize)> {
        let (address, shape) = self.expect_new_table(table)?;
        let root = |shape| self.assumptions.root(shape);
        let is_being_sorted = self.at.sorted_shape.map(root) == Some(root(shape));
        self.require(!is_being_sorted, "a list is changed while it is sorted")?;
        Ok((address, shape))
    }

    /// Gives up unless `value` is a constant table that `accepts` takes, or a table of the call's
    /// own with no metatable.
    pub(super) fn expect_table(
        &mut self,
        value: Partial<'a>,
        accepts: impl Fn(&Self, Constant<'a>) -> bool,
    ) -> Attempt<Partial<'a>> {
        self.for_each_kind(value, |this, kind| {
            if let Partial::Table(address, shape) = kind {
                let metatable =
                    this.read_fields(address, shape, Partial::Known(Constant::MetatableKey))?;
                let is_plain = this.is_nil(metatable)?;
                this.guard(is_plain, NOT_PLAIN)?;
                return Ok(kind);
            }
            let (selector, cases) = this.convert_cases(kind, NOT_PLAIN, Some)?;
            let judged = cases
                .into_iter()
                .map(|(at, table)| (at, accepts(this, table).then_some(table)));
            let (selector, tables) =
                this.convert_selection((selector, judged.collect()), NOT_PLAIN, |table| table)?;
            Ok(this.one_of(selector, tables))
        })
    }

    /// Gives up if a table has a key that is not `allowed`. The numbers among those count up from 1.
    pub(super) fn expect_only_keys(
        &mut self,
        table: Partial<'a>,
        allowed: &[Constant<'a>],
    ) -> Attempt<()> {
        const WHY: &str = "the table has a key that it should not";
        self.for_each_kind(table, |this, table| {
            let Partial::Table(address, shape) = table else {
                let (selector, cases) = this.convert_cases(table, WHY, Some)?;
                let fit = cases.into_iter().map(|(at, table)| {
                    (
                        at,
                        this.keys_of(table).iter().all(|key| allowed.contains(key)),
                    )
                });
                let fit = Vec::from_iter(fit);
                let fits = this.test_cases(selector, &fit, |fits| fits);
                return this.guard(fits, WHY).map(|()| Partial::NIL);
            };
            if this.assumptions.shape(shape).has_items() {
                let most = allowed.iter().filter(|&&key| is_number(key)).count() as i64;
                let extent = this.load(address, EXTENT);
                let fits = this.emit(Op::Less, &[extent, Immediate(most + 1)]);
                this.guard(fits, WHY)?;
            }
            for key in this
                .field_keys(shape)
                .into_iter()
                .filter(|key| !allowed.contains(key))
            {
                let value = this.read_fields(address, shape, Partial::Known(key))?;
                let is_absent = this.is_nil(value)?;
                this.guard(is_absent, WHY)?;
            }
            Ok(Partial::NIL)
        })?;
        Ok(())
    }

    pub(super) fn field_keys(&self, shape: usize) -> Vec<Constant<'a>> {
        let keys = self
            .assumptions
            .shape(shape)
            .fields
            .iter()
            .map(|&(key, _)| key);
        keys.filter(|&key| key != Constant::MetatableKey).collect()
    }

    pub(super) fn index_new_table(
        &mut self,
        table: Partial<'a>,
        key: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let (address, shape) = self.expect_new_table(table)?;
        let own = self.for_each_class(key, is_key_of_item, |this, key| {
            if this.may_be_key_of_item(key) {
                this.read_item(address, shape, key)
            } else {
                this.read_fields(address, shape, key)
            }
        })?;
        let metatable = self.read_fields(address, shape, Partial::Known(Constant::MetatableKey))?;
        if metatable == Partial::NIL {
            return Ok(own);
        }
        let is_absent = self.is_nil(own)?;
        self.either(is_absent, |this, is_absent| {
            if !is_absent {
                return Ok(this.without_nil(own));
            }
            this.for_each_class(
                metatable,
                |metatable| metatable,
                |this, metatable| match metatable.constant() {
                    Some(Constant::Nil) | None => Ok(Partial::NIL),
                    Some(metatable) => this.inherit(metatable, table, key),
                },
            )
        })
    }

    /// `key` is of one class of [`is_key_of_item`].
    fn may_be_key_of_item(&mut self, key: Partial<'a>) -> bool {
        match self.enumerate(key) {
            Some((_, cases)) => is_key_of_item(cases[0].1),
            None => matches!(key, Partial::Whole(_) | Partial::Float(_)),
        }
    }

    fn read_item(
        &mut self,
        address: Operand,
        shape: usize,
        key: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let TableShape { fields, items } = self.assumptions.shape(shape).clone();
        let mut word = Immediate(NIL_WORD);
        let mut types = self.assumptions.union(items, TypeSet::NIL);
        if items.kinds() > 0 {
            let place = self.integer(key)?;
            let offset = self.emit(Op::Subtract, &[place, Immediate(1)]);
            let extent = self.load(address, EXTENT);
            let is_within = self.emit(Op::Below, &[offset, extent]);
            let item = self.emit(Op::Load, &[address, place]);
            word = self.select(is_within, item, word);
        }
        // A number that is not known may be the key of a field too.
        for (index, (other, found)) in (0..).zip(fields).filter(|(_, field)| is_number(field.0)) {
            let is_it = self.equals(key, Partial::Known(other))?;
            if is_it != FALSE {
                let field = self.load(address, FIRST_FIELD - index);
                word = self.select(is_it, field, word);
                types = self.assumptions.union(types, found);
            }
        }
        Ok(if types == TypeSet::NIL {
            Partial::NIL
        } else {
            Partial::Word(word, types)
        })
    }

    fn read_fields(
        &mut self,
        address: Operand,
        shape: usize,
        key: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let (selector, keys) = self.convert_cases(key, ODD_KEY, |key| {
            (key != Constant::Opaque).then_some(key.as_key())
        })?;
        let layout = self.assumptions.shape(shape);
        let fields = Vec::from_iter(keys.into_iter().map(|(at, key)| (at, layout.field(key))));
        self.work += fields.len() * layout.fields.len() / 8;
        let present = Vec::from_iter(fields.iter().filter_map(|&(at, field)| Some((at, field?))));
        if present.is_empty() {
            return Ok(Partial::NIL);
        }
        let types = present.iter().fold(TypeSet::NIL, |all, &(_, (_, types))| {
            self.assumptions.union(all, types)
        });
        let offset = self.look_up(selector, &present, |(index, _)| FIRST_FIELD - index as i64);
        let word = self.emit(Op::Load, &[address, offset]);
        let is_present = self.test_cases(selector, &fields, |field| field.is_some());
        Ok(Partial::Word(
            self.select(is_present, word, Immediate(NIL_WORD)),
            types,
        ))
    }

    pub(super) fn length_of_new_table(
        &mut self,
        address: Operand,
        shape: usize,
    ) -> Attempt<Partial<'a>> {
        let items = self.assumptions.shape(shape).items;
        if items.kinds() == 0 {
            return Ok(Partial::Known(Constant::whole(0)));
        }
        // Where Luau finds the end of a list with gaps depends on how the table grew.
        for key in self
            .field_keys(shape)
            .into_iter()
            .filter(|key| key.as_number() > Some(1.0))
        {
            let beyond = self.read_fields(address, shape, Partial::Known(key))?;
            let is_absent = self.is_nil(beyond)?;
            self.guard(is_absent, HAS_GAPS)?;
        }
        if items.may_be_nil() {
            let holes = self.load(address, HOLES);
            let has_none = self.not(holes);
            self.guard(has_none, HAS_GAPS)?;
        }
        Ok(Partial::Whole(self.load(address, EXTENT)))
    }

    pub(super) fn assign_in_new_table(
        &mut self,
        table: Partial<'a>,
        key: Partial<'a>,
        value: Partial<'a>,
    ) -> Attempt<()> {
        let (address, shape) = self.expect_changeable(table)?;
        let word = self.word(value)?;
        let types = self.type_of(value);
        self.for_each_class(key, is_key_of_item, |this, key| {
            if !this.may_be_key_of_item(key) {
                return this.write_field(address, shape, key, word, types);
            }
            let place = this.integer(key)?;
            let zero = Partial::Known(Constant::whole(0));
            let is_zero = this.equals(key, zero)?;
            this.either(is_zero, |this, is_zero| {
                if is_zero {
                    return this.write_field(address, shape, zero, word, types);
                }
                let with_holes = this.assumptions.union(types, TypeSet::NIL);
                this.assumptions.widen_items(shape, with_holes);
                this.serve(Service::SetItem, &[address, place, word], TOO_LONG)?;
                Ok(Partial::NIL)
            })
        })?;
        Ok(())
    }

    /// It gives nil, as a case of an assignment must give something.
    fn write_field(
        &mut self,
        address: Operand,
        shape: usize,
        key: Partial<'a>,
        word: Operand,
        types: TypeSet<'a>,
    ) -> Attempt<Partial<'a>> {
        let usable = |key: Constant<'a>| {
            (!matches!(key, Constant::Nil | Constant::Opaque) && key.as_key() == key).then_some(key)
        };
        let (selector, keys) = self.convert_cases(key, ODD_KEY, usable)?;
        self.work += keys.len() * (1 + (keys.len() + types.constants.len()) / 8);
        let with_index = |(at, key)| (at, self.assumptions.widen_field(shape, key, types));
        let fields = Vec::from_iter(keys.into_iter().map(with_index));
        let offset = self.look_up(selector, &fields, |index| FIRST_FIELD - index as i64);
        self.emit(Op::Store, &[address, offset, word]);
        Ok(Partial::NIL)
    }

    /// `table.insert` at the end.
    pub(super) fn append(&mut self, table: Partial<'a>, item: Partial<'a>) -> Attempt<()> {
        let (address, shape) = self.expect_changeable(table)?;
        let item = self.expect_present(item, "nil is inserted into a list")?;
        let word = self.word(item)?;
        let types = self.type_of(item);
        self.assumptions.widen_items(shape, types);
        let length = self.length_of_new_table(address, shape)?;
        let length = self.integer(length)?;
        let has_room = self.emit(Op::Less, &[length, Immediate(CAPACITY)]);
        self.guard(has_room, TOO_LONG)?;
        let place = self.emit(Op::Add, &[length, Immediate(1)]);
        self.store(address, EXTENT, place);
        self.emit(Op::Store, &[address, place, word]);
        Ok(())
    }

    /// The items of a table's constructor, from the key `first` on.
    pub(super) fn set_list(
        &mut self,
        table: Partial<'a>,
        first: i64,
        items: Vec<Partial<'a>>,
    ) -> Attempt<()> {
        let (address, shape) = self.expect_new_table(table)?;
        let mut is_gapless = true;
        for (place, item) in (first..).zip(items) {
            is_gapless &= !self.type_of(item).may_be_nil();
            let unpacked = if let Partial::Deferred(Deferral::Unpack, list) = item {
                Some(*list)
            } else {
                None
            };
            if !is_gapless && unpacked.is_none() {
                self.assign_in_new_table(table, Partial::Known(Constant::whole(place)), item)?;
                continue;
            }
            let length = self.length_of_new_table(address, shape)?;
            let is_next = self.equals(length, Partial::Known(Constant::whole(place - 1)))?;
            self.guard(
                is_next,
                "a table's constructor has a nil or a numbered key before this item",
            )?;
            match unpacked {
                Some(list) => _ = self.call_model("append_all", &[table, list])?,
                None => self.append(table, item)?,
            }
        }
        Ok(())
    }

    /// `table.clone` of a plain table or of variables.
    pub(super) fn clone_table(&mut self, table: Partial<'a>) -> Attempt<Partial<'a>> {
        self.for_each_kind(table, |this, table| {
            let Partial::Table(original, shape) = table else {
                return this.clone_constant(table);
            };
            let copy = this.allocate(shape)?;
            let (address, _) = this.expect_new_table(copy)?;
            for index in 0..this.assumptions.shape(shape).fields.len() as i64 {
                let word = this.load(original, FIRST_FIELD - index);
                this.store(address, FIRST_FIELD - index, word);
            }
            if this.assumptions.shape(shape).has_items() {
                this.serve(Service::CopyItems, &[original, address], NO_ROOM)?;
            }
            Ok(copy)
        })
    }

    fn clone_constant(&mut self, table: Partial<'a>) -> Attempt<Partial<'a>> {
        let (selector, tables) = self.convert_cases(table, NOT_PLAIN, Some)?;
        let mut with_keys = Vec::new();
        for (at, table) in tables {
            let keys = self.keys_of(table);
            with_keys.push((at, (table, &*self.arena.alloc_slice_copy(&keys))));
        }
        let groups = self.groups((selector, with_keys), |a, b| a.1 == b.1);
        self.for_each_option(groups, |this, group| {
            let original = this.one_of(selector, group.iter().map(|&(at, (table, _))| (at, table)));
            let copy = this.new_table("clone")?;
            for &key in group[0].1.1 {
                this.steps += steps::OF_A_VARIABLE;
                let value = this.index(original, Partial::Known(key))?;
                this.assign(copy, Partial::Known(key), value)?;
            }
            Ok(copy)
        })
    }

    /// `setmetatable` on a table of the call's own, with a metatable that the script made while it loaded.
    pub(super) fn set_metatable(
        &mut self,
        table: Partial<'a>,
        metatable: Partial<'a>,
    ) -> Attempt<()> {
        const WHY: &str =
            "the metatable is made in the call, or has a metamethod that is not compiled";
        let Some(Constant::Frozen(rule, index)) = metatable.constant() else {
            return Err(self.give_up(WHY));
        };
        let entries = self.frozen_entries(rule, index);
        let is_simple = SPECIAL_METAMETHODS
            .iter()
            .all(|&name| !entries.contains_key(&Constant::Text(name)));
        self.require(is_simple, WHY)?;
        self.assign_in_new_table(table, Partial::Known(Constant::MetatableKey), metatable)
    }
}
