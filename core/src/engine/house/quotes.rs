//! Prices, fees, tolls, worths and teams as the house rules would make them, for showing and
//! valuing.

use crate::internal::engine::{Ending, HouseRules, Modifier, NoEvents, StateView};
use crate::internal::nouns::{Euro, ObjectId, Seat, Set, Square};
use crate::{Fault, Result};

/// Asks the house rules what they would answer in a state.
///
/// A hook is asked here where play might never ask it. So if it fails, the answer is the one
/// without house rules.
pub(crate) struct Quotes<'a, H> {
    house: &'a H,
    view: StateView<'a>,
    refuses_runaways: bool,
}

impl<'a, H: HouseRules> Quotes<'a, H> {
    #[inline(always)]
    pub fn new(house: &'a H, view: StateView<'a>) -> Self {
        Self {
            house,
            view,
            refuses_runaways: false,
        }
    }

    /// Makes a hook that runs away an error. It is for a caller who needs millions of quotes, and
    /// so cannot wait for each one to be stopped.
    #[inline(always)]
    pub fn refusing_runaways(self) -> Self {
        Self {
            refuses_runaways: true,
            ..self
        }
    }

    pub fn price(&self, buyer: Seat, object: ObjectId) -> Result<Euro> {
        let printed = self.house.ruleset().edition[object].price;
        self.modified(Modifier::Price(buyer, object), printed)
    }

    /// What `payer` would pay on an object that another player owns.
    #[inline(always)]
    pub fn fee(&self, payer: Seat, object: ObjectId) -> Result<Euro> {
        let printed = self
            .view
            .position
            .fee(&self.house.ruleset().edition[object]);
        self.modified(Modifier::Fee(payer, object), printed)
    }

    /// The fee that matters to `seat`. On another player's object, it is what `seat` would pay. On
    /// their own or a free one, it is the most that another player would pay them. Only `payers`
    /// are asked. If none of them would pay, it is the printed fee.
    pub fn fee_shown_to(&self, seat: Seat, object: ObjectId, payers: Set<Seat>) -> Result<Euro> {
        let edition = &self.house.ruleset().edition;
        // A position is large, so it is copied only for a free object.
        let supposed;
        let mut position = self.view.position;
        if position.owner(&edition[object]).is_none() {
            supposed = position.supposing(edition, object, seat);
            position = &supposed;
        }
        let view = StateView {
            position,
            ..self.view
        };
        let quotes = Quotes { view, ..*self };
        let is_own = position.owner(&edition[object]) == Some(seat);

        let mut highest = None;
        for payer in payers.iter() {
            let pays = if is_own { payer != seat } else { payer == seat };
            if pays {
                highest = highest.max(Some(quotes.fee(payer, object)?));
            }
        }
        Ok(highest.unwrap_or(position.fee(&edition[object])))
    }

    pub fn toll(&self, payer: Seat, square: Square, printed: Euro) -> Result<Euro> {
        self.modified(Modifier::Toll(payer, square), printed)
    }

    /// The score of S13.
    #[inline(always)]
    pub fn worth(&self, seat: Seat) -> Result<Euro> {
        let position = self.view.position;
        if !position.is_in(seat) {
            return Ok(Euro::ZERO);
        }
        let plain = position.plain_worth(&self.house.ruleset().edition, seat);
        self.modified(Modifier::Worth(seat), plain)
    }

    /// Who would win if `seat` were the last one standing.
    #[inline(always)]
    pub fn team(&self, seat: Seat) -> Result<Set<Seat>> {
        let alone = Set::only(seat);
        let winners = self
            .view
            .judge(self.house, Ending::LastStanding, alone, &mut NoEvents);
        self.or_plain(winners, alone)
    }

    #[inline(always)]
    fn modified(&self, modifier: Modifier, plain: Euro) -> Result<Euro> {
        let answer = self
            .view
            .adjust(self.house, modifier, plain.0, &mut NoEvents);
        self.or_plain(answer.map(Euro), plain)
    }

    #[inline(always)]
    fn or_plain<T>(&self, answer: Result<T>, plain: T) -> Result<T> {
        match answer {
            Err(error) if self.refuses_runaways && error.is_runaway() => Err(error),
            Err(error) if error.fault() == Fault::Script => Ok(plain),
            other => other,
        }
    }
}
