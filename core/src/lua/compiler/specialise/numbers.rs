//! Arithmetic as Luau does it, and the checks of numbers that are given to the game.

use std::ops::RangeInclusive;

use super::value::{Constant, Partial};
use super::{Attempt, Specialiser};
use crate::internal::lua::compiler::front::Operator;
use crate::internal::lua::compiler::ir::Operand::{self, Immediate};
use crate::internal::lua::compiler::ir::{Op, RegisterClass, Service};
use crate::internal::lua::values::ROUNDING_ERROR;

const NOT_A_NUMBER: &str = "a number is needed, and this is something else";

impl<'a> Specialiser<'a> {
    /// A string is no number here, though Luau would convert it.
    pub(super) fn float(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        let number = match value {
            Partial::Word(..) => self.expect_kind(value, NOT_A_NUMBER, |kind| {
                matches!(kind, Partial::Float(_))
            })?,
            other => other,
        };
        match number {
            Partial::Float(float) => Ok(float),
            Partial::Whole(integer) => Ok(self.emit(Op::ToFloat, &[integer])),
            _ => {
                let bits = |constant: Constant| Some(constant.as_number()?.to_bits() as i64);
                let (selector, cases) = self.convert_cases(number, NOT_A_NUMBER, bits)?;
                Ok(self.look_up_number(RegisterClass::Float, selector, &cases))
            }
        }
    }

    /// The value in an integer register, if it is sure to be a whole number.
    pub(super) fn as_integer(&mut self, value: Partial<'a>) -> Option<Operand> {
        if let Partial::Whole(integer) = value {
            return Some(integer);
        }
        let (selector, cases) = self.enumerate(value)?;
        let small = |&(at, constant): &(i64, Constant)| Some((at, constant.as_small()?));
        let cases: Vec<_> = cases.iter().map(small).collect::<Option<_>>()?;
        Some(self.look_up_number(RegisterClass::Integer, selector, &cases))
    }

    /// It gives up for a number that is not exactly whole, and for -0.
    pub(super) fn integer(&mut self, value: Partial<'a>) -> Attempt<Operand> {
        if let Some(integer) = self.as_integer(value) {
            return Ok(integer);
        }
        let float = self.float(value)?;
        let integer = self.emit(Op::ToInteger, &[float]);
        let again = self.emit(Op::ToFloat, &[integer]);
        let bits = [float, again].map(|number| self.emit(Op::ToBits, &[number]));
        let is_whole = self.emit(Op::Equal, &bits);
        self.guard(is_whole, "a whole number is needed")?;
        Ok(integer)
    }

    /// Applies `formula` to two numbers: now, for each case, if they depend on one selector.
    pub(super) fn compute(
        &mut self,
        [a, b]: [Partial<'a>; 2],
        formula: impl Fn(&mut Self, Operand, Operand) -> Operand,
    ) -> Attempt<Partial<'a>> {
        let Some(pairs) = self.zip(a, b) else {
            let a = self.float(a)?;
            let b = self.float(b)?;
            return Ok(Partial::Float(formula(self, a, b)));
        };
        let numbers = |[a, b]: [Constant; 2]| a.as_number().zip(b.as_number());
        let (selector, cases) = self.convert_selection(pairs, NOT_A_NUMBER, numbers)?;
        self.work += cases.len();
        let mut results = Vec::new();
        for (at, (a, b)) in cases {
            let bits = formula(self, Operand::float(a), Operand::float(b))
                .bits()
                .unwrap_or_default();
            results.push((at, Constant::number(f64::from_bits(bits as u64))));
        }
        Ok(self.one_of(selector, results))
    }

