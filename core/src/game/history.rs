//! What has happened in a game, kept so that a copy, an undo and an autosave cost the same in any
//! round.

use std::sync::Arc;

use rpds::VectorSync;

use crate::chance::Run;
use crate::engine::{Move, PackedStorage, RuleStorage};
use crate::lua::{Intervention, Rulebook};
use crate::nouns::Seat;

/// The most entries that an undo plays again.
const BETWEEN_CHECKPOINTS: usize = 16;

#[derive(Clone)]
pub(super) enum Entry {
    Move(Move),
    Lua(Arc<Intervention>),
    Rules(Arc<Rulebook>),
    TimeUp,
    /// Fresh dice, and fresh secrets for all but this seat.
    Reseed(u64, Option<Seat>),
}

/// The game after its first `len` entries.
pub(super) struct Checkpoint {
    pub len: usize,
    pub rulebook: Arc<Rulebook>,
    pub run: Run<PackedStorage>,
}

/// Copies share what they have in common.
#[derive(Clone, Default)]
pub(super) struct History {
    pub entries: VectorSync<Entry>,
    /// The lengths to which `undo` goes back.
    pub marks: VectorSync<usize>,
    checkpoints: VectorSync<Checkpoint>,
}

impl History {
    /// Keeps the game as it now stands, if it is time to or if it is wanted `anyway`.
    pub fn keep(&mut self, run: &Run<RuleStorage>, rulebook: &Arc<Rulebook>, anyway: bool) {
        let len = self.entries.len();
        let gap = if anyway { 1 } else { BETWEEN_CHECKPOINTS };
        if self
            .checkpoints
            .last()
            .is_none_or(|last| len >= last.len + gap)
        {
            let run = run.map(|storage| storage.pack(&rulebook.ruleset));
            self.checkpoints.push_back_mut(Checkpoint {
                len,
                rulebook: rulebook.clone(),
                run,
            });
        }
    }

    /// The last checkpoint within the first `len` entries. There is always one at the start.
    pub fn checkpoint(&self, len: usize) -> &Checkpoint {
        self.checkpoints
            .iter()
            .rfind(|checkpoint| checkpoint.len <= len)
            .unwrap_or(&self.checkpoints[0])
    }

    /// The first `len` entries alone.
    pub fn cut(&self, len: usize) -> Self {
        let mut cut = self.clone();
        while cut.entries.len() > len && cut.entries.drop_last_mut() {}
        while cut.checkpoints.last().is_some_and(|last| last.len > len)
            && cut.checkpoints.drop_last_mut()
        {}
        cut
    }
}

/// How many items two copies of one list still begin with in common. It looks only at those that
/// differ.
pub(super) fn in_common<T>(a: &VectorSync<T>, b: &VectorSync<T>) -> usize {
    (0..a.len().min(b.len()))
        .rfind(|&at| std::ptr::eq(&a[at], &b[at]))
        .map_or(0, |last| last + 1)
}
