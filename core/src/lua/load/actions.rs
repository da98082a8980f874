//! Reading a rule's actions, with their options or their arguments.

use super::entry::Entry;
use super::steps::{note_cards, options, rungs, step_name};
use super::wording::{self, ANSWER, PLAYER};
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{
    ArgumentKind, ArgumentSpec, Choice, Form, MAX_ACTIONS, MAX_ARGUMENTS, MAX_USES, ObjectOwner,
    Ruleset,
};
use crate::internal::lua::api::texts::LANGUAGE_KEYS;
use crate::internal::lua::values;
use crate::internal::nouns::{ChoiceId, Id, ObjectId, RuleId};
use crate::internal::words::{ACT, CANCEL};

pub const ACTION_KEYS: [&str; 8] = [
    "options", "args", "limit", "when", "on_use", "advice", "labels", "log",
];
pub const ARGUMENT_KEYS: [&str; 9] = [
    "owner", "name", "options", "range", "set", "min", "max", "prompt", "labels",
];
/// The most numbers in an argument's range. `when` may have to be asked about each.
const MAX_ARGUMENT_NUMBERS: usize = 10_000;

pub fn action(ruleset: &mut Ruleset, rule: RuleId, entry: &Entry) -> Result<()> {
    step_name(ruleset, entry, ruleset.actions().count(), MAX_ACTIONS)?;
    let name = step_name(ruleset, entry, ruleset.choices.len(), ChoiceId::LIMIT)?;
    entry.check_table(&ACTION_KEYS)?;
    let options = match (entry.get("args"), entry.get("options")) {
        (Some(args), Some(_)) => {
            return Err(args.error("an action has `options` or `args`, not both"));
        }
        // Its one move is its name alone.
        (Some(_), None) => vec![String::new()],
        (None, _) => options_without_pass(ruleset, rule, &entry.need("options")?)?,
    };
    entry.need("on_use")?.function()?;
    entry.optional("when", |when| when.function())?;
    entry.optional("advice", |advice| advice.function())?;
    let limit = entry
        .optional("limit", |limit| limit.whole(1..=MAX_USES.into()))?
        .map_or(MAX_USES, |limit| limit as u8);
    let action = ruleset.add_choice(
        Choice {
            rule,
            name,
            options,
        },
        Form::Action(limit),
    );
    note_cards(ruleset, action, entry);
    wording::labels(ruleset, action, entry)?;
    let Some(args) = entry.get("args") else {
        return wording::check_log(ruleset, action, entry, &[PLAYER, ANSWER]);
    };
    let arguments = args.items()?;
    if !(1..=MAX_ARGUMENTS).contains(&arguments.len()) {
        return Err(args.error(format!(
            "an action has 1 to {MAX_ARGUMENTS} arguments, not {}",
            arguments.len()
        )));
    }
    for declared in &arguments {
        argument(ruleset, action, declared)?;
    }
    wording::check_log(ruleset, action, entry, &blanks_of(ruleset, action))
}

/// The player, and each argument that `action` has so far.
fn blanks_of(ruleset: &Ruleset, action: ChoiceId) -> Vec<&str> {
    let keys = ruleset
        .arguments(action)
        .iter()
        .map(|spec| spec.key.as_str());
    keys.chain([PLAYER]).collect()
}

/// A set of options begins with `pass`, but the step `act` has its own, and an argument has none.
fn options_without_pass(ruleset: &Ruleset, rule: RuleId, given: &Entry) -> Result<Vec<String>> {
    let mut options = options(ruleset, rule, given)?;
    if given.value.is_string() {
        options.remove(0);
    }
    Ok(options)
}

fn argument(ruleset: &mut Ruleset, action: ChoiceId, entry: &Entry) -> Result<()> {
    if !entry.value.is_table() {
        return Err(
            entry.error("an argument is a table, such as { name = \"to\", options = \"players\" }")
        );
    }
    entry.check_table(&ARGUMENT_KEYS)?;
    let key = argument_key(ruleset, action, entry)?;
    if ruleset.choices.len() == ChoiceId::LIMIT {
        return Err(entry.error(format!(
            "the rules may have {} choices, actions and arguments in all",
            ChoiceId::LIMIT
        )));
    }
    let rule = ruleset[action].rule;
    let (options, form, kind) = argument_values(ruleset, rule, &key, entry)?;
    let owner = entry.optional("owner", |owner| object_owner(ruleset, action, kind, &owner))?;
    wording::check_prompt(entry, &blanks_of(ruleset, action))?;
    let name = format!("{}.{key}", ruleset[action].name);
    let choice = ruleset.add_choice(
        Choice {
            rule,
            name,
            options,
        },
        form,
    );
    ruleset.add_argument(ArgumentSpec {
        action,
        choice,
        key,
        kind,
        owner,
    });
    note_cards(ruleset, choice, entry);
    wording::labels(ruleset, choice, entry)
}

