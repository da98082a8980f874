//! What a script's callbacks share with the host.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use mlua::Value;

use super::budget::CallBudget;
use super::fact::Fact;
use crate::internal::chance::Stream;
use crate::internal::engine::{Hook, Outbox, Position, Ruleset, StateView, Text};
use crate::internal::nouns::{Id, ObjectId, Seat};
use crate::internal::parallel::lock;

pub const MAX_LINES: usize = 100;

/// A rule's hook that any script may ask, given the player, and the object and the number if it
/// takes them.
type Askable =
    Arc<dyn Fn(Seat, Option<ObjectId>, Option<i64>) -> mlua::Result<Value> + Send + Sync>;

#[derive(Default)]
pub struct Host {
    pub(super) context: Mutex<CallContext>,
    pub budget: CallBudget,
    /// The version of the library.
    pub library: usize,
    pub askable: Mutex<Vec<(Hook, Askable)>>,
    /// Whether the library's `next` has remembered the keys of a table.
    pub(super) has_walks: AtomicBool,
}

/// The call under way. A callback sees the game only through [`CallContext::read`].
#[derive(Default)]
pub struct CallContext {
    position: Option<Position>,
    vars: Vec<i64>,
    /// What is read in place of the position, while a script asks what would be.
    pub supposed: Option<Box<Position>>,
    pub writable: bool,
    pub bot_seed: Option<Stream>,
    /// The hooks that are being worked out, from the outermost.
    pub asking: Vec<Inquiry>,
    /// Whether it has read a secret that is not in the state.
    pub met_unknown_secret: bool,
    /// The slot of each variable that it has written, with the last value.
    pub writes: Vec<(u8, i64)>,
    pub outbox: Outbox,
}

/// A hook that is being worked out. It cannot be asked again until it has answered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Inquiry {
    /// A fee, a price or a worth, whoever it is for.
    Number(Hook),
    /// `can_buy` may ask about another player or object.
    CanBuy(Seat, ObjectId),
}

impl Host {
    pub fn context(&self) -> MutexGuard<'_, CallContext> {
        lock(&self.context)
    }
}

impl CallContext {
    /// Begins a call, with a copy of the game.
    #[inline]
    pub(super) fn begin(&mut self, view: StateView, slots: usize) {
        self.position = Some(*view.position);
        self.supposed = None;
        view.vars[..slots].clone_into(&mut self.vars);
        self.asking.clear();
        self.met_unknown_secret = false;
        self.writes.clear();
        self.outbox.effects.clear();
        self.outbox.said.clear();
    }

    /// None before the first call.
    #[inline]
    pub fn read(&mut self, ruleset: &Ruleset, fact: Fact) -> Option<i64> {
        let position = self.supposed.as_deref().or(self.position.as_ref())?;
        let value = fact.value(
            ruleset,
            StateView {
                position,
                vars: &self.vars,
            },
        );
        self.met_unknown_secret |= fact.is_unknown_secret(value);
        Some(value)
    }

    /// Makes a free `object` seem to be held by the player after `payer`. Returns what was supposed
    /// before.
    pub fn suppose(
        &mut self,
        ruleset: &Ruleset,
        object: ObjectId,
        payer: Seat,
    ) -> Option<Box<Position>> {
        let is_free = self.read(ruleset, Fact::Owner(object))? < 0;
        let before = self.supposed.clone();
        if is_free {
            let owner = Seat::at(self.read(ruleset, Fact::Next(payer))? as usize);
            let position = before.as_deref().copied().or(self.position)?;
            self.supposed = Some(Box::new(position.supposing(
                &ruleset.edition,
                object,
                owner,
            )));
        }
        before
    }

    pub fn write(&mut self, slot: u8, value: i64) {
        self.vars[usize::from(slot)] = value;
        self.writes.retain(|&(written, _)| written != slot);
        self.writes.push((slot, value));
    }

    pub fn may(&self, act: &str) -> mlua::Result<()> {
        if !self.writable {
            let why = format!("this only reads the game and cannot {act}; use an `on_` hook");
            return Err(mlua::Error::runtime(why));
        }
        Ok(())
    }

    pub fn say(&mut self, to: Option<Seat>, line: Text) -> mlua::Result<()> {
        if self.outbox.said.len() == MAX_LINES {
            return Err(mlua::Error::runtime(format!(
                "more than {MAX_LINES} lines were said in one call"
            )));
        }
        self.outbox.said.push((to, line));
        Ok(())
    }
}
