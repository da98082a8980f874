//! Lua rules as the engine's house rules: each call is answered from memory if it can be, and else
//! by running it.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Script;
use super::call::{Call, NONE};
use super::hooks::Hooks;
use super::memo::{Key, MEMO, Recalled, SideEffect};
use super::runtime::sandbox::Sandbox;
use crate::Result;
use crate::internal::engine::{
    Accept, Ask, HouseRules, Modifier, Outbox, Permission, Position, Reacted, Reaction, RuleStorage,
};
use crate::internal::engine::{Ruleset, StateView, Verdict};
use crate::internal::interrupt;
use crate::internal::nouns::{ChoiceId, Id, OptionId, RuleId, Seat, Set, ones};

/// Answers from memory between two looks for Ctrl-C.
const BETWEEN_POLLS: u32 = 1 << 14;

static NUMBERS: AtomicU64 = AtomicU64::new(0);

pub(crate) struct Vm {
    pub hooks: Hooks,
    /// Under which its calls are remembered, unless they never are.
    pub(super) number: Option<u64>,
    calls: Cell<u32>,
    /// What the last call wrote, and what it asked for.
    left: RefCell<(Vec<(u8, i64)>, Outbox)>,
}

impl Vm {
    /// Loads the rules into the sandbox of a bot or the prompt, or else, if there are any, into one
    /// of their own.
    pub(super) fn new(
        sandbox: Option<Arc<Sandbox>>,
        ruleset: &Arc<Ruleset>,
        scripts: &[Arc<Script>],
    ) -> Result<Self> {
        let hooks = Hooks::new(sandbox, ruleset, scripts)?;
        let number = Some(NUMBERS.fetch_add(1, Relaxed));
        Ok(Self {
            hooks,
            number,
            calls: Cell::new(0),
            left: RefCell::default(),
        })
    }

    /// The answer, and whether the call has `left` anything.
    #[inline(always)]
    fn answer(&self, call: Call, view: StateView) -> Result<(i64, bool)> {
        let Some(number) = self.number else {
            return self.run(&call, view, None);
        };
        self.calls.set(self.calls.get().wrapping_add(1));
        if self.calls.get().is_multiple_of(BETWEEN_POLLS) {
            interrupt::poll()?;
        }
        let key = (number, self.hooks.essence(call));
        let recalled = MEMO.with_borrow_mut(|memo| {
            match memo.recall(&key, |fact| fact.value(self.ruleset(), view)) {
                Recalled::Answer(answer, []) => Ok((answer, false)),
                Recalled::Answer(answer, side_effects) => Ok((answer, self.redo(side_effects))),
                Recalled::Unknown => Err(Some(&key)),
                Recalled::GivenUp => Err(None),
            }
        });
        recalled.or_else(|to_learn| self.run(&key.1, view, to_learn))
    }

    #[inline(never)]
    fn redo(&self, side_effects: &[SideEffect]) -> bool {
        let (writes, outbox) = &mut *self.left.borrow_mut();
        writes.clear();
        outbox.effects.clear();
        outbox.said.clear();
        for side_effect in side_effects {
            match side_effect {
                &SideEffect::Write(slot, value) => writes.push((slot, value)),
                &SideEffect::Effect(effect) => outbox.effects.push(effect),
                SideEffect::Say(to, text) => outbox.said.push((*to, text.clone())),
            }
        }
        true
    }

    #[inline(never)]
    fn run(&self, call: &Call, view: StateView, to_learn: Option<&Key>) -> Result<(i64, bool)> {
        let Some((code, rule)) = self.hooks.code(call) else {
            return Ok((call.default_answer(), false));
        };
        let answer = self
            .hooks
            .run(call, (code, rule), view, to_learn.is_some())?;
        let mut done = code.sandbox.host.context();
        let (writes, outbox) = &mut *self.left.borrow_mut();
        to_learn.inspect(|key| MEMO.with_borrow_mut(|memo| memo.remember(key, &done, answer)));
        std::mem::swap(writes, &mut done.writes);
        std::mem::swap(outbox, &mut done.outbox);
        Ok((answer, !writes.is_empty() || !outbox.is_empty()))
    }

