//! What screens need of a session: answers in any order, beats, controls and forms.

use serde_json::{Value as Json, json};

use super::{Actor, Chronicle, HostCommand, PlayerCommand, Session, WantedArguments};
use crate::internal::agent::Agent;
use crate::internal::game::{Game, Options, Setup};
use crate::internal::narration::Language;
use crate::internal::nouns::{Id, Seat};
use crate::internal::words::RuleChange;

const HOST: Actor = Actor::Host { viewer: None };

fn table(players: &str, rules: &[&str], is_manual: bool) -> Session {
    let options = Options {
        rules: rules.iter().map(|&rule| rule.into()).collect(),
        settings: vec!["rulings.turn_order=seats".parse().unwrap()],
        ..Options::new(Options::parse_players(players, Agent::HUMAN, Agent::HUMAN).unwrap())
    };
    let mut game = Game::new(Setup::new(&options).unwrap(), 1, 0).unwrap();
    game.manual = is_manual;
    Session::new(game, Language::En).unwrap()
}

fn play(session: &mut Session, actor: impl Into<Actor>, line: &str) -> crate::Result<()> {
    session
        .apply(actor, PlayerCommand::Type(line.into()))
        .map(drop)
}

/// Red has declined the Airport, which now goes to the sealed bids.
fn at_the_bids(players: &str) -> Session {
    let mut session = table(players, &["sealed"], true);
    for line in ["3 1", "pass"] {
        play(&mut session, HOST, line).unwrap();
    }
    session
}

fn awaited(session: &Session) -> Vec<usize> {
    session.freeze().awaited().iter().map(Id::index).collect()
}

#[test]
fn sealed_answers_make_the_same_game_in_any_order() {
    let games = [
        [0, 1, 3],
        [0, 3, 1],
        [1, 0, 3],
        [1, 3, 0],
        [3, 0, 1],
        [3, 1, 0],
    ]
    .map(|order| {
        let mut session = at_the_bids("human,human,buyer,human");
        let asked_at = *session.freeze().current_lengths().start();
        for (given, seat) in order.into_iter().enumerate() {
            let mut missing = order[given..].to_vec();
            missing.sort();
            assert_eq!(awaited(&session), missing);
            assert_eq!(*session.freeze().current_lengths().start(), asked_at);
            play(
                &mut session,
                Seat::at(seat),
                &format!("tender {}", 700 + 5 * seat),
            )
            .unwrap();
            assert!(play(&mut session, Seat::at(seat), "tender 5").is_err());
        }
        assert_eq!(session.game().position().cash(Seat::at(3)).0, 285);
        session.game().state_hash()
    });
    assert_eq!(games, [games[0]; 6]);
}

#[test]
fn an_early_answer_is_checked_and_is_shown_its_own_question() {
    let mut session = at_the_bids("3");
    let green = Seat::at(2);
    for illegal in ["tender 1005", "tender 7", "buy", "roll"] {
        assert!(play(&mut session, green, illegal).is_err(), "{illegal}");
    }
    let asked = session.freeze().thaw_for(Some(green)).unwrap();
    assert_eq!(
        asked.view(green).state().unwrap()["pending"]["player"],
        "green"
    );
    let number = &json!(asked.view(green).controls().unwrap())["number"];
    assert_eq!(number["range"], json!({"min": 0, "max": 1000, "step": 5}));
    assert_eq!(number["own_labels"], json!({"0": "bid nothing"}));
    assert_eq!(number["label"], "bid {answer}");
}

#[test]
fn an_undo_reopens_the_whole_question_once_somebody_has_answered_early() {
    let mut session = at_the_bids("3");
    play(&mut session, Seat::at(2), "tender 100").unwrap();
    play(&mut session, Seat::at(0), "tender 50").unwrap();
    session.apply(HOST, HostCommand::Undo).unwrap();
    assert_eq!(awaited(&session), [0, 1, 2]);
}

