//! Twin games differ only in what one seat alone may know. All that leaves the engine for another
//! seat, or for the whole table, must be the same in both.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Actor, PlayerCommand, Session};
use crate::internal::agent::Agent;
use crate::internal::chance::Stream;
use crate::internal::engine::{Move, Step};
use crate::internal::game::{Adviser, Game, Options, Setup, common_layout};
use crate::internal::gym::{
    self, Autoreset, EnvConfig, EnvSetup, EnvSpec, ObservationBuffers, Start,
};
use crate::internal::narration::Language;
use crate::internal::nouns::{Id, Seat};
use crate::internal::spaces::Spaces;

/// It reads the secret wherever a rule may, but changes nothing public by it.
const NOSY: &str = "local function goal(player) return player.secrets.goal or 0 end
return { secrets = { goal = 3 },
  actions = {
    claim = { options = { 1, 2, 3 }, limit = 1, on_use = function() end,
      when = function(_, player, n) return n == player.secrets.goal end },
    deny = { options = { 1, 2, 3 }, limit = 1, on_use = function() end,
      when = function(_, player, n) return n ~= player.secrets.goal end },
    wave = { options = { 'hand' }, limit = 1, on_use = function(_, player) player:tell(`{goal(player)}`) end } },
  worth = function(_, player, amount) return amount + 500 * goal(player) end,
  status = function(_, player) return `goal {goal(player)}` end,
  label = function(_, object) return object.owner and `{goal(object.owner)}` end,
}";

/// The seat whose knowledge differs between the twins.
fn keeper() -> Seat {
    Seat::at(1)
}

fn setup(folder: &tempfile::TempDir, players: &str) -> Setup {
    let file = folder.path().join("nosy.lua");
    std::fs::write(&file, NOSY).unwrap();
    let options = Options {
        rules: vec![file.display().to_string(), "sealed".into(), "houses".into()],
        settings: vec!["rulings.turn_order=seats".parse().unwrap()],
        ..Options::new(Options::parse_players(players, Agent::HUMAN, Agent::HUMAN).unwrap())
    };
    Setup::new(&options).unwrap()
}

/// Two manual games in which the keeper was dealt different secrets.
fn twins(setup: &Setup, seed: u64) -> [Game; 2] {
    [1, 2 + seed as u8 % 2].map(|secret| {
        let mut game = Game::new(setup.clone(), seed, 0).unwrap();
        game.manual = true;
        for face in [1, secret, 3] {
            game.play(Move::Roll(face)).unwrap();
        }
        game
    })
}

/// All that can be asked of a session for `viewer`, each with its name.
fn all_shown(session: &Session, viewer: Option<Seat>, layouts: &[Spaces]) -> Vec<String> {
    let game = session.game();
    let view = session.view(viewer);
    let board = view.board();
    let few_games = game.outlook(viewer, 1, Duration::MAX / 4);
    let deeds = game
        .ruleset()
        .edition
        .objects()
        .map(|(id, _)| board.deed(id).unwrap());
    let mut shown = vec![
        format!("state {:?}", view.state()),
        format!("hash {}", board.state_hash()),
        format!("moves {:?}", view.legal_moves()),
        format!("question {:?} {:?}", view.question(), view.menu()),
        format!("standings {:?}", view.standings()),
        format!("log {:?}", view.log(Some(8))),
        format!("secrets {:?}", view.secrets()),
        format!("help {:?}", view.help("rules")),
        format!("account {:?}", view.describe(super::Account::Whole)),
        format!(
            "deeds {:?}",
            Vec::from_iter(deeds.map(|deed| (deed.price, deed.fee, deed.labels)))
        ),
        format!("refusal {:?}", view.read_move("claim 9")),
        format!("outlook {few_games:?}"),
    ];
    let Some(seat) = viewer else {
        return shown;
    };
    for spaces in layouts {
        shown.push(format!(
            "observation {:?}",
            game.observation(spaces, seat.index())
        ));
    }
    if game.position().step().decider() == viewer {
        shown.push(format!("afterstates {:?}", game.afterstates(&layouts[1])));
        for bot in ["random", "shrewd", "cautious"] {
            let mut adviser = Adviser::new(bot.parse().unwrap(), game).unwrap();
            shown.push(format!("{bot} {:?}", adviser.advise(game)));
        }
    }
    shown
}

