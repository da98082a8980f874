//! A bot's move in a game.

use std::sync::Arc;

use super::{Game, Player};
use crate::bots::Bot;
use crate::engine::Move;
use crate::lua::Rulebook;
use crate::{Error, ErrorKind, Fault, Result};

/// A bot that is kept ready to advise games.
pub struct Adviser {
    player: Player,
    rulebook: Arc<Rulebook>,
    bot: Bot,
}

impl Adviser {
    pub fn new(player: Player, game: &Game) -> Result<Self> {
        Ok(Self {
            bot: player.need_bot(&game.rulebook)?,
            player,
            rulebook: game.rulebook.clone(),
        })
    }

    /// The bot's move at a decision, or the game's own draw at a chance step. Asking changes
    /// nothing.
    pub fn advise(&mut self, game: &Game) -> Result<Move> {
        if game.position().step().decider().is_none() {
            return game
                .chance()
                .ok_or_else(|| Error::of(Fault::Move, ErrorKind::GameOver));
        }
        if !Arc::ptr_eq(&self.rulebook, &game.rulebook) {
            *self = Self::new(self.player.clone(), game)?;
        }
        self.bot
            .decide(&*game.rulebook.vm()?, &game.run.state, game.run.bot_seed())
    }

    /// What a Lua bot printed while it made its last decision.
    pub fn remarks(&self) -> Vec<String> {
        if let Bot::Other(strategy) = &self.bot {
            strategy.remarks()
        } else {
            Vec::new()
        }
    }
}
