//! Simplifying the control-flow graph: fewer blocks, and fewer branches for a processor to predict.

use std::mem::take;

use crate::internal::lua::compiler::ir::{
    BasicBlock, Edge, Graph, Op, Operand, Register, RegisterClass, Statement, Terminator,
};

/// The most statements of a branch's arm that are worked out whether or not it is taken.
const MAX_SPECULATED: usize = 2;

pub fn simplify(graph: &mut Graph) {
    // Later blocks come first, so that an inner `if` is done with before the one around it.
    let mut predecessors = graph.predecessor_counts();
    for at in (0..graph.blocks.len()).rev() {
        while fold_branch(graph, at, &mut predecessors)
            || convert_if(graph, at, &mut predecessors)
            || absorb_successor(graph, at, &mut predecessors)
        {}
    }
    for at in (0..graph.blocks.len()).rev() {
        skip_empty_successors(graph, at);
    }
    remove_unreachable(graph);
    forward_parameters(graph);
}

/// A branch becomes a jump if its test is constant, and a guard if one of its arms gives up.
fn fold_branch(graph: &mut Graph, at: usize, predecessors: &mut [usize]) -> bool {
    let Terminator::Branch(test, edges) = graph.blocks[at].terminator.clone() else {
        return false;
    };
    let reason_on = |edge: &Edge| match graph.blocks[edge.to].terminator {
        Terminator::GiveUp(reason) => Some(reason),
        _ => None,
    };
    let kept = match (test.bits(), reason_on(&edges[0]), reason_on(&edges[1])) {
        (Some(bits), ..) => usize::from(bits == 0),
        (_, _, Some(reason)) => {
            append(
                graph,
                at,
                Op::Guard(reason),
                vec![test],
                RegisterClass::Integer,
            );
            0
        }
        (_, Some(reason), _) => {
            let is_false = append(
                graph,
                at,
                Op::Equal,
                vec![test, Operand::Immediate(0)],
                RegisterClass::Integer,
            );
            append(
                graph,
                at,
                Op::Guard(reason),
                vec![is_false],
                RegisterClass::Integer,
            );
            1
        }
        _ => return false,
    };
    predecessors[edges[1 - kept].to] -= 1;
    graph.blocks[at].terminator = Terminator::Jump(edges[kept].clone());
    true
}

fn append(
    graph: &mut Graph,
    at: usize,
    op: Op,
    operands: Vec<Operand>,
    class: RegisterClass,
) -> Operand {
    let result = graph.new_register(class);
    graph.blocks[at].statements.push(Statement {
        result,
        op,
        operands,
    });
    Operand::Register(result)
}

/// If-conversion: two short arms that meet again become a `Select` of what they pass on.
fn convert_if(graph: &mut Graph, at: usize, predecessors: &mut [usize]) -> bool {
    let Terminator::Branch(test, edges) = graph.blocks[at].terminator.clone() else {
        return false;
    };
    // The block that is an arm, if it is short, and the edge by which the arm ends.
    let arm = |edge: &Edge| {
        let block = &graph.blocks[edge.to];
        let is_short = predecessors[edge.to] == 1
            && block.parameters.is_empty()
            && block.statements.len() <= MAX_SPECULATED
            && block
                .statements
                .iter()
                .all(|statement| can_speculate(statement.op));
        match &block.terminator {
            Terminator::Jump(onward) if is_short => (Some(edge.to), onward.clone()),
            _ => (None, edge.clone()),
        }
    };
    let [(yes_block, yes), (no_block, no)] = [arm(&edges[0]), arm(&edges[1])];
    if yes.to != no.to {
        return false;
    }
    for arm in [yes_block, no_block].into_iter().flatten() {
        let statements = take(&mut graph.blocks[arm]).statements;
        graph.blocks[at].statements.extend(statements);
        predecessors[arm] = 0;
    }
    let mut arguments = Vec::new();
    for (index, (&if_yes, &if_no)) in yes.arguments.iter().zip(&no.arguments).enumerate() {
        let class = graph.class(graph.blocks[yes.to].parameters[index]);
        arguments.push(if if_yes == if_no {
            if_yes
        } else {
            append(graph, at, Op::Select, vec![test, if_yes, if_no], class)
        });
    }
    predecessors[yes.to] -= 1;
    graph.blocks[at].terminator = Terminator::Jump(Edge {
        to: yes.to,
        arguments,
    });
    true
}

