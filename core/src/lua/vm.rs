//! Lua rules as the engine's house rules. A call is answered from the memo if it can be, and
//! otherwise by running its function.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Script;
use super::call::{Call, NONE};
use super::hooks::Hooks;
use super::memo::{Key, MEMO, Recalled, SideEffect};
use super::runtime::sandbox::Sandbox;
use crate::internal::engine::{
    Accept, ArgumentPlan, Ask, Draft, Event, HouseRules, LogLine, Modifier, Outbox, Permission,
    Position, Reacted, Reaction, RuleStorage,
};
use crate::internal::engine::{Ruleset, StateView, Verdict};
use crate::internal::interrupt;
use crate::internal::nouns::{ChoiceId, Id, OptionId, RuleId, Seat, Set, ones};
use crate::{Error, Fault, Result};

/// The calls between two looks for Ctrl-C.
const BETWEEN_POLLS: u32 = 1 << 14;

static NUMBERS: AtomicU64 = AtomicU64::new(0);

pub(crate) struct Vm {
    pub hooks: Hooks,
    /// Its key in the memo. A test sets it to `None`, to turn the memo off.
    pub(super) number: Option<u64>,
    calls: Cell<u32>,
    /// What the last call wrote, and what it asked for.
    left: RefCell<(Vec<(u8, i64)>, Outbox)>,
}

impl Vm {
    /// A bot or the prompt gives its own `sandbox`. Without one, the rules get a new sandbox.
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

    /// The call's answer, and whether it had side effects. Those are then in `left`.
    #[inline(always)]
    fn answer(&self, call: Call, view: StateView) -> Result<(i64, bool)> {
        let mut key = (self.number.unwrap_or_default(), call);
        if self.number.is_none() {
            return self.run(&key.1, view, None);
        }
        self.calls.set(self.calls.get().wrapping_add(1));
        if self.calls.get().is_multiple_of(BETWEEN_POLLS) {
            interrupt::poll()?;
        }
        self.hooks.clear_unread_terms(&mut key.1);
        // The error is the key under which to remember the call, if it is worth remembering.
        let recalled = MEMO.with_borrow_mut(|memo| {
            match memo.recall(&key, |fact| fact.value(self.ruleset(), view)) {
                Recalled::Answer(answer, []) => Ok((answer, false)),
                Recalled::Answer(answer, side_effects) => {
                    self.redo(side_effects);
                    Ok((answer, true))
                }
                Recalled::Unknown => Err(Some(&key)),
                Recalled::GivenUp => Err(None),
            }
        });
        recalled.or_else(|to_learn| self.run(&key.1, view, to_learn))
    }

    #[inline(never)]
    fn redo(&self, side_effects: &[SideEffect]) {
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
        if let Some(key) = to_learn {
            MEMO.with_borrow_mut(|memo| memo.remember(key, &done, answer));
        }
        std::mem::swap(writes, &mut done.writes);
        std::mem::swap(outbox, &mut done.outbox);
        Ok((answer, !writes.is_empty() || !outbox.is_empty()))
    }

    /// The answer of a call that only reads. Even such a call may print.
    #[inline(always)]
    fn consult(&self, call: Call, view: StateView, accept: impl Accept) -> Result<i64> {
        let (answer, has_left) = self.answer(call, view)?;
        let accepted = if has_left {
            accept(&mut self.left.borrow_mut().1)
        } else {
            accept(&mut Outbox::default())
        };
        accepted.or_else(|limit| self.blame(call, limit))?;
        Ok(answer)
    }

    fn advised_option(&self, call: Call, view: StateView) -> Result<Option<OptionId>> {
        let (index, _) = self.answer(call, view)?;
        Ok((index != NONE).then(|| OptionId::at(index as usize)))
    }

    #[cold]
    fn blame(&self, call: Call, limit: String) -> Result<()> {
        match self.hooks.code(&call) {
            Some((code, _)) => Err(code.blame(mlua::Error::runtime(limit))),
            None => Ok(()),
        }
    }
}

impl HouseRules for Vm {
    type Storage = RuleStorage;
    const ANY: bool = true;

    #[inline(always)]
    fn ruleset(&self) -> &Ruleset {
        &self.hooks.ruleset
    }

    #[inline]
    fn permits(
        &self,
        rule: RuleId,
        permission: Permission,
        view: StateView,
        accept: impl Accept,
    ) -> Result<bool> {
        Ok(self.consult(Call::Permit(rule, permission), view, accept)? != 0)
    }

    #[inline]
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

    /// The memo is left out, since arguments are too many to recur.
    fn allows(&self, seat: Seat, draft: Draft, view: StateView) -> Result<bool> {
        let explain = |error: Error| match draft.next_argument(self.ruleset()) {
            Some(spec) if error.fault() == Fault::Script => error.noting(format!(
                "it is asked with the arguments chosen so far, and `{}` is still to come",
                spec.key
            )),
            _ => error,
        };
        let (answer, _) = self
            .run(&Call::WhenArguments(seat, draft), view, None)
            .map_err(explain)?;
        Ok(answer != 0)
    }

    fn allows_answer(&self, ask: Ask, option: OptionId, view: StateView) -> Result<bool> {
        Ok(self.answer(Call::WhenAnswer(ask, option), view)?.0 != 0)
    }

    fn argument_advice(
        &self,
        seat: Seat,
        draft: Draft,
        view: StateView,
    ) -> Result<Option<ArgumentPlan>> {
        self.hooks.argument_advice(seat, draft, view)
    }

    fn log_line(&self, event: Event, view: StateView) -> Result<LogLine> {
        self.hooks.log_line(event, view)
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
