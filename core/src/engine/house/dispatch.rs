//! Calling house rules, rule by rule, within the engine's limits.

use crate::Result;
use crate::internal::engine::agenda::{MAX_AGENDA, MAX_WAITING, Task};
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Ending, Hook, HouseRules, Listener, MAX_NUMBER, Modifier, NoEvents, Outbox, Permission,
    Position, Reacted, Reaction, StateView, Storage, Verdict,
};
use crate::internal::nouns::{Euro, RuleId, Seat, Set};

const MAX_EFFECTS: u16 = 10_000;
pub(crate) const MAX_ADDED_MOVES: u16 = 10_000;

/// A rule whose hook has vetoed something or called for effects.
struct Interruption {
    rule: RuleId,
    reaction: Reaction,
    may_veto: bool,
    reacted: Reacted,
    /// The rules whose hooks have yet to run.
    later_rules: Set<RuleId>,
}

/// `after!(reaction, self.method(…))` runs the rules' hooks, and then calls the method. If a hook
/// calls for effects, the call waits behind them on the agenda, as the [`Task`] of the same name.
macro_rules! after {
    (@ $may_veto:literal, $reaction:expr, $engine:ident.$method:ident($($argument:expr),*)) => {
        match $engine.house.defining($reaction.hook()) {
            rules if !rules.is_empty() && !$engine.run_hooks_before(
                pastey::paste!($crate::internal::engine::agenda::Task::[<$method:camel>])($($argument),*),
                $reaction,
                rules,
                $may_veto,
            )? => Ok($crate::internal::engine::machine::Next::Agenda),
            _ => $engine.$method($($argument),*),
        }
    };
    ($reaction:expr, $($call:tt)*) => { $crate::internal::engine::house::dispatch::after!(@ false, $reaction, $($call)*) };
}

/// [`after!`], but a hook that returns `false` cancels the call.
macro_rules! unless_vetoed {
    ($reaction:expr, $($call:tt)*) => { $crate::internal::engine::house::dispatch::after!(@ true, $reaction, $($call)*) };
}
pub(crate) use {after, unless_vetoed};

impl StateView<'_> {
    /// Passes `value` through each rule that defines the modifier's hook.
    #[inline(always)]
    pub(crate) fn adjust(
        self,
        house: &impl HouseRules,
        modifier: Modifier,
        mut value: i64,
        listener: &mut impl Listener,
    ) -> Result<i64> {
        for rule in house.defining(modifier.hook()).iter() {
            listener.on_hook(rule, modifier.hook());
            let is_heard = listener.hears_speech();
            let accept = |outbox: &mut Outbox| {
                pass_on_speech(Some(rule), outbox, listener)?;
                check_accounts(self.position)
            };
            value = house.adjust(rule, modifier, value, self, is_heard, accept)?;
        }
        Ok(value)
    }

    /// Passes the winners through each rule's `on_end`.
    pub(crate) fn judge(
        self,
        house: &impl HouseRules,
        ending: Ending,
        mut winners: Set<Seat>,
        listener: &mut impl Listener,
    ) -> Result<Set<Seat>> {
        for rule in house.defining(Hook::OnEnd).iter() {
            let verdict = Verdict::OnEnd(ending, winners);
            listener.on_hook(rule, verdict.hook());
            let is_heard = listener.hears_speech();
            let accept = |outbox: &mut Outbox| pass_on_speech(Some(rule), outbox, listener);
            if let Some(named) = house.judge(rule, verdict, self, is_heard, accept)? {
                winners = named;
            }
        }
        Ok(winners)
    }

    /// The score of S13, as the house rules count it. Unlike a quote, it fails if a hook does.
    pub(crate) fn worth(self, house: &impl HouseRules, seat: Seat) -> Result<Euro> {
        if !self.position.is_in(seat) {
            return Ok(Euro::ZERO);
        }
        let plain = self.position.plain_worth(&house.ruleset().edition, seat);
        self.adjust(house, Modifier::Worth(seat), plain.0, &mut NoEvents)
            .map(Euro)
    }
}

/// Gives the listener what a hook has said. Even a hook that only reads may print.
#[inline(always)]
fn pass_on_speech(
    rule: Option<RuleId>,
    outbox: &mut Outbox,
    listener: &mut impl Listener,
) -> Result<(), String> {
    // Nearly every hook says nothing, and even an empty drain has a cost.
    if outbox.said.is_empty() {
        return Ok(());
    }
    for (to, text) in outbox.said.drain(..) {
        listener.on_speech(rule, to, &text);
    }
    Ok(())
}

