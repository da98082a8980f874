//! Choosing a model's moves in training, where there is time for only a little search.

use std::cell::Cell;

use super::bot::ExpertSearch;
use super::features::FeatureEncoder;
use super::model::Model;
use super::network::Network;
use crate::Result;
use crate::internal::chance::{Run, Stream};
use crate::internal::engine::{HouseRules, Move, Step};
use crate::internal::eval::{BestMove, Prediction, SearchLimits, Variation};
use crate::internal::heuristics::{Shrewd, random_move};
use crate::internal::nouns::{ChoiceId, Id};

/// The share of searched decisions that are played at random instead (ε-greedy exploration).
const EPSILON: f32 = 0.03;
/// Where the search rejects an action that a rule advises, this share is played as advised all the
/// same, and is answered as advised. A random action is seldom a sensible one.
const ADVICE_EPSILON: f32 = 0.05;
/// The search nodes that one kind of decision may use for each turn of a game. Past
/// that allowance it follows `shrewd`, so that a costly kind leaves time to learn.
const NODES_PER_TURN: u64 = 4;
/// At the start of a game, each kind of decision has the allowance of this many turns.
const HEAD_START_TURNS: u64 = 100;
/// The same two for the actions, which share these nodes equally. Past an action's allowance, only
/// the use that its rule advises is weighed.
const ACTION_NODES_PER_TURN: u64 = 6;
const ACTION_HEAD_START_TURNS: u64 = 10;

// The kinds of decision are numbered: first each house rule's choice, and then these.
const SALE_KIND: usize = ChoiceId::LIMIT;
const PURCHASE_KIND: usize = SALE_KIND + 1;
const KINDS: usize = PURCHASE_KIND + 1;

/// The actions have no kind, since the search rations each of them by itself.
fn kind_index(step: &Step) -> Option<usize> {
    match step {
        Step::Act(_) => None,
        Step::Choice(question) | Step::Argument(question) => Some(question.choice.index()),
        Step::Sell(_) => Some(SALE_KIND),
        _ => Some(PURCHASE_KIND),
    }
}

/// Chooses a model's moves in one game.
pub(super) struct MovePicker<'a, H: HouseRules> {
    search: ExpertSearch<'a, H>,
    default_policy: Shrewd,
    /// The next moves, as the last search found them. Following them saves searching again.
    planned: Variation,
    /// The search nodes used so far, by [`kind_index`].
    nodes_by_kind: [u64; KINDS],
    /// The turn in which an advised action is being explored, until that action is over.
    advised_turn: Option<u64>,
    /// If it explores, this is set along with each move that is not the best: to what the best move
    /// would have been worth.
    value_before_exploring: Option<&'a Cell<Option<Prediction>>>,
}

impl<'a, H: HouseRules> MovePicker<'a, H> {
    pub fn new(house: &'a H, model: &'a Model, encoder: &'a FeatureEncoder) -> Self {
        let default_policy = Shrewd::new(&house.ruleset().edition);
        let limits = model.limits(SearchLimits::QUICK);
        Self {
            search: Network::new(house, model, encoder).into_lookahead(default_policy, limits),
            default_policy,
            planned: Variation::default(),
            nodes_by_kind: [0; _],
            advised_turn: None,
            value_before_exploring: None,
        }
    }

    pub fn exploring(mut self, value_before_exploring: &'a Cell<Option<Prediction>>) -> Self {
        self.value_before_exploring = Some(value_before_exploring);
        self
    }

    /// The nodes of all its searches so far.
    pub fn nodes(&self) -> u64 {
        self.search.nodes()
    }

    /// To be called when somebody else makes a move.
    pub fn drop_plan(&mut self) {
        self.planned = Variation::default();
    }

    pub fn decide(&mut self, house: &H, run: &Run<H::Storage>) -> Result<Move> {
        if let Some((play, rest)) = self.search.next_in(self.planned)
            && self.search.is_legal(&run.state, play)?
        {
            self.planned = rest;
            return Ok(play);
        }
        self.drop_plan();

        let kind = kind_index(run.position().step());
        let unsearched = match kind {
            Some(kind) => self.rationed_decision(house, run, kind)?,
            None => self.rationed_actions(house, run)?,
        };
        if let Some(play) = unsearched {
            return Ok(play);
        }

        let nodes_before = self.search.nodes();
        let best = self.search.best_move(&run.state, run.bot_seed())?;
        if let Some(kind) = kind {
            self.nodes_by_kind[kind] += self.search.nodes() - nodes_before;
        }
        if let Some(value_before_exploring) = self.value_before_exploring
            && let Some(play) = self.exploring_move(house, run, best)?
        {
            value_before_exploring.set(Some(best.values));
            return Ok(play);
        }
        self.planned = best.continuation;
        Ok(best.play)
    }

    /// `shrewd`'s move, if the pending decision is not to be searched.
    fn rationed_decision(
        &self,
        house: &H,
        run: &Run<H::Storage>,
        kind: usize,
    ) -> Result<Option<Move>> {
        let allowance = NODES_PER_TURN * (run.turns + HEAD_START_TURNS);
        if self.advised_turn != Some(run.turns) && self.nodes_by_kind[kind] <= allowance {
            return Ok(None);
        }
        self.default_policy
            .decide(house, run.state.view())
            .map(Some)
    }

    /// Readies the search for the pending actions. Returns `pass` if it would have nothing to try.
    fn rationed_actions(&mut self, house: &H, run: &Run<H::Storage>) -> Result<Option<Move>> {
        self.advised_turn = None;
        self.search.recall(&run.turn_history, run.position());
        let actions = house.ruleset().actions().count() as u64;
        let allowance = ACTION_NODES_PER_TURN * (run.turns + ACTION_HEAD_START_TURNS) / actions;
        let left_to_advice = self.search.ration_actions(allowance);
        let is_searched =
            |(action, _)| run.position().is_open(action) && !left_to_advice.contains(action);
        if house.ruleset().actions().any(is_searched) {
            return Ok(None);
        }
        let advised = self.default_policy.decide(house, run.state.view())?;
        Ok((advised == Move::Pass).then_some(advised))
    }

    /// Now and then, a move to play in place of `best`.
    fn exploring_move(
        &mut self,
        house: &H,
        run: &Run<H::Storage>,
        best: BestMove,
    ) -> Result<Option<Move>> {
        let seed = run.bot_seed();
        // The seed is inverted, so that whether to explore is independent of the random move.
        let draw = Stream::new(!seed).fraction() as f32;
        if draw < EPSILON {
            return Ok(Some(random_move(run.position().legal_decisions(), seed)));
        }
        if draw < 1.0 - ADVICE_EPSILON || !matches!(run.position().step(), Step::Act(_)) {
            return Ok(None);
        }
        let advised = self.default_policy.decide(house, run.state.view())?;
        if advised == best.play || advised == Move::Pass {
            return Ok(None);
        }
        self.advised_turn = Some(run.turns);
        Ok(Some(advised))
    }
}
