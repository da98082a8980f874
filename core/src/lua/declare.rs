//! Reading what a rule's table declares: parameters, variables, hooks, choices and dice.

use std::fmt::Display;

use mlua::{Table, Value};
use serde_json::{Map, Value as Json};

use super::script::Script;
use super::values::{self, describe};
use crate::engine::{Choice, Die, Hook, HookKind, MAX_NUMBER, Rule, Ruleset, Scope, Variable};
use crate::nouns::{ChoiceId, DieId, Id, OptionId, RuleId};
use crate::suggest::unknown;
use crate::text::{WORD, is_word, printable};
use crate::{Error, Result};

const FORMAT: i64 = 1;
const SCOPES: [(&str, Scope); 3] =
    [("vars", Scope::Game), ("player_vars", Scope::Player), ("object_vars", Scope::Object)];
pub(super) const CHOICE_KEYS: [&str; 4] = ["options", "prompt", "advice", "on_answer"];
pub(super) const DIE_KEYS: [&str; 2] = ["sides", "on_result"];
/// The steps, moves and commands, whose names a choice or a die cannot take.
const RESERVED: [&str; 24] = [
    "order", "dice", "card", "buy", "invest", "sell", "over", "roll", "pass", "next", "auto", "board", "state", "log",
    "undo", "redo", "hint", "save", "load", "rule", "lua", "help", "quit", "exit",
];

/// A value in a script's table, with the keys that lead to it.
#[derive(Clone)]
pub(super) struct Entry<'a> {
    script: &'a Script,
    path: Vec<String>,
    value: Value,
}

impl<'a> Entry<'a> {
    /// The table of a script that may have `keys` beside `format` and `about`.
    pub fn root(script: &'a Script, table: &Table, keys: &[&str]) -> Result<Self> {
        let root = Self { script, path: Vec::new(), value: Value::Table(table.clone()) };
        if let Some(format) = root.get("format")
            && format.read(|value, what| values::whole(value, what, 1..=u16::MAX.into()))? > FORMAT
        {
            return Err(format.error(format!("this script is of a newer format than {FORMAT}; upgrade Europoly")));
        }
        root.with_keys(&[keys, &["format", "about"]].concat())?;
        Ok(root)
    }

    fn key(&self) -> &str {
        self.path.last().map_or("the script", String::as_str)
    }

    fn error(&self, message: impl Display) -> Error {
        let path: Vec<&str> = self.path.iter().map(String::as_str).collect();
        self.script.text.error(Some(self.script.line_of(&path)), message)
    }

    fn must_be(&self, wanted: &str) -> Error {
        self.error(format!("`{}` must be {wanted}, not {}", self.key(), describe(&self.value)))
    }

    fn read<T>(&self, read: impl FnOnce(&Value, &str) -> mlua::Result<T>) -> Result<T> {
        read(&self.value, &format!("`{}`", self.key())).map_err(|error| match error {
            mlua::Error::RuntimeError(message) => self.error(message),
            other => self.error(other),
        })
    }

    fn child(&self, key: &str, value: Value) -> Self {
        Self { script: self.script, path: [&self.path[..], &[key.into()]].concat(), value }
    }

    fn get(&self, key: &str) -> Option<Self> {
        let value: Value = self.value.as_table()?.raw_get(key).ok()?;
        (!value.is_nil()).then(|| self.child(key, value))
    }

