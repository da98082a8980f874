//! Dead-code elimination by mark and sweep, over statements and block parameters.

use crate::internal::lua::compiler::ir::{Graph, Operand, Register, Terminator};

pub fn eliminate(graph: &mut Graph) {
    let is_needed = mark(graph);
    let is_needed = |Register(index): Register| is_needed[index as usize];
    let parameters = Vec::from_iter(graph.blocks.iter().map(|block| block.parameters.clone()));
    for block in &mut graph.blocks {
        block.parameters.retain(|&parameter| is_needed(parameter));
        block
            .statements
            .retain(|statement| is_needed(statement.result));
        for edge in block.terminator.edges_mut() {
            let mut receivers = parameters[edge.to].iter().copied();
            edge.arguments
                .retain(|_| receivers.next().is_some_and(is_needed));
        }
    }
}

/// By register: whether an effect, a branch or the answer depends on it.
fn mark(graph: &Graph) -> Vec<bool> {
    let mut sources: Vec<Vec<Operand>> = vec![Vec::new(); graph.classes.len()];
    let mut waiting = Vec::new();
    for block in &graph.blocks {
        for statement in &block.statements {
            sources[statement.result.0 as usize].clone_from(&statement.operands);
            if statement.op.has_effect() {
                waiting.push(Operand::Register(statement.result));
            }
        }
        if let Terminator::Branch(operand, _) | Terminator::Return(operand) = block.terminator {
            waiting.push(operand);
        }
        for edge in block.terminator.edges() {
            for (parameter, &argument) in
                graph.blocks[edge.to].parameters.iter().zip(&edge.arguments)
            {
                sources[parameter.0 as usize].push(argument);
            }
        }
    }

    let mut is_needed = vec![false; graph.classes.len()];
    while let Some(operand) = waiting.pop() {
        if let Operand::Register(Register(index)) = operand {
            is_needed[index as usize] = true;
            waiting.append(&mut sources[index as usize]);
        }
    }
    is_needed
}
