//! Control-flow and data-flow analysis of one function: its loops, its joins, and liveness.

use super::instruction::{Capture, Condition, DecodedInstruction, Instruction, Rvalue, ValueRun};

/// A set of Luau's registers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; 4]);

impl RegisterSet {
    pub fn contains(self, register: usize) -> bool {
        self.0[register / 64] >> (register % 64) & 1 == 1
    }

    fn with(mut self, register: u8) -> Self {
        self.0[usize::from(register / 64)] |= 1 << (register % 64);
        self
    }

    fn with_range(self, first: u8, count: u8) -> Self {
        (first..first.saturating_add(count)).fold(self, Self::with)
    }

    fn with_run(self, run: ValueRun) -> Self {
        self.with_range(run.first, run.count)
    }

    fn with_rvalue(self, rvalue: &Rvalue) -> Self {
        match *rvalue {
            Rvalue::Register(register) => self.with(register),
            Rvalue::Literal(_) => self,
        }
    }

    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }
}

/// Each list is by the index of an instruction.
pub struct ControlFlow {
    /// Whether more than one instruction leads to it.
    is_join: Vec<bool>,
    /// For the head of a loop: the index after its last jump back.
    loop_ends: Vec<Option<usize>>,
    /// The registers whose values may still be read.
    live: Vec<RegisterSet>,
    written: Vec<RegisterSet>,
    /// The registers that closures share. Any call may read or write those.
    pub shared: RegisterSet,
}

impl ControlFlow {
    pub fn of(code: &[DecodedInstruction]) -> Self {
        let mut flow = Self {
            is_join: vec![false; code.len()],
            loop_ends: vec![None; code.len()],
            live: vec![RegisterSet::default(); code.len()],
            written: code
                .iter()
                .map(|decoded| writes(&decoded.instruction))
                .collect(),
            shared: RegisterSet::default(),
        };
        flow.find_joins_and_loops(code);
        flow.find_live_registers(code);
        flow
    }

    pub fn is_join(&self, at: usize) -> bool {
        self.is_join[at]
    }

    pub fn loop_end(&self, head: usize) -> Option<usize> {
        self.loop_ends.get(head).copied().flatten()
    }

    pub fn live_at(&self, at: usize) -> RegisterSet {
        self.live[at].union(self.shared)
    }

    /// The registers that the instructions from `start` to before `end` write.
    pub fn written_in(&self, start: usize, end: usize) -> RegisterSet {
        self.written[start..end]
            .iter()
            .copied()
            .fold(RegisterSet::default(), RegisterSet::union)
    }

    /// A depth-first search from the entry, so that words of data count for nothing.
    fn find_joins_and_loops(&mut self, code: &[DecodedInstruction]) {
        let mut is_reached = vec![false; code.len()];
        is_reached[0] = true;
        let mut waiting = vec![0];
        while let Some(at) = waiting.pop() {
            if let Instruction::Closure { captures, .. } = &code[at].instruction {
                for capture in captures {
                    if let Capture::Local(register) = *capture {
                        self.shared = self.shared.with(register);
                    }
                }
            }
            for successor in successors(&code[at]) {
                if successor <= at {
                    self.loop_ends[successor] = self.loop_ends[successor].max(Some(at + 1));
                }
                if std::mem::replace(&mut is_reached[successor], true) {
                    self.is_join[successor] = true;
                } else {
                    waiting.push(successor);
                }
            }
        }
    }

    /// Backward data-flow analysis, repeated until nothing changes.
    fn find_live_registers(&mut self, code: &[DecodedInstruction]) {
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            for (at, decoded) in code.iter().enumerate().rev() {
                let mut live = reads(&decoded.instruction);
                for successor in successors(decoded) {
                    let later = self.live.get(successor).copied().unwrap_or_default();
                    live = live.union(later.without(self.written[at]));
                }
                has_changed |= std::mem::replace(&mut self.live[at], live) != live;
            }
        }
    }
}

fn successors(decoded: &DecodedInstruction) -> impl Iterator<Item = usize> {
    let next = Some(decoded.next);
    let both = match decoded.instruction {
        Instruction::Return(_) | Instruction::Unsupported(_) => [None, None],
        Instruction::JumpIf { target, .. } => [next, Some(target)],
        Instruction::CountTest { exit, .. } | Instruction::Iterate { exit, .. } => {
            [next, Some(exit)]
        }
        _ => [next, None],
    };
    both.into_iter().flatten()
}

fn reads(instruction: &Instruction) -> RegisterSet {
    use Instruction::*;
    let none = RegisterSet::default();
    match instruction {
        Nothing | GetGlobal { .. } | GetUpvalue { .. } | Close { .. } => none,
        Varargs { .. } | NewTable { .. } | Unsupported(_) => none,
        Move { from, .. } => none.with_rvalue(from),
        SetUpvalue { from, .. } | Not { from, .. } | Negate { from, .. } | Length { from, .. } => {
            none.with(*from)
        }
        Get { table, key, .. } => none.with(*table).with_rvalue(key),
        Set { table, key, from } => none.with(*table).with_rvalue(key).with(*from),
        GetMethod { object, .. } => none.with(*object),
        Closure { captures, .. } => captures.iter().fold(none, |set, capture| match *capture {
            Capture::Value(register) | Capture::Local(register) => set.with(register),
            Capture::Upvalue(_) => set,
        }),
        Call {
            base, arguments, ..
        } => none.with(*base).with_run(*arguments),
        Return(run) | Concatenate { parts: run, .. } => none.with_run(*run),
        JumpIf { condition, .. } => match condition {
            Condition::Truthy(register) => none.with(*register),
            Condition::Equal(left, right) => none.with(*left).with_rvalue(right),
            Condition::Less(left, right) | Condition::AtMost(left, right) => {
                none.with(*left).with(*right)
            }
        },
        Arithmetic { left, right, .. } => none.with_rvalue(left).with_rvalue(right),
        Logical { left, right, .. } => none.with(*left).with_rvalue(right),
        SetList { table, items, .. } => none.with(*table).with_run(*items),
        CountTest { base, .. } | CountStep { base } | Iterate { base, .. } => {
            none.with_range(*base, 3)
        }
    }
}

fn writes(instruction: &Instruction) -> RegisterSet {
    use Instruction::*;
    let none = RegisterSet::default();
    match *instruction {
        Nothing | SetUpvalue { .. } | Close { .. } | Set { .. } | SetList { .. } => none,
        Return(_) | JumpIf { .. } | CountTest { .. } | Unsupported(_) => none,
        Move { to, .. } | GetGlobal { to, .. } | GetUpvalue { to, .. } | Get { to, .. } => {
            none.with(to)
        }
        Closure { to, .. } | Arithmetic { to, .. } | Logical { to, .. } => none.with(to),
        Concatenate { to, .. } | Not { to, .. } | Negate { to, .. } => none.with(to),
        Length { to, .. } | NewTable { to, .. } => none.with(to),
        GetMethod { to, .. } => none.with_range(to, 2),
        Call {
            base: to, results, ..
        }
        | Varargs { to, results } => none.with_range(to, results.unwrap_or(0)),
        CountStep { base } => none.with(base + 2),
        Iterate {
            base, variables, ..
        } => none.with_range(base + 2, variables + 1),
    }
}
