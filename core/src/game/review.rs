//! A review: how much of each player's result an expert puts down to luck, and how much to
//! decisions.
//!
//! Each position has its chances, as the whole table can tell them if the best move comes next. The
//! change from one position to the next is put down to the throw or the move between them. So the
//! parts add up to the result.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::Serialize;

use super::{Analyst, Game};
use crate::internal::agent::{Agent, Lookup};
use crate::internal::engine::{Move, Step};
use crate::internal::eval::Query;
use crate::internal::nouns::{Id, Seat};
use crate::internal::rulebook::Rulebook;
use crate::{Error, Result};

/// The expert's error is measured at about this many of the game's throws.
const PROBES: u64 = 48;

/// The object that `review --json` prints. A chance is from 0 to 1.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub players: Vec<PlayerReview>,
    pub moves: Vec<MoveReview>,
    /// The expert's Bellman error, as a root mean square: how far its chance before a throw lies
    /// from the mean of its chances after the throw.
    pub error: f64,
    /// How many games the expert learnt from. If the rules changed, it is the fewest of any expert.
    pub expert_games: u64,
    /// Each seat's chance, for each length of the game's history from 0.
    #[serde(skip)]
    pub chances: Vec<Vec<f64>>,
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

/// One player's chance at the start and at the end, and what changed it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PlayerReview {
    pub colour: String,
    pub start: f64,
    /// The change from all that was not a player's decision.
    pub luck: f64,
    /// The change from everyone's decisions.
    pub decisions: f64,
    /// What this player's own mistakes cost.
    pub mistakes: f64,
    /// What the mistakes of a bot that stood in for this player cost.
    pub stand_in_mistakes: f64,
    pub result: f64,
}

/// One decision. If the loss is within the expert's error, the move counts as the best.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MoveReview {
    pub seat: usize,
    pub round: u32,
    /// The move that was played, as text.
    #[serde(rename = "move")]
    pub spelt: String,
    pub best: String,
    pub loss: f64,
    /// Whether a bot made it in the player's place, as under `auto`.
    pub stand_in: bool,
    /// The move that was played, and the best move.
    #[serde(skip)]
    pub plays: [Move; 2],
    /// The length of the game's history before the move.
    #[serde(skip)]
    pub at: usize,
}

impl Review {
    /// The indices in `moves` of a seat's own mistakes, from the worst.
    pub fn mistakes(&self, seat: usize) -> Vec<usize> {
        let is_mistake = |&index: &usize| {
            let decision = &self.moves[index];
            decision.seat == seat && decision.loss > 0.0 && !decision.stand_in
        };
        let mut indices: Vec<usize> = (0..self.moves.len()).filter(is_mistake).collect();
        indices.sort_by(|&a, &b| self.moves[b].loss.total_cmp(&self.moves[a].loss));
        indices
    }
}

impl Game {
    /// Reviews the game with `expert`, or else with an expert at the table, or else with the rules'
    /// own, which may first be trained. `on_progress` is told the share that is done, from 0 to 1.
    pub fn review(
        &self,
        expert: Option<&Agent>,
        on_progress: &mut dyn FnMut(f64),
    ) -> Result<Review> {
        let mut reviewer = Reviewer {
            review: Review {
                expert_games: u64::MAX,
                ..Review::default()
            },
            expert,
            analyst: None,
            turns_per_probe: self.turns() / PROBES + 1,
            squared_errors: Vec::new(),
        };
        self.replay_until(&mut |game, _, next_move| {
            reviewer.visit(game, next_move)?;
            on_progress(game.history_len() as f64 / self.history_len().max(1) as f64);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(reviewer.finish(self))
    }
}

/// A review under way.
struct Reviewer<'a> {
    review: Review,
    expert: Option<&'a Agent>,
    /// With the rules that it is for.
    analyst: Option<(Analyst, Arc<Rulebook>)>,
    turns_per_probe: u64,
    squared_errors: Vec<f64>,
}

impl Reviewer<'_> {
    fn visit(&mut self, game: &Game, next_move: Option<Move>) -> Result<()> {
        let analyst = match self.analyst.take() {
            Some((analyst, rulebook)) if Arc::ptr_eq(&rulebook, &game.rulebook) => analyst,
            _ => self.new_analyst(game)?,
        };
        let step = *game.position().step();
        let played = match next_move {
            Some(play) if step.decider().is_some() => {
                Some((play, analyst.chance_after(game, play)?))
            }
            _ => None,
        };
        // The move that was played comes first, so that it is the best among equals.
        let candidates = played.into_iter().chain(analyst.moves(game)?);
        let best = candidates.reduce(|best, next| if next.1 > best.1 { next } else { best });
        let best_move = best.map(|(play, _)| play);
        let chances = analyst.evaluate(game, Query::for_viewer(None).after(best_move))?;

        if let (Some(played), Some(best)) = (played, best) {
            self.review.moves.push(review_move(game, played, best));
        }
        if let Step::Dice(seat) = step
            && game.turns().is_multiple_of(self.turns_per_probe)
        {
            let error = expected_after_throw(game, &analyst, seat)? - chances[seat.index()];
            self.squared_errors.push(error.powi(2));
        }
        self.review.chances.push(chances);
        self.analyst = Some((analyst, game.rulebook.clone()));
        Ok(())
    }

