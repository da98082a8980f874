//! The bots that do not think.

use crate::Result;
use crate::chance::Stream;
use crate::engine::{HouseRules, Move, Position, Question, Step, View};
use crate::nouns::OptionId;

/// Any legal move, equally likely.
pub(super) fn random(position: &Position, bot_seed: u64) -> Move {
    let mut options = position.legal_decisions();
    let pick = Stream::new(bot_seed).below(options.clone().count());
    options.nth(pick).unwrap_or(Move::Pass)
}

/// Always buys and invests, and sells the lowest price, the first on the board among equals.
pub(super) fn buyer(house: &impl HouseRules, view: View) -> Result<Move> {
    let edition = &house.ruleset().edition;
    Ok(match *view.position.step() {
        Step::Buy(_) => Move::Buy,
        Step::Invest(_) => Move::Invest,
        Step::Sell(debt) => {
            let held = view.position.holdings(debt.debtor).iter();
            held.min_by_key(|&object| edition[object].price).map_or(Move::Pass, Move::Sell)
        }
        Step::Choice(question) => advised(house, question, view)?,
        _ => Move::Pass,
    })
}

/// What the rule advises, else the first option offered.
pub(crate) fn advised(house: &impl HouseRules, question: Question, view: View) -> Result<Move> {
    let advice = house.advice(question, view)?.filter(|&option| question.options.contains(option));
    let option: OptionId = advice.or(question.options.iter().next()).unwrap_or_default();
    Ok(Move::Answer(question.choice, option))
}
