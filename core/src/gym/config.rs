//! What an environment is opened with, and what a reset may ask for.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::internal::game::{Game, Setup};
use crate::internal::playout::Seating;
use crate::internal::spaces::Layout;

/// When a lane whose game has ended gets its next one. The names are Gymnasium's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Autoreset {
    NextStep,
    SameStep,
    Disabled,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[non_exhaustive]
pub struct EnvConfig {
    pub lanes: usize,
    pub threads: usize,
    /// Rewards each change in the share of worth, rather than the result.
    pub dense: bool,
    /// Refuses an illegal action, rather than playing the first legal one.
    pub strict: bool,
    pub autoreset: Autoreset,
    /// Truncates an episode at this step, as Gymnasium's `TimeLimit` does.
    pub max_steps: Option<u64>,
    /// Keeps a [`Ledger`](super::Ledger) of each step.
    #[serde(default)]
    pub ledger: bool,
}

/// A setup whose games a lane may play. Its human players are the learners. If it has any, the
/// first player is one.
#[derive(Clone)]
pub struct EnvSetup {
    /// The setup as its players know it.
    pub(super) setup: Setup,
    /// The same with its hidden rules, if it has any.
    pub(super) actual: Option<Setup>,
    pub(super) seating: Seating,
}

impl EnvSetup {
    /// `seat` is where the setup's first player sits. With `None`, it is drawn for each game.
    pub fn new(setup: Setup, seat: Option<usize>) -> Self {
        Self {
            setup,
            actual: None,
            seating: seat.map_or(Seating::Drawn, Seating::FirstAt),
        }
    }

    /// Its games are played under the rules of `actual`, which are its own and then some hidden
    /// ones. Where `actual` seats a bot, that bot plays the seat, and it alone knows all the rules.
    pub fn played_as(self, actual: Option<Setup>) -> Self {
        Self { actual, ..self }
    }

    pub(super) fn in_force(&self) -> &Setup {
        self.actual.as_ref().unwrap_or(&self.setup)
    }
}

/// All that an environment is made from.
pub struct EnvSpec {
    pub(super) setups: Vec<EnvSetup>,
    pub(super) layout: Option<Arc<Layout>>,
    pub(super) config: EnvConfig,
}

impl EnvSpec {
    /// Each game draws one of `setups`. With no `layout` there must be only one, and the spaces are
    /// its own.
    pub fn new(setups: Vec<EnvSetup>, layout: Option<Arc<Layout>>, config: EnvConfig) -> Self {
        Self {
            setups,
            layout,
            config,
        }
    }

    pub(super) fn has_scripts(&self) -> bool {
        self.setups
            .iter()
            .any(|entry| entry.in_force().rulebook.has_scripts())
    }
}

/// What a reset gives one lane, in place of a drawn setup and a new game.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Start {
    /// An index into the environment's setups.
    pub setup: Option<usize>,
    /// A game to go on with, on its own dice. If the learner's seat would be drawn, the learner
    /// takes the seat of the player to move.
    pub game: Option<Arc<Game>>,
}
