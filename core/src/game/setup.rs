//! A validated setup.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::player::{EXPERT, POLICY};
use super::{Options, Player};
use crate::bots::Expert;
use crate::edition::{Edition, Setting};
use crate::lua::{Kind, Rulebook, Script, ScriptText, Seated};
use crate::text::{is_word, printable};
use crate::training::expert_of;
use crate::{Error, Fault, Result, phrase};

/// Of a pickled setup, and of the lanes that are pickled with it.
const PICKLE_FORMAT: u64 = 1;

/// All that a game needs but its seed. It is loaded once, so it never reads a file again.
#[derive(Clone)]
pub struct Setup {
    pub rulebook: Arc<Rulebook>,
    pub(crate) players: Vec<Player>,
    /// The command line's words for all but the players.
    flags: Vec<String>,
    warnings: Vec<Error>,
}

/// A setup with every file's contents in it, for saved games and pickles.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedSetup {
    players: Vec<PackedPlayer>,
    rounds: Option<u32>,
    edition: serde_json::Value,
    rules: Vec<ScriptText>,
    settings: Vec<Setting>,
    flags: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum PackedPlayer {
    Named(String),
    Script(ScriptText),
    Expert {
        origin: String,
        name: String,
        expert: String,
    },
}

impl Setup {
    pub fn new(options: &Options) -> Result<Self> {
        let edition = Edition::load(&options.edition, &options.settings)?;
        Self::of_edition(edition, options)
    }

    /// The numbers of players that an edition, its own rules and these are all for. If there are
    /// none, the edition's.
    pub fn tables(edition: &Edition, rules: &[String]) -> Vec<usize> {
        let all = Vec::from_iter(2..=edition.colours.len());
        let mut tables = all.clone();
        for rule in edition
            .presets
            .rules
            .iter()
            .map(|(rule, _)| rule)
            .chain(rules)
        {
            // A rule that does not load says so when it is set up.
            if let Ok(outline) = Script::find(Kind::Rule, rule).and_then(|script| script.outline())
            {
                tables.retain(|count| outline.tables.contains(count));
            }
        }
        if tables.is_empty() { all } else { tables }
    }

    /// As [`Setup::new`], with `edition` in place of the one that the options name and adjust.
    pub fn of_edition(edition: Edition, options: &Options) -> Result<Self> {
        let presets = edition.presets.clone();
        // A given rule takes the place of the edition's own of that name.
        let mut given = options.rules.clone();
        let mut scripts = Vec::new();
        for (rule, at) in &presets.rules {
            scripts.push(
                match given
                    .iter()
                    .position(|it| Script::name_of(it) == Script::name_of(rule))
                {
                    Some(place) => Script::find(Kind::Rule, &given.remove(place))?,
                    None => Script::find(Kind::Rule, rule).map_err(|error| error.or_at(at))?,
                },
            );
        }
        scripts.extend(
            given
                .iter()
                .map(|rule| Script::find(Kind::Rule, rule))
                .collect::<Result<Vec<_>>>()?,
        );
        let params = presets.params.iter().map(|(key, value, _)| Setting {
            key: format!("rules.{key}"),
            value: value.clone(),
        });
        let settings = Vec::from_iter(params.chain(options.settings.clone()));
        let rounds = options.rounds.or(presets.rounds);
        let rulebook = Rulebook::new(edition, options.players.len(), rounds, scripts, &settings)
            .map_err(|error| {
                let key = error.at().filter(|at| {
                    at.is_setting && options.settings.iter().all(|it| it.key != at.source)
                });
                match presets
                    .params
                    .iter()
                    .find(|(own, ..)| key.is_some_and(|at| at.source == format!("rules.{own}")))
                {
                    Some((.., at)) => at.clone().error(Fault::File, error.kind().clone()),
                    None => error,
                }
            })?;
        Self::seated(rulebook, options.players.clone(), options.flags())
    }