    /// [`Self::compute`] for one operation on one number.
    pub(super) fn compute_unary(&mut self, op: Op, value: Partial<'a>) -> Attempt<Partial<'a>> {
        if let (Partial::Whole(_), Op::Floor | Op::Ceiling | Op::Round) = (value, op) {
            return Ok(value);
        }
        self.compute(
            [value, Partial::Known(Constant::whole(0))],
            |this, number, _| this.emit(op, &[number]),
        )
    }

    pub(super) fn negate(&mut self, value: Partial<'a>) -> Attempt<Partial<'a>> {
        self.compute_unary(Op::Negate, value)
    }

    pub(super) fn arithmetic(
        &mut self,
        operator: Operator,
        a: Partial<'a>,
        b: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        // A call has too few steps for such sums to take a whole number up to 2^53.
        if let (Partial::Whole(integer), Some(small)) =
            (a, b.constant().and_then(Constant::as_small))
            && let Operator::Add | Operator::Subtract = operator
        {
            let addend = if operator == Operator::Add {
                small
            } else {
                -small
            };
            let addend = if addend.abs() == 1 {
                Immediate(addend)
            } else {
                Operand::Number(addend)
            };
            return Ok(Partial::Whole(self.emit(Op::Add, &[integer, addend])));
        }
        self.compute([a, b], |this, a, b| this.float_arithmetic(operator, a, b))
    }

    fn float_arithmetic(&mut self, operator: Operator, a: Operand, b: Operand) -> Operand {
        match operator {
            Operator::Add => self.emit(Op::FloatAdd, &[a, b]),
            Operator::Subtract => self.emit(Op::FloatSubtract, &[a, b]),
            Operator::Multiply => self.emit(Op::FloatMultiply, &[a, b]),
            Operator::Divide => self.emit(Op::FloatDivide, &[a, b]),
            Operator::FloorDivide => {
                let quotient = self.emit(Op::FloatDivide, &[a, b]);
                self.emit(Op::Floor, &[quotient])
            }
            Operator::Modulo => {
                let times = self.float_arithmetic(Operator::FloorDivide, a, b);
                let multiple = self.emit(Op::FloatMultiply, &[times, b]);
                self.emit(Op::FloatSubtract, &[a, multiple])
            }
            Operator::LiteralPower if b == Operand::float(0.5) => self.emit(Op::SquareRoot, &[a]),
            Operator::LiteralPower if b == Operand::float(2.0) => {
                self.emit(Op::FloatMultiply, &[a, a])
            }
            Operator::LiteralPower if b == Operand::float(3.0) => {
                let square = self.emit(Op::FloatMultiply, &[a, a]);
                self.emit(Op::FloatMultiply, &[square, a])
            }
            Operator::Power | Operator::LiteralPower => {
                self.emit(Op::Serve(Service::Power), &[a, b])
            }
        }
    }

    /// `math.max` or `math.min` of two. The first is kept unless the second beats it, as NaN never does.
    pub(super) fn extreme(
        &mut self,
        is_max: bool,
        kept: Partial<'a>,
        other: Partial<'a>,
    ) -> Attempt<Partial<'a>> {
        let order = |kept, other| if is_max { [kept, other] } else { [other, kept] };
        if let (Partial::Whole(_), _) | (_, Partial::Whole(_)) = (kept, other)
            && let (Some(kept), Some(other)) = (self.as_integer(kept), self.as_integer(other))
        {
            let is_beaten = self.emit(Op::Less, &order(kept, other));
            return Ok(Partial::Whole(self.select(is_beaten, other, kept)));
        }
        self.compute([kept, other], |this, kept, other| {
            let is_beaten = this.emit(Op::FloatLess, &order(kept, other));
            this.emit_as(RegisterClass::Float, Op::Select, &[is_beaten, other, kept])
        })
    }

    /// What `values::rounded` gives.
    pub(super) fn rounded(
        &mut self,
        value: Partial<'a>,
        range: RangeInclusive<i64>,
    ) -> Attempt<Operand> {
        const WHY: &str = "a number is out of range";
        let (least, most) = range.into_inner();
        if let Some(integer) = self.as_integer(value) {
            let above_least = self.emit(Op::Subtract, &[integer, Immediate(least)]);
            let is_within = self.emit(Op::Below, &[above_least, Immediate(most - least + 1)]);
            self.guard(is_within, WHY)?;
            return Ok(integer);
        }
        let float = self.float(value)?;
        let rounded = self.emit(Op::Round, &[float]);
        for pair in [
            [Operand::float(least as f64), rounded],
            [rounded, Operand::float(most as f64)],
        ] {
            let is_in_order = self.emit(Op::FloatAtMost, &pair);
            self.guard(is_in_order, WHY)?;
        }
        Ok(self.emit(Op::ToInteger, &[rounded]))
    }

    /// What `values::whole` gives.
    pub(super) fn whole(
        &mut self,
        value: Partial<'a>,
        range: RangeInclusive<i64>,
    ) -> Attempt<Operand> {
        if self.as_integer(value).is_none() {
            let float = self.float(value)?;
            let rounded = self.emit(Op::Round, &[float]);
            let error = self.emit(Op::FloatSubtract, &[float, rounded]);
            let size = self.emit(Op::Absolute, &[error]);
            let is_whole = self.emit(Op::FloatLess, &[size, Operand::float(ROUNDING_ERROR)]);
            self.guard(is_whole, "a whole number is needed")?;
        }
        self.rounded(value, range)
    }

    /// A number rounded by `op`, which is `Floor` or `Ceiling`. It gives up for a huge one.
    pub(super) fn rounded_by(&mut self, op: Op, value: Partial<'a>) -> Attempt<Operand> {
        const HUGE: i64 = 1 << 60;
        let rounded = self.compute_unary(op, value)?;
        self.rounded(rounded, -HUGE..=HUGE)
    }
}
