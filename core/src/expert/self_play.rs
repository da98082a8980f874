//! Self-play: playing games with the current weights, and taking their gradient by TD(λ).

use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::time::Instant;

use super::features::{FeatureBuffer, FeatureEncoder};
use super::model::Model;
use super::network::Network;
use super::weights::Weights;
use crate::Result;
use crate::internal::chance::{Run, Stream};
use crate::internal::engine::{HouseRules, Move, NoEvents, Step};
use crate::internal::eval::{
    Evaluator, Lookahead, Prediction, Query, SealedAnswer, SearchLimits, Variation, final_chances,
};
use crate::internal::heuristics::{Shrewd, random_move};
use crate::internal::interrupt;
use crate::internal::nouns::{ChoiceId, Id, Seat};
use crate::internal::playout::{Observer, play_out};

const LIMITS: SearchLimits = SearchLimits::with_depth(0);
/// The share of searched decisions that are played at random instead (ε-greedy exploration).
const EPSILON: f64 = 0.03;
/// The search nodes that one kind of decision may use for each turn of a game. Past that allowance
/// `shrewd` decides, so that a costly kind, such as a trade before each throw, leaves time to
/// learn.
const NODES_PER_TURN: u64 = 5;
/// At the start of a game, each kind of decision has the allowance of this many turns.
const HEAD_START_TURNS: u64 = 100;
/// A longer trajectory is cut here, and its end is valued by a search.
const MAX_TRAJECTORY: usize = 2048;
/// The turns between two looks at the clock and at Ctrl-C.
const TURNS_PER_POLL: u64 = 64;

/// A bot that plays every seat but the learner's.
pub(crate) type Opponent<H> =
    Box<dyn Fn(&H, &Run<<H as HouseRules>::Storage>) -> Result<Move> + Send>;

/// What some games add to one step of training: first those of a shard, then the whole minibatch.
pub(super) struct GradientBatch {
    pub gradient: Weights,
    pub sealed_answers: Vec<SealedAnswer>,
    /// How many of the games were played to their end.
    pub games: u64,
}

impl GradientBatch {
    pub fn new(model: &Model) -> Self {
        Self {
            gradient: Weights::zeros_like(&model.weights),
            sealed_answers: Vec::new(),
            games: 0,
        }
    }

    pub fn add(&mut self, mut other: Self) {
        self.gradient.add(&other.gradient);
        self.sealed_answers.append(&mut other.sealed_answers);
        self.games += other.games;
    }
}

/// What all the games of one training step share.
#[derive(Clone, Copy)]
pub(super) struct TrainingStep<'a> {
    pub model: &'a Model,
    pub seed: u64,
    /// The λ of TD(λ), for one throw.
    pub lambda: f32,
    pub deadline: Option<Instant>,
}

impl TrainingStep<'_> {
    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// One thread's house rules and buffers.
pub(super) struct SelfPlayWorker<H: HouseRules> {
    house: H,
    /// With no opponent, the model plays every seat.
    opponent: Option<Opponent<H>>,
    encoder: FeatureEncoder,
    run: Run<H::Storage>,
    /// The positions of the game under way. The buffer is kept from game to game.
    trajectory: FeatureBuffer,
}

impl<H: HouseRules> SelfPlayWorker<H> {
    pub fn new(house: H, opponent: Option<Opponent<H>>, model: &Model) -> Self {
        Self {
            encoder: model.encoder(house.ruleset()),
            run: Run::blank(house.ruleset()),
            trajectory: FeatureBuffer::default(),
            house,
            opponent,
        }
    }

    /// Plays the games with these numbers.
    pub fn play(&mut self, step: TrainingStep, numbers: Range<u64>) -> Result<GradientBatch> {
        let mut batch = GradientBatch::new(step.model);
        for number in numbers {
            self.play_game(step, number, &mut batch)?;
        }
        Ok(batch)
    }

    fn play_game(
        &mut self,
        step: TrainingStep,
        number: u64,
        batch: &mut GradientBatch,
    ) -> Result<()> {
        let house = &self.house;
        let ruleset = house.ruleset();
        let default_policy = Shrewd::new(&ruleset.edition);
        let lookahead = || {
            Network::new(house, step.model, &self.encoder).into_lookahead(default_policy, LIMITS)
        };
        // Against an opponent, the learner takes each seat in turn.
        let learner = self
            .opponent
            .is_some()
            .then(|| Seat::at(number as usize % ruleset.players));
        let value_before_exploring = Cell::new(None);

        let mut picker = MovePicker {
            lookahead: lookahead(),
            default_policy,
            margin: step.model.margin(),
            planned: Variation::default(),
            nodes_by_kind: [0; _],
            value_before_exploring: &value_before_exploring,
        };
        let decide = |run: &Run<H::Storage>, seat| match &self.opponent {
            Some(opponent) if learner != Some(seat) => {
                picker.planned = Variation::default();
                opponent(house, run)
            }
            _ => picker.decide(house, run),
        };
        self.trajectory.clear();
        let mut observer = TdObserver {
            step,
            learner,
            encoder: &self.encoder,
            lookahead: lookahead(),
            trajectory: &mut self.trajectory,
            value_before_exploring: &value_before_exploring,
            batch,
        };
        self.run.restart(house, step.seed, number, &mut NoEvents)?;
        play_out(house, &mut self.run, decide, &mut observer)
    }
}

