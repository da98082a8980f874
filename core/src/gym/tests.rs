//! Rewards, autoreset, rollback, ledgers, hidden rules, and bots beside learners.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::internal::agent::{Agent, Policy};
use crate::internal::game::{Options, Setup};
use crate::internal::nouns::{Euro, Id, Seat};
use crate::{Error, Fault, Result};

const CONFIG: EnvConfig = EnvConfig {
    lanes: 4,
    threads: 1,
    max_steps: None,
    ledger: false,
    dense: false,
    strict: false,
    autoreset: Autoreset::Disabled,
};

fn options(players: &str) -> Options {
    Options::new(Options::parse_players(players, Agent::HUMAN, Agent::HUMAN).unwrap())
}

/// An environment with its buffers. Lane `i` begins with seed `i`.
struct Harness {
    env: Box<dyn VecEnv>,
    observations: Vec<f32>,
    masks: Vec<i8>,
}

impl Harness {
    fn new(options: &Options, config: EnvConfig) -> Self {
        let setup = EnvSetup::new(Setup::new(options).unwrap(), Some(0));
        Self::of_spec(&EnvSpec::new(vec![setup], None, config))
    }

    fn of_spec(spec: &EnvSpec) -> Self {
        let config = spec.config;
        let mut env = open(spec).unwrap();
        let mut observations = vec![0.0; config.lanes * env.spaces().observation_names.len()];
        let mut masks = vec![0; config.lanes * env.spaces().action_names.len()];
        let seeds: Vec<_> = (0..config.lanes as u64).map(Some).collect();
        let buffers = ObservationBuffers {
            observations: &mut observations,
            masks: &mut masks,
        };
        env.reset(&seeds, &vec![true; config.lanes], &[], buffers)
            .unwrap();
        Self {
            env,
            observations,
            masks,
        }
    }

    fn step(&mut self, actions: &[i64]) -> Result<Vec<StepResult>> {
        let buffers = ObservationBuffers {
            observations: &mut self.observations,
            masks: &mut self.masks,
        };
        self.env.step(actions, buffers)?;
        Ok(self.env.results().to_vec())
    }

    fn step_at_random(&mut self) -> Result<Vec<StepResult>> {
        self.step(&self.env.sample_actions()?)
    }

    /// The results of the first lane, up to the end of its game.
    fn finish_first_lane(&mut self) -> Vec<StepResult> {
        let mut results = Vec::new();
        loop {
            let result = self.step_at_random().unwrap()[0];
            results.push(result);
            if result.terminated || result.truncated {
                return results;
            }
        }
    }
}

#[test]
fn the_winner_gets_what_the_losers_lose() {
    let mut harness = Harness::new(&options("3"), EnvConfig { lanes: 1, ..CONFIG });
    let results = harness.finish_first_lane();
    let game = harness.env.game(0).unwrap();
    for seat in game.ruleset().seats() {
        let total: f32 = results
            .iter()
            .map(|result| result.rewards[seat.index()])
            .sum();
        let expected = if game.position().winners().contains(seat) {
            1.0
        } else {
            -0.5
        };
        assert_eq!(total, expected);
        assert_eq!(
            results
                .iter()
                .filter(|result| result.finished.contains(seat))
                .count(),
            1
        );
    }
}

#[test]
fn the_cap_truncates_with_no_reward() {
    let settings = vec![
        "rulings.cap=3".parse().unwrap(),
        "start_cash=100000".parse().unwrap(),
    ];
    let mut harness = Harness::new(
        &Options {
            settings,
            ..options("human,buyer")
        },
        EnvConfig { lanes: 1, ..CONFIG },
    );
    let last = *harness.finish_first_lane().last().unwrap();
    assert!(last.truncated && !last.terminated);
    assert_eq!(last.reward, 0.0);
}

