//! What the table in the browser and the review's page share: the files of `repl/web`, and the board
//! as JSON.

pub mod board;
pub mod files;
