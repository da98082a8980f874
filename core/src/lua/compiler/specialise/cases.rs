//! Case analysis: doing something for each constant or each kind that a value may be.

use std::mem::take;

use super::builder::{Numbering, TRUE};
use super::value::{Case, Constant, Partial, TypeSet};
use super::{Attempt, CodePath, Specialiser};
use crate::internal::lua::compiler::ir::Op;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::memory::{NUMBER_WORDS, TABLE_WORDS, TEXT_WORDS};

/// The most cases of two values taken together.
const MAX_PAIRS: usize = 2_048;

/// A selector, and what each of its values stands for.
pub type Selection<T> = (Operand, Vec<Case<T>>);

impl<'a> Specialiser<'a> {
    pub(super) fn one_of(
        &mut self,
        selector: Operand,
        cases: impl IntoIterator<Item = Case<Constant<'a>>>,
    ) -> Partial<'a> {
        let mut cases = Vec::from_iter(cases);
        self.work += cases.len() / 4;
        if let Some(known) = selector.bits()
            && let Some(&case) = cases.iter().find(|case| case.0 == known)
        {
            cases = vec![case];
        }
        match cases[..] {
            [(_, first), ref others @ ..] if others.iter().all(|case| case.1 == first) => {
                Partial::Known(first)
            }
            _ => Partial::OneOf(selector, self.arena.alloc_slice_copy(&cases)),
        }
    }

    pub(super) fn boolean(&mut self, test: Operand) -> Partial<'a> {
        self.one_of(
            test,
            [(0, Constant::Boolean(false)), (1, Constant::Boolean(true))],
        )
    }

    /// The cases of a value that is sure to be a constant.
    pub(super) fn enumerate(&mut self, value: Partial<'a>) -> Option<Selection<Constant<'a>>> {
        match self.refine(value) {
            Partial::Known(constant) => Some((Immediate(0), vec![(0, constant)])),
            Partial::OneOf(selector, cases) => {
                self.work += cases.len() / 4;
                Some((selector, cases.to_vec()))
            }
            _ => None,
        }
    }

    /// What `convert` makes of each constant that `value` may be. It gives up in the calls in which
    /// `value` is something else, or `convert` refuses it.
    pub(super) fn convert_cases<T: Copy>(
        &mut self,
        value: Partial<'a>,
        why: &'a str,
        convert: impl FnMut(Constant<'a>) -> Option<T>,
    ) -> Attempt<Selection<T>> {
        let constants = self.expect_kind(value, why, |kind| {
            matches!(kind, Partial::Known(_) | Partial::OneOf(..))
        })?;
        let selection = self.enumerate(constants).ok_or_else(|| self.give_up(why))?;
        self.convert_selection(selection, why, convert)
    }

    pub(super) fn convert_selection<S: Copy, T: Copy>(
        &mut self,
        (selector, cases): Selection<S>,
        why: &'a str,
        mut convert: impl FnMut(S) -> Option<T>,
    ) -> Attempt<Selection<T>> {
        let converted = Vec::from_iter(cases.into_iter().map(|(at, case)| (at, convert(case))));
        let is_converted = self.test_cases(selector, &converted, |case| case.is_some());
        self.guard(is_converted, why)?;
        let kept = converted
            .into_iter()
            .filter_map(|(at, case)| Some((at, case?)));
        Ok((selector, kept.collect()))
    }

    /// [`Self::convert_cases`] to an index, which the code then has in a register.
    pub(super) fn index_by(
        &mut self,
        value: Partial<'a>,
        why: &'a str,
        convert: impl FnMut(Constant<'a>) -> Option<i64>,
    ) -> Attempt<Operand> {
        let (selector, cases) = self.convert_cases(value, why, convert)?;
        Ok(self.look_up(selector, &cases, |index| index))
    }

    /// The cases of two values together, if one of them is known or they have one selector.
    pub(super) fn zip(
        &mut self,
        a: Partial<'a>,
        b: Partial<'a>,
    ) -> Option<Selection<[Constant<'a>; 2]>> {
        let (a_selector, a_cases) = self.enumerate(a)?;
        let (b_selector, b_cases) = self.enumerate(b)?;
        match (&a_cases[..], &b_cases[..]) {
            (_, &[(_, b)]) => Some((
                a_selector,
                a_cases.iter().map(|&(at, a)| (at, [a, b])).collect(),
            )),
            (&[(_, a)], _) => Some((
                b_selector,
                b_cases.iter().map(|&(at, b)| (at, [a, b])).collect(),
            )),
            _ if a_selector == b_selector => {
                self.work += a_cases.len() * b_cases.len() / 64;
                let with_b = |&(at, a): &Case<_>| {
                    Some((at, [a, b_cases.iter().find(|case| case.0 == at)?.1]))
                };
                let cases = Vec::from_iter(a_cases.iter().filter_map(with_b));
                (!cases.is_empty()).then_some((a_selector, cases))
            }
            _ => None,
        }
    }

    /// The cases of two values together, as their product if need be.
    pub(super) fn pair(
        &mut self,
        a: Partial<'a>,
        b: Partial<'a>,
    ) -> Option<Selection<[Constant<'a>; 2]>> {
        if let Some(zipped) = self.zip(a, b) {
            return Some(zipped);
        }
        let (row, rows) = self.ranks(a)?;
        let (column, columns) = self.ranks(b)?;
        if rows.len() * columns.len() > MAX_PAIRS {
            return None;
        }
        self.work += rows.len() * columns.len();
        let row_start = self.emit(Op::Multiply, &[row, Immediate(columns.len() as i64)]);
        let selector = self.emit(Op::Add, &[row_start, column]);
        let pairs = rows
            .iter()
            .flat_map(|&a| columns.iter().map(move |&b| [a, b]));
        Some((selector, (0..).zip(pairs).collect()))
    }

    /// The constants that `value` may be, each once, and the index of the one that it is.
    pub(super) fn ranks(&mut self, value: Partial<'a>) -> Option<(Operand, Vec<Constant<'a>>)> {
        let (selector, cases) = self.enumerate(value)?;
        let mut distinct = Numbering::default();
        let ranks = Vec::from_iter(
            cases
                .iter()
                .map(|&(at, constant)| (at, distinct.number(constant))),
        );
        Some((self.look_up(selector, &ranks, |rank| rank), distinct.items))
    }

    /// Each kind that `value` may be, with a test that holds for it and for no later kind.
    fn kinds(&mut self, value: Partial<'a>) -> Vec<(Operand, Partial<'a>)> {
        let Partial::Word(word, types) = value else {
            return vec![(TRUE, value)];
        };
        let none = TypeSet::default();
        let kinds = [
            (
                TABLE_WORDS,
                TypeSet {
                    constants: types.constants,
                    ..none
                },
            ),
            (
                TEXT_WORDS,
                TypeSet {
                    shape: types.shape,
                    ..none
                },
            ),
            (
                NUMBER_WORDS,
                TypeSet {
                    has_text: types.has_text,
                    ..none
                },
            ),
            (
                -1,
                TypeSet {
                    numbers: types.numbers,
                    ..none
                },
            ),
        ];
        let present = kinds.into_iter().filter(|(_, kind)| kind.kinds() > 0);
        let with_test = |(end, kind)| {
            (
                self.emit(Op::Below, &[word, Immediate(end)]),
                self.refine(Partial::Word(word, kind)),
            )
        };
        present.map(with_test).collect()
    }

    /// `value` as the first of its kinds that is `wanted`. It gives up in the calls in which it is another.
    pub(super) fn expect_kind(
        &mut self,
        value: Partial<'a>,
        why: &'a str,
        wanted: impl Fn(Partial<'a>) -> bool,
    ) -> Attempt<Partial<'a>> {
        let kinds = self.kinds(value);
        let index = kinds
            .iter()
            .position(|&(_, kind)| wanted(kind))
            .ok_or_else(|| self.give_up(why))?;
        if index > 0 {
            let is_no_earlier = self.not(kinds[index - 1].0);
            self.guard(is_no_earlier, why)?;
        }
        if index + 1 < kinds.len() {
            self.guard(kinds[index].0, why)?;
        }
        Ok(kinds[index].1)
    }

    /// Parts the current path into one for each option. The first whose test holds is taken, and
    /// the last needs no test.
    pub(super) fn fork<T>(&mut self, mut options: Vec<(Operand, T)>) -> Vec<(CodePath<'a>, T)> {
        if let Some((test, _)) = options.last_mut() {
            *test = TRUE;
        }
        let mut paths = Vec::new();
        for (test, option) in options {
            let [yes, no] = self.branch(test);
            paths.extend(yes.map(|path| (path, option)));
            match no {
                Some(path) => self.path = path,
                None => break,
            }
        }
        paths
    }

    /// Does `work` for each option on a path of its own, and merges the results.
    pub(super) fn for_each_option<T>(
        &mut self,
        options: Vec<(Operand, T)>,
        mut work: impl FnMut(&mut Self, T) -> Attempt<Partial<'a>>,
    ) -> Attempt<Partial<'a>> {
        let mut paths = Vec::new();
        for (path, option) in self.fork(options) {
            self.path = path;
            if let Ok(result) = work(self, option) {
                self.path.stack.push(result);
                paths.push(take(&mut self.path));
            }
        }
        self.merge(paths)?;
        Ok(self.path.stack.pop().unwrap_or(Partial::Lost))
    }

    /// `work` is given true on the path on which `test` holds, and false on the other.
    pub(super) fn either(
        &mut self,
        test: Operand,
        work: impl FnMut(&mut Self, bool) -> Attempt<Partial<'a>>,
    ) -> Attempt<Partial<'a>> {
        self.for_each_option(vec![(test, true), (TRUE, false)], work)
    }

    /// Does `work` for each kind that `value` may be. It never gets a [`Partial::Word`].
    pub(super) fn for_each_kind(
        &mut self,
        value: Partial<'a>,
        work: impl FnMut(&mut Self, Partial<'a>) -> Attempt<Partial<'a>>,
    ) -> Attempt<Partial<'a>> {
        let kinds = self.kinds(value);
        self.for_each_option(kinds, work)
    }

    /// Sorts cases into groups whose members are alike, each with the test for it.
    pub(super) fn groups<T: Copy>(
        &mut self,
        (selector, mut cases): Selection<T>,
        are_alike: impl Fn(T, T) -> bool,
    ) -> Vec<(Operand, Vec<Case<T>>)> {
        let mut groups = Vec::new();
        while let Some(&(_, first)) = cases.first() {
            self.work += cases.len() / 4;
            let test = self.test_cases(selector, &cases, |case| are_alike(first, case));
            let (group, rest) = cases
                .into_iter()
                .partition(|&(_, case)| are_alike(first, case));
            groups.push((test, group));
            cases = rest;
        }
        groups
    }

    /// [`Self::for_each_kind`], with the constants that `class` tells apart as different kinds.
    pub(super) fn for_each_class<K: PartialEq>(
        &mut self,
        value: Partial<'a>,
        class: impl Fn(Constant<'a>) -> K + Copy,
        mut work: impl FnMut(&mut Self, Partial<'a>) -> Attempt<Partial<'a>>,
    ) -> Attempt<Partial<'a>> {
        self.for_each_kind(value, |this, kind| {
            let Partial::OneOf(selector, cases) = kind else {
                return work(this, kind);
            };
            let groups = this.groups((selector, cases.to_vec()), |a, b| class(a) == class(b));
            this.for_each_option(groups, |this, group| {
                let narrowed = this.one_of(selector, group);
                work(this, narrowed)
            })
        })
    }

    /// `value` where it is known to be no constant that `keeps` refuses. With `only_constants` it is
    /// also known to be a constant.
    pub(super) fn narrow(
        &mut self,
        value: Partial<'a>,
        only_constants: bool,
        keeps: impl Fn(Constant<'a>) -> bool,
    ) -> Partial<'a> {
        match value {
            Partial::OneOf(selector, cases) => {
                let kept = Vec::from_iter(
                    cases
                        .iter()
                        .copied()
                        .filter(|&(_, constant)| keeps(constant)),
                );
                if kept.is_empty() || kept.len() == cases.len() {
                    return value;
                }
                Partial::OneOf(selector, self.arena.alloc_slice_copy(&kept))
            }
            Partial::Word(word, types) => {
                let kept = Vec::from_iter(
                    types
                        .constants
                        .iter()
                        .copied()
                        .filter(|&constant| keeps(constant)),
                );
                let others = if only_constants {
                    TypeSet::default()
                } else {
                    types
                };
                let narrowed = TypeSet {
                    constants: self.arena.alloc_slice_copy(&kept),
                    ..others
                };
                if narrowed.kinds() == 0 {
                    value
                } else {
                    Partial::Word(word, narrowed)
                }
            }
            _ => value,
        }
    }

    /// `value` where it is known not to be nil.
    pub(super) fn without_nil(&mut self, value: Partial<'a>) -> Partial<'a> {
        self.narrow(value, false, |constant| constant != Constant::Nil)
    }

    /// An integer: `default` if `value` is nil, and else what `convert` makes of it.
    pub(super) fn unless_nil(
        &mut self,
        value: Partial<'a>,
        default: Operand,
        mut convert: impl FnMut(&mut Self, Partial<'a>) -> Attempt<Operand>,
    ) -> Attempt<Operand> {
        let is_nil = self.is_nil(value)?;
        let merged = self.either(is_nil, |this, is_nil| {
            if is_nil {
                return Ok(Partial::Whole(default));
            }
            let present = this.without_nil(value);
            convert(this, present).map(Partial::Whole)
        })?;
        self.integer(merged)
    }
}
