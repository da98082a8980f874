//! Expectimax (max-n) search, with another evaluator at the leaves.
//!
//! At a decision, the player takes the move that is best for them. At a die or a card, each
//! outcome counts by its probability. The tree is bounded by [`SearchLimits`]: past them, `shrewd`
//! makes the decisions and chance is sampled. Hidden information is determinized at the root.
//!
//! This file walks the tree. The others search the nodes that are too wide for that: a turn's
//! actions (`turn`), an action's arguments (`arguments`), a number (`number`), the reply to a
//! proposal (`proposal`), and a sealed question (`sealed`). `root` chooses the move.

mod arguments;
mod limits;
mod number;
mod proposal;
mod root;
mod sealed;
#[cfg(test)]
mod tests;
mod turn;

use arrayvec::ArrayVec;

pub(crate) use self::limits::{Planning, SealedPlay, SearchLimits};
use self::proposal::Proposals;
use self::turn::ActionLedger;
use super::{Estimate, Evaluator, OpponentModel, Prediction, Query, final_chances};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::engine::{Ask, HouseRules, Move, NoEvents, State, Step, Storage};
use crate::internal::heuristics::Shrewd;
use crate::internal::nouns::{ChoiceId, Id, Seat};

/// Keeps a quantile in the last stratum from being rounded up to 1.
const BELOW_ONE: f32 = 0.999;

/// The most wide decisions that are searched on one path from the root.
const MAX_WIDE_DECISIONS: usize = 3;
/// A proposal that will be refused changes nothing. It is counted as losing this much, so that
/// noise in the values does not choose it over doing nothing.
const COST_OF_A_REFUSAL: f32 = 0.01;

/// A principal variation: the best moves, one after another, until chance comes in.
/// [`Lookahead::next_in`] reads it. The default is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variation(Option<usize>);

/// What a search of one position found.
#[derive(Clone, Copy, Default)]
struct Subtree {
    values: Prediction,
    variation: Variation,
    /// Whether it ends in a proposal that is refused.
    is_refused: bool,
}

impl Subtree {
    fn without_variation(values: Prediction) -> Self {
        Self {
            values,
            ..Self::default()
        }
    }

    /// What `seat` ranks it by.
    fn score(&self, seat: Seat) -> f32 {
        let cost = if self.is_refused {
            COST_OF_A_REFUSAL
        } else {
            0.0
        };
        self.values[seat.index()] - cost
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BestMove {
    pub play: Move,
    /// Each seat's chance after the move.
    pub values: Prediction,
    /// The best moves that follow it. It is empty if they depend on a guess.
    pub continuation: Variation,
}

pub(crate) struct Lookahead<'a, H: HouseRules, E> {
    house: &'a H,
    leaf: E,
    default_policy: Shrewd,
    opponent_model: &'a OpponentModel,
    limits: SearchLimits,
    /// States that are no longer needed, kept so that a node allocates nothing.
    spare_states: Vec<Box<State<H::Storage>>>,
    /// The links of all variations: a move, and the variation after it.
    variations: Vec<(Move, Variation)>,
    /// The nodes of all searches so far.
    nodes: u64,
    /// By how much a move must beat the default policy's.
    margin: f32,
    actions: ActionLedger,
    /// The moves that the last [`Lookahead::best_move`] compared, if they were fit for playouts.
    alternatives: Vec<BestMove>,
    current: Determinization,
}

/// The search of one guess at all that is hidden.
struct Determinization {
    /// Which determinization this is.
    index: usize,
    /// The seed of the query, which the leaves share.
    seed: u64,
    stream: Stream,
    /// For whom the leaves are evaluated.
    leaf_viewer: Option<Seat>,
    /// The node count from which the limits on nodes are measured.
    budget_start: u64,
    throws_left: u32,
    /// Whether anything has been drawn at random, so that another determinization may differ.
    is_sampled: bool,
    /// The node count at the root.
    root_nodes: u64,
    /// Who made the last move, unless chance did.
    last_decider: Option<Seat>,
    /// The wide decisions that are being searched on the path to this node. `None` is a sale.
    wide_path: ArrayVec<Option<ChoiceId>, MAX_WIDE_DECISIONS>,
    proposals: Proposals,
}

impl Determinization {
    fn new(index: usize, seed: u64, root_nodes: u64, depth: u32) -> Self {
        Self {
            index,
            seed,
            stream: Stream::new(seed ^ ((index as u64) << 48)),
            leaf_viewer: None,
            budget_start: root_nodes,
            throws_left: depth,
            is_sampled: false,
            root_nodes,
            last_decider: None,
            wide_path: ArrayVec::new(),
            proposals: Proposals::default(),
        }
    }
}

fn add_weighted(sum: &mut Prediction, values: Prediction, weight: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Evaluator<H::Storage> for Lookahead<'_, H, E> {
    fn evaluate(&mut self, state: &State<H::Storage>, query: Query) -> Result<Estimate> {
        self.variations.clear();
        let values = match (state.position.step(), query.first_move) {
            (Step::Act(_), Some(Move::Answer(..))) if self.limits.plans_sequences() => {
                self.value_with_plan(state, query)?
            }
            _ => self.search(state, query)?.values,
        };
        Ok(Estimate {
            chances: values.map(f64::from),
            is_sampled: self.current.is_sampled,
        })
    }
}

impl<'a, H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'a, H, E> {
    pub fn new(
        house: &'a H,
        leaf: E,
        default_policy: Shrewd,
        opponent_model: &'a OpponentModel,
        limits: SearchLimits,
        margin: f32,
    ) -> Self {
        Self {
            house,
            leaf,
            default_policy,
            opponent_model,
            limits,
            spare_states: Vec::new(),
            variations: Vec::new(),
            nodes: 0,
            margin,
            actions: ActionLedger::default(),
            alternatives: Vec::new(),
            current: Determinization::new(0, 0, 0, 0),
        }
    }

