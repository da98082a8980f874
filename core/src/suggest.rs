//! The nearest right name for a wrong one.

use std::fmt;

use crate::internal::phrase::Phrase;
use crate::phrase;

/// Longer than any name; it bounds the quadratic comparison.
const LONGEST: usize = 80;

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let word: String = word
        .chars()
        .take(LONGEST)
        .flat_map(char::to_lowercase)
        .collect();
    let length = word.chars().count();
    let distance = |candidate: &str| {
        let candidate: String = candidate
            .chars()
            .take(LONGEST)
            .flat_map(char::to_lowercase)
            .collect();
        let edits = strsim::damerau_levenshtein(&word, &candidate);
        let overlaps = length >= 3 && (candidate.starts_with(&word) || candidate.ends_with(&word));
        (overlaps || edits <= length.div_ceil(3)).then_some(edits)
    };
    let close = candidates
        .into_iter()
        .filter_map(|name| Some((distance(name.as_ref())?, name)));
    close.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// A word that is none of those known.
#[derive(Clone, Debug)]
pub struct Unknown {
    /// What it should have named.
    pub what: Phrase,
    pub word: String,
    pub known: Vec<String>,
}

impl Unknown {
    pub fn new<S: AsRef<str>>(
        what: impl Into<Phrase>,
        word: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let known = known.into_iter().map(|name| name.as_ref().into()).collect();
        Self {
            what: what.into(),
            word: word.chars().take(LONGEST).collect(),
            known,
        }
    }

    pub(crate) fn phrase(&self) -> Phrase {
        let help = match nearest(&self.word, &self.known) {
            Some(name) => phrase!("did you mean `{}`?", name),
            None if self.known.is_empty() => phrase!("there are none"),
            None => phrase!("choose from {}", self.known.join(", ")),
        };
        phrase!("unknown {} `{}`; {}", self.what.clone(), &self.word, help)
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase().worded(&|_| None))
    }
}