fn argument_key(ruleset: &Ruleset, action: ChoiceId, entry: &Entry) -> Result<String> {
    let Some(name) = entry.get("name") else {
        return Err(entry.error(format!("argument {} needs a `name`", entry.key())));
    };
    let key = name.read(values::string)?;
    name.check_word("a name", &key)?;
    let is_twin = |spec: &ArgumentSpec| spec.key.to_lowercase() == key.to_lowercase();
    if ruleset.arguments(action).iter().any(is_twin) {
        return Err(name.error(format!("the argument `{key}` is there twice")));
    }
    if LANGUAGE_KEYS.contains(&key.as_str()) {
        return Err(name.error(format!(
            "`{key}` names a language in a text; choose another name"
        )));
    }
    Ok(key)
}

fn object_owner(
    ruleset: &Ruleset,
    action: ChoiceId,
    kind: ArgumentKind,
    entry: &Entry,
) -> Result<ObjectOwner> {
    if !matches!(kind, ArgumentKind::Object | ArgumentKind::Objects { .. }) {
        return Err(entry.error("`owner` is for an argument that is an object, or a set of them"));
    }
    let name = entry.read(values::string)?;
    let is_named = |spec: &ArgumentSpec| spec.kind == ArgumentKind::Player && spec.key == name;
    match ruleset.arguments(action).iter().position(is_named) {
        Some(index) => Ok(ObjectOwner::Argument(index)),
        None if name == PLAYER => Ok(ObjectOwner::User),
        None => Err(entry.must_be(
            "\"player\", or the name of an earlier argument whose options are \"players\"",
        )),
    }
}

/// What an argument can be: its options, their form, and its kind.
fn argument_values(
    ruleset: &Ruleset,
    rule: RuleId,
    key: &str,
    entry: &Entry,
) -> Result<(Vec<String>, Form, ArgumentKind)> {
    if let (Some(size), None) = (entry.get("min").or(entry.get("max")), entry.get("set")) {
        return Err(size.error(format!(
            "`{}` is for a `set`; a number's belongs in its `range`",
            size.key()
        )));
    }
    match ["options", "range", "set"].map(|key| entry.get(key)) {
        [Some(given), None, None] => {
            let kind = match given.value.as_string() {
                Some(set) if set == "players" => ArgumentKind::Player,
                Some(set) if set == "objects" => ArgumentKind::Object,
                _ => ArgumentKind::Listed,
            };
            let options = options_without_pass(ruleset, rule, &given)?;
            if options.iter().any(|option| option.eq_ignore_ascii_case(CANCEL)) {
                return Err(given.error(format!("`{CANCEL}` gives an action up, so it cannot be an argument's option")));
            }
            Ok((options, Form::Listed, kind))
        }
        [None, Some(given), None] => match rungs(&given)? {
            (_, Form::Range(range)) if range.count() > MAX_ARGUMENT_NUMBERS => Err(given.error(format!(
                "an argument's range has at most {MAX_ARGUMENT_NUMBERS} numbers; give it a greater `step`"
            ))),
            (options, form) => Ok((options, form, ArgumentKind::Number)),
        },
        [None, None, Some(given)] => {
            if given.value.as_string().is_none_or(|set| set != "objects") {
                return Err(given.must_be("\"objects\""));
            }
            let all = ObjectId::LIMIT as i64;
            let least = entry.optional("min", |min| min.whole(0..=all))?.unwrap_or(0);
            let most = entry.optional("max", |max| max.whole(least.max(1)..=all))?.unwrap_or(all);
            let kind = ArgumentKind::Objects { least: least as usize, most: most as usize };
            Ok((options(ruleset, rule, &given)?, Form::Listed, kind))
        }
        _ => Err(entry.error(format!("the argument `{key}` needs exactly one of `options`, `range` and `set`"))),
    }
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
