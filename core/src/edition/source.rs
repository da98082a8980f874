//! Finding an edition's text and merging it: `extends` and settings.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::read::{KEYS, RULINGS, check_top_keys, near_twins, unused};
use super::setting::{PARAMS, WILDCARD};
use super::tree::{Node, ROOT, Value};
use super::{Edition, EffectKey, Setting, presets};
use crate::internal::document::Document;
use crate::internal::phrase::Phrase;
use crate::internal::suggest::Unknown;
use crate::internal::text;
use crate::internal::words::Word;
use crate::{Error, ErrorKind, Fault, Place, Result, phrase};

pub const SHIPPED_EDITIONS: [(&str, &str); 2] = [
    ("standard", include_str!("../../editions/standard.toml")),
    ("investor", include_str!("../../editions/investor.toml")),
];

/// Each shipped edition's name and source, with those that came after the first two.
pub fn shipped() -> Vec<(&'static str, &'static str)> {
    let later = [
        ("tycoon", include_str!("../../editions/tycoon.toml")),
        ("trio", include_str!("../../editions/trio.toml")),
        ("classic", include_str!("../../editions/classic.toml")),
        ("bargain", include_str!("../../editions/bargain.toml")),
        ("tiny", include_str!("../../editions/tiny.toml")),
    ];
    [&SHIPPED_EDITIONS[..], &later].concat()
}

const FORMAT: i64 = 1;
const MAX_EXTENDS: i32 = 8;
/// The keys of an edition that any of its tables may have too.
const ALSO_NESTED: [&str; 2] = ["en", "bg"];

impl Edition {
    /// Loads a shipped edition or a file, and applies the settings that are not for house rules.
    pub fn load(name_or_file: &str, settings: &[Setting]) -> Result<Self> {
        let mut files = Vec::new();
        let mut tree = find(name_or_file, Path::new(""), 0, None, &mut files)?;
        for (layer, setting) in (1..)
            .zip(settings)
            .filter(|(_, setting)| setting.for_rule().is_none())
        {
            let overlay = &setting.overlay()?;
            check_top_keys(overlay)
                .map_err(|error| error.noting(phrase!("a rule's parameter is rules.RULE.PARAM")))?;
            check_format(overlay)?;
            merge(&mut tree, overlay.clone().on_layer(layer), &mut Vec::new());
        }
        Self::of_files(tree, files)
    }

    /// Reads an edition from its text; a file that it extends is relative to the working folder.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        Self::parse_in(text, file, Path::new(""))
    }

    /// [`Edition::parse`] for a text that is in `folder`, or will be.
    pub(crate) fn parse_in(text: &str, file: &str, folder: &Path) -> Result<Self> {
        let mut files = Vec::new();
        Self::of_files(extended(text, file, folder, 0, &mut files)?, files)
    }

    fn of_files(mut tree: Node, files: Vec<PathBuf>) -> Result<Self> {
        let presets = presets::take(&mut tree)?;
        let tree = &tree;
        let edition = Self::read(tree).map_err(|error| match error.kind() {
            ErrorKind::Missing(_)
                if error.at() == Some(&tree.at) && tree.get("board").is_none() =>
            {
                error.noting(extend())
            }
            _ => error,
        })?;
        Ok(Self {
            presets,
            files,
            warnings: [unused(tree, &edition.board), near_twins(tree)].concat(),
            ..edition
        })
    }

    /// Reads back [`Edition::source`].
    pub(crate) fn from_source(source: &Json, file: &str) -> Result<Self> {
        Self::read(&Node::from_json(
            ROOT,
            source,
            &Place::new(file, None),
            Fault::File,
        ))
    }
}

fn extend() -> Phrase {
    phrase!("to change only some values, begin with extends = 'standard'")
}

fn find(
    name: &str,
    folder: &Path,
    depth: i32,
    asked_at: Option<&Node>,
    files: &mut Vec<PathBuf>,
) -> Result<Node> {
    let path = folder.join(name);
    if let Some((name, text)) = text::shipped(&shipped(), name, &path) {
        return extended(text, &format!("{name}.toml"), folder, depth, files);
    }
    if !path.exists() {
        let (fault, kind) = not_found(name, folder);
        return Err(match asked_at {
            Some(node) => node.error(kind),
            None => Error::of(fault, kind),
        });
    }
    let text = text::read(&path, text::MIB)?;
    files.push(path.clone());
    extended(
        &text,
        &path.display().to_string(),
        path.parent().unwrap_or(folder),
        depth,
        files,
    )
}

