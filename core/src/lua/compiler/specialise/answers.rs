//! The whole of a program: it calls the rule's function, and turns what that returns into a number,
//! as `Hooks::run` does for Luau.

use super::builder::{FALSE, TRUE};
use super::calls::Returned;
use super::value::{Constant, Partial};
use super::{Attempt, Specialiser};
use crate::internal::engine::{ArgumentKind, Ending, Form, Hook};
use crate::internal::lua::api::in_force::bounds;
use crate::internal::lua::call::NONE;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Op, Terminator};
use crate::internal::lua::compiler::memory::OUTPUTS;
use crate::internal::lua::compiler::{ABSENT, AnswerKind};
use crate::internal::nouns::{ChoiceId, OptionId, Set};

impl<'a> Specialiser<'a> {
    pub(super) fn answer_call(&mut self) -> Attempt<()> {
        let routine = self.subject.routine;
        let kind = routine.answer_kind(self.ruleset);
        let function = match Constant::of(
            self.at.rule,
            routine.function(self.ruleset, self.subject.images),
        ) {
            Constant::Nil => {
                self.terminate(Terminator::Return(Immediate(self.default_answer(kind))));
                return Ok(());
            }
            function => Partial::Known(function),
        };
        // The hook cannot ask for the number that it is working out.
        if let AnswerKind::Number(hook) = kind {
            self.asking.push((hook, None));
        }
        let arguments = self.arguments()?;
        if let AnswerKind::AllowedOptions(choice) | AnswerKind::AllowedAnswers(choice) = kind {
            let open = self.ask_about_each_option(choice, function, &arguments)?;
            self.terminate(Terminator::Return(open));
            return Ok(());
        }
        let wanted = (kind != AnswerKind::Winners).then_some(1);
        for Returned { path, values } in self.call(function, arguments, wanted) {
            self.path = path;
            if let Ok(answer) = self.answer(kind, values) {
                self.terminate(Terminator::Return(answer));
            }
        }
        Ok(())
    }

