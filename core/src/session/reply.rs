//! What comes of a command.

use super::Session;
use crate::Result;
use crate::internal::engine::EventLog;
use crate::internal::game::Game;
use crate::internal::narration::Message;

/// All that came of one command, as far as its actor may know it.
#[derive(Default)]
#[non_exhaustive]
pub struct Reply {
    /// The narration, and the session's own answers, in order.
    pub messages: Vec<Message>,
    /// What happened in the game.
    pub events: EventLog,
    /// Whether the game is now another than before.
    pub changed: bool,
}

/// Receives what comes of a command while it runs. A game between slow bots can take minutes.
pub trait Subscriber {
    /// `game` is the game that the message speaks of. An error stops the command.
    fn on_message(&mut self, game: &Game, message: Message) -> Result<()>;

    fn on_events(&mut self, _events: EventLog) {}

    /// Called when there is progress that would be lost if `game` were not saved.
    fn on_progress(&mut self, _game: &Game) {}

    /// Called between two sentences, before a bot that may think for long goes on.
    fn before_slow_bot(&mut self, _session: &Session) {}

    /// Called with a game that another is about to replace.
    fn on_leave(&mut self, _game: &Game) {}
}

impl Subscriber for Reply {
    fn on_message(&mut self, _: &Game, message: Message) -> Result<()> {
        self.messages.push(message);
        Ok(())
    }

    fn on_events(&mut self, events: EventLog) {
        self.events.append(events);
    }
}
