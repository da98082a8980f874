//! The board's squares, drawn as a ring.

use europoly_core::Result;
use europoly_core::internal::edition::{Edition, TileKind};
use europoly_core::internal::engine::Position;
use europoly_core::internal::game::{Game, GameView};
use europoly_core::internal::nouns::{Euro, Id, Seat, Square};

use super::canvas::{Canvas, Ink, fit, width};
use super::panel::MIN_ROOM;
use europoly_core::internal::narration::Language;
use europoly_core::internal::narration::names::captions;
use europoly_core::tr;

/// A square's size, with one of its two borders each way.
pub const NARROWEST: usize = 10;
pub const WIDEST: usize = 16;
pub const TALL: usize = 4;
/// The columns of a ring in 80 characters, and on a page.
pub const USUAL_COLUMNS: usize = 7;

/// Where a board's squares lie in a grid.
#[derive(Clone, Copy)]
pub struct Ring {
    pub columns: usize,
    pub rows: usize,
}

impl Ring {
    pub fn new(squares: usize) -> Self {
        Self::within(squares, USUAL_COLUMNS)
    }

    /// As nearly a square as `most_columns` allow.
    pub fn within(squares: usize, most_columns: usize) -> Self {
        let columns = (squares.div_ceil(4) + 1).min(most_columns);
        Self {
            columns,
            rows: squares.saturating_sub(2 * columns).div_ceil(2) + 2,
        }
    }

    /// Columns and rows, clockwise from the top left. The last may be left over.
    pub fn places(self) -> impl Iterator<Item = (usize, usize)> {
        let right = self.columns - 1;
        let bottom = self.rows - 1;
        let out = (0..right)
            .map(|x| (x, 0))
            .chain((0..bottom).map(move |y| (right, y)));
        out.clone()
            .chain(out.map(move |(x, y)| (right - x, bottom - y)))
    }
}

pub struct Drawing<'a> {
    pub game: &'a Game,
    pub view: GameView<'a>,
    pub edition: &'a Edition,
    pub position: &'a Position,
    pub language: Language,
    /// By seat: the letter that stands for the player.
    pub marks: Vec<String>,
    pub canvas: Canvas,
    /// The columns that the panel has.
    pub room: usize,
}

/// What is shown of a square.
#[derive(Default)]
struct Face {
    title: String,
    group: String,
    terms: String,
    owner: String,
    label: String,
    pawns: Vec<Seat>,
    ink: Ink,
}

impl<'a> Drawing<'a> {
    pub fn new(view: GameView<'a>, language: Language, width: usize) -> Self {
        let game = view.game;
        let edition = &game.ruleset().edition;
        let position = game.position();
        let marks = marks(game, language);
        Self {
            game,
            view,
            edition,
            position,
            language,
            marks,
            canvas: Canvas::new(width),
            room: width.min(MIN_ROOM),
        }
    }

    fn face(&self, square: Square) -> Result<Face> {
        let edition = self.edition;
        let position = self.position;
        let language = self.language;
        let pawns = position
            .still_in()
            .iter()
            .filter(|&seat| position.square(seat) == square)
            .collect();
        let mut face = Face {
            title: language.name(&edition[square].name).into(),
            pawns,
            ..Face::default()
        };
        face.terms = match edition[square].kind {
            TileKind::Start(_) => {
                if edition.is_unnamed_start(square) {
                    face.title = tr!(language, "board_start");
                }
                match edition.start_owner(square) {
                    Some(seat) => {
                        face.ink = Ink::of(edition, seat);
                        language.colour(edition, seat).into()
                    }
                    None => format!("+{}", short(edition.start_bonus)),
                }
            }
            TileKind::Object(id) => {
                let object = &edition[id];
                let deed = self.view.deed(id)?;
                face.group = edition
                    .group_name(id)
                    .map_or("", |group| language.name(group))
                    .into();
                face.label = captions(edition, &deed.labels, language);
                if let Some(owner) = position.owner(object) {
                    let level = Some(position.level(object))
                        .filter(|&level| level > 0)
                        .map(|it| format!("+{it}"));
                    face.owner = format!(
                        "[{}{}]",
                        self.marks[owner.index()],
                        level.unwrap_or_default()
                    );
                    face.ink = Ink::of(edition, owner);
                }
                format!("{}/{}", short(deed.price), short(deed.fee))
            }
            TileKind::Toll(_) if edition.is_blank(square) => String::new(),
            TileKind::Toll(printed) => format!("-{}", short(self.view.toll(square, printed)?)),
            TileKind::Deck(_) => "?".into(),
        };
        Ok(face)
    }

