//! Reading Luau's errors, which come only as text.

use mlua::Lua;

use super::budget::Abort;
use super::host::MAX_LINE;

pub const MAX_MEMORY: usize = 16 << 20;
/// Chunks are named by this and a number, which is how an error is traced to its file.
pub const CHUNK: &str = "script#";

pub struct Diagnosis {
    pub message: String,
    /// The number of a script's chunk, and its line.
    pub line: Option<(usize, usize)>,
}

/// The script's line that is running, as an error's message would begin with it.
#[cold]
pub fn running_at(lua: &Lua) -> String {
    let place = |frame: &mlua::debug::Debug| {
        let chunk = frame.source().short_src.filter(|chunk| chunk.starts_with(CHUNK))?;
        Some(format!("{chunk}:{}: ", frame.current_line()?))
    };
    (0..).map_while(|level| lua.inspect_stack(level, place)).flatten().next().unwrap_or_default()
}

pub fn diagnose(error: &mlua::Error, abort: Option<Abort>) -> Diagnosis {
    let (mut cause, mut trace) = (error, String::new());
    while let mlua::Error::CallbackError { traceback, cause: inner } = cause {
        (cause, trace) = (inner, format!("{traceback}\n{trace}"));
    }
    let full = if let mlua::Error::RuntimeError(text) = cause { text.clone() } else { cause.to_string() };
    let line = format!("{full}\n{trace}").split(CHUNK).skip(1).find_map(|rest| {
        let mut numbers = rest.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse::<usize>().ok());
        Some((numbers.next()??, numbers.next()??))
    });
    let message = full.split("\nstack traceback:").next().unwrap_or_default();
    let placed = [CHUNK, "prelude:", "lua:"].iter().any(|chunk| message.starts_with(chunk));
    let message = message.split_once(": ").filter(|_| placed).map_or(message, |(_, rest)| rest);
    let message = match abort {
        Some(abort) => abort.message(),
        None if message.contains("not enough memory") => {
            format!("scripts may use {} MiB of memory", MAX_MEMORY >> 20)
        }
        None if message.contains("stack overflow") => "the script recursed too deeply (stack overflow)".into(),
        None if message.contains("readonly table") => {
            "a global, a top-level table or one of the game's own cannot be changed, because it would outlast \
                the call; keep state in `vars`, or use a `local`, or a copy from table.clone"
                .into()
        }
        None => message.chars().take(MAX_LINE).collect(),
    };
    Diagnosis { message, line }
}
