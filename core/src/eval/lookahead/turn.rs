//! Planning a turn's actions as a sequence.
//!
//! It is a variable-depth search, after Kernighan and Lin: take the best action again and again,
//! even if it loses a little, and keep the best prefix. So it finds that a loan pays for a house. No
//! plan leads to a position that has been at hand in this turn with as much cash.

use super::proposal::leaves_room;
use super::root::decider;
use super::{BestMove, Lookahead, Planning, Subtree};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::engine::{
    HouseRules, Move, Position, PositionDigest, State, Step, TurnHistory,
};
use crate::internal::eval::{Evaluator, Prediction, Query};
use crate::internal::heuristics::action_advice;
use crate::internal::interrupt;
use crate::internal::nouns::{ChoiceId, Id, Seat, Set};

/// What a search has been told about the house rules' actions, and what it has found out.
pub(super) struct ActionLedger {
    /// The actions that were used in this turn before the search, each with its position.
    history: Vec<(ChoiceId, PositionDigest)>,
    /// Whether a plan may lead back to a position of the history.
    may_undo: bool,
    /// The actions that no plan uses.
    pub forbidden: Set<ChoiceId>,
    /// The actions of which only the use that the rule advises is tried.
    left_to_advice: Set<ChoiceId>,
    /// The actions that have led to a proposal, in the search of the pending decision.
    proposing: Set<ChoiceId>,
    /// Whether every proposal is taken to be refused, so that no terms are looked for.
    pub expects_refusals: bool,
    /// By action: the nodes that it has taken while it was not left to advice.
    nodes: [u64; ChoiceId::LIMIT],
}

impl Default for ActionLedger {
    fn default() -> Self {
        Self {
            history: Vec::new(),
            may_undo: false,
            forbidden: Set::EMPTY,
            left_to_advice: Set::EMPTY,
            proposing: Set::EMPTY,
            expects_refusals: false,
            nodes: [0; _],
        }
    }
}

impl ActionLedger {
    pub fn is_left_to_advice(&self, action: ChoiceId) -> bool {
        self.left_to_advice.contains(action)
    }
}

/// One use of an action, with all that is decided in the course of it.
#[derive(Clone, Copy)]
struct TriedUse {
    play: Move,
    subtree: Subtree,
    /// Whether its variation rests on no guess.
    is_certain: bool,
}

/// Some actions, one after another.
#[derive(Clone)]
struct Sequence<S> {
    moves: Vec<Move>,
    /// Each seat's chance if the player then throws.
    values: Prediction,
    is_certain: bool,
    /// The state after the moves, if the player may act again there.
    end: Option<State<S>>,
    /// The positions that have been at hand in this turn, up to the end.
    at_hand: Vec<PositionDigest>,
}

/// What stays the same while one turn is planned.
#[derive(Clone, Copy)]
struct PlanRequest {
    seat: Seat,
    /// Its viewer and its seed are those of every search in the plan.
    query: Query,
    planning: Planning,
}

impl<S> Sequence<S> {
    fn value(&self, request: PlanRequest) -> f32 {
        self.values[request.seat.index()]
    }
}

