//! Saved games: versioned JSON that carries everything needed to go on, anywhere.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::setup::PackedSetup;
use super::{Game, Setup, play::Entry};
use crate::engine::NoEvents;
use crate::lua::{Script, ScriptText};
use crate::output::Output;
use crate::{Fault, Place, Result, interrupt, text};

const FORMAT: u64 = 1;
const MAX_SIZE: u64 = 64 * text::MIB;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u64,
    seed: u64,
    game: u64,
    manual: bool,
    seconds_left: Option<u64>,
    #[serde(flatten)]
    setup: PackedSetup,
    moves: Vec<SavedEntry>,
    /// How many of the moves each `undo` keeps.
    undo: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SavedEntry {
    Move(String),
    Lua { lua: String },
    Rules { rules: Vec<ScriptText> },
    TimeUp { time_up: bool },
}

impl Game {
    /// Writes the game atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = self.to_text();
        if text.len() as u64 > MAX_SIZE {
            return Err(Place::new(path.display(), None).error(Fault::File, "the game is over the limit of 64 MiB"));
        }
        Output::create(path)?.finish_with(&text)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::from_text(&text::read(path, MAX_SIZE)?, &path.display().to_string())
    }

    /// The contents of a saved game.
    pub fn to_text(&self) -> String {
        let mut ruleset = &self.setup().rulebook.ruleset;
        let moves = self.history.iter().map(|entry| match entry {
            Entry::Move(play) => SavedEntry::Move(ruleset.spell(*play)),
            Entry::Lua(asked) => SavedEntry::Lua { lua: asked.code.clone() },
            Entry::Rules(rulebook) => {
                ruleset = &rulebook.ruleset;
                SavedEntry::Rules { rules: rulebook.scripts.iter().map(|script| script.text.clone()).collect() }
            }
            Entry::TimeUp => SavedEntry::TimeUp { time_up: true },
        });
        let mut saved = json!(Saved {
            format: FORMAT,
            seed: self.seed(),
            game: self.number(),
            manual: self.manual,
            seconds_left: self.clock.map(|left| left.as_secs()),
            setup: self.setup().pack(),
            moves: moves.collect(),
            undo: self.marks.clone(),
        });
        saved["checksum"] = checksum(&mut saved.clone()).into();
        format!("{saved:#}\n")
    }

    /// Opens the contents of a saved game; `file` names it in errors.
    pub fn from_text(text: &str, file: &str) -> Result<Self> {
        let saved = verified(text, file)?;
        let mut game = Self::new(Setup::unpack(saved.setup, file)?, saved.seed, saved.game)?;
        (game.manual, game.clock) = (saved.manual, saved.seconds_left.map(Duration::from_secs));
        let mut console = None;
        for (index, entry) in saved.moves.into_iter().enumerate() {
            let replayed = match entry {
                SavedEntry::Move(text) => {
                    game.parse(&text).and_then(|play| game.apply(Entry::Move(play), &mut NoEvents))
                }
                SavedEntry::Lua { lua } => game.evaluate(&mut console, &lua).map(drop),
                SavedEntry::Rules { rules } => {
                    let scripts = rules.into_iter().map(Script::compile).collect::<Result<_>>();
                    scripts.and_then(|scripts| game.set_rules(scripts)).map(drop)
                }
                SavedEntry::TimeUp { .. } => game.call_time().map(drop),
            };
            replayed.map_err(|error| error.noting(format!("at move {} of {file}", index + 1)))?;
            interrupt::poll()?;
        }
        if !saved.undo.is_sorted() || saved.undo.last().is_some_and(|&mark| mark > game.history_len()) {
            return Err(Place::new(file, None).error(Fault::SaveEdited, "`undo` does not fit the moves"));
        }
        game.marks = saved.undo;
        Ok(game)
    }
}

fn verified(text: &str, file: &str) -> Result<Saved> {
    let mut json: Json = serde_json::from_str(text).map_err(|error| {
        let why =
            if error.is_eof() { "the saved game is cut short" } else { "this is not a saved game, or it is damaged" };
        Place::new(file, Some(error.line())).error(Fault::SaveUnreadable, why)
    })?;
    let stated = json.as_object_mut().and_then(|saved| saved.remove("checksum"));
    let (sound, at) = (stated == Some(checksum(&mut json).into()), Place::new(file, None));
    match json.get("format").and_then(Json::as_u64) {
        None => Err(at.error(Fault::SaveUnreadable, "this is not a saved game: it has no `format`")),
        Some(format) if format > FORMAT => {
            let why = format!("the game was saved in format {format}, which is newer than {FORMAT}; upgrade Europoly");
            Err(at.error(Fault::SaveNewer, why))
        }
        _ if !sound => Err(at.error(Fault::SaveEdited, "the saved game was edited; its checksum does not match")),
        _ => Saved::deserialize(json).map_err(|error| at.error(Fault::SaveUnreadable, error.to_string())),
    }
}

/// CRC-32 of the compact JSON with sorted keys, so that reformatting a file is not editing it.
fn checksum(saved: &mut Json) -> String {
    saved.sort_all_objects();
    format!("{:08x}", crc32fast::hash(saved.to_string().as_bytes()))
}
