//! Paying, selling in order to pay, and going bankrupt (S10, S11).

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::house::dispatch::after;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Cause, Debt, Event, HouseRules, Listener, Modifier, Offer, Reaction, Step,
};
use crate::internal::nouns::{Euro, ObjectId, Party, Seat};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Moves money, the other way if `amount` is negative.
    #[inline(always)]
    pub fn transfer(&mut self, from: Party, to: Party, amount: Euro, cause: Cause) {
        self.position.transfer(from, to, amount);
        self.listener.on_transfer(from, to, amount, cause);
    }

    /// Called last, so that `on_owner` runs before the hooks that were notified with it.
    pub fn change_owner(&mut self, object: ObjectId, owner: Option<Seat>) -> Result<Next> {
        let old = self
            .position
            .set_owner(&self.ruleset.edition, object, owner);
        self.notify(Reaction::OnOwner(object, old))
    }

    #[inline(always)]
    pub fn owe(&mut self, debt: Debt) -> Result<Next> {
        if self.position.cash(debt.debtor) >= debt.amount {
            self.pay(debt)
        } else {
            self.fall_short(debt)
        }
    }

    #[inline(always)]
    fn pay(&mut self, debt: Debt) -> Result<Next> {
        let Debt {
            debtor,
            creditor,
            amount,
            cause,
        } = debt;
        self.transfer(debtor.into(), creditor, amount, cause);
        if amount > Euro::ZERO {
            self.notify(Reaction::OnPay(debtor, amount, cause, creditor.seat()))?;
        }
        Ok(Next::Agenda)
    }

    #[inline(never)]
    fn fall_short(&mut self, debt: Debt) -> Result<Next> {
        let Debt {
            debtor,
            creditor,
            amount,
            cause,
        } = debt;
        // A player who is already being ruined cannot be ruined again by a house rule's further
        // debt.
        if self.position.player(debtor).ruined {
            return Ok(Next::Agenda);
        }
        self.emit(Event::Short(debt));
        after!(
            Reaction::OnShort(debtor, amount, cause, creditor.seat()),
            self.raise(debt)
        )
    }

    /// S10: a player who cannot pay sells objects to the bank, one at a time, until the debt can be
    /// paid whole (R10).
    pub fn raise(&mut self, debt: Debt) -> Result<Next> {
        let seat = debt.debtor;
        let holdings = self.position.holdings(debt.debtor);
        let mut means = self.position.cash(seat);
        if means >= debt.amount {
            return self.pay(debt);
        }
        for object in holdings.iter() {
            means += self.sale_price(seat, object)?;
        }
        match holdings.single() {
            _ if means < debt.amount => self.ruin(debt),
            // R12
            Some(object) => self.sell_towards(debt, object),
            None => self.wait_for(Step::Sell(debt)),
        }
    }

    pub fn sell_towards(&mut self, debt: Debt, object: ObjectId) -> Result<Next> {
        self.later(Task::Raise(debt));
        self.sell(debt.debtor, object)
    }

    fn sale_price(&mut self, seat: Seat, object: ObjectId) -> Result<Euro> {
        self.adjust(
            Modifier::SalePrice(seat, object),
            self.ruleset.edition[object].price,
        )
    }

    fn sell(&mut self, seat: Seat, object: ObjectId) -> Result<Next> {
        let price = self.sale_price(seat, object)?;
        self.emit(Event::Sold(Offer {
            seat,
            object,
            price,
        }));
        self.transfer(Party::Bank, seat.into(), price, Cause::Sale(object));
        self.notify(Reaction::OnSell(seat, object))?;
        self.change_owner(object, None)
    }

    /// R11: even selling everything would not cover the debt, so there is nothing to choose.
    fn ruin(&mut self, debt: Debt) -> Result<Next> {
        // While the last rival is being ruined, a house rule's debt cannot take the win away (S12).
        let mut rivals = self
            .position
            .still_in
            .iter()
            .filter(|&seat| seat != debt.debtor);
        if !rivals.any(|rival| self.position.is_solvent(rival)) {
            return Ok(Next::Agenda);
        }
        self.position.player(debt.debtor).ruined = true;
        after!(
            Reaction::OnRuin(debt.debtor, debt.creditor.seat()),
            self.sell_all(debt)
        )
    }

    /// S11: all is sold in board order, the creditor gets all the cash, and the debtor is bankrupt.
    pub fn sell_all(&mut self, debt: Debt) -> Result<Next> {
        let seat = debt.debtor;
        if let Some(object) = self.position.holdings(seat).iter().next() {
            self.later(Task::SellAll(debt));
            return self.sell(seat, object);
        }
        self.discard_all(seat);
        let creditor = match debt.creditor.seat() {
            Some(creditor) if self.position.is_in(creditor) => creditor.into(),
            _ => Party::Bank,
        };
        let debt = Debt {
            creditor,
            amount: self.position.cash(seat),
            ..debt
        };
        self.position.still_in.remove(seat);
        self.later(Task::Leave(debt));
        self.pay(debt)?;
        self.emit(Event::Bankrupt(seat));
        Ok(Next::Agenda)
    }
}
