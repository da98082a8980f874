//! A lane made again from its episode and its decisions: after a failure, from a pickle, or as a
//! `Game`.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::episode::{Episode, Origin, Phase};
use super::lane::{Lane, Work};
use super::tables::{Dealer, Dealers, Tables};
use crate::engine::{Move, NoEvents};
use crate::game::Game;
use crate::lua::FromLuaRules;
use crate::{Error, Result};

/// A lane in a pickle, with the last game that ended in it.
#[derive(Deserialize)]
struct Stored(
    Episode,
    Vec<Json>,
    #[serde(default)] Option<(Episode, Vec<Json>)>,
);

fn stored(tables: &Tables, episode: &Episode, decisions: &[Move]) -> Vec<Json> {
    vec![
        json!(episode),
        decisions
            .iter()
            .map(|&play| tables.all[episode.table].spaces.store(play))
            .collect(),
    ]
}

fn restored(
    tables: &Tables,
    (episode, actions): (Episode, Vec<Json>),
) -> Result<(Episode, Vec<Move>)> {
    let spaces = &tables.all[tables.check(episode.table)?].spaces;
    spaces.ruleset.seat(episode.seat)?;
    episode
        .origin
        .as_ref()
        .map(|Origin(game)| tables.of_game(game, Some(episode.table)))
        .transpose()?;
    Ok((
        episode,
        actions
            .iter()
            .map(|action| spaces.restore(action))
            .collect::<Result<_>>()?,
    ))
}

/// An only learner's game stops at their bankruptcy.
fn game_of(tables: &Tables, episode: &Episode, decisions: &[Move]) -> Result<Game> {
    let shared = &tables.all[episode.table];
    let setup = &shared.setup;
    let ruleset = &shared.spaces.ruleset;
    let players = ruleset
        .seats()
        .map(|seat| setup.players()[episode.player_in(seat)].clone())
        .collect();
    let mut game = match &episode.origin {
        Some(Origin(game)) => game.with_seats(players),
        None => Game::new(setup.shuffled(players), episode.seed, episode.number)?,
    };
    game.manual = false;
    let solo = shared.solo(episode.seat);
    let mut decisions = decisions.iter().copied();
    while solo.is_none_or(|seat| game.position().is_in(seat))
        && let Some(play) = game.chance().or_else(|| decisions.next())
    {
        game.play(play)?;
    }
    Ok(game)
}

impl<H: FromLuaRules> Lane<H> {
    pub fn rebuild(&mut self, dealers: &Dealers<H>) -> Result<()> {
        self.retell(dealers, |_, _, _| Ok(()))
    }

    /// Plays the episode again. `visit` is shown the lane before each decision, with the move that
    /// was made.
    pub fn retell(
        &mut self,
        dealers: &Dealers<H>,
        mut visit: impl FnMut(&Self, &Dealer<H>, Move) -> Result<()>,
    ) -> Result<()> {
        self.work = Work::None;
        if self.episode.phase == Phase::Unseeded {
            return Ok(());
        }
        let dealer @ Dealer { house, .. } = dealers.at(self.episode.table)?;
        self.lay_table(house)?;
        for index in self.episode.first..self.decisions.len() {
            let play = self.decisions[index];
            if self.roll_on(dealer)?.is_none()
                || !self.run.position().is_legal(house.ruleset(), play)
            {
                return Err(self
                    .run
                    .position()
                    .refuse(house.ruleset(), &house.ruleset().spell(play)));
            }
            visit(self, dealer, play)?;
            self.run.decide(house, play, &mut NoEvents)?;
        }
        self.roll_on(dealer).map(drop)
    }

    pub fn game(&self, tables: &Tables) -> Result<Game> {
        game_of(tables, &self.episode, &self.decisions[self.episode.first..])
    }

    fn last_finished(&self) -> Option<&(Episode, Vec<Move>)> {
        self.episode
            .finished_at
            .map(|place| &self.finished[usize::from(place)])
    }

    pub fn finished_game(&self, tables: &Tables) -> Result<Option<Game>> {
        self.last_finished()
            .map(|(episode, decisions)| game_of(tables, episode, decisions))
            .transpose()
    }

    pub fn store(&self, tables: &Tables) -> Json {
        let finished = self
            .last_finished()
            .map(|(episode, decisions)| stored(tables, episode, decisions).into());
        stored(tables, &self.episode, &self.decisions[self.episode.first..])
            .into_iter()
            .chain(finished)
            .collect()
    }

    pub fn restore(dealers: &Dealers<H>, json: &Json) -> Result<Self> {
        let Stored(episode, actions, finished) = Stored::deserialize(json)
            .map_err(|error| Error::usage(format!("not lanes: {error}")))?;
        let (episode, decisions) = restored(&dealers.tables, (episode, actions))?;
        let mut lane = Self {
            episode,
            decisions,
            ..Self::new(&dealers.tables.spaces().ruleset)
        };
        if let Some(finished) = finished {
            lane.finished[0] = restored(&dealers.tables, finished)?;
            lane.episode.finished_at = Some(0);
        }
        lane.rebuild(dealers).map(|()| lane)
    }
}
