//! Emitting code on the current path.

use std::hash::{BuildHasher, Hash};
use std::mem::take;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::value::Case;
use super::{Attempt, CodePath, PathEnded, Specialiser};
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{
    BasicBlock, Edge, FAILED, Op, RegisterClass, Service, Statement, Terminator,
};

pub const TRUE: Operand = Immediate(1);
pub const FALSE: Operand = Immediate(0);

/// Gives each item a number, from 0.
pub struct Numbering<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    pub fn number(&mut self, item: T) -> i64 {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        }) as i64
    }
}

impl<'a> Specialiser<'a> {
    /// The site of one of several things that the current instruction does.
    pub(super) fn site(&self, detail: impl Hash) -> u64 {
        FxBuildHasher.hash_one((self.at.site, detail))
    }

    pub(super) fn emit(&mut self, op: Op, operands: &[Operand]) -> Operand {
        self.emit_as(op.result_class(), op, operands)
    }

    pub(super) fn emit_as(
        &mut self,
        class: RegisterClass,
        op: Op,
        operands: &[Operand],
    ) -> Operand {
        if let Some(folded) = op.fold(operands) {
            return folded;
        }
        self.work += 1;
        let result = self.graph.new_register(class);
        let statement = Statement {
            result,
            op,
            operands: operands.to_vec(),
        };
        self.graph.blocks[self.path.block]
            .statements
            .push(statement);
        Operand::Register(result)
    }

    pub(super) fn not(&mut self, test: Operand) -> Operand {
        self.emit(Op::Equal, &[test, FALSE])
    }

    pub(super) fn select(&mut self, test: Operand, yes: Operand, no: Operand) -> Operand {
        self.emit(Op::Select, &[test, yes, no])
    }

    pub(super) fn load(&mut self, address: Operand, offset: i64) -> Operand {
        self.emit(Op::Load, &[address, Immediate(offset)])
    }

    pub(super) fn store(&mut self, address: Operand, offset: i64, word: Operand) {
        self.emit(Op::Store, &[address, Immediate(offset), word]);
    }

    /// Asks for a service that may fail.
    pub(super) fn serve(
        &mut self,
        service: Service,
        operands: &[Operand],
        why: &'a str,
    ) -> Attempt<Operand> {
        let result = self.emit(Op::Serve(service), operands);
        let has_served = self.emit(Op::NotEqual, &[result, Immediate(FAILED)]);
        self.guard(has_served, why)?;
        Ok(result)
    }

    pub(super) fn new_block(&mut self) -> usize {
        self.graph.blocks.push(BasicBlock::default());
        self.graph.blocks.len() - 1
    }

    pub(super) fn terminate(&mut self, terminator: Terminator) {
        self.graph.blocks[self.path.block].terminator = terminator;
    }

    fn reason(&mut self, why: &'a str) -> u32 {
        self.reasons.number((self.at.source, self.at.line, why)) as u32
    }

    pub(super) fn give_up(&mut self, why: &'a str) -> PathEnded {
        let reason = self.reason(why);
        self.terminate(Terminator::GiveUp(reason));
        PathEnded
    }

    /// Gives up unless `condition` holds, which is known now.
    pub(super) fn require(&mut self, condition: bool, why: &'a str) -> Attempt<()> {
        if condition {
            Ok(())
        } else {
            Err(self.give_up(why))
        }
    }

    /// Gives up in the calls in which `test` fails.
    pub(super) fn guard(&mut self, test: Operand, why: &'a str) -> Attempt<()> {
        if let Some(bits) = test.bits() {
            return self.require(bits != 0, why);
        }
        let reason = self.reason(why);
        self.emit(Op::Guard(reason), &[test]);
        Ok(())
    }

