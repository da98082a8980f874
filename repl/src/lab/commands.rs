//! The lab at the command line.

use std::io::Write;

use europoly_core::game::{Options, Player, Setup, Variant};
use europoly_core::lab::{self, Sweep};
use europoly_core::{Error, Result};
use serde_json::{Value as Json, json};

use super::{Files, text};
use crate::args::{BatchArgs, CompareArgs, LabArgs, SweepArgs};
use crate::language::Language;
use crate::terminal::{say, with_progress};

const ENTRANTS: &str = "random,buyer,shrewd,search,cautious,greedy";

fn files(args: &LabArgs) -> Result<Files> {
    Files::open(args.csv.as_deref(), args.html.as_deref())
}

/// A file that is sent to `-` has standard output to itself, but for JSON that was asked for too.
fn conclude(args: &LabArgs, json: Json, text: impl FnOnce() -> String) -> Result<()> {
    match [&args.csv, &args.html].into_iter().flatten().any(|file| file.as_os_str() == "-") {
        _ if args.games.json => say(json),
        true => writeln!(anstream::stderr(), "{}", text()).map_err(|error| Error::io("standard error", &error)),
        false => say(text()),
    }
}

pub fn simulate(args: &LabArgs) -> Result<()> {
    let (setup, batch) = (Setup::new(&args.games.setup.for_batch()?)?, args.batch());
    Language::En.warn(setup.warnings());
    let report = with_progress(batch.games, |progress| files(args)?.simulate(&setup, &batch, progress))?;
    conclude(args, json!(report), || text::report(&report, &setup, &batch))
}

pub fn compare(args: &CompareArgs) -> Result<()> {
    let (options, batch) = (args.lab.games.setup.for_batch()?, args.lab.batch());
    let players = args.with_players.as_deref().map(|players| Options::seat(players, Player::Buyer, Player::Buyer));
    let (edition, rules, settings) = (args.with_edition.clone(), args.with_rule.clone(), args.with_set.clone());
    let variant =
        options.varied(Variant { players: players.transpose()?, edition, rules, settings, rounds: args.with_rounds });
    let sides = [&Setup::new(&options)?, &Setup::new(&variant)?];
    let games = batch.games.saturating_add(args.skill.unwrap_or(0)).saturating_mul(2);
    Language::En
        .warn(sides.iter().map(|side| side.warnings()).max_by_key(|warnings| warnings.len()).unwrap_or_default());
    let comparison = with_progress(games, |progress| files(&args.lab)?.compare(sides, &batch, args.skill, progress))?;
    conclude(&args.lab, json!(comparison), || text::comparison(&comparison, sides))
}

pub fn sweep(args: &SweepArgs) -> Result<()> {
    let (sweep, batch) = (Sweep::new(&args.lab.games.setup.for_batch()?, &args.vary)?, args.lab.batch());
    let games = batch.games.saturating_mul(sweep.points());
    sweep.setups().take(1).for_each(|setup| Language::En.warn(setup.warnings()));
    let points = with_progress(games, |progress| files(&args.lab)?.sweep(&sweep, &batch, progress))?;
    conclude(&args.lab, json!({ "points": points }), || text::sweep(&points))
}

pub fn tournament(args: &BatchArgs) -> Result<()> {
    let entrants = args.setup.players.as_deref().unwrap_or(ENTRANTS).split(',').map(str::parse);
    let (options, batch) = (args.setup.options(entrants.collect::<Result<_>>()?), args.batch());
    let pairs = options.players.len() * (options.players.len() - 1) / 2;
    let games = batch.games.saturating_mul(pairs as u64);
    Language::En.warn(&lab::entry_warnings(&options)?);
    let tournament = with_progress(games, |progress| lab::tournament(&options, &batch, progress))?;
    if args.json { say(json!(tournament)) } else { say(text::tournament(&tournament)) }
}
