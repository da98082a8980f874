//! Reading what a rule's table declares: parameters, variables, hooks, choices and dice.

use std::sync::Arc;

use mlua::{Function, Table, Value};
use serde_json::{Map, Value as Json};

use super::analysis::Analysis;
use super::entry::Entry;
use crate::document::Document;
use crate::engine::{Choice, Die, Hook, MAX_NUMBER, Rule, Ruleset, Scope, Variable};
use crate::lua::runtime::sandbox::Sandbox;
use crate::lua::{Kind, Script, values};
use crate::nouns::{ChoiceId, DieId, Id, OptionId, RuleId};
use crate::suggest::Unknown;
use crate::text::printable;
use crate::words::{Command, EXIT, StepKind, Verb, Word};
use crate::{Error, Result};

const SCOPES: [(&str, Scope); 3] =
    [("vars", Scope::Game), ("player_vars", Scope::Player), ("object_vars", Scope::Object)];
pub const CHOICE_KEYS: [&str; 4] = ["options", "prompt", "advice", "on_answer"];
pub const DIE_KEYS: [&str; 2] = ["sides", "on_result"];

impl Script {
    /// Whether the script is a rule or a bot, and what it says about itself.
    pub fn describe(self: &Arc<Self>) -> Result<(Kind, String)> {
        let sandbox = Sandbox::new([self])?;
        let table = sandbox.run(self)?;
        let kind = if table.raw_get::<Function>("decide").is_ok() { Kind::Bot } else { Kind::Rule };
        Ok((kind, printable(&table.raw_get::<String>("about").unwrap_or_default())))
    }

    /// What is good Lua, but probably not what was meant.
    pub fn doubts(&self) -> Vec<Error> {
        let Analysis { globals, repeated, keys, .. } = &self.analysis;
        let strays =
            globals.iter().filter(|(name, _)| Hook::find("", name).is_ok() && keys.iter().all(|key| key.0 != *name));
        let strays =
            strays.map(|(name, line)| (line, format!("`{name}` is a global, and not a hook in the rule's table")));
        let twice =
            repeated.iter().map(|(key, line)| (line, format!("`{key}` is given twice, and only the last counts")));
        strays.chain(twice).map(|(&line, doubt)| self.text.error(Some(line), doubt)).collect()
    }
}

/// The hooks that stand at the top of a rule's table.
fn hooks() -> impl Iterator<Item = Hook> {
    Hook::ALL.iter().copied().filter(|hook| !hook.is_own())
}

pub fn rule_keys() -> Vec<&'static str> {
    hooks().map(Hook::word).chain(SCOPES.map(|(key, _)| key)).chain(["params", "choices", "dice"]).collect()
}

pub fn declare_rule(ruleset: &mut Ruleset, script: &Script, table: &Table) -> Result<()> {
    if table.raw_get::<Function>("decide").is_ok() {
        let why = "this is a bot, not a rule; seat it as a player";
        return Err(script.text.error(Some(script.line_of(&["decide"])), why));
    }
    let root = Entry::root(script, table, &rule_keys())?;
    let rule = RuleId::at(ruleset.rules.len());
    ruleset.rules.push(Rule { name: script.name().into(), about: root.about()?, params: params(&root)? });
    for hook in hooks() {
        if let Some(entry) = root.get(hook.word()) {
            entry.function()?;
            ruleset.define(rule, hook);
        }
    }
    for (key, scope) in SCOPES {
        root.named(key)?.iter().try_for_each(|entry| variable(ruleset, rule, scope, entry))?;
    }
    root.named("choices")?.iter().try_for_each(|entry| choice(ruleset, rule, entry))?;
    root.named("dice")?.iter().try_for_each(|entry| die(ruleset, rule, entry))
}

fn params(root: &Entry) -> Result<Map<String, Json>> {
    let default = |entry: &Entry| match &entry.value {
        Value::Boolean(flag) => Ok(Json::from(*flag)),
        Value::Integer(number) => Ok(Json::from(*number)),
        Value::Number(number) if number.is_finite() => Ok(Json::from(*number)),
        Value::String(text) => Ok(Json::from(text.to_string_lossy())),
        _ => Err(entry.must_be("a number, a boolean or a string")),
    };
    root.named("params")?.iter().map(|entry| Ok((entry.key().into(), default(entry)?))).collect()
}

