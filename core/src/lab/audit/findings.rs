//! The object that `audit --json` prints, and its verdicts. A chance or a share is from 0 to 1.

use serde::{Serialize, Serializer};

use crate::internal::agent::DecisionKind;
use crate::internal::expert::{Assessment, serialize_verdict};
use crate::internal::lab::observers::DecisionSample;
use crate::internal::statistics::Rate;

/// A loss in the chance of winning that is too small to matter.
const NEGLIGIBLE_COST: f64 = 0.01;
/// A share of the decisions that counts as all of them.
const NEARLY_ALL: f64 = 0.95;
/// From fewer games than this, every verdict is unclear.
const MIN_GAMES: u64 = 10;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    pub seed: u64,
    /// The games between experts in which the decisions were counted.
    pub games: u64,
    /// The games that the expert had learnt from.
    pub expert_games: u64,
    /// How the expert did at the end of its training.
    #[serde(serialize_with = "serialize_verdict")]
    pub expert_verdict: Option<Assessment>,
    /// A finding for each kind of decision, by its name.
    #[serde(serialize_with = "by_name")]
    pub choices: Vec<(String, Finding)>,
    /// How the expert does against weaker players, by their names.
    #[serde(serialize_with = "by_name")]
    pub ladder: Vec<(String, Baseline)>,
    /// For each kind of decision, the option that the best constant player takes.
    #[serde(serialize_with = "by_name")]
    pub constant: Vec<(String, String)>,
}

/// What was found about one kind of decision.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// `idle`, `dominated`, `real` or `unclear`
    pub verdict: &'static str,
    /// How often it comes up in a game, for all players together.
    pub per_game: f64,
    /// The mean gap between the best option's chance and the worst's.
    pub stake: f64,
    #[serde(serialize_with = "by_name")]
    pub options: Vec<(String, OptionLine)>,
    /// What it costs to follow the rule's advice.
    pub advice: Option<Cost>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OptionLine {
    /// The share of the decisions in which it was on offer.
    pub offered: f64,
    /// The share in which the expert took it.
    #[serde(rename = "best")]
    pub taken: f64,
    /// What it costs always to take it, if that was tried.
    pub cost: Option<Cost>,
}

/// How far a restricted player's win rate among experts lies below an equal share.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Cost {
    pub value: f64,
    pub interval: [f64; 2],
    pub games: u64,
}

/// The expert's win rate with one weaker player in all the other seats.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    #[serde(flatten)]
    pub rate: Rate,
    pub games: u64,
}

fn by_name<S: Serializer>(
    items: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(items.iter().map(|(name, item)| (name, item)))
}

/// The survey's totals for one kind of decision.
pub(super) struct DecisionCounts {
    decisions: u64,
    total_stake: f64,
    /// By option.
    offered: Vec<u64>,
    taken: Vec<u64>,
}

impl DecisionCounts {
    pub fn new(kind: &DecisionKind) -> Self {
        Self {
            decisions: 0,
            total_stake: 0.0,
            offered: vec![0; kind.options.len()],
            taken: vec![0; kind.options.len()],
        }
    }

    pub fn add(&mut self, sample: &DecisionSample) {
        self.decisions += 1;
        self.total_stake += sample.stake;
        for &option in &sample.offered {
            self.offered[option] += 1;
        }
        self.taken[sample.taken] += 1;
    }

    /// A finding that has no costs and no verdict yet.
    pub fn to_finding(&self, kind: &DecisionKind, games: u64) -> Finding {
        let decisions = self.decisions.max(1) as f64;
        let lines = kind.options.iter().enumerate().map(|(index, option)| {
            let line = OptionLine {
                offered: self.offered[index] as f64 / decisions,
                taken: self.taken[index] as f64 / decisions,
                cost: None,
            };
            (option.name.clone(), line)
        });
        Finding {
            verdict: "",
            per_game: self.decisions as f64 / games as f64,
            stake: self.total_stake / decisions,
            options: lines.collect(),
            advice: None,
        }
    }
}

impl OptionLine {
    fn is_always_offered(&self) -> bool {
        self.offered >= NEARLY_ALL
    }

    /// Whether always taking it is shown to cost next to nothing.
    fn suffices(&self) -> bool {
        self.is_always_offered()
            && self
                .cost
                .is_some_and(|cost| cost.interval[1] < NEGLIGIBLE_COST)
    }

    fn is_shown_to_cost(&self) -> bool {
        self.cost.is_some_and(|cost| cost.interval[0] > 0.0)
    }

    /// Whether the expert nearly always takes it, and doing so always is not shown to cost
    /// anything.
    fn is_experts_habit(&self) -> bool {
        self.taken >= NEARLY_ALL
            && self
                .cost
                .is_none_or(|cost| cost.interval[0] < NEGLIGIBLE_COST)
    }
}

impl Finding {
    fn lines(&self) -> impl Iterator<Item = &OptionLine> {
        self.options.iter().map(|(_, line)| line)
    }

    /// The index of the option that costs least, among those that are always on offer.
    pub(super) fn best_constant_option(&self) -> Option<usize> {
        let candidates = self
            .lines()
            .enumerate()
            .filter(|(_, line)| line.is_always_offered());
        let costs = candidates.filter_map(|(index, line)| Some((index, line.cost?.value)));
        let (index, _) = costs.min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(index)
    }

    /// A decision is idle if it makes no difference, and dominated if one option will always do. It
    /// is real only if every way that was tried of never choosing is shown to cost something.
    pub(super) fn judge(&self, players: usize, games: u64) -> &'static str {
        if games < MIN_GAMES {
            return "unclear";
        }
        let stake_per_player = self.per_game * self.stake / players as f64;
        let every_offered_option_suffices = self
            .lines()
            .all(|line| line.offered == 0.0 || line.suffices());
        let one_option_will_do = self
            .lines()
            .any(|line| line.is_experts_habit() || line.suffices());
        let mut constant_options = self
            .lines()
            .filter(|line| line.is_always_offered() && line.cost.is_some());
        let choosing_pays = constant_options.all(OptionLine::is_shown_to_cost)
            && self.lines().any(OptionLine::is_shown_to_cost);
        if stake_per_player < NEGLIGIBLE_COST || every_offered_option_suffices {
            "idle"
        } else if one_option_will_do {
            "dominated"
        } else if choosing_pays {
            "real"
        } else {
            "unclear"
        }
    }
}
