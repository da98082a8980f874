//! What has happened in a game.
//!
//! The lists are persistent vectors, and there are checkpoints of the state. So a copy, an undo, an
//! autosave and a description cost the same in any round.

use std::sync::Arc;

use rpds::{ListSync, VectorSync};

use crate::internal::chance::Run;
use crate::internal::engine::{Event, Listener, Move, RuleStorage, Text};
use crate::internal::lua::Intervention;
use crate::internal::nouns::{Id, RuleId, Seat};
use crate::internal::rulebook::Rulebook;

/// The entries between two checkpoints, which is the most that an undo must replay.
const CHECKPOINT_INTERVAL: usize = 16;

#[derive(Clone)]
pub(super) enum HistoryEntry {
    Move(Move),
    /// A decision that a bot made in place of the seat's own player.
    StandIn(Move),
    Lua(Arc<Intervention>),
    Rules(Arc<Rulebook>),
    TimeUp,
    /// Fresh dice. With a viewer, the other players get fresh secrets too.
    Reseed {
        seed: u64,
        viewer: Option<Seat>,
    },
}

impl HistoryEntry {
    pub fn as_move(&self) -> Option<Move> {
        match *self {
            Self::Move(play) | Self::StandIn(play) => Some(play),
            _ => None,
        }
    }
}

/// A listener that keeps what the house rules say to one player alone.
#[derive(Default)]
pub(super) struct PrivateSpeech(Vec<(Seat, Text)>);

impl Listener for PrivateSpeech {
    fn hears_speech(&self) -> bool {
        true
    }

    fn on_event(&mut self, _: Event) {}

    fn on_speech(&mut self, _: Option<RuleId>, to: Option<Seat>, text: &Text) {
        self.0.extend(to.map(|seat| (seat, text.clone())));
    }
}

/// The game after its first `len` entries.
pub(super) struct Checkpoint {
    pub len: usize,
    pub rulebook: Arc<Rulebook>,
    pub run: Run<RuleStorage>,
}

#[derive(Clone, Default)]
pub(super) struct History {
    pub entries: VectorSync<HistoryEntry>,
    /// The lengths to which `undo` goes back, from the earliest.
    pub undo_marks: VectorSync<usize>,
    checkpoints: VectorSync<Checkpoint>,
    /// By seat, from the latest: what was said to it alone, with the history's length then.
    private_speech: [ListSync<(usize, Text)>; Seat::LIMIT],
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

    /// Keeps what was said in private as the last entry was played.
    pub fn add_speech(&mut self, PrivateSpeech(lines): PrivateSpeech) {
        for (seat, text) in lines {
            self.private_speech[seat.index()].push_front_mut((self.entries.len(), text));
        }
    }

    /// From the latest.
    pub fn said_in_private(&self, seat: Seat) -> impl Iterator<Item = &Text> {
        self.private_speech[seat.index()]
            .iter()
            .map(|(_, text)| text)
    }

    /// Keeps the game as it stands after all the entries, unless that is kept already.
    pub fn add_checkpoint(&mut self, run: &Run<RuleStorage>, rulebook: &Arc<Rulebook>) {
        let len = self.entries.len();
        if self.checkpoints.last().is_none_or(|last| last.len < len) {
            self.checkpoints.push_back_mut(Checkpoint {
                len,
                rulebook: rulebook.clone(),
                run: run.clone(),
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

    /// Whether this is a copy of `earlier` to which entries may have been added, and nothing else.
    pub fn continues(&self, earlier: &Self) -> bool {
        let is_same_game = std::ptr::eq(&self.checkpoints[0], &earlier.checkpoints[0]);
        is_same_game && shared_prefix_len(&self.entries, &earlier.entries) == earlier.entries.len()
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
        for lines in &mut copy.private_speech {
            while lines.first().is_some_and(|&(said_at, _)| said_at > len) {
                lines.drop_first_mut();
            }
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
