//! Europoly's engine, and everything over it that needs neither a terminal nor Python.
//!
//! [`Options`] load into a [`Setup`]. From it comes a [`Game`] to play move by move, or a [`Batch`]
//! of many.
//!
//! ```
//! use europoly_core::{Adviser, Batch, Game, Options, Player, Setup};
//!
//! let players = vec![Player::Shrewd, Player::Buyer];
//! let options = Options { rules: vec!["auction".into()], ..Options::new(players) };
//! let setup = Setup::new(&options)?;
//!
//! let mut game = Game::new(setup.clone(), 7, 0)?;
//! let mut shrewd = Adviser::new(Player::Shrewd, &game)?;
//! while game.position().ending().is_none() {
//!     game.play(shrewd.advise(&game)?)?;
//! }
//! assert_eq!(game.position().winners().len(), 1);
//!
//! let report = Batch::new(7, 200).report(&setup)?;
//! assert_eq!(report.endings.last_standing + report.endings.cap, 200);
//! # Ok::<(), europoly_core::Error>(())
//! ```

mod compat;
mod error;

pub use compat::*;
pub use error::{Error, ErrorKind, Fault, Place, Result};

/// The implementation. It is public for the command and the Python binding, and is promised to
/// nobody. `docs/architecture.md` is the guide to it.
#[doc(hidden)]
#[path = ""]
pub mod internal {
    pub mod agent;
    pub(crate) mod chance;
    pub(crate) mod document;
    pub mod edition;
    pub mod engine;
    pub(crate) mod eval;
    pub mod expert;
    pub mod file_lock;
    pub mod game;
    pub mod gym;
    pub(crate) mod heuristics;
    pub mod home;
    pub mod interrupt;
    pub mod lab;
    pub mod lua;
    pub mod memory;
    pub mod narration;
    pub mod nouns;
    pub mod output;
    pub mod parallel;
    pub mod phrase;
    pub mod playout;
    pub(crate) mod prefetch;
    pub mod rulebook;
    pub mod scenario;
    pub mod session;
    pub mod spaces;
    pub mod statistics;
    pub mod suggest;
    pub mod text;
    pub mod words;
}
