//! Sparse features in memory, and writing them.

use crate::internal::expert::weights::Features;
use crate::internal::nouns::{Id, Seat, Set};

/// The features of any number of positions.
#[derive(Default)]
pub(in crate::internal::expert) struct FeatureBuffer {
    /// Pairs of a row and a value. What lies past the last position's entries is scratch space.
    pub(super) entries: Vec<(u32, f32)>,
    pub(super) positions: Vec<EncodedPosition>,
}

#[derive(Clone, Copy)]
pub(super) struct EncodedPosition {
    /// Seat `i` has the entries from `bounds[i]` up to `bounds[i + 1]`.
    pub(super) bounds: [usize; Seat::LIMIT + 1],
    pub(super) contenders: Set<Seat>,
    pub(super) may_be_capped: bool,
}

impl FeatureBuffer {
    pub fn clear(&mut self) {
        self.positions.clear();
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// A copy without the scratch space.
    pub fn trimmed(&self) -> Self {
        Self {
            entries: self.entries[..self.entries_in_use()].to_vec(),
            positions: self.positions.clone(),
        }
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&self.entries[..]) + size_of_val(&self.positions[..])
    }

    pub fn get(&self, index: usize) -> Features<'_> {
        let EncodedPosition {
            bounds,
            contenders,
            may_be_capped,
        } = self.positions[index];
        Features {
            by_seat: std::array::from_fn(|seat| &self.entries[bounds[seat]..bounds[seat + 1]]),
            contenders,
            may_be_capped,
        }
    }

    pub(super) fn entries_in_use(&self) -> usize {
        self.positions
            .last()
            .map_or(0, |last| last.bounds[Seat::LIMIT])
    }
}

/// Writes one feature after another, as sparse entries.
pub(super) struct SparseWriter<'a> {
    pub(super) entries: &'a mut [(u32, f32)],
    /// Where the next entry goes.
    pub(super) end: usize,
    /// The row of the next feature.
    pub(super) row: usize,
}

impl SparseWriter<'_> {
    /// Writes the next `N` features, zeros included.
    #[inline(always)]
    pub(super) fn dense<const N: usize>(&mut self, values: [f32; N]) {
        for (offset, entry) in self.entries[self.end..][..N].iter_mut().enumerate() {
            *entry = ((self.row + offset) as u32, values[offset]);
        }
        self.row += N;
        self.end += N;
    }

    /// Writes the next `count` features. They are zero, except at the given offsets.
    #[inline(always)]
    pub(super) fn sparse(&mut self, count: usize, values: impl IntoIterator<Item = (usize, f32)>) {
        for (offset, value) in values {
            // The next entry overwrites a zero, which is quicker than a branch.
            self.entries[self.end] = ((self.row + offset) as u32, value);
            self.end += usize::from(value != 0.0);
        }
        self.row += count;
    }

    /// Leaves the next `count` features at zero.
    #[inline(always)]
    pub(super) fn skip(&mut self, count: usize) {
        self.row += count;
    }

    /// Writes the next feature, unless it is zero.
    #[inline(always)]
    pub(super) fn single(&mut self, value: f32) {
        self.sparse(1, [(0, value)]);
    }

    #[inline(always)]
    pub(super) fn one_hot(&mut self, count: usize, hot: usize) {
        self.sparse(count, [(hot, 1.0)]);
    }
}
