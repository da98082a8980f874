//! The VM, and a call within its budget.

mod blame;
mod budget;
pub mod code;
pub mod fact;
pub mod host;
pub mod raw;
pub mod sandbox;
