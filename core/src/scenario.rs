//! Scenarios: tests of the rules and of house rules, written as moves and what must come of them.
//!
//! A scenario is a paragraph: a `#` line that says what it shows, the setup, and then moves and
//! expectations. Unless it says otherwise, two play in seat order.

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::internal::agent::Agent;
use crate::internal::engine::{Move, Step};
use crate::internal::game::{Game, Options, Setup};
use crate::internal::interrupt;
use crate::internal::nouns::Id;
use crate::internal::suggest::{Unknown, nearest};
use crate::internal::text::{self, is_word};
use crate::{Error, Fault, Place, Result};

const SETUP_WORDS: [&str; 5] = ["players", "edition", "rule", "set", "rounds"];

/// A line of the file, with its number.
type NumberedLine<'a> = (usize, &'a str);

/// Plays each scenario of a file. A failure names the line, and what was expected and found.
pub fn run(file: &Path) -> Result<Vec<Result<()>>> {
    let text = text::read(file, text::MIB)?;
    let lines: Vec<NumberedLine> = (1..).zip(text.lines().map(str::trim)).collect();
    let mut outcomes = Vec::new();
    for paragraph in lines.split(|(_, line)| line.is_empty()) {
        interrupt::poll()?;
        let mut lines = paragraph.to_vec();
        lines.retain(|(_, line)| !line.starts_with('#'));
        if lines.is_empty() {
            continue;
        }
        match play(&lines, file) {
            Ok(()) => outcomes.push(Ok(())),
            Err((_, error)) if error.fault() == Fault::Interrupted => return Err(error),
            Err((number, error)) => {
                let place = Place::new(file.display(), Some(number));
                outcomes.push(Err(place.error(Fault::File, error.to_string())));
            }
        }
    }
    if outcomes.is_empty() {
        return Err(
            Place::new(file.display(), None).error(Fault::File, "there is no scenario in it")
        );
    }
    Ok(outcomes)
}

/// An error comes with the number of its line.
fn play(lines: &[NumberedLine], file: &Path) -> Result<(), (usize, Error)> {
    let is_setup = |(_, line): &&NumberedLine| {
        line.split_once(' ')
            .is_some_and(|(word, _)| SETUP_WORDS.contains(&word))
    };
    let (setup_lines, moves) = lines.split_at(lines.iter().take_while(is_setup).count());
    let at_first_line = |error| (lines[0].0, error);

    let mut options = Options::new(vec![Agent::HUMAN; 2]);
    options
        .settings
        .push("rulings.turn_order=seats".parse().map_err(at_first_line)?);
    for &(number, line) in setup_lines {
        set_option(&mut options, line, file).map_err(|error| (number, error))?;
    }
    let setup = Setup::new(&options).map_err(at_first_line)?;
    let mut game = Game::new(setup, 0, 0).map_err(at_first_line)?;
    for &(number, line) in moves {
        obey(&mut game, line).map_err(|error| (number, error))?;
    }
    Ok(())
}

/// `line` begins with one of [`SETUP_WORDS`]. Files are found beside the scenario's own `file`.
fn set_option(options: &mut Options, line: &str, file: &Path) -> Result<()> {
    let beside = |name: &str| {
        if is_word(name) {
            name.into()
        } else {
            file.with_file_name(name).display().to_string()
        }
    };
    match line.split_once(' ').unwrap_or_default() {
        // A scenario travels with a rule, so like a saved game it runs no Python.
        ("players", count) if count.contains(".py:") => {
            return Err(Error::usage("`players` takes a number"));
        }
        ("players", count) => {
            options.players = Options::parse_players(count, Agent::HUMAN, Agent::HUMAN)?
        }
        ("edition", name) => options.edition = beside(name),
        ("rule", name) => options.rules.push(beside(name)),
        ("set", settings) => {
            for setting in settings.split_whitespace() {
                options.settings.push(setting.parse()?);
            }
        }
        (_, rounds) => {
            let rounds = rounds
                .parse()
                .map_err(|_| Error::usage("`rounds` takes a number"))?;
            options.rounds = Some(rounds);
        }
    }
    Ok(())
}

