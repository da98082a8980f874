//! One order of entries and actions for several setups, so that each means the same in all.
//!
//! It depends only on what the setups hold between them, and not on their order: first comes the
//! plain game at the largest table, and then all that house rules and levels add, by name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::encoder::ObservationEncoder;
use crate::edition::TileKind;
use crate::engine::{Move, Ruleset};
use crate::nouns::{Euro, Id, numbered};
use crate::{Error, Result};

const FORMAT: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    format: u64,
    /// In words, all that setups must have in common.
    board: Vec<String>,
    /// The sum that counts as 1.
    pub(super) unit: u32,
    pub(super) seats: usize,
    /// The rule that each house rule's step belongs to.
    steps: BTreeMap<String, String>,
    pub observation_names: Vec<String>,
    pub action_names: Vec<String>,
}

fn board_of(Ruleset { edition, .. }: &Ruleset) -> Vec<String> {
    let squares = numbered(&edition.board).map(|(square, tile)| {
        let kind = match tile.kind {
            _ if edition.is_blank(square) => "blank".into(),
            TileKind::Start(seat) => format!("the Start of seat {}", seat.index()),
            other => other.name().into(),
        };
        format!("`{}` ({kind}) on square {}", tile.name.id, square.index())
    });
    let decks = edition.decks.iter().map(|deck| {
        let cards = Vec::from_iter(deck.slots.iter().map(|&card| &*edition[card].name.id));
        format!("the cards {} in `{}`", cards.join(", "), deck.name.id)
    });
    let sizes = [
        (edition.board.len(), "squares"),
        (edition.eurobank.len(), "Eurobank squares"),
    ];
    sizes
        .map(|(count, what)| format!("{count} {what}"))
        .into_iter()
        .chain(squares)
        .chain(decks)
        .collect()
}

/// The first thing in which two boards differ, as each has it.
fn difference<'a>(ours: &'a [String], theirs: &'a [String]) -> Option<[&'a str; 2]> {
    let at = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))?;
    Some([ours, theirs].map(|board| board.get(at).map_or("no more decks", String::as_str)))
}

fn steps_of(ruleset: &Ruleset) -> impl Iterator<Item = (&String, &String)> {
    let choices = numbered(&ruleset.choices).filter(|&(id, _)| ruleset.act() != Some(id));
    let steps = choices
        .map(|(_, it)| (&it.name, it.rule))
        .chain(ruleset.dice.iter().map(|it| (&it.name, it.rule)));
    steps.map(|(name, rule)| (name, &ruleset[rule].name))
}

/// The names of the sheet's own actions, and then those of each choice.
pub(super) fn action_blocks(ruleset: &Ruleset) -> Vec<Vec<String>> {
    let sales = ruleset.edition.objects().map(|(id, _)| Move::Sell(id));
    let own = [Move::Pass, Move::Buy, Move::Invest]
        .into_iter()
        .chain(sales)
        .map(|play| ruleset.spell(play));
    let choices = ruleset.choices.iter().map(|it| {
        it.options
            .iter()
            .map(|option| format!("{} {option}", it.name))
    });
    [own.collect()]
        .into_iter()
        .chain(choices.map(Iterator::collect))
        .collect()
}

/// Those of the position, and then those of the terms.
pub(super) fn entry_blocks(encoder: &ObservationEncoder, ruleset: &Ruleset) -> Vec<Vec<String>> {
    let mut names = encoder.names(ruleset);
    encoder.terms(ruleset, &mut names);
    names.blocks
}

/// Each block that is not empty, by its first name and by how many before it began so: a rule may
/// give one name to a variable of the game and to one of each player.
fn keyed(blocks: Vec<Vec<String>>) -> impl Iterator<Item = ((String, usize), Vec<String>)> {
    let mut seen = HashMap::<String, usize>::new();
    blocks
        .into_iter()
        .filter(|block| !block.is_empty())
        .map(move |block| {
            let count = seen.entry(block[0].clone()).or_default();
            (
                (block[0].clone(), std::mem::replace(count, *count + 1)),
                block,
            )
        })
}

/// `first`, and then every other block by name. Of two that begin alike, the longer stays.
fn union(first: Vec<Vec<String>>, all: impl Iterator<Item = Vec<Vec<String>>>) -> Vec<String> {
    let known = BTreeSet::from_iter(keyed(first.clone()).map(|(key, _)| key));
    let mut rest = BTreeMap::new();
    for (key, block) in all.flat_map(keyed).filter(|(key, _)| !known.contains(key)) {
        let kept: &mut Vec<String> = rest.entry(key).or_default();
        if block.len() > kept.len() {
            *kept = block;
        }
    }
    first
        .into_iter()
        .chain(rest.into_values())
        .flatten()
        .collect()
}

