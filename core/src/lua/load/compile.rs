//! Luau's compiler.

use mlua::chunk::Compiler;

use super::tokens::dialect_hint;
use crate::internal::lua::locale::in_c_locale;
use crate::internal::memory::check_available;

const DEEP_STACK: usize = 256 << 20;

pub struct SyntaxError {
    pub line: usize,
    pub message: String,
    /// Whether more text could mend it.
    pub stops_short: bool,
}

impl SyntaxError {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            stops_short: false,
        }
    }
}

/// Fails if [`on_a_deep_stack`] could not get its stack, which would be no fault of the script.
pub fn check_room_to_parse() -> crate::Result<()> {
    check_available(DEEP_STACK, "reading a script")
}

/// Parsers recurse as deeply as a script nests, whatever stack the caller has.
pub fn on_a_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, SyntaxError> + Send,
) -> Result<T, SyntaxError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(DEEP_STACK)
            .spawn_scoped(scope, work);
        let thread = thread.map_err(|error| SyntaxError::new(1, error.to_string()))?;
        thread
            .join()
            .unwrap_or_else(|_| Err(SyntaxError::new(1, "the script cannot be parsed")))
    })
}

/// Debug level 2 keeps the names of upvalues, for the errors of freezing. Luau gives its errors only as
/// text.
pub fn bytecode(source: &str) -> Result<Vec<u8>, SyntaxError> {
    in_c_locale(|| Compiler::new().set_debug_level(2).compile(source)).map_err(|error| {
        let message = if let mlua::Error::SyntaxError { message, .. } = error {
            message
        } else {
            error.to_string()
        };
        let (line, cause) = message
            .trim_start_matches(':')
            .split_once(": ")
            .unwrap_or(("1", &message));
        let line: usize = line.parse().unwrap_or(1);
        let message = match dialect_hint(source, line, cause) {
            Some(hint) => format!("{cause} ({hint})"),
            None => cause.into(),
        };
        SyntaxError {
            line,
            message,
            stops_short: cause.contains("got <eof>"),
        }
    })
}
