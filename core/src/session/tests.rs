//! Who may do what, and who sees what.

use super::*;
use crate::Fault;
use crate::internal::agent::Agent;
use crate::internal::engine::{Event, Move, Step};
use crate::internal::game::{Game, Options, Setup};
use crate::internal::narration::{Language, Message, Style};
use crate::internal::nouns::{Id, ObjectId, Seat};
use crate::internal::words::RuleChange;

const HOST: Actor = Actor::Host { viewer: None };

fn red() -> Seat {
    Seat::at(0)
}

fn blue() -> Seat {
    Seat::at(1)
}

/// Red plays first.
fn new_game(players: &str, rules: &[&str]) -> Game {
    let options = Options {
        rules: rules.iter().map(|rule| rule.to_string()).collect(),
        settings: vec!["rulings.turn_order=seats".parse().unwrap()],
        ..Options::new(Options::parse_players(players, Agent::HUMAN, Agent::HUMAN).unwrap())
    };
    Game::new(Setup::new(&options).unwrap(), 1, 0).unwrap()
}

fn started(game: Game) -> Session {
    let mut session = Session::new(game, Language::En).unwrap();
    session.apply(HOST, HostCommand::Start).unwrap();
    session
}

fn manual(players: &str, rules: &[&str]) -> Session {
    let mut game = new_game(players, rules);
    game.manual = true;
    started(game)
}

fn typed(text: &str) -> PlayerCommand {
    PlayerCommand::Type(text.into())
}

fn plain(messages: &[Message]) -> String {
    messages
        .iter()
        .map(Message::plain)
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn a_reply_has_events_and_styled_narration() {
    let mut session = manual("2", &[]);
    let reply = session.apply(red(), typed("roll 1 1")).unwrap();
    assert!(reply.changed);
    assert_eq!(
        reply.events.iter().next(),
        Some(Event::Threw {
            seat: red(),
            big: 1,
            small: 1
        })
    );
    let [Message::Sentence(sentence)] = &reply.messages[..] else {
        panic!("{:?}", reply.messages)
    };
    assert_eq!(sentence.plain(), "Red throws 1 and 1, lands on Kiosk.");
    assert_eq!(
        (&*sentence.spans()[0].text, sentence.spans()[0].style),
        ("Red", Style::Player(red()))
    );

    let view = session.view(red());
    assert_eq!(view.waiting(), Waiting::Decision(red()));
    assert_eq!(view.legal_moves(), [Move::Pass, Move::Buy]);
    assert!(
        view.question()
            .unwrap()
            .plain()
            .starts_with("Red, buy Kiosk for 100?")
    );
    assert!(
        view.in_language(Language::Bg)
            .question()
            .unwrap()
            .plain()
            .contains("100")
    );
}

#[test]
fn a_player_moves_only_on_their_own_turn_and_never_picks_their_dice() {
    let mut session = started(new_game("2", &[]));
    let error = session.apply(blue(), PlayerCommand::Roll).err().unwrap();
    assert_eq!(error.to_string(), "it is for Red to move");
    for cheat in [PlayerCommand::Play(Move::Throw(6, 6)), typed("roll 6 6")] {
        assert_eq!(
            session.apply(red(), cheat).err().unwrap().fault(),
            Fault::Move
        );
    }
    assert_eq!(session.game().history_len(), 0);
    assert!(session.apply(red(), PlayerCommand::Roll).unwrap().changed);
}

#[test]
fn a_player_cannot_give_the_hosts_commands() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.json");
    let commands = [
        HostCommand::Lua("red:collect(1)".into()),
        HostCommand::Rule {
            change: RuleChange::Add,
            rule: "jackpot".into(),
        },
        HostCommand::Undo,
        HostCommand::Save(file.clone()),
        HostCommand::Load(file.clone()),
        HostCommand::Auto { turns: Some(1) },
    ];
    let mut session = started(new_game("2", &[]));
    for command in commands.clone() {
        assert_eq!(
            session.apply(red(), command).err().unwrap().to_string(),
            "only the host can do that"
        );
    }
    assert!(session.game().history_len() == 0 && !file.exists());
    for command in commands {
        session.apply(HOST, command).unwrap();
    }
    assert!(file.exists());
}

#[test]
fn a_secret_reaches_only_its_own_seat() {
    let mut session = manual("2", &["goals"]);
    let reply = session.apply(red(), typed("roll 3")).unwrap();
    assert!(plain(&reply.messages).contains("quarter 3"));
    let reply = session.apply(HOST, typed("roll 2")).unwrap();
    assert!(!plain(&reply.messages).contains("quarter 2"));
    assert!(
        reply
            .events
            .iter()
            .any(|event| matches!(event, Event::Dealt { number: None, .. }))
    );
    assert!(
        !reply
            .events
            .iter()
            .any(|event| matches!(event, Event::Said { to: Some(_), .. }))
    );

    for (viewer, knows_reds, knows_blues) in [
        (Some(red()), true, false),
        (Some(blue()), false, true),
        (None, false, false),
    ] {
        let view = session.view(viewer);
        for shown in [
            plain(&view.log(None).unwrap()),
            plain(&view.secrets().unwrap()),
        ] {
            assert_eq!(
                (shown.contains("quarter 3"), shown.contains("quarter 2")),
                (knows_reds, knows_blues),
                "{shown}"
            );
        }
        assert_eq!(
            view.state().unwrap()["players"][0]["secrets"]["goal"].is_number(),
            knows_reds
        );
    }
}