/// Carries out a line that follows the setup, and verifies the engine's invariants.
fn obey(game: &mut Game, line: &str) -> Result<()> {
    match line.split_once(' ').unwrap_or((line, "")) {
        ("expect", expected) => expect(game, expected)?,
        ("refuse", text) => {
            if game.parse_moves(text).is_ok() {
                return Err(Error::usage(format!(
                    "expected `{text}` to be refused, found it legal"
                )));
            }
        }
        ("lua", code) => {
            game.run_lua(&mut None, code)?;
        }
        ("give", words) => {
            let (owner, objects) = words
                .split_once(' ')
                .ok_or_else(|| Error::usage("write: give COLOUR OBJECT..."))?;
            for object in objects.split_whitespace() {
                let code = format!("game:player({owner:?}):take(game:object({object:?}))");
                game.run_lua(&mut None, &code)?;
            }
        }
        ("roll", _) if matches!(game.position().step(), Step::Act(_)) => {
            game.play(Move::Pass)?;
            game.play(game.parse(line)?)?;
        }
        (word, _) => {
            let moves = game
                .parse_moves(line)
                .map_err(|illegal| slip(word).unwrap_or(illegal))?;
            game.play_all(&moves)?;
        }
    }
    let verified = game.position().verify(game.ruleset());
    verified.map_err(|broken| Error::usage(format!("a bug in Europoly: {broken}")))
}

/// What is wrong with a line that is no move, if its first word is like one of a scenario's own.
fn slip(word: &str) -> Option<Error> {
    if SETUP_WORDS.contains(&word) {
        return Some(Error::usage(format!(
            "`{word}` is part of the setup, which comes first"
        )));
    }
    let meant = nearest(word, ["expect", "refuse", "give"])?;
    Some(Error::usage(format!(
        "unknown `{word}`; did you mean `{meant}`?"
    )))
}

/// `expected` is a key of the state and its value, or a player or an object and then those.
fn expect(game: &Game, expected: &str) -> Result<()> {
    let mut words = expected.split_whitespace();
    let name = words.next().unwrap_or_default();
    let state = state_to_expect(game, name)?;
    let mut players = state["players"].as_array().into_iter().flatten();
    let holder = players
        .find(|player| player["colour"] == name)
        .or(state["objects"].get(name));
    let found = match holder {
        Some(holder) => {
            let key = words.next().unwrap_or_default();
            format!("{name} {key} {}", field(holder, key)?)
        }
        None => format!("{name} {}", field(&state, name)?),
    };

    let [expected, found] =
        [expected, &found].map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    if expected != found {
        return Err(Error::usage(format!(
            "expected `{expected}`, found `{found}`"
        )));
    }
    Ok(())
}

/// The game's state, with the pending step in words. If `subject` is an object, it has its terms
/// too.
fn state_to_expect(game: &Game, subject: &str) -> Result<Json> {
    let view = game.view(None);
    let mut state = view.state()?;
    let mut objects = game.ruleset().edition.objects();
    if let Some((id, _)) = objects.find(|(_, object)| object.name.id == subject) {
        let deed = view.deed(id)?;
        state["objects"][subject]["price"] = json!(deed.price);
        state["objects"][subject]["fee"] = json!(deed.fee);
    }
    // A scenario sees every hand.
    for seat in game
        .ruleset()
        .seats()
        .filter(|_| !game.ruleset().decks.is_empty())
    {
        let own_view = game.view(Some(seat)).state()?;
        state["players"][seat.index()]["hand"] = own_view["players"][seat.index()]["hand"].clone();
        if game.position().step().seat() == Some(seat) && game.ruleset().secrets.is_empty() {
            state["pending"] = own_view["pending"].clone();
        }
    }
    let pending = state["pending"].take();
    state["moves"] = in_words(&pending["moves"], ", ").into();
    if !pending.is_null() {
        state["pending"] = json!([pending["kind"], pending["player"]]);
    }
    Ok(state)
}

/// A key of the state, a player or an object; or one of its variables or secrets.
fn field(holder: &Json, key: &str) -> Result<String> {
    let tables = [holder, &holder["vars"], &holder["secrets"]];
    if let Some(value) = tables.iter().find_map(|table| entry(table, key)) {
        return Ok(in_words(value, " "));
    }
    let known = tables
        .iter()
        .filter_map(|table| table.as_object())
        .flat_map(|table| table.keys());
    Err(Error::of(
        Fault::Usage,
        Unknown::new("thing to expect", key, known),
    ))
}

/// `key` may go on into a variable that is a table, as in `market.price.oil` or `history.last.1`.
fn entry<'a>(table: &'a Json, key: &str) -> Option<&'a Json> {
    if let Some(value) = table.get(key) {
        return Some(value);
    }
    let (outer, last) = key.rsplit_once('.')?;
    match entry(table, outer)? {
        Json::Array(items) => items.get(last.parse::<usize>().ok()?.checked_sub(1)?),
        inner => inner.get(last),
    }
}

fn in_words(value: &Json, separator: &str) -> String {
    match value {
        Json::Array(items) => {
            let words: Vec<String> = items.iter().map(|item| in_words(item, "")).collect();
            words.join(separator)
        }
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
