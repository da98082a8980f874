//! One order of entries and actions for several setups, so that each means the same in all.
//!
//! It depends only on what the setups hold between them, and not on their order. First comes the
//! plain game at the largest table, and then all that house rules and levels add, by name. Names
//! come in *blocks*, such as the entries of one one-hot vector, and a block is never split.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::encoder::ObservationEncoder;
use crate::internal::edition::TileKind;
use crate::internal::engine::{Move, Ruleset};
use crate::internal::nouns::{Euro, Id, numbered};
use crate::{Error, Result};

const FORMAT: u64 = 1;
/// A board's facts begin with the lengths of its two tracks.
const FACTS_BEFORE_SQUARES: usize = 2;

type NameBlock = Vec<String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    format: u64,
    /// All that the setups must have in common, in words.
    board: Vec<String>,
    /// The sum that counts as 1.
    pub(super) unit: u32,
    pub(super) seats: usize,
    /// The rule that each house rule's step belongs to.
    steps: BTreeMap<String, String>,
    pub observation_names: Vec<String>,
    pub action_names: Vec<String>,
    /// By object: its group, if all the setups that give it one agree. The earliest layouts lack it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    groups: BTreeMap<String, String>,
}

/// The groups do not count, since they change no entry.
impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.board == other.board
            && self.unit == other.unit
            && self.seats == other.seats
            && self.steps == other.steps
            && self.observation_names == other.observation_names
            && self.action_names == other.action_names
    }
}

/// An object of a layout's board.
#[non_exhaustive]
pub struct LayoutObject<'a> {
    pub id: &'a str,
    pub square: usize,
    pub group: Option<&'a str>,
}

/// One of the setups that a layout is made for.
pub(crate) struct LayoutSource<'a> {
    /// What an error calls it.
    pub name: &'a str,
    pub ruleset: &'a Ruleset,
    /// A checksum of each house rule's code.
    pub checksums: Vec<u32>,
}

impl Layout {
    pub(crate) fn of_rulesets(sources: &[LayoutSource]) -> Result<Self> {
        let rulesets = || sources.iter().map(|source| source.ruleset);
        let Some(largest) = rulesets().max_by_key(|ruleset| ruleset.players) else {
            return Err(Error::usage("a layout needs at least one setup"));
        };
        check_compatible(sources)?;

        // The unit is a power of ten, so that it seldom changes when a setup is added.
        let largest_unit = rulesets()
            .map(|ruleset| ruleset.edition.unit().0)
            .max()
            .unwrap_or(1);
        let unit = 10u32.pow((largest_unit * 3).ilog10().min(9));

        let seats = largest.players;
        let entries =
            |ruleset| entry_blocks(&ObservationEncoder::new(ruleset, Euro(1), seats), ruleset);
        let plain = Ruleset::new(largest.edition.clone(), seats, None)?;
        let mut plain_entries = entries(&plain);
        plain_entries.retain(|block| !block.iter().any(|name| name.starts_with("level.")));

        let steps = rulesets().flat_map(steps_of);
        Ok(Self {
            format: FORMAT,
            board: board_of(sources[0].ruleset),
            unit,
            seats,
            steps: steps
                .map(|(step, rule)| (step.clone(), rule.clone()))
                .collect(),
            observation_names: union(plain_entries, rulesets().map(entries)),
            action_names: union(action_blocks(&plain), rulesets().map(action_blocks)),
            groups: agreed_groups(rulesets()),
        })
    }

    /// The size of its largest table.
    #[doc(hidden)]
    pub fn seats(&self) -> usize {
        self.seats
    }

