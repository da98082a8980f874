//! A program that was written against the names in `released.rs`, with their methods, fields and
//! variants.
//!
//! Each `match` here has no wildcard, so it stops compiling if a released enum gains a variant.

use std::sync::Arc;
use std::time::Duration;

use europoly_core::engine::{Event, Move, News, Position, Question, Scope, Step};
use europoly_core::game::{Adviser, Game, Options, Player, Prospect, Setup, Variant};
use europoly_core::gym::{
    Autoreset, Config, Frame, Layout, Plan, Policy, Recording, Spaces, Start, Table,
};
use europoly_core::gym::{evaluate, returns};
use europoly_core::lab::{self, Batch, Steadying, Sweep};
use europoly_core::lua::{Console, Kind, Script};
use europoly_core::nouns::{Id, Seat};
use europoly_core::{Course, Euro, Fault, Training};

fn options(players: &str, rules: &[&str]) -> Options {
    Options {
        players: Options::seat(players, Player::Buyer, Player::Buyer).unwrap(),
        edition: "standard".into(),
        rules: rules.iter().map(|rule| rule.to_string()).collect(),
        settings: vec!["rulings.turn_order=seats".parse().unwrap()],
        rounds: Some(20),
    }
}

fn setup(players: &str, rules: &[&str]) -> Setup {
    Setup::new(&options(players, rules)).unwrap()
}

fn first_legal_actions(rows: usize, masks: &[i8]) -> Vec<i64> {
    let first_legal = |mask: &[i8]| mask.iter().position(|&legal| legal == 1).unwrap() as i64;
    masks.chunks(masks.len() / rows).map(first_legal).collect()
}

fn kind_of_player(player: &Player) -> String {
    match player {
        Player::Human | Player::Policy => "asked".into(),
        Player::Random | Player::Buyer | Player::Shrewd | Player::Search(_) => "built in".into(),
        Player::Script(script) => format!("script {} from {}", script.name(), script.origin()),
    }
}

fn question_of(step: &Step) -> Option<Question> {
    match *step {
        Step::Choice(question) => Some(question),
        Step::Order(_) | Step::Dice(_) | Step::Card(..) | Step::Die(..) => None,
        Step::Buy(_) | Step::Invest(_) | Step::Sell(_) | Step::Over(_) => None,
    }
}

fn words_of(event: &Event) -> Option<&String> {
    match event {
        Event::Said { rule: _, text } => Some(text),
        Event::RolledForOrder { .. } | Event::Ordered(_) | Event::Round(_) | Event::Turn(_) => None,
        Event::ExtraTurn(_) | Event::Missed(_) | Event::Threw { .. } | Event::Moved { .. } => None,
        Event::Paid { .. } | Event::Drew { .. } | Event::Bought(_) | Event::Declined { .. } => None,
        Event::Invested { .. } | Event::Sold(_) | Event::Handed { .. } | Event::Detained { .. } => {
            None
        }
        Event::Short(_) | Event::Bankrupt(_) | Event::Answered(..) | Event::RolledDie { .. } => {
            None
        }
        Event::Ended { .. } => None,
    }
}

#[test]
fn players_keep_their_variants() {
    let policy = Player::policy(Arc::new(Policy::new(None, |rows, _, masks| {
        Ok(first_legal_actions(rows, &masks))
    })));
    let lua_bot = Player::Script(Script::find(Kind::Bot, "greedy").unwrap());
    let players = vec![
        Player::Policy,
        policy,
        Player::Search(Some(3)).named("Ann").unwrap(),
        lua_bot,
    ];
    let setup = Setup::new(&Options::new(players)).unwrap();
    let kinds: Vec<String> = setup.players().iter().map(kind_of_player).collect();
    assert_eq!(
        kinds,
        [
            "asked",
            "script policy from policy",
            "script Ann from search:3",
            "script greedy from greedy"
        ]
    );
    assert_eq!(
        setup.arguments(1),
        "--players greedy,policy,policy,search:3"
    );

    let unpickled = Setup::from_json(&setup.to_json()).unwrap();
    let names: Vec<String> = unpickled.players().iter().map(Player::name).collect();
    assert_eq!(names, ["policy", "policy", "search:3", "greedy"]);
    assert_eq!(
        Player::find_expert("buyer").unwrap_err().fault(),
        Fault::Usage
    );
    assert_eq!(
        Script::find(Kind::Rule, "teams")
            .unwrap()
            .outline()
            .unwrap()
            .tables,
        [4]
    );
}

