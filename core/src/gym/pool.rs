//! The lanes themselves: starting them, asking policies for them, and putting them back if a call fails.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::crew::{Failure, share_out};
use super::lane::{Episode, Lane, Phase, Row, Shared, Signal, Work, Worker};
use super::{Autoreset, Config, Frame, Lanes, Policies, Spaces};
use crate::chance::{Run, Streams};
use crate::engine::State;
use crate::game::{Game, House, Player, Setup};
use crate::interrupt::{self, Watcher};
use crate::lab::{Batch, Outcome, Tally, check_threads};
use crate::nouns::{Id, Seat};
use crate::{Error, Fault, Result};

const MAX_LANES: usize = 1 << 20;
/// The lanes that a thread takes at a time: few enough that none is left waiting for another.
const MAX_SHARE: usize = 128;

pub(super) struct Pool<H: House> {
    setup: Setup,
    shared: Shared,
    workers: Vec<Worker<H>>,
    lanes: Vec<Lane<H::Memory>>,
    signals: Vec<Signal>,
}

/// How one lane begins its part of a call.
trait Start<H: House>: Fn(usize, &mut Lane<H::Memory>, &Shared, &H, &mut Signal) -> Result<()> + Sync {}

impl<H: House, F: Fn(usize, &mut Lane<H::Memory>, &Shared, &H, &mut Signal) -> Result<()> + Sync> Start<H> for F {}

/// Some lanes, from the one of this number, with their parts of the output.
type Share<'a, M> = (usize, &'a mut [Lane<M>], &'a mut [Signal], Frame<'a>);

impl<H: House> Pool<H> {
    pub fn new(setup: &Setup, config: Config) -> Result<Self> {
        let (rulebook, players) = (&setup.rulebook, setup.players.clone());
        if !(1..=MAX_LANES).contains(&config.lanes) {
            return Err(Error::usage(format!("there can be 1 to {MAX_LANES} lanes, not {}", config.lanes)));
        } else if let Some(seat) = config.seat.filter(|&seat| seat >= players.len()) {
            return Err(Error::usage(format!("the seats are 0 to {}, not {seat}", players.len() - 1)));
        }
        let learners = players.iter().filter(|player| matches!(player, Player::Human)).count();
        if learners > usize::from(matches!(players[0], Player::Human)) && learners < players.len() {
            return Err(Error::usage("an opponent is a bot or a policy, and `human` is neither"));
        }
        let worker = |_| {
            let bots = players.iter().map(|player| player.bot(rulebook)).collect::<Result<_>>()?;
            Ok(Worker { house: H::open(rulebook)?, bots })
        };
        let workers = (0..check_threads(config.threads)?.min(config.lanes)).map(worker).collect::<Result<_>>()?;
        let (spaces, idle) =
            (Spaces::new(&rulebook.ruleset), Run::resume(State::blank(&rulebook.ruleset), Streams::new(0, 0)));
        Ok(Self {
            setup: setup.clone(),
            workers,
            lanes: (0..config.lanes).map(|_| Lane::new(idle.clone())).collect(),
            signals: vec![Signal::default(); config.lanes],
            shared: Shared { spaces, config, players, learners },
        })
    }

    fn dealt(&self, lane: usize) -> Result<&Lane<H::Memory>> {
        let lane = self.lanes.get(lane).ok_or_else(|| Error::usage(format!("there is no lane {lane}")))?;
        if lane.episode.phase == Phase::Unseeded { Err(needs_reset()) } else { Ok(lane) }
    }

    /// Starts every lane and plays until each waits for a learner. On failure all are put back.
    fn drive<S: Start<H>>(&mut self, start: S, mut frame: Frame, policies: Policies) -> Result<()> {
        let mut done = self.pass(Some(&start), &mut frame);
        while done.is_ok() && self.shared.players.iter().any(|player| matches!(player, Player::Policy)) {
            match self.consult(policies) {
                Ok(false) => break,
                asked => done = asked.and_then(|_| self.pass(None::<&S>, &mut frame)),
            }
        }
        if done.is_err() {
            for lane in &mut self.lanes {
                lane.episode = lane.before.0;
                lane.decisions.truncate(lane.before.1);
                interrupt::watching(Watcher::Ask(|| false), || lane.rebuild(&self.shared, &self.workers[0].house))?;
            }
        }
        done
    }