#[test]
fn dense_rewards_add_up_to_the_change_in_the_share_of_worth() {
    let options = Options {
        rounds: Some(10),
        ..options("human,buyer")
    };
    let mut harness = Harness::new(
        &options,
        EnvConfig {
            lanes: 1,
            dense: true,
            ..CONFIG
        },
    );
    let share = |harness: &Harness| {
        let game = harness.env.game(0).unwrap();
        let worths: Vec<f32> = game
            .ruleset()
            .seats()
            .map(|seat| game.worth(seat).unwrap().0 as f32)
            .collect();
        worths[0] / (worths[0] + worths[1])
    };
    let before = share(&harness);
    let total: f32 = harness
        .finish_first_lane()
        .iter()
        .map(|result| result.reward)
        .sum();
    assert!(total != 0.0);
    assert!((total - (share(&harness) - before)).abs() < 1e-5);
}

#[test]
fn without_autoreset_a_finished_lane_needs_a_reset() {
    let mut harness = Harness::new(&options("human,buyer"), EnvConfig { lanes: 1, ..CONFIG });
    harness.finish_first_lane();
    assert_eq!(harness.step(&[0]).unwrap_err().fault(), Fault::NeedsReset);
}

#[test]
fn next_step_autoreset_deals_one_step_after_same_step_autoreset() {
    let open = |autoreset| {
        Harness::new(
            &options("human,buyer"),
            EnvConfig {
                lanes: 1,
                autoreset,
                ..CONFIG
            },
        )
    };
    let mut next_step = open(Autoreset::NextStep);
    let mut same_step = open(Autoreset::SameStep);
    next_step.finish_first_lane();
    same_step.finish_first_lane();
    assert_eq!(next_step.env.game(0).unwrap().number(), 0);
    assert_eq!(same_step.env.game(0).unwrap().number(), 1);
    assert_eq!(same_step.env.final_observation(0).0, next_step.observations);
    assert_eq!(same_step.env.finished_game(0).unwrap().unwrap().number(), 0);

    let dealt = next_step.step(&[0]).unwrap()[0];
    assert!(dealt.reward == 0.0 && !dealt.terminated);
    assert_eq!(next_step.observations, same_step.observations);
}

#[test]
fn an_illegal_action_gives_way_to_the_first_legal_one() {
    let mut harness = Harness::new(&options("human,buyer"), CONFIG);
    let mut twin = Harness::new(&options("human,buyer"), CONFIG);
    let results = harness.step(&[2, 0, 0, 0]).unwrap();
    twin.step(&[0; 4]).unwrap();
    assert!(results[0].illegal && !results[1].illegal);
    assert_eq!(harness.observations, twin.observations);
}

#[test]
fn a_refused_action_rolls_every_lane_back() {
    let mut harness = Harness::new(
        &options("human,buyer"),
        EnvConfig {
            strict: true,
            ..CONFIG
        },
    );
    let before = harness.env.snapshot();
    assert_eq!(
        harness.step(&[1, 1, 1, 2]).unwrap_err().fault(),
        Fault::Move
    );
    assert_eq!(harness.env.snapshot(), before);
}

#[test]
fn a_failing_opponent_rolls_every_lane_back() {
    let open = |fails: Arc<AtomicBool>| {
        let policy = Policy::new(None, move |rows, _, _| {
            if fails.load(Ordering::Relaxed) {
                return Err(Error::new(Fault::Callback, "no"));
            }
            Ok(vec![1; rows])
        });
        let options = Options::new(vec![Agent::HUMAN, Agent::policy(Arc::new(policy))]);
        Harness::new(
            &options,
            EnvConfig {
                lanes: 16,
                ..CONFIG
            },
        )
    };
    let fails = Arc::new(AtomicBool::new(false));
    let mut harness = open(fails.clone());
    let mut twin = open(Arc::default());

    fails.store(true, Ordering::Relaxed);
    assert_eq!(
        harness.step_at_random().unwrap_err().fault(),
        Fault::Callback
    );
    fails.store(false, Ordering::Relaxed);
    harness.step_at_random().unwrap();
    twin.step_at_random().unwrap();
    assert_eq!(harness.observations, twin.observations);
}

