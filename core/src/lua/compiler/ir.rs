//! The intermediate form: a control-flow graph in static single assignment, with block parameters.
//!
//! Nothing of Lua is left in it. A register holds an integer or a float, and each operation takes
//! one kind. A test gives the integer 0 or 1.

use std::fmt;

use crate::internal::nouns::RuleId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterClass {
    Integer,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Register(Register),
    /// Part of the code.
    Immediate(i64),
    /// The bits of a number that comes from the rule or the edition.
    Number(i64),
    /// Where one of the graph's tables would have its entry for 0. Its first entry is for `first`.
    Table {
        index: u32,
        first: i32,
    },
    /// A word of the program's data. The last pass moves numbers and tables there.
    Data(u32),
}

impl Operand {
    pub fn float(number: f64) -> Self {
        Self::Number(number.to_bits() as i64)
    }

    pub fn bits(self) -> Option<i64> {
        match self {
            Self::Immediate(bits) | Self::Number(bits) => Some(bits),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    /// Less, as unsigned integers.
    Below,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatEqual,
    FloatLess,
    FloatAtMost,
    Negate,
    Absolute,
    SquareRoot,
    Floor,
    Ceiling,
    /// Halves go away from zero.
    Round,
    ToFloat,
    /// It rounds towards zero and saturates. NaN gives 0.
    ToInteger,
    ToBits,
    FromBits,
    /// The second operand if the first is 1, and else the third.
    Select,
    /// The word of the program's data at the sum of two operands.
    Lookup,
    /// The word of working memory at the sum of two operands.
    Load,
    /// Puts the third operand there.
    Store,
    Read(Reading),
    /// Gives the variable in a slot a value.
    WriteVariable,
    /// Gives up for the reason with this index, unless its operand is 1.
    Guard(u32),
    Serve(Service),
}

/// The parts of the state that compiled code reads by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    Round,
    /// The seat whose turn it is, or -1.
    Current,
    /// A bit for each seat.
    StillIn,
    // By seat.
    Cash,
    Square,
    Holdings,
    // By square. An owner is a seat, or -1.
    Owner,
    Level,
    /// By slot.
    Variable,
}

/// What compiled code asks Rust to do. One that fails returns [`FAILED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    /// The value of one of the program's facts, by its index.
    Fact,
    Power,
    /// Makes a list. The operands are its shape, the number of its fields, a table of words, and
    /// what picks among those: a bit for each, or the seat that has the cards.
    ListOfBits,
    ListOfHand(RuleId),
    ListOfKept,
    /// Picks among the cards that share an id: the operands are the seat, and one of those cards.
    CardMeant(RuleId),
    /// Stores an item, whatever its key: the table, the key and the word.
    SetItem,
    /// Copies the items of the first table to the second, which has none.
    CopyItems,
    /// Appends the keys of the first table's items to the second table.
    ItemKeys,
    /// Joins strings and numbers into a string.
    Join,
    /// Whether two words are the same value, with strings compared by their contents.
    SameText,
    /// 0, 1 or 2 if the first of two strings comes before the second, equals it, or comes after it.
    OrderOfTexts,
    /// The index of a string among some words, or their number if it is none of them. The operands
    /// are the string, a table of the words, and their number.
    FindText,
    /// Calls a function of the library, given the word of its name and then its arguments.
    Library {
        gives_text: bool,
    },
    /// Says a text to a seat, or with -1 to all.
    Say,
    Queue(EffectKind),
}

pub const FAILED: i64 = -1;

/// The variants of `Effect`. The operands are the numbers of their fields, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EffectKind {
    Collect,
    /// The creditor is -1 for the bank.
    Pay,
    Move,
    /// The destination has a bit for each square, and none for home.
    GoTo,
    Draw,
    Skip,
    ExtraTurn,
    Take,
    Release,
    SetLevel,
    /// After the seat and the choice: the options, the object, the amount, `min` and `max`. A
    /// missing object or amount is -1.
    Ask,
    AskAll,
    Reveal,
    Roll,
    RollCommon,
    DrawToHand,
    Discard,
    Give,
    AskToUse,
    Finish,
}

