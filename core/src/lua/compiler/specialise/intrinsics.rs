//! The functions that `models.lua` is built on. It describes them.

use super::builder::FALSE;
use super::contents::Content;
use super::value::{Constant, Partial};
use super::{Attempt, Specialiser};
use crate::internal::lua::compiler::ir::Op;
use crate::internal::lua::compiler::ir::Operand::Immediate;
use crate::internal::nouns::{ChoiceId, Id};

impl<'a> Specialiser<'a> {
    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Partial<'a>],
    ) -> Attempt<Partial<'a>> {
        match (name, arguments) {
            ("with_bit", &[bits, index]) => {
                let index = self.integer(index)?;
                let bit = self.emit(Op::ShiftLeft, &[Immediate(1), index]);
                let bits = self.integer(bits)?;
                Ok(Partial::Whole(self.emit(Op::Or, &[bits, bit])))
            }
            ("has_bit", &[bits, index]) => {
                let index = self.integer(index)?;
                let bits = self.integer(bits)?;
                let shifted = self.emit(Op::ShiftRight, &[bits, index]);
                let bit = self.emit(Op::And, &[shifted, Immediate(1)]);
                Ok(self.boolean(bit))
            }
            ("seat_of", &[player]) => self.seat_of(player).map(Partial::Whole),
            ("option_of", &[Partial::Known(choice), value]) => {
                let choice = ChoiceId::at(choice.as_small().unwrap_or_default() as usize);
                self.option_of(choice, value).map(Partial::Whole)
            }
            ("extreme", &[is_max, kept, other]) => self.extreme(
                is_max == Partial::Known(Constant::Boolean(true)),
                kept,
                other,
            ),
            ("number", &[value]) => self.float(value).map(|_| value),
            ("small_integer", &[value]) => {
                let integer = self.integer(value)?;
                self.rounded(Partial::Whole(integer), -1000..=1000)
                    .map(|_| {
                        value
                            .constant()
                            .map_or(Partial::Whole(integer), Partial::Known)
                    })
            }
            ("list", &[list]) => self.expect_list(list),
            ("own_table", &[table]) => self.expect_table(table, |_, _| false),
            ("plain_table", &[table]) => self.expect_table(table, Self::is_plain),
            ("is_variable", &[table]) => Ok(Partial::Known(Constant::Boolean(
                self.is_list_of_numbers_in_vars(table),
            ))),
            ("compare", &[before, a, b, list]) => {
                let (_, shape) = self.expect_new_table(list)?;
                self.require(self.at.sorted_shape.is_none(), "a sort's comparison sorts")?;
                self.at.sorted_shape = Some(shape);
                let results = self.call_for(1, before, vec![a, b]);
                self.at.sorted_shape = None;
                Ok(results?[0])
            }
            ("copy_of", &[table]) => self.clone_table(table),
            ("append", &[list, item]) => self.append(list, item).map(|()| Partial::Whole(FALSE)),
            _ => Err(self.give_up("a model calls for an intrinsic that does not exist")),
        }
    }

    fn is_list_of_numbers_in_vars(&mut self, table: Partial<'a>) -> bool {
        self.count_steps_of_copying(table);
        let Some((_, cases)) = self.enumerate(table) else {
            return false;
        };
        let is_value = |(_, content)| matches!(content, Content::Variable { .. });
        !self.may_hold_nil(table)
            && cases.iter().all(|&(_, table)| match table {
                Constant::Variables(group) => {
                    self.is_indexed_like_a_list(table)
                        && self.members_of(group).into_iter().all(is_value)
                }
                _ => false,
            })
    }
}
