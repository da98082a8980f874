//! Plays the scenarios under `tests/scenarios`.
//!
//! A scenario is a paragraph: a `# NAME: claim` line, the setup (`players`, `edition`, `rule`, `set`,
//! `rounds`), and then moves and expectations. Unless it says otherwise, two play in seat order.

use europoly_core::game::{Game, Options, Player, Setup};
use europoly_core::lua::SHIPPED_RULES;
use serde_json::Value as Json;

fn words(value: &Json, between: &str) -> String {
    match value {
        Json::Array(items) => items.iter().map(|item| words(item, "")).collect::<Vec<_>>().join(between),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The expectation as the state would have to word it.
fn found(state: &Json, expected: &str) -> String {
    let mut path = expected.split(' ');
    let (name, pending) = (path.next().unwrap(), &state["pending"]);
    let field = |holder: &Json, key: &str| words(holder.get(key).or(holder["vars"].get(key)).expect(key), " ");
    let player = state["players"].as_array().unwrap().iter().find(|player| player["colour"] == name);
    let value = match (name, player.or(state["objects"].get(name))) {
        (_, Some(holder)) => path.next().map(|key| format!("{key} {}", field(holder, key))).unwrap(),
        ("pending", _) if !pending.is_null() => format!("{} {}", field(pending, "kind"), field(pending, "player")),
        ("moves", _) => words(&pending["moves"], ", "),
        _ => field(state, name),
    };
    format!("{name} {value}").trim_end().into()
}

fn play(scenario: &str) -> Result<(), String> {
    let mut options = Options::new(vec![Player::Human; 2]);
    options.settings.push("rulings.turn_order=seats".parse().unwrap());
    let mut lines = scenario.lines().skip(1).peekable();
    while let Some((word, rest)) = lines.peek().and_then(|line| line.split_once(' ')) {
        match word {
            "players" => options.players = vec![Player::Human; rest.parse().unwrap()],
            "edition" => options.edition = rest.into(),
            "rule" => options.rules.push(rest.into()),
            "set" => options.settings.extend(rest.split(' ').map(|setting| setting.parse().unwrap())),
            "rounds" => options.rounds = Some(rest.parse().unwrap()),
            _ => break,
        }
        lines.next();
    }
    let mut game = Setup::new(&options).and_then(|setup| Game::new(setup, 0, 0)).map_err(|error| error.to_string())?;
    for line in lines {
        let outcome = match line.split_once(' ').unwrap_or((line, "")) {
            ("expect", expected) => {
                let found = found(&game.state().unwrap(), expected);
                if found == expected { Ok(()) } else { Err(format!("found {found}")) }
            }
            ("refuse", text) => game.parse(text).map_or(Ok(()), |_| Err("it is legal".into())),
            (word, rest) => {
                let done = match word {
                    "lua" => game.evaluate(&mut None, rest).map(drop),
                    "give" => rest.split(' ').skip(1).try_for_each(|object| {
                        let owner = rest.split(' ').next().unwrap();
                        game.evaluate(&mut None, &format!("{owner}:take(game:object('{object}'))")).map(drop)
                    }),
                    _ => game.parse(line).and_then(|play| game.play(play)).map(drop),
                };
                done.map_err(|error| error.to_string())
            }
        };
        outcome
            .and(game.position().verify(game.ruleset()).map_err(String::from))
            .map_err(|why| format!("{line}: {why}"))?;
    }
    Ok(())
}

/// Every scenario of the file holds, and each of `names` has one.
fn check(file: &str, names: impl Iterator<Item = String>) {
    let text = std::fs::read_to_string(format!("../tests/scenarios/{file}.txt")).unwrap().replace('\r', "");
    let failure =
        |scenario: &str| play(scenario).err().map(|why| format!("{}\n  {why}", scenario.lines().next().unwrap()));
    let failures: Vec<String> = text.split("\n\n").filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    names.for_each(|name| assert!(text.contains(&format!("# {name}: ")), "{name} has no scenario"));
}

#[test]
fn s1_to_s13() {
    check("sheet", (1..=13).map(|number| format!("S{number}")));
}

#[test]
fn r1_to_r18() {
    check("rulings", (1..=18).map(|number| format!("R{number}")));
}

#[test]
fn shipped_house_rules() {
    check("house_rules", SHIPPED_RULES.iter().map(|(name, _)| name.to_string()));
}

#[test]
fn a_wrong_expectation_fails() {
    assert_eq!(play("# S7\nroll 4 1\nexpect red cash 1000"), Err("expect red cash 1000: found red cash 900".into()));
}
