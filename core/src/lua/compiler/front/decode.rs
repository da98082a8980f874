//! From Luau's words to [`Instruction`]s. Each word keeps its index, so jumps need no renumbering.

use super::flow::ControlFlow;
use super::instruction::{
    Capture, Condition, Datum, DecodedFunction, DecodedInstruction, Instruction, Operator, Rvalue,
    ValueRun,
};
use crate::internal::lua::load::bytecode::opcode::{self, *};
use crate::internal::lua::load::bytecode::{PooledConstant, Prototype, prototypes};

/// A longer function is left to Luau, so that analysing it takes no time to speak of.
const MAX_WORDS: usize = 5_000;
/// In the order of their opcodes.
const OPERATORS: [Operator; 6] = [
    Operator::Add,
    Operator::Subtract,
    Operator::Multiply,
    Operator::Divide,
    Operator::Modulo,
    Operator::Power,
];

pub fn decode_chunk(bytecode: &[u8]) -> Vec<DecodedFunction> {
    let functions = prototypes(bytecode).unwrap_or_default();
    functions.iter().map(decode_function).collect()
}

fn decode_function(function: &Prototype) -> DecodedFunction {
    let mut decoder = Decoder {
        function,
        open_from: 0,
    };
    let mut code = Vec::new();
    while let Some(&[opcode, ..]) = function.code.get(code.len()) {
        let at = code.len();
        let line = function.lines[at];
        if function.code.len() > MAX_WORDS {
            let instruction = Instruction::Unsupported("the function is too long");
            code.push(DecodedInstruction {
                instruction,
                next: 1,
                line,
            });
            break;
        }
        let (instruction, next) = decoder.decode(at);
        code.push(DecodedInstruction {
            instruction,
            next,
            line,
        });
        if opcode::width(opcode) == 2 {
            code.push(DecodedInstruction {
                instruction: Instruction::Nothing,
                next: at + 2,
                line,
            });
        }
    }
    DecodedFunction {
        name: String::from_utf8_lossy(function.name).into(),
        line_defined: function.line_defined,
        registers: function.registers.into(),
        parameters: function.parameters.into(),
        is_variadic: function.is_variadic,
        flow: ControlFlow::of(&code),
        code,
    }
}

struct Decoder<'a> {
    function: &'a Prototype<'a>,
    /// The register at which the last call or `...` that keeps all its results puts them.
    open_from: u8,
}

