//! What scripts see. A new field or method is a word in `members.rs`; the compiler then points at
//! the rest.

pub mod arguments;
pub mod cards;
pub mod fields;
pub mod handles;
pub mod in_force;
pub mod members;
pub mod methods;
pub mod own_names;
pub mod questions;
pub mod replay;
pub mod show;
pub mod texts;
mod things;
mod variable_tables;
mod variables;
