//! Following the instructions of one function.
//!
//! Paths wait at the instruction that they have come to, and the earliest is always taken next. So
//! all the paths that lead to an instruction are merged before it is run.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::mem::take;

use rustc_hash::FxBuildHasher;

use super::calls::Returned;
use super::value::{Closure, Constant, Partial};
use super::{Attempt, CodePath, Specialiser};
use crate::internal::lua::compiler::front::{
    Condition, Datum, DecodedFunction, Instruction, Rvalue, ValueRun,
};
use crate::internal::lua::compiler::ir::Operand;

/// The partial evaluator recurses as deeply as calls and loops nest.
const STACK_NEEDED: usize = 256 << 10;

/// The most arguments or results of one call.
const MAX_VALUES: usize = 256;

/// A call that is being inlined.
pub struct Activation<'a> {
    pub closure: &'a Closure<'a>,
    pub function: &'a DecodedFunction,
    /// Where its registers begin in the stack.
    pub base: usize,
    pub site: u64,
    pub varargs: Vec<Partial<'a>>,
    /// By an instruction and the height of the stack, which differs with the number of open results.
    pub waiting: BTreeMap<(usize, usize), Vec<CodePath<'a>>>,
    /// The head of each loop that is under way, with the paths that have come back to it.
    pub loops: Vec<(usize, Vec<CodePath<'a>>)>,
    pub returned: Vec<Returned<'a>>,
}

impl Activation<'_> {
    pub fn slot(&self, register: u8) -> usize {
        self.base + usize::from(register)
    }

    /// The place in the stack after its registers.
    pub fn top(&self) -> usize {
        self.base + self.function.registers
    }
}

/// Whether the current path goes on to the next instruction.
enum InstructionOutcome {
    Onward,
    /// It has been left to wait elsewhere, or has returned.
    Parked,
}

impl<'a> Specialiser<'a> {
    /// Follows the paths that wait at instructions before `end`.
    pub(super) fn run_until(&mut self, frame: &mut Activation<'a>, end: usize) {
        while let Some(first) = frame.waiting.first_entry()
            && first.key().0 < end
        {
            let ((at, _), paths) = first.remove_entry();
            if self.merge_at(frame, at, paths).is_err() {
                continue;
            }
            stacker::maybe_grow(STACK_NEEDED, 4 * STACK_NEEDED, || {
                match frame.function.flow.loop_end(at) {
                    Some(loop_end) => self.run_loop(frame, at, loop_end),
                    None => self.run_straight(frame, at),
                }
            });
        }
    }

    /// Registers that nothing will read are cleared first, so that they need no parameters.
    pub(super) fn merge_at(
        &mut self,
        frame: &Activation<'a>,
        at: usize,
        mut paths: Vec<CodePath<'a>>,
    ) -> Attempt<()> {
        if paths.len() > 1 {
            let live = frame.function.flow.live_at(at);
            for register in
                (0..frame.function.registers).filter(|&register| !live.contains(register))
            {
                for path in &mut paths {
                    path.stack[frame.base + register] = Partial::NIL;
                }
            }
        }
        self.merge(paths)
    }

    /// Follows the current path up to a branch or a join.
    pub(super) fn run_straight(&mut self, frame: &mut Activation<'a>, mut at: usize) {
        loop {
            let next = frame.function.code[at].next;
            match self.execute(frame, at) {
                Ok(InstructionOutcome::Onward)
                    if next > at && !frame.function.flow.is_join(next) =>
                {
                    at = next
                }
                Ok(InstructionOutcome::Onward) => return self.go_to(frame, next),
                Ok(InstructionOutcome::Parked) | Err(_) => return,
            }
        }
    }

    /// Leaves the current path to wait at an instruction. First it does jump threading: the path
    /// passes any jump whose outcome it knows, which merging would make it forget.
    pub(super) fn go_to(&mut self, frame: &mut Activation<'a>, mut at: usize) {
        while frame.function.flow.loop_end(at).is_none() {
            let decoded = &frame.function.code[at];
            at = match decoded.instruction {
                Instruction::Nothing => decoded.next,
                Instruction::Return(_) => return self.run_straight(frame, at),
                Instruction::JumpIf {
                    condition: Condition::Truthy(register),
                    expected,
                    target,
                } => match known_truth(self.path.stack[frame.slot(register)]) {
                    Some(truth) if truth == expected => target,
                    Some(_) => decoded.next,
                    None => break,
                },
                _ => break,
            };
        }
        let path = take(&mut self.path);
        match frame.loops.iter_mut().find(|(head, _)| *head == at) {
            Some((_, come_back)) => come_back.push(path),
            None => frame
                .waiting
                .entry((at, path.stack.len()))
                .or_default()
                .push(path),
        }
    }

