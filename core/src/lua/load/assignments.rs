//! Which outer variables each function assigns.
//!
//! The text cannot tell that. A directive such as `--!native` makes Luau inline functions, and a
//! function then assigns variables that its own text never names. So it is read from the bytecode.

use std::collections::BTreeMap;

use super::bytecode::opcode::{self, CAPTURE, CAPTURE_UPVALUE, SETUPVAL};
use super::bytecode::{Prototype, prototypes};

/// For each function of a chunk, by its index there: the upvalues that it may assign.
#[derive(Debug)]
pub struct Assignments(Vec<AssignedUpvalues>);

/// By an upvalue's index: a line that assigns it. That line may be in a closure which the function
/// makes.
type AssignedUpvalues = BTreeMap<u8, usize>;

impl Assignments {
    /// Returns `None` if the bytecode cannot be read.
    pub fn read(bytecode: &[u8]) -> Option<Self> {
        let mut functions = Vec::new();
        for prototype in prototypes(bytecode)? {
            functions.push(assigned_upvalues(&prototype, &functions)?);
        }
        Some(Self(functions))
    }

    /// A line on which `function` assigns `upvalue`, if it does. Both count from 0.
    pub fn line(&self, function: usize, upvalue: u8) -> Option<usize> {
        self.0[function].get(&upvalue).copied()
    }
}

/// `earlier` holds the results for the functions before this one.
fn assigned_upvalues(
    function: &Prototype,
    earlier: &[AssignedUpvalues],
) -> Option<AssignedUpvalues> {
    let mut assigned = AssignedUpvalues::new();
    let mut at = 0;
    while let Some(&word @ [opcode, _, b, _]) = function.code.get(at) {
        if opcode == SETUPVAL {
            assigned.entry(b).or_insert(function.lines[at]);
        }
        if let Some(closure) = function.closure_made_by(word) {
            // One `CAPTURE` follows for each of the closure's upvalues, in order.
            for (&upvalue, &line) in earlier.get(closure)? {
                match *function.code.get(at + 1 + usize::from(upvalue))? {
                    [CAPTURE, CAPTURE_UPVALUE, own, _] => _ = assigned.entry(own).or_insert(line),
                    // A local variable of this function is new in each call.
                    [CAPTURE, ..] => {}
                    _ => return None,
                }
            }
        }
        at += opcode::width(opcode);
    }
    Some(assigned)
}
