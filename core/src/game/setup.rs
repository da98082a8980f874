//! A validated setup: the rules and the players.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Options;
use super::options::command_line;
use crate::internal::agent::{Agent, AgentKind, Bot, Lookup, StoredAgent, find_expert};
use crate::internal::edition::{Edition, PlayerNames, Presets, Setting};
use crate::internal::expert::{Expert, is_first_use_postponed};
use crate::internal::lua::{LuaRules, Script, ScriptKind, ScriptText};
use crate::internal::rulebook::Rulebook;
use crate::{Error, Fault, Result, phrase};

/// The format of a pickled setup, and of the lanes that are pickled with it.
const PICKLE_FORMAT: u64 = 1;

/// All that a game needs but its seed. It is loaded once, and never reads a file again.
#[derive(Clone)]
pub struct Setup {
    pub rulebook: Arc<Rulebook>,
    players: Vec<Agent>,
    /// The command line's flags and their values, by turns, for all but the players.
    flags: Vec<String>,
    /// The edition's warnings, and then those about the experts.
    warnings: Vec<Error>,
}

/// A setup with the contents of all its files, for saved games and pickles.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSetup {
    players: Vec<StoredAgent>,
    rounds: Option<u32>,
    edition: Json,
    rules: Vec<ScriptText>,
    settings: Vec<Setting>,
    flags: Vec<String>,
    #[serde(default, skip_serializing_if = "PlayerNames::is_empty")]
    names: PlayerNames,
}

impl Setup {
    pub fn new(options: &Options) -> Result<Self> {
        let edition = Edition::load(&options.edition, &options.canonical_settings())?;
        Self::with_edition(edition, options)
    }

    /// As [`Setup::new`], with `edition` in place of the one that the options name and adjust.
    pub fn with_edition(mut edition: Edition, options: &Options) -> Result<Self> {
        edition.warnings.extend_from_slice(&options.warnings);
        edition.warnings.extend(options.rounds_conflict());
        edition.name_players(&options.names, options.players.len())?;
        let presets = edition.presets.clone();
        let scripts = find_rules(&presets, &options.rules)?;
        let mut settings = Vec::new();
        for (key, value, _) in &presets.params {
            settings.push(Setting {
                key: format!("rules.{key}"),
                value: value.clone(),
            });
        }
        let given = options.canonical_settings();
        settings.extend_from_slice(&given);
        let rounds = options.rounds.or(presets.rounds);
        let rules = LuaRules::new(edition, options.players.len(), rounds, scripts, &settings)
            .map_err(|error| blame_preset(error, &presets, &given))?;
        Self::checked(
            Rulebook::new(rules),
            options.players.clone(),
            options.flags(),
        )
    }

    /// The numbers of players that suit the edition, its own rules and `rules` alike. If no number
    /// does, it returns those that suit the edition.
    pub fn player_counts(edition: &Edition, rules: &[String]) -> Vec<usize> {
        let all: Vec<usize> = (2..=edition.colours.len()).collect();
        let mut counts = all.clone();
        for rule in edition
            .presets
            .rules
            .iter()
            .map(|(rule, _)| rule)
            .chain(rules)
        {
            // A rule that does not load reports that when it is set up.
            if let Ok(outline) =
                Script::find(ScriptKind::Rule, rule).and_then(|script| script.outline())
            {
                counts.retain(|count| outline.tables.contains(count));
            }
        }
        if counts.is_empty() { all } else { counts }
    }

    /// Makes each bot once, so that a faulty one is found before any game is played. `expert` comes
    /// last, so that no training is wasted.
    fn checked(rulebook: Arc<Rulebook>, players: Vec<Agent>, flags: Vec<String>) -> Result<Self> {
        let mut warnings = rulebook.ruleset.edition.warnings.clone();
        let mut bots: Vec<&Agent> = players
            .iter()
            .filter(|agent| agent.plays_itself())
            .collect();
        let may_train = |agent: &&Agent| matches!(agent.kind, AgentKind::RulesExpert);
        bots.sort_by_key(may_train);
        if is_first_use_postponed() {
            bots.retain(|agent| !may_train(agent));
        }
        for agent in bots {
            Bot::new(agent, &rulebook)?;
            if let Some(warning) = agent.check_fit(&rulebook)?
                && warnings.iter().all(|earlier| earlier.at() != warning.at())
            {
                warnings.push(warning);
            }
        }
        Ok(Self {
            rulebook,
            players,
            flags,
            warnings,
        })
    }

    pub fn players(&self) -> &[Agent] {
        &self.players
    }

    /// The expert of the first player who is one, or else the rules' own, which may first be trained.
    pub fn expert(&self) -> Result<Arc<Expert>> {
        find_expert(&self.players, &self.rulebook, Lookup::Trained)
    }

