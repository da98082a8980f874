//! What a pickled environment holds: `[setup, config, lanes]`.
#![no_main]

use std::sync::Arc;

use europoly_core::internal::agent::{Agent, Policy};
use europoly_core::internal::game::Setup;
use europoly_core::internal::gym::{self, EnvConfig, EnvSetup, EnvSpec, ObservationBuffers};
use serde_json::Value as Json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    run(text);
});

/// Returns `None` as soon as the pickle is refused.
fn run(text: &str) -> Option<()> {
    let (setup, config, snapshot): (Json, Json, Json) = serde_json::from_str(text).ok()?;
    let seat = serde_json::from_value(config["seat"].clone()).ok()?;
    let mut config: EnvConfig = serde_json::from_value(config).ok()?;
    config.lanes = config.lanes.min(4);
    config.threads = 1;

    let always_pass = Arc::new(Policy::new(None, |rows, _, _| Ok(vec![0; rows])));
    let setup = Setup::from_json(&setup)
        .ok()?
        .with_policies(|_| Agent::policy(always_pass.clone()));
    let mut env = gym::open(&EnvSpec::new(
        vec![EnvSetup::new(setup, seat)],
        None,
        config,
    ))
    .ok()?;
    env.restore(&snapshot).ok()?;

    let mut observations = vec![0.0; config.lanes * env.spaces().observation_names.len()];
    let mut masks = vec![0; config.lanes * env.spaces().action_names.len()];
    for _ in 0..12 {
        env.game(0).ok();
        let buffers = ObservationBuffers {
            observations: &mut observations,
            masks: &mut masks,
        };
        env.step(&vec![1; config.lanes], buffers).ok();
    }
    Some(())
}
