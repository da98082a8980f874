//! The rule sheet and its rulings, and nothing else.

mod cards;
mod debts;
mod ending;
mod order;
mod pawns;
mod rounds;
mod turn;

pub(super) use turn::MAX_LANDINGS;
