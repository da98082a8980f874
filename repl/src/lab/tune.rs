//! `tune`.

use europoly_core::Result;
use europoly_core::lab::{Batch, Change, Granted, Tuned, Tuner};
use europoly_core::text::printable;
use serde_json::{Value as Json, json};

use super::figures::{Figures, count};
use super::text::table;
use super::verdict::percent;
use crate::args::TuneArgs;
use crate::language::Language;
use crate::terminal::{say, share_done, wrap};

/// With fewer games, noise alone makes a gap between seats of about a point.
const ENOUGH: u64 = 20_000;

pub fn command(args: &TuneArgs) -> Result<()> {
    let batch = Batch {
        threads: args.threads,
        ..Batch::new(args.setup.seed(), 1)
    };
    let tuner = Tuner::new(
        &args.setup.for_batch()?,
        &args.vary,
        &args.want,
        args.seconds,
        batch,
        args.out.as_deref(),
    )?;
    Language::En.warn(tuner.original().warnings());
    let tuned = tuner.run(&mut share_done())?;
    if args.json {
        say(json!(tuned))
    } else {
        say(text(&tuned))
    }
}

fn text(tuned: &Tuned) -> String {
    let unmet = Vec::from_iter(
        tuned
            .wishes
            .iter()
            .filter(|wish| !wish.met)
            .map(|wish| printable(&wish.wish)),
    );
    let verdict = match unmet.is_empty() {
        true => "Every wish is met.".into(),
        false => format!(
            "Not met: {}. Wider ranges, finer steps, other settings or more seconds may help.",
            unmet.join(", ")
        ),
    };
    let wish = |&Granted {
                    ref wish,
                    before,
                    value,
                    met,
                    is_a_share,
                    ..
                }: &Granted| {
        let [before, now] = [before, value].map(|it| {
            if is_a_share {
                percent(it)
            } else {
                format!("{it:.1}")
            }
        });
        [
            printable(wish),
            before,
            now,
            if met { "met" } else { "not met" }.into(),
        ]
    };
    let shown = |value: &Json| {
        if value.is_null() {
            "-".into()
        } else {
            printable(&value.to_string())
        }
    };
    let change = |Change { key, from, to, .. }: &Change| [printable(key), shown(from), shown(to)];
    let changes = match tuned.changes.is_empty() {
        true => "No setting has changed.".into(),
        false => table(&Figures::new(
            "lrr",
            ["Setting", "From", "To"],
            tuned.changes.iter().map(change),
        )),
    };
    let doubt = if tuned.games < ENOUGH {
        "\nThat is too few to measure a gap of a point; give it more --seconds."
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
            "lrrl",
            ["Wish", "Before", "Now", ""],
            tuned.wishes.iter().map(wish)
        )),
        count(tuned.games),
        tuned.seed,
        file.unwrap_or("With -o FILE, this is written as an edition.".into())
    )
}
