//! A review: how much of each player's result an expert puts down to luck, and how much to
//! decisions.
//!
//! Each position has its chances, as the whole table can tell them. The change from one position to
//! the next is put down to the throw or the move between them. So the parts add up to the result.
//!
//! A mistake is found in two steps. The expert's search names `suspects`, and playouts must then
//! confirm each of them.

mod suspects;

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::Serialize;

use self::suspects::{Suspect, SuspectFinder};
use super::analysis::chances_by;
use super::{Analyst, Game};
use crate::internal::agent::{Agent, Lookup};
use crate::internal::engine::{Move, Ruleset, Step};
use crate::internal::eval::Query;
use crate::internal::expert::{Assessment, Playouts, serialize_verdict};
use crate::internal::lua::{FromLuaRules, Vm};
use crate::internal::nouns::{Id, Seat};
use crate::internal::rulebook::Rulebook;
use crate::internal::statistics::FixedPointMean;
use crate::{Error, Result};

/// The expert's error is measured at about this many of the game's throws.
const PROBES: u64 = 48;
/// A suspected mistake and the expert's move are each played out this often.
const PLAYOUTS: u32 = 24;
/// The suspects are played out from the worst, until they have taken this many search nodes.
const MAX_PLAYOUT_NODES: u64 = 4_000_000;
/// A loss of less than this is no mistake, however small the expert's error is.
const LEAST_MISTAKE: f64 = 0.002;

/// The object that `review --json` prints. A chance is from 0 to 1.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub players: Vec<PlayerReview>,
    pub moves: Vec<MoveReview>,
    /// The expert's Bellman error, as a root mean square: how far its chance before a throw lies
    /// from the mean of its chances before the next.
    pub error: f64,
    /// How many games the expert learnt from. If the rules changed, it is the fewest of any expert.
    pub expert_games: u64,
    /// How the expert did at the end of its training. If the rules changed, a poor one comes first.
    #[serde(serialize_with = "serialize_verdict")]
    pub expert_verdict: Option<Assessment>,
    /// How many suspected mistakes there was no time to play out. They are the smallest.
    pub unchecked: usize,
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

/// One decision. Unless playouts confirm a loss beyond the expert's error, it counts as the best.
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
    /// The 95% interval of a mistake's loss.
    pub interval: Option<[f64; 2]>,
    /// If the mistake is in a turn's actions, the loss is that of all of them together.
    pub turn: Option<TurnReview>,
    /// Whether a bot made it in the player's place, as under `auto`.
    pub stand_in: bool,
    /// The move that was played, and the best move.
    #[serde(skip)]
    pub plays: [Move; 2],
    /// The length of the game's history before the move.
    #[serde(skip)]
    pub at: usize,
}

/// A player's own moves in the actions of one turn.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TurnReview {
    pub played: Vec<String>,
    pub best: Vec<String>,
    /// The same two as moves.
    #[serde(skip)]
    pub plays: [Vec<Move>; 2],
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
            stretches: Vec::new(),
            turns_per_probe: self.turns() / PROBES + 1,
            squared_errors: Vec::new(),
        };
        self.replay_until(&mut |game, _, next_move| {
            reviewer.visit(game, next_move)?;
            // This is the first half of the work, and the playouts are the second.
            on_progress(0.5 * game.history_len() as f64 / self.history_len().max(1) as f64);
            Ok(ControlFlow::Continue(()))
        })?;
        reviewer.finish(self, &mut |done| on_progress(0.5 + 0.5 * done))
    }
}

/// A review under way.
struct Reviewer<'a> {
    review: Review,
    expert: Option<&'a Agent>,
    /// One for each stretch of the game in which the rules stay the same, with those rules.
    stretches: Vec<(SuspectFinder, Arc<Rulebook>)>,
    turns_per_probe: u64,
    squared_errors: Vec<f64>,
}

