//! An agent at work under one rule set, on one thread.

use std::slice;

use super::policy::PolicyBot;
use super::restricted::RestrictedBot;
use super::search::SearchBot;
use super::{Agent, AgentKind, Lookup, find_expert};
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, State};
use crate::internal::expert::ExpertBot;
use crate::internal::heuristics::{Shrewd, buyer_move, random_move};
use crate::internal::lua::LuaBot;
use crate::internal::rulebook::{Company, Rulebook};
use crate::{Error, Fault, Result, phrase};

pub(crate) enum Bot {
    Random,
    Buyer,
    Shrewd(Shrewd),
    Search(SearchBot),
    Expert(Box<ExpertBot>),
    Lua(Box<LuaBot>),
    Policy(Box<PolicyBot>),
    Restricted(Box<RestrictedBot>),
}

impl Bot {
    /// Fails if `agent` is a person or does not fit the rules. For `expert`, it may first train.
    pub fn new(agent: &Agent, rulebook: &Rulebook) -> Result<Self> {
        Self::among(Company::Programs, agent, rulebook)
    }

    /// [`Bot::new`] for a table with this company.
    pub fn among(company: Company, agent: &Agent, rulebook: &Rulebook) -> Result<Self> {
        let ruleset = &rulebook.ruleset;
        Ok(match &agent.kind {
            AgentKind::Human | AgentKind::AbsentPolicy => {
                let why = phrase!("a bot is needed here, and `{}` is not one", agent.name());
                return Err(Error::of(Fault::Usage, why));
            }
            AgentKind::Random => Self::Random,
            AgentKind::Buyer => Self::Buyer,
            AgentKind::Shrewd => Self::Shrewd(Shrewd::new(&ruleset.edition)),
            AgentKind::Search(rollouts) => {
                Self::Search(SearchBot::new(&ruleset.edition, *rollouts))
            }
            AgentKind::Lua(script) => {
                Self::Lua(Box::new(LuaBot::new(script, rulebook.for_bots(company))?))
            }
            AgentKind::RulesExpert | AgentKind::Expert { .. } => {
                agent.check_fit(rulebook)?;
                let expert = find_expert(slice::from_ref(agent), rulebook, Lookup::Trained)?;
                let bot = ExpertBot::new(expert, ruleset)
                    .with_playouts(agent.style.playouts)
                    .without(agent.style.unused_actions(ruleset)?)
                    .always_answering(agent.style.fixed_answer(ruleset)?);
                Self::Expert(Box::new(bot))
            }
            AgentKind::Policy { policy, .. } => {
                let name_it =
                    |error: Error| error.noting(phrase!("for the policy `{}`", agent.name()));
                Self::Policy(Box::new(PolicyBot::new(policy, ruleset).map_err(name_it)?))
            }
            AgentKind::Restricted(restriction) => {
                Self::Restricted(Box::new(RestrictedBot::new(restriction, ruleset)))
            }
        })
    }

    /// A legal move for the pending decision of `run`.
    #[inline(always)]
    pub fn decide<H: HouseRules>(&self, house: &H, run: &Run<H::Storage>) -> Result<Move> {
        if !house.hides() {
            return self.decide_in(house, run, &run.state);
        }
        self.decide_among_secrets(house, run)
    }

    /// Guessing at all that is hidden takes a copy of the state, so it is done only where it matters.
    #[inline(never)]
    fn decide_among_secrets<H: HouseRules>(
        &self,
        house: &H,
        run: &Run<H::Storage>,
    ) -> Result<Move> {
        // These bots never see the agenda, where sealed answers lie. They meet other secrets only
        // through the rules' functions.
        if let Self::Random | Self::Buyer | Self::Shrewd(_) = self {
            let decide = || self.decide_in(house, run, &run.state);
            if !house.ruleset().has_private_knowledge() {
                return decide();
            }
            if let Some(play) = house.without_peeking(decide) {
                return play;
            }
        }
        self.decide_in(house, run, &run.state_for_mover(house))
    }

    /// `state` is the state of `run` as the bot may know it.
    #[inline(always)]
    fn decide_in<H: HouseRules>(
        &self,
        house: &H,
        run: &Run<H::Storage>,
        state: &State<H::Storage>,
    ) -> Result<Move> {
        let seed = run.bot_seed();
        match self {
            Self::Random => Ok(random_move(state.position.legal_decisions(), seed)),
            Self::Buyer => buyer_move(house, state.view()),
            Self::Shrewd(bot) => bot.decide(house, state.view()),
            Self::Search(bot) => bot.decide(house, state, seed),
            Self::Expert(bot) => bot.decide(house, run, state),
            Self::Lua(bot) => bot.decide(state.view(), run.seed_of_action(house.ruleset())),
            Self::Policy(bot) => bot.decide(house, state),
            Self::Restricted(bot) => bot.decide(house, run, state),
        }
    }

    /// Takes the lines that a Lua bot printed during its last decision.
    pub fn take_remarks(&self) -> Vec<String> {
        match self {
            Self::Lua(bot) => bot.take_remarks(),
            _ => Vec::new(),
        }
    }
}