#[test]
fn bots_move_by_themselves_and_one_undo_takes_it_all_back() {
    let mut session = started(new_game("human,buyer", &[]));
    let before = session.view(None).state().unwrap();
    session
        .apply(HOST, HostCommand::Auto { turns: Some(1) })
        .unwrap();
    assert_eq!(
        (session.game().turns(), session.game().position().step()),
        (2, &Step::Dice(red()))
    );
    let after = session.view(None).state().unwrap();

    session.apply(HOST, HostCommand::Undo).unwrap();
    assert_eq!(session.view(None).state().unwrap(), before);
    session.apply(HOST, HostCommand::Redo).unwrap();
    assert_eq!(session.view(None).state().unwrap(), after);
}

#[test]
fn a_scripted_session_throws_the_dice_and_leaves_every_decision() {
    let mut session = Session::scripted(new_game("buyer,buyer", &[]));
    let reply = session.apply(HOST, HostCommand::Start).unwrap();
    assert!(reply.messages.is_empty() && reply.events.iter().count() > 0);
    assert!(matches!(session.view(None).waiting(), Waiting::Bot(_)));
}

#[test]
fn a_typed_roll_throws_the_dice_in_either_language() {
    for word in [" Roll ", Language::Bg.word("roll")] {
        let mut session = started(new_game("2", &[]));
        assert!(session.apply(red(), typed(word)).unwrap().changed);
        assert_eq!(session.game().turns(), 1);
    }
}

#[test]
fn a_players_roll_in_the_roll_off_takes_nobodys_turn() {
    let options = Options::new(vec![Agent::HUMAN; 2]);
    let game = Game::new(Setup::new(&options).unwrap(), 1, 0).unwrap();
    let mut session = Session::new(game, Language::En).unwrap();
    assert_eq!(session.game().position().step(), &Step::Order(red()));
    session.apply(red(), PlayerCommand::Roll).unwrap();
    assert!(matches!(session.game().position().step(), Step::Dice(_)));
    assert_eq!(session.game().turns(), 0);
}

#[test]
fn a_move_or_a_seat_that_does_not_exist_is_refused() {
    let mut session = manual("2", &[]);
    session.apply(red(), typed("roll 1 1")).unwrap();
    let sale = PlayerCommand::Play(Move::Sell(ObjectId::at(ObjectId::LIMIT - 1)));
    assert_eq!(
        session.apply(red(), sale).err().unwrap().fault(),
        Fault::Move
    );

    let stranger = Seat::at(3);
    assert!(session.apply(stranger, typed("buy")).is_err());
    assert!(session.view(stranger).secrets().is_err());
    assert!(session.view(stranger).describe(Account::Whole).is_err());
}

#[test]
fn only_the_mover_may_have_a_move_read() {
    let mut session = manual("2", &[]);
    session.apply(red(), typed("roll 1 1")).unwrap();
    assert_eq!(session.view(red()).read_move("yes").unwrap(), [Move::Buy]);
    let error = session.view(blue()).read_move("yes").err().unwrap();
    assert_eq!(error.to_string(), "it is for Red to move");
}

#[test]
fn a_board_is_shown_though_a_fee_hook_runs_away_without_its_secret() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("spin.lua");
    let rule = "return { secrets = { n = 4 }, fee = function(game, player, object, fee)
        local k = 0
        while k ~= player.secrets.n do k += 1 end
        return fee + k
    end }";
    std::fs::write(&file, rule).unwrap();
    let session = started(new_game("2", &[file.to_str().unwrap()]));
    let printed = session.game().ruleset().edition.objects[0].fee;
    let deed = session
        .view(None)
        .board()
        .deed_for(red(), Id::at(0))
        .unwrap();
    assert_eq!(deed.fee, printed);
}

#[test]
fn the_end_of_the_log_is_the_end_of_the_whole_log() {
    let mut session = started(new_game("human,buyer,buyer", &["goals", "auction"]));
    for _ in 0..6 {
        session
            .apply(HOST, HostCommand::Auto { turns: Some(7) })
            .unwrap();
        let view = session.view(red());
        let whole = view.log(None).unwrap();
        for count in [1, 2, 5, 20, 1000] {
            let tail = &whole[whole.len().saturating_sub(count)..];
            assert_eq!(plain(&view.log(Some(count)).unwrap()), plain(tail));
        }
    }
}

#[test]
fn what_was_said_in_private_is_undone_and_loaded_with_the_game() {
    let session = started(new_game("2", &["goals"]));
    let told = |session: &Session| plain(&session.view(red()).secrets().unwrap());
    let before = told(&session);
    assert!(before.contains("Your goal"));
    let loaded = Game::from_text(&session.game().to_text(), "saved").unwrap();
    assert_eq!(told(&Session::scripted(loaded)), before);

    let mut session = manual("2", &["goals"]);
    for line in ["roll 1", "roll 2"] {
        session.apply(HOST, typed(line)).unwrap();
    }
    assert!(told(&session).contains("Your goal"));
    session.apply(HOST, HostCommand::Undo).unwrap();
    assert!(!told(&session).contains("Your goal"));
}
