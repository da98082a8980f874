//! The search under small rules, with a leaf whose values can be worked out by hand.

use super::*;
use crate::internal::chance::Run;
use crate::internal::edition::Edition;
use crate::internal::engine::RuleStorage;
use crate::internal::lua::{FromLuaRules, LuaRules, Script, ScriptKind, Vm};
use crate::internal::nouns::ObjectId;

const EDITION: &str = "
start_cash = 1000
start_bonus = 0
dice = { big = 3, small = 2 }
eurobank = [0]
colours = ['red', 'blue', 'green']
board = ['red', 'mill', 'barn', 'blue', 'dock', 'pier', 'green']
objects.mill = { price = 100, fee = 10, group = 'farm' }
objects.barn = { price = 100, fee = 10, group = 'farm' }
objects.dock = { price = 100, fee = 10, group = 'port' }
objects.pier = { price = 100, fee = 10, group = 'port' }
rulings.turn_order = 'seats'
";

/// Red gets the mill and the dock, and Blue the barn and the pier.
const SPLIT_GROUPS: &str = "return { on_setup = function(game)
  for index, object in ipairs(game.objects) do game.players[2 - index % 2]:take(object) end
end }";

/// A player's chance is in proportion to their strength, which a function gives.
struct ByStrength(fn(&State<RuleStorage>, Seat) -> f64);

impl Evaluator<RuleStorage> for ByStrength {
    fn evaluate(&mut self, state: &State<RuleStorage>, _: Query) -> Result<Estimate> {
        let strength = |index| {
            let seat = Seat::at(index);
            f64::from(state.position.is_in(seat)) * self.0(state, seat)
        };
        let strengths: [f64; Seat::LIMIT] = std::array::from_fn(strength);
        let total: f64 = strengths.iter().sum();
        Ok(Estimate {
            chances: strengths.map(|strength| strength / total),
            is_sampled: false,
        })
    }
}

fn cash(state: &State<RuleStorage>, seat: Seat) -> f64 {
    state.position.cash(seat).0 as f64
}

/// An object counts 100, and a whole farm 1000 more, or a whole port 600.
fn wealth(state: &State<RuleStorage>, seat: Seat) -> f64 {
    let held = state.position.holdings(seat);
    let has_both =
        |first| held.contains(ObjectId::at(first)) && held.contains(ObjectId::at(first + 1));
    let groups = 1000.0 * f64::from(has_both(0)) + 600.0 * f64::from(has_both(2));
    cash(state, seat) + 100.0 * held.len() as f64 + groups
}

struct TestTable {
    house: Vm,
    run: Run<RuleStorage>,
    strength: fn(&State<RuleStorage>, Seat) -> f64,
    limits: SearchLimits,
}

impl TestTable {
    /// Each rule is a shipped one's name, or Lua.
    fn new(players: usize, rules: &[&str], strength: fn(&State<RuleStorage>, Seat) -> f64) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let script = |(index, rule): (usize, &&str)| {
            let file = folder.path().join(format!("rule{index}.lua"));
            std::fs::write(&file, rule).unwrap();
            let name = if rule.contains(' ') {
                file.to_str().unwrap()
            } else {
                rule
            };
            Script::find(ScriptKind::Rule, name).unwrap()
        };
        let scripts = rules.iter().enumerate().map(script).collect();
        let edition = Edition::parse(EDITION, "test.toml").unwrap();
        let house =
            Vm::open(&LuaRules::new(edition, players, None, scripts, &[]).unwrap()).unwrap();
        Self {
            run: Run::new(&house, 1, 0, &mut NoEvents).unwrap(),
            house,
            strength,
            limits: SearchLimits::THOROUGH,
        }
    }

    fn with_search<T>(&self, work: impl FnOnce(&mut Lookahead<Vm, ByStrength>) -> Result<T>) -> T {
        let ruleset = self.house.ruleset();
        let habits = OpponentModel::new(ruleset);
        let shrewd = Shrewd::new(&ruleset.edition);
        let leaf = ByStrength(self.strength);
        let mut search = Lookahead::new(&self.house, leaf, shrewd, &habits, self.limits, 1e-4);
        search.recall(&self.run.turn_history, self.run.position());
        work(&mut search).unwrap()
    }

    fn best_move(&self, seed: u64) -> Move {
        self.with_search(|search| search.best_move(&self.run.state, seed))
            .play
    }

    fn play(&mut self, text: &str) {
        let play = self
            .run
            .position()
            .parse(self.house.ruleset(), text)
            .unwrap();
        self.run.play(&self.house, play, &mut NoEvents).unwrap();
    }

    /// Makes a new search for each decision up to the throw, as a bot does. Returns the moves.
    fn play_to_throw(&mut self) -> Vec<String> {
        let mut moves = Vec::new();
        while self.run.position().step().decider().is_some() {
            let text = self
                .house
                .ruleset()
                .spell(self.best_move(self.run.bot_seed()));
            self.play(&text);
            moves.push(text);
        }
        moves
    }
}

