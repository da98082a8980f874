//! One game, played move by move: its setup, its history, saving it, and looking at it.

mod adviser;
mod analysis;
mod changes;
mod counsel;
mod history;
mod journal;
mod json;
mod observe;
mod options;
mod play;
mod review;
mod save;
mod setup;
#[cfg(test)]
mod tests;
mod view;

pub use adviser::Adviser;
pub use analysis::{Analyst, Prospect};
pub(crate) use counsel::{CounselledMove, PlayedOut, Yardstick};
pub use journal::Journal;
pub use observe::common_layout;
pub use options::{Options, Variant};
pub use play::{Game, fresh_seed};
pub use review::{MoveReview, PlayerReview, Review, TurnReview};
pub use setup::Setup;
pub use view::{Deed, GameView};
