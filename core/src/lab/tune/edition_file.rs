//! A tuned setup as an edition's file, which extends the edition that the tuning began with.

use std::fs;
use std::path::{Path, PathBuf, absolute};

use serde_json::{Map, Value as Json, json};

use crate::internal::edition::{Edition, RULES, WILDCARD};
use crate::internal::game::{Options, Setup};
use crate::internal::text::is_word;
use crate::{Error, Result};

/// The text of the file at `path`. `base` names the edition that it extends.
pub(super) fn edition_text(setup: &Setup, base: &str, path: &Path) -> Result<String> {
    let base_edition = Edition::load(base, &[])?;
    let rulebook = &setup.rulebook;
    let ruleset = &rulebook.ruleset;
    let mut file = json!({ "format": 1, "extends": reference_from(path, base) });
    if rulebook.has_scripts() || !base_edition.presets.rules.is_empty() {
        file["rules"] = rulebook
            .scripts
            .iter()
            .map(|script| reference_from(path, script.origin()))
            .collect();
    }
    if let Some(rounds) = ruleset.rounds {
        file["rounds"] = rounds.into();
    }
    for rule in &ruleset.rules {
        for (param, value) in &rule.params {
            let key = format!("{RULES}.{}.{param}", rule.name);
            let is_set = rulebook.settings.iter().any(|setting| setting.key == key);
            // The file would inherit the base's value, which the setup may have dropped.
            if is_set || base_sets_parameter(&base_edition, &rule.name, param) {
                file["params"][&rule.name][param] = value.clone();
            }
        }
    }
    if let Some(Json::Object(changed)) = difference(&base_edition.source, &ruleset.edition.source) {
        for (key, value) in changed {
            file[key] = value;
        }
    }
    toml::to_string(&file).map_err(Error::usage)
}

/// The game that `--edition` would give with `text` at `path`, between the players of `options`.
pub(super) fn setup_of_text(text: &str, path: &Path, options: &Options) -> Result<Setup> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let edition = Edition::parse_in(text, &path.display().to_string(), folder)?;
    Setup::with_edition(edition, &Options::new(options.players.clone()))
}

fn base_sets_parameter(base: &Edition, rule: &str, param: &str) -> bool {
    let mut keys = base
        .presets
        .params
        .iter()
        .filter_map(|(key, ..)| key.rsplit_once('.'));
    keys.any(|(own_rule, own_param)| {
        [rule, WILDCARD].contains(&own_rule) && [param, WILDCARD].contains(&own_param)
    })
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
        let reference = file
            .strip_prefix(folder)
            .unwrap_or(&file)
            .display()
            .to_string();
        // A bare word would be taken for a shipped name.
        return if is_word(&reference) {
            format!("./{reference}")
        } else {
            reference
        };
    }
    name_or_file.into()
}

fn canonical_folder(file: &Path) -> Option<PathBuf> {
    let file = absolute(file).ok()?;
    fs::canonicalize(file.parent()?).ok()
}
