//! Seating, variance reduction, merging and ratings.

use serde_json::json;

use super::*;
use crate::game::{Options, Player, Setup};

fn options(players: &str) -> Options {
    Options {
        rounds: Some(30),
        ..Options::new(Options::seat(players, Player::Buyer, Player::Buyer).unwrap())
    }
}

fn setup(players: &str) -> Setup {
    Setup::new(&options(players)).unwrap()
}

#[test]
fn a_report_is_the_same_for_any_threads() {
    let batch = |threads| Batch {
        threads: Some(threads),
        rotate: true,
        detail: true,
        ..Batch::new(1, 300)
    };
    let setup = setup("shrewd,buyer,random");
    assert_eq!(
        json!(batch(1).report(&setup).unwrap()),
        json!(batch(3).report(&setup).unwrap())
    );
}

#[test]
fn shards_merge_into_the_whole() {
    let setup = setup("shrewd,buyer");
    let batch = |first_game, games| Batch {
        first_game,
        detail: true,
        ..Batch::new(1, games)
    };
    let mut merged = simulate(&setup, &batch(0, 70), &mut |_| Ok(())).unwrap();
    merged.merge(simulate(&setup, &batch(70, 30), &mut |_| Ok(())).unwrap());
    assert_eq!(
        json!(merged.report(&setup, &batch(0, 100))),
        json!(batch(0, 100).report(&setup).unwrap())
    );
}

#[test]
fn duplicate_deals_cancel_the_luck_between_equal_bots() {
    let players = vec![
        Player::Buyer.named("a").unwrap(),
        Player::Buyer.named("b").unwrap(),
    ];
    let setup = Setup::new(&Options {
        players,
        ..options("2")
    })
    .unwrap();
    let report = Steadying::new(true, false)
        .report(&setup, &Batch::new(1, 101), &mut |_| Ok(()))
        .unwrap();
    assert_eq!(report.games, 102);
    assert_eq!(
        [report.bots[0].rate.win_rate, report.bots[1].rate.win_rate],
        [0.5, 0.5]
    );
}

#[test]
fn a_setup_does_not_differ_from_itself() {
    let setup = setup("shrewd,buyer");
    let comparison = compare(&setup, &setup, &Batch::new(1, 100), None, &mut drop).unwrap();
    assert!(comparison.differences.len() > 10);
    assert!(
        comparison
            .differences
            .iter()
            .all(|difference| difference.interval == [0.0, 0.0])
    );
}

#[test]
fn two_ratings_differ_by_the_odds_of_their_games() {
    let league = league(
        &options("random,shrewd"),
        &Batch::new(1, 1000),
        Steadying::default(),
        &mut drop,
    )
    .unwrap();
    let [first, second] = &league.ratings[..] else {
        panic!("two were entered")
    };
    assert_eq!(first.bot, "shrewd");
    assert!((first.rating + second.rating).abs() < 1e-9);

    let pairing = league
        .tournament
        .results
        .iter()
        .find(|pairing| pairing.bot == "shrewd")
        .unwrap();
    let wins = 1000.0 * pairing.rate.win_rate;
    let odds = (wins + 0.5) / (1000.0 - wins + 0.5);
    assert!((first.rating - second.rating - 400.0 * odds.log10()).abs() < 1e-4);
    assert!(first.interval[0] > 0.0 && first.interval[1] > first.rating);
}

#[test]
fn wilsons_interval_has_its_textbook_value() {
    let [low, high] = Rate::new(8.0, 10).interval;
    assert!((low - 0.4902).abs() < 1e-4 && (high - 0.9433).abs() < 1e-4);
}
