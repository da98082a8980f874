//! The whole board: its squares, and the panel inside or below them.

use europoly_core::nouns::{Id, Square};
use europoly_core::{Game, Result};

use super::canvas::{Canvas, Ink};
use super::squares::{Drawing, MAX_COLUMNS, Ring, TALL, WIDE};
use crate::language::{Language, tr};
use crate::terminal::WIDTH;

/// The board in 80 columns, as plain text.
pub fn draw_board(game: &Game, language: Language) -> Result<String> {
    Ok(anstream::adapter::strip_str(&draw(game, language)?.to_ansi()).to_string())
}

/// As a ring, or in fewer than 78 columns as a list.
pub fn draw_in_colour(game: &Game, language: Language, width: usize) -> Result<String> {
    if width > MAX_COLUMNS * WIDE {
        return Ok(draw(game, language)?.to_ansi());
    }
    let mut drawing = Drawing::new(game, language, width);
    let squares = game.ruleset().edition.board.len();
    (0..squares).try_for_each(|index| drawing.line(Square::at(index), index))?;
    drawing.panel((0, squares + 1))?;
    Ok(drawing.canvas.to_ansi())
}

pub fn draw(game: &Game, language: Language) -> Result<Canvas> {
    let mut drawing = Drawing::new(game, language, WIDTH);
    let squares = game.ruleset().edition.board.len();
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
