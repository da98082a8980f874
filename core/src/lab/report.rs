//! A tally as users read it: the object that `simulate --json` prints.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::outcome::rate_from_twelfths;
use super::tally::{RecordGame, Tally};
use super::{Details, Experiment};
use crate::internal::agent::{Entrant, entrants};
use crate::internal::engine::{Ending, Position};
use crate::internal::game::Setup;
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::Seating;
use crate::internal::statistics::{Counts, Mean, Rate, null_if_unbounded, percentile, within};
use crate::internal::words::Word;

const MAX_BINS: i64 = 24;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub games: u64,
    pub seed: u64,
    pub first_game: u64,
    /// Of all games together, as are the `decisions`.
    pub turns: u64,
    pub decisions: u64,
    pub endings: Endings,
    pub rounds: Rounds,
    /// By seat.
    pub players: Vec<SeatLine>,
    /// By place in the order of play.
    pub places: Vec<Rate>,
    pub bots: Vec<BotLine>,
    pub extremes: Extremes,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Details>,
}

/// How many games ended in each way.
#[derive(Clone, Debug, Serialize)]
pub struct Endings {
    pub last_standing: u64,
    pub time: u64,
    pub cap: u64,
    pub rule: u64,
}

/// The lengths of the games.
#[derive(Clone, Debug, Serialize)]
pub struct Rounds {
    pub mean: f64,
    /// The 95% confidence interval of the mean. For one game it is unbounded, and null in JSON.
    #[serde(serialize_with = "null_if_unbounded")]
    pub interval: [f64; 2],
    /// The median. The next two are the 90th and the 99th percentile.
    pub p50: i64,
    pub p90: i64,
    pub p99: i64,
    pub histogram: Vec<Bin>,
}

/// The games that lasted `from` to `to` rounds, both included.
#[derive(Clone, Debug, Serialize)]
pub struct Bin {
    pub from: i64,
    pub to: i64,
    pub games: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct SeatLine {
    pub colour: String,
    /// It is `rotating` if different bots took turns in the seat.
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
    /// The command that replays the game. A plain report leaves it out, so that the report does not
    /// depend on the paths of its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<String>,
}

/// How often the setup's player at this index won, wherever they sat. It is `None` if the report
/// cannot tell: the players change seats, and this one's bot has another seat too.
pub fn rate_of_player(
    report: &Report,
    setup: &Setup,
    experiment: &Experiment,
    player: usize,
) -> Option<Rate> {
    if !changes_seats(experiment) {
        return Some(report.players[player].rate);
    }
    let entrants = entrants(setup.players());
    let index = entrants.iter().position(|it| it.players == [player])?;
    Some(report.bots[index].rate)
}

fn changes_seats(experiment: &Experiment) -> bool {
    experiment.variance.duplicate || experiment.seating != Seating::FIXED
}

impl Report {
    /// Reports on the games of `experiment`.
    #[doc(hidden)]
    pub fn new(tally: &Tally, setup: &Setup, experiment: &Experiment) -> Self {
        let ruleset = &setup.rulebook.ruleset;
        let entrants = entrants(setup.players());
        let rate = |twelfths| rate_from_twelfths(twelfths, tally.games);

        let seats_are_mixed = changes_seats(experiment) && entrants.len() > 1;
        let seat_line = |seat: Seat| SeatLine {
            colour: ruleset.edition[seat].id.clone(),
            bot: if seats_are_mixed {
                "rotating".into()
            } else {
                setup.players()[seat.index()].name()
            },
            rate: rate(tally.twelfths_of_seat(seat)),
        };
        let bot_line = |Entrant { name, players }| BotLine {
            bot: name,
            seats: players.len(),
            rate: rate(
                players
                    .iter()
                    .map(|&player| tally.twelfths_of_player(player))
                    .sum(),
            ),
        };

        let [last_standing, time, cap, rule] = tally.endings;
        let mut report = Self {
            games: tally.games,
            seed: experiment.batch.seed,
            first_game: experiment.batch.first_game,
            turns: tally.turns,
            decisions: tally.decisions,
            endings: Endings {
                last_standing,
                time,
                cap,
                rule,
            },
            rounds: Rounds::new(&tally.rounds),
            players: ruleset.seats().map(seat_line).collect(),
            places: tally.wins_by_place[..ruleset.players]
                .iter()
                .copied()
                .map(rate)
                .collect(),
            bots: entrants.into_iter().map(bot_line).collect(),
            extremes: Extremes::new(tally, setup, experiment),
            detail: Details::new(tally, ruleset),
        };
        if let Some(means) = &tally.deal_means {
            means.correct(&mut report);
        }
        let last_round = Position::new(ruleset).last_round();
        report.rounds.interval = within(report.rounds.interval, 1.0..=last_round.into());
        report
    }

