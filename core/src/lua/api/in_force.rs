//! Asking every rule for what is in force, from within a script.

use std::ops::RangeInclusive;

use mlua::{Error, Result};

use super::handles::Handles;
use crate::internal::edition::MAX_STEPS;
use crate::internal::engine::{Hook, MAX_NUMBER, MAX_SUM};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::lua::runtime::host::Inquiry;
use crate::internal::lua::values::rounded;
use crate::internal::nouns::{ObjectId, Seat};
use crate::internal::parallel::lock;
use crate::internal::words::Word;

/// The hooks that a script may ask through a method of the game.
pub const ASKABLE: [Hook; 4] = [Hook::CanBuy, Hook::Fee, Hook::Price, Hook::Worth];

/// What a hook that changes a number may return.
pub fn bounds(hook: Hook) -> RangeInclusive<i64> {
    match hook {
        Hook::Steps => -MAX_STEPS..=MAX_STEPS,
        Hook::Worth => -4 * MAX_NUMBER..=4 * MAX_NUMBER,
        _ => 0..=MAX_SUM,
    }
}

impl Handles {
    pub(super) fn can_buy(&self, seat: Seat, object: ObjectId) -> Result<bool> {
        self.through(Hook::CanBuy, seat, Some(object), None)
            .map(|forbidden| forbidden.is_none())
    }

    /// A free object is taken to be the next player's.
    pub(super) fn fee(&self, seat: Seat, object: ObjectId) -> Result<Option<i64>> {
        let plain = Some(self.read(Fact::Fee(object))?);
        if self.ruleset.defining(Hook::Fee).is_empty() {
            return Ok(plain);
        }
        let before = self.host.context().suppose(&self.ruleset, object, seat);
        let fee = self.through(Hook::Fee, seat, Some(object), plain);
        self.host.context().supposed = before;
        fee
    }

    pub(super) fn price(&self, seat: Seat, object: ObjectId) -> Result<Option<i64>> {
        self.through(
            Hook::Price,
            seat,
            Some(object),
            Some(self.ruleset.edition[object].price.0),
        )
    }

    pub(super) fn worth(&self, seat: Seat) -> Result<Option<i64>> {
        match self.read(Fact::Bankrupt(seat))? {
            0 => self.through(Hook::Worth, seat, None, Some(self.read(Fact::Worth(seat))?)),
            _ => Ok(Some(0)),
        }
    }

    /// Passes `number` through each rule's hook, which only reads even if the caller may write.
    /// For `can_buy` there is no number, and the result is `Some` if any rule forbids.
    fn through(
        &self,
        hook: Hook,
        seat: Seat,
        object: Option<ObjectId>,
        number: Option<i64>,
    ) -> Result<Option<i64>> {
        if self.ruleset.defining(hook).is_empty() {
            return Ok(number);
        }
        let inquiry = match object {
            Some(object) if hook == Hook::CanBuy => Inquiry::CanBuy(seat, object),
            _ => Inquiry::Number(hook),
        };
        let mut context = self.host.context();
        if context.asking.contains(&inquiry) {
            let name = hook.word();
            let advice = match inquiry {
                Inquiry::Number(_) => "use its `amount`",
                Inquiry::CanBuy(..) => {
                    "return false to forbid, and leave the rest to the other rules"
                }
            };
            return Err(Error::runtime(format!(
                "`{name}` cannot ask for game:{name}, which it is working out; {advice}"
            )));
        }
        context.asking.push(inquiry);
        let was_writable = std::mem::take(&mut context.writable);
        drop(context);
        let answer = self.call_each(hook, seat, object, number);
        let mut context = self.host.context();
        context.asking.pop();
        context.writable = was_writable;
        answer
    }

    fn call_each(
        &self,
        hook: Hook,
        seat: Seat,
        object: Option<ObjectId>,
        number: Option<i64>,
    ) -> Result<Option<i64>> {
        // The list is copied, since a hook may itself ask for another.
        let mut functions = lock(&self.host.askable).clone();
        functions.retain(|(own, _)| *own == hook);
        let mut result = number;
        for (_, function) in functions {
            if number.is_none() {
                if function(seat, object, None)?.as_boolean() == Some(false) {
                    result = Some(0);
                }
                continue;
            }
            let answer = function(seat, object, result)?;
            if !answer.is_nil() {
                let what = format!("what `{}` returns", hook.word());
                result = Some(rounded(&answer, &what, bounds(hook))?);
            }
        }
        Ok(result)
    }
}