    /// The nodes of all its searches so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    pub fn searches_arguments(&self) -> bool {
        self.limits.planning.is_some()
    }

    /// The first move of a variation from the last [`Lookahead::best_move`], and the rest of it.
    pub fn next_in(&self, variation: Variation) -> Option<(Move, Variation)> {
        variation.0.map(|link| self.variations[link])
    }

    /// The moves of such a variation.
    pub fn moves_of(&self, variation: Variation) -> impl Iterator<Item = Move> {
        let links = std::iter::successors(self.next_in(variation), |&(_, rest)| self.next_in(rest));
        links.map(|(play, _)| play)
    }

    /// `subtree`, as it is seen from before `play`.
    fn preceded_by(&mut self, play: Move, subtree: Subtree) -> Subtree {
        let variation = Variation(Some(self.variations.len()));
        self.variations.push((play, subtree.variation));
        Subtree {
            variation,
            ..subtree
        }
    }

    fn preceded_by_all(&mut self, moves: &[Move], subtree: Subtree) -> Subtree {
        let backwards = moves.iter().rev();
        backwards.fold(subtree, |rest, &play| self.preceded_by(play, rest))
    }

    /// Searches one determinization, and if that sampled anything, the others too. The variation
    /// is that of the first in which no proposal is refused.
    fn search(&mut self, state: &State<H::Storage>, query: Query) -> Result<Subtree> {
        let first = self.search_determinization(state, query, 0)?;
        if !self.current.is_sampled || self.is_futile_proposal(&first) {
            return Ok(first);
        }
        let weight = 1.0 / self.limits.determinizations as f32;
        let mut mean = Prediction::default();
        add_weighted(&mut mean, first.values, weight);
        let mut accepted = Some(first).filter(|first| !first.is_refused);
        for index in 1..self.limits.determinizations {
            let subtree = self.search_determinization(state, query, index)?;
            add_weighted(&mut mean, subtree.values, weight);
            accepted = accepted.or(Some(subtree).filter(|subtree| !subtree.is_refused));
        }
        self.current.is_sampled = true;
        Ok(Subtree {
            values: mean,
            ..accepted.unwrap_or(first)
        })
    }

