//! Reading what a rule's table declares: parameters, variables, hooks, choices and dice.

use std::sync::Arc;

use mlua::{Function, Table, Value};
use serde_json::{Map, Value as Json};

use super::analysis::Analysis;
use super::entry::Entry;
use super::steps;
use crate::internal::document::Document;
use crate::internal::engine::{Hook, MAX_NUMBER, Rule, Ruleset, Scope, Text, Variable};
use crate::internal::lua::runtime::sandbox::Sandbox;
use crate::internal::lua::{Script, ScriptKind, values};
use crate::internal::nouns::{Id, RuleId};
use crate::internal::words::Word;
use crate::{Error, Fault, Result, phrase};

const SCOPES: [(&str, Scope); 3] = [
    ("vars", Scope::Game),
    ("player_vars", Scope::Player),
    ("object_vars", Scope::Object),
];

#[non_exhaustive]
pub struct Outline {
    pub kind: ScriptKind,
    pub about: Text,
    /// The numbers of players that it is for.
    pub tables: Vec<usize>,
}

impl Script {
    /// What can be known of it with no table.
    pub fn outline(self: &Arc<Self>) -> Result<Outline> {
        let sandbox = Sandbox::new([self])?;
        let table = sandbox.run(self)?;
        let kind = if table.raw_get::<Function>("decide").is_ok() {
            ScriptKind::Bot
        } else {
            ScriptKind::Rule
        };
        let root = Entry::unchecked(self, &table);
        Ok(Outline {
            kind,
            about: root.about().unwrap_or_default(),
            tables: tables(&root)?,
        })
    }

    /// What is good Lua, but probably not what was meant.
    pub fn doubts(&self) -> Vec<Error> {
        let Analysis {
            globals,
            repeated,
            keys,
            ..
        } = &self.analysis;
        let mut doubts = Vec::new();
        for (name, line) in globals {
            let is_hook = Hook::find("", name).is_ok();
            if is_hook && keys.iter().all(|(key, _)| key != name) {
                let doubt = format!("`{name}` is a global, and not a hook in the rule's table");
                doubts.push(self.text.error(Some(*line), doubt));
            }
        }
        for (key, line) in repeated {
            let doubt = format!("`{key}` is given twice, and only the last counts");
            doubts.push(self.text.error(Some(*line), doubt));
        }
        doubts
    }
}

/// The hooks that stand at the top of a rule's table.
fn hooks() -> impl Iterator<Item = Hook> {
    Hook::ALL.iter().copied().filter(|hook| !hook.is_own())
}

pub fn rule_keys() -> Vec<&'static str> {
    hooks()
        .map(Hook::word)
        .chain(SCOPES.map(|(key, _)| key))
        .chain(["params", "players", "choices", "actions", "dice", "secrets"])
        .collect()
}

pub fn declare_rule(ruleset: &mut Ruleset, script: &Script, table: &Table) -> Result<()> {
    if table.raw_get::<Function>("decide").is_ok() {
        let why = "this is a bot, not a rule; seat it as a player";
        return Err(script.text.error(Some(script.line_of(&["decide"])), why));
    }
    let root = Entry::root(script, table, &rule_keys())?;
    let rule = RuleId::at(ruleset.rules.len());
    let about = root.about()?;
    let tables = tables(&root)?;
    if !tables.contains(&ruleset.players) {
        let tables = Vec::from_iter(tables.iter().map(usize::to_string)).join(", ");
        return Err(Error::of(
            Fault::Usage,
            phrase!(
                "the rule {} is for {} players, not {}",
                script.name(),
                tables,
                ruleset.players
            ),
        ));
    }
    ruleset.rules.push(Rule {
        name: script.name().into(),
        about: about.english(&ruleset.edition),
        params: params(&root)?,
    });
    ruleset.abouts.push(about);
    for hook in hooks() {
        if let Some(entry) = root.get(hook.word()) {
            entry.function()?;
            ruleset.define(rule, hook);
        }
    }
    for (key, scope) in SCOPES {
        for entry in root.named(key)? {
            variable(ruleset, rule, scope, &entry)?;
        }
    }
    for entry in root.named("choices")? {
        steps::choice(ruleset, rule, &entry)?;
    }
    for entry in root.named("actions")? {
        steps::action(ruleset, rule, &entry)?;
    }
    for entry in root.named("dice")? {
        steps::die(ruleset, rule, &entry)?;
    }
    for entry in root.named("secrets")? {
        steps::secret(ruleset, rule, &entry)?;
    }
    Ok(())
}

fn tables(root: &Entry) -> Result<Vec<usize>> {
    let Some(entry) = root.get("players") else {
        return Ok(vec![2, 3, 4]);
    };
    let list = entry
        .value
        .as_table()
        .filter(|list| list.raw_len() > 0)
        .ok_or_else(|| entry.must_be("a list, such as { 3, 4 }"))?;
    entry.read(|_, _| {
        list.sequence_values()
            .map(|count| Ok(values::whole(&count?, "a number of players", 2..=4)? as usize))
            .collect()
    })
}

fn params(root: &Entry) -> Result<Map<String, Json>> {
    let default = |entry: &Entry| match &entry.value {
        Value::Boolean(flag) => Ok(Json::from(*flag)),
        Value::Integer(number) => Ok(Json::from(*number)),
        Value::Number(number) if number.is_finite() => Ok(Json::from(*number)),
        Value::String(text) => Ok(Json::from(text.to_string_lossy())),
        _ => Err(entry.must_be("a number, a boolean or a string")),
    };
    root.named("params")?
        .iter()
        .map(|entry| Ok((entry.key().into(), default(entry)?)))
        .collect()
}

fn variable(ruleset: &mut Ruleset, rule: RuleId, scope: Scope, entry: &Entry) -> Result<()> {
    let first = match entry.value {
        Value::Boolean(flag) => flag.into(),
        Value::Integer(number) if (-MAX_NUMBER..=MAX_NUMBER).contains(&number) => number,
        _ => return Err(entry.must_be("a whole number or a boolean")),
    };
    let name = format!("{}.{}", ruleset[rule].name, entry.key());
    if ruleset.variables.iter().any(|other| other.name == name) {
        return Err(entry.error(format!(
            "`{}` is already the name of one of the rule's variables",
            entry.key()
        )));
    }
    let slot = ruleset.reserve(scope).map_err(|limit| entry.error(limit))?;
    ruleset.variables.push(Variable {
        rule,
        name,
        scope,
        boolean: entry.value.is_boolean(),
        first,
        slot,
    });
    Ok(())
}