    /// The main figures as named columns, for a spreadsheet or a data frame.
    pub fn row(&self) -> Vec<(String, Json)> {
        flatten_report(&json!(self))
    }
}

impl Extremes {
    fn new(tally: &Tally, setup: &Setup, experiment: &Experiment) -> Self {
        // A duplicated deal has several games, so its number alone does not replay one.
        let shows_replay = experiment.detail || experiment.variance.duplicate;
        let extreme = |record: RecordGame| Extreme {
            game: record.game,
            rounds: record.rounds,
            deficit: None,
            replay: shows_replay
                .then(|| setup.command(experiment.batch.seed, record.game, record.shift)),
        };
        let comeback = |record: RecordGame| Extreme {
            deficit: Some(record.score),
            ..extreme(record)
        };
        Self {
            shortest: tally.shortest.map(extreme),
            longest: tally.longest.map(extreme),
            comeback: tally.comeback.map(comeback),
        }
    }
}

impl Rounds {
    /// `counts` has the number of games of each length.
    fn new(counts: &Counts) -> Self {
        let mut mean = Mean::default();
        for (&rounds, &games) in counts {
            mean.add_many(rounds, games);
        }
        Self {
            mean: mean.value(),
            interval: mean.interval(),
            p50: percentile(counts, 50),
            p90: percentile(counts, 90),
            p99: percentile(counts, 99),
            histogram: histogram(counts),
        }
    }
}

/// Bins of one round width up to the 99th percentile, and one last bin for the longer games.
fn histogram(counts: &Counts) -> Vec<Bin> {
    let p99 = percentile(counts, 99);
    let longest = percentile(counts, 100);
    let mut round_widths = (0..6).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
    let width = round_widths
        .find(|width| p99 <= width * (MAX_BINS - 1))
        .unwrap_or(p99);

    let mut edges = vec![0];
    let mut edge = 0;
    while edge < p99 {
        edge += width;
        edges.push(edge);
    }
    if edge < longest {
        edges.push(longest);
    }
    let bin = |pair: &[i64]| {
        let from = pair[0] + 1;
        let to = pair[1];
        Bin {
            from,
            to,
            games: counts.range(from..=to).map(|(_, games)| games).sum(),
        }
    };
    edges.windows(2).map(bin).collect()
}

/// [`Report::row`] from a report's JSON, which is how Python holds a report.
pub fn flatten_report(report: &Json) -> Vec<(String, Json)> {
    let mut row = Vec::new();
    for key in ["games", "seed"] {
        row.push((key.to_owned(), report[key].clone()));
    }
    let mut add_with_interval = |name: String, value: &Json, interval: &Json| {
        row.push((name.clone(), value.clone()));
        row.push((format!("{name}.low"), interval[0].clone()));
        row.push((format!("{name}.high"), interval[1].clone()));
    };
    let rounds = &report["rounds"];
    add_with_interval("rounds.mean".into(), &rounds["mean"], &rounds["interval"]);
    for seat in report["players"].as_array().into_iter().flatten() {
        let colour = seat["colour"].as_str().unwrap_or_default();
        add_with_interval(
            format!("win_rate.{colour}"),
            &seat["win_rate"],
            &seat["interval"],
        );
    }
    for rank in ["p50", "p90", "p99"] {
        row.push((format!("rounds.{rank}"), rounds[rank].clone()));
    }
    for ending in Ending::words() {
        row.push((
            format!("endings.{ending}"),
            report["endings"][ending].clone(),
        ));
    }
    row
}