fn action_of(play: Move) -> Option<ChoiceId> {
    match play {
        Move::Answer(action, _) => Some(action),
        _ => None,
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    /// Tells it what the player to move has done in this turn, up to `position`.
    pub fn recall(&mut self, history: &TurnHistory, position: &Position) {
        self.actions.proposing = Set::EMPTY;
        self.actions.history.clear();
        self.actions.history.extend(history.uses(position));
    }

    /// A plan may undo what was done before the search, which a person may have done by mistake.
    pub fn allow_undoing(&mut self) {
        self.actions.may_undo = true;
    }

    /// It will count on no other player's consent.
    pub fn expect_refusals(&mut self) {
        self.actions.expects_refusals = true;
    }

    /// No plan will use these actions.
    pub fn forbid(&mut self, actions: Set<ChoiceId>) {
        self.actions.forbidden = actions;
    }

    /// Of each action that has taken more than `nodes` in all its searches so far, it will try only
    /// the use that the rule advises. Returns those actions.
    pub fn ration_actions(&mut self, nodes: u64) -> Set<ChoiceId> {
        let actions = self.house.ruleset().actions().map(|(action, _)| action);
        let spent = actions.filter(|action| self.actions.nodes[action.index()] > nodes);
        self.actions.left_to_advice = spent.collect();
        self.actions.left_to_advice
    }

    /// The first move of the best plan. The rest of the plan is its continuation.
    ///
    /// Bargains cost the most. So they are looked for only as the turn begins, and again when nothing
    /// else is left to do.
    pub(super) fn plan_turn(&mut self, state: &State<H::Storage>, seed: u64) -> Result<BestMove> {
        if !self.actions.history.is_empty() && !self.actions.expects_refusals {
            self.actions.expects_refusals = true;
            let best = self.best_plan(state, seed);
            self.actions.expects_refusals = false;
            let best = best?;
            if best.play != Move::Pass || self.actions.proposing.is_empty() {
                return Ok(best);
            }
        }
        self.best_plan(state, seed)
    }

    /// The moves that follow the move `begin`, which begins an action, up to the first guess.
    pub fn moves_of_action(
        &mut self,
        state: &State<H::Storage>,
        begin: Move,
        seed: u64,
    ) -> Result<Vec<Move>> {
        let query = Query::for_decision(&state.position, begin, seed);
        let subtree = self.search_determinization(state, query, 0)?;
        Ok(self.moves_of(subtree.variation).collect())
    }

    fn best_plan(&mut self, state: &State<H::Storage>, seed: u64) -> Result<BestMove> {
        self.alternatives.clear();
        let query = Query::for_decision(&state.position, Move::Pass, seed);
        let (request, start) = self.begin_plan(state, query)?;
        let plans = self.plans_from(request, start)?;
        for plan in &plans {
            let first = self.first_move_of(plan);
            if self
                .alternatives
                .iter()
                .all(|other| other.play != first.play)
            {
                self.alternatives.push(first);
            }
        }
        Ok(self.alternatives[0])
    }

    /// The best plan that begins with `play`, which uses an action. There is none if that use would
    /// be refused, or would only lead back to a position that has been at hand.
    pub fn plan_beginning_with(
        &mut self,
        state: &State<H::Storage>,
        play: Move,
        seed: u64,
    ) -> Result<Option<BestMove>> {
        let query = Query::for_decision(&state.position, play, seed);
        let (request, start) = self.begin_plan(state, query)?;
        let uses = self.try_uses(request, state, &[play])?;
        let Some(begun) = self.first_fresh(&start, &uses)? else {
            return Ok(None);
        };
        let plan = self.plan_on(request, start, begun)?;
        Ok(Some(self.first_move_of(&plan)))
    }

    /// The value of the query's first move, which uses an action, if the best plan follows it.
    pub(super) fn value_with_plan(
        &mut self,
        state: &State<H::Storage>,
        query: Query,
    ) -> Result<Prediction> {
        let (request, start) = self.begin_plan(state, query)?;
        let tried = self.try_use(request, state, query.first_move.unwrap_or(Move::Pass))?;
        let begun = if tried.subtree.is_refused {
            start.clone()
        } else {
            self.extended(&start, tried)?
        };
        let plan = self.plan_on(request, start, begun)?;
        self.current.is_sampled = !tried.is_certain;
        Ok(plan.values)
    }

    /// The best plan that goes on from `begun`, which is `start` with at most one use. If chance comes
    /// into that use, the other actions are taken to gain after it what they would gain before it.
    fn plan_on(
        &mut self,
        request: PlanRequest,
        start: Sequence<H::Storage>,
        mut begun: Sequence<H::Storage>,
    ) -> Result<Sequence<H::Storage>> {
        let meets_chance = begun.end.is_none() && begun.at_hand.len() == start.at_hand.len();
        let Some(action) = begun
            .moves
            .first()
            .copied()
            .and_then(action_of)
            .filter(|_| meets_chance)
        else {
            return Ok(self.plans_from(request, begun)?.swap_remove(0));
        };
        let forbidden = self.actions.forbidden;
        self.actions.forbidden.insert(action);
        let others = self.plans_from(request, start.clone());
        self.actions.forbidden = forbidden;
        let gains = others?[0]
            .values
            .into_iter()
            .zip(start.values)
            .map(|(after, before)| after - before);
        for (value, gain) in begun.values.iter_mut().zip(gains) {
            *value = (*value + gain).clamp(0.0, 1.0);
        }
        Ok(begun)
    }

    /// The empty sequence. Its state holds a guess at what the viewer cannot know, so that nothing
    /// that an action reveals in the plan is true.
    fn begin_plan(
        &mut self,
        state: &State<H::Storage>,
        query: Query,
    ) -> Result<(PlanRequest, Sequence<H::Storage>)> {
        let ruleset = self.house.ruleset();
        let request = PlanRequest {
            seat: decider(state),
            query,
            planning: self.limits.planning.unwrap_or(Planning::GREEDY),
        };
        let mut guess = state.clone();
        let mut stream = Stream::new(!query.seed);
        guess.redraw_secrets(ruleset, query.viewer, |count| Some(stream.below(count)));
        let mut at_hand: Vec<PositionDigest> = self
            .actions
            .history
            .iter()
            .map(|&(_, digest)| digest)
            .collect();
        at_hand.push(PositionDigest::new(ruleset, guess.view(), request.seat));
        let start = Sequence {
            moves: Vec::new(),
            values: self.search(state, query.after(Some(Move::Pass)))?.values,
            is_certain: !self.current.is_sampled,
            end: Some(guess),
            at_hand,
        };
        Ok((request, start))
    }

    /// The plans that are worth a thought, the best first. One of them adds nothing to `start`. The
    /// rules' advice is followed unless another plan beats it by the margin.
    fn plans_from(
        &mut self,
        request: PlanRequest,
        start: Sequence<H::Storage>,
    ) -> Result<Vec<Sequence<H::Storage>>> {
        let searched = self.variable_depth_search(request, &start)?;
        let advised = self.advised_sequence(request, &start)?;
        let mut plans: Vec<_> = advised.into_iter().chain([start]).chain(searched).collect();
        let mut best = 0;
        for index in 1..plans.len() {
            if plans[index].value(request) > plans[best].value(request) + self.margin {
                best = index;
            }
        }
        plans.swap(0, best);
        Ok(plans)
    }

    fn first_move_of(&mut self, plan: &Sequence<H::Storage>) -> BestMove {
        let mut moves = plan.moves.clone();
        if plan.end.is_some() {
            moves.push(Move::Pass);
        }
        if !plan.is_certain {
            moves.truncate(1);
        }
        BestMove {
            play: moves[0],
            values: plan.values,
            continuation: self
                .preceded_by_all(&moves[1..], Subtree::default())
                .variation,
        }
    }

    /// The best sequence that adds at least one action to `start`.
    fn variable_depth_search(
        &mut self,
        request: PlanRequest,
        start: &Sequence<H::Storage>,
    ) -> Result<Option<Sequence<H::Storage>>> {
        let mut best: Option<Sequence<H::Storage>> = None;
        let mut latest = start.clone();
        let mut fruitless = 0;
        for depth in 0..request.planning.max_actions {
            let Some(state) = &latest.end else {
                break;
            };
            let moves = self.uses_to_try(request, &latest, state, depth == 0)?;
            let uses = self.try_uses(request, state, &moves)?;
            let value_so_far = latest.value(request);
            let gains = |sequence: &Sequence<_>| sequence.value(request) > value_so_far;
            let mut next = self.first_fresh(&latest, &uses)?;
            if depth == 0 && request.planning.patience > 0 && !next.as_ref().is_some_and(gains) {
                next = self.best_pair(request, &latest, &uses)?.or(next);
            }
            let Some(next) = next else {
                break;
            };
            fruitless = if gains(&next) { 0 } else { fruitless + 1 };
            if best
                .as_ref()
                .is_none_or(|best| next.value(request) > best.value(request) + self.margin)
            {
                best = Some(next.clone());
            }
            if fruitless > request.planning.patience {
                break;
            }
            latest = next;
        }
        Ok(best)
    }

    /// The uses of actions that are worth a search in `state`, the end of `sequence`. Proposals cost
    /// the most, so they are tried only if `may_propose`.
    fn uses_to_try(
        &self,
        request: PlanRequest,
        sequence: &Sequence<H::Storage>,
        state: &State<H::Storage>,
        may_propose: bool,
    ) -> Result<Vec<Move>> {
        let position = &state.position;
        let mut rivals = position
            .still_in()
            .iter()
            .filter(|&other| other != request.seat);
        let may_propose =
            may_propose && rivals.any(|rival| leaves_room(sequence.values, request.seat, rival));
        let mut moves = Vec::new();
        for (action, _) in self.house.ruleset().actions() {
            let is_barred = self.actions.forbidden.contains(action)
                || (self.actions.proposing.contains(action) && !may_propose)
                || self.was_in_vain(action, sequence);
            if is_barred || !position.is_open(action) {
                continue;
            }
            if self.actions.is_left_to_advice(action) {
                moves.extend(action_advice(self.house, action, state.view())?);
            } else {
                moves.extend(
                    position
                        .legal_decisions()
                        .filter(|&play| action_of(play) == Some(action)),
                );
            }
        }
        Ok(moves)
    }

    /// Whether `action` is a proposal that was made in this turn, and left the board as it was.
    fn was_in_vain(&self, action: ChoiceId, sequence: &Sequence<H::Storage>) -> bool {
        // The positions at hand begin with those of the history, and each is followed by the next.
        let mut uses = self.actions.history.iter().zip(&sequence.at_hand[1..]);
        self.actions.proposing.contains(action)
            && uses.any(|((used, before), after)| *used == action && after.has_board_of(before))
    }

    /// Searches each of `moves`. Returns those that are not refused, the best first.
    fn try_uses(
        &mut self,
        request: PlanRequest,
        state: &State<H::Storage>,
        moves: &[Move],
    ) -> Result<Vec<TriedUse>> {
        interrupt::poll()?;
        let mut uses = Vec::new();
        let mut futile_action = None;
        for &play in moves {
            if action_of(play) == futile_action {
                continue;
            }
            let tried = self.try_use(request, state, play)?;
            if self.is_futile_proposal(&tried.subtree) {
                futile_action = action_of(play);
            } else if !tried.subtree.is_refused {
                uses.push(tried);
            }
        }
        let score = |tried: &TriedUse| tried.subtree.score(request.seat);
        uses.sort_by(|a, b| score(b).total_cmp(&score(a)));
        Ok(uses)
    }

    fn try_use(
        &mut self,
        request: PlanRequest,
        state: &State<H::Storage>,
        play: Move,
    ) -> Result<TriedUse> {
        let nodes_before = self.nodes;
        let subtree = self.search(state, request.query.after(Some(play)))?;
        if let Some(action) = action_of(play) {
            if !self.actions.is_left_to_advice(action) {
                self.actions.nodes[action.index()] += self.nodes - nodes_before;
            }
            if self.current.proposals.any() {
                self.actions.proposing.insert(action);
            }
        }
        Ok(TriedUse {
            play,
            subtree,
            is_certain: !self.current.is_sampled,
        })
    }

    /// `sequence` with the first of `uses` that leads somewhere new.
    fn first_fresh(
        &mut self,
        sequence: &Sequence<H::Storage>,
        uses: &[TriedUse],
    ) -> Result<Option<Sequence<H::Storage>>> {
        let forgiven = if self.actions.may_undo {
            self.actions.history.len()
        } else {
            0
        };
        for &tried in uses {
            if action_of(tried.play).is_some_and(|action| self.was_in_vain(action, sequence)) {
                continue;
            }
            let longer = self.extended(sequence, tried)?;
            let is_circle = match &longer.at_hand[forgiven..] {
                [earlier @ .., now] if longer.at_hand.len() > sequence.at_hand.len() => {
                    earlier.iter().any(|then| now.repeats(then))
                }
                _ => false,
            };
            if !is_circle {
                return Ok(Some(longer));
            }
        }
        Ok(None)
    }

    /// The best of `uses` together with a use that it opens, if that pair gains on `sequence`.
    fn best_pair(
        &mut self,
        request: PlanRequest,
        sequence: &Sequence<H::Storage>,
        uses: &[TriedUse],
    ) -> Result<Option<Sequence<H::Storage>>> {
        let Some(before) = &sequence.end else {
            return Ok(None);
        };
        let mut best = None;
        let mut to_beat = sequence.value(request);
        for &first in uses {
            let Some(half) = self.first_fresh(sequence, &[first])? else {
                continue;
            };
            let Some(state) = &half.end else {
                continue;
            };
            let mut opened = self.uses_to_try(request, &half, state, false)?;
            opened.retain(|&play| !before.position.is_legal(self.house.ruleset(), play));
            let mut seconds = self.try_uses(request, state, &opened)?;
            seconds.retain(|second| second.subtree.score(request.seat) > to_beat);
            if let Some(pair) = self.first_fresh(&half, &seconds)? {
                to_beat = pair.value(request);
                best = Some(pair);
            }
        }
        Ok(best)
    }

    /// `start` with the actions that the rules advise, if there are any. It leaves out proposals and
    /// actions with arguments, whose advice the search has weighed already.
    fn advised_sequence(
        &mut self,
        request: PlanRequest,
        start: &Sequence<H::Storage>,
    ) -> Result<Option<Sequence<H::Storage>>> {
        let mut advised = None;
        for _ in 0..request.planning.max_actions {
            let latest: &Sequence<_> = advised.as_ref().unwrap_or(start);
            let Some(state) = &latest.end else {
                break;
            };
            let Some(play) = self.simple_advice(state)? else {
                break;
            };
            let uses = self.try_uses(request, state, &[play])?;
            match self.first_fresh(latest, &uses)? {
                Some(longer) => advised = Some(longer),
                None => break,
            }
        }
        Ok(advised)
    }

    fn simple_advice(&self, state: &State<H::Storage>) -> Result<Option<Move>> {
        let ruleset = self.house.ruleset();
        for (action, _) in ruleset.actions() {
            let is_left_out = ruleset.takes_arguments(action)
                || self.actions.proposing.contains(action)
                || self.actions.forbidden.contains(action);
            if !is_left_out && let Some(play) = action_advice(self.house, action, state.view())? {
                return Ok(Some(play));
            }
        }
        Ok(None)
    }

    /// `sequence` with one more use. If chance comes into that use, the sequence ends with it.
    fn extended(
        &mut self,
        sequence: &Sequence<H::Storage>,
        tried: TriedUse,
    ) -> Result<Sequence<H::Storage>> {
        let mut longer = sequence.clone();
        longer.values = tried.subtree.values;
        longer.is_certain &= tried.is_certain;
        let Some(mut state) = longer.end.take() else {
            return Ok(longer);
        };
        let seat = decider(&state);
        let moves: Vec<Move> = std::iter::once(tried.play)
            .chain(self.moves_of(tried.subtree.variation))
            .collect();
        for play in moves {
            // Sealed answers in a variation are one draw of many, as chance is.
            if state.position.is_sealed(self.house.ruleset()) || !self.is_legal(&state, play)? {
                return Ok(longer);
            }
            self.play(&mut state, play)?;
            longer.moves.push(play);
        }
        let step = *state.position.step();
        if step.begins_a_turn() && step.seat() == Some(seat) {
            longer.at_hand.push(PositionDigest::new(
                self.house.ruleset(),
                state.view(),
                seat,
            ));
            if let Step::Act(_) = step {
                longer.end = Some(state);
            }
        }
        Ok(longer)
    }
}
