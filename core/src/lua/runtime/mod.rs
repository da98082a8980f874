//! The VM, and a call within its budget.

mod blame;
mod budget;
pub mod code;
pub mod host;
pub mod sandbox;
