//! Plays the scenarios under `tests/scenarios`, as `europoly test` does.

use europoly_core::internal::lua::CLASSIC_RULES;
use europoly_core::lua::SHIPPED_RULES;

/// Every scenario of the files holds, and each of `names` has one.
fn check(files: &str, names: impl Iterator<Item = String>) {
    let mut text = String::new();
    for file in files
        .split(' ')
        .map(|file| format!("../tests/scenarios/{file}.txt"))
    {
        let outcomes = europoly_core::scenario::run(file.as_ref()).unwrap();
        let failures = Vec::from_iter(
            outcomes
                .into_iter()
                .filter_map(Result::err)
                .map(|error| error.to_string()),
        );
        assert!(failures.is_empty(), "\n{}", failures.join("\n"));
        text += &std::fs::read_to_string(file).unwrap();
    }
    names.for_each(|name| {
        assert!(
            text.contains(&format!("# {name}: ")),
            "{name} has no scenario"
        )
    });
}

#[test]
fn s1_to_s13() {
    check("sheet", (1..=13).map(|number| format!("S{number}")));
}

#[test]
fn r1_to_r18() {
    check("rulings", (1..=18).map(|number| format!("R{number}")));
}

#[test]
fn shipped_house_rules() {
    check(
        "house_rules actions_and_secrets trades_and_cards",
        SHIPPED_RULES.iter().map(|(name, _)| name.to_string()),
    );
}

#[test]
fn the_rules_of_classic() {
    check(
        "classic",
        CLASSIC_RULES.iter().map(|(name, _)| name.to_string()),
    );
}
