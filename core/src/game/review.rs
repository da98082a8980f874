//! A game as an expert sees it: what each player owes to luck, and what to decisions.
//!
//! Each position has its chances, as the whole table can tell them if the best move comes next.
//! Each change from one to the next is put down to what lay between, so the parts add up to the
//! result.

use std::sync::Arc;

use serde::Serialize;

use super::history::Entry;
use super::player::EXPERT;
use super::{Game, Judge, Player};
use crate::engine::{Move, Step};
use crate::lua::Rulebook;
use crate::nouns::Id;
use crate::{Error, Result};

/// About so many of the game's throws measure the expert's error.
const PROBES: u64 = 48;

/// The object that `review --json` prints. A chance is from 0 to 1.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub players: Vec<Account>,
    pub moves: Vec<Verdict>,
    /// How far the expert's chances before a throw lie from the mean of its chances after it: the
    /// root mean square.
    pub error: f64,
    /// How many games the expert learnt from; the fewest, if the rules changed.
    pub expert_games: u64,
    /// For each length of the game's history, from 0: each seat's chance.
    #[serde(skip)]
    pub chances: Vec<Vec<f64>>,
    #[serde(skip)]
    pub warnings: Vec<Error>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Account {
    pub colour: String,
    pub start: f64,
    /// From all that was not a player's decision.
    pub luck: f64,
    /// From everyone's decisions.
    pub decisions: f64,
    /// What their own mistakes cost.
    pub mistakes: f64,
    pub result: f64,
}

/// One decision. Within the expert's error, the move is its own best and loses nothing.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    pub seat: usize,
    pub round: u32,
    #[serde(rename = "move")]
    pub spelt: String,
    pub best: String,
    pub loss: f64,
    /// The move and the best.
    #[serde(skip)]
    pub plays: [Move; 2],
    /// The length of the game's history before it.
    #[serde(skip)]
    pub at: usize,
}

impl Review {
    /// The places in `moves` of a seat's mistakes, from the worst.
    pub fn mistakes(&self, seat: usize) -> Vec<usize> {
        let is_one = |&at: &usize| self.moves[at].seat == seat && self.moves[at].loss > 0.0;
        let mut all = Vec::from_iter((0..self.moves.len()).filter(is_one));
        all.sort_by(|&a, &b| self.moves[b].loss.total_cmp(&self.moves[a].loss));
        all
    }
}

/// A review under way.
struct Reviewer<'a> {
    review: Review,
    expert: Option<&'a Player>,
    judge: Option<(Arc<Rulebook>, Judge)>,
    /// The turns from one probe to the next, and the square of each error that they found.
    stride: u64,
    squares: Vec<f64>,
}

impl Game {
    /// By `expert`, or else one at the table, or else the `expert` of the rules, which may take a
    /// training. `progress` is told how much is done, from 0 to 1.
    pub fn review(&self, expert: Option<&Player>, progress: &mut dyn FnMut(f64)) -> Result<Review> {
        let review = Review {
            expert_games: u64::MAX,
            ..Review::default()
        };
        let mut reviewer = Reviewer {
            review,
            expert,
            judge: None,
            stride: self.turns() / PROBES + 1,
            squares: Vec::new(),
        };
        self.walk(|game, _, next| {
            reviewer.visit(
                game,
                if let Some(&Entry::Move(play)) = next {
                    Some(play)
                } else {
                    None
                },
            )?;
            progress(game.history_len() as f64 / self.history_len().max(1) as f64);
            Ok(true)
        })?;
        Ok(reviewer.conclude(self))
    }
}

impl Reviewer<'_> {
    fn visit(&mut self, game: &Game, next: Option<Move>) -> Result<()> {
        let judge = match self
            .judge
            .take()
            .filter(|(rulebook, _)| Arc::ptr_eq(rulebook, &game.rulebook))
        {
            Some((_, judge)) => judge,
            None => self.appoint(game)?,
        };
        let step = game.position().step();
        let ruleset = game.ruleset();
        let own = next
            .filter(|_| step.decider().is_some())
            .map(|play| judge.worth_of(game, play).map(|it| (play, it)));
        let own = own.transpose()?;
        // Among equals, the move that was played.
        let best = own
            .into_iter()
            .chain(judge.moves(game)?)
            .reduce(|a, b| if b.1 > a.1 { b } else { a });
        let chances = judge.after(game, None, best.map(|(best, _)| best))?;
        if let (Some(seat), Some((play, worth)), Some((best, most))) = (step.decider(), own, best) {
            self.review.moves.push(Verdict {
                seat: seat.index(),
                round: game.position().round(),
                spelt: ruleset.spell(play),
                best: ruleset.spell(best),
                loss: most - worth,
                plays: [play, best],
                at: game.history_len(),
            });
        } else if let (&Step::Dice(seat), true) = (step, game.turns().is_multiple_of(self.stride)) {
            let mut mean = 0.0;
            for (throw, odds) in game.position().odds(ruleset) {
                mean += odds * judge.after(game, None, Some(throw))?[seat.index()];
            }
            self.squares.push((mean - chances[seat.index()]).powi(2));
        }
        self.review.chances.push(chances);
        self.judge = Some((game.rulebook.clone(), judge));
        Ok(())
    }

    fn appoint(&mut self, game: &Game) -> Result<Judge> {
        let mut judge = match self.expert {
            Some(expert) => Judge::new(game, expert)?,
            None => Judge::seated(game).map_or_else(|| Judge::new(game, &EXPERT.parse()?), Ok)?,
        };
        self.review.warnings.extend(judge.warning.take());
        self.review.expert_games = self.review.expert_games.min(judge.games);
        Ok(judge)
    }

    fn conclude(self, game: &Game) -> Review {
        let Self {
            mut review,
            squares,
            ..
        } = self;
        review.error = (squares.iter().sum::<f64>() / squares.len().max(1) as f64).sqrt();
        for verdict in review
            .moves
            .iter_mut()
            .filter(|verdict| verdict.loss <= review.error)
        {
            verdict.best = verdict.spelt.clone();
            verdict.loss = 0.0;
            verdict.plays[1] = verdict.plays[0];
        }
        for seat in game.ruleset().seats() {
            let chance = |at: usize| review.chances[at][seat.index()];
            let start = chance(0);
            let result = chance(game.history_len());
            let decisions = review
                .moves
                .iter()
                .fold(0.0, |sum, it| sum + chance(it.at + 1) - chance(it.at));
            let mistakes = review
                .moves
                .iter()
                .filter(|it| it.seat == seat.index())
                .fold(0.0, |sum, it| sum + it.loss);
            let colour = game.ruleset().edition[seat].id.clone();
            let luck = result - start - decisions;
            review.players.push(Account {
                colour,
                start,
                luck,
                decisions,
                mistakes,
                result,
            });
        }
        review
    }
}
