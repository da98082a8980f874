//! From a merged document to a valid [`Edition`].

use std::collections::{BTreeMap, BTreeSet};

use super::decks::{DeckDraft, read_deck};
use super::tree::Node;
use super::{
    Colour, Edition, Level, MAX_LEVELS, MAX_ROUNDS, Name, Object, Rulings, Tile, TileKind,
};
use crate::internal::document::Document;
use crate::internal::nouns::{DeckId, Euro, Id, ObjectId, Seat, Set, Square, numbered};
use crate::internal::phrase::Phrase;
use crate::internal::suggest::{Unknown, nearest};
use crate::{Error, Result, phrase};

pub(super) const KEYS: &str = "format extends en bg start_cash start_bonus dice colours board eurobank rulings objects tolls squares decks \
    rules rounds params start move groups level_names";
pub(super) const RULINGS: [&str; 5] = [
    "turn_order",
    "eurobank_first",
    "start_pays",
    "card_return",
    "cap",
];
const RESERVED: [&str; 2] = ["home", "pass"];

/// Something that the board may name.
enum Segment<'a> {
    /// A colour's Start, with its name if it has one.
    Colour(Option<Name>),
    /// The Start that `start` names.
    CommonStart(Option<Name>),
    Object(Object, Option<String>),
    Blank(Name),
    Toll(Name, Euro),
    Deck(DeckDraft<'a>),
}

impl Edition {
    pub(super) fn read(tree: &Node) -> Result<Self> {
        check_top_keys(tree)?;
        if let Some(late) = tree.get("extends") {
            return Err(late.error(phrase!(
                "`extends` belongs in a file; name the edition instead"
            )));
        }
        let dice = tree.need("dice")?;
        dice.check_keys(&["big", "small"])?;
        let prizes = tree
            .need("eurobank")?
            .list(0..=Square::LIMIT, phrase!("squares"))?;
        let mut edition = Self {
            name: tree.name("Europoly")?,
            start_cash: tree.need("start_cash")?.amount()?,
            start_bonus: tree.need("start_bonus")?.amount()?,
            big: dice.need("big")?.integer(2..=20)? as u8,
            // A small die with one side is as good as none, and leaves a solver fewer throws.
            small: dice.need("small")?.integer(1..=20)? as u8,
            colours: Vec::new(),
            board: Vec::new(),
            eurobank: prizes.iter().map(Node::amount).collect::<Result<_>>()?,
            objects: Vec::new(),
            decks: Vec::new(),
            cards: Vec::new(),
            rulings: rulings(tree)?,
            source: tree.to_json(),
            groups: Vec::new(),
            level_names: level_names(tree)?,
            blanks: Set::EMPTY,
            manners: Vec::new(),
            moves_by_sum: tree
                .optional("move", |dice| dice.either(["big", "sum"]))?
                .unwrap_or(false),
            common_start: None,
            named_starts: Set::EMPTY,
            player_names: Default::default(),
            presets: Default::default(),
            files: Vec::new(),
            warnings: Vec::new(),
        };
        edition.lay_board(tree)?;
        Ok(edition)
    }

