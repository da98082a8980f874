//! House rules and bots written in Lua.

mod api;
mod bot;
mod call;
mod console;
mod hooks;
mod load;
mod locale;
mod memo;
#[cfg(test)]
mod random_rules;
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
pub(crate) use {
    bot::LuaBot, console::Intervention, rulebook::FromLuaRules, script::ScriptText, script::Seated,
    vm::Vm,
};
pub use {console::Console, rulebook::Rulebook};