impl Op {
    /// The result of an operation that depends on its operands alone, if it is one. This defines
    /// them, for folding and for the register machine.
    #[inline(always)]
    pub fn evaluate(self, operand: impl Fn(usize) -> i64) -> Option<i64> {
        let float = |index| f64::from_bits(operand(index) as u64);
        let bits = |number: f64| number.to_bits() as i64;
        Some(match self {
            Self::Add => operand(0).wrapping_add(operand(1)),
            Self::Subtract => operand(0).wrapping_sub(operand(1)),
            Self::Multiply => operand(0).wrapping_mul(operand(1)),
            Self::And => operand(0) & operand(1),
            Self::Or => operand(0) | operand(1),
            Self::ShiftLeft => operand(0).wrapping_shl(operand(1) as u32),
            Self::ShiftRight => (operand(0) as u64).wrapping_shr(operand(1) as u32) as i64,
            Self::Equal => (operand(0) == operand(1)).into(),
            Self::NotEqual => (operand(0) != operand(1)).into(),
            Self::Less => (operand(0) < operand(1)).into(),
            Self::Below => ((operand(0) as u64) < operand(1) as u64).into(),
            Self::FloatAdd => bits(float(0) + float(1)),
            Self::FloatSubtract => bits(float(0) - float(1)),
            Self::FloatMultiply => bits(float(0) * float(1)),
            Self::FloatDivide => bits(float(0) / float(1)),
            Self::FloatEqual => (float(0) == float(1)).into(),
            Self::FloatLess => (float(0) < float(1)).into(),
            Self::FloatAtMost => (float(0) <= float(1)).into(),
            Self::Negate => bits(-float(0)),
            Self::Absolute => bits(float(0).abs()),
            Self::SquareRoot => bits(float(0).sqrt()),
            Self::Floor => bits(float(0).floor()),
            Self::Ceiling => bits(float(0).ceil()),
            Self::Round => bits(float(0).round()),
            Self::Serve(Service::Power) => bits(float(0).powf(float(1))),
            Self::ToFloat => bits(operand(0) as f64),
            Self::ToInteger => float(0) as i64,
            Self::ToBits | Self::FromBits => operand(0),
            Self::Select => operand(if operand(0) != 0 { 1 } else { 2 }),
            _ => return None,
        })
    }

    /// Constant folding and algebraic identities: the result, if it needs no work.
    pub fn fold(self, operands: &[Operand]) -> Option<Operand> {
        use Operand::Immediate;
        match (self, operands) {
            (Self::Select, &[test, yes, no]) if test.bits().is_some() || yes == no => {
                return Some(if test.bits() == Some(0) { no } else { yes });
            }
            (Self::Select, &[test, Immediate(1), Immediate(0)]) => return Some(test),
            (Self::Add | Self::Subtract | Self::Or | Self::ShiftRight, &[same, Immediate(0)])
            | (Self::Add | Self::Or, &[Immediate(0), same])
            | (Self::Multiply, &[same, Immediate(1)]) => return Some(same),
            (Self::And, &[Immediate(0), _] | &[_, Immediate(0)]) => return Some(Immediate(0)),
            _ => {}
        }
        if operands.iter().any(|operand| operand.bits().is_none()) {
            return None;
        }
        let bits = self.evaluate(|index| operands[index].bits().unwrap_or_default())?;
        let is_structural = operands
            .iter()
            .all(|operand| matches!(operand, Immediate(_)));
        Some(
            if is_structural && self.result_class() == RegisterClass::Integer {
                Immediate(bits)
            } else {
                Operand::Number(bits)
            },
        )
    }

    /// The class of its result, unless it is a `Select` or a `Lookup`, which may give either.
    pub fn result_class(self) -> RegisterClass {
        use Op::*;
        match self {
            FloatAdd
            | FloatSubtract
            | FloatMultiply
            | FloatDivide
            | Negate
            | Absolute
            | SquareRoot
            | Floor
            | Ceiling
            | Round
            | ToFloat
            | FromBits
            | Serve(Service::Power) => RegisterClass::Float,
            _ => RegisterClass::Integer,
        }
    }

