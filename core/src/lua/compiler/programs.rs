//! The compiled functions of one rule set. Each is compiled when it is first wanted, and all threads
//! share it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

use super::back::Program;
use super::front::Image;
use super::specialise::{Specialisation, specialise};
use super::{Reason, Routine, passes};
use crate::internal::engine::{Argument, Ruleset};
use crate::internal::prefetch::prefetch_address;

const HOT_ADDRESSES: usize = 30;
const SWITCH: &str = "EUROPOLY_COMPILER";

/// How far rules are compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompilerMode {
    /// Luau runs every call.
    Off,
    RegisterMachine,
    /// A function that has run for long enough becomes machine code.
    Native,
    /// Every function becomes machine code at once. It is for testing that code.
    EagerlyNative,
}

impl CompilerMode {
    pub fn of_environment() -> crate::Result<Self> {
        static WORD: LazyLock<String> = LazyLock::new(|| {
            std::env::var_os(SWITCH)
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase()
        });
        match WORD.as_str() {
            "" | "on" => Ok(Self::Native),
            "off" => Ok(Self::Off),
            "no-native" => Ok(Self::RegisterMachine),
            other => Err(crate::Error::usage(format!(
                "{SWITCH} must be on, off or no-native, not {other:?}"
            ))),
        }
    }
}

type Compilation = Result<Box<Program>, Box<Reason>>;

#[inline(always)]
fn borrowed(compilation: &Compilation) -> Result<&Program, &Reason> {
    compilation.as_deref().map_err(|reason| &**reason)
}

pub struct Programs {
    pub(super) ruleset: Arc<Ruleset>,
    /// By rule.
    pub(super) images: Vec<Arc<Image>>,
    library: usize,
    /// By [`Routine::index`].
    compiled: Box<[OnceLock<Compilation>]>,
    /// The addresses that calls of the first few compiled functions read, and how many of them there are.
    hot_addresses: [AtomicUsize; HOT_ADDRESSES],
    hot_count: AtomicUsize,
}

impl Programs {
    pub fn new(ruleset: Arc<Ruleset>, images: Vec<Arc<Image>>, library: usize) -> Self {
        let compiled = (0..Routine::count(&ruleset))
            .map(|_| OnceLock::new())
            .collect();
        Self {
            ruleset,
            images,
            library,
            compiled,
            hot_addresses: Default::default(),
            hot_count: AtomicUsize::new(0),
        }
    }

    /// The function at [`Routine::index`], if it has been compiled or refused.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Result<&Program, &Reason>> {
        self.compiled[index].get().map(borrowed)
    }

    /// `arguments` are those of any call of it.
    ///
    /// Two threads may compile a function at once. Neither waits, so a process that is forked
    /// meanwhile cannot wait for ever.
    pub fn compile(&self, routine: Routine, arguments: &[Argument]) -> Result<&Program, &Reason> {
        let program = specialise(self.subject(routine, arguments)).map(|mut residual| {
            passes::optimise(&mut residual.graph);
            Box::new(Program::new(residual, self.library))
        });
        let slot = &self.compiled[routine.index(&self.ruleset)];
        let compilation = borrowed(slot.get_or_init(|| program.map_err(Box::new)));
        if let Ok(program) = compilation {
            for address in [std::ptr::from_ref(slot).addr()]
                .into_iter()
                .chain(program.hot_addresses())
            {
                if let Some(entry) = self.hot_addresses.get(self.hot_count.fetch_add(1, Relaxed)) {
                    entry.store(address, Relaxed);
                }
            }
        }
        compilation
    }

    /// Asks the processor for what calls read. Among hundreds of setups, finding a program
    /// otherwise takes longer than running it.
    pub fn prefetch(&self) {
        for address in self.hot_addresses.iter().take(self.hot_count.load(Relaxed)) {
            prefetch_address(address.load(Relaxed));
        }
    }

    pub(super) fn subject<'a>(
        &'a self,
        routine: Routine,
        arguments: &'a [Argument],
    ) -> Specialisation<'a> {
        Specialisation {
            ruleset: &self.ruleset,
            images: &self.images,
            library: self.library,
            routine,
            arguments,
        }
    }

    /// The file and the line where a function is defined, if the rule has it.
    pub fn definition(&self, routine: Routine) -> Option<(&str, usize)> {
        routine.definition(&self.ruleset, &self.images)
    }
}
