//! What each field of the game, a player, an object, a square and a card holds. Luau's tables and
//! compiled code are both made from this.

use super::members::{CardField, GameField, ObjectField, PlayerField, SquareField};
use crate::internal::edition::{CardManner, Edition, EffectKey, TileKind};
use crate::internal::engine::{Ruleset, Scope};
use crate::internal::lua::runtime::fact::Fact;
use crate::internal::nouns::{CardId, Id, ObjectId, Seat, Set, Square};
use crate::internal::words::Word;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Nil,
    Number(i64),
    Text(&'a str),
    Square(Square),
    Object(ObjectId),
    // Frozen lists.
    Players,
    Objects,
    Peers(ObjectId),
    Costs(ObjectId),
    Params,
    /// With a seat's or an object's index, or 0 for the game.
    Vars(Scope, usize),
    Secrets(Seat),
    Changing(Fact),
    /// It is made from several facts each time that it is read.
    Held(Holding, Seat),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    Hand,
    HandSize,
    Kept,
}

/// The objects of an object's group, or itself alone if it has none.
pub fn peers(edition: &Edition, id: ObjectId) -> Set<ObjectId> {
    edition
        .group(id)
        .map_or(Set::only(id), |group| edition.members_of(group))
}

pub fn of_game<'a>(field: GameField) -> Field<'a> {
    match field {
        GameField::Round => Field::Changing(Fact::Round),
        GameField::Current => Field::Changing(Fact::Current),
        GameField::Players => Field::Players,
        GameField::Objects => Field::Objects,
        GameField::Params => Field::Params,
        GameField::Vars => Field::Vars(Scope::Game, 0),
    }
}

pub fn of_player(ruleset: &Ruleset, seat: Seat, field: PlayerField) -> Field<'_> {
    match field {
        PlayerField::Index => Field::Number(seat.index() as i64 + 1),
        PlayerField::Colour => Field::Text(&ruleset.edition[seat].id),
        PlayerField::Cash => Field::Changing(Fact::Cash(seat)),
        PlayerField::Worth => Field::Changing(Fact::Worth(seat)),
        PlayerField::Square => Field::Changing(Fact::Square(seat)),
        PlayerField::Eurobank => Field::Changing(Fact::Eurobank(seat)),
        PlayerField::Skips => Field::Changing(Fact::Skips(seat)),
        PlayerField::Bankrupt => Field::Changing(Fact::Bankrupt(seat)),
        PlayerField::Objects => Field::Changing(Fact::Holdings(seat)),
        PlayerField::Next => Field::Changing(Fact::Next(seat)),
        PlayerField::Home => Field::Square(ruleset.edition[seat].home),
        PlayerField::Hand => Field::Held(Holding::Hand, seat),
        PlayerField::HandSize => Field::Held(Holding::HandSize, seat),
        PlayerField::Kept => Field::Held(Holding::Kept, seat),
        PlayerField::Secrets => Field::Secrets(seat),
        PlayerField::Vars => Field::Vars(Scope::Player, seat.index()),
    }
}

pub fn of_object(ruleset: &Ruleset, id: ObjectId, field: ObjectField) -> Field<'_> {
    let object = &ruleset.edition[id];
    match field {
        ObjectField::Index => Field::Number(id.index() as i64 + 1),
        ObjectField::Id => Field::Text(&object.name.id),
        ObjectField::Price => Field::Number(object.price.0),
        ObjectField::Fee => Field::Changing(Fact::Fee(id)),
        ObjectField::Level => Field::Changing(Fact::Level(id)),
        ObjectField::Owner => Field::Changing(Fact::Owner(id)),
        ObjectField::Square => Field::Square(object.square),
        ObjectField::Group => ruleset.edition.group(id).map_or(Field::Nil, Field::Text),
        ObjectField::Levels => Field::Number(object.levels.len() as i64),
        ObjectField::Costs => Field::Costs(id),
        ObjectField::Peers => Field::Peers(id),
        ObjectField::Vars => Field::Vars(Scope::Object, id.index()),
    }
}

pub fn of_square(ruleset: &Ruleset, square: Square, field: SquareField) -> Field<'_> {
    let tile = &ruleset.edition[square];
    match (field, tile.kind) {
        (SquareField::Index, _) => Field::Number(square.index() as i64),
        (SquareField::Id, _) => Field::Text(&tile.name.id),
        (SquareField::Kind, _) if ruleset.edition.is_blank(square) => Field::Text("blank"),
        (SquareField::Kind, kind) => Field::Text(kind.name()),
        (SquareField::Object, TileKind::Object(id)) => Field::Object(id),
        (SquareField::Object, _) => Field::Nil,
    }
}

pub fn of_card(ruleset: &Ruleset, id: CardId, field: CardField) -> Field<'_> {
    let card = &ruleset.edition[id];
    let manner = ruleset.edition.manner(id);
    match field {
        CardField::Id => Field::Text(&card.name.id),
        CardField::Deck => Field::Text(&ruleset.edition[card.deck].name.id),
        CardField::Effect => Field::Text(match manner {
            CardManner::Usual => card.effect.parts().0.word(),
            CardManner::Text => "text",
            CardManner::Kept => EffectKey::Keep.word(),
            CardManner::Advance => EffectKey::AdvanceTo.word(),
        }),
        CardField::Amount if manner != CardManner::Usual => Field::Nil,
        CardField::Amount => card.effect.parts().1.map_or(Field::Nil, Field::Number),
    }
}
