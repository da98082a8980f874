//! Truth, equality and order.

use super::builder::{FALSE, TRUE};
use super::value::{Constant, LOST, Partial, TypeSet};
use super::{Attempt, Specialiser};
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Op, Service};
use crate::internal::lua::compiler::memory::{FALSE_WORD, NUMBER_WORDS};

const UNKNOWN: &str = "a very long string, or a table with special metamethods, is compared";

impl<'a> Specialiser<'a> {
    pub(super) fn is_truthy(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        Ok(match self.refine(value) {
            Partial::Known(constant) => Immediate(constant.is_truthy().into()),
            Partial::OneOf(selector, cases) => {
                self.test_cases(selector, cases, Constant::is_truthy)
            }
            Partial::Word(word, types)
                if !types.constants.iter().all(|constant| constant.is_truthy()) =>
            {
                self.emit(Op::Below, &[Immediate(FALSE_WORD), word])
            }
            Partial::Lost => return Err(self.give_up(LOST)),
            _ => TRUE,
        })
    }

    pub(super) fn is_nil(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        self.equals(value, Partial::NIL)
    }

    /// Gives up in the calls in which `value` is nil.
    pub(super) fn expect_present(
        &mut self,
        value: Partial<'a>,
        why: &'a str,
    ) -> Attempt<Partial<'a>> {
        let is_nil = self.is_nil(value)?;
        let is_present = self.not(is_nil);
        self.guard(is_present, why)?;
        Ok(self.without_nil(value))
    }

    /// `and` or `or`, with both sides at hand.
    pub(super) fn logical(
        &mut self,
        left: Partial<'a>,
        right: Partial<'a>,
        keeps_truthy: bool,
    ) -> Attempt<Partial<'a>> {
        if let Some((selector, cases)) = self.zip(left, right) {
            let pick = |[left, right]: [Constant<'a>; 2]| {
                if left.is_truthy() == keeps_truthy {
                    left
                } else {
                    right
                }
            };
            return Ok(self.one_of(
                selector,
                cases.into_iter().map(|(at, pair)| (at, pick(pair))),
            ));
        }
        let is_truthy = self.is_truthy(left)?;
        self.either(is_truthy, |this, is_truthy| {
            if is_truthy != keeps_truthy {
                return Ok(right);
            }
            Ok(this.narrow(left, !is_truthy, |constant| {
                constant.is_truthy() == is_truthy
            }))
        })
    }

    pub(super) fn equals(&mut self, a: Partial<'a>, b: Partial<'a>) -> Attempt<Operand> {
        let [a, b] = [a, b].map(|value| self.refine(value));
        if let Some(pairs) = self.zip(a, b) {
            let (selector, cases) = self.convert_selection(pairs, UNKNOWN, |[a, b]| a.equals(b))?;
            return Ok(self.test_cases(selector, &cases, |is_equal| is_equal));
        }
        if let (Partial::Closure(_), Partial::Known(other))
        | (Partial::Known(other), Partial::Closure(_)) = (a, b)
            && other.type_name().is_some_and(|name| name != "function")
        {
            return Ok(FALSE);
        }
        let [a_types, b_types] = [a, b].map(|value| self.type_of(value));
        self.require(!a_types.is_lost && !b_types.is_lost, LOST)?;
        let is_unknown = |types: TypeSet, other: Partial| {
            types.constants.contains(&Constant::Opaque) && other != Partial::NIL
        };
        self.require(!is_unknown(a_types, b) && !is_unknown(b_types, a), UNKNOWN)?;

        let may_be_numbers = a_types.numbers.is_some() && b_types.numbers.is_some();
        if may_be_numbers && a_types.kinds() == 1 && b_types.kinds() == 1 {
            return self.compare_numbers(a, b, Op::Equal, Op::FloatEqual);
        }
        if !may_be_numbers && let Some(test) = self.compare_selectors(a, b) {
            return Ok(test);
        }
        let may_be_same = may_be_numbers
            || a_types
                .constants
                .iter()
                .any(|constant| b_types.constants.binary_search(constant).is_ok())
            || (a_types.shape.is_some() && b_types.shape.is_some());
        let needs_contents = (a_types.has_text && self.may_be_string(b))
            || (b_types.has_text && self.may_be_string(a));
        if !may_be_same && !needs_contents {
            return Ok(FALSE);
        }
        let words = [self.word(a)?, self.word(b)?];
        let is_same = self.emit(
            if needs_contents {
                Op::Serve(Service::SameText)
            } else {
                Op::Equal
            },
            &words,
        );
        if !may_be_numbers {
            return Ok(is_same);
        }
        // The bits of a word that is no number make a NaN, which equals nothing.
        let floats = words.map(|word| self.unbox(word));
        let is_same_number = self.emit(Op::FloatEqual, &floats);
        let is_no_number = self.emit(Op::Below, &[words[0], Immediate(NUMBER_WORDS)]);
        Ok(self.select(is_no_number, is_same, is_same_number))
    }

    /// Equality of two selections, as in `object.owner == player`, where each constant of the first
    /// has one selector. Most often the two selectors then need no translating.
    fn compare_selectors(&mut self, a: Partial<'a>, b: Partial<'a>) -> Option<Operand> {
        let (Partial::OneOf(a_selector, a_cases), Partial::OneOf(b_selector, b_cases)) = (a, b)
        else {
            return None;
        };
        self.work += a_cases.len() * b_cases.len() / 16;
        let mut translated: Vec<(i64, i64)> = Vec::new();
        for &(at, constant) in b_cases {
            let mut matches = a_cases.iter().filter(|case| case.1 == constant);
            translated.push((at, matches.next().map_or(i64::MIN, |case| case.0)));
            if matches.next().is_some() {
                return None;
            }
        }
        let b_selector = self.look_up(b_selector, &translated, |selector| selector);
        Some(self.emit(Op::Equal, &[a_selector, b_selector]))
    }

    fn compare_numbers(
        &mut self,
        a: Partial<'a>,
        b: Partial<'a>,
        on_integers: Op,
        on_floats: Op,
    ) -> Attempt<Operand> {
        if let (Some(a), Some(b)) = (self.as_integer(a), self.as_integer(b)) {
            return Ok(self.emit(on_integers, &[a, b]));
        }
        let floats = [self.float(a)?, self.float(b)?];
        Ok(self.emit(on_floats, &floats))
    }

    fn may_be_string(&mut self, value: Partial<'a>) -> bool {
        let types = self.type_of(value);
        types.has_text
            || types
                .constants
                .iter()
                .any(|constant| constant.as_text().is_some())
    }

    /// [`Self::is_less`] for what may be two strings, or two numbers.
    fn is_less_by_kind(
        &mut self,
        a: Partial<'a>,
        b: Partial<'a>,
        allows_equal: bool,
    ) -> Attempt<Operand> {
        let is_number = |constant: Constant| constant.as_number().is_some();
        let is_less = self.for_each_class(a, is_number, |this, a| {
            if this.type_of(a).numbers.is_some() {
                let number = Partial::Float(this.float(a)?);
                return this.is_less(number, b, allows_equal).map(Partial::Whole);
            }
            let words = [this.word(a)?, this.word(b)?];
            let order = this.serve(
                Service::OrderOfTexts,
                &words,
                "what is compared has no order",
            )?;
            Ok(Partial::Whole(this.emit(
                Op::Less,
                &[order, Immediate(1 + i64::from(allows_equal))],
            )))
        })?;
        self.integer(is_less)
    }

    /// `<`, or with `allows_equal`, `<=`.
    pub(super) fn is_less(
        &mut self,
        a: Partial<'a>,
        b: Partial<'a>,
        allows_equal: bool,
    ) -> Attempt<Operand> {
        let has_numbers = self.type_of(a).numbers.is_some();
        let pairs = if has_numbers {
            self.zip(a, b)
        } else {
            self.pair(a, b)
        };
        if let Some(pairs) = pairs {
            let is_less = |pair: [Constant; 2]| match pair {
                [Constant::Text(a), Constant::Text(b)] => Some(a < b || (allows_equal && a == b)),
                [a, b] => a
                    .as_number()
                    .zip(b.as_number())
                    .map(|(a, b)| a < b || (allows_equal && a == b)),
            };
            let (selector, cases) =
                self.convert_selection(pairs, "what is compared has no order", is_less)?;
            return Ok(self.test_cases(selector, &cases, |is_less| is_less));
        }
        if self.may_be_string(a) && self.may_be_string(b) {
            return self.is_less_by_kind(a, b, allows_equal);
        }
        if !allows_equal {
            return self.compare_numbers(a, b, Op::Less, Op::FloatLess);
        }
        if let (Some(a), Some(b)) = (self.as_integer(a), self.as_integer(b)) {
            let is_greater = self.emit(Op::Less, &[b, a]);
            return Ok(self.not(is_greater));
        }
        let floats = [self.float(a)?, self.float(b)?];
        Ok(self.emit(Op::FloatAtMost, &floats))
    }
}
