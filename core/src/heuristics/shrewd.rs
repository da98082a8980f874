//! `shrewd`: a heuristic from the edition's numbers.
//!
//! An object sells for its price, so buying never costs worth. What a poor object costs is the
//! cash to buy a good one, and what a sale costs is its fee. So `shrewd` judges an object by its
//! yield, which is its fee over its price.

use super::simple::advised_move;
use crate::Result;
use crate::internal::edition::Edition;
use crate::internal::engine::{Debt, HouseRules, Move, Offer, Position, StateView, Step};
use crate::internal::nouns::{Euro, ObjectId};

/// An object is good if its yield is at least this share of the whole board's yield.
const GOOD_YIELD: f64 = 0.7;
/// The cash to keep for good objects, in mean prices.
const RESERVE: f64 = 1.0;
/// An investment must pay for itself within this many rounds.
const PAYBACK_ROUNDS: u32 = 60;

#[derive(Clone, Copy)]
pub(crate) struct Shrewd {
    good_yield: f64,
    reserve: Euro,
}

impl Shrewd {
    pub fn new(edition: &Edition) -> Self {
        let prices: Euro = edition.objects.iter().map(|object| object.price).sum();
        let fees: Euro = edition.objects.iter().map(|object| object.fee).sum();
        let prices = prices.0.max(1) as f64;
        let mean_price = prices / edition.objects.len().max(1) as f64;
        Self {
            good_yield: GOOD_YIELD * fees.0 as f64 / prices,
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
                lowest_yield(edition, position, debt).map_or(Move::Pass, Move::Sell)
            }
            step if step.is_from_house_rule() => advised_move(house, view)?,
            _ => Move::Pass,
        })
    }

    fn would_buy(&self, edition: &Edition, position: &Position, offer: Offer) -> bool {
        let fee = edition[offer.object].fee;
        let is_good = fee.0 as f64 >= self.good_yield * offer.price.0 as f64;
        is_good || self.keeps_reserve(position, offer)
    }

    /// A level is lost on a sale and adds nothing to worth, so its fees must repay it in time.
    fn would_invest(&self, edition: &Edition, position: &Position, offer: Offer) -> bool {
        let object = &edition[offer.object];
        let extra_fee = object.fee_at(position.level(object) + 1) - position.fee(object);
        let rounds_left = (position.last_round() - position.round()).min(PAYBACK_ROUNDS);
        let rivals = position.still_in().len() - 1;
        let visits = f64::from(rounds_left) * rivals as f64 / edition.board.len() as f64;
        extra_fee.0 as f64 * visits > offer.price.0 as f64 && self.keeps_reserve(position, offer)
    }

    fn keeps_reserve(&self, position: &Position, offer: Offer) -> bool {
        position.cash(offer.seat) - offer.price >= self.reserve
    }
}

/// The debtor's object whose sale gives up the least fee for each Euro that it raises.
fn lowest_yield(edition: &Edition, position: &Position, debt: Debt) -> Option<ObjectId> {
    let yield_of = |id: ObjectId| {
        let object = &edition[id];
        position.fee(object).0 as f64 / object.price.0.max(1) as f64
    };
    let held = position.holdings(debt.debtor).iter();
    let yields = held.map(|id| (id, yield_of(id)));
    let lowest = yields.min_by(|(_, a), (_, b)| a.total_cmp(b));
    lowest.map(|(id, _)| id)
}
