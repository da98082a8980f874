//! The expert's bids beside perfect play, in four rounds of the edition `tiny`.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Expert, ExpertBot, Training, train};
use crate::internal::edition::Edition;
use crate::internal::engine::{HouseRules, Move, NoEvents, Position, RuleStorage, State};
use crate::internal::eval::final_chances;
use crate::internal::heuristics::Shrewd;
use crate::internal::lua::{FromLuaRules, LuaRules, Script, ScriptKind, Vm};
use crate::internal::nouns::{Id, Seat};

type TinyState = State<RuleStorage>;
/// Each move with its probability.
type MixedStrategy<'a> = &'a dyn Fn(&TinyState) -> Vec<(Move, f64)>;

/// The value of a zero-sum game for the player of the rows, by the simplex method. The payoffs are
/// from 0 to 1.
fn matrix_game_value(payoffs: &[Vec<f64>]) -> f64 {
    // With 1 added to each payoff: maximise the sum of y, where payoffs · y ≤ 1. The value is 1 over
    // that sum. The tableau has a slack variable for each row, and the objective as its last row.
    let rows = payoffs.len();
    let columns = payoffs[0].len();
    let constraint = |row: usize| {
        let slacks = (0..rows).map(|slack| f64::from(slack == row));
        payoffs[row]
            .iter()
            .map(|payoff| payoff + 1.0)
            .chain(slacks)
            .chain([1.0])
            .collect()
    };
    let mut tableau: Vec<Vec<f64>> = (0..rows).map(constraint).collect();
    tableau.push([vec![-1.0; columns], vec![0.0; rows + 1]].concat());
    let last = columns + rows;

    while let Some(column) = (0..last).find(|&column| tableau[rows][column] < -1e-9) {
        let ratio = |&row: &usize| tableau[row][last] / tableau[row][column];
        let candidates = (0..rows).filter(|&row| tableau[row][column] > 1e-9);
        let leaving = candidates
            .min_by(|a, b| ratio(a).total_cmp(&ratio(b)))
            .unwrap();
        let pivot: Vec<f64> = tableau[leaving]
            .iter()
            .map(|entry| entry / tableau[leaving][column])
            .collect();
        for row in &mut tableau {
            let factor = row[column];
            for (entry, step) in row.iter_mut().zip(&pivot) {
                *entry -= factor * step;
            }
        }
        tableau[leaving] = pivot;
    }
    1.0 / tableau[rows][last] - 1.0
}

/// Backward induction. The seat `attacker` plays as well as can be.
struct SealedSolver<'a> {
    house: &'a Vm,
    attacker: Seat,
    /// How the other seat plays. With `None`, it plays perfectly too.
    target: Option<MixedStrategy<'a>>,
    solved: HashMap<Position, f64>,
}

