//! The settings of a search.

/// How far a search goes. A node is one move that is played in the engine.
#[derive(Clone, Copy)]
pub(crate) struct SearchLimits {
    /// How many throws it searches through. At 0, the leaves lie before the next throw.
    pub depth: u32,
    /// A decision with more moves than this is wide.
    pub max_moves: usize,
    /// A die or a deck with more outcomes than this is sampled.
    pub max_outcomes: usize,
    /// After this many nodes for one move or throw, the tree no longer branches.
    pub branching_nodes: u64,
    /// After this many nodes for one move or throw, any position is a leaf.
    pub max_nodes: u64,
    /// After this many nodes under one root, no more wide decisions are searched.
    pub max_wide_nodes: u64,
    /// If anything is sampled, the search is repeated this often and the results are averaged. It
    /// should be a power of two.
    pub determinizations: usize,
    /// With none, an action is weighed as if no other could follow, and a wide decision within the
    /// tree is left to `shrewd`.
    pub planning: Option<Planning>,
    pub sealed: SealedPlay,
}

/// How a turn's actions, their arguments and other wide decisions are searched.
#[derive(Clone, Copy)]
pub(crate) struct Planning {
    /// The most actions in a plan.
    pub max_actions: usize,
    /// How many actions in a row may gain nothing, in the hope that the next one will.
    pub patience: u32,
    /// How many choices of an action's arguments are tried, before the best are combined.
    pub max_drafts: usize,
    /// Whether it makes a proposal that the rule advises and that would be good for it, although the
    /// other player should refuse. They may go by the rule's idea of a fair price.
    pub speculates: bool,
}

/// What the search expects of the answers to a sealed question.
#[derive(Clone, Copy)]
pub(crate) enum SealedPlay {
    /// The others answer as they did in training, and it takes the best response.
    Habits,
    /// All play the mixed strategies of an equilibrium.
    Equilibrium(Resolution),
}

/// How finely a sealed question is solved.
#[derive(Clone, Copy)]
pub(crate) struct Resolution {
    /// A range is first cut into this many equal parts.
    pub grid: usize,
    /// How often the grid is then halved around the answers that are played.
    pub halvings: u32,
    /// The most answers of one player that are kept from one grid to the next.
    pub kept: usize,
    /// The iterations of regret matching on each grid.
    pub iterations: u32,
}

impl SearchLimits {
    /// One action at a time, and narrow decisions only. Experts of format 1 play by exactly this.
    pub const NARROW: Self = Self {
        depth: 0,
        max_moves: 3,
        max_outcomes: 8,
        branching_nodes: 80,
        max_nodes: 400,
        max_wide_nodes: 0,
        determinizations: 8,
        planning: None,
        sealed: SealedPlay::Habits,
    };

    /// For a move in a real game.
    pub const THOROUGH: Self = Self {
        max_wide_nodes: 20_000,
        planning: Some(Planning::THOROUGH),
        sealed: SealedPlay::Equilibrium(Resolution {
            grid: 8,
            halvings: 8,
            kept: 6,
            iterations: 96,
        }),
        ..Self::NARROW
    };

    /// For the many moves of training and of playouts.
    pub const QUICK: Self = Self {
        max_wide_nodes: 2_000,
        determinizations: 2,
        planning: Some(Planning::GREEDY),
        sealed: SealedPlay::Equilibrium(Resolution {
            grid: 4,
            halvings: 3,
            kept: 2,
            iterations: 24,
        }),
        ..Self::NARROW
    };

    /// For valuing every move of many decisions. It searches one action with its arguments.
    pub const ONE_ACTION: Self = Self {
        planning: Some(Planning {
            max_actions: 1,
            ..Planning::GREEDY
        }),
        sealed: SealedPlay::Habits,
        determinizations: Self::NARROW.determinizations,
        ..Self::QUICK
    };

    pub(super) fn plans_sequences(&self) -> bool {
        self.planning
            .is_some_and(|planning| planning.max_actions > 1)
    }

    pub(super) fn solves_sealed(&self) -> bool {
        matches!(self.sealed, SealedPlay::Equilibrium(_))
    }
}

impl Planning {
    pub const THOROUGH: Self = Self {
        max_actions: 20,
        patience: 2,
        max_drafts: 48,
        speculates: true,
    };

    pub const GREEDY: Self = Self {
        patience: 0,
        max_drafts: 36,
        speculates: false,
        ..Self::THOROUGH
    };
}
