//! The whole board: its squares, and the panel inside or below them.

use europoly_core::internal::game::GameView;
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::{Id, Square};
use europoly_core::{Result, tr};

use super::canvas::{Canvas, Ink, width};
use super::panel::MIN_ROOM;
use super::squares::{Drawing, NARROWEST, Ring, TALL, USUAL_COLUMNS, WIDEST};
use crate::terminal::WIDTH;

/// In fewer columns than this, the board is a list.
const MIN_RING_WIDTH: usize = 78;
/// The columns of a large board that is drawn with no terminal to measure.
const LARGE_WIDTH: usize = 120;
/// The panel's distance from the squares around it.
const MARGIN: usize = 2;

/// The board as plain text.
pub fn draw_board(view: GameView, language: Language, columns: Option<usize>) -> Result<String> {
    let coloured = draw_in_colour(view, language, columns)?;
    Ok(anstream::adapter::strip_str(&coloured).to_string())
}

pub fn draw_in_colour(
    view: GameView,
    language: Language,
    columns: Option<usize>,
) -> Result<String> {
    Ok(draw(view, language, columns)?.to_ansi())
}

/// The board as a ring that fills `columns`, or as a list if they are too few. With no `columns`, it
/// takes 80 for up to 24 squares, and otherwise 120.
pub fn draw(view: GameView, language: Language, columns: Option<usize>) -> Result<Canvas> {
    let squares = view.game.ruleset().edition.board.len();
    let is_large = Ring::within(squares, usize::MAX).columns > USUAL_COLUMNS;
    let columns = columns.unwrap_or(if is_large { LARGE_WIDTH } else { WIDTH });
    let mut drawing = Drawing::new(view, language, columns);
    if columns < MIN_RING_WIDTH {
        drawing.list()?;
    } else {
        drawing.ring()?;
    }
    Ok(drawing.canvas)
}

impl Drawing<'_> {
    fn list(&mut self) -> Result<()> {
        let squares = self.edition.board.len();
        for index in 0..squares {
            self.line(Square::at(index), index)?;
        }
        self.panel((0, squares + 1))
    }

    fn ring(&mut self) -> Result<()> {
        let squares = self.edition.board.len();
        // The last box needs one more column, for its right border.
        let usable = self.canvas.width - 1;
        let ring = Ring::within(squares, usable / NARROWEST);
        let wide = (usable / ring.columns).min(WIDEST);
        let corners = || {
            ring.places()
                .map(|(column, row)| (column * wide, row * TALL))
        };
        // A group's name is written on a border, so all the borders come first.
        for corner in corners() {
            self.frame(corner, wide);
        }
        for (index, corner) in corners().take(squares).enumerate() {
            self.square(Square::at(index), corner, wide)?;
        }

        let inner_width = ((ring.columns - 2) * wide).saturating_sub(MARGIN + 1);
        let inner_height = ((ring.rows - 2) * TALL).saturating_sub(MARGIN);
        let legend = tr!(self.language, "board_legend", mark = self.marks[0]);
        self.room = if inner_width >= MIN_ROOM {
            inner_width
        } else {
            self.room
        };
        let panel_fits = inner_width >= MIN_ROOM && self.panel_height() < inner_height;
        let legend_fits =
            panel_fits && width(&legend) <= inner_width && self.panel_height() + 1 < inner_height;

        let below = self.canvas.rows.len();
        let last_inner_row = (ring.rows - 1) * TALL - 1;
        let legend_at = if legend_fits {
            (wide + MARGIN, last_inner_row)
        } else {
            (0, below)
        };
        self.canvas.write(legend_at, &legend, Ink::Faint);
        self.panel(if panel_fits {
            (wide + MARGIN, TALL + MARGIN)
        } else {
            (0, below + 2)
        })
    }
}
