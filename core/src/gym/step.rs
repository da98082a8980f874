//! What a step returns.

use crate::internal::nouns::{Id, Seat, Set};

/// What one step of one lane gave, beside its observation and its mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepResult {
    /// Whose observation it is.
    pub seat: Seat,
    /// The learner's reward, if there is only one learner.
    pub reward: f32,
    /// Every seat's reward.
    pub rewards: [f32; Seat::LIMIT],
    /// The learners whose game ended in this step.
    pub finished: Set<Seat>,
    pub terminated: bool,
    pub truncated: bool,
    pub illegal: bool,
}

/// Where a step writes its observations and masks, a row for each lane.
pub struct ObservationBuffers<'a> {
    pub observations: &'a mut [f32],
    pub masks: &'a mut [i8],
}

/// The lengths of one lane's observation and mask.
#[derive(Clone, Copy, Default)]
pub(super) struct RowSize {
    pub observation: usize,
    pub mask: usize,
}

impl ObservationBuffers<'_> {
    pub(crate) fn reborrow(&mut self) -> ObservationBuffers<'_> {
        ObservationBuffers {
            observations: self.observations,
            masks: self.masks,
        }
    }

    /// Splits off the first `rows` rows, and keeps the rest.
    pub(super) fn take_rows(&mut self, rows: usize, size: RowSize) -> Self {
        Self {
            observations: self
                .observations
                .split_off_mut(..rows * size.observation)
                .unwrap_or_default(),
            masks: self
                .masks
                .split_off_mut(..rows * size.mask)
                .unwrap_or_default(),
        }
    }
}
