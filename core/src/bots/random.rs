//! `random`: any legal move, equally likely.

use crate::chance::Stream;
use crate::engine::{Move, Position};

pub(super) fn decide(position: &Position, luck: u64) -> Move {
    let mut options = position.options();
    let pick = Stream::new(luck).below(options.clone().count());
    options.nth(pick).unwrap_or(Move::Pass)
}