/// A move for each twin. They differ only where the keeper gives a sealed answer that does not open
/// the answers.
fn pick_moves(sessions: &[Session; 2], stream: &mut Stream) -> [Move; 2] {
    let game = sessions[0].game();
    let moves = sessions[0].view(None).legal_moves();
    let common = moves[stream.below(moves.len())];
    let is_keepers = game.position().step().seat() == Some(keeper());
    let is_last_to_answer = game.position().current() == Some(game.position().after(keeper()));
    if is_keepers && game.position().is_sealed(game.ruleset()) && !is_last_to_answer {
        return [moves[0], moves[1]];
    }
    [common; 2]
}

#[test]
fn twins_look_the_same_to_every_other_seat_and_to_the_table() {
    let folder = tempfile::tempdir().unwrap();
    let setup = setup(&folder, "3");
    let layout = common_layout([("the setup", &setup)]).unwrap();
    let layouts = [None, Some(&layout)]
        .map(|layout| Spaces::within(layout, &setup.rulebook.ruleset).unwrap());
    let mut keepers_acts = 0;
    let mut sealed_differently = 0;
    for seed in 0..6 {
        let mut stream = Stream::new(seed);
        let mut sessions =
            twins(&setup, seed).map(|game| Session::new(game, Language::En).unwrap());
        let [one, other] = sessions
            .each_ref()
            .map(|twin| all_shown(twin, Some(keeper()), &layouts));
        assert_ne!(one, other);

        let mut answers_differ = false;
        for _ in 0..40 {
            for viewer in [None, Some(Seat::at(0)), Some(Seat::at(2))] {
                let [one, other] = sessions
                    .each_ref()
                    .map(|twin| all_shown(twin, viewer, &layouts));
                for (one, other) in one.iter().zip(&other) {
                    assert_eq!(one, other, "seed {seed}, {viewer:?}");
                }
            }
            keepers_acts += u32::from(*sessions[0].game().position().step() == Step::Act(keeper()));

            let moves = pick_moves(&sessions, &mut stream);
            let [one, other] = [0, 1].map(|twin| {
                let host = Actor::Host { viewer: None };
                let reply = sessions[twin]
                    .apply(host, PlayerCommand::Play(moves[twin]))
                    .unwrap();
                format!("{:?} {:?}", reply.messages, reply.events)
            });
            answers_differ |= moves[0] != moves[1];
            let game = sessions[0].game();
            // Once the answers are opened, the twins rightly differ.
            if answers_differ
                && (one.contains("Answered") || !game.position().is_sealed(game.ruleset()))
            {
                sealed_differently += 1;
                break;
            }
            assert_eq!(one, other, "seed {seed}");
        }
    }
    assert!(
        keepers_acts > 10 && sealed_differently > 0,
        "{keepers_acts}, {sealed_differently}"
    );
}

#[test]
fn an_action_that_needs_no_secret_is_open_for_all_to_see() {
    let folder = tempfile::tempdir().unwrap();
    let [game, _] = twins(&setup(&folder, "3"), 0);
    let spelt = |viewer| {
        Vec::from_iter(
            game.view(viewer)
                .legal_moves()
                .into_iter()
                .map(|play| game.ruleset().spell(play)),
        )
    };
    assert_eq!(
        spelt(Some(Seat::at(0))),
        ["pass", "claim 1", "deny 2", "deny 3", "wave hand"]
    );
    assert_eq!(spelt(Some(keeper())), ["pass", "wave hand"]);
    assert_eq!(spelt(None), ["pass", "wave hand"]);
}

