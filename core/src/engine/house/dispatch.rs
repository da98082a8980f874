//! Calling house rules, rule by rule, within the engine's limits.

use crate::Result;
use crate::engine::agenda::{MAX_AGENDA, MAX_WAITING, Task};
use crate::engine::machine::{Engine, Next};
use crate::engine::{
    Ending, Hook, HouseRules, Listener, MAX_NUMBER, Modifier, News, NoEvents, Outbox, Permission,
    Position,
};
use crate::engine::{Reacted, Reaction, StateView, Storage, Verdict};
use crate::nouns::{Euro, RuleId, Seat, Set};

const MAX_EFFECTS: u16 = 10_000;
const MAX_ADDED_MOVES: u16 = 10_000;

/// A rule that steps in, how, and the rules that have yet to react.
type Stepping = (RuleId, Reacted, Set<RuleId>);

/// `after!(reaction, self.method(…))`: the rules react, and then the method is called. If one of
/// them calls for anything, the call waits on the agenda meanwhile, as the [`Task`] of its name.
macro_rules! after {
    (@ $may_veto:literal, $reaction:expr, $engine:ident.$method:ident($($argument:expr),*)) => {
        match $engine.house.defining($reaction.hook()) {
            rules if !rules.is_empty() && !$engine.goes_on_to(
                pastey::paste!($crate::engine::agenda::Task::[<$method:camel>])($($argument),*),
                ($reaction, rules, $may_veto),
            )? => Ok($crate::engine::machine::Next::Agenda),
            _ => $engine.$method($($argument),*),
        }
    };
    ($reaction:expr, $($call:tt)*) => { $crate::engine::house::dispatch::after!(@ false, $reaction, $($call)*) };
}

/// [`after!`], but a `false` from a rule calls the method off.
macro_rules! unless_vetoed {
    ($reaction:expr, $($call:tt)*) => { $crate::engine::house::dispatch::after!(@ true, $reaction, $($call)*) };
}
pub(crate) use {after, unless_vetoed};

impl StateView<'_> {
    /// Passes `value` through each rule that defines the hook.
    #[inline(always)]
    pub(crate) fn adjust(
        self,
        house: &impl HouseRules,
        modifier: Modifier,
        mut value: i64,
        to: &mut impl Listener,
    ) -> Result<i64> {
        for rule in house.defining(modifier.hook()).iter() {
            to.on_hook(rule, modifier.hook());
            let accept = |outbox: &mut Outbox| {
                check_accounts(self.position).and(pass_on(Some(rule), outbox, to))
            };
            value = house.adjust(rule, modifier, value, self, accept)?;
        }
        Ok(value)
    }

    /// Passes the winners through each rule's `on_end`.
    pub(crate) fn judge(
        self,
        house: &impl HouseRules,
        ending: Ending,
        mut winners: Set<Seat>,
        to: &mut impl Listener,
    ) -> Result<Set<Seat>> {
        for rule in house.defining(Hook::OnEnd).iter() {
            let verdict = Verdict::OnEnd(ending, winners);
            to.on_hook(rule, verdict.hook());
            winners = house
                .judge(rule, verdict, self, |it: &mut Outbox| {
                    pass_on(Some(rule), it, to)
                })?
                .unwrap_or(winners);
        }
        Ok(winners)
    }

    /// Who would win if `seat` were the last one standing. That ending is only supposed, so a rule
    /// may fail at it.
    pub(crate) fn sharers(self, house: &impl HouseRules, seat: Seat) -> Result<Set<Seat>> {
        self.judge(house, Ending::LastStanding, Set::only(seat), &mut NoEvents)
    }

    /// The score of S13, as the house rules count it.
    pub(crate) fn worth(self, house: &impl HouseRules, seat: Seat) -> Result<Euro> {
        if !self.position.is_in(seat) {
            return Ok(Euro::ZERO);
        }
        let plain = self.position.plain_worth(&house.ruleset().edition, seat);
        self.adjust(house, Modifier::Worth(seat), plain.0, &mut NoEvents)
            .map(Euro)
    }
}

/// Even a hook that only reads may print.
fn pass_on(
    rule: Option<RuleId>,
    outbox: &mut Outbox,
    listener: &mut impl Listener,
) -> Result<(), String> {
    outbox
        .said
        .drain(..)
        .for_each(|(to, text)| listener.on_news(News::Said { rule, to, text }));
    Ok(())
}

