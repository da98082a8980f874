//! Reading Luau's bytecode, to learn which outer variables each function assigns.
//!
//! The text cannot tell that. A directive such as `--!native` makes Luau inline functions, and a
//! function then assigns variables that its own text never names.
//!
//! The format is that of `Bytecode.h` and `lvmload.cpp` in Luau's source. No library reads it.

use std::collections::BTreeMap;

/// The versions that the pinned Luau writes. Any other is refused, so an upgrade cannot go unseen.
const BYTECODE_VERSION: u8 = 9;
const TYPES_VERSION: u8 = 3;

const SETUPVAL: u8 = 10;
const NEWCLOSURE: u8 = 19;
const DUPCLOSURE: u8 = 64;
const CAPTURE: u8 = 70;
/// The kind of `CAPTURE` that hands one of a function's own upvalues to a closure that it makes.
const CAPTURE_UPVALUE: u8 = 2;
/// The opcodes that are followed by a word of data.
const TWO_WORD_OPCODES: [u8; 26] = [
    7, 8, 12, 15, 16, 20, 27, 28, 29, 30, 31, 32, 53, 55, 58, 60, 66, 74, 75, 77, 78, 79, 80, 83,
    84, 85,
];

/// For each function of a chunk, by its index there: the upvalues that it may assign.
#[derive(Debug)]
pub struct Assignments(Vec<AssignedUpvalues>);

/// By an upvalue's index: a line that assigns it. That line may be in a closure which the function
/// makes.
type AssignedUpvalues = BTreeMap<u8, usize>;

impl Assignments {
    /// Returns `None` if the bytecode is not in the format that this module knows.
    pub fn read(bytecode: &[u8]) -> Option<Self> {
        let mut bytes = ByteReader(bytecode);
        if bytes.take(2)? != [BYTECODE_VERSION, TYPES_VERSION] {
            return None;
        }
        let strings = bytes.varint()?;
        for _ in 0..strings {
            bytes.counted_bytes()?;
        }
        // The names of userdata types end at a zero.
        while bytes.byte()? != 0 {
            bytes.varint()?;
        }

        // A function comes after all the functions within it.
        let mut functions = Vec::new();
        for _ in 0..bytes.varint()? {
            let prototype = Prototype::read(&mut bytes)?;
            functions.push(prototype.assigned_upvalues(&functions)?);
        }
        let _main_function = bytes.varint()?;
        bytes.0.is_empty().then_some(Self(functions))
    }

    /// A line on which `function` assigns `upvalue`, if it does. Both count from 0.
    pub fn line(&self, function: usize, upvalue: u8) -> Option<usize> {
        self.0[function].get(&upvalue).copied()
    }
}

/// A compiled function, of which closures are made.
struct Prototype<'a> {
    /// In each word, the first byte is the opcode and the others are its operands.
    code: &'a [[u8; 4]],
    /// The line of each word.
    lines: Vec<usize>,
    /// The functions that `NEWCLOSURE` can name.
    children: Vec<usize>,
    /// For each constant: the function, if it is one. `DUPCLOSURE` names these.
    constants: Vec<Option<usize>>,
}

impl<'a> Prototype<'a> {
    fn read(bytes: &mut ByteReader<'a>) -> Option<Self> {
        let _sizes_and_flags = bytes.take(5)?;
        let _types = bytes.counted_bytes()?;
        let words = bytes.varint()?;
        let (code, _) = bytes.take(4 * words)?.as_chunks();
        let constants = bytes.list(read_constant)?;
        let children = bytes.list(ByteReader::varint)?;
        let _line_defined = bytes.varint()?;
        let _name = bytes.varint()?;
        let lines = read_lines(bytes, words)?;
        skip_variable_names(bytes)?;
        Some(Self {
            code,
            lines,
            children,
            constants,
        })
    }

