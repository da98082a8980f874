//! Results as one self-contained web page. The template escapes all text but the plots.

use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{
    Audit, Comparison, Details, Experiment, Point, Report, SquareLine, Sweep, VarianceReduction,
};
use europoly_core::internal::playout::Seating;
use europoly_core::internal::statistics::{Rate, is_bounded};
use europoly_core::internal::text::printable;
use europoly_core::{Error, Fault, Result};
use minijinja::{Environment, context, value::Serde};
use serde::Serialize;

use super::figures::{self, Figures, headline};
use super::plots::{self, Curve};
use super::verdict;
use crate::render::Ring;

#[derive(Default, Serialize)]
struct Section {
    title: String,
    notes: Vec<String>,
    plot: Option<String>,
    /// The names of the plot's series.
    legend: Vec<String>,
    board: Vec<Heat>,
    tables: Vec<Figures>,
}

#[derive(Serialize)]
struct Heat {
    name: String,
    share: String,
    column: usize,
    row: usize,
    /// From 0 for the square least landed on to 1 for the most.
    heat: f64,
}

fn section(title: &str, notes: impl IntoIterator<Item = String>) -> Section {
    Section {
        title: title.into(),
        notes: notes.into_iter().collect(),
        ..Section::default()
    }
}

impl Section {
    fn plot(self, plot: impl Into<Option<String>>, legend: &[&str]) -> Self {
        Self {
            plot: plot.into(),
            legend: legend.iter().map(|&name| name.into()).collect(),
            ..self
        }
    }

    fn table(self, table: Figures) -> Self {
        Self {
            tables: vec![table],
            ..self
        }
    }
}

fn render(title: &str, subtitles: &[String], sections: &[Section]) -> Result<String> {
    let series = sections.iter().map(|section| section.legend.len()).max();
    let page = context!(title, subtitles => Serde(subtitles), sections => Serde(sections), series => series.unwrap_or(0));
    let rendered =
        Environment::new().render_named_str("page.html", include_str!("page.html"), page);
    rendered
        .map_err(|error| Error::new(Fault::File, format!("the page could not be made: {error}")))
}

pub fn report(report: &Report, setup: &Setup, experiment: &Experiment) -> Result<String> {
    let variance = experiment.variance;
    let wins = plots::rates(&[figures::win_rates(report)])?;
    let lengths = plots::lengths(&[report])?;
    let mut sections = vec![
        section("Who wins", figures::variance_note(variance))
            .plot(wins, &[])
            .table(figures::wins(report)),
        section("Length", [figures::length(report)])
            .plot(lengths, &[])
            .table(figures::endings(report)),
    ];
    sections.extend(detail("", report, &[report])?);
    sections
        .push(section("Games to replay", []).table(figures::extremes(report, setup, experiment)));
    let arguments = setup_line(&setup.arguments(0), experiment);
    render(
        &setup.rulebook.ruleset.edition.name.en,
        &[headline(report), arguments],
        &sections,
    )
}

fn setup_line(arguments: &str, experiment: &Experiment) -> String {
    let mut line = printable(arguments);
    if experiment.seating == Seating::Rotating {
        line += " --rotate";
    }
    line
}

pub fn audit(audit: &Audit, setup: &Setup) -> Result<String> {
    let kind = |(heading, sentence, options): (String, String, Option<Figures>)| Section {
        tables: options.into_iter().collect(),
        ..section(&heading, [sentence])
    };
    let mut sections = Vec::from_iter(audit.choices.iter().map(figures::finding).map(kind));
    let (ladder, note) = figures::ladder(audit);
    sections.push(section("The skill ladder", [note]).table(ladder));
    let subtitles = [
        figures::audit_headline(audit),
        printable(&setup.arguments(0)),
        figures::COSTS.into(),
    ];
    render(
        &setup.rulebook.ruleset.edition.name.en,
        &subtitles,
        &sections,
    )
}

/// `all` are the reports on the page, whose plots share their scales.
fn detail(side: &str, report: &Report, all: &[&Report]) -> Result<Vec<Section>> {
    let Some(detail) = &report.detail else {
        return Ok(Vec::new());
    };
    let bands =
        "The lines are medians, and the bands hold the middle 80% of the games that are still on."
            .into();
    let worth = section(
        &format!("{side}Worth over time"),
        [figures::lead(detail), bands],
    );
    let board = section(
        &format!("{side}The board"),
        ["Each square's share of all landings.".into()],
    );
    Ok(vec![
        worth.plot(
            plots::worth(report, all)?,
            &["the leader", "the last player still in"],
        ),
        Section {
            board: heat_map(detail),
            ..board
        },
        Section {
            tables: figures::details(detail),
            ..section(&format!("{side}In a mean game"), [])
        },
    ])
}

fn heat_map(detail: &Details) -> Vec<Heat> {
    let shares = detail.squares.iter().map(|square| square.share);
    let least = shares.clone().fold(1.0, f64::min);
    let most = shares.fold(0.0, f64::max);
    let heat = |(square, (column, row)): (&SquareLine, _)| Heat {
        name: square.name.clone(),
        share: verdict::percent(square.share),
        column,
        row,
        heat: (square.share - least) / (most - least).max(f64::EPSILON),
    };
    detail
        .squares
        .iter()
        .zip(Ring::new(detail.squares.len()).places())
        .map(heat)
        .collect()
}

