//! The instructions that neither jump nor call.

use super::control::Activation;
use super::value::{Closure, Constant, Partial, Upvalue};
use super::{Attempt, Specialiser};
use crate::internal::lua::compiler::front::{Capture, Instruction};

impl<'a> Specialiser<'a> {
    /// Executes an instruction that goes on to the next.
    pub(super) fn execute_plain(
        &mut self,
        frame: &Activation<'a>,
        instruction: &'a Instruction,
    ) -> Attempt<()> {
        let (to, value) = match *instruction {
            Instruction::Move { to, ref from } => (to, self.rvalue(frame, from)),
            Instruction::GetGlobal { to, ref path } => (to, self.global(frame.closure, path)?),
            Instruction::GetUpvalue { to, upvalue } => {
                match frame.closure.upvalues[usize::from(upvalue)] {
                    Upvalue::Value(value) => (to, value),
                    Upvalue::Slot(slot) => (to, self.path.stack[slot]),
                    Upvalue::Own => (to, Partial::Closure(frame.closure)),
                }
            }
            Instruction::Get { to, table, ref key } => (
                to,
                self.index(self.register(frame, table), self.rvalue(frame, key))?,
            ),
            Instruction::GetMethod {
                to,
                object,
                ref name,
            } => {
                let object = self.register(frame, object);
                let method = self.index(object, self.literal(name))?;
                let object = self.without_nil(object);
                self.set_register(frame, to + 1, object);
                (to, method)
            }
            Instruction::Closure {
                to,
                function,
                ref captures,
            } => (to, self.new_closure(frame, to, function, captures)),
            Instruction::Arithmetic {
                to,
                operator,
                ref left,
                ref right,
            } => (
                to,
                self.arithmetic(
                    operator,
                    self.rvalue(frame, left),
                    self.rvalue(frame, right),
                )?,
            ),
            Instruction::Logical {
                to,
                left,
                ref right,
                keeps_truthy,
            } => (
                to,
                self.logical(
                    self.register(frame, left),
                    self.rvalue(frame, right),
                    keeps_truthy,
                )?,
            ),
            Instruction::Concatenate { to, parts } => {
                let parts = self.take_values(frame, parts)?;
                (to, self.concatenate(&parts)?)
            }
            Instruction::Not { to, from } => {
                let is_truthy = self.is_truthy(self.register(frame, from))?;
                (
                    to,
                    self.one_of(
                        is_truthy,
                        [(0, Constant::Boolean(true)), (1, Constant::Boolean(false))],
                    ),
                )
            }
            Instruction::Negate { to, from } => (to, self.negate(self.register(frame, from))?),
            Instruction::Length { to, from } => (to, self.length(self.register(frame, from))?),
            Instruction::NewTable { to, ref fields } => {
                let table = self.new_table("constructor")?;
                for (key, value) in fields {
                    self.assign(table, self.literal(key), self.literal(value))?;
                }
                (to, table)
            }
            Instruction::CountStep { base } => (base + 2, self.count_step(frame, base)?),
            _ => return self.execute_without_result(frame, instruction),
        };
        self.set_register(frame, to, value);
        Ok(())
    }

    fn execute_without_result(
        &mut self,
        frame: &Activation<'a>,
        instruction: &'a Instruction,
    ) -> Attempt<()> {
        match *instruction {
            Instruction::SetUpvalue { upvalue, from } => {
                match frame.closure.upvalues[usize::from(upvalue)] {
                    Upvalue::Slot(slot) => self.path.stack[slot] = self.register(frame, from),
                    _ => return Err(self.give_up("a variable from outside the call is assigned")),
                }
            }
            Instruction::Close { from } => {
                for value in &mut self.path.stack {
                    if matches!(value, Partial::Closure(closure) if closure.highest_slot >= Some(frame.slot(from)))
                    {
                        *value = Partial::Lost;
                    }
                }
            }
            Instruction::Set {
                table,
                ref key,
                from,
            } => {
                self.assign(
                    self.register(frame, table),
                    self.rvalue(frame, key),
                    self.register(frame, from),
                )?;
            }
            Instruction::SetList {
                table,
                items,
                first_index,
            } => {
                let items = self.take_values(frame, items)?;
                self.set_list(self.register(frame, table), first_index.into(), items)?;
            }
            Instruction::Varargs { to, results } => {
                self.put_values(frame, to, results, frame.varargs.clone())?
            }
            Instruction::Unsupported(why) => return Err(self.give_up(why)),
            _ => {}
        }
        Ok(())
    }

    fn new_closure(
        &mut self,
        frame: &Activation<'a>,
        to: u8,
        function: usize,
        captures: &[Capture],
    ) -> Partial<'a> {
        let upvalue = |capture: &Capture| match *capture {
            Capture::Value(register) if register == to => Upvalue::Own,
            Capture::Value(register) => Upvalue::Value(self.register(frame, register)),
            Capture::Local(register) => Upvalue::Slot(frame.slot(register)),
            Capture::Upvalue(index) => match frame.closure.upvalues[usize::from(index)] {
                Upvalue::Own => Upvalue::Value(Partial::Closure(frame.closure)),
                other => other,
            },
        };
        let upvalues = &*self
            .arena
            .alloc_slice_fill_iter(captures.iter().map(upvalue));
        Partial::Closure(self.arena.alloc(Closure {
            function: &frame.closure.chunk.functions[function],
            upvalues,
            highest_slot: upvalues.iter().filter_map(Upvalue::highest_slot).max(),
            ..*frame.closure
        }))
    }
}
