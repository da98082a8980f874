//! One game, played move by move: what the prompt and Python's `Game` hold.

mod adviser;
mod changes;
mod history;
mod journal;
mod json;
mod judge;
mod options;
mod play;
mod player;
mod review;
mod save;
mod setup;
mod shown;

pub use crate::bots::Prospect;
pub use journal::Journal;
pub use judge::Judge;
pub use options::{Options, Variant};
pub use play::{Game, fresh_seed};
pub(crate) use player::POLICY;
pub use review::{Account, Review, Verdict};
pub use shown::{Deed, Shown};
pub use {adviser::Adviser, player::Player, player::PolicyLoader, setup::Setup};
