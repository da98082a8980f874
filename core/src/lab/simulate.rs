//! Playing a batch, in constant memory and in a fixed order.

use std::ops::Range;

use super::detail::Detail;
use super::worker::{Extras, Worker, open_worker};
use super::{Batch, Outcome, Progress, Report, Tally};
use crate::game::Setup;
use crate::gym::{Played, Rehearsal, no_caller};
use crate::parallel::{WorkerPool, threads_or_cores};
use crate::{Result, interrupt};

const MAX_BLOCK: u64 = 2048;
/// Where luck is measured, so that progress still shows.
const MAX_SLOW_BLOCK: u64 = 16;

/// Plays a batch, and hands each game's outcome to `each` in the order of their numbers.
pub fn simulate(
    setup: &Setup,
    batch: &Batch,
    each: &mut dyn FnMut(&[Outcome]) -> Result<()>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    let mut details = batch.run(&[setup], &mut |outcomes| {
        outcomes.iter().for_each(|outcome| tally.add(outcome));
        each(outcomes)
    })?;
    Ok(Tally {
        detail: details.pop().flatten(),
        ..tally
    })
}

impl Batch {
    /// Plays the batch.
    pub fn report(&self, setup: &Setup) -> Result<Report> {
        self.report_with(setup, &mut drop)
    }

    pub(super) fn report_with(&self, setup: &Setup, progress: Progress) -> Result<Report> {
        let tally = simulate(setup, self, &mut |outcomes| {
            progress(outcomes.len() as u64);
            Ok(())
        })?;
        Ok(tally.report(setup, self))
    }

    /// Plays each game under each of `setups`. `absorb` gets the outcomes by game and then by
    /// setup.
    pub(super) fn run(
        &self,
        setups: &[&Setup],
        absorb: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Vec<Option<Detail>>> {
        self.run_tables(
            &Vec::from_iter(setups.iter().map(|&setup| (setup, Extras::default()))),
            absorb,
        )
    }

    pub(super) fn run_tables(
        &self,
        setups: &[(&Setup, Extras)],
        absorb: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Vec<Option<Detail>>> {
        let numbers = self.numbers()?;
        let threads = threads_or_cores(self.threads)?.min(self.games as usize);
        let open = |_| {
            setups
                .iter()
                .map(|(setup, extras)| open_worker(setup, self, extras))
                .collect()
        };
        let mut workers: Vec<Vec<Box<dyn Worker>>> =
            (0..threads).map(open).collect::<Result<_>>()?;
        let most = if setups.iter().any(|(_, extras)| extras.expert.is_some()) {
            MAX_SLOW_BLOCK
        } else {
            MAX_BLOCK
        };
        let size = (self.games / (64 * threads as u64)).clamp(1, most);
        let mut crew = WorkerPool::default();
        let mut rehearsals = Vec::new();
        for (setup, extras) in setups {
            let is_needed = extras.draws_seat
                || setup
                    .players
                    .iter()
                    .any(|player| player.as_policy().is_some());
            rehearsals.push(
                is_needed
                    .then(|| <dyn Rehearsal>::open(setup, self.games, threads))
                    .transpose()?,
            );
        }
        let at_once = if rehearsals.iter().any(Option::is_some) {
            <dyn Rehearsal>::AT_ONCE
        } else {
            self.games
        };
        for numbers in blocks(numbers, at_once) {
            let mut played = Vec::new();
            for (rehearsal, (setup, extras)) in rehearsals.iter_mut().zip(setups) {
                let shifts = |number| extras.shift(self, number, setup.players.len());
                let games = rehearsal
                    .as_mut()
                    .map(|it| it.play(self.seed, numbers.clone(), &shifts, &mut no_caller));
                played.push(games.transpose()?.unwrap_or_default());
            }
            let work = |own: &mut Vec<_>, block| play_block(own, block, (numbers.start, &played));
            crew.map_ordered(
                &mut workers,
                blocks(numbers.clone(), size),
                work,
                |outcomes| absorb(&outcomes),
            )?;
        }
        let merged = |side: usize| {
            workers
                .iter()
                .filter_map(|own| own[side].detail())
                .reduce(Detail::merged)
        };
        Ok((0..setups.len()).map(merged).collect())
    }
}

pub(super) fn blocks(numbers: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    numbers
        .clone()
        .step_by(size as usize)
        .map(move |at| at..at.saturating_add(size).min(numbers.end))
}

/// `played` has for each worker the games that policies have played, from number `first`, if there
/// are any.
fn play_block(
    workers: &mut [Box<dyn Worker>],
    block: Range<u64>,
    (first, played): (u64, &[Vec<Played>]),
) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::with_capacity(workers.len() * (block.end - block.start) as usize);
    for number in block {
        interrupt::poll()?;
        for (worker, played) in workers.iter_mut().zip(played) {
            outcomes.push(worker.play(number, played.get((number - first) as usize))?);
        }
    }
    Ok(outcomes)
}
