//! Text as people save it: the one reader for editions, scripts, saved games and piped commands.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Fault, Place, Result};

pub(crate) const MIB: u64 = 1 << 20;

/// Reads a file of at most `limit` bytes as UTF-8 with `\n` line ends.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| match file.metadata()?.len() {
            size if size > limit => Ok(size),
            _ => decoded(file).take(limit + 1).read_to_end(&mut bytes).map(|size| size as u64),
        })
        .map_err(|error| Error::io(path, &error))
        .and_then(|size| if size > limit { Err(too_long(Place::new(&name, None), "file", limit)) } else { Ok(()) })?;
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
            Ok(size) if size as u64 > MIB => Err(too_long(Place::new(name, Some(number)), "line", MIB)),
            Ok(_) => clean(bytes, name, number),
            Err(error) => Err(Error::io(name, &error)),
        };
        Some(text.map(|text| {
            ready = text.lines().map(String::from).collect::<Vec<_>>().into_iter();
            (number, ready.next().unwrap_or_default())
        }))
    })
}

/// `text` without the characters that could move a terminal's cursor or reorder its line.
pub fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced.filter(|&c| !c.is_control() && !reorders(c)).collect()
}

/// Lower case, with single spaces: the form in which typed words are compared.
pub fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether `word` can be an id, and so a word of a move.
pub(crate) fn is_word(word: &str) -> bool {
    (1..=32).contains(&word.chars().count()) && word.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

fn clean(bytes: Vec<u8>, name: &str, first_line: usize) -> Result<String> {
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let good = valid.split('\0').next().unwrap_or_default();
    if good.len() < bytes.len() {
        let line = first_line + good.matches('\n').count();
        return Err(Place::new(name, Some(line)).error(Fault::File, "this is not UTF-8 text; save it as UTF-8"));
    }
    Ok(good.replace("\r\n", "\n").replace('\r', "\n"))
}

fn too_long(at: Place, what: &str, limit: u64) -> Error {
    at.error(Fault::File, format!("the {what} is over the limit of {} MiB", limit / MIB))
}
