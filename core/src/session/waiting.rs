//! What a table is waiting for.

use super::Session;
use super::table::Mode;
use crate::internal::engine::Step;
use crate::internal::game::Game;
use crate::internal::nouns::Seat;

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
        } else if !game.is_human(seat) {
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

impl Session {
    /// Whether the game could go on with nobody's help. It does not by itself after a load or a
    /// failure, nor at a table of bots alone.
    pub fn can_play_on(&self) -> bool {
        let pauses_to_be_watched =
            self.is_only_watched() && !self.game.manual && self.game.position().ending().is_none();
        pauses_to_be_watched || !self.needs_somebody()
    }

    /// Whether people are at the table, but none of them is still in the game.
    pub fn is_only_watched(&self) -> bool {
        let game = &self.game;
        self.mode == Mode::Table && !game.human_seats().any(|seat| game.position().is_in(seat))
    }

    pub(super) fn needs_somebody(&self) -> bool {
        let game = &self.game;
        match (Waiting::of(game), self.mode) {
            (Waiting::Chance(_), _) if game.manual => true,
            (Waiting::Chance(_), Mode::Scripted) => false,
            (Waiting::Chance(seat), Mode::Table) => {
                // People throw for themselves. Bots alone pause before each throw, to be watched.
                let is_throw = matches!(game.position().step(), Step::Dice(_));
                is_throw && (game.is_human(seat) || self.is_only_watched())
            }
            (Waiting::Bot(_), mode) => mode == Mode::Scripted,
            (Waiting::Decision(seat), _) => !self.early_answers.has(seat),
            (Waiting::Nothing | Waiting::Actions(_), _) => true,
        }
    }
}
