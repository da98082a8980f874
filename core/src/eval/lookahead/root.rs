//! Choosing the move of a real decision.

use super::{BestMove, Lookahead, Subtree, Variation};
use crate::internal::engine::{HouseRules, Move, State, Step};
use crate::internal::eval::{Evaluator, Query};
use crate::internal::nouns::Seat;
use crate::{Fault, Result};

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    /// The best move of the pending decision. At a sealed question, it is drawn with `seed` from
    /// the mixed strategy.
    pub fn best_move(&mut self, state: &State<H::Storage>, seed: u64) -> Result<BestMove> {
        self.variations.clear();
        self.alternatives.clear();
        let position = &state.position;
        let is_sealed = position.is_sealed(self.house.ruleset());
        if is_sealed && self.limits.solves_sealed() {
            return self.draw_sealed_answer(state, seed);
        }
        if self.limits.planning.is_some() && !is_sealed {
            let takes_number = position.ask().is_some_and(|ask| ask.span.is_some());
            let found = match position.step() {
                Step::Act(_) => Some(self.plan_turn(state, seed)?),
                Step::Argument(_) => self.best_terms(state, seed)?,
                Step::Choice(_) if takes_number => self.best_terms(state, seed)?,
                Step::Choice(_) => self.best_reply(state, seed)?,
                _ => None,
            };
            if let Some(best) = found {
                return Ok(best);
            }
        }
        let forbidden = self.actions.forbidden;
        let is_allowed = move |play: &Move| !matches!(play, Move::Answer(action, _) if forbidden.contains(*action));
        let advised = self.default_policy.decide(self.house, state.view())?;
        let default_move = Some(advised).filter(is_allowed).unwrap_or(Move::Pass);
        self.best_of(
            state,
            seed,
            default_move,
            position.legal_decisions().filter(is_allowed),
        )
    }

    /// The moves that the last [`Lookahead::best_move`] compared. There are none for a sealed answer
    /// or the terms of an action, which are not chosen one by one.
    pub fn alternatives(&self) -> &[BestMove] {
        &self.alternatives
    }

    /// The best of `moves`. It must beat `default_move` by the margin.
    fn best_of(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
        default_move: Move,
        moves: impl Iterator<Item = Move>,
    ) -> Result<BestMove> {
        let mover = decider(state);
        let (mut best, subtree) = self.try_move(state, default_move, seed)?;
        let mut to_beat = subtree.score(mover) + self.margin;
        for play in moves.filter(|&play| play != default_move) {
            let (tried, subtree) = self.try_move(state, play, seed)?;
            if subtree.score(mover) > to_beat {
                best = tried;
                to_beat = subtree.score(mover);
            }
        }
        Ok(best)
    }

    /// Searches one move of the root, and lists it among the alternatives.
    pub(super) fn try_move(
        &mut self,
        state: &State<H::Storage>,
        play: Move,
        seed: u64,
    ) -> Result<(BestMove, Subtree)> {
        let subtree = self.search(state, Query::for_decision(&state.position, play, seed))?;
        let tried = self.as_best_move(play, subtree);
        if !subtree.is_refused {
            self.alternatives.push(tried);
        }
        Ok((tried, subtree))
    }

    /// `subtree` is what the last search found after `play`.
    fn as_best_move(&self, play: Move, subtree: Subtree) -> BestMove {
        BestMove {
            play,
            values: subtree.values,
            continuation: if self.current.is_sampled {
                Variation::default()
            } else {
                subtree.variation
            },
        }
    }

    /// The best number, or the next move towards the best arguments. Each determinization names a
    /// move, and if they differ, those moves are compared over all determinizations.
    fn best_terms(&mut self, state: &State<H::Storage>, seed: u64) -> Result<Option<BestMove>> {
        let query = deciders_query(state, seed);
        let mut named: Vec<BestMove> = Vec::new();
        for index in 0..self.limits.determinizations {
            let subtree = self.search_determinization(state, query, index)?;
            if let Some((play, variation)) = self.next_in(subtree.variation)
                && named.iter().all(|other| other.play != play)
                && self.is_legal(state, play)?
            {
                let rest = Subtree {
                    variation,
                    ..subtree
                };
                named.push(self.as_best_move(play, rest));
            }
            if !self.current.is_sampled {
                break;
            }
        }
        let [first, _, ..] = named[..] else {
            return Ok(named.pop());
        };
        let best = self.best_of(state, seed, first.play, named.iter().map(|best| best.play))?;
        self.alternatives.clear();
        Ok(Some(best))
    }

    /// Begins a determinization of what the player who must decide cannot know.
    pub(super) fn root_for_decider(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
        index: usize,
    ) -> Result<Box<State<H::Storage>>> {
        self.begin_determinization(state, deciders_query(state, seed), index)
    }

    /// Whether a move that was found in another determinization, or by a short cut, can be played.
    pub fn is_legal(&self, state: &State<H::Storage>, play: Move) -> Result<bool> {
        if !state.position.is_legal(self.house.ruleset(), play) {
            return Ok(false);
        }
        match state.view().check_move(self.house, play) {
            Err(error) if error.fault() != Fault::Move => Err(error),
            checked => Ok(checked.is_ok()),
        }
    }
}

/// Who must make the pending decision.
pub(super) fn decider<S>(state: &State<S>) -> Seat {
    state.position.step().decider().unwrap_or_default()
}

/// Asks about the position as it stands, for the player who must decide.
fn deciders_query<S>(state: &State<S>, seed: u64) -> Query {
    Query {
        seed,
        ..Query::for_viewer(Some(decider(state)))
    }
}