#[test]
fn the_step_for_actions_is_a_choice_with_no_options() {
    let mut game = Game::new(setup("2", &["deal"]), 1, 0).unwrap();

    let mut buyer = Adviser::new(Player::Buyer, &game).unwrap();
    while !game.position().step().is_act() {
        game.play(buyer.advise(&game).unwrap()).unwrap();
    }
    let position: Position = *game.position();
    let question = question_of(position.step()).unwrap();
    assert!(position.step().is_act() && question.options.is_empty());
    assert_eq!(game.ruleset()[question.choice].name, "act");
    assert_eq!(game.ruleset().kind_of(position.step()), "act");
    assert_eq!(position.step().decider(), Some(question.seat));
    assert_eq!(position.legal_moves(game.ruleset())[0], Move::Pass);
    assert_eq!(returns(&position, 2), [0.0, 0.0]);
}

#[test]
fn a_game_tells_its_events_and_news() {
    let mut game = Game::new(setup("human,buyer", &["goals", "insurance"]), 2, 0).unwrap();
    game.keep_news();
    let mut buyer = Adviser::new(Player::Buyer, &game).unwrap();
    let mut events = Vec::new();
    while game.position().ending().is_none() {
        events.extend(game.play(buyer.advise(&game).unwrap()).unwrap());
    }
    assert!(
        events
            .iter()
            .filter_map(words_of)
            .any(|words| words.contains("insurance"))
    );
    assert_eq!(
        events.last().unwrap().to_json(game.ruleset())["kind"],
        "end"
    );

    let news = game.take_news();
    let dealt = news
        .iter()
        .find(|news| matches!(news, News::Dealt { number: 1.., .. }))
        .unwrap();
    assert!(dealt.reaches(None));
    assert!(dealt.to_json(game.ruleset(), None).unwrap()["number"].is_null());
    assert!(dealt.to_json(game.ruleset(), game.viewer()).unwrap()["number"].is_number());

    let mut replayed = Vec::new();
    game.replay_news(|_, news| replayed.extend_from_slice(news))
        .unwrap();
    assert!(replayed.ends_with(&news));
    assert!(buyer.remarks().is_empty());
}

#[test]
fn a_game_can_be_changed_and_shown() {
    let red = Seat::at(0);
    let mut game = Game::new(setup("2", &[]), 1, 0).unwrap();
    game.manual = true;
    game.clock = Some(Duration::from_secs(90));
    game.add_rule("jackpot").unwrap();
    assert_eq!(game.rulebook().scripts[0].name(), "jackpot");
    assert!(game.setup().rulebook.scripts.is_empty());
    assert_eq!(game.vars(Scope::Game, 0).len(), 1);
    game.remove_rule("jackpot").unwrap();

    let (printed, events) = game
        .evaluate(&mut None::<Console>, "print('hello') red:collect(5)")
        .unwrap();
    assert_eq!((printed, events.len()), (vec!["hello".to_owned()], 1));
    assert_eq!(game.worth(red).unwrap(), Euro(1005));
    assert_eq!(game.for_viewer(red).shown().viewer, Some(red));
    assert_eq!(game.shown_to(None).game.seed(), 1);

    game.play(game.parse("roll 1 1").unwrap()).unwrap();
    let object = game.position().step().stake().0.unwrap();
    assert_eq!(game.shown().deed(object).unwrap().price, Euro(100));
    let prospects: Vec<Prospect> = game.prospects(10, Duration::from_secs(60)).unwrap();
    assert_eq!((prospects[1].play, prospects[1].games), (Move::Buy, 10));
    let (wins, games) = game.outlook(None, 10, Duration::from_secs(60)).unwrap();
    assert_eq!((wins.iter().sum::<f64>(), games), (10.0, 10));
    assert!(game.call_time().unwrap());

    let loaded = Game::from_text(&game.to_text(), "saved").unwrap();
    assert_eq!((loaded.manual, loaded.clock), (true, game.clock));
    assert_eq!(loaded.fingerprint(), game.fingerprint());
    assert_eq!(
        game.at(0).unwrap().position().step(),
        game.position().step()
    );
}

