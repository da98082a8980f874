//! Remembering what rules' functions did, so that most calls need no Lua.
//!
//! A VM holds only code, so a function that is given the same arguments reads the same first fact;
//! if that has the same value, it reads the same second one; and so on to the same end. Each call
//! thus has a tree of facts, with an answer at each leaf. A branch whose values seldom come again,
//! as cash may not, is given up, and there Lua runs each time.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::call::Call;
use super::runtime::{fact::Fact, host::CallContext};
use crate::internal::engine::{Effect, Text};
use crate::internal::nouns::Seat;

// When any of these is reached, all is forgotten. The first two just fill a hash table.
const MAX_CALLS: usize = (1 << 15) * 7 / 8;
const MAX_BRANCHES: usize = (1 << 17) * 7 / 8;
const MAX_DEEDS: usize = 1 << 15;
const MAX_TEXT: usize = 1 << 19;
/// How many times over those may grow on a thread that plays many rule sets by turns.
const MAX_WIDTH: usize = 16;
/// The most nodes that one call adds, so that a long path which never comes again costs little.
const GROWTH: usize = 16;
/// A node's debt rises by one when a call through it has to run, and falls by this when one need
/// not.
const CREDIT: u16 = 7;
const MAX_DEBT: u16 = 1024;

thread_local! {
    /// One for a thread, however many VMs it uses, so that its bound is the thread's.
    pub static MEMO: RefCell<Memo> = RefCell::default();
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
        first_deed: u32,
        side_effects: u16,
    },
    GivenUp,
}

pub enum Recalled<'a> {
    Answer(i64, &'a [SideEffect]),
    Unknown,
    GivenUp,
}

#[derive(Default)]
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
    (value << 22 >> 22 == value).then_some((value as u64) << 22 | u64::from(id))
}

impl Memo {
    #[inline(always)]
    pub fn recall(&mut self, key: &Key, read: impl Fn(Fact) -> i64) -> Recalled<'_> {
        let mut node = self.calls.get_mut(key);
        loop {
            match node {
                Some(&mut MemoNode::Answers {
                    answer,
                    first_deed,
                    side_effects,
                }) => {
                    return Recalled::Answer(
                        answer,
                        &self.side_effects[first_deed as usize..][..side_effects.into()],
                    );
                }
                Some(MemoNode::Reads { fact, id, debt }) => {
                    // `remember` takes the credit back.
                    *debt = debt.saturating_sub(CREDIT);
                    node =
                        branch(*id, read(*fact)).and_then(|branch| self.branches.get_mut(&branch));
                }
                Some(MemoNode::GivenUp) => return Recalled::GivenUp,
                None => return Recalled::Unknown,
            }
        }
    }

    /// Learns from a call that has just run.
    pub fn remember(&mut self, key: &Key, done: &CallContext, answer: i64) {
        let CallContext {
            reads,
            writes,
            outbox,
            ..
        } = done;
        if !done.comparing.is_empty() {
            return;
        }
        let side_effects = writes.len() + outbox.effects.len() + outbox.said.len();
        let text: usize = outbox.said.iter().map(|(_, text)| text.bytes()).sum();
        let is_whole = done.is_noting && text < MAX_TEXT / 16;
        let is_over = |count: usize, most: usize| count > most << self.doublings;
        if is_over(self.calls.len() + 1, MAX_CALLS)
            || is_over(self.branches.len() + GROWTH, MAX_BRANCHES)
            || is_whole
                && (is_over(self.side_effects.len() + side_effects, MAX_DEEDS)
                    || is_over(self.text + text, MAX_TEXT))
        {
            self.forget();
        }
        let mut way = None;
        let mut added = 0;
        for read in reads.iter().map(Some).chain(is_whole.then_some(None)) {
            let id = (self.calls.len() + self.branches.len()) as u32;
            let new = || {
                added += 1;
                let Some(&(fact, _)) = read else {
                    let first_deed = self.side_effects.len() as u32;
                    self.side_effects.extend(
                        writes
                            .iter()
                            .map(|&(slot, value)| SideEffect::Write(slot, value)),
                    );
                    self.side_effects
                        .extend(outbox.effects.iter().copied().map(SideEffect::Effect));
                    self.side_effects.extend(
                        outbox
                            .said
                            .iter()
                            .map(|(to, text)| SideEffect::Say(*to, text.clone())),
                    );
                    self.text += text;
                    return MemoNode::Answers {
                        answer,
                        first_deed,
                        side_effects: side_effects as u16,
                    };
                };
                MemoNode::Reads { fact, id, debt: 0 }
            };
            let node = match way {
                None => self.calls.entry(*key).or_insert_with(new),
                Some(branch) => self.branches.entry(branch).or_insert_with(new),
            };
            let (MemoNode::Reads { id, debt, .. }, Some(&(_, value))) = (&mut *node, read) else {
                return;
            };
            *debt = *debt + CREDIT + 1;
            way = branch(*id, value);
            if *debt > MAX_DEBT {
                *node = MemoNode::GivenUp;
                return;
            } else if way.is_none() || added == GROWTH {
                return;
            }
        }
    }

    /// With no more room than one rule set needs, so many would be forgotten faster than they were
    /// learnt.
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
        self.side_effects.reserve_exact(MAX_DEEDS);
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
        let mut memo = Memo::default();
        let mut done = CallContext::default();
        let mut most = 0;
        let call = Call::Judge(
            RuleId::at(0),
            Verdict::OnEnd(crate::internal::engine::Ending::Cap, Set::EMPTY),
        );
        done.is_noting = true;
        for count in 0..1_500_000 {
            // First many functions, then many paths, then many side_effects.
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