fn not_found(name: &str, folder: &Path) -> (Fault, ErrorKind) {
    if !text::is_word(name) {
        let why = phrase!("there is no edition file {}", folder.join(name).display());
        return (Fault::File, why.into());
    }
    let file = format!("{name}.toml");
    let mut known: Vec<&str> = shipped().into_iter().map(|(name, _)| name).collect();
    if folder.join(&file).exists() {
        known.push(&file);
    }
    (
        Fault::Usage,
        Unknown::new(phrase!("edition"), name, known).into(),
    )
}

fn extended(
    text: &str,
    file: &str,
    folder: &Path,
    depth: i32,
    files: &mut Vec<PathBuf>,
) -> Result<Node> {
    let mut tree = text::as_meant(text, |text| Node::from_toml(text, file))?.on_layer(-depth);
    check_format(&tree)?;
    check_nesting(&tree, &mut Vec::new())?;
    let Value::Table(table) = &mut tree.value else {
        return Ok(tree);
    };
    if table.is_empty() && depth == 0 {
        return Err(Place::new(file, None)
            .error(Fault::File, phrase!("the file is empty"))
            .noting(extend()));
    }
    let Some(parent) = &table.remove("extends") else {
        return Ok(tree);
    };
    if depth == MAX_EXTENDS {
        return Err(parent.error(phrase!(
            "`extends` goes more than {} deep, or round in a circle",
            MAX_EXTENDS
        )));
    }
    let mut base = find(parent.string()?, folder, depth + 1, Some(parent), files)?;
    merge(&mut base, tree, &mut Vec::new());
    Ok(base)
}

/// In TOML, all that follows a `[table]` line is in that table, which people easily overlook.
fn check_nesting<'a>(table: &'a Node, path: &mut Vec<&'a str>) -> Result<()> {
    let holds_ids = matches!(
        path[..],
        ["objects" | "tolls" | "squares" | "decks" | "groups"] | ["decks", _, "cards"]
    );
    if path.first() == Some(&PARAMS) {
        return Ok(());
    }
    for node in table.entries().unwrap_or_default() {
        let is_card = matches!(path[..], ["decks", _, "cards", _]);
        let is_cards_move = is_card && node.key == EffectKey::Move.word();
        let is_top = !is_cards_move
            && KEYS
                .split(' ')
                .any(|key| key == node.key && !ALSO_NESTED.contains(&key));
        if path.is_empty() && RULINGS.contains(&node.key()) {
            return Err(node.error(phrase!("`{}` belongs under [rulings]", &node.key)));
        } else if !path.is_empty() && is_top && !(holds_ids && node.entries().is_ok()) {
            let why = phrase!(
                "`{}` belongs above the first table; here it is part of [{}]",
                &node.key,
                path.join(".")
            );
            return Err(node.error(why));
        }
        path.push(&node.key);
        check_nesting(node, path)?;
        path.pop();
    }
    Ok(())
}

fn check_format(tree: &Node) -> Result<()> {
    match tree.get("format") {
        Some(format) if format.integer(1..=i64::from(u16::MAX))? > FORMAT => {
            Err(format.error(phrase!(
                "this edition is of a newer format than {}; upgrade Europoly to use it",
                FORMAT
            )))
        }
        _ => Ok(()),
    }
}

/// Tables merge key by key, anything else is replaced, and a card's new effect replaces its old
/// one. The key `*` stands for every key that is already there.
fn merge(base: &mut Node, overlay: Node, path: &mut Vec<String>) {
    let (old, mut new) = match (&mut base.value, overlay.value) {
        (Value::Table(old), Value::Table(new)) => (old, new),
        (_, value) => return *base = Node { value, ..overlay },
    };
    // Whoever touched a table last answers for what is wrong with it as a whole.
    base.at = overlay.at;
    base.fault = overlay.fault;
    base.layer = overlay.layer;
    let is_card =
        matches!(path.as_slice(), [decks, _, cards, _] if decks == "decks" && cards == "cards");
    if is_card && EffectKey::words().any(|effect| new.contains_key(effect)) {
        old.retain(|key, _| EffectKey::words().all(|effect| effect != key));
    }
    // Under `params`, `*` is left until the rules in play are known.
    let is_for_rules = path.first().is_some_and(|top| top == PARAMS);
    let wildcard = if is_for_rules {
        None
    } else {
        new.remove(WILDCARD)
    };
    // `*` comes first, so that an id beside it has the last word.
    let every = wildcard.into_iter().flat_map(|all| {
        Vec::from_iter(old.keys().map(|key| Node {
            key: key.clone(),
            ..all.clone()
        }))
    });
    for node in Vec::from_iter(every).into_iter().chain(new.into_values()) {
        match old.get_mut(&node.key) {
            Some(existing) => {
                path.push(node.key.clone());
                merge(existing, node, path);
                path.pop();
            }
            None => drop(old.insert(node.key.clone(), node)),
        }
    }
}
