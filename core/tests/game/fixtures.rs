//! What users stored with a release opens, whole. The files are in `tests/fixtures`.

use std::path::PathBuf;
use std::sync::Arc;

use europoly_core::gym::{Autoreset, Config, Frame, Lanes, open_lanes};
use europoly_core::nouns::Id;
use europoly_core::{Adviser, Expert, Game, Options, Player, Setup};
use serde_json::{Value as Json, json};

/// The engine's seed for Gymnasium's `reset(seed=1)`.
const GYMNASIUM_SEED_1: u64 = 4_720_721_261_117_928_063;

fn path(name: &str) -> PathBuf {
    PathBuf::from("../tests/fixtures").join(name)
}

fn read_json(name: &str) -> Json {
    serde_json::from_str(&std::fs::read_to_string(path(name)).unwrap()).unwrap()
}

fn load(name: &str) -> Game {
    Game::load(&path(name)).unwrap()
}

fn cash(game: &Game) -> Vec<i64> {
    game.ruleset()
        .seats()
        .map(|seat| game.position().cash(seat).0)
        .collect()
}

/// Plays to the end. `stand_in` decides for the people.
fn finish(mut game: Game, stand_in: &Player) -> Game {
    let adviser = |player: &Player| match player {
        Player::Human => Adviser::new(stand_in.clone(), &game).unwrap(),
        bot => Adviser::new(bot.clone(), &game).unwrap(),
    };
    let mut advisers: Vec<Adviser> = game.setup().players().iter().map(adviser).collect();
    while let Some(seat) = game.position().step().seat() {
        game.play(advisers[seat.index()].advise(&game).unwrap())
            .unwrap();
    }
    game
}

/// Resets one lane if there is no `action`, and else steps it. Returns its observation.
fn advance(lanes: &mut dyn Lanes, action: Option<i64>) -> Vec<f32> {
    let mut observations = vec![0.0; lanes.spaces().observation_names.len()];
    let mut masks = vec![0; lanes.spaces().action_names.len()];
    let frame = Frame {
        observations: &mut observations,
        masks: &mut masks,
    };
    let mut no_policies = |_, _, _, _| unreachable!();
    match action {
        Some(action) => lanes.step(&[action], frame, &mut no_policies).unwrap(),
        None => lanes
            .reset(&[Some(GYMNASIUM_SEED_1)], &[true], frame, &mut no_policies)
            .unwrap(),
    }
    observations
}

#[test]
fn saved_games_open_undo_and_play_on() {
    let expected = read_json("format1/expected.json");
    for name in ["table", "board"] {
        let game = load(&format!("format1/{name}.save.json"));
        assert_eq!(game.state().unwrap(), expected[name][0]);

        let mut undone = game.clone();
        assert!(undone.undo().unwrap());
        assert_eq!(undone.state().unwrap(), expected[name][1]);

        assert_eq!(
            finish(game, &Player::Shrewd).state().unwrap(),
            expected[name][2]
        );
    }
}

#[test]
fn every_saved_game_can_be_saved_again() {
    let mut count = 0;
    for folder in ["format1", "expert1", "gym1"] {
        for entry in std::fs::read_dir(path(folder)).unwrap() {
            let file = entry.unwrap().path();
            if file.to_string_lossy().ends_with(".save.json") {
                let game = Game::load(&file).unwrap();
                let again = Game::from_text(&game.to_text(), "again").unwrap();
                assert_eq!(again.state().unwrap(), game.state().unwrap(), "{file:?}");
                assert_eq!(again.to_text(), game.to_text(), "{file:?}");
                count += 1;
            }
        }
    }
    assert!(count >= 7);
}

#[test]
fn an_autosave_opens_with_its_addenda() {
    let mut game = load("format1/addenda.save.json");
    assert_eq!(cash(&game), [893, 900]);
    game.undo().unwrap();
    assert_eq!(cash(&game), [900, 900]);
}