pub fn comparison(
    comparison: &Comparison,
    sides: [&Setup; 2],
    variance: VarianceReduction,
) -> Result<String> {
    let Comparison { base, variant, .. } = comparison;
    let mut sections = vec![
        section(
            "What changed",
            verdict::sentences(comparison)
                .into_iter()
                .chain(verdict::caveat(sides)),
        ),
        section(
            "Differences",
            [verdict::footnote(comparison)]
                .into_iter()
                .chain(figures::variance_note(variance)),
        )
        .table(figures::differences(comparison)),
        section("Length", []).plot(plots::lengths(&[base, variant])?, &["base", "variant"]),
        section("Who wins", []).plot(
            plots::rates(&[base, variant].map(figures::win_rates))?,
            &["base", "variant"],
        ),
    ];
    sections.extend(
        detail("Base: ", base, &[base, variant])?
            .into_iter()
            .zip(detail("Variant: ", variant, &[base, variant])?)
            .flat_map(<[_; 2]>::from),
    );
    let [first, second] = sides.map(|setup| printable(&setup.arguments(0)));
    let subtitles = [
        format!("{}, on the same dice", headline(base)),
        format!("Base: {first}"),
        format!("Variant: {second}"),
    ];
    render("Europoly: a comparison", &subtitles, &sections)
}

pub fn sweep(points: &[Point], sweep: &Sweep, experiment: &Experiment) -> Result<String> {
    let mut sections = vec![section("Points", []).table(figures::sweep(points))];
    let percent =
        |rate: Rate| [rate.interval[0], rate.win_rate, rate.interval[1]].map(|share| 100.0 * share);
    let mut add = |title: &str, unit, of: &dyn Fn(&Report) -> [f64; 3]| {
        sweep_section(points, title, unit, of).map(|new| sections.push(new))
    };
    add("Length", "mean rounds", &|report| {
        let mean = report.rounds.mean;
        match report.rounds.interval {
            [low, high] if is_bounded([low, high]) => [low, mean, high],
            _ => [mean; 3],
        }
    })?;
    if points.iter().any(|point| point.report.endings.cap > 0) {
        add("Games that reach the cap", "% of games", &|report| {
            percent(Rate::new(report.endings.cap as f64, report.games))
        })?;
    }
    add("The first to play wins", "% of games", &|report| {
        percent(report.places[0])
    })?;
    for (seat, line) in points[0].report.players.iter().enumerate() {
        add(
            &format!("{} ({}) wins", line.colour, line.bot),
            "% of games",
            &|report| percent(report.players[seat].rate),
        )?;
    }
    let subtitle = format!(
        "{} at each point. Bands are 95% intervals.",
        headline(&points[0].report)
    );
    let subtitles = [subtitle, setup_line(&sweep.arguments(), experiment)];
    render("Europoly: a sweep", &subtitles, &sections)
}

/// The index of `name` in `list`. It is added if it is new.
fn index_or_add(list: &mut Vec<String>, name: String) -> usize {
    if let Some(index) = list.iter().position(|known| *known == name) {
        return index;
    }
    list.push(name);
    list.len() - 1
}

/// The first setting runs along the x axis, with a curve for each value of the second.
fn sweep_section(
    points: &[Point],
    title: &str,
    unit: &str,
    of: &dyn Fn(&Report) -> [f64; 3],
) -> Result<Section> {
    let plottable = |at: f64| at == 0.0 || (1e-4..1e12).contains(&at.abs());
    let numeric = points.iter().all(|point| {
        point
            .settings
            .values()
            .next()
            .and_then(|at| at.as_f64())
            .is_some_and(plottable)
    });
    let mut names = Vec::new();
    let mut legend = Vec::new();
    let mut curves = Vec::<Curve>::new();

    for point in points {
        let settings: Vec<_> = point.settings.iter().collect();
        let label = settings
            .get(1)
            .map(|(key, value)| printable(&format!("{key} = {}", figures::value(value))));
        let series = index_or_add(&mut legend, label.unwrap_or_default());
        let (_, value) = settings[0];
        let x = match value.as_f64() {
            Some(number) if numeric => number,
            _ => index_or_add(&mut names, figures::value(value)) as f64,
        };
        curves.resize(legend.len(), Vec::new());
        curves[series].push((x, of(&point.report)));
    }
    for curve in &mut curves {
        curve.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    legend.retain(|label| !label.is_empty());
    let key = points[0]
        .settings
        .keys()
        .next()
        .map(|key| printable(key))
        .unwrap_or_default();
    // Long values are numbered on the axis, and spelt out in a note.
    let mut notes = Vec::new();
    if !plots::fit_along_x(&names) {
        let mut meanings = Vec::new();
        for (number, name) in (1..).zip(&mut names) {
            meanings.push(format!("#{number} is {name}"));
            *name = format!("#{number}");
        }
        notes.push(meanings.join("; "));
    }
    Ok(Section {
        plot: Some(plots::curves(&key, &names, unit, &curves)?),
        legend,
        notes,
        ..section(title, [])
    })
}
