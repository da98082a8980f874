//! The compiler of house rules. `docs/architecture.md` is its map.
//!
//! All that a script loaded is frozen, and so is the edition. So each function is specialised for its
//! rule set, and little of it is left:
//!
//! | | |
//! |---|---|
//! | `front` | copies what the script made, and decodes its bytecode |
//! | `specialise` | evaluates the function partially, into the form of `ir.rs` |
//! | `passes` | tidy that up |
//! | `back` | runs it: on a register machine, and once it is hot as machine code |
//!
//! A call has no effect until it returns, so compiled code may give up at any point. Luau then runs
//! the call from the start. Luau stays the definition of the language, and every error is Luau's.

mod back;
mod dump;
mod front;
mod ir;
mod memory;
mod passes;
mod programs;
mod ration;
mod routine;
mod specialise;

use derive_more::Display;

pub use back::{Completed, Program, Request, VariableAccess};
pub use dump::Stage;
pub use front::Image;
pub use programs::{CompilerMode, Programs};
pub use ration::CompileRation;
pub use routine::{AnswerKind, Role, Routine, declaration};

/// A number that the advice on a range, or a plan, does not give.
pub const ABSENT: i64 = i64::MIN;

/// Why a function, or one way through it, is left to Luau.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
#[display("{source}:{line}: {why}")]
pub struct Reason {
    pub source: String,
    pub line: usize,
    pub why: String,
}

impl Reason {
    pub fn new(source: &str, line: usize, why: &str) -> Self {
        Self {
            source: source.into(),
            line,
            why: why.into(),
        }
    }
}
