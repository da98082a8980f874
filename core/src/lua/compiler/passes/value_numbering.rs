//! Dominator-based value numbering: what was worked out on every way to a statement is not worked
//! out again. It also folds constants, and tests that an earlier branch has decided.

use std::mem::take;

use rustc_hash::FxHashMap;

use crate::internal::lua::compiler::ir::{
    Graph, Op, Operand, Reading, Register, RegisterClass, Service, Statement, Terminator,
};
use crate::internal::lua::compiler::memory::{INPUTS, OUTPUTS};

/// An operation with its operands, and the class of its result.
type Expression = (Op, Vec<Operand>, RegisterClass);

/// Each expression with the blocks in which it is worked out, and its value there.
#[derive(Default)]
struct Available(FxHashMap<Expression, Vec<(usize, Operand)>>);

impl Available {
    fn find(&self, expression: &Expression, at: usize, dominators: &Dominators) -> Option<Operand> {
        let mut places = self.0.get(expression)?.iter().rev();
        places
            .find(|&&(block, _)| dominators.dominates(block, at))
            .map(|&(_, value)| value)
    }

    fn add(&mut self, expression: Expression, at: usize, value: Operand) {
        self.0.entry(expression).or_default().push((at, value));
    }
}

/// The expression under which the outcome of a test is kept, once a guard or a branch has settled it.
fn outcome_of(test: Operand) -> Expression {
    (Op::Guard(0), vec![test], RegisterClass::Integer)
}

pub fn eliminate_repeats(graph: &mut Graph) {
    let dominators = Dominators::of(graph);
    let predecessors = graph.predecessor_counts();
    let writes_variables = graph
        .statements()
        .any(|statement| statement.op == Op::WriteVariable);
    let mut available = Available::default();
    let mut replacements = vec![None; graph.classes.len()];

    for at in 0..graph.blocks.len() {
        let mut block = take(&mut graph.blocks[at]);
        for mut statement in take(&mut block.statements) {
            statement
                .operands
                .iter_mut()
                .for_each(|operand| replace(operand, &replacements));
            let Register(result) = statement.result;
            let (expression, value) = match statement.op {
                Op::Guard(_) => (outcome_of(statement.operands[0]), Operand::Immediate(1)),
                op => (
                    (
                        op,
                        statement.operands.clone(),
                        graph.class(statement.result),
                    ),
                    Operand::Register(statement.result),
                ),
            };
            let known = folded(&statement).or_else(|| available.find(&expression, at, &dominators));
            let is_failing_guard = matches!(statement.op, Op::Guard(_)) && known != Some(value);
            if known.is_some() && !is_failing_guard {
                replacements[result as usize] = known;
                continue;
            }
            if is_repeatable(&statement, writes_variables) {
                available.add(expression, at, value);
            }
            block.statements.push(statement);
        }

        block.visit_final_operands(|operand| replace(operand, &replacements));
        if let Terminator::Branch(test, edges) = &mut block.terminator {
            *test = available
                .find(&outcome_of(*test), at, &dominators)
                .unwrap_or(*test);
            for (edge, outcome) in edges.iter().zip([1, 0]) {
                if predecessors[edge.to] == 1 && test.bits().is_none() {
                    available.add(outcome_of(*test), edge.to, Operand::Immediate(outcome));
                }
            }
        }
        graph.blocks[at] = block;
    }
}

fn replace(operand: &mut Operand, replacements: &[Option<Operand>]) {
    if let Operand::Register(Register(index)) = *operand {
        *operand = replacements[index as usize].unwrap_or(*operand);
    }
}

fn folded(statement: &Statement) -> Option<Operand> {
    match (statement.op, &statement.operands[..]) {
        (Op::Guard(_), &[test]) => test.bits().map(Operand::Immediate),
        (op, operands) => op.fold(operands),
    }
}

/// Whether it gives the same result whenever it runs within one call.
fn is_repeatable(statement: &Statement, writes_variables: bool) -> bool {
    match (statement.op, &statement.operands[..]) {
        (Op::Load, &[Operand::Immediate(address), Operand::Immediate(_)]) => {
            (INPUTS..OUTPUTS).contains(&address)
        }
        (Op::Load, _) => false,
        (Op::Read(Reading::Variable), _) => !writes_variables,
        (Op::Serve(service), _) => matches!(service, Service::Fact | Service::Power),
        (Op::Guard(_), _) => true,
        (op, _) => !op.has_effect(),
    }
}

/// The dominator tree, as the interval that each block's subtree takes in a preorder walk.
struct Dominators {
    starts: Vec<usize>,
    sizes: Vec<usize>,
}

impl Dominators {
    /// The algorithm of Cooper, Harvey and Kennedy. The blocks are in order and the loops are
    /// natural, so one sweep is enough.
    fn of(graph: &Graph) -> Self {
        let count = graph.blocks.len();
        let mut parents: Vec<Option<usize>> = vec![None; count];
        for (at, block) in graph.blocks.iter().enumerate() {
            for edge in block.terminator.edges().iter().filter(|edge| edge.to > at) {
                let mut one = at;
                let mut other = parents[edge.to].unwrap_or(at);
                while one != other {
                    let later = if one > other { &mut one } else { &mut other };
                    *later = parents[*later].unwrap_or(0);
                }
                parents[edge.to] = Some(one);
            }
        }

        let parent = |at: usize| parents[at].unwrap_or(0);
        let mut sizes = vec![1; count];
        for at in (1..count).rev() {
            sizes[parent(at)] += sizes[at];
        }
        let mut starts = vec![0; count];
        let mut next_free = vec![1; count];
        for at in 1..count {
            starts[at] = next_free[parent(at)];
            next_free[parent(at)] += sizes[at];
            next_free[at] = starts[at] + 1;
        }
        Self { starts, sizes }
    }

    fn dominates(&self, block: usize, other: usize) -> bool {
        (self.starts[block]..self.starts[block] + self.sizes[block]).contains(&self.starts[other])
    }
}
