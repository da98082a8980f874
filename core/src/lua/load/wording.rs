//! Reading a rule's words: for its own names, for options, and for the log.

use std::collections::BTreeSet;

use mlua::Value;

use super::decks::card_ids;
use super::entry::Entry;
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{ANSWER_BLANK, Form, Ruleset, Text, VariableKey};
use crate::internal::lua::api::texts::{Blanks, LANGUAGE_KEYS, template};
use crate::internal::nouns::{ChoiceId, OptionId, RuleId, find};
use crate::internal::suggest::Unknown;

/// The blanks that a `log` or a `prompt` has without being given them.
pub const PLAYER: &str = "player";
pub const ANSWER: &str = "answer";
pub const OBJECT: &str = "object";
pub const AMOUNT: &str = "amount";
pub const FACE: &str = "face";

/// Reads `words`, once all that it can name is declared.
pub fn words(ruleset: &mut Ruleset, rule: RuleId, root: &Entry) -> Result<()> {
    let Some(table) = root.get("words") else {
        return Ok(());
    };
    let known = own_names(ruleset, rule);
    for entry in table.entries_by_word()? {
        if !known.contains(entry.key()) {
            return Err(entry.error(Unknown::new("name in `words`", entry.key(), &known)));
        }
        ruleset
            .wording
            .words
            .insert((rule, entry.key().into()), entry.text()?);
    }
    ruleset.wording.worded_rules.insert(rule);
    Ok(())
}

fn own_names(ruleset: &Ruleset, rule: RuleId) -> BTreeSet<String> {
    let mut names = BTreeSet::from_iter(card_ids(ruleset, rule));
    for variable in ruleset
        .variables
        .iter()
        .filter(|variable| variable.rule == rule)
    {
        let keys = variable
            .path
            .iter()
            .filter(|key| matches!(key, VariableKey::Name(_)));
        names.extend(keys.map(|key| key.word(ruleset)));
    }
    for choice in ruleset.choices.iter().filter(|choice| choice.rule == rule) {
        // An argument is named `ACTION.KEY`.
        names.extend(choice.name.rsplit('.').next().map(String::from));
        names.extend(
            choice
                .options
                .iter()
                .filter(|option| !option.is_empty())
                .cloned(),
        );
    }
    names.extend(
        ruleset
            .dice
            .iter()
            .filter(|die| die.rule == rule)
            .map(|die| die.name.clone()),
    );
    names.extend(
        ruleset
            .decks
            .iter()
            .filter(|deck| deck.rule == rule)
            .map(|deck| deck.name.clone()),
    );
    names
}

/// Splits a text that may differ by option: into the entries for single options, and whether it is
/// also a text for all the others.
fn by_option<'a>(entry: &Entry<'a>) -> Result<(Vec<Entry<'a>>, bool)> {
    if !entry.value.is_table() {
        return Ok((Vec::new(), true));
    }
    let (languages, options): (Vec<_>, Vec<_>) = entry
        .entries_by_word()?
        .into_iter()
        .partition(|entry| LANGUAGE_KEYS.contains(&entry.key()));
    Ok((options, !languages.is_empty()))
}

/// Reads a text in which each of `blanks` stands for itself.
fn with_blanks(entry: &Entry, blanks: &[&str]) -> Result<Text> {
    let given = blanks
        .iter()
        .map(|&name| (name.to_owned(), format!("{{{name}}}").into()));
    let blanks = Blanks {
        things: None,
        given: given.collect(),
    };
    entry.read(|value, what| template(value, what, &blanks))
}

/// Reads the `labels` of the choice, the action or the argument that `step` declares.
pub fn labels(ruleset: &mut Ruleset, choice: ChoiceId, step: &Entry) -> Result<()> {
    let Some(entry) = step.get("labels") else {
        return Ok(());
    };
    debug_assert_eq!(ANSWER_BLANK, format!("{{{ANSWER}}}"));
    let (singles, is_for_all) = by_option(&entry)?;
    if is_for_all {
        ruleset
            .wording
            .labels
            .insert((choice, None), with_blanks(&entry, &[ANSWER])?);
    }
    for single in singles {
        let option = listed_option(ruleset, choice, &single)?;
        ruleset
            .wording
            .labels
            .insert((choice, Some(option)), with_blanks(&single, &[ANSWER])?);
    }
    Ok(())
}

/// The option that is the key of `entry`.
fn listed_option(ruleset: &Ruleset, choice: ChoiceId, entry: &Entry) -> Result<OptionId> {
    if let Form::Range(range) = ruleset.form(choice) {
        let span = entry
            .key()
            .parse()
            .ok()
            .and_then(|number| range.span(number, number));
        let why = || entry.error(format!("`{}` is not a number of the range", entry.key()));
        return span.map(|span| span.first).ok_or_else(why);
    }
    let options = &ruleset[choice].options;
    find(options, |option| option == entry.key())
        .ok_or_else(|| entry.error(Unknown::new("option", entry.key(), options)))
}

/// Checks the `log` of a choice or an action.
pub fn check_log(ruleset: &Ruleset, choice: ChoiceId, step: &Entry, blanks: &[&str]) -> Result<()> {
    check_lines(step, blanks, |single| {
        listed_option(ruleset, choice, single).map(drop)
    })
}

/// Checks the `log` of a die.
pub fn check_die_log(sides: u8, die: &Entry) -> Result<()> {
    let check_face = |single: &Entry| match single.key().parse() {
        Ok(face) if (1..=sides).contains(&face) => Ok(()),
        _ => Err(single.error(format!("`{}` is not a face of the die", single.key()))),
    };
    check_lines(die, &[PLAYER, FACE], check_face)
}

fn check_lines(
    step: &Entry,
    blanks: &[&str],
    check_key: impl Fn(&Entry) -> Result<()>,
) -> Result<()> {
    let Some(log) = step.get("log") else {
        return Ok(());
    };
    let (singles, is_for_all) = by_option(&log)?;
    let check_line = |line: &Entry| match line.value {
        Value::Boolean(false) => Ok(()),
        _ => with_blanks(line, blanks).map(drop),
    };
    if log.value.is_function() {
        return log.function();
    }
    if is_for_all {
        check_line(&log)?;
    }
    singles
        .iter()
        .try_for_each(|single| check_key(single).and_then(|()| check_line(single)))
}

/// Checks the `prompt` of an argument.
pub fn check_prompt(argument: &Entry, blanks: &[&str]) -> Result<()> {
    match argument.get("prompt") {
        Some(prompt) if prompt.value.is_function() => prompt.function(),
        Some(prompt) => with_blanks(&prompt, blanks).map(drop),
        None => Ok(()),
    }
}