    /// Whether it matters even if nothing uses its result.
    pub fn has_effect(self) -> bool {
        use Service::*;
        matches!(
            self,
            Self::Store
                | Self::WriteVariable
                | Self::Guard(_)
                | Self::Serve(SetItem | CopyItems | ItemKeys | Say | Queue(_))
        )
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Statement {
    pub result: Register,
    pub op: Op,
    pub operands: Vec<Operand>,
}

/// A block's index, and the values for its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: usize,
    pub arguments: Vec<Operand>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    Jump(Edge),
    /// The first edge is for a test that gives 1.
    Branch(Operand, [Edge; 2]),
    Return(Operand),
    /// With the index of the reason.
    GiveUp(u32),
    /// The block is not finished, or not used.
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            _ => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            _ => &mut [],
        }
    }

    /// The test or the answer.
    pub fn operand_mut(&mut self) -> Option<&mut Operand> {
        match self {
            Self::Branch(operand, _) | Self::Return(operand) => Some(operand),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BasicBlock {
    pub parameters: Vec<Register>,
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
}

impl BasicBlock {
    pub fn visit_operands(&mut self, mut visit: impl FnMut(&mut Operand)) {
        for statement in &mut self.statements {
            statement.operands.iter_mut().for_each(&mut visit);
        }
        self.visit_final_operands(visit);
    }

    /// Those of its terminator.
    pub fn visit_final_operands(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.terminator.operand_mut().map(&mut visit);
        for edge in self.terminator.edges_mut() {
            edge.arguments.iter_mut().for_each(&mut visit);
        }
    }
}

/// The first block is the entry. Every edge leads to a later block, but for those back to the head
/// of a loop.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Graph {
    pub blocks: Vec<BasicBlock>,
    /// By register.
    pub classes: Vec<RegisterClass>,
    pub tables: Vec<Vec<i64>>,
}

impl Graph {
    pub fn new_register(&mut self, class: RegisterClass) -> Register {
        self.classes.push(class);
        Register(self.classes.len() as u32 - 1)
    }

    pub fn class(&self, Register(index): Register) -> RegisterClass {
        self.classes[index as usize]
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    /// Its statements and terminators.
    pub fn size(&self) -> usize {
        self.statements().count() + self.blocks.len()
    }

    /// How many edges lead to each block.
    pub fn predecessor_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.blocks.len()];
        for edge in self
            .blocks
            .iter()
            .flat_map(|block| block.terminator.edges())
        {
            counts[edge.to] += 1;
        }
        counts
    }

    fn show(&self, operands: &[Operand]) -> String {
        let show = |operand: &Operand| match *operand {
            Operand::Register(register @ Register(index)) => match self.class(register) {
                RegisterClass::Integer => format!("i{index}"),
                RegisterClass::Float => format!("f{index}"),
            },
            // As an integer, a float's bits would be far beyond any sum.
            Operand::Number(bits) if bits.unsigned_abs() >= 1 << 53 => {
                format!("{:?}", f64::from_bits(bits as u64))
            }
            Operand::Immediate(number) | Operand::Number(number) => number.to_string(),
            Operand::Table { index, first } => format!("table{index} from {first}"),
            Operand::Data(index) => format!("data[{index}]"),
        };
        Vec::from_iter(operands.iter().map(show)).join(", ")
    }
}

impl fmt::Display for Graph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let edge = |edge: &Edge| format!("block{}({})", edge.to, self.show(&edge.arguments));
        for (index, block) in self.blocks.iter().enumerate() {
            let parameters =
                Vec::from_iter(block.parameters.iter().copied().map(Operand::Register));
            writeln!(out, "block{index}({}):", self.show(&parameters))?;
            for Statement {
                result,
                op,
                operands,
            } in &block.statements
            {
                write!(out, "  ")?;
                if !matches!(op, Op::Store | Op::WriteVariable | Op::Guard(_)) {
                    write!(out, "{} = ", self.show(&[Operand::Register(*result)]))?;
                }
                writeln!(
                    out,
                    "{}",
                    format!("{op:?} {}", self.show(operands)).trim_end()
                )?;
            }
            match &block.terminator {
                Terminator::Jump(to) => writeln!(out, "  Jump {}", edge(to)),
                Terminator::Branch(test, [yes, no]) => {
                    writeln!(
                        out,
                        "  Branch {}, {}, {}",
                        self.show(&[*test]),
                        edge(yes),
                        edge(no)
                    )
                }
                Terminator::Return(answer) => writeln!(out, "  Return {}", self.show(&[*answer])),
                other => writeln!(out, "  {other:?}"),
            }?;
        }
        for (index, table) in self.tables.iter().enumerate() {
            let entries = Vec::from_iter(table.iter().copied().map(Operand::Number));
            writeln!(out, "table{index}: {}", self.show(&entries))?;
        }
        Ok(())
    }
}