    pub fn need(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.error(format!("`{key}` is missing from {}", self.key())))
    }

    /// By name, so that the order of keys in the file never changes a game.
    fn entries(&self) -> Result<Vec<Self>> {
        let mut entries = Vec::new();
        for (key, value) in
            self.value.as_table().ok_or_else(|| self.must_be("a table"))?.pairs::<Value, Value>().flatten()
        {
            let key =
                key.as_string().ok_or_else(|| self.error(format!("{} takes NAME = VALUE entries", self.key())))?;
            entries.push(self.child(&key.to_string_lossy(), value));
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// The entries of the table at `key`, each named by a word.
    fn named(&self, key: &str) -> Result<Vec<Self>> {
        let entries = self.get(key).map_or(Ok(Vec::new()), |table| table.entries())?;
        match entries.iter().find(|entry| !is_word(entry.key())) {
            Some(entry) => Err(entry.error(format!("a name is {WORD}, and `{}` is not", printable(entry.key())))),
            None => Ok(entries),
        }
    }

    fn with_keys(&self, known: &[&str]) -> Result<()> {
        match self.entries()?.iter().find(|entry| !known.contains(&entry.key())) {
            Some(stranger) => Err(stranger.error(unknown("key", stranger.key(), known))),
            None => Ok(()),
        }
    }

    pub fn function(&self) -> Result<()> {
        if self.value.is_function() { Ok(()) } else { Err(self.must_be("a function")) }
    }

    pub fn about(&self) -> Result<String> {
        self.get("about").map_or(Ok(String::new()), |about| about.read(values::string).map(|text| printable(&text)))
    }
}

/// The hooks that stand at the top of a rule's table.
pub(super) fn hooks() -> impl Iterator<Item = Hook> {
    Hook::ALL.iter().copied().filter(|hook| hook.kind() != HookKind::Own)
}

pub(super) fn rule_keys() -> Vec<&'static str> {
    hooks().map(Hook::name).chain(SCOPES.map(|(key, _)| key)).chain(["params", "choices", "dice"]).collect()
}

pub(super) fn declare_rule(ruleset: &mut Ruleset, script: &Script, table: &Table) -> Result<()> {
    if table.raw_get::<mlua::Function>("decide").is_ok() {
        return Err(script
            .text
            .error(Some(script.line_of(&["decide"])), "this is a bot, not a rule; seat it as a player"));
    }
    let root = Entry::root(script, table, &rule_keys())?;
    let rule = RuleId::at(ruleset.rules.len());
    ruleset.rules.push(Rule { name: script.name().into(), about: root.about()?, params: params(&root)? });
    for hook in hooks() {
        if let Some(entry) = root.get(hook.name()) {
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
    if RESERVED.contains(&lower.as_str()) {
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
    entry.with_keys(&CHOICE_KEYS)?;
    let options = options(ruleset, &entry.need("options")?)?;
    entry.need("on_answer")?.function()?;
    entry.get("advice").map(|advice| advice.function()).transpose()?;
    if let Some(prompt) = entry.get("prompt").filter(|prompt| !prompt.value.is_string() && !prompt.value.is_function())
    {
        return Err(prompt.must_be("a string or a function"));
    }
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
            return Err(entry.error(unknown("set of options", &set.to_string_lossy(), ["objects", "players"])));
        }
        Value::Table(list) => {
            entry.read(|_, _| list.sequence_values().map(|option| values::word(&option?)).collect())?
        }
        _ => return Err(entry.must_be("a list of words, \"objects\" or \"players\"")),
    };
    if !(1..=OptionId::LIMIT).contains(&options.len()) {
        return Err(entry.error(format!("a choice has 1 to {} options, not {}", OptionId::LIMIT, options.len())));
    }
    for (index, option) in options.iter().enumerate() {
        if !is_word(option) {
            return Err(entry.error(format!("an option is {WORD}, and `{}` is not", printable(option))));
        } else if options[..index].iter().any(|other| other.to_lowercase() == option.to_lowercase()) {
            return Err(entry.error(format!("the option `{option}` is there twice")));
        }
    }
    Ok(options)
}

fn die(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    let name = step_name(ruleset, entry, (ruleset.dice.len(), DieId::LIMIT))?;
    entry.with_keys(&DIE_KEYS)?;
    entry.need("on_result")?.function()?;
    let sides = entry.need("sides")?.read(|value, what| values::whole(value, what, 2..=100))? as u8;
    ruleset.dice.push(Die { rule, name, sides });
    Ok(())
}
