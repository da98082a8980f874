//! The whole board: its squares, and the panel inside or below them.

use europoly_core::Result;
use europoly_core::internal::game::GameView;
use europoly_core::internal::nouns::{Id, Square};

use super::canvas::{Canvas, Ink};
use super::squares::{Drawing, MAX_COLUMNS, Ring, TALL, WIDE};
use crate::terminal::WIDTH;
use europoly_core::internal::narration::Language;
use europoly_core::tr;

/// The board in 80 columns, as plain text.
pub fn draw_board(view: GameView, language: Language) -> Result<String> {
    let coloured = draw(view, language)?.to_ansi();
    Ok(anstream::adapter::strip_str(&coloured).to_string())
}

/// The board as a ring, or as a list if `width` is too narrow for the ring.
pub fn draw_in_colour(view: GameView, language: Language, width: usize) -> Result<String> {
    if width > MAX_COLUMNS * WIDE {
        return Ok(draw(view, language)?.to_ansi());
    }
    let mut drawing = Drawing::new(view, language, width);
    let squares = drawing.edition.board.len();
    for index in 0..squares {
        drawing.line(Square::at(index), index)?;
    }
    drawing.panel((0, squares + 1))?;
    Ok(drawing.canvas.to_ansi())
}

pub fn draw(view: GameView, language: Language) -> Result<Canvas> {
    let mut drawing = Drawing::new(view, language, WIDTH);
    let squares = drawing.edition.board.len();
    let ring = Ring::new(squares);
    for (index, (column, row)) in ring.places().enumerate() {
        drawing.square(
            (index < squares).then(|| Square::at(index)),
            column * WIDE,
            row * TALL,
        )?;
    }
    let below = drawing.canvas.rows.len();
    drawing.canvas.write(
        (0, below),
        &tr!(language, "board_legend", mark = drawing.marks[0]),
        Ink::Faint,
    );
    let fits_inside =
        ring.columns == MAX_COLUMNS && drawing.panel_height() + 2 < (ring.rows - 2) * TALL;
    drawing.panel(if fits_inside {
        (WIDE + 2, TALL + 2)
    } else {
        (0, below + 2)
    })?;
    Ok(drawing.canvas)
}
