//! Many lanes stepped at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Spaces;
use super::lane::{Episode, Lane, Phase, Row, Shared, Signal, Work, Worker};
use crate::chance::{Run, Streams};
use crate::engine::{Plain, State};
use crate::game::{Game, House, Player, Setup};
use crate::interrupt::{self, Watcher};
use crate::lab::{Batch, Outcome, Tally, check_threads};
use crate::lua::Vm;
use crate::nouns::{Id, Seat};
use crate::{Error, Fault, Result};

const MAX_LANES: usize = 1 << 20;
/// Games that `evaluate` keeps going at once.
const EVALUATED_AT_ONCE: u64 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoreset {
    NextStep,
    SameStep,
    Disabled,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Config {
    pub lanes: usize,
    pub threads: usize,
    /// Where the setup's first player sits; drawn for each game if not given.
    pub seat: Option<usize>,
    /// Reward each change in the share of worth, rather than the result.
    pub dense: bool,
    /// Refuse an illegal action, rather than play the first legal one.
    pub strict: bool,
    pub autoreset: Autoreset,
}

/// Where a step's observations and masks go, a row for each lane.
pub struct Frame<'a> {
    pub observations: &'a mut [f32],
    pub masks: &'a mut [i8],
}

/// Given which of the setup's players, and so many rows of observations and masks, returns an action a row.
pub type Policies<'a> = &'a mut dyn FnMut(usize, usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>>;

/// The setup's `Human` players are the learners: the first, or all. A call that fails changes no lane.
pub trait Lanes: Send {
    fn spaces(&self) -> &Spaces;

    /// Deals a new game in each lane that is `chosen`: the first of its seed if it has one, else its next.
    fn reset(&mut self, seeds: &[Option<u64>], chosen: &[bool], frame: Frame, policies: Policies) -> Result<()>;

    fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()>;

    /// Of the last step or reset.
    fn signals(&self) -> &[Signal];

    /// With [`Autoreset::SameStep`], the last observation of the game that ended in `lane`.
    fn last_observation(&self, lane: usize) -> &[f32];

    /// Writes again the observations and masks of the last step or reset.
    fn show(&self, frame: Frame) -> Result<()>;

    /// What `seat` sees in `lane`, and its mask: all zero unless it is deciding.
    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)>;

    /// A copy of the game in `lane`.
    fn game(&self, lane: usize) -> Result<Game>;

    /// JSON from which [`Lanes::restore`] puts every lane back.
    fn store(&self) -> Json;

    fn restore(&mut self, stored: &Json) -> Result<()>;
}

pub fn open_lanes(setup: &Setup, config: Config) -> Result<Box<dyn Lanes>> {
    Ok(match setup.rulebook.scripts.is_empty() {
        true => Box::new(Pool::<Plain>::new(setup, config)?),
        false => Box::new(Pool::<Vm>::new(setup, config)?),
    })
}

/// Plays a batch in which some players are policies. Every game counts, even one with no decision in it.
pub fn evaluate(setup: &Setup, batch: &Batch, policies: Policies) -> Result<Tally> {
    if setup.players.iter().any(|player| matches!(player, Player::Human)) {
        return Err(Error::usage("a bot or a policy is needed here, and `human` is neither"));
    }
    let (lanes, threads) = (batch.games.clamp(1, EVALUATED_AT_ONCE) as usize, batch.threads.unwrap_or(1));
    let config = Config { lanes, threads, seat: Some(0), dense: false, strict: false, autoreset: Autoreset::Disabled };
    match setup.rulebook.scripts.is_empty() {
        true => Pool::<Plain>::new(setup, config)?.evaluate(batch, policies),
        false => Pool::<Vm>::new(setup, config)?.evaluate(batch, policies),
    }
}

struct Pool<H: House> {
    setup: Setup,
    shared: Shared,
    workers: Vec<Worker<H>>,
    lanes: Vec<Lane<H::Memory>>,
    signals: Vec<Signal>,
    last_observations: Vec<f32>,
}

/// How one lane begins its part of a call.
type Start<'a, H> = dyn Fn(usize, &mut Lane<<H as crate::engine::HouseRules>::Memory>, &Shared, &H, &mut Signal) -> Result<()>
    + Sync
    + 'a;

