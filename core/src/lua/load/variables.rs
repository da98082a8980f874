//! Reading a rule's variables: their first values, which also give their kinds and shapes.

use mlua::Value;

use super::entry::Entry;
use crate::Result;
use crate::internal::document::Document;
use crate::internal::engine::{
    MAX_NUMBER, MAX_SLOTS, Ruleset, Scope, ValueKind, Variable, VariableKey,
};
use crate::internal::nouns::RuleId;

/// `{ per_player = 0 }` is a table with an entry for each player.
const PER_PLAYER: &str = "per_player";
/// How many tables may lie within one another.
const MAX_DEPTH: usize = 4;

/// One value in a variable.
#[derive(Clone)]
struct DeclaredValue {
    /// The keys that lead to it from the entry that was read.
    keys: Vec<VariableKey>,
    kind: ValueKind,
    first: i64,
}

pub fn variable(ruleset: &mut Ruleset, rule: RuleId, scope: Scope, entry: &Entry) -> Result<()> {
    let root = VariableKey::Name(entry.key().into());
    if ruleset
        .variables
        .iter()
        .any(|other| other.rule == rule && other.path[0] == root)
    {
        return Err(entry.error(format!(
            "`{}` is already the name of one of the rule's variables",
            entry.key()
        )));
    }
    let values = values_in(ruleset, scope, entry, 0)?;
    for DeclaredValue {
        keys: path,
        kind,
        first,
    } in under(root, &values)
    {
        let mut names = vec![ruleset[rule].name.clone()];
        names.extend(path.iter().map(|key| key.word(ruleset)));
        let slot = ruleset.reserve(scope).map_err(|limit| entry.error(limit))?;
        ruleset.variables.push(Variable {
            rule,
            name: names.join("."),
            scope,
            boolean: kind == ValueKind::Flag,
            kind,
            path,
            first,
            slot,
        });
    }
    Ok(())
}

/// `values`, each with `key` before its own keys.
fn under(key: VariableKey, values: &[DeclaredValue]) -> Vec<DeclaredValue> {
    let mut values = values.to_vec();
    for value in &mut values {
        value.keys.insert(0, key.clone());
    }
    values
}

fn values_in(
    ruleset: &Ruleset,
    scope: Scope,
    entry: &Entry,
    depth: usize,
) -> Result<Vec<DeclaredValue>> {
    let (kind, first) = match &entry.value {
        Value::Boolean(flag) => (ValueKind::Flag, i64::from(*flag)),
        Value::Integer(number) if (-MAX_NUMBER..=MAX_NUMBER).contains(number) => {
            (ValueKind::Number, *number)
        }
        Value::String(word) if word == "player" => (ValueKind::Player, 0),
        Value::String(word) if word == "object" => (ValueKind::Object, 0),
        Value::Table(_) if depth == MAX_DEPTH => {
            return Err(entry.error(format!(
                "a variable may have {MAX_DEPTH} tables within one another"
            )));
        }
        Value::Table(_) if entry.get(PER_PLAYER).is_some() => {
            return values_per_player(ruleset, scope, entry, depth);
        }
        Value::Table(_) => return values_in_table(ruleset, scope, entry, depth),
        _ => {
            return Err(entry
                .must_be("a whole number, a boolean, \"player\", \"object\" or a table of those"));
        }
    };
    Ok(vec![DeclaredValue {
        keys: Vec::new(),
        kind,
        first,
    }])
}

fn values_in_table(
    ruleset: &Ruleset,
    scope: Scope,
    table: &Entry,
    depth: usize,
) -> Result<Vec<DeclaredValue>> {
    let is_list = table
        .value
        .as_table()
        .is_some_and(|list| list.raw_len() > 0);
    let entries = if is_list {
        table.items()?
    } else {
        table.entries()?
    };
    if entries.is_empty() {
        return Err(table.error(format!(
            "`{}` cannot grow, so give it all its first values: {{ 0, 0, 0 }}, {{ oil = 0 }} or {{ {PER_PLAYER} = 0 }}",
            table.key()
        )));
    }
    let mut values = Vec::new();
    for (place, entry) in (1..).zip(&entries) {
        entry.check_word("a key", entry.key())?;
        let key = if is_list {
            VariableKey::Place(place)
        } else {
            VariableKey::Name(entry.key().into())
        };
        values.extend(under(key, &values_in(ruleset, scope, entry, depth + 1)?));
        if values.len() > MAX_SLOTS {
            return Err(table.error(format!(
                "`{}` holds more than {MAX_SLOTS} values",
                table.key()
            )));
        }
    }
    Ok(values)
}

fn values_per_player(
    ruleset: &Ruleset,
    scope: Scope,
    table: &Entry,
    depth: usize,
) -> Result<Vec<DeclaredValue>> {
    table.check_keys(&[PER_PLAYER])?;
    let each = values_in(ruleset, scope, &table.need(PER_PLAYER)?, depth + 1)?;
    if each
        .iter()
        .flat_map(|value| &value.keys)
        .any(|key| matches!(key, VariableKey::Player { .. }))
    {
        return Err(table.error(format!("`{PER_PLAYER}` cannot lie within another; for pairs of players, use it in `player_vars`")));
    }
    let stride = each.len() * ruleset.holders(scope);
    Ok(ruleset
        .seats()
        .flat_map(|seat| under(VariableKey::Player { seat, stride }, &each))
        .collect())
}
