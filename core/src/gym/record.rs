//! A dataset of every decision in some games, for offline learning.

use std::ops::Range;
use std::sync::Arc;

use super::batched_rollout::{play_whole_games, spec_without_learners};
use super::lane::Lane;
use super::lanes::Lanes;
use super::runtime::Runtimes;
use super::{EnvSetup, EnvSpec, VecEnv, reward};
use crate::Result;
use crate::internal::engine::Ending;
use crate::internal::game::Setup;
use crate::internal::interrupt;
use crate::internal::lua::{FromLuaRules, with_house_rules};
use crate::internal::memory::reserve;
use crate::internal::nouns::{Id, Seat};
use crate::internal::parallel::{blocks, threads_or_cores};
use crate::internal::playout::Seating;
use crate::internal::spaces::Layout;

/// A row for each decision, game by game, as the player who made it saw it.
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
    /// The reward and the two flags are set only in a seat's last row of a game.
    pub rewards: Vec<f32>,
    pub terminated: Vec<bool>,
    pub truncated: Vec<bool>,
}

/// Records the games that a batch of `seed` plays under these numbers. Each draws one of `setups`,
/// by their `weights` if they have any.
pub fn record(
    setups: &[Setup],
    weights: Option<&[f64]>,
    layout: Option<Arc<Layout>>,
    seed: u64,
    numbers: Range<u64>,
    threads: Option<usize>,
) -> Result<Recording> {
    let games = numbers.end - numbers.start;
    let entries = setups
        .iter()
        .map(|setup| EnvSetup::new(setup.clone(), Some(0)));
    let spec = spec_without_learners(entries.collect(), layout, games, threads_or_cores(threads)?)?;
    with_house_rules!(spec.has_scripts(), H => record_under::<H>(&spec, weights, seed, numbers))
}

fn record_under<H: FromLuaRules>(
    spec: &EnvSpec,
    weights: Option<&[f64]>,
    seed: u64,
    numbers: Range<u64>,
) -> Result<Recording> {
    let mut env = Lanes::<H>::new(spec)?;
    if let Some(weights) = weights {
        env.set_weights(weights)?;
    }
    let spaces = env.catalogue.spaces();
    let mut recording = Recording {
        observation_names: spaces.observation_names.clone(),
        action_names: spaces.action_names.clone(),
        ..Recording::default()
    };
    for block in blocks(numbers.clone(), env.lanes.len() as u64) {
        let games_done = block.end - numbers.start;
        play_whole_games(&mut env, seed, block, Seating::FIXED)?;
        let new_rows = env.lanes.iter().map(|lane| lane.decisions().len()).sum();
        recording.make_room(
            new_rows,
            (numbers.end - numbers.start) as f64 / games_done as f64,
        )?;
        for lane in &mut env.lanes {
            interrupt::poll()?;
            recording.add_game(lane, &env.runtimes[0])?;
        }
    }
    Ok(recording)
}

impl Recording {
    /// Makes room for `new_rows`. If it must grow, it grows for the whole record, which is expected
    /// to be `growth` times as large. So a record that cannot fit is refused early.
    fn make_room(&mut self, new_rows: usize, growth: f64) -> Result<()> {
        const WHAT: &str = "the record";
        let rows = self.actions.len();
        if self.actions.capacity() - rows >= new_rows {
            return Ok(());
        }
        let more =
            (((rows + new_rows) as f64 * growth).ceil() as usize).max(rows + new_rows) - rows;
        let entries = more.saturating_mul(self.observation_names.len());
        let flags = more.saturating_mul(self.action_names.len());
        reserve(&mut self.observations, entries, WHAT)?;
        reserve(&mut self.masks, flags, WHAT)?;
        reserve(&mut self.actions, more, WHAT)?;
        reserve(&mut self.seats, more, WHAT)?;
        reserve(&mut self.games, more, WHAT)?;
        reserve(&mut self.setups, more, WHAT)?;
        reserve(&mut self.rewards, more, WHAT)?;
        reserve(&mut self.terminated, more, WHAT)?;
        reserve(&mut self.truncated, more, WHAT)
    }

    /// Replays the finished game in `lane`, and adds its rows.
    fn add_game<H: FromLuaRules>(
        &mut self,
        lane: &mut Lane<H>,
        runtimes: &Runtimes<H>,
    ) -> Result<()> {
        let mut last_rows = [None; Seat::LIMIT];
        lane.replay(runtimes, |runtime, run, play| {
            let spaces = &runtime.prepared.spaces;
            let seat = run.position().step().decider().unwrap_or_default().index();
            let (observation, mask) = spaces.observation(&runtime.house, &run.state, seat)?;
            last_rows[seat] = Some(self.actions.len());
            self.observations.extend(observation);
            self.masks.extend(mask);
            self.actions
                .push(spaces.nearest_action(run.position(), play));
            self.seats.push(seat as i64);
            Ok(())
        })?;

        let rows = self.actions.len();
        self.games.resize(rows, lane.episode.number);
        self.setups.resize(rows, lane.episode.setup as i64);
        self.rewards.resize(rows, 0.0);
        self.terminated.resize(rows, false);
        self.truncated.resize(rows, false);

        let position = lane.run.position();
        let ruleset = &runtimes.catalogue.setups[lane.episode.setup].spaces.ruleset;
        for seat in ruleset.seats() {
            let Some(row) = last_rows[seat.index()] else {
                continue;
            };
            self.rewards[row] = reward::final_reward(position, ruleset.players, seat) as f32;
            self.truncated[row] = position.ending() == Some(Ending::Cap) && position.is_in(seat);
            self.terminated[row] = !self.truncated[row];
        }
        Ok(())
    }
}