#[test]
fn twins_give_a_learner_the_same_observations_and_dense_rewards() {
    let folder = tempfile::tempdir().unwrap();
    let setup = setup(&folder, "human,buyer,buyer");
    let config = EnvConfig {
        ledger: true,
        lanes: 2,
        threads: 1,
        dense: true,
        strict: true,
        autoreset: Autoreset::Disabled,
        max_steps: None,
    };
    let mut env = gym::open(&EnvSpec::new(
        vec![EnvSetup::new(setup.clone(), Some(0))],
        None,
        config,
    ))
    .unwrap();
    let mut observations = vec![0.0; 2 * env.spaces().observation_names.len()];
    let mut masks = vec![0; 2 * env.spaces().action_names.len()];
    let starts = twins(&setup, 1).map(|game| Start {
        setup: None,
        game: Some(Arc::new(game)),
    });
    let mut buffers = ObservationBuffers {
        observations: &mut observations,
        masks: &mut masks,
    };
    env.reset(&[Some(1); 2], &[true; 2], &starts, buffers.reborrow())
        .unwrap();

    let mut rewarded = 0;
    for _ in 0..30 {
        env.step(&env.sample_actions().unwrap(), buffers.reborrow())
            .unwrap();
        let [one, other] = [0, 1].map(|lane| env.results()[lane]);
        assert!(!one.terminated);
        assert_eq!(one.reward, other.reward);
        let (one_sees, other_sees) = buffers
            .observations
            .split_at(buffers.observations.len() / 2);
        assert_eq!(one_sees, other_sees);
        rewarded += u32::from(one.reward != 0.0);
    }
    assert!(rewarded > 5);
}

/// Two manual games under `tricks`, `offer` and `market`, in which the keeper drew different cards.
fn twins_with_cards(setup: &Setup, seed: u64) -> [Game; 2] {
    let pair = [
        ["shield", "steal"],
        ["gouge", "shield"],
        ["sprint", "gouge"],
    ][seed as usize % 3];
    pair.map(|card| {
        let mut game = Game::new(setup.clone(), seed, 0).unwrap();
        game.manual = true;
        for card in ["steal", card, "shield"] {
            game.play(game.parse(&format!("card {card}")).unwrap())
                .unwrap();
        }
        let code =
            "for index, object in game.objects do game.players[index % 3 + 1]:take(object) end";
        game.run_lua(&mut None, code).unwrap();
        game
    })
}

#[test]
fn twins_with_other_hands_look_the_same_to_every_other_seat_and_to_the_table() {
    let options = Options {
        rules: ["tricks", "offer", "market"].map(String::from).into(),
        settings: ["rulings.turn_order=seats", "start_cash=5000", "rounds=3"]
            .map(|setting| setting.parse().unwrap())
            .into(),
        ..Options::new(vec![Agent::HUMAN; 3])
    };
    let setup = Setup::new(&options).unwrap();
    let layout = common_layout([("the setup", &setup)]).unwrap();
    let layouts = [None, Some(&layout)]
        .map(|layout| Spaces::within(layout, &setup.rulebook.ruleset).unwrap());
    let mut keepers_steps = BTreeSet::new();
    for seed in 0..6 {
        let mut stream = Stream::new(seed);
        let mut sessions =
            twins_with_cards(&setup, seed).map(|game| Session::new(game, Language::En).unwrap());
        let [one, other] = sessions
            .each_ref()
            .map(|twin| all_shown(twin, Some(keeper()), &layouts));
        assert_ne!(one, other);
        // The hands are shown at the end, so the test stops before the last round.
        while sessions[0].game().position().round() < 3 {
            let viewer = [None, Some(Seat::at(0)), Some(Seat::at(2))][stream.below(3)];
            let [one, other] = sessions
                .each_ref()
                .map(|twin| all_shown(twin, viewer, &layouts));
            assert_eq!(one, other, "seed {seed}, {viewer:?}");

            let game = sessions[0].game();
            if game.position().step().seat() == Some(keeper()) {
                keepers_steps.insert(game.ruleset().step_name(game.position().step()).to_owned());
            }
            let [mut moves, others] = sessions
                .each_ref()
                .map(|twin| twin.game().position().legal_moves(game.ruleset()));
            moves.retain(|play| others.contains(play));
            // The first move is `pass`, if there is one, and it is favoured so that turns end.
            let play = moves[stream.below(moves.len()) * stream.below(2)];
            let [one, other] = sessions.each_mut().map(|twin| {
                let reply = twin
                    .apply(Actor::Host { viewer: None }, PlayerCommand::Play(play))
                    .unwrap();
                format!("{:?} {:?}", reply.messages, reply.events)
            });
            assert_eq!(one, other, "seed {seed}");
        }
    }
    for step in ["act", "card", "gouge", "shield", "offer.give", "respond"] {
        assert!(
            keepers_steps.contains(step),
            "{step} is not among {keepers_steps:?}"
        );
    }
}