impl<H: House> Pool<H> {
    fn new(setup: &Setup, config: Config) -> Result<Self> {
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
            last_observations: vec![0.0; config.lanes * spaces.observation_names.len()],
            shared: Shared { spaces, config, players, learners },
        })
    }

    fn dealt(&self, lane: usize) -> Result<&Lane<H::Memory>> {
        let lane = self.lanes.get(lane).ok_or_else(|| Error::usage(format!("there is no lane {lane}")))?;
        if lane.episode.phase == Phase::Unseeded { Err(needs_reset()) } else { Ok(lane) }
    }

    /// Starts every lane and plays until each waits for a learner. On failure all are put back.
    fn drive(&mut self, start: &Start<H>, mut frame: Frame, policies: Policies) -> Result<()> {
        let begin: &Start<H> = &|index, lane, shared, house, signal| {
            *signal = Signal::default();
            start(index, lane, shared, house, signal)
        };
        let mut done = self.pass(Some(begin), &mut frame);
        while done.is_ok() && self.shared.players.iter().any(|player| matches!(player, Player::Policy)) {
            match self.consult(policies) {
                Ok(false) => break,
                asked => done = asked.and_then(|_| self.pass(None, &mut frame)),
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

    /// Advances the lanes, each worker its own share: all of them after `start`, else those with work.
    fn pass(&mut self, start: Option<&Start<H>>, frame: &mut Frame) -> Result<()> {
        let (shared, share) = (&self.shared, self.lanes.len().div_ceil(self.workers.len()));
        let (size, actions) = (shared.spaces.observation_names.len(), shared.spaces.action_names.len());
        let seen = frame.observations.chunks_mut(share * size).zip(self.last_observations.chunks_mut(share * size));
        let rows = seen.zip(frame.masks.chunks_mut(share * actions)).zip(self.signals.chunks_mut(share));
        let jobs = self.workers.iter_mut().zip(self.lanes.chunks_mut(share)).zip(rows).enumerate();
        let mut jobs = jobs.map(|(job, ((worker, lanes), (((observations, lasts), masks), signals)))| {
            move || {
                let rows = observations.chunks_mut(size).zip(lasts.chunks_mut(size)).zip(masks.chunks_mut(actions));
                let mut done = Ok(());
                for (index, (lane, (((observation, last), mask), signal))) in
                    lanes.iter_mut().zip(rows.zip(signals)).enumerate()
                {
                    if start.is_some() {
                        lane.begin();
                    }
                    if done.is_err() || start.is_none() && lane.work == Work::None {
                        continue;
                    }
                    let polled = if index % 256 == 255 { interrupt::poll() } else { Ok(()) };
                    done = polled
                        .and_then(|()| {
                            start
                                .map_or(Ok(()), |start| start(job * share + index, lane, shared, &worker.house, signal))
                        })
                        .and_then(|()| lane.advance(shared, worker, &mut Row { observation, mask, last, signal }))
                        .map_err(|error| lane.locate(error));
                }
                done
            }
        });
        let Some(own) = jobs.next() else { return Ok(()) };
        if jobs.len() == 0 {
            return own();
        }
        // Threads that last for one pass: there is no pool for a forked child to wait on.
        let stop = Arc::new(AtomicBool::new(false));
        std::thread::scope(|scope| {
            let spawn = |job| {
                let watcher = Watcher::Flag(stop.clone());
                scope.spawn(move || interrupt::watching(watcher, job))
            };
            let helpers: Vec<_> = jobs.map(spawn).collect();
            let done = own().inspect_err(|_| stop.store(true, Ordering::Relaxed));
            helpers
                .into_iter()
                .fold(done, |done, helper| done.and(helper.join().unwrap_or_else(|_| Err(interrupt::interrupted()))))
        })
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

    fn evaluate(&mut self, batch: &Batch, policies: Policies) -> Result<Tally> {
        let (numbers, mut tally) = (batch.numbers()?, Tally::default());
        let spaces = &self.shared.spaces;
        let mut observations = vec![0.0; self.lanes.len() * spaces.observation_names.len()];
        let mut masks = vec![0; self.lanes.len() * spaces.action_names.len()];
        for first in numbers.clone().step_by(self.lanes.len()) {
            self.lanes.truncate((numbers.end - first) as usize);
            let deal: &Start<H> = &|index, lane, shared, house, _| {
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
        let start: &Start<H> = &|index, lane, shared, house, _| match seeds[index].filter(|_| chosen[index]) {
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
        let start: &Start<H> = &|index, lane, shared, house, signal| match lane.episode.phase {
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
        self.last_observations.chunks(self.shared.spaces.observation_names.len()).nth(lane).unwrap_or_default()
    }

    fn show(&self, frame: Frame) -> Result<()> {
        let spaces = &self.shared.spaces;
        let observations = frame.observations.chunks_mut(spaces.observation_names.len());
        for (index, (observation, mask)) in
            observations.zip(frame.masks.chunks_mut(spaces.action_names.len())).enumerate()
        {
            self.dealt(index)?
                .show(&self.shared, &mut Row { observation, mask, last: &mut [], signal: &mut Signal::default() });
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
