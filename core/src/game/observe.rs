//! A game as a policy sees it.

use super::{Game, Setup};
use crate::Result;
use crate::internal::chance::determinize_for_mover;
use crate::internal::engine::Step;
use crate::internal::spaces::{Layout, LayoutSource, Spaces};

/// The layout that fits all of `setups`. Each comes with a name for it in errors.
pub fn common_layout<'a>(setups: impl IntoIterator<Item = (&'a str, &'a Setup)>) -> Result<Layout> {
    let source = |(name, setup): (&'a str, &'a Setup)| LayoutSource {
        name,
        ruleset: &setup.rulebook.ruleset,
        checksums: setup
            .rulebook
            .scripts
            .iter()
            .map(|script| script.checksum())
            .collect(),
    };
    let sources: Vec<LayoutSource> = setups.into_iter().map(source).collect();
    Layout::of_rulesets(&sources)
}

impl Game {
    /// The observation of `seat`, and its mask. The mask is all zero unless the seat must decide.
    pub fn observation(&self, spaces: &Spaces, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        spaces.observation(&*self.rulebook.vm()?, &self.run.state, seat)
    }

    /// For each legal move, the observation of its player right after it (the afterstate). What the
    /// player cannot know, such as the sealed answers that their own would open, is redrawn first.
    pub fn afterstates(&self, spaces: &Spaces) -> Result<Vec<f32>> {
        let vm = self.rulebook.vm()?;
        let moves = self.position().legal_moves(&spaces.ruleset);
        // The cards that can be drawn are those of the real pile, and a draw opens nothing.
        let before = match self.position().step() {
            Step::HandCard(..) => self.run.state.clone(),
            _ => determinize_for_mover(&*vm, &self.run.state, self.run.bot_seed()),
        };

        let mut rows = vec![0.0; moves.len() * spaces.observation_names.len()];
        spaces.write_afterstates(&*vm, &before, moves, &mut rows)?;
        Ok(rows)
    }
}
