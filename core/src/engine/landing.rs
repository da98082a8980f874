//! Moving the main pawn, and what the square then does.

use super::tariff::Unpaid;
use super::{Cause, Debt, Engine, Event, Flow, GO, Hook, HouseRules, Listener, Offer, Refusal, Step, Subject, Task};
use crate::Result;
use crate::edition::Destination;
use crate::nouns::{Euro, Id, ObjectId, Party, Seat, Square};

/// R7
const MAX_LANDINGS: u8 = 8;

/// A pawn's arrival. It lapses if a house rule moves the pawn again before the square acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Landing {
    seat: Seat,
    square: Square,
    number: u8,
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    #[inline(always)]
    pub(super) fn put_pawn(&mut self, seat: Seat, square: Square) -> Landing {
        let position = &mut self.state.position;
        position.player(seat).square = square;
        let number = position.landings[seat.index()].saturating_add(1);
        position.landings[seat.index()] = number;
        self.tell(Event::Moved { seat, square });
        Landing { seat, square, number }
    }

    #[inline(never)]
    pub(super) fn walk(&mut self, seat: Seat, steps: i64) -> Result<Flow> {
        let from = self.state.position.square(seat);
        let landing = self.put_pawn(seat, self.ruleset.edition.ahead(from, steps));
        self.travel(landing, from, steps)
    }

    #[inline(never)]
    pub(super) fn jump(&mut self, seat: Seat, destination: Destination) -> Result<Flow> {
        let from = self.state.position.square(seat);
        let to = match destination {
            Destination::Home => self.ruleset.edition[seat].home,
            Destination::Next(squares) => {
                squares.iter().find(|&to| to > from).or(squares.iter().next()).unwrap_or(from)
            }
        };
        let landing = self.put_pawn(seat, to);
        self.land(landing)
    }

    /// Tells house rules of each square crossed on the way, and then lands.
    #[inline(always)]
    pub(super) fn travel(&mut self, landing: Landing, from: Square, steps: i64) -> Result<Flow> {
        if self.house.defining(Hook::OnPass).is_empty() || steps < 2 {
            return self.land(landing);
        }
        self.cross(landing, self.ruleset.tariff.on_board(from, 1), steps as u16 - 1)
    }

    pub(super) fn cross(&mut self, landing: Landing, square: Square, left: u16) -> Result<Flow> {
        if self.lapsed(landing) {
            return GO;
        } else if left == 0 {
            return self.land(landing);
        }
        self.later(Task::Cross { landing, next: self.ruleset.tariff.on_board(square, 1), left: left - 1 });
        self.react(Hook::OnPass.of(landing.seat, Subject::Square(square)))
    }

    #[inline(always)]
    fn lapsed(&self, Landing { seat, number, .. }: Landing) -> bool {
        self.ruled_out(seat) || H::ANY && self.state.position.landings[seat.index()] != number
    }

    #[inline(always)]
    fn land(&mut self, landing: Landing) -> Result<Flow> {
        let call = Hook::OnLand.of(landing.seat, Subject::Square(landing.square));
        if landing.number > MAX_LANDINGS || self.gate(call, Task::Act(landing)) {
            return GO;
        }
        self.act(landing)
    }

    /// S5, S7 and S8 are one charge (see [`super::tariff`]); S4 and S6 are what is left.
    #[inline(always)]
    pub(super) fn act(&mut self, landing: Landing) -> Result<Flow> {
        if self.lapsed(landing) {
            return GO;
        }
        let Landing { seat, square, .. } = landing;
        let Some(payee) = self.state.position.payees[square.index()] else {
            return match self.ruleset.tariff.unpaid[square.index()] {
                Unpaid::Deck(deck) => self.draw(seat, deck),
                Unpaid::Object(object) => self.offer_object(seat, object),
            };
        };
        let (charge, level) =
            (&self.ruleset.tariff.charges[square.index()], self.state.position.levels[square.index()]);
        let own = payee == Party::from(seat);
        // One branch that is seldom taken, rather than two that the dice decide.
        if level < charge.levels * u8::from(own)
            && let Cause::Fee(object) = charge.cause
        {
            return self.offer_level(seat, object);
        }
        // R3, R5
        let applies = !own & charge.concerns(seat);
        let mut amount = charge.at(level) * i64::from(applies);
        if H::ANY && applies {
            amount = match charge.cause {
                Cause::Fee(object) => self.adjust_sum(Hook::Fee.of(seat, Subject::Object(object)), amount)?,
                Cause::Start => -self.adjust_sum(Hook::StartBonus.of(seat, Subject::Square(square)), -amount)?,
                _ => self.adjust_sum(Hook::Toll.of(seat, Subject::Square(square)), amount)?,
            };
        }
        self.owe(Debt { debtor: seat, creditor: payee, amount, cause: charge.cause })
    }

    /// S4, R4
    #[inline]
    pub(super) fn offer_object(&mut self, seat: Seat, id: ObjectId) -> Result<Flow> {
        let (object, subject) = (&self.ruleset.edition[id], Subject::Object(id));
        if self.ruled_out(seat) || H::ANY && self.state.position.owner(object).is_some() {
            return GO;
        }
        if !self.allows(Hook::CanBuy.of(seat, subject))? {
            return self.decline(seat, id, Refusal::Rule);
        }
        let price = self.adjust_sum(Hook::Price.of(seat, subject), object.price)?;
        if self.state.position.cash(seat) < price {
            return self.decline(seat, id, Refusal::Cash);
        }
        self.wait(Step::Buy(Offer { seat, object: id, price }))
    }

    #[inline]
    pub(super) fn buy(&mut self, offer @ Offer { seat, object, price }: Offer) -> Result<Flow> {
        self.tell(Event::Bought(offer));
        self.transfer(seat.into(), Party::Bank, price, Cause::Purchase(object));
        self.react(Hook::OnBuy.of(seat, Subject::Object(object)))?;
        self.change_owner(object, Some(seat))
    }

    #[inline]
    pub(super) fn decline(&mut self, seat: Seat, object: ObjectId, why: Refusal) -> Result<Flow> {
        self.tell(Event::Declined { seat, object, why });
        self.react(Hook::OnDecline.of(seat, Subject::Declined(object, why)))
    }

    /// R18
    #[inline(never)]
    pub(super) fn offer_level(&mut self, seat: Seat, id: ObjectId) -> Result<Flow> {
        let (object, position) = (&self.ruleset.edition[id], &self.state.position);
        let next = object.levels.get(usize::from(position.level(object)));
        let price: Option<Euro> = next.map(|level| level.cost).filter(|&cost| cost <= position.cash(seat));
        match price.filter(|_| position.owner(object) == Some(seat)) {
            Some(price) if self.allows(Hook::CanInvest.of(seat, Subject::Object(id)))? => {
                self.wait(Step::Invest(Offer { seat, object: id, price }))
            }
            _ => GO,
        }
    }

    pub(super) fn invest(&mut self, offer @ Offer { seat, object, price }: Offer) -> Result<Flow> {
        let level = &mut self.state.position.levels[self.ruleset.edition[object].square.index()];
        *level += 1;
        let level = *level;
        self.tell(Event::Invested { offer, level });
        self.transfer(seat.into(), Party::Bank, price, Cause::Investment(object));
        self.react(Hook::OnInvest.of(seat, Subject::Object(object)))
    }

    /// Called last, so that `on_owner` runs before the hooks that were queued with it.
    #[inline]
    pub(super) fn change_owner(&mut self, object: ObjectId, owner: Option<Seat>) -> Result<Flow> {
        let old = self.state.position.set_owner(&self.ruleset.edition, object, owner);
        self.react(Hook::OnOwner.of_game(Subject::OldOwner(object, old)))
    }
}
