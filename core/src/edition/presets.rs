//! Reading the rules, the duration and the parameters that an edition may bring with it.

use std::path::Path;

use super::setting::WILDCARD;
use super::tree::{Node, Value};
use super::{MAX_ROUNDS, Presets};
use crate::internal::document::Document;
use crate::internal::nouns::{Id, RuleId};
use crate::internal::text::is_word;
use crate::{Result, phrase};

pub(super) const KEYS: [&str; 3] = ["rules", "rounds", "params"];

/// Takes the presets out of the tree. A saved game stores its rules and their settings apart from
/// its edition.
pub(super) fn take(tree: &mut Node) -> Result<Presets> {
    let presets = read(tree)?;
    if let Value::Table(table) = &mut tree.value {
        table.retain(|key, _| !KEYS.contains(&key.as_str()));
    }
    Ok(presets)
}

fn read(tree: &Node) -> Result<Presets> {
    let mut presets = Presets::default();
    let rules = tree.optional("rules", |list| {
        list.list(0..=RuleId::LIMIT, phrase!("rules"))
    })?;
    for rule in rules.unwrap_or_default() {
        presets
            .rules
            .push((rule_name_or_file(rule)?, rule.at.clone()));
    }
    let rounds = tree.optional("rounds", |rounds| rounds.integer(1..=MAX_ROUNDS.into()))?;
    presets.rounds = rounds.map(|rounds| rounds as u32);

    let params = tree.optional("params", |table| table.entries())?;
    let mut layered = Vec::new();
    for rule in params.unwrap_or_default() {
        let is_named = |(file, _): &(String, _)| {
            rule.key == WILDCARD || Path::new(file).file_stem() == Some(rule.key.as_ref())
        };
        let is_listed = presets.rules.iter().any(is_named);
        for param in rule.entries()? {
            // If a later list of rules has dropped a rule, its inherited parameters go with it.
            let is_inherited = tree
                .get("rules")
                .is_some_and(|list| list.at.source != param.at.source);
            if is_listed || param.at.is_setting || !is_inherited {
                layered.push((format!("{}.{}", rule.key, param.key), param));
            }
        }
    }
    // A later layer has the last word, and within a layer a name has it over `*`.
    layered.sort_by_key(|(key, param)| (param.layer, !key.contains(WILDCARD)));
    for (key, param) in layered {
        presets
            .params
            .push((key, param.to_json(), param.at.clone()));
    }
    Ok(presets)
}

/// A file that an edition names is found beside that edition.
fn rule_name_or_file(rule: &Node) -> Result<String> {
    let name = rule.string()?;
    if !is_word(name)
        && !rule.at.is_setting
        && let Some(folder) = Path::new(&rule.at.source).parent()
    {
        return Ok(folder.join(name).display().to_string());
    }
    Ok(name.into())
}
