//! Questions about every lane that change nothing: a bot's action, an expert's value, and what
//! each legal action leads to.

use super::lane::Lane;
use super::lanes::Lanes;
use super::runtime::Runtimes;
use crate::internal::agent::Bot;
use crate::internal::chance::determinize_for_mover;
use crate::internal::eval::Query;
use crate::internal::interrupt;
use crate::internal::lua::FromLuaRules;
use crate::internal::memory::check_available;
use crate::internal::nouns::Id;
use crate::{Error, Result};

/// A row for each legal action of each lane, lane by lane.
#[derive(Default)]
#[non_exhaustive]
pub struct Successors {
    /// What the player would observe right after the action (the afterstate).
    pub observations: Vec<f32>,
    pub lanes: Vec<i64>,
    pub actions: Vec<i64>,
}

impl<H: FromLuaRules> Lanes<H> {
    /// The action that a teacher would take in each lane.
    pub fn teachers_actions(&mut self, teacher: usize) -> Result<Vec<i64>> {
        self.ask_each_lane(|runtimes, lane| {
            if !lane.awaits_action() {
                return Ok(0);
            }
            let runtime = runtimes.get(lane.episode.setup)?;
            let bot = runtimes.teacher(teacher, lane.episode.setup)?;
            let play = bot.decide(runtime.known_house(), &lane.run)?;
            let spaces = &runtime.prepared.spaces;
            Ok(spaces.nearest_action(lane.run.position(), play))
        })
    }

    /// The chance that a teacher gives the seat which each lane shows, as far as that seat can tell.
    pub fn teachers_values(&mut self, teacher: usize) -> Result<Vec<f64>> {
        self.ask_each_lane(|runtimes, lane| {
            let Bot::Expert(expert) = runtimes.teacher(teacher, lane.episode.setup)? else {
                return Err(Error::usage("only an expert can value a position"));
            };
            let house = runtimes.get(lane.episode.setup)?.known_house();
            let seat = lane.shown_seat();
            let chances = expert.chances(house, &lane.run, Query::for_viewer(Some(seat)))?;
            Ok(chances[seat.index()])
        })
    }

    pub fn all_successors(&mut self) -> Result<Successors> {
        let mut successors = Successors::default();
        let mut counts = Vec::new();
        for (index, lane) in self.lanes.iter().enumerate() {
            let rows_before = successors.actions.len();
            if lane.awaits_action() {
                let spaces = &self.catalogue.setups[lane.episode.setup].spaces;
                let listed = lane.run.position().listed();
                let actions = listed.map(|play| spaces.action_of(play) as i64);
                successors.actions.extend(actions);
            }
            successors
                .lanes
                .resize(successors.actions.len(), index as i64);
            counts.push(successors.actions.len() - rows_before);
        }

        let size = self.catalogue.spaces().observation_names.len();
        let entries = successors.actions.len().saturating_mul(size);
        check_available(entries.saturating_mul(size_of::<f32>()), "the successors")?;
        successors.observations = vec![0.0; entries];
        let mut unwritten = &mut successors.observations[..];
        let rows_of_lane = |count: usize| unwritten.split_off_mut(..count * size);
        let mut by_lane: Vec<&mut [f32]> = counts.into_iter().filter_map(rows_of_lane).collect();

        self.fill_for_each_lane(&mut by_lane, |runtimes, lane, rows| {
            if rows.is_empty() {
                return Ok(());
            }
            let runtime = runtimes.get(lane.episode.setup)?;
            let house = runtime.known_house();
            let before = determinize_for_mover(house, &lane.run.state, lane.run.bot_seed());
            let moves = lane.run.position().legal_decisions();
            let spaces = &runtime.prepared.spaces;
            spaces.write_afterstates(house, &before, moves, rows)
        })?;
        Ok(successors)
    }

    fn ask_each_lane<T: Clone + Default + Send>(
        &mut self,
        ask: impl Fn(&Runtimes<H>, &Lane<H>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut answers = vec![T::default(); self.lanes.len()];
        self.fill_for_each_lane(&mut answers, |runtimes, lane, answer| {
            *answer = ask(runtimes, lane)?;
            Ok(())
        })?;
        Ok(answers)
    }

    /// Gives each lane and its entry of `outputs` to `fill`, on all threads.
    fn fill_for_each_lane<T: Send>(
        &mut self,
        outputs: &mut [T],
        fill: impl Fn(&Runtimes<H>, &Lane<H>, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let work = |runtimes: &mut Runtimes<H>, (lanes, outputs): (&[Lane<H>], &mut [T])| {
            interrupt::poll()?;
            for (lane, output) in lanes.iter().zip(outputs) {
                fill(runtimes, lane, output).map_err(|error| lane.locate(error))?;
            }
            Ok(())
        };
        let length = self.chunk_length();
        let chunks = self.lanes.chunks(length).zip(outputs.chunks_mut(length));
        self.pool.map_ordered(&mut self.runtimes, chunks, work, Ok)
    }
}
