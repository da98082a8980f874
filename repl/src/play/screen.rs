//! Where a session's replies go at the prompt: to standard output, and to the autosave.

use europoly_core::internal::game::Game;
use europoly_core::internal::narration::{Language, Message};
use europoly_core::internal::session::Subscriber;
use europoly_core::{Result, tr};

use super::autosave::Autosave;
use crate::language::explain;
use crate::render::message_to_ansi;
use crate::terminal::{complain, say};

pub struct Screen {
    pub language: Language,
    pub autosave: Autosave,
}

impl Subscriber for Screen {
    fn on_message(&mut self, game: &Game, message: Message) -> Result<()> {
        say(message_to_ansi(&message, &game.ruleset().edition))
    }

    fn on_progress(&mut self, game: &Game) {
        if let Some(error) = self.autosave.write(game) {
            let why = explain(&error, self.language);
            complain(
                &tr!(self.language, "warning"),
                tr!(self.language, "autosave_failed", why),
            );
        }
    }

    /// The game that is left keeps its own file for `--resume`.
    fn on_leave(&mut self, game: &Game) {
        std::mem::take(&mut self.autosave).close(game);
    }
}
