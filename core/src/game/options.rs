//! The options that every door takes.

use super::Player;
use crate::edition::Setting;
use crate::{Error, Fault, Result, phrase};

/// A setup as the user gives it.
#[derive(Clone, Debug)]
pub struct Options {
    pub players: Vec<Player>,
    pub edition: String,
    pub rules: Vec<String>,
    pub settings: Vec<Setting>,
    pub rounds: Option<u32>,
}

/// What a variant changes in a setup. Its rules and settings come after the base's.
#[derive(Clone, Debug, Default)]
pub struct Variant {
    pub players: Option<Vec<Player>>,
    pub edition: Option<String>,
    pub rules: Vec<String>,
    pub settings: Vec<Setting>,
    pub rounds: Option<u32>,
}

impl Options {
    /// The standard game.
    pub fn new(players: Vec<Player>) -> Self {
        Self {
            players,
            edition: "standard".into(),
            rules: Vec::new(),
            settings: Vec::new(),
            rounds: None,
        }
    }

    /// Reads `human,buyer` or a [count](Options::count).
    pub fn seat(players: &str, first: Player, rest: Player) -> Result<Vec<Player>> {
        let named = |_| players.split(',').map(str::parse).collect();
        players
            .trim()
            .parse()
            .map_or_else(named, |count| Self::count(count, first, rest))
    }

    /// So many players: `first`, and `rest` in the other seats.
    pub fn count<T: Clone>(count: i128, first: T, rest: T) -> Result<Vec<T>> {
        match count {
            2..=4 => Ok([first]
                .into_iter()
                .chain(std::iter::repeat(rest))
                .take(count as usize)
                .collect()),
            _ => Err(Error::of(
                Fault::Usage,
                phrase!("a game takes 2 to 4 players, not {}", count),
            )),
        }
    }

    pub fn varied(&self, variant: Variant) -> Self {
        Self {
            players: variant.players.unwrap_or_else(|| self.players.clone()),
            edition: variant.edition.unwrap_or_else(|| self.edition.clone()),
            rules: [&self.rules[..], &variant.rules].concat(),
            settings: [&self.settings[..], &variant.settings].concat(),
            rounds: variant.rounds.or(self.rounds),
        }
    }

    /// The command line's words for all but the players.
    pub(super) fn flags(&self) -> Vec<String> {
        let edition = (self.edition != "standard").then(|| ("--edition", self.edition.clone()));
        let rules = self.rules.iter().map(|rule| ("--rule", rule.clone()));
        let settings = self
            .settings
            .iter()
            .map(|setting| ("--set", setting.to_string()));
        let rounds = self.rounds.map(|rounds| ("--rounds", rounds.to_string()));
        let flags = edition
            .into_iter()
            .chain(rules)
            .chain(settings)
            .chain(rounds);
        flags
            .flat_map(|(flag, value)| [flag.into(), value])
            .collect()
    }
}
