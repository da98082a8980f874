//! The expert beside perfect play, in an edition that is small enough to solve.

use std::collections::HashMap;
use std::sync::Arc;

use super::weights::{Features, Weights};
use super::{Expert, ExpertBot, Training, train};
use crate::internal::edition::Edition;
use crate::internal::engine::{HouseRules, Move, NoEvents, Plain, Position, State};
use crate::internal::eval::{Evaluator, Query, SearchLimits, final_chances};
use crate::internal::heuristics::{Shrewd, buyer_move};
use crate::internal::lua::LuaRules;
use crate::internal::nouns::{Id, Seat, Set};

const TINY: &str = "
start_cash = 600
start_bonus = 100
dice = { big = 3, small = 2 }
eurobank = [0]
colours = ['red', 'blue']
board = ['red', 'shed', 'mill', 'blue', 'hut', 'gate', 'barn']
tolls.gate.fee = 100
objects.shed = { price = 300, fee = 0 }
objects.mill = { price = 600, fee = 400 }
objects.hut = { price = 100, fee = 100 }
objects.barn = { price = 200, fee = 100 }
rulings.turn_order = 'seats'
";

type PlainState = State<<Plain as HouseRules>::Storage>;
type Strategy<'a> = &'a dyn Fn(&PlainState) -> Move;

fn tiny_game(rounds: u32) -> (LuaRules, Plain) {
    let edition = Edition::parse(TINY, "tiny.toml").unwrap();
    let rules = LuaRules::new(edition, 2, Some(rounds), Vec::new(), &[]).unwrap();
    let house = Plain(rules.ruleset.clone());
    (rules, house)
}

/// Exact expectiminimax. The other seat always plays perfectly.
struct Solver<'a> {
    house: &'a Plain,
    seat: Seat,
    /// How `seat` plays. With `None`, it plays perfectly too.
    strategy: Option<Strategy<'a>>,
    solved: HashMap<Position, f64>,
}

impl Solver<'_> {
    fn chance(&mut self, state: &PlainState) -> f64 {
        let Self {
            house,
            seat,
            strategy,
            ..
        } = *self;
        let position = &state.position;
        if position.ending().is_some() {
            return final_chances(position)[seat.index()];
        }
        if let Some(&chance) = self.solved.get(position) {
            return chance;
        }
        let mut after = |play| {
            let mut next = state.clone();
            next.play(house, play, &mut NoEvents).unwrap();
            self.chance(&next)
        };
        let chance = match (position.step().decider(), strategy) {
            (None, _) => position
                .odds(house.ruleset())
                .into_iter()
                .map(|(play, odds)| odds * after(play))
                .sum(),
            (Some(other), _) if other != seat => {
                position.legal_decisions().map(after).fold(1.0, f64::min)
            }
            (_, None) => position.legal_decisions().map(after).fold(0.0, f64::max),
            (_, Some(strategy)) => after(strategy(state)),
        };
        self.solved.insert(*position, chance);
        chance
    }
}

fn solve(house: &Plain, seat: Seat, strategy: Option<Strategy>) -> f64 {
    let start = State::new(house, &mut NoEvents).unwrap();
    Solver {
        house,
        seat,
        strategy,
        solved: HashMap::new(),
    }
    .chance(&start)
}

#[test]
fn it_loses_under_a_point_to_perfect_play() {
    let (rules, house) = &tiny_game(6);
    let mut expert = Expert::untrained(rules, 1, false);
    let training = Training::new(None, Some(30_000), 1, None).unwrap();
    train::<Plain>(&mut expert, rules, &training, &|| Ok(None), &mut drop).unwrap();
    let expert = ExpertBot::new(Arc::new(expert), house.ruleset());
    let shrewd = Shrewd::new(&house.ruleset().edition);

    let strategies: [Strategy; 3] = [
        &|state| expert.evaluator(house).best_move(state, 0).unwrap().play,
        &|state| shrewd.decide(house, state.view()).unwrap(),
        &|state| buyer_move(house, state.view()).unwrap(),
    ];
    let [first, second] = [0, 1].map(Seat::at).map(|seat| {
        let perfect = solve(house, seat, None);
        strategies.map(|strategy| 100.0 * (perfect - solve(house, seat, Some(strategy))))
    });
    println!("points lost by the expert, shrewd and buyer, by seat: {first:.2?} and {second:.2?}");
    assert!((0.0..1.0).contains(&first[0]) && (0.0..1.0).contains(&second[0]));
    // The edition tells good play from bad.
    assert!(first[1] > 2.0 && first[2] > 2.0);
}

#[test]
fn a_search_to_the_end_of_the_game_needs_no_training() {
    let (rules, house) = &tiny_game(2);
    let untrained = Arc::new(Expert::untrained(rules, 1, false));
    let start = State::new(house, &mut NoEvents).unwrap();
    let bot = ExpertBot::new(untrained, house.ruleset());
    let error_at = |depth| {
        let limits = SearchLimits {
            depth,
            ..SearchLimits::THOROUGH
        };
        let estimate = bot
            .search(house, limits)
            .evaluate(&start, Query::default())
            .unwrap();
        (estimate.chances[0] - solve(house, Seat::at(0), None)).abs()
    };
    assert!(error_at(0) > 0.01);
    assert!(error_at(4) < 1e-5);
}

#[test]
fn a_model_that_is_made_wider_values_positions_as_it_did() {
    let features = Features {
        by_seat: [
            &[(1, 1.0), (2, 0.4), (5, 1.0)],
            &[(1, 1.0), (2, 0.9), (6, 2.0)],
            &[],
            &[],
        ],
        contenders: Set::first(2),
        may_be_capped: true,
    };
    let small = Weights::initial(6, 1, 0..0, 1);
    let mut wide = Weights::initial(7, 2, 0..0, 2);
    wide.take_over(&small);
    let mut known = features;
    known.by_seat[1] = &features.by_seat[1][..2];
    assert_eq!(wide.forward(features), small.forward(known));
}
