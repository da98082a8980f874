//! House rules and bots written in Lua.

mod api;
mod bot;
mod console;
mod load;
mod locale;
mod rulebook;
mod runtime;
mod script;
mod shipped;
#[cfg(test)]
mod tests;
mod values;
mod vm;

pub use script::{Kind, Script};
pub use shipped::{ANNOTATIONS, SHIPPED_BOTS, SHIPPED_RULES};
pub(crate) use {bot::LuaBot, console::Intervention, rulebook::FromRulebook, script::ScriptText, vm::Vm};
pub use {console::Console, rulebook::Rulebook};
