//! The bots that do not think.

use crate::Result;
use crate::chance::Stream;
use crate::engine::{HouseRules, Move, Question, State, StateView, Step};
use crate::nouns::ChoiceId;

/// Any of the moves, equally likely.
pub(crate) fn pick(mut moves: impl Iterator<Item = Move> + Clone, bot_seed: u64) -> Move {
    let pick = Stream::new(bot_seed).below(moves.clone().count());
    moves.nth(pick).unwrap_or(Move::Pass)
}

/// Always buys and invests, and sells the lowest price, the first on the board among equals.
pub(super) fn buyer(house: &impl HouseRules, view: StateView) -> Result<Move> {
    let edition = &house.ruleset().edition;
    Ok(match *view.position.step() {
        Step::Buy(_) => Move::Buy,
        Step::Invest(_) => Move::Invest,
        Step::Sell(debt) => {
            let held = view.position.holdings(debt.debtor).iter();
            held.min_by_key(|&object| edition[object].price)
                .map_or(Move::Pass, Move::Sell)
        }
        Step::Choice(question) => advised(house, question, view)?,
        _ => Move::Pass,
    })
}

/// What the rule advises, else the first move. Of actions, it is the first that is advised and
/// open.
pub(crate) fn advised(
    house: &impl HouseRules,
    question: Question,
    view: StateView,
) -> Result<Move> {
    let ruleset = house.ruleset();
    let position = view.position;
    let is_open = |action: &ChoiceId| {
        position
            .listed()
            .any(|play| matches!(play, Move::Answer(it, _) if it == *action))
    };
    let asked = (!position.step().is_act()).then_some(question.choice);
    for choice in asked
        .into_iter()
        .chain(ruleset.actions().map(|(action, _)| action).filter(is_open))
    {
        let advice = house
            .advice(choice, view)?
            .map(|option| Move::Answer(choice, option));
        if let Some(play) = advice.filter(|&play| position.is_legal(ruleset, play)) {
            return Ok(play);
        }
    }
    Ok(position.legal_decisions().next().unwrap_or(Move::Pass))
}

/// The state as whoever decides may suppose it to be: what they cannot know is drawn from `seed`.
pub(crate) fn supposed<H: HouseRules>(
    house: &H,
    state: &State<H::Storage>,
    seed: u64,
) -> State<H::Storage> {
    if !(H::ANY && house.ruleset().hides()) {
        return state.clone();
    }
    let mut stream = Stream::new(!seed);
    state.as_seen_by(house.ruleset(), state.position.step().seat(), |count| {
        Some(stream.below(count))
    })
}
