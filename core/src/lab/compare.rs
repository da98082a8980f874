//! A base and a variant on the same dice, with paired intervals.

use serde::{Serialize, Serializer};

use super::outcome::WHOLE_WIN;
use super::report::bots;
use super::stats::Mean;
use super::{Batch, Outcome, Progress, Report, Tally};
use crate::Result;
use crate::engine::Ending;
use crate::game::{Player, Setup};
use crate::nouns::{Id, Seat};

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

/// Something measured in each game, in twelfths.
struct Measure {
    name: String,
    of: Box<dyn Fn(&Outcome) -> i64>,
}

fn whole(count: u64) -> i64 {
    (WHOLE_WIN * count) as i64
}

/// Those that both sides have are compared.
fn measures(setup: &Setup, batch: &Batch) -> Vec<Measure> {
    let (ruleset, mut all) = (&setup.rulebook.ruleset, Vec::new());
    let mut add = |name: String, of| all.push(Measure { name, of });
    add("rounds.mean".into(), Box::new(|game| whole(game.rounds.into())));
    add("turns.mean".into(), Box::new(|game| whole(game.turns)));
    add("decisions.mean".into(), Box::new(|game| whole(game.decisions)));
    for ending in Ending::ALL {
        add(format!("endings.{}", ending.name()), Box::new(move |game| whole((game.ending == ending).into())));
    }
    // An edge is a win less an equal share of it, so it does not move with the number of games that nobody wins.
    for (kind, less) in [("win_rate", 0), ("edge", whole(1) / ruleset.players as i64)] {
        let won = move |game: &Outcome, counts: &dyn Fn(Seat) -> bool| {
            game.won_by(counts) as i64 - if game.winners.is_empty() { 0 } else { less }
        };
        for own in ruleset.seats() {
            add(format!("{kind}.{}", ruleset.edition[own].id), Box::new(move |game| won(game, &|seat| seat == own)));
        }
        for place in 0..ruleset.players as u8 {
            let of = move |game: &Outcome| won(game, &|seat| game.places[seat.index()] == place);
            add(format!("place_{kind}.{}", place + 1), Box::new(of));
        }
    }
    let (bots, count) = (Some(bots(&setup.players)).filter(|bots| bots.len() > 1), ruleset.players);
    for (name, own) in bots.into_iter().flatten() {
        let of = move |game: &Outcome| game.won_by(|seat| own.contains(&game.player_in(seat, count))) as i64;
        add(format!("bot_win_rate.{name}"), Box::new(of));
    }
    if batch.detail {
        let of = |game: &Outcome| game.plot.map_or(0, |plot| whole(plot.lead_changes.into()));
        add("lead_changes.mean".into(), Box::new(of));
    }
    all
}

/// With `skill`, that many more games on each side measure how much skill matters.
pub fn compare(
    base: &Setup,
    variant: &Setup,
    batch: &Batch,
    skill: Option<u64>,
    progress: Progress,
) -> Result<Comparison> {
    let skill = skill.map(|games| Batch { games, rotate: true, detail: false, ..*batch });
    skill.as_ref().map(Batch::numbers).transpose()?;
    let mut comparison = pair_up(base, variant, batch, progress)?;
    if let Some(batch) = skill {
        comparison.differences.extend(measure_skill(base, variant, &batch, progress)?);
    }
    Ok(comparison)
}

fn pair_up(base: &Setup, variant: &Setup, batch: &Batch, progress: Progress) -> Result<Comparison> {
    let (ours, theirs) = (measures(base, batch), measures(variant, batch));
    let pairs = ours.iter().filter_map(|ours| Some((ours, theirs.iter().find(|theirs| theirs.name == ours.name)?)));
    let mut means: Vec<_> = pairs.map(|pair| (pair, [Mean::default(); 3])).collect();
    let mut tallies = [Tally::default(), Tally::default()];
    let details = batch.run(&[base, variant], &mut |outcomes| {
        for pair in outcomes.chunks(2) {
            tallies.iter_mut().zip(pair).for_each(|(tally, outcome)| tally.add(outcome));
            for ((ours, theirs), means) in &mut means {
                let (before, after) = ((ours.of)(&pair[0]), (theirs.of)(&pair[1]));
                means.iter_mut().zip([before, after, after - before]).for_each(|(mean, value)| mean.add(value, 1));
            }
        }
        progress(outcomes.len() as u64);
        Ok(())
    })?;
    tallies.iter_mut().zip(details).for_each(|(tally, detail)| tally.detail = detail);
    let wholes = |twelfths: f64| twelfths / WHOLE_WIN as f64;
    let differences = means.iter().map(|((measure, _), [before, after, change])| Difference {
        name: measure.name.clone(),
        value: wholes(change.value()),
        interval: change.interval().map(wholes),
        base: wholes(before.value()),
        variant: wholes(after.value()),
        games: batch.games,
    });
    Ok(Comparison {
        base: tallies[0].report(base, batch),
        variant: tallies[1].report(variant, batch),
        differences: differences.collect(),
    })
}

/// How much skill matters on each side: the win rate of one `search` among `buyer`s, in every seat by turns.
fn measure_skill(base: &Setup, variant: &Setup, batch: &Batch, progress: Progress) -> Result<Option<Difference>> {
    let seated = |setup: &Setup| {
        let buyers = std::iter::repeat_n(Player::Buyer, setup.players.len() - 1);
        setup.with_players([Player::Search(None)].into_iter().chain(buyers).collect())
    };
    let differences = pair_up(&seated(base)?, &seated(variant)?, batch, progress)?.differences;
    let skill = differences.into_iter().find(|difference| difference.name == "bot_win_rate.search");
    Ok(skill.map(|difference| Difference { name: "skill".into(), ..difference }))
}
