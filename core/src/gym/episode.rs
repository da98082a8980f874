//! One lane: one episode after another, each played up to the next decision of a learner.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Autoreset, Config, Frame, Signal, Spaces, reward};
use crate::bots::{Bot, pick};
use crate::chance::{Run, Streams};
use crate::engine::{Ending, HouseRules, Move, NoEvents, Position, Ruleset};
use crate::game::Player;
use crate::nouns::{Id, Seat, Set};
use crate::{Error, Fault, Result};

/// Games in a row that may end before a learner has had a decision.
const MAX_DEALS: u32 = 1000;

/// A thread's house rules, and the bot for each of the setup's players that is one.
pub(super) struct Dealer<H> {
    pub house: H,
    pub bots: Vec<Option<Bot>>,
    pub shared: Arc<Shared>,
}

/// What all lanes have in common.
pub(super) struct Shared {
    pub spaces: Spaces,
    pub config: Config,
    pub players: Vec<Player>,
    pub learners: usize,
    pub max_steps: Option<u64>,
}

impl Shared {
    /// The move for `action`, and whether it was illegal and gave way to the first legal one.
    pub fn read_action(&self, position: &Position, action: i64) -> Result<(Move, bool)> {
        let (spaces, ruleset) = (&self.spaces, &self.spaces.ruleset);
        match spaces.legal_move_of(position, action)? {
            (_, true) if self.config.strict => {
                Err(position.refuse(ruleset, &spaces.action_names[action as usize]).noting(format!("action {action}")))
            }
            read => Ok(read),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    #[default]
    Unseeded,
    Playing,
    Over,
}

/// With the decisions from `first` on, this is all that it takes to make the lane again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Episode {
    pub phase: Phase,
    pub seed: u64,
    pub number: u64,
    #[serde(skip)]
    pub first: usize,
    #[serde(default)]
    pub steps: u64,
    /// A bit for each seat that has had its result.
    settled: u8,
    /// The seat of the setup's first player; the others keep their order round it.
    seat: usize,
    shares: [f32; Seat::LIMIT],
}

/// What is still to do in the step under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    None,
    Step,
    /// A new game, after so many that gave the learners nothing to decide.
    Deal(u32),
}

pub(super) struct Lane<H: HouseRules> {
    pub run: Run<H::Storage>,
    pub episode: Episode,
    pub decisions: Vec<Move>,
    pub work: Work,
    /// The last call that touched the lane, and the episode and the number of decisions before it, in case it fails.
    pub before: (u64, Episode, usize),
    /// The last observation and mask of a game that ended, when the next was dealt in the same step.
    pub last: (Vec<f32>, Vec<i8>),
}

impl<H: HouseRules> Lane<H> {
    pub fn new(ruleset: &Ruleset) -> Self {
        let (run, episode) = (Run::blank(ruleset), Episode::default());
        Self {
            run,
            episode,
            decisions: Vec::with_capacity(128),
            work: Work::None,
            before: (0, episode, 0),
            last: Default::default(),
        }
    }

