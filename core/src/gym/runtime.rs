//! What each thread needs for itself: house rules and bots, which may be Lua VMs.

use std::cell::OnceCell;
use std::slice;
use std::sync::Arc;

use super::catalogue::{Catalogue, PreparedSetup};
use crate::internal::agent::{Agent, Bot};
use crate::internal::lua::FromLuaRules;
use crate::internal::prefetch::prefetch;
use crate::{Error, Result};

/// One thread's house rules and bots for one setup.
pub(super) struct SetupRuntime<H> {
    pub house: H,
    /// An entry for each of the setup's players. It is `None` for a learner and for a policy.
    pub bots: Vec<Option<Bot>>,
    pub prepared: Arc<PreparedSetup>,
}

impl<H: FromLuaRules> SetupRuntime<H> {
    fn new(prepared: &Arc<PreparedSetup>) -> Result<Self> {
        let rulebook = &prepared.setup.rulebook;
        let mut bots = Vec::new();
        for agent in prepared.setup.players() {
            let needs_bot = !agent.is_human() && agent.as_policy().is_none();
            bots.push(if needs_bot {
                Some(Bot::new(agent, rulebook)?)
            } else {
                None
            });
        }
        Ok(Self {
            house: H::open(rulebook)?,
            bots,
            prepared: prepared.clone(),
        })
    }
}

/// One thread's runtimes and teachers, by setup. Each is made when it is first needed.
pub(super) struct Runtimes<H> {
    pub catalogue: Arc<Catalogue>,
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
        let rulebook = &self.catalogue.setups[setup].setup.rulebook;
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
