//! Reading Luau's bytecode, for the check against state and for the compiler.
//!
//! The format is that of `Bytecode.h` and `lvmload.cpp` in Luau's source. No library reads it.

/// The versions that the pinned Luau writes. Any other is refused, so an upgrade cannot go unseen.
const BYTECODE_VERSION: u8 = 9;
const TYPES_VERSION: u8 = 3;

/// Luau's opcodes, by its own names. Those that it never writes for a script are left out.
pub mod opcode {
    macro_rules! opcodes {
        ($($name:ident $number:literal)*) => { $(pub const $name: u8 = $number;)* };
    }

    opcodes! {
        NOP 0 LOADNIL 2 LOADB 3 LOADN 4 LOADK 5 MOVE 6 GETGLOBAL 7 SETGLOBAL 8 GETUPVAL 9
        SETUPVAL 10 CLOSEUPVALS 11 GETIMPORT 12 GETTABLE 13 SETTABLE 14 GETTABLEKS 15 SETTABLEKS 16
        GETTABLEN 17 SETTABLEN 18 NEWCLOSURE 19 NAMECALL 20 CALL 21 RETURN 22 JUMP 23 JUMPBACK 24
        JUMPIF 25 JUMPIFNOT 26 JUMPIFEQ 27 JUMPIFLE 28 JUMPIFLT 29 JUMPIFNOTEQ 30 JUMPIFNOTLE 31
        JUMPIFNOTLT 32 ADD 33 POW 38 ADDK 39 POWK 44 AND 45 OR 46 ANDK 47 ORK 48 CONCAT 49 NOT 50
        MINUS 51 LENGTH 52 NEWTABLE 53 DUPTABLE 54 SETLIST 55 FORNPREP 56 FORNLOOP 57 FORGLOOP 58
        FORGPREP_INEXT 59 FASTCALL3 60 FORGPREP_NEXT 61 GETVARARGS 63 DUPCLOSURE 64 PREPVARARGS 65
        LOADKX 66 FASTCALL 68 CAPTURE 70 SUBRK 71 DIVRK 72 FASTCALL1 73 FASTCALL2 74 FASTCALL2K 75
        FORGPREP 76 JUMPXEQKNIL 77 JUMPXEQKB 78 JUMPXEQKN 79 JUMPXEQKS 80 IDIV 81 IDIVK 82
    }

    /// The kinds of `CAPTURE`: a local's value, the local itself, or an upvalue of the maker.
    pub const CAPTURE_VALUE: u8 = 0;
    pub const CAPTURE_LOCAL: u8 = 1;
    pub const CAPTURE_UPVALUE: u8 = 2;

    /// How many words an instruction takes. Some are followed by a word of data.
    pub fn width(opcode: u8) -> usize {
        const TWO_WORDS: [u8; 26] = [
            7, 8, 12, 15, 16, 20, 27, 28, 29, 30, 31, 32, 53, 55, 58, 60, 66, 74, 75, 77, 78, 79,
            80, 83, 84, 85,
        ];
        if TWO_WORDS.contains(&opcode) { 2 } else { 1 }
    }
}

/// A compiled function, of which closures are made.
pub struct Prototype<'a> {
    pub name: &'a [u8],
    pub registers: u8,
    pub parameters: u8,
    pub is_variadic: bool,
    /// In each word, the first byte is the opcode and the others are its operands.
    pub code: &'a [[u8; 4]],
    /// The line of each word.
    pub lines: Vec<usize>,
    pub line_defined: usize,
    /// The functions that `NEWCLOSURE` can name.
    children: Vec<usize>,
    pub constants: Vec<PooledConstant<'a>>,
}

pub enum PooledConstant<'a> {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(&'a [u8]),
    /// A table's keys, each with its value if that is a constant too. Both are indices of constants.
    Template(Vec<(usize, Option<usize>)>),
    Function(usize),
    Other,
}

/// The functions of a chunk, each after all the functions within it. Returns `None` if the bytecode
/// is not in the format that this module knows.
pub fn prototypes(bytecode: &[u8]) -> Option<Vec<Prototype<'_>>> {
    let mut bytes = ByteReader(bytecode);
    if bytes.take(2)? != [BYTECODE_VERSION, TYPES_VERSION] {
        return None;
    }
    // Strings are numbered from 1, and 0 stands for none.
    let mut strings = bytes.list(ByteReader::counted_bytes)?;
    strings.insert(0, b"");
    // The names of userdata types end at a zero.
    while bytes.byte()? != 0 {
        bytes.varint()?;
    }
    let functions = bytes.list(|bytes| Prototype::read(bytes, &strings))?;
    let _main_function = bytes.varint()?;
    bytes.0.is_empty().then_some(functions)
}

impl<'a> Prototype<'a> {
    fn read(bytes: &mut ByteReader<'a>, strings: &[&'a [u8]]) -> Option<Self> {
        let &[registers, parameters, _upvalues, is_variadic, _flags] = bytes.take(5)? else {
            return None;
        };
        let _types = bytes.counted_bytes()?;
        let words = bytes.varint()?;
        let (code, _) = bytes.take(4 * words)?.as_chunks();
        let constants = bytes.list(|bytes| read_constant(bytes, strings))?;
        let children = bytes.list(ByteReader::varint)?;
        let line_defined = bytes.varint()?;
        let name = strings.get(bytes.varint()?)?;
        let lines = read_lines(bytes, words)?;
        skip_variable_names(bytes)?;
        Some(Self {
            name,
            registers,
            parameters,
            is_variadic: is_variadic != 0,
            code,
            lines,
            line_defined,
            children,
            constants,
        })
    }

    /// The function of which this instruction makes a closure, if it makes one.
    pub fn closure_made_by(&self, [opcode, _, b, c]: [u8; 4]) -> Option<usize> {
        let index = usize::from(u16::from_le_bytes([b, c]));
        match (opcode, self.constants.get(index)) {
            (opcode::NEWCLOSURE, _) => self.children.get(index).copied(),
            (opcode::DUPCLOSURE, Some(&PooledConstant::Function(function))) => Some(function),
            _ => None,
        }
    }
}

fn read_constant<'a>(bytes: &mut ByteReader, strings: &[&'a [u8]]) -> Option<PooledConstant<'a>> {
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
    let filled_entry = |bytes: &mut ByteReader| {
        let key = bytes.varint()?;
        let value = i32::from_le_bytes(bytes.take(4)?.try_into().ok()?);
        Some((key, usize::try_from(value).ok()))
    };
    Some(match bytes.byte()? {
        NIL => PooledConstant::Nil,
        BOOLEAN => PooledConstant::Boolean(bytes.byte()? != 0),
        NUMBER => PooledConstant::Number(f64::from_le_bytes(bytes.take(8)?.try_into().ok()?)),
        STRING => PooledConstant::Text(strings.get(bytes.varint()?)?),
        TABLE => PooledConstant::Template(bytes.list(|key| Some((key.varint()?, None)))?),
        FILLED_TABLE => PooledConstant::Template(bytes.list(filled_entry)?),
        CLOSURE => PooledConstant::Function(bytes.varint()?),
        IMPORT => bytes.take(4).map(|_| PooledConstant::Other)?,
        VECTOR => bytes.take(16).map(|_| PooledConstant::Other)?,
        INTEGER => bytes
            .take(1)
            .and(bytes.varint())
            .map(|_| PooledConstant::Other)?,
        _ => return None,
    })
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
