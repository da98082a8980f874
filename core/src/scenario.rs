//! Scenarios: tests of the rules and of house rules, written as moves and what must come of them.
//!
//! A scenario is a paragraph: a `#` line that says what it shows, the setup, and then moves and
//! expectations. Unless it says otherwise, two play in seat order.

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::game::{Game, Options, Player, Setup};
use crate::suggest::{Unknown, nearest};
use crate::text::{self, is_word};
use crate::{Error, Fault, Move, Place, Result, interrupt};

type Line<'a> = (usize, &'a str);

/// Plays each scenario of a file. A failure names the line, and what was expected and found.
pub fn run(file: &Path) -> Result<Vec<Result<()>>> {
    let text = text::read(file, text::MIB)?;
    let lines = Vec::from_iter((1..).zip(text.lines().map(str::trim)));
    let mut outcomes = Vec::new();
    for paragraph in lines.split(|(_, line)| line.is_empty()) {
        interrupt::poll()?;
        let lines = Vec::from_iter(
            paragraph
                .iter()
                .copied()
                .filter(|(_, line)| !line.starts_with('#')),
        );
        let mut number = paragraph.first().map_or(0, |line| line.0);
        match (!lines.is_empty()).then(|| play(&lines, file, &mut number)) {
            Some(Err(error)) if error.fault() == Fault::Interrupted => return Err(error),
            outcome => outcomes.extend(outcome.map(|it| {
                it.map_err(|error| {
                    Place::new(file.display(), Some(number)).error(Fault::File, error.to_string())
                })
            })),
        }
    }
    match outcomes.is_empty() {
        true => {
            Err(Place::new(file.display(), None).error(Fault::File, "there is no scenario in it"))
        }
        false => Ok(outcomes),
    }
}

/// `at` follows the number of the line in hand.
fn play(mut lines: &[Line], file: &Path, at: &mut usize) -> Result<()> {
    let mut options = Options::new(vec![Player::Human; 2]);
    let first = lines[0].0;
    let beside = |name: &str| {
        if is_word(name) {
            name.into()
        } else {
            file.with_file_name(name).display().to_string()
        }
    };
    options.settings.push("rulings.turn_order=seats".parse()?);
    while let [(number, line), rest @ ..] = lines {
        *at = *number;
        match line.split_once(' ').unwrap_or_default() {
            // A scenario travels with a rule, so like a saved game it runs no Python.
            ("players", count) if count.contains(".py:") => {
                return Err(Error::usage("`players` takes a number"));
            }
            ("players", count) => {
                options.players = Options::seat(count, Player::Human, Player::Human)?
            }
            ("edition", name) => options.edition = beside(name),
            ("rule", name) => options.rules.push(beside(name)),
            ("set", all) => options.settings.extend(
                all.split_whitespace()
                    .map(str::parse)
                    .collect::<Result<Vec<_>>>()?,
            ),
            ("rounds", count) => {
                options.rounds = Some(
                    count
                        .parse()
                        .map_err(|_| Error::usage("`rounds` takes a number"))?,
                )
            }
            _ => break,
        }
        lines = rest;
    }
    *at = first;
    let mut game = Game::new(Setup::new(&options)?, 0, 0)?;
    for &(number, line) in lines {
        *at = number;
        match line.split_once(' ').unwrap_or((line, "")) {
            ("expect", expected) => expect(&game, expected)?,
            ("refuse", text) if game.parse(text).is_ok() => {
                return Err(Error::usage(format!(
                    "expected `{text}` to be refused, found it legal"
                )));
            }
            ("refuse", _) => {}
            ("lua", code) => drop(game.evaluate(&mut None, code)?),
            ("give", words) => {
                let (owner, objects) = words
                    .split_once(' ')
                    .ok_or_else(|| Error::usage("write: give COLOUR OBJECT..."))?;
                for object in objects.split_whitespace() {
                    game.evaluate(
                        &mut None,
                        &format!("game:player({owner:?}):take(game:object({object:?}))"),
                    )?;
                }
            }
            ("roll", _) if game.position().step().is_act() => {
                game.play(Move::Pass)?;
                game.play(game.parse(line)?)?;
            }
            (word, _) => drop(
                game.play(
                    game.parse(line)
                        .map_err(|illegal| slip(word).unwrap_or(illegal))?,
                )?,
            ),
        }
        game.position()
            .verify(game.ruleset())
            .map_err(|broken| Error::usage(format!("a bug in Europoly: {broken}")))?;
    }
    Ok(())
}

/// What is wrong with a line that is no move, if it looks like one of a scenario's own.
fn slip(word: &str) -> Option<Error> {
    match ["players", "edition", "rule", "set", "rounds"].contains(&word) {
        true => Some(Error::usage(format!(
            "`{word}` is part of the setup, which comes first"
        ))),
        false => nearest(word, ["expect", "refuse", "give"])
            .map(|it| Error::usage(format!("unknown `{word}`; did you mean `{it}`?"))),
    }
}

fn expect(game: &Game, expected: &str) -> Result<()> {
    let mut state = game.state()?;
    let mut path = expected.split_whitespace();
    let name = path.next().unwrap_or_default();
    let pending = state["pending"].take();
    let edition = &game.ruleset().edition;
    let shown = game.shown_to(None);
    for (id, object) in edition
        .objects()
        .filter(|(_, object)| object.name.id == name)
    {
        let deed = shown.deed(id)?;
        let entry = &mut state["objects"][&object.name.id];
        entry["price"] = json!(deed.price);
        entry["fee"] = json!(deed.fee);
    }
    state["moves"] = words(&pending["moves"], ", ").into();
    state["pending"] = if pending.is_null() {
        Json::Null
    } else {
        json!([pending["kind"], pending["player"]])
    };
    let player = state["players"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|player| player["colour"] == name);
    let found = match (
        player.or(state["objects"].get(name)),
        path.next().unwrap_or_default(),
    ) {
        (Some(holder), key) => format!("{key} {}", field(holder, key)?),
        (None, _) => field(&state, name)?,
    };
    match [expected, &format!("{name} {found}")]
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "))
    {
        [expected, found] if expected != found => Err(Error::usage(format!(
            "expected `{expected}`, found `{found}`"
        ))),
        _ => Ok(()),
    }
}

/// A key of the state, a player or an object; or one of its variables or secrets.
fn field(holder: &Json, key: &str) -> Result<String> {
    let tables = [holder, &holder["vars"], &holder["secrets"]];
    let known = tables
        .iter()
        .filter_map(|table| table.as_object())
        .flat_map(|table| table.keys());
    let found = tables
        .iter()
        .find_map(|table| table.get(key))
        .map(|value| words(value, " "));
    found.ok_or_else(|| Error::of(Fault::Usage, Unknown::new("thing to expect", key, known)))
}

fn words(value: &Json, between: &str) -> String {
    match value {
        Json::Array(items) => {
            Vec::from_iter(items.iter().map(|item| words(item, ""))).join(between)
        }
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}
