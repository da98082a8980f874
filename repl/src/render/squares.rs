//! The board's squares, drawn as a ring.

use europoly_core::edition::{Edition, TileKind};
use europoly_core::engine::Position;
use europoly_core::game::Game;
use europoly_core::nouns::{Euro, Id, Seat, Square};

use super::canvas::{Canvas, Ink, fit, width};
use crate::language::{Language, tr};
use crate::terminal::WIDTH;

/// A square's size, with one of its two borders each way.
pub const WIDE: usize = 11;
pub const TALL: usize = 4;
pub const MAX_COLUMNS: usize = 7;

/// Where a board's squares lie in a grid.
#[derive(Clone, Copy)]
pub struct Ring {
    pub columns: usize,
    pub rows: usize,
}

impl Ring {
    pub fn new(squares: usize) -> Self {
        let columns = (squares.div_ceil(4) + 1).min(MAX_COLUMNS);
        Self { columns, rows: squares.saturating_sub(2 * columns).div_ceil(2) + 2 }
    }

    /// Columns and rows, clockwise from the top left. The last may be left over.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        let (right, bottom) = (self.columns - 1, self.rows - 1);
        let out = (0..right).map(|x| (x, 0)).chain((0..bottom).map(move |y| (right, y)));
        out.clone().chain(out.map(move |(x, y)| (right - x, bottom - y)))
    }
}

pub struct Drawing<'a> {
    pub game: &'a Game,
    pub edition: &'a Edition,
    pub position: &'a Position,
    pub language: Language,
    /// By seat: the letter that stands for the player.
    pub marks: Vec<String>,
    pub canvas: Canvas,
}

impl<'a> Drawing<'a> {
    pub fn new(game: &'a Game, language: Language) -> Self {
        let (edition, position, marks) = (&game.ruleset().edition, game.position(), marks(game, language));
        Self { game, edition, position, language, marks, canvas: Canvas::new(WIDTH) }
    }

    pub fn square(&mut self, square: Option<Square>, left: usize, top: usize) {
        let (edition, position, language) = (self.edition, self.position, self.language);
        let (mut ink, mut owner_mark) = (Ink::Plain, String::new());
        let name = |square: Square| language.name(&edition[square].name).to_owned();
        let (title, terms) = match square.map(|square| (square, edition[square].kind)) {
            None => Default::default(),
            Some((_, TileKind::Start(seat))) => {
                ink = Ink::of(edition, seat);
                (tr!(language, "board_start"), language.colour(edition, seat).into())
            }
            Some((square, TileKind::Object(id))) => {
                let object = &edition[id];
                if let Some(owner) = position.owner(object) {
                    let level =
                        Some(position.level(object)).filter(|&level| level > 0).map(|level| format!("+{level}"));
                    owner_mark = format!("[{}{}]", self.marks[owner.index()], level.unwrap_or_default());
                    ink = Ink::of(edition, owner);
                }
                (name(square), format!("{}/{}", short(object.price), short(position.fee(object))))
            }
            Some((square, TileKind::Toll(fee))) => (name(square), format!("-{}", short(fee))),
            Some((square, TileKind::Deck(_))) => (name(square), "?".into()),
        };
        self.canvas.frame((left, top), (left + WIDE, top + TALL), ink);
        self.canvas.write((left + 1, top + 1), &fit(&title, WIDE - 1), ink);
        self.canvas.write((left + 1, top + 2), &fit(&terms, WIDE - 1), Ink::Faint);
        self.canvas.write((left + 1, top + 3), &owner_mark, ink);
        let here: Vec<Seat> =
            position.still_in().iter().filter(|&seat| Some(position.square(seat)) == square).collect();
        self.pawns(&here, (left + WIDE - here.len() - 1, top + 3));
    }

    pub fn pawns(&mut self, seats: &[Seat], (x, y): (usize, usize)) {
        if !seats.is_empty() {
            self.canvas.write((x, y), "@", Ink::Strong);
        }
        for (offset, &seat) in seats.iter().enumerate() {
            self.canvas.write((x + 1 + offset, y), &self.marks[seat.index()], Ink::of(self.edition, seat));
        }
    }
}

/// The colours' initials, or the seats' numbers if those do not tell them apart.
fn marks(game: &Game, language: Language) -> Vec<String> {
    let ruleset = game.ruleset();
    let initial = |seat| language.colour(&ruleset.edition, seat).chars().take(1).flat_map(char::to_uppercase).collect();
    let initials: Vec<String> = ruleset.seats().map(initial).collect();
    let clear = initials.iter().enumerate().all(|(index, mark)| width(mark) == 1 && !initials[..index].contains(mark));
    if clear { initials } else { (1..=ruleset.players).map(|number| number.to_string()).collect() }
}

/// An edition's amount in at most four characters.
pub fn short(Euro(amount): Euro) -> String {
    match amount {
        ..10_000 => amount.to_string(),
        10_000..1_000_000 => format!("{}k", amount / 1_000),
        _ => format!("{}M", amount / 1_000_000),
    }
}
