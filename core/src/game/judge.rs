//! An expert's view of a game.

use std::sync::Arc;

use super::{Game, Player};
use crate::bots::{Expert, Playing};
use crate::engine::Move;
use crate::nouns::{Id, Seat};
use crate::training::Cache;
use crate::{Error, Result};

/// Where chance or a secret has to be drawn, so many looks even it out.
const LOOKS: u64 = 8;

/// An expert that fits a game's rules. It is for that game only as long as they stay.
pub struct Judge {
    expert: Playing,
    /// How many it has learnt from.
    pub(super) games: u64,
    /// That it was trained with other settings, if it was.
    pub warning: Option<Error>,
}

impl Judge {
    /// For `expert`, this may take a training.
    pub fn new(game: &Game, player: &Player) -> Result<Self> {
        let (expert, warning) = player
            .expert_for(&game.rulebook)?
            .ok_or_else(|| player.is_no_expert())?;
        Ok(Self {
            warning,
            ..Self::of(game, expert)
        })
    }

    fn of(game: &Game, expert: Arc<Expert>) -> Self {
        Self {
            games: expert.games(),
            expert: Playing::new(expert, game.ruleset()),
            warning: None,
        }
    }

    /// An expert that sits at the table.
    pub fn seated(game: &Game) -> Option<Self> {
        let mut experts = game
            .setup()
            .players()
            .iter()
            .filter_map(|player| player.known_expert(&game.rulebook));
        experts
            .find(|expert| game.rulebook.admit(expert, "").is_ok())
            .map(|expert| Self::of(game, expert.clone()))
    }

    /// That, or else one that is in the cache. Nothing is trained.
    pub fn at_hand(game: &Game) -> Option<Self> {
        Self::seated(game).or_else(|| {
            Some(Self::of(
                game,
                Arc::new(Cache::open(&game.rulebook).ok()?.find_trained()?),
            ))
        })
    }

    /// Each seat's chance of winning, as far as `viewer` can tell, or with none the whole table.
    pub fn chances(&self, game: &Game, viewer: Option<Seat>) -> Result<Vec<f64>> {
        self.after(game, viewer, None)
    }

    /// Each legal move's chance of winning for whoever decides, as far as they can tell.
    pub fn moves(&self, game: &Game) -> Result<Vec<(Move, f64)>> {
        game.position()
            .legal_decisions()
            .map(|play| Ok((play, self.worth_of(game, play)?)))
            .collect()
    }

    /// That of any one move.
    pub(super) fn worth_of(&self, game: &Game, play: Move) -> Result<f64> {
        let me = game.position().step().decider().unwrap_or_default();
        Ok(self.after(game, Some(me), Some(play))?[me.index()])
    }

    pub(super) fn after(
        &self,
        game: &Game,
        viewer: Option<Seat>,
        first: Option<Move>,
    ) -> Result<Vec<f64>> {
        let vm = game.rulebook.vm()?;
        let mut look = self.expert.look(&*vm);
        let mut sum = vec![0.0; game.ruleset().players];
        let mut looks = 0;
        while looks == 0 || looks < LOOKS && look.has_drawn {
            let (chances, _) = look.weigh(&game.run.state, viewer, first, looks)?;
            sum.iter_mut()
                .zip(chances)
                .for_each(|(sum, chance)| *sum += f64::from(chance));
            looks += 1;
        }
        Ok(sum.into_iter().map(|sum| sum / looks as f64).collect())
    }
}
