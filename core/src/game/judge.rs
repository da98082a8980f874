//! An expert's view of a game.

use std::sync::Arc;

use super::{Game, Player};
use crate::bots::{Expert, Playing};
use crate::engine::Move;
use crate::nouns::{Id, Seat};
use crate::training::Cache;
use crate::{Error, Result};

/// Where chance or a secret has to be drawn, so many more looks even it out.
const LOOKS: u64 = 8;

/// An expert that fits the rules of a game as it stands.
pub struct Judge<'a> {
    game: &'a Game,
    expert: Playing,
    /// That it was trained with other settings, if it was.
    pub warning: Option<Error>,
}

impl<'a> Judge<'a> {
    /// For `expert`, this may take a training.
    pub fn new(game: &'a Game, player: &Player) -> Result<Self> {
        let wrong = || Error::usage(format!("an expert is needed here, and `{}` is not one", player.name()));
        let (expert, warning) = player.expert_for(&game.rulebook)?.ok_or_else(wrong)?;
        Ok(Self { warning, ..Self::of(game, expert) })
    }

    fn of(game: &'a Game, expert: Arc<Expert>) -> Self {
        Self { game, expert: Playing::new(expert, game.ruleset()), warning: None }
    }

    /// An expert that sits at the table.
    pub fn seated(game: &'a Game) -> Option<Self> {
        let mut experts = game.setup().players().iter().filter_map(|player| player.known_expert(&game.rulebook));
        experts.find(|expert| game.rulebook.admit(expert, "").is_ok()).map(|expert| Self::of(game, expert.clone()))
    }

    /// That, or else one that is in the cache. Nothing is trained.
    pub fn at_hand(game: &'a Game) -> Option<Self> {
        Self::seated(game).or_else(|| Some(Self::of(game, Arc::new(Cache::open(&game.rulebook).ok()?.find_trained()?))))
    }

    /// Each seat's chance of winning, as far as `viewer` can tell, or with none the whole table.
    pub fn chances(&self, viewer: Option<Seat>) -> Result<Vec<f64>> {
        self.after(viewer, None)
    }

    /// Each legal move's chance of winning for whoever decides, as far as they can tell.
    pub fn moves(&self) -> Result<Vec<(Move, f64)>> {
        let (position, mut all) = (self.game.position(), Vec::new());
        let me = position.step().decider().unwrap_or_default();
        for play in position.legal_decisions() {
            all.push((play, self.after(Some(me), Some(play))?[me.index()]));
        }
        Ok(all)
    }

    fn after(&self, viewer: Option<Seat>, first: Option<Move>) -> Result<Vec<f64>> {
        let (vm, run) = (self.game.rulebook.vm()?, &self.game.run);
        let (mut look, mut sum) = (self.expert.look(&*vm), vec![0.0; self.game.ruleset().players]);
        for seed in 0..LOOKS {
            let (chances, _) = look.weigh(&run.state, viewer, first, seed)?;
            sum.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += f64::from(chance) / LOOKS as f64);
        }
        Ok(sum)
    }
}
