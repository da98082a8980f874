//! Expectimax (max-n) search, with another evaluator at the leaves.
//!
//! At a decision, the player takes the move that is best for them. At a die or a card, each
//! outcome counts by its probability. The tree is bounded by [`SearchLimits`]: past them, `shrewd`
//! makes the decisions and chance is sampled. Hidden information is determinized at the root.

use super::{Estimate, Evaluator, OpponentModel, Prediction, Query, final_chances};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::engine::{Ask, HouseRules, Move, NoEvents, State, Step, Storage};
use crate::internal::heuristics::Shrewd;
use crate::internal::nouns::{Id, Seat};

/// Keeps a quantile in the last stratum from being rounded up to 1.
const BELOW_ONE: f32 = 0.999;

/// How far a search goes. A node is one move that is played in the engine.
#[derive(Clone, Copy)]
pub(crate) struct SearchLimits {
    /// How many throws it searches through. At 0, the leaves lie before the next throw.
    pub depth: u32,
    /// A decision with more moves than this is left to `shrewd`.
    pub max_moves: usize,
    /// A die or a deck with more outcomes than this is sampled.
    pub max_outcomes: usize,
    /// After this many nodes for one move or throw, the tree no longer branches.
    pub branching_nodes: u64,
    /// After this many nodes for one move or throw, any position is a leaf.
    pub max_nodes: u64,
    /// If anything is sampled, the search is repeated this often and the results are averaged. It
    /// should be a power of two.
    pub determinizations: usize,
}

impl SearchLimits {
    pub const fn with_depth(depth: u32) -> Self {
        Self {
            depth,
            max_moves: 3,
            max_outcomes: 8,
            branching_nodes: 80,
            max_nodes: 400,
            determinizations: 8,
        }
    }
}

/// A principal variation: the best moves, one after another, until chance comes in.
/// [`Lookahead::next_in`] reads it. The default is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variation(Option<usize>);

/// What a search of one position found.
#[derive(Clone, Copy, Default)]
struct Subtree {
    values: Prediction,
    variation: Variation,
}

impl Subtree {
    fn without_variation(values: Prediction) -> Self {
        Self {
            values,
            variation: Variation::default(),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BestMove {
    pub play: Move,
    /// Each seat's chance after the move.
    pub values: Prediction,
    /// The best moves that follow it.
    pub continuation: Variation,
}

impl BestMove {
    fn new(play: Move, subtree: Subtree) -> Self {
        Self {
            play,
            values: subtree.values,
            continuation: subtree.variation,
        }
    }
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
}

fn add_weighted(sum: &mut Prediction, values: Prediction, weight: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Evaluator<H::Storage> for Lookahead<'_, H, E> {
    fn evaluate(&mut self, state: &State<H::Storage>, query: Query) -> Result<Estimate> {
        self.variations.clear();
        let subtree = self.search(state, query)?;
        Ok(Estimate {
            chances: subtree.values.map(f64::from),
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
            current: Determinization {
                index: 0,
                seed: 0,
                stream: Stream::new(0),
                leaf_viewer: None,
                budget_start: 0,
                throws_left: 0,
                is_sampled: false,
            },
        }
    }

    /// The nodes of all its searches so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The best move of the pending decision. A move must beat the default policy's by `margin`.
    pub fn best_move(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
        margin: f32,
    ) -> Result<BestMove> {
        let position = &state.position;
        let mover = position.step().decider().unwrap_or_default().index();
        self.variations.clear();

        let default_move = self.default_policy.decide(self.house, state.view())?;
        let subtree = self.search(state, Query::for_decision(position, default_move, seed))?;
        let mut best = BestMove::new(default_move, subtree);
        let mut to_beat = subtree.values[mover] + margin;
        for play in position
            .legal_decisions()
            .filter(|&play| play != default_move)
        {
            let subtree = self.search(state, Query::for_decision(position, play, seed))?;
            if subtree.values[mover] > to_beat {
                best = BestMove::new(play, subtree);
                to_beat = subtree.values[mover];
            }
        }
        Ok(best)
    }

    /// The first move of a variation from the last [`Lookahead::best_move`], and the rest of it.
    pub fn next_in(&self, variation: Variation) -> Option<(Move, Variation)> {
        variation.0.map(|link| self.variations[link])
    }

    /// Searches one determinization, and if that sampled anything, the others too.
    fn search(&mut self, state: &State<H::Storage>, query: Query) -> Result<Subtree> {
        let first = self.search_determinization(state, query, 0)?;
        if !self.current.is_sampled {
            return Ok(first);
        }
        let weight = 1.0 / self.limits.determinizations as f32;
        let mut mean = Prediction::default();
        add_weighted(&mut mean, first.values, weight);
        for index in 1..self.limits.determinizations {
            let subtree = self.search_determinization(state, query, index)?;
            add_weighted(&mut mean, subtree.values, weight);
        }
        self.current.is_sampled = true;
        Ok(Subtree::without_variation(mean))
    }

    fn search_determinization(
        &mut self,
        state: &State<H::Storage>,
        query: Query,
        index: usize,
    ) -> Result<Subtree> {
        let seed = query.seed.wrapping_add(query.sample);
        self.current = Determinization {
            index,
            seed,
            stream: Stream::new(seed ^ ((index as u64) << 48)),
            leaf_viewer: query.viewer.or(state.position.step().seat()),
            budget_start: self.nodes,
            throws_left: self.limits.depth,
            is_sampled: false,
        };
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
        if let Some(play) = query.first_move {
            self.play(&mut root, play)?;
        }
        let subtree = self.expectimax(&mut root);
        self.spare_states.push(root);
        subtree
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

    /// Prediction `state`. Where the tree does not branch, the moves are played on `state` itself.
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
                let is_narrow = position
                    .legal_decisions()
                    .nth(self.limits.max_moves)
                    .is_none();
                if may_branch && is_narrow {
                    // A variation must begin at the position that this call was given.
                    let has_moved_on = self.nodes != nodes_at_entry;
                    let subtree = self.decision_node(state, seat)?;
                    return Ok(if has_moved_on {
                        Subtree::without_variation(subtree.values)
                    } else {
                        subtree
                    });
                }
                match position.ask() {
                    Some(ask) if is_sealed => self.sample_answer(ask),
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

    /// The subtree of the move that is best for `seat`.
    fn decision_node(&mut self, state: &State<H::Storage>, seat: Seat) -> Result<Subtree> {
        let mut best: Option<BestMove> = None;
        for play in state.position.legal_decisions() {
            let subtree = self.child(state, play)?;
            if best.is_none_or(|best| subtree.values[seat.index()] > best.values[seat.index()]) {
                best = Some(BestMove::new(play, subtree));
            }
        }
        let Some(best) = best else {
            return Ok(Subtree::default());
        };
        let variation = Variation(Some(self.variations.len()));
        self.variations.push((best.play, best.continuation));
        Ok(Subtree {
            values: best.values,
            variation,
        })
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
        let mut child = self.copy(state);
        self.play(&mut child, play)?;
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
        state.play(self.house, play, &mut NoEvents)
    }
}
