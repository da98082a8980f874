//! Reading and assigning `table[key]`, whatever the table is.

use std::collections::BTreeSet;

use super::cases::Selection;
use super::contents::Content;
use super::value::{Case, Constant, Partial};
use super::{Attempt, Specialiser};
use crate::internal::lua::compiler::ir::Op;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};

/// The most numbers from the least key of a constant table to its greatest, if a number that is not
/// known is to index it.
const MAX_SPAN: i64 = 512;
/// The most calls and metatables within one another.
const MAX_NESTING: usize = 32;

const NO_SUCH_FIELD: &str = "what is indexed is no table, or has no such field";
const UNKNOWN_KEY: &str = "the key is a string or a table that the call has made";

impl<'a> Specialiser<'a> {
    pub(super) fn index(&mut self, table: Partial<'a>, key: Partial<'a>) -> Attempt<Partial<'a>> {
        if let (Partial::Known(table), Partial::Known(key)) = (table, key)
            && let Content::Value(value) = self.content(table, key)
        {
            return Ok(Partial::Known(value));
        }
        self.for_each_kind(table, |this, table| match table {
            Partial::Table(..) => this.index_new_table(table, key),
            // Any string has the methods of all.
            Partial::Text(_) => this.index(Partial::Known(Constant::Text("")), key),
            _ => this.for_each_kind(key, |this, key| {
                let (selector, contents) = this.locate(table, key)?;
                let groups = this.groups((selector, contents), Content::is_like);
                this.for_each_option(groups, |this, group| {
                    this.read(selector, &group, table, key)
                })
            }),
        })
    }

    /// What is under `key` in each case of a constant `table`.
    fn locate(&mut self, table: Partial<'a>, key: Partial<'a>) -> Attempt<Selection<Content<'a>>> {
        let key = self.key_among_names(table, key)?;
        let is_number = matches!(key, Partial::Whole(_) | Partial::Float(_));
        let pairs = if is_number {
            None
        } else {
            self.pair(table, key)
        };
        let (selector, contents) = match pairs {
            Some((selector, pairs)) => {
                self.work += pairs.len();
                let contents = pairs
                    .into_iter()
                    .map(|(at, [table, key])| (at, self.content(table, key)));
                (selector, contents.collect())
            }
            None if self.type_of(key).numbers.is_some() => self.locate_by_number(table, key)?,
            None => return Err(self.give_up(UNKNOWN_KEY)),
        };
        let is_there = |content| (!matches!(content, Content::Missing)).then_some(content);
        self.convert_selection((selector, contents), NO_SUCH_FIELD, is_there)
    }

    /// A key such as `"slot" .. game.vars.count` is looked for among the table's own.
    fn key_among_names(&mut self, table: Partial<'a>, key: Partial<'a>) -> Attempt<Partial<'a>> {
        let (Partial::Text(_), Some((_, tables))) = (key, self.enumerate(table)) else {
            return Ok(key);
        };
        let mut names = BTreeSet::new();
        for (_, table) in tables {
            names.extend(
                self.keys_of(table)
                    .into_iter()
                    .filter_map(Constant::as_text),
            );
        }
        self.among(key, names)
    }

    /// Lays the items of all the cases end to end. The selector 0 stands for a key that none has.
    fn locate_by_number(
        &mut self,
        table: Partial<'a>,
        key: Partial<'a>,
    ) -> Attempt<Selection<Content<'a>>> {
        let place = self.integer(key)?;
        let table = self.expect_table(table, |this, table| {
            this.is_plain(table)
                || matches!(table, Constant::Variables(group) if this.is_variable_list(group))
        })?;
        let (rank, tables) = self
            .ranks(table)
            .ok_or_else(|| self.give_up(NO_SUCH_FIELD))?;
        let mut contents = vec![(0, Content::Value(Constant::Nil))];
        // For each table: its least key, how many keys it spans, and the selector of the first.
        let mut spans = Vec::new();
        for (at, table) in (0..).zip(tables) {
            let places = Vec::from_iter(
                self.keys_of(table)
                    .into_iter()
                    .filter_map(Constant::as_number),
            );
            let least = places.iter().copied().fold(1.0, f64::min).floor();
            let most = places.iter().copied().fold(0.0, f64::max);
            self.require(
                most - least < MAX_SPAN as f64,
                "the table's keys are too far apart",
            )?;
            let start = contents.len() as i64;
            for place in least as i64..=most as i64 {
                contents.push((
                    contents.len() as i64,
                    self.content(table, Constant::whole(place)),
                ));
            }
            spans.push((at, [least as i64, contents.len() as i64 - start, start]));
        }
        self.work += 2 * contents.len();
        let [least, count, start] =
            [0, 1, 2].map(|part| self.look_up(rank, &spans, |span| span[part]));
        let offset = self.emit(Op::Subtract, &[place, least]);
        let is_within = self.emit(Op::Below, &[offset, count]);
        let selector = self.emit(Op::Add, &[start, offset]);
        Ok((self.select(is_within, selector, Immediate(0)), contents))
    }

    /// Reads contents that are all alike.
    fn read(
        &mut self,
        selector: Operand,
        contents: &[Case<Content<'a>>],
        table: Partial<'a>,
        key: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        match contents[0].1 {
            Content::Value(_) => {
                let values = pick(contents, |content| {
                    if let Content::Value(value) = content {
                        Some(value)
                    } else {
                        None
                    }
                });
                Ok(self.one_of(selector, values))
            }
            Content::Fact(_) => {
                let facts = pick(contents, |content| {
                    if let Content::Fact(fact) = content {
                        Some(fact)
                    } else {
                        None
                    }
                });
                self.read_fact(selector, &facts)
            }
            Content::Variable { kind, .. } => {
                let slot = self.slot_of(selector, contents);
                Ok(self.read_variable(slot, kind))
            }
            Content::Held(holding, _) => {
                let seats = pick(contents, |content| {
                    if let Content::Held(_, seat) = content {
                        Some(seat)
                    } else {
                        None
                    }
                });
                self.read_held(holding, selector, &seats)
            }
            Content::Input(index) => Ok(self.inputs[index].1),
            Content::Inherited(metatable) => self.inherit(metatable, table, key),
            Content::Missing => Err(self.give_up(NO_SUCH_FIELD)),
        }
    }

    fn slot_of(&mut self, selector: Operand, variables: &[Case<Content<'a>>]) -> Operand {
        self.look_up(selector, variables, |content| match content {
            Content::Variable { slot, .. } => slot as i64,
            _ => 0,
        })
    }

    /// What the `__index` of `metatable` gives for a key that `table` lacks.
    pub(super) fn inherit(
        &mut self,
        metatable: Constant<'a>,
        table: Partial<'a>,
        key: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let Constant::Frozen(rule, index) = metatable else {
            return Err(self.give_up(NO_SUCH_FIELD));
        };
        match self
            .frozen_entries(rule, index)
            .get(&Constant::Text("__index"))
            .copied()
        {
            None => Ok(Partial::NIL),
            Some(handler @ Constant::Function(..)) => {
                Ok(self.call_for(1, Partial::Known(handler), vec![table, key])?[0])
            }
            Some(parent @ Constant::Frozen(..)) if self.at.depth < MAX_NESTING => {
                self.at.depth += 1;
                let value = self.index(Partial::Known(parent), key);
                self.at.depth -= 1;
                value
            }
            Some(_) => Err(self.give_up(NO_SUCH_FIELD)),
        }
    }

    pub(super) fn assign(
        &mut self,
        table: Partial<'a>,
        key: Partial<'a>,
        value: Partial<'a>,
    ) -> Attempt<()> {
        self.for_each_kind(table, |this, table| {
            match table {
                Partial::Table(..) => this.assign_in_new_table(table, key, value)?,
                _ => this.assign_variable(table, key, value)?,
            }
            Ok(Partial::NIL)
        })?;
        Ok(())
    }

    fn assign_variable(
        &mut self,
        table: Partial<'a>,
        key: Partial<'a>,
        value: Partial<'a>,
    ) -> Attempt<()> {
        const WHY: &str = "what is assigned is no variable that this function may write";
        self.require(self.at.is_writable, WHY)?;
        let own_rule = self.at.rule;
        let is_own = |table| {
            matches!(table, Constant::Variables(group) if group.owner.rule == own_rule)
                .then_some(table)
        };
        let (selector, tables) = self.convert_cases(table, WHY, is_own)?;
        let table = self.one_of(selector, tables);
        self.for_each_kind(key, |this, key| {
            let (selector, contents) = this.locate(table, key)?;
            let groups = this.groups((selector, contents), Content::is_like);
            this.for_each_option(groups, |this, group| {
                if let Content::Variable { kind, .. } = group[0].1 {
                    let slot = this.slot_of(selector, &group);
                    this.write_variable(slot, kind, value)?;
                } else {
                    let inner = this.read(selector, &group, table, key)?;
                    this.assign_all_variables(inner, value)?;
                }
                Ok(Partial::NIL)
            })
        })?;
        Ok(())
    }

    /// A table that is assigned to a table of variables is copied, entry by entry. All its values
    /// are read first, since they may come from the variables that they replace.
    fn assign_all_variables(&mut self, variables: Partial<'a>, given: Partial<'a>) -> Attempt<()> {
        let mut writes = Vec::new();
        self.collect_writes(variables, given, &mut writes)?;
        for [table, key, value] in writes {
            self.assign_variable(table, key, value)?;
        }
        Ok(())
    }

    /// Each write is a table, a key and a value.
    fn collect_writes(
        &mut self,
        variables: Partial<'a>,
        given: Partial<'a>,
        writes: &mut Vec<[Partial<'a>; 3]>,
    ) -> Attempt<()> {
        const WHY: &str = "the table that is assigned does not fit the variable";
        let group_of = |table| {
            if let Constant::Variables(group) = table {
                Some(group)
            } else {
                None
            }
        };
        let (selector, groups) = self.convert_cases(variables, WHY, group_of)?;
        let members = self.members_of(groups[0].1);
        let keys = Vec::from_iter(members.iter().map(|&(key, _)| key));
        for &(_, group) in &groups {
            let has_same_keys = self.keys_of(Constant::Variables(group)) == keys;
            self.require(has_same_keys, WHY)?;
        }
        let variables = self.one_of(
            selector,
            groups
                .iter()
                .map(|&(at, group)| (at, Constant::Variables(group))),
        );

        let given = self.expect_table(given, |this, table| {
            this.is_plain(table) || group_of(table).is_some()
        })?;
        let colours = keys.iter().filter_map(|&key| self.colour_of(key));
        let allowed = Vec::from_iter(keys.iter().copied().chain(colours));
        self.expect_only_keys(given, &allowed)?;
        for (key, content) in members {
            let mut value = self.index(given, Partial::Known(key))?;
            if let Some(colour) = self.colour_of(key) {
                let is_nil = self.is_nil(value)?;
                value = self.either(is_nil, |this, is_nil| {
                    if is_nil {
                        this.index(given, Partial::Known(colour))
                    } else {
                        Ok(this.without_nil(value))
                    }
                })?;
            }
            if let Content::Variable { .. } = content {
                writes.push([variables, Partial::Known(key), value]);
            } else {
                let inner = self.index(variables, Partial::Known(key))?;
                self.collect_writes(inner, value, writes)?;
            }
        }
        Ok(())
    }

    pub(super) fn length(&mut self, value: Partial<'a>) -> Attempt<Partial<'a>> {
        self.for_each_kind(value, |this, value| match value {
            Partial::Table(address, shape) => this.length_of_new_table(address, shape),
            Partial::Text(_) => this.call_at_run_time("string.len", &[value]),
            _ => {
                let (selector, cases) = this.convert_cases(
                    value,
                    "`#` is taken of something that has no length",
                    Some,
                )?;
                let lengths = Vec::from_iter(
                    cases
                        .into_iter()
                        .map(|(at, table)| (at, this.length_of_constant(table))),
                );
                let known = |length: Option<usize>| Some(Constant::whole(length? as i64));
                let (selector, lengths) = this.convert_selection(
                    (selector, lengths),
                    "`#` is taken of something that has no length",
                    known,
                )?;
                Ok(this.one_of(selector, lengths))
            }
        })
    }
}

fn pick<'a, T>(
    contents: &[Case<Content<'a>>],
    part: impl Fn(Content<'a>) -> Option<T>,
) -> Vec<Case<T>> {
    contents
        .iter()
        .filter_map(|&(at, content)| Some((at, part(content)?)))
        .collect()
}
