//! Reading Luau's errors, which come only as text.

use std::collections::BTreeSet;

use mlua::{Lua, Table, Value};

use super::budget::Abort;
use crate::internal::suggest::nearest;
use crate::internal::text::MAX_LINE;

pub const MAX_MEMORY: usize = 16 << 20;
/// Chunks are named by this and a number, which is how an error is traced to its file.
pub const CHUNK: &str = "script#";

pub struct Diagnosis {
    pub message: String,
    /// Whether a nil was used as something else.
    pub met_nil: bool,
    /// The number of a script's chunk, and its line.
    pub line: Option<(usize, usize)>,
}

/// The script's line that is running, as an error's message would begin with it.
#[cold]
pub fn running_at(lua: &Lua) -> String {
    let place = |frame: &mlua::debug::Debug| {
        let chunk = frame
            .source()
            .short_src
            .filter(|chunk| chunk.starts_with(CHUNK))?;
        Some(format!("{chunk}:{}: ", frame.current_line()?))
    };
    (0..)
        .map_while(|level| lua.inspect_stack(level, place))
        .flatten()
        .next()
        .unwrap_or_default()
}

pub fn diagnose(error: &mlua::Error, abort: Option<Abort>) -> Diagnosis {
    let mut cause = error;
    let mut trace = String::new();
    while let mlua::Error::CallbackError {
        traceback,
        cause: inner,
    } = cause
    {
        cause = inner;
        trace = format!("{traceback}\n{trace}");
    }
    let full = if let mlua::Error::RuntimeError(text) = cause {
        text.clone()
    } else {
        cause.to_string()
    };
    let line = format!("{full}\n{trace}")
        .split(CHUNK)
        .skip(1)
        .find_map(|rest| {
            let mut numbers = rest
                .split(|c: char| !c.is_ascii_digit())
                .map(|digits| digits.parse::<usize>().ok());
            Some((numbers.next()??, numbers.next()??))
        });
    let mut message = full.split("\nstack traceback:").next().unwrap_or_default();
    // An error that was caught and raised again has one place for each time.
    let begins_with_place = |text: &str| {
        [CHUNK, "prelude:", "lua:"]
            .iter()
            .any(|chunk| text.starts_with(chunk))
    };
    while begins_with_place(message)
        && let Some((_, rest)) = message.split_once(": ")
    {
        message = rest;
    }
    let message = match abort {
        Some(abort) => abort.message(),
        None if message.contains("not enough memory") => {
            format!("scripts may use {} MiB of memory", MAX_MEMORY >> 20)
        }
        // Luau says the second if the stack overflows again while it reports the first.
        None if message.contains("stack overflow") || message.contains("error in error handling") => {
            "the script recursed too deeply (stack overflow)".into()
        }
        None if message.contains("readonly table") => {
            "a global, a top-level table or one of the game's own cannot be changed, because it would outlast \
                the call; keep state in `vars`, or use a `local`, or a copy from table.clone"
                .into()
        }
        None if message.starts_with("table: 0x") => "error was called with a table; give it a string".into(),
        None => message.chars().take(MAX_LINE).collect(),
    };
    let met_nil = message.starts_with("attempt to")
        && (message.contains("nil") || message.contains("missing method"));
    Diagnosis {
        message,
        met_nil,
        line,
    }
}

/// What other versions of Lua have in their libraries, and what to do without it.
const ELSEWHERE: [(&str, &str); 9] = [
    (
        "math.randomseed",
        "a bot's math.random is seeded by the game, and a rule declares `dice`",
    ),
    (
        "math.type",
        "Luau has one kind of number; test for a whole one with x == math.floor(x)",
    ),
    (
        "math.maxinteger",
        "Luau has one kind of number; use math.huge",
    ),
    (
        "math.mininteger",
        "Luau has one kind of number; use -math.huge",
    ),
    ("math.mod", "use % or math.fmod"),
    ("table.foreach", "use pairs"),
    ("table.contains", "use table.find"),
    ("string.gfind", "use string.gmatch"),
    ("string.dump", "scripts see only the game"),
];

/// Why a line that met a nil did so, if it names something that the library lacks.
pub fn lacking(line: &str, source: &str, library: &Table) -> Option<String> {
    let mut paths = line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    paths.find_map(|path| missing_from_library(path, source, library))
}

/// An explanation, if `path` is like `math.type`, and neither the library nor `source` defines it.
fn missing_from_library(path: &str, source: &str, library: &Table) -> Option<String> {
    let (table, name) = path.split_once('.')?;
    let table: Table = library.raw_get(table).ok()?;
    let is_own =
        source.contains(&format!("function {path}")) || source.contains(&format!("{path} = "));
    if is_own || name.contains('.') || table.contains_key(name).ok()? {
        return None;
    }
    if let Some((_, help)) = ELSEWHERE.iter().find(|(known, _)| *known == path) {
        return Some(format!("there is no `{path}`: {help}"));
    }
    let known: BTreeSet<String> = table
        .pairs::<String, Value>()
        .flatten()
        .map(|(known, _)| known)
        .collect();
    Some(match nearest(name, known) {
        Some(meant) => format!("there is no `{path}`; did you mean `{meant}`?"),
        None => format!("there is no `{path}`"),
    })
}
