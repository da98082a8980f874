//! Saved games: versioned JSON that carries everything needed to go on, on any machine.
//!
//! An autosave appends a line of JSON, an addendum, for each later change.

use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::history::{HistoryEntry, shared_prefix_len};
use super::setup::StoredSetup;
use super::{Game, Setup};
use crate::internal::engine::NoEvents;
use crate::internal::interrupt;
use crate::internal::lua::{Console, Script, ScriptText};
use crate::internal::nouns::Id;
use crate::internal::output::Output;
use crate::internal::rulebook::Rulebook;
use crate::internal::text;
use crate::internal::text::MAX_SAVE;
use crate::{Fault, Place, Result, phrase};

const FORMAT: u64 = 1;
/// How an addendum's line begins.
const ADDENDUM_START: &str = "{\"addendum\":";

#[derive(Serialize, Deserialize)]
struct StoredGame {
    format: u64,
    seed: u64,
    game: u64,
    manual: bool,
    seconds_left: Option<u64>,
    #[serde(flatten)]
    setup: StoredSetup,
    moves: Vec<StoredEntry>,
    /// How many of the moves each `undo` keeps.
    undo: Vec<usize>,
    /// The indices of the moves that a stand-in made, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stand_in: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredEntry {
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

/// What has changed since the line before.
#[derive(Serialize, Deserialize)]
struct Addendum {
    #[serde(rename = "addendum")]
    format: u64,
    /// How many of the earlier moves stay, and how many of the earlier undo marks.
    keep: [usize; 2],
    /// The moves and the undo marks that follow those.
    moves: Vec<StoredEntry>,
    undo: Vec<usize>,
    seconds_left: Option<u64>,
    /// Of the new moves, by their indices in the whole game.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stand_in: Vec<usize>,
}

impl Game {
    /// Writes the game atomically, over nothing but another saved game.
    pub fn save(&self, path: &Path) -> Result<()> {
        let text = self.to_text();
        if text.len() as u64 > MAX_SAVE {
            let why = phrase!("the game is over the limit of 64 MiB");
            return Err(Place::new(path.display(), None).error(Fault::File, why));
        }
        Output::for_game(path)?.finish_with(&text)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::from_text(&text::read(path, MAX_SAVE)?, &path.display().to_string())
    }

    /// The contents of a saved game.
    pub fn to_text(&self) -> String {
        let stored = json!(StoredGame {
            format: FORMAT,
            seed: self.seed(),
            game: self.number(),
            manual: self.manual,
            seconds_left: self.clock.map(|left| left.as_secs()),
            setup: self.setup().store(),
            moves: self.stored_entries(0),
            undo: self.history.undo_marks.iter().copied().collect(),
            stand_in: self.stand_in_moves(0),
        });
        format!("{:#}\n", with_checksum(stored))
    }

    /// The line that brings the saved text of `earlier` up to this later version of the game.
    pub(super) fn addendum(&self, earlier: &Self) -> String {
        let marks = &self.history.undo_marks;
        let kept_entries = shared_prefix_len(&self.history.entries, &earlier.history.entries);
        let kept_marks = shared_prefix_len(marks, &earlier.history.undo_marks);
        let addendum = json!(Addendum {
            format: FORMAT,
            keep: [kept_entries, kept_marks],
            moves: self.stored_entries(kept_entries),
            undo: (kept_marks..marks.len())
                .map(|index| marks[index])
                .collect(),
            seconds_left: self.clock.map(|left| left.as_secs()),
            stand_in: self.stand_in_moves(kept_entries),
        });
        format!("{}\n", with_checksum(addendum))
    }

    /// The indices of a stand-in's moves, from `first` on.
    fn stand_in_moves(&self, first: usize) -> Vec<usize> {
        let indices = first..self.history_len();
        indices
            .filter(|&index| self.is_by_stand_in(index))
            .collect()
    }

    /// The history from index `first` on.
    fn stored_entries(&self, first: usize) -> Vec<StoredEntry> {
        // A move is spelt under the rules that were in force, which are known at a checkpoint.
        let checkpoint = self.history.checkpoint_before(first);
        let mut ruleset = &checkpoint.rulebook.ruleset;
        let mut entries = Vec::new();
        for index in checkpoint.len..self.history_len() {
            entries.push(match &self.history.entries[index] {
                HistoryEntry::Move(play) | HistoryEntry::StandIn(play) => {
                    StoredEntry::Move(ruleset.spell(*play))
                }
                HistoryEntry::Lua(intervention) => StoredEntry::Lua {
                    lua: intervention.code.clone(),
                },
                HistoryEntry::Rules(rulebook) => {
                    ruleset = &rulebook.ruleset;
                    StoredEntry::Rules {
                        rules: rulebook
                            .scripts
                            .iter()
                            .map(|script| script.text.clone())
                            .collect(),
                        expert: rulebook.expert.get().map(|expert| expert.to_base64()),
                    }
                }
                HistoryEntry::TimeUp => StoredEntry::TimeUp { time_up: true },
                HistoryEntry::Reseed { seed, viewer } => StoredEntry::Reseed {
                    reseed: *seed,
                    seat: viewer.map(Id::index),
                },
            });
        }
        entries.split_off(first - checkpoint.len)
    }

