//! Players, moves, objects and variables, in the table's language.

use europoly_core::edition::Edition;
use europoly_core::engine::Scope;
use europoly_core::nouns::{Id, ObjectId, Party};
use europoly_core::text::tidy;
use europoly_core::{Game, Move, Seat};

use super::canvas::Ink;
use crate::language::{Language, tr};
use crate::terminal::styled;

/// A player's name in their colour.
pub fn player_name(edition: &Edition, seat: Seat, language: Language) -> String {
    styled(Ink::of(edition, seat).style(), language.colour(edition, seat))
}

pub fn party_name(game: &Game, party: Party, language: Language) -> String {
    party.seat().map_or_else(|| tr!(language, "the_bank"), |seat| player_name(&game.ruleset().edition, seat, language))
}

/// A move in the table's language. In English that is the one notation.
pub fn spell(game: &Game, play: Move, language: Language) -> String {
    let notation = game.ruleset().spell(play);
    let Some((verb, rest)) = notation.split_once(' ') else { return language.word(&notation).into() };
    let named = move_name(game, play, language).filter(|_| language != Language::En).map(tidy);
    format!("{} {}", language.word(verb), named.as_deref().unwrap_or(language.word(rest)))
}

/// The display name of the object or the player that a move names.
pub fn move_name(game: &Game, play: Move, language: Language) -> Option<&str> {
    let (ruleset, edition) = (game.ruleset(), &game.ruleset().edition);
    let id = match play {
        Move::Sell(object) => &edition[object].name.id,
        Move::Answer(choice, option) => &ruleset[choice].options[option.index()],
        _ => return None,
    };
    let object = edition.objects.iter().find(|object| object.name.id == *id).map(|object| language.name(&object.name));
    object.or_else(|| ruleset.seats().find(|&seat| edition[seat].id == *id).map(|seat| language.colour(edition, seat)))
}

pub fn terms(game: &Game, id: ObjectId, language: Language) -> String {
    let object = &game.ruleset().edition[id];
    tr!(language, "object_terms", price = object.price, fee = game.position().fee(object))
}

/// The house rules' variables that are not 0 or false, each with its holder.
pub fn variables(game: &Game, language: Language) -> Vec<String> {
    let (ruleset, edition) = (game.ruleset(), &game.ruleset().edition);
    let players = ruleset.seats().map(|seat| (Scope::Player, seat.index(), language.colour(edition, seat)));
    let objects = edition.objects().map(|(id, object)| (Scope::Object, id.index(), language.name(&object.name)));
    let mut shown = Vec::new();
    for (scope, index, holder) in [(Scope::Game, 0, "")].into_iter().chain(players).chain(objects) {
        for (name, value) in game.vars(scope, index).into_iter().filter(|(_, value)| value != 0 && value != false) {
            let (rule, name) = name.rsplit_once('.').unwrap_or_default();
            let holder = if scope == Scope::Game { language.word(rule) } else { holder };
            let value = if value == true { tr!(language, "yes") } else { value.to_string() };
            shown.push(format!("{} ({holder}): {value}", language.word(name)));
        }
    }
    shown
}
