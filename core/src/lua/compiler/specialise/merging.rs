//! Merging paths, and the form in which a value passes from one block to another.

use super::value::{Case, Constant, NumberKind, Partial, TypeSet};
use super::{Attempt, CodePath, PathEnded, Specialiser};
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Edge, Op, RegisterClass, Terminator};
use crate::internal::lua::compiler::memory::{NUMBER_WORDS, TABLE_WORDS, word_of_number};

/// How a value of some type is kept in a register.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Representation {
    /// It needs none, since it is known or lost.
    Nothing,
    /// 0 for false and 1 for true, which a branch can test as it is.
    Flag,
    Whole,
    Float,
    Word,
}

fn representation(types: TypeSet) -> Representation {
    match (types.kinds(), types.numbers) {
        _ if types.is_lost => Representation::Nothing,
        (1, Some(NumberKind::Whole)) => Representation::Whole,
        (1, Some(NumberKind::Any)) => Representation::Float,
        (1, None) if types.constants.len() == 1 => Representation::Nothing,
        (1, None) if types.constants == [false, true].map(Constant::Boolean) => {
            Representation::Flag
        }
        _ => Representation::Word,
    }
}

impl<'a> Specialiser<'a> {
    pub(super) fn type_of(&mut self, value: Partial<'a>) -> TypeSet<'a> {
        let none = TypeSet::default();
        match value {
            Partial::Known(constant) => self.type_of_cases(&[(0, constant)]),
            Partial::OneOf(_, cases) => self.type_of_cases(cases),
            Partial::Whole(_) => TypeSet {
                numbers: Some(NumberKind::Whole),
                ..none
            },
            Partial::Float(_) => TypeSet {
                numbers: Some(NumberKind::Any),
                ..none
            },
            Partial::Table(_, shape) => TypeSet {
                shape: Some(shape),
                ..none
            },
            Partial::Text(_) => TypeSet {
                has_text: true,
                ..none
            },
            // A number in a word is a float.
            Partial::Word(_, types) => TypeSet {
                numbers: types.numbers.and(Some(NumberKind::Any)),
                ..types
            },
            Partial::Closure(_) | Partial::Deferred(..) | Partial::Lost => TypeSet {
                is_lost: true,
                ..none
            },
        }
    }

    fn type_of_cases(&mut self, cases: &[Case<Constant<'a>>]) -> TypeSet<'a> {
        self.work += cases.len() / 2;
        let mut numbers = None;
        let mut constants = Vec::new();
        for &(_, constant) in cases {
            match constant {
                _ if constant.as_small().is_some() => {
                    numbers = numbers.max(Some(NumberKind::Whole))
                }
                Constant::Number(_) => numbers = Some(NumberKind::Any),
                _ => constants.push(constant),
            }
        }
        constants.sort_unstable();
        constants.dedup();
        TypeSet {
            constants: self.arena.alloc_slice_copy(&constants),
            numbers,
            ..TypeSet::default()
        }
    }

    /// A word that can be of only one kind, as a value of that kind. Other values stay as they are.
    pub(super) fn refine(&mut self, value: Partial<'a>) -> Partial<'a> {
        let Partial::Word(word, types) = value else {
            return value;
        };
        if types.kinds() > 1 {
            value
        } else if types.numbers.is_some() {
            Partial::Float(self.unbox(word))
        } else if let Some(shape) = types.shape {
            Partial::Table(word, shape)
        } else if types.has_text {
            Partial::Text(word)
        } else {
            let cases = Vec::from_iter(
                types
                    .constants
                    .iter()
                    .map(|&constant| (self.words.number(constant), constant)),
            );
            self.one_of(word, cases)
        }
    }

    pub(super) fn unbox(&mut self, word: Operand) -> Operand {
        let bits = self.emit(Op::Subtract, &[word, Immediate(NUMBER_WORDS)]);
        self.emit(Op::FromBits, &[bits])
    }

    pub(super) fn word_of_constant(&mut self, constant: Constant<'a>) -> i64 {
        let word = constant
            .as_number()
            .map_or_else(|| self.words.number(constant), word_of_number);
        if self.words.items.len() as i64 >= TABLE_WORDS {
            self.work = usize::MAX / 2;
        }
        word
    }

    pub(super) fn word(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        Ok(match value {
            Partial::Known(number @ Constant::Number(_)) => {
                Operand::Number(self.word_of_constant(number))
            }
            Partial::Known(constant) => Immediate(self.word_of_constant(constant)),
            Partial::OneOf(selector, cases) => {
                let words = Vec::from_iter(
                    cases
                        .iter()
                        .map(|&(at, constant)| (at, self.word_of_constant(constant))),
                );
                self.look_up(selector, &words, |word| word)
            }
            Partial::Whole(_) | Partial::Float(_) => {
                let float = self.float(value)?;
                let bits = self.emit(Op::ToBits, &[float]);
                self.emit(Op::Add, &[bits, Immediate(NUMBER_WORDS)])
            }
            Partial::Table(word, _) | Partial::Text(word) | Partial::Word(word, _) => word,
            Partial::Closure(_) | Partial::Deferred(..) | Partial::Lost => {
                return Err(self.give_up(
                    "a function that the call made is stored, compared or passed to the game",
                ));
            }
        })
    }

    /// `value` where `test` holds, and else nil.
    pub(super) fn or_nil(&mut self, test: Operand, value: Partial<'a>) -> Attempt<Partial<'a>> {
        let word = self.word(value)?;
        let types = self.type_of(value);
        let word = self.select(test, word, Immediate(0));
        Ok(Partial::Word(
            word,
            self.assumptions.union(types, TypeSet::NIL),
        ))
    }

    /// Gives `block` a parameter for values of these types, if they need one. Returns its value.
    pub(super) fn add_parameter(&mut self, block: usize, types: TypeSet<'a>) -> Partial<'a> {
        let mut parameter = |class| {
            let register = self.graph.new_register(class);
            self.graph.blocks[block].parameters.push(register);
            Operand::Register(register)
        };
        match representation(types) {
            Representation::Nothing if types.is_lost => Partial::Lost,
            Representation::Nothing => Partial::Known(types.constants[0]),
            Representation::Flag => {
                let flag = parameter(RegisterClass::Integer);
                self.boolean(flag)
            }
            Representation::Whole => Partial::Whole(parameter(RegisterClass::Integer)),
            Representation::Float => Partial::Float(parameter(RegisterClass::Float)),
            Representation::Word => Partial::Word(parameter(RegisterClass::Integer), types),
        }
    }

    /// Ends the current path with a jump. Each of `parameters` is a place in the stack, and the types
    /// for which the block has a parameter.
    pub(super) fn jump(&mut self, to: usize, parameters: &[(usize, TypeSet<'a>)]) -> Attempt<()> {
        let mut arguments = Vec::new();
        for &(slot, types) in parameters {
            let value = self.path.stack[slot];
            arguments.push(match representation(types) {
                Representation::Nothing => continue,
                Representation::Flag => self.is_truthy(value)?,
                Representation::Whole => self.integer(value)?,
                Representation::Float => self.float(value)?,
                Representation::Word => self.word(value)?,
            });
        }
        self.terminate(Terminator::Jump(Edge { to, arguments }));
        Ok(())
    }

    /// Makes one path of several whose stacks are equally high, and makes it the current one.
    pub(super) fn merge(&mut self, mut paths: Vec<CodePath<'a>>) -> Attempt<()> {
        if paths.len() <= 1 {
            self.path = paths.pop().ok_or(PathEnded)?;
            return Ok(());
        }
        let block = self.new_block();
        let mut stack = paths[0].stack.clone();
        let mut parameters = Vec::new();
        self.work += stack.len() * paths.len() / 8;
        for (slot, merged) in stack.iter_mut().enumerate() {
            if paths[1..]
                .iter()
                .all(|path| path.stack[slot].is_same(merged))
            {
                continue;
            }
            let mut values = paths.iter().map(|path| path.stack[slot]);
            if let Some(reunited) = values
                .clone()
                .skip(1)
                .try_fold(*merged, |a, b| self.reunite(a, b))
            {
                *merged = reunited;
                continue;
            }
            let mut types = TypeSet::default();
            for value in &mut values {
                let own = self.type_of(value);
                types = self.assumptions.union(types, own);
            }
            *merged = self.add_parameter(block, types);
            parameters.push((slot, types));
        }
        for path in paths {
            self.path = path;
            // The types cover every value, so this cannot give up.
            let _ = self.jump(block, &parameters);
        }
        self.path = CodePath { block, stack };
        Ok(())
    }

    /// Two values that tests have narrowed from one need no parameter.
    fn reunite(&mut self, a: Partial<'a>, b: Partial<'a>) -> Option<Partial<'a>> {
        match (a, b) {
            (Partial::Word(word, a), Partial::Word(other, b)) if word == other => {
                Some(Partial::Word(word, self.assumptions.union(a, b)))
            }
            (Partial::OneOf(selector, a), Partial::OneOf(other, b)) if selector == other => {
                self.work += a.len() + b.len();
                let mut cases = [a, b].concat();
                cases.sort_unstable();
                cases.dedup();
                let agree = cases.windows(2).all(|pair| pair[0].0 != pair[1].0);
                agree.then(|| Partial::OneOf(selector, self.arena.alloc_slice_copy(&cases)))
            }
            _ => None,
        }
    }
}
