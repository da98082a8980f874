//! The game in words, in English or Bulgarian.
//!
//! Text here is data: spans with a style, in messages with a shape. A terminal or a page decides
//! what a style looks like, and where a line is folded.

pub mod counsel;
mod json;
mod language;
pub mod moves;
pub mod names;
mod narrator;
mod styled;
pub mod variables;

pub use language::Language;
pub use narrator::Narrator;
pub use styled::{Align, Message, Span, Style, StyledText};
