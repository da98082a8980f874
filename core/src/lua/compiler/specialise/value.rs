//! Lua values, as far as they are known while a function is specialised.

use std::ops::Range;

use crate::internal::engine::Scope;
use crate::internal::lua::api::members::{GameMethod, ObjectMethod, PlayerMethod};
use crate::internal::lua::compiler::front::{Datum, DecodedChunk, DecodedFunction};
use crate::internal::lua::compiler::ir::Operand;
use crate::internal::nouns::{CardId, ObjectId, RuleId, Seat, Square};

/// A value that is the same in every call. Two are equal if Lua would take them for the same, but
/// for NaN and -0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Constant<'a> {
    Nil,
    /// By its bits.
    Number(u64),
    // From here to `Square`, the order is the one in which `pairs` gives keys.
    Text(&'a str),
    Boolean(bool),
    Player(Seat),
    Object(ObjectId),
    Square(Square),

    Card(CardId),
    Game,
    /// The call's `step`, and an action's `args`.
    Step,
    Arguments,
    List(GameList<'a>),
    Params(VariableOwner),
    Variables(VariableGroup),
    /// What the methods `rule` give.
    RuleView(VariableOwner),
    Secrets(Seat),
    /// A table that a rule made while it loaded, by its index in the rule's image.
    Frozen(RuleId, u32),

    Function(RuleId, u32),
    /// A function of `models.lua`, by its index.
    Model(usize),
    Library(&'a str),
    /// A function that only the models can call.
    Intrinsic(&'a str),
    GameMethod(GameMethod),
    PlayerMethod(PlayerMethod),
    ObjectMethod(ObjectMethod),

    /// The key under which a table that the call has made keeps its metatable.
    MetatableKey,
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GameList<'a> {
    Players,
    Objects,
    Peers(ObjectId),
    Costs(ObjectId),
    /// A list of the compiler's own, which no script sees.
    Hidden(&'a [Constant<'a>]),
}

/// A rule, and whose variables of it are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableOwner {
    pub rule: RuleId,
    pub scope: Scope,
    /// A seat's or an object's index, or 0 for the game.
    pub holder: u8,
    /// Whether it was reached through a method `rule`, which gives tables of its own.
    pub is_view: bool,
}

/// `vars` or a table in it: the rule set's variables from `start` to `end`, which share their first
/// `depth` keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableGroup {
    pub owner: VariableOwner,
    pub start: u16,
    pub end: u16,
    pub depth: u8,
}