    /// Opens the contents of a saved game. `file` names it in errors.
    pub fn from_text(text: &str, file: &str) -> Result<Self> {
        let stored = parse_with_addenda(text, file)?;
        let mut game = Self::new(
            Setup::restore(stored.setup, file)?,
            stored.seed,
            stored.game,
        )?;
        game.manual = stored.manual;
        game.clock = stored.seconds_left.map(Duration::from_secs);

        let mut console = None;
        for (number, entry) in (1usize..).zip(stored.moves) {
            let is_by_stand_in = stored.stand_in.binary_search(&(number - 1)).is_ok();
            game.restore_entry(entry, is_by_stand_in, &mut console, file)
                .map_err(|error| error.noting(phrase!("at move {} of {}", number, file)))?;
            interrupt::poll()?;
        }
        let marks_fit = stored.undo.is_sorted()
            && stored
                .undo
                .last()
                .is_none_or(|&mark| mark <= game.history_len());
        if !marks_fit {
            return Err(Place::new(file, None)
                .error(Fault::SaveEdited, phrase!("`undo` does not fit the moves")));
        }
        game.history.undo_marks = stored.undo.into_iter().collect();
        Ok(game)
    }

    fn restore_entry(
        &mut self,
        entry: StoredEntry,
        is_by_stand_in: bool,
        console: &mut Option<Console>,
        file: &str,
    ) -> Result<()> {
        match entry {
            StoredEntry::Move(text) => {
                let play = self.parse(&text)?;
                let entry = if is_by_stand_in {
                    HistoryEntry::StandIn(play)
                } else {
                    HistoryEntry::Move(play)
                };
                self.append(entry, &mut NoEvents)?;
            }
            StoredEntry::Lua { lua } => {
                self.run_lua(console, &lua)?;
            }
            StoredEntry::Rules { rules, expert } => {
                let scripts = rules
                    .into_iter()
                    .map(Script::compile)
                    .collect::<Result<_>>()?;
                let rulebook = Rulebook::new(self.rulebook.with_scripts(scripts)?);
                self.append(HistoryEntry::Rules(rulebook), &mut NoEvents)?;
                if let Some(expert) = expert {
                    self.rulebook.restore_expert(&expert, file)?;
                }
            }
            StoredEntry::TimeUp { .. } => {
                self.call_time()?;
            }
            StoredEntry::Reseed { reseed, seat } => {
                let viewer = seat.map(|seat| self.ruleset().seat(seat)).transpose()?;
                self.reseed(reseed, viewer)?;
            }
        }
        Ok(())
    }
}

/// Reads the saved game and applies its addenda. A last line that was cut short is left out.
fn parse_with_addenda(text: &str, file: &str) -> Result<StoredGame> {
    let (body, addenda) = text.split_at(start_of_addenda(text));
    let mut stored: StoredGame = parse_checked(body, "format", Place::new(file, None))?;
    let line_numbers = body.lines().count() + 1..;
    for (number, line) in line_numbers.zip(addenda.split_inclusive('\n')) {
        if !line.ends_with('\n') {
            break;
        }
        let addendum: Addendum = parse_checked(line, "addendum", Place::new(file, Some(number)))?;
        let [kept_moves, kept_marks] = addendum.keep;
        stored.moves.truncate(kept_moves);
        stored.moves.extend(addendum.moves);
        stored
            .stand_in
            .truncate(stored.stand_in.partition_point(|&index| index < kept_moves));
        stored.stand_in.extend(addendum.stand_in);
        stored.undo.truncate(kept_marks);
        stored.undo.extend(addendum.undo);
        stored.seconds_left = addendum.seconds_left;
    }
    Ok(stored)
}

/// The offset of the first addendum, or the length of `text` if it has none.
fn start_of_addenda(text: &str) -> usize {
    let begins_addendum = |&offset: &usize| {
        let (before, rest) = text.split_at(offset);
        let is_cut_short = before.ends_with("\n}\n") && ADDENDUM_START.starts_with(rest);
        rest.starts_with(ADDENDUM_START) || is_cut_short
    };
    let mut line_starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
    line_starts.find(begins_addendum).unwrap_or(text.len())
}

/// Parses JSON, and checks its checksum and the format's number, which is under `format_key`.
fn parse_checked<T: DeserializeOwned>(text: &str, format_key: &str, at: Place) -> Result<T> {
    let mut json: Json = serde_json::from_str(text).map_err(|error| {
        let why = if text.trim().is_empty() {
            phrase!("the file is empty")
        } else if error.is_eof() {
            phrase!("the saved game is cut short")
        } else {
            phrase!("this is not a saved game, or it is damaged")
        };
        let line = at.line.or(Some(error.line()));
        Place { line, ..at.clone() }.error(Fault::SaveUnreadable, why)
    })?;

    let Some(format) = json.get(format_key).and_then(Json::as_u64) else {
        return Err(at.error(
            Fault::SaveUnreadable,
            phrase!("this is not a saved game: it has no `format`"),
        ));
    };
    if format > FORMAT {
        let why = phrase!(
            "the game was saved in format {}, which is newer than {}; upgrade Europoly",
            format,
            FORMAT
        );
        return Err(at.error(Fault::SaveNewer, why));
    }
    let stated = json
        .as_object_mut()
        .and_then(|object| object.remove("checksum"));
    if stated != Some(sort_and_checksum(&mut json).into()) {
        return Err(at.error(
            Fault::SaveEdited,
            phrase!("the saved game was edited; its checksum does not match"),
        ));
    }
    T::deserialize(json).map_err(|error| at.error(Fault::SaveUnreadable, error.to_string()))
}

fn with_checksum(mut json: Json) -> Json {
    json["checksum"] = sort_and_checksum(&mut json.clone()).into();
    json
}

/// CRC-32 of the compact JSON with sorted keys, so that reformatting a file is not editing it.
fn sort_and_checksum(json: &mut Json) -> String {
    json.sort_all_objects();
    format!("{:08x}", crc32fast::hash(json.to_string().as_bytes()))
}
