//! Reading Luau's errors, which come only as text.

use std::collections::BTreeSet;

use mlua::{Lua, Table, Value};

use super::budget::Abort;
use crate::internal::lua::load::tokens::{DottedName, dotted_names};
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

/// Why `source` met a nil, if it names something that the library lacks. Only `line` is searched,
/// if that is known.
pub fn lacking(source: &str, line: Option<usize>, library: &Table) -> Option<String> {
    let text = match line {
        Some(line) => source.lines().nth(line.saturating_sub(1))?,
        None => source,
    };
    // The text is searched before the tokens, since reading those takes far longer.
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    let mut paths = words.filter_map(|word| word.split_once('.'));
    paths.find_map(|(table, name)| {
        let why = missing_from_library(table, name, library)?;
        reads_undefined(source, line, (table, name)).then_some(why)
    })
}

/// Whether the code of `source` has `path` at `line`, and defines it nowhere.
fn reads_undefined(source: &str, line: Option<usize>, path: (&str, &str)) -> bool {
    let mut uses = dotted_names(source);
    uses.retain(|found| (found.table, found.name) == path);
    let is_at_line = |found: &DottedName| line.is_none_or(|line| found.line == line);
    uses.iter().any(is_at_line) && !uses.iter().any(|found| found.is_defined)
}

/// An explanation, if `table` is one of the library's and lacks `name`, as with `math.type`.
fn missing_from_library(table: &str, name: &str, library: &Table) -> Option<String> {
    let path = format!("{table}.{name}");
    let table: Table = library.raw_get(table).ok()?;
    if table.contains_key(name).ok()? {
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
