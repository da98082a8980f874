//! House rules' own decisions: a question to one player or to all, and actions.

use crate::Result;
use crate::engine::agenda::Task;
use crate::engine::machine::{Engine, Next};
use crate::engine::{
    Answers, Ask, Event, HouseRules, Listener, MAX_USES, News, Question, Reaction, StateView, Step,
    Storage,
};
use crate::nouns::{ChoiceId, Id, OptionId, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// R12: a question with one answer is not put.
    pub fn ask(&mut self, ask: Ask) -> Result<Next> {
        match ask.question.options.single() {
            Some(only) => self.answer_openly(ask, ask.option(only)),
            None => self.put(ask, false),
        }
    }

    fn put(&mut self, Ask { question, span }: Ask, sealed: bool) -> Result<Next> {
        self.position.terms.span = span;
        self.position.terms.sealed = sealed;
        self.wait_for(Step::Choice(question))
    }

    pub fn answer(
        &mut self,
        question @ Question { seat, choice, .. }: Question,
        option: OptionId,
    ) -> Result<Next> {
        let span = self.position.terms.span.take();
        let sealed = std::mem::take(&mut self.position.terms.sealed);
        let Some(Task::AskNext(_, answers)) = self.storage.agenda().last_mut().filter(|_| sealed)
        else {
            return self.answer_openly(Ask { question, span }, option);
        };
        answers.given.insert(seat);
        answers.by_seat[seat.index()] = option;
        self.listener.on_news(News::Sealed { seat, choice });
        Ok(Next::Agenda)
    }

    fn answer_openly(&mut self, ask: Ask, option: OptionId) -> Result<Next> {
        let Question { seat, choice, .. } = ask.question;
        self.emit(Event::Answered(ask.question, option));
        self.tell_its_rule(choice, Reaction::OnAnswer(seat, (choice, option), ask))
    }

    /// Puts a question to each player still in, from the one whose turn it is, and then shows all
    /// the answers.
    pub fn ask_next(&mut self, ask: Ask, mut answers: Answers) -> Result<Next> {
        let position = *self.position;
        let choice = ask.question.choice;
        let asked = || {
            position
                .from(position.current().unwrap_or(position.turn_order.order[0]))
                .filter(|&it| position.is_in(it))
        };
        for seat in asked().filter(move |&seat| !answers.given.contains(seat)) {
            let Some(only) = ask.question.options.single() else {
                self.later(Task::AskNext(ask, answers));
                return self.put(ask.of(seat), true);
            };
            answers.by_seat[seat.index()] = ask.option(only);
        }
        answers.given = asked().collect();
        asked().for_each(|seat| {
            self.emit(Event::Answered(
                ask.of(seat).question,
                answers.by_seat[seat.index()],
            ))
        });
        self.tell_its_rule(choice, Reaction::OnAnswers((choice, answers), ask))
    }

    /// Finds which options of each action are open, and returns the step for them if any is.
    pub fn open_actions(&mut self, seat: Seat) -> Result<Option<Question>> {
        let Some(act) = self.ruleset.act().filter(|_| self.storage.offers_actions()) else {
            return Ok(None);
        };
        let mut terms = self.position.terms;
        let view = StateView {
            position: self.position,
            vars: self.storage.vars(),
        };
        let has_uses = terms.used.iter().sum::<u8>() < MAX_USES;
        terms.open = [Set::EMPTY; _];
        for (at, (action, most)) in self.ruleset.actions().enumerate().filter(|_| has_uses) {
            terms.actions[at] = action;
            if terms.used[at] < most {
                terms.open[at] = self.house.open_options(action, seat, view)?;
            }
        }
        self.position.terms = terms;
        let any = terms.open.iter().any(|open| !open.is_empty());
        Ok(any.then_some(Question {
            seat,
            choice: act,
            options: Set::EMPTY,
            object: None,
            amount: None,
        }))
    }

    pub fn use_action(&mut self, seat: Seat, action: ChoiceId, option: OptionId) -> Result<Next> {
        let at = self
            .ruleset
            .actions()
            .take_while(|&(other, _)| other != action)
            .count();
        let options = std::mem::take(&mut self.position.terms.open)[at];
        self.position.terms.used[at] += 1;
        self.emit(Event::Answered(
            Question {
                seat,
                choice: action,
                options,
                object: None,
                amount: None,
            },
            option,
        ));
        self.later(Task::OfferActions(seat));
        self.tell_its_rule(action, Reaction::OnUse(seat, (action, option)))
    }

    fn tell_its_rule(&mut self, choice: ChoiceId, reaction: Reaction) -> Result<Next> {
        self.react(reaction, Set::only(self.ruleset[choice].rule), false)
    }
}
