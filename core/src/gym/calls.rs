//! Opening lanes, and what each call on them does.

use serde_json::Value as Json;

use super::episode::Phase;
use super::lane::{Lane, Work};
use super::tables::{Dealer, Dealers};
use super::vec_env::{VecEnv, check_count, needs_reset};
use super::{Autoreset, Config, Frame, Gym, Lanes, Plan, Policies, Signal, Spaces, Start, Table};
use crate::engine::{Move, Plain, Position};
use crate::game::{Game, Player, Setup};
use crate::lua::{FromLuaRules, Vm};
use crate::{Error, Fault, Result};

pub fn open_lanes(setup: &Setup, config: Config) -> Result<Box<dyn Lanes>> {
    open_limited_lanes(setup, config, None)
}

/// With `max_steps`, an episode is truncated at that step, as by Gymnasium's `TimeLimit`.
pub fn open_limited_lanes(
    setup: &Setup,
    config: Config,
    max_steps: Option<u64>,
) -> Result<Box<dyn Lanes>> {
    Ok(Plan {
        max_steps,
        ..Plan::new(vec![Table::new(setup.clone(), config.seat)], None, config)
    }
    .open()?)
}

impl Plan {
    pub fn open(&self) -> Result<Box<dyn Gym>> {
        Ok(if self.has_scripts() {
            Box::new(VecEnv::<Vm>::new(self)?)
        } else {
            Box::new(VecEnv::<Plain>::new(self)?)
        })
    }
}

impl<H: FromLuaRules> Lane<H> {
    /// Begins a step with what `read` gives: a move, and whether it stands in for an illegal one.
    #[inline(always)]
    fn step(
        &mut self,
        dealers: &Dealers<H>,
        signal: &mut Signal,
        read: impl FnOnce(&Spaces, &Position, bool) -> Result<(Move, bool)>,
    ) -> Result<()> {
        let Dealer { house, shared, .. } = dealers.at(self.episode.table)?;
        match self.episode.phase {
            Phase::Playing => {
                let (play, illegal) =
                    read(&shared.spaces, self.run.position(), shared.config.strict)?;
                signal.illegal = illegal;
                self.work = Work::Step;
                self.episode.steps = self.episode.steps.saturating_add(1);
                self.decide(house, play)
            }
            Phase::Over if shared.config.autoreset == Autoreset::NextStep => {
                read(&shared.spaces, self.run.position(), false)
                    .and_then(|_| self.deal_next(dealers, &Start::default()))
            }
            Phase::Over => Err(Error::new(
                Fault::NeedsReset,
                "the game is over; call reset() before step()",
            )),
            Phase::Unseeded => Err(needs_reset()),
        }
    }
}

impl<H: FromLuaRules> Lanes for VecEnv<H> {
    fn spaces(&self) -> &Spaces {
        self.tables.spaces()
    }

    fn reset(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        frame: Frame,
        policies: Policies,
    ) -> Result<()> {
        self.reset_to(seeds, chosen, &[], frame, policies)
    }

    fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()> {
        check_count(actions.len(), self.lanes.len(), "the actions must be")?;
        let start = |at: usize, lane: &mut Lane<H>, dealers: &Dealers<H>, signal: &mut Signal| {
            lane.step(dealers, signal, |spaces, position, strict| {
                spaces.read(position, actions[at], strict)
            })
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
        let mut rows = masks
            .chunks_mut(self.tables.spaces().action_names.len())
            .enumerate();
        rows.try_for_each(|(at, mask)| {
            self.dealt(at)
                .map(|lane| lane.mask(&self.tables.all[lane.episode.table], mask))
        })
    }

    fn sample(&self) -> Result<Vec<i64>> {
        self.dealt(0)?;
        Ok(self
            .lanes
            .iter()
            .map(|lane| lane.sample(&self.tables.all[lane.episode.table]))
            .collect())
    }

    fn take_back(&mut self) -> Result<()> {
        self.put_back()
    }

    fn show(&self, frame: Frame) -> Result<()> {
        let spaces = self.tables.spaces();
        let observations = frame
            .observations
            .chunks_mut(spaces.observation_names.len());
        for (at, (observations, masks)) in observations
            .zip(frame.masks.chunks_mut(spaces.action_names.len()))
            .enumerate()
        {
            let lane = self.dealt(at)?;
            lane.show(
                self.dealers[0].at(lane.episode.table)?,
                &mut Frame {
                    observations,
                    masks,
                },
            )?;
        }
        Ok(())
    }

    fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        let lane = self.dealt(lane)?;
        let Dealer { house, shared, .. } = self.dealers[0].at(lane.episode.table)?;
        shared.spaces.view((house, &lane.run.state), seat)
    }

