//! The one error type: a message for a person and a kind for a program.

use std::fmt::Display;
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who was at fault, which decides the exit status and the Python exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// An option or argument.
    Usage,
    /// The contents of a file.
    File,
    /// A file could not be read or written.
    Io(io::ErrorKind),
    /// A move or action that is not legal now.
    Move,
    /// An environment was stepped with no game under way.
    NeedsReset,
    /// A Lua script.
    Script,
    /// A saved game that is cut short or is no saved game at all.
    SaveUnreadable,
    /// A saved game that was changed after it was written.
    SaveEdited,
    /// A saved game from a later release.
    SaveNewer,
    /// A function that the caller handed in, such as a policy. The caller knows the cause.
    Callback,
    /// The user pressed Ctrl-C.
    Interrupted,
}

/// Boxed, so that a `Result` in the engine's loop fits in registers.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.1)]
pub struct Error(Box<(Fault, String)>);

impl Error {
    #[cold]
    pub fn new(fault: Fault, message: impl Display) -> Self {
        Self(Box::new((fault, message.to_string())))
    }

    pub fn usage(message: impl Display) -> Self {
        Self::new(Fault::Usage, message)
    }

    pub fn io(path: impl AsRef<Path>, error: &io::Error) -> Self {
        Self::new(Fault::Io(error.kind()), format!("{}: {error}", path.as_ref().display()))
    }

    pub fn fault(&self) -> Fault {
        self.0.0
    }

    /// Adds a remark after the message.
    pub(crate) fn noting(self, remark: impl Display) -> Self {
        match self.fault() {
            Fault::Interrupted => self,
            fault => Self::new(fault, format!("{self} ({remark})")),
        }
    }
}
