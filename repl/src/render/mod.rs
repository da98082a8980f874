//! The game put into words and pictures. Nothing here prints: it returns text or pixels, for
//! whoever shows them.

mod board;
mod canvas;
mod names;
mod narrator;
mod panel;
mod picture;
mod squares;

pub use board::{draw_board, draw_in_colour};
pub use names::{
    captions, move_name, party_name, player_name, secrets, spell, stake, status, terms, variables,
    worded_terms,
};
pub use {canvas::Ink, narrator::Narrator, picture::Picture, squares::Ring};
