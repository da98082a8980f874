//! One thread's house rules, bots and observers for one setup. It plays one game after another.

use std::sync::Arc;

use super::observers::{DecisionSample, DetailObserver, EventCounts, SurveyObserver};
use super::{Experiment, Outcome};
use crate::internal::agent::{AgentKind, Bot, DecisionKind};
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move};
use crate::internal::eval::{LuckObserver, SearchLimits};
use crate::internal::expert::{Expert, ExpertBot};
use crate::internal::game::Setup;
use crate::internal::gym::PlayedGame;
use crate::internal::lua::{FromLuaRules, with_house_rules};
use crate::internal::nouns::Seat;
use crate::internal::playout::{Lineup, NoObserver, Observer, Seating, play_out};
use crate::{Error, Result};

/// The results of some consecutive deals.
pub(super) struct Block {
    pub outcomes: Vec<Outcome>,
    /// It is empty unless the experiment is a survey.
    pub decisions: Vec<DecisionSample>,
}

impl Block {
    pub fn with_capacity(games: usize) -> Self {
        Self {
            outcomes: Vec::with_capacity(games),
            decisions: Vec::new(),
        }
    }
}

/// A trait, so that the runner need not know whether the house rules are plain or Lua.
pub(super) trait Worker: Send {
    /// Plays one game, and adds its results to `block`. A game that has been `played` already is
    /// replayed if an observer must see it.
    fn play(
        &mut self,
        number: u64,
        seating: Seating,
        played: Option<&PlayedGame>,
        block: &mut Block,
    ) -> Result<()>;

    /// The events of all its games so far, if detail was asked for.
    fn event_counts(&self) -> Option<EventCounts>;
}

/// `expert` values positions for the observers that need that.
pub(super) fn open_worker(
    setup: &Setup,
    experiment: &Experiment,
    expert: Option<Arc<Expert>>,
) -> Result<Box<dyn Worker>> {
    with_house_rules!(setup.rulebook.has_scripts(), H => Ok(Box::new(SetupWorker::<H>::new(setup, experiment, expert)?)))
}

struct SetupWorker<H: HouseRules> {
    setup: Setup,
    experiment: Experiment,
    house: H,
    run: Run<H::Storage>,
    /// One for each of the setup's players.
    bots: Vec<Bot>,
    event_counts: Option<EventCounts>,
    expert: Option<ExpertBot>,
    decision_kinds: Vec<DecisionKind>,
}

/// One game to play: its dice, and who decides.
#[derive(Clone, Copy)]
struct GamePlan<'a> {
    seed: u64,
    number: u64,
    lineup: Lineup,
    bots: &'a [Bot],
    /// If the game has been played already, its decisions are repeated and no bot is asked.
    played: Option<&'a PlayedGame>,
}

impl GamePlan<'_> {
    /// Not inlined, so that the hot loop has the registers to itself.
    #[inline(never)]
    fn play<H: HouseRules>(
        self,
        house: &H,
        run: &mut Run<H::Storage>,
        observer: &mut impl Observer<H>,
    ) -> Result<()> {
        run.restart(house, self.seed, self.number, &mut observer.listener())?;
        play_out(
            house,
            run,
            |run, seat| self.decide(house, run, seat),
            observer,
        )
    }

    #[inline(always)]
    fn decide<H: HouseRules>(self, house: &H, run: &Run<H::Storage>, seat: Seat) -> Result<Move> {
        match self.played {
            Some(played) => Ok(played.decisions[run.decisions as usize]),
            None => self.bots[self.lineup.player_in(seat)].decide(house, run),
        }
    }
}