    /// Loads each bot once, so that a faulty one is found before any game is played, or any expert
    /// trained.
    fn seated(rulebook: Arc<Rulebook>, players: Vec<Player>, flags: Vec<String>) -> Result<Self> {
        let mut warnings = rulebook.ruleset.edition.warnings.clone();
        let (last, first): (Vec<_>, Vec<_>) = players
            .iter()
            .partition(|it| matches!(it.seated(), Some(Seated::Cached)));
        for player in first.into_iter().chain(last) {
            player.bot(&rulebook)?;
            let warning = player
                .expert_for(&rulebook)?
                .and_then(|(_, warning)| warning);
            warnings.extend(warning.filter(|new| warnings.iter().all(|old| old.at() != new.at())));
        }
        Ok(Self {
            rulebook,
            players,
            flags,
            warnings,
        })
    }

    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// The scripts and editions that it was read from, as far as it knows.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let bots = self.players.iter().filter_map(|player| match player {
            Player::Script(script) if player.as_policy().is_some() => {
                Some(script.origin().rsplit_once(':')?.0)
            }
            Player::Script(script) if player.seated().is_none() => Some(script.origin()),
            _ => None,
        });
        let scripts = self
            .rulebook
            .scripts
            .iter()
            .map(|script| script.origin())
            .chain(bots)
            .map(Path::new);
        self.rulebook
            .ruleset
            .edition
            .files
            .iter()
            .map(|file| &**file)
            .chain(scripts)
    }

    /// What is probably a slip in it.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Those that are about its experts.
    pub fn expert_warnings(&self) -> &[Error] {
        &self.warnings[self.rulebook.ruleset.edition.warnings.len()..]
    }

    /// One that sits at the table, or else the rules' `expert`, which may take a training.
    pub(crate) fn expert(&self) -> Result<Arc<Expert>> {
        let seated = self
            .players
            .iter()
            .find_map(|player| player.known_expert(&self.rulebook));
        seated.map_or_else(|| expert_of(&self.rulebook), |expert| Ok(expert.clone()))
    }

    /// The same game with as many other players.
    pub(crate) fn with_players(&self, players: Vec<Player>) -> Result<Self> {
        if players.len() != self.players.len() {
            return Err(Error::of(
                Fault::Usage,
                phrase!(
                    "this game has {} players, not {}",
                    self.players.len(),
                    players.len()
                ),
            ));
        }
        Self::seated(self.rulebook.clone(), players, self.flags.clone())
    }

    /// The same players in other seats.
    pub(crate) fn shuffled(&self, players: Vec<Player>) -> Self {
        Self {
            players,
            ..self.clone()
        }
    }

    /// The setup in the command line's words, with the players moved `shift` seats on.
    pub fn arguments(&self, shift: usize) -> String {
        let mut players: Vec<String> = self.players.iter().map(Player::spelling).collect();
        players.rotate_right(shift % self.players.len());
        let words = [&["--players".into(), players.join(",")], &self.flags[..]].concat();
        // Apart from its flag, a value that begins with a dash would be read as another flag.
        let option = |pair: &[String]| {
            let between = if pair.last().is_some_and(|value| value.starts_with('-')) {
                "="
            } else {
                " "
            };
            Vec::from_iter(pair.iter().map(|word| shell_word(word))).join(between)
        };
        Vec::from_iter(words.chunks(2).map(option)).join(" ")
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
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"format": PICKLE_FORMAT, "setup": self.pack()})
    }

    pub fn from_json(json: &serde_json::Value) -> Result<Self> {
        if json["format"] != PICKLE_FORMAT {
            return Err(Error::usage(format!(
                "not a setup of format {PICKLE_FORMAT}; is it from a newer Europoly?"
            )));
        }
        let packed = PackedSetup::deserialize(&json["setup"]);
        Self::unpack(
            packed.map_err(|error| Error::usage(format!("not a setup: {error}")))?,
            "setup",
        )
    }

    pub(crate) fn pack(&self) -> PackedSetup {
        let pack = |player: &Player| match (player, player.known_expert(&self.rulebook)) {
            (_, Some(it)) => PackedPlayer::Expert {
                origin: player.spelling(),
                name: player.name(),
                expert: it.to_text(),
            },
            _ if player.as_policy().is_some() => PackedPlayer::Named(POLICY.into()),
            _ if player.seated().is_some() => PackedPlayer::Named(player.spelling()),
            (Player::Script(script), None) => PackedPlayer::Script(script.text.clone()),
            (other, None) => PackedPlayer::Named(other.name()),
        };
        PackedSetup {
            players: self.players.iter().map(pack).collect(),
            rounds: self.rulebook.ruleset.rounds,
            edition: self.rulebook.ruleset.edition.source.clone(),
            rules: self
                .rulebook
                .scripts
                .iter()
                .map(|script| script.text.clone())
                .collect(),
            settings: self.rulebook.settings.clone(),
            flags: self.flags.clone(),
        }
    }

    pub(crate) fn unpack(packed: PackedSetup, file: &str) -> Result<Self> {
        let edition = Edition::from_source(&packed.edition, file)?;
        let scripts = packed
            .rules
            .into_iter()
            .map(Script::compile)
            .collect::<Result<_>>()?;
        let rulebook = Rulebook::new(
            edition,
            packed.players.len(),
            packed.rounds,
            scripts,
            &packed.settings,
        )?;
        let is_number = |text: &str| text.parse::<u64>().is_ok();
        let unpack = |player| match player {
            PackedPlayer::Script(text) => Script::compile(text).map(Player::Script),
            PackedPlayer::Expert { origin, expert, .. } if origin == EXPERT => {
                rulebook.adopt(&expert, file).and_then(|()| EXPERT.parse())
            }
            PackedPlayer::Expert {
                origin,
                name,
                expert,
            } => {
                let seated = Seated::Given(Arc::new(Expert::from_text(&expert, file)?));
                Ok(Player::Script(Script::standing_for(
                    &printable(&name),
                    &origin,
                    seated,
                )))
            }
            PackedPlayer::Named(name) if name == POLICY => Ok(Player::Policy),
            // Never a path: what was stored must not make us read other files.
            PackedPlayer::Named(name)
                if is_word(&name) || name.strip_prefix("search:").is_some_and(is_number) =>
            {
                name.parse()
            }
            PackedPlayer::Named(name) => {
                Err(Error::usage(format!("{file}: `{name}` is not a player")))
            }
        };
        let players = packed
            .players
            .into_iter()
            .map(unpack)
            .collect::<Result<_>>()?;
        Self::seated(rulebook, players, packed.flags)
    }
}

fn shell_word(word: &str) -> String {
    let bare = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_=,.:/".contains(c));
    if bare {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
