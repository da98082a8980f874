//! The lanes themselves: starting them, asking policies for them, and putting them back if a call fails.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::episode::{Dealer, Episode, Lane, Phase, Shared, Work};
use super::{Autoreset, Config, Frame, Lanes, Policies, Signal, Spaces};
use crate::engine::Plain;
use crate::game::{Game, Player, Setup};
use crate::interrupt::{self, Watcher};
use crate::lab::{Batch, Outcome, Tally};
use crate::lua::{FromRulebook, Vm};
use crate::nouns::{Id, Seat};
use crate::parallel::{Crew, check_threads};
use crate::{Error, Fault, Result};

/// Games that `evaluate` keeps going at once.
const EVALUATED_AT_ONCE: u64 = 8192;
const MAX_LANES: usize = 1 << 20;
/// The lanes that a thread takes at a time: few enough that none is left waiting for another.
const MAX_SHARE: usize = 128;

pub fn open_lanes(setup: &Setup, config: Config) -> Result<Box<dyn Lanes>> {
    open_limited_lanes(setup, config, None)
}

/// With `max_steps`, an episode is truncated at that step, as by Gymnasium's `TimeLimit`.
pub fn open_limited_lanes(setup: &Setup, config: Config, max_steps: Option<u64>) -> Result<Box<dyn Lanes>> {
    Ok(match setup.rulebook.scripts.is_empty() {
        true => Box::new(VecEnv::<Plain>::new(setup, config, max_steps)?),
        false => Box::new(VecEnv::<Vm>::new(setup, config, max_steps)?),
    })
}

/// Plays a batch in which some players are policies. Every game counts, even one with no decision in it.
/// To `rotate` is here to draw the first player's seat for each game, as an environment does.
pub fn evaluate(setup: &Setup, batch: &Batch, policies: Policies) -> Result<Tally> {
    if setup.players.iter().any(|player| matches!(player, Player::Human)) {
        return Err(Error::usage("a bot or a policy is needed here, and `human` is neither"));
    }
    let (lanes, threads) = (batch.games.clamp(1, EVALUATED_AT_ONCE) as usize, batch.threads.unwrap_or(1));
    let seat = (!batch.rotate).then_some(0);
    let config = Config { lanes, threads, seat, dense: false, strict: false, autoreset: Autoreset::Disabled };
    match setup.rulebook.scripts.is_empty() {
        true => VecEnv::<Plain>::new(setup, config, None)?.evaluate(batch, policies),
        false => VecEnv::<Vm>::new(setup, config, None)?.evaluate(batch, policies),
    }
}

struct VecEnv<H: FromRulebook> {
    setup: Setup,
    shared: Arc<Shared>,
    dealers: Vec<Dealer<H>>,
    crew: Crew,
    lanes: Vec<Lane<H>>,
    signals: Vec<Signal>,
    calls: u64,
}

/// How one lane begins its part of a call.
type Start<'a, H> = &'a (dyn Fn(usize, &mut Lane<H>, &Dealer<H>, &mut Signal) -> Result<()> + Sync);

/// Some lanes, from the one of this number, with their parts of the output.
type Share<'a, H> = (usize, &'a mut [Lane<H>], &'a mut [Signal], Frame<'a>);

impl<H: FromRulebook> VecEnv<H> {
    fn new(setup: &Setup, config: Config, max_steps: Option<u64>) -> Result<Self> {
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
        let shared = Arc::new(Shared { spaces: Spaces::new(&rulebook.ruleset), config, players, learners, max_steps });
        let dealer = |_| {
            let bots = shared.players.iter().map(|player| player.bot(rulebook)).collect::<Result<_>>()?;
            Ok(Dealer { house: H::open(rulebook)?, bots, shared: shared.clone() })
        };
        let dealers = (0..check_threads(config.threads)?.min(config.lanes)).map(dealer).collect::<Result<_>>()?;
        let lanes = (0..config.lanes).map(|_| Lane::new(&rulebook.ruleset)).collect();
        Ok(Self {
            setup: setup.clone(),
            shared,
            dealers,
            crew: Crew::default(),
            lanes,
            signals: vec![Signal::default(); config.lanes],
            calls: 0,
        })
    }

    fn dealt(&self, lane: usize) -> Result<&Lane<H>> {
        let lane = self.lanes.get(lane).ok_or_else(|| Error::usage(format!("there is no lane {lane}")))?;
        if lane.episode.phase == Phase::Unseeded { Err(needs_reset()) } else { Ok(lane) }
    }

