//! Asking a bot for its move in a game.

use std::sync::Arc;

use super::Game;
use super::history::HistoryEntry;
use crate::internal::agent::{Agent, Bot};
use crate::internal::engine::{Move, NoEvents};
use crate::internal::interrupt;
use crate::internal::rulebook::{Company, Rulebook};
use crate::{Error, ErrorKind, Fault, Result};

/// Keeps an agent's bot ready, and makes it again whenever the house rules change.
pub struct Adviser {
    agent: Agent,
    company: Company,
    /// The rules that `bot` was made for.
    rulebook: Arc<Rulebook>,
    bot: Bot,
}

impl Adviser {
    pub fn new(agent: Agent, game: &Game) -> Result<Self> {
        Self::among(Company::Programs, agent, game)
    }

    pub(crate) fn among(company: Company, agent: Agent, game: &Game) -> Result<Self> {
        Ok(Self {
            bot: Bot::among(company, &agent, &game.rulebook)?,
            agent,
            company,
            rulebook: game.rulebook.clone(),
        })
    }

    /// The bot's move at a decision, or the game's own draw at a chance step. Asking changes
    /// nothing.
    pub fn advise(&mut self, game: &Game) -> Result<Move> {
        if game.position().step().decider().is_none() {
            return game
                .next_draw()
                .ok_or_else(|| Error::of(Fault::Move, ErrorKind::GameOver));
        }
        if !Arc::ptr_eq(&self.rulebook, &game.rulebook) {
            *self = Self::among(self.company, self.agent.clone(), game)?;
        }
        let vm = game.rulebook.for_bots(self.company).vm()?;
        self.bot.decide(&*vm, &game.run)
    }

    /// Plays `game` to its end, with the bot in every seat and the game's own dice. That is one
    /// thing to undo. If it fails, nothing changes.
    pub fn play_out(&mut self, game: &mut Game) -> Result<()> {
        let mut played = game.clone();
        while played.position().ending().is_none() {
            interrupt::poll()?;
            let play = self.advise(&played)?;
            played.append(HistoryEntry::Move(play), &mut NoEvents)?;
        }
        played.mark(game.history_len());
        *game = played;
        Ok(())
    }

    /// It is set if the bot is an expert that was trained with other settings.
    pub fn warning(&self) -> Option<Error> {
        self.agent.check_fit(&self.rulebook).ok().flatten()
    }

    /// Takes the lines that a Lua bot printed during its last decision.
    pub fn take_remarks(&self) -> Vec<String> {
        self.bot.take_remarks()
    }
}