    /// The editions and the scripts that it was read from, as far as it knows.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let editions = self
            .rulebook
            .ruleset
            .edition
            .files
            .iter()
            .map(|file| &**file);
        let rules = self.rulebook.scripts.iter().map(|script| script.origin());
        let bots = self.players.iter().filter_map(Agent::source_file);
        editions.chain(rules.chain(bots).map(Path::new))
    }

    /// What is allowed in it, but is probably a slip.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// The warnings that are about its experts.
    pub fn expert_warnings(&self) -> &[Error] {
        &self.warnings[self.rulebook.ruleset.edition.warnings.len()..]
    }

    /// The same rules with other players, as many as before.
    pub fn with_players(&self, players: Vec<Agent>) -> Result<Self> {
        if players.len() != self.players.len() {
            let why = phrase!(
                "this game has {} players, not {}",
                self.players.len(),
                players.len()
            );
            return Err(Error::of(Fault::Usage, why));
        }
        Self::checked(self.rulebook.clone(), players, self.flags.clone())
    }

    /// The same table without some of its rules, which are given by name or by file. It has
    /// `players` in place of its own.
    pub fn without_rules(&self, rules: &[String], players: Vec<Agent>) -> Result<Self> {
        let names: Vec<String> = rules.iter().map(|rule| Script::name_of(rule)).collect();
        let mut scripts = self.rulebook.scripts.clone();
        scripts.retain(|script| names.iter().all(|name| name != script.name()));
        let with_fewer_rules = Self {
            rulebook: Rulebook::new(self.rulebook.with_scripts(scripts)?),
            ..self.clone()
        };
        with_fewer_rules.with_players(players)
    }

    /// [`Setup::with_players`] for players who are known to fit the rules.
    pub(crate) fn with_players_unchecked(&self, players: Vec<Agent>) -> Self {
        Self {
            players,
            ..self.clone()
        }
    }

    /// A copy in which each absent policy is replaced. `replacement` is given its index among the
    /// players.
    pub fn with_policies(&self, mut replacement: impl FnMut(usize) -> Agent) -> Self {
        let mut setup = self.clone();
        for (index, agent) in setup.players.iter_mut().enumerate() {
            if agent.is_absent_policy() {
                *agent = replacement(index);
            }
        }
        setup
    }

    /// The setup as arguments of the command, with the players moved `shift` seats on.
    pub fn arguments(&self, shift: usize) -> String {
        let mut players = self.players.clone();
        players.rotate_right(shift % self.players.len());
        command_line(&players, &self.flags)
    }

    /// The command that plays game `number` of `seed` at the prompt.
    pub fn command(&self, seed: u64, number: u64, shift: usize) -> String {
        let game = if number > 0 {
            format!(" --game {number}")
        } else {
            String::new()
        };
        format!(
            "europoly play {} --seed {seed}{game}",
            self.arguments(shift)
        )
    }

    /// JSON from which [`Setup::from_json`] makes the same setup on any machine.
    pub fn to_json(&self) -> Json {
        json!({"format": PICKLE_FORMAT, "setup": self.store()})
    }

    pub fn from_json(json: &Json) -> Result<Self> {
        if json["format"] != PICKLE_FORMAT {
            return Err(Error::usage(format!(
                "not a setup of format {PICKLE_FORMAT}; is it from a newer Europoly?"
            )));
        }
        let stored = StoredSetup::deserialize(&json["setup"])
            .map_err(|error| Error::usage(format!("not a setup: {error}")))?;
        Self::restore(stored, "setup")
    }

    pub(super) fn store(&self) -> StoredSetup {
        let rulebook = &self.rulebook;
        StoredSetup {
            players: self
                .players
                .iter()
                .map(|agent| StoredAgent::new(agent, rulebook))
                .collect(),
            rounds: rulebook.ruleset.rounds,
            edition: rulebook.ruleset.edition.source.clone(),
            rules: rulebook
                .scripts
                .iter()
                .map(|script| script.text.clone())
                .collect(),
            settings: rulebook.settings.clone(),
            flags: self.flags.clone(),
            names: rulebook.ruleset.edition.player_names.clone(),
        }
    }

    /// `file` names what it was stored in, for errors.
    pub(super) fn restore(stored: StoredSetup, file: &str) -> Result<Self> {
        let mut edition = Edition::from_source(&stored.edition, file)?;
        edition.name_players(stored.names.as_slice(), stored.players.len())?;
        let scripts = stored
            .rules
            .into_iter()
            .map(Script::compile)
            .collect::<Result<_>>()?;
        let rules = LuaRules::new(
            edition,
            stored.players.len(),
            stored.rounds,
            scripts,
            &stored.settings,
        )?;
        let rulebook = Rulebook::new(rules);
        let players = stored
            .players
            .into_iter()
            .map(|agent| agent.restore(&rulebook, file))
            .collect::<Result<_>>()?;
        Self::checked(rulebook, players, stored.flags)
    }
}

/// The edition's own rules, and then the `given` ones. A given rule takes the place of the
/// edition's rule of the same name.
fn find_rules(presets: &Presets, given: &[String]) -> Result<Vec<Arc<Script>>> {
    let mut given = given.to_vec();
    let mut scripts = Vec::new();
    for (preset, place) in &presets.rules {
        let namesake = given
            .iter()
            .position(|rule| Script::name_of(rule) == Script::name_of(preset));
        scripts.push(match namesake {
            Some(index) => Script::find(ScriptKind::Rule, &given.remove(index))?,
            None => Script::find(ScriptKind::Rule, preset).map_err(|error| error.or_at(place))?,
        });
    }
    for rule in &given {
        scripts.push(Script::find(ScriptKind::Rule, rule)?);
    }
    Ok(scripts)
}

/// If `error` is about a rule's parameter that the edition set, and the user did not, points it at
/// the edition's line.
fn blame_preset(error: Error, presets: &Presets, user_settings: &[Setting]) -> Error {
    let Some(at) = error.at() else {
        return error;
    };
    if !at.is_setting || user_settings.iter().any(|setting| setting.key == at.source) {
        return error;
    }
    match presets
        .params
        .iter()
        .find(|(key, ..)| at.source == format!("rules.{key}"))
    {
        Some((.., place)) => place.clone().error(Fault::File, error.kind().clone()),
        None => error,
    }
}
