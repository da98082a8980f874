//! The lanes themselves: starting them, asking policies for them, and putting them back if a call
//! fails.

use std::sync::Arc;

use super::episode::Phase;
use super::lane::{Lane, Work};
use super::share::{Job, Opening, Share, jobs, work_through};
use super::tables::{Asked, Dealers, Tables};
use super::{Frame, Plan, Policies, Signal};
use crate::interrupt::{self, Watcher};
use crate::lua::FromLuaRules;
use crate::parallel::{WorkerPool, check_threads};
use crate::{Error, Fault, Result};

const MAX_LANES: usize = 1 << 20;
/// The lanes that a thread takes at a time: few enough that none is left waiting for another.
const MAX_SHARE: usize = 128;

pub(super) struct VecEnv<H: FromLuaRules> {
    pub tables: Arc<Tables>,
    /// For each thread.
    pub dealers: Vec<Dealers<H>>,
    pub lanes: Vec<Lane<H>>,
    pub signals: Vec<Signal>,
    crew: WorkerPool,
    calls: u64,
}

impl<H: FromLuaRules> VecEnv<H> {
    pub fn new(plan: &Plan) -> Result<Self> {
        let count = plan.config.lanes;
        if !(1..=MAX_LANES).contains(&count) {
            return Err(Error::usage(format!(
                "there can be 1 to {MAX_LANES} lanes, not {count}"
            )));
        }
        let tables = Arc::new(Tables::new(plan)?);
        Ok(Self {
            dealers: (0..check_threads(plan.config.threads)?.min(count))
                .map(|_| Dealers::new(&tables))
                .collect(),
            lanes: (0..count)
                .map(|_| Lane::new(&tables.spaces().ruleset))
                .collect(),
            signals: vec![Signal::default(); count],
            tables,
            crew: WorkerPool::default(),
            calls: 0,
        })
    }

    pub fn dealt(&self, lane: usize) -> Result<&Lane<H>> {
        let lane = self
            .lanes
            .get(lane)
            .ok_or_else(|| Error::usage(format!("there is no lane {lane}")))?;
        if lane.episode.phase == Phase::Unseeded {
            Err(needs_reset())
        } else {
            Ok(lane)
        }
    }

    /// Starts every lane and plays until each waits for a learner. On failure all are put back.
    pub fn drive(&mut self, start: Opening<H>, mut frame: Frame, policies: Policies) -> Result<()> {
        self.calls += 1;
        let mut done = self.pass(Some(start), &mut frame);
        while done.is_ok() && !self.tables.asked.is_empty() {
            match self.consult(policies) {
                Ok(false) => break,
                asked => done = asked.and_then(|_| self.pass(None, &mut frame)),
            }
        }
        if done.is_err() {
            self.put_back()?;
        }
        done
    }

    /// To before the last call.
    pub fn put_back(&mut self) -> Result<()> {
        self.signals.fill(Signal::default());
        for lane in self
            .lanes
            .iter_mut()
            .filter(|lane| lane.before.0 == self.calls)
        {
            lane.episode = lane.before.1.clone();
            lane.decisions.truncate(lane.before.2);
            interrupt::watching(Watcher::Ask(|| false), || lane.rebuild(&self.dealers[0]))?;
        }
        Ok(())
    }

    fn share(&self) -> usize {
        (self.lanes.len() / (4 * self.dealers.len())).clamp(1, MAX_SHARE)
    }

    /// Advances the lanes: all of them after `start`, else those with work.
    fn pass(&mut self, start: Option<Opening<H>>, frame: &mut Frame) -> Result<()> {
        let spaces = self.tables.spaces();
        let call = self.calls;
        // Where nobody learns, nothing is shown.
        let is_shown = usize::from(self.tables.all[0].learners > 0);
        let size = spaces.observation_names.len() * is_shown;
        let actions = spaces.action_names.len() * is_shown;
        let share = self.share();
        if self.tables.all.len() > 1 {
            // Hundreds of setups do not fit in the processor's cache, so the lanes of each are
            // taken together.
            let whole = (
                0,
                &mut self.lanes[..],
                &mut self.signals[..],
                frame.reborrow(),
            );
            let mut jobs = Vec::from_iter(jobs(whole, size, actions));
            jobs.sort_by_cached_key(|job| job.lane.episode.table as u32);
            let work = |dealers: &mut Dealers<H>, jobs: &mut [Job<H>]| {
                interrupt::poll().and_then(|()| {
                    work_through(jobs.iter_mut().map(Job::reborrow), dealers, start, call)
                })
            };
            return self
                .crew
                .map_ordered(&mut self.dealers, jobs.chunks_mut(share), work, Ok);
        }
        let work = |dealers: &mut Dealers<H>, share: Share<H>| {
            if share.0 > 0 {
                interrupt::poll()?;
            }
            work_through(jobs(share, size, actions), dealers, start, call)
        };
        if let ([dealer], ..=MAX_SHARE) = (&mut self.dealers[..], self.lanes.len()) {
            return work(
                dealer,
                (0, &mut self.lanes, &mut self.signals, frame.reborrow()),
            );
        }
        let mut rest = frame.reborrow();
        let shares = self
            .lanes
            .chunks_mut(share)
            .zip(self.signals.chunks_mut(share))
            .enumerate();
        let shares = shares.map(|(number, (lanes, signals))| {
            let frame = rest.split_off(lanes.len() * size, lanes.len() * actions);
            (number * share, lanes, signals, frame)
        });
        self.crew.map_ordered(&mut self.dealers, shares, work, Ok)
    }

