//! Self-play: playing games with the current weights, and taking their gradient by TD(λ).

use std::cell::Cell;
use std::ops::{ControlFlow, Range};

use cpu_time::ThreadTime;

use super::budget::Cutoff;
use super::features::{FeatureBuffer, FeatureEncoder};
use super::model::Model;
use super::move_picker::MovePicker;
use super::network::Network;
use super::replay::{Trajectory, add_td_gradient};
use super::weights::Weights;
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, NoEvents, Step};
use crate::internal::eval::{
    Evaluator, Lookahead, Prediction, Query, SealedAnswer, SearchLimits, final_chances,
};
use crate::internal::heuristics::Shrewd;
use crate::internal::interrupt;
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::{Observer, play_out};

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
    /// What is kept for replay, in place of a gradient.
    pub trajectories: Vec<Trajectory>,
    pub sealed_answers: Vec<SealedAnswer>,
    /// How many of the games were played to their end.
    pub games: u64,
    pub turns: u64,
    /// The nodes of all the searches.
    pub nodes: u64,
}

impl GradientBatch {
    pub fn new(model: &Model) -> Self {
        Self {
            gradient: Weights::zeros_like(&model.weights),
            sealed_answers: Vec::new(),
            trajectories: Vec::new(),
            games: 0,
            turns: 0,
            nodes: 0,
        }
    }

    pub fn add(&mut self, mut other: Self) {
        self.gradient.add(&other.gradient);
        self.sealed_answers.append(&mut other.sealed_answers);
        self.trajectories.append(&mut other.trajectories);
        self.games += other.games;
        self.turns += other.turns;
        self.nodes += other.nodes;
    }
}

/// What all the games of one training step share.
#[derive(Clone, Copy)]
pub(super) struct TrainingStep<'a> {
    pub model: &'a Model,
    pub seed: u64,
    /// The λ of TD(λ), for one throw.
    pub lambda: f32,
    /// Whether the games are kept for replay.
    pub keeps_games: bool,
    pub cutoff: Cutoff,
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
        let began = ThreadTime::now();
        for number in numbers {
            self.play_game(step, number, began, &mut batch)?;
        }
        Ok(batch)
    }

    fn play_game(
        &mut self,
        step: TrainingStep,
        number: u64,
        began: ThreadTime,
        batch: &mut GradientBatch,
    ) -> Result<()> {
        let house = &self.house;
        let ruleset = house.ruleset();
        let default_policy = Shrewd::new(&ruleset.edition);
        let network = Network::new(house, step.model, &self.encoder);
        // Against an opponent, the learner takes each seat in turn.
        let learner = self
            .opponent
            .is_some()
            .then(|| Seat::at(number as usize % ruleset.players));
        let value_before_exploring = Cell::new(None);

        let mut picker =
            MovePicker::new(house, step.model, &self.encoder).exploring(&value_before_exploring);
        let decide = |run: &Run<H::Storage>, seat| match &self.opponent {
            Some(opponent) if learner != Some(seat) => {
                picker.drop_plan();
                opponent(house, run)
            }
            _ => picker.decide(house, run),
        };
        self.trajectory.clear();
        let mut observer = TdObserver {
            step,
            learner,
            encoder: &self.encoder,
            began,
            lookahead: network.into_lookahead(default_policy, SearchLimits::NARROW),
            trajectory: &mut self.trajectory,
            value_before_exploring: &value_before_exploring,
            batch,
        };
        self.run.restart(house, step.seed, number, &mut NoEvents)?;
        play_out(house, &mut self.run, decide, &mut observer)?;
        batch.turns += self.run.turns;
        batch.nodes += picker.nodes();
        Ok(())
    }
}

/// Records the position before each throw, and adds the TD(λ) gradient of those positions or the
/// positions themselves to the batch. It also collects the sealed answers for the opponent model.
struct TdObserver<'a, H: HouseRules> {
    step: TrainingStep<'a>,
    /// When its job began.
    began: ThreadTime,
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
    /// Ends the trajectory at a position that is worth `final_value`.
    fn end_trajectory(&mut self, final_value: Prediction) {
        let TrainingStep { model, lambda, .. } = self.step;
        let batch = &mut *self.batch;
        if self.step.keeps_games {
            batch.trajectories.push(Trajectory {
                positions: self.trajectory.trimmed(),
                final_value,
            });
        } else {
            let all = 0..self.trajectory.len();
            add_td_gradient(
                &model.weights,
                self.trajectory,
                all,
                final_value,
                lambda,
                &mut batch.gradient,
            );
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
                    if self.step.cutoff.has_passed(|| self.began.elapsed()) {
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
