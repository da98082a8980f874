//! The one error type. It is data, which a front end can act on or put in its own words.

use std::path::Path;
use std::{fmt, io};

use derive_more::From;

use crate::internal::phrase::{Phrase, Translate};
use crate::internal::suggest::Unknown;
use crate::phrase;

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
#[derive(Clone, Debug, From)]
#[non_exhaustive]
pub enum ErrorKind {
    #[from]
    Unknown(Unknown),
    Missing(Phrase),
    GameOver,
    /// What no program needs to tell apart.
    #[from(Phrase, String, &str)]
    Other(Phrase),
}

/// Where it went wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// A file's name, or a setting's key.
    pub source: String,
    pub is_setting: bool,
    pub line: Option<usize>,
    /// The script's function that was running.
    pub hook: Option<String>,
}

impl Place {
    pub(crate) fn new(source: impl fmt::Display, line: Option<usize>) -> Self {
        Self {
            source: source.to_string(),
            line,
            ..Self::default()
        }
    }

    pub(crate) fn error(self, fault: Fault, kind: impl Into<ErrorKind>) -> Error {
        Error(Box::new(Parts {
            fault,
            kind: kind.into(),
            at: Some(self),
            notes: Vec::new(),
            is_runaway: false,
        }))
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
    notes: Vec<Phrase>,
    is_runaway: bool,
}

impl Error {
    #[cold]
    pub fn of(fault: Fault, kind: impl Into<ErrorKind>) -> Self {
        Self(Box::new(Parts {
            fault,
            kind: kind.into(),
            at: None,
            notes: Vec::new(),
            is_runaway: false,
        }))
    }

    pub fn new(fault: Fault, message: impl fmt::Display) -> Self {
        Self::of(fault, message.to_string())
    }

    pub fn usage(message: impl fmt::Display) -> Self {
        Self::new(Fault::Usage, message)
    }

    pub fn io(path: impl AsRef<Path>, error: &io::Error) -> Self {
        let why = match error.kind() {
            io::ErrorKind::NotFound => phrase!("there is no such file or folder"),
            io::ErrorKind::PermissionDenied => phrase!("permission denied"),
            io::ErrorKind::StorageFull => phrase!("there is no space left"),
            io::ErrorKind::IsADirectory => phrase!("this is a folder"),
            _ => phrase!("it cannot be read or written: {}", error),
        };
        Place::new(path.as_ref().display(), None).error(Fault::Io(error.kind()), why)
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

    /// Blames the file that named something, if the error has no place of its own.
    pub(crate) fn or_at(self, at: &Place) -> Self {
        if self.at().is_some() {
            self
        } else {
            at.clone().error(Fault::File, self.0.kind)
        }
    }

    /// Marks a script that was stopped for running too long.
    pub(crate) fn runaway(mut self, is_runaway: bool) -> Self {
        self.0.is_runaway = is_runaway;
        self
    }

    pub(crate) fn is_runaway(&self) -> bool {
        self.0.is_runaway
    }

    /// Adds a remark after the message.
    pub(crate) fn noting(mut self, remark: impl Into<Phrase>) -> Self {
        if self.0.fault != Fault::Interrupted {
            self.0.notes.push(remark.into());
        }
        self
    }

    /// The whole message, in whichever language `translate` gives.
    #[doc(hidden)]
    pub fn worded(&self, translate: Translate) -> String {
        let mut phrase = match self.kind() {
            ErrorKind::Unknown(unknown) => unknown.phrase(),
            ErrorKind::GameOver => phrase!("the game is over"),
            ErrorKind::Missing(phrase) | ErrorKind::Other(phrase) => phrase.clone(),
        };
        let mut text = String::new();
        if let Some(Place {
            source,
            line,
            hook,
            is_setting,
        }) = self.at()
        {
            let source = if *is_setting {
                phrase!("setting {}", source)
            } else {
                source.into()
            };
            text += &source.worded(translate);
            if let Some(line) = line {
                text += &format!(":{line}");
            }
            text += ": ";
            if let Some(hook) = hook {
                phrase = phrase!("in {}: {}", hook, phrase);
            }
        }
        text += &phrase.worded(translate);
        for note in &self.0.notes {
            text += &format!(" ({})", note.worded(translate));
        }
        text
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(&|_| None))
    }
}

impl std::error::Error for Error {}