    /// Places what the board names, and leaves the rest out of the game.
    fn lay_board(&mut self, tree: &Node) -> Result<()> {
        let listed = tree.need("colours")?;
        let colours = listed.list(2..=Seat::LIMIT, phrase!("colours"))?;
        let pieces = pieces(tree, colours)?;
        let board = tree.need("board")?;
        let squares = board.list(2..=Square::LIMIT, phrase!("squares"))?;
        let ids = squares
            .iter()
            .map(Node::string)
            .collect::<Result<Vec<_>>>()?;
        let group_names = group_names(tree)?;
        let start = tree.optional("start", |start| start_square(start, &ids))?;
        for colour in colours {
            let id = colour.string()?;
            let home = start.or(ids.iter().position(|&square| square == id));
            self.colours.extend(home.map(|home| Colour {
                id: id.into(),
                home: Square::at(home),
            }));
        }
        let mut decks: Vec<&DeckDraft> = Vec::new();
        for (square, &id) in numbered::<Square, _>(&ids) {
            let node = &squares[square.index()];
            let unknown = || {
                (if listed.layer > node.layer {
                    listed
                } else {
                    node
                })
                .error(Unknown::new(
                    phrase!("id on the board"),
                    id,
                    pieces.keys(),
                ))
            };
            let piece = pieces.get(id).ok_or_else(unknown)?;
            if matches!(piece, Segment::Colour(_) | Segment::Object(..))
                && ids[..square.index()].contains(&id)
            {
                return Err(node.error(phrase!(
                    "`{}` is on the board twice; a colour or an object stands there once",
                    id
                )));
            }
            let too_many = |limit: usize, what: Phrase| {
                node.error(phrase!(
                    "the board has more than {} {}, which is the limit",
                    limit,
                    what
                ))
            };
            let (name, kind) = match piece {
                Segment::Colour(name) => {
                    let seat = self
                        .colours
                        .iter()
                        .take_while(|colour| colour.id != id)
                        .count();
                    self.lay_start(square, id, name, Seat::at(seat))
                }
                Segment::CommonStart(name) => {
                    self.common_start = Some(square);
                    self.lay_start(square, id, name, Seat::at(0))
                }
                Segment::Object(..) if self.objects.len() == ObjectId::LIMIT => {
                    return Err(too_many(ObjectId::LIMIT, phrase!("objects")));
                }
                Segment::Object(object, group) => {
                    let named =
                        |id: &String| group_names.get(id).cloned().unwrap_or_else(|| unnamed(id));
                    self.groups.push(group.as_ref().map(named));
                    self.objects.push(Object {
                        square,
                        ..object.clone()
                    });
                    (
                        object.name.clone(),
                        TileKind::Object(ObjectId::at(self.objects.len() - 1)),
                    )
                }
                Segment::Blank(name) => {
                    self.blanks.insert(square);
                    (name.clone(), TileKind::Toll(Euro::ZERO))
                }
                Segment::Toll(name, fee) => (name.clone(), TileKind::Toll(*fee)),
                Segment::Deck(deck) => {
                    let index = decks
                        .iter()
                        .take_while(|placed| placed.name.id != id)
                        .count();
                    if index == DeckId::LIMIT {
                        return Err(too_many(DeckId::LIMIT, phrase!("decks")));
                    } else if index == decks.len() {
                        decks.push(deck);
                    }
                    (deck.name.clone(), TileKind::Deck(DeckId::at(index)))
                }
            };
            self.board.push(Tile { name, kind });
        }
        if self.colours.len() < 2 {
            return Err(board
                .or_later(listed)
                .error(phrase!("the board must hold the Starts of 2 to 4 colours")));
        }
        decks.into_iter().try_for_each(|deck| self.add_deck(deck))
    }

    fn lay_start(
        &mut self,
        square: Square,
        id: &str,
        name: &Option<Name>,
        seat: Seat,
    ) -> (Name, TileKind) {
        if name.is_some() {
            self.named_starts.insert(square);
        }
        (
            name.clone().unwrap_or_else(|| unnamed(id)),
            TileKind::Start(seat),
        )
    }
}

fn unnamed(id: &str) -> Name {
    Name {
        id: id.into(),
        en: id.into(),
        bg: id.into(),
    }
}

/// Where the square that `start` names stands among the board's `ids`.
fn start_square(start: &Node, ids: &[&str]) -> Result<usize> {
    let id = start.string()?;
    let Some(index) = ids.iter().position(|&square| square == id) else {
        return Err(start.error(Unknown::new(phrase!("square"), id, ids)));
    };
    if ids[index + 1..].contains(&id) {
        return Err(start.error(phrase!(
            "`{}` is on the board twice, so it cannot be where everybody begins",
            id
        )));
    }
    Ok(index)
}