#[test]
fn threads_and_snapshots_change_no_episode() {
    let options = Options {
        rules: vec!["auction".into()],
        ..options("human,shrewd,random")
    };
    let config = EnvConfig {
        lanes: 12,
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let mut single = Harness::new(&options, config);
    for _ in 0..30 {
        single.step_at_random().unwrap();
    }
    let mut threaded = Harness::new(
        &options,
        EnvConfig {
            threads: 3,
            ..config
        },
    );
    threaded.env.restore(&single.env.snapshot()).unwrap();
    for _ in 0..30 {
        single.step_at_random().unwrap();
        threaded.step_at_random().unwrap();
        assert_eq!(single.observations, threaded.observations);
    }
}

#[test]
fn a_lanes_game_is_the_same_however_often_it_was_asked_for() {
    let config = EnvConfig {
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let mut watched = Harness::new(&options("human,buyer"), config);
    for step in 0..60 {
        watched.env.game(0).unwrap();
        watched.step_at_random().unwrap();
        if step % 7 == 0 {
            watched.env.game(0).unwrap();
            watched.env.roll_back().unwrap();
        }
        let mut fresh = Harness::new(&options("human,buyer"), config);
        fresh.env.restore(&watched.env.snapshot()).unwrap();
        assert_eq!(
            watched.env.game(0).unwrap().to_text(),
            fresh.env.game(0).unwrap().to_text()
        );
    }
}

#[test]
fn a_game_that_ended_in_a_call_that_is_rolled_back_is_forgotten() {
    let config = EnvConfig {
        lanes: 1,
        autoreset: Autoreset::SameStep,
        ..CONFIG
    };
    let mut harness = Harness::new(&options("human,buyer"), config);
    let last_finished = |harness: &Harness| {
        let game = harness.env.finished_game(0).unwrap();
        game.map(|game| game.to_text())
    };
    for _ in 0..3 {
        let before = last_finished(&harness);
        harness.finish_first_lane();
        assert_ne!(last_finished(&harness), before);
        harness.env.roll_back().unwrap();
        assert_eq!(last_finished(&harness), before);
        harness.finish_first_lane();
    }
}

fn with_rules(players: &str, rules: &[&str]) -> Options {
    Options {
        rules: rules.iter().map(|&rule| rule.into()).collect(),
        ..options(players)
    }
}

#[test]
fn a_ledger_accounts_for_every_change_of_cash_and_holdings() {
    let config = EnvConfig {
        lanes: 1,
        ledger: true,
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let options = with_rules("human,shrewd,random", &["auction", "trade", "spoils"]);
    let mut harness = Harness::new(&options, config);
    let mut endings = Vec::new();
    let mut objects_lost = 0;
    for _ in 0..1500 {
        let before = *harness.env.game(0).unwrap().position();
        let result = harness.step_at_random().unwrap()[0];
        let after = *harness.env.game(0).unwrap().position();
        let ledger = *harness.env.ledgers()[0];
        for seat in (0..3).map(Seat::at) {
            let gain = ledger.got(seat) - ledger.paid(seat);
            assert_eq!(gain, after.cash(seat) - before.cash(seat));
            let came = after.holdings(seat).bits() & !before.holdings(seat).bits();
            let went = before.holdings(seat).bits() & !after.holdings(seat).bits();
            let bought = ledger.bought(seat).bits();
            let lost = ledger.lost(seat).bits();
            // An object may come and go within one step.
            assert_eq!(
                (came | (bought & lost), went | (bought & lost)),
                (bought, lost)
            );
            objects_lost += went.count_ones();
        }
        assert_eq!(
            ledger.ending.is_some(),
            result.terminated || result.truncated
        );
        assert_eq!(ledger.winners, after.winners());
        if let Some(ending) = ledger.ending {
            endings.push(ending.name());
            harness.step_at_random().unwrap();
            assert_eq!(harness.env.ledgers()[0].paid(Seat::at(1)), Euro::ZERO);
        }
    }
    assert!(objects_lost > 50);
    assert!(endings.contains(&"bankrupt") && endings.contains(&"last_standing"));
}

#[test]
fn an_episode_with_bots_ends_once_all_its_learners_are_out() {
    let config = EnvConfig {
        lanes: 1,
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    let mut harness = Harness::new(&options("human,shrewd,human,shrewd"), config);
    let learners = [0, 2].map(Seat::at);
    assert_eq!(
        harness.env.learner_seats(),
        [learners.into_iter().collect()]
    );
    let mut cut_short = 0;
    for _ in 0..20 {
        let results = harness.finish_first_lane();
        assert!(results.iter().all(|result| learners.contains(&result.seat)));
        let end = *harness.env.game(0).unwrap().position();
        if end.ending().is_none() {
            assert!(learners.iter().all(|&seat| !end.is_in(seat)));
            cut_short += 1;
        }
    }
    assert!(cut_short > 0);
}

#[test]
fn the_successors_of_lanes_are_those_of_their_games() {
    let config = EnvConfig {
        threads: 2,
        autoreset: Autoreset::SameStep,
        ..CONFIG
    };
    let mut harness = Harness::new(&with_rules("2", &["sealed", "goals", "offer"]), config);
    for _ in 0..40 {
        let successors = harness.env.successors().unwrap();
        let spaces = harness.env.spaces();
        let games = (0..config.lanes).map(|lane| harness.env.game(lane).unwrap());
        let rows = games.flat_map(|game| game.afterstates(spaces).unwrap());
        assert_eq!(successors.observations, rows.collect::<Vec<_>>());

        let mut masks = vec![0; harness.masks.len()];
        for (&lane, &action) in successors.lanes.iter().zip(&successors.actions) {
            masks[lane as usize * spaces.action_names.len() + action as usize] += 1;
        }
        assert_eq!(masks, harness.masks);
        harness.step_at_random().unwrap();
    }
}

/// A learner against `shrewd` under `sealed`, whose advice reads the fees in force.
fn under_hidden(rule: &str) -> EnvSpec {
    let known = Setup::new(&with_rules("human,shrewd", &["sealed"])).unwrap();
    let mut actual = with_rules("2", &["sealed", rule]);
    actual.players[1] = Agent::ABSENT_POLICY;
    let layout = crate::internal::game::common_layout([("known", &known)]).unwrap();
    let entry = EnvSetup::new(known, Some(0)).played_as(Some(Setup::new(&actual).unwrap()));
    let config = EnvConfig {
        lanes: 64,
        autoreset: Autoreset::NextStep,
        ..CONFIG
    };
    EnvSpec::new(vec![entry], Some(Arc::new(layout)), config)
}

#[test]
fn a_hidden_rule_shows_in_nothing_until_it_changes_a_payment() {
    let spec = under_hidden("novelty");
    let mut hidden = Harness::of_spec(&spec);
    let known = spec.setups[0].clone().played_as(None);
    let mut plain = Harness::of_spec(&EnvSpec::new(vec![known], spec.layout.clone(), spec.config));
    let size = plain.env.spaces().observation_names.len();

    // The rule changes every fee, so the twins stay alike for just as long as none is paid.
    let has_paid_a_fee = |harness: &Harness, lane| {
        let mut has_paid = false;
        let game = harness.env.game(lane).unwrap();
        let is_fee = |event: &serde_json::Value| event["why"] == "fee";
        game.replay(|game, events| {
            has_paid |= events.to_json(game.ruleset()).iter().any(is_fee);
            Ok(())
        })
        .unwrap();
        has_paid
    };
    let mut may_differ = vec![false; spec.config.lanes];
    let mut alike = 0;
    let mut different = 0;
    for _ in 0..5 {
        for (lane, may_differ) in may_differ.iter_mut().enumerate() {
            *may_differ |= has_paid_a_fee(&plain, lane);
            let row = lane * size..(lane + 1) * size;
            let is_alike = hidden.observations[row.clone()] == plain.observations[row];
            assert!(is_alike || *may_differ);
            alike += u32::from(is_alike);
            different += u32::from(!is_alike);
        }
        // A pass sets off an auction, in which the opponent bids by the fees that it knows.
        let passes = vec![0; spec.config.lanes];
        hidden.step(&passes).unwrap();
        plain.step(&passes).unwrap();
    }
    assert!(alike > 100 && different > 5, "{alike}, {different}");
}

#[test]
fn a_hidden_rule_may_only_change_numbers() {
    for (rule, part) in [
        ("jackpot", "variables"),
        ("auction", "has"),
        ("salary", "`on_pass`"),
    ] {
        let error = open(&under_hidden(rule)).err().unwrap().to_string();
        assert!(
            error.contains("may only change numbers") && error.contains(part),
            "{error}"
        );
    }
}
