//! The passes, which each make a graph smaller or quicker without changing what it does.

mod control_flow;
mod dead_code;
mod pooling;
mod value_numbering;

use super::ir::Graph;

pub use pooling::pool_numbers;

pub fn optimise(graph: &mut Graph) {
    // Each pass opens up work for the others, and two rounds find nearly all of it.
    for _ in 0..2 {
        control_flow::simplify(graph);
        value_numbering::eliminate_repeats(graph);
        dead_code::eliminate(graph);
    }
    control_flow::simplify(graph);
}
