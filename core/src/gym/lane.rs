//! One lane: one episode after another, each played up to the next decision of a learner.

use std::sync::Arc;

use super::episode::{Episode, Origin, Phase};
use super::tables::{Dealer, Dealers, Shared};
use super::{Autoreset, Frame, Signal, Start, reward};
use crate::bots::pick;
use crate::chance::{Run, Streams};
use crate::engine::{Ending, HouseRules, Move, NoEvents, Ruleset, State, Storage};
use crate::game::Game;
use crate::lua::FromLuaRules;
use crate::nouns::{Id, Seat, Set, ones};
use crate::prefetch::{prefetch, prefetch_some};
use crate::{Error, Fault, Result};

/// Games in a row that may end before a learner has had a decision.
const MAX_DEALS: u32 = 1000;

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
    /// The last call that touched the lane, and the episode and the number of decisions before it,
    /// in case it fails.
    pub before: (u64, Episode, usize),
    /// The last observation and mask of a game that ended, when the next was dealt in the same
    /// step.
    pub last: (Vec<f32>, Vec<i8>),
    /// The last game that ended, and the one before it in case that call fails.
    pub finished: Box<[(Episode, Vec<Move>); 2]>,
}

impl<H: FromLuaRules> Lane<H> {
    pub fn new(ruleset: &Ruleset) -> Self {
        let (episode, before, last, finished) = Default::default();
        let run = Run::blank(ruleset);
        let decisions = Vec::with_capacity(128);
        Self {
            run,
            episode,
            decisions,
            work: Work::None,
            before,
            last,
            finished,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_some(std::slice::from_ref(self), 1024);
        prefetch(&self.decisions[self.decisions.len().saturating_sub(1)..]);
    }

    /// Forgets earlier games, and notes where the lane stands.
    pub fn begin(&mut self, call: u64) {
        if self.episode.first > 0 {
            self.decisions
                .drain(..std::mem::take(&mut self.episode.first));
        }
        self.before = (call, self.episode.clone(), self.decisions.len());
    }

    /// Starts game `number` of `seed`, or what `start` has in its place. Its table must be known if
    /// it has a game.
    pub fn deal(
        &mut self,
        dealers: &Dealers<H>,
        (seed, number): (u64, u64),
        start: &Start,
    ) -> Result<()> {
        let tables = dealers.tables.all.len();
        let streams = || Streams::new(seed, number);
        let table = start
            .setup
            .or((tables == 1).then_some(0))
            .unwrap_or_else(|| streams().for_setup().below(tables));
        if tables > 1 {
            dealers.prefetch(table);
        }
        let dealer = dealers.at(table)?;
        let to_move = || Some(start.game.as_ref()?.position().step().seat()?.index());
        let drawn = || streams().for_seat().below(dealer.house.ruleset().players);
        self.episode = Episode {
            phase: Phase::Playing,
            seed,
            number,
            table,
            seat: dealer
                .shared
                .config
                .seat
                .or_else(to_move)
                .unwrap_or_else(drawn),
            first: self.decisions.len(),
            finished_at: self.episode.finished_at,
            origin: start.game.clone().map(Origin),
            ..Episode::default()
        };
        self.work = Work::Deal(0);
        self.lay_table(&dealer.house)?;
        if start.game.is_some() && !self.is_on(&dealer.shared) {
            return Err(Error::usage(format!(
                "the learner's seat, {}, is bankrupt in that game",
                self.episode.seat
            )));
        }
        Ok(())
    }

    pub fn deal_next(&mut self, dealers: &Dealers<H>, start: &Start) -> Result<()> {
        self.deal(
            dealers,
            (self.episode.seed, self.episode.number.wrapping_add(1)),
            start,
        )
    }

    /// Puts the game where the episode begins.
    pub fn lay_table(&mut self, house: &H) -> Result<()> {
        let Some(Origin(game)) = &self.episode.origin else {
            return self
                .run
                .restart(house, self.episode.seed, self.episode.number);
        };
        let Run {
            state: State { position, storage },
            ..
        } = game.run();
        if !H::ANY
            && house
                .ruleset()
                .seats()
                .any(|seat| position.extra_turns(seat) > 0)
        {
            return Err(Error::usage(
                "an extra turn is owed in that game, which the plain rules lack; play it first",
            ));
        }
        let waiting = || {
            Error::usage(
                "the effects of `lua` are still being settled in that game; make a move first",
            )
        };
        let storage = H::Storage::of_game(storage).ok_or_else(waiting)?;
        self.run = game.run().map(|_| storage);
        Ok(())
    }

    pub fn decide(&mut self, house: &H, play: Move) -> Result<()> {
        self.decisions.push(play);
        self.run.decide(house, play, &mut NoEvents)
    }

    /// False once an only learner is bankrupt.
    pub fn is_on(&self, shared: &Shared) -> bool {
        shared
            .solo(self.episode.seat)
            .is_none_or(|seat| self.run.position().is_in(seat))
    }

    fn is_out_of_steps(&self, shared: &Shared) -> bool {
        shared
            .max_steps
            .is_some_and(|most| self.episode.steps >= most)
    }

    /// Names the game in which a script failed.
    #[cold]
    pub fn locate(&self, error: Error) -> Error {
        let Episode { seed, number, .. } = self.episode;
        if error.fault() == Fault::Script {
            error.noting(format!("seed {seed}, game {number}"))
        } else {
            error
        }
    }

    /// Lets chance play. An only learner's game ends with their bankruptcy, so it stops there.
    #[inline]
    pub fn roll_on(&mut self, dealer: &Dealer<H>) -> Result<Option<Seat>> {
        let watched = dealer
            .shared
            .solo(self.episode.seat)
            .map_or(u64::MAX, |seat| Set::only(seat).bits());
        self.run.roll_on(&dealer.house, &mut NoEvents, |position| {
            position.still_in().bits() & watched == 0
        })
    }

    /// Does the lane's work and writes its row, unless a policy must first decide.
    #[inline(always)]
    pub fn advance(
        &mut self,
        dealers: &Dealers<H>,
        signal: &mut Signal,
        row: &mut Frame,
    ) -> Result<()> {
        while self.work != Work::None {
            let dealer @ Dealer {
                house,
                bots,
                shared,
            } = dealers.at(self.episode.table)?;
            let decider = self.roll_on(dealer)?;
            if let Some(player) = decider.map(|seat| self.episode.player_in(seat)) {
                if let Some(bot) = &bots[player] {
                    self.decide(
                        house,
                        bot.decide(house, &self.run.state, self.run.bot_seed())?,
                    )?;
                    continue;
                } else if shared.policies[player].is_some() {
                    return Ok(());
                }
            }
            match (std::mem::replace(&mut self.work, Work::None), decider) {
                (Work::Deal(earlier), None) => self.deal_again(dealers, earlier)?,
                (Work::Deal(_), Some(_)) => self.open(dealer, signal)?,
                (_, Some(_)) if !self.is_out_of_steps(shared) => self.score(dealer, signal)?,
                _ => self.end(dealers, signal)?,
            }
        }
        signal.seat = self.show(dealers.at(self.episode.table)?, row)?;
        Ok(())
    }

    /// In place of a game that gave the learners nothing to decide. It has the same setup, so all
    /// stay equally likely, and if it began from a position, the same position with other dice.
    #[cold]
    fn deal_again(&mut self, dealers: &Dealers<H>, earlier: u32) -> Result<()> {
        if earlier == MAX_DEALS {
            return Err(Error::usage(format!(
                "{MAX_DEALS} games in a row ended before a learner had anything to decide"
            )));
        }
        let Episode {
            seed,
            number,
            table,
            origin,
            ..
        } = &self.episode;
        let mut game = origin.as_ref().map(|Origin(game)| Game::clone(game));
        game.as_mut()
            .map(|game| game.reseed(seed.wrapping_add(*number), None))
            .transpose()?;
        self.deal_next(
            dealers,
            &Start {
                setup: Some(*table),
                game: game.map(Arc::new),
            },
        )?;
        self.work = Work::Deal(earlier + 1);
        Ok(())
    }

    /// At an episode's first decision. Whoever was out before it began has had their result.
    fn open(
        &mut self,
        Dealer { house, shared, .. }: &Dealer<H>,
        signal: &mut Signal,
    ) -> Result<()> {
        if self.episode.origin.is_some() {
            self.episode.settled = self.done(house);
            signal.finished = ones(self.episode.settled.into()).map(Seat::at).collect();
        }
        if shared.config.dense {
            self.episode.shares = reward::shares(house, &self.run.state)?;
        }
        Ok(())
    }

    /// A bit for each seat whose game has ended.
    #[inline]
    fn done(&self, house: &H) -> u8 {
        let playing = match self.run.position().ending() {
            Some(_) => 0,
            None if H::ANY && house.ruleset().judges() => u8::MAX,
            None => self.run.position().still_in().bits() as u8,
        };
        !playing & Set::<Seat>::first(house.ruleset().players).bits() as u8
    }

    #[inline]
    fn score(
        &mut self,
        Dealer { house, shared, .. }: &Dealer<H>,
        signal: &mut Signal,
    ) -> Result<()> {
        let position = &self.run.state.position;
        let players = house.ruleset().players;
        let done = self.done(house);
        for seat in ones((done & !self.episode.settled).into()).map(Seat::at) {
            signal.finished.insert(seat);
            signal.rewards[seat.index()] = reward::result(position, players, seat) as f32;
        }
        self.episode.settled = done;
        if shared.config.dense {
            let before = std::mem::replace(
                &mut self.episode.shares,
                reward::shares(house, &self.run.state)?,
            );
            signal.rewards = std::array::from_fn(|seat| self.episode.shares[seat] - before[seat]);
        }
        signal.reward = signal.rewards[self.episode.seat % Seat::LIMIT];
        Ok(())
    }

    #[inline(never)]
    fn end(&mut self, dealers: &Dealers<H>, signal: &mut Signal) -> Result<()> {
        let dealer @ Dealer { shared, .. } = dealers.at(self.episode.table)?;
        self.score(dealer, signal)?;
        self.episode.phase = Phase::Over;
        let ending = self.run.position().ending();
        let is_on = self.is_on(shared);
        signal.terminated = !is_on || ending.is_some_and(|ending| ending != Ending::Cap);
        signal.truncated = !signal.terminated || self.is_out_of_steps(shared);
        let place = *self
            .episode
            .finished_at
            .insert(self.episode.finished_at.map_or(0, |last| 1 - last));
        let (episode, decisions) = &mut self.finished[usize::from(place)];
        episode.clone_from(&self.episode);
        self.decisions[self.episode.first..].clone_into(decisions);
        if shared.config.autoreset == Autoreset::SameStep {
            let (mut observations, mut masks) = std::mem::take(&mut self.last);
            observations.resize(shared.spaces.observation_names.len(), 0.0);
            masks.resize(shared.spaces.action_names.len(), 0);
            self.show(
                dealer,
                &mut Frame {
                    observations: &mut observations,
                    masks: &mut masks,
                },
            )?;
            self.last = (observations, masks);
            self.deal_next(dealers, &Start::default())?;
        }
        Ok(())
    }

    /// Whose observation and mask the lane shows.
    fn shown(&self) -> Seat {
        let decider = self
            .run
            .position()
            .step()
            .decider()
            .filter(|_| self.episode.phase == Phase::Playing);
        decider.unwrap_or(Seat::at(self.episode.seat))
    }

    /// Writes the row, and returns whose it is.
    #[inline]
    pub fn show(&self, Dealer { house, shared, .. }: &Dealer<H>, row: &mut Frame) -> Result<Seat> {
        if shared.learners > 0 {
            shared
                .spaces
                .write((house, &self.run.state), self.shown(), row.observations)?;
            self.mask(shared, row.masks);
        }
        Ok(self.shown())
    }

    /// Whether the mask is of a real decision.
    pub fn is_asked(&self) -> bool {
        self.run.position().step().decider() == Some(self.shown())
    }

    /// What `random` would do, as an action.
    pub fn sample(&self, shared: &Shared) -> i64 {
        let drawn = || {
            shared
                .spaces
                .action_of(pick(self.run.position().listed(), self.run.bot_seed()))
                as i64
        };
        if self.is_asked() { drawn() } else { 0 }
    }

    /// A finished game shows action 0 as legal, so that whoever samples by the mask has something
    /// to pick.
    #[inline]
    pub fn mask(&self, shared: &Shared, mask: &mut [i8]) {
        shared.spaces.mask(self.run.position(), self.shown(), mask);
        mask[0] |= i8::from(!self.is_asked());
    }
}