    /// Parts the current path into the one on which `test` holds, and the one on which it fails.
    pub(super) fn branch(&mut self, test: Operand) -> [Option<CodePath<'a>>; 2] {
        match test.bits() {
            Some(0) => return [None, Some(take(&mut self.path))],
            Some(_) => return [Some(take(&mut self.path)), None],
            None => {}
        }
        let blocks = [self.new_block(), self.new_block()];
        self.terminate(Terminator::Branch(
            test,
            blocks.map(|to| Edge {
                to,
                arguments: Vec::new(),
            }),
        ));
        let stack = take(&mut self.path).stack;
        self.work += stack.len() / 16;
        let yes = CodePath {
            block: blocks[0],
            stack: stack.clone(),
        };
        [
            Some(yes),
            Some(CodePath {
                block: blocks[1],
                stack,
            }),
        ]
    }

    /// Makes a table of the cases, to be indexed by their selector.
    pub(super) fn table_of(&mut self, cases: &[Case<i64>]) -> Operand {
        let selectors = || cases.iter().map(|&(selector, _)| selector);
        let first = selectors().min().unwrap_or(0);
        let mut table = vec![0; (selectors().max().unwrap_or(0) - first + 1) as usize];
        for &(selector, entry) in cases {
            table[(selector - first) as usize] = entry;
        }
        self.work += table.len() / 8 + self.graph.tables.len() / 16;
        let known = self.graph.tables.iter().position(|other| *other == table);
        let index = known.unwrap_or_else(|| {
            self.graph.tables.push(table);
            self.graph.tables.len() - 1
        });
        Operand::Table {
            index: index as u32,
            first: first as i32,
        }
    }

    /// The bits of the number that `selector` picks.
    pub(super) fn look_up_number(
        &mut self,
        class: RegisterClass,
        selector: Operand,
        cases: &[Case<i64>],
    ) -> Operand {
        if let Some(bits) = only_entry(cases, |(_, entry)| entry) {
            return Operand::Number(bits);
        }
        let table = self.table_of(cases);
        self.emit_as(class, Op::Lookup, &[table, selector])
    }

    /// The index or the word that `selector` picks. Most are the selector plus a constant.
    pub(super) fn look_up<T: Copy>(
        &mut self,
        selector: Operand,
        cases: &[Case<T>],
        entry: impl Fn(T) -> i64,
    ) -> Operand {
        let cases = Vec::from_iter(cases.iter().map(|&(at, case)| (at, entry(case))));
        if let Some(only) = only_entry(&cases, |(_, entry)| entry) {
            return Immediate(only);
        }
        if let Some(offset) = only_entry(&cases, |(at, entry)| entry.wrapping_sub(at)) {
            return self.emit(Op::Add, &[selector, Immediate(offset)]);
        }
        self.look_up_number(RegisterClass::Integer, selector, &cases)
    }

    /// Whether the case that `selector` picks is one for which `holds` does.
    pub(super) fn test_cases<T: Copy>(
        &mut self,
        selector: Operand,
        cases: &[Case<T>],
        holds: impl Fn(T) -> bool,
    ) -> Operand {
        let outcomes = Vec::from_iter(cases.iter().map(|&(at, case)| (at, holds(case))));
        let with_outcome = |wanted| {
            Vec::from_iter(
                outcomes
                    .iter()
                    .filter(|case| case.1 == wanted)
                    .map(|case| case.0),
            )
        };
        match (&with_outcome(true)[..], &with_outcome(false)[..]) {
            (_, []) => TRUE,
            ([], _) => FALSE,
            // A selector that can only be 0 or 1 is a test already.
            (&[1], &[0]) => selector,
            (&[only], _) => self.emit(Op::Equal, &[selector, Immediate(only)]),
            (_, &[only]) => self.emit(Op::NotEqual, &[selector, Immediate(only)]),
            _ => self.look_up(selector, &outcomes, i64::from),
        }
    }
}

/// What `key` gives, if it gives the same for every case.
fn only_entry(cases: &[Case<i64>], key: impl Fn(Case<i64>) -> i64) -> Option<i64> {
    let first = cases.first().map_or(0, |&case| key(case));
    cases
        .iter()
        .all(|&case| key(case) == first)
        .then_some(first)
}
