use super::grammar::GRAMMAR;
use super::*;
use crate::internal::chance::Run;
use crate::internal::edition::Setting;
use crate::internal::engine::{Hook, HouseRules, Modifier, NoEvents, State};
use crate::internal::heuristics::buyer_move;
use crate::internal::lua::api::members::Shape;
use crate::internal::lua::call::Call;
use crate::internal::lua::compiler::CompilerMode;
use crate::internal::lua::{CLASSIC_RULES, SHIPPED_RULES, ScriptKind};
use crate::internal::nouns::{Id, ObjectId, RuleId, Seat};
use crate::internal::playout::{NoObserver, play_out};
use crate::internal::words::Word;

fn rules_of(scripts: Vec<Arc<Script>>, edition: &str, settings: &[Setting]) -> LuaRules {
    let edition = Edition::load(edition, settings).unwrap();
    LuaRules::new(edition, 4, Some(12), scripts, settings).unwrap()
}

fn shipped(name: &str) -> Arc<Script> {
    Script::find(ScriptKind::Rule, name).unwrap()
}

/// Compares a rule whose `on_round` is `body`.
fn compare_body(body: &str) -> CallCounts {
    let source = format!("return {{ vars = {{ a = 0 }}, on_round = function(game) {body} end }}");
    compare_in_games(
        &rules_of(
            vec![script("made.lua", &source, 2).unwrap()],
            "standard",
            &[],
        ),
        1,
        1,
    )
}

#[test]
fn random_rules_do_the_same_compiled() {
    let seeds = std::env::var("EUROPOLY_TEST_SEEDS").map_or(24, |count| count.parse().unwrap());
    let mut counts = CallCounts::default();
    for seed in 0..seeds {
        let mut stream = Stream::new(seed);
        counts += compare_random_rules(&mut |count| stream.below(count)).unwrap();
    }
    let sound = counts.calls - counts.failed;
    assert!(
        counts.failed > sound / 100,
        "too few calls meet an error: {counts:?}"
    );
    assert!(
        counts.compiled > sound * 9 / 10,
        "too few calls were compiled: {counts:?}"
    );
}