fn level_names(tree: &Node) -> Result<Vec<Name>> {
    let names = tree.optional("level_names", |list| {
        list.list(0..=MAX_LEVELS + 1, phrase!("levels"))
    })?;
    let name = |(level, node): (usize, &Node)| {
        node.check_keys(&["en", "bg"])?;
        node.name(&level.to_string())
    };
    names
        .unwrap_or_default()
        .iter()
        .enumerate()
        .map(name)
        .collect()
}

/// The display names under `groups`, by id. Each must be some object's group.
fn group_names(tree: &Node) -> Result<BTreeMap<String, Name>> {
    let objects = tree
        .optional("objects", |table| table.entries())?
        .unwrap_or_default();
    let in_use: Vec<&str> = objects
        .iter()
        .filter_map(|object| object.get("group")?.string().ok())
        .collect();
    let mut names = BTreeMap::new();
    for group in tree
        .optional("groups", |table| table.entries())?
        .unwrap_or_default()
    {
        group.check_keys(&["en", "bg"])?;
        // A later layer may have moved an inherited group's objects to other groups.
        let is_latest = objects.iter().all(|object| object.layer <= group.layer);
        if is_latest && !in_use.contains(&group.key()) {
            let known = BTreeSet::from_iter(&in_use);
            return Err(group.error(Unknown::new(phrase!("group"), &group.key, known)));
        }
        names.insert(group.key.clone(), group.name(&group.key)?);
    }
    Ok(names)
}

pub(super) fn check_top_keys(tree: &Node) -> Result<()> {
    tree.check_keys(&Vec::from_iter(KEYS.split(' ')))
}

/// What the board does not name is left out of the game. That is worth a warning, unless a later
/// board dropped it.
pub(super) fn unused(tree: &Node, board: &[Tile]) -> Vec<Error> {
    let ids = || board.iter().map(|tile| &tile.name.id);
    let since = tree.get("board").map_or(0, |board| board.layer);
    let pieces = ["objects", "tolls", "squares", "decks"]
        .into_iter()
        .filter_map(|key| tree.get(key)?.entries().ok())
        .flatten();
    let warn = |node: &Node| {
        let warning = node.error(phrase!(
            "`{}` is not on the board, so it is left out of the game",
            &node.key
        ));
        match nearest(&node.key, ids()) {
            Some(meant) => warning.noting(phrase!("did you mean `{}`?", meant)),
            None => warning,
        }
    };
    pieces
        .filter(|node| node.layer >= since && ids().all(|id| *id != node.key))
        .map(warn)
        .collect()
}

/// A card that is added under nearly the id of an inherited one may be a misspelt change to that.
pub(super) fn near_twins(tree: &Node) -> Vec<Error> {
    let decks = tree
        .get("decks")
        .and_then(|decks| decks.entries().ok())
        .unwrap_or_default();
    let piles = Vec::from_iter(
        decks
            .iter()
            .filter_map(|deck| deck.get("cards")?.entries().ok()),
    );
    let warn = |card: &Node, pile: &[&Node]| {
        let older = pile
            .iter()
            .filter(|other| other.born < card.born)
            .map(|other| &other.key);
        let meant = nearest(&card.key, older)?;
        Some(
            card.error(phrase!("`{}` is a new card", &card.key))
                .noting(phrase!("did you mean `{}`?", meant)),
        )
    };
    piles
        .iter()
        .flat_map(|pile| pile.iter().filter_map(|card| warn(card, pile)))
        .collect()
}

