//! Playing whole games in lanes, so that each policy is asked about many games at once.

use std::ops::Range;
use std::sync::Arc;

use super::jobs::BeginLane;
use super::lane::Work;
use super::lanes::Lanes;
use super::{Autoreset, EnvConfig, EnvSetup, EnvSpec, ObservationBuffers, Start};
use crate::internal::chance::Run;
use crate::internal::engine::Move;
use crate::internal::game::Setup;
use crate::internal::lua::{FromLuaRules, with_house_rules};
use crate::internal::playout::Seating;
use crate::internal::spaces::Layout;
use crate::{Error, Result};

/// A game that is over.
pub(crate) struct PlayedGame {
    pub decisions: Vec<Move>,
    /// The last position, with the counts of turns and decisions.
    pub end: Run<()>,
}

pub(crate) trait BatchedRollout {
    /// Plays the games with these numbers. No call may ask for more games than the one before it.
    fn play(&mut self, seed: u64, numbers: Range<u64>, seating: Seating)
    -> Result<Vec<PlayedGame>>;
}

impl dyn BatchedRollout {
    /// The most games in one call. It is fixed, so that a policy gets the same batches on any
    /// machine.
    pub const MAX_GAMES: u64 = 8192;

    /// `games` is how many it will play in all.
    pub fn open(setup: &Setup, games: u64, threads: usize) -> Result<Box<Self>> {
        Self::open_entry(EnvSetup::new(setup.clone(), Some(0)), games, threads)
    }

    /// As `open`, for a setup that may have hidden rules.
    pub fn open_entry(entry: EnvSetup, games: u64, threads: usize) -> Result<Box<Self>> {
        let spec = spec_without_learners(vec![entry], None, games, threads)?;
        with_house_rules!(spec.has_scripts(), H => Ok(Box::new(Lanes::<H>::new(&spec)?)))
    }
}

impl<H: FromLuaRules> BatchedRollout for Lanes<H> {
    fn play(
        &mut self,
        seed: u64,
        numbers: Range<u64>,
        seating: Seating,
    ) -> Result<Vec<PlayedGame>> {
        play_whole_games(self, seed, numbers, seating)?;
        let games = self.lanes.iter().map(|lane| PlayedGame {
            decisions: lane.decisions().to_vec(),
            end: lane.run.map(|_| ()),
        });
        Ok(games.collect())
    }
}

/// An environment with no learners, so that one call plays every game to its end.
pub(super) fn spec_without_learners(
    setups: Vec<EnvSetup>,
    layout: Option<Arc<Layout>>,
    games: u64,
    threads: usize,
) -> Result<EnvSpec> {
    if setups
        .iter()
        .flat_map(|entry| entry.setup.players())
        .any(|agent| agent.is_human())
    {
        return Err(Error::usage(
            "a bot or a policy is needed here, and `human` is neither",
        ));
    }
    let config = EnvConfig {
        lanes: games.clamp(1, <dyn BatchedRollout>::MAX_GAMES) as usize,
        threads,
        dense: false,
        strict: false,
        autoreset: Autoreset::Disabled,
        max_steps: None,
        ledger: false,
    };
    Ok(EnvSpec::new(setups, layout, config))
}

/// Plays one game in each lane, and leaves it there. Lanes that are not needed are dropped.
pub(super) fn play_whole_games<H: FromLuaRules>(
    env: &mut Lanes<H>,
    seed: u64,
    numbers: Range<u64>,
    seating: Seating,
) -> Result<()> {
    env.lanes.truncate((numbers.end - numbers.start) as usize);
    let begin: BeginLane<H> = &|index, lane, runtimes, _| {
        let number = numbers.start + index as u64;
        lane.start_episode(runtimes, seed, number, &Start::default())?;
        let players = runtimes.get(lane.episode.setup)?.house.ruleset().players;
        lane.episode.lineup = seating.lineup(seed, number, players);
        // After a reset, the lane would skip a game that has no decision for a learner.
        lane.work = Work::Step;
        Ok(())
    };
    env.call(
        begin,
        ObservationBuffers {
            observations: &mut [],
            masks: &mut [],
        },
    )
}