#[test]
fn the_grammar_has_every_member_of_the_api_and_every_hook() {
    for &shape in Shape::ALL {
        let owners: &[&str] = match shape {
            Shape::Game => &["game"],
            Shape::Player => &["$P", "p"],
            Shape::Object => &["$O", "o"],
            Shape::Square => &["$S"],
            Shape::Card => &["card"],
            Shape::Step => &["step"],
        };
        for (members, separator) in shape.members().into_iter().zip([".", ":"]) {
            for member in members {
                let is_used = |owner: &&str| {
                    let mut uses = GRAMMAR
                        .split(&format!("{owner}{separator}{member}"))
                        .skip(1)
                        .collect::<Vec<_>>()
                        .into_iter();
                    uses.any(|after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
                };
                assert!(
                    owners.iter().any(is_used),
                    "{}{separator}{member}",
                    shape.word()
                );
            }
        }
    }
    // What is only shown to people is never compiled.
    for hook in Hook::words().filter(|hook| !["label", "status"].contains(hook)) {
        assert!(GRAMMAR.contains(&format!("{hook} = function")), "{hook}");
    }
}

#[test]
fn every_call_of_a_shipped_rule_is_compiled_and_does_the_same() {
    let classic = "salary rethrow prison rents buildings mortgages auction offer spoils";
    assert!(CLASSIC_RULES.iter().all(|(name, _)| classic.contains(name)));
    let alone = SHIPPED_RULES.iter().map(|&(name, _)| (name, "investor"));
    for (names, edition) in alone.chain([("sealed houses deal", "tycoon"), (classic, "classic")]) {
        let rules = rules_of(names.split(' ').map(shipped).collect(), edition, &[]);
        let counts = compare_in_games(&rules, 1, 2);
        let vm = rules.open_in(CompilerMode::RegisterMachine).profiled();
        let mut run = Run::new(&vm, 2, 0, &mut NoEvents).unwrap();
        let decide = |run: &Run<_>, _| buyer_move(&vm, run.state.view());
        play_out(&vm, &mut run, decide, &mut NoObserver).unwrap();
        let left_to_luau = Vec::from_iter(
            vm.profile(None)
                .into_iter()
                .flat_map(|function| function.reasons),
        );
        assert_eq!((counts.failed, left_to_luau), (0, Vec::new()), "{names}");
    }
}

#[test]
fn the_edges_of_numbers_are_compiled_and_come_out_the_same() {
    let edges = "0, -0, 1, -1, 7, -7, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 1e15, 2^53, 2^53 - 1, -2^53, \
        2^52 + 0.5, 2^63, 1e300, 5e-324, math.huge, -math.huge, 0/0";
    let operations = [
        "a // b, a % b",
        "a + b, a - b, a * b, a / b",
        "a ^ b, a ^ 2, a ^ 0.5, a ^ 3",
        "math.min(a, b), math.max(a, b), a < b, a <= b, a == b, not (a > b)",
        "-a, math.round(a), math.floor(a), math.ceil(a), math.abs(a), math.sign(a), 1 / (a * 0)",
    ];
    for operation in operations {
        // The variable is 0, which the compiler cannot know. Subtracting it leaves even -0 as it is.
        for unknown in [" - game.vars.a", ""] {
            let counts = compare_body(&format!(
                "local edges = {{ {edges} }}
                for i = 2 * game.round - 1, math.min(#edges, 2 * game.round) do for _, b in ipairs(edges) do
                  local a, b = edges[i]{unknown}, b{unknown}
                  print({operation})
                end end"
            ));
            assert_eq!(counts.compiled, counts.calls, "{operation}");
        }
    }
}

#[test]
fn a_sum_is_rounded_and_bounded_as_luau_does_it() {
    let sums = "0.49999999999999994, 0.5, -0.4, -0.5, 2.5, 1e12 + 0.4, 1e12 + 0.5, 0/0, 1e15, 2^53, 100 * 1.1, -0";
    for statement in ["game.players[1]:collect(sum)", "game.vars.a = sum"] {
        let counts = compare_body(&format!(
            "local sum = ({{ {sums} }})[game.round] {statement}"
        ));
        assert!(
            counts.failed > 2 && counts.compiled == counts.calls - counts.failed,
            "{counts:?}"
        );
    }
}

#[test]
fn compiled_code_gives_up_before_luaus_budget_ends() {
    let counted = |body: &str| {
        let counts = compare_body(body);
        (counts.compiled > 0, counts.failed > 0)
    };
    let looping = |turns| {
        format!(
            "local n = game.round for i = 1, {turns} do n += i end print(n) game:finish(game.players[1])"
        )
    };
    assert_eq!(counted(&looping(10_000)), (true, false));
    assert_eq!(counted(&looping(999_000)), (false, false));
    assert_eq!(counted(&looping(1_000_001)), (false, true));
    assert_eq!(counted("game.vars.a = 1 while true do end"), (false, true));
    assert_eq!(
        counted("for i = 1, 70000 do for _ in pairs({ game.round }) do end end"),
        (false, true)
    );
}

#[test]
fn the_librarys_own_steps_count_too() {
    let source = "local zeros = table.create(200, 0)
        return { vars = { list = zeros }, on_round = function(game) for _ = 1, 5000 do WORK end end }";
    for work in [
        "table.move(zeros, 1, 0, 1, game.vars.list)",
        "table.unpack(game.vars.list, 1, 1)",
    ] {
        let script = script("made.lua", &source.replace("WORK", work), 2).unwrap();
        let counts = compare_in_games(&rules_of(vec![script], "standard", &[]), 1, 1);
        assert_eq!((counts.compiled, counts.failed), (0, 1), "{work}");
    }
}

#[test]
fn the_corners_of_the_library_are_as_luau_has_them() {
    let pcalls = "pcall, ".repeat(230);
    let bodies = [
        &format!("print(select('#', pcall({pcalls} print)))"),
        "local t = { 1, 2, game.round } print(xpcall(function(a) return a end, table.unpack(t)))",
        "local l = game.vars.list table.sort(l, function(a, b) l[1] = -7 return a < b end) print(l[1])",
        "local t = { 3, 2, 1, nil, nil, nil, nil, nil } table.sort(t, function(a, b) t.x, t.y = 1, 2 return a < b end)",
        "local t = { a = 1, b = 2 } for _, v in pairs(t) do print(v) setmetatable(t, SEVENS) t.b = nil end",
        "local t = { 1, 2 } t[game.round % 2 + 1] = 3 for i, v in ipairs(t) do print(v) setmetatable(t, SEVENS) if i > 3 then break end end",
        "print(#string.rep('ab', '100000'), ({ a = 1 })[LONG], LONG < LONG)",
    ];
    for body in bodies {
        let source = format!(
            "local SEVENS, LONG = {{ __index = function() return 7 end }}, string.rep('abcd', 10000)
            return {{ vars = {{ list = {{ 1, 2, 3 }} }}, on_round = function(game) {body} end }}"
        );
        let rules = rules_of(
            vec![script("made.lua", &source, 2).unwrap()],
            "standard",
            &[],
        );
        assert!(compare_in_games(&rules, 1, 1).calls > 0, "{body}");
    }
}

#[test]
fn a_function_past_the_bounds_runs_in_luau() {
    let body = "local function f(n) if n < game.round then return 1 end return f(n - 1) + f(n - 2) end print(f(game.round + 5))";
    let counts = compare_body(body);
    assert_eq!((counts.compiled, counts.failed), (0, 0));
    assert!(counts.calls > 0);
}

#[test]
fn setups_that_differ_only_in_numbers_share_their_code() {
    let with = |key: &str, value: i64| {
        rules_of(
            vec![shipped("inflation")],
            "standard",
            &[Setting {
                key: key.into(),
                value: value.into(),
            }],
        )
    };
    let setups = [
        with("rules.inflation.rate", 7),
        with("rules.inflation.every", 3),
        with("start_cash", 1234),
    ];
    let modifier = Modifier::Fee(Seat::at(0), ObjectId::at(0));
    let call = Call::Adjust(RuleId::at(0), modifier, 100);
    let programs = setups.each_ref().map(|rules| {
        rules
            .programs
            .compile(call.routine(), &call.arguments(&rules.ruleset))
            .unwrap()
    });
    assert!(
        programs
            .iter()
            .all(|program| program.shares_code_with(programs[0]))
    );
    for rules in &setups {
        let vm = rules.open_in(CompilerMode::EagerlyNative);
        let state = State::new(&vm, &mut NoEvents).unwrap();
        assert_eq!(
            vm.adjust(
                RuleId::at(0),
                modifier,
                100,
                state.view(),
                false,
                |_: &mut _| Ok(())
            )
            .unwrap(),
            100
        );
        assert!(compare_in_games(rules, 1, 1).compiled > 10);
    }
}