#[test]
fn a_saved_script_keeps_its_library() {
    assert_eq!(cash(&load("format1/library1.save.json")), [903, 903]);
}

#[test]
fn a_game_saved_between_two_sealed_answers_plays_on() {
    let mut game = load("format1/secrets.save.json");
    game.reseat(vec![Player::Buyer; 3]).unwrap();
    assert_eq!(cash(&finish(game, &Player::Buyer)), [62, 0, 181]);
}

#[test]
fn an_edition_a_rule_and_a_bot_play_the_same() {
    let file = |name| path(name).display().to_string();
    let options = Options {
        edition: file("format1/box.toml"),
        rules: vec![file("format1/bribe.lua")],
        ..Options::new(vec![Player::Human; 2])
    };
    let game = Game::new(Setup::new(&options).unwrap(), 1, 0).unwrap();
    let end = finish(game, &file("format1/thrifty.lua").parse().unwrap());
    assert_eq!(
        end.state().unwrap(),
        read_json("format1/expected.json")["files"]
    );
}

#[test]
fn an_expert_opens_alone_and_in_a_saved_game() {
    let expert = Expert::load(&path("expert1/all.expert")).unwrap();
    assert_eq!(
        expert.to_bytes().unwrap(),
        std::fs::read(path("expert1/all.expert")).unwrap()
    );

    let expected = read_json("expert1/expected.json");
    let game = load("expert1/game.save.json");
    let review = game
        .review(Some(&Player::expert(Arc::new(expert), None)), &mut drop)
        .unwrap();
    assert_eq!(review.chances.len(), game.history_len() + 1);
    assert_eq!(
        finish(game, &Player::Shrewd).state().unwrap(),
        expected["end"]
    );
}

#[test]
fn pickled_lanes_open() {
    let pickle = read_json("format1/lanes.json");
    let setup = Setup::from_json(&pickle[0]).unwrap();
    let config: Config = serde_json::from_value(pickle[1].clone()).unwrap();
    let mut lanes = open_lanes(&setup, config).unwrap();
    lanes.restore(&pickle[2]).unwrap();
    assert_eq!(lanes.store()[0][1], pickle[2][0][1]);
    assert_eq!(lanes.game(0).unwrap().seed(), GYMNASIUM_SEED_1);
}

#[test]
fn europoly_v0_gives_the_recorded_episodes() {
    let plain = Options::new(vec![Player::Human, Player::Buyer]);
    let with_rules = Options {
        edition: "investor".into(),
        rules: ["jackpot", "mortgage", "auction"].map(String::from).into(),
        rounds: Some(12),
        ..Options::new(vec![Player::Human, Player::Shrewd, Player::Random])
    };
    let episodes = read_json("format1/episodes.json");
    for (episode, options, seat, dense) in [
        (&episodes[0], plain, 0, false),
        (&episodes[1], with_rules, 1, true),
    ] {
        let autoreset = Autoreset::Disabled;
        let config = Config {
            lanes: 1,
            threads: 1,
            seat: Some(seat),
            dense,
            strict: false,
            autoreset,
        };
        let mut lanes = open_lanes(&Setup::new(&options).unwrap(), config).unwrap();
        assert_eq!(json!(lanes.spaces().action_names), episode["action_names"]);
        assert_eq!(
            json!(lanes.spaces().observation_names),
            episode["observation_names"]
        );

        advance(&mut *lanes, None);
        let steps: Vec<(i64, Vec<f32>, f32)> =
            serde_json::from_value(episode["steps"].clone()).unwrap();
        for (action, recorded, reward) in steps {
            let observation = advance(&mut *lanes, Some(action));
            assert!(
                observation
                    .iter()
                    .zip(recorded)
                    .all(|(now, then)| (now - then).abs() < 1e-5)
            );
            assert!((lanes.signals()[0].reward - reward).abs() < 1e-5);
        }
    }
}
