//! Loops. One whose length is known is unrolled, unless that makes too much code. Any other is
//! rolled: it stays a loop, with a parameter for each value that changes in it.
//!
//! Take `local sum = 0 for _, o in player.objects do sum += o.price / 2 end`. The first pass gives the
//! head a parameter for `sum`, and assumes it whole, as 0 is. The path that comes round brings a
//! float. So the assumption widens, that pass is thrown away, and the second one fits. A variable that
//! only a closure could assign is assumed not to change, until a path comes round with another value.

use std::mem::take;

use super::control::Activation;
use super::value::{Constant, Deferral, Partial, TypeSet};
use super::{Attempt, CodePath, Specialiser};
use crate::internal::lua::compiler::front::{Instruction, Operator};
use crate::internal::lua::compiler::ir::Op;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::memory::FUEL;

const MAX_UNROLLED_TURNS: usize = 64;
/// The most statements of an unrolled loop.
const MAX_UNROLLED: usize = 4_000;
/// The same where unrolling gains little, since the loop has a rolled one in it, and in a function
/// that has proved too large.
const MAX_UNROLLED_FRUGALLY: usize = 400;
/// The most work on unrolling one loop once.
const MAX_UNROLLING_WORK: usize = 100_000;

/// How far a pass had come.
#[derive(Clone, Copy)]
struct Milestone {
    statements: usize,
    work: usize,
    rolled_loops: usize,
}

impl<'a> Specialiser<'a> {
    /// Follows the current path through the loop from `head` to before `end`.
    pub(super) fn run_loop(&mut self, frame: &mut Activation<'a>, head: usize, end: usize) {
        self.arrive_at(frame, head);
        let site = self.at.site;
        let turns = match frame.function.code[head].instruction {
            Instruction::CountTest { base, .. } => self.turns_of_count(frame, base),
            Instruction::Iterate { base, .. } => self.turns_of_iteration(frame, base),
            // A `while` or a `repeat` is unrolled if it takes no code.
            _ => Some(MAX_UNROLLED_TURNS),
        };
        match turns {
            Some(turns) if turns <= MAX_UNROLLED_TURNS && !self.assumptions.is_rolled(site) => {
                if !self.unroll(frame, head, end, turns) {
                    self.assumptions.roll(site);
                }
            }
            _ => self.roll(frame, head, end, site),
        }
    }