    /// The objects, in board order.
    #[doc(hidden)]
    pub fn objects(&self) -> Vec<LayoutObject<'_>> {
        let mut objects = Vec::new();
        for (square, fact) in self.board.iter().skip(FACTS_BEFORE_SQUARES).enumerate() {
            let id = fact.split('`').nth(1).unwrap_or_default();
            if *fact == square_fact(id, "object", square) {
                let group = self.groups.get(id).map(String::as_str);
                objects.push(LayoutObject { id, square, group });
            }
        }
        objects
    }

    /// Why the names would mean something else under this ruleset, if they would.
    pub(super) fn misfit(&self, ruleset: &Ruleset) -> Option<String> {
        if let Some([ours, theirs]) = first_difference(&self.board, &board_of(ruleset)) {
            return Some(format!("the layout has {ours}, and the setup {theirs}"));
        }
        if ruleset.players > self.seats {
            return Some(format!(
                "the layout is for up to {} players, not {}",
                self.seats, ruleset.players
            ));
        }
        for rule in &ruleset.rules {
            if !self
                .observation_names
                .contains(&format!("rule.{}", rule.name))
            {
                return Some(format!("the layout has no rule {}", rule.name));
            }
        }
        for (step, rule) in steps_of(ruleset) {
            if let Some(known) = self.steps.get(step)
                && known != rule
            {
                return Some(format!("in the layout, `{step}` is a step of {known}"));
            }
        }
        None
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
        if layout.unit == 0 {
            return Err(Error::usage("not a layout: its unit is 0"));
        }
        Ok(layout)
    }
}

/// Fails unless all the setups have one board, and each name of a rule or a step has one meaning.
fn check_compatible(sources: &[LayoutSource]) -> Result<()> {
    let board = board_of(sources[0].ruleset);
    // By the name of a rule or a step: the first setup that has it, and what it is there.
    let mut checksums = BTreeMap::new();
    let mut rules_of_steps = BTreeMap::new();
    for source in sources {
        let name = source.name;
        let refuse = |other, why| {
            Err(Error::usage(format!(
                "{other} and {name} cannot share a layout: {why}"
            )))
        };
        if let Some([first, own]) = first_difference(&board, &board_of(source.ruleset)) {
            return refuse(
                sources[0].name,
                format!("one has {first}, and the other {own}"),
            );
        }
        for (rule, checksum) in source.ruleset.rules.iter().zip(&source.checksums) {
            let (other, known) = *checksums.entry(&rule.name).or_insert((name, checksum));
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
        for (step, rule) in steps_of(source.ruleset) {
            let (other, known) = *rules_of_steps.entry(step).or_insert((name, rule));
            if known != rule {
                return refuse(
                    other,
                    format!("`{step}` is a step of {known} in one, and of {rule} in the other"),
                );
            }
        }
    }
    Ok(())
}

/// The tracks and the decks, in words that an error can show.
fn board_of(Ruleset { edition, .. }: &Ruleset) -> Vec<String> {
    let mut facts = vec![
        format!("{} squares", edition.board.len()),
        format!("{} Eurobank squares", edition.eurobank.len()),
    ];
    for (square, tile) in numbered(&edition.board) {
        let kind: String = match tile.kind {
            _ if edition.is_blank(square) => "blank".into(),
            TileKind::Start(_) if edition.start_owner(square).is_none() => {
                "everybody's Start".into()
            }
            TileKind::Start(seat) => format!("the Start of seat {}", seat.index()),
            other => other.name().into(),
        };
        facts.push(square_fact(&tile.name.id, &kind, square.index()));
    }
    for deck in &edition.decks {
        let cards: Vec<&str> = deck
            .slots
            .iter()
            .map(|&card| &*edition[card].name.id)
            .collect();
        facts.push(format!(
            "the cards {} in `{}`",
            cards.join(", "),
            deck.name.id
        ));
    }
    facts
}

fn square_fact(id: &str, kind: &str, square: usize) -> String {
    format!("`{id}` ({kind}) on square {square}")
}

/// By object: its group, if all the rulesets that give it one agree.
fn agreed_groups<'a>(rulesets: impl Iterator<Item = &'a Ruleset>) -> BTreeMap<String, String> {
    let mut all = BTreeMap::<&str, BTreeSet<&str>>::new();
    for Ruleset { edition, .. } in rulesets {
        for (id, object) in edition.objects() {
            let groups = all.entry(&object.name.id).or_default();
            groups.extend(edition.group(id));
        }
    }
    let agreed = all.into_iter().filter(|(_, groups)| groups.len() == 1);
    agreed
        .map(|(object, groups)| (object.into(), groups.into_iter().collect()))
        .collect()
}

