//! The setups of some lanes, and what each thread needs to play them.

use std::cell::OnceCell;
use std::sync::Arc;

use super::{Config, Plan, Policy, Spaces, Table};
use crate::bots::Bot;
use crate::game::{Game, Player, Setup};
use crate::lua::FromLuaRules;
use crate::nouns::{Id, Seat};
use crate::prefetch::prefetch;
use crate::{Error, Result};

/// Who is asked about all the lanes that wait for it, in one call.
pub(super) enum Asked {
    Caller(usize),
    Policy(Arc<Policy>),
}

/// What all lanes at one table have in common.
pub(super) struct Shared {
    pub spaces: Spaces,
    pub config: Config,
    pub learners: usize,
    pub max_steps: Option<u64>,
    pub setup: Setup,
    /// For each player that is a policy: its place among those that are asked, and what it is
    /// shown.
    pub policies: Vec<Option<(usize, Spaces)>>,
    is_solo: bool,
}

impl Shared {
    /// The seat of the only learner, if there is but one and their game ends with their bankruptcy.
    #[inline]
    pub fn solo(&self, seat: usize) -> Option<Seat> {
        self.is_solo.then(|| Seat::at(seat))
    }
}

pub(super) struct Tables {
    pub all: Vec<Arc<Shared>>,
    pub asked: Vec<Asked>,
}

impl Tables {
    pub fn new(plan: &Plan) -> Result<Self> {
        if plan.tables.is_empty() || plan.tables.len() > 1 && plan.layout.is_none() {
            return Err(Error::usage(
                "there must be one setup, or else several and a layout",
            ));
        }
        let mut tables = Self {
            all: Vec::new(),
            asked: Vec::new(),
        };
        for (number, table) in plan.tables.iter().enumerate() {
            let located = |error: Error| {
                if plan.tables.len() > 1 {
                    error.noting(format!("setup {number}"))
                } else {
                    error
                }
            };
            tables.add(plan, table).map_err(located)?;
        }
        Ok(tables)
    }

    fn add(
        &mut self,
        plan: &Plan,
        Table {
            setup,
            seat,
            policies: numbers,
        }: &Table,
    ) -> Result<()> {
        let players = setup.players();
        let ruleset = &setup.rulebook.ruleset;
        let learners = players
            .iter()
            .filter(|player| matches!(player, Player::Human))
            .count();
        seat.map(|seat| ruleset.seat(seat)).transpose()?;
        if learners > usize::from(matches!(players[0], Player::Human)) && learners < players.len() {
            return Err(Error::usage(
                "an opponent is a bot or a policy, and `human` is neither",
            ));
        }
        let mut policies = Vec::new();
        for (at, player) in players.iter().enumerate() {
            let own = player
                .as_policy()
                .map(|policy| Asked::Policy(policy.clone()));
            let callers = matches!(player, Player::Policy)
                .then(|| Asked::Caller(*numbers.get(at).unwrap_or(&at)));
            let layout = player
                .as_policy()
                .and_then(|policy| policy.layout.as_deref())
                .or(plan.layout.as_deref());
            let seated = |asked| {
                Spaces::within(layout, ruleset).map(|spaces| (self.place_of(asked), spaces))
            };
            policies.push(own.or(callers).map(seated).transpose()?);
        }
        self.all.push(Arc::new(Shared {
            spaces: Spaces::within(plan.layout.as_deref(), ruleset)?,
            config: Config {
                seat: *seat,
                ..plan.config
            },
            learners,
            max_steps: plan.max_steps,
            setup: setup.clone(),
            policies,
            is_solo: learners == 1 && !ruleset.judges(),
        }));
        Ok(())
    }

    fn place_of(&mut self, asked: Asked) -> usize {
        let known = self.asked.iter().position(|known| match (known, &asked) {
            (Asked::Caller(known), Asked::Caller(new)) => known == new,
            (Asked::Policy(known), Asked::Policy(new)) => Arc::ptr_eq(known, new),
            _ => false,
        });
        known.unwrap_or_else(|| {
            self.asked.push(asked);
            self.asked.len() - 1
        })
    }

    /// Every table's have the same names.
    pub fn spaces(&self) -> &Spaces {
        &self.all[0].spaces
    }

