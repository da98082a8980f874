//! Editions.
#![no_main]

mod shared;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::edition::Edition;
use europoly_core::internal::game::{Game, Options, Setup};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // `extends` may name any file, and the fuzzer has no business reading this machine's.
    if !text.contains(['/', '\\'])
        && let Ok(edition) = Edition::parse(text, "fuzz.toml")
    {
        let setup = Setup::with_edition(edition, &Options::new(vec![Agent::BUYER; 2])).unwrap();
        shared::exercise(Game::new(setup, 1, 0).unwrap());
    }
});
