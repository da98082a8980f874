//! What lanes are opened with.

use std::sync::Arc;

use super::{Config, Layout};
use crate::game::Setup;

/// A setup that a lane may be dealt.
#[derive(Clone)]
#[non_exhaustive]
pub struct Table {
    pub setup: Setup,
    /// Where its first player sits; drawn for each game if not given.
    pub seat: Option<usize>,
    /// For each of its players, the number by which the caller is asked if it is a
    /// `Player::Policy`.
    pub policies: Vec<usize>,
}

impl Table {
    pub fn new(setup: Setup, seat: Option<usize>) -> Self {
        Self {
            policies: (0..setup.players().len()).collect(),
            setup,
            seat,
        }
    }
}

#[non_exhaustive]
pub struct Plan {
    /// One is drawn for each game.
    pub tables: Vec<Table>,
    /// With none there is one table, and the spaces are its own.
    pub layout: Option<Arc<Layout>>,
    /// Its `seat` gives way to each table's.
    pub config: Config,
    /// An episode is truncated at this step, as by Gymnasium's `TimeLimit`.
    pub max_steps: Option<u64>,
}

impl Plan {
    pub fn new(tables: Vec<Table>, layout: Option<Arc<Layout>>, config: Config) -> Self {
        Self {
            tables,
            layout,
            config,
            max_steps: None,
        }
    }

    pub(super) fn has_scripts(&self) -> bool {
        self.tables
            .iter()
            .any(|table| !table.setup.rulebook.scripts.is_empty())
    }
}
