//! Reading the steps that a rule adds: choices, actions, dice and secrets.

use mlua::Value;

use super::entry::Entry;
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{
    Choice, Die, Form, MAX_ACTIONS, MAX_RUNGS, MAX_SUM, MAX_USES, Range, Ruleset, Scope, Secret,
};
use crate::internal::lua::values;
use crate::internal::nouns::{ChoiceId, DieId, Id, OptionId, RuleId};
use crate::internal::suggest::Unknown;
use crate::internal::words::{ACT, CommandWord, EXIT, StepKind, Verb, Word};

pub const CHOICE_KEYS: [&str; 6] = [
    "options",
    "range",
    "prompt",
    "advice",
    "on_answer",
    "on_answers",
];
pub const ACTION_KEYS: [&str; 5] = ["options", "limit", "when", "on_use", "advice"];
pub const DIE_KEYS: [&str; 2] = ["sides", "on_result"];
const MAX_NUMBERS: i64 = 1_000_000;
const MAX_SIDES: i64 = 100;

/// The name of a new step. Fails if the name is taken, or if `count` steps already fill `limit`.
fn step_name(ruleset: &Ruleset, entry: &Entry, count: usize, limit: usize) -> Result<String> {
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

    let choices = ruleset
        .choices
        .iter()
        .map(|choice| (&choice.name, choice.rule));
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

pub fn choice(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, ruleset.choices.len(), ChoiceId::LIMIT)?;
    entry.check_table(&CHOICE_KEYS)?;
    let (options, form) = match (entry.get("range"), entry.get("options")) {
        (Some(range), Some(_)) => {
            return Err(range.error("a choice has `options` or a `range`, not both"));
        }
        (Some(entry), None) => {
            let range = range(&entry)?;
            let rungs = MAX_RUNGS.min(((range.max - range.min) / range.step) as usize + 1);
            (
                (1..=rungs).map(|rung| format!("#{rung}")).collect(),
                Form::Range(range),
            )
        }
        (None, _) => (options(ruleset, &entry.need("options")?)?, Form::Listed),
    };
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
    if is_askable {
        ruleset.askable.insert(id);
    }
    if is_sealable {
        ruleset.sealable.insert(id);
    }
    Ok(())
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

pub fn action(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    step_name(ruleset, entry, ruleset.actions().count(), MAX_ACTIONS)?;
    let name = step_name(ruleset, entry, ruleset.choices.len(), ChoiceId::LIMIT)?;
    entry.check_table(&ACTION_KEYS)?;
    let given = entry.need("options")?;
    let mut options = options(ruleset, &given)?;
    if given.value.is_string() {
        // The sets "objects" and "players" begin with `pass`, but the step `act` has its own.
        options.remove(0);
    }
    entry.need("on_use")?.function()?;
    entry.optional("when", |when| when.function())?;
    entry.optional("advice", |advice| advice.function())?;
    let limit = entry
        .optional("limit", |limit| limit.whole(1..=MAX_USES.into()))?
        .map_or(MAX_USES, |limit| limit as u8);
    ruleset.add_choice(
        Choice {
            rule,
            name,
            options,
        },
        Form::Action(limit),
    );
    Ok(())
}

/// Adds the step at which actions are used, once all the rules are in, if any has one.
pub fn add_act(ruleset: &mut Ruleset) -> Result<(), String> {
    let Some(rule) = ruleset
        .actions()
        .next()
        .map(|(action, _)| ruleset[action].rule)
    else {
        return Ok(());
    };
    let mut names = ruleset
        .choices
        .iter()
        .map(|choice| &choice.name)
        .chain(ruleset.dice.iter().map(|die| &die.name));
    if names.any(|name| name.eq_ignore_ascii_case(ACT)) || ruleset.choices.len() == ChoiceId::LIMIT
    {
        return Err(format!(
            "the actions of {} need a step `{ACT}`, and that name or its room is taken",
            ruleset[rule].name
        ));
    }
    ruleset.add_choice(
        Choice {
            rule,
            name: ACT.into(),
            options: Vec::new(),
        },
        Form::Act,
    );
    Ok(())
}

fn options(ruleset: &Ruleset, entry: &Entry) -> Result<Vec<String>> {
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
        Value::String(set) => {
            return Err(entry.error(Unknown::new(
                "set of options",
                &set.to_string_lossy(),
                ["objects", "players"],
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
        _ => return Err(entry.must_be("a list of words, \"objects\" or \"players\"")),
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
    ruleset.dice.push(Die {
        rule,
        name,
        sides: entry.need("sides")?.whole(2..=MAX_SIDES)? as u8,
    });
    Ok(())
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
