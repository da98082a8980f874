//! One lane: episode after episode, each played up to a learner's next decision.
//!
//! A lane has its own loop, rather than `play_out`, because it must pause for learners and
//! policies.

use std::slice;
use std::sync::{Arc, Mutex};

use super::catalogue::{Catalogue, PreparedSetup};
use super::episode::{Episode, Origin, Phase};
use super::runtime::{Runtimes, SetupRuntime};
use super::{Autoreset, EpisodeEnding, Ledger, ObservationBuffers, Start, StepResult, reward};
use crate::internal::chance::{Run, Streams};
use crate::internal::engine::{Ending, HouseRules, Move, NoEvents, Position, Storage};
use crate::internal::game::Game;
use crate::internal::heuristics::random_move;
use crate::internal::lua::FromLuaRules;
use crate::internal::nouns::{Id, Seat, Set, ones};
use crate::internal::parallel::lock;
use crate::internal::playout::{Listening, Seating, StopWhen, play_chance};
use crate::internal::prefetch::{prefetch, prefetch_some};
use crate::{Error, Fault, Result};

/// The most games in a row that may end before a learner has had a decision.
const MAX_EMPTY_GAMES: u32 = 1000;

/// A list of decisions has room for this many at first, and shrinks to it after a long game.
const USUAL_DECISIONS: usize = 32;

/// What a lane still has to do in the call under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Done,
    /// Play on, and report a step.
    Step,
    /// Play a new game up to a learner's first decision. It counts the games before it that had
    /// none.
    Reset {
        empty_games: u32,
    },
}

/// Where a lane stood before a call, in case the call must be rolled back.
#[derive(Default)]
struct RollbackPoint {
    call: u64,
    episode: Episode,
    decisions: usize,
    /// Set once a game has ended in the call: what the lane's `finished` was until then.
    finished: Option<Option<Box<Transcript>>>,
}

/// An episode with its own decisions.
pub(super) struct Transcript {
    pub episode: Episode,
    pub decisions: Vec<Move>,
}

pub(super) struct Lane<H: HouseRules> {
    pub run: Run<H::Storage>,
    pub episode: Episode,
    /// The episode's decisions. Those of earlier episodes stay until the next call, for rollback.
    decisions: Vec<Move>,
    pub work: Work,
    rollback: RollbackPoint,
    /// With same-step autoreset, the last observation and mask of the game that ended.
    pub final_observation: Vec<f32>,
    pub final_mask: Vec<i8>,
    /// The last step's, if the environment keeps ledgers.
    pub ledger: Option<Box<Ledger>>,
    /// The last game that ended.
    finished: Option<Box<Transcript>>,
    /// The episode as it was last asked for, with the number of its decisions then. The next
    /// request plays on from there, and so costs the same in any round.
    last_copy: Mutex<Option<Box<(Game, usize)>>>,
}

impl<H: FromLuaRules> Lane<H> {
    pub fn new(catalogue: &Catalogue) -> Self {
        let prepared = &catalogue.setups[0];
        Self {
            run: Run::blank(&prepared.spaces.ruleset),
            ledger: prepared.config.ledger.then(Box::default),
            episode: Episode::default(),
            decisions: Vec::with_capacity(USUAL_DECISIONS),
            work: Work::Done,
            rollback: RollbackPoint::default(),
            final_observation: Vec::new(),
            final_mask: Vec::new(),
            finished: None,
            last_copy: Mutex::default(),
        }
    }

    /// A lane that stands where `current` ends.
    pub fn restore(
        runtimes: &Runtimes<H>,
        current: Transcript,
        finished: Option<Transcript>,
    ) -> Result<Self> {
        let mut lane = Self::new(&runtimes.catalogue);
        lane.episode = current.episode;
        lane.decisions = current.decisions;
        lane.finished = finished.map(Box::new);
        lane.replay(runtimes, |_, _, _| Ok(()))?;
        Ok(lane)
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_some(slice::from_ref(self), 1024);
        prefetch(&self.decisions[self.decisions.len().saturating_sub(1)..]);
        self.run.state.storage.prefetch();
        if let Some(ledger) = &self.ledger {
            prefetch(slice::from_ref(&**ledger));
        }
    }

    /// The decisions of the current episode.
    pub fn decisions(&self) -> &[Move] {
        &self.decisions[self.episode.first_decision..]
    }

