//! Plots as inline SVG. Their colours are stand-ins, which the page's style sheet swaps for the
//! theme's.

use std::ops::Range;

use europoly_core::internal::lab::{Report, WorthBand};
use europoly_core::internal::statistics::Rate;
use europoly_core::internal::text::shortened;
use europoly_core::{Error, Fault, Result};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// About a phone's width, so that labels can be read there. A wider page scales the plot up.
const SIZE: (u32, u32) = (420, 250);
const MAX_X_TICKS: usize = 6;
/// The characters of a name that fit beside the y axis.
const MAX_NAME: usize = 16;
/// The characters that fit along the x axis.
const X_AXIS_CHARACTERS: usize = 42;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The stand-in is the number of the series, from 1.
fn shade(series: usize) -> RGBColor {
    let [high, low] = (series as u16 + 1).to_be_bytes();
    RGBColor(0, high, low)
}

struct PlotAxis<'a> {
    title: &'a str,
    range: Range<f64>,
    /// The names of the places 0, 1 and so on, if it is not one of numbers.
    names: &'a [String],
}

impl<'a> PlotAxis<'a> {
    /// Just wide enough for `values`.
    fn over(title: &'a str, values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = values
            .into_iter()
            .fold((f64::MAX, f64::MIN), |(low, high), at| {
                (low.min(at), high.max(at))
            });
        let margin = if high > low { (high - low) / 20.0 } else { 1.0 };
        Self {
            title,
            range: if low == 0.0 { low } else { low - margin }..high + margin,
            names: &[],
        }
    }

    fn of_names(title: &'a str, names: &'a [String]) -> Self {
        Self {
            title,
            range: -0.5..names.len() as f64 - 0.5,
            names,
        }
    }

    fn label(&self, at: f64) -> String {
        match self.names {
            [] => format!("{}", (at * 1e4).round() / 1e4),
            // A tick between two names has no label.
            _ if (at - at.round()).abs() >= 1e-6 => String::new(),
            names => names.get(at.round() as usize).cloned().unwrap_or_default(),
        }
    }

    fn ticks(&self) -> usize {
        if self.names.is_empty() {
            8
        } else {
            self.names.len().min(16) + 1
        }
    }
}

fn plot(x: &PlotAxis, y: &PlotAxis, draw: impl FnOnce(&mut Chart) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let frame = || -> Drawn {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(20)
            .x_label_area_size(42)
            .y_label_area_size(if y.names.is_empty() { 64 } else { 130 })
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.12))
            .label_style(("sans-serif", 15))
            .x_desc(x.title)
            .y_desc(y.title)
            .x_labels(x.ticks().min(MAX_X_TICKS))
            .y_labels(y.ticks())
            .x_label_formatter(&|&at| x.label(at))
            .y_label_formatter(&|&at| shortened(&y.label(at), MAX_NAME))
            .draw()?;
        draw(&mut chart)?;
        area.present()
    };
    frame()
        .map_err(|error| Error::new(Fault::File, format!("a plot could not be drawn: {error}")))?;
    Ok(svg)
}

/// How long games last, as a share for each round, so that bins of any width compare.
pub fn lengths(reports: &[&Report]) -> Result<String> {
    let bars = |report: &Report| -> Vec<[f64; 3]> {
        let bins = report
            .rounds
            .histogram
            .iter()
            .filter(|bin| bin.from <= report.rounds.p99);
        let height =
            |games: u64, rounds: i64| 100.0 * games as f64 / report.games as f64 / rounds as f64;
        bins.map(|bin| {
            [
                bin.from as f64 - 1.0,
                bin.to as f64,
                height(bin.games, bin.to - bin.from + 1),
            ]
        })
        .collect()
    };
    let series: Vec<_> = reports.iter().map(|report| bars(report)).collect();
    let along = |part: usize| {
        series
            .iter()
            .flatten()
            .map(move |bar| bar[part])
            .chain([0.0])
    };
    plot(
        &PlotAxis::over("rounds", along(1)),
        &PlotAxis::over("% of games, per round", along(2)),
        |chart| {
            series.iter().enumerate().try_for_each(|(index, bars)| {
                let fill = shade(index).mix(0.55).filled();
                chart
                    .draw_series(bars.iter().map(|&[from, to, height]| {
                        Rectangle::new([(from, 0.0), (to, height)], fill)
                    }))
                    .map(drop)
            })
        },
    )
}

