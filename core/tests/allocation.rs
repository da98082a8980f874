//! A turn allocates nothing. This is a program of its own, because it counts every thread's
//! allocations.

use std::alloc::System;

use europoly_core::game::{Options, Player, Setup};
use europoly_core::lab::{Batch, simulate};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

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
    for rules in [&[][..], &["jackpot"]] {
        let (few, short) = count(100, rules);
        let (many, long) = count(10_000, rules);
        assert!(long > short + 25_000);
        // Starting a thread allocates a little more or less from one run to the next.
        assert!(
            many <= few + 20,
            "{rules:?}: {few} allocations in {short} turns, and {many} in {long}"
        );
    }
}
