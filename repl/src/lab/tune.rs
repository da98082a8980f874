//! `tune`.

use europoly_core::Result;
use europoly_core::internal::lab::{
    Batch, ObjectiveResult, SettingChange, Tuner, TuningBudget, TuningReport,
};
use europoly_core::internal::text::printable;
use serde_json::{Value as Json, json};

use super::figures::{Figures, count};
use super::text::table;
use super::verdict::percent;
use crate::args::TuneArgs;
use crate::language::print_warnings;
use crate::terminal::{say, share_done, wrap};
use europoly_core::internal::narration::Language;

/// With fewer games, noise alone makes a gap between seats of about a point.
const ENOUGH: u64 = 20_000;

pub fn command(args: &TuneArgs) -> Result<()> {
    let batch = Batch::new(args.setup.seed(), 1).on_threads(args.threads);
    let tuner = Tuner::new(
        &args.setup.for_batch()?,
        &args.vary,
        &args.want,
        TuningBudget::new(args.seconds, args.games)?,
        batch,
        args.out.as_deref(),
    )?;
    print_warnings(tuner.original().warnings(), Language::En);
    let tuned = tuner.run(&mut share_done())?;
    if args.json {
        say(json!(tuned))
    } else {
        say(text(&tuned))
    }
}

fn objective_row(result: &ObjectiveResult) -> [String; 5] {
    let shown = |value: f64| {
        if result.is_a_share {
            percent(value)
        } else {
            format!("{value:.1}")
        }
    };
    let verdict = if result.met { "met" } else { "not met" };
    [
        printable(&result.text),
        shown(result.before),
        shown(result.value),
        result.interval.map(shown).join(" to "),
        verdict.into(),
    ]
}

fn text(tuned: &TuningReport) -> String {
    let unmet = Vec::from_iter(
        tuned
            .objectives
            .iter()
            .filter(|wish| !wish.met)
            .map(|wish| printable(&wish.text)),
    );
    let verdict = if unmet.is_empty() {
        "Every wish is met.".into()
    } else {
        format!(
            "Not met: {}. Wider ranges, finer steps, other settings or more seconds may help.",
            unmet.join(", ")
        )
    };

    let shown = |value: &Json| {
        if value.is_null() {
            "-".into()
        } else {
            printable(&value.to_string())
        }
    };
    let change = |SettingChange { key, from, to, .. }: &SettingChange| {
        [printable(key), shown(from), shown(to)]
    };
    let changes = if tuned.changes.is_empty() {
        "No setting has changed.".into()
    } else {
        table(&Figures::new(
            "lrr",
            ["Setting", "From", "To"],
            tuned.changes.iter().map(change),
        ))
    };
    let doubt = if tuned.games < ENOUGH {
        "\nThat is too few to measure a gap of a point; give it more --seconds or --games."
    } else {
        ""
    };
    let file = tuned.file.as_ref().map(|file| {
        format!(
            "The edition is in {}.",
            printable(&file.display().to_string())
        )
    });
    format!(
        "{}\n\n{}\nConfirmed on {} fresh games of seed {}.{doubt}\n\n{changes}\n{}",
        wrap(&verdict, 2),
        table(&Figures::new(
            "lrrrl",
            ["Wish", "Before", "Now", "95% interval", ""],
            tuned.objectives.iter().map(objective_row)
        )),
        count(tuned.games),
        tuned.seed,
        file.unwrap_or("With -o FILE, this is written as an edition.".into())
    )
}