    /// Notes that the partial evaluator is at this instruction.
    pub(super) fn arrive_at(&mut self, frame: &Activation<'a>, at: usize) {
        self.at.site = FxBuildHasher.hash_one((frame.site, at));
        if frame.closure.globals.is_some() {
            self.at.source = &frame.closure.chunk.source;
            self.at.line = frame.function.code[at].line;
        }
    }

    pub(super) fn register(&self, frame: &Activation<'a>, register: u8) -> Partial<'a> {
        self.path.stack[frame.slot(register)]
    }

    pub(super) fn set_register(
        &mut self,
        frame: &Activation<'a>,
        register: u8,
        value: Partial<'a>,
    ) {
        self.path.stack[frame.slot(register)] = value;
    }

    pub(super) fn literal(&self, datum: &'a Datum) -> Partial<'a> {
        Partial::Known(Constant::of(self.at.rule, datum))
    }

    pub(super) fn rvalue(&self, frame: &Activation<'a>, rvalue: &'a Rvalue) -> Partial<'a> {
        match rvalue {
            &Rvalue::Register(register) => self.register(frame, register),
            Rvalue::Literal(datum) => self.literal(datum),
        }
    }

    /// The values of `run`. It takes the open results off the stack.
    pub(super) fn take_values(
        &mut self,
        frame: &Activation<'a>,
        run: ValueRun,
    ) -> Attempt<Vec<Partial<'a>>> {
        let mut values = self.path.stack[frame.slot(run.first)..][..run.count.into()].to_vec();
        if run.is_open {
            let open = self.path.stack.split_off(frame.top());
            // What is lost may have stood for any number of values.
            self.require(
                open.last() != Some(&Partial::Lost),
                "the results of a function differ too much between its paths",
            )?;
            values.extend(open);
            self.work += values.len() / 8;
            self.require(
                values.len() <= MAX_VALUES,
                "too many values are passed at once",
            )?;
        }
        Ok(values)
    }

    /// Puts `count` values in the registers from `first` on, or with no count leaves them all open.
    pub(super) fn put_values(
        &mut self,
        frame: &Activation<'a>,
        first: u8,
        count: Option<u8>,
        values: Vec<Partial<'a>>,
    ) -> Attempt<()> {
        match count {
            Some(count) => {
                let values = self.exactly(count.into(), values)?;
                self.path.stack[frame.slot(first)..][..count.into()].copy_from_slice(&values);
            }
            None => self.path.stack.extend(values),
        }
        Ok(())
    }

