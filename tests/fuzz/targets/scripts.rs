//! House rules' text.
#![no_main]

mod shared;

use europoly_core::game::{Game, Options, Player, Setup};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let file = std::env::temp_dir().join(format!("europoly-fuzz-{}.lua", std::process::id()));
    std::fs::write(&file, text).unwrap();
    let options = Options {
        rules: vec![file.display().to_string()],
        ..Options::new(vec![Player::Buyer; 3])
    };
    Setup::new(&options)
        .and_then(|setup| Game::new(setup, 1, 0))
        .map(shared::exercise)
        .ok();
    std::fs::remove_file(file).unwrap();
});
