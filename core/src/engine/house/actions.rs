//! Actions: what a player may do before the throw, with one option or with arguments.

use crate::internal::engine::agenda::Task;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    ActionUse, ArgumentKind, Completion, Draft, Event, Form, HouseRules, Listener, MAX_ACTIONS,
    MAX_USES, Move, Question, Reaction, StateView, Step, Storage,
};
use crate::internal::nouns::{ChoiceId, OptionId, Seat, Set};
use crate::{Error, Fault, Result, phrase};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Finds which options of each action `seat` may use now, and returns whether there is any.
    pub fn open_actions(&mut self, seat: Seat) -> Result<bool> {
        if !self.storage.offers_actions() {
            return Ok(false);
        }
        let mut open = [Set::EMPTY; MAX_ACTIONS];
        let mut is_any_open = false;
        if self.position.terms.used.iter().sum::<u8>() < MAX_USES {
            for (index, (action, max_uses)) in self.ruleset.actions().enumerate() {
                self.position.terms.actions[index] = action;
                if self.position.terms.used[index] < max_uses {
                    open[index] = self.open_options(seat, action)?;
                    is_any_open |= !open[index].is_empty();
                }
            }
        }
        self.position.terms.open = open;
        Ok(is_any_open)
    }

    /// An action with arguments has one option, which begins it.
    fn open_options(&self, seat: Seat, action: ChoiceId) -> Result<Set<OptionId>> {
        if !self.ruleset.takes_arguments(action) {
            return self.house.open_options(action, seat, self.view());
        }
        let is_open = self.completion(seat).is_viable(Draft::new(action))?;
        Ok(Set::first(is_open.into()))
    }

    fn completion(&self, seat: Seat) -> Completion<'_, impl FnMut(&Draft) -> Result<bool>> {
        let house = self.house;
        let view = self.view();
        Completion::new(self.ruleset, view.position, seat, move |draft| {
            house.allows(seat, draft, view)
        })
    }

    /// The player uses no more actions in this turn.
    pub fn pass_actions(&mut self, seat: Seat) -> Result<Next> {
        self.position.terms.open = Default::default();
        self.await_throw(seat)
    }

    pub fn use_action(&mut self, seat: Seat, action: ChoiceId, option: OptionId) -> Result<Next> {
        if self.ruleset.takes_arguments(action) {
            return self.ask_argument(seat, Draft::new(action));
        }
        let mut options = self.count_use(seat, action);
        // The event is public, and which other options were open may depend on a secret.
        if self.ruleset.has_private_knowledge() {
            options = Set::only(option);
        }
        let question = Question {
            seat,
            choice: action,
            options,
            object: None,
            amount: None,
        };
        self.emit_answer(question, option)?;
        self.tell_its_rule(
            action,
            Reaction::OnUse(seat, ActionUse::Option(action, option)),
        )
    }

    /// Counts a use of `action`, after which the actions are offered again. Returns the options of
    /// it that were open.
    fn count_use(&mut self, seat: Seat, action: ChoiceId) -> Set<OptionId> {
        let earlier_actions = self
            .ruleset
            .actions()
            .take_while(|&(other, _)| other != action);
        let index = earlier_actions.count();
        self.position.terms.used[index] += 1;
        self.later(Task::OfferActions(seat));
        std::mem::take(&mut self.position.terms.open)[index]
    }

    /// A house rule asks a player for the arguments of an action, which may be out of turn.
    pub fn ask_to_use(&mut self, seat: Seat, action: ChoiceId) -> Result<Next> {
        let draft = Draft::new(action);
        if !self.completion(seat).is_viable(draft)? {
            return Ok(Next::Agenda);
        }
        self.position.terms.was_asked = true;
        self.ask_argument(seat, draft)
    }

    /// Asks for the next argument of `draft`. With none left to choose, the action is used.
    pub fn ask_argument(&mut self, seat: Seat, draft: Draft) -> Result<Next> {
        let ask = self.completion(seat).question(draft)?;
        if let Some(ask) = ask {
            self.position.terms.draft = Some(draft);
            self.position.terms.span = ask.span;
            return self.wait_for(Step::Argument(ask.question));
        }
        // A dead end counts as a use too, or a bot could walk into it for ever.
        if !self.position.terms.end_draft() {
            self.count_use(seat, draft.action);
        }
        if draft.next_argument(self.ruleset).is_some() {
            return Ok(Next::Agenda);
        }
        let cards = self.ruleset.card_arguments(draft.action);
        self.emit_worded(Event::Used { seat, draft, cards })?;
        self.tell_its_rule(
            draft.action,
            Reaction::OnUse(seat, ActionUse::Arguments(draft)),
        )
    }

    pub fn choose_argument(
        &mut self,
        seat: Seat,
        choice: ChoiceId,
        option: OptionId,
    ) -> Result<Next> {
        let Some(draft) = self.position.draft() else {
            return self.cancel_action(seat);
        };
        // `cancel` is the one legal move here whose choice is no argument.
        let Some(spec) = self.ruleset.argument(choice) else {
            return self.cancel_action(seat);
        };
        self.ask_argument(seat, draft.after(spec.kind, option))
    }

    /// Gives up the action whose arguments are being chosen. Nothing has happened.
    fn cancel_action(&mut self, seat: Seat) -> Result<Next> {
        if self.position.terms.end_draft() {
            return Ok(Next::Agenda);
        }
        self.wait_for(Step::Act(seat))
    }
}

impl StateView<'_> {
    /// Fails unless `play` is legal. Of an argument's range, the position knows only the ends and
    /// the rungs to be open, so the rule is asked about any number.
    pub(crate) fn check_move(self, house: &impl HouseRules, play: Move) -> Result<()> {
        let ruleset = house.ruleset();
        self.position.check_legal(ruleset, play)?;
        if let (Step::Argument(question), Some(draft)) = (self.position.step, self.position.draft())
            && let Move::Answer(choice, number) = play
            && let Form::Range(_) = ruleset.form(choice)
        {
            let mut completion = Completion::new(ruleset, self.position, question.seat, |draft| {
                house.allows(question.seat, draft, self)
            });
            if !completion.is_viable(draft.after(ArgumentKind::Number, number))? {
                let why = phrase!(
                    "the rule does not allow {} here",
                    ruleset.option(choice, number)
                );
                return Err(Error::of(Fault::Move, why));
            }
        }
        Ok(())
    }
}
