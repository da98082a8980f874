//! What a script's callbacks share with the host.

use std::sync::{Arc, Mutex, MutexGuard};

use mlua::LuaString;

use super::budget::Budget;
use crate::chance::Stream;
use crate::engine::{Outbox, Position};
use crate::nouns::{ObjectId, Seat};
use crate::parallel::lock;
use crate::text;

const MAX_LINES: usize = 100;

/// A rule's `can_buy`, for `game:can_buy`.
type Gatekeeper = Arc<dyn Fn(Seat, ObjectId) -> mlua::Result<bool> + Send + Sync>;

#[derive(Default)]
pub struct Host {
    pub(super) context: Mutex<CallContext>,
    pub budget: Budget,
    /// The version of the library.
    pub library: usize,
    pub gatekeepers: Mutex<Vec<Gatekeeper>>,
}

/// A copy of the game for the call under way, and what the call has asked for.
#[derive(Default)]
pub struct CallContext {
    pub position: Option<Position>,
    pub vars: Vec<i64>,
    pub writable: bool,
    pub bot_seed: Option<Stream>,
    pub outbox: Outbox,
}

impl Host {
    pub fn context(&self) -> MutexGuard<'_, CallContext> {
        lock(&self.context)
    }
}

impl CallContext {
    pub fn may(&self, act: &str) -> mlua::Result<()> {
        match self.writable {
            true => Ok(()),
            false => Err(mlua::Error::runtime(format!("this only reads the game and cannot {act}; use an `on_` hook"))),
        }
    }

    pub fn say(&mut self, line: &LuaString) -> mlua::Result<()> {
        if self.outbox.said.len() == MAX_LINES {
            return Err(mlua::Error::runtime(format!("more than {MAX_LINES} lines were said in one call")));
        }
        let line: String = line.to_string_lossy().chars().take(text::MAX_LINE).collect();
        self.outbox.said.push(text::printable(&line));
        Ok(())
    }
}
