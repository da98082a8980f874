//! A script can remember nothing from one call to the next, and cannot harm its host.

use super::compiler::CompilerMode;
use crate::internal::engine::{Event, Hook, Listener, Text};
use crate::internal::nouns::RuleId;
use crate::internal::playout::Observer;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::tests::load;
use super::{FromLuaRules, LuaRules, Vm};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{Position, RuleStorage};
use crate::internal::heuristics::buyer_move;
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::play_out;

/// Each of these changes how Luau compiles what follows.
const PREFACES: [&str; 7] = [
    "",
    "--!native",
    "--!optimize 2",
    "--!optimize 0",
    "@native local function unused() end",
    "@[native] local function unused() end",
    "\x0c\x0b",
];

/// Each `|` is a space or a line end.
fn layouts(body: &str) -> impl Iterator<Item = String> {
    let with_preface =
        move |preface| [" ", "\n"].map(|gap| format!("{preface}\n{}", body.replace('|', gap)));
    PREFACES.into_iter().flat_map(with_preface)
}

#[test]
fn state_is_refused_whatever_the_directives_and_the_layout() {
    for body in [
        "local n = 0|local function f() n += 1 end|return { on_turn = function() f() end }",
        "local n = 0|const function f() n += 1 end|return { on_turn = function() f() end }",
        "local f|repeat local n = 0|until (function() f = function() n += 1 return n end return true end)()|\
         return { on_turn = function() f() end }",
        "local n = 0|return { on_turn = function()|pcall(function()|pcall(function() n = 1 end) end) end }",
        "local n = print|return { on_turn = function()|function n() end end }",
        "local function counter()|local n = 0|return function() n += 1 end end|return { on_turn = counter() }",
        "local all = {}|for n = 1, 2 do|all[n] = function() n += 1 end end|return { on_turn = function() all[2]() end }",
        "local n = 0|local t = setmetatable({}, { __index = function() n += 1 end })|\
         return { on_turn = function() return t.x end }",
        "local a, n = 1, 0|return { on_turn = function()|local _ = a|local function f() n, _ = 2, 3 end f() end }",
    ] {
        for source in layouts(body) {
            let error = load(&source)
                .err()
                .unwrap_or_else(|| panic!("it loads:\n{source}"));
            assert!(
                error
                    .to_string()
                    .contains("`n` is made when the script loads"),
                "{error}\n{source}"
            );
        }
    }
}

#[test]
fn a_variable_that_only_the_top_level_assigns_is_no_state() {
    for body in [
        "local n = 0|local function init() n = 5 end|init()|return { on_turn = function(g) g:say(tostring(n)) end }",
        "local n = 0|const function init() n = 5 end|init()|return { on_turn = function(g) g:say(tostring(n)) end }",
        "local n = 4|n += 1|return { on_turn = function(g)|local m = 0|pcall(function() m = n end)|g:say(`{m}`) end }",
        "local n = 0|return { on_turn = function(g)|local n = n|pcall(function() n += 5 end)|g:say(`{n}`) end }",
    ] {
        for source in layouts(body) {
            let rules = load(&source).unwrap_or_else(|error| panic!("{error}\n{source}"));
            let (said, _) = play(&Vm::open(&rules).unwrap()).unwrap();
            assert!(said[0].contains("\"5\""), "{}\n{source}", said[0]);
        }
    }
}

#[test]
fn the_line_of_an_assignment_is_right_in_a_long_function() {
    let filler = "g:say('a')\n\n\n".repeat(300);
    let source =
        format!("local n = 0 return {{ on_turn = function(g)\n{filler}n = 1\n{filler}end }}");
    assert_eq!(load(&source).err().unwrap().at().unwrap().line, Some(902));
}

impl Listener for Vec<String> {
    fn on_event(&mut self, event: Event) {
        self.push(format!("{event:?}"));
    }

    fn hears_speech(&self) -> bool {
        true
    }

    fn on_speech(&mut self, rule: Option<RuleId>, to: Option<Seat>, text: &Text) {
        self.push(format!("{rule:?} {to:?} {text:?}"));
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        self.push(format!("{rule:?} {hook:?}"));
    }
}

impl Observer<Vm> for Vec<String> {
    fn listener(&mut self) -> impl Listener {
        self
    }
}

/// Plays one game between `buyer`s. Returns what the rule said, and the last position.
fn play(vm: &Vm) -> Result<(Vec<String>, Position)> {
    let mut told: Vec<String> = Vec::new();
    let mut run = Run::new(vm, 1, 0, &mut told)?;
    let decide = |run: &Run<RuleStorage>, _| buyer_move(vm, run.state.view());
    play_out(vm, &mut run, decide, &mut told)?;
    told.retain(|line| line.contains("Text {"));
    Ok((told, *run.position()))
}

fn play_source(source: &str) -> Result<(Vec<String>, Position)> {
    play(&Vm::open(&load(source)?)?)
}

