//! An edition as the game uses it.

use std::path::PathBuf;

use super::PlayerNames;
use crate::internal::nouns::{
    CardId, DeckId, Euro, Id, ObjectId, Seat, Set, Square, lookups, numbered,
};
use crate::internal::suggest::Unknown;
use crate::internal::words::words;
use crate::{Error, Place, phrase};

pub(crate) const MAX_ROUNDS: u32 = 100_000;
pub(crate) const MAX_STEPS: i64 = 1_000;
pub(crate) const MAX_LEVELS: usize = 5;

#[derive(Clone, Debug)]
pub struct Edition {
    pub name: Name,
    pub start_cash: Euro,
    pub start_bonus: Euro,
    /// Sides of the big die.
    pub big: u8,
    /// Sides of the small die.
    pub small: u8,
    pub colours: Vec<Colour>,
    pub board: Vec<Tile>,
    /// The prize on each Eurobank square. It is empty if there is no such track.
    pub eurobank: Vec<Euro>,
    pub objects: Vec<Object>,
    pub decks: Vec<Deck>,
    pub cards: Vec<Card>,
    pub rulings: Rulings,
    /// The merged file that this was read from, which a saved game carries.
    pub(crate) source: serde_json::Value,
    /// By object.
    pub(super) groups: Vec<Option<Name>>,
    /// From level 0 on. There may be fewer names than levels.
    pub(super) level_names: Vec<Name>,
    /// The squares that do nothing, which stand on the board as tolls of 0.
    pub(super) blanks: Set<Square>,
    /// By card.
    pub(super) manners: Vec<CardManner>,
    /// Whether the main pawn moves by both dice, rather than by the big one.
    pub(crate) moves_by_sum: bool,
    /// The Start that is no colour's, if everybody begins on one.
    pub(super) common_start: Option<Square>,
    /// The Starts that have names of their own.
    pub(super) named_starts: Set<Square>,
    pub(crate) player_names: PlayerNames,
    pub(crate) presets: Presets,
    /// The files that it was read from.
    pub(crate) files: Vec<PathBuf>,
    /// What is probably a slip, though the edition can be played.
    pub warnings: Vec<Error>,
}

/// What a [`CardEffect`] does not say about its card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CardManner {
    /// It does what its effect says.
    Usual,
    /// It has only text. Its effect is to collect 0.
    Text,
    /// It goes to the player, and stays out of its pile. Its effect is to collect 0.
    Kept,
    /// The pawn walks to the destination of its effect, and passes the squares between.
    Advance,
}

/// What an edition settles beside the board, so that one file can be a whole variant.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presets {
    /// Shipped names or files, each with where it was named.
    pub rules: Vec<(String, Place)>,
    pub rounds: Option<u32>,
    /// Each parameter's `RULE.PARAM`, its value, and where it was given.
    pub params: Vec<(String, serde_json::Value, Place)>,
}

/// An id and how it is shown in each language.
#[derive(Clone, Debug)]
pub struct Name {
    pub id: String,
    pub en: String,
    pub bg: String,
}

#[derive(Clone, Debug)]
pub struct Colour {
    pub id: String,
    pub home: Square,
}

/// What stands on a square.
#[derive(Clone, Debug)]
pub struct Tile {
    pub name: Name,
    pub kind: TileKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TileKind {
    Start(Seat),
    Object(ObjectId),
    Toll(Euro),
    Deck(DeckId),
}

impl TileKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start(_) => "start",
            Self::Object(_) => "object",
            Self::Toll(_) => "toll",
            Self::Deck(_) => "deck",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: Name,
    pub square: Square,
    pub price: Euro,
    pub fee: Euro,
    pub levels: Vec<Level>,
}