fn variable(ruleset: &mut Ruleset, rule: RuleId, scope: Scope, entry: &Entry) -> Result<()> {
    let first = match entry.value {
        Value::Boolean(flag) => flag.into(),
        Value::Integer(number) if (-MAX_NUMBER..=MAX_NUMBER).contains(&number) => number,
        _ => return Err(entry.must_be("a whole number or a boolean")),
    };
    let name = format!("{}.{}", ruleset[rule].name, entry.key());
    if ruleset.variables.iter().any(|other| other.name == name) {
        return Err(entry.error(format!("`{}` is already the name of one of the rule's variables", entry.key())));
    }
    let variable = Variable { rule, name, scope, boolean: entry.value.is_boolean(), first, slot: 0 };
    ruleset.declare(variable).map_err(|limit| entry.error(limit))
}

/// The name of a new choice or die, if it is free and there is room for one more.
fn step_name(ruleset: &Ruleset, entry: &Entry, (count, limit): (usize, usize)) -> Result<String> {
    let (name, lower) = (entry.key(), entry.key().to_lowercase());
    let choices = ruleset.choices.iter().map(|choice| (&choice.name, choice.rule));
    let mut taken = choices.chain(ruleset.dice.iter().map(|die| (&die.name, die.rule)));
    if StepKind::words().chain(Verb::words()).chain(Command::words()).chain([EXIT]).any(|word| word == lower) {
        Err(entry.error(format!("`{name}` is already a step, a move or a command; choose another name")))
    } else if let Some((_, rule)) = taken.find(|(other, _)| other.to_lowercase() == lower) {
        Err(entry.error(format!("`{name}` is already a step of the rule {}; choose another name", ruleset[rule].name)))
    } else if count == limit {
        Err(entry.error(format!("the rules may have {limit} {} in all", entry.path[0])))
    } else {
        Ok(name.into())
    }
}

fn choice(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, (ruleset.choices.len(), ChoiceId::LIMIT))?;
    entry.check_table(&CHOICE_KEYS)?;
    let options = options(ruleset, &entry.need("options")?)?;
    entry.need("on_answer")?.function()?;
    entry.optional("advice", |advice| advice.function())?;
    entry.optional("prompt", |prompt| match prompt.value {
        Value::String(_) => Ok(()),
        Value::Function(_) => prompt.function(),
        _ => Err(prompt.must_be("a string or a function")),
    })?;
    ruleset.choices.push(Choice { rule, name, options });
    Ok(())
}

fn options(ruleset: &Ruleset, entry: &Entry) -> Result<Vec<String>> {
    let with_pass = |ids: Vec<&str>| ["pass"].into_iter().chain(ids).map(String::from).collect();
    let options: Vec<String> = match &entry.value {
        Value::String(set) if set == "objects" => {
            with_pass(ruleset.edition.objects.iter().map(|it| &*it.name.id).collect())
        }
        Value::String(set) if set == "players" => {
            with_pass(ruleset.seats().map(|seat| &*ruleset.edition[seat].id).collect())
        }
        Value::String(set) => {
            return Err(entry.error(Unknown::new("set of options", &set.to_string_lossy(), ["objects", "players"])));
        }
        Value::Table(list) => {
            let gapless = |what: &str| if entry.is_fresh() { values::gapless(list, what) } else { Ok(()) };
            entry.read(|_, what| gapless(what).and(list.sequence_values().map(|it| values::word(&it?)).collect()))?
        }
        _ => return Err(entry.must_be("a list of words, \"objects\" or \"players\"")),
    };
    if !(1..=OptionId::LIMIT).contains(&options.len()) {
        return Err(entry.error(format!("a choice has 1 to {} options, not {}", OptionId::LIMIT, options.len())));
    }
    for (index, option) in options.iter().enumerate() {
        entry.check_word("an option", option)?;
        if options[..index].iter().any(|other| other.to_lowercase() == option.to_lowercase()) {
            return Err(entry.error(format!("the option `{option}` is there twice")));
        }
    }
    Ok(options)
}

fn die(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, (ruleset.dice.len(), DieId::LIMIT))?;
    entry.check_table(&DIE_KEYS)?;
    entry.need("on_result")?.function()?;
    let sides = entry.need("sides")?.read(|value, what| values::whole(value, what, 2..=100))? as u8;
    ruleset.dice.push(Die { rule, name, sides });
    Ok(())
}