    /// Advances the lanes: all of them after `start`, else those with work.
    fn pass(&mut self, start: Option<&impl Start<H>>, frame: &mut Frame) -> Result<()> {
        let shared = &self.shared;
        let (size, actions) = (shared.spaces.observation_names.len(), shared.spaces.action_names.len());
        let work = |worker: &Worker<H>, (first, lanes, signals, frame): Share<H::Memory>, failure: &mut Failure| {
            if first > 0 && failure.is_none() {
                *failure = interrupt::poll().err().map(|error| (first, error));
            }
            for (offset, signal) in signals.iter_mut().enumerate().take(lanes.len()) {
                lanes.get(offset + 1).inspect(|next| next.prefetch());
                let lane = &mut lanes[offset];
                if start.is_some() {
                    lane.begin();
                    *signal = Signal::default();
                }
                if failure.is_some() || start.is_none() && lane.work == Work::None {
                    continue;
                }
                let observation = &mut frame.observations[offset * size..][..size];
                let row = &mut Row { observation, mask: &mut frame.masks[offset * actions..][..actions] };
                let started = start.map_or(Ok(()), |start| start(first + offset, lane, shared, &worker.house, signal));
                if let Err(error) = started.and_then(|()| lane.advance(shared, worker, signal, row)) {
                    *failure = Some((first + offset, lane.locate(error)));
                }
            }
        };
        if let ([worker], ..=MAX_SHARE) = (&self.workers[..], self.lanes.len()) {
            let (mut failure, frame) = (None, Frame { observations: frame.observations, masks: frame.masks });
            work(worker, (0, &mut self.lanes, &mut self.signals, frame), &mut failure);
            return failure.map_or(Ok(()), |(_, error)| Err(error));
        }
        let share = (self.lanes.len() / (4 * self.workers.len())).clamp(1, MAX_SHARE);
        let frames = frame.observations.chunks_mut(share * size).zip(frame.masks.chunks_mut(share * actions));
        let shares = self.lanes.chunks_mut(share).zip(self.signals.chunks_mut(share)).zip(frames).enumerate();
        let shares = shares.map(|(number, ((lanes, signals), (observations, masks)))| {
            (number * share, lanes, signals, Frame { observations, masks })
        });
        share_out(&mut self.workers, shares, work)
    }

    /// Asks each policy once about all the lanes that wait for it; false if none does.
    fn consult(&mut self, policies: Policies) -> Result<bool> {
        let (spaces, mut asked) = (&self.shared.spaces, false);
        let (size, count) = (spaces.observation_names.len(), spaces.action_names.len());
        for player in
            (0..self.shared.players.len()).filter(|&player| matches!(self.shared.players[player], Player::Policy))
        {
            let waits = |lane: &Lane<H::Memory>| {
                let decider = lane.run.position().step().decider().filter(|_| lane.work != Work::None);
                decider.filter(|&seat| lane.player_in(seat) == player && lane.is_on(&self.shared))
            };
            let mut waiting: Vec<_> = self.lanes.iter_mut().filter_map(|lane| Some((waits(lane)?, lane))).collect();
            if waiting.is_empty() {
                continue;
            }
            let (mut observations, mut masks) = (vec![0.0; waiting.len() * size], vec![0; waiting.len() * count]);
            for ((seat, lane), (row, mask)) in
                waiting.iter().zip(observations.chunks_mut(size).zip(masks.chunks_mut(count)))
            {
                spaces.observer.write(&spaces.ruleset, lane.run.state.view(), *seat, row);
                spaces.actions.mask(lane.run.position(), *seat, mask);
            }
            let actions = policies(player, waiting.len(), observations, masks)?;
            check_count(actions.len(), waiting.len(), "the policy must return")?;
            for ((_, lane), action) in waiting.iter_mut().zip(actions) {
                let (play, _) = self.shared.read_action(lane.run.position(), action)?;
                lane.decide(&self.workers[0].house, play).map_err(|error| lane.locate(error))?;
            }
            asked = true;
        }
        Ok(asked)
    }

    pub fn evaluate(&mut self, batch: &Batch, policies: Policies) -> Result<Tally> {
        let (numbers, mut tally) = (batch.numbers()?, Tally::default());
        let spaces = &self.shared.spaces;
        let mut observations = vec![0.0; self.lanes.len() * spaces.observation_names.len()];
        let mut masks = vec![0; self.lanes.len() * spaces.action_names.len()];
        for first in numbers.clone().step_by(self.lanes.len()) {
            self.lanes.truncate((numbers.end - first) as usize);
            let deal = |index, lane: &mut Lane<_>, shared: &Shared, house: &H, _: &mut Signal| {
                lane.work = Work::Step;
                lane.deal(shared, house, batch.seed, first + index as u64)
            };
            self.drive(deal, Frame { observations: &mut observations, masks: &mut masks }, policies)?;
            self.lanes.iter().for_each(|lane| tally.add(&Outcome::of(lane.episode.number, &lane.run)));
        }
        Ok(tally)
    }
}

