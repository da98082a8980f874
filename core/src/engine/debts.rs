//! Paying, selling in order to pay, and going bankrupt.

use super::{Cause, Debt, Ending, Engine, Event, Flow, GO, Hook, HouseRules, Listener, Offer, Step, Subject, Task};
use crate::Result;
use crate::nouns::{Euro, ObjectId, Party, Seat};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Moves money, the other way if `amount` is negative.
    #[inline(always)]
    pub(super) fn transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        self.state.position.transfer(from, to, amount);
        if amount > Euro::ZERO {
            self.tell(Event::Paid { from, to, amount, cause });
        } else if amount < Euro::ZERO {
            self.tell(Event::Paid { from: to, to: from, amount: -amount, cause });
        }
    }

    #[inline(always)]
    pub(super) fn owe(&mut self, debt: Debt) -> Result<Flow> {
        if self.state.position.cash(debt.debtor) >= debt.amount { self.pay(debt) } else { self.fall_short(debt) }
    }

    #[inline(always)]
    fn pay(&mut self, debt: Debt) -> Result<Flow> {
        self.transfer(debt.debtor.into(), debt.creditor, debt.amount, debt.cause);
        if debt.amount > Euro::ZERO { self.react(Hook::OnPay.of(debt.debtor, Subject::Debt(debt))) } else { GO }
    }

    #[inline(never)]
    fn fall_short(&mut self, debt: Debt) -> Result<Flow> {
        // One who is already being ruined cannot be ruined again by a house rule's further debt.
        if self.state.position.player(debt.debtor).ruined {
            return GO;
        }
        self.tell(Event::Short(debt));
        self.react_then(Hook::OnShort.of(debt.debtor, Subject::Debt(debt)), Task::Raise(debt))
    }

    /// S10, R10: one sale at a time, until the debt can be paid whole.
    pub(super) fn raise(&mut self, debt: Debt) -> Result<Flow> {
        let (seat, position) = (debt.debtor, &self.state.position);
        if self.ruled_out(seat) || debt.creditor.seat().is_some_and(|creditor| self.ruled_out(creditor)) {
            return GO;
        }
        let (mut means, holdings) = (position.cash(seat), position.holdings(seat));
        if means >= debt.amount {
            return self.pay(debt);
        }
        for object in holdings.iter() {
            means += self.sale_price(seat, object)?;
        }
        // R11
        if means < debt.amount {
            // While the last rival is being ruined, a house rule's debt cannot take the win away (S12).
            let position = &self.state.position;
            if H::ANY && position.still_in.iter().all(|other| other == seat || !position.is_solvent(other)) {
                return GO;
            }
            self.state.position.player(seat).ruined = true;
            return self
                .react_then(Hook::OnRuin.of(seat, Subject::Creditor(debt.creditor.seat())), Task::SellAll(debt));
        }
        // R12
        match holdings.single() {
            Some(object) => self.sell_towards(debt, object),
            None => self.wait(Step::Sell(debt)),
        }
    }

    pub(super) fn sell_towards(&mut self, debt: Debt, object: ObjectId) -> Result<Flow> {
        self.later(Task::Raise(debt));
        self.sell(debt.debtor, object)
    }

    #[inline]
    fn sale_price(&mut self, seat: Seat, object: ObjectId) -> Result<Euro> {
        self.adjust_sum(Hook::SalePrice.of(seat, Subject::Object(object)), self.ruleset.edition[object].price)
    }

    #[inline]
    fn sell(&mut self, seat: Seat, object: ObjectId) -> Result<Flow> {
        let price = self.sale_price(seat, object)?;
        self.tell(Event::Sold(Offer { seat, object, price }));
        self.transfer(Party::Bank, seat.into(), price, Cause::Sale(object));
        self.react(Hook::OnSell.of(seat, Subject::Object(object)))?;
        self.change_owner(object, None)
    }

    /// S11, R11: all is sold in board order, and the creditor gets all the cash.
    pub(super) fn sell_all(&mut self, debt: Debt) -> Result<Flow> {
        let seat = debt.debtor;
        if let Some(object) = self.state.position.holdings(seat).iter().next() {
            self.later(Task::SellAll(debt));
            return self.sell(seat, object);
        }
        let gone = debt.creditor.seat().is_some_and(|creditor| self.ruled_out(creditor));
        let creditor = if gone { Party::Bank } else { debt.creditor };
        let debt = Debt { creditor, amount: self.state.position.cash(seat), ..debt };
        self.state.position.still_in.remove(seat);
        self.later(Task::Leave(debt));
        self.pay(debt)?;
        self.tell(Event::Bankrupt(seat));
        GO
    }

    /// S12
    pub(super) fn leave(&mut self, debt: Debt) -> Result<Flow> {
        let still_in = self.state.position.still_in;
        if still_in.len() == 1 {
            return self.finish(Ending::LastStanding, still_in);
        }
        self.react(Hook::OnBankrupt.of(debt.debtor, Subject::Creditor(debt.creditor.seat())))
    }
}
