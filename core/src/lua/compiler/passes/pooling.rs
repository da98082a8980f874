//! Parting a program's code from its numbers, so that setups which differ only in numbers have equal
//! graphs, and can share their machine code.

use std::mem::take;

use crate::internal::lua::compiler::ir::{Graph, Op, Operand, Register, Terminator};

/// Returns the program's data, and the old index of each reason to give up that is left.
pub fn pool_numbers(graph: &mut Graph) -> (Vec<i64>, Vec<u32>) {
    renumber_registers(graph);
    (move_numbers_out(graph), renumber_reasons(graph))
}

/// The data's length is a power of two, so that a mask keeps any index within it.
fn move_numbers_out(graph: &mut Graph) -> Vec<i64> {
    let tables = take(&mut graph.tables);
    let mut starts = vec![None; tables.len()];
    let mut data = Vec::new();
    for block in &mut graph.blocks {
        block.visit_operands(|operand| match *operand {
            Operand::Number(bits) => {
                *operand = Operand::Data(data.len() as u32);
                data.push(bits);
            }
            Operand::Table { index, first } => {
                let table = &tables[index as usize];
                let start = *starts[index as usize].get_or_insert_with(|| {
                    data.extend(table);
                    data.len() - table.len()
                });
                *operand = Operand::Immediate(start as i64 - i64::from(first));
            }
            _ => {}
        });
    }
    data.resize(data.len().next_power_of_two(), 0);
    data
}

fn renumber_registers(graph: &mut Graph) {
    let old_classes = take(&mut graph.classes);
    let mut new_registers = vec![Register(0); old_classes.len()];
    for block in &mut graph.blocks {
        let results = block
            .statements
            .iter_mut()
            .map(|statement| &mut statement.result);
        for register in block.parameters.iter_mut().chain(results) {
            let old = register.0 as usize;
            *register = Register(graph.classes.len() as u32);
            new_registers[old] = *register;
            graph.classes.push(old_classes[old]);
        }
    }
    for block in &mut graph.blocks {
        block.visit_operands(|operand| {
            if let Operand::Register(register) = operand {
                *register = new_registers[register.0 as usize];
            }
        });
    }
}

fn renumber_reasons(graph: &mut Graph) -> Vec<u32> {
    let mut old_indices = Vec::new();
    let mut renumber = |reason: &mut u32| {
        let known = old_indices.iter().position(|old| old == reason);
        let index = known.unwrap_or_else(|| {
            old_indices.push(*reason);
            old_indices.len() - 1
        });
        *reason = index as u32;
    };
    for block in &mut graph.blocks {
        for statement in &mut block.statements {
            if let Op::Guard(reason) = &mut statement.op {
                renumber(reason);
            }
        }
        if let Terminator::GiveUp(reason) = &mut block.terminator {
            renumber(reason);
        }
    }
    old_indices
}