#[inline]
fn check_accounts(position: &Position) -> Result<(), String> {
    if position
        .accounts
        .iter()
        .any(|account| account.0.abs() > MAX_NUMBER)
    {
        return Err(format!(
            "a player's cash has passed the limit of {MAX_NUMBER}"
        ));
    }
    Ok(())
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Whether no rule forbids it.
    #[inline(always)]
    pub fn permits(&mut self, permission: Permission) -> Result<bool> {
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        let mut permitted = true;
        for rule in self.house.defining(permission.hook()).iter() {
            self.listener.on_hook(rule, permission.hook());
            let is_heard = self.listener.hears_speech();
            let accept = |outbox: &mut Outbox| pass_on_speech(Some(rule), outbox, self.listener);
            permitted &= self
                .house
                .permits(rule, permission, view, is_heard, accept)?;
        }
        Ok(permitted)
    }

    /// `value` after the rules have changed it.
    #[inline(always)]
    pub fn adjust<N: From<i64> + Into<i64>>(&mut self, modifier: Modifier, value: N) -> Result<N> {
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        view.adjust(self.house, modifier, value.into(), self.listener)
            .map(N::from)
    }

    /// [`Engine::adjust`] for a sum that is often zero. The rules are not asked about a zero.
    #[inline(always)]
    pub fn adjust_if_any(&mut self, modifier: Modifier, sum: Euro) -> Result<Euro> {
        if H::ANY && sum > Euro::ZERO {
            self.adjust(modifier, sum)
        } else {
            Ok(sum)
        }
    }

    /// The winners after the rules have changed them.
    pub fn judge(&mut self, ending: Ending, winners: Set<Seat>) -> Result<Set<Seat>> {
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        view.judge(self.house, ending, winners, self.listener)
    }

    /// Puts the hooks for `reaction` on top of the agenda.
    #[inline(always)]
    pub fn notify(&mut self, reaction: Reaction) -> Result<Next> {
        let rules = self.house.defining(reaction.hook());
        if !rules.is_empty() {
            self.later(Task::React(reaction, rules, false));
        }
        Ok(Next::Agenda)
    }

    /// Runs the hooks. Returns true if the caller should do `task` now, and false if a hook
    /// cancelled it or queued it behind its effects.
    #[inline(always)]
    pub fn run_hooks_before(
        &mut self,
        task: Task,
        reaction: Reaction,
        rules: Set<RuleId>,
        may_veto: bool,
    ) -> Result<bool> {
        let Some(interruption) = self.run_until_interrupted(reaction, rules, may_veto)? else {
            return Ok(!self.has_lapsed(&task));
        };
        self.later(task);
        self.interrupt(interruption)?;
        Ok(false)
    }

    /// Runs the hooks. One rule's effects settle before the next rule's hook runs. A veto cancels
    /// the task on top of the agenda.
    #[inline(never)]
    pub fn react(
        &mut self,
        reaction: Reaction,
        rules: Set<RuleId>,
        may_veto: bool,
    ) -> Result<Next> {
        match self.run_until_interrupted(reaction, rules, may_veto)? {
            Some(interruption) => self.interrupt(interruption),
            None => Ok(Next::Agenda),
        }
    }

    /// Runs the rules' hooks until one vetoes or calls for effects, which most hooks never do.
    #[inline(always)]
    fn run_until_interrupted(
        &mut self,
        reaction: Reaction,
        rules: Set<RuleId>,
        may_veto: bool,
    ) -> Result<Option<Interruption>> {
        // An earlier rule may have ended the shortage.
        if let Reaction::OnShort(debtor, amount, ..) = reaction
            && (!self.position.is_in(debtor) || self.position.cash(debtor) >= amount)
        {
            return Ok(None);
        }
        let mut later_rules = rules;
        for rule in rules.iter() {
            later_rules.remove(rule);
            self.listener.on_hook(rule, reaction.hook());
            let reacted = self.house.react(
                rule,
                reaction,
                self.position,
                self.storage.vars_mut(),
                self.listener.hears_speech(),
            )?;
            if reacted.has_output || (may_veto && reacted.vetoes) {
                return Ok(Some(Interruption {
                    rule,
                    reaction,
                    may_veto,
                    reacted,
                    later_rules,
                }));
            }
        }
        Ok(None)
    }

    /// Applies a hook's veto, and queues its effects ahead of the later rules' hooks.
    #[inline(never)]
    fn interrupt(&mut self, interruption: Interruption) -> Result<Next> {
        let Interruption {
            rule,
            reaction,
            may_veto,
            reacted,
            later_rules,
        } = interruption;
        if may_veto && reacted.vetoes {
            self.storage.pop();
            self.later(Task::Nothing);
        }
        if !later_rules.is_empty() {
            self.later(Task::React(reaction, later_rules, may_veto));
        }
        if reacted.has_output {
            self.house
                .hand_over(rule, reaction, |outbox: &mut Outbox| {
                    self.accept(Some(rule), outbox)
                })?;
        }
        Ok(Next::Agenda)
    }

    /// Puts the effects that a script called for on the agenda, or names the limit that they break.
    pub fn accept(&mut self, rule: Option<RuleId>, outbox: &mut Outbox) -> Result<(), String> {
        pass_on_speech(rule, outbox, self.listener)?;
        check_room(self.storage.agenda(), outbox.effects.len())?;
        for effect in outbox.effects.drain(..).rev() {
            self.storage.spent().effects += 1;
            self.storage.spent().moves += u16::from(effect.adds_a_move());
            self.later(Task::Apply(rule, effect));
        }
        if self.storage.spent().moves > MAX_ADDED_MOVES {
            return Err(format!(
                "the round never ends: rules added more than {MAX_ADDED_MOVES} moves to it"
            ));
        }
        if self.storage.spent().effects > MAX_EFFECTS {
            return Err(format!(
                "more than {MAX_EFFECTS} effects between two moves; do they set each other off?"
            ));
        }
        check_accounts(self.position)
    }
}

/// Fails unless the agenda has room for `added` more effects.
fn check_room(agenda: &[Task], added: usize) -> Result<(), String> {
    if agenda.len() + added <= MAX_WAITING {
        return Ok(());
    }
    let waiting = agenda
        .iter()
        .filter(|task| matches!(task, Task::Apply(..)))
        .count();
    if waiting + added > MAX_WAITING {
        return Err(format!(
            "more than {MAX_WAITING} effects are waiting at once; do they set each other off?"
        ));
    }
    if agenda.len() + added > MAX_AGENDA {
        return Err(
            "too many effects have begun within one another; do they set each other off?".into(),
        );
    }
    Ok(())
}
