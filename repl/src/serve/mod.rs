//! `serve`: the table in the browser.
//!
//! One thread owns the session and carries out what screens and the host ask, one call at a time
//! (`keeper`). After each change it saves the game and publishes a [`moment::Moment`]. The routes answer
//! from the latest moment on other threads, so no client can hold the game up.

mod address;
mod command;
mod connections;
mod console;
mod guard;
mod hub;
mod keeper;
mod links;
mod moment;
mod rate;
mod record;
mod rejection;
mod review;
mod routes;
mod view;

pub use command::{ServeOptions, command, resume_table, serve};
