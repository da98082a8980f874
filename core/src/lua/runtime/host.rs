//! What a script's callbacks share with the host.

use std::sync::{Arc, Mutex, MutexGuard};

use mlua::Value;

use super::budget::Budget;
use crate::chance::Stream;
use crate::engine::{Hook, Outbox, Position, Text};
use crate::nouns::{ObjectId, Seat};
use crate::parallel::lock;

const MAX_LINES: usize = 100;

/// A rule's hook that any script may ask, given the player, and the object and the number if it takes them.
type Askable = Arc<dyn Fn(Seat, Option<ObjectId>, Option<i64>) -> mlua::Result<Value> + Send + Sync>;

#[derive(Default)]
pub struct Host {
    pub(super) context: Mutex<CallContext>,
    pub budget: Budget,
    /// The version of the library.
    pub library: usize,
    pub askable: Mutex<Vec<(Hook, Askable)>>,
}

/// A copy of the game for the call under way, and what the call has asked for.
#[derive(Default)]
pub struct CallContext {
    pub position: Option<Position>,
    pub vars: Vec<i64>,
    pub writable: bool,
    pub bot_seed: Option<Stream>,
    pub outbox: Outbox,
    /// The hooks that are working out a number, from the outermost.
    pub asking: Vec<Hook>,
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

    pub fn say(&mut self, to: Option<Seat>, line: Text) -> mlua::Result<()> {
        if self.outbox.said.len() == MAX_LINES {
            return Err(mlua::Error::runtime(format!("more than {MAX_LINES} lines were said in one call")));
        }
        self.outbox.said.push((to, line));
        Ok(())
    }
}
