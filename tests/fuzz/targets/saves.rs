//! Saved games, which are also what a pickled `Game` holds.
#![no_main]

mod shared;

use europoly_core::internal::game::Game;
use serde_json::Value as Json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    Game::from_text(text, "fuzz.json").ok();
    // The checksum is made right, so that the fuzzer gets past it.
    if let Ok(Json::Object(mut saved)) = serde_json::from_str(text) {
        saved.remove("checksum");
        let mut saved = Json::Object(saved);
        saved.sort_all_objects();
        saved["checksum"] = format!("{:08x}", crc32fast::hash(saved.to_string().as_bytes())).into();
        Game::from_text(&saved.to_string(), "fuzz.json")
            .map(shared::exercise)
            .ok();
    }
});