/// Where each block begins among `names`; or else the first name that is missing.
pub(super) fn starts(blocks: &[Vec<String>], names: &[String]) -> Result<Vec<u32>, String> {
    let mut places = HashMap::<&str, Vec<usize>>::new();
    names
        .iter()
        .enumerate()
        .rev()
        .for_each(|(at, name)| places.entry(name).or_default().push(at));
    let start = |block: &Vec<String>| {
        let Some(first) = block.first() else {
            return Ok(0);
        };
        let start = places
            .get_mut(first.as_str())
            .and_then(Vec::pop)
            .ok_or_else(|| first.clone())?;
        let missing = (start..)
            .zip(block)
            .find(|&(at, name)| names.get(at) != Some(name));
        missing.map_or(Ok(start as u32), |(_, name)| Err(name.clone()))
    };
    blocks.iter().map(start).collect()
}

impl Layout {
    /// Each ruleset comes with what to call it in an error, and with its scripts' checksums.
    pub(crate) fn of_rulesets(all: &[(&str, &Ruleset, Vec<u32>)]) -> Result<Self> {
        let largest = all
            .iter()
            .map(|(_, ruleset, _)| ruleset)
            .max_by_key(|ruleset| ruleset.players);
        let largest = largest.ok_or_else(|| Error::usage("a layout needs at least one setup"))?;
        let board = board_of(all[0].1);
        let mut steps = BTreeMap::new();
        let mut scripts = BTreeMap::new();
        for (name, ruleset, checksums) in all {
            let refuse = |other, why| {
                Err(Error::usage(format!(
                    "{other} and {name} cannot share a layout: {why}"
                )))
            };
            if let Some([first, own]) = difference(&board, &board_of(ruleset)) {
                return refuse(all[0].0, format!("one has {first}, and the other {own}"));
            }
            for (rule, checksum) in ruleset.rules.iter().zip(checksums) {
                let (other, known) = *scripts.entry(&rule.name).or_insert((name, checksum));
                if known != checksum {
                    return refuse(
                        other,
                        format!(
                            "they have different rules called `{}`; rename one",
                            rule.name
                        ),
                    );
                }
            }
            for (step, rule) in steps_of(ruleset) {
                let (other, known) = *steps.entry(step).or_insert((name, rule));
                if known != rule {
                    return refuse(
                        other,
                        format!("`{step}` is a step of {known} in one, and of {rule} in the other"),
                    );
                }
            }
        }
        // A power of ten, so that it seldom changes when a setup is added.
        let most = all
            .iter()
            .map(|(_, ruleset, _)| ruleset.edition.unit().0)
            .max()
            .unwrap_or(1);
        let unit = 10u32.pow((most * 3).ilog10().min(9));
        let seats = largest.players;
        let rulesets = || all.iter().map(|&(_, ruleset, _)| ruleset);
        let entries =
            |ruleset| entry_blocks(&ObservationEncoder::new(ruleset, Euro(1), seats), ruleset);
        let plain = Ruleset::new(largest.edition.clone(), seats, None)?;
        let first = entries(&plain)
            .into_iter()
            .filter(|block| !block.iter().any(|name| name.starts_with("level.")));
        Ok(Self {
            format: FORMAT,
            board,
            unit,
            seats,
            steps: steps
                .into_iter()
                .map(|(step, (_, rule))| (step.clone(), rule.clone()))
                .collect(),
            observation_names: union(first.collect(), rulesets().map(entries)),
            action_names: union(action_blocks(&plain), rulesets().map(action_blocks)),
        })
    }

    /// Why the names would mean something else under this ruleset, if they would.
    pub(super) fn misfit(&self, ruleset: &Ruleset) -> Option<String> {
        if let Some([ours, theirs]) = difference(&self.board, &board_of(ruleset)) {
            return Some(format!("the layout has {ours}, and the setup {theirs}"));
        } else if ruleset.players > self.seats {
            return Some(format!(
                "the layout is for up to {} players, not {}",
                self.seats, ruleset.players
            ));
        }
        let is_absent = |rule: &&String| !self.observation_names.contains(&format!("rule.{rule}"));
        let absent = ruleset.rules.iter().map(|rule| &rule.name).find(is_absent);
        let taken = || {
            steps_of(ruleset)
                .find(|(step, rule)| self.steps.get(*step).is_some_and(|known| known != *rule))
        };
        let why = absent.map(|rule| format!("the layout has no rule {rule}"));
        why.or_else(|| {
            taken().map(|(step, _)| {
                format!("in the layout, `{step}` is a step of {}", self.steps[step])
            })
        })
    }

    pub fn to_json(&self) -> Json {
        serde_json::json!(self)
    }

    pub fn from_json(json: &Json) -> Result<Self> {
        if json["format"] != FORMAT {
            return Err(Error::usage(format!(
                "not a layout of format {FORMAT}; is it from a newer Europoly?"
            )));
        }
        let layout = Self::deserialize(json)
            .map_err(|error| Error::usage(format!("not a layout: {error}")))?;
        if layout.unit > 0 {
            Ok(layout)
        } else {
            Err(Error::usage("not a layout: its unit is 0"))
        }
    }
}
