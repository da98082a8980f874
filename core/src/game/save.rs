//! Saved games: versioned JSON that carries everything needed to go on, anywhere.

use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::history::{Entry, in_common};
use super::setup::PackedSetup;
use super::{Game, Setup};
use crate::engine::NoEvents;
use crate::lua::{Script, ScriptText};
use crate::nouns::Id;
use crate::output::Output;
use crate::text::MAX_SAVE;
use crate::{Fault, Place, Result, interrupt, phrase, text};

const FORMAT: u64 = 1;
/// How each line begins that an autosave adds after the saved game.
const ADDENDUM: &str = "{\"addendum\":";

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
    Lua {
        lua: String,
    },
    Rules {
        rules: Vec<ScriptText>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        expert: Option<String>,
    },
    TimeUp {
        time_up: bool,
    },
    Reseed {
        reseed: u64,
        seat: Option<usize>,
    },
}

/// What has changed since the line before: how many of the moves and undo marks stay, and those
/// that follow them.
#[derive(Serialize, Deserialize)]
struct Addendum {
    /// Its format.
    addendum: u64,
    keep: [usize; 2],
    moves: Vec<SavedEntry>,
    undo: Vec<usize>,
    seconds_left: Option<u64>,
}

impl Game {
    /// Writes the game atomically, over nothing but another saved game.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = self.to_text();
        if text.len() as u64 > MAX_SAVE {
            return Err(Place::new(path.display(), None)
                .error(Fault::File, phrase!("the game is over the limit of 64 MiB")));
        }
        Output::for_game(path)?.finish_with(&text)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::from_text(&text::read(path, MAX_SAVE)?, &path.display().to_string())
    }

    /// The history from its entry `from` on.
    fn saved_entries(&self, from: usize) -> Vec<SavedEntry> {
        let checkpoint = self.history.checkpoint(from);
        let mut ruleset = &checkpoint.rulebook.ruleset;
        let moves =
            (checkpoint.len..self.history_len()).map(|index| match &self.history.entries[index] {
                Entry::Move(play) => SavedEntry::Move(ruleset.spell(*play)),
                Entry::Lua(asked) => SavedEntry::Lua {
                    lua: asked.code.clone(),
                },
                Entry::Rules(rulebook) => {
                    ruleset = &rulebook.ruleset;
                    let rules = rulebook
                        .scripts
                        .iter()
                        .map(|script| script.text.clone())
                        .collect();
                    SavedEntry::Rules {
                        rules,
                        expert: rulebook.expert.get().map(|expert| expert.to_text()),
                    }
                }
                Entry::TimeUp => SavedEntry::TimeUp { time_up: true },
                &Entry::Reseed(reseed, seat) => SavedEntry::Reseed {
                    reseed,
                    seat: seat.map(Id::index),
                },
            });
        Vec::from_iter(moves).split_off(from - checkpoint.len)
    }

    /// The line that turns the text of `earlier`, of which this game is a later copy, into that of
    /// this game.
    pub(super) fn addendum(&self, earlier: &Self) -> String {
        let now = &self.history;
        let then = &earlier.history;
        let keep = [
            in_common(&now.entries, &then.entries),
            in_common(&now.marks, &then.marks),
        ];
        let moves = self.saved_entries(keep[0]);
        let undo = (keep[1]..now.marks.len()).map(|at| now.marks[at]).collect();
        let seconds_left = self.clock.map(|left| left.as_secs());
        format!(
            "{}\n",
            signed(json!(Addendum {
                addendum: FORMAT,
                keep,
                moves,
                undo,
                seconds_left
            }))
        )
    }

    /// The contents of a saved game.
    pub fn to_text(&self) -> String {
        let saved = json!(Saved {
            format: FORMAT,
            seed: self.seed(),
            game: self.number(),
            manual: self.manual,
            seconds_left: self.clock.map(|left| left.as_secs()),
            setup: self.setup().pack(),
            moves: self.saved_entries(0),
            undo: self.history.marks.iter().copied().collect(),
        });
        format!("{:#}\n", signed(saved))
    }

    /// Opens the contents of a saved game; `file` names it in errors.
    pub fn from_text(text: &str, file: &str) -> Result<Self> {
        let saved = read(text, file)?;
        let mut game = Self::new(Setup::unpack(saved.setup, file)?, saved.seed, saved.game)?;
        game.manual = saved.manual;
        game.clock = saved.seconds_left.map(Duration::from_secs);
        let mut console = None;
        for (index, entry) in saved.moves.into_iter().enumerate() {
            let replayed = match entry {
                SavedEntry::Move(text) => game
                    .parse(&text)
                    .and_then(|play| game.apply(Entry::Move(play), &mut NoEvents)),
                SavedEntry::Lua { lua } => game.evaluate(&mut console, &lua).map(drop),
                SavedEntry::Rules { rules, expert } => {
                    let scripts = rules
                        .into_iter()
                        .map(Script::compile)
                        .collect::<Result<_>>();
                    let changed = scripts.and_then(|scripts| game.set_rules(scripts));
                    changed.and_then(|_| {
                        expert.map_or(Ok(()), |expert| game.rulebook.adopt(&expert, file))
                    })
                }
                SavedEntry::TimeUp { .. } => game.call_time().map(drop),
                SavedEntry::Reseed { reseed, seat } => seat
                    .map(|seat| game.ruleset().seat(seat))
                    .transpose()
                    .and_then(|seat| game.reseed(reseed, seat)),
            };
            replayed
                .map_err(|error| error.noting(phrase!("at move {} of {}", &index + 1, file)))?;
            interrupt::poll()?;
        }
        if !saved.undo.is_sorted()
            || saved
                .undo
                .last()
                .is_some_and(|&mark| mark > game.history_len())
        {
            return Err(Place::new(file, None)
                .error(Fault::SaveEdited, phrase!("`undo` does not fit the moves")));
        }
        game.history.marks = saved.undo.into_iter().collect();
        Ok(game)
    }
}

