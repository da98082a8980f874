//! What has happened in a game.
//!
//! The lists are persistent vectors, and there are checkpoints of the state. So a copy, an undo and
//! an autosave cost the same in any round.

use std::sync::Arc;

use rpds::VectorSync;

use crate::internal::chance::Run;
use crate::internal::engine::{Move, PackedStorage, RuleStorage};
use crate::internal::lua::Intervention;
use crate::internal::nouns::Seat;
use crate::internal::rulebook::Rulebook;

/// The entries between two checkpoints, which is the most that an undo must replay.
const CHECKPOINT_INTERVAL: usize = 16;

#[derive(Clone)]
pub(super) enum HistoryEntry {
    Move(Move),
    Lua(Arc<Intervention>),
    Rules(Arc<Rulebook>),
    TimeUp,
    /// Fresh dice. With a viewer, the other players get fresh secrets too.
    Reseed {
        seed: u64,
        viewer: Option<Seat>,
    },
}

/// The game after its first `len` entries.
pub(super) struct Checkpoint {
    pub len: usize,
    pub rulebook: Arc<Rulebook>,
    pub run: Run<PackedStorage>,
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub entries: VectorSync<HistoryEntry>,
    /// The lengths to which `undo` goes back, from the earliest.
    pub undo_marks: VectorSync<usize>,
    checkpoints: VectorSync<Checkpoint>,
}

impl History {
    /// Adds an entry. `run` and `rulebook` are the game after it.
    pub fn push(&mut self, entry: HistoryEntry, run: &Run<RuleStorage>, rulebook: &Arc<Rulebook>) {
        self.entries.push_back_mut(entry);
        let last_len = self.checkpoints.last().map_or(0, |last| last.len);
        if self.entries.len() >= last_len + CHECKPOINT_INTERVAL {
            self.add_checkpoint(run, rulebook);
        }
    }

    /// Keeps the game as it stands after all the entries, unless that is kept already.
    pub fn add_checkpoint(&mut self, run: &Run<RuleStorage>, rulebook: &Arc<Rulebook>) {
        let len = self.entries.len();
        if self.checkpoints.last().is_none_or(|last| last.len < len) {
            let run = run.map(|storage| storage.pack(&rulebook.ruleset));
            self.checkpoints.push_back_mut(Checkpoint {
                len,
                rulebook: rulebook.clone(),
                run,
            });
        }
    }

    /// The last checkpoint within the first `len` entries. There is always one at the start.
    pub fn checkpoint_before(&self, len: usize) -> &Checkpoint {
        let found = self
            .checkpoints
            .iter()
            .rfind(|checkpoint| checkpoint.len <= len);
        found.unwrap_or(&self.checkpoints[0])
    }

    /// A copy with only the first `len` entries.
    pub fn truncated(&self, len: usize) -> Self {
        let mut copy = self.clone();
        while copy.entries.len() > len {
            copy.entries.drop_last_mut();
        }
        while copy.checkpoints.last().is_some_and(|last| last.len > len) {
            copy.checkpoints.drop_last_mut();
        }
        copy
    }
}

/// The length of the prefix that two copies of one list still share. It compares addresses from the
/// end, so it looks only at the items that differ.
pub(super) fn shared_prefix_len<T>(a: &VectorSync<T>, b: &VectorSync<T>) -> usize {
    let last_shared = (0..a.len().min(b.len())).rfind(|&index| std::ptr::eq(&a[index], &b[index]));
    last_shared.map_or(0, |index| index + 1)
}
