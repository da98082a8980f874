//! The data of the page that replays a game. `repl/web/review/reel.js` reads it.
//!
//! To keep a long game small, a frame holds only what has changed, and each phrase is stored once.

use std::collections::HashMap;

use anstream::adapter::strip_str;
use europoly_core::internal::engine::{EventLog, Move, Step};
use europoly_core::internal::game::{Game, Review};
use europoly_core::internal::interrupt;
use europoly_core::internal::narration::{Language, Message, Narrator, StyledText};
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::session::{PiecePlacement, ThrownDice};
use europoly_core::{Result, tr};
use serde_json::{Map, Value as Json, json};

use super::text::{WORST, accounts, ending, mistake, preface, stand_in};
use crate::web::board;

struct Reel<'a> {
    review: &'a Review,
    viewer: Option<Seat>,
    language: Language,
    narrator: Narrator,
    /// Each part of a line of the log, with its place among them.
    phrases: HashMap<Json, usize>,
    dice: Option<ThrownDice>,
    /// The board of the last frame.
    scene: Json,
    /// Each has the chances in thousandths, the changes to the scene, and the log's new lines.
    frames: Vec<Json>,
    /// By place in the review's moves: the frame before a mistake, and its words.
    mistakes: HashMap<usize, (usize, String)>,
}

impl Reel<'_> {
    /// There is a frame at the start and at the end, and before each throw and each decision, but
    /// for actions that were rightly left unused.
    fn add(&mut self, game: &Game, events: &EventLog, is_last: bool) -> Result<()> {
        interrupt::poll()?;
        self.narrator.narrate(game, events, self.viewer);
        self.dice = ThrownDice::among(events).or(self.dice);

        let moves = &self.review.moves;
        let step = game.position().step();
        let place = moves
            .binary_search_by_key(&game.history_len(), |verdict| verdict.at)
            .ok();
        let is_idle =
            |at: usize| matches!(step, Step::Act(_)) && moves[at].plays == [Move::Pass; 2];
        let is_first = game.history_len() == 0;
        let is_decision = place.is_some_and(|at| !is_idle(at));
        if !(is_first || is_last || is_decision || matches!(step, Step::Dice(_))) {
            return Ok(());
        }
        if let Some(at) = place.filter(|&at| moves[at].loss > 0.0) {
            let words = mistake(game, &moves[at], self.language);
            self.mistakes.insert(at, (self.frames.len(), words));
        }

        let chances = self.review.chances[game.history_len()].iter();
        let chances = Vec::from_iter(chances.map(|chance| (1000.0 * chance).round() as u16));
        let lines = self.take_lines(game)?;
        let scene = self.scene_of(game)?;
        let changes = changes(&self.scene, &scene).unwrap_or(json!({}));
        self.frames.push(json!([chances, changes, lines]));
        self.scene = scene;
        Ok(())
    }

    fn scene_of(&self, game: &Game) -> Result<Json> {
        let view = game.view(self.viewer);
        let (terms, failure) = board::terms(&view, &view.deeds(), self.language);
        if let Some(error) = failure {
            return Err(error);
        }
        Ok(json!({
            "placement": PiecePlacement::of(game),
            "terms": terms,
            "dice": self.dice,
            "mover": game.position().step().seat().map(Id::index),
        }))
    }

    /// The log's new lines, each as the places of its phrases.
    fn take_lines(&mut self, game: &Game) -> Result<Vec<Vec<usize>>> {
        self.narrator.end_sentence();
        let mut texts: Vec<StyledText> = Vec::new();
        for message in self.narrator.take_messages() {
            if let Message::Sentence(text) | Message::Line(text) = message {
                texts.push(text);
            }
        }
        texts.extend(ending(game, self.language)?.map(StyledText::from));
        Ok(texts.iter().map(|text| self.phrases_of(text)).collect())
    }

    fn phrases_of(&mut self, text: &StyledText) -> Vec<usize> {
        let mut parts = Vec::new();
        for part in text.to_json() {
            match part.as_str() {
                Some(plain) => parts.extend(plain.split_inclusive(',').map(Json::from)),
                None => parts.push(part),
            }
        }
        let place = |part| {
            let next = self.phrases.len();
            *self.phrases.entry(part).or_insert(next)
        };
        parts.into_iter().map(place).collect()
    }
}

/// What must be laid over `old` to make it `new`, if they differ. Of two lists or two objects, that is
/// an object of the entries that differ.
fn changes(old: &Json, new: &Json) -> Option<Json> {
    let changed: Map<String, Json> = match (old, new) {
        _ if old == new => return None,
        (Json::Array(old), Json::Array(new)) => (0usize..)
            .zip(old.iter().zip(new))
            .filter_map(|(index, (old, new))| Some((index.to_string(), changes(old, new)?)))
            .collect(),
        (Json::Object(_), Json::Object(new)) => new
            .iter()
            .filter_map(|(key, new)| Some((key.clone(), changes(&old[key], new)?)))
            .collect(),
        _ => return Some(new.clone()),
    };
    Some(changed.into())
}

/// The whole review, with the log and the hands as `viewer` knew them.
pub fn page_data(
    game: &Game,
    review: &Review,
    viewer: Option<Seat>,
    language: Language,
) -> Result<Json> {
    let mut reel = Reel {
        review,
        viewer,
        language,
        narrator: Narrator::new(language),
        phrases: HashMap::new(),
        dice: None,
        scene: Json::Null,
        frames: Vec::new(),
        mistakes: HashMap::new(),
    };
    game.replay(|then, events| reel.add(then, events, then.history_len() == game.history_len()))?;

    let verdict = |seat: Seat| {
        let player = language.player_name(&game.ruleset().edition, seat);
        let all = review.mistakes(seat.index());
        let key = if all.is_empty() {
            "review_faultless"
        } else {
            "review_worst"
        };
        json!({
            "summary": tr!(language, key, player, count = all.len()),
            "standIn": stand_in(game, review, seat, language),
            "mistakes": Vec::from_iter(all.iter().filter_map(|at| reel.mistakes.get(at))),
        })
    };
    let mut phrases = Vec::from_iter(&reel.phrases);
    phrases.sort_by_key(|&(_, place)| place);
    let without_colours =
        |row: Vec<String>| Vec::from_iter(row.iter().map(|cell| strip_str(cell).to_string()));
    Ok(json!({
        "language": language.code(),
        "plan": board::plan(game, language),
        "ending": ending(game, language)?,
        "preface": preface(review, language),
        "accounts": Vec::from_iter(accounts(game, review, language).into_iter().map(without_colours)),
        "worst": WORST,
        "verdicts": Vec::from_iter(game.ruleset().seats().map(verdict)),
        "phrases": Vec::from_iter(phrases.into_iter().map(|(phrase, _)| phrase)),
        "frames": reel.frames,
    }))
}