    fn search_determinization(
        &mut self,
        state: &State<H::Storage>,
        query: Query,
        index: usize,
    ) -> Result<Subtree> {
        let mut root = self.begin_determinization(state, query, index)?;
        let subtree = if self.limits.solves_sealed() && root.sealed_question().is_some() {
            self.sealed_root(&root, query)
        } else {
            self.current.proposals.may_speculate = self.may_speculate(&root, query.first_move)?;
            if let Some(play) = query.first_move {
                self.current
                    .wide_path
                    .extend(wide_kind(root.position.step()));
                self.play(&mut root, play)?;
            }
            self.expectimax(&mut root)
        };
        self.spare_states.push(root);
        subtree
    }

    /// Returns a copy of `state`, with a guess at all that the query's viewer cannot know.
    fn begin_determinization(
        &mut self,
        state: &State<H::Storage>,
        query: Query,
        index: usize,
    ) -> Result<Box<State<H::Storage>>> {
        let seed = query.seed.wrapping_add(query.sample);
        self.current = Determinization::new(index, seed, self.nodes, self.limits.depth);
        self.current.leaf_viewer = query.viewer.or(state.position.step().seat());
        let mut root = self.copy(state);
        // The tree tries no optional action but the first move, so the engine need not list them.
        root.storage.forgo_actions();
        if self.house.hides() {
            if query.first_move.is_none() {
                root.hide_options(self.house.ruleset(), query.viewer);
            }
            self.determinize(&mut root, query.viewer);
            if query.first_move.is_none() && query.viewer != root.position.step().seat() {
                root.reopen_question(self.house)?;
            }
        }
        Ok(root)
    }

    /// Redraws all that `viewer` cannot know: secrets and cards evenly, and answers by the opponent
    /// model.
    fn determinize(&mut self, state: &mut State<H::Storage>, viewer: Option<Seat>) {
        let ruleset = self.house.ruleset();
        let quantiles = self.stratified_quantiles();
        state.redraw_secrets(ruleset, viewer, |count| {
            self.current.is_sampled = true;
            Some(self.current.stream.below(count))
        });
        // The solver of a sealed question tries its own answers in place of those that were given.
        if self.limits.solves_sealed() {
            return;
        }
        state.redraw_answers(viewer, |ask| {
            self.current.is_sampled = true;
            self.opponent_model
                .answer(ruleset, ask, quantiles[ask.question.seat.index()])
        });
    }

    /// A quantile for each seat's sealed answer, by stratified sampling: over all determinizations
    /// each seat has one in every stratum. The seats visit the strata in different orders.
    fn stratified_quantiles(&mut self) -> [f32; Seat::LIMIT] {
        let strata = self.limits.determinizations;
        let offset = self.current.stream.fraction() as f32 * BELOW_ONE;
        std::array::from_fn(|seat| {
            // An odd stride visits every stratum, since their number is a power of two.
            let stride = 2 * seat + 1;
            let first_stratum = 3 * seat;
            let stratum = (first_stratum + self.current.index * stride) % strata;
            (stratum as f32 + offset) / strata as f32
        })
    }

