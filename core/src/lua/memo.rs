//! Memoization of the rules' functions, so that most calls need no Lua.
//!
//! A VM holds only code. So a function that is given the same arguments reads the same first fact.
//! If that fact has the same value, it reads the same second fact, and so on to the same answer.
//! Each call therefore has a decision tree, with a fact at each node and an answer at each leaf. A
//! node whose values seldom recur, such as a player's cash, is given up, and there Lua always runs.

use std::cell::RefCell;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::call::Call;
use super::runtime::{fact::Fact, host::CallContext};
use crate::internal::engine::{Effect, Text};
use crate::internal::nouns::Seat;

// When any of these limits is reached, the memo is cleared. The first two each just fill a hash
// table.
const MAX_CALLS: usize = (1 << 15) * 7 / 8;
const MAX_BRANCHES: usize = (1 << 17) * 7 / 8;
const MAX_SIDE_EFFECTS: usize = 1 << 15;
const MAX_TEXT: usize = 1 << 19;
/// The largest factor by which those limits grow on a thread that plays many rule sets by turns.
const MAX_WIDTH: usize = 16;
/// The most nodes that one call adds, so that a long path which never comes again costs little.
const GROWTH: usize = 16;
/// A node's debt rises by 1 for each miss through it, and falls by this for each hit. A node whose
/// debt passes [`MAX_DEBT`] is given up.
const CREDIT: u16 = 7;
const MAX_DEBT: u16 = 1024;

thread_local! {
    /// All of a thread's VMs share one memo, so that its limits bound the thread's memory.
    pub static MEMO: RefCell<Memo> = const { RefCell::new(Memo::new()) };
}

/// A VM's number, and a call of it.
pub type Key = (u64, Call);

/// What a function does beside answering.
#[derive(Clone, Debug)]
pub enum SideEffect {
    Write(u8, i64),
    Effect(Effect),
    Say(Option<Seat>, Text),
}

#[derive(Clone, Copy)]
enum MemoNode {
    Reads {
        fact: Fact,
        id: u32,
        debt: u16,
    },
    Answers {
        answer: i64,
        first_side_effect: u32,
        side_effects: u16,
    },
    GivenUp,
}

pub enum Recalled<'a> {
    Answer(i64, &'a [SideEffect]),
    Unknown,
    GivenUp,
}

pub struct Memo {
    calls: FxHashMap<Key, MemoNode>,
    /// By [`branch`].
    branches: FxHashMap<u64, MemoNode>,
    side_effects: Vec<SideEffect>,
    text: usize,
    /// How many times the limits are doubled.
    doublings: u32,
}

/// The key of the branch that leaves node `id` with `value`. Values of 42 bits and more are never
/// remembered.
fn branch(id: u32, value: i64) -> Option<u64> {
    const ID_BITS: u32 = 22;
    let fits = (value << ID_BITS) >> ID_BITS == value;
    fits.then_some(((value as u64) << ID_BITS) | u64::from(id))
}

/// The leaf for a call. It appends the call's side effects to `store`.
fn leaf(store: &mut Vec<SideEffect>, done: &CallContext, answer: i64) -> MemoNode {
    let first = store.len();
    for &(slot, value) in &done.writes {
        store.push(SideEffect::Write(slot, value));
    }
    for &effect in &done.outbox.effects {
        store.push(SideEffect::Effect(effect));
    }
    for (to, text) in &done.outbox.said {
        store.push(SideEffect::Say(*to, text.clone()));
    }
    MemoNode::Answers {
        answer,
        first_side_effect: first as u32,
        side_effects: (store.len() - first) as u16,
    }
}

