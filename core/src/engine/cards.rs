//! Drawing a card and doing what it says (S6).

use super::{Cause, Debt, Engine, Event, Flow, GO, Hook, HouseRules, Listener, Step, Subject, Task};
use crate::Result;
use crate::edition::CardEffect;
use crate::nouns::{CardId, DeckId, Euro, Id, Party, Seat};

/// What is left of a "pay each" or "collect from each".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EachDebts {
    drawer: Seat,
    /// The place in the order of play of the last player dealt with.
    place: u8,
    collect: bool,
    amount: Euro,
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    #[inline]
    pub(super) fn draw(&mut self, seat: Seat, deck: DeckId) -> Result<Flow> {
        if self.ruled_out(seat) {
            return GO;
        }
        match self.state.position.pile(deck).certain(&self.ruleset.edition[deck]) {
            Some(card) => self.take_card(seat, card),
            None => self.wait(Step::Card(seat, deck)),
        }
    }

    #[inline(always)]
    pub(super) fn take_card(&mut self, seat: Seat, card: CardId) -> Result<Flow> {
        let edition = &self.ruleset.edition;
        let deck = edition[card].deck;
        // R6
        if !edition.rulings.reshuffle {
            self.state.position.piles[deck.index()].turn_over(&edition[deck], card);
        }
        self.tell(Event::Drew { seat, card });
        // R9
        let held = self.state.position.holdings(seat).len() as u8;
        if self.gate(Hook::OnCard.of(seat, Subject::Card(card)), Task::Obey { seat, card, held }) {
            return GO;
        }
        self.obey(seat, card, held)
    }

    #[inline(always)]
    pub(super) fn obey(&mut self, seat: Seat, card: CardId, held: u8) -> Result<Flow> {
        if self.ruled_out(seat) {
            return GO;
        }
        let call = Hook::CardAmount.of(seat, Subject::Card(card));
        let owed = match self.ruleset.edition[card].effect {
            CardEffect::Collect(sum) => -self.adjust_sum(call, sum)?,
            CardEffect::Pay(sum) => self.adjust_sum(call, sum)?,
            CardEffect::PayPerObject(sum) => self.adjust_sum(call, sum)? * held.into(),
            effect @ (CardEffect::CollectEach(sum) | CardEffect::PayEach(sum)) => {
                let (amount, collect) = (self.adjust_sum(call, sum)?, matches!(effect, CardEffect::CollectEach(_)));
                let place = self.state.position.place(seat) as u8;
                return self.with_each(EachDebts { drawer: seat, place, collect, amount });
            }
            // R7
            CardEffect::Move(steps) => return self.walk(seat, steps.into()),
            CardEffect::GoTo(destination) => return self.jump(seat, destination),
            CardEffect::Skip(turns) => return self.detain(seat, turns),
        };
        self.owe(Debt { debtor: seat, creditor: Party::Bank, amount: owed, cause: Cause::Card })
    }

    /// R8: separate debts, one at a time, in order of play.
    #[inline(never)]
    pub(super) fn with_each(&mut self, mut rest: EachDebts) -> Result<Flow> {
        loop {
            let position = &self.state.position;
            rest.place = if rest.place + 1 == position.seats { 0 } else { rest.place + 1 };
            let other = position.order[usize::from(rest.place)];
            if other == rest.drawer || !position.is_in(rest.drawer) {
                return GO;
            } else if !position.is_in(other) {
                continue;
            }
            let (debtor, creditor) = if rest.collect { (other, rest.drawer) } else { (rest.drawer, other) };
            let debt = Debt { debtor, creditor: creditor.into(), amount: rest.amount, cause: Cause::Card };
            // Only a shortage or a house rule can put something between this debt and the next.
            if H::ANY || position.cash(debtor) < debt.amount {
                self.later(Task::WithEach(rest));
                return self.owe(debt);
            }
            self.owe(debt)?;
        }
    }

    /// R13: missed turns add up.
    pub(super) fn detain(&mut self, seat: Seat, turns: u32) -> Result<Flow> {
        let player = self.state.position.player(seat);
        player.skips = player.skips.saturating_add(turns);
        self.tell(Event::Detained { seat, turns });
        GO
    }
}
