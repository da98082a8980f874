//! Where a session's replies go at the prompt: to standard output, and to the autosave.

use europoly_core::Result;
use europoly_core::internal::game::Game;
use europoly_core::internal::narration::{Language, Message};
use europoly_core::internal::session::Subscriber;

use super::autosave::Autosave;
use crate::render::message_to_ansi;
use crate::terminal::say;

pub struct Screen {
    pub language: Language,
    pub autosave: Autosave,
    /// While there is a list here, lines are added to it and not printed.
    pub unprinted: Option<Vec<String>>,
}

impl Subscriber for Screen {
    fn on_message(&mut self, game: &Game, message: Message) -> Result<()> {
        let line = message_to_ansi(&message, &game.ruleset().edition);
        match &mut self.unprinted {
            Some(lines) => lines.push(line),
            None => say(line)?,
        }
        Ok(())
    }

    fn on_progress(&mut self, game: &Game) {
        self.autosave.write_or_warn(game, self.language);
    }

    fn on_leave(&mut self, game: &Game) {
        self.autosave.leave(game);
    }
}
