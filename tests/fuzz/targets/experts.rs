//! Experts' files, which are also what saved games and pickles carry of an expert.
#![no_main]

use std::sync::Arc;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::Expert;
use europoly_core::internal::game::{Adviser, Analyst, Game, Options, Setup};
use safetensors::SafeTensors;
use serde_json::Value as Json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    Expert::from_bytes(bytes, "fuzz.expert").ok();
    if let Some(bytes) = with_right_checksums(bytes)
        && let Ok(expert) = Expert::from_bytes(&bytes, "fuzz.expert")
    {
        let again = Expert::from_bytes(&expert.to_bytes().unwrap(), "saved").unwrap();
        assert_eq!(again.games(), expert.games());
        play(expert);
    }
});

/// The same file with its checksums mended, so that the fuzzer gets past them.
fn with_right_checksums(bytes: &[u8]) -> Option<Vec<u8>> {
    let (_, header) = SafeTensors::read_metadata(bytes).ok()?;
    let tensors = SafeTensors::deserialize(bytes).ok()?;
    let weights = tensors.tensor("weights").ok()?;
    let habits = tensors.tensor("habits").ok()?;

    let text = header.metadata().as_ref()?.get("europoly")?;
    let mut metadata: Json = serde_json::from_str(text).ok()?;
    let fields = metadata.as_object_mut()?;
    fields.remove("header_checksum");
    let checksum = crc32fast::hash(&[weights.data(), habits.data()].concat());
    fields.insert("checksum".into(), checksum.into());

    let entries = [("europoly".into(), metadata.to_string())];
    safetensors::serialize(tensors.tensors(), Some(entries.into())).ok()
}

/// An expert that is accepted for the rules of the seed must make legal moves and give real chances.
fn play(expert: Expert) -> Option<()> {
    let agent = Agent::expert(Arc::new(expert), None);
    let mut options = Options::new(vec![agent.clone(); 2]);
    options.rules.push("sealed".into());
    let mut game = Game::new(Setup::new(&options).ok()?, 1, 0).unwrap();
    let mut adviser = Adviser::new(agent, &game).unwrap();
    for _ in 0..8 {
        game.play(adviser.advise(&game).unwrap()).unwrap();
    }
    let chances = Analyst::seated(&game)?.chances(&game, None).unwrap();
    assert!(chances.iter().all(|chance| (0.0..=1.001).contains(chance)));
    Some(())
}