    /// Follows the loop once, and returns the paths that come back to its head.
    fn go_round(
        &mut self,
        frame: &mut Activation<'a>,
        head: usize,
        end: usize,
    ) -> Vec<CodePath<'a>> {
        frame.loops.push((head, Vec::new()));
        self.run_straight(frame, head);
        self.run_until(frame, end);
        frame.loops.pop().unwrap_or_default().1
    }

    fn milestone(&self) -> Milestone {
        Milestone {
            statements: self.graph.classes.len(),
            work: self.work,
            rolled_loops: self.rolled_loops,
        }
    }

    /// Returns false if the loop had better be rolled. What is left of it then is.
    fn unroll(
        &mut self,
        frame: &mut Activation<'a>,
        head: usize,
        end: usize,
        turns: usize,
    ) -> bool {
        let is_for = matches!(
            frame.function.code[head].instruction,
            Instruction::CountTest { .. } | Instruction::Iterate { .. }
        );
        let start = self.milestone();
        for done in 1..=turns + 1 {
            let come_back = self.go_round(frame, head, end);
            if self.merge_at(frame, head, come_back).is_err() {
                return true;
            }
            let now = self.milestone();
            let has_rolled_loop = now.rolled_loops > start.rolled_loops;
            let allowed = if !is_for {
                0
            } else if self.assumptions.is_frugal || has_rolled_loop {
                MAX_UNROLLED_FRUGALLY
            } else {
                MAX_UNROLLED
            };
            let projected = |so_far: usize| so_far * turns / done;
            let is_too_long = projected(now.statements - start.statements) > allowed
                || projected(now.work - start.work) > MAX_UNROLLING_WORK;
            if is_too_long && turns > 1 {
                break;
            }
        }
        // The rest of the function has assumptions to find too, so the pass goes on.
        self.arrive_at(frame, head);
        self.roll(frame, head, end, self.at.site);
        false
    }

    fn roll(&mut self, frame: &mut Activation<'a>, head: usize, end: usize, site: u64) {
        self.rolled_loops += 1;
        let flow = &frame.function.flow;
        let live = flow.live_at(head);
        let written = flow.written_in(head, end);
        let register_at = |slot: usize| {
            slot.checked_sub(frame.base)
                .filter(|&register| register < frame.function.registers)
        };
        let is_written = |slot| {
            register_at(slot)
                .is_some_and(|register| live.contains(register) && written.contains(register))
        };
        // A closure may assign a variable of this function, or of one that has called it.
        let is_shared =
            |slot| register_at(slot).is_none_or(|register| flow.shared.contains(register));

        let block = self.new_block();
        let mut stack = self.path.stack.clone();
        let mut parameters = Vec::new();
        let mut invariants = Vec::new();
        for (slot, value) in stack.iter_mut().enumerate() {
            if is_written(slot) || self.assumptions.carried(site, slot).is_some() {
                let entry = self.type_of(*value);
                let types = self.assumptions.enter_loop(site, slot, entry);
                parameters.push((slot, types));
                *value = self.add_parameter(block, types);
            } else if is_shared(slot) {
                invariants.push((slot, *value));
            }
        }
        if self.jump(block, &parameters).is_err() {
            return;
        }

        self.path = CodePath { block, stack };
        let steps_before = self.steps;
        let come_back = self.go_round(frame, head, end);
        let steps = self.steps - steps_before;
        for path in come_back {
            self.path = path;
            self.arrive_at(frame, head);
            if self.check_or_widen(site, &parameters, &invariants) && self.burn_fuel(steps).is_ok()
            {
                let _ = self.jump(block, &parameters);
            }
        }
    }

    /// Whether the current path comes round with values that the loop's code was made for. If not, it
    /// widens the assumptions for the next pass.
    fn check_or_widen(
        &mut self,
        site: u64,
        parameters: &[(usize, TypeSet<'a>)],
        invariants: &[(usize, Partial<'a>)],
    ) -> bool {
        let stack = take(&mut self.path.stack);
        let changed = invariants
            .iter()
            .filter(|&&(slot, value)| !stack[slot].is_same(&value));
        let unforeseen = changed.map(|&(slot, _)| (slot, TypeSet::default()));
        let mut keeps = true;
        for (slot, assumed) in parameters.iter().copied().chain(unforeseen) {
            let found = self.type_of(stack[slot]);
            keeps &= self.assumptions.come_round(site, slot, assumed, found);
        }
        self.path.stack = stack;
        keeps
    }

    fn burn_fuel(&mut self, steps: i64) -> Attempt<()> {
        let fuel = self.load(Immediate(FUEL), 0);
        let left = self.emit(Op::Subtract, &[fuel, Immediate(steps)]);
        self.store(Immediate(FUEL), 0, left);
        let has_fuel = self.emit(Op::Less, &[Immediate(0), left]);
        self.guard(has_fuel, "the loop runs long")
    }

    /// The limit, the step and the counter of a numeric `for`.
    fn count_of(&self, frame: &Activation<'a>, base: u8) -> [Partial<'a>; 3] {
        [0, 1, 2].map(|offset| self.register(frame, base + offset))
    }

    fn turns_of_count(&self, frame: &Activation<'a>, base: u8) -> Option<usize> {
        let [limit, step, counter] = self
            .count_of(frame, base)
            .map(|value| value.constant().and_then(Constant::as_number));
        let turns = ((limit? - counter?) / step?).floor() + 1.0;
        Some(turns as usize)
    }

    fn turns_of_iteration(&mut self, frame: &Activation<'a>, base: u8) -> Option<usize> {
        let Partial::Deferred(Deferral::Items | Deferral::Matches | Deferral::Keys, list) =
            self.register(frame, base)
        else {
            return None;
        };
        self.length_of_constant(list.constant()?)
    }

    /// Whether a numeric `for` goes on.
    pub(super) fn count_test(&mut self, frame: &Activation<'a>, base: u8) -> Attempt<Operand> {
        let [limit, step, counter] = self.count_of(frame, base);
        // Strings would be compared as strings.
        self.float(counter)?;
        let is_rising = self.is_less(Partial::Known(Constant::whole(0)), step, false)?;
        let is_up_to_limit = self.is_less(counter, limit, true)?;
        let is_down_to_limit = self.is_less(limit, counter, true)?;
        Ok(self.select(is_rising, is_up_to_limit, is_down_to_limit))
    }

    pub(super) fn count_step(&mut self, frame: &Activation<'a>, base: u8) -> Attempt<Partial<'a>> {
        let [_, step, counter] = self.count_of(frame, base);
        self.arithmetic(Operator::Add, counter, step)
    }
}
