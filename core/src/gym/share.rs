//! A thread's share of a call on the lanes.

use super::lane::{Lane, Work};
use super::tables::Dealers;
use super::{Frame, Signal};
use crate::Result;
use crate::lua::FromLuaRules;
use crate::prefetch::prefetch;

/// How one lane begins its part of a call.
pub(super) type Opening<'a, H> =
    &'a (dyn Fn(usize, &mut Lane<H>, &Dealers<H>, &mut Signal) -> Result<()> + Sync);

/// Some lanes, from the one of this number, with their parts of the output.
pub(super) type Share<'a, H> = (usize, &'a mut [Lane<H>], &'a mut [Signal], Frame<'a>);

/// One lane with its part of the output.
pub(super) struct Job<'a, H: FromLuaRules> {
    number: usize,
    pub lane: &'a mut Lane<H>,
    signal: &'a mut Signal,
    row: Frame<'a>,
}

impl<H: FromLuaRules> Job<'_, H> {
    pub fn reborrow(&mut self) -> Job<'_, H> {
        Job {
            number: self.number,
            lane: self.lane,
            signal: self.signal,
            row: self.row.reborrow(),
        }
    }
}

impl Frame<'_> {
    pub(super) fn reborrow(&mut self) -> Frame<'_> {
        Frame {
            observations: self.observations,
            masks: self.masks,
        }
    }

    /// Takes the first so many entries of each.
    pub(super) fn split_off(&mut self, observations: usize, masks: usize) -> Self {
        Self {
            observations: self
                .observations
                .split_off_mut(..observations)
                .unwrap_or_default(),
            masks: self.masks.split_off_mut(..masks).unwrap_or_default(),
        }
    }
}

/// A row has `size` entries and so many `actions`.
#[inline(always)]
pub(super) fn jobs<H: FromLuaRules>(
    share: Share<H>,
    size: usize,
    actions: usize,
) -> impl Iterator<Item = Job<H>> {
    let (first, lanes, signals, mut frame) = share;
    let numbered = lanes.iter_mut().zip(signals).enumerate();
    numbered.map(move |(at, (lane, signal))| Job {
        number: first + at,
        lane,
        signal,
        row: frame.split_off(size, actions),
    })
}

/// Advances the lanes: all of them after `start`, else those with work.
#[inline(always)]
pub(super) fn work_through<'a, H: FromLuaRules>(
    jobs: impl Iterator<Item = Job<'a, H>>,
    dealers: &Dealers<H>,
    start: Option<Opening<H>>,
    call: u64,
) -> Result<()> {
    let mut jobs = jobs.peekable();
    while let Some(Job {
        number,
        lane,
        signal,
        mut row,
    }) = jobs.next()
    {
        if let Some(next) = jobs.peek() {
            next.lane.prefetch();
            if dealers.tables.all.len() > 1 {
                prefetch(next.row.observations);
                Some(next.lane.episode.table)
                    .filter(|&it| it != lane.episode.table)
                    .inspect(|&it| dealers.prefetch(it));
            }
        }
        if let Some(start) = start {
            lane.begin(call);
            *signal = Signal::default();
            start(number, lane, dealers, signal).map_err(|error| lane.locate(error))?;
        } else if lane.work == Work::None {
            continue;
        }
        lane.advance(dealers, signal, &mut row)
            .map_err(|error| lane.locate(error))?;
    }
    Ok(())
}