    /// Asks each policy once about all the lanes that wait for it; false if none does.
    fn consult(&mut self, policies: Policies) -> Result<bool> {
        let tables = &self.tables;
        let dealers = &self.dealers[0];
        let mut any = false;
        for (place, asked) in tables.asked.iter().enumerate() {
            let waits = |lane: &Lane<H>| {
                let seat = lane
                    .run
                    .position()
                    .step()
                    .decider()
                    .filter(|_| lane.work != Work::None)?;
                let shared = &tables.all[lane.episode.table];
                let (own, spaces) = shared.policies[lane.episode.player_in(seat)].as_ref()?;
                (*own == place && lane.is_on(shared)).then_some((
                    seat,
                    spaces,
                    shared.config.strict,
                ))
            };
            let mut waiting: Vec<_> = self
                .lanes
                .iter_mut()
                .filter_map(|lane| Some((waits(lane)?, lane)))
                .collect();
            let Some(((_, spaces, _), _)) = waiting.first() else {
                continue;
            };
            let rows = waiting.len();
            let size = spaces.observation_names.len();
            let count = spaces.action_names.len();
            let mut observations = vec![0.0; rows * size];
            let mut masks = vec![0; rows * count];
            for (((seat, spaces, _), lane), (row, mask)) in waiting
                .iter()
                .zip(observations.chunks_mut(size).zip(masks.chunks_mut(count)))
            {
                spaces.write(
                    (&dealers.at(lane.episode.table)?.house, &lane.run.state),
                    *seat,
                    row,
                )?;
                spaces.mask(lane.run.position(), *seat, mask);
            }
            let actions = match asked {
                Asked::Caller(number) => policies(*number, rows, observations, masks),
                Asked::Policy(policy) => (policy.ask)(rows, observations, masks),
            }?;
            check_count(actions.len(), rows, "the policy must return")?;
            for (((_, spaces, strict), lane), action) in waiting.iter_mut().zip(actions) {
                let (play, _) = spaces.read(lane.run.position(), action, *strict)?;
                lane.decide(&dealers.at(lane.episode.table)?.house, play)
                    .map_err(|error| lane.locate(error))?;
            }
            any = true;
        }
        Ok(any)
    }

    /// What a teacher would do in each lane; 0 where nothing is asked.
    pub fn advise(&mut self, teacher: usize) -> Result<Vec<i64>> {
        self.dealt(0)?;
        let advise = |dealers: &Dealers<H>, lane: &Lane<H>| {
            let dealer = dealers.at(lane.episode.table)?;
            let bot = dealers.teacher(teacher, lane.episode.table)?;
            let play = bot
                .decide(&dealer.house, &lane.run.state, lane.run.bot_seed())
                .map_err(|it| lane.locate(it))?;
            Ok(dealer.shared.spaces.action_near(lane.run.position(), play))
        };
        let work = |dealers: &mut Dealers<H>, (lanes, actions): (&[Lane<H>], &mut [i64])| {
            interrupt::poll()?;
            let mut asked = lanes
                .iter()
                .zip(actions)
                .filter(|(lane, _)| lane.is_asked());
            asked.try_for_each(|(lane, action)| {
                advise(dealers, lane).map(|advised| *action = advised)
            })
        };
        let share = self.share();
        let mut actions = vec![0; self.lanes.len()];
        self.crew.map_ordered(
            &mut self.dealers,
            self.lanes.chunks(share).zip(actions.chunks_mut(share)),
            work,
            Ok,
        )?;
        Ok(actions)
    }
}

pub(super) fn check_count(given: usize, wanted: usize, who: &str) -> Result<()> {
    if given == wanted {
        Ok(())
    } else {
        Err(Error::usage(format!(
            "{who} {wanted}, one for each lane, not {given}"
        )))
    }
}

pub(super) fn needs_reset() -> Error {
    Error::new(
        Fault::NeedsReset,
        "there is no game yet; call reset() first",
    )
}
