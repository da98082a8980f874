//! What scripts see. A new field or method is a word in `members.rs`; the compiler then points at the rest.

mod fields;
pub mod handles;
pub mod members;
mod methods;
pub mod replay;
pub mod show;
mod variables;
