//! Words for moves, objects, players' states and variables.

use super::{Language, StyledText};
use crate::internal::edition::Edition;
use crate::internal::engine::{Move, Ruleset, Scope, Step, Text};
use crate::internal::game::{Deed, Game, GameView};
use crate::internal::nouns::{Id, ObjectId, Party, Seat};
use crate::internal::text::tidy;
use crate::{Result, tr, tr_styled};

/// A player, or the bank.
pub(crate) fn party(edition: &Edition, party: Party, language: Language) -> StyledText {
    match party.seat() {
        Some(seat) => language.player(edition, seat),
        None => tr_styled!(language, "the_bank"),
    }
}

/// A move as it is typed in `language`. In English, that is the engine's own notation.
pub fn spell(ruleset: &Ruleset, play: Move, language: Language) -> String {
    let notation = ruleset.spell(play);
    let Some((verb, argument)) = notation.split_once(' ') else {
        return language.word(&notation).into();
    };
    let argument = match named_by(ruleset, play, language) {
        Some(name) if language != Language::En => tidy(name),
        _ => language.word(argument).into(),
    };
    format!("{} {argument}", language.word(verb))
}

/// The name of the object or the player that a move is about, if it is about one.
pub(crate) fn named_by(ruleset: &Ruleset, play: Move, language: Language) -> Option<&str> {
    let edition = &ruleset.edition;
    let id = match play {
        Move::Sell(object) => return Some(language.name(&edition[object].name)),
        Move::Answer(choice, option) => ruleset.option(choice, option),
        _ => return None,
    };
    if let Some(object) = edition.objects.iter().find(|object| object.name.id == id) {
        return Some(language.name(&object.name));
    }
    let seat = ruleset.seats().find(|&seat| edition[seat].id == id)?;
    Some(language.colour(edition, seat))
}

/// An object's price, fee, group and labels.
pub(crate) fn terms(
    edition: &Edition,
    object: ObjectId,
    deed: &Deed,
    language: Language,
) -> String {
    let mut parts = vec![tr!(
        language,
        "object_terms",
        price = deed.price,
        fee = deed.fee
    )];
    if let Some(group) = edition.group(object) {
        parts.push(tr!(language, "object_group", group));
    }
    if !deed.labels.is_empty() {
        parts.push(captions(edition, &deed.labels, language));
    }
    parts.join(", ")
}

/// The house rules' labels of an object, or their statuses of a player, in one line.
pub fn captions(edition: &Edition, texts: &[Text], language: Language) -> String {
    StyledText::join(texts.iter().map(|text| language.text(text, edition)), ", ").plain()
}

/// Whether a player is bankrupt or must miss turns, and what the house rules say about them.
pub fn status(view: &GameView, seat: Seat, language: Language) -> Result<String> {
    let position = view.game.position();
    let turns = position.skips(seat);
    let note = if !position.is_in(seat) {
        tr!(language, "board_bankrupt")
    } else if turns > 0 {
        tr!(language, "board_skips", turns)
    } else {
        String::new()
    };
    let from_rules = captions(
        &view.game.ruleset().edition,
        &view.statuses(seat)?,
        language,
    );
    Ok(format!("{note} {from_rules}").trim().into())
}

/// The object and the sum that a step is about, if it has either.
pub fn stake(edition: &Edition, step: &Step, language: Language) -> Option<String> {
    let (object, amount) = step.stake();
    let object = object.map(|id| language.name(&edition[id].name));
    match (object, amount) {
        (Some(object), Some(amount)) => Some(format!("{object}, {amount}")),
        (Some(object), None) => Some(object.into()),
        (None, amount) => amount.map(|amount| amount.to_string()),
    }
}

/// The secrets of `holder` that the viewer may know.
pub(crate) fn secrets(view: &GameView, holder: Seat, language: Language) -> Vec<String> {
    let known = view
        .secrets(holder)
        .filter_map(|(name, number)| Some((name, number?)));
    known
        .map(|(name, number)| format!("{} {number}", language.word(name)))
        .collect()
}

/// The house rules' variables that are not 0 or false, each with its holder.
pub(crate) fn all_variables(game: &Game, language: Language) -> Vec<String> {
    variables(game, language, |_, _| true)
}

/// The same, without those that a rule shows by a label or a status of its own.
pub fn unlabelled_variables(game: &Game, language: Language) -> Vec<String> {
    variables(game, language, |rule, scope| {
        !game.ruleset().describes(rule, scope)
    })
}

/// `includes` is given the name of a variable's rule, and its scope.
fn variables(
    game: &Game,
    language: Language,
    includes: impl Fn(&str, Scope) -> bool,
) -> Vec<String> {
    let ruleset = game.ruleset();
    let edition = &ruleset.edition;
    let mut holders = vec![(Scope::Game, 0, None)];
    holders.extend(ruleset.seats().map(|seat| {
        (
            Scope::Player,
            seat.index(),
            Some(language.colour(edition, seat)),
        )
    }));
    holders.extend(
        edition
            .objects()
            .map(|(id, object)| (Scope::Object, id.index(), Some(language.name(&object.name)))),
    );

    let mut lines = Vec::new();
    for (scope, index, holder) in holders {
        for (full_name, value) in game.vars(scope, index) {
            let (rule, name) = full_name.rsplit_once('.').unwrap_or_default();
            if value == 0 || value == false || !includes(rule, scope) {
                continue;
            }
            // A variable of the whole game is shown as its rule's.
            let holder = holder.unwrap_or(language.word(rule));
            let value = if value == true {
                tr!(language, "yes")
            } else {
                value.to_string()
            };
            lines.push(format!("{} ({holder}): {value}", language.word(name)));
        }
    }
    lines
}
