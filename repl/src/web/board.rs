//! The board as a page draws it. `repl/web/common/types.js` describes each key.

use europoly_core::internal::edition::{Edition, TileKind};
use europoly_core::internal::game::{Deed, Game, GameView};
use europoly_core::internal::narration::{Language, names, variables};
use europoly_core::internal::nouns::{Id, ObjectId, Seat, Square, numbered};
use europoly_core::{Error, Result};
use serde_json::{Value as Json, json};

use crate::render::Ink;

/// What never changes in a game: the squares, the objects and who plays.
pub fn plan(game: &Game, language: Language) -> Json {
    let edition = &game.ruleset().edition;
    let mut groups: Vec<&str> = Vec::new();
    for group in edition.objects().filter_map(|(id, _)| edition.group(id)) {
        if !groups.contains(&group) {
            groups.push(group);
        }
    }
    let squares = numbered(&edition.board).map(|(square, _)| square_plan(game, square, language));
    let objects = edition.objects();
    let objects = objects.map(|(id, _)| object_plan(edition, id, &groups, language));
    let players = game.ruleset().seats();
    json!({
        "title": language.name(&edition.name),
        "squares": Json::from_iter(squares),
        "objects": Json::from_iter(objects),
        "players": Json::from_iter(players.map(|seat| player_plan(game, seat, language))),
        "eurobank": edition.eurobank,
        "dice": [edition.big, edition.small],
        "bonus": edition.start_bonus,
    })
}

fn square_plan(game: &Game, square: Square, language: Language) -> Json {
    let edition = &game.ruleset().edition;
    let kind = edition[square].kind;
    let owner = edition.start_owner(square).map(Id::index);
    json!({
        "name": language.square(edition, square),
        "kind": if edition.is_blank(square) { "blank" } else { kind.name() },
        "object": if let TileKind::Object(id) = kind { Some(id.index()) } else { None },
        "home": owner.filter(|&seat| seat < game.ruleset().players),
    })
}

fn object_plan(edition: &Edition, id: ObjectId, groups: &[&str], language: Language) -> Json {
    let object = &edition[id];
    let group = edition.group_name(id).map(|name| {
        let number = groups.iter().position(|&group| group == name.id);
        json!({ "number": number, "name": language.name(name) })
    });
    let levels = (1..).zip(&object.levels).map(|(number, level)| {
        let name = names::level(edition, number, language);
        json!({ "name": name, "cost": level.cost, "fee": level.fee })
    });
    json!({ "square": object.square.index(), "group": group, "levels": Json::from_iter(levels) })
}

fn player_plan(game: &Game, seat: Seat, language: Language) -> Json {
    let edition = &game.ruleset().edition;
    let ink = match Ink::of(edition, seat) {
        Ink::Colour(colour) => format!("{colour:?}").to_lowercase(),
        _ => "ink".into(),
    };
    json!({
        "name": language.player_name(edition, seat),
        "colour": edition[seat].id,
        "ink": ink,
        "isBot": !game.is_human(seat),
    })
}

/// The sums and the captions that the house rules make, with the error of a rule that failed at
/// them. From there on, sums are as the edition prints them.
pub fn terms(
    view: &GameView,
    deeds: &Result<Vec<Deed>>,
    language: Language,
) -> (Json, Option<Error>) {
    let game = view.game;
    let edition = &game.ruleset().edition;
    let mut failure = deeds.as_ref().err().cloned();

    let mut prices = Vec::new();
    let mut fees = Vec::new();
    let mut labels = Vec::new();
    for (square, tile) in numbered(&edition.board) {
        fees.push(match tile.kind {
            TileKind::Object(id) => {
                let deed = deeds.as_ref().ok().map(|deeds| &deeds[id.index()]);
                let captions = deed.map_or(&[][..], |deed| &deed.labels);
                labels.push(names::captions(edition, captions, language));
                prices.push(deed.map_or(edition[id].price, |deed| deed.price));
                Some(deed.map_or(game.position().fee(&edition[id]), |deed| deed.fee))
            }
            TileKind::Toll(printed) if !edition.is_blank(square) => {
                until_failure(&mut failure, || view.toll(square, printed)).or(Some(printed))
            }
            _ => None,
        });
    }

    let mut worths = Vec::new();
    let mut statuses = Vec::new();
    for seat in game.ruleset().seats() {
        worths.push(until_failure(&mut failure, || view.worth(seat)));
        let status = until_failure(&mut failure, || names::status(view, seat, language));
        statuses.push(status.unwrap_or_default());
    }

    let terms = json!({
        "prices": prices,
        "fees": fees,
        "labels": labels,
        "worths": worths,
        "statuses": statuses,
        "notes": variables::unlabelled(game, language).join(", "),
    });
    (terms, failure)
}

/// Asks the rules nothing more once they have failed, since a runaway would be slow each time.
fn until_failure<T>(failure: &mut Option<Error>, ask: impl FnOnce() -> Result<T>) -> Option<T> {
    if failure.is_some() {
        return None;
    }
    ask().map_err(|error| *failure = Some(error)).ok()
}
