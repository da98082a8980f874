//! What scripts see. A new field or method is a word in `members.rs`; the compiler then points at
//! the rest.

mod arguments;
mod cards;
mod fields;
pub mod handles;
pub mod in_force;
pub mod members;
mod methods;
mod questions;
pub mod replay;
pub mod show;
pub mod texts;
mod variable_tables;
mod variables;
