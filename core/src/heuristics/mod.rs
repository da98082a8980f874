//! Rules of thumb that choose a move without looking ahead.
//!
//! The simplest bots are made of them, and searches use them as their default policy.

mod shrewd;
mod simple;

pub(crate) use shrewd::Shrewd;
pub(crate) use simple::{action_advice, advised_move, advised_use, buyer_move, random_move};
