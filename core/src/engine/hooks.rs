//! Calling house rules, rule by rule, within the engine's limits.

use super::agenda::MAX_WAITING;
use super::{
    Call, Engine, Event, Flow, GO, Hook, HouseRules, Listener, MAX_NUMBER, Memory, Outbox, Subject, Task, View,
};
use crate::Result;
use crate::nouns::{Euro, RuleId, Seat, Set};

const MAX_EFFECTS: u16 = 10_000;
const MAX_ADDED_MOVES: u16 = 10_000;

/// Passes `value` through each rule that defines the hook.
#[inline(always)]
pub(super) fn adjust<H: HouseRules>(
    house: &H,
    call: Call,
    mut value: i64,
    view: View,
    listener: &mut impl Listener,
) -> Result<i64> {
    for rule in house.defining(call.hook).iter() {
        listener.hook_ran(rule, call.hook);
        value = house.adjust(rule, call, value, view)?;
        check_accounts(view).map_err(|limit| house.blame(rule, call, &limit))?;
        pass_on_speech(house, rule, listener)?;
    }
    Ok(value)
}

/// A hook that only reads may still print.
fn pass_on_speech(house: &impl HouseRules, rule: RuleId, listener: &mut impl Listener) -> Result<()> {
    house.empty_outbox(|outbox| {
        outbox.said.drain(..).for_each(|text| listener.hear(Event::Said { rule: Some(rule), text }));
        Ok(())
    })
}

fn check_accounts(view: View) -> Result<(), String> {
    match view.position.accounts.iter().all(|account| account.0.abs() <= MAX_NUMBER) {
        true => Ok(()),
        false => Err(format!("a player's cash has passed the limit of {MAX_NUMBER}")),
    }
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Whether a house rule's effect has bankrupted `seat` since the engine last looked.
    #[inline(always)]
    pub(super) fn ruled_out(&self, seat: Seat) -> bool {
        H::ANY && !self.state.position.is_in(seat)
    }

    #[inline(always)]
    pub(super) fn allows(&mut self, call: Call) -> Result<bool> {
        let mut allowed = true;
        for rule in self.house.defining(call.hook).iter() {
            self.listener.hook_ran(rule, call.hook);
            allowed &= self.house.allows(rule, call, self.state.view())?;
            pass_on_speech(self.house, rule, self.listener)?;
        }
        Ok(allowed)
    }

    #[inline(always)]
    pub(super) fn adjust(&mut self, call: Call, value: i64) -> Result<i64> {
        adjust(self.house, call, value, self.state.view(), self.listener)
    }

    #[inline(always)]
    pub(super) fn adjust_sum(&mut self, call: Call, sum: Euro) -> Result<Euro> {
        self.adjust(call, sum.0).map(Euro)
    }

    /// Queues a reacting hook, to run before all that is already on the agenda.
    #[inline(always)]
    pub(super) fn react(&mut self, call: Call) -> Result<Flow> {
        let rules = self.house.defining(call.hook);
        if !rules.is_empty() {
            self.later(Task::React { call, rules, gate: false });
        }
        GO
    }

    /// Queues the hook and then `next`, if any rule defines it. If none does, `next` is the caller's to do.
    #[inline(always)]
    pub(super) fn defer(&mut self, call: Call, next: Task) -> bool {
        self.queue(call, next, false)
    }

    /// [`Engine::defer`] for a hook that may cancel `next`.
    #[inline(always)]
    pub(super) fn gate(&mut self, call: Call, next: Task) -> bool {
        self.queue(call, next, true)
    }

    #[inline(always)]
    fn queue(&mut self, call: Call, next: Task, gate: bool) -> bool {
        let rules = self.house.defining(call.hook);
        if !rules.is_empty() {
            self.later(next);
            self.later(Task::React { call, rules, gate });
        }
        !rules.is_empty()
    }

    #[inline(always)]
    pub(super) fn react_then(&mut self, call: Call, next: Task) -> Result<Flow> {
        if self.defer(call, next) { GO } else { self.resume(next) }
    }

    /// Runs the first of `rules`. Its effects settle before the next one's hook runs.
    pub(super) fn react_next(&mut self, call: Call, mut rules: Set<RuleId>, gate: bool) -> Result<Flow> {
        let Some(rule) = rules.iter().next() else { return GO };
        if let (Hook::OnShort, Subject::Debt(debt)) = (call.hook, call.subject)
            && (self.ruled_out(debt.debtor) || self.state.position.cash(debt.debtor) >= debt.amount)
        {
            return GO;
        }
        self.listener.hook_ran(rule, call.hook);
        let allowed = self.house.react(rule, call, &self.state.position, self.state.memory.vars_mut())?;
        if gate && !allowed {
            self.state.memory.agenda().pop();
            self.later(Task::Nothing);
        }
        rules.remove(rule);
        if !rules.is_empty() {
            self.later(Task::React { call, rules, gate });
        }
        let house = self.house;
        house
            .empty_outbox(|outbox| self.accept(Some(rule), outbox).map_err(|limit| house.blame(rule, call, &limit)))?;
        GO
    }

    /// Puts the effects that a script called for on the agenda, or names the limit that they break.
    pub(super) fn accept(&mut self, rule: Option<RuleId>, outbox: &mut Outbox) -> Result<(), String> {
        outbox.said.drain(..).for_each(|text| self.tell(Event::Said { rule, text }));
        let effects = outbox.effects.drain(..);
        if self.state.memory.agenda().tasks().len() + effects.len() > MAX_WAITING {
            return Err(format!("more than {MAX_WAITING} effects are waiting at once; do they set each other off?"));
        }
        for effect in effects.rev() {
            self.state.position.effects += 1;
            self.state.position.added_moves += u16::from(effect.adds_a_move());
            self.later(Task::Effect(rule, effect));
        }
        if self.state.position.added_moves > MAX_ADDED_MOVES {
            return Err(format!("the round never ends: rules added more than {MAX_ADDED_MOVES} moves to it"));
        } else if self.state.position.effects > MAX_EFFECTS {
            return Err(format!("more than {MAX_EFFECTS} effects between two moves; do they set each other off?"));
        }
        check_accounts(self.state.view())
    }
}
