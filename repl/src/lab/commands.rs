//! The lab at the command line.

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Options, Setup, Variant};
use europoly_core::internal::lab::{self, Experiment, Sweep, VarianceReduction};
use europoly_core::internal::narration::Language;
use serde_json::{Value as Json, json};

use super::{Files, figures, text};
use crate::args::{BatchArgs, CompareArgs, LabArgs, SweepArgs, WithVariance};
use crate::language::print_warnings;
use crate::terminal::{self, say, with_progress, wrap};

const DEFAULT_ENTRANTS: &str = "random,buyer,shrewd,search,cautious,greedy";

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

fn with_variance_note(text: String, variance: VarianceReduction) -> String {
    match figures::variance_note(variance) {
        Some(note) => format!("{text}\n\n{}", wrap(&note, 0)),
        None => text,
    }
}

pub fn simulate(args: &WithVariance<LabArgs>) -> Result<()> {
    let experiment = args
        .rest
        .experiment()
        .with_variance_reduction(args.variance());
    let args = &args.rest;
    let setup = Setup::new(&args.games.setup.for_batch()?)?;
    print_warnings(setup.warnings(), Language::En);
    let report = with_progress(experiment.batch.games, |progress| {
        files(args)?.simulate(&setup, &experiment, progress)
    })?;
    conclude(args, json!(report), || {
        with_variance_note(
            text::report(&report, &setup, &experiment),
            experiment.variance,
        )
    })
}

pub fn compare(args: &WithVariance<CompareArgs>) -> Result<()> {
    let experiment = args
        .rest
        .lab
        .experiment()
        .with_variance_reduction(args.variance());
    let args = &args.rest;
    let base = args.lab.games.setup.for_batch()?;
    let variant = base.varied(variant(args)?);
    let sides = [&Setup::new(&base)?, &Setup::new(&variant)?];
    // The variant repeats the base's warnings, unless it has another edition.
    let warnings = sides
        .map(Setup::warnings)
        .into_iter()
        .max_by_key(|warnings| warnings.len());
    print_warnings(warnings.unwrap_or_default(), Language::En);

    let games_per_side = experiment
        .batch
        .games
        .saturating_add(args.skill.unwrap_or(0));
    let comparison = with_progress(games_per_side.saturating_mul(2), |progress| {
        files(&args.lab)?.compare(sides, &experiment, args.skill, progress)
    })?;
    conclude(&args.lab, json!(comparison), || {
        with_variance_note(text::comparison(&comparison, sides), experiment.variance)
    })
}

fn variant(args: &CompareArgs) -> Result<Variant> {
    let mut variant = Variant::default();
    if let Some(players) = &args.with_players {
        variant.players = Some(Options::parse_players(players, Agent::BUYER, Agent::BUYER)?);
    }
    variant.edition = args.with_edition.clone();
    variant.rules = args.with_rule.clone();
    variant.settings = args.with_set.clone();
    variant.rounds = args.with_rounds;
    Ok(variant)
}

pub fn sweep(args: &SweepArgs) -> Result<()> {
    let sweep = Sweep::new(&args.lab.games.setup.for_batch()?, &args.vary)?;
    if let Some(first) = sweep.setups().next() {
        print_warnings(first.warnings(), Language::En);
    }
    let experiment = args.lab.experiment();
    let games = experiment.batch.games.saturating_mul(sweep.point_count());
    let points = with_progress(games, |progress| {
        files(&args.lab)?.sweep(&sweep, &experiment, progress)
    })?;
    conclude(&args.lab, json!({ "points": points }), || {
        text::sweep(&points)
    })
}

pub fn tournament(args: &WithVariance<BatchArgs>) -> Result<()> {
    let experiment = Experiment::new(args.rest.batch()).with_variance_reduction(args.variance());
    let args = &args.rest;
    let entrants = args.setup.players.as_deref().unwrap_or(DEFAULT_ENTRANTS);
    let options = args
        .setup
        .options(entrants.split(',').map(str::parse).collect::<Result<_>>()?);
    print_warnings(&lab::entrant_warnings(&options)?, Language::En);

    let pairs = options.players.len() * (options.players.len() - 1) / 2;
    let games = experiment.batch.games.saturating_mul(pairs as u64);
    let league = with_progress(games, |progress| {
        lab::league(&options, &experiment, progress)
    })?;
    if args.json {
        say(json!(league))
    } else {
        say(with_variance_note(
            text::league(&league),
            experiment.variance,
        ))
    }
}