impl Reviewer<'_> {
    fn visit(&mut self, game: &Game, next_move: Option<Move>) -> Result<()> {
        let finder = match self
            .stretches
            .pop_if(|(_, rules)| Arc::ptr_eq(rules, &game.rulebook))
        {
            Some((finder, _)) => finder,
            None => self.new_finder(game)?,
        };
        self.stretches.push((finder, game.rulebook.clone()));
        let last = self.stretches.len() - 1;
        let (finder, _) = &mut self.stretches[last];

        let step = *game.position().step();
        let best_move = finder.visit(&game.run, next_move, self.review.moves.len())?;
        let query = Query::for_viewer(None).after(best_move);
        let chances = chances_by(&finder.bot, &finder.house, game, query)?;
        if let Some(play) = next_move
            && step.decider().is_some()
        {
            self.review.moves.push(faultless_move(game, play));
        }
        if let Step::Dice(seat) = step
            && game.turns().is_multiple_of(self.turns_per_probe)
        {
            let playouts = Playouts::new(&finder.bot, &finder.house, game.turns());
            let error = playouts.bellman_error(&game.run.state, seat)?;
            self.squared_errors.push(error.powi(2));
        }
        self.review.chances.push(chances);
        Ok(())
    }

    fn new_finder(&mut self, game: &Game) -> Result<SuspectFinder> {
        let mut analyst = match self.expert {
            Some(expert) => Analyst::new(game, expert)?,
            None => Analyst::find(game, Lookup::Trained)?,
        };
        let review = &mut self.review;
        review.warnings.extend(analyst.warning.take());
        review.expert_games = review.expert_games.min(analyst.bot().expert().games());
        if !review
            .expert_verdict
            .as_ref()
            .is_some_and(Assessment::is_poor)
        {
            review.expert_verdict = analyst.verdict().cloned();
        }
        // A review is worth machine code, which the table's own rules do without.
        Ok(SuspectFinder::new(
            analyst.into_bot(),
            Vm::open(&game.rulebook)?,
        ))
    }

    fn finish(self, game: &Game, on_progress: &mut dyn FnMut(f64)) -> Result<Review> {
        let mut review = self.review;
        let errors = self.squared_errors;
        review.error = (errors.iter().sum::<f64>() / errors.len().max(1) as f64).sqrt();
        for decision in &mut review.moves {
            decision.stand_in = game.is_by_stand_in(decision.at);
        }
        confirm_mistakes(&mut review, &self.stretches, on_progress)?;
        review.players = game
            .ruleset()
            .seats()
            .map(|seat| review_player(game, &review, seat))
            .collect();
        Ok(review)
    }
}

/// Plays out each suspect whose loss is beyond the expert's error, and marks those that hold.
fn confirm_mistakes(
    review: &mut Review,
    stretches: &[(SuspectFinder, Arc<Rulebook>)],
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let threshold = review.error.max(LEAST_MISTAKE);
    let mut suspects = Vec::new();
    for (finder, rulebook) in stretches {
        let serious = finder
            .suspects
            .iter()
            .filter(|suspect| suspect.estimate > threshold);
        suspects.extend(serious.map(|suspect| (suspect, finder, rulebook)));
    }
    suspects.sort_by(|a, b| b.0.estimate.total_cmp(&a.0.estimate));

    let mut nodes = 0;
    for (done, &(suspect, finder, rulebook)) in suspects.iter().enumerate() {
        if nodes >= MAX_PLAYOUT_NODES {
            review.unchecked = suspects.len() - done;
            break;
        }
        let mut playouts = Playouts::new(&finder.bot, &finder.house, suspect.index as u64);
        let mut loss = FixedPointMean::default();
        for number in 0..PLAYOUTS {
            let best = playouts.play(&suspect.best, suspect.seat, number)?.chance;
            let played = playouts.play(&suspect.played, suspect.seat, number)?.chance;
            loss.add(best - (played - suspect.luck));
        }
        if loss.value() > threshold && loss.interval()[0] > 0.0 {
            mark_mistake(
                &mut review.moves[suspect.index],
                suspect,
                loss,
                &rulebook.ruleset,
            );
        }
        nodes += playouts.nodes();
        let share_of_nodes = nodes as f64 / MAX_PLAYOUT_NODES as f64;
        on_progress(share_of_nodes.clamp((done + 1) as f64 / suspects.len() as f64, 1.0));
    }
    Ok(())
}

fn mark_mistake(
    decision: &mut MoveReview,
    suspect: &Suspect,
    loss: FixedPointMean,
    ruleset: &Ruleset,
) {
    let spelt = |moves: &[Move]| moves.iter().map(|&play| ruleset.spell(play)).collect();
    decision.loss = loss.value().min(1.0);
    decision.interval = Some(loss.interval().map(|end| end.min(1.0)));
    decision.best = ruleset.spell(suspect.better_move);
    decision.plays[1] = suspect.better_move;
    decision.turn = suspect.turn.clone().map(|plays| TurnReview {
        played: spelt(&plays[0]),
        best: spelt(&plays[1]),
        plays,
    });
}

/// The pending decision of `game`, as long as nothing is known against `play`.
fn faultless_move(game: &Game, play: Move) -> MoveReview {
    let position = game.position();
    MoveReview {
        seat: position.step().decider().unwrap_or_default().index(),
        round: position.round(),
        spelt: game.ruleset().spell(play),
        best: game.ruleset().spell(play),
        loss: 0.0,
        interval: None,
        turn: None,
        stand_in: false,
        plays: [play; 2],
        at: game.history_len(),
    }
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
