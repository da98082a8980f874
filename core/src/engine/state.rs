//! All that there is to a game at one moment.

use arrayvec::ArrayVec;

use super::agenda::{MAX_AGENDA, Task};
use super::ruleset::MAX_SLOTS;
use super::{Position, Ruleset};

/// Plain data: no heap and no random generator, so look-ahead, undo and lanes just clone it.
///
/// A method that fails leaves it half changed. Whoever means to go on keeps a copy.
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
    /// The table laid (S1), before anything has happened.
    pub fn blank(ruleset: &Ruleset) -> Self {
        let mut state = Self {
            position: Position::new(ruleset),
            storage: S::default(),
        };
        state.clear(ruleset);
        state
    }

    /// Lays the table again in place, since a state with room for house rules is too large to move
    /// for each game.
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

    /// A clone in place, of only what the rules use.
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
    /// From now on nobody is offered actions, which saves look-ahead from finding those that it
    /// would not try.
    fn forgo_actions(&mut self);
    fn offers_actions(&self) -> bool;
    /// What a game holds, if there is room for it here.
    fn of_game(storage: &RuleStorage) -> Option<Self>;
}

/// Of the house rules' limits: effects since the last move, and moves added to this round.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spent {
    pub effects: u16,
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
pub(crate) struct PackedStorage(Box<[Task]>, Box<[i64]>, Spent);

impl RuleStorage {
    pub fn pack(&self, ruleset: &Ruleset) -> PackedStorage {
        PackedStorage(
            self.agenda[..].into(),
            self.vars[..ruleset.slots()].into(),
            self.spent,
        )
    }

    pub fn unpack(PackedStorage(agenda, vars, spent): &PackedStorage) -> Self {
        let vars = std::array::from_fn(|slot| vars.get(slot).copied().unwrap_or(0));
        Self {
            agenda: agenda.iter().copied().collect(),
            vars,
            spent: *spent,
            offers_actions: true,
        }
    }

    /// What waits to be done, as text.
    pub fn waiting(&self) -> String {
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

    fn of_game(
        RuleStorage {
            agenda,
            vars,
            spent,
            ..
        }: &RuleStorage,
    ) -> Option<Self> {
        // Lua at the prompt can leave more on the agenda than the plain game ever does.
        let is_plain =
            agenda.len() < TASKS && !agenda.iter().any(|task| matches!(task, Task::Apply(..)));
        let vars = std::array::from_fn(|slot| vars[slot]);
        (SLOTS > 0 || is_plain).then(|| Self {
            agenda: agenda.iter().copied().collect(),
            vars,
            spent: *spent,
            offers_actions: true,
        })
    }
}
