//! The course of an audit: the survey, the cost of each option, and the ladder.

use std::sync::Arc;

use super::findings::{Audit, Finding};
use super::run::AuditRun;
use crate::internal::agent::{Agent, AgentKind, DecisionKind, Restriction};
use crate::internal::expert::Expert;
use crate::internal::game::{Options, Setup};
use crate::internal::parallel::threads_or_cores;
use crate::{Error, Result};

/// Only this many options of one kind are tried: those that the expert takes most often.
const MAX_OPTIONS_TRIED: usize = 4;
/// The weaker players on the ladder: `random`, `shrewd` and the best constant player.
const BASELINES: usize = 3;

pub struct Auditor {
    /// It has the expert in every seat.
    setup: Setup,
    /// The games for each stage. If they are not given, the clock decides.
    games: Option<u64>,
    seed: u64,
    threads: usize,
}

impl Auditor {
    /// The options' players give only the number of seats. With no `expert`, the rules' own is
    /// used, which may first be trained.
    pub fn new(
        options: &Options,
        expert: Option<Agent>,
        games: Option<u64>,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        let threads = threads_or_cores(threads)?;
        if games == Some(0) {
            return Err(Error::usage("an audit needs at least one game"));
        }
        let expert = expert.unwrap_or(Agent::RULES_EXPERT);
        expert.require_expert()?;
        let setup = Setup::new(&options.with_players(vec![expert; options.players.len()]))?;
        Ok(Self {
            setup,
            games,
            seed,
            threads,
        })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// `on_progress` is told the share that is done, from 0 to 1.
    pub fn run(&self, on_progress: &mut dyn FnMut(f64)) -> Result<Audit> {
        let expert = self.setup.expert()?;
        let kinds = DecisionKind::all(&self.setup.rulebook.ruleset);
        let mut run = AuditRun {
            setup: &self.setup,
            games: self.games,
            seed: self.seed,
            threads: self.threads,
            max_stages: max_stages(&kinds),
            stages_done: 0,
            on_progress,
        };

        let (games, findings) = run.survey(&kinds)?;
        let mut choices = Vec::new();
        let mut constant_options = Vec::new();
        for (kind, mut finding) in kinds.into_iter().zip(findings) {
            if finding.per_game > 0.0 {
                measure_costs(&mut run, &expert, &kind, &mut finding)?;
            }
            if let Some(option) = finding.best_constant_option() {
                constant_options.push((kind.clone(), option));
            }
            finding.verdict = finding.judge(self.setup.players().len(), games);
            choices.push((kind.name, finding));
        }

        let names = |(kind, option): &(DecisionKind, usize)| {
            (kind.name.clone(), kind.options[*option].name.clone())
        };
        let constant = constant_options.iter().map(names).collect();
        let constant_player = restricted(Restriction::constant(expert.clone(), constant_options));
        let baselines: [_; BASELINES] = [
            ("random", Agent::RANDOM),
            ("shrewd", Agent::SHREWD),
            ("constant", constant_player),
        ];
        let mut ladder = Vec::new();
        for (name, agent) in baselines {
            ladder.push((name.to_owned(), run.expert_against(agent)?));
        }
        Ok(Audit {
            seed: self.seed,
            games,
            expert_games: expert.games(),
            expert_verdict: expert.assessment().cloned(),
            choices,
            ladder,
            constant,
        })
    }
}

/// The most stages that an audit of these kinds can have. Each stage is one experiment.
fn max_stages(kinds: &[DecisionKind]) -> usize {
    let survey = 1;
    let options: usize = kinds
        .iter()
        .map(|kind| kind.options.len().min(MAX_OPTIONS_TRIED))
        .sum();
    let advice = kinds
        .iter()
        .filter(|kind| kind.is_from_house_rule())
        .count();
    survey + options + advice + BASELINES
}

/// Adds to `finding` what it costs always to take one option, or always to follow the advice.
fn measure_costs(
    run: &mut AuditRun,
    expert: &Arc<Expert>,
    kind: &DecisionKind,
    finding: &mut Finding,
) -> Result<()> {
    let line = |option: usize| &finding.options[option].1;
    let mut options: Vec<usize> = (0..finding.options.len())
        .filter(|&option| line(option).offered > 0.0)
        .collect();
    options.sort_by(|&a, &b| line(b).taken.total_cmp(&line(a).taken));
    options.truncate(MAX_OPTIONS_TRIED);

    for option in options {
        let agent = restricted(Restriction::always_take(
            expert.clone(),
            kind.clone(),
            option,
        ));
        finding.options[option].1.cost = Some(run.cost_among_experts(agent)?);
    }
    if kind.is_from_house_rule() {
        let agent = restricted(Restriction::follow_advice(expert.clone(), kind.clone()));
        finding.advice = Some(run.cost_among_experts(agent)?);
    }
    Ok(())
}

fn restricted(restriction: Restriction) -> Agent {
    Agent::new(AgentKind::Restricted(Arc::new(restriction)))
}
