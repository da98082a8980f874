//! A compiled function: its code, which other setups may share, and its own numbers.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use super::frame::{CallFrame, Request, VariableAccess, WorkingMemory, Workspace};
use super::inputs::write_argument;
use super::literals::Literals;
use super::shared_code::{SharedCode, TIME_SPENT};
use crate::internal::engine::MAX_ARGUMENTS;
use crate::internal::lua::call::Call;
use crate::internal::lua::compiler::Reason;
use crate::internal::lua::compiler::memory::{
    FIRST_TABLE, FREE, FUEL, LOGGED, MAX_COMPILED_STEPS, OUTPUTS, UNDO_LOG,
};
use crate::internal::lua::compiler::passes::pool_numbers;
use crate::internal::lua::compiler::specialise::Residual;
use crate::internal::lua::runtime::fact::Fact;

thread_local! {
    /// A call takes it, and puts it back.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

static NEXT_ID: AtomicI64 = AtomicI64::new(0);

/// What every call reads comes first, within one cache line.
#[repr(C, align(64))]
pub struct Program {
    code: Arc<SharedCode>,
    pub(super) data: Box<[i64]>,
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
        let mut workspace = WORKSPACE.take().unwrap_or_else(Workspace::new);
        let Workspace { memory, buffers } = &mut *workspace;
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
        let outcome = match self.code.run(&mut frame) {
            Ok(answer) => Ok(Completed {
                answer,
                has_output: frame.has_output(),
            }),
            Err(reason) => Err(self.take_back(reason, memory, &mut request.vars)),
        };
        WORKSPACE.set(Some(workspace));
        outcome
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
        let workspace = WORKSPACE.take().unwrap_or_else(Workspace::new);
        let outputs = std::array::from_fn(|index| workspace.memory.get(OUTPUTS + index as i64));
        WORKSPACE.set(Some(workspace));
        outputs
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