#[test]
fn the_caller_decides_for_a_numbered_policy() {
    let setup = Setup::new(&Options::new(vec![Player::Human, Player::Policy])).unwrap();
    let config = Config {
        lanes: 3,
        threads: 1,
        seat: None,
        dense: false,
        strict: true,
        autoreset: Autoreset::NextStep,
    };
    let layout = Arc::new(Layout::of([("the setup", &setup)]).unwrap());
    let mut table = Table::new(setup, Some(1));
    table.policies = vec![0, 7];
    let mut gym = Plan::new(vec![table], Some(layout.clone()), config)
        .open()
        .unwrap();

    let mut observations = vec![0.0; 3 * layout.observation_names.len()];
    let mut masks = vec![0; 3 * layout.action_names.len()];
    let mut asked = Vec::new();
    let mut policies = |number, rows, _, masks: Vec<i8>| {
        asked.push(number);
        Ok(first_legal_actions(rows, &masks))
    };
    let frame = Frame {
        observations: &mut observations,
        masks: &mut masks,
    };
    let starts = vec![Start::default(); 3];
    gym.reset_to(
        &[Some(1), Some(2), Some(3)],
        &[true; 3],
        &starts,
        frame,
        &mut policies,
    )
    .unwrap();
    for _ in 0..5 {
        let actions = gym.sample().unwrap();
        gym.step(
            &actions,
            Frame {
                observations: &mut observations,
                masks: &mut masks,
            },
            &mut policies,
        )
        .unwrap();
    }
    assert!(!asked.is_empty() && asked.iter().all(|&number| number == 7));

    let game = gym.game(0).unwrap();
    assert!(matches!(
        game.setup().players(),
        [Player::Policy, Player::Human]
    ));
    let spaces = Spaces::within(Some(&layout), &game.rulebook().ruleset).unwrap();
    assert_eq!(
        spaces.observe(&game, 1).unwrap(),
        gym.observe(0, 1).unwrap()
    );
    let (teacher, _) = gym.add_teacher(&Player::Buyer).unwrap();
    let advised = spaces
        .decode_legal(&game, gym.advice(teacher).unwrap()[0])
        .unwrap();
    assert_eq!(
        advised,
        Adviser::new(Player::Buyer, &game)
            .unwrap()
            .advise(&game)
            .unwrap()
    );
}

#[test]
fn batches_keep_their_entries() {
    let batch = Batch {
        seed: 1,
        first_game: 0,
        games: 40,
        threads: Some(2),
        rotate: true,
        detail: false,
    };
    let setup = setup("shrewd,buyer", &[]);
    let report = batch.report(&setup).unwrap();
    let mut shifts = Vec::new();
    let tally = lab::simulate(&setup, &batch, &mut |outcomes| {
        shifts.extend(outcomes.iter().map(|outcome| outcome.shift));
        Ok(())
    });
    assert_eq!(tally.unwrap().report(&setup, &batch).row(), report.row());
    assert_eq!(shifts[..3], [0, 1, 0]);
    assert!(
        batch
            .command(&setup, 1)
            .starts_with("europoly play --players buyer,shrewd")
    );

    let options = options("shrewd,buyer", &[]);
    let richer = Variant {
        settings: vec!["start_cash=2000".parse().unwrap()],
        ..Variant::default()
    };
    let variant = Setup::new(&options.varied(richer)).unwrap();
    assert_eq!(
        lab::compare(&setup, &variant, &batch, None, &mut drop)
            .unwrap()
            .base
            .turns,
        report.turns
    );
    let sweep = Sweep::new(&options, &["start_cash=1000,2000".parse().unwrap()]).unwrap();
    assert_eq!(
        sweep.run(&batch, &mut drop).unwrap()[0].report.turns,
        report.turns
    );
    assert_eq!(sweep.setups().count() as u64, sweep.points());
    assert_eq!(
        lab::tournament(&options, &batch, &mut drop)
            .unwrap()
            .results
            .len(),
        2
    );
    assert_eq!(
        lab::league(&options, &batch, Steadying::new(true, false), &mut drop)
            .unwrap()
            .ratings
            .len(),
        2
    );
    assert!(lab::check(&setup, 1, 0..5).unwrap().capped.is_empty());

    let fixed = Batch {
        rotate: false,
        ..batch
    };
    let recording = Recording::of(
        std::slice::from_ref(&setup),
        None,
        1,
        fixed.numbers().unwrap(),
        None,
    )
    .unwrap();
    assert_eq!(
        recording.actions.len() as u64,
        fixed.report(&setup).unwrap().decisions
    );

    let with_policy = Setup::new(&Options {
        players: vec![Player::Policy, Player::Buyer],
        ..options
    })
    .unwrap();
    let tally = evaluate(&with_policy, &batch, &mut |_, rows, _, masks| {
        Ok(first_legal_actions(rows, &masks))
    });
    assert_eq!(
        tally.unwrap().report(&with_policy, &batch).bots[0].bot,
        "policy"
    );
}

#[test]
fn a_course_trains_an_expert_that_can_be_seated() {
    let training = Training::new(None, Some(32), 1, Some(1)).unwrap();
    let mut course = Course::new(&options("2", &[]), training, Some(Player::Buyer)).unwrap();
    let trained = course.train_into(None, &mut drop);
    assert!(course.has_learnt(&trained));
    assert_eq!(
        (course.expert().games(), course.setup().players().len()),
        (32, 2)
    );

    let expert = Player::expert(Arc::new(course.expert().clone()), Some("mine.expert"));
    assert_eq!(kind_of_player(&expert), "script mine from mine.expert");
    let setup = Setup::new(&Options {
        players: vec![expert, Player::Buyer],
        ..options("2", &[])
    })
    .unwrap();
    let steadied = Steadying::new(true, true)
        .report(&setup, &Batch::new(1, 4), &mut |_| Ok(()))
        .unwrap();
    assert_eq!(steadied.bots[0].bot, "mine");
}
