//! House rules' text.
#![no_main]

mod shared;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Game, Options, Setup};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = std::env::temp_dir().join(format!("europoly-fuzz-{}.lua", std::process::id()));
    std::fs::write(&file, text).unwrap();
    let mut options = Options::new(vec![Agent::BUYER; 3]);
    options.rules.push(file.display().to_string());
    Setup::new(&options)
        .and_then(|setup| Game::new(setup, 1, 0))
        .map(shared::exercise)
        .ok();
    std::fs::remove_file(file).unwrap();
});
