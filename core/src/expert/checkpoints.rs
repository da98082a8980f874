//! Keeping a model's earlier selves, to test the final one against.

use super::model::Model;

/// The weights are averaged over each of this many stretches of a training. The average nearest to
/// half of the games is the expert's earlier self.
const CHECKPOINTS: f64 = 16.0;

/// The mean of the model over each stretch of a training. A mean has little of the noise that the
/// learning rate adds, and so is a fair opponent for the final model.
pub(super) struct Checkpoints {
    models: Vec<Model>,
    /// The stretch of the last model, and the minibatches that it has had.
    stretch: Option<u32>,
    minibatches: u32,
}

impl Checkpoints {
    pub fn new(start: &Model) -> Self {
        Self {
            models: vec![start.clone()],
            stretch: None,
            minibatches: 0,
        }
    }

    pub fn add(&mut self, model: &Model, progress: f64) {
        let stretch = Some((progress * CHECKPOINTS) as u32);
        self.minibatches += 1;
        match self.models.last_mut() {
            Some(mean) if self.stretch == stretch => {
                mean.weights
                    .blend(&model.weights, 1.0 / self.minibatches as f32);
                mean.games = model.games;
            }
            _ => {
                self.models.push(model.clone());
                self.stretch = stretch;
                self.minibatches = 1;
            }
        }
    }

    pub fn nearest(mut self, games: u64) -> Model {
        self.models.sort_by_key(|model| model.games.abs_diff(games));
        self.models.swap_remove(0)
    }
}
