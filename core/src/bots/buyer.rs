//! `buyer`: always buys and invests, and sells the lowest price, the first on the board among equals.

use crate::Result;
use crate::engine::{HouseRules, Move, Step, View};

#[inline]
pub(super) fn decide(house: &impl HouseRules, view: View) -> Result<Move> {
    let edition = &house.ruleset().edition;
    Ok(match *view.position.step() {
        Step::Buy(_) => Move::Buy,
        Step::Invest(_) => Move::Invest,
        Step::Sell(debt) => {
            let held = view.position.holdings(debt.debtor).iter();
            held.min_by_key(|&object| edition[object].price).map_or(Move::Pass, Move::Sell)
        }
        Step::Choice(question) => super::advised(house, question, view)?,
        _ => Move::Pass,
    })
}