#[test]
fn it_takes_a_loss_for_the_sake_of_the_action_that_this_opens() {
    let rule = "return { player_vars = { key = false }, actions = {
      tip = { options = { 'a', 'b', 'c', 'd' }, limit = 4, on_use = function(_, player) player:pay(1) end },
      unlock = { options = { 'door' }, limit = 1,
        on_use = function(_, player) player:pay(100) player.vars.key = true end },
      loot = { options = { 'chest' }, limit = 1, when = function(_, player) return player.vars.key end,
        on_use = function(_, player) player:collect(300) end },
    } }";
    assert_eq!(
        TestTable::new(2, &[rule], cash).play_to_throw(),
        ["unlock door", "loot chest", "pass"]
    );

    let mut one_at_a_time = TestTable::new(2, &[rule], cash);
    one_at_a_time.limits = SearchLimits::NARROW;
    assert_eq!(one_at_a_time.play_to_throw(), ["pass"]);
}

#[test]
fn it_goes_in_no_circle_even_if_its_values_are_for_it() {
    let rule = "return { vars = { hand = 0 }, actions = { turn = { options = { 'dial' },
      on_use = function(game, player) player:pay(10) game.vars.hand = (game.vars.hand + 1) % 3 end } } }";
    let poverty = |state: &State<RuleStorage>, seat| 2000.0 - cash(state, seat);
    assert_eq!(
        TestTable::new(2, &[rule], poverty).play_to_throw(),
        ["turn dial", "turn dial", "pass"]
    );

    let mut forgetful = TestTable::new(2, &[rule], poverty);
    forgetful.limits = SearchLimits::NARROW;
    assert_eq!(forgetful.play_to_throw().len(), 20);
}

#[test]
fn it_finds_the_best_of_many_arguments() {
    let rule = "return { actions = { guess = { limit = 1,
      args = { { name = 'what', options = 'objects' }, { name = 'who', options = 'players' },
        { name = 'sum', range = { min = 0, max = 1000, step = 1 } } },
      on_use = function(_, player, args)
        player:collect(args.what.index * 100 + args.who.index * 50 + 700 - math.abs(args.sum - 637))
      end } } }";
    let moves = TestTable::new(3, &[rule], cash).play_to_throw();
    assert_eq!(
        moves,
        [
            "guess",
            "guess.what pier",
            "guess.who green",
            "guess.sum 637"
        ]
    );
}

#[test]
fn it_finds_the_exchange_that_suits_both_and_shares_the_gain() {
    for rule in ["offer", "deal"] {
        let mut table = TestTable::new(3, &[SPLIT_GROUPS, rule], wealth);
        let moves = table.play_to_throw();
        let [red, blue] = [0, 1].map(|seat| wealth(&table.run.state, Seat::at(seat)));
        // Each had 1200, and the two whole groups add 1600.
        assert_eq!(red + blue, 4000.0, "{moves:?}");
        assert!(red.min(blue) >= 1800.0, "{red} and {blue} after {moves:?}");
    }
}