impl<H: FromLuaRules> SetupWorker<H> {
    fn new(setup: &Setup, experiment: &Experiment, expert: Option<Arc<Expert>>) -> Result<Self> {
        let rulebook = &setup.rulebook;
        let ruleset = &rulebook.ruleset;
        if let Seating::FirstAt(seat) = experiment.seating {
            ruleset.seat(seat)?;
        }
        Ok(Self {
            setup: setup.clone(),
            experiment: *experiment,
            bots: setup
                .players()
                .iter()
                .map(|agent| Bot::new(agent, rulebook))
                .collect::<Result<_>>()?,
            house: H::open(rulebook)?,
            run: Run::blank(ruleset),
            event_counts: experiment.detail.then(|| EventCounts::new(ruleset)),
            expert: expert.map(|expert| ExpertBot::new(expert, ruleset)),
            decision_kinds: if experiment.survey {
                DecisionKind::all(ruleset)
            } else {
                Vec::new()
            },
        })
    }

    fn play_game(
        &mut self,
        number: u64,
        seating: Seating,
        played: Option<&PlayedGame>,
        block: &mut Block,
    ) -> Result<Outcome> {
        let house = &self.house;
        let seed = self.experiment.batch.seed;
        let players = self.bots.len();
        let lineup = seating.lineup(seed, number, players);
        let shift = seating.shift(number, players);
        let plan = GamePlan {
            seed,
            number,
            lineup,
            bots: &self.bots,
            played,
        };

        let is_observed = self.event_counts.is_some() || self.expert.is_some();
        if !is_observed {
            if let Some(played) = played {
                return Ok(Outcome::new(number, &played.end, lineup, shift));
            }
            plan.play(house, &mut self.run, &mut NoObserver)?;
            return Ok(Outcome::new(number, &self.run, lineup, shift));
        }

        // A new statistic is one more observer here.
        let mut detail = self.event_counts.as_mut().map(DetailObserver::new);
        let mut luck = None;
        let mut survey = None;
        if let Some(expert) = &self.expert {
            if self.experiment.variance.luck {
                luck = Some(LuckObserver::new(
                    expert.search(house, SearchLimits::NARROW),
                ));
            }
            if self.experiment.survey {
                survey = Some(SurveyObserver::new(
                    expert.search(house, SearchLimits::ONE_ACTION),
                    &self.decision_kinds,
                    &mut block.decisions,
                ));
            }
        }
        // A pair of observers is an observer, and so is an `Option` of one.
        let mut experts_observers = (&mut luck, &mut survey);
        let mut all_observers = (&mut detail, &mut experts_observers);
        plan.play(house, &mut self.run, &mut all_observers)?;

        let mut outcome = Outcome::new(number, &self.run, lineup, shift);
        if let Some(detail) = detail {
            outcome.lead = Some(detail.lead_summary(self.run.position()));
        }
        if let Some(luck) = luck {
            outcome.luck = luck.total();
        }
        Ok(outcome)
    }

    /// Adds to `error` which game it arose in.
    fn locate(&self, error: Error, number: u64, seating: Seating) -> Error {
        let seed = self.experiment.batch.seed;
        let players = self.setup.players();
        let is_restricted = players
            .iter()
            .any(|agent| matches!(agent.kind, AgentKind::Restricted(_)));
        let can_be_typed =
            !is_restricted && matches!(seating, Seating::Shifted(_) | Seating::Rotating);
        if !can_be_typed {
            return error.noting(format!("seed {seed}, game {number}"));
        }
        with_replay_command(
            error,
            &self.setup,
            seed,
            number,
            seating.shift(number, players.len()),
        )
    }
}

impl<H: FromLuaRules> Worker for SetupWorker<H> {
    fn play(
        &mut self,
        number: u64,
        seating: Seating,
        played: Option<&PlayedGame>,
        block: &mut Block,
    ) -> Result<()> {
        match self.play_game(number, seating, played, block) {
            Ok(outcome) => block.outcomes.push(outcome),
            Err(error) => return Err(self.locate(error, number, seating)),
        }
        Ok(())
    }

    fn event_counts(&self) -> Option<EventCounts> {
        self.event_counts.clone()
    }
}

/// Adds to `error` the command that replays its game at the prompt.
pub(super) fn with_replay_command(
    error: Error,
    setup: &Setup,
    seed: u64,
    number: u64,
    shift: usize,
) -> Error {
    let command = setup.command(seed, number, shift);
    error.noting(format!(
        "seed {seed}, game {number}; replay it with: {command}"
    ))
}