/// Reads cannot fail, since every index is brought within bounds.
fn can_speculate(op: Op) -> bool {
    !op.has_effect() && !matches!(op, Op::Serve(_) | Op::FloatDivide | Op::SquareRoot)
}

/// A block takes in the block that it jumps to, if nothing else leads there.
fn absorb_successor(graph: &mut Graph, at: usize, predecessors: &mut [usize]) -> bool {
    let Terminator::Jump(Edge { to, arguments }) = graph.blocks[at].terminator.clone() else {
        return false;
    };
    if to <= at || predecessors[to] != 1 {
        return false;
    }
    let successor = take(&mut graph.blocks[to]);
    predecessors[to] = 0;
    let block = &mut graph.blocks[at];
    for (result, argument) in successor.parameters.into_iter().zip(arguments) {
        // This is a copy, which value numbering removes.
        let operands = vec![Operand::Immediate(1), argument, argument];
        block.statements.push(Statement {
            result,
            op: Op::Select,
            operands,
        });
    }
    block.statements.extend(successor.statements);
    block.terminator = successor.terminator;
    true
}

/// An edge to a block that only jumps on goes straight to where that jump goes.
fn skip_empty_successors(graph: &mut Graph, at: usize) {
    let mut terminator = take(&mut graph.blocks[at].terminator);
    for edge in terminator
        .edges_mut()
        .iter_mut()
        .filter(|edge| edge.to > at)
    {
        let BasicBlock {
            parameters,
            statements,
            terminator,
        } = &graph.blocks[edge.to];
        if let ([], [], Terminator::Jump(onward)) = (&parameters[..], &statements[..], terminator) {
            *edge = onward.clone();
        }
    }
    graph.blocks[at].terminator = terminator;
}

fn remove_unreachable(graph: &mut Graph) {
    let mut is_reached = vec![false; graph.blocks.len()];
    is_reached[0] = true;
    let mut new_indices = Vec::new();
    let mut blocks = Vec::new();
    for (at, block) in take(&mut graph.blocks).into_iter().enumerate() {
        new_indices.push(blocks.len());
        if is_reached[at] {
            for edge in block.terminator.edges() {
                is_reached[edge.to] = true;
            }
            blocks.push(block);
        }
    }
    for edge in blocks
        .iter_mut()
        .flat_map(|block| block.terminator.edges_mut())
    {
        edge.to = new_indices[edge.to];
    }
    graph.blocks = blocks;
}

/// Where every edge passes a parameter the same value, or the parameter itself, that value is used
/// in its place.
fn forward_parameters(graph: &mut Graph) {
    let mut passed: Vec<Vec<Operand>> = vec![Vec::new(); graph.classes.len()];
    for edge in graph
        .blocks
        .iter()
        .flat_map(|block| block.terminator.edges())
    {
        for (&parameter, &argument) in graph.blocks[edge.to].parameters.iter().zip(&edge.arguments)
        {
            let values = &mut passed[parameter.0 as usize];
            if argument != Operand::Register(parameter)
                && values.len() < 2
                && !values.contains(&argument)
            {
                values.push(argument);
            }
        }
    }
    for block in &mut graph.blocks {
        block.visit_operands(|operand| {
            while let Operand::Register(Register(index)) = *operand
                && let [only] = passed[index as usize][..]
            {
                *operand = only;
            }
        });
    }
}
