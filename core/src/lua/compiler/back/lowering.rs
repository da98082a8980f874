//! From a graph to Cranelift's own intermediate form, statement by statement.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, BlockArg, Function, InstBuilder, MemFlags, SigRef, Signature,
    StackSlot, StackSlotData, StackSlotKind, Type,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;

use crate::internal::engine::POSITION_OFFSETS;
use crate::internal::lua::compiler::ir::{
    Edge, Graph, Op, Operand, Reading, RegisterClass, Service, Statement, Terminator,
};
use crate::internal::lua::compiler::memory::{ANSWER, MEMORY_WORDS};
use crate::internal::nouns::{Id, Seat, Square};

/// What the code needs of whoever runs it.
pub struct Lowered {
    /// The code has the address of each.
    pub services: Box<[Service]>,
    /// How many variables there must be.
    pub slots: usize,
    pub writes: bool,
}

/// The parameters of an `EntryPoint`.
#[derive(Clone, Copy)]
struct Pointers {
    memory: clif::Value,
    data: clif::Value,
    position: clif::Value,
    vars: clif::Value,
    last_slot: clif::Value,
    frame: clif::Value,
}

struct Lowering<'a> {
    graph: &'a Graph,
    data_words: usize,
    cursor: FuncCursor<'a>,
    pointers: Pointers,
    /// By register. A test is kept as a byte, so that a branch on it needs no second comparison.
    values: Vec<Option<clif::Value>>,
    blocks: Vec<clif::Block>,
    /// By reason: the block that gives up.
    exits: FxHashMap<u32, clif::Block>,
    /// The address and the signature of the function that serves, and where its operands go.
    server: (usize, SigRef, StackSlot),
    services_met: usize,
    lowered: Lowered,
}

fn signature(convention: CallConv, parameters: usize, result: Type) -> Signature {
    let mut signature = Signature::new(convention);
    signature.params.resize(parameters, AbiParam::new(I64));
    signature.returns.push(AbiParam::new(result));
    signature
}

fn type_of(class: RegisterClass) -> Type {
    match class {
        RegisterClass::Integer => I64,
        RegisterClass::Float => F64,
    }
}

/// `server` is the address of the function that does services.
pub fn lower(
    graph: &Graph,
    data_words: usize,
    convention: CallConv,
    server: usize,
) -> (Function, Lowered) {
    let service_of = |statement: &Statement| {
        if let Op::Serve(service) = statement.op {
            Some(service)
        } else {
            None
        }
    };
    let most_operands = graph
        .statements()
        .map(|statement| statement.operands.len())
        .max()
        .unwrap_or(0);
    let mut function =
        Function::with_name_signature(Default::default(), signature(convention, 6, I32));
    let server_signature = function.import_signature(signature(convention, 4, I64));
    let operands = function.create_sized_stack_slot(StackSlotData::new(
        StackSlotKind::ExplicitSlot,
        8 * most_operands as u32,
        3,
    ));
    let blocks = Vec::from_iter(graph.blocks.iter().map(|_| function.dfg.make_block()));
    let [memory, data, position, vars, last_slot, frame] =
        [I64; 6].map(|kind| function.dfg.append_block_param(blocks[0], kind));
    let mut values = vec![None; graph.classes.len()];
    for (block, &lowered) in graph.blocks.iter().zip(&blocks) {
        for &parameter in &block.parameters {
            values[parameter.0 as usize] = Some(
                function
                    .dfg
                    .append_block_param(lowered, type_of(graph.class(parameter))),
            );
        }
    }

    let mut lowering = Lowering {
        graph,
        data_words,
        cursor: FuncCursor::new(&mut function),
        pointers: Pointers {
            memory,
            data,
            position,
            vars,
            last_slot,
            frame,
        },
        values,
        blocks,
        exits: FxHashMap::default(),
        server: (server, server_signature, operands),
        services_met: 0,
        lowered: Lowered {
            services: graph.statements().filter_map(service_of).collect(),
            slots: 0,
            writes: false,
        },
    };
    lowering.lower_blocks();
    let lowered = lowering.lowered;
    (function, lowered)
}