/// The saved game with its addenda. A last one that a kill cut short is left out.
fn read(text: &str, file: &str) -> Result<Saved> {
    let mut lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let begun = |&at: &usize| {
        text[at..].starts_with(ADDENDUM)
            || text[..at].ends_with("\n}\n") && ADDENDUM.starts_with(&text[at..])
    };
    let (whole, added) = text.split_at(lines.find(begun).unwrap_or(text.len()));
    let mut saved: Saved = verified(whole, "format", Place::new(file, None))?;
    for (number, line) in (whole.lines().count() + 1..)
        .zip(added.split_inclusive('\n'))
        .filter(|it| it.1.ends_with('\n'))
    {
        let Addendum {
            keep,
            moves,
            undo,
            seconds_left,
            ..
        } = verified(line, "addendum", Place::new(file, Some(number)))?;
        saved.moves.splice(keep[0].min(saved.moves.len()).., moves);
        saved.undo.splice(keep[1].min(saved.undo.len()).., undo);
        saved.seconds_left = seconds_left;
    }
    Ok(saved)
}

/// `version` is the key of the format's number.
fn verified<T: DeserializeOwned>(text: &str, version: &str, at: Place) -> Result<T> {
    let mut json: Json = serde_json::from_str(text).map_err(|error| {
        let why = match error.is_eof() {
            _ if text.trim().is_empty() => phrase!("the file is empty"),
            true => phrase!("the saved game is cut short"),
            false => phrase!("this is not a saved game, or it is damaged"),
        };
        Place {
            line: at.line.or(Some(error.line())),
            ..at.clone()
        }
        .error(Fault::SaveUnreadable, why)
    })?;
    let stated = json
        .as_object_mut()
        .and_then(|saved| saved.remove("checksum"));
    let sound = stated == Some(checksum(&mut json).into());
    match json.get(version).and_then(Json::as_u64) {
        None => Err(at.error(
            Fault::SaveUnreadable,
            phrase!("this is not a saved game: it has no `format`"),
        )),
        Some(format) if format > FORMAT => {
            let why = phrase!(
                "the game was saved in format {}, which is newer than {}; upgrade Europoly",
                format,
                FORMAT
            );
            Err(at.error(Fault::SaveNewer, why))
        }
        _ if !sound => Err(at.error(
            Fault::SaveEdited,
            phrase!("the saved game was edited; its checksum does not match"),
        )),
        _ => {
            T::deserialize(json).map_err(|error| at.error(Fault::SaveUnreadable, error.to_string()))
        }
    }
}

fn signed(mut json: Json) -> Json {
    json["checksum"] = checksum(&mut json.clone()).into();
    json
}

/// CRC-32 of the compact JSON with sorted keys, so that reformatting a file is not editing it.
fn checksum(saved: &mut Json) -> String {
    saved.sort_all_objects();
    format!("{:08x}", crc32fast::hash(saved.to_string().as_bytes()))
}
