//! TD(λ) on recorded positions, and experience replay.
//!
//! Where a game takes many searches, playing it costs far more than learning from it. Recent games
//! are then kept, and are learnt from again and again, each time with the targets of the latest
//! weights.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::features::FeatureBuffer;
use super::weights::Weights;
use crate::internal::chance::Stream;
use crate::internal::eval::Prediction;

/// A trajectory is replayed in pieces of at most this many positions.
const PIECE_LENGTH: usize = 32;
/// The oldest trajectories are dropped once all take more memory than this.
const MAX_BYTES: usize = 96_000_000;

/// Adds to `gradient` that of the positions in `range`. Going backwards from `final_value`, each
/// position's target is the λ-return: a blend of the next position's target and prediction.
pub(super) fn add_td_gradient(
    weights: &Weights,
    positions: &FeatureBuffer,
    range: Range<usize>,
    final_value: Prediction,
    lambda: f32,
    gradient: &mut Weights,
) {
    let mut target = final_value;
    for index in range.rev() {
        let prediction = weights.backward(positions.get(index), target, gradient);
        target =
            std::array::from_fn(|seat| lambda * target[seat] + (1.0 - lambda) * prediction[seat]);
    }
}

/// The positions before some throws in a row, and the value of what came after the last.
pub(super) struct Trajectory {
    pub positions: FeatureBuffer,
    pub final_value: Prediction,
}

struct TrajectoryPiece {
    trajectory: Arc<Trajectory>,
    range: Range<usize>,
}

#[derive(Default)]
pub(super) struct ReplayBuffer {
    /// From the oldest.
    pieces: VecDeque<TrajectoryPiece>,
    bytes: usize,
}

impl ReplayBuffer {
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn add(&mut self, trajectory: Trajectory) {
        let length = trajectory.positions.len();
        if length == 0 {
            return;
        }
        self.bytes += trajectory.positions.size_in_bytes();
        let trajectory = Arc::new(trajectory);
        // The pieces are counted from the end, so that the final value reaches a whole piece.
        let ends = (1..=length).rev().step_by(PIECE_LENGTH);
        self.pieces.extend(ends.map(|end| TrajectoryPiece {
            trajectory: trajectory.clone(),
            range: end.saturating_sub(PIECE_LENGTH)..end,
        }));
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.pieces.pop_front()
        {
            if let Some(dropped) = Arc::into_inner(oldest.trajectory) {
                self.bytes -= dropped.positions.size_in_bytes();
            }
        }
    }

    /// The gradient of random pieces with at least `positions` in all. The buffer must not be empty.
    pub fn gradient(&self, weights: &Weights, lambda: f32, positions: usize, seed: u64) -> Weights {
        let mut gradient = Weights::zeros_like(weights);
        let mut stream = Stream::new(seed);
        let mut replayed = 0;
        while replayed < positions {
            let TrajectoryPiece { trajectory, range } =
                &self.pieces[stream.below(self.pieces.len())];
            let next_value = if range.end == trajectory.positions.len() {
                trajectory.final_value
            } else {
                weights.forward(trajectory.positions.get(range.end))
            };
            add_td_gradient(
                weights,
                &trajectory.positions,
                range.clone(),
                next_value,
                lambda,
                &mut gradient,
            );
            replayed += range.len();
        }
        gradient
    }
}
