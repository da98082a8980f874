//! Rewards, autoreset and rollback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::internal::agent::{Agent, Policy};
use crate::internal::game::{Options, Setup};
use crate::internal::nouns::Id;
use crate::{Error, Fault, Result};

const CONFIG: EnvConfig = EnvConfig {
    lanes: 4,
    threads: 1,
    max_steps: None,
    dense: false,
    strict: false,
    autoreset: Autoreset::Disabled,
};

fn options(players: &str) -> Options {
    Options::new(Options::parse_players(players, Agent::HUMAN, Agent::HUMAN).unwrap())
}

/// An environment with its buffers. Lane `i` begins with seed `i`.
struct Harness {
    env: Box<dyn VecEnv>,
    observations: Vec<f32>,
    masks: Vec<i8>,
}

impl Harness {
    fn new(options: &Options, config: EnvConfig) -> Self {
        let setup = EnvSetup::new(Setup::new(options).unwrap(), Some(0));
        let mut env = open(&EnvSpec::new(vec![setup], None, config)).unwrap();
        let mut observations = vec![0.0; config.lanes * env.spaces().observation_names.len()];
        let mut masks = vec![0; config.lanes * env.spaces().action_names.len()];
        let seeds: Vec<_> = (0..config.lanes as u64).map(Some).collect();
        let buffers = ObservationBuffers {
            observations: &mut observations,
            masks: &mut masks,
        };
        env.reset(&seeds, &vec![true; config.lanes], &[], buffers)
            .unwrap();
        Self {
            env,
            observations,
            masks,
        }
    }

    fn step(&mut self, actions: &[i64]) -> Result<Vec<StepResult>> {
        let buffers = ObservationBuffers {
            observations: &mut self.observations,
            masks: &mut self.masks,
        };
        self.env.step(actions, buffers)?;
        Ok(self.env.results().to_vec())
    }

    fn step_at_random(&mut self) -> Result<Vec<StepResult>> {
        self.step(&self.env.sample_actions()?)
    }

    /// The results of the first lane, up to the end of its game.
    fn finish_first_lane(&mut self) -> Vec<StepResult> {
        let mut results = Vec::new();
        loop {
            let result = self.step_at_random().unwrap()[0];
            results.push(result);
            if result.terminated || result.truncated {
                return results;
            }
        }
    }
}

#[test]
fn the_winner_gets_what_the_losers_lose() {
    let mut harness = Harness::new(&options("3"), EnvConfig { lanes: 1, ..CONFIG });
    let results = harness.finish_first_lane();
    let game = harness.env.game(0).unwrap();
    for seat in game.ruleset().seats() {
        let total: f32 = results
            .iter()
            .map(|result| result.rewards[seat.index()])
            .sum();
        let expected = if game.position().winners().contains(seat) {
            1.0
        } else {
            -0.5
        };
        assert_eq!(total, expected);
        assert_eq!(
            results
                .iter()
                .filter(|result| result.finished.contains(seat))
                .count(),
            1
        );
    }
}

#[test]
fn the_cap_truncates_with_no_reward() {
    let settings = vec![
        "rulings.cap=3".parse().unwrap(),
        "start_cash=100000".parse().unwrap(),
    ];
    let mut harness = Harness::new(
        &Options {
            settings,
            ..options("human,buyer")
        },
        EnvConfig { lanes: 1, ..CONFIG },
    );
    let last = *harness.finish_first_lane().last().unwrap();
    assert!(last.truncated && !last.terminated);
    assert_eq!(last.reward, 0.0);
}

#[test]
fn dense_rewards_add_up_to_the_change_in_the_share_of_worth() {
    let options = Options {
        rounds: Some(10),
        ..options("human,buyer")
    };
    let mut harness = Harness::new(
        &options,
        EnvConfig {
            lanes: 1,
            dense: true,
            ..CONFIG
        },
    );
    let share = |harness: &Harness| {
        let game = harness.env.game(0).unwrap();
        let worths: Vec<f32> = game
            .ruleset()
            .seats()
            .map(|seat| game.worth(seat).unwrap().0 as f32)
            .collect();
        worths[0] / (worths[0] + worths[1])
    };
    let before = share(&harness);
    let total: f32 = harness
        .finish_first_lane()
        .iter()
        .map(|result| result.reward)
        .sum();
    assert!(total != 0.0);
    assert!((total - (share(&harness) - before)).abs() < 1e-5);
}

#[test]
fn without_autoreset_a_finished_lane_needs_a_reset() {
    let mut harness = Harness::new(&options("human,buyer"), EnvConfig { lanes: 1, ..CONFIG });
    harness.finish_first_lane();
    assert_eq!(harness.step(&[0]).unwrap_err().fault(), Fault::NeedsReset);
}

