//! House rules and bots written in Lua.
//!
//! A VM holds only code. Whatever a script leaves behind when it loads is frozen, all that a rule
//! remembers lives in the game's state, and each call is shown the state afresh. That is why one
//! VM can serve any number of games, lanes and playouts, in any order.

mod analysis;
mod blame;
mod bot;
mod budget;
mod console;
mod declare;
mod effects;
mod freeze;
mod handles;
mod replay;
mod rulebook;
mod sandbox;
mod script;
mod shipped;
mod show;
mod values;
mod variables;
mod vm;

pub(crate) use bot::LuaBot;
pub use console::Console;
pub(crate) use console::Intervention;
pub use rulebook::Rulebook;
pub(crate) use script::ScriptText;
pub use script::{Kind, Script};
pub use shipped::{ANNOTATIONS, SHIPPED_BOTS, SHIPPED_RULES};
pub(crate) use vm::Vm;
