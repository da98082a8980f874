//! A compiled function: its code, which other setups may share, and its own numbers.

use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::frame::{CallFrame, Request, VariableAccess, WorkingMemory, Workspace};
use super::inputs::write_argument;
use super::literals::Literals;
use super::native::NativeCode;
use super::shared_code::{SharedCode, TIME_SPENT};
use crate::internal::engine::MAX_ARGUMENTS;
use crate::internal::lua::call::Call;
use crate::internal::lua::compiler::memory::{
    FIRST_TABLE, FREE, FUEL, LOGGED, MAX_COMPILED_STEPS, OUTPUTS, UNDO_LOG,
};
use crate::internal::lua::compiler::passes::pool_numbers;
use crate::internal::lua::compiler::specialise::Residual;
use crate::internal::lua::compiler::{CompilerMode, Reason};
use crate::internal::lua::runtime::fact::Fact;

thread_local! {
    /// A call takes it, and puts it back.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

#[inline(always)]
fn in_workspace<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
    let mut workspace = WORKSPACE.take().unwrap_or_else(Workspace::new);
    let result = work(&mut workspace);
    // No program runs within another, so what is replaced is `None`. Dropping it would cost a call.
    std::mem::forget(WORKSPACE.replace(Some(workspace)));
    result
}

static NEXT_ID: AtomicI64 = AtomicI64::new(0);

/// What every call reads comes first, within one cache line.
#[repr(C, align(64))]
pub struct Program {
    /// A copy of the machine code of `code`, which saves each call from following that pointer.
    native: OnceLock<NativeCode>,
    pub(super) data: Box<[i64]>,
    code: Arc<SharedCode>,
    pub(super) facts: Vec<Fact>,
    pub(super) literals: Literals,
    reasons: Vec<Reason>,
    /// The version of the Lua library.
    pub(super) library: usize,
    /// No other program has it.
    pub(super) id: i64,
}

#[derive(Clone, Copy)]
pub struct Completed {
    pub answer: i64,
    /// Whether the call has called for effects or said anything.
    pub has_output: bool,
}

impl Program {
    pub fn new(mut residual: Residual, library: usize) -> Self {
        let (data, reasons) = pool_numbers(&mut residual.graph);
        Self {
            native: OnceLock::new(),
            code: SharedCode::find_or_add(residual.graph, data.len()),
            data: data.into(),
            facts: residual.facts,
            literals: residual.literals,
            reasons: reasons
                .into_iter()
                .map(|old| residual.reasons[old as usize].clone())
                .collect(),
            library,
            id: NEXT_ID.fetch_add(1, Relaxed),
        }
    }

    /// Where it lies, and where its data begins.
    pub fn hot_addresses(&self) -> [usize; 2] {
        [std::ptr::from_ref(self).addr(), self.data.as_ptr().addr()]
    }

    /// If it gives up, it has changed nothing.
    #[inline(always)]
    pub fn run(&self, call: &Call, request: &mut Request) -> Result<Completed, &Reason> {
        in_workspace(
            #[inline(always)]
            |workspace| self.run_in(workspace, call, request),
        )
    }

    #[inline(always)]
    fn run_in(
        &self,
        Workspace { memory, buffers }: &mut Workspace,
        call: &Call,
        request: &mut Request,
    ) -> Result<Completed, &Reason> {
        let mut place = 0;
        call.visit_arguments(
            request.ruleset,
            #[inline(always)]
            |argument| {
                write_argument(memory, place, argument);
                place += 1;
            },
        );
        memory.set(FREE, FIRST_TABLE);
        memory.set(FUEL, MAX_COMPILED_STEPS);
        memory.set(LOGGED, 0);
        let mut frame = CallFrame {
            request,
            program: self,
            memory,
            buffers,
            texts: 0,
            effects: 0,
            lines: 0,
        };
        let outcome = match self.native.get() {
            Some(native) if frame.request.mode != CompilerMode::RegisterMachine => {
                native.run(&mut frame)
            }
            _ => self.run_while_cold(&mut frame),
        };
        match outcome {
            Ok(answer) => Ok(Completed {
                answer,
                has_output: frame.has_output(),
            }),
            Err(reason) => Err(self.take_back(reason, memory, &mut request.vars)),
        }
    }

    #[inline(never)]
    fn run_while_cold(&self, frame: &mut CallFrame) -> Result<i64, u32> {
        match self.code.native(frame.request.mode) {
            Some(native) => self.native.get_or_init(|| native.clone()).run(frame),
            None => self.code.interpret(frame),
        }
    }

    /// Undoes the writes of a call that has given up, and returns its reason.
    #[cold]
    fn take_back(&self, reason: u32, memory: &WorkingMemory, vars: &mut VariableAccess) -> &Reason {
        if let VariableAccess::Write(vars) = vars {
            for entry in (0..memory.get(LOGGED) / 2).rev() {
                let address = UNDO_LOG + 2 * entry;
                vars[memory.get(address) as usize] = memory.get(address + 1);
            }
        }
        &self.reasons[reason as usize]
    }

    /// The outputs of the last program that this thread has run.
    pub fn last_outputs() -> [i64; MAX_ARGUMENTS] {
        in_workspace(|workspace| {
            std::array::from_fn(|index| workspace.memory.get(OUTPUTS + index as i64))
        })
    }

    /// The time that this thread has spent on making machine code since this was last asked.
    pub fn take_time_spent_on_machine_code() -> Duration {
        TIME_SPENT.take()
    }

    #[cfg(test)]
    pub fn shares_code_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.code, &other.code)
    }
}
