//! Reading the steps that a rule adds: choices, dice and secrets. Actions are in `actions.rs`.

use mlua::Value;

use super::decks::card_ids;
use super::entry::Entry;
use super::wording::{self, AMOUNT, ANSWER, OBJECT, PLAYER};
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{
    Choice, Die, Form, MAX_RUNGS, MAX_SUM, Range, Ruleset, Scope, Secret,
};
use crate::internal::lua::values;
use crate::internal::nouns::{ChoiceId, DieId, Id, OptionId, RuleId, numbered};
use crate::internal::suggest::Unknown;
use crate::internal::words::{CommandWord, EXIT, StepKind, Verb, Word};

pub const CHOICE_KEYS: [&str; 9] = [
    "when",
    "labels",
    "log",
    "options",
    "range",
    "prompt",
    "advice",
    "on_answer",
    "on_answers",
];
pub const DIE_KEYS: [&str; 3] = ["sides", "on_result", "log"];
const CARDS: &str = "cards";
const MAX_NUMBERS: i64 = 1_000_000;
const MAX_SIDES: i64 = 100;

/// The name of a new step. Fails if the name is taken, or if `count` steps already fill `limit`.
pub(super) fn step_name(
    ruleset: &Ruleset,
    entry: &Entry,
    count: usize,
    limit: usize,
) -> Result<String> {
    let name = entry.key();
    let lower = name.to_lowercase();

    let commands = CommandWord::ALL
        .iter()
        .filter(|command| command.is_reserved());
    let mut reserved: Vec<&str> = commands.map(|command| command.word()).collect();
    reserved.extend(StepKind::words().chain(Verb::words()).chain([EXIT]));
    if reserved.contains(&lower.as_str()) {
        return Err(entry.error(format!(
            "`{name}` is already a step, a move or a command; choose another name"
        )));
    }

    // An action with arguments is no step, and its move is its name alone. So it may share that name
    // with another rule's choice.
    let is_choice = entry.path[0] == "choices";
    let takes_arguments = entry.path[0] == "actions" && entry.get("args").is_some();
    let own_rule = RuleId::at(ruleset.rules.len() - 1);
    let may_share_with = |id: ChoiceId| match ruleset.form(id) {
        _ if ruleset[id].rule == own_rule => false,
        Form::Action(_) => is_choice && ruleset.takes_arguments(id),
        _ => takes_arguments,
    };
    let choices = numbered(&ruleset.choices)
        .filter(|&(id, _)| !may_share_with(id))
        .map(|(_, choice)| (&choice.name, choice.rule));
    let dice = ruleset.dice.iter().map(|die| (&die.name, die.rule));
    if let Some((_, rule)) = choices
        .chain(dice)
        .find(|(other, _)| other.to_lowercase() == lower)
    {
        let rule = &ruleset[rule].name;
        return Err(entry.error(format!(
            "`{name}` is already a step of the rule {rule}; choose another name"
        )));
    }

    if count >= limit {
        return Err(entry.error(format!(
            "the rules may have {limit} {} in all",
            entry.path[0]
        )));
    }
    Ok(name.into())
}

/// Marks `choice`, which `entry` declares, if its options are cards.
pub(super) fn note_cards(ruleset: &mut Ruleset, choice: ChoiceId, entry: &Entry) {
    let is_cards = |options: Entry| options.value.as_string().is_some_and(|set| set == CARDS);
    if entry.get("options").is_some_and(is_cards) {
        ruleset.card_choices.insert(choice);
    }
}

pub fn choice(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, ruleset.choices.len(), ChoiceId::LIMIT)?;
    entry.check_table(&CHOICE_KEYS)?;
    let (options, form) = match (entry.get("range"), entry.get("options")) {
        (Some(range), Some(_)) => {
            return Err(range.error("a choice has `options` or a `range`, not both"));
        }
        (Some(entry), None) => rungs(&entry)?,
        (None, _) => (
            options(ruleset, rule, &entry.need("options")?)?,
            Form::Listed,
        ),
    };
    let is_conditional =
        entry
            .optional("when", |when| match form {
                Form::Range(_) => Err(when
                    .error("a range has no `when`; narrow it with the `min` and `max` of `ask`")),
                _ => when.function(),
            })?
            .is_some();
    let is_sealable = entry
        .optional("on_answers", |hook| hook.function())?
        .is_some();
    if !is_sealable {
        entry.need("on_answer")?;
    }
    let is_askable = entry
        .optional("on_answer", |hook| hook.function())?
        .is_some();
    entry.optional("advice", |advice| advice.function())?;
    entry.optional("prompt", |prompt| match prompt.value {
        Value::String(_) | Value::Table(_) => prompt.text().map(drop),
        Value::Function(_) => prompt.function(),
        _ => Err(prompt.must_be("a string or a function")),
    })?;
    let id = ruleset.add_choice(
        Choice {
            rule,
            name,
            options,
        },
        form,
    );
    note_cards(ruleset, id, entry);
    if is_askable {
        ruleset.askable.insert(id);
    }
    if is_sealable {
        ruleset.sealable.insert(id);
    }
    if is_conditional {
        ruleset.conditional.insert(id);
    }
    wording::labels(ruleset, id, entry)?;
    wording::check_log(ruleset, id, entry, &[PLAYER, ANSWER, OBJECT, AMOUNT])
}