    /// A bit for each option that `when` allows. Only a question's `when` is given a step.
    fn ask_about_each_option(
        &mut self,
        choice: ChoiceId,
        when: Partial<'a>,
        arguments: &[Partial<'a>],
    ) -> Attempt<Operand> {
        let options = self.hidden_list(&self.options_of(choice));
        // The arguments are those of `when(game, player, option, step)`.
        let game = arguments[0];
        let player = arguments[1];
        let step = arguments.get(3);
        let open = match step {
            None => self.call_model("open_options", &[when, game, player, options])?,
            Some(&step) => {
                let offered = Partial::Whole(self.offered_options());
                self.call_model(
                    "allowed_answers",
                    &[when, game, player, options, step, offered],
                )?
            }
        };
        self.integer(open)
    }

    /// If the rule has no such function. The engine asks only for hooks that a rule has.
    fn default_answer(&self, kind: AnswerKind) -> i64 {
        match kind {
            AnswerKind::AllowedOptions(action) => {
                Set::<OptionId>::first(self.ruleset[action].options.len()).bits() as i64
            }
            AnswerKind::Option(_) | AnswerKind::OptionOfAction(_) | AnswerKind::Plan(_) => NONE,
            AnswerKind::NumberOfRange => ABSENT,
            _ => 1,
        }
    }

    fn answer(&mut self, kind: AnswerKind, values: Vec<Partial<'a>>) -> Attempt<Operand> {
        let first = self.exactly(1, values.clone())?[0];
        match kind {
            AnswerKind::Permission => self.lets(first),
            AnswerKind::Truth | AnswerKind::AllowedOptions(_) | AnswerKind::AllowedAnswers(_) => {
                self.is_truthy(first)
            }
            AnswerKind::Number(hook) => self.adjusted(hook, first),
            AnswerKind::Winners => self.winners(first, &values),
            AnswerKind::Option(choice) => {
                self.unless_nil(first, Immediate(NONE), |this, advice| {
                    this.option_of(choice, advice)
                })
            }
            AnswerKind::NumberOfRange => {
                self.unless_nil(first, Immediate(ABSENT), |this, advice| {
                    this.rounded_by(Op::Floor, advice)
                })
            }
            AnswerKind::OptionOfAction(action) => {
                self.unless_declined(first, |this, advice| this.option_of(action, advice))
            }
            AnswerKind::Plan(action) => {
                self.unless_declined(first, |this, advice| this.plan(action, advice))
            }
        }
    }

    fn adjusted(&mut self, hook: Hook, returned: Partial<'a>) -> Attempt<Operand> {
        let unchanged = self.input(self.subject.arguments.len() - 1, 0);
        self.unless_nil(returned, unchanged, |this, number| {
            this.rounded(number, bounds(hook))
        })
    }

    fn unless_declined(
        &mut self,
        advice: Partial<'a>,
        mut convert: impl FnMut(&mut Self, Partial<'a>) -> Attempt<Operand>,
    ) -> Attempt<Operand> {
        let declines = |advice: Constant| !advice.is_truthy() || advice == Constant::Text("pass");
        let answer = self.for_each_class(advice, declines, |this, advice| {
            let has_declined = this
                .enumerate(advice)
                .is_some_and(|(_, cases)| declines(cases[0].1));
            if has_declined {
                Ok(Partial::Whole(Immediate(NONE)))
            } else {
                convert(this, advice).map(Partial::Whole)
            }
        })?;
        self.integer(answer)
    }

    /// Leaves an output for each argument of the action: its option, its number or its set.
    fn plan(&mut self, action: ChoiceId, advice: Partial<'a>) -> Attempt<Operand> {
        let specs = self.ruleset.arguments(action);
        let table = self.expect_table(advice, Self::is_plain)?;
        self.expect_only_keys(
            table,
            &Vec::from_iter(specs.iter().map(|spec| Constant::Text(&spec.key))),
        )?;
        for (output, spec) in (OUTPUTS..).zip(specs) {
            self.at.site = self.site(output);
            let value = self.index(table, Partial::Known(Constant::Text(&spec.key)))?;
            let planned = self.unless_nil(value, Immediate(ABSENT), |this, value| {
                match (this.ruleset.form(spec.choice), spec.kind) {
                    (Form::Range(_), _) => this.rounded_by(Op::Floor, value),
                    (_, ArgumentKind::Objects { .. }) => {
                        // The first option closes the set, and the objects follow it.
                        let options = this.options_in(spec.choice, value)?;
                        let closing = this.emit(Op::And, &[options, TRUE]);
                        let has_only_objects = this.not(closing);
                        this.guard(
                            has_only_objects,
                            "a set of objects has something else in it",
                        )?;
                        Ok(this.emit(Op::ShiftRight, &[options, Immediate(1)]))
                    }
                    _ => this.option_of(spec.choice, value),
                }
            })?;
            self.store(Immediate(output), 0, planned);
        }
        Ok(FALSE)
    }

    /// `first` is the first of `values`. Any others must be players.
    fn winners(&mut self, first: Partial<'a>, values: &[Partial<'a>]) -> Attempt<Operand> {
        self.require_counted(values)?;
        if values.len() > 1 {
            return values.iter().try_fold(FALSE, |all, &winner| {
                let bit = self.bit_of_player(winner)?;
                Ok(self.emit(Op::Or, &[all, bit]))
            });
        }
        let is_player = |value| matches!(value, Constant::Player(_));
        self.unless_nil(first, Immediate(NONE), |this, named| {
            let bits = this.for_each_class(named, is_player, |this, named| {
                let names_a_player = this
                    .enumerate(named)
                    .is_some_and(|(_, cases)| is_player(cases[0].1));
                if names_a_player {
                    this.bit_of_player(named)
                } else {
                    this.list_of_winners(named)
                }
                .map(Partial::Whole)
            })?;
            this.integer(bits)
        })
    }

    fn list_of_winners(&mut self, list: Partial<'a>) -> Attempt<Operand> {
        let list = self.expect_table(list, Self::is_plain)?;
        let places = Vec::from_iter((1..=self.ruleset.players as i64).map(Constant::whole));
        self.expect_only_keys(list, &places)?;
        self.length(list)?;
        let winners = self.seats_in(list)?;
        let has_any = self.emit(Op::NotEqual, &[winners, FALSE]);
        let ending = self.input(0, 0);
        let is_at_cap = self.emit(Op::Equal, &[ending, Immediate(Ending::Cap as i64)]);
        let is_allowed = self.emit(Op::Or, &[has_any, is_at_cap]);
        self.guard(is_allowed, "the list of winners is empty")?;
        Ok(winners)
    }
}
