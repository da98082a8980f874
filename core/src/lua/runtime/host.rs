//! What a script's callbacks share with the host.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use mlua::Value;

use super::budget::CallBudget;
use super::fact::{Fact, SumField};
use crate::internal::chance::Stream;
use crate::internal::engine::{Hook, Outbox, Position, Ruleset, StateView, Text};
use crate::internal::nouns::{Id, ObjectId, Seat};
use crate::internal::parallel::lock;

const MAX_LINES: usize = 100;
const MAX_READS: usize = 64;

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

/// The call under way. A callback can see the game only through [`CallContext::read`], so that
/// nothing it depends on goes unnoted.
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
    /// Whether reads are recorded for the memo. It is turned off once there are too many.
    pub records_reads: bool,
    /// Each fact that the call has read, once and in order.
    pub reads: Vec<(Fact, i64)>,
    /// The comparisons under way. If an error has left one unfinished, the reads are not to be
    /// trusted.
    pub comparing: Vec<OpenComparison>,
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

/// A comparison such as `player.cash >= 100`, whose right side is still to come.
pub struct OpenComparison {
    /// The address of the table whose field is compared.
    thing: usize,
    field: SumField,
    /// The field's fact and its value, once it is read.
    read: Option<(Fact, i64)>,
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
        self.reads.clear();
        self.comparing.clear();
        self.writes.clear();
        self.outbox.effects.clear();
        self.outbox.said.clear();
    }

    /// None before the first call.
    #[inline]
    pub fn read(&mut self, ruleset: &Ruleset, fact: Fact) -> Option<i64> {
        self.read_of(usize::MAX, ruleset, fact)
    }

    /// [`Self::read`] through the Lua table at the address `thing`. A fact that is read only to be
    /// compared is recorded by [`Self::compare`] instead.
    #[inline]
    pub fn read_of(&mut self, thing: usize, ruleset: &Ruleset, fact: Fact) -> Option<i64> {
        let value = fact.value(
            ruleset,
            StateView {
                position: self.position.as_ref()?,
                vars: &self.vars,
            },
        );
        self.met_unknown_secret |= fact.is_unknown_secret(value);
        match self.comparing.last_mut() {
            Some(open @ OpenComparison { read: None, .. })
                if open.thing == thing
                    && fact.sum_field() == Some(open.field)
                    && self.supposed.is_none() =>
            {
                open.read = Some((fact, value));
            }
            _ => self.note(fact, value),
        }
        Some(match &self.supposed {
            Some(position) => fact.value(
                ruleset,
                StateView {
                    position,
                    vars: &self.vars,
                },
            ),
            None => value,
        })
    }

    /// The script is about to read `field` of the table at the address `thing`, only to compare it.
    pub fn begin_comparison(&mut self, thing: usize, field: SumField) {
        self.comparing.push(OpenComparison {
            thing,
            field,
            read: None,
        });
    }

    /// Ends the innermost comparison. `number` is its other side, if that is a number. Where it
    /// can, it records the comparison's outcome rather than the value, since outcomes recur more
    /// often.
    pub fn compare(&mut self, number: Option<f64>) {
        let Some((fact, value)) = self.comparing.pop().and_then(|open| open.read) else {
            return;
        };
        if !self.records_reads {
            return;
        }
        if let Some(number) = number
            && f64::from(number as i32) == number
            && let Some(comparison) = fact.against(number as i32)
            && !self.has_read(fact)
        {
            self.note(comparison, value.cmp(&(number as i64)) as i64);
        } else {
            self.note(fact, value);
        }
    }

    fn has_read(&self, fact: Fact) -> bool {
        self.reads.iter().any(|&(known, _)| known == fact)
    }

    #[inline]
    fn note(&mut self, fact: Fact, value: i64) {
        let is_own = |slot| self.writes.iter().any(|&(written, _)| written == slot);
        if self.records_reads
            && !matches!(fact, Fact::Number(slot) | Fact::Flag(slot) if is_own(slot))
            && !self.has_read(fact)
        {
            self.reads.push((fact, value));
            self.records_reads = self.reads.len() < MAX_READS;
        }
    }

    /// Makes a free `object` seem to be held by the player after `payer`. Returns what was supposed
    /// before.
    ///
    /// Any fact that is read afterwards follows from its real value and the two facts that are read
    /// here. So the memo can go on recording real values.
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
