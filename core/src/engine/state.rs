//! All that there is to a game at one moment.

use arrayvec::ArrayVec;

use super::agenda::Task;
use super::{Position, Ruleset};
use crate::internal::prefetch::prefetch;

/// Plain data with no random generator, so look-ahead, undo and lanes just clone it.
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

    /// [`State::blank`] in place, so that a batch allocates nothing for a game.
    pub fn clear(&mut self, ruleset: &Ruleset) {
        self.position = Position::new(ruleset);
        *self.storage.spent() = Spent::default();
        while self.storage.pop().is_some() {}
        self.storage.clear_vars(ruleset.slots());
        for variable in &ruleset.variables {
            self.storage.vars_mut()[variable.slot..][..ruleset.holders(variable.scope)]
                .fill(variable.first);
        }
        for deck in &ruleset.decks {
            deck.lay_out(self.storage.vars_mut(), Default::default());
        }
    }

    /// Becomes a clone of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.position = other.position;
        self.storage.copy_from(&other.storage);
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
    fn tasks(&self) -> &[Task];
    fn agenda(&mut self) -> &mut [Task];
    fn vars(&self) -> &[i64];
    fn vars_mut(&mut self) -> &mut [i64];
    /// Leaves `slots` variables, all 0.
    fn clear_vars(&mut self, slots: usize);
    fn spent(&mut self) -> &mut Spent;
    fn copy_from(&mut self, other: &Self);
    /// Stops offering actions. A search that will not try them then saves the work of finding them.
    fn forgo_actions(&mut self);
    fn offers_actions(&self) -> bool;
    /// Asks the processor for the parts that are on the heap.
    fn prefetch(&self) {}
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

/// The plain game leaves at most a late prize, the rest of an "each" card and a debt.
const MAX_PLAIN_TASKS: usize = 3;

/// The storage of the plain game, which needs no heap.
#[derive(Clone, Debug, Default)]
pub(crate) struct PlainStorage {
    agenda: ArrayVec<Task, MAX_PLAIN_TASKS>,
    spent: Spent,
}

impl Storage for PlainStorage {
    fn push(&mut self, task: Task) {
        self.agenda.push(task);
    }

    fn pop(&mut self) -> Option<Task> {
        self.agenda.pop()
    }

    fn tasks(&self) -> &[Task] {
        &self.agenda
    }

    fn agenda(&mut self) -> &mut [Task] {
        &mut self.agenda
    }

    fn vars(&self) -> &[i64] {
        &[]
    }

    fn vars_mut(&mut self) -> &mut [i64] {
        &mut []
    }

    fn clear_vars(&mut self, _: usize) {}

    fn spent(&mut self) -> &mut Spent {
        &mut self.spent
    }

    fn copy_from(&mut self, other: &Self) {
        self.agenda.clone_from(&other.agenda);
        self.spent = other.spent;
    }

    fn forgo_actions(&mut self) {}

    fn offers_actions(&self) -> bool {
        false
    }

    fn of_game(storage: &RuleStorage) -> Option<Self> {
        // Lua at the prompt can leave more on the agenda than the plain game ever does.
        let is_effect = |task: &Task| matches!(task, Task::Apply(..));
        if storage.agenda.iter().any(is_effect) || storage.agenda.len() >= MAX_PLAIN_TASKS {
            return None;
        }
        Some(Self {
            agenda: storage.agenda.iter().copied().collect(),
            spent: storage.spent,
        })
    }
}

/// The storage of a game with house rules. It takes only the room that they use. Room for the most
/// that any rules may use would be 22 KB, for each of the gym's lanes.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleStorage {
    agenda: Vec<Task>,
    vars: Vec<i64>,
    spent: Spent,
    forgoes_actions: bool,
}

impl Storage for RuleStorage {
    fn push(&mut self, task: Task) {
        self.agenda.push(task);
    }

    fn pop(&mut self) -> Option<Task> {
        self.agenda.pop()
    }

    fn tasks(&self) -> &[Task] {
        &self.agenda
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

    fn clear_vars(&mut self, slots: usize) {
        self.vars.clear();
        self.vars.resize(slots, 0);
    }

    fn spent(&mut self) -> &mut Spent {
        &mut self.spent
    }

    fn copy_from(&mut self, other: &Self) {
        self.agenda.clone_from(&other.agenda);
        self.vars.clone_from(&other.vars);
        self.spent = other.spent;
        self.forgoes_actions = other.forgoes_actions;
    }

    fn forgo_actions(&mut self) {
        self.forgoes_actions = true;
    }

    fn offers_actions(&self) -> bool {
        !self.forgoes_actions
    }

    #[inline(always)]
    fn prefetch(&self) {
        prefetch(&self.agenda);
        prefetch(&self.vars);
    }

    fn of_game(storage: &RuleStorage) -> Option<Self> {
        Some(storage.clone())
    }
}
