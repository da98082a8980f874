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

    /// The heads are written before the first rows only.
    fn write(&mut self, heads: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        if !self.has_heads {
            writer
                .write_record(heads.iter().map(|head| text(head)))
                .map_err(Error::usage)?;
            self.has_heads = true;
        }
        for row in rows {
            writer.write_record(row).map_err(Error::usage)?;
        }
        self.file.write(&writer.into_inner().map_err(Error::usage)?)
    }

    pub fn games(&mut self, setup: &Setup, seed: u64, outcomes: &[Outcome]) -> Result<()> {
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
        self.write(
            heads.into_iter().chain(by_seat).collect(),
            outcomes.iter().map(row),
        )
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
            cells.extend(numbers.map(|number| number.to_string()));
            cells
        };
        let heads = ["measure", "base", "variant", "value", "low", "high"].map(String::from);
        self.write(heads.into(), differences.iter().map(row))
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
                        .map(|(_, number)| number.to_string()),
                )
                .collect()
        };
        self.write(heads.collect(), points.iter().map(row))
    }
}