fn check_count(given: usize, wanted: usize, who: &str) -> Result<()> {
    if given == wanted { Ok(()) } else { Err(Error::usage(format!("{who} {wanted}, one for each lane, not {given}"))) }
}

impl<H: House> Lanes for Pool<H> {
    fn spaces(&self) -> &Spaces {
        &self.shared.spaces
    }

    fn reset(&mut self, seeds: &[Option<u64>], chosen: &[bool], frame: Frame, policies: Policies) -> Result<()> {
        check_count(seeds.len(), self.lanes.len(), "the seeds must be")?;
        check_count(chosen.len(), self.lanes.len(), "the flags of the reset mask must be")?;
        let start = |index: usize, lane: &mut Lane<_>, shared: &Shared, house: &H, _: &mut Signal| match seeds[index]
            .filter(|_| chosen[index])
        {
            Some(seed) => {
                lane.work = Work::Deal(0);
                lane.deal(shared, house, seed, 0)
            }
            None if lane.episode.phase == Phase::Unseeded => Err(Error::usage("the first reset must be of every lane")),
            None if chosen[index] => lane.deal_next(shared, house, 0),
            None => Ok(()),
        };
        self.drive(start, frame, policies)
    }

    fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()> {
        check_count(actions.len(), self.lanes.len(), "the actions must be")?;
        let start = |index: usize, lane: &mut Lane<_>, shared: &Shared, house: &H, signal: &mut Signal| match lane
            .episode
            .phase
        {
            Phase::Playing => {
                let (play, illegal) = shared.read_action(lane.run.position(), actions[index])?;
                (signal.illegal, lane.work) = (illegal, Work::Step);
                lane.decide(house, play)
            }
            Phase::Over if shared.config.autoreset == Autoreset::NextStep => {
                shared.spaces.actions.named(actions[index])?;
                lane.deal_next(shared, house, 0)
            }
            Phase::Over => Err(Error::new(Fault::NeedsReset, "the game is over; call reset() before step()")),
            Phase::Unseeded => Err(needs_reset()),
        };
        self.drive(start, frame, policies)
    }

    fn signals(&self) -> &[Signal] {
        &self.signals
    }

    fn last_observation(&self, lane: usize) -> &[f32] {
        self.lanes.get(lane).map_or(&[], |lane| &lane.last)
    }

    fn show(&self, frame: Frame) -> Result<()> {
        let spaces = &self.shared.spaces;
        let observations = frame.observations.chunks_mut(spaces.observation_names.len());
        for (index, (observation, mask)) in
            observations.zip(frame.masks.chunks_mut(spaces.action_names.len())).enumerate()
        {
            self.dealt(index)?.show(&self.shared, &mut Row { observation, mask });
        }
        Ok(())
    }

    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        self.shared.spaces.view(self.dealt(lane)?.run.state.view(), seat)
    }

    fn game(&self, lane: usize) -> Result<Game> {
        let lane = self.dealt(lane)?;
        let players =
            (0..self.shared.players.len()).map(|seat| self.shared.players[lane.player_in(Seat::at(seat))].clone());
        let mut game = Game::new(self.setup.shuffled(players.collect()), lane.episode.seed, lane.episode.number)?;
        let mut decisions = lane.decisions[lane.episode.first..].iter().copied();
        while lane.solo(&self.shared).is_none_or(|seat| game.position().is_in(seat))
            && let Some(play) = game.chance().or_else(|| decisions.next())
        {
            game.play(play)?;
        }
        Ok(game)
    }

    fn store(&self) -> Json {
        let actions = |lane: &Lane<H::Memory>| -> Vec<usize> {
            lane.decisions[lane.episode.first..].iter().map(|&play| self.shared.spaces.actions.number(play)).collect()
        };
        self.lanes.iter().map(|lane| json!([lane.episode, actions(lane)])).collect()
    }

    fn restore(&mut self, stored: &Json) -> Result<()> {
        let stored = Vec::<(Episode, Vec<i64>)>::deserialize(stored)
            .map_err(|error| Error::usage(format!("not lanes: {error}")))?;
        check_count(stored.len(), self.lanes.len(), "the stored games must be")?;
        let mut lanes = Vec::new();
        for ((episode, actions), old) in stored.into_iter().zip(&self.lanes) {
            let decisions =
                actions.into_iter().map(|action| self.shared.spaces.actions.named(action)).collect::<Result<_>>()?;
            let mut lane = Lane { episode, decisions, ..Lane::new(old.run.clone()) };
            lane.rebuild(&self.shared, &self.workers[0].house)?;
            lanes.push(lane);
        }
        self.lanes = lanes;
        Ok(())
    }
}

fn needs_reset() -> Error {
    Error::new(Fault::NeedsReset, "there is no game yet; call reset() first")
}
