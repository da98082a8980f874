//! Chances of winning in a game, by rollouts or by an expert. Hints and reviews are made of them.

use std::slice;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Game;
use crate::internal::agent::{Agent, Lookup, find_expert};
use crate::internal::engine::Move;
use crate::internal::eval::{Budget, Query, Rollout, sample};
use crate::internal::expert::{Assessment, Expert, ExpertBot};
use crate::internal::lua::Vm;
use crate::internal::nouns::{Id, Seat};
use crate::{Error, Result};

/// How a move did in rollouts of whole games.
#[derive(Clone, Copy, Debug)]
pub struct Prospect {
    pub play: Move,
    /// A shared win counts as a fraction.
    pub wins: f64,
    pub games: u32,
}

impl Game {
    /// Rolls out up to `games` games after each legal move, for at most about `patience`.
    pub fn prospects(&self, games: u32, patience: Duration) -> Result<Vec<Prospect>> {
        let vm = self.rulebook.vm()?;
        let position = self.position();
        let mover = position.step().decider().unwrap_or_default();
        let moves: Vec<Move> = position.legal_decisions().collect();
        let query = |&play| Query::for_decision(position, play, self.run.bot_seed());
        let queries: Vec<Query> = moves.iter().map(query).collect();

        let budget = Budget {
            samples: games,
            deadline: Some(Instant::now() + patience),
        };
        let totals = sample(
            &mut Rollout::for_mover(&*vm),
            &self.run.state,
            &queries,
            budget,
        )?;
        let prospect = |(play, sums): (Move, &[f64; _])| Prospect {
            play,
            wins: sums[mover.index()],
            games: totals.samples,
        };
        Ok(moves.into_iter().zip(&totals.sums).map(prospect).collect())
    }

    /// Rolls out up to `games` games from this position, as far as `viewer` knows it. Returns each
    /// seat's wins, and the number of games.
    pub fn outlook(
        &self,
        viewer: Option<Seat>,
        games: u32,
        patience: Duration,
    ) -> Result<(Vec<f64>, u32)> {
        let vm = self.rulebook.vm()?;
        let budget = Budget {
            samples: games.max(1),
            deadline: Some(Instant::now() + patience),
        };
        let queries = [Query::for_viewer(viewer)];
        let totals = sample(
            &mut Rollout::for_table(&*vm),
            &self.run.state,
            &queries,
            budget,
        )?;
        Ok((
            totals.sums[0][..self.ruleset().players].to_vec(),
            totals.samples,
        ))
    }
}

/// An expert that values the positions of a game, for as long as the game's rules stay the same.
pub struct Analyst {
    bot: ExpertBot,
    /// Set if the expert was trained with other settings.
    pub warning: Option<Error>,
}

impl Analyst {
    /// With the expert that `agent` is. For `expert`, this may first train.
    pub fn new(game: &Game, agent: &Agent) -> Result<Self> {
        agent.require_expert()?;
        let warning = agent.check_fit(&game.rulebook)?;
        let expert = find_expert(slice::from_ref(agent), &game.rulebook, Lookup::Trained)?;
        Ok(Self {
            warning,
            ..Self::with_expert(game, expert)
        })
    }

    /// With an expert that sits at the table, if one does.
    pub fn seated(game: &Game) -> Option<Self> {
        Self::find(game, Lookup::Loaded).ok()
    }

    /// With an expert that sits at the table, or else one that `lookup` finds.
    pub(crate) fn find(game: &Game, lookup: Lookup) -> Result<Self> {
        let expert = find_expert(game.setup().players(), &game.rulebook, lookup)?;
        Ok(Self::with_expert(game, expert))
    }

    fn with_expert(game: &Game, expert: Arc<Expert>) -> Self {
        Self {
            bot: ExpertBot::new(expert, game.ruleset()),
            warning: None,
        }
    }

    pub(super) fn bot(&self) -> &ExpertBot {
        &self.bot
    }

    pub(super) fn into_bot(self) -> ExpertBot {
        self.bot
    }

    /// How the expert did at the end of its training.
    pub fn verdict(&self) -> Option<&Assessment> {
        self.bot.expert().assessment()
    }

    /// Each seat's chance of winning, as far as `viewer` can tell. `None` is the whole table.
    pub fn chances(&self, game: &Game, viewer: Option<Seat>) -> Result<Vec<f64>> {
        self.evaluate(game, Query::for_viewer(viewer))
    }

    /// Each legal move of the pending decision, with the chance that it gives its player.
    pub fn moves(&self, game: &Game) -> Result<Vec<(Move, f64)>> {
        let with_chance = |play| Ok((play, self.chance_after(game, play)?));
        game.position().legal_decisions().map(with_chance).collect()
    }

    /// The chance that `play` gives the player who must decide, as far as they can tell.
    fn chance_after(&self, game: &Game, play: Move) -> Result<f64> {
        let mover = game.position().step().decider().unwrap_or_default();
        let chances = self.evaluate(game, Query::for_decision(game.position(), play, 0))?;
        Ok(chances[mover.index()])
    }

    fn evaluate(&self, game: &Game, query: Query) -> Result<Vec<f64>> {
        chances_by(&self.bot, &*game.rulebook.vm()?, game, query)
    }
}

/// Each seat's chance as `bot` answers `query`.
pub(super) fn chances_by(
    bot: &ExpertBot,
    house: &Vm,
    game: &Game,
    query: Query,
) -> Result<Vec<f64>> {
    let chances = bot.chances(house, &game.run, query)?;
    Ok(chances[..game.ruleset().players].to_vec())
}