    /// The last game that ended in this lane.
    pub fn last_finished(&self) -> Option<&Transcript> {
        self.finished.as_deref()
    }

    pub fn to_game(&self, catalogue: &Catalogue) -> Result<Game> {
        let mut last_copy = lock(&self.last_copy);
        let (mut game, played) = match last_copy.take() {
            Some(copy) => *copy,
            None => (self.episode.first_position(catalogue)?, 0),
        };
        self.episode
            .play_on(&mut game, catalogue, &self.decisions()[played..])?;
        *last_copy = Some(Box::new((game.clone(), self.decisions().len())));
        Ok(game)
    }

    /// Names the game in which a script failed.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        if error.fault() != Fault::Script {
            return error;
        }
        error.noting(format!(
            "seed {}, game {}",
            self.episode.seed, self.episode.number
        ))
    }
}

// Rollback and replay.
impl<H: FromLuaRules> Lane<H> {
    /// Notes where the lane stands before call number `call`, and forgets earlier episodes.
    pub fn begin_call(&mut self, call: u64) {
        if self.episode.first_decision > 0 {
            self.decisions.drain(..self.episode.first_decision);
            self.episode.first_decision = 0;
            self.decisions.shrink_to(USUAL_DECISIONS);
        }
        self.rollback = RollbackPoint {
            call,
            episode: self.episode.clone(),
            decisions: self.decisions.len(),
            finished: None,
        };
        self.open_ledger();
    }

    #[inline]
    fn open_ledger(&mut self) {
        if let Some(ledger) = &mut self.ledger {
            **ledger = Ledger::new(self.run.position(), self.episode.lineup.first_seat());
        }
    }

    /// Goes back to before call number `call`, if that call reached this lane.
    pub fn roll_back(&mut self, call: u64, runtimes: &Runtimes<H>) -> Result<()> {
        if self.rollback.call != call {
            return Ok(());
        }
        self.episode = self.rollback.episode.clone();
        self.decisions.truncate(self.rollback.decisions);
        if let Some(finished) = self.rollback.finished.take() {
            self.finished = finished;
        }
        self.open_ledger();
        self.replay(runtimes, |_, _, _| Ok(()))
    }

    /// Plays the episode again from its start. `visit` is given each decision before it is played.
    pub fn replay(
        &mut self,
        runtimes: &Runtimes<H>,
        mut visit: impl FnMut(&SetupRuntime<H>, &Run<H::Storage>, Move) -> Result<()>,
    ) -> Result<()> {
        self.work = Work::Done;
        if self.episode.phase == Phase::Unseeded {
            return Ok(());
        }
        let runtime = runtimes.get(self.episode.setup)?;
        let ruleset = runtime.house.ruleset();
        self.rewind(&runtime.house)?;
        for index in self.episode.first_decision..self.decisions.len() {
            let play = self.decisions[index];
            let is_asked = self.play_chance(runtime)?.is_some();
            // The decisions may come from a pickle, so they are not trusted.
            if !is_asked || !self.run.position().is_legal(ruleset, play) {
                return Err(self.run.position().refuse(ruleset, &ruleset.spell(play)));
            }
            visit(runtime, &self.run, play)?;
            self.run.decide(&runtime.house, play, &mut NoEvents)?;
        }
        self.play_chance(runtime)?;
        Ok(())
    }

    /// Puts the game where the episode begins.
    fn rewind(&mut self, house: &H) -> Result<()> {
        self.last_copy = Mutex::default();
        let Some(Origin(game)) = &self.episode.origin else {
            return self
                .run
                .restart(house, self.episode.seed, self.episode.number, &mut NoEvents);
        };
        let owes_extra_turn = house
            .ruleset()
            .seats()
            .any(|seat| game.position().extra_turns(seat) > 0);
        if !H::ANY && owes_extra_turn {
            return Err(Error::usage(
                "an extra turn is owed in that game, which the plain rules lack; play it first",
            ));
        }
        let Some(storage) = H::Storage::of_game(&game.run().state.storage) else {
            return Err(Error::usage(
                "the effects of `lua` are still being settled in that game; make a move first",
            ));
        };
        self.run = game.run().map(|_| storage);
        Ok(())
    }
}

