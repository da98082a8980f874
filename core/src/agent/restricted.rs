//! Players with less freedom than the expert. What they lose against it shows what a decision is
//! worth, which is how an audit works (restricted play).

use std::sync::Arc;

use super::DecisionKind;
use super::decision_kind::Source;
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, Ruleset, State};
use crate::internal::expert::{Expert, ExpertBot};
use crate::internal::heuristics::{action_advice, advised_move, buyer_move};
use crate::internal::nouns::{ChoiceId, Set};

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
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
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
                        self.decide_without(action, house, run, state)
                    }
                    (Some(play), _) => Ok(play),
                    (None, _) => self.expert.decide(house, run, state),
                }
            }
            Limit::FollowAdvice(kind) if kind.is_pending(position) => {
                let Source::Action(action) = kind.source else {
                    return advised_move(house, state.view());
                };
                match action_advice(house, action, state.view())? {
                    Some(play) => Ok(play),
                    None => self.decide_without(action, house, run, state),
                }
            }
            Limit::AlwaysTake(..) | Limit::FollowAdvice(_) => self.expert.decide(house, run, state),
        }
    }

    /// The move that the expert would make if `action` were not open.
    fn decide_without<H: HouseRules>(
        &self,
        action: ChoiceId,
        house: &H,
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
    ) -> Result<Move> {
        let mut search = self.expert.evaluator(house);
        search.forbid(Set::only(action));
        self.expert.decide_by(&mut search, house, run, state)
    }
}
