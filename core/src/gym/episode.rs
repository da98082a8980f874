//! An episode: with its decisions, it is all that it takes to play a lane's game again.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::catalogue::Catalogue;
use crate::Result;
use crate::internal::engine::Move;
use crate::internal::game::Game;
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::Lineup;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    /// The lane has not been reset yet.
    #[default]
    Unseeded,
    Playing,
    Over,
}

/// The names under which pickles store the fields are part of their format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Episode {
    pub phase: Phase,
    pub seed: u64,
    pub number: u64,
    /// Where its decisions begin in the lane's list.
    #[serde(skip)]
    pub first_decision: usize,
    #[serde(default)]
    pub steps: u64,
    /// A bit for each seat that has been given its final reward.
    #[serde(rename = "settled")]
    pub rewarded: u8,
    #[serde(rename = "seat")]
    pub lineup: Lineup,
    /// Each seat's share of worth at the last step, for the dense reward.
    pub shares: [f32; Seat::LIMIT],
    /// An index into the catalogue.
    #[serde(default, rename = "table")]
    pub setup: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl Episode {
    /// The episode as a [`Game`], after `decisions` and the throws that follow them.
    pub fn to_game(&self, catalogue: &Catalogue, decisions: &[Move]) -> Result<Game> {
        let mut game = self.first_position(catalogue)?;
        self.play_on(&mut game, catalogue, decisions)?;
        Ok(game)
    }

    /// The game with which the episode begins.
    pub fn first_position(&self, catalogue: &Catalogue) -> Result<Game> {
        let setup = &catalogue.setups[self.setup].setup;
        let agent_in = |seat| setup.players()[self.lineup.player_in(seat)].clone();
        let players = setup.rulebook.ruleset.seats().map(agent_in).collect();
        let mut game = match &self.origin {
            Some(Origin(game)) => game.with_players_unchecked(players),
            None => Game::new(
                setup.with_players_unchecked(players),
                self.seed,
                self.number,
            )?,
        };
        game.manual = false;
        Ok(game)
    }

    /// Plays `decisions` in a game of this episode, with the throws before and after each.
    pub fn play_on(
        &self,
        game: &mut Game,
        catalogue: &Catalogue,
        decisions: &[Move],
    ) -> Result<()> {
        let prepared = &catalogue.setups[self.setup];
        let mut decisions = decisions.iter().copied();
        while !prepared.learners_are_out(self.lineup, game.position()) {
            let Some(play) = game.next_draw().or_else(|| decisions.next()) else {
                break;
            };
            game.play(play)?;
        }
        Ok(())
    }
}

/// The game from which an episode began, if it did not begin anew. It is stored as a saved game.
#[derive(Clone)]
pub(super) struct Origin(pub Arc<Game>);

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.to_text().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Origin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let game = Game::from_text(&text, "pickle").map_err(serde::de::Error::custom)?;
        Ok(Self(Arc::new(game)))
    }
}