    /// Values `state`. Where the tree does not branch, the moves are played on `state` itself.
    fn expectimax(&mut self, state: &mut State<H::Storage>) -> Result<Subtree> {
        let ruleset = self.house.ruleset();
        let nodes_at_entry = self.nodes;
        loop {
            let position = &state.position;
            let step = *position.step();
            if position.ending().is_some() {
                let values = final_chances(position).map(|chance| chance as f32);
                return Ok(Subtree::without_variation(values));
            }
            let spent = self.nodes - self.current.budget_start;
            let is_at_depth = step.begins_a_turn() && self.current.throws_left == 0;
            if is_at_depth || spent >= self.limits.max_nodes {
                return self.evaluate_leaf(state);
            }

            if let Step::Dice(_) = step {
                return self.throw_node(state);
            }

            // Branching on a sealed step would let the later players see its outcome.
            let is_sealed = position.is_sealed(ruleset);
            let may_branch = spent < self.limits.branching_nodes && !is_sealed;
            let play = if let Some(seat) = step.decider() {
                // A variation must begin at the position that this call was given.
                let has_moved_on = self.nodes != nodes_at_entry;
                let searched = if is_sealed {
                    self.sealed_node(state)?
                } else if may_branch {
                    self.open_decision(state, seat)?
                } else {
                    None
                };
                if let Some(mut subtree) = searched {
                    if has_moved_on {
                        subtree.variation = Variation::default();
                    }
                    return Ok(subtree);
                }
                match position.ask() {
                    Some(ask) if is_sealed && !self.limits.solves_sealed() => {
                        self.sample_answer(ask)
                    }
                    _ => self.default_policy.decide(self.house, state.view())?,
                }
            } else {
                let odds = position.odds(ruleset);
                // Ties can make the roll-off for the order of play endless.
                let is_roll_off = position.order().is_empty();
                if may_branch && odds.len() <= self.limits.max_outcomes && !is_roll_off {
                    return self.chance_node(state, &odds);
                }
                self.sample_outcome(&odds)
            };
            self.play(state, play)?;
        }
    }

    /// Searches a decision that is not sealed. Returns `None` to leave it to the default policy.
    fn open_decision(&mut self, state: &State<H::Storage>, seat: Seat) -> Result<Option<Subtree>> {
        let position = &state.position;
        let mut moves = position.legal_decisions();
        let is_narrow = moves.nth(self.limits.max_moves).is_none();
        if self.limits.planning.is_none() {
            return is_narrow
                .then(|| self.decision_node(state, seat, false))
                .transpose();
        }
        if let Some(proposal) = self.proposal_by_last_decider(state)? {
            return self.reply_node(state, proposal).map(Some);
        }
        if let Some(draft) = position.draft() {
            return self.widened(state, |search| search.arguments_node(state, draft));
        }
        match position.ask() {
            Some(ask) if ask.span.is_some() => {
                self.widened(state, |search| search.number_node(state, ask))
            }
            _ if is_narrow => self.decision_node(state, seat, false).map(Some),
            _ => self.widened(state, |search| {
                search.decision_node(state, seat, true).map(Some)
            }),
        }
    }

    /// Searches a wide decision with `search_node`, unless one of its kind is already being searched
    /// further up. Else a question that repeats until a debt is paid would cost exponential time.
    fn widened(
        &mut self,
        state: &State<H::Storage>,
        search_node: impl FnOnce(&mut Self) -> Result<Option<Subtree>>,
    ) -> Result<Option<Subtree>> {
        let kind = state
            .position
            .step()
            .question()
            .map(|question| question.choice);
        let path = &self.current.wide_path;
        if path.contains(&kind) || path.is_full() || self.is_exhausted() {
            return Ok(None);
        }
        let spent = self.nodes - self.current.budget_start;
        self.current.wide_path.push(kind);
        let subtree = search_node(self)?;
        self.current.wide_path.pop();
        self.current.budget_start = self.nodes - spent;
        Ok(subtree)
    }

    /// Whether the wide decisions under this root have had all their nodes.
    fn is_exhausted(&self) -> bool {
        self.nodes - self.current.root_nodes >= self.limits.max_wide_nodes
    }

    /// Whether no move has been played since the root, so that the pending decision is a real one.
    fn is_at_root(&self) -> bool {
        self.nodes == self.current.root_nodes
    }

    /// The subtree of the move that is best for `seat`. Each move of a wide decision has its own
    /// allowance of nodes.
    fn decision_node(
        &mut self,
        state: &State<H::Storage>,
        seat: Seat,
        is_wide: bool,
    ) -> Result<Subtree> {
        let mut best: Option<(Move, Subtree)> = None;
        for play in state.position.legal_decisions() {
            if is_wide {
                self.current.budget_start = self.nodes;
            }
            let subtree = self.child(state, play)?;
            if best.is_none_or(|(_, best)| subtree.score(seat) > best.score(seat)) {
                best = Some((play, subtree));
            }
            if is_wide && self.is_futile_proposal(&subtree) {
                break;
            }
        }
        Ok(best.map_or_else(Subtree::default, |(play, subtree)| {
            self.preceded_by(play, subtree)
        }))
    }

