//! How compiled code lays out its values and its working memory.
//!
//! A Lua value of unknown type is one 64-bit word, told apart by its size:
//!
//! | From | Is |
//! |---|---|
//! | 0 | a constant, by its number in the program; nil, false and true are the first |
//! | [`TABLE_WORDS`] | a table that the call has made, plus its address |
//! | [`TEXT_WORDS`] | a string that the call has made, plus its number |
//! | [`NUMBER_WORDS`] | a number, plus its bits as a float |

pub const NIL_WORD: i64 = 0;
pub const FALSE_WORD: i64 = 1;
pub const TABLE_WORDS: i64 = MEMORY_WORDS as i64;
pub const TEXT_WORDS: i64 = 2 * TABLE_WORDS;
/// No float that arithmetic gives wraps round when this is added, not even a NaN.
pub const NUMBER_WORDS: i64 = 1 << 49;

/// Addresses are taken modulo this. So none is out of bounds, and a table's word is its address.
pub const MEMORY_WORDS: usize = 1 << 16;

// The fixed addresses.
/// Where machine code leaves its answer.
#[cfg(target_arch = "x86_64")]
pub const ANSWER: i64 = 0;
/// The first address that no table has.
pub const FREE: i64 = 1;
/// The steps that loops may still take.
pub const FUEL: i64 = 2;
/// How many words of the undo log are in use.
pub const LOGGED: i64 = 3;
/// The function's arguments, each in [`INPUT_WORDS`] words.
pub const INPUTS: i64 = 8;
pub const INPUT_WORDS: i64 = 8;
/// The numbers of an answer that has several.
pub const OUTPUTS: i64 = 40;
/// For each write to a variable: its slot, and the value that it had.
pub const UNDO_LOG: i64 = 48;
pub const UNDO_WORDS: i64 = 2048;
pub const FIRST_TABLE: i64 = UNDO_LOG + UNDO_WORDS;

// The words of a table, from its address. Item `n` is at `n`.
/// The highest key among its items.
pub const EXTENT: i64 = 0;
/// How many items below the extent are nil.
pub const HOLES: i64 = -1;
pub const SHAPE: i64 = -2;
/// The first of its other keys. The rest lie below it, in the order of its shape.
pub const FIRST_FIELD: i64 = -3;
/// The most items of a table.
pub const CAPACITY: i64 = 128;

/// The longest string that compiled code makes or reads.
pub const MAX_TEXT_BYTES: usize = 2_048;

/// Luau stops a call after a million steps, and compiled code must give up before that. It counts
/// more steps than Luau would, by `specialise/steps.rs`. It may take this many outside loops, and as many within them.
pub const MAX_COMPILED_STEPS: i64 = 450_000;

pub fn word_of_number(number: f64) -> i64 {
    let number = if number.is_nan() { f64::NAN } else { number };
    (number.to_bits() as i64).wrapping_add(NUMBER_WORDS)
}

pub fn number_of_word(word: i64) -> Option<f64> {
    let is_number = word as u64 >= NUMBER_WORDS as u64;
    is_number.then(|| f64::from_bits(word.wrapping_sub(NUMBER_WORDS) as u64))
}
