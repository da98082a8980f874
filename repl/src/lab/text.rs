//! Results for a terminal.

use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{Audit, Bin, Comparison, Experiment, League, Point, Report};
use europoly_core::internal::text::printable;

use super::figures::{self, Figures, count, headline};
use super::verdict;
use crate::terminal::{BOLD, columns, styled, wrap};

const BAR: f64 = 40.0;
const MAX_BARS: usize = 12;

pub fn table(figures: &Figures) -> String {
    let text = columns(&figures.align, &figures.rows);
    let (heads, rows) = text.split_once('\n').unwrap_or((&text, ""));
    format!("{}\n{rows}", styled(BOLD, heads))
}

fn histogram(report: &Report) -> String {
    let bins = &report.rounds.histogram;
    let runs = bins.chunks(bins.len().div_ceil(MAX_BARS));
    let merged =
        Vec::from_iter(runs.map(|run| (run, run.iter().map(|bin| bin.games).sum::<u64>())));
    let most = merged.iter().map(|&(_, games)| games).max().unwrap_or(1);
    let row = |&(run, games): &(&[Bin], u64)| {
        let bar = "█".repeat((BAR * games as f64 / most as f64).round() as usize);
        let share = verdict::percent(games as f64 / report.games as f64);
        vec![
            format!("  {}-{}", run[0].from, run[run.len() - 1].to),
            share,
            bar,
        ]
    };
    columns("rrl", &merged.iter().map(row).collect::<Vec<_>>())
}

pub fn report(report: &Report, setup: &Setup, experiment: &Experiment) -> String {
    let mut parts = vec![
        format!(
            "{}: {} turns and {} decisions",
            headline(report),
            count(report.turns),
            count(report.decisions)
        ),
        table(&figures::wins(report)),
        format!(
            "{}\n{}",
            wrap(&figures::length(report), 0),
            histogram(report)
        ),
        table(&figures::endings(report)),
    ];
    if let Some(detail) = &report.detail {
        parts.push(wrap(&figures::lead(detail), 0));
        parts.extend(figures::details(detail).iter().map(table));
    }
    parts.push(table(&figures::extremes(report, setup, experiment)));
    parts.join("\n\n")
}

pub fn comparison(comparison: &Comparison, sides: [&Setup; 2]) -> String {
    let [base, variant] = sides.map(|setup| printable(&setup.arguments(0)));
    let sentences: Vec<_> = verdict::sentences(comparison)
        .iter()
        .chain(&verdict::caveat(sides))
        .map(|sentence| wrap(sentence, 2))
        .collect();
    format!(
        "{}, on the same dice\nBase:    {base}\nVariant: {variant}\n\n{}\n\n{}\n{}",
        headline(&comparison.base),
        sentences.join("\n"),
        table(&figures::differences(comparison)),
        wrap(&verdict::footnote(comparison), 2)
    )
}

pub fn sweep(points: &[Point]) -> String {
    format!(
        "{} at each point, with 95% margins\n\n{}",
        headline(&points[0].report),
        table(&figures::sweep(points))
    )
}

pub fn league(
    League {
        tournament,
        ratings,
        ..
    }: &League,
) -> String {
    let games = count(tournament.games);
    let seed = tournament.seed;
    format!(
        "{games} games of seed {seed} for each pair, with 95% margins\n\n{}\n\n{}\n{}",
        table(&figures::tournament(tournament)),
        table(&figures::ratings(ratings)),
        wrap(
            "Ratings are Bradley–Terry's on Elo's scale: a lead of 100 is 64% of the wins.",
            0
        )
    )
}

pub fn audit(audit: &Audit) -> String {
    let kind = |(heading, sentence, options): (String, String, Option<Figures>)| {
        let lines = [styled(BOLD, heading), wrap(&sentence, 0)]
            .into_iter()
            .chain(options.as_ref().map(table));
        Vec::from_iter(lines).join("\n")
    };
    let kinds = Vec::from_iter(audit.choices.iter().map(figures::finding).map(kind));
    let (ladder, note) = figures::ladder(audit);
    let headline = wrap(&figures::audit_headline(audit), 0);
    let costs = wrap(figures::COSTS, 0);
    format!(
        "{headline}\n\n{}\n\n{costs}\n\n{}\n{}",
        kinds.join("\n\n"),
        table(&ladder),
        wrap(&note, 0)
    )
}
