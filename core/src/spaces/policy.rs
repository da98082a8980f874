//! A caller's own function from observations to actions, as a player.

use std::sync::Arc;

use super::{Layout, Spaces};
use crate::Result;
use crate::engine::{HouseRules, Move, Ruleset, State};
use crate::nouns::Id;

type Ask = dyn Fn(usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>> + Send + Sync;

#[derive(derive_more::Debug)]
pub struct Policy {
    pub(crate) layout: Option<Arc<Layout>>,
    #[debug(skip)]
    pub(crate) ask: Box<Ask>,
}

impl Policy {
    /// `ask` is given so many rows of observations and masks, and returns an action a row. With no
    /// `layout`, they are those of the setup.
    pub fn new(
        layout: Option<Arc<Layout>>,
        ask: impl Fn(usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            layout,
            ask: Box::new(ask),
        }
    }
}

/// A policy that is asked about one decision at a time, as at the prompt.
pub(crate) struct Asking {
    policy: Arc<Policy>,
    spaces: Spaces,
}

impl Asking {
    pub fn new(policy: &Arc<Policy>, ruleset: &Arc<Ruleset>) -> Result<Self> {
        Ok(Self {
            spaces: Spaces::within(policy.layout.as_deref(), ruleset)?,
            policy: policy.clone(),
        })
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(&self, house: &H, state: &State<H::Storage>) -> Result<Move> {
        let seat = state.position.step().decider().unwrap_or_default();
        let (observation, mask) = self.spaces.view((house, state), seat.index())?;
        let action = (self.policy.ask)(1, observation, mask)?
            .first()
            .copied()
            .unwrap_or(-1);
        self.spaces
            .read(&state.position, action, false)
            .map(|(play, _)| play)
    }
}
