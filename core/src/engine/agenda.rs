//! Work that a move leaves behind, and where a state keeps it.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use super::cards::EachDebts;
use super::landing::Landing;
use super::{Call, Debt, Effect};
use crate::nouns::{CardId, DeckId, ObjectId, RuleId, Seat, Set, Square};

pub(crate) const MAX_WAITING: usize = 128;
pub(super) const MAX_SLOTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Task {
    RollOff,
    BeginRound,
    NextTurn,
    NextInOrder,
    AwaitThrow(Seat),
    MovePawns {
        seat: Seat,
        big: u8,
        small: u8,
    },
    Prize(Seat),
    Cross {
        landing: Landing,
        next: Square,
        left: u16,
    },
    Act(Landing),
    OfferObject(Seat, ObjectId),
    OfferLevel(Seat, ObjectId),
    Draw(Seat, DeckId),
    Obey {
        seat: Seat,
        card: CardId,
        held: u8,
    },
    WithEach(EachDebts),
    Raise(Debt),
    SellAll(Debt),
    Leave(Debt),
    /// Calls `rules` in turn. With a `gate`, a `false` from one cancels the task beneath this.
    React {
        call: Call,
        rules: Set<RuleId>,
        gate: bool,
    },
    Effect(Option<RuleId>, Effect),
    Nothing,
}

/// A stack of tasks; `S` is an array of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Agenda<S> {
    len: usize,
    tasks: S,
}

impl<S: AsMut<[Task]> + AsRef<[Task]>> Agenda<S> {
    #[inline(always)]
    pub(super) fn push(&mut self, task: Task) {
        self.tasks.as_mut()[self.len] = task;
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Task> {
        self.len = self.len.checked_sub(1)?;
        Some(self.tasks.as_ref()[self.len])
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// From the last to be done to the next.
    pub(super) fn tasks(&mut self) -> &mut [Task] {
        &mut self.tasks.as_mut()[..self.len]
    }
}

impl<const N: usize> Default for Agenda<[Task; N]> {
    fn default() -> Self {
        Self { len: 0, tasks: [Task::Nothing; N] }
    }
}

impl<const N: usize> PartialEq for Agenda<[Task; N]> {
    fn eq(&self, other: &Self) -> bool {
        self.tasks[..self.len] == other.tasks[..other.len]
    }
}

impl<const N: usize> Eq for Agenda<[Task; N]> {}

impl<const N: usize> Hash for Agenda<[Task; N]> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.tasks[..self.len].hash(hasher);
    }
}

/// The part of a state whose size depends on whether there are house rules.
pub(crate) trait Memory: Copy + Debug + Default + Eq + Hash + Send + Sync + 'static {
    type Tasks: AsMut<[Task]> + AsRef<[Task]>;

    fn agenda(&mut self) -> &mut Agenda<Self::Tasks>;
    fn vars(&self) -> &[i64];
    fn vars_mut(&mut self) -> &mut [i64];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Room<const TASKS: usize, const SLOTS: usize> {
    agenda: Agenda<[Task; TASKS]>,
    vars: [i64; SLOTS],
}

/// The plain game leaves at most a late prize, the rest of an "each" card and a debt.
pub(crate) type Snug = Room<3, 0>;

/// The margin is for the engine's own tasks, which house rules' limits do not count on.
pub(crate) type Roomy = Room<{ MAX_WAITING + 16 }, MAX_SLOTS>;

impl<const TASKS: usize, const SLOTS: usize> Default for Room<TASKS, SLOTS> {
    fn default() -> Self {
        Self { agenda: Agenda::default(), vars: [0; SLOTS] }
    }
}

impl<const TASKS: usize, const SLOTS: usize> Memory for Room<TASKS, SLOTS> {
    type Tasks = [Task; TASKS];

    #[inline(always)]
    fn agenda(&mut self) -> &mut Agenda<Self::Tasks> {
        &mut self.agenda
    }

    fn vars(&self) -> &[i64] {
        &self.vars
    }

    fn vars_mut(&mut self) -> &mut [i64] {
        &mut self.vars
    }
}
