//! Moves and commands at the prompt.
#![no_main]

mod shared;

use std::sync::LazyLock;

use europoly_core::game::{Game, Options, Player, Setup};

/// With no house rules, and with some.
static SETUPS: LazyLock<[Setup; 2]> = LazyLock::new(|| {
    [&[][..], &["auction", "mortgage", "gamble"]].map(|rules| {
        let edition = "investor".into();
        let rules = rules.iter().map(|&rule| rule.into()).collect();
        let players = vec![Player::Human, Player::Buyer, Player::Human];
        Setup::new(&Options {
            edition,
            rules,
            rounds: Some(6),
            ..Options::new(players)
        })
        .unwrap()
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
