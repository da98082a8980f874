//! One game after another, each played up to the next decision of a learner.

use serde::{Deserialize, Serialize};

use super::{Autoreset, Config, Spaces, reward};
use crate::bots::Bot;
use crate::chance::{Run, Streams};
use crate::engine::{Deaf, Ending, HouseRules, Memory, Move, Position};
use crate::game::Player;
use crate::nouns::{Id, Seat, Set};
use crate::{Error, Fault, Result};

/// Games in a row that may end before a learner has had a decision.
const MAX_DEALS: u32 = 1000;

/// What one step of one lane gave, beside its observation and mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Signal {
    /// Whose observation it is.
    pub seat: Seat,
    /// For the learner whose step it was, if there is only one.
    pub reward: f32,
    pub rewards: [f32; Seat::LIMIT],
    /// The learners whose game ended in this step.
    pub finished: Set<Seat>,
    pub terminated: bool,
    pub truncated: bool,
    pub illegal: bool,
}

/// A worker's house rules, and the bot for each of the setup's players that is one.
pub(super) struct Worker<H> {
    pub house: H,
    pub bots: Vec<Option<Bot>>,
}

/// What all lanes have in common.
pub(super) struct Shared {
    pub spaces: Spaces,
    pub config: Config,
    pub players: Vec<Player>,
    pub learners: usize,
}

impl Shared {
    /// The move for `action`, and whether it was illegal and gave way to the first legal one.
    #[inline]
    pub fn read_action(&self, position: &Position, action: i64) -> Result<(Move, bool)> {
        let Spaces { actions, ruleset, .. } = &self.spaces;
        match actions.decode(position, action)? {
            (_, true) if self.config.strict => {
                Err(position.refuse(ruleset, &ruleset.spell(actions.named(action)?)).noting(format!("action {action}")))
            }
            read => Ok(read),
        }
    }
}

/// One lane's part of the output.
pub(super) struct Row<'a> {
    pub observation: &'a mut [f32],
    pub mask: &'a mut [i8],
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

pub(super) struct Lane<M> {
    pub run: Run<M>,
    pub episode: Episode,
    pub decisions: Vec<Move>,
    pub work: Work,
    /// The episode and the number of decisions before the step under way, in case it fails.
    pub before: (Episode, usize),
    /// The last observation of a game that ended, when the next was dealt in the same step.
    pub last: Vec<f32>,
}

impl<M: Memory> Lane<M> {
    pub fn new(run: Run<M>) -> Self {
        Self {
            run,
            episode: Episode::default(),
            decisions: Vec::with_capacity(128),
            work: Work::None,
            before: Default::default(),
            last: Vec::new(),
        }
    }

    /// Asks the processor for a lane that is about to be stepped. Thousands do not fit in its cache:
    /// without this, a lane's step took 30% to 45% longer among 10,240 than among 1024; with it, about 10%.
    #[inline]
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
    #[inline]
    pub fn begin(&mut self) {
        if self.episode.first > 0 {
            self.decisions.drain(..std::mem::take(&mut self.episode.first));
        }
        self.before = (self.episode, self.decisions.len());
    }

    /// Starts game `number` of `seed`.
    pub fn deal<H: HouseRules<Memory = M>>(
        &mut self,
        shared: &Shared,
        house: &H,
        seed: u64,
        number: u64,
    ) -> Result<()> {
        let seat =
            shared.config.seat.unwrap_or_else(|| Streams::new(seed, number).for_seat().below(shared.players.len()));
        self.episode =
            Episode { phase: Phase::Playing, seed, number, seat, first: self.decisions.len(), ..Episode::default() };
        self.run = Run::new(house, seed, number, &mut Deaf)?;
        Ok(())
    }

    pub fn deal_next<H: HouseRules<Memory = M>>(&mut self, shared: &Shared, house: &H, earlier: u32) -> Result<()> {
        self.work = Work::Deal(earlier);
        self.deal(shared, house, self.episode.seed, self.episode.number.wrapping_add(1))
    }

    /// Which of the setup's players sits in `seat`.
    #[inline]
    pub fn player_in(&self, seat: Seat) -> usize {
        if seat.index() == self.episode.seat { 0 } else { seat.index() + usize::from(seat.index() < self.episode.seat) }
    }

    /// The seat of the only learner, if there is but one.
    #[inline]
    pub fn solo(&self, shared: &Shared) -> Option<Seat> {
        (shared.learners == 1).then(|| Seat::at(self.episode.seat))
    }

    #[inline]
    pub fn decide<H: HouseRules<Memory = M>>(&mut self, house: &H, play: Move) -> Result<()> {
        self.decisions.push(play);
        self.run.decide(house, play, &mut Deaf)
    }

