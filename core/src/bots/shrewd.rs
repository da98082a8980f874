//! `shrewd`: a heuristic from the edition's numbers.
//!
//! An object sells for its price, so buying never costs worth. What a poor object costs is the
//! cash to buy a good one, and what a sale costs is its fee. Hence: judge by yield, fee over price.

use crate::Result;
use crate::edition::Edition;
use crate::engine::{Debt, HouseRules, Move, Offer, Position, StateView, Step};
use crate::nouns::{Euro, ObjectId};

/// An object is good if it yields this share of what the whole board yields.
const GOOD_YIELD: f64 = 0.7;
/// The cash to keep for good objects, in mean prices.
const RESERVE: f64 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Shrewd {
    good_yield: f64,
    reserve: Euro,
}

impl Shrewd {
    pub fn new(edition: &Edition) -> Self {
        let prices = edition
            .objects
            .iter()
            .map(|object| object.price)
            .sum::<Euro>()
            .0
            .max(1) as f64;
        let fees = edition
            .objects
            .iter()
            .map(|object| object.fee)
            .sum::<Euro>()
            .0 as f64;
        let mean_price = prices / edition.objects.len().max(1) as f64;
        Self {
            good_yield: GOOD_YIELD * fees / prices,
            reserve: Euro((RESERVE * mean_price) as i64),
        }
    }

    pub fn decide(&self, house: &impl HouseRules, view: StateView) -> Result<Move> {
        let edition = &house.ruleset().edition;
        let position = view.position;
        Ok(match *position.step() {
            Step::Buy(offer) if self.would_buy(edition, position, offer) => Move::Buy,
            Step::Invest(offer) if self.would_invest(edition, position, offer) => Move::Invest,
            Step::Sell(debt) => {
                least_missed(edition, position, debt).map_or(Move::Pass, Move::Sell)
            }
            Step::Choice(question) => super::advised(house, question, view)?,
            _ => Move::Pass,
        })
    }

    fn would_buy(
        &self,
        edition: &Edition,
        position: &Position,
        Offer {
            seat,
            object,
            price,
        }: Offer,
    ) -> bool {
        edition[object].fee.0 as f64 >= self.good_yield * price.0 as f64
            || position.cash(seat) - price >= self.reserve
    }

    /// A level is lost on a sale and adds nothing to worth, so it must pay for itself in the time
    /// left.
    fn would_invest(
        &self,
        edition: &Edition,
        position: &Position,
        Offer {
            seat,
            object,
            price,
        }: Offer,
    ) -> bool {
        let object = &edition[object];
        let gain = object.fee_at(position.level(object) + 1) - position.fee(object);
        let rounds_left = (position.last_round() - position.round()).min(60);
        let visits = f64::from(rounds_left) * (position.still_in().len() - 1) as f64
            / edition.board.len() as f64;
        gain.0 as f64 * visits > price.0 as f64 && position.cash(seat) - price >= self.reserve
    }
}

/// The object that gives up the least fee for each Euro of the shortfall that it covers.
fn least_missed(edition: &Edition, position: &Position, debt: Debt) -> Option<ObjectId> {
    let loss =
        |id: ObjectId| position.fee(&edition[id]).0 as f64 / edition[id].price.0.max(1) as f64;
    position
        .holdings(debt.debtor)
        .iter()
        .min_by(|&a, &b| loss(a).total_cmp(&loss(b)))
}