    /// The answer of a call that only reads. Even such a one may print.
    #[inline(always)]
    fn consult(&self, call: Call, view: StateView, accept: impl Accept) -> Result<i64> {
        let (answer, has_left) = self.answer(call, view)?;
        let accepted = if has_left {
            accept(&mut self.left.borrow_mut().1)
        } else {
            accept(&mut Outbox::default())
        };
        accepted
            .or_else(|limit| self.blame(call, limit))
            .map(|()| answer)
    }

    fn advised_option(&self, call: Call, view: StateView) -> Result<Option<OptionId>> {
        let (index, _) = self.answer(call, view)?;
        Ok((index != NONE).then(|| OptionId::at(index as usize)))
    }

    #[cold]
    fn blame(&self, call: Call, limit: String) -> Result<()> {
        self.hooks.code(&call).map_or(Ok(()), |(code, _)| {
            Err(code.blame(mlua::Error::runtime(limit)))
        })
    }
}

impl HouseRules for Vm {
    type Storage = RuleStorage;
    const ANY: bool = true;

    #[inline(always)]
    fn ruleset(&self) -> &Ruleset {
        &self.hooks.ruleset
    }

    fn permits(
        &self,
        rule: RuleId,
        permission: Permission,
        view: StateView,
        accept: impl Accept,
    ) -> Result<bool> {
        Ok(self.consult(Call::Permit(rule, permission), view, accept)? != 0)
    }

    fn adjust(
        &self,
        rule: RuleId,
        modifier: Modifier,
        value: i64,
        view: StateView,
        accept: impl Accept,
    ) -> Result<i64> {
        self.consult(Call::Adjust(rule, modifier, value), view, accept)
    }

    #[inline(always)]
    fn react(
        &self,
        rule: RuleId,
        reaction: Reaction,
        position: &Position,
        vars: &mut [i64],
    ) -> Result<Reacted> {
        let (answer, has_left) =
            self.answer(Call::React(rule, reaction), StateView { position, vars })?;
        let mut has_output = false;
        if has_left {
            let (writes, outbox) = &*self.left.borrow();
            for &(slot, value) in writes {
                vars[usize::from(slot)] = value;
            }
            has_output = !outbox.is_empty();
        }
        Ok(Reacted {
            vetoes: answer == 0,
            has_output,
        })
    }

    fn hand_over(&self, rule: RuleId, reaction: Reaction, accept: impl Accept) -> Result<()> {
        accept(&mut self.left.borrow_mut().1)
            .or_else(|limit| self.blame(Call::React(rule, reaction), limit))
    }

    fn judge(
        &self,
        rule: RuleId,
        verdict: Verdict,
        view: StateView,
        accept: impl Accept,
    ) -> Result<Option<Set<Seat>>> {
        let winners = self.consult(Call::Judge(rule, verdict), view, accept)?;
        Ok((winners != NONE).then(|| ones(winners as u64).map(Seat::at).collect()))
    }

    fn open_options(&self, action: ChoiceId, seat: Seat, view: StateView) -> Result<Set<OptionId>> {
        let mut open = Set::first(self.ruleset()[action].options.len());
        for option in open.iter() {
            if self.answer(Call::When(action, seat, option), view)?.0 == 0 {
                open.remove(option);
            }
        }
        Ok(open)
    }

    fn advice(&self, ask: Ask, view: StateView) -> Result<Option<OptionId>> {
        self.advised_option(Call::Advise(ask), view)
    }

    fn action_advice(
        &self,
        action: ChoiceId,
        seat: Seat,
        view: StateView,
    ) -> Result<Option<OptionId>> {
        self.advised_option(Call::AdviseAction(action, seat), view)
    }
}
