//! Choosing at random, buying everything, and following a house rule's advice.

use crate::internal::chance::Stream;
use crate::internal::engine::{Ask, Draft, HouseRules, Move, StateView, Step};
use crate::internal::nouns::{ChoiceId, Id, OptionId};
use crate::{Fault, Result};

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
        step if step.is_from_house_rule() => advised_move(house, view)?,
        _ => Move::Pass,
    })
}

/// The move that a house rule advises for its own question, or the first action that is advised.
/// Without legal advice, it is the first legal move.
pub(crate) fn advised_move(house: &impl HouseRules, view: StateView) -> Result<Move> {
    let ruleset = house.ruleset();
    let position = view.position;
    if let (Some(ask), Some(draft)) = (position.ask(), position.draft()) {
        if let Some(play) = advised_argument(house, ask, draft, view)? {
            return Ok(play);
        }
    } else if let Some(ask) = position.ask() {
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
    let option = if house.ruleset().takes_arguments(action) {
        advised_use(house, action, view)?.map(|_| OptionId::at(0))
    } else {
        house.action_advice(action, seat, view)?
    };
    let play = option.map(|option| Move::Answer(action, option));
    Ok(play.filter(|&play| position.is_legal(house.ruleset(), play)))
}

/// The arguments that the rule advises for `action`, as far as it gives them, if its `when` allows
/// them.
pub(crate) fn advised_use(
    house: &impl HouseRules,
    action: ChoiceId,
    view: StateView,
) -> Result<Option<Draft>> {
    let seat = view.position.step().seat().unwrap_or_default();
    let mut draft = Draft::new(action);
    let Some(plan) = house.argument_advice(seat, draft, view)? else {
        return Ok(None);
    };
    while let Some(spec) = draft.next_argument(house.ruleset())
        && let Some(option) = plan.next_option(draft, spec.kind)
    {
        if !draft.permits(house.ruleset(), spec, option, seat, view.position) {
            return Ok(None);
        }
        draft = draft.after(spec.kind, option);
        if !house.allows(seat, &draft, view)? {
            return Ok(None);
        }
    }
    Ok(Some(draft))
}

/// The legal move that the rule advises for the pending argument. A number that is out of reach
/// gives way to the nearest that is open.
fn advised_argument(
    house: &impl HouseRules,
    ask: Ask,
    draft: Draft,
    view: StateView,
) -> Result<Option<Move>> {
    let plan = house.argument_advice(ask.question.seat, draft.settled(), view)?;
    let spec = draft.next_argument(house.ruleset());
    let Some(option) = plan
        .zip(spec)
        .and_then(|(plan, spec)| plan.next_option(draft, spec.kind))
    else {
        return Ok(None);
    };
    let answer = |option| Move::Answer(ask.question.choice, option);
    match view.check_move(house, answer(option)) {
        Ok(()) => Ok(Some(answer(option))),
        Err(error) if error.fault() != Fault::Move => Err(error),
        Err(_) => Ok(ask
            .span
            .map(|_| answer(ask.option(ask.listed_near(option))))),
    }
}
