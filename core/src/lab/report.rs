//! A tally as users read it: the object that `simulate --json` prints.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::stats::{Counts, Mean, percentile};
use super::tally::{Best, Tally};
use super::{Batch, Details, Rate};
use crate::engine::Ending;
use crate::game::{POLICY, Player, Setup};
use crate::nouns::Id;
use crate::words::Word;

const MAX_BINS: i64 = 24;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub games: u64,
    pub seed: u64,
    pub first_game: u64,
    pub turns: u64,
    pub decisions: u64,
    pub endings: Endings,
    pub rounds: Rounds,
    pub players: Vec<SeatLine>,
    /// By place in the order of play.
    pub places: Vec<Rate>,
    pub bots: Vec<BotLine>,
    pub extremes: Extremes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Details>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Endings {
    pub last_standing: u64,
    pub time: u64,
    pub cap: u64,
    pub rule: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rounds {
    pub mean: f64,
    pub interval: [f64; 2],
    pub p50: i64,
    pub p90: i64,
    pub p99: i64,
    pub histogram: Vec<Bin>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    pub from: i64,
    pub to: i64,
    pub games: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct SeatLine {
    pub colour: String,
    /// `rotating` if different bots took turns in the seat.
    pub bot: String,
    #[serde(flatten)]
    pub rate: Rate,
}

/// The games won by any of a bot's seats.
#[derive(Clone, Debug, Serialize)]
pub struct BotLine {
    pub bot: String,
    pub seats: usize,
    #[serde(flatten)]
    pub rate: Rate,
}

#[derive(Clone, Debug, Serialize)]
pub struct Extremes {
    pub shortest: Option<Extreme>,
    pub longest: Option<Extreme>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comeback: Option<Extreme>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Extreme {
    pub game: u64,
    pub rounds: u32,
    /// How far the winner came from behind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deficit: Option<i64>,
    /// Left out of a plain report, whose bytes then do not depend on where its files lie.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
}

impl Tally {
    pub fn report(&self, setup: &Setup, batch: &Batch) -> Report {
        self.report_of(setup, batch, false)
    }

    /// Where each deal was played from every seat, a game's number is not enough to replay it.
    pub(super) fn report_of(&self, setup: &Setup, batch: &Batch, is_duplicate: bool) -> Report {
        let ruleset = &setup.rulebook.ruleset;
        let count = setup.players.len();
        let rate = |wins| Rate::of_twelfths(wins, self.games);
        let bots = bots(&setup.players);
        let seat_line = |seat: crate::nouns::Seat| SeatLine {
            colour: ruleset.edition[seat].id.clone(),
            bot: if (batch.rotate || is_duplicate) && bots.len() > 1 {
                "rotating".into()
            } else {
                setup.players[seat.index()].name()
            },
            rate: rate(self.wins.iter().map(|by_seat| by_seat[seat.index()]).sum()),
        };
        let wins_of = |&player: &usize| self.wins[player].iter().sum::<u64>();
        let bot_line = |(bot, own): &(String, Vec<usize>)| BotLine {
            bot: bot.clone(),
            seats: own.len(),
            rate: rate(own.iter().map(wins_of).sum()),
        };
        let extreme = |Best {
                           game,
                           rounds,
                           shift,
                           ..
                       }| {
            let replay = is_duplicate.then(|| setup.command(batch.seed, game, shift));
            let replay = replay.or_else(|| batch.detail.then(|| batch.command(setup, game)));
            Extreme {
                game,
                rounds,
                deficit: None,
                replay,
            }
        };
        let [last_standing, time, cap, rule] = self.endings;
        Report {
            games: self.games,
            seed: batch.seed,
            first_game: batch.first_game,
            turns: self.turns,
            decisions: self.decisions,
            endings: Endings {
                last_standing,
                time,
                cap,
                rule,
            },
            rounds: rounds(&self.rounds),
            players: ruleset.seats().map(seat_line).collect(),
            places: self.wins_by_place[..count]
                .iter()
                .copied()
                .map(rate)
                .collect(),
            bots: bots.iter().map(bot_line).collect(),
            extremes: Extremes {
                shortest: self.shortest.0.map(extreme),
                longest: self.longest.0.map(extreme),
                comeback: self.comeback.0.map(|best| Extreme {
                    deficit: Some(best.score),
                    ..extreme(best)
                }),
            },
            detail: self
                .detail
                .as_ref()
                .map(|detail| detail.report(ruleset, self)),
        }
    }
}

impl Report {
    /// The main figures side by side, for a spreadsheet or a data frame.
    pub fn row(&self) -> Vec<(String, Json)> {
        row(&json!(self))
    }
}

/// [`Report::row`] from a report's JSON, which is how Python holds one.
pub fn row(report: &Json) -> Vec<(String, Json)> {
    let rounds = &report["rounds"];
    let mut row = Vec::from(["games", "seed"].map(|key| (key.into(), &report[key])));
    let seats = report["players"].as_array().into_iter().flatten();
    let rates = seats.map(|seat| {
        (
            format!("win_rate.{}", seat["colour"].as_str().unwrap_or("")),
            seat,
            "win_rate",
        )
    });
    for (name, of, key) in [("rounds.mean".into(), rounds, "mean")]
        .into_iter()
        .chain(rates)
    {
        let ends = [
            ("", &of[key]),
            (".low", &of["interval"][0]),
            (".high", &of["interval"][1]),
        ];
        row.extend(ends.map(|(end, value)| (format!("{name}{end}"), value)));
    }
    row.extend(["p50", "p90", "p99"].map(|rank| (format!("rounds.{rank}"), &rounds[rank])));
    row.extend(
        Ending::words().map(|ending| (format!("endings.{ending}"), &report["endings"][ending])),
    );
    row.into_iter()
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

/// Each different bot's name, and which of `players` it is. Two files of one stem go by their
/// paths, and several policies by number.
pub(super) fn bots(players: &[Player]) -> Vec<(String, Vec<usize>)> {
    let mut bots: Vec<(String, Vec<usize>)> = Vec::new();
    for (index, player) in players.iter().enumerate() {
        let namesake = players
            .iter()
            .any(|other| other.name() == player.name() && other.spelling() != player.spelling());
        let is_unnamed = |player: &Player| player.spelling() == POLICY && player.name() == POLICY;
        let policies = |among: &[Player]| among.iter().filter(|other| is_unnamed(other)).count();
        let name = match player {
            _ if is_unnamed(player) && policies(players) > 1 => {
                format!("{POLICY} {}", policies(&players[..=index]))
            }
            _ if namesake => player.spelling(),
            _ => player.name(),
        };
        match bots.iter_mut().find(|(known, _)| *known == name) {
            Some((_, own)) => own.push(index),
            None => bots.push((name, vec![index])),
        }
    }
    bots
}

fn rounds(counts: &Counts) -> Rounds {
    let mut mean = Mean::default();
    counts
        .iter()
        .for_each(|(&rounds, &games)| mean.add(rounds, games));
    let [p50, p90, p99, longest] = [50, 90, 99, 100].map(|percent| percentile(counts, percent));
    // Round widths that reach the 99th percentile, and one last bin for the tail.
    let mut widths = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let width = widths
        .find(|width| p99 <= width * (MAX_BINS - 1))
        .unwrap_or(p99);
    let mut edges: Vec<i64> = (0..)
        .map(|bin| bin * width)
        .take_while(|edge| *edge < p99 + width)
        .collect();
    edges.extend(Some(longest).filter(|longest| edges.last() < Some(longest)));
    let bin = |pair: &[i64]| Bin {
        from: pair[0] + 1,
        to: pair[1],
        games: counts.range(pair[0] + 1..=pair[1]).map(|(_, n)| n).sum(),
    };
    let histogram = edges.windows(2).map(bin).collect();
    Rounds {
        mean: mean.value(),
        interval: mean.interval(),
        p50,
        p90,
        p99,
        histogram,
    }
}
