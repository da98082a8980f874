//! Reading what a user declared, in an edition or in a script's table, with errors that name the
//! line.

use crate::internal::phrase::Phrase;
use crate::internal::suggest::Unknown;
use crate::internal::text::{is_word, shortened};
use crate::{Error, ErrorKind, Result, phrase};

/// A value that knows the key under which it stands, and where it was written.
pub(crate) trait Document: Sized {
    fn key(&self) -> &str;

    fn error(&self, kind: impl Into<ErrorKind>) -> Error;

    /// The value as an error names it, if it can be named.
    fn described(&self) -> Option<Phrase>;

    fn get(&self, key: &str) -> Option<Self>;

    /// A table's values in the order of their keys, so that the order in a file never changes a
    /// game.
    fn entries(&self) -> Result<Vec<Self>>;

    fn must_be(&self, wanted: impl Into<Phrase>) -> Error {
        self.error(match self.described() {
            Some(found) => phrase!("`{}` must be {}, not {}", self.key(), wanted.into(), found),
            None => phrase!("`{}` must be {}", self.key(), wanted.into()),
        })
    }

    /// The key, or for the whole document what it is.
    fn title(&self) -> Phrase {
        self.key().into()
    }

    fn need(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| {
            self.error(ErrorKind::Missing(phrase!(
                "`{}` is missing from {}",
                key,
                self.title()
            )))
        })
    }

    /// Reads `key` if it is there.
    fn optional<T>(&self, key: &str, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Checks that this is a table with no keys but `known`.
    fn check_keys(&self, known: &[&str]) -> Result<()> {
        let stranger = self
            .entries()?
            .into_iter()
            .find(|entry| !known.contains(&entry.key()));
        stranger.map_or(Ok(()), |stranger| {
            Err(stranger.error(Unknown::new(phrase!("key"), stranger.key(), known)))
        })
    }

    /// Checks that `word`, which this value gives as `what`, can be a word of a move.
    fn check_word(&self, what: impl Into<Phrase>, word: &str) -> Result<()> {
        let wrong = || {
            phrase!(
                "{} is 1 to 32 letters, digits, `_` or `-`, and `{}` is not",
                what.into(),
                shortened(word, 80)
            )
        };
        if is_word(word) {
            Ok(())
        } else {
            Err(self.error(wrong()))
        }
    }
}
