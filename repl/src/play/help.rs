//! `help`: the commands, the game's rules, the house rules in force, and the objects.

use europoly_core::edition::Name;
use europoly_core::game::Game;
use europoly_core::lua::{Kind, SHIPPED_RULES, Script};
use europoly_core::nouns::ObjectId;
use europoly_core::suggest::nearest;
use europoly_core::text::{printable, tidy};
use europoly_core::{Error, Result};

use super::command::{COMMANDS, english, shipped_rule};
use super::question::terms;
use crate::board::{player_name, variables};
use crate::language::{Language, tr};
use crate::terminal::{BOLD, columns, styled, wrap};

pub const TOPICS: [&str; 2] = ["rules", "house"];

/// How a command is typed, and what it does.
pub fn entry(language: Language, command: &str) -> (String, String) {
    let entry = tr!(language, &format!("help_{command}"));
    let (usage, about) = entry.split_once('|').unwrap_or_default();
    (usage.into(), about.into())
}

pub fn on(topic: &str, game: &Game, language: Language) -> Result<String> {
    let (ruleset, edition, topic) = (game.ruleset(), &game.ruleset().edition, tidy(topic));
    let is_called = |name: &Name| [&name.id, &name.en, &name.bg].iter().any(|name| tidy(name) == topic);
    let object = edition.objects().find(|(_, object)| is_called(&object.name));
    let is_rule = ruleset.rules.iter().any(|rule| [&rule.name, language.word(&rule.name)].map(tidy).contains(&topic));
    Ok(match (english(&topic, &TOPICS), english(&topic, &COMMANDS), object) {
        _ if topic.is_empty() => {
            let in_force = (!ruleset.rules.is_empty()).then(|| format!("\n\n{}", house(game, language)));
            format!(
                "{}\n{}{}",
                tr!(language, "help_moves"),
                commands(language, &COMMANDS),
                in_force.unwrap_or_default()
            )
        }
        (Some("rules"), ..) => {
            let rules = tr!(language, "help_rules", cash = edition.start_cash, bonus = edition.start_bonus);
            rules
                .lines()
                .map(|paragraph| wrap(paragraph, 0))
                .chain([house(game, language)])
                .collect::<Vec<_>>()
                .join("\n\n")
        }
        (Some(_), ..) => house(game, language),
        (_, Some(command), _) => commands(language, &[command]),
        (.., Some((id, _))) => deed(game, id, language),
        _ if is_rule => house(game, language),
        _ => match (edition.decks.iter().find(|deck| is_called(&deck.name)), shipped_rule(&topic)) {
            (Some(deck), _) => {
                deck.slots.iter().map(|&card| language.name(&edition[card].name)).collect::<Vec<_>>().join("\n")
            }
            (_, Some(rule)) => wrap(language.script(&Script::find(Kind::Rule, rule)?.describe()?.1), 0),
            _ => {
                let topics =
                    TOPICS.map(|topic| format!("`{} {}`", language.word("help"), language.word(topic))).join(", ");
                let words = TOPICS.into_iter().chain(COMMANDS).map(|word| language.word(word));
                let known = words.chain(edition.objects.iter().map(|object| language.name(&object.name)));
                let topics =
                    nearest(&topic, known).map_or(topics, |meant| format!("`{} {meant}`", language.word("help")));
                return Err(Error::usage(tr!(language, "no_topic", topic = topic, topics = topics)));
            }
        },
    })
}

fn commands(language: Language, names: &[&str]) -> String {
    let entries = names.iter().map(|name| entry(language, name));
    columns("ll", &entries.map(|(usage, about)| vec![format!("  {}", styled(BOLD, usage)), about]).collect::<Vec<_>>())
}

fn house(game: &Game, language: Language) -> String {
    let ruleset = game.ruleset();
    if ruleset.rules.is_empty() {
        let shipped: Vec<_> = SHIPPED_RULES.iter().map(|(name, _)| language.word(name)).collect();
        return wrap(&tr!(language, "help_no_house", rules = shipped.join(", ")), 0);
    }
    let mut lines = vec![tr!(language, "help_house")];
    for rule in &ruleset.rules {
        let params =
            rule.params.iter().map(|(name, value)| printable(&format!(" [{} = {value}]", language.word(name))));
        let (name, about) = (styled(BOLD, language.word(&rule.name)), language.script(&rule.about));
        lines.push(wrap(&format!("  {name}: {about}{}", params.collect::<String>()), 4));
    }
    lines.extend(variables(game, language).iter().map(|variable| format!("  {variable}")));
    lines.join("\n")
}

fn deed(game: &Game, id: ObjectId, language: Language) -> String {
    let (edition, object) = (&game.ruleset().edition, &game.ruleset().edition[id]);
    let held = match game.position().owner(object) {
        Some(seat) => tr!(language, "help_owner", player = player_name(edition, seat, language)),
        None => tr!(language, "help_free"),
    };
    let levels = (1..).zip(&object.levels).map(|(number, level)| {
        format!("\n  {}", tr!(language, "help_level", level = number, cost = level.cost, fee = level.fee))
    });
    format!(
        "{}: {}; {held}{}",
        styled(BOLD, language.name(&object.name)),
        terms(game, id, language),
        levels.collect::<String>()
    )
}