#[test]
fn next_step_autoreset_deals_one_step_after_same_step_autoreset() {
    let open = |autoreset| {
        Harness::new(
            &options("human,buyer"),
            EnvConfig {
                lanes: 1,
                autoreset,
                ..CONFIG
            },
        )
    };
    let mut next_step = open(Autoreset::NextStep);
    let mut same_step = open(Autoreset::SameStep);
    next_step.finish_first_lane();
    same_step.finish_first_lane();
    assert_eq!(next_step.env.game(0).unwrap().number(), 0);
    assert_eq!(same_step.env.game(0).unwrap().number(), 1);
    assert_eq!(same_step.env.final_observation(0).0, next_step.observations);
    assert_eq!(same_step.env.finished_game(0).unwrap().unwrap().number(), 0);

    let dealt = next_step.step(&[0]).unwrap()[0];
    assert!(dealt.reward == 0.0 && !dealt.terminated);
    assert_eq!(next_step.observations, same_step.observations);
}

#[test]
fn an_illegal_action_gives_way_to_the_first_legal_one() {
    let mut harness = Harness::new(&options("human,buyer"), CONFIG);
    let mut twin = Harness::new(&options("human,buyer"), CONFIG);
    let results = harness.step(&[2, 0, 0, 0]).unwrap();
    twin.step(&[0; 4]).unwrap();
    assert!(results[0].illegal && !results[1].illegal);
    assert_eq!(harness.observations, twin.observations);
}

#[test]
fn a_refused_action_rolls_every_lane_back() {
    let mut harness = Harness::new(
        &options("human,buyer"),
        EnvConfig {
            strict: true,
            ..CONFIG
        },
    );
    let before = harness.env.snapshot();
    assert_eq!(
        harness.step(&[1, 1, 1, 2]).unwrap_err().fault(),
        Fault::Move
    );
    assert_eq!(harness.env.snapshot(), before);
}

#[test]
fn a_failing_opponent_rolls_every_lane_back() {
    let open = |fails: Arc<AtomicBool>| {
        let policy = Policy::new(None, move |rows, _, _| {
            if fails.load(Ordering::Relaxed) {
                return Err(Error::new(Fault::Callback, "no"));
            }
            Ok(vec![1; rows])
        });
        let options = Options::new(vec![Agent::HUMAN, Agent::policy(Arc::new(policy))]);
        Harness::new(
            &options,
            EnvConfig {
                lanes: 16,
                ..CONFIG
            },
        )
    };
    let fails = Arc::new(AtomicBool::new(false));
    let mut harness = open(fails.clone());
    let mut twin = open(Arc::default());

    fails.store(true, Ordering::Relaxed);
    assert_eq!(
        harness.step_at_random().unwrap_err().fault(),
        Fault::Callback
    );
    fails.store(false, Ordering::Relaxed);
    harness.step_at_random().unwrap();
    twin.step_at_random().unwrap();
    assert_eq!(harness.observations, twin.observations);
}

#[test]
fn threads_and_snapshots_change_no_episode() {
    let options = Options {
        rules: vec!["auction".into()],
        ..options("human,shrewd,random")
    };
    let config = EnvConfig {
        lanes: 12,
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let mut single = Harness::new(&options, config);
    for _ in 0..30 {
        single.step_at_random().unwrap();
    }
    let mut threaded = Harness::new(
        &options,
        EnvConfig {
            threads: 3,
            ..config
        },
    );
    threaded.env.restore(&single.env.snapshot()).unwrap();
    for _ in 0..30 {
        single.step_at_random().unwrap();
        threaded.step_at_random().unwrap();
        assert_eq!(single.observations, threaded.observations);
    }
}

#[test]
fn a_lanes_game_is_the_same_however_often_it_was_asked_for() {
    let config = EnvConfig {
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let mut watched = Harness::new(&options("human,buyer"), config);
    for step in 0..60 {
        watched.env.game(0).unwrap();
        watched.step_at_random().unwrap();
        if step % 7 == 0 {
            watched.env.game(0).unwrap();
            watched.env.roll_back().unwrap();
        }
        let mut fresh = Harness::new(&options("human,buyer"), config);
        fresh.env.restore(&watched.env.snapshot()).unwrap();
        assert_eq!(
            watched.env.game(0).unwrap().to_text(),
            fresh.env.game(0).unwrap().to_text()
        );
    }
}

#[test]
fn a_game_that_ended_in_a_call_that_is_rolled_back_is_forgotten() {
    let config = EnvConfig {
        lanes: 1,
        autoreset: Autoreset::SameStep,
        ..CONFIG
    };
    let mut harness = Harness::new(&options("human,buyer"), config);
    let last_finished = |harness: &Harness| {
        let game = harness.env.finished_game(0).unwrap();
        game.map(|game| game.to_text())
    };
    for _ in 0..3 {
        let before = last_finished(&harness);
        harness.finish_first_lane();
        assert_ne!(last_finished(&harness), before);
        harness.env.roll_back().unwrap();
        assert_eq!(last_finished(&harness), before);
        harness.finish_first_lane();
    }
}
