//! The nearest right name for a wrong one.

/// Longer than any name; it bounds the quadratic comparison.
const LONGEST: usize = 80;

/// The candidate that `word` is most likely a slip for, if any is close.
pub fn nearest<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let word: String = word.chars().take(LONGEST).flat_map(char::to_lowercase).collect();
    let length = word.chars().count();
    let distance = |candidate: &str| {
        let candidate: String = candidate.chars().take(LONGEST).flat_map(char::to_lowercase).collect();
        let edits = strsim::damerau_levenshtein(&word, &candidate);
        let overlaps = length >= 3 && (candidate.starts_with(&word) || candidate.ends_with(&word));
        (overlaps || edits <= length.div_ceil(3)).then_some(edits)
    };
    let close = candidates.into_iter().filter_map(|name| Some((distance(name.as_ref())?, name)));
    close.min_by_key(|(edits, _)| *edits).map(|(_, name)| name)
}

/// "unknown WHAT `word`", followed by the nearest name or else by the choices.
pub fn unknown<S: AsRef<str>>(what: &str, word: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let shown: String = word.chars().take(LONGEST).collect();
    match nearest(word, &known) {
        Some(name) => format!("unknown {what} `{shown}`; did you mean `{name}`?"),
        None if known.is_empty() => format!("unknown {what} `{shown}`; there are none"),
        None => format!("unknown {what} `{shown}`; choose from {}", known.join(", ")),
    }
}
