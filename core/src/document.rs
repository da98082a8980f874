//! Reading what a user declared, in an edition or in a script's table, with errors that name the line.

use std::fmt::Display;

use crate::suggest::Unknown;
use crate::text::{is_word, printable};
use crate::{Error, ErrorKind, Result};

/// A value that knows the key under which it stands, and where it was written.
pub(crate) trait Document: Sized {
    fn key(&self) -> &str;

    fn error(&self, kind: impl Into<ErrorKind>) -> Error;

    /// The value as an error names it, if it can be named.
    fn described(&self) -> Option<String>;

    fn get(&self, key: &str) -> Option<Self>;

    /// A table's values in the order of their keys, so that the order in a file never changes a game.
    fn entries(&self) -> Result<Vec<Self>>;

    fn must_be(&self, wanted: impl Display) -> Error {
        let found = self.described().map(|found| format!(", not {found}"));
        self.error(format!("`{}` must be {wanted}{}", self.key(), found.unwrap_or_default()))
    }

    fn need(&self, key: &str) -> Result<Self> {
        let missing = || ErrorKind::Missing { what: format!("`{key}`"), from: self.key().into(), one_of: None };
        self.get(key).ok_or_else(|| self.error(missing()))
    }

    /// Reads `key` if it is there.
    fn optional<T>(&self, key: &str, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Checks that this is a table with no keys but `known`.
    fn check_keys(&self, known: &[&str]) -> Result<()> {
        let stranger = self.entries()?.into_iter().find(|entry| !known.contains(&entry.key()));
        stranger.map_or(Ok(()), |stranger| Err(stranger.error(Unknown::new("key", stranger.key(), known))))
    }

    /// Checks that `word`, which this value gives as `what`, can be a word of a move.
    fn check_word(&self, what: &str, word: &str) -> Result<()> {
        let wrong = || format!("{what} is 1 to 32 letters, digits, `_` or `-`, and `{}` is not", printable(word));
        if is_word(word) { Ok(()) } else { Err(self.error(wrong())) }
    }
}
