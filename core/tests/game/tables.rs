//! Random tables: an edition, a number of players, a duration and some house rules.

use europoly_core::edition::Edition;
use europoly_core::game::{Options, Player, Setup};
use europoly_core::lua::SHIPPED_RULES;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

const COLOURS: [&str; 4] = ["red", "blue", "green", "yellow"];
/// Under these rules, random players make dozens of moves before each throw, so games are short.
const BUSY_RULES: [&str; 2] = ["market", "offer"];
const BUSY_ROUNDS: u32 = 2;

#[derive(Clone, Debug)]
pub struct Table {
    edition: String,
    players: usize,
    rounds: Option<u32>,
    rules: Vec<&'static str>,
}

impl Table {
    pub fn setup(&self) -> Setup {
        let rules = self.rules.iter().map(|rule| rule.to_string()).collect();
        let options = Options {
            rules,
            rounds: self.rounds,
            ..Options::new(vec![Player::Random; self.players])
        };
        Setup::of_edition(
            Edition::parse(&self.edition, "random.toml").unwrap(),
            &options,
        )
        .unwrap()
    }
}

fn amount() -> impl Strategy<Value = i64> {
    prop_oneof![30 => (0..12i64).prop_map(|n| n * 50), 6 => 0..1000i64, 1 => Just(1_000_000)]
}

fn object() -> impl Strategy<Value = String> {
    let level =
        (amount(), amount()).prop_map(|(cost, fee)| format!("{{ cost = {cost}, fee = {fee} }}"));
    (amount(), amount(), vec(level, 0..=5)).prop_map(|(price, fee, levels)| {
        format!(
            "{{ price = {price}, fee = {fee}, levels = [{}] }}",
            levels.join(", ")
        )
    })
}

fn deck() -> impl Strategy<Value = String> {
    let money = (
        select(
            &[
                "collect",
                "pay",
                "collect_each",
                "pay_each",
                "pay_per_object",
            ][..],
        ),
        amount(),
    );
    let effect = prop_oneof![
        5 => money.prop_map(|(effect, sum)| format!("{effect} = {sum}")),
        2 => (-70..70).prop_map(|squares| format!("move = {squares}")),
        1 => select(&["home", "red", "toll"][..]).prop_map(|id| format!("go_to = '{id}'")),
        1 => select(&["home", "red", "toll"][..]).prop_map(|id| format!("advance_to = '{id}'")),
        1 => Just("keep = true".to_owned()),
        1 => (0..3).prop_map(|turns| format!("skip = {turns}")),
    ];
    vec((effect, 1..=2), 1..=8).prop_map(|mut cards| {
        // A deck needs a card that is not kept.
        cards[0].0 = cards[0].0.replace("keep = true", "skip = 1");
        let cards = cards.iter().enumerate().map(|(id, (effect, copies))| {
            format!("cards.c{id} = {{ {effect}, copies = {copies} }}")
        });
        format!("{{ {} }}", cards.collect::<Vec<_>>().join(", "))
    })
}

fn edition() -> impl Strategy<Value = String> {
    let numbers = (
        0..2000,
        amount(),
        amount(),
        2..=20,
        1..=20,
        prop_oneof![1 => Just(Vec::new()), 4 => vec(amount(), 1..=64)],
        1..=120,
    );
    let rulings = (
        select(&["roll", "seats"][..]),
        any::<bool>(),
        select(&["any", "own"][..]),
        select(&["bottom", "shuffle"][..]),
    );
    let pieces = (vec(object(), 0..=32), vec(deck(), 0..=6), 1..=4usize).prop_flat_map(
        |(objects, decks, copies)| {
            let once = COLOURS
                .map(String::from)
                .into_iter()
                .chain((0..objects.len()).map(|id| format!("o{id}")));
            let often = (0..decks.len())
                .map(|id| format!("d{id}"))
                .chain(["toll".into()]);
            let board: Vec<String> = once.chain(often.flat_map(|id| vec![id; copies])).collect();
            (Just(objects), Just(decks), Just(board).prop_shuffle())
        },
    );
    let movement = select(&["", "", "move = 'sum'", "start = 'red'\nmove = 'sum'"][..]);
    (movement, numbers, rulings, pieces).prop_map(|(movement, numbers, (order, first, pays, cards), (objects, decks, board))| {
        let (cash, bonus, toll, big, small, eurobank, cap) = numbers;
        let listed = |key: &str, items: &[String]| -> String {
            items.iter().enumerate().map(|(id, item)| format!("{key}{id} = {item}\n")).collect()
        };
        format!(
            "{movement}\nstart_cash = {cash}\nstart_bonus = {bonus}\ndice = {{ big = {big}, small = {small} }}\n\
             colours = {COLOURS:?}\nboard = {board:?}\neurobank = {eurobank:?}\ntolls.toll.fee = {toll}\n{}{}\
             [rulings]\nturn_order = '{order}'\neurobank_first = {first}\nstart_pays = '{pays}'\n\
             card_return = '{cards}'\ncap = {cap}\n",
            listed("objects.o", &objects),
            listed("decks.d", &decks),
        )
    })
}

/// With up to `most_rules` of the shipped rules, in any order.
pub fn tables(most_rules: usize) -> impl Strategy<Value = Table> {
    let shipped: Vec<_> = SHIPPED_RULES.iter().map(|&(name, _)| name).collect();
    let rules = subsequence(shipped, most_rules.min(1)..=most_rules).prop_shuffle();
    (edition(), 2..=4usize, prop::option::of(1..60u32), rules).prop_map(
        |(edition, players, rounds, rules)| Table {
            edition,
            players: if rules.contains(&"teams") { 4 } else { players },
            rounds: if rules.iter().any(|rule| BUSY_RULES.contains(rule)) {
                Some(BUSY_ROUNDS)
            } else {
                rounds
            },
            rules,
        },
    )
}

/// `classic` with its own rules, and with or without `market` and `tricks`.
pub fn classic_tables(rounds: u32) -> impl Strategy<Value = Table> {
    let rules = subsequence(vec!["market", "tricks"], 0..=2);
    // With little cash, players are soon in debt.
    (2..=4usize, select(&[100, 1500][..]), rules).prop_map(move |(players, cash, rules)| Table {
        edition: format!("extends = 'classic'\nstart_cash = {cash}"),
        players,
        rounds: Some(rounds),
        rules,
    })
}