    pub fn frame(&mut self, (left, top): (usize, usize), wide: usize) {
        self.canvas.frame((left, top), (left + wide, top + TALL));
    }

    /// A square in its box. Its group is written on the border above it.
    pub fn square(
        &mut self,
        square: Square,
        (left, top): (usize, usize),
        wide: usize,
    ) -> Result<()> {
        let Face {
            title,
            group,
            terms,
            owner,
            label,
            pawns,
            ink,
        } = self.face(square)?;
        self.canvas
            .tint((left, top), (left + wide, top + TALL), ink);
        let lines = [
            (group, Ink::Faint),
            (title, ink),
            (terms, Ink::Faint),
            (owner + &label, ink),
        ];
        for (y, (text, ink)) in (top..).zip(lines) {
            self.canvas.write((left + 1, y), &fit(&text, wide - 1), ink);
        }
        self.pawns(&pawns, (left + wide - pawns.len() - 1, top + 3));
        Ok(())
    }

    /// A square on one line.
    pub fn line(&mut self, square: Square, y: usize) -> Result<()> {
        let Face {
            title,
            group,
            terms,
            owner,
            label,
            pawns,
            ink,
        } = self.face(square)?;
        let label = format!("{label} {group}").trim().to_owned();
        let room = self.canvas.width.clamp(27, 38) - 22;
        self.canvas.write((0, y), &fit(&title, room), ink);
        self.canvas
            .write((room + 1, y), &fit(&terms, 9), Ink::Faint);
        self.canvas.write((room + 11, y), &owner, ink);
        self.pawns(&pawns, (room + 17, y));
        let x = room + 17 + if pawns.is_empty() { 0 } else { pawns.len() + 2 };
        self.canvas.write(
            (x, y),
            &fit(&label, self.canvas.width.saturating_sub(x).max(1)),
            ink,
        );
        Ok(())
    }

    pub fn pawns(&mut self, seats: &[Seat], (x, y): (usize, usize)) {
        if !seats.is_empty() {
            self.canvas.write((x, y), "@", Ink::Strong);
        }
        for (offset, &seat) in seats.iter().enumerate() {
            self.canvas.write(
                (x + 1 + offset, y),
                &self.marks[seat.index()],
                Ink::of(self.edition, seat),
            );
        }
    }
}

/// The players' initials, or the seats' numbers if those do not tell them apart.
fn marks(game: &Game, language: Language) -> Vec<String> {
    let ruleset = game.ruleset();
    let initial = |seat| {
        language
            .player_name(&ruleset.edition, seat)
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .collect()
    };
    let initials: Vec<String> = ruleset.seats().map(initial).collect();
    let clear = initials
        .iter()
        .enumerate()
        .all(|(index, mark)| width(mark) == 1 && !initials[..index].contains(mark));
    if clear {
        initials
    } else {
        (1..=ruleset.players)
            .map(|number| number.to_string())
            .collect()
    }
}

/// An edition's amount in at most four characters.
pub fn short(Euro(amount): Euro) -> String {
    match amount {
        ..10_000 => amount.to_string(),
        10_000..1_000_000 => format!("{}k", amount / 1_000),
        _ => format!("{}M", amount / 1_000_000),
    }
}