    pub fn check(&self, table: usize) -> Result<usize> {
        let wrong = || {
            Error::usage(format!(
                "the setups are 0 to {}, not {table}",
                self.all.len() - 1
            ))
        };
        self.all.get(table).map(|_| table).ok_or_else(wrong)
    }

    /// The first table at which `game` can go on; or the `picked` one, if it can there.
    pub fn of_game(&self, game: &Game, picked: Option<usize>) -> Result<usize> {
        let among = picked.map_or(Ok(0..self.all.len()), |table| {
            self.check(table).map(|it| it..it + 1)
        })?;
        let rulebook = |at: usize| &self.all[at].setup.rulebook;
        let games = game.rulebook().fingerprint();
        let misfit = |at| {
            games
                .misfit(rulebook(at).fingerprint())
                .or_else(|| games.drift(rulebook(at).fingerprint()))
        };
        let own = among
            .clone()
            .find(|&at| Arc::ptr_eq(rulebook(at), game.rulebook()));
        let same = own.or_else(|| {
            among
                .clone()
                .find(|&at| rulebook(at).fingerprint() == games)
        });
        same.or_else(|| among.clone().find(|&at| misfit(at).is_none()))
            .ok_or_else(|| {
                let whose = if self.all.len() > 1 {
                    format!("setup {}", among.start)
                } else {
                    "this setup".into()
                };
                let nor = if among.len() > 1 {
                    ", nor of any other"
                } else {
                    ""
                };
                let why = misfit(among.start)
                    .map(|why| why.worded(&|_| None))
                    .unwrap_or_default();
                Error::usage(format!("the game is not of {whose}{nor}: {why}"))
            })
    }
}

/// A thread's house rules at one table, and the bot for each of its players that is one.
pub(super) struct Dealer<H> {
    pub house: H,
    pub bots: Vec<Option<Bot>>,
    pub shared: Arc<Shared>,
}

/// A thread's own. Each dealer and each teacher's bot is made when it is first needed, since it may
/// be a Lua VM.
pub(super) struct Dealers<H> {
    pub tables: Arc<Tables>,
    dealers: Vec<OnceCell<Dealer<H>>>,
    teachers: Vec<(Player, Vec<OnceCell<Bot>>)>,
}

#[inline(always)]
fn made<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    #[cold]
    fn fill<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
        make().map(|made| cell.get_or_init(|| made))
    }
    cell.get().map_or_else(|| fill(cell, make), Ok)
}

impl<H: FromLuaRules> Dealers<H> {
    pub fn new(tables: &Arc<Tables>) -> Self {
        let dealers = tables.all.iter().map(|_| OnceCell::new()).collect();
        Self {
            tables: tables.clone(),
            dealers,
            teachers: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn at(&self, table: usize) -> Result<&Dealer<H>> {
        made(&self.dealers[table], || {
            H::expect(self.dealers.len());
            let shared = self.tables.all[table].clone();
            let rulebook = &shared.setup.rulebook;
            let bot = |player: &Player| {
                player
                    .as_policy()
                    .map_or_else(|| player.bot(rulebook), |_| Ok(None))
            };
            let bots = shared
                .setup
                .players()
                .iter()
                .map(bot)
                .collect::<Result<_>>()?;
            Ok(Dealer {
                house: H::open(rulebook)?,
                bots,
                shared,
            })
        })
    }

    pub fn prefetch(&self, table: usize) {
        prefetch(std::slice::from_ref(&*self.tables.all[table]));
        self.dealers[table]
            .get()
            .inspect(|dealer| prefetch(&dealer.bots));
        self.tables.all[table].spaces.prefetch();
    }

    /// Returns its number.
    pub fn add_teacher(&mut self, teacher: &Player) -> usize {
        self.teachers.push((
            teacher.clone(),
            self.dealers.iter().map(|_| OnceCell::new()).collect(),
        ));
        self.teachers.len() - 1
    }

    pub fn teacher(&self, number: usize, table: usize) -> Result<&Bot> {
        let (teacher, bots) = self
            .teachers
            .get(number)
            .ok_or_else(|| Error::usage("there is no such teacher"))?;
        made(&bots[table], || {
            teacher.need_bot(&self.tables.all[table].setup.rulebook)
        })
    }
}
