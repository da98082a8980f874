//! The code of a program, which all programs with an equal graph share.
//!
//! It begins on the register machine. Once it has spent about as long there as making machine code
//! would take, that is made: the rule of the ski-rental problem.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::frame::CallFrame;
use super::machine;
use super::native::NativeCode;
use crate::internal::lua::compiler::CompilerMode;
use crate::internal::lua::compiler::ir::Graph;

/// What making machine code costs, in statements run by the register machine: for any function,
/// and for each of its statements.
const FIXED_COST: usize = 30_000;
const COST_PER_STATEMENT: usize = 1_000;
/// A larger graph stays on the register machine.
const MAX_NATIVE_STATEMENTS: usize = 10_000;

/// By the hash of the graph.
static KNOWN: Mutex<FxHashMap<u64, Weak<SharedCode>>> =
    Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

thread_local! {
    /// The time spent on making machine code, which a profile leaves out.
    pub static TIME_SPENT: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub struct SharedCode {
    /// It is never set where the system refuses executable memory.
    native: OnceLock<NativeCode>,
    graph: Graph,
    data_words: usize,
    /// The statements that the register machine may still run before machine code is made. Threads
    /// may lose each other's updates, which only puts that off a little.
    credit: AtomicUsize,
    has_tried_native: AtomicBool,
}

impl SharedCode {
    /// It never waits for the lock, which a forked process might never get. It shares nothing instead.
    pub fn find_or_add(graph: Graph, data_words: usize) -> Arc<Self> {
        let hash = FxBuildHasher.hash_one((&graph, data_words));
        let Ok(mut known) = KNOWN.try_lock() else {
            return Self::new(graph, data_words);
        };
        if let Some(code) = known.get(&hash).and_then(Weak::upgrade)
            && code.graph == graph
            && code.data_words == data_words
        {
            return code;
        }
        if known.len() == known.capacity() {
            known.retain(|_, code| code.strong_count() > 0);
        }
        let code = Self::new(graph, data_words);
        known.insert(hash, Arc::downgrade(&code));
        code
    }

    fn new(graph: Graph, data_words: usize) -> Arc<Self> {
        Arc::new(Self {
            native: OnceLock::new(),
            credit: AtomicUsize::new(FIXED_COST + COST_PER_STATEMENT * graph.size()),
            has_tried_native: AtomicBool::new(graph.size() > MAX_NATIVE_STATEMENTS),
            graph,
            data_words,
        })
    }

    /// Its machine code, if that has been made or is now due.
    pub fn native(&self, mode: CompilerMode) -> Option<&NativeCode> {
        if mode == CompilerMode::RegisterMachine {
            return None;
        }
        let is_due = mode == CompilerMode::EagerlyNative || self.credit.load(Relaxed) == 0;
        if is_due
            && !self.has_tried_native.load(Relaxed)
            && !self.has_tried_native.swap(true, Relaxed)
            && let Some(native) = self.make_native()
        {
            return Some(self.native.get_or_init(|| native));
        }
        self.native.get()
    }

    /// Runs it on the register machine. Returns the answer, or the index of the reason for giving up.
    pub fn interpret(&self, frame: &mut CallFrame) -> Result<i64, u32> {
        let (result, statements) = machine::run(&self.graph, frame);
        let credit = self.credit.load(Relaxed);
        if frame.request.mode == CompilerMode::Native && credit > 0 {
            self.credit
                .store(credit.saturating_sub(statements), Relaxed);
        }
        result
    }

    fn make_native(&self) -> Option<NativeCode> {
        let started = Instant::now();
        let native = NativeCode::new(&self.graph, self.data_words);
        TIME_SPENT.set(TIME_SPENT.get() + started.elapsed());
        native
    }
}
