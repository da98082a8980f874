//! Dividing a call on all the lanes into jobs, and working through them on one thread.

use super::lane::{Lane, Work};
use super::runtime::Runtimes;
use super::step::RowSize;
use super::{ObservationBuffers, StepResult};
use crate::Result;
use crate::internal::lua::FromLuaRules;
use crate::internal::prefetch::prefetch;

/// How each lane begins its part of a call. It is given the lane's index.
pub(super) type BeginLane<'a, H> =
    &'a (dyn Fn(usize, &mut Lane<H>, &Runtimes<H>, &mut StepResult) -> Result<()> + Sync);

/// Some neighbouring lanes, with their parts of the output.
pub(super) struct LaneChunk<'a, H: FromLuaRules> {
    pub first_index: usize,
    pub lanes: &'a mut [Lane<H>],
    pub results: &'a mut [StepResult],
    pub buffers: ObservationBuffers<'a>,
}

impl<'a, H: FromLuaRules> LaneChunk<'a, H> {
    /// Splits it into chunks of `length` lanes.
    pub fn split(self, length: usize, row_size: RowSize) -> impl Iterator<Item = Self> {
        let Self {
            first_index,
            lanes,
            results,
            mut buffers,
        } = self;
        let parts = lanes.chunks_mut(length).zip(results.chunks_mut(length));
        parts
            .enumerate()
            .map(move |(number, (lanes, results))| Self {
                first_index: first_index + number * length,
                buffers: buffers.take_rows(lanes.len(), row_size),
                lanes,
                results,
            })
    }

    #[inline(always)]
    pub fn into_jobs(self, row_size: RowSize) -> impl Iterator<Item = Job<'a, H>> {
        let Self {
            first_index,
            lanes,
            results,
            mut buffers,
        } = self;
        lanes
            .iter_mut()
            .zip(results)
            .enumerate()
            .map(move |(offset, (lane, result))| Job {
                index: first_index + offset,
                lane,
                result,
                row: buffers.take_rows(1, row_size),
            })
    }
}

/// One lane, with its part of the output.
pub(super) struct Job<'a, H: FromLuaRules> {
    index: usize,
    pub lane: &'a mut Lane<H>,
    result: &'a mut StepResult,
    row: ObservationBuffers<'a>,
}

impl<H: FromLuaRules> Job<'_, H> {
    pub fn reborrow(&mut self) -> Job<'_, H> {
        Job {
            index: self.index,
            lane: self.lane,
            result: self.result,
            row: self.row.reborrow(),
        }
    }

    /// Asks the processor for what this job reads, while another is still being worked on.
    #[inline(always)]
    fn prefetch(&self, runtimes: &Runtimes<H>, setup_at_hand: usize) {
        self.lane.prefetch();
        if runtimes.catalogue.setups.len() > 1 {
            prefetch(self.row.observations);
            if self.lane.episode.setup != setup_at_hand {
                runtimes.prefetch(self.lane.episode.setup);
            }
        }
    }
}

/// With `begin`, it begins call number `call` in every lane and advances it. Without, it advances
/// only the lanes that still have work.
#[inline(always)]
pub(super) fn work_through<'a, H: FromLuaRules>(
    jobs: impl Iterator<Item = Job<'a, H>>,
    runtimes: &Runtimes<H>,
    begin: Option<BeginLane<H>>,
    call: u64,
) -> Result<()> {
    let mut jobs = jobs.peekable();
    while let Some(Job {
        index,
        lane,
        result,
        mut row,
    }) = jobs.next()
    {
        if let Some(next) = jobs.peek() {
            next.prefetch(runtimes, lane.episode.setup);
        }
        if let Some(begin) = begin {
            lane.begin_call(call);
            *result = StepResult::default();
            begin(index, lane, runtimes, result).map_err(|error| lane.locate(error))?;
        } else if lane.work == Work::Done {
            continue;
        }
        lane.advance(runtimes, result, &mut row)
            .map_err(|error| lane.locate(error))?;
    }
    Ok(())
}
