//! The lab at the command line.

use europoly_core::Result;
use europoly_core::game::{Options, Player, Setup, Variant};
use europoly_core::lab::{self, Steadying, Sweep};
use serde_json::{Value as Json, json};

use super::{Files, figures, text};
use crate::args::{BatchArgs, CompareArgs, LabArgs, Steadied, SweepArgs};
use crate::language::Language;
use crate::terminal::{self, say, with_progress, wrap};

const ENTRANTS: &str = "random,buyer,shrewd,search,cautious,greedy";

fn files(args: &LabArgs) -> Result<Files> {
    Files::open(args.csv.as_deref(), args.html.as_deref())
}

fn conclude(args: &LabArgs, json: Json, text: impl FnOnce() -> String) -> Result<()> {
    terminal::conclude(
        &[&args.csv, &args.html],
        args.games.json.then_some(json),
        || Ok(text()),
    )
}

fn footed(text: String, steadying: Steadying) -> String {
    figures::steadied(steadying)
        .iter()
        .fold(text, |text, note| format!("{text}\n\n{}", wrap(note, 0)))
}

pub fn simulate(args: &Steadied<LabArgs>) -> Result<()> {
    let steadying = args.steadying();
    let args = &args.rest;
    let setup = Setup::new(&args.games.setup.for_batch()?)?;
    let batch = args.batch();
    Language::En.warn(setup.warnings());
    let report = with_progress(batch.games, |progress| {
        files(args)?.simulate_steadily(&setup, &batch, steadying, progress)
    })?;
    conclude(args, json!(report), || {
        footed(text::report(&report, &setup, &batch), steadying)
    })
}

pub fn compare(args: &Steadied<CompareArgs>) -> Result<()> {
    let steadying = args.steadying();
    let args = &args.rest;
    let options = args.lab.games.setup.for_batch()?;
    let batch = args.lab.batch();
    let players = args
        .with_players
        .as_deref()
        .map(|players| Options::seat(players, Player::Buyer, Player::Buyer));
    let edition = args.with_edition.clone();
    let rules = args.with_rule.clone();
    let settings = args.with_set.clone();
    let variant = options.varied(Variant {
        players: players.transpose()?,
        edition,
        rules,
        settings,
        rounds: args.with_rounds,
    });
    let sides = [&Setup::new(&options)?, &Setup::new(&variant)?];
    let games = batch
        .games
        .saturating_add(args.skill.unwrap_or(0))
        .saturating_mul(2);
    Language::En.warn(
        sides
            .iter()
            .map(|side| side.warnings())
            .max_by_key(|warnings| warnings.len())
            .unwrap_or_default(),
    );
    let comparison = with_progress(games, |progress| {
        files(&args.lab)?.compare_steadily(sides, &batch, args.skill, steadying, progress)
    })?;
    conclude(&args.lab, json!(comparison), || {
        footed(text::comparison(&comparison, sides), steadying)
    })
}

pub fn sweep(args: &SweepArgs) -> Result<()> {
    let sweep = Sweep::new(&args.lab.games.setup.for_batch()?, &args.vary)?;
    let batch = args.lab.batch();
    let games = batch.games.saturating_mul(sweep.points());
    sweep
        .setups()
        .take(1)
        .for_each(|setup| Language::En.warn(setup.warnings()));
    let points = with_progress(games, |progress| {
        files(&args.lab)?.sweep(&sweep, &batch, progress)
    })?;
    conclude(&args.lab, json!({ "points": points }), || {
        text::sweep(&points)
    })
}

pub fn tournament(args: &Steadied<BatchArgs>) -> Result<()> {
    let steadying = args.steadying();
    let args = &args.rest;
    let entrants = args
        .setup
        .players
        .as_deref()
        .unwrap_or(ENTRANTS)
        .split(',')
        .map(str::parse);
    let options = args.setup.options(entrants.collect::<Result<_>>()?);
    let batch = args.batch();
    let pairs = options.players.len() * (options.players.len() - 1) / 2;
    let games = batch.games.saturating_mul(pairs as u64);
    Language::En.warn(&lab::entry_warnings(&options)?);
    let league = with_progress(games, |progress| {
        lab::league(&options, &batch, steadying, progress)
    })?;
    if args.json {
        say(json!(league))
    } else {
        say(footed(text::league(&league), steadying))
    }
}
