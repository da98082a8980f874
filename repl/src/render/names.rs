//! Players, moves, objects and variables, in the table's language.

use europoly_core::edition::Edition;
use europoly_core::engine::{Scope, Step, Text};
use europoly_core::game::{Deed, Shown};
use europoly_core::nouns::{Id, ObjectId, Party};
use europoly_core::text::tidy;
use europoly_core::{Game, Move, Result, Seat};

use super::canvas::Ink;
use crate::language::{Language, tr};
use crate::terminal::styled;

/// A player's name in their colour.
pub fn player_name(edition: &Edition, seat: Seat, language: Language) -> String {
    styled(
        Ink::of(edition, seat).style(),
        language.colour(edition, seat),
    )
}

pub fn party_name(game: &Game, party: Party, language: Language) -> String {
    party.seat().map_or_else(
        || tr!(language, "the_bank"),
        |seat| player_name(&game.ruleset().edition, seat, language),
    )
}

/// A move in the table's language. In English that is the one notation.
pub fn spell(game: &Game, play: Move, language: Language) -> String {
    let notation = game.ruleset().spell(play);
    let Some((verb, rest)) = notation.split_once(' ') else {
        return language.word(&notation).into();
    };
    let named = move_name(game, play, language)
        .filter(|_| language != Language::En)
        .map(tidy);
    format!(
        "{} {}",
        language.word(verb),
        named.as_deref().unwrap_or(language.word(rest))
    )
}

/// The display name of the object or the player that a move names.
pub fn move_name(game: &Game, play: Move, language: Language) -> Option<&str> {
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    let id = match play {
        Move::Sell(object) => edition[object].name.id.clone(),
        Move::Answer(choice, option) => ruleset.option(choice, option),
        _ => return None,
    };
    let object = edition
        .objects
        .iter()
        .find(|object| object.name.id == id)
        .map(|object| language.name(&object.name));
    object.or_else(|| {
        ruleset
            .seats()
            .find(|&seat| edition[seat].id == id)
            .map(|seat| language.colour(edition, seat))
    })
}

pub fn terms(game: &Game, id: ObjectId, language: Language) -> Result<String> {
    Ok(worded_terms(game, id, &game.shown().deed(id)?, language))
}

pub fn worded_terms(game: &Game, id: ObjectId, deed: &Deed, language: Language) -> String {
    let terms = tr!(language, "object_terms", price = deed.price, fee = deed.fee);
    let group = game
        .ruleset()
        .edition
        .group(id)
        .map(|group| tr!(language, "object_group", group));
    let labels = (!deed.labels.is_empty()).then(|| captions(game, &deed.labels, language));
    Vec::from_iter([terms].into_iter().chain(group).chain(labels)).join(", ")
}

/// The rules' labels of an object, or their statuses of a player.
pub fn captions(game: &Game, texts: &[Text], language: Language) -> String {
    Vec::from_iter(
        texts
            .iter()
            .map(|text| language.text(text, &game.ruleset().edition)),
    )
    .join(", ")
}

/// How a player stands: out, or with turns to miss, and what the rules say of them.
pub fn status(shown: &Shown, seat: Seat, language: Language) -> Result<String> {
    let position = shown.game.position();
    let note = match position.skips(seat) {
        _ if !position.is_in(seat) => tr!(language, "board_bankrupt"),
        0 => String::new(),
        turns => tr!(language, "board_skips", turns),
    };
    Ok(format!(
        "{note} {}",
        captions(shown.game, &shown.statuses(seat)?, language)
    )
    .trim()
    .into())
}

/// The object and the sum that a step is about, if it has either.
pub fn stake(edition: &Edition, step: &Step, language: Language) -> Option<String> {
    let (object, amount) = step.stake();
    let object = object.map(|id| language.name(&edition[id].name).to_owned());
    object
        .into_iter()
        .chain(amount.map(|sum| sum.to_string()))
        .reduce(|object, sum| format!("{object}, {sum}"))
}

/// Those of a player's secrets that `viewer` may know.
pub fn secrets(game: &Game, seat: Seat, viewer: Option<Seat>, language: Language) -> Vec<String> {
    let shown = game.shown_to(viewer);
    shown
        .secrets(seat)
        .filter_map(|(name, number)| Some(format!("{} {}", language.word(name), number?)))
        .collect()
}

/// The house rules' variables that are not 0 or false, each with its holder. Unless `all` are
/// wanted, a rule's own label or status stands for them.
pub fn variables(game: &Game, language: Language, all: bool) -> Vec<String> {
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    let players = ruleset
        .seats()
        .map(|seat| (Scope::Player, seat.index(), language.colour(edition, seat)));
    let objects = edition
        .objects()
        .map(|(id, object)| (Scope::Object, id.index(), language.name(&object.name)));
    let mut shown = Vec::new();
    for (scope, index, holder) in [(Scope::Game, 0, "")]
        .into_iter()
        .chain(players)
        .chain(objects)
    {
        for (name, value) in game
            .vars(scope, index)
            .into_iter()
            .filter(|(_, value)| value != 0 && value != false)
        {
            let (rule, name) = name.rsplit_once('.').unwrap_or_default();
            let holder = if scope == Scope::Game {
                language.word(rule)
            } else {
                holder
            };
            let value = if value == true {
                tr!(language, "yes")
            } else {
                value.to_string()
            };
            if all || !ruleset.describes(rule, scope) {
                shown.push(format!("{} ({holder}): {value}", language.word(name)));
            }
        }
    }
    shown
}