    /// False once an only learner is bankrupt.
    pub fn is_on(&self, shared: &Shared) -> bool {
        self.solo(shared).is_none_or(|seat| self.run.position().is_in(seat))
    }

    /// Names the game in which a script failed.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        let Episode { seed, number, .. } = self.episode;
        if error.fault() == Fault::Script { error.noting(format!("seed {seed}, game {number}")) } else { error }
    }

    /// Lets chance play. An only learner's game ends with their bankruptcy, so it stops there.
    #[inline]
    fn roll_on<H: HouseRules<Memory = M>>(&mut self, shared: &Shared, house: &H) -> Result<Option<Seat>> {
        let watched = self.solo(shared).map_or(u64::MAX, |seat| Set::only(seat).bits());
        self.run.roll_on(house, &mut Deaf, |position: &Position| position.still_in().bits() & watched == 0)
    }

    /// Plays the episode again from its seed and its decisions.
    pub fn rebuild<H: HouseRules<Memory = M>>(&mut self, shared: &Shared, house: &H) -> Result<()> {
        self.work = Work::None;
        if self.episode.seat >= shared.players.len() {
            return Err(Error::usage("the learner's seat is not at the table"));
        } else if self.episode.phase == Phase::Unseeded {
            return Ok(());
        }
        self.run = Run::new(house, self.episode.seed, self.episode.number, &mut Deaf)?;
        for index in self.episode.first..self.decisions.len() {
            let play = self.decisions[index];
            if self.roll_on(shared, house)?.is_none() || !self.run.position().offers(play) {
                return Err(self.run.position().refuse(house.ruleset(), &house.ruleset().spell(play)));
            }
            self.run.decide(house, play, &mut Deaf)?;
        }
        self.roll_on(shared, house).map(drop)
    }

    /// Does the lane's work and writes its row, unless a policy must first decide.
    #[inline]
    pub fn advance<H: HouseRules<Memory = M>>(
        &mut self,
        shared: &Shared,
        worker: &Worker<H>,
        signal: &mut Signal,
        row: &mut Row,
    ) -> Result<()> {
        let house = &worker.house;
        while self.work != Work::None {
            let decider = self.roll_on(shared, house)?;
            if let Some(player) = decider.map(|seat| self.player_in(seat)) {
                if let Some(bot) = &worker.bots[player] {
                    self.decide(house, bot.decide(house, &self.run.state, self.run.luck())?)?;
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
                (Work::Deal(earlier), None) => self.deal_next(shared, house, earlier + 1)?,
                (Work::Deal(_), Some(_)) if shared.config.dense => {
                    self.episode.shares = reward::shares(house, &self.run.state)?
                }
                (Work::Deal(_), Some(_)) => {}
                (_, Some(_)) => self.score(shared, house, signal)?,
                (_, None) => self.end(shared, house, signal)?,
            }
        }
        signal.seat = self.show(shared, row);
        Ok(())
    }

    #[inline]
    fn score<H: HouseRules<Memory = M>>(&mut self, shared: &Shared, house: &H, signal: &mut Signal) -> Result<()> {
        let (position, players) = (&self.run.state.position, shared.players.len());
        let playing = if position.ending().is_some() { 0 } else { position.still_in().bits() as u8 };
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

    fn end<H: HouseRules<Memory = M>>(&mut self, shared: &Shared, house: &H, signal: &mut Signal) -> Result<()> {
        self.score(shared, house, signal)?;
        self.episode.phase = Phase::Over;
        signal.truncated = self.run.position().ending() == Some(Ending::Cap) && self.is_on(shared);
        signal.terminated = !signal.truncated;
        if shared.config.autoreset == Autoreset::SameStep {
            self.last.resize(shared.spaces.observation_names.len(), 0.0);
            shared.spaces.observer.write(
                house.ruleset(),
                self.run.state.view(),
                Seat::at(self.episode.seat),
                &mut self.last,
            );
            self.deal_next(shared, house, 0)?;
        }
        Ok(())
    }

    /// Writes the row, and returns whose it is. A finished game shows action 0 as legal,
    /// so that whoever samples by the mask has something to pick.
    #[inline]
    pub fn show(&self, shared: &Shared, row: &mut Row) -> Seat {
        let (spaces, playing) = (&shared.spaces, self.episode.phase == Phase::Playing);
        let decider = self.run.position().step().decider().filter(|_| playing);
        let seat = decider.unwrap_or(Seat::at(self.episode.seat));
        if shared.learners > 0 {
            spaces.observer.write(&spaces.ruleset, self.run.state.view(), seat, row.observation);
            spaces.actions.mask(self.run.position(), seat, row.mask);
            row.mask[0] |= i8::from(!playing);
        }
        seat
    }
}
