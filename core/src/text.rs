//! Text as people save it: the one reader for editions, scripts, saved games and piped commands.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::internal::phrase::Phrase;
use crate::{Error, Fault, Place, Result, phrase};

pub(crate) const MIB: u64 = 1 << 20;
pub(crate) const MAX_SAVE: u64 = 64 * MIB;
/// The characters of a name, a sentence or a line of the log that are shown.
pub const MAX_LINE: usize = 1000;

/// Reads a file of at most `limit` bytes as UTF-8 with `\n` line ends.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let name = path.display().to_string();
    let failure = |error| Error::io(path, &error);
    let refusal = || too_long(Place::new(&name, None), phrase!("the file"), limit);
    let file = File::open(path).map_err(failure)?;
    if file.metadata().map_err(failure)?.len() > limit {
        return Err(refusal());
    }
    // A pipe or a device has no length, so the limit is checked again.
    let mut bytes = Vec::new();
    decoded(file)
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(failure)?;
    if bytes.len() as u64 > limit {
        return Err(refusal());
    }
    clean(bytes, &name, 1)
}

/// The lines of a stream with their numbers, each read only when it is asked for.
pub fn lines(source: impl Read, name: &str) -> impl Iterator<Item = Result<(usize, String)>> {
    let mut source = BufReader::new(decoded(source));
    let mut number = 0;
    let mut ready = Vec::new().into_iter();
    std::iter::from_fn(move || {
        number += 1;
        if let Some(line) = ready.next() {
            return Some(Ok((number, line)));
        }
        let mut bytes = Vec::new();
        let text = match source.by_ref().take(MIB + 1).read_until(b'\n', &mut bytes) {
            Ok(0) => return None,
            Ok(size) if size as u64 > MIB => Err(too_long(
                Place::new(name, Some(number)),
                phrase!("the line"),
                MIB,
            )),
            Ok(_) => clean(bytes, name, number),
            Err(error) => Err(Error::io(name, &error)),
        };
        Some(text.map(|text| {
            ready = text
                .lines()
                .map(String::from)
                .collect::<Vec<_>>()
                .into_iter();
            (number, ready.next().unwrap_or_default())
        }))
    })
}

/// `text` without the characters that could move a terminal's cursor or reorder its line.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spaced = text
        .chars()
        .map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced
        .filter(|&c| !c.is_control() && !reorders(c))
        .collect()
}

/// [`printable`], and cut to `most` characters.
pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some(_) => printable(&text.chars().take(most - 1).chain(['…']).collect::<String>()),
        None => printable(text),
    }
}

/// A number for a message. One that is very large or small gets an exponent, as in `1e300`.
pub fn short_number(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").into()
}

/// Parses code that may have been pasted from a web page. If it fails as it stands, it is tried
/// without a Markdown fence and with plain spaces, and an error on a line with a typographer's sign
/// names that.
pub(crate) fn as_meant<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let first = match parse(text) {
        Err(error) if !text.is_ascii() || text.contains("```") || text.contains("~~~") => error,
        parsed => return parsed,
    };
    let mended = without_paste_marks(text);
    let outcome = if mended == text {
        Err(first)
    } else {
        parse(&mended)
    };
    outcome.map_err(|error| match typographers_sign(&mended, &error) {
        Some(sign) => error.noting(phrase!(
            "`{}` is a typographer's sign; type the plain one in its place",
            sign
        )),
        None => error,
    })
}

/// `text` without Markdown fences and invisible characters, and with plain spaces. Lines keep their
/// numbers.
fn without_paste_marks(text: &str) -> String {
    let is_fence = |line: &str| matches!(line.trim_start().get(..3), Some("```" | "~~~"));
    let lines: Vec<&str> = text
        .split('\n')
        .map(|line| if is_fence(line) { "" } else { line })
        .collect();
    let plain = |c: char| match c {
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => None,
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    lines.join("\n").chars().filter_map(plain).collect()
}

/// A curly quote, a long dash or the like on the line of `error`. Within plain quotes it is meant.
fn typographers_sign(text: &str, error: &Error) -> Option<char> {
    let index = error.at()?.line?.checked_sub(1)?;
    let outside_quotes = text.lines().nth(index)?.split(['"', '\'']).step_by(2);
    outside_quotes
        .flat_map(str::chars)
        .find(|&c| "“”„‘’«»–—−…".contains(c))
}

/// The shipped file of this name. Other letter case will do, unless the user has a file so named,
/// at `path`.
pub(crate) fn shipped<'a>(
    all: &[(&'a str, &'a str)],
    name: &str,
    path: &Path,
) -> Option<(&'a str, &'a str)> {
    all.iter()
        .copied()
        .find(|(known, _)| *known == name || known.eq_ignore_ascii_case(name) && !path.exists())
}

/// Lower case, with single spaces: the form in which typed words are compared.
pub fn tidy(text: &str) -> String {
    text.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

/// Whether `word` can be an id, and so a word of a move.
pub(crate) fn is_word(word: &str) -> bool {
    (1..=32).contains(&word.chars().count())
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source)
}

fn clean(bytes: Vec<u8>, name: &str, first_line: usize) -> Result<String> {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let good = valid.split('\0').next().unwrap_or_default();
    if good.len() < bytes.len() {
        let line = first_line + good.matches('\n').count();
        return Err(Place::new(name, Some(line)).error(
            Fault::File,
            phrase!("this is not UTF-8 text; save it as UTF-8"),
        ));
    }
    Ok(good.replace("\r\n", "\n").replace('\r', "\n"))
}

fn too_long(at: Place, what: Phrase, limit: u64) -> Error {
    at.error(
        Fault::File,
        phrase!("{} is over the limit of {} MiB", what, limit / MIB),
    )
}
