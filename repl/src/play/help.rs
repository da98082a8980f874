//! `help`: the commands, the game's rules, the house rules in force, and the objects.

use europoly_core::edition::Name;
use europoly_core::game::Game;
use europoly_core::lua::{Kind, SHIPPED_RULES, Script};
use europoly_core::nouns::{Id, ObjectId, RuleId};
use europoly_core::suggest::nearest;
use europoly_core::text::{printable, tidy};
use europoly_core::words::{Command, Topic, Word};
use europoly_core::{Error, Result};

use super::line::shipped_rule;
use crate::language::{Language, tr};
use crate::render::{player_name, terms, variables};
use crate::terminal::{BOLD, WIDTH, columns, styled, width, wrap};

pub fn on(topic: &str, game: &Game, language: Language) -> Result<String> {
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    let topic = tidy(topic);
    let is_called = |name: &Name| {
        [&name.id, &name.en, &name.bg]
            .iter()
            .any(|name| tidy(name) == topic)
    };
    let object = edition
        .objects()
        .find(|(_, object)| is_called(&object.name));
    let is_rule = (ruleset
        .rules
        .iter()
        .map(|it| &it.name)
        .chain(ruleset.choices.iter().map(|it| &it.name)))
    .any(|name| [name, language.word(name)].map(tidy).contains(&topic));
    let deck = edition.decks.iter().find(|deck| is_called(&deck.name));
    Ok(
        match (
            Language::read(&topic),
            Language::read(&topic),
            object,
            deck,
            shipped_rule(&topic),
        ) {
            _ if topic.is_empty() => {
                let in_force = if ruleset.rules.is_empty() {
                    "".into()
                } else {
                    format!("\n\n{}", house(game, language))
                };
                format!(
                    "{}\n{}{in_force}",
                    wrap(&tr!(language, "help_moves"), 0),
                    commands(language, Command::ALL)
                )
            }
            (Some(Topic::Rules), ..) => {
                let rules = tr!(
                    language,
                    "help_rules",
                    cash = edition.start_cash,
                    bonus = edition.start_bonus
                );
                Vec::from_iter(
                    rules
                        .lines()
                        .map(|paragraph| wrap(paragraph, 0))
                        .chain([house(game, language)]),
                )
                .join("\n\n")
            }
            (Some(Topic::House), ..) => house(game, language),
            (_, Some(command), ..) => commands(language, &[command]),
            (_, _, Some((id, _)), ..) => deed(game, id, language)?,
            _ if is_rule => house(game, language),
            (.., Some(deck), _) => Vec::from_iter(
                deck.slots
                    .iter()
                    .map(|&it| language.name(&edition[it].name)),
            )
            .join("\n"),
            (.., Some(rule)) => wrap(
                &language.text(&Script::find(Kind::Rule, rule)?.outline()?.about, edition),
                0,
            ),
            _ => {
                let typed = |topic: &str| format!("`{} {topic}`", language.spell(Command::Help));
                let words = Topic::words()
                    .chain(Command::words())
                    .map(|word| language.word(word) as &str);
                let known = words.chain(
                    edition
                        .objects
                        .iter()
                        .map(|object| language.name(&object.name)),
                );
                let all = Vec::from_iter(Topic::words().map(|topic| typed(language.word(topic))))
                    .join(", ");
                let topics = nearest(&topic, known).map_or(all, typed);
                return Err(Error::usage(tr!(language, "no_topic", topic, topics)));
            }
        },
    )
}

fn commands(language: Language, all: &[Command]) -> String {
    let entries = all.iter().map(|&command| language.help(command));
    let rows = Vec::from_iter(
        entries.map(|(usage, about)| vec![format!("  {}", styled(BOLD, usage)), about]),
    );
    match width() {
        WIDTH => columns("ll", &rows),
        _ => Vec::from_iter(rows.iter().map(|row| wrap(&row.join(": "), 4))).join("\n"),
    }
}

/// Each that is in force, with its parameters.
pub fn house_rules(game: &Game, language: Language) -> impl Iterator<Item = String> {
    let ruleset = game.ruleset();
    ruleset.rules.iter().enumerate().map(move |(index, rule)| {
        let params = rule
            .params
            .iter()
            .map(|(name, value)| printable(&format!(" [{} = {value}]", language.word(name))));
        let about = language.text(ruleset.about(RuleId::at(index)), &ruleset.edition);
        format!(
            "{}: {about}{}",
            styled(BOLD, language.word(&rule.name)),
            params.collect::<String>()
        )
    })
}

fn house(game: &Game, language: Language) -> String {
    let ruleset = game.ruleset();
    if ruleset.rules.is_empty() {
        let shipped: Vec<_> = SHIPPED_RULES
            .iter()
            .map(|(name, _)| language.word(name))
            .collect();
        return wrap(
            &tr!(language, "help_no_house", rules = shipped.join(", ")),
            0,
        );
    }
    let mut lines = vec![tr!(language, "help_house")];
    lines.extend(house_rules(game, language).map(|rule| wrap(&format!("  {rule}"), 4)));
    lines.extend(
        variables(game, language, true)
            .iter()
            .map(|variable| format!("  {variable}")),
    );
    lines.join("\n")
}

fn deed(game: &Game, id: ObjectId, language: Language) -> Result<String> {
    let edition = &game.ruleset().edition;
    let object = &game.ruleset().edition[id];
    let held = match game.position().owner(object) {
        Some(seat) => tr!(
            language,
            "help_owner",
            player = player_name(edition, seat, language)
        ),
        None => tr!(language, "help_free"),
    };
    let levels = (1..).zip(&object.levels).map(|(number, level)| {
        format!(
            "\n  {}",
            tr!(
                language,
                "help_level",
                level = number,
                cost = level.cost,
                fee = level.fee
            )
        )
    });
    Ok(format!(
        "{}: {}; {held}{}",
        styled(BOLD, language.name(&object.name)),
        terms(game, id, language)?,
        levels.collect::<String>()
    ))
}
