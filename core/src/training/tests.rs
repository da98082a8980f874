//! The expert beside perfect play, in an edition that is small enough to solve.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::{Training, train};
use crate::bots::{Bot, Expert, Playing, Shrewd, result};
use crate::edition::Edition;
use crate::engine::{HouseRules, NoEvents, Plain, State};
use crate::lua::Rulebook;
use crate::nouns::{Id, Seat};

const TINY: &str = "start_cash = 600\nstart_bonus = 100\ndice = { big = 3, small = 2 }\neurobank = [0]
colours = ['red', 'blue']\nboard = ['red', 'shed', 'mill', 'blue', 'hut', 'gate', 'barn']\ntolls.gate.fee = 100
objects = { shed = { price = 300, fee = 0 }, mill = { price = 600, fee = 400 }, hut = { price = 100, fee = 100 }, \
barn = { price = 200, fee = 100 } }\nrulings.turn_order = 'seats'";

/// Expectimax through the engine. The other seat always plays perfectly, and so does `seat` if it
/// has no bot.
struct Solver<'a> {
    house: &'a Plain,
    seat: Seat,
    bot: Option<&'a Bot>,
    known: HashMap<u64, f64, RandomState>,
}

impl Solver<'_> {
    fn chance(&mut self, state: &State<<Plain as HouseRules>::Storage>) -> f64 {
        let house = self.house;
        let position = &state.position;
        let seat = self.seat;
        let key = self.known.hasher().hash_one(position);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let bot = self.bot;
        let mut after = |play| {
            let mut next = state.clone();
            next.play(house, play, &mut NoEvents).unwrap();
            self.chance(&next)
        };
        let chance = match (position.step().decider(), bot) {
            _ if position.ending().is_some() => result(position)[seat.index()].into(),
            (None, _) => position
                .odds(house.ruleset())
                .into_iter()
                .map(|(play, odds)| odds * after(play))
                .sum(),
            (Some(other), _) if other != seat => {
                position.legal_decisions().map(after).fold(1.0, f64::min)
            }
            (_, None) => position.legal_decisions().map(after).fold(0.0, f64::max),
            (_, Some(bot)) => after(bot.decide(house, state, 0).unwrap()),
        };
        self.known.insert(key, chance);
        chance
    }
}

#[test]
fn it_loses_under_a_point_to_perfect_play() {
    let rulebook = Rulebook::new(
        Edition::parse(TINY, "tiny.toml").unwrap(),
        2,
        Some(6),
        Vec::new(),
        &[],
    )
    .unwrap();
    let house = &Plain(rulebook.ruleset.clone());
    let mut expert = Expert::new(&rulebook, 1, false);
    let training = Training::new(None, Some(30_000), 1, None).unwrap();
    train(&mut expert, &rulebook, &training, &|| Ok(None), &mut drop).unwrap();
    let expert = Bot::Expert(Playing::new(Arc::new(expert), house.ruleset()));
    let bots = [
        None,
        Some(&expert),
        Some(&Bot::Shrewd(Shrewd::new(&house.ruleset().edition))),
        Some(&Bot::Buyer),
    ];
    let start = State::new(house, &mut NoEvents).unwrap();
    let [first, second] = [0, 1].map(Seat::at).map(|seat| {
        let [perfect, others @ ..] = bots.map(|bot| {
            Solver {
                house,
                seat,
                bot,
                known: HashMap::new(),
            }
            .chance(&start)
        });
        others.map(|chance| 100.0 * (perfect - chance))
    });
    println!(
        "points lost by the expert, shrewd and buyer: {first:.2?} from the first seat, {second:.2?} from the second"
    );
    assert!((0.0..1.0).contains(&first[0]) && (0.0..1.0).contains(&second[0]));
    // The edition tells good play from bad.
    assert!(first[1] > 2.0 && first[2] > 2.0);
}
