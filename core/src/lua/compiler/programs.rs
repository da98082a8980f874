//! The compiled functions of one rule set. Each is compiled when it is first wanted, and all threads
//! share it.

use std::sync::{Arc, LazyLock, OnceLock};

use super::back::Program;
use super::front::Image;
use super::specialise::{Subject, specialise};
use super::{Reason, Routine, passes};
use crate::internal::engine::{Argument, Ruleset};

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
            "machine" => Ok(Self::RegisterMachine),
            other => Err(crate::Error::usage(format!(
                "{SWITCH} must be on, off or machine, not {other:?}"
            ))),
        }
    }
}

type Compilation = Box<Result<Program, Reason>>;

pub struct Programs {
    pub(super) ruleset: Arc<Ruleset>,
    /// By rule.
    pub(super) images: Vec<Arc<Image>>,
    library: usize,
    /// By [`Routine::index`].
    compiled: Box<[OnceLock<Compilation>]>,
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
        }
    }

    /// The function at [`Routine::index`], if it has been compiled or refused.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&Result<Program, Reason>> {
        self.compiled[index].get().map(|compilation| &**compilation)
    }

    /// `arguments` are those of any call of it.
    ///
    /// Two threads may compile a function at once. Neither waits, so a process that is forked
    /// meanwhile cannot wait for ever.
    pub fn compile(&self, routine: Routine, arguments: &[Argument]) -> &Result<Program, Reason> {
        let program = specialise(self.subject(routine, arguments)).map(|mut residual| {
            passes::optimise(&mut residual.graph);
            Program::new(residual, self.library)
        });
        self.compiled[routine.index(&self.ruleset)].get_or_init(|| Box::new(program))
    }

    pub(super) fn subject<'a>(
        &'a self,
        routine: Routine,
        arguments: &'a [Argument],
    ) -> Subject<'a> {
        Subject {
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