// Beginning a call: a reset or a step.
impl<H: FromLuaRules> Lane<H> {
    /// Starts game `number` of `seed`, or the game in `start`. A `start` with a game must name its
    /// setup too.
    pub fn start_episode(
        &mut self,
        runtimes: &Runtimes<H>,
        seed: u64,
        number: u64,
        start: &Start,
    ) -> Result<()> {
        let setups = runtimes.catalogue.setups.len();
        let setup = match start.setup {
            Some(setup) => setup,
            None if setups == 1 => 0,
            None => runtimes
                .weights
                .draw(Streams::new(seed, number).for_setup()),
        };
        if setups > 1 {
            runtimes.prefetch(setup);
        }
        let SetupRuntime {
            house, prepared, ..
        } = runtimes.get(setup)?;
        let mover = start
            .game
            .as_ref()
            .and_then(|game| game.position().step().seat());
        let seating = match (prepared.seating, mover) {
            (Seating::Drawn, Some(mover)) => Seating::FirstAt(mover.index()),
            (seating, _) => seating,
        };
        self.episode = Episode {
            phase: Phase::Playing,
            seed,
            number,
            setup,
            lineup: seating.lineup(seed, number, house.ruleset().players),
            first_decision: self.decisions.len(),
            origin: start.game.clone().map(Origin),
            ..Episode::default()
        };
        self.work = Work::Reset { empty_games: 0 };
        self.rewind(house)?;
        if start.game.is_some() && self.learners_are_out(prepared) {
            let seat = self.episode.lineup.first_seat().index();
            return Err(Error::usage(format!(
                "the learner's seat, {seat}, is bankrupt in that game"
            )));
        }
        Ok(())
    }

    pub fn start_next_episode(&mut self, runtimes: &Runtimes<H>, start: &Start) -> Result<()> {
        self.start_episode(
            runtimes,
            self.episode.seed,
            self.episode.number.wrapping_add(1),
            start,
        )
    }

    /// Plays the learner's move, or with next-step autoreset starts the next game.
    ///
    /// `read_move` is told whether to be strict. It returns a move, and whether that move replaces
    /// an illegal action.
    #[inline(always)]
    pub fn start_step(
        &mut self,
        runtimes: &Runtimes<H>,
        result: &mut StepResult,
        read_move: impl FnOnce(&PreparedSetup, &Position, bool) -> Result<(Move, bool)>,
    ) -> Result<()> {
        let SetupRuntime {
            house, prepared, ..
        } = runtimes.get(self.episode.setup)?;
        match self.episode.phase {
            Phase::Playing => {
                let (play, was_illegal) =
                    read_move(prepared, self.run.position(), prepared.config.strict)?;
                result.illegal = was_illegal;
                self.work = Work::Step;
                self.episode.steps = self.episode.steps.saturating_add(1);
                self.decide(house, play)
            }
            Phase::Over if prepared.config.autoreset == Autoreset::NextStep => {
                // The action is ignored, but it must lie in the action space.
                read_move(prepared, self.run.position(), false)?;
                self.start_next_episode(runtimes, &Start::default())
            }
            Phase::Over => Err(Error::new(
                Fault::NeedsReset,
                "the game is over; call reset() before step()",
            )),
            Phase::Unseeded => Err(needs_reset()),
        }
    }

    pub fn decide(&mut self, house: &H, play: Move) -> Result<()> {
        self.decisions.push(play);
        match &mut self.ledger {
            Some(ledger) if self.work == Work::Step => self.run.decide(house, play, &mut **ledger),
            _ => self.run.decide(house, play, &mut NoEvents),
        }
    }
}

// Finishing a call: playing on, and the rewards.
impl<H: FromLuaRules> Lane<H> {
    /// Does the lane's work and writes its row. It returns early if a policy must decide first.
    #[inline(always)]
    pub fn advance(
        &mut self,
        runtimes: &Runtimes<H>,
        result: &mut StepResult,
        row: &mut ObservationBuffers,
    ) -> Result<()> {
        while self.work != Work::Done {
            let runtime = runtimes.get(self.episode.setup)?;
            let decider = self.play_chance(runtime)?;
            if let Some(seat) = decider {
                let player = self.episode.lineup.player_in(seat);
                if let Some(play) = runtime.move_of_bot(player, &self.run)? {
                    self.decide(&runtime.house, play)?;
                    continue;
                }
                if runtime.prepared.policies[player].is_some() {
                    return Ok(());
                }
            }

            // Now a learner must decide, or the episode has ended.
            let learner_decides = decider.is_some();
            match std::mem::replace(&mut self.work, Work::Done) {
                Work::Reset { .. } if learner_decides => self.finish_reset(runtime, result)?,
                Work::Reset { empty_games } => self.skip_empty_game(runtimes, empty_games)?,
                _ if learner_decides && !self.is_out_of_steps(&runtime.prepared) => {
                    self.give_rewards(runtime, result)?
                }
                _ => self.end_episode(runtimes, result)?,
            }
        }
        result.seat = self.shown_seat();
        self.write_row(runtimes.get(self.episode.setup)?, row)
    }

