//! Words for objects, and for how players stand.

use super::moves::card_name;
use super::{Language, StyledText};
use crate::internal::edition::Edition;
use crate::internal::engine::{Step, Text};
use crate::internal::game::{Deed, GameView};
use crate::internal::nouns::{ObjectId, Party, Seat};
use crate::{Result, tr, tr_styled};

/// A player, or the bank.
pub(crate) fn party(edition: &Edition, party: Party, language: Language) -> StyledText {
    match party.seat() {
        Some(seat) => language.player(edition, seat),
        None => tr_styled!(language, "the_bank"),
    }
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
    if let Some(group) = edition.group_name(object) {
        parts.push(tr!(language, "object_group", group = language.name(group)));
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

/// Whether a player is bankrupt or must miss turns, what the house rules say about them, and the
/// cards that they hold.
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
    let mut parts = vec![format!("{note} {from_rules}").trim().to_owned()];
    parts.extend(hand(view, seat, language));
    let kept = position
        .kept_cards(&view.game.ruleset().edition, seat)
        .count();
    if kept > 0 {
        parts.push(tr!(language, "cards_kept", count = kept));
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join(", "))
}

/// The cards in a player's hand if the viewer may know them, and else their number. An empty hand
/// has no words.
pub(crate) fn hand(view: &GameView, holder: Seat, language: Language) -> Option<String> {
    let cards = match view.hand(holder) {
        Some(cards) if cards.is_empty() => return None,
        Some(cards) => Vec::from_iter(
            cards
                .iter()
                .map(|&card| card_name(view.game.ruleset(), card, language)),
        )
        .join(", "),
        None => view.hand_size(holder).to_string(),
    };
    Some(tr!(language, "cards_in_hand", cards))
}

/// A level by the edition's name for it, or else by its number.
pub fn level(edition: &Edition, level: u8, language: Language) -> String {
    match edition.level_name(level) {
        Some(name) => language.name(name).into(),
        None => tr!(language, "level", level),
    }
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
    let ruleset = view.game.ruleset();
    let rules = ruleset
        .secrets
        .iter()
        .map(|secret| ruleset[secret.die].rule);
    let in_words = |((name, number), rule): ((&str, Option<u8>), _)| {
        Some(format!(
            "{} {}",
            language.own_word(ruleset, rule, name),
            number?
        ))
    };
    view.secrets(holder)
        .zip(rules)
        .filter_map(in_words)
        .collect()
}
