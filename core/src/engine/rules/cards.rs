//! Doing what a card says (S6, R7 to R9, R13).

use crate::Result;
use crate::internal::edition::{CardEffect, CardManner};
use crate::internal::engine::agenda::{EachDebts, Task};
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{Cause, Debt, Event, HouseRules, Listener, Modifier};
use crate::internal::nouns::{CardId, Euro, Id, Party, Seat};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    #[inline(always)]
    pub fn obey(&mut self, seat: Seat, card: CardId, held: u8) -> Result<Next> {
        let modifier = Modifier::CardAmount(seat, card);
        let manner = self.ruleset.edition.manner(card);
        let owed = match self.ruleset.edition[card].effect {
            _ if manner == CardManner::Kept => return self.keep(seat, card),
            _ if H::ANY && manner == CardManner::Text => Euro::ZERO,
            CardEffect::Collect(sum) => -self.adjust(modifier, sum)?,
            CardEffect::Pay(sum) => self.adjust(modifier, sum)?,
            CardEffect::PayPerObject(sum) => self.adjust(modifier, sum)? * held.into(),
            effect @ (CardEffect::CollectEach(sum) | CardEffect::PayEach(sum)) => {
                let amount = self.adjust(modifier, sum)?;
                let collect = matches!(effect, CardEffect::CollectEach(_));
                let place = self.position.place(seat) as u8;
                return self.with_each(EachDebts {
                    drawer: seat,
                    place,
                    collect,
                    amount,
                });
            }
            CardEffect::Move(steps) => return self.walk(seat, steps.into()),
            CardEffect::GoTo(destination) if manner == CardManner::Advance => {
                return self.advance(seat, destination);
            }
            CardEffect::GoTo(destination) => return self.jump(seat, destination),
            CardEffect::Skip(turns) => return self.detain(seat, turns),
        };
        self.owe(Debt {
            debtor: seat,
            creditor: Party::Bank,
            amount: owed,
            cause: Cause::Card,
        })
    }

    /// The player keeps the card, which stays out of its pile until a house rule discards it.
    #[inline(never)]
    fn keep(&mut self, seat: Seat, card: CardId) -> Result<Next> {
        let edition = &self.ruleset.edition;
        let deck = edition[card].deck;
        if self.position.piles[deck.index()].take_out(&edition[deck], card, seat) {
            self.emit(Event::Kept { seat, card });
        }
        Ok(Next::Agenda)
    }

    /// R8: separate debts, one at a time, in order of play.
    #[inline(never)]
    pub fn with_each(&mut self, mut rest: EachDebts) -> Result<Next> {
        loop {
            rest.place = if rest.place + 1 == self.position.turn_order.seats {
                0
            } else {
                rest.place + 1
            };
            let other = self.position.turn_order.order[usize::from(rest.place)];
            if other == rest.drawer || !self.position.is_in(rest.drawer) {
                return Ok(Next::Agenda);
            } else if !self.position.is_in(other) {
                continue;
            }
            let (debtor, creditor) = if rest.collect {
                (other, rest.drawer)
            } else {
                (rest.drawer, other)
            };
            let debt = Debt {
                debtor,
                creditor: creditor.into(),
                amount: rest.amount,
                cause: Cause::Card,
            };
            // Only a shortage or a house rule can put something between this debt and the next.
            if H::ANY || self.position.cash(debtor) < debt.amount {
                self.later(Task::WithEach(rest));
                return self.owe(debt);
            }
            self.owe(debt)?;
        }
    }

    /// R13: missed turns add up.
    pub fn detain(&mut self, seat: Seat, turns: u32) -> Result<Next> {
        let player = self.position.player(seat);
        player.skips = player.skips.saturating_add(turns);
        self.emit(Event::Detained { seat, turns });
        Ok(Next::Agenda)
    }
}
