//! The object that `audit --json` prints, and the verdicts. A chance or a share is from 0 to 1.

use serde::{Serialize, Serializer};

use crate::lab::Rate;

/// A cost in chances of winning that does not matter.
const SLIGHT: f64 = 0.01;
/// The share of a kind's decisions that is all but always.
pub(super) const NEARLY_ALL: f64 = 0.95;

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    pub seed: u64,
    /// Those between experts in which the decisions were counted.
    pub games: u64,
    pub expert_games: u64,
    #[serde(serialize_with = "by_name")]
    pub choices: Vec<(String, Finding)>,
    #[serde(serialize_with = "by_name")]
    pub ladder: Vec<(String, Rung)>,
    /// The option of each kind that the best constant policy takes.
    #[serde(serialize_with = "by_name")]
    pub constant: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub verdict: &'static str,
    /// For all players together.
    pub per_game: f64,
    /// The mean of how far the best option's chance lies above the worst's.
    pub stake: f64,
    #[serde(serialize_with = "by_name")]
    pub options: Vec<(String, OptionLine)>,
    pub advice: Option<Cost>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OptionLine {
    /// The shares of the decisions in which it is on offer, and is the expert's.
    pub offered: f64,
    pub best: f64,
    pub cost: Option<Cost>,
}

/// How far a policy's win rate among experts lies below an equal share.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Cost {
    pub value: f64,
    pub interval: [f64; 2],
    pub games: u64,
}

/// The expert's win rate with a policy in all the other seats.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rung {
    #[serde(flatten)]
    pub rate: Rate,
    pub games: u64,
}

fn by_name<S: Serializer>(
    all: &[(String, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(all.iter().map(|(name, item)| (name, item)))
}

impl Finding {
    pub(super) fn judged(self, players: usize) -> Self {
        let is_slight = |cost: &Cost| cost.interval[1] < SLIGHT;
        let lines = || self.options.iter().map(|(_, line)| line);
        let will_do = |line: &OptionLine| {
            line.offered >= NEARLY_ALL && line.cost.as_ref().is_some_and(is_slight)
        };
        let is_the_rule = |line: &OptionLine| {
            line.best >= NEARLY_ALL && line.cost.is_none_or(|it| it.interval[0] < SLIGHT)
        };
        let is_little_at_stake = self.per_game * self.stake / (players as f64) < SLIGHT;
        let verdict = match () {
            () if is_little_at_stake
                || lines().all(|line| line.offered == 0.0 || will_do(line)) =>
            {
                "idle"
            }
            () if lines().any(|line| is_the_rule(line) || will_do(line)) => "dominated",
            () => "real",
        };
        Self { verdict, ..self }
    }
}
