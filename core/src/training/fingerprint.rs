//! Taking a rule set's fingerprint.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::bots::{Expert, Fingerprint, RulePrint};
use crate::engine::Ruleset;
use crate::lua::{Rulebook, SHIPPED_RULES, Script};
use crate::phrase::Phrase;
use crate::{Fault, Place, Result, phrase};

/// An edition's keys that change no game, or that are here in another form.
const LEFT_OUT: [&str; 7] = [
    "format", "extends", "rules", "params", "rounds", "board", "colours",
];

fn flatten(key: &str, value: &Json, into: &mut BTreeMap<String, String>) {
    match value {
        Json::Object(table) => {
            let is_a_name =
                |name: &str, value: &Json| ["en", "bg"].contains(&name) && value.is_string();
            for (name, value) in table.iter().filter(|(name, value)| !is_a_name(name, value)) {
                flatten(format!("{key}.{name}").trim_start_matches('.'), value, into);
            }
        }
        _ if LEFT_OUT.contains(&key) || key.starts_with("params.") => {}
        _ => drop(into.insert(key.into(), value.to_string())),
    }
}

impl Rulebook {
    pub(crate) fn fingerprint(&self) -> &Fingerprint {
        self.fingerprint.get_or_init(|| self.take_fingerprint())
    }

    fn take_fingerprint(&self) -> Fingerprint {
        let Ruleset {
            edition,
            players,
            rounds,
            rules,
            variables,
            choices,
            dice,
            ..
        } = &*self.ruleset;
        let mut settings =
            BTreeMap::from_iter(rounds.map(|rounds| ("rounds".into(), rounds.to_string())));
        flatten("", &edition.source, &mut settings);
        for rule in rules {
            settings.extend(
                rule.params
                    .iter()
                    .map(|(key, it)| (format!("rules.{}.{key}", rule.name), it.to_string())),
            );
        }
        let shape = [
            (
                "board",
                edition
                    .board
                    .iter()
                    .map(|tile| tile.name.id.clone())
                    .collect(),
            ),
            (
                "colours",
                edition
                    .colours
                    .iter()
                    .map(|colour| colour.id.clone())
                    .collect(),
            ),
            (
                "objects",
                edition
                    .objects
                    .iter()
                    .map(|object| object.name.id.clone())
                    .collect(),
            ),
            (
                "eurobank",
                vec![format!("{} squares", edition.eurobank.len())],
            ),
            (
                "vars",
                variables
                    .iter()
                    .map(|variable| variable.name.clone())
                    .collect(),
            ),
            (
                "choices",
                choices.iter().map(|choice| choice.name.clone()).collect(),
            ),
            (
                "dice",
                dice.iter()
                    .map(|die| format!("{} of {}", die.name, die.sides))
                    .collect(),
            ),
        ];
        let print = |script: &Script| RulePrint {
            name: script.name().into(),
            checksum: format!("{:08x}", script.checksum()),
            is_shipped: SHIPPED_RULES
                .iter()
                .any(|&(name, _)| name == script.origin()),
        };
        let rules = self.scripts.iter().map(|it| print(it)).collect();
        let shape = shape.map(|(key, it)| (key.into(), it));
        Fingerprint {
            players: *players,
            rules,
            shape: shape.into(),
            settings,
        }
    }

    /// Refuses an expert of other rules, and returns what differs for one of other settings. `file`
    /// names it.
    pub(crate) fn admit(&self, expert: &Expert, file: &str) -> Result<Option<crate::Error>> {
        let now = self.fingerprint();
        let error = |why: Phrase| Place::new(file, None).error(Fault::File, why);
        if let Some(misfit) = expert.fingerprint.misfit(now) {
            return Err(error(phrase!(
                "the expert was trained for other rules: {}",
                misfit
            )));
        } else if !expert.mind.fits(&self.ruleset) {
            return Err(error(phrase!("the expert is damaged")));
        }
        let drift = expert.fingerprint.drift(now);
        Ok(drift.map(|drift| {
            error(phrase!(
                "the expert was trained with other settings: {}",
                drift
            ))
        }))
    }

    /// Makes the expert that a saved game carries the one that `expert` stands for.
    pub(crate) fn adopt(&self, text: &str, file: &str) -> Result<()> {
        let expert = Expert::from_text(text, file)?;
        self.admit(&expert, file)
            .map(|_| _ = self.expert.set(expert.into()))
    }

    /// Whether it was trained for just this.
    pub(crate) fn suits(&self, expert: &Expert) -> bool {
        matches!(self.admit(expert, ""), Ok(None))
    }
}
