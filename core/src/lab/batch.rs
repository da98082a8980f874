//! Which games a batch plays.

use std::ops::Range;

use crate::game::Setup;
use crate::{Error, Result};

/// Told how many more games have been played.
pub type Progress<'a> = &'a mut dyn FnMut(u64);

#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub seed: u64,
    pub first_game: u64,
    pub games: u64,
    /// One for each core, if not given.
    pub threads: Option<usize>,
    /// Moves the players one seat on for each game.
    pub rotate: bool,
    /// Listens to every event, which is slower.
    pub detail: bool,
}

impl Batch {
    pub fn new(seed: u64, games: u64) -> Self {
        Self {
            seed,
            first_game: 0,
            games,
            threads: None,
            rotate: false,
            detail: false,
        }
    }

    pub fn numbers(&self) -> Result<Range<u64>> {
        match self.first_game.checked_add(self.games) {
            _ if self.games == 0 => Err(Error::usage("a batch needs at least one game")),
            Some(end) => Ok(self.first_game..end),
            None => Err(Error::usage(format!("game numbers end at {}", u64::MAX))),
        }
    }

    /// How many seats on the players sit in game `number`.
    pub(super) fn shift(&self, number: u64, players: usize) -> usize {
        if self.rotate {
            (number % players as u64) as usize
        } else {
            0
        }
    }

    /// The command that replays one of the batch's games.
    pub fn command(&self, setup: &Setup, game: u64) -> String {
        setup.command(self.seed, game, self.shift(game, setup.players.len()))
    }
}
