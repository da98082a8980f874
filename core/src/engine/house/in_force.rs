//! Prices, fees and tolls after all house rules, for showing them.

use crate::engine::{HouseRules, Modifier, NoEvents, StateView};
use crate::nouns::{Euro, ObjectId, Seat, Square};
use crate::{Fault, Result};

/// A hook is asked here where play would never ask it. If it fails at that, the plain number is
/// shown.
pub(crate) fn or_plain(adjusted: Result<Euro>, plain: Euro) -> Result<Euro> {
    adjusted.or_else(|error| {
        if error.fault() == Fault::Script {
            Ok(plain)
        } else {
            Err(error)
        }
    })
}

impl StateView<'_> {
    fn in_force(self, house: &impl HouseRules, modifier: Modifier, plain: Euro) -> Result<Euro> {
        or_plain(
            self.adjust(house, modifier, plain.0, &mut NoEvents)
                .map(Euro),
            plain,
        )
    }

    pub(crate) fn price_in_force(
        self,
        house: &impl HouseRules,
        seat: Seat,
        object: ObjectId,
    ) -> Result<Euro> {
        self.in_force(
            house,
            Modifier::Price(seat, object),
            house.ruleset().edition[object].price,
        )
    }

    pub(crate) fn toll_in_force(
        self,
        house: &impl HouseRules,
        seat: Seat,
        square: Square,
        toll: Euro,
    ) -> Result<Euro> {
        self.in_force(house, Modifier::Toll(seat, square), toll)
    }

    /// What `seat` would pay. If the object is theirs or free, it is the most that another would
    /// pay them.
    pub(crate) fn fee_in_force(
        self,
        house: &impl HouseRules,
        seat: Seat,
        object: ObjectId,
    ) -> Result<Euro> {
        let edition = &house.ruleset().edition;
        let mut most = None;
        let held = self.position.supposing(edition, object, seat);
        let deed = &edition[object];
        for payer in held
            .still_in()
            .iter()
            .filter(|&payer| (payer == seat) != (held.owner(deed) == Some(seat)))
        {
            let fee = StateView {
                position: &held,
                ..self
            }
            .in_force(house, Modifier::Fee(payer, object), held.fee(deed))?;
            most = most.max(Some(fee));
        }
        Ok(most.unwrap_or(held.fee(deed)))
    }
}
