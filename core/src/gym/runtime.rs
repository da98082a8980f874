//! What each thread needs for itself: house rules and bots, which may be Lua VMs.

use std::cell::OnceCell;
use std::slice;
use std::sync::Arc;

use super::catalogue::{Catalogue, PreparedSetup};
use super::weights::SetupWeights;
use crate::internal::agent::{Agent, Bot};
use crate::internal::chance::Run;
use crate::internal::engine::Move;
use crate::internal::lua::FromLuaRules;
use crate::internal::prefetch::prefetch;
use crate::{Error, Result};

/// One thread's house rules and bots for one setup.
pub(super) struct SetupRuntime<H> {
    /// The rules in force.
    pub house: H,
    /// The same without the hidden ones, if there are any.
    known_house: Option<Box<H>>,
    /// An entry for each of the setup's players. It is `None` for a learner and for a policy.
    bots: Vec<Option<SeatedBot>>,
    pub prepared: Arc<PreparedSetup>,
}

struct SeatedBot {
    bot: Bot,
    knows_all_rules: bool,
}

impl<H: FromLuaRules> SetupRuntime<H> {
    fn new(prepared: &Arc<PreparedSetup>) -> Result<Self> {
        let in_force = &prepared.setup;
        let known = prepared.known();
        let mut bots = Vec::new();
        for (player, agent) in in_force.players().iter().enumerate() {
            let knows_all_rules = agent.plays_itself();
            let setup = if knows_all_rules { in_force } else { known };
            let agent = &setup.players()[player];
            let needs_bot = !agent.is_human() && agent.as_policy().is_none();
            bots.push(if needs_bot {
                Some(SeatedBot {
                    bot: Bot::new(agent, &setup.rulebook)?,
                    knows_all_rules,
                })
            } else {
                None
            });
        }
        let known_house = if prepared.has_hidden_rules() {
            Some(Box::new(H::open(&known.rulebook)?))
        } else {
            None
        };
        Ok(Self {
            house: H::open(&in_force.rulebook)?,
            known_house,
            bots,
            prepared: prepared.clone(),
        })
    }

    /// The rules by which the players observe and plan.
    #[inline(always)]
    pub fn known_house(&self) -> &H {
        self.known_house.as_deref().unwrap_or(&self.house)
    }

    /// The move of the setup's player at this index, if that is a bot.
    #[inline(always)]
    pub fn move_of_bot(&self, player: usize, run: &Run<H::Storage>) -> Result<Option<Move>> {
        let Some(seated) = &self.bots[player] else {
            return Ok(None);
        };
        let house = if seated.knows_all_rules {
            &self.house
        } else {
            self.known_house()
        };
        seated.bot.decide(house, run).map(Some)
    }
}

/// One thread's runtimes and teachers, by setup. Each is made when it is first needed.
pub(super) struct Runtimes<H> {
    pub catalogue: Arc<Catalogue>,
    pub weights: SetupWeights,
    by_setup: Vec<OnceCell<SetupRuntime<H>>>,
    teachers: Vec<Teacher>,
}

struct Teacher {
    agent: Agent,
    by_setup: Vec<OnceCell<Bot>>,
}

impl<H: FromLuaRules> Runtimes<H> {
    pub fn new(catalogue: &Arc<Catalogue>) -> Self {
        Self {
            catalogue: catalogue.clone(),
            weights: SetupWeights::Equal(catalogue.setups.len()),
            by_setup: empty_cells(catalogue),
            teachers: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn get(&self, setup: usize) -> Result<&SetupRuntime<H>> {
        get_or_try_init(&self.by_setup[setup], || {
            SetupRuntime::new(&self.catalogue.setups[setup])
        })
    }

    /// Asks the processor for what a step under `setup` reads.
    pub fn prefetch(&self, setup: usize) {
        let prepared = &*self.catalogue.setups[setup];
        prefetch(slice::from_ref(prepared));
        if let Some(runtime) = self.by_setup[setup].get() {
            prefetch(&runtime.bots);
            runtime.house.prefetch();
        }
        prepared.spaces.prefetch();
    }

    /// Returns the teacher's number.
    pub fn add_teacher(&mut self, agent: &Agent) -> usize {
        self.teachers.push(Teacher {
            agent: agent.clone(),
            by_setup: empty_cells(&self.catalogue),
        });
        self.teachers.len() - 1
    }

    pub fn teacher(&self, number: usize, setup: usize) -> Result<&Bot> {
        let teacher = self
            .teachers
            .get(number)
            .ok_or_else(|| Error::usage("there is no such teacher"))?;
        let rulebook = &self.catalogue.setups[setup].known().rulebook;
        get_or_try_init(&teacher.by_setup[setup], || {
            Bot::new(&teacher.agent, rulebook)
        })
    }
}

fn empty_cells<T>(catalogue: &Catalogue) -> Vec<OnceCell<T>> {
    catalogue.setups.iter().map(|_| OnceCell::new()).collect()
}

/// The standard library's method of this name is not stable yet.
#[inline(always)]
fn get_or_try_init<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    #[cold]
    fn init<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        let value = make()?;
        Ok(cell.get_or_init(|| value))
    }
    match cell.get() {
        Some(value) => Ok(value),
        None => init(cell, make),
    }
}