    /// Starts every lane and plays until each waits for a learner. On failure all are put back.
    fn drive(&mut self, start: Start<H>, mut frame: Frame, policies: Policies) -> Result<()> {
        self.calls += 1;
        let mut done = self.pass(Some(start), &mut frame);
        while done.is_ok() && self.shared.players.iter().any(|player| matches!(player, Player::Policy)) {
            match self.consult(policies) {
                Ok(false) => break,
                asked => done = asked.and_then(|_| self.pass(None, &mut frame)),
            }
        }
        if done.is_err() {
            self.take_back()?;
        }
        done
    }

    /// Advances the lanes: all of them after `start`, else those with work.
    fn pass(&mut self, start: Option<Start<H>>, frame: &mut Frame) -> Result<()> {
        let (shared, call) = (&self.shared, self.calls);
        let (size, actions) = (shared.spaces.observation_names.len(), shared.spaces.action_names.len());
        let work = |dealer: &mut Dealer<H>, (first, lanes, signals, frame): Share<H>| {
            if first > 0 {
                interrupt::poll()?;
            }
            for (offset, signal) in signals.iter_mut().enumerate().take(lanes.len()) {
                lanes.get(offset + 1).inspect(|next| next.prefetch());
                let lane = &mut lanes[offset];
                if let Some(start) = start {
                    lane.begin(call);
                    *signal = Signal::default();
                    start(first + offset, lane, dealer, signal).map_err(|error| lane.locate(error))?;
                } else if lane.work == Work::None {
                    continue;
                }
                let observations = &mut frame.observations[offset * size..][..size];
                let row = &mut Frame { observations, masks: &mut frame.masks[offset * actions..][..actions] };
                lane.advance(dealer, signal, row).map_err(|error| lane.locate(error))?;
            }
            Ok(())
        };
        if let ([dealer], ..=MAX_SHARE) = (&mut self.dealers[..], self.lanes.len()) {
            let frame = Frame { observations: frame.observations, masks: frame.masks };
            return work(dealer, (0, &mut self.lanes, &mut self.signals, frame));
        }
        let share = (self.lanes.len() / (4 * self.dealers.len())).clamp(1, MAX_SHARE);
        let frames = frame.observations.chunks_mut(share * size).zip(frame.masks.chunks_mut(share * actions));
        let shares = self.lanes.chunks_mut(share).zip(self.signals.chunks_mut(share)).zip(frames).enumerate();
        let shares = shares.map(|(number, ((lanes, signals), (observations, masks)))| {
            (number * share, lanes, signals, Frame { observations, masks })
        });
        self.crew.share_out(&mut self.dealers, shares, work, Ok)
    }

    /// Asks each policy once about all the lanes that wait for it; false if none does.
    fn consult(&mut self, policies: Policies) -> Result<bool> {
        let (spaces, mut asked) = (&self.shared.spaces, false);
        let (size, count) = (spaces.observation_names.len(), spaces.action_names.len());
        for player in
            (0..self.shared.players.len()).filter(|&player| matches!(self.shared.players[player], Player::Policy))
        {
            let waits = |lane: &Lane<H>| {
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
                spaces.write(lane.run.state.view(), *seat, row, mask);
            }
            let actions = policies(player, waiting.len(), observations, masks)?;
            check_count(actions.len(), waiting.len(), "the policy must return")?;
            for ((_, lane), action) in waiting.iter_mut().zip(actions) {
                let (play, _) = self.shared.read_action(lane.run.position(), action)?;
                lane.decide(&self.dealers[0].house, play).map_err(|error| lane.locate(error))?;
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
            let deal = |index, lane: &mut Lane<H>, dealer: &Dealer<H>, _: &mut Signal| {
                lane.work = Work::Step;
                lane.deal(dealer, batch.seed, first + index as u64)
            };
            self.drive(&deal, Frame { observations: &mut observations, masks: &mut masks }, policies)?;
            for lane in &self.lanes {
                tally.add(&Outcome::of(lane.episode.number, &lane.run).seated(|seat| lane.player_in(seat)));
            }
        }
        Ok(tally)
    }
}

fn check_count(given: usize, wanted: usize, who: &str) -> Result<()> {
    if given == wanted { Ok(()) } else { Err(Error::usage(format!("{who} {wanted}, one for each lane, not {given}"))) }
}

impl<H: FromRulebook> Lanes for VecEnv<H> {
    fn spaces(&self) -> &Spaces {
        &self.shared.spaces
    }