impl SealedSolver<'_> {
    fn after(&self, state: &TinyState, play: Move) -> TinyState {
        let mut next = state.clone();
        next.play(self.house, play, &mut NoEvents).unwrap();
        next
    }

    /// Every legal move. No range here has more numbers than rungs.
    fn moves(state: &TinyState) -> Vec<Move> {
        state.position.legal_decisions().collect()
    }

    fn mean(&mut self, state: &TinyState, odds: Vec<(Move, f64)>) -> f64 {
        let weighted = |(play, odds)| odds * self.chance(&self.after(state, play));
        odds.into_iter().map(weighted).sum()
    }

    /// The attacker's chance. No sealed answer may be waiting in `state`.
    fn chance(&mut self, state: &TinyState) -> f64 {
        let position = &state.position;
        if position.ending().is_some() {
            return final_chances(position)[self.attacker.index()];
        }
        if let Some(&chance) = self.solved.get(position) {
            return chance;
        }
        let chance = match (position.step().decider(), self.target) {
            (None, _) => self.mean(state, position.odds(self.house.ruleset())),
            _ if state.sealed_question().is_some() => self.auction(state),
            (Some(seat), Some(target)) if seat != self.attacker => self.mean(state, target(state)),
            (Some(seat), _) => {
                let best = if seat == self.attacker {
                    f64::max
                } else {
                    f64::min
                };
                let chances = Self::moves(state)
                    .into_iter()
                    .map(|play| self.chance(&self.after(state, play)));
                chances.reduce(best).unwrap()
            }
        };
        self.solved.insert(*position, chance);
        chance
    }

    fn auction(&mut self, state: &TinyState) -> f64 {
        let bids = Self::moves(state);
        let attacker_is_first = state.position.step().decider() == Some(self.attacker);
        let mut payoffs = Vec::new();
        for &own in &bids {
            let payoff = |&theirs: &Move| {
                let [first, second] = if attacker_is_first {
                    [own, theirs]
                } else {
                    [theirs, own]
                };
                self.chance(&self.after(&self.after(state, first), second))
            };
            payoffs.push(Vec::from_iter(bids.iter().map(payoff)));
        }
        let Some(target) = self.target else {
            return matrix_game_value(&payoffs);
        };
        // Another test shows that the second answer does not depend on the first.
        let mixture = if attacker_is_first {
            target(&self.after(state, bids[0]))
        } else {
            target(state)
        };
        let column_of = |play| bids.iter().position(|&bid| bid == play).unwrap();
        let mean_of = |row: &Vec<f64>| {
            mixture
                .iter()
                .map(|&(play, odds)| odds * row[column_of(play)])
                .sum()
        };
        payoffs.iter().map(mean_of).fold(0.0, f64::max)
    }
}

fn attackers_chance(house: &Vm, attacker: Seat, target: Option<MixedStrategy>) -> f64 {
    let mut solver = SealedSolver {
        house,
        attacker,
        target,
        solved: HashMap::new(),
    };
    solver.chance(&State::new(house, &mut NoEvents).unwrap())
}

#[test]
fn the_simplex_method_solves_a_game_of_pennies() {
    let value = matrix_game_value(&[vec![0.9, 0.3, 1.0], vec![0.4, 0.6, 0.5]]);
    assert!((value - 0.525).abs() < 1e-9);
}

#[test]
fn a_best_response_to_its_bids_gains_under_two_points() {
    let edition = Edition::load("tiny", &[]).unwrap();
    let sealed = Script::find(ScriptKind::Rule, "sealed").unwrap();
    let rules = &LuaRules::new(edition, 2, Some(4), vec![sealed], &[]).unwrap();
    let house = &Vm::open(rules).unwrap();
    let mut expert = Expert::untrained(rules, 1, false);
    let training = Training::new(None, Some(4000), 1, None).unwrap();
    train::<Vm>(&mut expert, rules, &training, &|| Ok(None), &mut drop).unwrap();
    let expert = ExpertBot::new(Arc::new(expert), house.ruleset());
    let shrewd = Shrewd::new(&house.ruleset().edition);

    let experts_strategy = |state: &TinyState| {
        let mut search = expert.evaluator(house);
        let mixture = search.mixed_strategy(state, 0).unwrap();
        if mixture.is_empty() {
            return vec![(search.best_move(state, 0).unwrap().play, 1.0)];
        }
        mixture
            .into_iter()
            .map(|(play, odds)| (play, odds.into()))
            .collect()
    };
    let shrewds_strategy =
        |state: &TinyState| vec![(shrewd.decide(house, state.view()).unwrap(), 1.0)];
    let targets: [MixedStrategy; 2] = [&experts_strategy, &shrewds_strategy];
    for attacker in [0, 1].map(Seat::at) {
        let value = attackers_chance(house, attacker, None);
        let gain = |target| 100.0 * (attackers_chance(house, attacker, Some(target)) - value);
        let [from_expert, from_shrewd] = targets.map(gain);
        println!(
            "the game is worth {value:.3} to {attacker:?}, who gains {from_expert:.2} points from the expert and {from_shrewd:.2} from shrewd"
        );
        assert!((-1e-6..2.0).contains(&from_expert));
        // The edition tells good bids from bad.
        assert!(from_shrewd > 3.0);
    }
}
