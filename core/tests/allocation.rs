//! What work allocates, which unlike its time is the same on every run. This is a program of its
//! own, because it counts every thread's allocations.

use std::alloc::System;
use std::sync::Mutex;

use europoly_core::game::{Options, Player, Setup};
use europoly_core::internal::gym::{self, EnvSetup, EnvSpec, ObservationBuffers, VecEnv};
use europoly_core::internal::session::{Account, Session};
use europoly_core::internal::{agent::Agent, game, nouns::Id, nouns::Seat};
use europoly_core::lab::{Batch, simulate};
use serde_json::json;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// The tests take turns.
static TURN: Mutex<()> = Mutex::new(());

/// The allocations and turns of one game in which nobody can go bankrupt.
fn count(rounds: u32, rules: &[&str]) -> (usize, u64) {
    let settings = vec!["start_cash=1000000".parse().unwrap()];
    let rules = rules.iter().map(|rule| rule.to_string()).collect();
    let players = vec![Player::Buyer, Player::Shrewd, Player::Random];
    let setup = Setup::new(&Options {
        settings,
        rules,
        rounds: Some(rounds),
        ..Options::new(players)
    })
    .unwrap();
    let region = Region::new(ALLOCATOR);
    let batch = Batch::new(1, 1);
    let tally = simulate(&setup, &batch, &mut |_| Ok(())).unwrap();
    let change = region.change();
    (
        change.allocations + change.reallocations,
        tally.report(&setup, &batch).turns,
    )
}

#[test]
fn a_turn_allocates_nothing() {
    let _turn = TURN.lock();
    for rules in [&[][..], &["jackpot"]] {
        // Even the shorter game is long enough for its rule to become machine code.
        let (few, short) = count(10_000, rules);
        let (many, long) = count(30_000, rules);
        assert!(long > short + 25_000);
        // Starting a thread allocates a little more or less from one run to the next.
        assert!(
            many <= few + 20,
            "{rules:?}: {few} allocations in {short} turns, and {many} in {long}"
        );
    }
}

/// Lanes of one learner against `buyer` under one rule, after a reset.
fn open(lanes: usize, rule: &str, settings: &[&str]) -> Box<dyn VecEnv> {
    let mut options = game::Options::new(vec![Agent::HUMAN, Agent::BUYER]);
    options.rules.push(rule.into());
    options.settings = settings.iter().map(|text| text.parse().unwrap()).collect();
    let config = json!({"lanes": lanes, "threads": 1, "dense": false, "strict": true, "autoreset": "NextStep"});
    let config = serde_json::from_value(config).unwrap();
    let setup = EnvSetup::new(game::Setup::new(&options).unwrap(), Some(0));
    let mut env = gym::open(&EnvSpec::new(vec![setup], None, config)).unwrap();
    let seeds = Vec::from_iter((0..lanes as u64).map(Some));
    call(&mut *env, |env, buffers| {
        env.reset(&seeds, &vec![true; lanes], &[], buffers).unwrap()
    });
    env
}

fn call(env: &mut dyn VecEnv, work: impl FnOnce(&mut dyn VecEnv, ObservationBuffers)) {
    let lanes = env.results().len();
    let observations = &mut vec![0.0; lanes * env.spaces().observation_names.len()];
    let masks = &mut vec![0; lanes * env.spaces().action_names.len()];
    work(
        env,
        ObservationBuffers {
            observations,
            masks,
        },
    );
}

fn step_at_random(env: &mut dyn VecEnv, steps: usize) {
    for _ in 0..steps {
        call(env, |env, buffers| {
            env.step(&env.sample_actions().unwrap(), buffers).unwrap()
        });
    }
}

#[test]
fn a_lane_under_a_small_rule_takes_under_4_kb() {
    let _turn = TURN.lock();
    // What is freed with the lanes leaves out the thread's working memory, which all lanes share.
    let bytes_freed = |lanes| {
        let mut env = open(lanes, "auction", &[]);
        step_at_random(&mut *env, 200);
        let region = Region::new(ALLOCATOR);
        drop(env);
        region.change().bytes_deallocated
    };
    let per_lane = (bytes_freed(1100) - bytes_freed(100)) / 1000;
    assert!(
        (1000..2800).contains(&per_lane),
        "{per_lane} bytes, beside a row of 600"
    );
}

#[test]
fn a_lanes_description_costs_the_same_in_any_round() {
    let _turn = TURN.lock();
    let mut env = open(1, "insurance", &["start_cash=1000000", "rounds=100000"]);
    let mut allocations_after = |steps| {
        step_at_random(&mut *env, steps);
        env.game(0).unwrap();
        let region = Region::new(ALLOCATOR);
        for _ in 0..20 {
            step_at_random(&mut *env, 1);
            let session = Session::scripted(env.game(0).unwrap());
            session.view(Seat::at(0)).describe(Account::Whole).unwrap();
        }
        region.change().allocations
    };
    let early = allocations_after(100);
    let late = allocations_after(3000);
    assert!(
        late < early * 3 / 2,
        "{early} allocations early, and {late} late"
    );
}
