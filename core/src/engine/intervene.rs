//! Changing a game between two moves: effects from the prompt, other house rules, the clock.

use super::agenda::{MAX_AGENDA, Task};
use super::machine::{Engine, Next};
use super::{
    Answers, Ask, Cause, Effect, Form, Hook, HouseRules, Listener, Outbox, Question, Reaction,
    Ruleset,
};
use super::{Secret, State, Step, Storage};
use crate::nouns::{ChoiceId, DieId, Id, RuleId, find};
use crate::{Error, ErrorKind, Fault, Result, phrase};

impl<S: Storage> State<S> {
    /// R14: the agreed minutes have run out, so the round under way is the last.
    pub fn call_time(&mut self) {
        self.position.turn_order.last_round = self.position.round();
        self.position.turn_order.timed = true;
    }

    /// Writes variables and settles effects, and then asks the pending step afresh.
    pub fn intervene(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        writes: &[(usize, i64)],
        effects: &[Effect],
        listener: &mut impl Listener,
    ) -> Result<()> {
        self.suspend(house.ruleset())?;
        for &(slot, value) in writes {
            self.storage.vars_mut()[slot] = value;
        }
        let mut engine = Engine::new(house, self, listener);
        let mut outbox = Outbox {
            effects: effects.to_vec(),
            said: Vec::new(),
        };
        engine
            .accept(None, &mut outbox)
            .map_err(|limit| Error::new(Fault::Script, limit))?;
        engine.settle(Next::Agenda)
    }

    /// Goes on under other house rules. What keeps its name is kept, the rest is dropped,
    /// and a rule that is new to a game under way gets its `on_setup`.
    pub fn adopt(
        &mut self,
        old: &Ruleset,
        house: &impl HouseRules<Storage = S>,
        to: &mut impl Listener,
    ) -> Result<()> {
        let new = house.ruleset();
        let before = self.storage.clone();
        self.suspend(old)?;
        self.storage.vars_mut().fill(0);
        for variable in &new.variables {
            let values =
                &mut self.storage.vars_mut()[variable.slot..][..new.holders(variable.scope)];
            let mut earlier = old.variables_of(variable.scope);
            match earlier.find(|was| was.name == variable.name && was.boolean == variable.boolean) {
                Some(was) => values.copy_from_slice(&before.vars()[was.slot..][..values.len()]),
                None => values.fill(variable.first),
            }
        }
        for secret in &new.secrets {
            let is_same = |was: &&Secret| {
                (&old[was.die].name, old[was.die].sides)
                    == (&new[secret.die].name, new[secret.die].sides)
            };
            if let Some(was) = old.secrets.iter().find(is_same) {
                self.storage.vars_mut()[secret.slot..][..new.players]
                    .copy_from_slice(&before.vars()[was.slot..][..new.players]);
            }
        }
        let used = std::mem::take(&mut self.position.terms).used;
        for (at, (action, _)) in new.actions().enumerate() {
            let was = old
                .actions()
                .position(|(was, _)| old[was].name == new[action].name);
            self.position.terms.used[at] = was.map_or(0, |was| used[was]);
        }
        let renumbering = Renumbering { old, new };
        for task in self.storage.agenda() {
            *task = renumbering.task(*task).unwrap_or(Task::Nothing);
        }
        if !self.position.order().is_empty() {
            let is_new = |&rule: &RuleId| old.rules.iter().all(|was| was.name != new[rule].name);
            let rules = new.defining(Hook::OnSetup).iter().filter(is_new).collect();
            // While secrets are dealt, every rule's setup is still to come.
            if !self
                .storage
                .agenda()
                .iter()
                .any(|task| matches!(task, Task::SetUp))
            {
                self.storage
                    .push(Task::React(Reaction::OnSetup(), rules, false));
            }
            self.storage.push(Task::DealSecrets);
        }
        Engine::new(house, self, to).settle(Next::Agenda)
    }

