//! The one error type. It is data, which a front end can act on or put in its own words.

use std::path::Path;
use std::{fmt, io};

use derive_more::{Display, From};

use crate::suggest::Unknown;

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

/// What went wrong.
#[derive(Clone, Debug, Display, From)]
#[non_exhaustive]
pub enum ErrorKind {
    #[from]
    Unknown(Unknown),
    #[display("{what} is missing from {from}{}", one_of.as_ref().map(|it| format!(": one of {it}")).unwrap_or_default())]
    Missing { what: String, from: String, one_of: Option<String> },
    #[display("the game is over")]
    GameOver,
    /// What no program needs to tell apart.
    #[from(String, &str)]
    Other(String),
}

/// Where it went wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// A file's name, or a setting as it was typed.
    pub source: String,
    pub line: Option<usize>,
    /// The script's function that was running.
    pub hook: Option<String>,
}

impl Place {
    pub(crate) fn new(source: impl fmt::Display, line: Option<usize>) -> Self {
        Self { source: source.to_string(), line, hook: None }
    }

    pub(crate) fn error(self, fault: Fault, kind: impl Into<ErrorKind>) -> Error {
        Error(Box::new(Parts { fault, kind: kind.into(), at: Some(self), notes: Vec::new() }))
    }
}

/// Boxed, so that a `Result` in the engine's loop fits in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

#[derive(Clone, Debug)]
struct Parts {
    fault: Fault,
    kind: ErrorKind,
    at: Option<Place>,
    notes: Vec<String>,
}

impl Error {
    #[cold]
    pub fn of(fault: Fault, kind: impl Into<ErrorKind>) -> Self {
        Self(Box::new(Parts { fault, kind: kind.into(), at: None, notes: Vec::new() }))
    }

    pub fn new(fault: Fault, message: impl fmt::Display) -> Self {
        Self::of(fault, message.to_string())
    }

    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(Fault::Usage, message)
    }

    pub fn io(path: impl AsRef<Path>, error: &io::Error) -> Self {
        Place::new(path.as_ref().display(), None).error(Fault::Io(error.kind()), error.to_string())
    }

    pub fn fault(&self) -> Fault {
        self.0.fault
    }

    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    pub fn at(&self) -> Option<&Place> {
        self.0.at.as_ref()
    }

    /// Adds a remark after the message.
    pub(crate) fn noting(mut self, remark: impl fmt::Display) -> Self {
        self.0.notes.extend((self.0.fault != Fault::Interrupted).then(|| remark.to_string()));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Place { source, line, hook }) = self.at() {
            write!(f, "{source}{}: ", line.map(|line| format!(":{line}")).unwrap_or_default())?;
            hook.iter().try_for_each(|hook| write!(f, "in {hook}: "))?;
        }
        write!(f, "{}", self.kind())?;
        self.0.notes.iter().try_for_each(|note| write!(f, " ({note})"))
    }
}

impl std::error::Error for Error {}
