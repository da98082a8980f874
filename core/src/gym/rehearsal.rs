//! Whole games in lanes, so that each policy is asked about many at once.

use std::ops::Range;
use std::sync::Arc;

use super::lane::{Lane, Work};
use super::tables::Dealers;
use super::vec_env::VecEnv;
use super::{Autoreset, Config, Frame, Layout, Plan, Policies, Signal, Start, Table};
use crate::chance::Run;
use crate::engine::{Move, Plain};
use crate::game::{Player, Setup};
use crate::lua::{FromLuaRules, Vm};
use crate::nouns::{Id, Seat};
use crate::{Error, Result};

/// A game that is over.
pub(crate) struct Played {
    /// By seat: which of the setup's players sat there.
    pub players: [usize; Seat::LIMIT],
    pub decisions: Vec<Move>,
    pub end: Run<()>,
}

/// How many seats on the players sit in the game of a number. With none, the first one's seat is
/// drawn.
pub(crate) type Shifts<'a> = &'a (dyn Fn(u64) -> Option<usize> + Sync);

pub(crate) trait Rehearsal {
    /// Plays the games of these numbers. After fewer than it was opened for, it can play no more.
    fn play(
        &mut self,
        seed: u64,
        numbers: Range<u64>,
        shifts: Shifts,
        policies: Policies,
    ) -> Result<Vec<Played>>;
}

impl dyn Rehearsal {
    /// The games that go on at once. It is fixed, so that what a policy is asked does not depend on
    /// the threads.
    pub const AT_ONCE: u64 = 8192;

    pub fn open(setup: &Setup, games: u64, threads: usize) -> Result<Box<Self>> {
        let plan =
            Plan::of_whole_games(vec![Table::new(setup.clone(), None)], None, games, threads)?;
        Ok(if plan.has_scripts() {
            Box::new(VecEnv::<Vm>::new(&plan)?)
        } else {
            Box::new(VecEnv::<Plain>::new(&plan)?)
        })
    }
}

impl Plan {
    pub(super) fn of_whole_games(
        tables: Vec<Table>,
        layout: Option<Arc<Layout>>,
        games: u64,
        threads: usize,
    ) -> Result<Self> {
        if tables
            .iter()
            .flat_map(|table| table.setup.players())
            .any(|player| matches!(player, Player::Human))
        {
            return Err(Error::usage(
                "a bot or a policy is needed here, and `human` is neither",
            ));
        }
        let lanes = games.clamp(1, <dyn Rehearsal>::AT_ONCE) as usize;
        let autoreset = Autoreset::Disabled;
        Ok(Self::new(
            tables,
            layout,
            Config {
                lanes,
                threads,
                seat: None,
                dense: false,
                strict: false,
                autoreset,
            },
        ))
    }
}

impl<H: FromLuaRules> VecEnv<H> {
    /// Leaves each game in its lane.
    pub fn play_out(
        &mut self,
        seed: u64,
        numbers: Range<u64>,
        shifts: Shifts,
        policies: Policies,
    ) -> Result<()> {
        self.lanes.truncate((numbers.end - numbers.start) as usize);
        let deal = |at, lane: &mut Lane<H>, dealers: &Dealers<H>, _: &mut Signal| {
            let number = numbers.start + at as u64;
            lane.deal(dealers, (seed, number), &Start::default())?;
            if let Some(shift) = shifts(number) {
                let seats = dealers.at(lane.episode.table)?.house.ruleset().players;
                lane.episode.seat = shift % seats;
                lane.episode.rotated = Some(seats as u8);
            }
            lane.work = Work::Step;
            Ok(())
        };
        self.drive(
            &deal,
            Frame {
                observations: &mut [],
                masks: &mut [],
            },
            policies,
        )
    }
}

impl<H: FromLuaRules> Rehearsal for VecEnv<H> {
    fn play(
        &mut self,
        seed: u64,
        numbers: Range<u64>,
        shifts: Shifts,
        policies: Policies,
    ) -> Result<Vec<Played>> {
        self.play_out(seed, numbers, shifts, policies)?;
        let played = |Lane {
                          episode,
                          decisions,
                          run,
                          ..
                      }: &Lane<H>| Played {
            players: std::array::from_fn(|seat| episode.player_in(Seat::at(seat))),
            decisions: decisions[episode.first..].to_vec(),
            end: run.map(|_| ()),
        };
        Ok(self.lanes.iter().map(played).collect())
    }
}

/// For lanes in which every policy can be asked by itself.
pub(crate) fn no_caller(_: usize, _: usize, _: Vec<f32>, _: Vec<i8>) -> Result<Vec<i64>> {
    Err(Error::usage(
        "a bot is needed here, and `policy` is not one",
    ))
}
