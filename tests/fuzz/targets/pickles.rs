//! What a pickled environment holds: `[setup, config, lanes]`.
#![no_main]

use europoly_core::game::Setup;
use europoly_core::gym::{Config, Frame, Policies, open_lanes};
use serde_json::Value as Json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok((setup, config, stored)) = serde_json::from_str::<(Json, Config, Json)>(text) else {
        return;
    };
    let config = Config {
        lanes: config.lanes.min(4),
        threads: 1,
        ..config
    };
    let Ok(mut lanes) = Setup::from_json(&setup).and_then(|setup| open_lanes(&setup, config))
    else {
        return;
    };
    let mut observations = vec![0.0; config.lanes * lanes.spaces().observation_names.len()];
    let mut masks = vec![0; config.lanes * lanes.spaces().action_names.len()];
    let policies: Policies = &mut |_, rows, _, _| Ok(vec![0; rows]);
    if lanes.restore(&stored).is_ok() {
        for _ in 0..12 {
            lanes.game(0).ok();
            lanes
                .step(
                    &vec![1; config.lanes],
                    Frame {
                        observations: &mut observations,
                        masks: &mut masks,
                    },
                    policies,
                )
                .ok();
        }
    }
});
