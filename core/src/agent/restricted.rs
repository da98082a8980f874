//! Players with less freedom than the expert. What they lose against it shows what a decision is
//! worth, which is how an audit works (restricted play).

use std::sync::Arc;

use super::DecisionKind;
use super::decision_kind::Source;
use crate::Result;
use crate::internal::engine::{HouseRules, Move, Ruleset, State};
use crate::internal::eval::{Evaluator, Query};
use crate::internal::expert::{Expert, ExpertBot};
use crate::internal::heuristics::{action_advice, advised_move, buyer_move};
use crate::internal::nouns::{ChoiceId, Id};

#[derive(Debug)]
pub(crate) struct Restriction {
    expert: Arc<Expert>,
    limit: Limit,
}

#[derive(Debug)]
enum Limit {
    AlwaysTake(DecisionKind, usize),
    FollowAdvice(DecisionKind),
    Constant(Vec<(DecisionKind, usize)>),
}

impl Restriction {
    /// Plays as `expert`, but takes one option of `kind` whenever that is on offer.
    pub fn always_take(expert: Arc<Expert>, kind: DecisionKind, option: usize) -> Self {
        Self {
            expert,
            limit: Limit::AlwaysTake(kind, option),
        }
    }

    /// Plays as `expert`, but follows the house rule's advice on `kind`.
    pub fn follow_advice(expert: Arc<Expert>, kind: DecisionKind) -> Self {
        Self {
            expert,
            limit: Limit::FollowAdvice(kind),
        }
    }

    /// Takes one fixed option of each of these kinds. All other decisions are `buyer`'s.
    pub fn constant(expert: Arc<Expert>, options: Vec<(DecisionKind, usize)>) -> Self {
        Self {
            expert,
            limit: Limit::Constant(options),
        }
    }
}

pub(crate) struct RestrictedBot {
    restriction: Arc<Restriction>,
    expert: ExpertBot,
}

impl RestrictedBot {
    pub fn new(restriction: &Arc<Restriction>, ruleset: &Ruleset) -> Self {
        Self {
            restriction: restriction.clone(),
            expert: ExpertBot::new(restriction.expert.clone(), ruleset),
        }
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Move> {
        let ruleset = house.ruleset();
        let position = &state.position;
        match &self.restriction.limit {
            Limit::Constant(options) => {
                let pending = options.iter().filter(|(kind, _)| kind.is_pending(position));
                let moves = pending
                    .filter_map(|(kind, option)| kind.legal_move(ruleset, position, *option));
                // Using one action comes before leaving another unused.
                match moves.min_by_key(|&play| play == Move::Pass) {
                    Some(play) => Ok(play),
                    None => buyer_move(house, state.view()),
                }
            }
            Limit::AlwaysTake(kind, option) if kind.is_pending(position) => {
                match (kind.legal_move(ruleset, position, *option), kind.source) {
                    (Some(Move::Pass), Source::Action(action)) => {
                        self.decide_without(action, house, state, seed)
                    }
                    (Some(play), _) => Ok(play),
                    (None, _) => self.expert.decide(house, state, seed),
                }
            }
            Limit::FollowAdvice(kind) if kind.is_pending(position) => {
                let Source::Action(action) = kind.source else {
                    return advised_move(house, state.view());
                };
                match action_advice(house, action, state.view())? {
                    Some(play) => Ok(play),
                    None => self.decide_without(action, house, state, seed),
                }
            }
            Limit::AlwaysTake(..) | Limit::FollowAdvice(_) => {
                self.expert.decide(house, state, seed)
            }
        }
    }

    /// The move that the expert would make if `action` were not open.
    fn decide_without<H: HouseRules>(
        &self,
        action: ChoiceId,
        house: &H,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Move> {
        let uses_action = |play| matches!(play, Move::Answer(choice, _) if choice == action);
        let preferred = self.expert.decide(house, state, seed)?;
        if !uses_action(preferred) {
            return Ok(preferred);
        }
        let position = &state.position;
        let mover = position.step().decider().unwrap_or_default();
        let mut evaluator = self.expert.evaluator(house);
        let mut best_move = Move::Pass;
        let mut best_chance = f64::MIN;
        for play in position
            .legal_decisions()
            .filter(|&play| !uses_action(play))
        {
            let query = Query::for_decision(position, play, seed);
            let chance = evaluator.evaluate(state, query)?.chances[mover.index()];
            if chance > best_chance {
                best_move = play;
                best_chance = chance;
            }
        }
        Ok(best_move)
    }
}
