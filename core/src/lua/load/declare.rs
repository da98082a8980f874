//! Reading what a rule's table declares: its parameters and hooks here, and the rest in the files
//! beside this one.

use std::sync::Arc;

use mlua::{Function, Table, Value};
use serde_json::{Map, Value as Json};

use super::analysis::Analysis;
use super::entry::Entry;
use super::variables::variable;
use super::{actions, decks, steps, wording};
use crate::internal::document::Document;
use crate::internal::engine::{Hook, Rule, Ruleset, Scope, Text};
use crate::internal::lua::runtime::sandbox::Sandbox;
use crate::internal::lua::{Script, ScriptKind, values};
use crate::internal::nouns::{Id, RuleId};
use crate::internal::words::Word;
use crate::{Error, Fault, Result, phrase};

pub const PARAMETER_KEYS: [&str; 2] = ["default", "about"];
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
        .chain([
            "params", "players", "choices", "actions", "dice", "secrets", "decks", "words",
        ])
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
    let params = params(ruleset, rule, &root)?;
    ruleset.rules.push(Rule {
        name: script.name().into(),
        about: about.english(&ruleset.edition),
        params,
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
    for entry in root.named("decks")? {
        decks::deck(ruleset, rule, &entry)?;
    }
    for entry in root.named("choices")? {
        steps::choice(ruleset, rule, &entry)?;
    }
    for entry in root.named("actions")? {
        actions::action(ruleset, rule, &entry)?;
    }
    for entry in root.named("dice")? {
        steps::die(ruleset, rule, &entry)?;
    }
    for entry in root.named("secrets")? {
        steps::secret(ruleset, rule, &entry)?;
    }
    wording::words(ruleset, rule, &root)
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

/// The default of a parameter, which may stand alone or in a table with its description.
fn default_of(param: &Entry) -> Result<Json> {
    let described = param.get("default");
    let entry = described.as_ref().unwrap_or(param);
    match &entry.value {
        Value::Boolean(flag) => Ok(Json::from(*flag)),
        Value::Integer(number) => Ok(Json::from(*number)),
        Value::Number(number) if number.is_finite() => Ok(Json::from(*number)),
        Value::String(text) => Ok(Json::from(text.to_string_lossy())),
        Value::Table(_) if described.is_none() => Err(entry.must_be(
            "a number, a boolean or a string, alone or as the `default` beside an `about`",
        )),
        _ => Err(entry.must_be("a number, a boolean or a string")),
    }
}

fn params(ruleset: &mut Ruleset, rule: RuleId, root: &Entry) -> Result<Map<String, Json>> {
    let mut defaults = Map::new();
    for param in root.named("params")? {
        defaults.insert(param.key().into(), default_of(&param)?);
        if param.value.is_table() {
            param.check_table(&PARAMETER_KEYS)?;
            let about = param.need("about")?.text()?;
            ruleset
                .wording
                .descriptions
                .insert((rule, param.key().into()), about);
        }
    }
    Ok(defaults)
}