    /// Asks the processor for a lane that is about to be stepped. Thousands do not fit in its cache:
    /// without this, a lane's step took 30% to 45% longer among 10,240 than among 1024; with it, about 10%.
    #[allow(unsafe_code)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let lines =
                (0..size_of::<Self>().min(1024)).step_by(64).map(|at| (&raw const *self).cast::<i8>().wrapping_add(at));
            for line in lines.chain([self.decisions.as_ptr_range().end.cast()]) {
                // SAFETY: a prefetch is a hint that touches no memory, and every x86-64 has SSE.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(line) };
            }
        }
    }

    /// Forgets earlier games, and notes where the lane stands.
    pub fn begin(&mut self, call: u64) {
        if self.episode.first > 0 {
            self.decisions.drain(..std::mem::take(&mut self.episode.first));
        }
        self.before = (call, self.episode, self.decisions.len());
    }

    /// Starts game `number` of `seed`.
    pub fn deal(&mut self, dealer: &Dealer<H>, seed: u64, number: u64) -> Result<()> {
        let Dealer { house, shared, .. } = dealer;
        let seat =
            shared.config.seat.unwrap_or_else(|| Streams::new(seed, number).for_seat().below(shared.players.len()));
        self.episode =
            Episode { phase: Phase::Playing, seed, number, seat, first: self.decisions.len(), ..Episode::default() };
        self.run.restart(house, seed, number)
    }

    pub fn deal_next(&mut self, dealer: &Dealer<H>, earlier: u32) -> Result<()> {
        self.work = Work::Deal(earlier);
        self.deal(dealer, self.episode.seed, self.episode.number.wrapping_add(1))
    }

    /// Which of the setup's players sits in `seat`.
    pub fn player_in(&self, seat: Seat) -> usize {
        if seat.index() == self.episode.seat { 0 } else { seat.index() + usize::from(seat.index() < self.episode.seat) }
    }

    /// The seat of the only learner, if there is but one and their game ends with their bankruptcy.
    pub fn solo(&self, shared: &Shared) -> Option<Seat> {
        (shared.learners == 1 && !(H::ANY && shared.spaces.ruleset.judges())).then(|| Seat::at(self.episode.seat))
    }

    pub fn decide(&mut self, house: &H, play: Move) -> Result<()> {
        self.decisions.push(play);
        self.run.decide(house, play, &mut NoEvents)
    }

    /// False once an only learner is bankrupt.
    pub fn is_on(&self, shared: &Shared) -> bool {
        self.solo(shared).is_none_or(|seat| self.run.position().is_in(seat))
    }

    fn is_out_of_steps(&self, shared: &Shared) -> bool {
        shared.max_steps.is_some_and(|most| self.episode.steps >= most)
    }

    /// Names the game in which a script failed.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        let Episode { seed, number, .. } = self.episode;
        if error.fault() == Fault::Script { error.noting(format!("seed {seed}, game {number}")) } else { error }
    }

    /// Lets chance play. An only learner's game ends with their bankruptcy, so it stops there.
    #[inline]
    fn roll_on(&mut self, dealer: &Dealer<H>) -> Result<Option<Seat>> {
        let watched = self.solo(&dealer.shared).map_or(u64::MAX, |seat| Set::only(seat).bits());
        self.run.roll_on(&dealer.house, &mut NoEvents, |position| position.still_in().bits() & watched == 0)
    }

    /// Plays the episode again from its seed and its decisions.
    pub fn rebuild(&mut self, dealer @ Dealer { house, shared, .. }: &Dealer<H>) -> Result<()> {
        self.work = Work::None;
        if self.episode.seat >= shared.players.len() {
            return Err(Error::usage("the learner's seat is not at the table"));
        } else if self.episode.phase == Phase::Unseeded {
            return Ok(());
        }
        self.run.restart(house, self.episode.seed, self.episode.number)?;
        for index in self.episode.first..self.decisions.len() {
            let play = self.decisions[index];
            if self.roll_on(dealer)?.is_none() || !self.run.position().is_legal(house.ruleset(), play) {
                return Err(self.run.position().refuse(house.ruleset(), &house.ruleset().spell(play)));
            }
            self.run.decide(house, play, &mut NoEvents)?;
        }
        self.roll_on(dealer).map(drop)
    }

    /// Does the lane's work and writes its row, unless a policy must first decide.
    #[inline]
    pub fn advance(&mut self, dealer: &Dealer<H>, signal: &mut Signal, row: &mut Frame) -> Result<()> {
        let Dealer { house, bots, shared } = dealer;
        while self.work != Work::None {
            let decider = self.roll_on(dealer)?;
            if let Some(player) = decider.map(|seat| self.player_in(seat)) {
                if let Some(bot) = &bots[player] {
                    self.decide(house, bot.decide(house, &self.run.state, self.run.bot_seed())?)?;
                    continue;
                } else if matches!(shared.players[player], Player::Policy) {
                    return Ok(());
                }
            }
            match (std::mem::replace(&mut self.work, Work::None), decider) {
                (Work::Deal(MAX_DEALS..), None) => {
                    let why = format!("{MAX_DEALS} games in a row ended before a learner had anything to decide");
                    return Err(Error::new(Fault::Usage, why));
                }
                (Work::Deal(earlier), None) => self.deal_next(dealer, earlier + 1)?,
                (Work::Deal(_), Some(_)) if shared.config.dense => {
                    self.episode.shares = reward::shares(house, &self.run.state)?
                }
                (Work::Deal(_), Some(_)) => {}
                (_, Some(_)) if !self.is_out_of_steps(shared) => self.score(dealer, signal)?,
                _ => self.end(dealer, signal)?,
            }
        }
        signal.seat = self.show(shared, row);
        Ok(())
    }

    #[inline]
    fn score(&mut self, Dealer { house, shared, .. }: &Dealer<H>, signal: &mut Signal) -> Result<()> {
        let (position, players) = (&self.run.state.position, shared.players.len());
        let playing = match position.ending() {
            Some(_) => 0,
            None if H::ANY && house.ruleset().judges() => u8::MAX,
            None => position.still_in().bits() as u8,
        };
        let done = !playing & Set::<Seat>::first(players).bits() as u8;
        for seat in crate::nouns::ones((done & !self.episode.settled).into()).map(Seat::at) {
            signal.finished.insert(seat);
            signal.rewards[seat.index()] = reward::result(position, players, seat) as f32;
        }
        self.episode.settled = done;
        if shared.config.dense {
            let before = std::mem::replace(&mut self.episode.shares, reward::shares(house, &self.run.state)?);
            signal.rewards = std::array::from_fn(|seat| self.episode.shares[seat] - before[seat]);
        }
        signal.reward = signal.rewards[self.episode.seat % Seat::LIMIT];
        Ok(())
    }

    fn end(&mut self, dealer @ Dealer { shared, .. }: &Dealer<H>, signal: &mut Signal) -> Result<()> {
        self.score(dealer, signal)?;
        self.episode.phase = Phase::Over;
        let (ending, is_on) = (self.run.position().ending(), self.is_on(shared));
        signal.terminated = !is_on || ending.is_some_and(|ending| ending != Ending::Cap);
        signal.truncated = !signal.terminated || self.is_out_of_steps(shared);
        if shared.config.autoreset == Autoreset::SameStep {
            let (mut observations, mut masks) = std::mem::take(&mut self.last);
            observations.resize(shared.spaces.observation_names.len(), 0.0);
            masks.resize(shared.spaces.action_names.len(), 0);
            self.show(shared, &mut Frame { observations: &mut observations, masks: &mut masks });
            self.last = (observations, masks);
            self.deal_next(dealer, 0)?;
        }
        Ok(())
    }

    /// Whose observation and mask the lane shows.
    fn shown(&self) -> Seat {
        let decider = self.run.position().step().decider().filter(|_| self.episode.phase == Phase::Playing);
        decider.unwrap_or(Seat::at(self.episode.seat))
    }

    /// Writes the row, and returns whose it is.
    #[inline]
    pub fn show(&self, shared: &Shared, row: &mut Frame) -> Seat {
        if shared.learners > 0 {
            shared.spaces.observer.write(&shared.spaces.ruleset, self.run.state.view(), self.shown(), row.observations);
            self.mask(shared, row.masks);
        }
        self.shown()
    }

    /// What `random` would do, as an action.
    pub fn sample(&self, shared: &Shared) -> i64 {
        let position = self.run.position();
        let is_asked = position.step().decider() == Some(self.shown());
        if is_asked { shared.spaces.action_of(pick(position.listed(), self.run.bot_seed())) as i64 } else { 0 }
    }

    /// A finished game shows action 0 as legal, so that whoever samples by the mask has something to pick.
    #[inline]
    pub fn mask(&self, shared: &Shared, mask: &mut [i8]) {
        shared.spaces.mask(self.run.position(), self.shown(), mask);
        mask[0] |= i8::from(self.run.position().step().decider() != Some(self.shown()));
    }
}
