//! Finding the moves that the expert's search takes for mistakes.
//!
//! The actions of one turn are judged together: where they ended is compared with where the expert's
//! plan would have. So their order does not matter, nor does an offer that changed nothing. The
//! expert's side of a comparison never counts on another player's consent to a proposal.

use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, Position, RuleStorage, Step};
use crate::internal::eval::{BestMove, Evaluator, Query};
use crate::internal::expert::{Branch, ExpertBot, ExpertSearch};
use crate::internal::lua::Vm;
use crate::internal::nouns::{ChoiceId, Id, Seat, Set};

type GameRun = Run<RuleStorage>;

/// What may be a mistake. Playouts will tell.
pub(super) struct Suspect {
    /// The index, among the review's moves, of the move that is blamed.
    pub index: usize,
    pub seat: Seat,
    /// The loss by the search.
    pub estimate: f64,
    pub played: Branch<RuleStorage>,
    pub best: Branch<RuleStorage>,
    /// What dice and cards have added to `played`, and have yet to add to `best`.
    pub luck: f64,
    /// The expert's move in place of the one that is blamed.
    pub better_move: Move,
    /// For a turn: the player's own moves as they were played, and in the expert's plan.
    pub turn: Option<[Vec<Move>; 2]>,
}

/// A move of the player whose turn it is.
struct OwnMove {
    /// Among the review's moves.
    index: usize,
    position: Position,
    play: Move,
}

/// The actions of a turn, while they are being played.
struct OpenTurn {
    seat: Seat,
    start: GameRun,
    moves: Vec<OwnMove>,
    /// The action that is in progress.
    action: Option<ChoiceId>,
    /// The actions in whose course another player has decided.
    answered: Set<ChoiceId>,
    luck: f64,
    /// The player's chance before the last move, if chance made that move.
    before_chance: Option<f64>,
    /// The same, if another player made it who may have had a secret.
    before_surprise: Option<f64>,
}

/// Watches the positions of one stretch of a game, in which the rules stay the same.
pub(super) struct SuspectFinder {
    pub bot: ExpertBot,
    pub house: Vm,
    turn: Option<OpenTurn>,
    pub suspects: Vec<Suspect>,
}

impl SuspectFinder {
    pub fn new(bot: ExpertBot, house: Vm) -> Self {
        Self {
            bot,
            house,
            turn: None,
            suspects: Vec::new(),
        }
    }

    /// Takes the next position, and the move that was played in it, if one was. `index` is what the
    /// review calls that move. Returns the expert's own move, if this is a decision that stands alone
    /// and in the open.
    pub fn visit(
        &mut self,
        run: &GameRun,
        next_move: Option<Move>,
        index: usize,
    ) -> Result<Option<Move>> {
        let step = *run.position().step();
        if let Some(mut turn) = self.turn.take() {
            if let Some(before) = turn.before_chance.take() {
                turn.luck += self.chance_of(turn.seat, run)? - before;
            }
            if let Some(before) = turn.before_surprise.take() {
                turn.luck += f64::min(self.chance_of(turn.seat, run)? - before, 0.0);
            }
            let is_over = match step {
                // What follows a reply is judged by itself, so that a good trade hides no blunder.
                Step::Act(seat) => seat != turn.seat || !turn.answered.is_empty(),
                _ => step.begins_a_turn(),
            };
            if is_over || next_move.is_none() {
                self.judge_turn(turn, run)?;
            } else {
                self.turn = Some(turn);
            }
        }
        let Some(play) = next_move else {
            return Ok(None);
        };
        if let (Step::Act(seat), None) = (step, &self.turn) {
            self.turn = Some(OpenTurn::new(seat, run));
        }

        let mut turn = self.turn.take();
        let mut stands_alone = step.decider().is_some();
        if let Some(turn) = &mut turn {
            match step.decider() {
                None => turn.before_chance = Some(self.chance_of(turn.seat, run)?),
                Some(seat) if seat == turn.seat => {
                    turn.add(run.position(), index, play);
                    stands_alone = false;
                }
                Some(_) => {
                    if let Some(action) = turn.action {
                        turn.answered.insert(action);
                    }
                    if self.house.ruleset().has_private_knowledge() {
                        turn.before_surprise = Some(self.chance_of(turn.seat, run)?);
                    }
                }
            }
        }
        self.turn = turn;
        if !stands_alone {
            return Ok(None);
        }
        self.judge_decision(run, play, index)
    }

