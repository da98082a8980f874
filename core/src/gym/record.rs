//! Every decision of some games, to learn from.

use std::ops::Range;
use std::sync::Arc;

use super::rehearsal::no_caller;
use super::vec_env::VecEnv;
use super::{Layout, Plan, Table, reward};
use crate::engine::{Ending, Plain};
use crate::game::Setup;
use crate::lua::{FromLuaRules, Vm};
use crate::nouns::{Id, Seat};
use crate::parallel::threads_or_cores;
use crate::{Result, interrupt};

/// A row for each decision, game by game, as whoever made it saw it.
#[derive(Default)]
#[non_exhaustive]
pub struct Recording {
    pub observation_names: Vec<String>,
    pub action_names: Vec<String>,
    pub observations: Vec<f32>,
    pub masks: Vec<i8>,
    pub actions: Vec<i64>,
    pub seats: Vec<i64>,
    pub games: Vec<u64>,
    pub setups: Vec<i64>,
    /// These three are of a seat's last row in a game.
    pub rewards: Vec<f32>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
}

impl Recording {
    /// Of the games of these numbers, which are those that a batch of `seed` plays. Each draws one
    /// of the setups.
    pub fn of(
        setups: &[Setup],
        layout: Option<Arc<Layout>>,
        seed: u64,
        numbers: Range<u64>,
        threads: Option<usize>,
    ) -> Result<Self> {
        let tables = setups
            .iter()
            .map(|setup| Table::new(setup.clone(), Some(0)))
            .collect();
        let plan = Plan::of_whole_games(
            tables,
            layout,
            numbers.end - numbers.start,
            threads_or_cores(threads)?,
        )?;
        if plan.has_scripts() {
            Self::make::<Vm>(&plan, seed, numbers)
        } else {
            Self::make::<Plain>(&plan, seed, numbers)
        }
    }

    fn make<H: FromLuaRules>(plan: &Plan, seed: u64, numbers: Range<u64>) -> Result<Self> {
        let mut env = VecEnv::<H>::new(plan)?;
        let observation_names = env.tables.spaces().observation_names.clone();
        let action_names = env.tables.spaces().action_names.clone();
        let mut recording = Self {
            observation_names,
            action_names,
            ..Self::default()
        };
        let lanes = env.lanes.len();
        for first in numbers.clone().step_by(lanes) {
            env.play_out(
                seed,
                first..numbers.end.min(first.saturating_add(lanes as u64)),
                &|_| None,
                &mut no_caller,
            )?;
            recording.add(&mut env)?;
        }
        Ok(recording)
    }

    fn add<H: FromLuaRules>(
        &mut self,
        VecEnv {
            lanes,
            dealers,
            tables,
            ..
        }: &mut VecEnv<H>,
    ) -> Result<()> {
        for lane in lanes {
            interrupt::poll()?;
            let mut last_rows = [None; Seat::LIMIT];
            lane.retell(&dealers[0], |lane, dealer, play| {
                let spaces = &dealer.shared.spaces;
                let position = lane.run.position();
                let seat = position.step().decider().unwrap_or_default().index();
                let (observation, mask) = spaces.view((&dealer.house, &lane.run.state), seat)?;
                last_rows[seat] = Some(self.actions.len());
                self.observations.extend(observation);
                self.masks.extend(mask);
                self.actions.push(spaces.action_near(position, play));
                self.seats.push(seat as i64);
                Ok(())
            })?;
            let rows = self.actions.len();
            let position = lane.run.position();
            let ruleset = &tables.all[lane.episode.table].spaces.ruleset;
            self.games.resize(rows, lane.episode.number);
            self.setups.resize(rows, lane.episode.table as i64);
            self.rewards.resize(rows, 0.0);
            self.terminated.resize(rows, false);
            self.truncated.resize(rows, false);
            for (seat, row) in ruleset
                .seats()
                .zip(last_rows)
                .filter_map(|(seat, row)| Some((seat, row?)))
            {
                self.rewards[row] = reward::result(position, ruleset.players, seat) as f32;
                self.truncated[row] =
                    position.ending() == Some(Ending::Cap) && position.is_in(seat);
                self.terminated[row] = !self.truncated[row];
            }
        }
        Ok(())
    }
}
