//! The options that the command, Python and Rust all take.

use serde_json::Value as Json;

use crate::internal::agent::Agent;
use crate::internal::edition::{PlayerNames, Setting};
use crate::internal::lua::Script;
use crate::{Error, Fault, Result, phrase};

const STANDARD_EDITION: &str = "standard";

/// A setup as the user gives it, before any file is read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub players: Vec<Agent>,
    pub edition: String,
    pub rules: Vec<String>,
    pub settings: Vec<Setting>,
    pub rounds: Option<u32>,
    /// What the players are called, from the first seat. The others go by their colours.
    pub names: Vec<String>,
    /// What was allowed when these were merged, but is probably a slip.
    pub(crate) warnings: Vec<Error>,
}

/// Changes to some [`Options`]. Its rules and settings come after theirs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Variant {
    pub players: Option<Vec<Agent>>,
    pub edition: Option<String>,
    pub rules: Vec<String>,
    pub settings: Vec<Setting>,
    pub rounds: Option<u32>,
}

impl Options {
    /// The standard game.
    pub fn new(players: Vec<Agent>) -> Self {
        Self {
            players,
            edition: STANDARD_EDITION.into(),
            rules: Vec::new(),
            settings: Vec::new(),
            rounds: None,
            names: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Reads a list such as `human,buyer`, or a number as [`Options::fill_seats`] takes it.
    pub fn parse_players(text: &str, first: Agent, rest: Agent) -> Result<Vec<Agent>> {
        match text.trim().parse() {
            Ok(count) => Self::fill_seats(count, first, rest),
            Err(_) => text.split(',').map(str::parse).collect(),
        }
    }

    /// `count` players: `first`, and then `rest` in every other seat.
    pub fn fill_seats<T: Clone>(count: i128, first: T, rest: T) -> Result<Vec<T>> {
        if !(2..=4).contains(&count) {
            return Err(Error::of(
                Fault::Usage,
                phrase!("a game takes 2 to 4 players, not {}", count),
            ));
        }
        let mut players = vec![rest; count as usize];
        players[0] = first;
        Ok(players)
    }

    pub fn with_players(&self, players: Vec<Agent>) -> Self {
        Self {
            players,
            ..self.clone()
        }
    }

    /// These options for a batch. Its players may change seats, so the names go with the players.
    pub fn for_batch(mut self) -> Result<Self> {
        let names = std::mem::take(&mut self.names);
        PlayerNames::check_count(&names, self.players.len())?;
        for (agent, name) in self.players.iter_mut().zip(&names) {
            *agent = agent.named(name.trim())?;
        }
        Ok(self)
    }

    /// These options, with `settings` after their own.
    pub(crate) fn with_settings(&self, settings: Vec<Setting>) -> Self {
        self.merged(Variant {
            settings,
            ..Variant::default()
        })
    }

    /// These options, changed by `variant`. What it gives wins over every spelling of its key.
    pub fn varied(&self, variant: Variant) -> Self {
        let warnings = self.rules_that_stay(&variant);
        let mut options = self.merged(variant);
        options.warnings.extend(warnings);
        options
    }

    /// A warning for each added rule that the variant's list of rules seems to take out. That list
    /// replaces only the edition's.
    fn rules_that_stay(&self, variant: &Variant) -> Vec<Error> {
        let Some(setting) = variant.settings.iter().rfind(|it| it.is_list_of_rules()) else {
            return Vec::new();
        };
        let listed = || setting.value.as_array().into_iter().flatten();
        let staying = self
            .rules
            .iter()
            .filter(|&rule| listed().all(|it| it != rule));
        let warning = |rule: &String| {
            let why = phrase!(
                "this replaces only the edition's rules, so `{}` stays in play",
                rule
            );
            setting.place().error(Fault::Usage, why)
        };
        staying.map(warning).collect()
    }

    /// The one way to merge options.
    fn merged(&self, variant: Variant) -> Self {
        let mut settings = self.settings.clone();
        let mut rounds = self.rounds;
        if variant.rounds.is_some() || variant.settings.iter().any(Setting::is_for_rounds) {
            settings.retain(|setting| !setting.is_for_rounds());
            rounds = variant.rounds;
        }
        let rules = [&self.rules[..], &variant.rules].concat();
        if let Some(new_list) = listed_rules(&variant.settings) {
            drop_list_of_rules(&mut settings, &new_list, &rules);
        }
        settings.extend(variant.settings);
        Self {
            players: variant.players.unwrap_or_else(|| self.players.clone()),
            edition: variant.edition.unwrap_or_else(|| self.edition.clone()),
            rules,
            settings,
            rounds,
            names: self.names.clone(),
            warnings: self.warnings.clone(),
        }
    }

    /// These options without what `settings` would replace.
    pub(crate) fn without_keys_of(&self, settings: &[Setting]) -> Self {
        let replaced: Vec<String> = settings.iter().flat_map(Setting::leaf_keys).collect();
        let mut options = self.clone();
        options
            .settings
            .retain(|own| !own.leaf_keys().iter().all(|key| replaced.contains(key)));
        if settings.iter().any(Setting::is_for_rounds) {
            options.rounds = None;
        }
        options
    }

    /// The settings under their canonical keys, in order.
    pub(super) fn canonical_settings(&self) -> Vec<Setting> {
        self.settings.iter().flat_map(Setting::canonical).collect()
    }

    /// A warning, if the duration is given both as an option and as a setting.
    pub(super) fn rounds_conflict(&self) -> Option<Error> {
        let rounds = self.rounds?;
        let setting = self
            .settings
            .iter()
            .rfind(|setting| setting.is_for_rounds())?;
        let why = phrase!(
            "the rounds are also given by their own option, so they are {}",
            rounds
        );
        (setting.value != rounds).then(|| setting.place().error(Fault::Usage, why))
    }

    /// These options as arguments of the command.
    pub(crate) fn arguments(&self) -> String {
        command_line(&self.players, &self.flags())
    }

    /// The command line's flags and their values, by turns, for all but the players.
    pub(super) fn flags(&self) -> Vec<String> {
        let mut words = Vec::new();
        let mut add = |flag: &str, value: String| words.extend([flag.into(), value]);
        if self.edition != STANDARD_EDITION {
            add("--edition", self.edition.clone());
        }
        for rule in &self.rules {
            add("--rule", rule.clone());
        }
        for setting in &self.settings {
            add("--set", setting.to_string());
        }
        if let Some(rounds) = self.rounds {
            add("--rounds", rounds.to_string());
        }
        if !self.names.is_empty() {
            add("--names", self.names.join(","));
        }
        words
    }
}

/// The names of the rules in the last list of them that `settings` give.
fn listed_rules(settings: &[Setting]) -> Option<Vec<String>> {
    let setting = settings.iter().rfind(|it| it.is_list_of_rules())?;
    let rules = setting.value.as_array()?.iter().filter_map(Json::as_str);
    Some(rules.map(Script::name_of).collect())
}

/// Takes the list of rules out of `settings`. The parameters of its rules go too, unless the rule is
/// in `new_list` or is `added`.
fn drop_list_of_rules(settings: &mut Vec<Setting>, new_list: &[String], added: &[String]) {
    let is_added = |name: &String| added.iter().any(|rule| Script::name_of(rule) == *name);
    let mut gone = listed_rules(settings).unwrap_or_default();
    gone.retain(|name| !new_list.contains(name) && !is_added(name));
    settings.retain(|setting| !setting.is_list_of_rules() && !setting.is_only_for(&gone));
}

/// `flags` is as [`Options::flags`] gives it.
pub(super) fn command_line(players: &[Agent], flags: &[String]) -> String {
    let players: Vec<String> = players.iter().map(Agent::spelling).collect();
    let mut arguments = vec![flag_with_value("--players", &players.join(","))];
    for [flag, value] in flags.as_chunks().0 {
        arguments.push(flag_with_value(flag, value));
    }
    arguments.join(" ")
}

fn flag_with_value(flag: &str, value: &str) -> String {
    // After a space, a value that begins with a dash would be read as another flag.
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    format!("{}{separator}{}", shell_quoted(flag), shell_quoted(value))
}

fn shell_quoted(word: &str) -> String {
    let is_safe = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_=,.:/".contains(c));
    if is_safe {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
