//! One page that replays a game. It gets everything as JSON, and its script puts that on the page
//! only as text.
//!
//! To keep a long game small, a frame holds only the cells that changed, and each phrase is stored
//! once.

use std::collections::HashMap;

use anstream::adapter::strip_str;
use europoly_core::Result;
use europoly_core::internal::edition::{Edition, TileKind};
use europoly_core::internal::engine::{EventLog, Move, Step};
use europoly_core::internal::game::{Game, Review};
use europoly_core::internal::interrupt;
use europoly_core::internal::nouns::{Euro, Id, Square, numbered};
use serde_json::{Value as Json, json};

use super::text::{WORST, accounts, ending, mistake, preface, stand_in};
use crate::render::{Ink, Ring};
use europoly_core::internal::narration::Language;
use europoly_core::internal::narration::Narrator;
use europoly_core::internal::narration::names::{captions, status};
use europoly_core::internal::narration::variables;
use europoly_core::tr;

/// What the page's script needs in words.
const WORDS: [&str; 11] = [
    "page_review",
    "page_play",
    "page_pause",
    "page_back",
    "page_forward",
    "page_move",
    "page_chances",
    "page_log",
    "page_chance",
    "board_cash",
    "board_worth",
];

/// Without a terminal's colours.
fn plain(text: &str) -> String {
    strip_str(text).to_string()
}

struct Reel<'a> {
    review: &'a Review,
    language: Language,
    narrator: Narrator,
    phrases: HashMap<String, usize>,
    cells: Vec<Json>,
    /// Each has the chances in thousandths, the cells that changed as places and values, and the
    /// log's new lines.
    frames: Vec<Json>,
    /// By place in the review's moves: the frame before a mistake, and its words.
    mistakes: HashMap<usize, (usize, String)>,
}

impl Reel<'_> {
    /// Its place among the phrases.
    fn phrase(&mut self, text: &str) -> usize {
        let next = self.phrases.len();
        *self.phrases.entry(text.into()).or_insert(next)
    }

    /// The round, the variables and who is to move; four for each player; three for each object;
    /// and one for each toll.
    fn cells_of(&mut self, game: &Game) -> Result<Vec<Json>> {
        let language = self.language;
        let position = game.position();
        let shown = game.view(game.only_human());
        let ruleset = game.ruleset();
        let notes = self.phrase(&variables::unlabelled(game, language).join(", "));
        let mut cells = vec![
            json!(position.round()),
            json!(notes),
            json!(position.step().seat().map(Id::index)),
        ];
        for seat in ruleset.seats() {
            let status = self.phrase(&status(&shown, seat, language)?);
            let square = position.is_in(seat).then(|| position.square(seat).index());
            cells.extend([
                json!(square),
                json!(position.cash(seat)),
                json!(shown.worth(seat)?),
                json!(status),
            ]);
        }
        for (id, object) in ruleset.edition.objects() {
            let deed = shown.deed(id)?;
            let level = position.level(object);
            let level = if level > 0 {
                format!("+{level}")
            } else {
                String::new()
            };
            let label = self.phrase(
                format!(
                    "{level} {}",
                    captions(&ruleset.edition, &deed.labels, language)
                )
                .trim(),
            );
            let terms = self.phrase(&format!("{}/{}", deed.price, deed.fee));
            cells.extend([
                json!(position.owner(object).map(Id::index)),
                json!(terms),
                json!(label),
            ]);
        }
        for (square, printed) in tolls(&ruleset.edition) {
            let toll = shown.toll(square, printed)?;
            cells.push(json!(self.phrase(&format!("−{toll}"))));
        }
        Ok(cells)
    }

    /// There is a frame at the start and at the end, and before each throw and each decision, but
    /// for actions that were rightly left unused.
    fn add(&mut self, game: &Game, events: &EventLog, is_last: bool) -> Result<()> {
        interrupt::poll()?;
        self.narrator.narrate(game, events, game.only_human());
        let review = self.review;
        let step = game.position().step();
        let place = review
            .moves
            .binary_search_by_key(&game.history_len(), |verdict| verdict.at)
            .ok();
        let is_idle =
            |at: usize| matches!(step, Step::Act(_)) && review.moves[at].plays == [Move::Pass; 2];
        let is_first = game.history_len() == 0;
        if !(is_first
            || is_last
            || matches!(step, Step::Dice(_))
            || place.is_some_and(|at| !is_idle(at)))
        {
            return Ok(());
        }
        if let Some(at) = place.filter(|&at| review.moves[at].loss > 0.0) {
            self.mistakes.insert(
                at,
                (
                    self.frames.len(),
                    mistake(game, &review.moves[at], self.language),
                ),
            );
        }
        self.narrator.end_sentence();
        let mut lines: Vec<Vec<usize>> = Vec::new();
        for message in self.narrator.take_messages() {
            let text = message.plain();
            lines.push(
                text.split_inclusive([',', '['])
                    .map(|part| self.phrase(part))
                    .collect(),
            );
        }
        if let Some(sentence) = ending(game, self.language)? {
            lines.push(vec![self.phrase(&sentence)]);
        }
        let cells = self.cells_of(game)?;
        let changed = cells
            .iter()
            .enumerate()
            .filter(|&(at, cell)| self.cells.get(at) != Some(cell));
        let changes = Vec::from_iter(changed.flat_map(|(at, cell)| [json!(at), cell.clone()]));
        let chances = Vec::from_iter(
            review.chances[game.history_len()]
                .iter()
                .map(|chance| (1000.0 * chance).round() as u16),
        );
        self.frames.push(json!([chances, changes, lines]));
        self.cells = cells;
        Ok(())
    }
}

