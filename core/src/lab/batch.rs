//! Sharing games out among threads, in constant memory and in a fixed order.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::Outcome;
use super::detail::Detail;
use super::table::{Table, open_table};
use crate::game::Setup;
use crate::interrupt::{self, Watcher};
use crate::{Error, Result};

const MAX_THREADS: usize = 1024;
const MAX_BLOCK: u64 = 2048;
/// Blocks under way for each thread: enough that a slow one keeps nobody waiting.
const BLOCKS_AHEAD: usize = 8;

/// Told how many more games have been played.
pub type Progress<'a> = &'a mut dyn FnMut(u64);

#[derive(Clone, Copy, Debug)]
pub struct Batch {
    pub seed: u64,
    pub first_game: u64,
    pub games: u64,
    /// One for each core, if not given.
    pub threads: Option<usize>,
    /// Moves the players one seat on for each game.
    pub rotate: bool,
    /// Listens to every event, which is slower.
    pub detail: bool,
}

impl Batch {
    pub fn new(seed: u64, games: u64) -> Self {
        Self { seed, first_game: 0, games, threads: None, rotate: false, detail: false }
    }

    pub(crate) fn numbers(&self) -> Result<Range<u64>> {
        match self.first_game.checked_add(self.games) {
            _ if self.games == 0 => Err(Error::usage("a batch needs at least one game")),
            Some(end) => Ok(self.first_game..end),
            None => Err(Error::usage(format!("game numbers end at {}", u64::MAX))),
        }
    }

    /// How many seats on the players sit in game `number`.
    pub(super) fn shift(&self, number: u64, players: usize) -> usize {
        if self.rotate { (number % players as u64) as usize } else { 0 }
    }

    /// Plays each game under each of `setups`. `absorb` gets the outcomes by game and then by setup,
    /// on this thread; so the first error is that of the lowest game, whichever thread met it.
    pub(super) fn run(
        &self,
        setups: &[&Setup],
        absorb: &mut dyn FnMut(&[Outcome]) -> Result<()>,
    ) -> Result<Vec<Option<Detail>>> {
        let numbers = self.numbers()?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = check_threads(self.threads.unwrap_or_else(cores))?.min(self.games as usize);
        let open = |_| setups.iter().map(|setup| open_table(setup, self)).collect::<Result<_>>().map(Mutex::new);
        let workers: Vec<Mutex<Vec<Box<dyn Table>>>> = (0..threads).map(open).collect::<Result<_>>()?;
        let size = (self.games / (64 * threads as u64)).clamp(1, MAX_BLOCK);
        let mut blocks =
            numbers.clone().step_by(size as usize).map(|first| first..first.saturating_add(size).min(numbers.end));
        let stop = Arc::new(AtomicBool::new(false));
        let work = |block: Range<u64>| {
            let worker = &workers[rayon::current_thread_index().unwrap_or(0)];
            let mut tables = worker.lock().unwrap_or_else(PoisonError::into_inner);
            interrupt::watching(Watcher::Flag(stop.clone()), || play_block(&mut tables, block))
        };
        // A pool of its own, which is gone when this returns: a global one would hang a forked child.
        let coordinate = |pool: &rayon::ThreadPool| {
            pool.in_place_scope_fifo(|scope| {
                let mut under_way = VecDeque::new();
                let mut coordinate = || loop {
                    for block in blocks.by_ref().take(BLOCKS_AHEAD * threads - under_way.len()) {
                        let ((sender, receiver), work) = (mpsc::sync_channel(1), &work);
                        scope.spawn_fifo(move |_| drop(sender.send(work(block))));
                        under_way.push_back(receiver);
                    }
                    let Some(oldest) = under_way.pop_front() else { return Ok(()) };
                    absorb(&interrupt::receive(&oldest)?.ok_or_else(interrupt::interrupted)??)?;
                };
                let done: Result<()> = coordinate();
                stop.store(true, Ordering::Relaxed);
                done
            })
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_scoped(|thread| thread.run(), coordinate);
        pool.map_err(|error| Error::usage(format!("{threads} threads could not be started: {error}")))??;

        let mut details = vec![None; setups.len()];
        for worker in workers {
            for (total, table) in details.iter_mut().zip(worker.into_inner().unwrap_or_else(PoisonError::into_inner)) {
                Detail::merge(total, table.into_detail());
            }
        }
        Ok(details)
    }
}

pub(crate) fn check_threads(threads: usize) -> Result<usize> {
    match threads {
        1..=MAX_THREADS => Ok(threads),
        _ => Err(Error::usage(format!("threads must be from 1 to {MAX_THREADS}, not {threads}"))),
    }
}

fn play_block(tables: &mut [Box<dyn Table>], block: Range<u64>) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::with_capacity(tables.len() * (block.end - block.start) as usize);
    for number in block {
        interrupt::poll()?;
        for table in &mut *tables {
            outcomes.push(table.play(number)?);
        }
    }
    Ok(outcomes)
}
