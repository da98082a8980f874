//! Luau's bytecode in a tidier form: one instruction for each thing that Lua can do.

use std::fmt;
use std::sync::Arc;

use super::flow::ControlFlow;
use crate::internal::lua::compiler::memory::MAX_TEXT_BYTES;

/// A value that a script had when it finished loading.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Arc<str>),
    /// By its index in the image.
    Table(u32),
    Function(u32),
    /// A function of the library, by a name such as `math.floor`.
    Library(Arc<str>),
    /// A value that compiled code cannot use, such as a string that is not UTF-8.
    Opaque,
}

impl Datum {
    /// A long string is opaque, since every look at a constant is taken to be quick.
    pub fn text(bytes: &[u8]) -> Self {
        match str::from_utf8(bytes) {
            Ok(text) if text.len() <= MAX_TEXT_BYTES => Self::Text(text.into()),
            _ => Self::Opaque,
        }
    }
}

/// What an instruction reads.
#[derive(Clone, Debug)]
pub enum Rvalue {
    Register(u8),
    Literal(Datum),
}

/// Values in consecutive registers.
#[derive(Clone, Copy, Debug)]
pub struct ValueRun {
    pub first: u8,
    pub count: u8,
    /// Whether all the results of the call or the `...` just before follow them.
    pub is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    /// `^` with a literal exponent, for which Luau has shortcuts that round differently.
    LiteralPower,
    FloorDivide,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Truthy(u8),
    Equal(u8, Rvalue),
    Less(u8, u8),
    AtMost(u8, u8),
}

/// Where a new closure gets an upvalue.
#[derive(Clone, Copy, Debug)]
pub enum Capture {
    Value(u8),
    /// A local variable that is assigned somewhere, and so is shared.
    Local(u8),
    Upvalue(u8),
}

/// `to`, `table` and `base` are registers. A target is the index of an instruction.
#[derive(Clone, Debug)]
pub enum Instruction {
    Nothing,
    Move {
        to: u8,
        from: Rvalue,
    },
    /// A global, and then fields of it, as in `math.floor`.
    GetGlobal {
        to: u8,
        path: Vec<Datum>,
    },
    GetUpvalue {
        to: u8,
        upvalue: u8,
    },
    SetUpvalue {
        upvalue: u8,
        from: u8,
    },
    /// The locals from this register on go out of scope.
    Close {
        from: u8,
    },
    Get {
        to: u8,
        table: u8,
        key: Rvalue,
    },
    Set {
        table: u8,
        key: Rvalue,
        from: u8,
    },
    /// Puts a method in `to`, and its object in the next register.
    GetMethod {
        to: u8,
        object: u8,
        name: Datum,
    },
    Closure {
        to: u8,
        function: usize,
        captures: Vec<Capture>,
    },
    /// The function is in `base`, where the results go too. With no count, all are kept.
    Call {
        base: u8,
        arguments: ValueRun,
        results: Option<u8>,
    },
    Varargs {
        to: u8,
        results: Option<u8>,
    },
    Return(ValueRun),
    JumpIf {
        condition: Condition,
        expected: bool,
        target: usize,
    },
    Arithmetic {
        to: u8,
        operator: Operator,
        left: Rvalue,
        right: Rvalue,
    },
    /// `and` keeps its left side if that is not truthy, and `or` if it is.
    Logical {
        to: u8,
        left: u8,
        right: Rvalue,
        keeps_truthy: bool,
    },
    Concatenate {
        to: u8,
        parts: ValueRun,
    },
    Not {
        to: u8,
        from: u8,
    },
    Negate {
        to: u8,
        from: u8,
    },
    Length {
        to: u8,
        from: u8,
    },
    NewTable {
        to: u8,
        fields: Vec<(Datum, Datum)>,
    },
    SetList {
        table: u8,
        items: ValueRun,
        first_index: u32,
    },
    /// The head of a numeric `for`. From `base` on are the limit, the step and the counter.
    CountTest {
        base: u8,
        exit: usize,
    },
    CountStep {
        base: u8,
    },
    /// The head of a `for … in`. From `base` on are the iterator, its state, its last key, and the
    /// loop's variables.
    Iterate {
        base: u8,
        variables: u8,
        exit: usize,
    },
    Unsupported(&'static str),
}

pub struct DecodedInstruction {
    pub instruction: Instruction,
    /// What follows, unless it jumps.
    pub next: usize,
    pub line: usize,
}

pub struct DecodedFunction {
    pub name: String,
    pub line_defined: usize,
    pub registers: usize,
    pub parameters: usize,
    pub is_variadic: bool,
    pub code: Vec<DecodedInstruction>,
    pub flow: ControlFlow,
}

impl fmt::Display for DecodedFunction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "function {} of line {}", self.name, self.line_defined)?;
        for (at, decoded) in self.code.iter().enumerate() {
            let DecodedInstruction {
                instruction,
                next,
                line,
            } = decoded;
            let falls_through =
                (at + 1..=at + 2).contains(next) && self.flow.loop_end(*next).is_none();
            match (instruction, falls_through) {
                (Instruction::Nothing, true) if *next == at + 1 => {}
                (_, true) => writeln!(out, "  {at:>4}  line {line}: {instruction:?}")?,
                (_, false) => {
                    writeln!(out, "  {at:>4}  line {line}: {instruction:?}, then {next}")?
                }
            }
        }
        Ok(())
    }
}
