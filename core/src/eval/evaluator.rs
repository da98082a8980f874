//! The trait that values a position, and taking many samples from it.

use std::time::Instant;

use crate::Result;
use crate::internal::engine::{Move, Position, State};
use crate::internal::interrupt;
use crate::internal::nouns::{Id, Seat};

/// Each seat's expected share of the win. They sum to less than 1 if nobody may win.
pub(crate) type Chances = [f64; Seat::LIMIT];
/// [`Chances`] in single precision, in which the network and the look-ahead work.
pub(crate) type Prediction = [f32; Seat::LIMIT];

/// Values states whose storage is `S`.
pub(crate) trait Evaluator<S> {
    fn evaluate(&mut self, state: &State<S>, query: Query) -> Result<Estimate>;
}

/// What an evaluator is asked about a state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Query {
    /// Whose knowledge the estimate may use. With `None`, it is what the whole table knows.
    pub viewer: Option<Seat>,
    /// A move to play first. What the viewer cannot know is redrawn before it is played.
    pub first_move: Option<Move>,
    /// Queries with the same `seed` and `sample` meet the same luck (common random numbers).
    pub seed: u64,
    pub sample: u64,
}

impl Query {
    /// Asks about the position as it stands.
    pub fn for_viewer(viewer: Option<Seat>) -> Self {
        Self {
            viewer,
            ..Self::default()
        }
    }

    /// Asks what `play` is worth, as far as the player who must decide can tell.
    pub fn for_decision(position: &Position, play: Move, seed: u64) -> Self {
        let decider = position.step().decider().unwrap_or_default();
        Self {
            viewer: Some(decider),
            first_move: Some(play),
            seed,
            sample: 0,
        }
    }

    pub fn after(self, first_move: Option<Move>) -> Self {
        Self { first_move, ..self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    pub chances: Chances,
    /// Whether something was drawn at random, so that another sample may differ.
    pub is_sampled: bool,
}

/// Each seat's share of the win, in a game that is over.
pub(crate) fn final_chances(position: &Position) -> Chances {
    let winners = position.winners();
    let mut chances = Chances::default();
    for seat in winners.iter() {
        chances[seat.index()] = 1.0 / winners.len() as f64;
    }
    chances
}

/// When [`sample`] stops.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub samples: u32,
    /// It is checked after each sample.
    pub deadline: Option<Instant>,
}

/// The estimates of several queries, each added up over the same samples.
pub(crate) struct Totals {
    pub sums: Vec<Chances>,
    pub samples: u32,
}

impl Totals {
    /// The mean estimate for the query at `index`.
    pub fn mean(&self, index: usize) -> Chances {
        self.sums[index].map(|sum| sum / f64::from(self.samples))
    }
}

/// Evaluates all `queries` again and again, until the budget is spent or the answers are exact.
pub(crate) fn sample<S>(
    evaluator: &mut impl Evaluator<S>,
    state: &State<S>,
    queries: &[Query],
    budget: Budget,
) -> Result<Totals> {
    let mut totals = Totals {
        sums: vec![Chances::default(); queries.len()],
        samples: 0,
    };
    while totals.samples < budget.samples {
        let mut any_is_sampled = false;
        for (&query, sums) in queries.iter().zip(&mut totals.sums) {
            let query = Query {
                sample: totals.samples.into(),
                ..query
            };
            let estimate = evaluator.evaluate(state, query)?;
            for (sum, chance) in sums.iter_mut().zip(estimate.chances) {
                *sum += chance;
            }
            any_is_sampled |= estimate.is_sampled;
        }
        totals.samples += 1;
        interrupt::poll()?;
        let is_late = budget
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || !any_is_sampled {
            break;
        }
    }
    Ok(totals)
}
