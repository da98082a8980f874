//! Moves and commands at the prompt.
#![no_main]

mod shared;

use std::sync::LazyLock;

use europoly_core::game::{Game, Options, Player, Setup};

static SETUP: LazyLock<Setup> = LazyLock::new(|| {
    let (edition, rules) = ("investor".into(), ["auction", "mortgage", "gamble"].map(String::from).into());
    let players = vec![Player::Human, Player::Buyer, Player::Human];
    Setup::new(&Options { edition, rules, rounds: Some(6), ..Options::new(players) }).unwrap()
});

libfuzzer_sys::fuzz_target!(|lines: &str| {
    let mut game = Game::new(SETUP.clone(), 1, 0).unwrap();
    game.manual = lines.starts_with(' ');
    let game = europoly_repl::rehearse(game, lines).unwrap();
    game.position().verify(game.ruleset()).unwrap();
    // Opening a saved game loads its scripts afresh, which takes a hundred times as long as the commands.
    if lines.len().is_multiple_of(64) {
        shared::exercise(game);
    }
});
