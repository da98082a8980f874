//! What stands beside the squares: the players' accounts, the Eurobank track and the rules'
//! variables.

use europoly_core::Result;
use europoly_core::internal::nouns::{Euro, Id, Seat};

use super::canvas::{Ink, fit};
use super::squares::{Drawing, short};
use crate::terminal::columns;
use europoly_core::internal::narration::{names::status, variables};
use europoly_core::tr;

/// The panel needs this many columns to stand inside a ring.
pub(super) const MIN_ROOM: usize = 52;
const TRACK_STEP: usize = 6;
/// The lines for the rules' variables. The last is cut short.
const NOTE_LINES: usize = 3;

impl Drawing<'_> {
    /// The Eurobank squares on one line.
    fn track_row(&self) -> usize {
        self.room / TRACK_STEP
    }

    /// The same all through a game, so that a video's frames are of one size.
    pub(super) fn panel_height(&self) -> usize {
        let ruleset = self.game.ruleset();
        let track = self.edition.eurobank.len().div_ceil(self.track_row());
        let eurobank = if track == 0 { 0 } else { 2 + 2 * track };
        let notes = if variables::has_any(ruleset) {
            1 + NOTE_LINES
        } else {
            0
        };
        3 + ruleset.players + eurobank + notes
    }

    pub(super) fn panel(&mut self, (x, top): (usize, usize)) -> Result<()> {
        let language = self.language;
        let position = self.position;
        let key = if position.is_timed() {
            "board_round_of"
        } else {
            "board_round"
        };
        let round = tr!(
            language,
            key,
            round = position.round(),
            last = position.last_round()
        );
        self.canvas.write(
            (x, top),
            &format!(
                "{}, {round}",
                fit(language.name(&self.edition.name), self.room.max(36) - 24)
            ),
            Ink::Strong,
        );
        let mut y = self.accounts((x, top + 2))?;
        if !self.edition.eurobank.is_empty() {
            y = self.eurobank((x, y + 1));
        }
        let notes = variables::unlabelled(self.game, language).join("; ");
        let lines = textwrap::wrap(&notes, self.room);
        let (whole, rest) = lines.split_at(lines.len().min(NOTE_LINES - 1));
        for (row, line) in (y + 1..).zip(
            whole
                .iter()
                .map(|line| line.to_string())
                .chain([rest.join(" ")]),
        ) {
            if !line.is_empty() {
                self.canvas
                    .write((x, row), &fit(&line, self.room), Ink::Plain);
            }
        }
        self.canvas.row(top + self.panel_height() - 1);
        Ok(())
    }

    /// Returns the row below the table.
    fn accounts(&mut self, (x, y): (usize, usize)) -> Result<usize> {
        let language = self.language;
        let position = self.position;
        let seats = self.game.ruleset().seats();
        let heads = ["board_cash", "board_worth", "board_objects"].map(|key| tr!(language, key));
        let mut rows = vec![[String::new()].into_iter().chain(heads).collect()];
        for seat in seats.clone() {
            let turn = if position.step().seat() == Some(seat) {
                ">"
            } else {
                " "
            };
            rows.push(vec![
                format!(
                    "{turn} {} {}",
                    self.marks[seat.index()],
                    fit(language.player_name(self.edition, seat), 10)
                ),
                position.cash(seat).to_string(),
                self.view.worth(seat)?.to_string(),
                position.holdings(seat).len().to_string(),
                status(&self.view, seat, language)?,
            ]);
        }
        let inks = [Ink::Faint]
            .into_iter()
            .chain(seats.map(|seat| Ink::of(self.edition, seat)));
        for (offset, (line, ink)) in columns("lrrrl", &rows).lines().zip(inks).enumerate() {
            self.canvas
                .write((x, y + offset), &fit(line, self.room), ink);
        }
        Ok(y + rows.len())
    }

    /// Returns the row below the track.
    fn eurobank(&mut self, (left, top): (usize, usize)) -> usize {
        let position = self.position;
        let prizes = &self.edition.eurobank;
        self.canvas.write(
            (left, top),
            &tr!(self.language, "board_eurobank"),
            Ink::Strong,
        );
        for (index, &prize) in prizes.iter().enumerate() {
            let x = left + index % self.track_row() * TRACK_STEP;
            let y = top + 1 + index / self.track_row() * 2;
            let (label, ink) = if prize == Euro::ZERO {
                ("·".into(), Ink::Faint)
            } else {
                (short(prize), Ink::Plain)
            };
            self.canvas.write((x, y), &label, ink);
            let here: Vec<Seat> = position
                .still_in()
                .iter()
                .filter(|&seat| position.eurobank(seat) == index)
                .collect();
            self.pawns(&here, (x, y + 1));
        }
        top + 1 + prizes.len().div_ceil(self.track_row()) * 2
    }
}
