//! Tracing a failed call to its file, line and hook.

use std::sync::Arc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua};

use super::budget::Abort;
use super::sandbox::{MAX_LINE, MAX_MEMORY, Sandbox, lock};
use super::script::Script;
use crate::{Error, Result, interrupt};

/// Chunks are named by this and a number, which is how an error is traced to its file.
pub(super) const CHUNK: &str = "script#";

/// A script and one of its lines.
type Place = (Arc<Script>, usize);

/// The script's line that is running, as an error's message would begin with it.
#[cold]
pub(super) fn running_at(lua: &Lua) -> String {
    let place = |frame: &mlua::debug::Debug| {
        let chunk = frame.source().short_src.filter(|chunk| chunk.starts_with(CHUNK))?;
        Some(format!("{chunk}:{}: ", frame.current_line()?))
    };
    (0..).map_while(|level| lua.inspect_stack(level, place)).flatten().next().unwrap_or_default()
}

impl Sandbox {
    /// The cause of a failed call and, if a script's line is on its trace, which; or Ctrl-C.
    pub fn diagnose(&self, error: &mlua::Error) -> Result<(String, Option<Place>)> {
        let abort = self.stage.budget.take_abort();
        // A script that ate the memory must not starve the next call.
        self.collect()?;
        if abort == Some(Abort::Interrupted) {
            return Err(interrupt::interrupted());
        }
        let (mut cause, mut trace) = (error, String::new());
        while let mlua::Error::CallbackError { traceback, cause: inner } = cause {
            (cause, trace) = (inner, format!("{traceback}\n{trace}"));
        }
        let full = if let mlua::Error::RuntimeError(text) = cause { text.clone() } else { cause.to_string() };
        let place = format!("{full}\n{trace}").split(CHUNK).skip(1).find_map(|rest| {
            let mut numbers = rest.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse::<usize>().ok());
            Some((lock(&self.scripts).get(numbers.next()??)?.clone(), numbers.next()??))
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
        Ok((message, place))
    }

    #[cold]
    pub fn explain(&self, error: &mlua::Error, script: &Arc<Script>, line: Option<usize>, hook: Option<&str>) -> Error {
        let hook = hook.map(|hook| format!("in {hook}: ")).unwrap_or_default();
        match self.diagnose(error) {
            Ok((message, Some((script, line)))) => script.text.error(Some(line), format!("{hook}{message}")),
            Ok((message, None)) => script.text.error(line, format!("{hook}{message}")),
            Err(error) => error,
        }
    }
}

/// One function of a script, with what it takes to blame it.
#[derive(Clone)]
pub(super) struct Code {
    pub sandbox: Arc<Sandbox>,
    pub script: Arc<Script>,
    pub function: Function,
    pub name: String,
}

impl Code {
    #[inline]
    pub fn call<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> Result<R> {
        self.function.call(arguments).map_err(|error| self.blame(&error))
    }

    #[cold]
    pub fn blame(&self, error: &mlua::Error) -> Error {
        self.sandbox.explain(error, &self.script, self.function.info().line_defined, Some(&self.name))
    }
}