    fn game(&self, lane: usize) -> Result<Game> {
        self.dealt(lane)?.game(&self.tables)
    }

    fn store(&self) -> Json {
        self.lanes
            .iter()
            .map(|lane| lane.store(&self.tables))
            .collect()
    }

    fn restore(&mut self, stored: &Json) -> Result<()> {
        let stored = stored
            .as_array()
            .ok_or_else(|| Error::usage("not lanes: a list was expected"))?;
        check_count(stored.len(), self.lanes.len(), "the stored games must be")?;
        self.lanes = stored
            .iter()
            .map(|lane| Lane::restore(&self.dealers[0], lane))
            .collect::<Result<_>>()?;
        Ok(())
    }
}

impl<H: FromLuaRules> Gym for VecEnv<H> {
    fn reset_to(
        &mut self,
        seeds: &[Option<u64>],
        chosen: &[bool],
        starts: &[Start],
        frame: Frame,
        policies: Policies,
    ) -> Result<()> {
        check_count(seeds.len(), self.lanes.len(), "the seeds must be")?;
        check_count(
            chosen.len(),
            self.lanes.len(),
            "the flags of the reset mask must be",
        )?;
        let start = |at: usize, lane: &mut Lane<H>, dealers: &Dealers<H>, _: &mut Signal| {
            let Start { setup, game } = starts
                .get(at)
                .filter(|_| chosen[at])
                .cloned()
                .unwrap_or_default();
            let setup = match &game {
                Some(game) if game.position().ending().is_some() => {
                    Some(Err(Error::usage("that game is over")))
                }
                Some(game) => Some(dealers.tables.of_game(game, setup)),
                None => setup.map(|table| dealers.tables.check(table)),
            };
            let names_lane = game.is_some() && seeds.len() > 1;
            let dealt = setup.transpose().and_then(|setup| match seeds[at] {
                Some(seed) if chosen[at] => lane.deal(dealers, (seed, 0), &Start { setup, game }),
                _ if lane.episode.phase == Phase::Unseeded => {
                    Err(Error::usage("the first reset must be of every lane"))
                }
                _ if chosen[at] => lane.deal_next(dealers, &Start { setup, game }),
                _ => Ok(()),
            });
            dealt.map_err(|error| {
                if names_lane {
                    error.noting(format!("lane {at}"))
                } else {
                    error
                }
            })
        };
        self.drive(&start, frame, policies)
    }

    fn play(&mut self, moves: &[Move], frame: Frame, policies: Policies) -> Result<()> {
        check_count(moves.len(), self.lanes.len(), "the moves must be")?;
        let start = |at: usize, lane: &mut Lane<H>, dealers: &Dealers<H>, signal: &mut Signal| {
            lane.step(
                dealers,
                signal,
                |Spaces { ruleset, .. }, position, _| match moves[at] {
                    play if position.is_legal(ruleset, play) || position.ending().is_some() => {
                        Ok((play, false))
                    }
                    _ => Err(Error::new(
                        Fault::Move,
                        format!("the move for lane {at} is not legal"),
                    )),
                },
            )
        };
        self.drive(&start, frame, policies)
    }

    fn setups(&self) -> Vec<usize> {
        self.lanes.iter().map(|lane| lane.episode.table).collect()
    }

    fn finished_game(&self, lane: usize) -> Result<Option<Game>> {
        self.dealt(lane)?.finished_game(&self.tables)
    }

    fn add_teacher(&mut self, teacher: &Player) -> Result<(usize, Option<Error>)> {
        teacher.need_bot(&self.tables.all[0].setup.rulebook)?;
        let mut warning = None;
        for shared in self
            .tables
            .all
            .iter()
            .filter(|_| teacher.is_a_given_expert())
        {
            warning = warning.or(teacher
                .expert_for(&shared.setup.rulebook)?
                .and_then(|(_, warning)| warning));
        }
        Ok((
            self.dealers
                .iter_mut()
                .fold(0, |_, dealers| dealers.add_teacher(teacher)),
            warning,
        ))
    }

    fn advice(&mut self, teacher: usize) -> Result<Vec<i64>> {
        self.advise(teacher)
    }
}