#[test]
fn an_early_answer_outlasts_a_change_that_leaves_its_question_open() {
    let mut session = at_the_bids("3");
    play(&mut session, Seat::at(2), "tender 100").unwrap();
    let change = |change, rule: &str| HostCommand::Rule {
        change,
        rule: rule.into(),
    };
    for command in [
        HostCommand::Lua("red:pay(1)".into()),
        change(RuleChange::Reload, "sealed"),
    ] {
        session.apply(HOST, command).unwrap();
        assert_eq!(awaited(&session), [0, 1]);
    }
    session
        .apply(HOST, change(RuleChange::Remove, "sealed"))
        .unwrap();
    assert_eq!(session.freeze().early_answers(), []);
}

#[test]
fn the_call_of_time_leaves_a_sealed_question_fresh() {
    let mut session = at_the_bids("3");
    let asked_at = *session.freeze().current_lengths().start();
    session.game.clock = Some(std::time::Duration::ZERO);
    play(&mut session, Seat::at(0), "tender 50").unwrap();
    assert_eq!(session.freeze().current_lengths(), asked_at..=asked_at + 2);
}

#[test]
fn an_actions_button_tells_its_cost_unless_a_secret_could_decide_that() {
    let cost_under = |rules: &[&str]| {
        let mut session = table("2", rules, false);
        let code =
            "red:take(game:object('kiosk')) red:take(game:object('airport')) red:extra_turn()";
        session.apply(HOST, HostCommand::Start).unwrap();
        session.apply(HOST, HostCommand::Lua(code.into())).unwrap();
        session.apply(HOST, PlayerCommand::Roll).unwrap();
        json!(session.view(Seat::at(0)).controls().unwrap())["actions"][0]["buttons"][0].clone()
    };
    assert_eq!(cost_under(&["houses"])["cash"], -50);
    let with_secrets = cost_under(&["houses", "goals"]);
    assert_eq!(
        (&with_secrets["value"], &with_secrets["cash"]),
        (&json!("build kiosk"), &Json::Null)
    );
}

fn beats(chronicle: &Chronicle, viewer: Option<Seat>) -> Vec<Json> {
    let beats = chronicle.beats(viewer, Language::Bg);
    beats.iter().map(|beat| json!(**beat)).collect()
}

#[test]
fn a_chronicle_that_follows_a_game_equals_one_that_is_made_at_its_end() {
    let mut session = table("human,shrewd,buyer", &["tricks", "sealed", "salary"], false);
    session.apply(HOST, HostCommand::Start).unwrap();
    let mut chronicle = Chronicle::new(session.game()).unwrap();
    let mut compared = 0;
    for turn in 1..=40 {
        let command = match turn % 7 {
            0 => HostCommand::Undo,
            _ => HostCommand::Auto { turns: Some(1) },
        };
        if session.apply(HOST, command).is_err() {
            break;
        }
        chronicle.follow(session.game()).unwrap();
        let anew = Chronicle::new(session.game()).unwrap();
        for viewer in [None, Some(Seat::at(0))] {
            let [followed, made] = [&chronicle, &anew].map(|it| beats(it, viewer));
            let common = followed.len().min(made.len());
            assert_eq!(
                followed[followed.len() - common..],
                made[made.len() - common..]
            );
            compared += common;
        }
    }
    assert!(compared > 1000, "{compared}");
}

#[test]
fn a_beat_has_the_dice_the_walk_and_the_placement_after_them() {
    let mut session = table("2", &[], true);
    play(&mut session, HOST, "3 1").unwrap();
    let beat = beats(&Chronicle::new(session.game()).unwrap(), None)
        .pop()
        .unwrap();
    assert_eq!(beat["dice"], json!({"seat": 0, "big": 3, "small": 1}));
    assert_eq!(beat["walks"], json!([[0, 3]]));
    assert_eq!(beat["placement"]["squares"], json!([3, 12]));
}