    /// Plays dice and cards up to the next decision, or until the learners are bankrupt.
    #[inline]
    fn play_chance(&mut self, runtime: &SetupRuntime<H>) -> Result<Option<Seat>> {
        let watched_bits = runtime.prepared.watched_bits(self.episode.lineup);
        let mut stop =
            StopWhen(|position: &Position| position.still_in().bits() & watched_bits == 0);
        match &mut self.ledger {
            Some(ledger) if self.work == Work::Step => {
                let mut observers = (&mut stop, &mut Listening(&mut **ledger));
                play_chance(&runtime.house, &mut self.run, &mut observers)
            }
            _ => play_chance(&runtime.house, &mut self.run, &mut stop),
        }
    }

    /// Whether the episode has ended with the bankruptcy of its learners.
    pub fn learners_are_out(&self, prepared: &PreparedSetup) -> bool {
        prepared.learners_are_out(self.episode.lineup, self.run.position())
    }

    fn is_out_of_steps(&self, prepared: &PreparedSetup) -> bool {
        prepared
            .config
            .max_steps
            .is_some_and(|max_steps| self.episode.steps >= max_steps)
    }

    /// Replaces a game that gave the learners nothing to decide. The new game has the same setup,
    /// so that all setups stay equally likely. An episode that began from a position begins from it
    /// again, with other dice.
    #[cold]
    fn skip_empty_game(&mut self, runtimes: &Runtimes<H>, empty_games: u32) -> Result<()> {
        if empty_games == MAX_EMPTY_GAMES {
            return Err(Error::usage(format!(
                "{MAX_EMPTY_GAMES} games in a row ended before a learner had anything to decide"
            )));
        }
        let mut start = Start {
            setup: Some(self.episode.setup),
            game: None,
        };
        if let Some(Origin(origin)) = &self.episode.origin {
            let mut game = Game::clone(origin);
            game.reseed(self.episode.seed.wrapping_add(self.episode.number), None)?;
            start.game = Some(Arc::new(game));
        }
        self.start_next_episode(runtimes, &start)?;
        self.work = Work::Reset {
            empty_games: empty_games + 1,
        };
        Ok(())
    }

    /// Called at an episode's first decision.
    fn finish_reset(&mut self, runtime: &SetupRuntime<H>, result: &mut StepResult) -> Result<()> {
        if self.episode.origin.is_some() {
            // A player who was out before the episode began gets no reward in it.
            self.episode.rewarded = self.finished_seats(&runtime.house);
            result.finished = ones(self.episode.rewarded.into()).map(Seat::at).collect();
        }
        if runtime.prepared.config.dense {
            self.episode.shares = reward::worth_shares(runtime.known_house(), &self.run.state)?;
        }
        Ok(())
    }

    /// A bit for each seat whose game has ended.
    #[inline]
    fn finished_seats(&self, house: &H) -> u8 {
        let position = self.run.position();
        let everyone = Set::<Seat>::first(house.ruleset().players).bits() as u8;
        if position.ending().is_some() {
            everyone
        } else if H::ANY && house.ruleset().judges() {
            // A rule may yet name a bankrupt player as a winner.
            0
        } else {
            everyone & !(position.still_in().bits() as u8)
        }
    }

