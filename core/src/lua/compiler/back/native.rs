//! Machine code, by Cranelift.
//!
//! Running code that was made at run time cannot be done in safe Rust. It is several times as quick
//! as the register machine; `docs/reference/figures.md` has the figures. Every index in it is
//! masked or clamped, so even a fault of the compiler could not make it touch memory that is not
//! its own.
#![allow(unsafe_code)]

#[path = "lowering.rs"]
mod lowering;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context};
use memmap2::{Mmap, MmapMut};

use self::lowering::{Lowered, lower};
use super::frame::{CallFrame, VariableAccess};
use crate::internal::engine::Position;
use crate::internal::lua::compiler::ir::{FAILED, Graph, Service};
use crate::internal::lua::compiler::memory::ANSWER;

/// The parameters are the working memory, the data, the position, the variables, the last
/// variable's slot, and the frame. It returns 0, or 1 plus the index of its reason for giving up.
type EntryPoint =
    unsafe extern "C" fn(*mut i64, *const i64, *const Position, *mut i64, usize, *mut ()) -> u32;

static PROCESSOR: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    flags.set("opt_level", "speed").ok()?;
    flags.set("enable_verifier", "false").ok()?;
    flags.set("unwind_info", "false").ok()?;
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    cranelift_native::builder()
        .ok()?
        .finish(settings::Flags::new(flags))
        .ok()
});

/// The processor's caches pick a line's set by its offset within a page.
const PAGE_BYTES: usize = 4096;
const LINE_BYTES: usize = 64;

/// It is small, so that each program can keep a copy at hand.
#[derive(Clone)]
pub struct NativeCode {
    entry: EntryPoint,
    data_words: u32,
    /// How many variables it needs to be given, and whether it writes them.
    slots: u32,
    writes: bool,
    /// The code lives in the mapping, and holds the addresses of the services.
    _home: Arc<(Mmap, Box<[Service]>)>,
}

/// Where in its mapping a function of this size is to begin. Cache colouring: if all began at the
/// start of a page, they would compete for the same few sets.
fn next_offset(bytes: usize) -> usize {
    static USED: AtomicUsize = AtomicUsize::new(0);
    USED.fetch_add(bytes.next_multiple_of(LINE_BYTES), Relaxed) % PAGE_BYTES
}

fn compile(
    graph: &Graph,
    data_words: usize,
    wants_assembly: bool,
) -> Option<(CompiledCode, Lowered)> {
    let processor = PROCESSOR.as_deref()?;
    let (function, lowered) = lower(
        graph,
        data_words,
        processor.default_call_conv(),
        (serve as *const ()).addr(),
    );
    let mut context = Context::for_function(function);
    context.set_disasm(wants_assembly);
    stacker::maybe_grow(1 << 20, 2 << 20, || {
        context
            .compile(processor, &mut Default::default())
            .ok()
            .map(drop)
    })?;
    Some((context.take_compiled_code()?, lowered))
}

pub fn assembly(graph: &Graph, data_words: usize) -> Option<String> {
    compile(graph, data_words, true)?.0.vcode.clone()
}

impl NativeCode {
    /// Returns `None` if the system refuses executable memory, or the processor is too old.
    pub fn new(graph: &Graph, data_words: usize) -> Option<Self> {
        let (
            code,
            Lowered {
                services,
                slots,
                writes,
            },
        ) = compile(graph, data_words, false)?;
        // Without SSE 4.1, rounding would be a call that has to be linked.
        if !code.buffer.relocs().is_empty() {
            return None;
        }
        let bytes = code.code_buffer();
        let offset = next_offset(bytes.len());
        let mut mapping = MmapMut::map_anon(offset + bytes.len()).ok()?;
        mapping[offset..].copy_from_slice(bytes);
        let mapping = mapping.make_exec().ok()?;
        let start = mapping[offset..].as_ptr();
        // SAFETY: a function of this signature begins there, in the platform's convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(start) };
        Some(Self {
            entry,
            data_words: data_words.try_into().ok()?,
            slots: slots.try_into().ok()?,
            writes,
            _home: Arc::new((mapping, services)),
        })
    }

    #[inline(always)]
    pub fn run(&self, frame: &mut CallFrame) -> Result<i64, u32> {
        let (vars, slots, may_write) = match &mut frame.request.vars {
            VariableAccess::Read(vars) => (vars.as_ptr().cast_mut(), vars.len(), false),
            VariableAccess::Write(vars) => (vars.as_mut_ptr(), vars.len(), true),
        };
        let data = &frame.program.data;
        assert!(
            slots >= self.slots as usize
                && (may_write || !self.writes)
                && data.len() == self.data_words as usize
        );
        let memory = frame.memory;
        let position = frame.request.position;
        // SAFETY: the code keeps its indices within the memory, the position, and the data and the
        // variables whose sizes were just checked. It only hands the frame to `serve`.
        let status = unsafe {
            (self.entry)(
                memory.start(),
                data.as_ptr(),
                position,
                vars,
                slots.wrapping_sub(1),
                std::ptr::from_mut(frame).cast(),
            )
        };
        match status {
            0 => Ok(memory.get(ANSWER)),
            _ => Err(status - 1),
        }
    }
}

/// What machine code calls for a service. A panic cannot unwind through that code, so it gives up.
unsafe extern "C" fn serve(
    frame: *mut (),
    service: *const Service,
    operands: *const i64,
    count: usize,
) -> i64 {
    // SAFETY: the frame is the one that `run` passed, and the service lives as long as the code. The
    // code has just put `count` operands on its stack.
    let (frame, service, operands) = unsafe {
        (
            &mut *frame.cast::<CallFrame>(),
            *service,
            std::slice::from_raw_parts(operands, count),
        )
    };
    catch_unwind(AssertUnwindSafe(|| frame.serve(service, operands))).unwrap_or(FAILED)
}
