//! From a script's text to what it declares.

pub mod analysis;
pub mod bytecode;
mod comparisons;
pub mod compile;
pub mod declare;
pub mod entry;
pub mod freeze;
pub mod modules;
pub mod steps;
pub mod tokens;