fn pieces<'a>(tree: &'a Node, colours: &'a [Node]) -> Result<BTreeMap<&'a str, Segment<'a>>> {
    let mut pieces = BTreeMap::new();
    let mut taken = BTreeMap::new();
    let mut add = |id: &'a str, node: &'a Node, piece| {
        node.check_word(phrase!("an id"), id)?;
        if RESERVED.contains(&id.to_lowercase().as_str()) {
            return Err(node.error(phrase!(
                "`{}` has a meaning of its own and cannot be an id",
                id
            )));
        }
        if let Some((other, first)) = taken.insert(id.to_lowercase(), (id, node)) {
            let (blamed, id, other) = if std::ptr::eq(node.or_later(first), node) {
                (node, id, other)
            } else {
                (first, other, id)
            };
            return Err(blamed.error(phrase!("the id `{}` is already in use, as `{}`", id, other)));
        }
        pieces.insert(id, piece);
        Ok(())
    };
    // An entry of `squares` whose id is a Start's gives that Start its name.
    let start = tree.optional("start", Node::string)?;
    let name_of_start = |id: &str| {
        tree.get("squares")
            .and_then(|table| table.get(id))
            .map(|node| node.name(id))
            .transpose()
    };
    let mut starts = Vec::new();
    for colour in colours {
        let id = colour.string()?;
        add(id, colour, Segment::Colour(name_of_start(id)?))?;
        starts.push(id);
    }
    let is_other_piece = |id: &str| {
        let mut tables = ["objects", "tolls", "decks"]
            .into_iter()
            .filter_map(|key| tree.get(key));
        tables.any(|table| table.get(id).is_some())
    };
    if let Some(id) = start
        && !starts.contains(&id)
        && !is_other_piece(id)
    {
        add(
            id,
            tree.need("start")?,
            Segment::CommonStart(name_of_start(id)?),
        )?;
        starts.push(id);
    }
    let readers: [(&str, ValueReader<'a, Segment<'a>>); 4] = [
        ("objects", object),
        ("tolls", toll),
        ("squares", blank),
        ("decks", |node| read_deck(node).map(Segment::Deck)),
    ];
    for (key, read) in readers {
        for (node, piece) in tree
            .optional(key, |table| table.read_each(read))?
            .unwrap_or_default()
        {
            let names_a_start =
                matches!(piece, Segment::Blank(_)) && starts.contains(&node.key.as_str());
            if !names_a_start {
                add(&node.key, node, piece)?;
            }
        }
    }
    Ok(pieces)
}

type ValueReader<'a, T> = fn(&'a Node) -> Result<T>;

fn object(node: &Node) -> Result<Segment<'_>> {
    node.check_keys(&["price", "fee", "levels", "group", "en", "bg"])?;
    let level = |node: &Node| {
        node.check_keys(&["cost", "fee"])?;
        Ok(Level {
            cost: node.need("cost")?.amount()?,
            fee: node.need("fee")?.amount()?,
        })
    };
    let levels = node
        .optional("levels", |list| {
            list.list(0..=MAX_LEVELS, phrase!("levels"))
        })?
        .unwrap_or_default();
    let group = node.optional("group", |group| {
        group
            .check_word(phrase!("an id"), group.string()?)
            .and(group.string())
    })?;
    let object = Object {
        name: node.name(&node.key)?,
        square: Square::default(),
        price: node.need("price")?.amount()?,
        fee: node.need("fee")?.amount()?,
        levels: levels.iter().map(level).collect::<Result<_>>()?,
    };
    Ok(Segment::Object(object, group.map(String::from)))
}

fn blank(node: &Node) -> Result<Segment<'_>> {
    node.check_keys(&["en", "bg"])
        .and_then(|()| node.name(&node.key))
        .map(Segment::Blank)
}

fn toll(node: &Node) -> Result<Segment<'_>> {
    node.check_keys(&["fee", "en", "bg"])?;
    Ok(Segment::Toll(
        node.name(&node.key)?,
        node.need("fee")?.amount()?,
    ))
}

fn rulings(tree: &Node) -> Result<Rulings> {
    tree.optional("rulings", |table| table.check_keys(&RULINGS))?;
    let given = |key| tree.get("rulings")?.get(key);
    let second = |key, words| given(key).map_or(Ok(false), |node| node.either(words));
    Ok(Rulings {
        roll_off: !second("turn_order", ["roll", "seats"])?,
        eurobank_first: given("eurobank_first").map_or(Ok(true), Node::boolean)?,
        own_start_only: second("start_pays", ["any", "own"])?,
        reshuffle: second("card_return", ["bottom", "shuffle"])?,
        cap: given("cap").map_or(Ok(1000), |node| node.integer(1..=MAX_ROUNDS.into()))? as u32,
    })
}