#[test]
fn every_table_that_outlasts_a_call_is_frozen() {
    // It gathers all that it can reach twice. What it finds both times must be frozen.
    let source = "local function gather(value, found)
          if type(value) ~= 'table' or found[value] then return found end
          found[value] = true
          table.insert(found, value)
          gather(getmetatable(value), found)
          for _, item in pairs(value) do gather(item, found) end
          return found
        end
        local function check(game, step)
          local function all()
            return gather({ game, game:rule('rule'), game:square(2), step, getmetatable(''), math, string }, {})
          end
          local first, second = all(), all()
          for _, found in ipairs(first) do assert(not second[found] or table.isfrozen(found), 'not frozen') end
          game:say(`{#first}`)
          game:finish(game.players[1])
        end
        return { params = { k = 1 }, vars = { a = 0 }, secrets = { s = 2 },
          choices = { pick = { options = { 'a', 'b' }, on_answer = function(game, _, _, step) check(game, step) end } },
          on_turn = function(_, player) player:ask('pick') end }";
    let (said, _) = play_source(source).unwrap();
    assert_eq!(said.len(), 1);
}

#[test]
fn next_remembers_nothing_of_the_top_level() {
    let source = "local t = { a = 1, c = 3 } next(t) t.b = 2
        return { on_turn = function(g) assert(next(t, 'a') == 'b', 'stale') end }";
    let (_, end) = play_source(source).unwrap();
    assert!(!end.winners().is_empty());
}

#[test]
fn no_name_of_a_script_takes_the_place_of_the_loop_guard() {
    for shadow in [
        "local function __each(...) return ... end",
        "function __each(...) return ... end local __each2 = __each",
    ] {
        let source = format!("{shadow} for _ in {{ [print] = 1, [next] = 2 }} do end return {{}}");
        let message = load(&source).err().unwrap().to_string();
        assert!(message.contains("no fixed order"), "{message}");
    }
}

#[test]
fn what_is_read_beside_a_comparison_is_not_replayed() {
    for comparison in [
        "game.worth ~= note()",
        "game.round ~= note() + 100",
        "game.players[1].cash ~= note()",
    ] {
        let rules = load(&format!(
            "return {{ vars = {{ seen = 0 }}, on_round = function(game)
              local function note() game.vars.seen = game.round return 0 end
              local _ = {comparison}
              game:say(`{{game.vars.seen}}`)
            end }}"
        ))
        .unwrap();
        let plain = rules.open_in(CompilerMode::Off);
        let (said, _) = play(&Vm::open(&rules).unwrap()).unwrap();
        assert!(said[7].contains("\"8\""), "{}", said[7]);
        assert_eq!(said, play(&plain).unwrap().0);
    }
}

#[test]
fn every_player_that_on_end_returns_wins() {
    for (returned, winners) in [
        ("p[2], p[3]", &[1, 2][..]),
        ("{ p[1] }, p[3]", &[0, 2]),
        ("nil, p[2], false", &[1]),
        ("p[2], { score = 3 }, g.objects[1]", &[1]),
        ("{ p[2] }, p", &[1]),
        ("assert(p[3], 'there are three')", &[2]),
    ] {
        let source =
            format!("return {{ on_end = function(g) local p = g.players return {returned} end }}");
        let (_, end) = play_source(&source).unwrap();
        assert_eq!(
            Vec::from_iter(end.winners().iter().map(Seat::index)),
            winners,
            "{returned}"
        );
    }
}

#[test]
fn can_buy_may_ask_about_another_player_but_not_in_a_circle() {
    let rule = |body| format!("return {{ can_buy = function(g, p, o) return {body} end }}");
    assert!(play_source(&rule("p.index == 1 or g:can_buy(g.players[1], o)")).is_ok());
    for body in ["g:can_buy(p, o)", "g:can_buy(p.next, o)"] {
        let error = play_source(&rule(body)).err().unwrap().to_string();
        assert!(
            error.contains("`can_buy` cannot ask for game:can_buy"),
            "{error}"
        );
    }
}

#[test]
fn no_recursion_overflows_a_small_stack() {
    let deep_pattern = "string.match(('a'):rep(190), ('a?'):rep(190))";
    for recursion in [
        "f()",
        "error(select(2, pcall(f)), 0)",
        "string.gsub('a', 'a', f)",
        "table.sort({ 1, 2 }, f)",
        "local _ = setmetatable({}, { __index = f }).x",
        "string.format('%s', setmetatable({}, { __tostring = f }))",
        "local _ = g.players[1] .. setmetatable({}, { __tostring = f, __fields = true })",
        &format!("{deep_pattern} string.gsub('a', 'a', f)"),
    ] {
        let source = format!(
            "return {{ on_turn = function(g) local function f() {recursion} return 1 end f() end }}"
        );
        let rules = load(&source).unwrap();
        let run = move || play(&Vm::open(&rules)?).map(drop);
        let thread = std::thread::Builder::new().stack_size(96 << 10).spawn(run);
        let error = thread.unwrap().join().unwrap().unwrap_err().to_string();
        assert!(
            error.contains("recursed too deeply"),
            "{recursion}: {error}"
        );
    }
}

#[test]
fn a_vm_that_met_a_panic_is_not_used_again() {
    let rules: LuaRules = load("return { on_turn = function() end }").unwrap();
    drop(rules.vm().unwrap());
    assert_eq!(rules.idle_vms.lock().unwrap().len(), 1);
    let panics = AssertUnwindSafe(|| {
        let _vm = rules.vm().unwrap();
        panic!("in a callback");
    });
    assert!(catch_unwind(panics).is_err());
    assert!(rules.idle_vms.lock().unwrap().is_empty());

    let sandbox = super::runtime::sandbox::Sandbox::new(&rules.scripts).unwrap();
    assert!(
        catch_unwind(AssertUnwindSafe(
            || sandbox.enter::<()>(|| panic!("in a callback"))
        ))
        .is_err()
    );
    assert!(sandbox.enter(|| Ok(())).is_err());
}