#[test]
fn between_two_players_it_offers_nothing() {
    for rule in ["offer", "deal"] {
        assert_eq!(
            TestTable::new(2, &[SPLIT_GROUPS, rule], wealth).play_to_throw(),
            ["pass"]
        );
    }
}

#[test]
fn it_tries_a_one_sided_offer_only_if_the_rule_advises_it_and_its_acceptance() {
    let first_move = |advice: &str, advised_reply: &str| {
        let rule = format!(
            "return {{ actions = {{ beg = {{ options = {{ 'alms' }}, limit = 1, advice = function() return {advice} end,
               on_use = function(_, player) player.next:ask('give') end }} }},
             choices = {{ give = {{ options = {{ 'no', 'yes' }}, advice = function() return '{advised_reply}' end,
               on_answer = function(game, player, answer) if answer == 'yes' then player:pay(200, game.current) end end }} }} }}"
        );
        TestTable::new(3, &[&rule], cash).play_to_throw()
    };
    assert_eq!(first_move("'alms'", "yes"), ["beg alms", "give no"]);
    assert_eq!(first_move("'alms'", "no"), ["pass"]);
    assert_eq!(first_move("nil", "yes"), ["pass"]);
}

#[test]
fn it_does_not_repeat_an_offer_that_was_refused() {
    let mut table = TestTable::new(3, &[SPLIT_GROUPS, "offer"], wealth);
    while table.run.position().step().decider() == Some(Seat::at(0)) {
        let text = table.house.ruleset().spell(table.best_move(0));
        table.play(&text);
    }
    table.play("respond no");
    assert_eq!(table.play_to_throw(), ["pass"]);
}

#[test]
fn it_counters_an_unfair_offer_with_a_fair_one() {
    let mut table = TestTable::new(3, &[SPLIT_GROUPS, "offer"], wealth);
    for text in [
        "offer",
        "offer.to blue",
        "offer.give pass",
        "offer.get barn",
        "offer.get pass",
        "offer.cash 5",
    ] {
        table.play(text);
    }
    let moves = table.play_to_throw();
    assert_eq!(moves[0], "respond counter");
    assert!(wealth(&table.run.state, Seat::at(1)) > 1900.0, "{moves:?}");
}

/// Red wins 300 if both show heads, and 100 if both show tails. Else Blue wins 200.
const PENNIES: &str = "return {
  choices = { show = { options = { 'heads', 'tails' }, on_answers = function(game, answers)
    local red, blue = game.players[1], game.players[2]
    if answers.red ~= answers.blue then red:pay(200, blue) else blue:pay(answers.red == 'heads' and 300 or 100, red) end
  end } },
  on_turn = function(game) game:ask_all('show') end }";

#[test]
fn it_draws_a_sealed_answer_from_the_equilibrium_whatever_the_other_has_answered() {
    let mut draws_of_blue = Vec::new();
    for answer in ["show heads", "show tails"] {
        let mut table = TestTable::new(2, &[PENNIES], cash);
        let heads = table.run.position().legal_decisions().next().unwrap();
        let draws =
            |table: &TestTable| Vec::from_iter((0..400).map(|seed| table.best_move(seed) == heads));
        // Each must show heads in 3 cases of 8, for the other to be indifferent.
        let is_about_right = |draws: &[bool]| {
            (120..180).contains(&draws.iter().filter(|&&is_heads| is_heads).count())
        };
        assert!(is_about_right(&draws(&table)));
        table.play(answer);
        draws_of_blue.push(draws(&table));
        assert!(draws_of_blue.iter().all(|draws| is_about_right(draws)));
    }
    assert_eq!(draws_of_blue[0], draws_of_blue[1]);
}

#[test]
fn it_bids_just_enough_to_beat_all_that_a_poor_rival_has() {
    let poor_blue = "return { on_setup = function(game) game.players[2]:pay(965) end }";
    let mut table = TestTable::new(2, &[poor_blue, "sealed"], wealth);
    table.play("roll 1 1");
    // Equal bids go to the player whose turn it is not.
    assert_eq!(table.play_to_throw()[..2], ["pass", "tender 40"]);
}
