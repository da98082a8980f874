//! A game's review, as text and as a page that replays it.

mod command;
mod page;
mod text;

pub use command::{command, review};
pub use page::page_data;
pub use text::text;
