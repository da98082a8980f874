//! Functions of numbers and strings that are left to Luau's own library: now if their arguments are
//! constants, and else in the call.

use super::cases::Selection;
use super::value::{Constant, GameList, Partial};
use super::{Attempt, PathEnded, Specialiser};
use crate::internal::lua::compiler::back::{Literal, MAX_LIBRARY_STEPS, call_library};
use crate::internal::lua::compiler::ir::Operand::Immediate;
use crate::internal::lua::compiler::ir::Service;

/// The most cases for which a function is called while compiling, and the work of each call.
const MAX_FOLDED_CALLS: usize = 64;
const WORK_OF_A_CALL: usize = 100;
/// The most entries of a table that is given to `gsub`.
const MAX_REPLACEMENTS: usize = 100;

/// The functions that give one string or one number, whatever they are given.
const GIVING_TEXT: &str =
    "string.char string.format string.lower string.rep string.reverse string.sub string.upper";
const GIVING_A_NUMBER: &str = "string.len math.acos math.asin math.atan math.atan2 math.cos math.cosh math.deg math.exp \
    math.fmod math.ldexp math.lerp math.log math.log10 math.map math.noise math.pow math.rad math.sin math.sinh math.tan \
    math.tanh bit32.arshift bit32.band bit32.bnot bit32.bor bit32.bxor bit32.countlz bit32.countrz bit32.extract \
    bit32.lrotate bit32.lshift bit32.replace bit32.rrotate bit32.rshift";

impl<'a> Specialiser<'a> {
    /// Leaves a function of numbers and strings to Luau.
    pub(super) fn call_luau(
        &mut self,
        name: &'a str,
        arguments: &[Partial<'a>],
        wanted: Option<usize>,
    ) -> Attempt<Vec<Partial<'a>>> {
        self.steps += i64::from(MAX_LIBRARY_STEPS);
        let is_pure = name == "tonumber"
            || (name.contains('.') && !name.starts_with("table.") && name != "math.random");
        if is_pure && let Some(results) = self.fold_call(name, arguments, wanted) {
            return Ok(results);
        }
        Ok(vec![self.call_at_run_time(name, arguments)?])
    }

    /// Calls the function now, for each case of its arguments, if at most one of them has several.
    fn call_now(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
    ) -> Option<Selection<Vec<Constant<'a>>>> {
        let varying = arguments
            .iter()
            .position(|argument| argument.constant().is_none());
        let (selector, cases) =
            self.enumerate(varying.map_or(Partial::NIL, |index| arguments[index]))?;
        if cases.len() > MAX_FOLDED_CALLS {
            return None;
        }
        let mut results = Vec::new();
        for (at, case) in cases {
            self.work += WORK_OF_A_CALL;
            let literal = |(index, argument): (usize, &Partial<'a>)| {
                self.as_argument(if Some(index) == varying {
                    case
                } else {
                    argument.constant()?
                })
            };
            let given: Vec<_> = arguments
                .iter()
                .enumerate()
                .map(literal)
                .collect::<Option<_>>()?;
            let returned = call_library(self.subject.library, name, &given)?;
            self.work += returned.len();
            results.push((
                at,
                returned
                    .iter()
                    .map(|result| self.primitive_constant(result))
                    .collect(),
            ));
        }
        Some((selector, results))
    }

    fn fold_call(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
        wanted: Option<usize>,
    ) -> Option<Vec<Partial<'a>>> {
        let (selector, results) = self.call_now(name, arguments)?;
        let count = wanted.unwrap_or(results[0].1.len());
        if wanted.is_none() && results.iter().any(|(_, returned)| returned.len() != count) {
            return None;
        }
        let result_at = |index: usize| {
            let cases = results
                .iter()
                .map(|(at, returned)| (*at, returned.get(index).copied().unwrap_or(Constant::Nil)));
            self.one_of(selector, cases)
        };
        Some((0..count).map(result_at).collect())
    }

    /// All the results as one list.
    pub(super) fn fold_to_list(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        self.steps += i64::from(MAX_LIBRARY_STEPS);
        let (selector, results) = self
            .call_now(name, arguments)
            .ok_or_else(|| self.refuse_arguments(name))?;
        let as_list = |(at, items): (_, Vec<_>)| {
            (
                at,
                Constant::List(GameList::Hidden(self.arena.alloc_slice_copy(&items))),
            )
        };
        let lists = Vec::from_iter(results.into_iter().map(as_list));
        Ok(self.one_of(selector, lists))
    }

    fn refuse_arguments(&mut self, name: &str) -> PathEnded {
        let why = self
            .arena
            .alloc_str(&format!("`{name}` is not compiled with these arguments"));
        self.give_up(why)
    }

    fn as_argument(&mut self, constant: Constant<'a>) -> Option<Literal> {
        match constant {
            Constant::Library("string.upper") => Some(Literal::ChangeOfCase("string.upper")),
            Constant::Library("string.lower") => Some(Literal::ChangeOfCase("string.lower")),
            _ => {
                let literal = self.literal_of(constant, 0, &mut { MAX_REPLACEMENTS });
                // A table of replacements may hold only what `gsub` takes as it is.
                let is_plain = |entry: &[Literal; 2]| {
                    entry
                        .iter()
                        .all(|part| matches!(part, Literal::Text(_) | Literal::Number(_)))
                };
                match &literal {
                    Literal::Table(entries) if !entries.iter().all(is_plain) => None,
                    _ => Some(literal),
                }
            }
        }
    }

    fn primitive_constant(&self, literal: &Literal) -> Constant<'a> {
        match literal {
            Literal::Nil => Constant::Nil,
            &Literal::Boolean(flag) => Constant::Boolean(flag),
            &Literal::Number(number) => Constant::number(number),
            Literal::Text(text) => Constant::Text(self.arena.alloc_str(text)),
            _ => Constant::Opaque,
        }
    }

    pub(super) fn call_at_run_time(
        &mut self,
        name: &'a str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        let gives_text = is_among(GIVING_TEXT, name);
        if !gives_text && !is_among(GIVING_A_NUMBER, name) {
            return Err(self.refuse_arguments(name));
        }
        let mut words = vec![Immediate(self.word_of_constant(Constant::Text(name)))];
        for &argument in arguments {
            words.push(self.word(argument)?);
        }
        let word = self.serve(
            Service::Library { gives_text },
            &words,
            "a function of the library fails, or gives a long string",
        )?;
        Ok(if gives_text {
            Partial::Text(word)
        } else {
            Partial::Float(self.unbox(word))
        })
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