    fn execute(&mut self, frame: &mut Activation<'a>, at: usize) -> Attempt<InstructionOutcome> {
        self.arrive_at(frame, at);
        self.work += 1;
        self.steps += 1;
        self.require(!self.is_exhausted(), "the function is too large")?;
        let decoded = &frame.function.code[at];
        match &decoded.instruction {
            &Instruction::Call {
                base,
                arguments,
                results,
            } => {
                let function = self.register(frame, base);
                let arguments = self.take_values(frame, arguments)?;
                if let Instruction::Iterate { .. } = frame.function.code[decoded.next].instruction {
                    // Every loop's iterator comes from a call: of the loop guard, or in a model.
                    let iterator = self.begin_iteration(function, arguments)?;
                    self.put_values(frame, base, results, iterator)?;
                    return Ok(InstructionOutcome::Onward);
                }
                for Returned { path, values } in
                    self.call(function, arguments, results.map(usize::from))
                {
                    self.path = path;
                    self.arrive_at(frame, at);
                    if self.put_values(frame, base, results, values).is_ok() {
                        self.go_to(frame, decoded.next);
                    }
                }
            }
            &Instruction::Return(run) => {
                let values = self.take_values(frame, run)?;
                self.path.stack.truncate(frame.base);
                frame.returned.push(Returned {
                    path: take(&mut self.path),
                    values,
                });
            }
            Instruction::JumpIf {
                condition,
                expected,
                target,
            } => {
                let targets = if *expected {
                    [*target, decoded.next]
                } else {
                    [decoded.next, *target]
                };
                self.jump_if(frame, condition, targets)?;
            }
            &Instruction::CountTest { base, exit } => {
                let goes_on = self.count_test(frame, base)?;
                self.branch_to(frame, goes_on, [decoded.next, exit], |_, _, _| {});
            }
            &Instruction::Iterate {
                base,
                variables,
                exit,
            } => {
                let (is_over, values) = self.iterate(frame, base, variables)?;
                let [over, going_on] = self.branch(is_over);
                if let Some(path) = over {
                    self.path = path;
                    self.go_to(frame, exit);
                }
                if let Some(path) = going_on {
                    self.path = path;
                    self.bind_loop_variables(frame, base, variables, values)?;
                    self.go_to(frame, decoded.next);
                }
            }
            other => {
                self.execute_plain(frame, other)?;
                return Ok(InstructionOutcome::Onward);
            }
        }
        Ok(InstructionOutcome::Parked)
    }

    /// `learn` is told on each path whether `test` holds there.
    fn branch_to(
        &mut self,
        frame: &mut Activation<'a>,
        test: Operand,
        targets: [usize; 2],
        learn: impl Fn(&mut Self, &Activation<'a>, bool),
    ) {
        for ((path, target), holds) in self
            .branch(test)
            .into_iter()
            .zip(targets)
            .zip([true, false])
        {
            if let Some(path) = path {
                self.path = path;
                learn(self, frame, holds);
                self.go_to(frame, target);
            }
        }
    }

    /// The first target is for a condition that holds.
    fn jump_if(
        &mut self,
        frame: &mut Activation<'a>,
        condition: &'a Condition,
        targets: [usize; 2],
    ) -> Attempt<()> {
        match *condition {
            Condition::Truthy(register) => {
                let value = self.register(frame, register);
                let test = self.is_truthy(value)?;
                self.branch_to(frame, test, targets, |this, frame, holds| {
                    let narrowed =
                        this.narrow(value, !holds, |constant| constant.is_truthy() == holds);
                    this.set_register(frame, register, narrowed);
                });
            }
            Condition::Equal(register, ref other) => {
                let value = self.register(frame, register);
                let other = self.rvalue(frame, other);
                let test = self.equals(value, other)?;
                self.branch_to(frame, test, targets, |this, frame, holds| {
                    if let Some(other) =
                        other.constant().filter(|other| other.as_number().is_none())
                    {
                        // A string that the call has made may equal a constant one.
                        let is_constant = holds && other.as_text().is_none();
                        let narrowed = this
                            .narrow(value, is_constant, |constant| (constant == other) == holds);
                        this.set_register(frame, register, narrowed);
                    }
                });
            }
            Condition::Less(left, right) | Condition::AtMost(left, right) => {
                let allows_equal = matches!(condition, Condition::AtMost(..));
                let test = self.is_less(
                    self.register(frame, left),
                    self.register(frame, right),
                    allows_equal,
                )?;
                self.branch_to(frame, test, targets, |_, _, _| {});
            }
        }
        Ok(())
    }
}

/// Whether `value` is truthy, if that is the same in every call.
fn known_truth(value: Partial) -> Option<bool> {
    let (constants, may_be_other): (Vec<Constant>, bool) = match value {
        Partial::Known(constant) => return Some(constant.is_truthy()),
        Partial::OneOf(_, cases) => (cases.iter().map(|case| case.1).collect(), false),
        Partial::Word(_, types) => (
            types.constants.to_vec(),
            types.kinds() > 1 || types.constants.is_empty(),
        ),
        Partial::Lost => return None,
        _ => return Some(true),
    };
    let may_be_truthy = may_be_other || constants.iter().any(|constant| constant.is_truthy());
    let may_be_falsy = constants.iter().any(|constant| !constant.is_truthy());
    (may_be_truthy != may_be_falsy).then_some(may_be_truthy)
}