/// Chooses the model's moves in one game.
struct MovePicker<'a, H: HouseRules> {
    lookahead: Lookahead<'a, H, Network<'a, H>>,
    default_policy: Shrewd,
    margin: f32,
    /// The next moves, as the last search found them. Following them saves searching again.
    planned: Variation,
    /// The search nodes used so far, by [`kind_index`].
    nodes_by_kind: [u64; KINDS],
    /// Set along with a random move: what the best move would have been worth.
    value_before_exploring: &'a Cell<Option<Prediction>>,
}

// The kinds of decision are numbered: first each house rule's choice, and then these.
const ACTION_KIND: usize = ChoiceId::LIMIT;
const SALE_KIND: usize = ACTION_KIND + 1;
const PURCHASE_KIND: usize = SALE_KIND + 1;
const KINDS: usize = PURCHASE_KIND + 1;

fn kind_index(step: &Step) -> usize {
    match step {
        Step::Choice(question) | Step::Argument(question) => question.choice.index(),
        Step::Act(_) => ACTION_KIND,
        Step::Sell(_) => SALE_KIND,
        _ => PURCHASE_KIND,
    }
}

impl<H: HouseRules> MovePicker<'_, H> {
    fn decide(&mut self, house: &H, run: &Run<H::Storage>) -> Result<Move> {
        if let Some((play, rest)) = self.lookahead.next_in(self.planned) {
            self.planned = rest;
            return Ok(play);
        }
        let nodes_used = &mut self.nodes_by_kind[kind_index(run.position().step())];
        if *nodes_used > NODES_PER_TURN * (run.turns + HEAD_START_TURNS) {
            return self.default_policy.decide(house, run.state.view());
        }

        let seed = run.bot_seed();
        let nodes_before = self.lookahead.nodes();
        let best = self.lookahead.best_move(&run.state, seed, self.margin)?;
        *nodes_used += self.lookahead.nodes() - nodes_before;
        // The seed is inverted, so that whether to explore is independent of the random move.
        let explores = Stream::new(!seed).fraction() < EPSILON;
        if explores {
            self.value_before_exploring.set(Some(best.values));
            return Ok(random_move(run.position().legal_decisions(), seed));
        }
        self.planned = best.continuation;
        Ok(best.play)
    }
}

/// Records the position before each throw, and adds the TD(λ) gradient of those positions to the
/// batch. It also collects the sealed answers for the opponent model.
struct TdObserver<'a, H: HouseRules> {
    step: TrainingStep<'a>,
    learner: Option<Seat>,
    encoder: &'a FeatureEncoder,
    /// It values the end of a trajectory that is cut short.
    lookahead: Lookahead<'a, H, Network<'a, H>>,
    /// The positions whose targets are not known yet.
    trajectory: &'a mut FeatureBuffer,
    value_before_exploring: &'a Cell<Option<Prediction>>,
    batch: &'a mut GradientBatch,
}

impl<H: HouseRules> TdObserver<'_, H> {
    /// Ends the trajectory at a position that is worth `final_value`. Going backwards, each
    /// position's target is the λ-return: a blend of the next position's target and prediction.
    fn end_trajectory(&mut self, final_value: Prediction) {
        let TrainingStep { model, lambda, .. } = self.step;
        let mut target = final_value;
        for index in (0..self.trajectory.len()).rev() {
            let features = self.trajectory.get(index);
            let prediction = model
                .weights
                .backward(features, target, &mut self.batch.gradient);
            target = std::array::from_fn(|seat| {
                lambda * target[seat] + (1.0 - lambda) * prediction[seat]
            });
        }
        self.trajectory.clear();
    }

    fn record(&mut self, house: &H, run: &Run<H::Storage>) -> Result<()> {
        if self.trajectory.len() == MAX_TRAJECTORY {
            let query = Query {
                seed: run.bot_seed(),
                ..Query::for_viewer(self.learner)
            };
            let estimate = self.lookahead.evaluate(&run.state, query)?;
            self.end_trajectory(estimate.chances.map(|chance| chance as f32));
        }
        self.encoder
            .encode(house, run.state.view(), self.learner, self.trajectory)
    }
}

impl<H: HouseRules> Observer<H> for TdObserver<'_, H> {
    fn on_position(&mut self, house: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        match run.position().step() {
            Step::Dice(_) => {
                if run.turns.is_multiple_of(TURNS_PER_POLL) {
                    interrupt::poll()?;
                    if self.step.is_late() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                self.record(house, run)?;
            }
            Step::Over(_) => {
                self.end_trajectory(final_chances(run.position()).map(|chance| chance as f32));
                self.batch.games += 1;
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
        // What follows a random move says nothing about the positions before it, so the trajectory
        // ends here, as in Watkins's Q(λ).
        if let Some(value) = self.value_before_exploring.take() {
            self.end_trajectory(value);
        }
        let ruleset = house.ruleset();
        if let Move::Answer(_, answer) = play
            && let Some(ask) = run.position().ask()
            && run.position().is_sealed(ruleset)
            && self.learner != Some(ask.question.seat)
        {
            self.batch
                .sealed_answers
                .push(SealedAnswer::new(ruleset, ask, answer));
        }
        Ok(())
    }
}
