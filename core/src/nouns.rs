//! The game's nouns as small types.

use std::marker::PhantomData;
use std::ops::Mul;

use derive_more::{Add, AddAssign, Display, From, Into, Neg, Sub, SubAssign, Sum};

/// A numbered thing of which a game has at most `LIMIT`.
pub trait Id: Copy {
    const LIMIT: usize;
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident < $limit:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u8);

        impl Id for $name {
            const LIMIT: usize = $limit;

            fn at(index: usize) -> Self {
                debug_assert!(index < $limit);
                Self(index as u8)
            }

            // The mask changes nothing, but lets the compiler drop bounds checks.
            fn index(self) -> usize {
                usize::from(self.0) & (usize::next_power_of_two($limit) - 1)
            }
        }
    )*};
}

ids! {
    /// A place at the table; seats take the edition's colours in order.
    Seat < 4;
    /// A square of the main track.
    Square < 64;
    /// An object, in board order.
    ObjectId < 32;
    /// A deck, in the order of its first square.
    DeckId < 6;
    /// A card of any deck. The edition's come first, and then those of the house rules' own decks.
    CardId < 128;
    /// A house rule's own deck, whose cards go into hidden hands.
    RuleDeckId < 4;
    /// A house rule, in the order given.
    RuleId < 32;
    /// A decision that a house rule adds.
    ChoiceId < 64;
    /// A die that a house rule adds.
    DieId < 64;
}

/// One of a choice's options. A list has at most `LIMIT`; a range has one for each of its numbers,
/// from the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OptionId(u32);

impl Id for OptionId {
    const LIMIT: usize = 64;

    fn at(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Lets a type be indexed by the ids of what it lists.
macro_rules! lookups {
    ($owner:ty: $($id:ty => $field:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}
pub(crate) use lookups;

/// Each of `items` with its id.
pub fn numbered<I: Id, T>(items: &[T]) -> impl Iterator<Item = (I, &T)> + Clone {
    items
        .iter()
        .enumerate()
        .map(|(index, item)| (I::at(index), item))
}

/// The id of the first of `items` that is `wanted`.
pub(crate) fn find<I: Id, T>(items: &[T], wanted: impl Fn(&T) -> bool) -> Option<I> {
    items.iter().position(wanted).map(I::at)
}

/// A set of ids, which iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Set<I>(u64, PhantomData<I>);

impl<I: Id> Set<I> {
    pub(crate) const EMPTY: Self = Self(0, PhantomData);

    /// The first `count` ids.
    pub(crate) fn first(count: usize) -> Self {
        Self(((1u128 << count) - 1) as u64, PhantomData)
    }

    /// The ids whose bits are set.
    pub(crate) fn of_bits(bits: u64) -> Self {
        Self(bits, PhantomData)
    }

    pub(crate) fn only(id: I) -> Self {
        Self(1 << id.index(), PhantomData)
    }

    pub fn contains(self, id: I) -> bool {
        id.index() < 64 && self.0 >> id.index() & 1 == 1
    }

    pub(crate) fn insert(&mut self, id: I) {
        self.0 |= 1 << id.index();
    }

    pub(crate) fn remove(&mut self, id: I) {
        self.0 &= !(1 << id.index());
    }

    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The member, if there is exactly one.
    pub(crate) fn single(self) -> Option<I> {
        self.0
            .is_power_of_two()
            .then(|| I::at(self.0.trailing_zeros() as usize))
    }

    pub fn iter(self) -> impl Iterator<Item = I> + Clone {
        ones(self.0).map(I::at)
    }
}

impl<I: Id> FromIterator<I> for Set<I> {
    fn from_iter<T: IntoIterator<Item = I>>(ids: T) -> Self {
        Self(
            ids.into_iter().fold(0, |bits, id| bits | 1 << id.index()),
            PhantomData,
        )
    }
}

/// The positions of the set bits, from the lowest.
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Whoever has an account: a player or the bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Party {
    First,
    Second,
    Third,
    Fourth,
    Bank,
}

impl Party {
    pub fn seat(self) -> Option<Seat> {
        (self != Self::Bank).then_some(Seat(self as u8))
    }
}

// `Party::seat` and the accounts need one variant for each seat, before the bank.
const _: () = assert!(Party::Bank as usize == Seat::LIMIT);

impl From<Seat> for Party {
    fn from(seat: Seat) -> Self {
        match seat.index() {
            0 => Self::First,
            1 => Self::Second,
            2 => Self::Third,
            3 => Self::Fourth,
            _ => unreachable!("every seat has an account"),
        }
    }
}

/// A sum of money.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)] // A number,
#[derive(Add, AddAssign, Sub, SubAssign, Neg, Sum, Display, From, Into)] // and its arithmetic.
pub struct Euro(pub i64);

impl Euro {
    pub const ZERO: Self = Self(0);
}

impl Mul<i64> for Euro {
    type Output = Self;
    fn mul(self, times: i64) -> Self {
        Self(self.0 * times)
    }
}