impl Memo {
    const fn new() -> Self {
        Self {
            calls: FxHashMap::with_hasher(FxBuildHasher),
            branches: FxHashMap::with_hasher(FxBuildHasher),
            side_effects: Vec::new(),
            text: 0,
            doublings: 0,
        }
    }
    #[inline(always)]
    pub fn recall(&mut self, key: &Key, read: impl Fn(Fact) -> i64) -> Recalled<'_> {
        let mut node = self.calls.get_mut(key);
        loop {
            match node {
                Some(&mut MemoNode::Answers {
                    answer,
                    first_side_effect,
                    side_effects,
                }) => {
                    return Recalled::Answer(
                        answer,
                        &self.side_effects[first_side_effect as usize..][..side_effects.into()],
                    );
                }
                Some(MemoNode::Reads { fact, id, debt }) => {
                    // If the call turns out to be a miss, `remember` takes the credit back.
                    *debt = debt.saturating_sub(CREDIT);
                    node =
                        branch(*id, read(*fact)).and_then(|branch| self.branches.get_mut(&branch));
                }
                Some(MemoNode::GivenUp) => return Recalled::GivenUp,
                None => return Recalled::Unknown,
            }
        }
    }

    /// Adds the path of a call that has just run to its tree.
    pub fn remember(&mut self, key: &Key, done: &CallContext, answer: i64) {
        if !done.comparing.is_empty() {
            return;
        }
        let text: usize = done.outbox.said.iter().map(|(_, text)| text.bytes()).sum();
        let side_effects = done.writes.len() + done.outbox.effects.len() + done.outbox.said.len();
        // A call that read or said too much gets no leaf. Its nodes still count the miss.
        let has_leaf = done.records_reads && text < MAX_TEXT / 16;
        if !self.has_room_for_path() || (has_leaf && !self.has_room_for_leaf(side_effects, text)) {
            self.forget();
        }

        // `None` is the root.
        let mut edge = None;
        let mut added = 0;
        for &(fact, value) in &done.reads {
            let id = (self.calls.len() + self.branches.len()) as u32;
            let new_node = || {
                added += 1;
                MemoNode::Reads { fact, id, debt: 0 }
            };
            let node = match edge {
                None => self.calls.entry(*key).or_insert_with(new_node),
                Some(edge) => self.branches.entry(edge).or_insert_with(new_node),
            };
            let MemoNode::Reads { id, debt, .. } = node else {
                return;
            };
            // `recall` took this call for a hit, so its credit is taken back too.
            *debt += CREDIT + 1;
            edge = branch(*id, value);
            if *debt > MAX_DEBT {
                *node = MemoNode::GivenUp;
                return;
            }
            if edge.is_none() || added == GROWTH {
                return;
            }
        }
        if !has_leaf {
            return;
        }

        let new_leaf = || {
            self.text += text;
            leaf(&mut self.side_effects, done, answer)
        };
        match edge {
            None => self.calls.entry(*key).or_insert_with(new_leaf),
            Some(edge) => self.branches.entry(edge).or_insert_with(new_leaf),
        };
    }

    fn has_room_for_path(&self) -> bool {
        self.calls.len() < MAX_CALLS << self.doublings
            && self.branches.len() + GROWTH <= MAX_BRANCHES << self.doublings
    }

    fn has_room_for_leaf(&self, side_effects: usize, text: usize) -> bool {
        self.side_effects.len() + side_effects <= MAX_SIDE_EFFECTS << self.doublings
            && self.text + text <= MAX_TEXT << self.doublings
    }

    /// Raises the limits. With room for only one rule set, the calls of many would be forgotten
    /// faster than they were learnt.
    pub fn make_room_for(&mut self, rule_sets: usize) {
        self.doublings = self
            .doublings
            .max((rule_sets / 4).clamp(1, MAX_WIDTH).ilog2());
    }

    fn forget(&mut self) {
        self.calls.clear();
        self.branches.clear();
        self.side_effects.clear();
        self.text = 0;
        self.side_effects.reserve_exact(MAX_SIDE_EFFECTS);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internal::engine::Verdict;
    use crate::internal::nouns::{Id, RuleId, Set};

    #[test]
    fn it_never_takes_more_than_16_mb() {
        fn table<K, V>(map: &FxHashMap<K, V>) -> usize {
            map.capacity() * 8 / 7 * (size_of::<(K, V)>() + 1)
        }
        let mut memo = Memo::new();
        let mut done = CallContext::default();
        let mut most = 0;
        let call = Call::Judge(
            RuleId::at(0),
            Verdict::OnEnd(crate::internal::engine::Ending::Cap, Set::EMPTY),
        );
        done.records_reads = true;
        for count in 0..1_500_000 {
            // First many functions, then many paths, then many side effects.
            let phase = count / 500_000;
            let facts = [Fact::Round, Fact::Current, Fact::Number(0)];
            done.reads = facts.map(|fact| (fact, count)).into();
            done.writes = vec![(0, count); if phase == 2 { 9 } else { 0 }];
            memo.remember(
                &(
                    count as u64 % if phase == 0 { 100_000 } else { 28_000 },
                    call,
                ),
                &done,
                1,
            );
            most = most.max(
                table(&memo.calls)
                    + table(&memo.branches)
                    + memo.side_effects.capacity() * size_of::<SideEffect>(),
            );
        }
        // While a table grows, its old half is there too.
        let at_worst = most + table(&memo.branches) / 2 + 2 * MAX_TEXT;
        assert!(
            most > 6_000_000 && at_worst < 16_000_000,
            "{most} and {at_worst} bytes"
        );
    }
}
