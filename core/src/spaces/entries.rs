//! Where an observation's entries go. The encoder is written once, against [`Entries`]. Depending
//! on the implementation that it is given, it writes a row, writes into a layout, or lists the
//! names.

/// No entry is further than this from 0.
pub const BOUND: f32 = 64.0;

/// A variable may be a flag, an index or a sum, so it is shown on a scale where 0 is 0 and 1 is 1.
pub(super) fn squashed(value: f32) -> f32 {
    if value == 0.0 {
        0.0
    } else {
        (value.abs() + 1.0).log2().min(BOUND).copysign(value)
    }
}

/// `rank` 0 is the observer, and the others follow in order of play.
pub(super) fn of_rank(rank: usize, what: &str) -> String {
    if rank == 0 {
        what.into()
    } else {
        format!("opponent{rank}.{what}")
    }
}

/// Names are passed as closures, so that they cost nothing unless they are wanted.
pub(super) trait Entries {
    /// The next block of `count` entries, all zero so far.
    fn next(&mut self, count: usize, name: impl Fn(usize) -> String) -> &mut [f32];

    #[inline(always)]
    fn put(&mut self, value: f32, name: impl Fn() -> String) {
        self.next(1, |_| name())[0] = value;
    }

    #[inline(always)]
    fn one_hot(&mut self, count: usize, hot: Option<usize>, name: impl Fn(usize) -> String) {
        let entries = self.next(count, name);
        if let Some(hot) = hot {
            entries[hot] = 1.0;
        }
    }
}

/// One block after another.
impl Entries for &mut [f32] {
    #[inline(always)]
    fn next(&mut self, count: usize, _: impl Fn(usize) -> String) -> &mut [f32] {
        let (entries, rest) = std::mem::take(self).split_at_mut(count);
        *self = rest;
        entries
    }
}

/// Each block where a layout has it.
pub(super) struct Placed<'a> {
    pub row: &'a mut [f32],
    pub starts: std::slice::Iter<'a, u32>,
}

impl Entries for Placed<'_> {
    #[inline(always)]
    fn next(&mut self, count: usize, _: impl Fn(usize) -> String) -> &mut [f32] {
        &mut self.row[self.starts.next().map_or(0, |&start| start as usize)..][..count]
    }
}

/// The names in each block.
#[derive(Default)]
pub(super) struct EntryNames {
    pub blocks: Vec<Vec<String>>,
    unread: Vec<f32>,
}

impl Entries for EntryNames {
    fn next(&mut self, count: usize, name: impl Fn(usize) -> String) -> &mut [f32] {
        self.blocks.push((0..count).map(name).collect());
        self.unread.resize(count, 0.0);
        &mut self.unread
    }
}
