//! Moves and commands at the prompt.
#![no_main]

mod shared;

use std::sync::LazyLock;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Game, Options, Setup};

/// With no house rules, and with some.
static SETUPS: LazyLock<[Setup; 2]> = LazyLock::new(|| {
    [
        &[][..],
        &["auction", "mortgage", "gamble", "offer", "tricks"],
    ]
    .map(|rules| {
        let mut options = Options::new(vec![Agent::HUMAN, Agent::BUYER, Agent::HUMAN]);
        options.edition = "investor".into();
        options.rules = rules.iter().map(|&rule| rule.into()).collect();
        options.rounds = Some(6);
        Setup::new(&options).unwrap()
    })
});

libfuzzer_sys::fuzz_target!(|lines: &str| {
    // Making a Lua VM takes many times as long as a command, so only some inputs have one.
    let mut game = Game::new(
        SETUPS[usize::from(lines.len().is_multiple_of(16))].clone(),
        1,
        0,
    )
    .unwrap();
    game.manual = lines.starts_with(' ');
    let game = europoly_repl::rehearse(game, lines).unwrap();
    game.position().verify(game.ruleset()).unwrap();
    if lines.len() % 64 < 2 {
        shared::exercise(game);
    }
});
