//! The play-test lab: its commands, and its results as text, CSV and a page.

pub mod audit;
pub(crate) mod commands;
mod csv;
mod figures;
mod files;
mod page;
mod plots;
mod text;
pub mod train;
pub mod tune;
mod verdict;

pub use csv::csv_rows;
pub use files::Files;
