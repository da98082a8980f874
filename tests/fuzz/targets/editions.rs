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
        // Its house rules are looked for only now, and may be refused.
        let may_have_rules = ["rules", "params", "tycoon"]
            .iter()
            .any(|word| text.contains(word));
        match Setup::with_edition(edition, &Options::new(vec![Agent::BUYER; 2])) {
            Ok(setup) => shared::exercise(Game::new(setup, 1, 0).unwrap()),
            Err(error) => assert!(may_have_rules, "{error}"),
        }
    }
});