    fn reset(&mut self, seeds: &[Option<u64>], chosen: &[bool], frame: Frame, policies: Policies) -> Result<()> {
        check_count(seeds.len(), self.lanes.len(), "the seeds must be")?;
        check_count(chosen.len(), self.lanes.len(), "the flags of the reset mask must be")?;
        let start = |index: usize, lane: &mut Lane<H>, dealer: &Dealer<H>, _: &mut Signal| match seeds[index] {
            Some(seed) if chosen[index] => {
                lane.work = Work::Deal(0);
                lane.deal(dealer, seed, 0)
            }
            _ if lane.episode.phase == Phase::Unseeded => Err(Error::usage("the first reset must be of every lane")),
            _ if chosen[index] => lane.deal_next(dealer, 0),
            _ => Ok(()),
        };
        self.drive(&start, frame, policies)
    }

    fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()> {
        check_count(actions.len(), self.lanes.len(), "the actions must be")?;
        let start = |at: usize, lane: &mut Lane<H>, dealer: &Dealer<H>, out: &mut Signal| match lane.episode.phase {
            Phase::Playing => {
                let (play, illegal) = dealer.shared.read_action(lane.run.position(), actions[at])?;
                (out.illegal, lane.work) = (illegal, Work::Step);
                lane.episode.steps = lane.episode.steps.saturating_add(1);
                lane.decide(&dealer.house, play)
            }
            Phase::Over if dealer.shared.config.autoreset == Autoreset::NextStep => {
                dealer.shared.spaces.move_of(actions[at]).and_then(|_| lane.deal_next(dealer, 0))
            }
            Phase::Over => Err(Error::new(Fault::NeedsReset, "the game is over; call reset() before step()")),
            Phase::Unseeded => Err(needs_reset()),
        };
        self.drive(&start, frame, policies)
    }

    fn signals(&self) -> &[Signal] {
        &self.signals
    }

    fn last_observation(&self, lane: usize) -> &[f32] {
        self.lanes.get(lane).map_or(&[], |lane| &lane.last.0)
    }

    fn last_mask(&self, lane: usize) -> &[i8] {
        self.lanes.get(lane).map_or(&[], |lane| &lane.last.1)
    }

    fn masks(&self, masks: &mut [i8]) -> Result<()> {
        let mut rows = masks.chunks_mut(self.shared.spaces.action_names.len()).enumerate();
        rows.try_for_each(|(index, mask)| self.dealt(index).map(|lane| lane.mask(&self.shared, mask)))
    }

    fn sample(&self) -> Result<Vec<i64>> {
        let mut actions = Vec::with_capacity(self.lanes.len());
        for index in 0..self.lanes.len() {
            actions.push(self.dealt(index)?.sample(&self.shared));
        }
        Ok(actions)
    }

    fn take_back(&mut self) -> Result<()> {
        self.signals.fill(Signal::default());
        for lane in self.lanes.iter_mut().filter(|lane| lane.before.0 == self.calls) {
            lane.episode = lane.before.1;
            lane.decisions.truncate(lane.before.2);
            interrupt::watching(Watcher::Ask(|| false), || lane.rebuild(&self.dealers[0]))?;
        }
        Ok(())
    }

    fn show(&self, frame: Frame) -> Result<()> {
        let spaces = &self.shared.spaces;
        let observations = frame.observations.chunks_mut(spaces.observation_names.len());
        for (index, (observations, masks)) in
            observations.zip(frame.masks.chunks_mut(spaces.action_names.len())).enumerate()
        {
            self.dealt(index)?.show(&self.shared, &mut Frame { observations, masks });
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
        let actions = |lane: &Lane<H>| -> Vec<Json> {
            lane.decisions[lane.episode.first..].iter().map(|&play| self.shared.spaces.store(play)).collect()
        };
        self.lanes.iter().map(|lane| json!([lane.episode, actions(lane)])).collect()
    }

    fn restore(&mut self, stored: &Json) -> Result<()> {
        let stored = Vec::<(Episode, Vec<Json>)>::deserialize(stored)
            .map_err(|error| Error::usage(format!("not lanes: {error}")))?;
        check_count(stored.len(), self.lanes.len(), "the stored games must be")?;
        let mut lanes = Vec::new();
        for (episode, actions) in stored {
            let decisions = actions.iter().map(|action| self.shared.spaces.restore(action)).collect::<Result<_>>()?;
            let mut lane = Lane { episode, decisions, ..Lane::new(&self.shared.spaces.ruleset) };
            lane.rebuild(&self.dealers[0])?;
            lanes.push(lane);
        }
        self.lanes = lanes;
        Ok(())
    }
}

fn needs_reset() -> Error {
    Error::new(Fault::NeedsReset, "there is no game yet; call reset() first")
}