    fn search(&self, run: &GameRun) -> ExpertSearch<'_, Vm> {
        let mut search = self.bot.evaluator(&self.house);
        search.recall(&run.turn_history, run.position());
        search
    }

    /// The chance of `seat` as they know it, if they use no more actions.
    fn chance_of(&self, seat: Seat, run: &GameRun) -> Result<f64> {
        let estimate = self
            .search(run)
            .evaluate(&run.state, Query::for_viewer(Some(seat)))?;
        Ok(estimate.chances[seat.index()])
    }

    fn judge_decision(&mut self, run: &GameRun, play: Move, index: usize) -> Result<Option<Move>> {
        let state = &run.state_for_mover(&self.house);
        let seat = run.position().step().decider().unwrap_or_default();
        let seed = run.bot_seed();
        let mut search = self.search(run);
        let best = search.best_move(state, seed)?;
        let is_sealed = run.position().is_sealed(self.house.ruleset());
        let open_move = (!is_sealed).then_some(best.play);
        if play == best.play {
            return Ok(open_move);
        }
        let mixture = search.mixed_strategy(state, seed)?;
        if mixture.iter().any(|&(answer, _)| answer == play) {
            return Ok(open_move);
        }

        let after = search.evaluate(state, Query::for_decision(run.position(), play, seed))?;
        search.expect_refusals();
        let best = search.best_move(state, seed)?;
        let better_move = mixture
            .first()
            .map_or(best.play, |&(likeliest, _)| likeliest);
        if better_move == play {
            return Ok(open_move);
        }
        let branch = |play| Branch {
            state: state.clone(),
            moves: vec![play],
        };
        self.add(Suspect {
            index,
            seat,
            estimate: f64::from(best.values[seat.index()]) - after.chances[seat.index()],
            played: branch(play),
            best: branch(better_move),
            luck: 0.0,
            better_move,
            turn: None,
        });
        Ok(open_move)
    }

    /// The expert's plan for the actions in `run`, without the `forbidden` ones.
    fn plan(
        &self,
        run: &GameRun,
        forbidden: Set<ChoiceId>,
    ) -> Result<(BestMove, Branch<RuleStorage>)> {
        let mut search = self.search(run);
        search.forbid(forbidden);
        search.expect_refusals();
        let state = run.state_for_mover(&self.house);
        let best = search.best_move(&state, run.bot_seed())?;
        Ok((best, Branch::of_move(&state, &search, best)))
    }

    /// `end` is where the turn's actions have led.
    fn judge_turn(&mut self, turn: OpenTurn, end: &GameRun) -> Result<()> {
        let seat = turn.seat;
        // Nobody is to blame for another's reply. So the turn is compared with the best one that
        // does without the actions which were answered.
        let (best, planned) = self.plan(&turn.start, turn.answered)?;
        let (reached, played) = if *end.position().step() == Step::Act(seat) {
            let (rest, branch) = self.plan(end, turn.answered)?;
            (rest.values[seat.index()].into(), branch)
        } else {
            let branch = Branch {
                state: end.state.clone(),
                moves: Vec::new(),
            };
            (self.chance_of(seat, end)?, branch)
        };

        let planned_moves = planned.own_moves(&self.house)?;
        let played_moves: Vec<Move> = turn.moves.iter().map(|own| own.play).collect();
        let strays = turn
            .moves
            .iter()
            .find(|own| !planned_moves.contains(&own.play));
        let Some(blamed) = strays.or(turn.moves.last()) else {
            return Ok(());
        };
        // The better move must be one that could have been played in place of the blamed one.
        let left_out = planned_moves
            .iter()
            .filter(|play| !played_moves.contains(play));
        let mut preferred = left_out
            .chain(&planned_moves)
            .copied()
            .chain(blamed.position.legal_decisions());
        let can_replace = |&play: &Move| {
            play != blamed.play && blamed.position.is_legal(self.house.ruleset(), play)
        };
        let better_move = preferred.find(can_replace).unwrap_or(blamed.play);
        if played_moves != planned_moves {
            self.add(Suspect {
                index: blamed.index,
                seat,
                estimate: f64::from(best.values[seat.index()]) - (reached - turn.luck),
                played,
                best: planned,
                luck: turn.luck,
                better_move,
                turn: Some([played_moves, planned_moves]),
            });
        }
        Ok(())
    }

    fn add(&mut self, suspect: Suspect) {
        if suspect.estimate > 0.0 {
            self.suspects.push(suspect);
        }
    }
}

impl OpenTurn {
    fn new(seat: Seat, start: &GameRun) -> Self {
        Self {
            seat,
            start: start.clone(),
            moves: Vec::new(),
            action: None,
            answered: Set::EMPTY,
            luck: 0.0,
            before_chance: None,
            before_surprise: None,
        }
    }

    fn add(&mut self, position: &Position, index: usize, play: Move) {
        if let (Step::Act(_), Move::Answer(action, _)) = (position.step(), play) {
            self.action = Some(action);
        }
        self.moves.push(OwnMove {
            index,
            position: *position,
            play,
        });
    }
}
