//! The constants of a program, for the services that must know what a word is.

use crate::internal::nouns::{Seat, Square};

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Box<str>),
    Player(Seat),
    /// Or an object, which a text names by its square.
    Square(Square),
    /// Each entry is a key and its value.
    Table(Vec<[Literal; 2]>),
    MetatableKey,
    /// `string.upper` or `string.lower`, as a replacement for `gsub`.
    ChangeOfCase(&'static str),
    /// Anything that no text can hold.
    Other,
}

#[derive(Default)]
pub struct Literals {
    /// By word.
    pub constants: Vec<Literal>,
    /// By shape: the word of each field's key.
    pub shapes: Vec<Vec<i64>>,
}

/// A number as Luau writes it, if it is whole and of modest size. Any other is left to Luau.
pub fn whole_number_text(number: f64) -> Option<String> {
    let whole = number as i64;
    let is_plain = (whole as f64).to_bits() == number.to_bits() && number.abs() < 1e15;
    is_plain.then(|| whole.to_string())
}
