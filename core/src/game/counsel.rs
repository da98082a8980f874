//! An expert's advice on a decision: its few best moves, and how the best does in playouts.

use std::time::{Duration, Instant};

use super::{Analyst, Game};
use crate::Result;
use crate::internal::engine::{Move, RuleStorage, Step};
use crate::internal::eval::{Evaluator, Query};
use crate::internal::expert::{Branch, ExpertBot, PlayoutEnd, Playouts};
use crate::internal::lua::{FromLuaRules, Vm};
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::FixedPointMean;

const MAX_MOVES_SHOWN: usize = 5;
/// A number is shown only if its chance is this much below that of the one before it.
const SAME_NUMBER: f64 = 0.001;
/// Two plans whose chances differ by less than this are taken for the same actions.
const SAME_PLAN: f64 = 0.003;
/// Each of the two moves is played out this often, or as often as fits in the time.
const MAX_PLAYOUTS: u32 = 64;
const MIN_PLAYOUTS: u32 = 4;
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Counsel {
    /// The expert's own move or its mixed strategy comes first, and then the others from the best.
    pub moves: Vec<CounselledMove>,
    /// The player's own moves in the best plan. It has more than one only among actions.
    pub plan: Vec<Move>,
    /// There is none if only one move is worth a thought.
    pub comparison: Option<PlayedOut>,
}

pub(crate) struct CounselledMove {
    pub play: Move,
    pub chance: f64,
    /// How often the expert's mixed strategy gives this answer to a sealed question.
    pub frequency: Option<f64>,
    branch: Branch<RuleStorage>,
}

/// How the best move did in playouts beside another.
pub(crate) struct PlayedOut {
    pub other: Move,
    pub playouts: u32,
    /// In the chance of winning, with its 95% interval.
    pub lead: f64,
    pub interval: [f64; 2],
    /// The clearest difference in favour of the best move, and the clearest against it.
    pub gain: Option<(Yardstick, f64)>,
    pub cost: Option<(Yardstick, f64)>,
}

/// What is measured at the end of a playout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Yardstick {
    Ruin,
    Fees,
    Worth,
    Cash,
    RivalsFees,
    RivalsWorth,
}

impl Yardstick {
    const ALL: [Self; 6] = [
        Self::Ruin,
        Self::Fees,
        Self::Worth,
        Self::Cash,
        Self::RivalsFees,
        Self::RivalsWorth,
    ];

    fn of(self, end: &PlayoutEnd) -> f64 {
        match self {
            Self::Ruin => end.is_out.into(),
            Self::Fees => end.fees.0 as f64,
            Self::Worth => end.worth.0 as f64,
            Self::Cash => end.cash.0 as f64,
            Self::RivalsFees => end.rivals_fees.0 as f64,
            Self::RivalsWorth => end.rivals_worth.0 as f64,
        }
    }

    /// Roughly how good one more of it is for the player, in Euro. It only picks what to tell.
    fn weight(self, unit: f64) -> f64 {
        match self {
            Self::Ruin => -3.0 * unit,
            Self::Fees => 2.0,
            Self::Worth => 1.0,
            Self::Cash => 0.5,
            Self::RivalsFees => -1.0,
            Self::RivalsWorth => -0.5,
        }
    }
}

impl Analyst {
    /// A decision must be pending in `game`.
    pub(crate) fn counsel(&self, game: &Game) -> Result<Counsel> {
        // Playouts are worth machine code, which the table's own rules do without.
        let house = Vm::open(&game.rulebook)?;
        let mut moves = candidates(game, &house, self.bot())?;
        rank(&mut moves, game);
        // Within a mixture no answer is better than another, nor is one order of the same actions.
        let others = moves[1..].iter().filter(|other| other.frequency.is_none());
        let has_actions = matches!(game.position().step(), Step::Act(_));
        let differs = |other: &&CounselledMove| {
            !has_actions || other.play == Move::Pass || other.chance < moves[0].chance - SAME_PLAN
        };
        let comparison = match others.clone().find(differs).or(others.clone().next()) {
            Some(other) => Some(self.play_out(game, &house, &moves[0], other)?),
            None => None,
        };
        // The move that it was compared with is shown in any case.
        let compared = comparison.as_ref().map(|comparison| comparison.other);
        if let Some(index) = moves.iter().position(|shown| Some(shown.play) == compared)
            && index >= MAX_MOVES_SHOWN
        {
            moves.swap(index, MAX_MOVES_SHOWN - 1);
        }
        moves.truncate(MAX_MOVES_SHOWN);
        Ok(Counsel {
            plan: moves[0].branch.own_moves(&house)?,
            moves,
            comparison,
        })
    }

