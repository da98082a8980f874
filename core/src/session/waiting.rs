//! What a table is waiting for.

use crate::internal::engine::Step;
use crate::internal::game::Game;
use crate::internal::nouns::{Id, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Waiting {
    /// The game is over.
    Nothing,
    /// A throw, a die or a card, for a person or a bot.
    Chance(Seat),
    /// A person may use the house rules' actions. This is shown as a part of their throw.
    Actions(Seat),
    /// A person must decide.
    Decision(Seat),
    /// A bot must decide.
    Bot(Seat),
}

impl Waiting {
    pub(super) fn of(game: &Game) -> Self {
        let step = game.position().step();
        let Some(seat) = step.seat() else {
            return Self::Nothing;
        };
        if step.is_chance() {
            Self::Chance(seat)
        } else if !game.setup().players()[seat.index()].is_human() {
            Self::Bot(seat)
        } else if let Step::Act(_) = step {
            Self::Actions(seat)
        } else {
            Self::Decision(seat)
        }
    }

    /// Whether what comes next is dice or a card, or would be if the actions were passed over.
    pub fn is_for_dice(self) -> bool {
        matches!(self, Self::Chance(_) | Self::Actions(_))
    }
}
