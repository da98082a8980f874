//! What a pickled `Layout` holds.
#![no_main]

use std::sync::{Arc, LazyLock};

use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Adviser, Game, Options, Setup};
use europoly_core::internal::gym;
use europoly_core::internal::nouns::Id;
use europoly_core::internal::spaces::{Layout, Spaces};

/// The setups that the seed was laid out for.
static SETUPS: LazyLock<Vec<Setup>> = LazyLock::new(|| {
    let setup = |edition: &str, players, rules: &[&str]| {
        let mut options = Options::new(vec![Agent::RANDOM; players]);
        options.edition = edition.into();
        options.rules = rules.iter().map(|&rule| rule.into()).collect();
        options.rounds = Some(3);
        Setup::new(&options).unwrap()
    };
    vec![
        setup("standard", 2, &[]),
        setup("investor", 2, &["sealed", "goals", "houses"]),
    ]
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(json) = serde_json::from_str(text) else {
        return;
    };
    let Ok(layout) = Layout::from_json(&json) else {
        return;
    };
    assert_eq!(Layout::from_json(&layout.to_json()).unwrap(), layout);
    for setup in SETUPS.iter() {
        observe(&layout, setup);
    }
    gym::record(&SETUPS, None, Some(Arc::new(layout)), 1, 0..2, Some(1)).ok();
});

/// A layout that is accepted for a setup must show its games in finite numbers, with a legal action.
fn observe(layout: &Layout, setup: &Setup) {
    let Ok(spaces) = Spaces::within(Some(layout), &setup.rulebook.ruleset) else {
        return;
    };
    let mut game = Game::new(setup.clone(), 1, 0).unwrap();
    let mut random = Adviser::new(Agent::RANDOM, &game).unwrap();
    while let Ok(play) = random.advise(&game) {
        if let Some(seat) = game.position().step().decider() {
            let (observation, mask) = game.observation(&spaces, seat.index()).unwrap();
            assert_eq!(observation.len(), layout.observation_names.len());
            assert!(observation.iter().all(|entry| entry.is_finite()));
            let action = mask.iter().position(|&flag| flag == 1).unwrap();
            spaces
                .read_action(game.position(), action as i64, true)
                .unwrap();
        }
        game.play(play).unwrap();
    }
}
