//! A turn: S3 to S9, in the order of the rule sheet.
//!
//! House rules come in at three kinds of place. `permits` lets them forbid, `adjust` lets them
//! change a number, and `notify` lets them react. `unless_vetoed!(hook, call)` makes the call,
//! unless a rule says no. Without house rules all is permitted, no number changes, and nothing is
//! vetoed.

use crate::Result;
use crate::internal::engine::agenda::{Journey, Landing, Task};
use crate::internal::engine::house::dispatch::unless_vetoed;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::tariff::Site;
use crate::internal::engine::{
    Cause, Debt, Event, Hook, HouseRules, Listener, Modifier, Offer, Permission, Reaction,
};
use crate::internal::engine::{Refusal, Step};
use crate::internal::nouns::{CardId, DeckId, Euro, Id, ObjectId, Party, Seat, Square};

/// R7
pub(crate) const MAX_LANDINGS: u8 = 8;

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// S3: the player throws both dice together.
    #[inline(always)]
    pub fn throw(&mut self, seat: Seat, big: u8, small: u8) -> Result<Next> {
        self.emit(Event::Threw { seat, big, small });
        unless_vetoed!(
            Reaction::OnRoll(seat, big, small),
            self.move_pawns(seat, big, small)
        )
    }

    /// S3: the big die moves the main pawn, and the small die the Eurobank pawn. R2 says which is
    /// paid first. An edition may move the main pawn by both dice.
    #[inline(always)]
    pub fn move_pawns(&mut self, seat: Seat, big: u8, small: u8) -> Result<Next> {
        let thrown = big + small * u8::from(self.ruleset.edition.moves_by_sum);
        let steps = self.adjust(Modifier::Steps(seat, big, small), thrown.into())?;
        self.move_eurobank_pawn(seat, small);
        let journey = self.move_main_pawn(seat, steps);
        if self.ruleset.edition.rulings.eurobank_first {
            self.pay_prize(seat)?;
        } else {
            self.later(Task::PayPrize(seat));
        }
        self.arrive(journey)
    }

    /// The main pawn lands, once any house rule that asks has been told of each square passed.
    /// After too many landings in a turn, nothing comes of it (R7).
    #[inline(always)]
    pub fn arrive(&mut self, mut journey: Journey) -> Result<Next> {
        let landing = journey.landing;
        while journey.to_pass > 0 {
            journey.passed = self.ruleset.ahead(journey.passed, 1);
            journey.to_pass -= 1;
            let passing = Reaction::OnPass(landing.seat, journey.passed);
            let rules = self.house.defining(Hook::OnPass);
            if !self.run_hooks_before(Task::Arrive(journey), passing, rules, false)? {
                return Ok(Next::Agenda);
            }
        }
        if landing.number > MAX_LANDINGS {
            return Ok(Next::Agenda);
        }
        unless_vetoed!(
            Reaction::OnLand(landing.seat, landing.square),
            self.act(landing)
        )
    }

    /// The square acts. The edition's sum for it is a debt, which is negative when the bank pays.
    /// It is waived on one's own object (R5), on a Start that does not count (R3), and on a square
    /// that does nothing.
    #[inline(always)]
    pub fn act(&mut self, Landing { seat, square, .. }: Landing) -> Result<Next> {
        match self.position.site(&self.ruleset.tariff, seat, square) {
            Site::FreeObject(object) => self.offer_object(seat, object), // S4
            Site::OwnObject(object) => self.offer_level(seat, object),   // R18
            Site::Deck(deck) => self.draw(seat, deck),                   // S6
            Site::Charge { debt, waived } => {
                let amount = match debt.cause {
                    Cause::Fee(object) if !waived => self.entry_fee(seat, object, debt.amount)?, // S5
                    Cause::Toll if !waived => self.toll(seat, square, debt.amount)?, // S7
                    Cause::Start if !waived => -self.start_bonus(seat, square, -debt.amount)?, // S8
                    _ => debt.amount,
                };
                self.owe(Debt { amount, ..debt })
            }
        }
    }

    /// S4: whoever lands on a free object may buy it. One who has less than its price is not asked
    /// (R4).
    #[inline]
    pub fn offer_object(&mut self, seat: Seat, object: ObjectId) -> Result<Next> {
        if !self.permits(Permission::CanBuy(seat, object))? {
            return self.decline(seat, object, Refusal::Rule);
        }
        let price = self.adjust(
            Modifier::Price(seat, object),
            self.ruleset.edition[object].price,
        )?;
        if self.position.cash(seat) < price {
            return self.decline(seat, object, Refusal::Cash);
        }
        self.wait_for(Step::Buy(Offer {
            seat,
            object,
            price,
        }))
    }

    /// S4: they buy it from the bank.
    pub fn buy(&mut self, offer: Offer) -> Result<Next> {
        let Offer {
            seat,
            object,
            price,
        } = offer;
        self.emit(Event::Bought(offer));
        self.transfer(seat.into(), Party::Bank, price, Cause::Purchase(object));
        self.notify(Reaction::OnBuy(seat, object))?;
        self.change_owner(object, Some(seat))
    }

    /// S4: or they do not, and it stays free (R4).
    pub fn decline(&mut self, seat: Seat, object: ObjectId, why: Refusal) -> Result<Next> {
        self.emit(Event::Declined { seat, object, why });
        self.notify(Reaction::OnDecline(seat, object, why))
    }

    /// S5: whoever lands on another player's object pays its entry fee, to the owner.
    fn entry_fee(&mut self, seat: Seat, object: ObjectId, fee: Euro) -> Result<Euro> {
        self.adjust(Modifier::Fee(seat, object), fee)
    }

    /// S6: on Chance, Police or Bank the player draws a card. One that is certain needs no move
    /// (R12).
    #[inline]
    pub fn draw(&mut self, seat: Seat, deck: DeckId) -> Result<Next> {
        match self
            .position
            .pile(deck)
            .certain(&self.ruleset.edition[deck])
        {
            Some(card) => self.take_card(seat, card),
            None => self.wait_for(Step::Card(seat, deck)),
        }
    }

    /// S6: they return it to the pile (R6) and do what it says, which is in `cards.rs`.
    #[inline(always)]
    pub fn take_card(&mut self, seat: Seat, card: CardId) -> Result<Next> {
        let edition = &self.ruleset.edition;
        let held = self.position.holdings(seat).len() as u8;
        if !edition.rulings.reshuffle {
            self.position.piles[edition[card].deck.index()]
                .turn_over(&edition[edition[card].deck], card);
        }
        self.emit(Event::Drew { seat, card });
        unless_vetoed!(Reaction::OnCard(seat, card), self.obey(seat, card, held))
    }

    /// S7: on Zoo, Circus or Cinema the player pays the bank.
    fn toll(&mut self, seat: Seat, square: Square, toll: Euro) -> Result<Euro> {
        self.adjust(Modifier::Toll(seat, square), toll)
    }

    /// S8: on landing on a Start the bank pays the player.
    fn start_bonus(&mut self, seat: Seat, square: Square, bonus: Euro) -> Result<Euro> {
        self.adjust(Modifier::StartBonus(seat, square), bonus)
    }

    /// S9: a winning Eurobank square pays its sum, and any other nothing.
    #[inline(always)]
    pub fn pay_prize(&mut self, seat: Seat) -> Result<Next> {
        if self.position.is_in(seat) {
            let listed = self.ruleset.tariff.prizes[self.position.eurobank(seat)];
            let prize = self.adjust_if_any(Modifier::Prize(seat), listed)?;
            self.transfer(Party::Bank, seat.into(), prize, Cause::Prize);
        }
        Ok(Next::Agenda)
    }

    /// R18, which the sheet lacks: on their own object a player may pay for its next level, if they
    /// can afford it.
    #[inline(never)]
    pub fn offer_level(&mut self, seat: Seat, object: ObjectId) -> Result<Next> {
        let deed = &self.ruleset.edition[object];
        let next_level = deed.levels.get(usize::from(self.position.level(deed)));
        if let Some(level) = next_level
            && level.cost <= self.position.cash(seat)
            && self.permits(Permission::CanInvest(seat, object))?
        {
            return self.wait_for(Step::Invest(Offer {
                seat,
                object,
                price: level.cost,
            }));
        }
        Ok(Next::Agenda)
    }

    /// R18: they pay for it.
    pub fn invest(&mut self, offer: Offer) -> Result<Next> {
        let Offer {
            seat,
            object,
            price,
        } = offer;
        let deed = &self.ruleset.edition[object];
        self.position.raise_level(deed);
        self.emit(Event::Invested {
            offer,
            level: self.position.level(deed),
        });
        self.transfer(seat.into(), Party::Bank, price, Cause::Investment(object));
        self.notify(Reaction::OnInvest(seat, object))
    }
}
