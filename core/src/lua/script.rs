//! A script, found and compiled once and then shared by every VM.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use mlua::chunk::Compiler;
use serde::{Deserialize, Serialize};

use super::analysis::{Analysis, analyse};
use super::sandbox::Sandbox;
use super::{SHIPPED_BOTS, SHIPPED_RULES};
use crate::suggest::unknown;
use crate::{Error, Fault, Result, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Rule,
    Bot,
}

/// A script as a saved game carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScriptText {
    /// What the user called it: a shipped name or a path.
    pub origin: String,
    pub name: String,
    pub source: String,
}

#[derive(Debug)]
pub struct Script {
    pub(crate) text: ScriptText,
    pub(super) bytecode: Vec<u8>,
    pub(super) analysis: Analysis,
}

impl Script {
    /// A shipped script by its name, or a file.
    pub fn find(kind: Kind, name_or_file: &str) -> Result<Arc<Self>> {
        let (shipped, what) = if kind == Kind::Rule { (SHIPPED_RULES, "rule") } else { (SHIPPED_BOTS, "bot") };
        let path = Path::new(name_or_file);
        let source = match shipped.iter().find(|(name, _)| *name == name_or_file) {
            Some((_, source)) => source.replace("\r\n", "\n"),
            None if text::is_word(name_or_file) && !path.exists() => {
                let file = Some(format!("{name_or_file}.lua")).filter(|file| Path::new(file).exists());
                let known = shipped.iter().map(|(name, _)| *name).chain(file.as_deref());
                return Err(Error::new(Fault::File, unknown(what, name_or_file, known)));
            }
            None if name_or_file.contains(',') && !path.exists() => {
                return Err(Error::usage(format!("there is no file `{name_or_file}`; give each {what} by itself")));
            }
            None => text::read(path, text::MIB)?,
        };
        Self::compile(ScriptText { origin: name_or_file.into(), name: Self::name_of(name_or_file), source })
    }

    /// A script's name is its file's stem.
    pub(crate) fn name_of(name_or_file: &str) -> String {
        text::printable(&Path::new(name_or_file).file_stem().unwrap_or_default().to_string_lossy())
    }

    pub(crate) fn compile(text: ScriptText) -> Result<Arc<Self>> {
        let fail = |(line, message)| text.error(Some(line), message);
        if text.source.len() as u64 > text::MIB {
            return Err(text.error(None, "the script is over the limit of 1 MiB"));
        }
        let source = text.source.strip_prefix("#!").map_or_else(|| text.source.clone(), |rest| format!("--#{rest}"));
        // Both parsers recurse as deeply as the script nests, whatever stack the caller has.
        let work = || {
            bytecode(&source)?;
            let (guarded, analysis) = analyse(&source)?;
            Ok((bytecode(&guarded)?, analysis))
        };
        let (bytecode, analysis) = on_a_deep_stack(work).map_err(fail)?;
        Ok(Arc::new(Self { text, bytecode, analysis }))
    }

    pub fn name(&self) -> &str {
        &self.text.name
    }

    /// What the user called it: a shipped name or a path.
    pub fn origin(&self) -> &str {
        &self.text.origin
    }

    /// Whether the script is a rule or a bot, and what it says about itself.
    pub fn describe(self: &Arc<Self>) -> Result<(Kind, String)> {
        let sandbox = Sandbox::new()?;
        let table = sandbox.run(self)?;
        let kind = if table.raw_get::<mlua::Function>("decide").is_ok() { Kind::Bot } else { Kind::Rule };
        Ok((kind, text::printable(&table.raw_get::<String>("about").unwrap_or_default())))
    }

    /// The line on which the script sets the last of `keys`, looking for each from the one before.
    pub(super) fn line_of(&self, keys: &[&str]) -> usize {
        let written = &self.analysis.keys;
        let mut at = written.iter().position(|(_, line)| *line >= self.analysis.return_line).unwrap_or(0);
        let mut line = self.analysis.return_line;
        for key in keys {
            if let Some(found) = (at..written.len()).chain(0..at).find(|&index| written[index].0 == *key) {
                (at, line) = (found, written[found].1);
            }
        }
        line
    }
}

impl ScriptText {
    pub(super) fn error(&self, line: Option<usize>, message: impl Display) -> Error {
        let suffix = if text::is_word(&self.origin) { ".lua" } else { "" };
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        Error::new(Fault::Script, format!("{}{suffix}{line}: {message}", self.origin))
    }
}

/// A line and what is wrong with it.
pub(super) type SyntaxError = (usize, String);

pub(super) fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> Result<T, SyntaxError> + Send) -> Result<T, SyntaxError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work);
        let thread = thread.map_err(|error| (1, error.to_string()))?;
        thread.join().unwrap_or_else(|_| Err((1, "the script cannot be parsed".into())))
    })
}

/// Debug level 2 keeps the names of upvalues, which [`super::freeze`] needs.
pub(super) fn bytecode(source: &str) -> Result<Vec<u8>, SyntaxError> {
    Compiler::new().set_debug_level(2).compile(source).map_err(|error| {
        let message = if let mlua::Error::SyntaxError { message, .. } = error { message } else { error.to_string() };
        let (line, cause) = message.trim_start_matches(':').split_once(": ").unwrap_or(("1", &message));
        let line: usize = line.parse().unwrap_or(1);
        (line, format!("{cause}{}", dialect_hint(source.lines().nth(line.saturating_sub(1)).unwrap_or_default())))
    })
}

/// Names the piece of Lua 5.4 on this line that Luau lacks.
fn dialect_hint(line: &str) -> &'static str {
    let code = line.split("--").next().unwrap_or_default().replace("~=", "");
    let has = |parts: &[&str]| parts.iter().any(|part| code.contains(part));
    match () {
        () if has(&["goto ", "::"]) => {
            " (scripts are Luau, which has no `goto`; use `break`, `continue` or a function)"
        }
        () if has(&["<const>", "<close>"]) => " (scripts are Luau, which has no `<const>` or `<close>`; leave it out)",
        () if has(&["&", "|", "~", "<<", ">>"]) => {
            " (scripts are Luau, which has no `&`, `|`, `~` or shifts; use `bit32`)"
        }
        () => "",
    }
}
