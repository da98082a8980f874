//! A base and a variant on the same dice, with paired intervals.

use derive_more::Display;
use serde::{Serialize, Serializer};

use super::outcome::WHOLE_WIN;
use super::report::bots;
use super::stats::Mean;
use super::{Batch, Outcome, Progress, Report, Tally};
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
    serializer.collect_map(differences.iter().map(|difference| (&difference.name, difference)))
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
    /// A win less an equal share of it, so it does not move with the number of games that nobody wins.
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
type Gauge = (Measure, Box<dyn Fn(&Outcome) -> i64>);

fn whole(count: u64) -> i64 {
    (WHOLE_WIN * count) as i64
}

/// Those that both sides have are compared.
fn measures(setup: &Setup, batch: &Batch) -> Vec<Gauge> {
    let (ruleset, mut all) = (&setup.rulebook.ruleset, Vec::<Gauge>::new());
    let mut add = |measure, of| all.push((measure, of));
    add(Measure::Rounds, Box::new(|game| whole(game.rounds.into())));
    add(Measure::Turns, Box::new(|game| whole(game.turns)));
    add(Measure::Decisions, Box::new(|game| whole(game.decisions)));
    for &ending in Ending::ALL {
        add(Measure::Ending(ending), Box::new(move |game| whole((game.ending == ending).into())));
    }
    for (kind, less) in [(Measure::WinRate as fn(_) -> _, 0), (Measure::Edge, whole(1) / ruleset.players as i64)] {
        let won = move |game: &Outcome, counts: &dyn Fn(Seat) -> bool| {
            game.won_by(counts) as i64 - if game.winners.is_empty() { 0 } else { less }
        };
        for own in ruleset.seats() {
            add(kind(Who::Colour(ruleset.edition[own].id.clone())), Box::new(move |game| won(game, &|it| it == own)));
        }
        for place in 0..ruleset.players as u8 {
            let of = move |game: &Outcome| won(game, &|seat| game.places[seat.index()] == place);
            add(kind(Who::Place(place)), Box::new(of));
        }
    }
    let (bots, count) = (Some(bots(&setup.players)).filter(|bots| bots.len() > 1), ruleset.players);
    for (name, own) in bots.into_iter().flatten() {
        let of = move |game: &Outcome| game.won_by(|seat| own.contains(&game.player_in(seat, count))) as i64;
        add(Measure::WinRate(Who::Bot(name)), Box::new(of));
    }
    if batch.detail {
        let of = |game: &Outcome| game.plot.map_or(0, |plot| whole(plot.lead_changes.into()));
        add(Measure::LeadChanges, Box::new(of));
    }
    all
}

/// With `skill`, that many more games on each side measure how much skill matters.
pub fn compare(base: &Setup, variant: &Setup, batch: &Batch, skill: Option<u64>, to: Progress) -> Result<Comparison> {
    let skill = skill.map(|games| Batch { games, rotate: true, detail: false, ..*batch });
    skill.as_ref().map(Batch::numbers).transpose()?;
    let mut comparison = pair_up(base, variant, batch, to)?;
    if let Some(batch) = skill {
        comparison.differences.extend(measure_skill(base, variant, &batch, to)?);
    }
    Ok(comparison)
}

fn pair_up(base: &Setup, variant: &Setup, batch: &Batch, progress: Progress) -> Result<Comparison> {
    let (ours, theirs) = (measures(base, batch), measures(variant, batch));
    let pairs = ours.iter().filter_map(|ours| Some((ours, theirs.iter().find(|theirs| theirs.0 == ours.0)?)));
    let mut means: Vec<_> = pairs.map(|pair| (pair, [Mean::default(); 3])).collect();
    let mut tallies = [Tally::default(), Tally::default()];
    let details = batch.run(&[base, variant], &mut |outcomes| {
        for pair in outcomes.chunks(2) {
            tallies.iter_mut().zip(pair).for_each(|(tally, outcome)| tally.add(outcome));
            for ((ours, theirs), means) in &mut means {
                let (before, after) = (ours.1(&pair[0]), theirs.1(&pair[1]));
                means.iter_mut().zip([before, after, after - before]).for_each(|(mean, value)| mean.add(value, 1));
            }
        }
        progress(outcomes.len() as u64);
        Ok(())
    })?;
    tallies.iter_mut().zip(details).for_each(|(tally, detail)| tally.detail = detail);
    let wholes = |twelfths: f64| twelfths / WHOLE_WIN as f64;
    let differences = means.iter().map(|(((measure, _), _), [before, after, change])| Difference {
        name: measure.to_string(),
        measure: measure.clone(),
        value: wholes(change.value()),
        interval: change.interval().map(wholes),
        base: wholes(before.value()),
        variant: wholes(after.value()),
        games: batch.games,
    });
    let (base, variant) = (tallies[0].report(base, batch), tallies[1].report(variant, batch));
    Ok(Comparison { base, variant, differences: differences.collect() })
}

/// How much skill matters on each side: the win rate of one `search` among `buyer`s, in every seat by turns.
fn measure_skill(base: &Setup, variant: &Setup, batch: &Batch, progress: Progress) -> Result<Option<Difference>> {
    let seated = |setup: &Setup| {
        let buyers = std::iter::repeat_n(Player::Buyer, setup.players.len() - 1);
        setup.with_players([Player::Search(None)].into_iter().chain(buyers).collect())
    };
    let differences = pair_up(&seated(base)?, &seated(variant)?, batch, progress)?.differences;
    let skill = differences
        .into_iter()
        .find(|difference| difference.measure == Measure::WinRate(Who::Bot(Player::Search(None).name())));
    Ok(skill.map(|difference| Difference { name: Measure::Skill.to_string(), measure: Measure::Skill, ..difference }))
}