impl Lowering<'_> {
    fn lower_blocks(&mut self) {
        for (index, block) in self.graph.blocks.iter().enumerate() {
            self.begin(self.blocks[index]);
            for statement in &block.statements {
                self.values[statement.result.0 as usize] = self.statement(statement);
            }
            self.terminator(&block.terminator);
        }
        for (reason, block) in std::mem::take(&mut self.exits) {
            self.begin(block);
            self.cursor.func.layout.set_cold(block);
            self.finish_with(i64::from(reason) + 1);
        }
    }

    fn begin(&mut self, block: clif::Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    fn finish_with(&mut self, status: i64) {
        let status = self.cursor.ins().iconst(I32, status);
        self.cursor.ins().return_(&[status]);
    }

    fn exit(&mut self, reason: u32) -> clif::Block {
        *self
            .exits
            .entry(reason)
            .or_insert_with(|| self.cursor.func.dfg.make_block())
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => {
                let arguments = self.arguments(edge);
                self.cursor.ins().jump(self.blocks[edge.to], &arguments);
            }
            Terminator::Branch(test, [yes, no]) => {
                let arguments = [self.arguments(yes), self.arguments(no)];
                let test = self.test(*test);
                self.cursor.ins().brif(
                    test,
                    self.blocks[yes.to],
                    &arguments[0],
                    self.blocks[no.to],
                    &arguments[1],
                );
            }
            Terminator::Return(answer) => {
                let answer = self.value(*answer, I64);
                self.cursor.ins().store(
                    MemFlags::trusted(),
                    answer,
                    self.pointers.memory,
                    8 * ANSWER as i32,
                );
                self.finish_with(0);
            }
            Terminator::GiveUp(reason) => {
                let exit = self.exit(*reason);
                self.cursor.ins().jump(exit, &[]);
            }
            Terminator::Unreachable => unreachable!("every block that can be reached is finished"),
        }
    }

    fn arguments(&mut self, edge: &Edge) -> Vec<BlockArg> {
        let parameters = &self.graph.blocks[edge.to].parameters;
        let argument = |(&operand, &parameter)| {
            self.value(operand, type_of(self.graph.class(parameter)))
                .into()
        };
        edge.arguments
            .iter()
            .zip(parameters)
            .map(argument)
            .collect()
    }

    /// An operand as an integer of any width, to be tested.
    fn test(&mut self, operand: Operand) -> clif::Value {
        match operand {
            Operand::Register(register) => {
                self.values[register.0 as usize].expect("a register is written before it is read")
            }
            _ => self.value(operand, I64),
        }
    }

    fn value(&mut self, operand: Operand, wanted: Type) -> clif::Value {
        let value = match operand {
            Operand::Register(_) => self.test(operand),
            Operand::Data(index) => self.cursor.ins().load(
                wanted,
                MemFlags::trusted(),
                self.pointers.data,
                8 * index as i32,
            ),
            _ => self
                .cursor
                .ins()
                .iconst(I64, operand.bits().unwrap_or_default()),
        };
        match self.cursor.func.dfg.value_type(value) {
            own if own == wanted => value,
            I8 => self.cursor.ins().uextend(I64, value),
            _ => self.cursor.ins().bitcast(wanted, MemFlags::new(), value),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Option<clif::Value> {
        let result = type_of(self.graph.class(statement.result));
        let flags = MemFlags::trusted();
        Some(match (statement.op, &statement.operands[..]) {
            (Op::Select, &[test, yes, no]) => {
                let [yes, no] = [yes, no].map(|operand| self.value(operand, result));
                let test = self.test(test);
                self.cursor.ins().select(test, yes, no)
            }
            (Op::Lookup, &[start, index]) => {
                let (address, offset) =
                    self.element(self.pointers.data, [index, start], self.data_words, 8);
                self.cursor.ins().load(result, flags, address, offset)
            }
            (Op::Load, &[start, index]) => {
                let (address, offset) =
                    self.element(self.pointers.memory, [start, index], MEMORY_WORDS, 8);
                self.cursor.ins().load(I64, flags, address, offset)
            }
            (Op::Store, &[start, index, word]) => {
                let word = self.value(word, I64);
                let (address, offset) =
                    self.element(self.pointers.memory, [start, index], MEMORY_WORDS, 8);
                self.cursor.ins().store(flags, word, address, offset);
                return None;
            }
            (Op::Read(reading), operands) => self.read(
                reading,
                operands.first().copied().unwrap_or(Operand::Immediate(0)),
            ),
            (Op::WriteVariable, &[slot, value]) => {
                self.lowered.writes = true;
                let value = self.value(value, I64);
                let (address, offset) = self.variable(slot);
                self.cursor.ins().store(flags, value, address, offset);
                return None;
            }
            (Op::Guard(reason), &[test]) => {
                let exit = self.exit(reason);
                let onward = self.cursor.func.dfg.make_block();
                let test = self.test(test);
                self.cursor.ins().brif(test, onward, &[], exit, &[]);
                self.begin(onward);
                return None;
            }
            (Op::Serve(_), operands) => {
                let word = self.serve(operands);
                if result == F64 {
                    self.cursor.ins().bitcast(F64, MemFlags::new(), word)
                } else {
                    word
                }
            }
            (op, &[a]) => self.unary(op, a),
            (op, operands) => self.binary(op, operands[0], operands[1]),
        })
    }

    fn unary(&mut self, op: Op, operand: Operand) -> clif::Value {
        let takes_integer = matches!(op, Op::ToFloat | Op::FromBits);
        let value = self.value(operand, if takes_integer { I64 } else { F64 });
        let next = self.cursor.ins();
        match op {
            Op::Negate => next.fneg(value),
            Op::Absolute => next.fabs(value),
            Op::SquareRoot => next.sqrt(value),
            Op::Floor => next.floor(value),
            Op::Ceiling => next.ceil(value),
            Op::ToFloat => next.fcvt_from_sint(F64, value),
            Op::ToInteger => next.fcvt_to_sint_sat(I64, value),
            Op::ToBits => next.bitcast(I64, MemFlags::new(), value),
            Op::FromBits => next.bitcast(F64, MemFlags::new(), value),
            Op::Round => {
                // With a whole half, the float just below a half would round up.
                let almost_half = next.f64const(0.5f64.next_down());
                let outwards = self.cursor.ins().fcopysign(almost_half, value);
                let sum = self.cursor.ins().fadd(value, outwards);
                self.cursor.ins().trunc(sum)
            }
            _ => unreachable!("{op:?} does not take one operand"),
        }
    }

    fn binary(&mut self, op: Op, a: Operand, b: Operand) -> clif::Value {
        use Op::*;
        let takes_floats = matches!(
            op,
            FloatAdd
                | FloatSubtract
                | FloatMultiply
                | FloatDivide
                | FloatEqual
                | FloatLess
                | FloatAtMost
        );
        let [a, b] =
            [a, b].map(|operand| self.value(operand, if takes_floats { F64 } else { I64 }));
        let next = self.cursor.ins();
        match op {
            Add => next.iadd(a, b),
            Subtract => next.isub(a, b),
            Multiply => next.imul(a, b),
            And => next.band(a, b),
            Or => next.bor(a, b),
            ShiftLeft => next.ishl(a, b),
            ShiftRight => next.ushr(a, b),
            Equal => next.icmp(IntCC::Equal, a, b),
            NotEqual => next.icmp(IntCC::NotEqual, a, b),
            Less => next.icmp(IntCC::SignedLessThan, a, b),
            Below => next.icmp(IntCC::UnsignedLessThan, a, b),
            FloatAdd => next.fadd(a, b),
            FloatSubtract => next.fsub(a, b),
            FloatMultiply => next.fmul(a, b),
            FloatDivide => next.fdiv(a, b),
            FloatEqual => next.fcmp(FloatCC::Equal, a, b),
            FloatLess => next.fcmp(FloatCC::LessThan, a, b),
            FloatAtMost => next.fcmp(FloatCC::LessThanOrEqual, a, b),
            _ => unreachable!("{op:?} does not take two operands"),
        }
    }

    /// The address of an array's element, as a pointer and an offset. Its index is the sum of two
    /// operands, modulo `count`, which is a power of two.
    fn element(
        &mut self,
        array: clif::Value,
        index: [Operand; 2],
        count: usize,
        size: usize,
    ) -> (clif::Value, i32) {
        let mask = count as i64 - 1;
        if let [Some(a), Some(b)] = index.map(Operand::bits) {
            return (array, (a.wrapping_add(b) & mask) as i32 * size as i32);
        }
        let [a, b] = index.map(|operand| self.value(operand, I64));
        let sum = self.cursor.ins().iadd(a, b);
        let masked = self.cursor.ins().band_imm(sum, mask);
        let offset = self.cursor.ins().imul_imm(masked, size as i64);
        (self.cursor.ins().iadd(array, offset), 0)
    }

    fn variable(&mut self, slot: Operand) -> (clif::Value, i32) {
        if let Some(slot) = slot.bits().and_then(|slot| u16::try_from(slot).ok()) {
            self.lowered.slots = self.lowered.slots.max(usize::from(slot) + 1);
            return (self.pointers.vars, 8 * i32::from(slot));
        }
        self.lowered.slots = self.lowered.slots.max(1);
        let slot = self.value(slot, I64);
        let clamped = self.cursor.ins().umin(slot, self.pointers.last_slot);
        let offset = self.cursor.ins().ishl_imm(clamped, 3);
        (self.cursor.ins().iadd(self.pointers.vars, offset), 0)
    }

    fn read(&mut self, reading: Reading, index: Operand) -> clif::Value {
        let offsets = POSITION_OFFSETS;
        // Where the first is, how many there are, how far apart they are, and their type.
        let (start, count, stride, kind) = match reading {
            Reading::Round => (offsets.round, 1, 0, I32),
            Reading::Current => (offsets.current, 1, 0, I8),
            Reading::StillIn => (offsets.still_in, 1, 0, I64),
            Reading::Cash => (offsets.accounts, Seat::LIMIT, 8, I64),
            Reading::Square => (offsets.squares, Seat::LIMIT, offsets.player_size, I8),
            Reading::Holdings => (offsets.holdings, Seat::LIMIT, offsets.player_size, I64),
            Reading::Owner => (offsets.owners, Square::LIMIT, 1, I8),
            Reading::Level => (offsets.levels, Square::LIMIT, 1, I8),
            Reading::Variable => {
                let (address, offset) = self.variable(index);
                return self
                    .cursor
                    .ins()
                    .load(I64, MemFlags::trusted(), address, offset);
            }
        };
        let (address, offset) = self.element(
            self.pointers.position,
            [index, Operand::Immediate(0)],
            count,
            stride,
        );
        let loaded =
            self.cursor
                .ins()
                .load(kind, MemFlags::trusted(), address, start as i32 + offset);
        let value = if kind == I64 {
            loaded
        } else {
            self.cursor.ins().uextend(I64, loaded)
        };
        if !matches!(reading, Reading::Current | Reading::Owner) {
            return value;
        }
        let is_seat =
            self.cursor
                .ins()
                .icmp_imm(IntCC::UnsignedLessThan, value, Seat::LIMIT as i64);
        let nobody = self.cursor.ins().iconst(I64, -1);
        self.cursor.ins().select(is_seat, value, nobody)
    }

    fn serve(&mut self, operands: &[Operand]) -> clif::Value {
        let (server, signature, slot) = self.server;
        let service =
            std::ptr::from_ref(&self.lowered.services[self.services_met]).expose_provenance();
        self.services_met += 1;
        for (offset, &operand) in (0..).step_by(8).zip(operands) {
            let word = self.value(operand, I64);
            self.cursor.ins().stack_store(word, slot, offset);
        }
        let [server, service, count] = [server, service, operands.len()]
            .map(|number| self.cursor.ins().iconst(I64, number as i64));
        let first_operand = self.cursor.ins().stack_addr(I64, slot, 0);
        let call = self.cursor.ins().call_indirect(
            signature,
            server,
            &[self.pointers.frame, service, first_operand, count],
        );
        self.cursor.func.dfg.first_result(call)
    }
}
