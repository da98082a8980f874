//! Europoly's engine, and everything over it that needs neither a terminal nor Python.
//!
//! [`Options`] load into a [`Setup`]. From it comes a [`Game`] to play move by move, or a [`Batch`]
//! of many.
//!
//! ```
//! use europoly_core::{Adviser, Batch, Game, Options, Player, Setup};
//!
//! let options = Options { rules: vec!["auction".into()], ..Options::new(vec![Player::Shrewd, Player::Buyer]) };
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

mod bots;
mod chance;
mod document;
mod error;
mod parallel;
mod prefetch;
mod spaces;

// Public for the command and the Python binding.
#[doc(hidden)]
pub mod edition;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod game;
#[doc(hidden)]
pub mod gym;
#[doc(hidden)]
pub mod home;
#[doc(hidden)]
pub mod interrupt;
#[doc(hidden)]
pub mod lab;
#[doc(hidden)]
pub mod lua;
#[doc(hidden)]
pub mod nouns;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod phrase;
#[doc(hidden)]
pub mod scenario;
#[doc(hidden)]
pub mod suggest;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod training;
#[doc(hidden)]
pub mod words;

pub use bots::Expert;
pub use engine::{Event, Move, Position, Ruleset, Step};
pub use error::{Error, ErrorKind, Fault, Place, Result};
pub use game::{Adviser, Game, Options, Player, Setup};
pub use lab::{Batch, Course, Report};
pub use nouns::{Euro, Seat};
pub use training::Training;
