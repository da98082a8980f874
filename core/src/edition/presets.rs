//! Reading the rules, the duration and the parameters that an edition may bring with it.

use std::path::Path;

use super::tree::{Node, Value};
use super::{MAX_ROUNDS, Presets};
use crate::internal::document::Document;
use crate::internal::nouns::{Id, RuleId};
use crate::internal::text::is_word;
use crate::{Result, phrase};

pub(super) const KEYS: [&str; 3] = ["rules", "rounds", "params"];

/// Takes them out of the tree. A saved game holds them apart from its edition, as they were in the
/// end.
pub(super) fn take(tree: &mut Node) -> Result<Presets> {
    let whole = &*tree;
    let mut presets = Presets::default();
    for rule in whole
        .optional("rules", |list| {
            list.list(0..=RuleId::LIMIT, phrase!("rules"))
        })?
        .unwrap_or_default()
    {
        let name = rule.string()?;
        let folder = Path::new(&rule.at.source)
            .parent()
            .filter(|_| !rule.at.is_setting);
        let file = folder
            .filter(|_| !is_word(name))
            .map(|folder| folder.join(name).display().to_string());
        presets
            .rules
            .push((file.unwrap_or_else(|| name.into()), rule.at.clone()));
    }
    presets.rounds = whole
        .optional("rounds", |rounds| rounds.integer(1..=MAX_ROUNDS.into()))?
        .map(|it| it as u32);
    for rule in whole
        .optional("params", |table| table.entries())?
        .unwrap_or_default()
    {
        // Inherited parameters go with their rule, if a later list has dropped it.
        let is_listed = presets
            .rules
            .iter()
            .any(|(it, _)| Path::new(it).file_stem() == Some(rule.key.as_ref()));
        let is_stale = |param: &Node| {
            !is_listed
                && whole
                    .get("rules")
                    .is_some_and(|it| it.at.source != param.at.source)
        };
        let params = rule
            .entries()?
            .into_iter()
            .filter(|param| param.at.is_setting || !is_stale(param));
        presets.params.extend(params.map(|it| {
            (
                format!("{}.{}", rule.key, it.key),
                it.to_json(),
                it.at.clone(),
            )
        }));
    }
    if let Value::Table(table) = &mut tree.value {
        table.retain(|key, _| !KEYS.contains(&key.as_str()));
    }
    Ok(presets)
}
