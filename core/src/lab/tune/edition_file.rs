//! A tuned setup as an edition's file, which extends the edition that the tuning began with.

use std::fs;
use std::path::{Path, PathBuf, absolute};

use serde_json::{Map, Value as Json, json};

use crate::internal::edition::Edition;
use crate::internal::game::Setup;
use crate::internal::text::{is_word, printable};
use crate::{Error, Result};

/// The text of the file at `path`. `base` names the edition that it extends, and `objectives` goes
/// into its first comment.
pub(super) fn edition_text(
    setup: &Setup,
    base: &str,
    objectives: &str,
    path: &Path,
) -> Result<String> {
    let rulebook = &setup.rulebook;
    let ruleset = &rulebook.ruleset;
    let mut file = json!({ "format": 1, "extends": reference_from(path, base) });
    if rulebook.has_scripts() {
        file["rules"] = rulebook
            .scripts
            .iter()
            .map(|script| reference_from(path, script.origin()))
            .collect();
    }
    if let Some(rounds) = ruleset.rounds {
        file["rounds"] = rounds.into();
    }
    for setting in &rulebook.settings {
        if let Some((rule, param)) = setting.for_rule().and_then(|key| key.rsplit_once('.')) {
            file["params"][rule][param] = setting.value.clone();
        }
    }
    let base_edition = Edition::load(base, &[])?;
    if let Some(Json::Object(changed)) = difference(&base_edition.source, &ruleset.edition.source) {
        for (key, value) in changed {
            file[key] = value;
        }
    }
    let body = toml::to_string(&file).map_err(Error::usage)?;
    Ok(format!(
        "# Tuned for {} players, towards {}.\n{body}",
        ruleset.players,
        printable(objectives)
    ))
}

/// The parts of `new` that differ from `old`, or `None` if nothing does.
fn difference(old: &Json, new: &Json) -> Option<Json> {
    let Json::Object(table) = new else {
        return (old != new).then(|| new.clone());
    };
    let mut changed = Map::new();
    for (key, value) in table {
        if let Some(part) = difference(&old[key], value) {
            changed.insert(key.clone(), part);
        }
    }
    // A table that is new counts as a difference even if it is empty.
    (!changed.is_empty() || old.is_null()).then(|| changed.into())
}

/// How the edition at `edition_path` must refer to a rule or an edition. A shipped name stays as it
/// is. A file is given relative to the edition's folder if it lies there, and else by its full
/// path.
fn reference_from(edition_path: &Path, name_or_file: &str) -> String {
    if !is_word(name_or_file)
        && let Ok(file) = fs::canonicalize(name_or_file)
        && let Some(folder) = canonical_folder(edition_path)
    {
        return file
            .strip_prefix(folder)
            .unwrap_or(&file)
            .display()
            .to_string();
    }
    name_or_file.into()
}

fn canonical_folder(file: &Path) -> Option<PathBuf> {
    let file = absolute(file).ok()?;
    fs::canonicalize(file.parent()?).ok()
}
