//! Where a session's replies go at the prompt: to standard output, and to the autosave.

use std::time::{Duration, Instant};

use europoly_core::Result;
use europoly_core::internal::game::Game;
use europoly_core::internal::narration::{Language, Message};
use europoly_core::internal::session::{Session, Subscriber};

use super::autosave::Autosave;
use crate::render::message_to_ansi;
use crate::terminal::say;

/// Each interruption of the bots costs a save and new views.
const BETWEEN_INTERRUPTIONS: Duration = Duration::from_millis(500);

pub struct Screen {
    pub language: Language,
    pub autosave: Autosave,
}

impl Subscriber for Screen {
    fn on_message(&mut self, game: &Game, message: Message) -> Result<()> {
        say(message_to_ansi(&message, &game.ruleset().edition))
    }

    fn on_progress(&mut self, game: &Game) {
        self.autosave.write_or_warn(game, self.language);
    }

    fn on_leave(&mut self, game: &Game) {
        self.autosave.leave(game);
    }
}

/// A [`Screen`] for a command that came from elsewhere. It keeps the lines, and does not print them.
pub struct Relay<'a> {
    pub screen: &'a mut Screen,
    pub lines: Vec<String>,
    /// It is given the session, already saved, when a slow bot is about to keep people waiting.
    pub meanwhile: &'a mut dyn FnMut(&Session),
    /// When `meanwhile` was last called.
    pub interrupted_at: Option<Instant>,
}

impl Subscriber for Relay<'_> {
    fn on_message(&mut self, game: &Game, message: Message) -> Result<()> {
        self.lines
            .push(message_to_ansi(&message, &game.ruleset().edition));
        Ok(())
    }

    fn on_progress(&mut self, game: &Game) {
        self.screen.on_progress(game);
    }

    fn before_slow_bot(&mut self, session: &Session) {
        if self
            .interrupted_at
            .is_none_or(|then| then.elapsed() >= BETWEEN_INTERRUPTIONS)
        {
            self.screen.on_progress(session.game());
            (self.meanwhile)(session);
            self.interrupted_at = Some(Instant::now());
        }
    }

    fn on_leave(&mut self, game: &Game) {
        self.screen.on_leave(game);
    }
}
