//! All that one call of a program works with.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use super::program::Program;
use crate::internal::engine::{Outbox, Position, Ruleset, StateView};
use crate::internal::lua::compiler::CompilerMode;
use crate::internal::lua::compiler::memory::MEMORY_WORDS;

pub enum VariableAccess<'a> {
    Read(&'a [i64]),
    Write(&'a mut [i64]),
}

impl VariableAccess<'_> {
    #[inline(always)]
    pub fn values(&self) -> &[i64] {
        match self {
            Self::Read(values) => values,
            Self::Write(values) => values,
        }
    }
}

/// What a call is given, beside its arguments.
pub struct Request<'a> {
    pub ruleset: &'a Ruleset,
    pub position: &'a Position,
    pub vars: VariableAccess<'a>,
    /// It is emptied and filled only if the call has output.
    pub outbox: &'a RefCell<Outbox>,
    /// It is set if the call reads a secret or a hand of anyone but the player to move.
    pub has_peeked: &'a Cell<bool>,
    /// Whether anybody will read what the call says. If not, no text is put into words.
    pub is_heard: bool,
    pub mode: CompilerMode,
}

pub struct WorkingMemory([Cell<i64>; MEMORY_WORDS]);

impl WorkingMemory {
    #[inline(always)]
    pub fn get(&self, address: i64) -> i64 {
        self.0[address as usize % MEMORY_WORDS].get()
    }

    #[inline(always)]
    pub fn set(&self, address: i64, word: i64) {
        self.0[address as usize % MEMORY_WORDS].set(word);
    }

    #[cfg(target_arch = "x86_64")]
    pub fn start(&self) -> *mut i64 {
        self.0.as_ptr().cast::<i64>().cast_mut()
    }
}

/// What a thread keeps from call to call, so that a call allocates nothing.
#[derive(Default)]
pub struct Buffers {
    pub registers: Vec<i64>,
    /// The strings that the call has made.
    pub texts: Vec<String>,
    /// The outlines of texts that have been put into words without an error.
    pub sound_texts: FxHashSet<Vec<i64>>,
    pub outline: Vec<i64>,
}

pub struct Workspace {
    pub memory: WorkingMemory,
    pub buffers: Buffers,
}

impl Workspace {
    #[cold]
    pub fn new() -> Box<Self> {
        // The memory passes through the stack, which on a small thread has no room for it.
        let room = 4 * size_of::<Self>();
        stacker::maybe_grow(room, room, Self::on_the_heap)
    }

    #[inline(never)]
    fn on_the_heap() -> Box<Self> {
        Box::new(Self {
            memory: WorkingMemory([const { Cell::new(0) }; MEMORY_WORDS]),
            buffers: Buffers::default(),
        })
    }
}

pub struct CallFrame<'a, 'b> {
    pub request: &'a mut Request<'b>,
    pub program: &'a Program,
    pub memory: &'a WorkingMemory,
    pub buffers: &'a mut Buffers,
    /// How many strings the call has made, how many effects it has called for, and how many lines it has said.
    pub texts: usize,
    pub effects: usize,
    pub lines: usize,
}

impl CallFrame<'_, '_> {
    #[inline(always)]
    pub fn view(&self) -> StateView<'_> {
        StateView {
            position: self.request.position,
            vars: self.request.vars.values(),
        }
    }

    #[inline(always)]
    pub fn has_output(&self) -> bool {
        self.effects + self.lines > 0
    }

    /// The outbox, with nothing in it from an earlier call.
    pub fn outbox(&self) -> std::cell::RefMut<'_, Outbox> {
        let mut outbox = self.request.outbox.borrow_mut();
        if !self.has_output() {
            outbox.effects.clear();
            outbox.said.clear();
        }
        outbox
    }
}
