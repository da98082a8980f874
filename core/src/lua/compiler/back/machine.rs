//! The register machine, which interprets a graph as it stands.

use std::mem::take;

use super::frame::{CallFrame, VariableAccess};
use crate::internal::lua::compiler::ir::{Edge, Graph, Op, Operand, Reading, Terminator};
use crate::internal::nouns::{Id, Seat, Square};

/// Returns the answer or the reason for giving up, and about how many statements it has run.
pub fn run(graph: &Graph, frame: &mut CallFrame) -> (Result<i64, u32>, usize) {
    let mut registers = take(&mut frame.buffers.registers);
    if registers.len() < graph.classes.len() {
        registers.resize(graph.classes.len(), 0);
    }
    let data = &frame.program.data[..];
    let mut machine = RegisterMachine {
        registers,
        data,
        statements: 0,
    };
    let result = machine.run(graph, frame);
    frame.buffers.registers = machine.registers;
    (result, machine.statements)
}

struct RegisterMachine<'a> {
    /// Values that are being passed on lie after the graph's own for a moment.
    registers: Vec<i64>,
    data: &'a [i64],
    statements: usize,
}

impl RegisterMachine<'_> {
    #[inline(always)]
    fn value(&self, operand: Operand) -> i64 {
        match operand {
            Operand::Register(register) => self.registers[register.0 as usize],
            Operand::Immediate(bits) | Operand::Number(bits) => bits,
            Operand::Data(index) => self.data[index as usize],
            Operand::Table { .. } => unreachable!("the tables are in the data by now"),
        }
    }

    /// Puts the values of `operands` after the registers, and returns where they begin.
    #[inline(always)]
    fn push_values(&mut self, operands: &[Operand]) -> usize {
        let start = self.registers.len();
        for &operand in operands {
            self.registers.push(self.value(operand));
        }
        start
    }

    fn run(&mut self, graph: &Graph, frame: &mut CallFrame) -> Result<i64, u32> {
        let mut block = &graph.blocks[0];
        loop {
            self.statements += 1 + block.statements.len();
            for statement in &block.statements {
                let result = self.execute(statement.op, &statement.operands, frame)?;
                self.registers[statement.result.0 as usize] = result;
            }
            let Edge { to, arguments } = match &block.terminator {
                Terminator::Jump(edge) => edge,
                Terminator::Branch(test, edges) => &edges[usize::from(self.value(*test) == 0)],
                Terminator::Return(answer) => return Ok(self.value(*answer)),
                Terminator::GiveUp(reason) => return Err(*reason),
                Terminator::Unreachable => {
                    unreachable!("every block that can be reached is finished")
                }
            };
            block = &graph.blocks[*to];
            // All the arguments are read before any parameter is written.
            let start = self.push_values(arguments);
            for (index, parameter) in block.parameters.iter().enumerate() {
                self.registers[parameter.0 as usize] = self.registers[start + index];
            }
            self.registers.truncate(start);
        }
    }

    #[inline(always)]
    fn execute(&mut self, op: Op, operands: &[Operand], frame: &mut CallFrame) -> Result<i64, u32> {
        let operand = |index: usize| self.value(operands[index]);
        let address = || operand(0).wrapping_add(operand(1));
        Ok(match op {
            Op::Lookup => self.data[address() as usize & (self.data.len() - 1)],
            Op::Load => frame.memory.get(address()),
            Op::Store => {
                frame.memory.set(address(), operand(2));
                0
            }
            Op::Read(reading) => read(reading, operands.first().map_or(0, |_| operand(0)), frame),
            Op::WriteVariable => {
                if let VariableAccess::Write(vars) = &mut frame.request.vars {
                    vars[operand(0) as usize] = operand(1);
                }
                0
            }
            Op::Guard(reason) if operand(0) == 0 => return Err(reason),
            Op::Serve(service) => {
                let start = self.push_values(operands);
                let result = frame.serve(service, &self.registers[start..]);
                self.registers.truncate(start);
                result
            }
            _ => op.evaluate(operand).unwrap_or_default(),
        })
    }
}

/// A read may be made ahead of the test that it depends on, with any index. Its result is then unused.
#[inline(always)]
fn read(reading: Reading, index: i64, frame: &CallFrame) -> i64 {
    let position = frame.request.position;
    let seat = || Seat::at(index as usize % Seat::LIMIT);
    let square = || Square::at(index as usize % Square::LIMIT);
    let seat_or_nobody = |seat: Option<Seat>| seat.map_or(-1, |seat| seat.index() as i64);
    match reading {
        Reading::Round => position.round().into(),
        Reading::Current => seat_or_nobody(position.current()),
        Reading::StillIn => position.still_in().bits() as i64,
        Reading::Cash => position.cash(seat()).0,
        Reading::Square => position.square(seat()).index() as i64,
        Reading::Holdings => position.holdings(seat()).bits() as i64,
        Reading::Owner => seat_or_nobody(position.owner_at(square())),
        Reading::Level => position.level_at(square()).into(),
        Reading::Variable => frame
            .request
            .vars
            .values()
            .get(index as usize)
            .copied()
            .unwrap_or(0),
    }
}