    /// Turns the pending step back into the task that asked it, since its terms may change.
    fn suspend(&mut self, ruleset: &Ruleset) -> Result<()> {
        if self.storage.agenda().len() > MAX_AGENDA {
            return Err(Error::of(
                Fault::Move,
                phrase!("too much is waiting to be settled; make a move first"),
            ));
        }
        self.storage.spent().effects = 0;
        let sealed = self.position.is_sealed(ruleset);
        let span = self.position.terms.span.take();
        self.position.terms.sealed = false;
        self.storage.push(match self.position.step {
            // What asked it is still on the agenda.
            _ if sealed => Task::Nothing,
            step @ Step::Choice(act) if step.is_act() => Task::OfferActions(act.seat),
            Step::Order(_) => Task::RollOff,
            Step::Dice(seat) => Task::AwaitThrow(seat),
            Step::Card(seat, deck) => Task::Draw(seat, deck),
            Step::Die(seat, die) => Task::Apply(None, Effect::Roll(seat, die)),
            Step::Buy(offer) => Task::OfferObject(offer.seat, offer.object),
            Step::Invest(offer) => Task::OfferLevel(offer.seat, offer.object),
            Step::Sell(debt) => Task::Raise(debt),
            Step::Choice(question) => Task::Apply(None, Effect::Ask(Ask { question, span })),
            Step::Over(_) => return Err(Error::of(Fault::Move, ErrorKind::GameOver)),
        });
        Ok(())
    }
}

/// Finds by name, in a new ruleset, what an old one had numbered.
struct Renumbering<'a> {
    old: &'a Ruleset,
    new: &'a Ruleset,
}

impl Renumbering<'_> {
    fn task(&self, mut task: Task) -> Option<Task> {
        match &mut task {
            Task::React(reaction, rules, _) => {
                let defining = self.new.defining(reaction.hook());
                *rules = rules
                    .iter()
                    .filter_map(|rule| self.rule(rule))
                    .filter(|&rule| defining.contains(rule))
                    .collect();
                if let Reaction::OnPay(_, _, cause, _) | Reaction::OnShort(_, _, cause, _) =
                    reaction
                {
                    self.cause(cause);
                }
            }
            Task::Apply(rule, effect) => {
                if let Some(old) = *rule {
                    *rule = Some(self.rule(old)?);
                }
                match effect {
                    Effect::Ask(ask) | Effect::AskAll(ask) => *ask = self.ask(*ask)?,
                    Effect::Roll(_, die) | Effect::Reveal(_, die) => *die = self.die(*die)?,
                    _ => {}
                }
            }
            // Answers that are already sealed count only if they still mean the same.
            Task::AskNext(ask, answers) => {
                let old = ask.question.choice;
                let new = self
                    .ask(*ask)
                    .filter(|new| self.new.sealable.contains(new.question.choice))?;
                let choice = new.question.choice;
                if (self.old.form(old), &self.old[old].options)
                    != (self.new.form(choice), &self.new[choice].options)
                {
                    *answers = Answers::default();
                }
                *ask = new;
            }
            Task::Raise(debt) | Task::SellAll(debt) | Task::Leave(debt) => {
                self.cause(&mut debt.cause)
            }
            _ => {}
        }
        Some(task)
    }

    fn cause(&self, cause: &mut Cause) {
        if let Cause::Rule(rule) = cause {
            *rule = rule.and_then(|rule| self.rule(rule));
        }
    }

    fn rule(&self, old: RuleId) -> Option<RuleId> {
        find(&self.new.rules, |rule| rule.name == self.old[old].name)
    }

    fn die(&self, old: DieId) -> Option<DieId> {
        find(&self.new.dice, |die| die.name == self.old[old].name)
    }

    fn ask(&self, Ask { question, span }: Ask) -> Option<Ask> {
        let old = &self.old[question.choice];
        let choice: ChoiceId = find(&self.new.choices, |choice| choice.name == old.name)?;
        let (options, span) = match (self.old.form(question.choice), self.new.form(choice), span) {
            (Form::Range(was), Form::Range(range), Some(span)) => range
                .span(was.number(span.0), was.number(span.1))
                .map(|span| (span.rungs(), Some(span)))?,
            (Form::Listed, Form::Listed, _) => {
                let renumbered =
                    |name: &String| find(&self.new[choice].options, |option| option == name);
                (
                    question
                        .options
                        .iter()
                        .filter_map(|option| renumbered(&old.options[option.index()]))
                        .collect(),
                    None,
                )
            }
            _ => return None,
        };
        (!options.is_empty()).then_some(Ask {
            question: Question {
                choice,
                options,
                ..question
            },
            span,
        })
    }
}
