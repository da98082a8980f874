//! House rules' own decisions: a question to one player or to all.

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Answers, Ask, Event, HouseRules, Listener, Question, Reaction, Step, Storage,
};
use crate::internal::nouns::{ChoiceId, Id, OptionId, Set};
use crate::internal::words::{Verb, Word};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// R12: a question with only one answer is not put.
    pub fn ask(&mut self, mut ask: Ask) -> Result<Next> {
        if !self.ruleset.has_private_knowledge() {
            ask.question.options = self.open_answers(ask)?;
        }
        match ask.question.options.single() {
            Some(only) => self.answer_openly(ask, ask.option(only)),
            None => self.put(ask, false),
        }
    }

    /// The options of `ask` that its choice's `when` leaves open.
    fn open_answers(&self, ask: Ask) -> Result<Set<OptionId>> {
        if !self.ruleset.conditional.contains(ask.question.choice) {
            return Ok(ask.question.options);
        }
        Ok(ask.open_options(self.house.allowed_answers(ask, self.view())?))
    }

    /// Where a choice's `when` may read what others cannot know, the step keeps all the options,
    /// and only its player learns which are open.
    fn put(&mut self, ask: Ask, sealed: bool) -> Result<Next> {
        let may_be_private = sealed || self.ruleset.has_private_knowledge();
        if may_be_private && self.ruleset.conditional.contains(ask.question.choice) {
            self.position.terms.private_options = Some(self.open_answers(ask)?);
        }
        self.position.terms.span = ask.span;
        self.position.terms.sealed = sealed;
        self.wait_for(Step::Choice(ask.question))
    }

    pub fn answer(&mut self, question: Question, option: OptionId) -> Result<Next> {
        let span = self.position.terms.span.take();
        self.position.terms.private_options = None;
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

    pub fn emit_answer(&mut self, question: Question, option: OptionId) -> Result<()> {
        let choice = question.choice;
        let is_card = self.ruleset.card_choices.contains(choice)
            && self.ruleset[choice].options[option.index()] != Verb::Pass.word();
        self.emit_worded(if is_card {
            Event::ChoseCard(question, Some(option))
        } else {
            Event::Answered(question, option)
        })
    }

    fn answer_openly(&mut self, ask: Ask, option: OptionId) -> Result<Next> {
        let Question { seat, choice, .. } = ask.question;
        self.emit_answer(ask.question, option)?;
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
            self.emit_answer(ask.of(seat).question, answers.by_seat[seat.index()])?;
        }
        let choice = ask.question.choice;
        self.tell_its_rule(choice, Reaction::OnAnswers((choice, answers), ask))
    }

    pub fn tell_its_rule(&mut self, choice: ChoiceId, reaction: Reaction) -> Result<Next> {
        self.react(reaction, Set::only(self.ruleset[choice].rule), false)
    }
}
