//! `--set` and `--vary`, one to a line.
#![no_main]

mod shared;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Game, Options, Setup};
use europoly_core::internal::lab::Axis;

libfuzzer_sys::fuzz_target!(|text: &str| {
    text.parse::<Axis>().ok();
    let mut options = Options::new(vec![Agent::BUYER; 2]);
    options.settings = text.lines().filter_map(|line| line.parse().ok()).collect();
    if text.contains("rules.") {
        options.rules.push("jackpot".into());
    }
    if let Ok(setup) = Setup::new(&options) {
        shared::exercise(Game::new(setup, 1, 0).unwrap());
    }
});
