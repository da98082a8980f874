//! Results as tables of words and numbers, which the terminal and the page both show.

use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{
    Audit, Baseline, Comparison, Cost, Details, Experiment, Finding, OptionLine, Point, Rating,
    Report, Tournament, VarianceReduction,
};
use europoly_core::internal::statistics::{Rate, is_bounded};
use europoly_core::internal::text::{MAX_LINE, printable, shortened};
use serde::Serialize;
use serde_json::Value as Json;

use europoly_core::internal::narration::Language;
use europoly_core::internal::narration::counsel::caution;

use super::verdict::{self, PLACES, change, label, level, percent};

/// The first row holds the heads.
#[derive(Serialize)]
pub struct Figures {
    /// An `l` or an `r` for each column.
    pub align: String,
    pub rows: Vec<Vec<String>>,
}

impl Figures {
    pub fn new<const N: usize>(
        align: &str,
        heads: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        Self {
            align: align.into(),
            rows: [heads.map(String::from)]
                .into_iter()
                .chain(rows)
                .map(Vec::from)
                .collect(),
        }
    }
}

/// With its thousands set apart.
pub fn count(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn interval(rate: &Rate) -> String {
    format!(
        "{} to {}",
        percent(rate.interval[0]),
        percent(rate.interval[1])
    )
}

pub fn headline(report: &Report) -> String {
    let first = if report.first_game > 0 {
        format!(" from game {}", report.first_game)
    } else {
        String::new()
    };
    let games = if report.games == 1 {
        "1 game".into()
    } else {
        format!("{} games", count(report.games))
    };
    format!("{games} of seed {}{first}", report.seed)
}

/// The win rates by seat, by place in the order of play and, if they are not the seats', by bot.
pub fn win_rates(report: &Report) -> Vec<(String, Rate)> {
    let mut rates = Vec::new();
    for seat in &report.players {
        rates.push((
            printable(&format!("{} ({})", seat.colour, seat.bot)),
            seat.rate,
        ));
    }
    for (place, &rate) in PLACES.iter().zip(&report.places) {
        rates.push((format!("{place} to play"), rate));
    }
    let bots_are_the_seats =
        report.bots.len() == report.players.len() && report.players[0].bot != "rotating";
    if report.bots.len() > 1 && !bots_are_the_seats {
        for line in &report.bots {
            let mut name = printable(&line.bot);
            if line.seats > 1 {
                name += &format!(" ({} seats)", line.seats);
            }
            rates.push((name, line.rate));
        }
    }
    rates
}

pub fn wins(report: &Report) -> Figures {
    let rows = win_rates(report)
        .into_iter()
        .map(|(name, rate)| [name, percent(rate.win_rate), interval(&rate)]);
    Figures::new("lrr", ["Who", "Wins", "95% interval"], rows)
}

/// The mean length with its margin. An interval that stops at the shortest or the longest possible
/// game has no one margin, and one game has no interval.
fn mean_rounds(report: &Report) -> String {
    let mean = report.rounds.mean;
    let [low, high] = report.rounds.interval;
    if !is_bounded([low, high]) {
        format!("{mean:.1}")
    } else if (low.midpoint(high) - mean).abs() < 0.05 {
        format!("{mean:.1} ± {:.1}", (high - low) / 2.0)
    } else {
        format!("{mean:.1} ({low:.1} to {high:.1})")
    }
}

pub fn length(report: &Report) -> String {
    let rounds = &report.rounds;
    format!(
        "A game lasts {} rounds; half are over by round {}, 90% by {} and 99% by {}.",
        mean_rounds(report),
        rounds.p50,
        rounds.p90,
        rounds.p99
    )
}

pub fn endings(report: &Report) -> Figures {
    let counts = [
        report.endings.last_standing,
        report.endings.time,
        report.endings.cap,
        report.endings.rule,
    ];
    let rows = ["last standing", "time", "cap (no winner)", "house rule"]
        .into_iter()
        .zip(counts)
        .filter(|&(_, games)| games > 0);
    let share = |games| format!("{:.2}%", 100.0 * games as f64 / report.games as f64);
    Figures::new(
        "lrr",
        ["Ending", "Games", "Share"],
        rows.map(|(name, n)| [name.into(), count(n), share(n)]),
    )
}

pub fn extremes(report: &Report, setup: &Setup, experiment: &Experiment) -> Figures {
    let all = &report.extremes;
    let rows = [
        ("shortest", &all.shortest),
        ("longest", &all.longest),
        ("greatest comeback", &all.comeback),
    ];
    let rows = rows.into_iter().filter_map(|(name, game)| {
        let game = game.as_ref()?;
        let name = game
            .deficit
            .map_or(name.into(), |behind| format!("{name} ({behind} behind)"));
        let replay = game
            .replay
            .clone()
            .unwrap_or_else(|| experiment.replay_command(setup, game.game));
        Some([name, game.rounds.to_string(), printable(&replay)])
    });
    Figures::new("lrl", ["Game", "Rounds", "Replay"], rows)
}

/// What was done about noise, if anything.
pub fn variance_note(variance: VarianceReduction) -> Option<String> {
    let mut sentences = Vec::new();
    if variance.duplicate {
        sentences.push("Each deal was played from every seat.");
    }
    if variance.luck {
        sentences.push("Luck, as the expert values it, is taken out of the win rates.");
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

pub fn lead(detail: &Details) -> String {
    let changes = detail.lead_changes;
    let halfway = &detail.halfway_leader;
    format!(
        "The lead changes {changes:.1} times a game, and the halfway leader wins {} ({}).",
        percent(halfway.win_rate),
        interval(halfway)
    )
}

/// Money, objects, cards and house rules.
pub fn details(detail: &Details) -> Vec<Figures> {
    let money = detail.money.iter().filter(|line| line.per_game > 0.0);
    let money = money.map(|line| [line.cause.into(), format!("{:.0}", line.per_game)]);
    let objects = detail.objects.iter().map(|object| {
        let gain = object
            .return_on_price
            .map_or("-".into(), |gain| format!("{gain:.2}"));
        let [landings, purchases] =
            [object.landings, object.purchases].map(|mean| format!("{mean:.2}"));
        [
            object.name.clone(),
            object.price.to_string(),
            landings,
            purchases,
            format!("{:.0}", object.fees),
            gain,
        ]
    });
    let cards = detail.cards.iter().map(|card| {
        [
            format!("{} {}", card.deck, card.id),
            format!("{:.2}", card.draws),
        ]
    });
    let rules = detail.rules.iter();
    let rules = rules.map(|usage| {
        [
            usage.rule.clone(),
            usage.kind.into(),
            usage.name.clone(),
            format!("{:.2}", usage.per_game),
        ]
    });
    let all = [
        Figures::new("lr", ["Money", "A game"], money),
        Figures::new(
            "lrrrrr",
            [
                "Object",
                "Price",
                "Landings",
                "Purchases",
                "Fees",
                "Fees per Euro spent",
            ],
            objects,
        ),
        Figures::new("lr", ["Card", "Draws a game"], cards),
        Figures::new("lllr", ["Rule", "Kind", "Name", "A game"], rules),
    ];
    all.into_iter()
        .filter(|figures| figures.rows.len() > 1)
        .collect()
}

pub fn differences(comparison: &Comparison) -> Figures {
    let rows = verdict::telling(comparison).map(|difference| {
        let measure = &difference.measure;
        let mark = if difference.is_beyond_noise() {
            "*"
        } else {
            ""
        };
        let interval = if is_bounded(difference.interval) {
            difference
                .interval
                .map(|end| change(measure, end))
                .join(" to ")
        } else {
            "-".into()
        };
        [
            label(measure),
            level(measure, difference.base),
            level(measure, difference.variant),
            change(measure, difference.value),
            interval,
            mark.into(),
        ]
    });
    Figures::new(
        "lrrrrl",
        ["Measure", "Base", "Variant", "Change", "95% interval", ""],
        rows,
    )
}

/// A setting's value as it was typed.
pub fn value(value: &Json) -> String {
    shortened(
        &value
            .as_str()
            .map_or_else(|| value.to_string(), String::from),
        MAX_LINE,
    )
}

pub fn sweep(points: &[Point]) -> Figures {
    let first = &points[0];
    let wins = |rate: &Rate| format!("{} ± {:.1}", percent(rate.win_rate), 100.0 * rate.margin());
    let colours = first
        .report
        .players
        .iter()
        .map(|seat| printable(&format!("{} ({})", seat.colour, seat.bot)));
    let keys = first.settings.keys().map(|key| printable(key));
    let heads = Vec::from_iter(
        keys.chain(["Rounds".into(), "Capped".into()])
            .chain(colours),
    );
    let rows = points.iter().map(|Point { settings, report }| {
        let rounds = mean_rounds(report);
        let capped = percent(report.endings.cap as f64 / report.games as f64);
        let rates = report.players.iter().map(|seat| wins(&seat.rate));
        settings
            .values()
            .map(value)
            .chain([rounds, capped])
            .chain(rates)
            .collect()
    });
    Figures {
        align: "r".repeat(heads.len()),
        rows: [heads].into_iter().chain(rows).collect(),
    }
}

/// Each row's win rate against each column.
pub fn tournament(tournament: &Tournament) -> Figures {
    let cell = |bot: &String, against: &String| {
        let pairing = tournament
            .results
            .iter()
            .find(|pairing| pairing.bot == *bot && pairing.against == *against);
        pairing.map_or("-".into(), |pairing| {
            format!(
                "{:.1}±{:.1}",
                100.0 * pairing.rate.win_rate,
                100.0 * pairing.rate.margin()
            )
        })
    };
    let bots = || tournament.bots.iter();
    let heads = ["% won".into()]
        .into_iter()
        .chain(bots().map(|bot| printable(bot)))
        .collect();
    let rows = bots().map(|bot| {
        [printable(bot)]
            .into_iter()
            .chain(bots().map(|other| cell(bot, other)))
            .collect()
    });
    Figures {
        align: format!("l{}", "r".repeat(bots().len())),
        rows: [heads].into_iter().chain(rows).collect(),
    }
}

pub fn ratings(ratings: &[Rating]) -> Figures {
    let points = |rating: f64| format!("{:+}", rating.round() as i64);
    let row = |rating: &Rating| {
        [
            printable(&rating.bot),
            points(rating.rating),
            rating.interval.map(points).join(" to "),
        ]
    };
    Figures::new(
        "lrr",
        ["Player", "Rating", "95% interval"],
        ratings.iter().map(row),
    )
}

pub fn audit_headline(audit: &Audit) -> String {
    let Audit {
        games,
        seed,
        expert_games,
        ..
    } = *audit;
    let headline = format!(
        "{} games of seed {seed} between experts that have learnt from {}",
        count(games),
        count(expert_games)
    );
    match caution(audit.expert_verdict.as_ref(), Language::En) {
        Some(caution) => format!("{headline}. {caution}"),
        None => headline,
    }
}

pub const COSTS: &str = "A cost is the points of win rate that a player among experts loses by always taking that \
    option when it is on offer, or by following the rule's advice, and otherwise playing as the expert. \
    Only the four options that are most often best are tried. A decision is unclear if the games are too few to \
    tell; give more --games.";

/// A kind of decision: its heading, a sentence, and its options if it ever came.
pub fn finding((name, finding): &(String, Finding)) -> (String, String, Option<Figures>) {
    let heading = format!("{}: {}", printable(name), finding.verdict);
    if finding.per_game == 0.0 {
        return (heading, "It never came.".into(), None);
    }
    let sentence = format!(
        "It comes {:.1} times a game, with {:.1} points at stake each time.",
        finding.per_game,
        100.0 * finding.stake
    );
    let row = |name: &str, shares: [String; 2], cost: Option<Cost>| {
        let [offered, best] = shares;
        let points = |value: f64| format!("{:.1}", 100.0 * value);
        let [cost, interval, games] = match cost {
            Some(cost) => [
                points(cost.value),
                cost.interval.map(points).join(" to "),
                count(cost.games),
            ],
            None => Default::default(),
        };
        [printable(name), offered, best, cost, interval, games]
    };
    let option = |(name, line): &(String, OptionLine)| {
        row(name, [line.offered, line.taken].map(percent), line.cost)
    };
    let advice = finding
        .advice
        .map(|cost| row("(the advice)", Default::default(), Some(cost)));
    let rows = finding
        .options
        .iter()
        .filter(|(_, line)| line.offered > 0.0)
        .map(option)
        .chain(advice);
    (
        heading,
        sentence,
        Some(Figures::new(
            "lrrrrr",
            ["Option", "Offered", "Best", "Cost", "95% interval", "Games"],
            rows,
        )),
    )
}

/// With a sentence on the constant policy.
pub fn ladder(audit: &Audit) -> (Figures, String) {
    let row = |(name, Baseline { rate, games, .. }): &(String, Baseline)| {
        [
            name.clone(),
            percent(rate.win_rate),
            interval(rate),
            count(*games),
        ]
    };
    let always = Vec::from_iter(
        audit
            .constant
            .iter()
            .map(|(kind, option)| format!("`{option}` at {kind}")),
    )
    .join(", ");
    let note = printable(&format!(
        "The constant policy plays as buyer, but always takes: {always}."
    ));
    (
        Figures::new(
            "lrrr",
            ["The expert against", "Wins", "95% interval", "Games"],
            audit.ladder.iter().map(row),
        ),
        note,
    )
}
