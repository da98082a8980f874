//! A base and a variant on the same dice, with paired intervals.

use derive_more::Display;
use serde::{Serialize, Serializer};

use super::outcome::WHOLE_WIN;
use super::report::bots;
use super::stats::Mean;
use super::steady::Side;
use super::{Batch, Outcome, Progress, Report, Steadying};
use crate::Result;
use crate::engine::Ending;
use crate::game::{Player, Setup};
use crate::nouns::{Id, Seat};
use crate::words::Word;

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub base: Report,
    pub variant: Report,
    #[serde(serialize_with = "by_name")]
    pub differences: Vec<Difference>,
}

/// A measure's mean for a game, and the variant's less the base's.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    #[serde(skip)]
    pub name: String,
    pub value: f64,
    pub interval: [f64; 2],
    pub base: f64,
    pub variant: f64,
    #[serde(skip)]
    pub measure: Measure,
    #[serde(skip)]
    games: u64,
}

impl Difference {
    /// With fewer, an interval from the normal curve is too narrow to trust.
    pub const FEWEST_GAMES: u64 = 30;

    pub fn is_beyond_noise(&self) -> bool {
        self.games >= Self::FEWEST_GAMES && (self.interval[0] > 0.0 || self.interval[1] < 0.0)
    }
}

fn by_name<S: Serializer>(differences: &[Difference], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(
        differences
            .iter()
            .map(|difference| (&difference.name, difference)),
    )
}

/// What is measured in each game. It is displayed as its key in JSON.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Measure {
    #[display("rounds.mean")]
    Rounds,
    #[display("turns.mean")]
    Turns,
    #[display("decisions.mean")]
    Decisions,
    #[display("endings.{}", _0.name())]
    Ending(Ending),
    #[display("{}", _0.key("win_rate"))]
    WinRate(Who),
    /// A win less an equal share of it, so it does not move with the number of games that nobody
    /// wins.
    #[display("{}", _0.key("edge"))]
    Edge(Who),
    #[display("lead_changes.mean")]
    LeadChanges,
    #[display("skill")]
    Skill,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Who {
    Colour(String),
    /// In the order of play, from 0.
    Place(u8),
    Bot(String),
}

impl Who {
    fn key(&self, measure: &str) -> String {
        match self {
            Self::Colour(colour) => format!("{measure}.{colour}"),
            Self::Place(place) => format!("place_{measure}.{}", place + 1),
            Self::Bot(bot) => format!("bot_{measure}.{bot}"),
        }
    }
}

/// A measure, and how to take it in twelfths.
type Gauge = (Measure, Box<dyn Fn(&Outcome) -> f64>);

fn whole(count: u64) -> f64 {
    (WHOLE_WIN * count) as f64
}

/// The wins of the seats for which `counts` holds, less any luck that was followed.
fn earned(game: &Outcome, counts: &dyn Fn(Seat) -> bool) -> f64 {
    let luck = (0..Seat::LIMIT)
        .map(Seat::at)
        .filter(|&seat| counts(seat))
        .map(|seat| game.luck(seat));
    game.won_by(counts) as f64 - whole(1) * luck.sum::<f64>()
}

/// Those that both sides have are compared.
fn measures(setup: &Setup, batch: &Batch) -> Vec<Gauge> {
    let ruleset = &setup.rulebook.ruleset;
    let mut all = Vec::<Gauge>::new();
    let mut add = |measure, of| all.push((measure, of));
    add(Measure::Rounds, Box::new(|game| whole(game.rounds.into())));
    add(Measure::Turns, Box::new(|game| whole(game.turns)));
    add(Measure::Decisions, Box::new(|game| whole(game.decisions)));
    for &ending in Ending::ALL {
        add(
            Measure::Ending(ending),
            Box::new(move |game| whole((game.ending == ending).into())),
        );
    }
    for (kind, less) in [
        (Measure::WinRate as fn(_) -> _, 0.0),
        (Measure::Edge, whole(1) / ruleset.players as f64),
    ] {
        let won = move |game: &Outcome, counts: &dyn Fn(Seat) -> bool| {
            earned(game, counts) - if game.winners.is_empty() { 0.0 } else { less }
        };
        for own in ruleset.seats() {
            add(
                kind(Who::Colour(ruleset.edition[own].id.clone())),
                Box::new(move |game| won(game, &|it| it == own)),
            );
        }
        for place in 0..ruleset.players as u8 {
            let of = move |game: &Outcome| won(game, &|seat| game.places[seat.index()] == place);
            add(kind(Who::Place(place)), Box::new(of));
        }
    }
    let bots = Some(bots(&setup.players)).filter(|bots| bots.len() > 1);
    let count = ruleset.players;
    for (name, own) in bots.into_iter().flatten() {
        let of =
            move |game: &Outcome| earned(game, &|seat| own.contains(&game.player_in(seat, count)));
        add(Measure::WinRate(Who::Bot(name)), Box::new(of));
    }
    if batch.detail {
        let of = |game: &Outcome| {
            game.plot
                .map_or(0.0, |plot| whole(plot.lead_changes.into()))
        };
        add(Measure::LeadChanges, Box::new(of));
    }
    all
}

