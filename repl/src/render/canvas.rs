//! A grid of characters, which a terminal and a picture both show.

use anstyle::{AnsiColor, Style};
use europoly_core::internal::edition::Edition;
use europoly_core::internal::nouns::{Id, Seat};
use unicode_width::UnicodeWidthChar;

use crate::terminal::{BOLD, DIM, styled};

pub const UP: u8 = 1;
pub const DOWN: u8 = 2;
pub const LEFT: u8 = 4;
pub const RIGHT: u8 = 8;
/// By the directions in which lines leave a cell.
const JOINTS: [char; 16] = [
    ' ', '│', '│', '│', '─', '┘', '┐', '┤', '─', '└', '┌', '├', '─', '┴', '┬', '┼',
];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Ink {
    #[default]
    Plain,
    Faint,
    Strong,
    Colour(AnsiColor),
}

impl Ink {
    /// A colour that the terminal knows by name, else one that no other seat has.
    pub fn of(edition: &Edition, seat: Seat) -> Self {
        use AnsiColor::{Blue, Cyan, Green, Magenta, Red, Yellow};
        let known = [
            ("red", Red),
            ("blue", Blue),
            ("green", Green),
            ("yellow", Yellow),
            ("cyan", Cyan),
            ("purple", Magenta),
        ];
        let named = |id: &str| known.iter().find(|(name, _)| *name == id);
        let mut spare = known
            .iter()
            .filter(|(name, _)| edition.colours.iter().all(|colour| colour.id != *name));
        let unnamed_before = edition.colours[..seat.index()]
            .iter()
            .filter(|colour| named(&colour.id).is_none())
            .count();
        named(&edition[seat].id)
            .or_else(|| spare.nth(unnamed_before))
            .map_or(Self::Strong, |&(_, colour)| Self::Colour(colour))
    }

    pub fn style(self) -> Style {
        match self {
            Self::Plain => Style::new(),
            Self::Faint => DIM,
            Self::Strong => BOLD,
            Self::Colour(colour) => colour.on_default().bold(),
        }
    }
}

#[derive(Clone)]
pub struct Cell {
    /// None for the second column of a wide character.
    pub letter: Option<char>,
    pub ink: Ink,
    pub lines: u8,
    /// A background, which only a picture shows.
    pub tint: Ink,
}

pub struct Canvas {
    pub width: usize,
    pub rows: Vec<Vec<Cell>>,
}

impl Canvas {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            rows: Vec::new(),
        }
    }

    /// The canvas grows downwards as needed.
    pub fn row(&mut self, y: usize) -> &mut [Cell] {
        let blank = Cell {
            letter: Some(' '),
            ink: Ink::Plain,
            lines: 0,
            tint: Ink::Plain,
        };
        if y >= self.rows.len() {
            self.rows.resize(y + 1, vec![blank; self.width]);
        }
        &mut self.rows[y]
    }

    /// Writes up to the right edge, and returns the column after the text.
    pub fn write(&mut self, (mut x, y): (usize, usize), text: &str, ink: Ink) -> usize {
        let row = self.row(y);
        for letter in text.chars() {
            let Some(cells) = row.get_mut(x..x + letter.width().unwrap_or(0)) else {
                break;
            };
            for (index, cell) in cells.iter_mut().enumerate() {
                cell.letter = (index == 0).then_some(letter);
                cell.ink = ink;
                cell.lines = 0;
            }
            x += cells.len();
        }
        x
    }

    /// A box whose lines join those of its neighbours.
    pub fn frame(&mut self, (left, top): (usize, usize), (right, bottom): (usize, usize)) {
        for y in top..=bottom {
            for (x, cell) in self
                .row(y)
                .iter_mut()
                .enumerate()
                .take(right + 1)
                .skip(left)
            {
                let side = x == left || x == right;
                let end = y == top || y == bottom;
                let ways = [
                    (side && y > top, UP),
                    (side && y < bottom, DOWN),
                    (end && x > left, LEFT),
                    (end && x < right, RIGHT),
                ];
                cell.lines |= ways
                    .iter()
                    .filter(|(goes, _)| *goes)
                    .map(|(_, way)| way)
                    .sum::<u8>();
                if side || end {
                    cell.letter = Some(JOINTS[usize::from(cell.lines)]);
                    cell.ink = Ink::Faint;
                }
            }
        }
    }

    /// Gives the inside of a box a background.
    pub fn tint(
        &mut self,
        (left, top): (usize, usize),
        (right, bottom): (usize, usize),
        tint: Ink,
    ) {
        for y in top + 1..bottom {
            for cell in &mut self.row(y)[left + 1..right] {
                cell.tint = tint;
            }
        }
    }

    pub fn to_ansi(&self) -> String {
        let line = |row: &Vec<Cell>| {
            let end = row
                .iter()
                .rposition(|cell| cell.letter != Some(' '))
                .map_or(0, |last| last + 1);
            let runs = row[..end].chunk_by(|a, b| a.ink == b.ink);
            runs.map(|run| {
                styled(
                    run[0].ink.style(),
                    run.iter()
                        .filter_map(|cell| cell.letter)
                        .collect::<String>(),
                )
            })
            .collect()
        };
        self.rows
            .iter()
            .map(line)
            .collect::<Vec<String>>()
            .join("\n")
    }
}

pub fn width(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

/// `text` cut to `most` columns.
pub fn fit(text: &str, most: usize) -> String {
    if width(text) <= most {
        return text.into();
    }
    let mut used = 0;
    let kept = text.chars().take_while(|letter| {
        used += letter.width().unwrap_or(0);
        used < most
    });
    kept.chain(['…']).collect()
}
