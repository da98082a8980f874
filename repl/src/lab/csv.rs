//! Results as CSV.

use europoly_core::internal::game::Setup;
use europoly_core::internal::lab::{Difference, Outcome, Point};
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::output::Output;
use europoly_core::internal::text::printable;
use europoly_core::{Error, Result};
use serde_json::Value as Json;

use super::figures;

pub struct Csv {
    pub file: Output,
    has_heads: bool,
}

/// Text that a spreadsheet would not take for a formula.
fn text(cell: &str) -> String {
    let cell = printable(cell);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}")
    } else {
        cell
    }
}

impl Csv {
    pub fn new(file: Output) -> Self {
        Self {
            file,
            has_heads: false,
        }
    }

    pub fn finish(self) -> Result<()> {
        self.file.finish()
    }

    /// `heads` is written before the first rows only.
    fn write(&mut self, heads: Vec<String>, rows: &[u8]) -> Result<()> {
        if !self.has_heads {
            self.file
                .write(&encode([heads.iter().map(|head| text(head)).collect()])?)?;
            self.has_heads = true;
        }
        self.file.write(rows)
    }

    /// `rows` come from [`csv_rows`].
    pub fn games(&mut self, setup: &Setup, rows: &[u8]) -> Result<()> {
        let ruleset = &setup.rulebook.ruleset;
        let colour = |seat: Seat| ruleset.edition[seat].id.as_str();
        let by_seat = ruleset.seats().flat_map(|seat| {
            ["bot", "place", "win"].map(|what| format!("{}_{what}", colour(seat)))
        });
        let heads = [
            "seed",
            "game",
            "rounds",
            "turns",
            "decisions",
            "ending",
            "winners",
        ]
        .map(String::from);
        self.write(heads.into_iter().chain(by_seat).collect(), rows)
    }

    pub fn differences(&mut self, differences: &[Difference]) -> Result<()> {
        let row = |difference: &Difference| {
            let [low, high] = difference.interval;
            let numbers = [
                difference.base,
                difference.variant,
                difference.value,
                low,
                high,
            ];
            let mut cells = vec![text(&difference.name)];
            let cell = |number: f64| {
                if number.is_finite() {
                    number.to_string()
                } else {
                    String::new()
                }
            };
            cells.extend(numbers.map(cell));
            cells
        };
        let heads = ["measure", "base", "variant", "value", "low", "high"].map(String::from);
        self.write(heads.into(), &encode(differences.iter().map(row))?)
    }

    pub fn points(&mut self, points: &[Point]) -> Result<()> {
        let heads = points[0]
            .settings
            .keys()
            .cloned()
            .chain(points[0].report.row().into_iter().map(|(head, _)| head));
        let row = |point: &Point| {
            let cell = |value: &Json| {
                if value.is_number() {
                    value.to_string()
                } else {
                    text(&figures::value(value))
                }
            };
            let settings = point.settings.values().map(cell);
            settings
                .chain(
                    point
                        .report
                        .row()
                        .into_iter()
                        .map(|(_, number)| figure(&number)),
                )
                .collect()
        };
        self.write(heads.collect(), &encode(points.iter().map(row))?)
    }
}

/// A row for each game, with no heads.
pub fn csv_rows(setup: &Setup, seed: u64, outcomes: &[Outcome]) -> Result<Vec<u8>> {
    let ruleset = &setup.rulebook.ruleset;
    let colour = |seat: Seat| ruleset.edition[seat].id.as_str();
    let bots: Vec<String> = setup
        .players()
        .iter()
        .map(|player| text(&player.name()))
        .collect();
    let row = |game: &Outcome| {
        let winners = text(
            &game
                .winners
                .iter()
                .map(colour)
                .collect::<Vec<_>>()
                .join(" "),
        );
        let numbers = [
            seed,
            game.game,
            game.rounds.into(),
            game.turns,
            game.decisions,
        ]
        .map(|number| number.to_string());
        let by_seat = ruleset.seats().flat_map(|seat| {
            let bot = &bots[game.player_in(seat, bots.len())];
            let place = game.places[seat.index()] + 1;
            let win = game.win(seat);
            [bot.clone(), place.to_string(), format!("{win:?}")]
        });
        numbers
            .into_iter()
            .chain([game.ending.name().into(), winners])
            .chain(by_seat)
            .collect()
    };
    encode(outcomes.iter().map(row))
}

fn encode(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(Error::usage)?;
    }
    writer.into_inner().map_err(Error::usage)
}

/// A figure that there is none of, such as the interval of one game, is an empty cell.
fn figure(number: &Json) -> String {
    if number.is_null() {
        String::new()
    } else {
        number.to_string()
    }
}