/// With `skill`, that many more games on each side measure how much skill matters.
pub fn compare(
    base: &Setup,
    variant: &Setup,
    batch: &Batch,
    skill: Option<u64>,
    to: Progress,
) -> Result<Comparison> {
    Steadying::default().compare([base, variant], batch, skill, to)
}

impl Steadying {
    /// [`compare`] with less noise. With `duplicate`, both sides play as many deals as the base
    /// needs.
    pub fn compare(
        self,
        sides: [&Setup; 2],
        batch: &Batch,
        skill: Option<u64>,
        to: Progress,
    ) -> Result<Comparison> {
        let skill = skill.map(|games| Batch {
            games,
            rotate: true,
            detail: false,
            ..*batch
        });
        skill.as_ref().map(Batch::numbers).transpose()?;
        let mut comparison = pair_up(sides, batch, self, to)?;
        if let Some(batch) = skill {
            comparison
                .differences
                .extend(measure_skill(sides[0], sides[1], &batch, to)?);
        }
        Ok(comparison)
    }
}

fn pair_up(
    setups: [&Setup; 2],
    batch: &Batch,
    steadying: Steadying,
    progress: Progress,
) -> Result<Comparison> {
    let [ours, theirs] = setups.map(|setup| measures(setup, batch));
    let pairs = ours
        .iter()
        .filter_map(|ours| Some((ours, theirs.iter().find(|theirs| theirs.0 == ours.0)?)));
    let mut means: Vec<_> = pairs.map(|pair| (pair, [Mean::default(); 3])).collect();
    let [mut base, mut variant] = setups.map(|setup| Side::new(steadying, setup, batch));
    // Means are of whole numbers, so luck and a deal's share need finer units than twelfths.
    let deals = base.deals()?;
    let fineness = if steadying == Steadying::default() {
        1.0
    } else {
        12_000.0
    };
    let mean = |(_, of): &Gauge, deal: &[Outcome]| {
        (deal.iter().map(of).sum::<f64>() * fineness / deal.len() as f64).round() as i64
    };
    let turns = base.turns;
    let mut details = deals.run_tables(
        &[base.tables(false)?, variant.tables(false)?].concat(),
        &mut |outcomes| {
            for (ours, theirs) in outcomes
                .chunks(turns + variant.turns)
                .map(|both| both.split_at(turns))
            {
                base.add(ours);
                variant.add(theirs);
                for (gauges, means) in &mut means {
                    let before = mean(gauges.0, ours);
                    let after = mean(gauges.1, theirs);
                    means
                        .iter_mut()
                        .zip([before, after, after - before])
                        .for_each(|(mean, value)| mean.add(value, 1));
                }
            }
            progress(outcomes.len() as u64);
            Ok(())
        },
    )?;
    let wholes = |units: f64| units / (WHOLE_WIN as f64 * fineness);
    let differences = means
        .iter()
        .map(|(((measure, _), _), [before, after, change])| Difference {
            name: measure.to_string(),
            measure: measure.clone(),
            value: wholes(change.value()),
            interval: change.interval().map(wholes),
            base: wholes(before.value()),
            variant: wholes(after.value()),
            games: deals.games,
        });
    let variant = variant.report(details.split_off(turns));
    Ok(Comparison {
        base: base.report(details),
        variant,
        differences: differences.collect(),
    })
}

/// How much skill matters on each side: the win rate of one `search` among `buyer`s, in every seat
/// by turns.
fn measure_skill(
    base: &Setup,
    variant: &Setup,
    batch: &Batch,
    progress: Progress,
) -> Result<Option<Difference>> {
    let seated = |setup: &Setup| {
        let buyers = std::iter::repeat_n(Player::Buyer, setup.players.len() - 1);
        setup.with_players([Player::Search(None)].into_iter().chain(buyers).collect())
    };
    let differences = pair_up(
        [&seated(base)?, &seated(variant)?],
        batch,
        Steadying::default(),
        progress,
    )?
    .differences;
    let skill = differences.into_iter().find(|difference| {
        difference.measure == Measure::WinRate(Who::Bot(Player::Search(None).name()))
    });
    Ok(skill.map(|difference| Difference {
        name: Measure::Skill.to_string(),
        measure: Measure::Skill,
        ..difference
    }))
}
