use super::*;
use crate::internal::nouns::{Euro, Id};
use crate::{ErrorKind, Fault};

fn extending(lines: &str) -> crate::Result<Edition> {
    Edition::parse(&format!("extends = 'standard'\n{lines}"), "mine.toml")
}

#[test]
fn tables_merge_and_a_cards_new_effect_replaces_its_old_one() {
    let edition =
        extending("objects.kiosk.price = 150\ndecks.police.cards.arrest.pay = 70").unwrap();
    assert_eq!(
        (edition.objects[0].price, edition.objects[0].fee),
        (Euro(150), Euro(50))
    );
    let arrest = edition
        .cards
        .iter()
        .find(|card| card.name.id == "arrest")
        .unwrap();
    assert_eq!(arrest.effect, CardEffect::Pay(Euro(70)));
}

#[test]
fn the_board_decides_what_is_in_the_game_and_in_what_order() {
    let edition = extending("board = ['hotel', 'blue', 'bank', 'red', 'kiosk', 'bank']").unwrap();
    assert_eq!(
        Vec::from_iter(edition.objects.iter().map(|object| &*object.name.id)),
        ["hotel", "kiosk"]
    );
    assert_eq!(
        Vec::from_iter(edition.colours.iter().map(|it| (&*it.id, it.home.index()))),
        [("red", 3), ("blue", 1)]
    );
    assert_eq!((edition.decks.len(), edition.cards.len()), (1, 4));
}

#[test]
fn a_mistake_names_its_line_and_its_cause() {
    for (line, cause) in [
        ("start_cahs = 1", "did you mean `start_cash`?"),
        ("move = 'both'", "unknown `move` value"),
        ("start = 'kosk'", "did you mean `kiosk`?"),
        ("start = 'chance'", "`chance` is on the board twice"),
        ("groups.fair = { en = 'Fair' }", "unknown group"),
        ("decks.bank.cards.tax.keep = false", "`keep` must be true"),
        (
            "decks.bank.cards.'*'.keep = true",
            "needs a card that is not kept",
        ),
        (
            "decks.bank.cards.tax.advance_to = 'zo'",
            "did you mean `zoo`?",
        ),
        ("start_cash = -1", "from 0 to 1000000, not -1"),
        ("dice.big = 'six'", "`big` must be a whole number"),
        ("rulings.start_pays = 'all'", "unknown `start_pays` value"),
        (
            "objects.kiosc.price = 1",
            "`fee` is missing from kiosc (did you mean `kiosk`?)",
        ),
        (
            "decks.bank.cards.taxx.copies = 2",
            "an effect is missing from taxx: one of collect, pay,",
        ),
        (
            "decks.bank.cards.x = { pay = 1, skip = 1 }",
            "exactly one effect",
        ),
        ("decks.bank.cards.x.go_to = 'zo'", "did you mean `zoo`?"),
        ("board = ['red', 'blue', 'red']", "on the board twice"),
        ("tolls.pass.fee = 1", "cannot be an id"),
        ("format = 2", "newer format"),
        ("start_cash = ", ""),
    ] {
        let error = extending(line).unwrap_err();
        assert_eq!(
            error.at().map(|at| (&*at.source, at.line)),
            Some(("mine.toml", Some(2))),
            "{error}"
        );
        assert!(
            error.fault() == Fault::File && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_setting_is_the_callers_fault_and_its_kind_is_data() {
    let error = Edition::load("standard", &["dice.bgi=4".parse().unwrap()]).unwrap_err();
    assert_eq!(
        (error.fault(), &*error.at().unwrap().source),
        (Fault::Usage, "dice.bgi")
    );
    assert!(
        matches!(error.kind(), ErrorKind::Unknown(it) if it.word == "bgi" && it.known == ["big", "small"])
    );
}

#[test]
fn an_edition_comes_back_from_its_source() {
    for (name, _) in SHIPPED_EDITIONS {
        let edition = Edition::load(name, &["start_cash=7".parse().unwrap()]).unwrap();
        assert_eq!(
            format!(
                "{:?}",
                Edition::from_source(&edition.source, "saved").unwrap()
            ),
            format!("{edition:?}")
        );
    }
}

#[test]
fn everybody_begins_on_the_start_and_any_start_can_be_named() {
    let edition = extending(
        "start = 'go'\nboard = ['kiosk', 'go', 'blue', 'zoo']\nsquares.blue.en = 'Harbour'",
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(edition.colours.iter().map(|colour| colour.home.index())),
        [1; 4]
    );
    let [go, blue] = [1, 2].map(Id::at);
    assert_eq!(
        (edition.start_owner(go), edition.start_owner(blue)),
        (None, Some(Id::at(1)))
    );
    assert_eq!(
        (edition.is_unnamed_start(go), &*edition[blue].name.en),
        (true, "Harbour")
    );
    assert!(edition.warnings.is_empty());
}