impl Object {
    /// The entry fee after `level` investments (R18).
    pub fn fee_at(&self, level: u8) -> Euro {
        level
            .checked_sub(1)
            .map_or(self.fee, |last| self.levels[usize::from(last)].fee)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub cost: Euro,
    pub fee: Euro,
}

#[derive(Clone, Debug)]
pub struct Deck {
    pub name: Name,
    /// Every card of the pile in the order of their ids, copies side by side.
    pub slots: Vec<CardId>,
}

#[derive(Clone, Debug)]
pub struct Card {
    pub name: Name,
    pub deck: DeckId,
    pub effect: CardEffect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardEffect {
    Collect(Euro),
    Pay(Euro),
    CollectEach(Euro),
    PayEach(Euro),
    PayPerObject(Euro),
    Move(i32),
    GoTo(Destination),
    Skip(u32),
}

words! {
    /// A card's effect as an edition and a script name it.
    pub(crate) enum EffectKey {
        Collect "collect", Pay "pay", CollectEach "collect_each", PayEach "pay_each", PayPerObject "pay_per_object",
        Move "move", GoTo "go_to", Skip "skip", AdvanceTo "advance_to", Keep "keep",
    }
}

impl CardEffect {
    /// Its key, and its number if it has one.
    pub(crate) fn parts(self) -> (EffectKey, Option<i64>) {
        match self {
            Self::Collect(sum) => (EffectKey::Collect, Some(sum.0)),
            Self::Pay(sum) => (EffectKey::Pay, Some(sum.0)),
            Self::CollectEach(sum) => (EffectKey::CollectEach, Some(sum.0)),
            Self::PayEach(sum) => (EffectKey::PayEach, Some(sum.0)),
            Self::PayPerObject(sum) => (EffectKey::PayPerObject, Some(sum.0)),
            Self::Move(steps) => (EffectKey::Move, Some(steps.into())),
            Self::GoTo(_) => (EffectKey::GoTo, None),
            Self::Skip(turns) => (EffectKey::Skip, Some(turns.into())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Destination {
    Home,
    /// The next of these squares ahead.
    Next(Set<Square>),
}

#[derive(Clone, Copy, Debug)]
pub struct Rulings {
    /// R1: a roll-off, rather than seat order.
    pub roll_off: bool,
    /// R2
    pub eurobank_first: bool,
    /// R3: only one's own Start pays.
    pub own_start_only: bool,
    /// R6: every draw is from the whole pile.
    pub reshuffle: bool,
    /// R16
    pub cap: u32,
}

impl Edition {
    pub fn objects(&self) -> impl Iterator<Item = (ObjectId, &Object)> + Clone {
        numbered(&self.objects)
    }

    pub fn group(&self, object: ObjectId) -> Option<&str> {
        self.group_name(object).map(|name| name.id.as_str())
    }

    #[doc(hidden)]
    pub fn group_name(&self, object: ObjectId) -> Option<&Name> {
        self.groups[object.index()].as_ref()
    }

    pub(crate) fn level_name(&self, level: u8) -> Option<&Name> {
        self.level_names.get(usize::from(level))
    }

    /// The objects whose group has this id.
    pub(crate) fn members_of(&self, group: &str) -> Set<ObjectId> {
        let ids = self.objects().map(|(id, _)| id);
        ids.filter(|&id| self.group(id) == Some(group)).collect()
    }

    /// The seat whose Start `square` is. A Start on which everybody begins is nobody's.
    #[doc(hidden)]
    pub fn start_owner(&self, square: Square) -> Option<Seat> {
        match self[square].kind {
            TileKind::Start(seat) if self.common_start != Some(square) => Some(seat),
            _ => None,
        }
    }

    /// Whether `square` is a Start that goes by its colour, for want of a name.
    #[doc(hidden)]
    pub fn is_unnamed_start(&self, square: Square) -> bool {
        matches!(self[square].kind, TileKind::Start(_)) && !self.named_starts.contains(square)
    }

    /// The sum that learners count as 1: the starting cash, or the highest price if that is more.
    pub(crate) fn unit(&self) -> Euro {
        self.objects
            .iter()
            .map(|object| object.price)
            .fold(self.start_cash.max(Euro(1)), Euro::max)
    }

    pub fn is_blank(&self, square: Square) -> bool {
        self.blanks.contains(square)
    }

    pub fn is_only_text(&self, card: CardId) -> bool {
        self.manner(card) == CardManner::Text
    }

    #[inline]
    pub(crate) fn manner(&self, card: CardId) -> CardManner {
        self.manners[card.index()]
    }

    /// The cards that a player keeps.
    pub(crate) fn keepable_cards(&self) -> impl Iterator<Item = CardId> + Clone {
        let ids = numbered(&self.cards).map(|(card, _)| card);
        ids.filter(|&card| self.manner(card) == CardManner::Kept)
    }

    /// What a card means by `id`: a square, or else the objects of a group.
    pub(super) fn card_destination(&self, id: &str) -> Result<Destination, Unknown> {
        Self::destination(&self.board, id).or_else(|unknown| {
            let members = self.members_of(id).iter();
            let squares: Set<Square> = members.map(|object| self[object].square).collect();
            if squares.is_empty() {
                Err(unknown)
            } else {
                Ok(Destination::Next(squares))
            }
        })
    }

    /// What `go_to` means by `id`.
    pub(crate) fn destination(board: &[Tile], id: &str) -> Result<Destination, Unknown> {
        let squares: Set<Square> = numbered(board)
            .filter(|(_, tile)| tile.name.id == id)
            .map(|(at, _)| at)
            .collect();
        match id {
            "home" => Ok(Destination::Home),
            _ if !squares.is_empty() => Ok(Destination::Next(squares)),
            _ => Err(Unknown::new(
                phrase!("square"),
                id,
                board.iter().map(|tile| &*tile.name.id).chain(["home"]),
            )),
        }
    }
}

lookups!(Edition: Seat => colours: Colour, Square => board: Tile, ObjectId => objects: Object);
lookups!(Edition: DeckId => decks: Deck, CardId => cards: Card);