/// The first fact in which two boards differ, as each has it.
fn first_difference<'a>(ours: &'a [String], theirs: &'a [String]) -> Option<[&'a str; 2]> {
    let index =
        (0..ours.len().max(theirs.len())).find(|&index| ours.get(index) != theirs.get(index))?;
    Some([ours, theirs].map(|board| board.get(index).map_or("no more decks", String::as_str)))
}

/// The name of each choice, action and die, with the name of its rule.
fn steps_of(ruleset: &Ruleset) -> Vec<(&String, &String)> {
    let mut steps = Vec::new();
    for (id, choice) in numbered(&ruleset.choices) {
        // An action with arguments is known by the steps of those.
        if ruleset.act() != Some(id) && !ruleset.takes_arguments(id) {
            steps.push((&choice.name, &ruleset[choice.rule].name));
        }
    }
    steps.extend(
        ruleset
            .dice
            .iter()
            .map(|die| (&die.name, &ruleset[die.rule].name)),
    );
    steps
}

/// A block for the actions of the plain game, and then one for each choice.
pub(super) fn action_blocks(ruleset: &Ruleset) -> Vec<NameBlock> {
    let mut plain_moves = vec![Move::Pass, Move::Buy, Move::Invest];
    plain_moves.extend(ruleset.edition.objects().map(|(id, _)| Move::Sell(id)));
    let mut blocks = vec![
        plain_moves
            .into_iter()
            .map(|play| ruleset.spell(play))
            .collect(),
    ];
    for (id, choice) in numbered(&ruleset.choices) {
        blocks.push(
            choice
                .options
                .iter()
                .map(|option| ruleset.spell_answer(id, option))
                .collect(),
        );
    }
    blocks
}

/// The blocks of the position, and then those of the terms.
pub(super) fn entry_blocks(encoder: &ObservationEncoder, ruleset: &Ruleset) -> Vec<NameBlock> {
    let mut names = encoder.names(ruleset);
    encoder.terms(ruleset, &mut names);
    names.blocks
}

/// Gives each block a key: its first name, and how many earlier blocks began with that name. A rule
/// may give one name to a variable of the game and to a variable of each player.
fn keyed(blocks: Vec<NameBlock>) -> Vec<((String, usize), NameBlock)> {
    let mut counts = HashMap::<String, usize>::new();
    let mut all = Vec::new();
    for block in blocks.into_iter().filter(|block| !block.is_empty()) {
        let count = counts.entry(block[0].clone()).or_default();
        all.push(((block[0].clone(), *count), block));
        *count += 1;
    }
    all
}

/// The names in `first`, and then those of every other block, sorted by its key. Of two blocks with
/// one key, the longer stays.
fn union(first: Vec<NameBlock>, others: impl Iterator<Item = Vec<NameBlock>>) -> Vec<String> {
    let known: BTreeSet<_> = keyed(first.clone())
        .into_iter()
        .map(|(key, _)| key)
        .collect();
    let mut rest = BTreeMap::<_, NameBlock>::new();
    for (key, block) in others.flat_map(keyed) {
        if known.contains(&key) {
            continue;
        }
        let kept = rest.entry(key).or_default();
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

/// Where each block begins among `names`. The error is the first name that is missing.
pub(super) fn block_starts(blocks: &[NameBlock], names: &[String]) -> Result<Vec<u32>, String> {
    // A name may occur twice, so each has a stack of its indices, with the first on top.
    let mut indices = HashMap::<&str, Vec<usize>>::new();
    for (index, name) in names.iter().enumerate().rev() {
        indices.entry(name).or_default().push(index);
    }

    let mut starts = Vec::new();
    for block in blocks {
        let Some(first) = block.first() else {
            starts.push(0);
            continue;
        };
        let start = indices
            .get_mut(first.as_str())
            .and_then(Vec::pop)
            .ok_or_else(|| first.clone())?;
        for (index, name) in (start..).zip(block) {
            if names.get(index) != Some(name) {
                return Err(name.clone());
            }
        }
        starts.push(start as u32);
    }
    Ok(starts)
}
