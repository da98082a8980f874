//! Choosing at random, buying everything, and following a house rule's advice.

use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::engine::{HouseRules, Move, StateView, Step};
use crate::internal::nouns::ChoiceId;

/// Draws one of `moves`, each with the same probability.
pub(crate) fn random_move(mut moves: impl Iterator<Item = Move> + Clone, seed: u64) -> Move {
    let index = Stream::new(seed).below(moves.clone().count());
    moves.nth(index).unwrap_or(Move::Pass)
}

/// Always buys and invests. Sells the cheapest object, and among equals the first on the board.
pub(crate) fn buyer_move(house: &impl HouseRules, view: StateView) -> Result<Move> {
    let edition = &house.ruleset().edition;
    Ok(match *view.position.step() {
        Step::Buy(_) => Move::Buy,
        Step::Invest(_) => Move::Invest,
        Step::Sell(debt) => {
            let held = view.position.holdings(debt.debtor).iter();
            let cheapest = held.min_by_key(|&object| edition[object].price);
            cheapest.map_or(Move::Pass, Move::Sell)
        }
        Step::Choice(_) | Step::Act(_) => advised_move(house, view)?,
        _ => Move::Pass,
    })
}

/// The move that a house rule advises for its own question, or the first action that is advised.
/// Without legal advice, it is the first legal move.
pub(crate) fn advised_move(house: &impl HouseRules, view: StateView) -> Result<Move> {
    let ruleset = house.ruleset();
    let position = view.position;
    if let Some(ask) = position.ask() {
        if let Some(option) = house.advice(ask, view)?
            && ask.offers(option)
        {
            return Ok(Move::Answer(ask.question.choice, option));
        }
    } else {
        for (action, _) in ruleset.actions() {
            if let Some(play) = action_advice(house, action, view)? {
                return Ok(play);
            }
        }
    }
    Ok(position.legal_decisions().next().unwrap_or(Move::Pass))
}

/// The legal use of `action` that its rule advises now, if there is one.
pub(crate) fn action_advice(
    house: &impl HouseRules,
    action: ChoiceId,
    view: StateView,
) -> Result<Option<Move>> {
    let position = view.position;
    let Step::Act(seat) = *position.step() else {
        return Ok(None);
    };
    if !position.is_open(action) {
        return Ok(None);
    }
    let option = house.action_advice(action, seat, view)?;
    let play = option.map(|option| Move::Answer(action, option));
    Ok(play.filter(|&play| position.is_legal(house.ruleset(), play)))
}
