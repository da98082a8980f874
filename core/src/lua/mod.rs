//! House rules and bots written in Lua.

mod api;
mod bot;
mod call;
mod console;
#[cfg(test)]
mod declaration_tests;
mod fingerprint;
mod hooks;
mod load;
mod locale;
mod memo;
#[cfg(test)]
mod random_rules;
mod rules;
mod runtime;
mod script;
mod shipped;
mod speaker;
#[cfg(test)]
mod state_tests;
#[cfg(test)]
mod tests;
mod values;
mod vm;

pub(crate) use bot::LuaBot;
pub use console::Console;
pub(crate) use console::Intervention;
pub(crate) use fingerprint::Fingerprint;
pub(crate) use hooks::Hooks;
pub use load::declare::Outline;
pub use rules::LuaRules;
pub(crate) use rules::{FromLuaRules, with_house_rules};
pub(crate) use script::ScriptText;
pub use script::{Script, ScriptKind};
pub use shipped::{ANNOTATIONS, CLASSIC_RULES, SHIPPED_BOTS, SHIPPED_RULES, all_shipped_rules};
pub(crate) use vm::Vm;