    fn new_analyst(&mut self, game: &Game) -> Result<Analyst> {
        let mut analyst = match self.expert {
            Some(expert) => Analyst::new(game, expert)?,
            None => Analyst::find(game, Lookup::Trained)?,
        };
        self.review.warnings.extend(analyst.warning.take());
        self.review.expert_games = self.review.expert_games.min(analyst.expert_games());
        Ok(analyst)
    }

    fn finish(self, game: &Game) -> Review {
        let Self {
            mut review,
            squared_errors,
            ..
        } = self;
        review.error =
            (squared_errors.iter().sum::<f64>() / squared_errors.len().max(1) as f64).sqrt();
        for decision in &mut review.moves {
            decision.stand_in = game.is_by_stand_in(decision.at);
            if decision.loss <= review.error {
                decision.best = decision.spelt.clone();
                decision.plays[1] = decision.plays[0];
                decision.loss = 0.0;
            }
        }
        review.players = game
            .ruleset()
            .seats()
            .map(|seat| review_player(game, &review, seat))
            .collect();
        review
    }
}

/// `played` and `best` are each a move with its chance.
fn review_move(game: &Game, played: (Move, f64), best: (Move, f64)) -> MoveReview {
    let position = game.position();
    MoveReview {
        seat: position.step().decider().unwrap_or_default().index(),
        round: position.round(),
        spelt: game.ruleset().spell(played.0),
        best: game.ruleset().spell(best.0),
        loss: best.1 - played.1,
        stand_in: false,
        plays: [played.0, best.0],
        at: game.history_len(),
    }
}

/// The mean over all throws of the chance that `seat` has after the throw.
fn expected_after_throw(game: &Game, analyst: &Analyst, seat: Seat) -> Result<f64> {
    let mut mean = 0.0;
    for (throw, probability) in game.position().odds(game.ruleset()) {
        let chances = analyst.evaluate(game, Query::for_viewer(None).after(Some(throw)))?;
        mean += probability * chances[seat.index()];
    }
    Ok(mean)
}

fn review_player(game: &Game, review: &Review, seat: Seat) -> PlayerReview {
    let chance_at = |len: usize| review.chances[len][seat.index()];
    let start = chance_at(0);
    let result = chance_at(game.history_len());
    let mut decisions = 0.0;
    let mut mistakes = 0.0;
    let mut stand_in_mistakes = 0.0;
    for decision in &review.moves {
        decisions = decisions + chance_at(decision.at + 1) - chance_at(decision.at);
        if decision.seat == seat.index() && decision.stand_in {
            stand_in_mistakes += decision.loss;
        } else if decision.seat == seat.index() {
            mistakes += decision.loss;
        }
    }
    PlayerReview {
        colour: game.ruleset().edition[seat].id.clone(),
        start,
        luck: result - start - decisions,
        decisions,
        mistakes,
        stand_in_mistakes,
        result,
    }
}
