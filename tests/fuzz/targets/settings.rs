//! `--set` and `--vary`, one to a line.
#![no_main]

mod shared;

use europoly_core::edition::Setting;
use europoly_core::game::{Game, Options, Player, Setup};
use europoly_core::lab::Axis;

libfuzzer_sys::fuzz_target!(|text: &str| {
    text.parse::<Axis>().ok();
    let settings: Vec<Setting> = text.lines().filter_map(|line| line.parse().ok()).collect();
    let rules = if text.contains("rules.") {
        vec!["jackpot".into()]
    } else {
        Vec::new()
    };
    if let Ok(setup) = Setup::new(&Options {
        settings,
        rules,
        ..Options::new(vec![Player::Buyer; 2])
    }) {
        shared::exercise(Game::new(setup, 1, 0).unwrap());
    }
});