/// Each square that charges a toll, with its printed sum.
fn tolls(edition: &Edition) -> impl Iterator<Item = (Square, Euro)> {
    numbered(&edition.board).filter_map(|(square, tile)| match tile.kind {
        TileKind::Toll(printed) if !edition.is_blank(square) => Some((square, printed)),
        _ => None,
    })
}

fn board(game: &Game, language: Language) -> Vec<Json> {
    let edition = &game.ruleset().edition;
    let square = |(at, (column, row)): (usize, (usize, usize))| {
        let square = Square::at(at);
        let (object, home, terms) = match edition[square].kind {
            TileKind::Object(id) => (Some(id.index()), None, String::new()),
            TileKind::Start(_) => {
                let owner = edition.start_owner(square).map(Id::index);
                (
                    None,
                    owner.filter(|&seat| seat < game.ruleset().players),
                    String::new(),
                )
            }
            TileKind::Toll(_) => (None, None, String::new()),
            TileKind::Deck(_) => (None, None, "?".into()),
        };
        let name = language.square(edition, square);
        let toll = tolls(edition).position(|(other, _)| other == square);
        json!({ "name": name, "column": column, "row": row, "object": object, "toll": toll, "home": home, "terms": terms })
    };
    Ring::new(edition.board.len())
        .places()
        .take(edition.board.len())
        .enumerate()
        .map(square)
        .collect()
}

pub fn page(game: &Game, review: &Review, language: Language) -> Result<String> {
    let mut reel = Reel {
        review,
        language,
        narrator: Narrator::new(language),
        phrases: HashMap::new(),
        cells: Vec::new(),
        frames: Vec::new(),
        mistakes: HashMap::new(),
    };
    game.replay(|then, events| reel.add(then, events, then.history_len() == game.history_len()))?;
    let edition = &game.ruleset().edition;
    let player = |seat| {
        let name = language.player_name(edition, seat);
        let all = review.mistakes(Id::index(seat));
        let key = if all.is_empty() {
            "review_faultless"
        } else {
            "review_worst"
        };
        let ink = if let Ink::Colour(colour) = Ink::of(edition, seat) {
            format!("{colour:?}")
        } else {
            "ink".into()
        };
        json!({
            "name": name,
            "ink": ink.to_lowercase(),
            "verdict": tr!(language, key, player = name, count = all.len()),
            "standIn": stand_in(game, review, seat, language),
            "mistakes": Vec::from_iter(all.iter().filter_map(|at| reel.mistakes.get(at))),
        })
    };
    let mut phrases = Vec::from_iter(&reel.phrases);
    phrases.sort_by_key(|&(_, place)| place);
    let rows = accounts(game, review, language)
        .into_iter()
        .map(|row| Vec::from_iter(row.iter().map(|cell| plain(cell))));
    let data = json!({
        "language": language.code(),
        "words": Json::from_iter(WORDS.map(|key| (key, tr!(language, key)))),
        "round": tr!(language, "round", round = "{}"),
        "title": language.name(&edition.name),
        "ending": ending(game, language)?,
        "preface": preface(review, language),
        "accounts": Vec::from_iter(rows),
        "worst": WORST,
        "players": Vec::from_iter(game.ruleset().seats().map(player)),
        "board": board(game, language),
        "phrases": Vec::from_iter(phrases.into_iter().map(|(phrase, _)| phrase)),
        "frames": reel.frames,
    });
    // With no `<` in it, nothing in a name can end the element that holds it.
    Ok(include_str!("page.html").replacen("DATA", &data.to_string().replace('<', r"\u003c"), 1))
}
