//! A setup as an edition's file: what it changes in the edition that it began with.

use std::fs;
use std::path::{Path, absolute};

use serde_json::{Map, Value as Json, json};

use crate::edition::Edition;
use crate::game::Setup;
use crate::text::{is_word, printable};
use crate::{Error, Result};

fn changes(old: &Json, new: &Json) -> Option<Json> {
    let Json::Object(table) = new else {
        return (old != new).then(|| new.clone());
    };
    let changed = Map::from_iter(
        table
            .iter()
            .filter_map(|(key, new)| Some((key.clone(), changes(&old[key], new)?))),
    );
    (!changed.is_empty() || old.is_null()).then(|| changed.into())
}

/// A shipped name as it is, and a file as it is found from beside `edition`.
fn seen_from(edition: &Path, name: &str) -> String {
    let folder = absolute(edition)
        .ok()
        .and_then(|edition| fs::canonicalize(edition.parent()?).ok());
    match fs::canonicalize(name)
        .ok()
        .filter(|_| !is_word(name))
        .zip(folder)
    {
        Some((file, folder)) => file
            .strip_prefix(folder)
            .unwrap_or(&file)
            .display()
            .to_string(),
        None => name.into(),
    }
}

pub(super) fn edition_text(setup: &Setup, base: &str, wishes: &str, path: &Path) -> Result<String> {
    let rulebook = &setup.rulebook;
    let ruleset = &setup.rulebook.ruleset;
    let mut file = json!({ "format": 1, "extends": seen_from(path, base) });
    if !rulebook.scripts.is_empty() {
        file["rules"] = rulebook
            .scripts
            .iter()
            .map(|script| seen_from(path, script.origin()))
            .collect();
    }
    ruleset
        .rounds
        .inspect(|&rounds| file["rounds"] = rounds.into());
    for setting in &rulebook.settings {
        if let Some((rule, param)) = setting.for_rule().and_then(|path| path.rsplit_once('.')) {
            file["params"][rule][param] = setting.value.clone();
        }
    }
    if let Some(Json::Object(changed)) =
        changes(&Edition::load(base, &[])?.source, &ruleset.edition.source)
    {
        changed
            .into_iter()
            .for_each(|(key, value)| file[key] = value);
    }
    let wishes = printable(wishes);
    let body = toml::to_string(&file).map_err(Error::usage)?;
    Ok(format!(
        "# Tuned for {} players, towards {wishes}.\n{body}",
        ruleset.players
    ))
}