#[test]
fn what_is_said_to_one_player_leaves_no_trace_in_the_others_beats() {
    let mut session = table("2", &[], true);
    play(&mut session, HOST, "4 1").unwrap();
    let mut chronicle = Chronicle::new(session.game()).unwrap();
    let viewers = [None, Some(Seat::at(1)), Some(Seat::at(0))];
    let before = viewers.map(|viewer| beats(&chronicle, viewer).len());
    let folder = tempfile::tempdir().unwrap();
    let rule = folder.path().join("psst.lua");
    std::fs::write(
        &rule,
        "return { on_setup = function(game) game.players[1]:tell('psst') end }",
    )
    .unwrap();
    let add = HostCommand::Rule {
        change: RuleChange::Add,
        rule: rule.display().to_string(),
    };
    session.apply(HOST, add).unwrap();
    chronicle.follow(session.game()).unwrap();
    let after = viewers.map(|viewer| beats(&chronicle, viewer).len());
    assert_eq!(after, [before[0], before[1], before[2] + 1]);
}

fn offer_form(session: &Session, seat: usize, wanted: Json) -> Json {
    let wanted: WantedArguments = serde_json::from_value(wanted).unwrap();
    json!(session.view(Seat::at(seat)).form("offer", &wanted).unwrap())
}

fn with_objects() -> Session {
    let mut session = table("3", &["offer"], false);
    let code = "red:take(game:object('kiosk')) red:take(game:object('cafe')) blue:take(game:object('hotel'))";
    session.apply(HOST, HostCommand::Lua(code.into())).unwrap();
    session
}

#[test]
fn a_form_opens_field_by_field_and_drops_what_is_no_longer_open() {
    let session = with_objects();
    let length = session.game().history_len();
    let reached = |form: &Json| {
        let fields = form["fields"].as_array().unwrap().iter();
        fields.filter(|field| field["is_reached"] == true).count()
    };
    let empty = offer_form(&session, 0, json!({}));
    assert_eq!((reached(&empty), &empty["whole_move"]), (1, &Json::Null));

    let mut wanted = json!({"to": ["blue"], "give": ["cafe", "hotel", "kiosk"], "get": ["hotel"], "cash": ["99999"]});
    let form = offer_form(&session, 0, wanted.clone());
    assert_eq!(reached(&form), 4);
    assert_eq!(form["whole_move"], "offer blue cafe,kiosk hotel 1000");
    assert_eq!(
        form["fields"][3]["label"],
        "How much cash do you add? Below 0, Blue pays."
    );

    wanted["to"] = json!(["green"]);
    assert_eq!(
        offer_form(&session, 0, wanted)["whole_move"],
        "offer green cafe,kiosk - 1000"
    );
    // The rule allows no offer of nothing for nothing.
    assert_eq!(
        offer_form(&session, 0, json!({"to": ["blue"]}))["whole_move"],
        Json::Null
    );
    assert_eq!(session.game().history_len(), length);
    assert!(
        session
            .view(Seat::at(1))
            .form("offer", &WantedArguments::new())
            .is_err()
    );
}

#[test]
fn a_form_completes_an_action_that_was_asked_for_or_is_half_made() {
    let mut session = with_objects();
    for line in ["offer", "offer.to blue", "offer.give kiosk"] {
        play(&mut session, Seat::at(0), line).unwrap();
    }
    let rest = offer_form(&session, 0, json!({"get": ["hotel"], "cash": ["50"]}));
    assert_eq!(rest["whole_move"], "- hotel 50");
    play(&mut session, Seat::at(0), "- hotel 50").unwrap();

    play(&mut session, Seat::at(1), "respond counter").unwrap();
    assert_eq!(
        json!(session.view(Seat::at(1)).controls().unwrap())["form"],
        "offer"
    );
    let counter = offer_form(&session, 1, json!({"give": ["hotel"], "cash": ["-600"]}));
    play(
        &mut session,
        Seat::at(1),
        counter["whole_move"].as_str().unwrap(),
    )
    .unwrap();
    play(&mut session, Seat::at(0), "respond yes").unwrap();
    assert_eq!(session.game().position().cash(Seat::at(1)).0, 1600);
}
