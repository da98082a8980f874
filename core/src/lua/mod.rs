//! House rules and bots written in Lua.

mod api;
mod bot;
mod call;
mod compiler;
mod console;
#[cfg(test)]
mod declaration_tests;
#[cfg(any(test, feature = "fuzz"))]
mod differential;
mod fingerprint;
mod hooks;
mod load;
mod loaded;
mod locale;
mod profile;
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
pub use compiler::Stage;
pub use console::Console;
pub(crate) use console::Intervention;
#[cfg(any(test, feature = "fuzz"))]
pub use differential::fuzz_compiler;
pub(crate) use fingerprint::Fingerprint;
pub(crate) use hooks::Hooks;
pub use load::declare::Outline;
pub use profile::FunctionProfile;
pub use rules::LuaRules;
pub(crate) use rules::{FromLuaRules, with_house_rules};
pub(crate) use script::ScriptText;
pub use script::{Script, ScriptKind};
pub use shipped::{ANNOTATIONS, CLASSIC_RULES, SHIPPED_BOTS, SHIPPED_RULES, all_shipped_rules};
pub(crate) use vm::Vm;
