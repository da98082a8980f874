//! The game as terminal text and as pictures. Nothing here prints: it returns text or pixels, for
//! whoever shows them.

mod ansi;
mod board;
mod canvas;
mod panel;
mod picture;
mod squares;

pub use ansi::{message_to_ansi, player_name};
pub use board::{draw_board, draw_in_colour};
pub use canvas::Ink;
pub use picture::Picture;
pub use squares::Ring;
