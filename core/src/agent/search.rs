//! `search`: flat Monte Carlo search, which compares each move with `shrewd`'s by rollouts.
//!
//! Every move meets the same dice (common random numbers), so most of the luck cancels in the
//! differences. The rollouts are truncated, because the luck of a whole game would drown what one
//! move changes. A move is dropped as soon as it is clearly worse (racing).

use crate::Result;
use crate::internal::edition::Edition;
use crate::internal::engine::{HouseRules, Move, State};
use crate::internal::eval::{Evaluator, Query, Rollout};
use crate::internal::heuristics::Shrewd;
use crate::internal::interrupt;
use crate::internal::nouns::Id;

const DEFAULT_ROLLOUTS: u32 = 200;
/// The rounds that a rollout lasts.
const HORIZON: u32 = 12;
/// A move replaces `shrewd`'s only if it leads by this many standard errors.
const Z_TO_REPLACE: f64 = 1.0;
/// A move that leads or trails by this many standard errors needs no more rollouts.
const Z_TO_STOP: f64 = 2.5;
/// The rollouts between two tests of the results.
const ROLLOUTS_PER_TEST: u32 = 24;

#[derive(Clone, Copy)]
pub(crate) struct SearchBot {
    /// The most rollouts for each move.
    max_rollouts: u32,
    default_policy: Shrewd,
}

/// A move, and how much better than the default move it has done in each rollout so far.
struct Candidate {
    play: Move,
    sum: f64,
    sum_of_squares: f64,
}

impl Candidate {
    fn add(&mut self, advantage: f64) {
        self.sum += advantage;
        self.sum_of_squares += advantage * advantage;
    }

    /// The standard error of `sum`.
    fn standard_error(&self, rollouts: u32) -> f64 {
        (self.sum_of_squares - self.sum * self.sum / f64::from(rollouts))
            .max(0.0)
            .sqrt()
    }

    fn lower_bound(&self, z: f64, rollouts: u32) -> f64 {
        self.sum - z * self.standard_error(rollouts)
    }

    fn upper_bound(&self, z: f64, rollouts: u32) -> f64 {
        self.sum + z * self.standard_error(rollouts)
    }
}

impl SearchBot {
    pub fn new(edition: &Edition, max_rollouts: Option<u32>) -> Self {
        Self {
            max_rollouts: max_rollouts.unwrap_or(DEFAULT_ROLLOUTS),
            default_policy: Shrewd::new(edition),
        }
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Move> {
        let position = &state.position;
        let mover = position.step().decider().unwrap_or_default();
        let mut evaluator = Rollout::for_mover(house).truncated(HORIZON);
        let mut chance_after = |play, rollout: u32| -> Result<f64> {
            let query = Query {
                sample: rollout.into(),
                ..Query::for_decision(position, play, seed)
            };
            Ok(evaluator.evaluate(state, query)?.chances[mover.index()])
        };

        let default_move = self.default_policy.decide(house, state.view())?;
        let mut candidates: Vec<Candidate> = position
            .legal_decisions()
            .filter(|&play| play != default_move)
            .map(|play| Candidate {
                play,
                sum: 0.0,
                sum_of_squares: 0.0,
            })
            .collect();
        let mut rollouts = 0;
        while rollouts < self.max_rollouts {
            let baseline = chance_after(default_move, rollouts)?;
            for candidate in &mut candidates {
                candidate.add(chance_after(candidate.play, rollouts)? - baseline);
            }
            rollouts += 1;
            if rollouts.is_multiple_of(ROLLOUTS_PER_TEST) {
                interrupt::poll()?;
                candidates.retain(|candidate| candidate.upper_bound(Z_TO_STOP, rollouts) > 0.0);
                let is_settled = match &candidates[..] {
                    [] => true,
                    [only] => only.lower_bound(Z_TO_STOP, rollouts) > 0.0,
                    _ => false,
                };
                if is_settled {
                    break;
                }
            }
        }

        let lead = |candidate: &Candidate| candidate.lower_bound(Z_TO_REPLACE, rollouts);
        let better = candidates.iter().filter(|candidate| lead(candidate) > 0.0);
        let best = better.max_by(|a, b| lead(a).total_cmp(&lead(b)));
        Ok(best.map_or(default_move, |candidate| candidate.play))
    }
}