impl Decoder<'_> {
    fn constant(&self, index: usize) -> Datum {
        match self.function.constants.get(index) {
            Some(PooledConstant::Nil) => Datum::Nil,
            Some(&PooledConstant::Boolean(flag)) => Datum::Boolean(flag),
            Some(&PooledConstant::Number(number)) => Datum::Number(number),
            Some(PooledConstant::Text(bytes)) => Datum::text(bytes),
            _ => Datum::Opaque,
        }
    }

    fn literal(&self, index: impl Into<usize>) -> Rvalue {
        Rvalue::Literal(self.constant(index.into()))
    }

    /// Luau gives a count plus 1, or 0 for "up to the end of the open results".
    fn run(&self, first: u8, count_plus_one: u8) -> ValueRun {
        ValueRun {
            first,
            count: count_plus_one
                .checked_sub(1)
                .unwrap_or(self.open_from.saturating_sub(first)),
            is_open: count_plus_one == 0,
        }
    }

    fn results(&mut self, first: u8, count_plus_one: u8) -> Option<u8> {
        if count_plus_one == 0 {
            self.open_from = first;
        }
        count_plus_one.checked_sub(1)
    }

    /// The word of data that follows the instruction at `at`.
    fn data(&self, at: usize) -> usize {
        let word = self.function.code.get(at + 1).copied().unwrap_or_default();
        u32::from_le_bytes(word) as usize
    }

    /// Where the jump at `at` goes.
    fn target(&self, at: usize) -> usize {
        let [_, _, low, high] = self.function.code[at];
        (at + 1).wrapping_add_signed(i16::from_le_bytes([low, high]).into())
    }

    /// The instruction at `at`, and the index of the one that follows it.
    fn decode(&mut self, at: usize) -> (Instruction, usize) {
        let [opcode, _, _, c] = self.function.code[at];
        let next = match opcode {
            LOADB => at + 1 + usize::from(c),
            JUMP | JUMPBACK => self.target(at),
            // Luau tests a `for` at its foot. Here the foot jumps to the head, which has the test.
            FORNLOOP | FORGLOOP => self.target(at) - 1,
            _ => at + opcode::width(opcode),
        };
        let instruction = self
            .control(at)
            .or_else(|| self.access(at))
            .or_else(|| self.computation(at))
            .unwrap_or(Instruction::Unsupported(
                "this kind of instruction is not compiled",
            ));
        (instruction, next)
    }

    /// Jumps, loops and calls.
    fn control(&mut self, at: usize) -> Option<Instruction> {
        let [opcode, a, b, c] = self.function.code[at];
        let data = self.data(at);
        let target = self.target(at);
        let jump_if = |condition, expected| Instruction::JumpIf {
            condition,
            expected,
            target,
        };
        // The top bit of the data turns a comparison with a literal round.
        let jump_if_equal = |literal| jump_if(Condition::Equal(a, literal), data >> 31 == 0);
        let other = data as u8;
        Some(match opcode {
            // A fast call is a shortcut past an ordinary one, which follows it.
            FASTCALL | FASTCALL1 | FASTCALL2 | FASTCALL2K | FASTCALL3 => Instruction::Nothing,
            NOP | JUMP | JUMPBACK | FORGLOOP | PREPVARARGS | CAPTURE => Instruction::Nothing,
            JUMPIF | JUMPIFNOT => jump_if(Condition::Truthy(a), opcode == JUMPIF),
            JUMPIFEQ | JUMPIFNOTEQ => jump_if(
                Condition::Equal(a, Rvalue::Register(other)),
                opcode == JUMPIFEQ,
            ),
            JUMPIFLE | JUMPIFNOTLE => jump_if(Condition::AtMost(a, other), opcode == JUMPIFLE),
            JUMPIFLT | JUMPIFNOTLT => jump_if(Condition::Less(a, other), opcode == JUMPIFLT),
            JUMPXEQKNIL => jump_if_equal(Rvalue::Literal(Datum::Nil)),
            JUMPXEQKB => jump_if_equal(Rvalue::Literal(Datum::Boolean(data & 1 == 1))),
            JUMPXEQKN | JUMPXEQKS => jump_if_equal(self.literal(data & 0xff_ffff)),
            FORNPREP => Instruction::CountTest {
                base: a,
                exit: target,
            },
            FORNLOOP => Instruction::CountStep { base: a },
            FORGPREP | FORGPREP_NEXT | FORGPREP_INEXT => Instruction::Iterate {
                base: a,
                variables: self.data(target) as u8,
                exit: target + opcode::width(FORGLOOP),
            },
            CALL => Instruction::Call {
                base: a,
                arguments: self.run(a + 1, b),
                results: self.results(a, c),
            },
            GETVARARGS => Instruction::Varargs {
                to: a,
                results: self.results(a, b),
            },
            RETURN => Instruction::Return(self.run(a, b)),
            _ => return None,
        })
    }

    /// Reading and writing variables and tables.
    fn access(&self, at: usize) -> Option<Instruction> {
        let [opcode, a, b, c] = self.function.code[at];
        let data = self.data(at);
        let load = |from| Instruction::Move { to: a, from };
        let get = |key| Instruction::Get {
            to: a,
            table: b,
            key,
        };
        let set = |key| Instruction::Set {
            table: b,
            key,
            from: a,
        };
        let number = |number: f64| Rvalue::Literal(Datum::Number(number));
        Some(match opcode {
            LOADNIL => load(Rvalue::Literal(Datum::Nil)),
            LOADB => load(Rvalue::Literal(Datum::Boolean(b != 0))),
            LOADN => load(number(i16::from_le_bytes([b, c]).into())),
            LOADK => load(self.literal(u16::from_le_bytes([b, c]))),
            LOADKX => load(self.literal(data)),
            MOVE => load(Rvalue::Register(b)),
            GETGLOBAL => Instruction::GetGlobal {
                to: a,
                path: vec![self.constant(data)],
            },
            GETIMPORT => {
                // The data has the length of the path in two bits, and then ten bits for each name.
                let names = [20, 10, 0].into_iter().take(data >> 30);
                let path = names
                    .map(|shift| self.constant(data >> shift & 1023))
                    .collect();
                Instruction::GetGlobal { to: a, path }
            }
            SETGLOBAL => Instruction::Unsupported("a global is assigned"),
            GETUPVAL => Instruction::GetUpvalue { to: a, upvalue: b },
            SETUPVAL => Instruction::SetUpvalue {
                upvalue: b,
                from: a,
            },
            CLOSEUPVALS => Instruction::Close { from: a },
            GETTABLE => get(Rvalue::Register(c)),
            GETTABLEKS => get(self.literal(data)),
            GETTABLEN => get(number(f64::from(c) + 1.0)),
            SETTABLE => set(Rvalue::Register(c)),
            SETTABLEKS => set(self.literal(data)),
            SETTABLEN => set(number(f64::from(c) + 1.0)),
            NAMECALL => Instruction::GetMethod {
                to: a,
                object: b,
                name: self.constant(data),
            },
            SETLIST => Instruction::SetList {
                table: a,
                items: self.run(b, c),
                first_index: data as u32,
            },
            _ => return None,
        })
    }

    /// Operators, and making tables and closures.
    fn computation(&self, at: usize) -> Option<Instruction> {
        let word @ [opcode, a, b, c] = self.function.code[at];
        let register = Rvalue::Register;
        let arithmetic = |operator, left, right| Instruction::Arithmetic {
            to: a,
            operator,
            left,
            right,
        };
        let logical = |right, keeps_truthy| Instruction::Logical {
            to: a,
            left: b,
            right,
            keeps_truthy,
        };
        Some(match opcode {
            POWK => arithmetic(Operator::LiteralPower, register(b), self.literal(c)),
            ADD..=POW => arithmetic(
                OPERATORS[usize::from(opcode - ADD)],
                register(b),
                register(c),
            ),
            ADDK..POWK => arithmetic(
                OPERATORS[usize::from(opcode - ADDK)],
                register(b),
                self.literal(c),
            ),
            SUBRK => arithmetic(Operator::Subtract, self.literal(b), register(c)),
            DIVRK => arithmetic(Operator::Divide, self.literal(b), register(c)),
            IDIV => arithmetic(Operator::FloorDivide, register(b), register(c)),
            IDIVK => arithmetic(Operator::FloorDivide, register(b), self.literal(c)),
            AND | OR => logical(register(c), opcode == OR),
            ANDK | ORK => logical(self.literal(c), opcode == ORK),
            CONCAT => Instruction::Concatenate {
                to: a,
                parts: ValueRun {
                    first: b,
                    count: c - b + 1,
                    is_open: false,
                },
            },
            NOT => Instruction::Not { to: a, from: b },
            MINUS => Instruction::Negate { to: a, from: b },
            LENGTH => Instruction::Length { to: a, from: b },
            NEWTABLE => Instruction::NewTable {
                to: a,
                fields: Vec::new(),
            },
            DUPTABLE => Instruction::NewTable {
                to: a,
                fields: self.template(u16::from_le_bytes([b, c]).into())?,
            },
            NEWCLOSURE | DUPCLOSURE => Instruction::Closure {
                to: a,
                function: self.function.closure_made_by(word)?,
                captures: self.function.code[at + 1..]
                    .iter()
                    .map_while(capture)
                    .collect(),
            },
            _ => return None,
        })
    }

    /// The fields of a table's constructor that are literals. Later instructions set the others.
    fn template(&self, index: usize) -> Option<Vec<(Datum, Datum)>> {
        let PooledConstant::Template(fields) = self.function.constants.get(index)? else {
            return None;
        };
        let filled = |&(key, value): &(usize, Option<usize>)| {
            Some((self.constant(key), self.constant(value?)))
        };
        Some(fields.iter().filter_map(filled).collect())
    }
}

fn capture(word: &[u8; 4]) -> Option<Capture> {
    match *word {
        [CAPTURE, CAPTURE_VALUE, register, _] => Some(Capture::Value(register)),
        [CAPTURE, CAPTURE_LOCAL, register, _] => Some(Capture::Local(register)),
        [CAPTURE, CAPTURE_UPVALUE, upvalue, _] => Some(Capture::Upvalue(upvalue)),
        _ => None,
    }
}