fn check_accounts(position: &Position) -> Result<(), String> {
    match position
        .accounts
        .iter()
        .all(|account| account.0.abs() <= MAX_NUMBER)
    {
        true => Ok(()),
        false => Err(format!(
            "a player's cash has passed the limit of {MAX_NUMBER}"
        )),
    }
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
            let accept = |outbox: &mut Outbox| pass_on(Some(rule), outbox, self.listener);
            permitted &= self.house.permits(rule, permission, view, accept)?;
        }
        Ok(permitted)
    }

    /// `value` as the rules would have it.
    #[inline(always)]
    pub fn adjust<N: From<i64> + Into<i64>>(&mut self, modifier: Modifier, value: N) -> Result<N> {
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        view.adjust(self.house, modifier, value.into(), self.listener)
            .map(N::from)
    }

    /// [`Engine::adjust`] for a sum that is often nothing, which the rules are then not asked
    /// about.
    #[inline(always)]
    pub fn adjust_if_any(&mut self, modifier: Modifier, sum: Euro) -> Result<Euro> {
        if H::ANY && sum > Euro::ZERO {
            self.adjust(modifier, sum)
        } else {
            Ok(sum)
        }
    }

    /// The winners, as the rules would have them.
    pub fn judge(&mut self, ending: Ending, winners: Set<Seat>) -> Result<Set<Seat>> {
        StateView {
            position: self.position,
            vars: self.storage.vars(),
        }
        .judge(self.house, ending, winners, self.listener)
    }

    /// Has the rules react before all that is now on the agenda.
    #[inline(always)]
    pub fn notify(&mut self, reaction: Reaction) -> Result<Next> {
        let rules = self.house.defining(reaction.hook());
        if !rules.is_empty() {
            self.later(Task::React(reaction, rules, false));
        }
        Ok(Next::Agenda)
    }

    /// Has the rules react, and returns whether `task` can be done at once. If not, it has lapsed
    /// or is on the agenda.
    #[inline(always)]
    pub fn goes_on_to(
        &mut self,
        task: Task,
        (reaction, rules, may_veto): (Reaction, Set<RuleId>, bool),
    ) -> Result<bool> {
        match self.first_to_step_in(reaction, rules, may_veto)? {
            None => Ok(!self.has_lapsed(&task)),
            Some(first) => {
                self.later(task);
                self.step_in(first, reaction, may_veto).map(|_| false)
            }
        }
    }

    /// Has the rules react. One's effects settle before the next one's hook runs. A veto is of the
    /// task on top.
    #[inline(never)]
    pub fn react(
        &mut self,
        reaction: Reaction,
        rules: Set<RuleId>,
        may_veto: bool,
    ) -> Result<Next> {
        match self.first_to_step_in(reaction, rules, may_veto)? {
            Some(first) => self.step_in(first, reaction, may_veto),
            None => Ok(Next::Agenda),
        }
    }

    /// Runs the rules' hooks until one vetoes or asks for something, which most never do.
    #[inline(always)]
    fn first_to_step_in(
        &mut self,
        reaction: Reaction,
        mut rest: Set<RuleId>,
        may_veto: bool,
    ) -> Result<Option<Stepping>> {
        if let Reaction::OnShort(debtor, amount, ..) = reaction
            && (!self.position.is_in(debtor) || self.position.cash(debtor) >= amount)
        {
            return Ok(None);
        }
        for rule in rest.iter() {
            rest.remove(rule);
            self.listener.on_hook(rule, reaction.hook());
            let reacted =
                self.house
                    .react(rule, reaction, self.position, self.storage.vars_mut())?;
            if reacted.asks || may_veto && !reacted.lets {
                return Ok(Some((rule, reacted, rest)));
            }
        }
        Ok(None)
    }

    #[inline(never)]
    fn step_in(
        &mut self,
        (rule, reacted, rest): Stepping,
        reaction: Reaction,
        may_veto: bool,
    ) -> Result<Next> {
        if may_veto && !reacted.lets {
            self.storage.pop();
            self.later(Task::Nothing);
        }
        if !rest.is_empty() {
            self.later(Task::React(reaction, rest, may_veto));
        }
        if reacted.asks {
            self.house
                .hand_over(rule, reaction, |outbox: &mut Outbox| {
                    self.accept(Some(rule), outbox)
                })?;
        }
        Ok(Next::Agenda)
    }

    /// Puts the effects that a script called for on the agenda, or names the limit that they break.
    pub fn accept(&mut self, rule: Option<RuleId>, outbox: &mut Outbox) -> Result<(), String> {
        pass_on(rule, outbox, self.listener)?;
        let agenda = self.storage.agenda();
        let added = outbox.effects.len();
        if agenda.len() + added > MAX_WAITING {
            if agenda
                .iter()
                .filter(|task| matches!(task, Task::Apply(..)))
                .count()
                + added
                > MAX_WAITING
            {
                return Err(format!(
                    "more than {MAX_WAITING} effects are waiting at once; do they set each other off?"
                ));
            } else if agenda.len() + added > MAX_AGENDA {
                return Err(
                    "too many effects have begun within one another; do they set each other off?"
                        .into(),
                );
            }
        }
        for effect in outbox.effects.drain(..).rev() {
            self.storage.spent().effects += 1;
            self.storage.spent().moves += u16::from(effect.adds_a_move());
            self.later(Task::Apply(rule, effect));
        }
        if self.storage.spent().moves > MAX_ADDED_MOVES {
            return Err(format!(
                "the round never ends: rules added more than {MAX_ADDED_MOVES} moves to it"
            ));
        } else if self.storage.spent().effects > MAX_EFFECTS {
            return Err(format!(
                "more than {MAX_EFFECTS} effects between two moves; do they set each other off?"
            ));
        }
        check_accounts(self.position)
    }
}
