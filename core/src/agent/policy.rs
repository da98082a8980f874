//! A policy: the user's own function from observations to actions.

use std::sync::{Arc, OnceLock};

use crate::internal::engine::{HouseRules, Move, Ruleset, State};
use crate::internal::nouns::Id;
use crate::internal::spaces::{Layout, Spaces};
use crate::{Error, Fault, Result, phrase};

type PolicyFn = dyn Fn(usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>> + Send + Sync;

#[derive(derive_more::Debug)]
pub struct Policy {
    pub(crate) layout: Option<Arc<Layout>>,
    #[debug(skip)]
    pub(crate) ask: Box<PolicyFn>,
}

impl Policy {
    /// `ask` is given a number of rows, and that many observations and masks as flat arrays. It
    /// returns one action for each row. With no `layout`, the rows follow the setup's own spaces.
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

/// Given a Python file and a name in it, returns that policy.
pub type PolicyLoader = fn(&str, &str) -> Result<Policy>;

static LOADER: OnceLock<PolicyLoader> = OnceLock::new();

/// From now on, `FILE.py:NAME` is a player in this process.
pub fn load_policies_with(loader: PolicyLoader) {
    LOADER.get_or_init(|| loader);
}

pub(super) fn load_policy(file: &str, name: &str) -> Result<Policy> {
    let Some(load) = LOADER.get() else {
        let player = format!("{file}:{name}");
        let why = phrase!(
            "only the command that pip installs can seat `{}`; in Python, give the function",
            player
        );
        return Err(Error::of(Fault::Usage, why));
    };
    load(file, name)
}

/// Asks a policy about one decision at a time. Batches and the gym ask about many at once instead.
pub(crate) struct PolicyBot {
    policy: Arc<Policy>,
    spaces: Spaces,
}

impl PolicyBot {
    pub fn new(policy: &Arc<Policy>, ruleset: &Arc<Ruleset>) -> Result<Self> {
        Ok(Self {
            policy: policy.clone(),
            spaces: Spaces::within(policy.layout.as_deref(), ruleset)?,
        })
    }

    /// An illegal action gives way to the first legal move.
    #[inline(never)]
    pub fn decide<H: HouseRules>(&self, house: &H, state: &State<H::Storage>) -> Result<Move> {
        let seat = state.position.step().decider().unwrap_or_default();
        let (observation, mask) = self.spaces.observation(house, state, seat.index())?;
        let actions = (self.policy.ask)(1, observation, mask)?;
        let action = actions.first().copied().unwrap_or(-1);
        let (play, _) = self.spaces.read_action(&state.position, action, false)?;
        Ok(play)
    }
}
