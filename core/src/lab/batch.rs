//! Which games to play.

use std::ops::Range;

use crate::{Error, Result};

/// A function that is told how many more games have been played.
pub type Progress<'a> = &'a mut dyn FnMut(u64);

/// Consecutive games of one seed. A seed and a game's number fix all its dice and cards.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Batch {
    pub seed: u64,
    pub first_game: u64,
    pub games: u64,
    /// One for each core, if not given. The results do not depend on it.
    pub threads: Option<usize>,
}

impl Batch {
    pub fn new(seed: u64, games: u64) -> Self {
        Self {
            seed,
            first_game: 0,
            games,
            threads: None,
        }
    }

    pub fn starting_at(self, first_game: u64) -> Self {
        Self { first_game, ..self }
    }

    pub fn on_threads(self, threads: Option<usize>) -> Self {
        Self { threads, ..self }
    }

    /// The numbers of its games. Fails if there are none, or if they overflow.
    pub fn numbers(&self) -> Result<Range<u64>> {
        if self.games == 0 {
            return Err(Error::usage("a batch needs at least one game"));
        }
        match self.first_game.checked_add(self.games) {
            Some(end) => Ok(self.first_game..end),
            None => Err(Error::usage(format!("game numbers end at {}", u64::MAX))),
        }
    }
}
