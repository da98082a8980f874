//! A function's arguments, read from the inputs that `inputs.rs` writes.

use super::builder::FALSE;
use super::value::{Constant, GameList, Partial};
use super::{Attempt, Specialiser};
use crate::internal::engine::{Argument, ArgumentKind, Cause, Ending, Form, Refusal, UNSEEN};
use crate::internal::lua::api::members::StepField;
use crate::internal::lua::compiler::front::Datum;
use crate::internal::lua::compiler::ir::Op;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::memory::{INPUT_WORDS, INPUTS};
use crate::internal::lua::compiler::{Routine, declaration};
use crate::internal::nouns::{ChoiceId, Id};
use crate::internal::words::Word;

impl<'a> Specialiser<'a> {
    /// A word of the argument at this index, which counts from the one after the game.
    pub(super) fn input(&mut self, argument: usize, word: usize) -> Operand {
        self.load(
            Immediate(INPUTS + argument as i64 * INPUT_WORDS + word as i64),
            0,
        )
    }

    /// The game, and then the arguments.
    pub(super) fn arguments(&mut self) -> Attempt<Vec<Partial<'a>>> {
        let mut values = vec![Partial::Known(Constant::Game)];
        for (index, &argument) in self.subject.arguments.iter().enumerate() {
            self.at.site = index as u64;
            values.push(self.argument(index, argument)?);
        }
        Ok(values)
    }

    fn argument(&mut self, index: usize, sample: Argument) -> Attempt<Partial<'a>> {
        let first = self.input(index, 0);
        Ok(match sample {
            Argument::Cause(_) => self.one_word(first, Cause::NAMES.into_iter()),
            Argument::Refusal(_) => self.one_word(first, Refusal::words()),
            Argument::Ending(_) => self.one_word(first, Ending::words()),
            Argument::Player(_) => self.item_of(GameList::Players, first),
            Argument::PlayerOrNobody(_) => self.player_or_nil(first),
            Argument::Object(_) => self.item_of(GameList::Objects, first),
            Argument::Square(_) => self.square_at(first),
            Argument::Card(_) => self.one_of(first, (0..).zip(self.all_cards())),
            Argument::Number(_) | Argument::Sum(_) => Partial::Whole(first),
            Argument::Face(_) => self.face(first),
            Argument::Flag(_) => self.boolean(first),
            Argument::Option(choice, _) => self.option_value(choice, first),
            Argument::Players(_) => {
                self.list_of_bits(self.items_of(GameList::Players).into_iter(), first)?
            }
            Argument::Answers(choice, _) => self.answers(index, choice)?,
            Argument::Ask(ask) => self.step(index, ask.question.choice)?,
            Argument::Draft(draft) => self.action_arguments(index, draft.action)?,
        })
    }

    fn one_word(
        &mut self,
        index: Operand,
        words: impl Iterator<Item = &'static str>,
    ) -> Partial<'a> {
        let mut cases = Vec::new();
        for (at, word) in (0..).zip(words) {
            cases.push((at, Constant::Text(word)));
        }
        self.one_of(index, cases)
    }

    /// The face of a rule's own die often picks a name, as in `"card" .. face`, so each is a case.
    fn face(&mut self, face: Operand) -> Partial<'a> {
        match self.subject.routine {
            Routine::OnResult(die) => {
                let faces = 1..=i64::from(self.ruleset[die].sides);
                self.one_of(face, faces.map(|face| (face, Constant::whole(face))))
            }
            _ => Partial::Whole(face),
        }
    }

    /// The options of a list as the rule wrote them, so that a number comes back a number.
    pub(super) fn options_of(&self, choice: ChoiceId) -> Vec<Constant<'a>> {
        let ruleset = self.ruleset;
        let rule = ruleset[choice].rule;
        let image = &self.subject.images[rule.index()];
        let written = image.field(declaration(ruleset, image, choice), "options");
        let option = |(index, word): (usize, &'a String)| match written {
            Datum::Table(_) | Datum::Opaque => Constant::of(rule, image.item(written, index + 1)),
            _ => Constant::Text(word),
        };
        ruleset[choice]
            .options
            .iter()
            .enumerate()
            .map(option)
            .collect()
    }

    fn option_value(&mut self, choice: ChoiceId, option: Operand) -> Partial<'a> {
        let Form::Range(range) = self.ruleset.form(choice) else {
            return self.one_of(option, (0..).zip(self.options_of(choice)));
        };
        let above_min = self.emit(Op::Multiply, &[option, Operand::Number(range.step)]);
        Partial::Whole(self.emit(Op::Add, &[above_min, Operand::Number(range.min)]))
    }

    /// The table of everybody's answers, by colour.
    fn answers(&mut self, index: usize, choice: ChoiceId) -> Attempt<Partial<'a>> {
        let table = self.new_table("answers")?;
        let given = self.input(index, 0);
        for seat in self.ruleset.seats() {
            let bit = self.emit(Op::And, &[given, Immediate(1 << seat.index())]);
            let is_given = self.emit(Op::NotEqual, &[bit, FALSE]);
            let option = self.input(index, 1 + seat.index());
            let answer = self.option_value(choice, option);
            let answer = self.or_nil(is_given, answer)?;
            self.assign(
                table,
                Partial::Known(Constant::Text(&self.ruleset.edition[seat].id)),
                answer,
            )?;
        }
        Ok(table)
    }

    /// `value`, or nil if `input` is -1.
    fn if_given(&mut self, input: Operand, value: Partial<'a>) -> Attempt<Partial<'a>> {
        let is_given = self.emit(Op::NotEqual, &[input, Immediate(-1)]);
        self.or_nil(is_given, value)
    }

    /// It lacks `moves`, which a rule has little use for. A function that reads them gives up.
    fn step(&mut self, index: usize, choice: ChoiceId) -> Attempt<Partial<'a>> {
        let [object, amount, first, last] = [0, 1, 2, 3].map(|word| self.input(index, word));
        for &field in StepField::ALL {
            let value = match (field, self.ruleset.form(choice)) {
                (StepField::Kind, _) => Partial::Known(Constant::Text(&self.ruleset[choice].name)),
                (StepField::Object, _) => {
                    let objects = (0..).zip(self.items_of(GameList::Objects));
                    self.one_of(object, [(-1, Constant::Nil)].into_iter().chain(objects))
                }
                (StepField::Amount, _) => self.if_given(amount, Partial::Whole(amount))?,
                (StepField::Min | StepField::Max, Form::Range(_)) => {
                    let end = if field == StepField::Min { first } else { last };
                    let number = self.option_value(choice, end);
                    self.if_given(end, number)?
                }
                (StepField::Min | StepField::Max | StepField::Advice | StepField::Args, _) => {
                    Partial::NIL
                }
                (StepField::Moves, _) => continue,
            };
            self.inputs.push((field.word(), value));
        }
        Ok(Partial::Known(Constant::Step))
    }

    /// For a question's `when`, whose last argument is the step: a bit for each option that is offered.
    pub(super) fn offered_options(&mut self) -> Operand {
        self.input(self.subject.arguments.len() - 1, 4)
    }

    fn action_arguments(&mut self, index: usize, action: ChoiceId) -> Attempt<Partial<'a>> {
        let chosen = self.input(index, 0);
        for (place, spec) in self.ruleset.arguments(action).iter().enumerate() {
            self.at.site = self.site(place);
            let stored = self.input(index, 1 + place);
            let is_settled = self.emit(Op::Less, &[Immediate(place as i64), chosen]);
            let listed = match spec.kind {
                ArgumentKind::Player => self.items_of(GameList::Players),
                ArgumentKind::Object => self.items_of(GameList::Objects),
                ArgumentKind::Listed => self.options_of(spec.choice),
                ArgumentKind::Number => {
                    let number = self.option_value(spec.choice, stored);
                    let value = self.or_nil(is_settled, number)?;
                    self.inputs.push((&spec.key, value));
                    continue;
                }
                ArgumentKind::Objects { .. } => {
                    // A set that is being chosen counts once it has an object.
                    let has_begun = self.emit(Op::NotEqual, &[stored, FALSE]);
                    let counts = self.emit(Op::Or, &[is_settled, has_begun]);
                    let value = self.either(counts, |this, counts| {
                        if counts {
                            this.list_of_bits(this.items_of(GameList::Objects).into_iter(), stored)
                        } else {
                            Ok(Partial::NIL)
                        }
                    })?;
                    self.inputs.push((&spec.key, value));
                    continue;
                }
            };
            let is_seen = self.emit(Op::NotEqual, &[stored, Immediate(UNSEEN.into())]);
            let is_known = self.emit(Op::And, &[is_settled, is_seen]);
            let selector = self.select(is_known, stored, Immediate(-1));
            let value = self.one_of(
                selector,
                [(-1, Constant::Nil)].into_iter().chain((0..).zip(listed)),
            );
            self.inputs.push((&spec.key, value));
        }
        Ok(Partial::Known(Constant::Arguments))
    }
}