/// Each series gives a rate for some of the same names.
pub fn rates(series: &[Vec<(String, Rate)>]) -> Result<String> {
    let mut names: Vec<String> = Vec::new();
    for (name, _) in series.iter().flatten() {
        if !names.contains(name) {
            names.insert(0, name.clone());
        }
    }
    let ends = series
        .iter()
        .flatten()
        .flat_map(|(_, rate)| rate.interval.map(|end| 100.0 * end));
    plot(
        &PlotAxis::over("% of games won", ends),
        &PlotAxis::of_names("", &names),
        |chart| {
            for (index, rates) in series.iter().enumerate() {
                for (name, rate) in rates {
                    let row = names.iter().position(|other| other == name).unwrap_or(0) as f64;
                    let y = row + 0.25 * ((series.len() - 1) as f64 / 2.0 - index as f64);
                    chart.draw_series(LineSeries::new(
                        rate.interval.map(|end| (100.0 * end, y)),
                        shade(index).stroke_width(3),
                    ))?;
                    chart.draw_series([Circle::new(
                        (100.0 * rate.win_rate, y),
                        4,
                        shade(index).filled(),
                    )])?;
                }
            }
            Ok(())
        },
    )
}

/// A line through the middle values, in a band from the low to the high ones.
pub type Curve = Vec<(f64, [f64; 3])>;

/// Whether `names` can label an x axis without running into each other.
pub fn fit_along_x(names: &[String]) -> bool {
    let labels = names.len().min(MAX_X_TICKS);
    names
        .iter()
        .all(|name| (name.chars().count() + 1) * labels <= X_AXIS_CHARACTERS)
}

/// `names` label the x axis if its values are not numbers.
pub fn curves(x_title: &str, names: &[String], y_title: &str, curves: &[Curve]) -> Result<String> {
    curves_to_scale(x_title, names, y_title, curves, curves)
}

/// Draws `curves` on axes that have room for all of `scale`.
fn curves_to_scale(
    x_title: &str,
    names: &[String],
    y_title: &str,
    curves: &[Curve],
    scale: &[Curve],
) -> Result<String> {
    let points = || scale.iter().flatten();
    let x = if names.is_empty() {
        PlotAxis::over(x_title, points().map(|point| point.0))
    } else {
        PlotAxis::of_names(x_title, names)
    };
    plot(
        &x,
        &PlotAxis::over(y_title, points().flat_map(|point| point.1)),
        |chart| {
            for (index, curve) in curves.iter().enumerate() {
                let edge = |which: usize| curve.iter().map(move |(x, ys)| (*x, ys[which]));
                chart.draw_series([Polygon::new(
                    edge(0).chain(edge(2).rev()).collect::<Vec<_>>(),
                    shade(index).mix(0.2),
                )])?;
                chart.draw_series(
                    LineSeries::new(edge(1), shade(index).filled().stroke_width(2)).point_size(3),
                )?;
            }
            Ok(())
        },
    )
}

/// The leader's and the last player's worth, for as long as a twentieth of the games are still on.
fn worth_curves(report: &Report) -> [Curve; 2] {
    let bands = || report.detail.iter().flat_map(|detail| &detail.worth);
    let curve = |of: fn(&WorthBand) -> [i64; 3]| -> Curve {
        let shown = bands().filter(|band| band.games * 20 >= report.games);
        shown
            .map(|band| (band.round.into(), of(band).map(|worth| worth as f64)))
            .collect()
    };
    [curve(|band| band.leader), curve(|band| band.last)]
}

/// The worth in `report`, on axes that suit `all` the reports of its page.
pub fn worth(report: &Report, all: &[&Report]) -> Result<Option<String>> {
    let own = worth_curves(report);
    let scale: Vec<Curve> = all.iter().flat_map(|report| worth_curves(report)).collect();
    (!own[0].is_empty())
        .then(|| curves_to_scale("round", &[], "worth", &own, &scale))
        .transpose()
}
