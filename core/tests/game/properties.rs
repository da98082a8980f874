//! What holds for any edition, any house rules and any play.

use europoly_core::engine::Event;
use europoly_core::game::{Adviser, Game, Player};
use europoly_core::lab::{self, Batch};
use europoly_core::lua::SHIPPED_RULES;
use europoly_core::nouns::{Euro, Party};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::tables::{Table, classic_tables, tables};

fn for_all(cases: u32, tables: impl Strategy<Value = Table>, holds: impl Fn(&Table, u64)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let test = |(table, seed)| {
        holds(&table, seed);
        Ok(())
    };
    TestRunner::new(config)
        .run(&(tables, any::<u64>()), test)
        .unwrap();
}

fn random_play_is_sound(table: &Table, seed: u64) {
    let setup = table.setup();
    let mut game = Game::new(setup.clone(), seed, 0).unwrap();
    let mut random = Adviser::new(Player::Random, &game).unwrap();
    let ruleset = setup.rulebook.ruleset.clone();
    let mut moves = Vec::new();
    let mut halfway = None;
    while game.position().ending().is_none() {
        let play = random.advise(&game).unwrap();
        assert!(game.position().moves(&ruleset).contains(&play));
        if moves.len() == 20 {
            game.mark(0);
            halfway = Some((game.age(), game.state().unwrap()));
        }
        game.play(play).unwrap();
        game.position().verify(&ruleset).unwrap();
        moves.push(ruleset.spell(play));
    }

    // The books, kept from the events alone, agree with everyone's cash.
    let mut books = [ruleset.edition.start_cash; 5];
    let enter = |_: &Game, events: &[Event]| {
        for event in events {
            if let Event::Paid {
                from, to, amount, ..
            } = *event
            {
                books[from as usize] -= amount;
                books[to as usize] += amount;
                assert!(from == Party::Bank || books[from as usize] >= Euro::ZERO);
            }
        }
    };
    game.recount(enter).unwrap();
    ruleset.seats().for_each(|seat| {
        assert_eq!(
            books[Party::from(seat) as usize],
            game.position().cash(seat)
        )
    });

    // The moves alone make the game: under another seed, from its file, and in a batch.
    let mut replay = Game::new(setup.clone(), seed.wrapping_add(1), 0).unwrap();
    moves
        .iter()
        .for_each(|text| drop(replay.play(replay.parse(text).unwrap()).unwrap()));
    assert_eq!(replay.state().unwrap(), game.state().unwrap());
    assert_eq!(
        Game::from_text(&game.to_text(), "saved")
            .unwrap()
            .state()
            .unwrap(),
        game.state().unwrap()
    );
    let mut batched = Vec::new();
    lab::simulate(&setup, &Batch::new(seed, 1), &mut |outcomes| {
        batched.extend(
            outcomes
                .iter()
                .map(|outcome| (outcome.rounds, outcome.turns, outcome.winners)),
        );
        Ok(())
    })
    .unwrap();
    assert_eq!(
        batched,
        [(
            game.position().round(),
            game.turns(),
            game.position().winners()
        )]
    );

    if let Some((age, state)) = halfway {
        game.mark(age);
        assert!(game.undo().unwrap());
        assert_eq!(game.state().unwrap(), state);
        assert_eq!(ruleset.spell(random.advise(&game).unwrap()), moves[age]);
    }
}

#[test]
fn random_play_is_sound_in_any_edition() {
    for_all(300, tables(0), random_play_is_sound);
}

#[test]
fn random_play_is_sound_under_any_house_rules() {
    for_all(120, tables(SHIPPED_RULES.len()), random_play_is_sound);
}

#[test]
fn random_play_is_sound_in_classic() {
    for_all(5, classic_tables(4), random_play_is_sound);
}

/// Ten million games with the invariants on, two million of them under house rules. See
/// `docs/architecture.md`.
#[test]
#[ignore = "takes hours"]
fn soak() {
    for (cases, most_rules) in [(40_000, 0), (8_000, 3), (2_000, SHIPPED_RULES.len())] {
        for_all(cases, tables(most_rules), |table, seed| {
            drop(lab::check(&table.setup(), seed, 0..200).unwrap())
        });
        println!("{} games with up to {most_rules} rules", cases * 200);
    }
}

/// The same for two hundred games of `classic`.
#[test]
#[ignore = "takes about ten minutes"]
fn soak_classic() {
    for_all(40, classic_tables(20), |table, seed| {
        drop(lab::check(&table.setup(), seed, 0..5).unwrap())
    });
}
