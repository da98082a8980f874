//! Changing a game between two moves: effects from the prompt, other house rules, the clock.

use super::agenda::{MAX_AGENDA, Task};
use super::machine::{Engine, Next};
use super::renumbering::Renumbering;
use super::{
    Ask, Effect, Hook, HouseRules, Listener, Outbox, Reaction, Ruleset, State, Step, Storage,
};
use crate::internal::nouns::RuleId;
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

    /// Goes on under the rules of `house`. Variables, secrets and waiting tasks are kept if they
    /// keep their names, and are otherwise dropped. A rule that is new to the game is set up.
    pub fn change_rules(
        &mut self,
        old: &Ruleset,
        house: &impl HouseRules<Storage = S>,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let new = house.ruleset();
        let renumbering = Renumbering { old, new };
        let old_vars = self.storage.vars().to_vec();
        self.suspend(old)?;

        self.storage.clear_vars(new.slots());
        renumbering.copy_vars(&old_vars, self.storage.vars_mut());
        let old_uses = std::mem::take(&mut self.position.terms).used;
        self.position.terms.used = renumbering.action_uses(old_uses);
        for task in self.storage.agenda() {
            *task = renumbering.task(*task).unwrap_or(Task::Nothing);
        }

        let has_begun = !self.position.order().is_empty();
        if has_begun {
            // While secrets are being dealt, every rule's `on_setup` is still to come.
            let setup_is_pending = self
                .storage
                .agenda()
                .iter()
                .any(|task| matches!(task, Task::SetUp));
            if !setup_is_pending {
                let is_new =
                    |&rule: &RuleId| old.rules.iter().all(|known| known.name != new[rule].name);
                let new_rules = new.defining(Hook::OnSetup).iter().filter(is_new).collect();
                self.storage
                    .push(Task::React(Reaction::OnSetup(), new_rules, false));
            }
            self.storage.push(Task::DealSecrets);
        }
        Engine::new(house, self, listener).settle(Next::Agenda)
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
        let is_sealed = self.position.is_sealed(ruleset);
        let span = self.position.terms.span.take();
        self.position.terms.sealed = false;
        self.position.terms.private_options = None;
        self.position.terms.pile = Default::default();
        // The arguments that were chosen so far may no longer be open, so the action begins anew.
        let draft = self.position.draft();
        let was_asked = self.position.terms.end_draft();
        self.storage.push(match self.position.step {
            // The task that asked it is still on the agenda.
            _ if is_sealed => Task::Nothing,
            Step::Order(_) => Task::RollOff,
            Step::Act(seat) => Task::OfferActions(seat),
            Step::Dice(seat) => Task::AwaitThrow(seat),
            Step::Card(seat, deck) => Task::Draw(seat, deck),
            Step::Die(seat, die) => Task::Apply(None, Effect::Roll(seat, die)),
            Step::CommonDie(_, die) => Task::Apply(None, Effect::RollCommon(die)),
            Step::HandCard(seat, deck) => Task::Apply(None, Effect::DrawToHand(seat, deck)),
            Step::Argument(question) => match draft {
                Some(draft) if was_asked => {
                    Task::Apply(None, Effect::AskToUse(question.seat, draft.action))
                }
                _ => Task::OfferActions(question.seat),
            },
            Step::Buy(offer) => Task::OfferObject(offer.seat, offer.object),
            Step::Invest(offer) => Task::OfferLevel(offer.seat, offer.object),
            Step::Sell(debt) => Task::Raise(debt),
            Step::Choice(question) => Task::Apply(None, Effect::Ask(Ask { question, span })),
            Step::Over(_) => return Err(Error::of(Fault::Move, ErrorKind::GameOver)),
        });
        Ok(())
    }
}