/// Reads a range. Returns its rungs as options, and its form.
pub(super) fn rungs(entry: &Entry) -> Result<(Vec<String>, Form)> {
    let range = range(entry)?;
    let rungs = (1..=MAX_RUNGS.min(range.count())).map(|rung| format!("#{rung}"));
    Ok((rungs.collect(), Form::Range(range)))
}

fn range(entry: &Entry) -> Result<Range> {
    entry.check_table(&["min", "max", "step"])?;
    let min = entry.need("min")?.whole(-MAX_SUM..=MAX_SUM)?;
    let max = entry.need("max")?.whole(min..=MAX_SUM)?;
    let step = entry
        .optional("step", |step| step.whole(1..=MAX_SUM))?
        .unwrap_or(1);
    if (max - min) % step != 0 {
        return Err(entry.error(format!("steps of {step} do not lead from {min} to {max}")));
    }
    if (max - min) / step >= MAX_NUMBERS {
        return Err(entry.error(format!(
            "a range has at most {MAX_NUMBERS} numbers; give it a greater `step`"
        )));
    }
    Ok(Range { min, max, step })
}

/// Reads a list of options, or the name of a set of them. A set begins with `pass`.
pub(super) fn options(ruleset: &Ruleset, rule: RuleId, entry: &Entry) -> Result<Vec<String>> {
    let with_pass = |ids: Vec<&str>| ["pass"].into_iter().chain(ids).map(String::from).collect();
    let options: Vec<String> = match &entry.value {
        Value::String(set) if set == "objects" => with_pass(
            ruleset
                .edition
                .objects
                .iter()
                .map(|object| &*object.name.id)
                .collect(),
        ),
        Value::String(set) if set == "players" => with_pass(
            ruleset
                .seats()
                .map(|seat| &*ruleset.edition[seat].id)
                .collect(),
        ),
        Value::String(set) if set == CARDS => {
            let cards = card_ids(ruleset, rule);
            if cards.is_empty() {
                return Err(
                    entry.error("\"cards\" are those of the rule's own `decks`, and it has none")
                );
            }
            with_pass(cards.iter().map(String::as_str).collect())
        }
        Value::String(set) => {
            return Err(entry.error(Unknown::new(
                "set of options",
                &set.to_string_lossy(),
                ["objects", "players", CARDS],
            )));
        }
        Value::Table(list) => entry.read(|_, what| {
            if entry.is_fresh() {
                values::gapless(list, what)?;
            }
            list.sequence_values()
                .map(|option| values::word(&option?))
                .collect()
        })?,
        _ => return Err(entry.must_be("a list of words, \"objects\", \"players\" or \"cards\"")),
    };
    if !(1..=OptionId::LIMIT).contains(&options.len()) {
        return Err(entry.error(format!(
            "a choice has 1 to {} options, not {}",
            OptionId::LIMIT,
            options.len()
        )));
    }
    for (index, option) in options.iter().enumerate() {
        entry.check_word("an option", option)?;
        if options[..index]
            .iter()
            .any(|other| other.to_lowercase() == option.to_lowercase())
        {
            return Err(entry.error(format!("the option `{option}` is there twice")));
        }
    }
    Ok(options)
}

pub fn die(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, ruleset.dice.len(), DieId::LIMIT)?;
    entry.check_table(&DIE_KEYS)?;
    entry.need("on_result")?.function()?;
    let sides = entry.need("sides")?.whole(2..=MAX_SIDES)? as u8;
    ruleset.dice.push(Die { rule, name, sides });
    wording::check_die_log(sides, entry)
}

pub fn secret(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, ruleset.dice.len(), DieId::LIMIT)?;
    let slot = ruleset
        .reserve(Scope::Player)
        .map_err(|limit| entry.error(limit))?;
    ruleset.secrets.push(Secret {
        die: DieId::at(ruleset.dice.len()),
        slot,
    });
    ruleset.dice.push(Die {
        rule,
        name,
        sides: entry.whole(2..=MAX_SIDES)? as u8,
    });
    Ok(())
}
