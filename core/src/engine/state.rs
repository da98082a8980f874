//! All that there is to a game at one moment.

use arrayvec::ArrayVec;

use super::agenda::{MAX_AGENDA, Task};
use super::ruleset::MAX_SLOTS;
use super::{Position, Ruleset};

/// Plain data: no heap and no random generator, so look-ahead, undo and lanes just clone it.
/// A method that fails leaves it half changed. A caller that wants to go on must keep a copy.
#[derive(Clone, Debug)]
pub(crate) struct State<S> {
    pub position: Position,
    pub storage: S,
}

/// All that a hook or a bot may read.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'a> {
    pub position: &'a Position,
    pub vars: &'a [i64],
}

impl<S: Storage> State<S> {
    /// The starting position (S1), before anything has happened.
    pub fn blank(ruleset: &Ruleset) -> Self {
        let mut state = Self {
            position: Position::new(ruleset),
            storage: S::default(),
        };
        state.clear(ruleset);
        state
    }

    /// [`State::blank`] in place. A state with room for house rules is too large to move for each
    /// game.
    pub fn clear(&mut self, ruleset: &Ruleset) {
        self.position = Position::new(ruleset);
        *self.storage.spent() = Spent::default();
        while self.storage.pop().is_some() {}
        self.storage.vars_mut()[..ruleset.slots()].fill(0);
        for variable in &ruleset.variables {
            self.storage.vars_mut()[variable.slot..][..ruleset.holders(variable.scope)]
                .fill(variable.first);
        }
    }

    /// Becomes a clone of `other`. It copies only the variables that the rules use.
    pub fn copy_from(&mut self, other: &Self, ruleset: &Ruleset) {
        self.position = other.position;
        self.storage.copy_from(&other.storage, ruleset.slots());
    }

    pub fn view(&self) -> StateView<'_> {
        StateView {
            position: &self.position,
            vars: self.storage.vars(),
        }
    }
}

/// What is not on the table: the agenda, which is a stack of tasks, and what house rules remember
/// and have spent.
pub(crate) trait Storage: Clone + Default + Send + Sync + 'static {
    fn push(&mut self, task: Task);
    fn pop(&mut self) -> Option<Task>;
    /// From the last to be done to the next.
    fn agenda(&mut self) -> &mut [Task];
    fn vars(&self) -> &[i64];
    fn vars_mut(&mut self) -> &mut [i64];
    fn spent(&mut self) -> &mut Spent;
    fn copy_from(&mut self, other: &Self, slots: usize);
    /// Stops offering actions. A search that will not try them then saves the work of finding them.
    fn forgo_actions(&mut self);
    fn offers_actions(&self) -> bool;
    /// Converts the storage of a `Game`, if its contents fit.
    fn of_game(storage: &RuleStorage) -> Option<Self>;
}

/// How much of their limits the house rules have used.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    /// Effects since the last move.
    pub effects: u16,
    /// Moves that were added to this round.
    pub moves: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct InlineStorage<const TASKS: usize, const SLOTS: usize> {
    agenda: ArrayVec<Task, TASKS>,
    vars: [i64; SLOTS],
    spent: Spent,
    offers_actions: bool,
}

/// The plain game leaves at most a late prize, the rest of an "each" card and a debt.
pub(crate) type PlainStorage = InlineStorage<3, 0>;

/// The margin is for the engine's own tasks, which house rules' limits do not count on.
pub(crate) type RuleStorage = InlineStorage<{ MAX_AGENDA + 16 }, MAX_SLOTS>;

/// A [`RuleStorage`] in no more room than it uses.
pub(crate) struct PackedStorage {
    agenda: Box<[Task]>,
    vars: Box<[i64]>,
    spent: Spent,
}

impl RuleStorage {
    pub fn pack(&self, ruleset: &Ruleset) -> PackedStorage {
        PackedStorage {
            agenda: self.agenda[..].into(),
            vars: self.vars[..ruleset.slots()].into(),
            spent: self.spent,
        }
    }

    pub fn unpack(packed: &PackedStorage) -> Self {
        let PackedStorage {
            agenda,
            vars,
            spent,
        } = packed;
        let vars = std::array::from_fn(|slot| vars.get(slot).copied().unwrap_or(0));
        Self {
            agenda: agenda.iter().copied().collect(),
            vars,
            spent: *spent,
            offers_actions: true,
        }
    }

    pub fn agenda_as_text(&self) -> String {
        format!("{:?}", self.agenda)
    }
}

impl<const TASKS: usize, const SLOTS: usize> Default for InlineStorage<TASKS, SLOTS> {
    fn default() -> Self {
        Self {
            agenda: ArrayVec::new(),
            vars: [0; SLOTS],
            spent: Spent::default(),
            offers_actions: true,
        }
    }
}

impl<const TASKS: usize, const SLOTS: usize> Storage for InlineStorage<TASKS, SLOTS> {
    fn push(&mut self, task: Task) {
        self.agenda.push(task);
    }

    fn pop(&mut self) -> Option<Task> {
        self.agenda.pop()
    }

    fn agenda(&mut self) -> &mut [Task] {
        &mut self.agenda
    }

    fn vars(&self) -> &[i64] {
        &self.vars
    }

    fn vars_mut(&mut self) -> &mut [i64] {
        &mut self.vars
    }

    fn spent(&mut self) -> &mut Spent {
        &mut self.spent
    }

    fn copy_from(&mut self, other: &Self, slots: usize) {
        self.agenda.clone_from(&other.agenda);
        self.vars[..slots].copy_from_slice(&other.vars[..slots]);
        self.spent = other.spent;
        self.offers_actions = other.offers_actions;
    }

    fn forgo_actions(&mut self) {
        self.offers_actions = false;
    }

    fn offers_actions(&self) -> bool {
        self.offers_actions
    }

    fn of_game(storage: &RuleStorage) -> Option<Self> {
        // Lua at the prompt can leave more on the agenda than the plain game ever does.
        let has_effects = storage
            .agenda
            .iter()
            .any(|task| matches!(task, Task::Apply(..)));
        let is_for_plain_game = SLOTS == 0;
        if is_for_plain_game && (has_effects || storage.agenda.len() >= TASKS) {
            return None;
        }
        Some(Self {
            agenda: storage.agenda.iter().copied().collect(),
            vars: std::array::from_fn(|slot| storage.vars[slot]),
            spent: storage.spent,
            offers_actions: true,
        })
    }
}