    fn play_out(
        &self,
        game: &Game,
        house: &Vm,
        best: &CounselledMove,
        other: &CounselledMove,
    ) -> Result<PlayedOut> {
        let seat = decider(game);
        let unit = game.ruleset().edition.unit().0 as f64;
        let mut playouts = Playouts::new(self.bot(), house, game.run.bot_seed());
        let mut lead = FixedPointMean::default();
        let mut differences = [FixedPointMean::default(); Yardstick::ALL.len()];
        let began = Instant::now();
        let mut count = 0;
        while count < MIN_PLAYOUTS || (count < MAX_PLAYOUTS && began.elapsed() < PATIENCE) {
            let with_best = playouts.play(&best.branch, seat, count)?;
            let with_other = playouts.play(&other.branch, seat, count)?;
            lead.add(with_best.chance - with_other.chance);
            for (yardstick, difference) in Yardstick::ALL.iter().zip(&mut differences) {
                let change = yardstick.of(&with_best) - yardstick.of(&with_other);
                // In units of the game, so that a mean of large sums cannot overflow.
                difference.add((change * yardstick.weight(unit) / unit).clamp(-1e3, 1e3));
            }
            count += 1;
        }

        // `sign` is 1 for what favours the best move, and -1 for what does not.
        let clearest = |sign: f64| {
            let measured = Yardstick::ALL.into_iter().zip(&differences);
            let sure =
                measured.filter(|(_, mean)| mean.interval().iter().all(|end| end * sign > 0.0));
            let size = |mean: &FixedPointMean| mean.value().abs();
            let (yardstick, mean) = sure.max_by(|(_, a), (_, b)| size(a).total_cmp(&size(b)))?;
            Some((yardstick, mean.value() * unit / yardstick.weight(unit)))
        };
        Ok(PlayedOut {
            other: other.play,
            playouts: count,
            lead: lead.value(),
            interval: lead.interval(),
            gain: clearest(1.0),
            cost: clearest(-1.0),
        })
    }
}

/// Sorts `moves`, which begin with the expert's own, and drops those that would only mislead.
fn rank(moves: &mut Vec<CounselledMove>, game: &Game) {
    let position = game.position();
    let takes_number = position.range(game.ruleset()).is_some();
    let mixed = moves
        .iter()
        .filter(|candidate| candidate.frequency.is_some())
        .count();
    // Each option of an argument has had a search of its own, which may find more than the expert's one.
    let is_searched_further = position.draft().is_some() && !takes_number;
    let own = if is_searched_further { 0 } else { mixed.max(1) };
    moves[own..].sort_by(|a, b| b.chance.total_cmp(&a.chance));
    if !takes_number {
        return;
    }
    // Many numbers come to the same, such as all bids that lose. And a greedier price may look better
    // than the expert's, but only because no counter-offer is foreseen.
    let mut last_shown = moves[0].chance;
    let others = moves.split_off(own);
    for other in others {
        if other.chance < last_shown - SAME_NUMBER {
            last_shown = other.chance;
            moves.push(other);
        }
    }
}

fn decider(game: &Game) -> Seat {
    game.position().step().decider().unwrap_or_default()
}

/// The expert's own move or its mixed strategy, and then the other moves that are worth a thought.
fn candidates(game: &Game, house: &Vm, bot: &ExpertBot) -> Result<Vec<CounselledMove>> {
    let state = &game.run.state_for_mover(house);
    let search = &mut bot.evaluator(house);
    let seat = decider(game).index();
    let seed = game.run.bot_seed();
    search.recall(&game.run.turn_history, game.position());
    search.allow_undoing();
    let mixture = search.mixed_strategy(state, seed)?;
    let mut moves: Vec<CounselledMove> = Vec::new();
    if mixture.is_empty() {
        let mut found = vec![search.best_move(state, seed)?];
        let is_complete = !search.alternatives().is_empty();
        found.extend(search.alternatives());
        if matches!(game.position().step(), Step::Act(_)) && search.searches_arguments() {
            for play in game.position().legal_decisions() {
                if found.iter().all(|known| known.play != play) {
                    found.extend(search.plan_beginning_with(state, play, seed)?);
                }
            }
        }
        for found in found {
            if moves.iter().all(|known| known.play != found.play) {
                moves.push(CounselledMove {
                    play: found.play,
                    chance: found.values[seat].into(),
                    frequency: None,
                    branch: Branch::of_move(state, search, found),
                });
            }
        }
        if is_complete {
            return Ok(moves);
        }
    }

    let mixed = mixture
        .iter()
        .map(|&(play, frequency)| (play, Some(frequency.into())));
    let listed = game.position().legal_decisions().map(|play| (play, None));
    for (play, frequency) in mixed.chain(listed) {
        if moves.iter().all(|known| known.play != play) {
            let estimate =
                search.evaluate(state, Query::for_decision(game.position(), play, seed))?;
            moves.push(CounselledMove {
                play,
                chance: estimate.chances[seat],
                frequency,
                branch: Branch {
                    state: state.clone(),
                    moves: vec![play],
                },
            });
        }
    }
    Ok(moves)
}