    /// `earlier` holds the results for the functions before this one.
    fn assigned_upvalues(&self, earlier: &[AssignedUpvalues]) -> Option<AssignedUpvalues> {
        let mut assigned = AssignedUpvalues::new();
        let mut at = 0;
        while let Some(&[opcode, _, b, c]) = self.code.get(at) {
            if opcode == SETUPVAL {
                assigned.entry(b).or_insert(self.lines[at]);
            }
            let index = usize::from(u16::from_le_bytes([b, c]));
            let closure = match opcode {
                NEWCLOSURE => Some(*self.children.get(index)?),
                DUPCLOSURE => Some((*self.constants.get(index)?)?),
                _ => None,
            };
            if let Some(closure) = closure {
                // One `CAPTURE` follows for each of the closure's upvalues, in order.
                for (&upvalue, &line) in earlier.get(closure)? {
                    match *self.code.get(at + 1 + usize::from(upvalue))? {
                        [CAPTURE, CAPTURE_UPVALUE, own, _] => {
                            _ = assigned.entry(own).or_insert(line)
                        }
                        // A local variable of this function is new in each call.
                        [CAPTURE, ..] => {}
                        _ => return None,
                    }
                }
            }
            at += if TWO_WORD_OPCODES.contains(&opcode) {
                2
            } else {
                1
            };
        }
        Some(assigned)
    }
}

/// The inner option holds the function, if the constant is one.
fn read_constant(bytes: &mut ByteReader) -> Option<Option<usize>> {
    const NIL: u8 = 0;
    const BOOLEAN: u8 = 1;
    const NUMBER: u8 = 2;
    const STRING: u8 = 3;
    const IMPORT: u8 = 4;
    const TABLE: u8 = 5;
    const CLOSURE: u8 = 6;
    const VECTOR: u8 = 7;
    const FILLED_TABLE: u8 = 8;
    const INTEGER: u8 = 9;
    match bytes.byte()? {
        CLOSURE => return bytes.varint().map(Some),
        NIL => {}
        BOOLEAN => _ = bytes.take(1)?,
        NUMBER => _ = bytes.take(8)?,
        STRING => _ = bytes.varint()?,
        IMPORT => _ = bytes.take(4)?,
        TABLE => _ = bytes.list(ByteReader::varint)?,
        VECTOR => _ = bytes.take(16)?,
        FILLED_TABLE => _ = bytes.list(|entry| entry.varint().and(entry.take(4)))?,
        INTEGER => _ = bytes.take(1).and(bytes.varint())?,
        _ => return None,
    }
    Some(None)
}

/// The code is cut into spans of equal length. A word's line is its span's base plus its own
/// offset. Both bases and offsets are stored as differences from the one before.
fn read_lines(bytes: &mut ByteReader, words: usize) -> Option<Vec<usize>> {
    let has_lines = bytes.byte()? != 0;
    if !has_lines {
        return None;
    }
    let span = 1usize.checked_shl(bytes.byte()?.into())?;
    let offset_steps = bytes.take(words)?;
    let (base_steps, _) = bytes.take(4 * words.div_ceil(span))?.as_chunks();

    let mut lines = Vec::new();
    let mut base = 0;
    let mut offset = 0u8;
    for (steps, &base_step) in offset_steps.chunks(span).zip(base_steps) {
        base += i32::from_le_bytes(base_step);
        for &step in steps {
            offset = offset.wrapping_add(step);
            lines.push(base as usize + usize::from(offset));
        }
    }
    Some(lines)
}

fn skip_variable_names(bytes: &mut ByteReader) -> Option<()> {
    let has_names = bytes.byte()? != 0;
    if has_names {
        let _locals = bytes.list(|local| {
            let _name = local.varint()?;
            let _first_word = local.varint()?;
            let _last_word = local.varint()?;
            local.byte()
        })?;
        let _upvalues = bytes.list(ByteReader::varint)?;
    }
    Some(())
}

/// The bytes that are left. Each method returns `None` if they run out.
struct ByteReader<'a>(&'a [u8]);

impl<'a> ByteReader<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    /// A number in LEB128: seven bits a byte, from the lowest.
    fn varint(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in (0..usize::BITS).step_by(7) {
            let byte = self.byte()?;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn counted_bytes(&mut self) -> Option<&'a [u8]> {
        let count = self.varint()?;
        self.take(count)
    }

    /// A count, and then that many items.
    fn list<T>(&mut self, mut read_item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.varint()?).map(|_| read_item(self)).collect()
    }
}