impl VariableGroup {
    pub fn range(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

impl<'a> Constant<'a> {
    pub fn number(number: f64) -> Self {
        Self::Number(if number.is_nan() { f64::NAN } else { number }.to_bits())
    }

    pub fn whole(number: i64) -> Self {
        Self::number(number as f64)
    }

    /// `datum` is in the image of `rule`.
    pub fn of(rule: RuleId, datum: &'a Datum) -> Self {
        match datum {
            Datum::Nil => Self::Nil,
            &Datum::Boolean(flag) => Self::Boolean(flag),
            &Datum::Number(number) => Self::number(number),
            Datum::Text(text) => Self::Text(text),
            &Datum::Table(index) => Self::Frozen(rule, index),
            &Datum::Function(index) => Self::Function(rule, index),
            Datum::Library(name) => Self::Library(name),
            Datum::Opaque => Self::Opaque,
        }
    }

    pub fn as_number(self) -> Option<f64> {
        match self {
            Self::Number(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Its value, if it is a whole number of at most 32 bits, and not -0.
    pub fn as_small(self) -> Option<i64> {
        let whole = i64::from(self.as_number()? as i32);
        (Self::whole(whole) == self).then_some(whole)
    }

    pub fn as_text(self) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// As the key of a table, where -0 is 0.
    pub fn as_key(self) -> Self {
        self.as_number()
            .map_or(self, |number| Self::number(number + 0.0))
    }

    pub fn is_truthy(self) -> bool {
        !matches!(self, Self::Nil | Self::Boolean(false))
    }

    /// Lua's `==`, if it is known.
    pub fn equals(self, other: Self) -> Option<bool> {
        match (self, other) {
            (Self::Number(_), Self::Number(_)) => Some(self.as_number() == other.as_number()),
            (Self::Opaque, known) | (known, Self::Opaque) => (!known.is_truthy()).then_some(false),
            _ => Some(self == other),
        }
    }

    /// Lua's `type`, if it is known.
    pub fn type_name(self) -> Option<&'static str> {
        use Constant::*;
        match self {
            Nil => Some("nil"),
            Number(_) => Some("number"),
            Text(_) => Some("string"),
            Boolean(_) => Some("boolean"),
            Player(_) | Object(_) | Square(_) | Card(_) | Game | Step | Arguments | List(_) => {
                Some("table")
            }
            Params(_) | Variables(_) | RuleView(_) | Secrets(_) | Frozen(..) => Some("table"),
            Function(..) | Model(_) | Library(_) | Intrinsic(_) => Some("function"),
            GameMethod(_) | PlayerMethod(_) | ObjectMethod(_) => Some("function"),
            MetatableKey | Opaque => None,
        }
    }
}

/// Why a [`Partial::Lost`] cannot be used.
pub const LOST: &str =
    "a function that the call made is picked by a test, or outlives its variables";

/// A value of a selector, and what it then stands for.
pub type Case<T> = (i64, T);

/// What is known of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partial<'a> {
    Known(Constant<'a>),
    /// One of some constants, as an integer selects. Whatever depends on nothing else is worked out
    /// for each case now, and costs one lookup in the end: `object.price * 2`, or `game:object(id)`.
    OneOf(Operand, &'a [Case<Constant<'a>>]),
    /// A whole number, in an integer register. It is below 2^53, so floats would give the same.
    Whole(Operand),
    Float(Operand),
    /// The word of a table that the call has made, and the index of its shape.
    Table(Operand, usize),
    /// The word of a string that the call has made.
    Text(Operand),
    /// A word that may be of several kinds.
    Word(Operand, TypeSet<'a>),
    /// A function that the call has made.
    Closure(&'a Closure<'a>),
    /// Something that is done with a table, and that takes no form until it is used. As the last of
    /// some values it stands for any number of them. So whoever takes a list of values must first
    /// pass it through `exactly` or `require_counted`.
    Deferred(Deferral, &'a Partial<'a>),
    /// A closure or a deferral that differs between two paths, or has outlived its variables.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deferral {
    // Each of these stands for all the results of a function, as the last of some open results.
    Unpack,
    Ipairs,
    Pairs,
    Gmatch,
    // Each of these is the iterator of a loop: over a list's places and items, over its items alone,
    // or over a list of keys.
    Items,
    Matches,
    Keys,
}

impl<'a> Partial<'a> {
    pub const NIL: Self = Self::Known(Constant::Nil);

    pub fn constant(self) -> Option<Constant<'a>> {
        match self {
            Self::Known(constant) => Some(constant),
            Self::OneOf(_, [(_, first), others @ ..]) => others
                .iter()
                .all(|(_, other)| other == first)
                .then_some(*first),
            _ => None,
        }
    }

    /// Like `==`, but quick for two copies of one value.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::OneOf(a, cases), Self::OneOf(b, others)) if std::ptr::eq(*cases, *others) => {
                a == b
            }
            _ => self == other,
        }
    }
}

/// The values that something may have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TypeSet<'a> {
    /// In order, and with no number among them.
    pub constants: &'a [Constant<'a>],
    pub numbers: Option<NumberKind>,
    /// The shape of the tables. Tables that meet in one value get one shape.
    pub shape: Option<usize>,
    pub has_text: bool,
    pub is_lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumberKind {
    Whole,
    Any,
}

impl TypeSet<'_> {
    pub const NIL: Self = Self {
        constants: &[Constant::Nil],
        numbers: None,
        shape: None,
        has_text: false,
        is_lost: false,
    };

    pub fn kinds(self) -> usize {
        let kinds = [
            !self.constants.is_empty(),
            self.numbers.is_some(),
            self.shape.is_some(),
            self.has_text,
        ];
        kinds.into_iter().filter(|&is_there| is_there).count()
    }

    pub fn may_be_nil(self) -> bool {
        self.constants.first() == Some(&Constant::Nil)
    }
}

/// A Lua function, with its upvalues.
pub struct Closure<'a> {
    pub chunk: &'a DecodedChunk,
    pub function: &'a DecodedFunction,
    /// A model has none.
    pub globals: Option<Constant<'a>>,
    pub upvalues: &'a [Upvalue<'a>],
    /// The highest place in the stack that it can reach, by itself or through other closures.
    pub highest_slot: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Upvalue<'a> {
    Value(Partial<'a>),
    /// A local variable of a function that is being inlined, by its place in the stack.
    Slot(usize),
    /// The closure itself, in a local function that is recursive.
    Own,
}

impl Upvalue<'_> {
    pub fn highest_slot(&self) -> Option<usize> {
        match self {
            Self::Slot(slot) => Some(*slot),
            Self::Value(Partial::Closure(inner)) => inner.highest_slot,
            _ => None,
        }
    }
}

impl PartialEq for Closure<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Closure<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the function of line {}", self.function.line_defined)
    }
}
