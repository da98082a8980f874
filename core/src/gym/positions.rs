//! Spaces and layouts over whole games and setups.

use super::{Layout, Spaces};
use crate::Result;
use crate::bots::supposed;
use crate::engine::{Move, NoEvents};
use crate::game::{Game, Setup};

impl Layout {
    /// The one for all of these setups. Each comes with what to call it in an error.
    pub fn of<'a>(setups: impl IntoIterator<Item = (&'a str, &'a Setup)>) -> Result<Self> {
        let described = |(name, Setup { rulebook, .. }): (&'a str, &'a Setup)| {
            (
                name,
                &*rulebook.ruleset,
                rulebook
                    .scripts
                    .iter()
                    .map(|script| script.checksum())
                    .collect(),
            )
        };
        Self::of_rulesets(&Vec::from_iter(setups.into_iter().map(described)))
    }
}

impl Spaces {
    /// What `seat` sees of a game under this ruleset, and its mask: all zero unless it is deciding.
    pub fn observe(&self, game: &Game, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        self.view((&*game.rulebook().vm()?, &game.run().state), seat)
    }

    /// The move that `action` stands for, and whether it had to give way to the first legal one.
    pub fn decode(&self, game: &Game, action: i64) -> Result<(Move, bool)> {
        self.read(game.position(), action, false)
    }

    /// The same for an action that must be legal.
    pub fn decode_legal(&self, game: &Game, action: i64) -> Result<Move> {
        self.read(game.position(), action, true)
            .map(|(play, _)| play)
    }

    /// For each legal move, a row of what its player sees after it, before any more dice or cards.
    /// What they cannot know, such as the sealed answers that their own would open, is first drawn
    /// afresh.
    pub fn successors(&self, game: &Game) -> Result<Vec<f32>> {
        let vm = game.rulebook().vm()?;
        let run = game.run();
        let size = self.observation_names.len();
        let seat = run.position().step().seat().unwrap_or_default();
        let moves = run.position().legal_moves(&self.ruleset);
        let before = supposed(&*vm, &run.state, run.bot_seed());
        let mut rows = vec![0.0; moves.len() * size];
        for (play, row) in moves.into_iter().zip(rows.chunks_mut(size)) {
            let mut after = before.clone();
            after.play(&*vm, play, &mut NoEvents)?;
            self.write((&*vm, &after), seat, row)?;
        }
        Ok(rows)
    }
}