    /// The expected value over the outcomes of a die or a deck.
    fn chance_node(&mut self, state: &State<H::Storage>, odds: &[(Move, f64)]) -> Result<Subtree> {
        let mut mean = Prediction::default();
        for &(outcome, probability) in odds {
            add_weighted(
                &mut mean,
                self.child(state, outcome)?.values,
                probability as f32,
            );
        }
        Ok(Subtree::without_variation(mean))
    }

    /// The expected value over all throws. Each throw has its own allowance of nodes.
    #[inline(never)]
    fn throw_node(&mut self, state: &State<H::Storage>) -> Result<Subtree> {
        let spent = self.nodes - self.current.budget_start;
        self.current.throws_left -= 1;
        let mut mean = Prediction::default();
        for (throw, probability) in state.position.odds(self.house.ruleset()) {
            self.current.budget_start = self.nodes;
            add_weighted(
                &mut mean,
                self.child(state, throw)?.values,
                probability as f32,
            );
        }
        self.current.throws_left += 1;
        self.current.budget_start = self.nodes - spent;
        Ok(Subtree::without_variation(mean))
    }

    fn child(&mut self, state: &State<H::Storage>, play: Move) -> Result<Subtree> {
        let mut child = self.after(state, play)?;
        let subtree = self.expectimax(&mut child);
        self.spare_states.push(child);
        subtree
    }

    /// Searches a child of a wide decision with its own allowance of nodes.
    fn wide_child(&mut self, mut child: Box<State<H::Storage>>) -> Result<Subtree> {
        self.current.budget_start = self.nodes;
        let subtree = self.expectimax(&mut child);
        self.spare_states.push(child);
        subtree
    }

    fn evaluate_leaf(&mut self, state: &State<H::Storage>) -> Result<Subtree> {
        let query = Query {
            seed: self.current.seed,
            sample: self.current.index as u64,
            ..Query::for_viewer(self.current.leaf_viewer)
        };
        let estimate = self.leaf.evaluate(state, query)?;
        self.current.is_sampled |= estimate.is_sampled;
        Ok(Subtree::without_variation(
            estimate.chances.map(|chance| chance as f32),
        ))
    }

    fn sample_answer(&mut self, ask: Ask) -> Move {
        self.current.is_sampled = true;
        let quantile = self.stratified_quantiles()[ask.question.seat.index()];
        let option = self
            .opponent_model
            .answer(self.house.ruleset(), ask, quantile);
        Move::Answer(ask.question.choice, option)
    }

    fn sample_outcome(&mut self, odds: &[(Move, f64)]) -> Move {
        self.current.is_sampled = true;
        let mut remaining = self.current.stream.fraction();
        let mut chosen = Move::Pass;
        for &(outcome, probability) in odds {
            chosen = outcome;
            remaining -= probability;
            if remaining < 0.0 {
                break;
            }
        }
        chosen
    }

    fn copy(&mut self, state: &State<H::Storage>) -> Box<State<H::Storage>> {
        let Some(mut copy) = self.spare_states.pop() else {
            return Box::new(state.clone());
        };
        copy.copy_from(state);
        copy
    }

    fn play(&mut self, state: &mut State<H::Storage>, play: Move) -> Result<()> {
        self.nodes += 1;
        self.current.last_decider = state.position.step().decider();
        state.play(self.house, play, &mut NoEvents)
    }

    fn after(&mut self, state: &State<H::Storage>, play: Move) -> Result<Box<State<H::Storage>>> {
        let mut child = self.copy(state);
        self.play(&mut child, play)?;
        Ok(child)
    }
}

/// The entry of [`Determinization::wide_path`] for a decision that may be asked again at once.
fn wide_kind(step: &Step) -> Option<Option<ChoiceId>> {
    match step {
        Step::Choice(question) => Some(Some(question.choice)),
        Step::Sell(_) => Some(None),
        _ => None,
    }
}
