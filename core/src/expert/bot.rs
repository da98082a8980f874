//! An expert at work under one rule set.

use std::cell::RefCell;
use std::sync::Arc;

use super::features::FeatureEncoder;
use super::network::Network;
use super::{Expert, Playouts};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, Position, Ruleset, State};
use crate::internal::eval::{Budget, Chances, Lookahead, Query, SearchLimits, sample};
use crate::internal::heuristics::Shrewd;
use crate::internal::nouns::{ChoiceId, Id, OptionId, Set};

/// Where a value needs something drawn at random, it is averaged over this many seeds.
const VALUE_BUDGET: Budget = Budget {
    samples: 8,
    deadline: None,
};

/// A search with an expert's network at its leaves.
pub(crate) type ExpertSearch<'a, H> = Lookahead<'a, H, Network<'a, H>>;

pub(crate) struct ExpertBot {
    expert: Arc<Expert>,
    encoder: FeatureEncoder,
    default_policy: Shrewd,
    /// The most playouts for each move of a close decision.
    playouts: Option<u32>,
    unused_actions: Set<ChoiceId>,
    /// A move that it plays whenever that is legal.
    fixed_answer: Option<Move>,
    /// The last action whose arguments were searched. It only saves time.
    last_action: RefCell<Option<(Box<ActionStart>, Vec<Move>)>>,
}

/// All that decides the arguments of an action.
#[derive(PartialEq)]
struct ActionStart {
    position: Position,
    vars: Vec<i64>,
    begin: Move,
    seed: u64,
}

impl ExpertBot {
    /// The expert must fit `ruleset`.
    pub fn new(expert: Arc<Expert>, ruleset: &Ruleset) -> Self {
        Self {
            encoder: expert.model.encoder(ruleset),
            expert,
            default_policy: Shrewd::new(&ruleset.edition),
            playouts: None,
            unused_actions: Set::EMPTY,
            fixed_answer: None,
            last_action: RefCell::default(),
        }
    }

    pub fn with_playouts(self, playouts: Option<u32>) -> Self {
        Self { playouts, ..self }
    }

    pub fn without(self, unused_actions: Set<ChoiceId>) -> Self {
        Self {
            unused_actions,
            ..self
        }
    }

    pub fn always_answering(self, fixed_answer: Option<Move>) -> Self {
        Self {
            fixed_answer,
            ..self
        }
    }

    pub fn expert(&self) -> &Expert {
        &self.expert
    }

    pub(super) fn encoder(&self) -> &FeatureEncoder {
        &self.encoder
    }

    pub(super) fn network<'a, H: HouseRules>(&'a self, house: &'a H) -> Network<'a, H> {
        Network::new(house, &self.expert.model, &self.encoder)
    }

    /// A search within exactly these limits.
    pub fn search<'a, H: HouseRules>(
        &'a self,
        house: &'a H,
        limits: SearchLimits,
    ) -> ExpertSearch<'a, H> {
        self.network(house)
            .into_lookahead(self.default_policy, limits)
    }

    /// The search by which it values positions and chooses its moves.
    pub fn evaluator<'a, H: HouseRules>(&'a self, house: &'a H) -> ExpertSearch<'a, H> {
        let mut search = self.search(house, self.expert.model.limits(SearchLimits::THOROUGH));
        search.forbid(self.unused_actions);
        search
    }

    /// Each seat's chance of winning, as it answers `query` about `run`.
    pub fn chances<H: HouseRules>(
        &self,
        house: &H,
        run: &Run<H::Storage>,
        query: Query,
    ) -> Result<Chances> {
        let mut search = self.evaluator(house);
        search.recall(&run.turn_history, run.position());
        Ok(sample(&mut search, &run.state, &[query], VALUE_BUDGET)?.mean(0))
    }

    /// `state` is the state of `run` as the player may know it.
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
    ) -> Result<Move> {
        if let Some(answer) = self.fixed_answer
            && state.position.is_legal(house.ruleset(), answer)
        {
            return Ok(answer);
        }
        self.decide_by(&mut self.evaluator(house), house, run, state)
    }

    /// [`ExpertBot::decide`] with a `search` that came from [`ExpertBot::evaluator`].
    #[inline(never)]
    pub fn decide_by<H: HouseRules>(
        &self,
        search: &mut ExpertSearch<H>,
        house: &H,
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
    ) -> Result<Move> {
        if let Some(play) = self.next_argument(search, house, run, state)? {
            return Ok(play);
        }
        search.recall(&run.turn_history, &state.position);
        let best = search.best_move(state, run.bot_seed())?;
        match self.playouts {
            Some(playouts) => {
                Playouts::new(self, house, run.bot_seed()).choose(state, search, best, playouts)
            }
            None => Ok(best.play),
        }
    }

    /// The next move of the arguments for which the pending action was begun, if the moves so far
    /// have kept to them. So one search serves for all the arguments.
    fn next_argument<H: HouseRules>(
        &self,
        search: &mut ExpertSearch<H>,
        house: &H,
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
    ) -> Result<Option<Move>> {
        let ruleset = house.ruleset();
        let Some(draft) = state.position.draft() else {
            return Ok(None);
        };
        let Some(position) = state.position.before_draft() else {
            return Ok(None);
        };
        // With secrets, each argument is weighed over several guesses at them.
        if ruleset.has_private_knowledge() || !search.searches_arguments() {
            return Ok(None);
        }
        let start = ActionStart {
            position,
            vars: state.view().vars.to_vec(),
            begin: Move::Answer(draft.action, OptionId::at(0)),
            seed: run.seed_of_action(ruleset),
        };
        let moves = match self.last_action.take() {
            Some((known, moves)) if *known == start => moves,
            _ => {
                let before = State {
                    position,
                    storage: state.storage.clone(),
                };
                let mut moves = vec![start.begin];
                moves.extend(search.moves_of_action(&before, start.begin, start.seed)?);
                moves
            }
        };
        let next = draft.next_among(ruleset, &moves);
        self.last_action.replace(Some((Box::new(start), moves)));
        match next {
            Some(play) if search.is_legal(state, play)? => Ok(Some(play)),
            _ => Ok(None),
        }
    }
}
