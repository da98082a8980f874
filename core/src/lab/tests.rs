//! Seating, variance reduction, merging and ratings.

use serde_json::json;

use super::*;
use crate::internal::agent::Agent;
use crate::internal::game::{Options, Setup};
use crate::internal::playout::Seating;

fn options(players: &str) -> Options {
    let players = Options::parse_players(players, Agent::BUYER, Agent::BUYER).unwrap();
    Options {
        rounds: Some(30),
        ..Options::new(players)
    }
}

fn setup(players: &str) -> Setup {
    Setup::new(&options(players)).unwrap()
}

fn report(setup: &Setup, experiment: Experiment) -> Report {
    simulate(setup, &experiment, &mut |_| Ok(())).unwrap()
}

#[test]
fn a_report_is_the_same_for_any_threads() {
    let setup = setup("shrewd,buyer,random");
    let [single, threaded] = [1, 3].map(|threads| {
        let experiment = Experiment::new(Batch::new(1, 300).on_threads(Some(threads)));
        report(
            &setup,
            experiment.with_seating(Seating::Rotating).with_detail(true),
        )
    });
    assert_eq!(json!(single), json!(threaded));
}

#[test]
fn shards_merge_into_the_whole() {
    let setup = setup("shrewd,buyer");
    let shard = |first_game, games| {
        Experiment::new(Batch::new(1, games).starting_at(first_game)).with_detail(true)
    };
    let mut merged = tally(&setup, &shard(0, 70), &mut |_| Ok(())).unwrap();
    merged.merge(tally(&setup, &shard(70, 30), &mut |_| Ok(())).unwrap());
    let whole = shard(0, 100);
    assert_eq!(
        json!(Report::new(&merged, &setup, &whole)),
        json!(report(&setup, whole))
    );
}

#[test]
fn duplicate_deals_cancel_the_luck_between_equal_bots() {
    let players = ["a", "b"].map(|name| Agent::BUYER.named(name).unwrap());
    let setup = Setup::new(&options("2").with_players(players.into())).unwrap();
    let duplicate = VarianceReduction::new(true, false);
    let report = report(
        &setup,
        Experiment::new(Batch::new(1, 101)).with_variance_reduction(duplicate),
    );
    assert_eq!(report.games, 102);
    assert_eq!(
        [report.bots[0].rate.win_rate, report.bots[1].rate.win_rate],
        [0.5, 0.5]
    );
}

#[test]
fn a_setup_does_not_differ_from_itself() {
    let setup = setup("shrewd,buyer");
    let experiment = Experiment::new(Batch::new(1, 100));
    let comparison = compare(&setup, &setup, &experiment, None, &mut drop).unwrap();
    assert!(comparison.differences.len() > 10);
    for difference in comparison.differences {
        assert_eq!(difference.interval, [0.0, 0.0], "{}", difference.name);
    }
}

#[test]
fn two_ratings_differ_by_the_odds_of_their_games() {
    let experiment = Experiment::new(Batch::new(1, 1000));
    let league = league(&options("random,shrewd"), &experiment, &mut drop).unwrap();
    let [first, second] = &league.ratings[..] else {
        panic!("two were entered")
    };
    assert_eq!(first.bot, "shrewd");
    assert!((first.rating + second.rating).abs() < 1e-9);

    let mut pairings = league.tournament.results.iter();
    let pairing = pairings.find(|pairing| pairing.bot == "shrewd").unwrap();
    let wins = 1000.0 * pairing.rate.win_rate;
    let odds = (wins + 0.5) / (1000.0 - wins + 0.5);
    assert!((first.rating - second.rating - 400.0 * odds.log10()).abs() < 1e-4);
    assert!(first.interval[0] > 0.0 && first.interval[1] > first.rating);
}