    #[inline]
    fn give_rewards(&mut self, runtime: &SetupRuntime<H>, result: &mut StepResult) -> Result<()> {
        let house = &runtime.house;
        let finished = self.finished_seats(house);
        let newly_finished = finished & !self.episode.rewarded;
        for seat in ones(newly_finished.into()).map(Seat::at) {
            let reward = reward::final_reward(self.run.position(), house.ruleset().players, seat);
            result.rewards[seat.index()] = reward as f32;
            result.finished.insert(seat);
        }
        self.episode.rewarded = finished;
        if runtime.prepared.config.dense {
            let shares = reward::worth_shares(runtime.known_house(), &self.run.state)?;
            result.rewards = std::array::from_fn(|seat| shares[seat] - self.episode.shares[seat]);
            self.episode.shares = shares;
        }
        result.reward = result.rewards[self.episode.lineup.first_seat().index()];
        Ok(())
    }

    #[inline(never)]
    fn end_episode(&mut self, runtimes: &Runtimes<H>, result: &mut StepResult) -> Result<()> {
        let runtime = runtimes.get(self.episode.setup)?;
        let prepared = &runtime.prepared;
        self.give_rewards(runtime, result)?;
        self.episode.phase = Phase::Over;
        let is_decided = self
            .run
            .position()
            .ending()
            .is_some_and(|ending| ending != Ending::Cap);
        result.terminated = is_decided || self.learners_are_out(prepared);
        result.truncated = !result.terminated || self.is_out_of_steps(prepared);
        self.close_ledger(prepared);
        self.keep_as_finished();

        if prepared.config.autoreset == Autoreset::SameStep {
            let mut observations = std::mem::take(&mut self.final_observation);
            let mut masks = std::mem::take(&mut self.final_mask);
            observations.resize(prepared.spaces.observation_names.len(), 0.0);
            masks.resize(prepared.spaces.action_names.len(), 0);
            self.write_row(
                runtime,
                &mut ObservationBuffers {
                    observations: &mut observations,
                    masks: &mut masks,
                },
            )?;
            self.final_observation = observations;
            self.final_mask = masks;
            self.start_next_episode(runtimes, &Start::default())?;
        }
        Ok(())
    }

    fn close_ledger(&mut self, prepared: &PreparedSetup) {
        let position = self.run.position();
        let ending = match position.ending() {
            Some(ending) => EpisodeEnding::Game(ending),
            None if self.learners_are_out(prepared) => EpisodeEnding::Bankrupt,
            None => EpisodeEnding::Steps,
        };
        if let Some(ledger) = &mut self.ledger {
            ledger.ending = Some(ending);
            ledger.winners = position.winners();
        }
    }

    fn keep_as_finished(&mut self) {
        let transcript = Transcript {
            episode: self.episode.clone(),
            decisions: self.decisions().to_vec(),
        };
        let earlier = self.finished.replace(Box::new(transcript));
        self.rollback.finished.get_or_insert(earlier);
    }
}

// Observations and masks.
impl<H: FromLuaRules> Lane<H> {
    /// Whose observation the lane shows: the decider's, or after the end the first learner's.
    pub fn shown_seat(&self) -> Seat {
        match self.run.position().step().decider() {
            Some(seat) if self.episode.phase == Phase::Playing => seat,
            _ => self.episode.lineup.first_seat(),
        }
    }

    /// Whether the seat that is shown must decide.
    pub fn awaits_action(&self) -> bool {
        self.run.position().step().decider() == Some(self.shown_seat())
    }

    #[inline]
    pub fn write_row(&self, runtime: &SetupRuntime<H>, row: &mut ObservationBuffers) -> Result<()> {
        let prepared = &runtime.prepared;
        if prepared.learners > 0 {
            prepared.spaces.write_observation(
                runtime.known_house(),
                &self.run.state,
                self.shown_seat(),
                row.observations,
            )?;
            self.write_mask(prepared, row.masks);
        }
        Ok(())
    }

    /// A finished game shows action 0 as legal, so that sampling by the mask always works.
    #[inline]
    pub fn write_mask(&self, prepared: &PreparedSetup, mask: &mut [i8]) {
        prepared
            .spaces
            .write_mask(self.run.position(), self.shown_seat(), mask);
        mask[0] |= i8::from(!self.awaits_action());
    }

    /// The action that `random` would take.
    pub fn random_action(&self, prepared: &PreparedSetup) -> i64 {
        if !self.awaits_action() {
            return 0;
        }
        let play = random_move(self.run.position().listed(), self.run.bot_seed());
        prepared.spaces.action_of(play) as i64
    }
}

pub(super) fn needs_reset() -> Error {
    Error::new(
        Fault::NeedsReset,
        "there is no game yet; call reset() first",
    )
}
