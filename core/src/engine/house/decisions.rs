//! House rules' own decisions: a question to one player or to all, and actions.

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Answers, Ask, Event, HouseRules, Listener, MAX_USES, Question, Reaction, StateView, Step,
    Storage,
};
use crate::internal::nouns::{ChoiceId, Id, OptionId, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// R12: a question with only one answer is not put.
    pub fn ask(&mut self, ask: Ask) -> Result<Next> {
        match ask.question.options.single() {
            Some(only) => self.answer_openly(ask, ask.option(only)),
            None => self.put(ask, false),
        }
    }

    fn put(&mut self, ask: Ask, sealed: bool) -> Result<Next> {
        self.position.terms.span = ask.span;
        self.position.terms.sealed = sealed;
        self.wait_for(Step::Choice(ask.question))
    }

    pub fn answer(&mut self, question: Question, option: OptionId) -> Result<Next> {
        let span = self.position.terms.span.take();
        let is_sealed = std::mem::take(&mut self.position.terms.sealed);
        if is_sealed && let Some(Task::AskNext(_, answers)) = self.storage.agenda().last_mut() {
            let Question { seat, choice, .. } = question;
            answers.given.insert(seat);
            answers.by_seat[seat.index()] = option;
            self.emit(Event::Sealed { seat, choice });
            return Ok(Next::Agenda);
        }
        self.answer_openly(Ask { question, span }, option)
    }

    fn answer_openly(&mut self, ask: Ask, option: OptionId) -> Result<Next> {
        let Question { seat, choice, .. } = ask.question;
        self.emit(Event::Answered(ask.question, option));
        self.tell_its_rule(choice, Reaction::OnAnswer(seat, (choice, option), ask))
    }

    /// Puts a sealed question to the next player who has not answered it, beginning with the player
    /// whose turn it is. Once all have answered, it opens the answers.
    pub fn ask_next(&mut self, ask: Ask, mut answers: Answers) -> Result<Next> {
        let position = *self.position;
        let first = position.current().unwrap_or(position.turn_order.order[0]);
        let asked = || {
            position
                .order_from(first)
                .filter(|&seat| position.is_in(seat))
        };
        for seat in asked() {
            if answers.given.contains(seat) {
                continue;
            }
            let Some(only) = ask.question.options.single() else {
                self.later(Task::AskNext(ask, answers));
                return self.put(ask.of(seat), true);
            };
            answers.by_seat[seat.index()] = ask.option(only);
        }

        answers.given = asked().collect();
        for seat in asked() {
            self.emit(Event::Answered(
                ask.of(seat).question,
                answers.by_seat[seat.index()],
            ));
        }
        let choice = ask.question.choice;
        self.tell_its_rule(choice, Reaction::OnAnswers((choice, answers), ask))
    }

    /// Finds which options of each action `seat` may use now, and returns whether there is any.
    pub fn open_actions(&mut self, seat: Seat) -> Result<bool> {
        if !self.storage.offers_actions() {
            return Ok(false);
        }
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        let mut terms = self.position.terms;
        terms.open = [Set::EMPTY; _];
        if terms.used.iter().sum::<u8>() < MAX_USES {
            for (index, (action, max_uses)) in self.ruleset.actions().enumerate() {
                terms.actions[index] = action;
                if terms.used[index] < max_uses {
                    terms.open[index] = self.house.open_options(action, seat, view)?;
                }
            }
        }
        self.position.terms = terms;
        Ok(terms.open.iter().any(|options| !options.is_empty()))
    }

    /// The player uses no more actions in this turn.
    pub fn pass_actions(&mut self, seat: Seat) -> Result<Next> {
        self.position.terms.open = Default::default();
        self.await_throw(seat)
    }

    pub fn use_action(&mut self, seat: Seat, action: ChoiceId, option: OptionId) -> Result<Next> {
        let index = self
            .ruleset
            .actions()
            .take_while(|&(other, _)| other != action)
            .count();
        let mut options = std::mem::take(&mut self.position.terms.open)[index];
        // The event is public, and which other options were open may depend on a secret.
        if !self.ruleset.secrets.is_empty() {
            options = Set::only(option);
        }
        self.position.terms.used[index] += 1;
        let question = Question {
            seat,
            choice: action,
            options,
            object: None,
            amount: None,
        };
        self.emit(Event::Answered(question, option));
        self.later(Task::OfferActions(seat));
        self.tell_its_rule(action, Reaction::OnUse(seat, (action, option)))
    }

    fn tell_its_rule(&mut self, choice: ChoiceId, reaction: Reaction) -> Result<Next> {
        self.react(reaction, Set::only(self.ruleset[choice].rule), false)
    }
}
