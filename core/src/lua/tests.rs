use std::collections::BTreeSet;

use super::api::members::Shape;
use super::load::actions::{ACTION_KEYS, ARGUMENT_KEYS};
use super::load::declare::{PARAMETER_KEYS, rule_keys};
use super::load::steps::{CHOICE_KEYS, DIE_KEYS};
use super::*;
use crate::internal::edition::Edition;
use crate::internal::engine::{Hook, Scope};
use crate::internal::words::Word;
use crate::{Fault, Result};

pub(super) fn load(source: &str) -> Result<LuaRules> {
    let script = Script::new(
        ScriptText {
            origin: "my/rule.lua".into(),
            name: "rule".into(),
            source: source.into(),
            library: script::LIBRARY,
            modules: Default::default(),
        },
        true,
    )?;
    LuaRules::new(Edition::load("standard", &[])?, 3, None, vec![script], &[])
}

#[test]
fn what_a_rule_declares_is_in_the_ruleset_in_the_order_of_its_names() {
    let source = "return { about = 'Mine.', params = { share = 0.5 }, player_vars = { owed = 5, insured = true },
        choices = { whom = { options = 'players', on_answer = print }, bid = { options = { 1, 2 }, on_answer = print } },
        dice = { luck = { sides = 3, on_result = print } }, on_land = function() end }";
    let ruleset = &load(source).unwrap().ruleset;
    assert_eq!(
        (&*ruleset.rules[0].about, &ruleset.rules[0].params["share"]),
        ("Mine.", &0.5.into())
    );
    let variables = ruleset
        .variables_of(Scope::Player)
        .map(|it| (&*it.name, it.boolean, it.first, it.slot));
    assert_eq!(
        Vec::from_iter(variables),
        [("rule.insured", true, 1, 0), ("rule.owed", false, 5, 3)]
    );
    assert_eq!(
        Vec::from_iter(ruleset.choices.iter().map(|it| it.options.join(" "))),
        ["1 2", "pass red blue green"]
    );
    assert_eq!(ruleset.dice[0].sides, 3);
    assert_eq!(
        Vec::from_iter(
            Hook::ALL
                .iter()
                .filter(|&&hook| !ruleset.defining(hook).is_empty())
        ),
        [&Hook::OnLand]
    );
}

#[test]
fn a_script_that_cannot_load_names_its_line_and_its_cause() {
    for (source, cause) in [
        ("\nlocal = 1", "Expected"),
        ("\ngoto done", "no `goto`"),
        ("\nerror('mine')", "mine"),
        ("\nwhile true do end", "endless loop"),
        ("\nreturn 5", "must return a table"),
        ("return {\non_lnad = print }", "did you mean `on_land`?"),
        ("return {\nfee = 5 }", "`fee` must be a function, not 5"),
        (
            "return {\nvars = { pot = 0.5 } }",
            "must be a whole number, a boolean",
        ),
        (
            "return { choices = {\nundo = {} } }",
            "already a step, a move or a command",
        ),
        (
            "return { choices = {\npick = { options = { 'a' } } } }",
            "`on_answer` is missing from pick",
        ),
        ("return {\ndecide = print }", "this is a bot"),
        (
            "local n = 0 return { on_turn = function()\nn += 1 end }",
            "in on_turn: `n` is made when the script loads",
        ),
    ] {
        let Err(error) = load(source) else {
            panic!("{source} loads")
        };
        assert_eq!(
            error.at().map(|at| (&*at.source, at.line)),
            Some(("my/rule.lua", Some(2))),
            "{error}"
        );
        assert!(
            error.fault() == Fault::Script && error.to_string().contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_hint_comes_from_the_token_at_fault() {
    for (source, hint) in [
        ("return { about = 'Buy & sell!' params = {} }", None),
        (
            "return { about = [[goto a << b]] params = {} } -- a | b",
            None,
        ),
        ("local x: A & B | C = { a = 1 b = 2 }", None),
        (
            "local x: Map<List<number>> = { a = 1 :: number b = 2 :: any }",
            None,
        ),
        ("local x = { a = 1 ~= 2 b = `a & b` }", None),
        ("local a = 1 :: any :: number", None),
        (
            "local function f(x: List<<T>(T) -> T>) return 1 1 end",
            None,
        ),
        ("local t = {} t.nope('see math.type')", None),
        (
            "math.type(1) -- function math.type",
            Some("one kind of number"),
        ),
        ("local x = 1 & 2", Some("bit32")),
        ("local x = ('--'):len() | 2", Some("bit32")),
        ("local x = ~1", Some("bit32")),
        ("local x = y << 2", Some("bit32")),
        ("local x = y >> 2", Some("bit32")),
        ("local x <const> = 1", Some("leave it out")),
        ("::top::", Some("no `goto`")),
        ("if a != b then end", Some("`~=` and `not`")),
        ("if !a then end", Some("`~=` and `not`")),
    ] {
        let message = load(source).err().unwrap().to_string();
        let has_any = ["scripts are Luau", "Lua writes", "there is no"]
            .iter()
            .any(|hint| message.contains(hint));
        assert!(
            hint.map_or(!has_any, |hint| message.contains(hint)),
            "{source}: {message}"
        );
    }
}

/// Evaluates `code` in plain Luau, and as a script's top level.
fn in_both(code: &str) -> [String; 2] {
    let source = format!(
        "local out = table.pack(pcall(function() {code} end)) for i = 1, out.n do out[i] = tostring(out[i]) end
        return {{ about = if out[1] == 'true' then table.concat(out, ' ') else 'fails' }}"
    );
    let lua = mlua::Lua::new();
    let plain = lua
        .load(&source)
        .eval::<mlua::Table>()
        .unwrap()
        .get("about")
        .unwrap();
    [plain, load(&source).unwrap().ruleset.rules[0].about.clone()]
}

#[test]
fn the_library_has_all_of_plain_luaus_but_what_would_vary() {
    let names = "local all = {} for _, library in { math, string, table, bit32, utf8 } do
        for name in library do table.insert(all, name) end end table.sort(all) return table.concat(all, ' ', FROM, math.min(#all, FROM + 59))";
    let [plain, ours] = [0, 1].map(|side| {
        let parts = ["1", "61"].map(|from| in_both(&names.replace("FROM", from))[side].clone());
        BTreeSet::from_iter(parts.join(" ").split(' ').map(String::from))
    });
    assert_eq!(
        Vec::from_iter(plain.symmetric_difference(&ours)),
        ["foreach", "randomseed", "tointeger"]
    );
}

#[test]
fn what_the_library_wraps_answers_as_plain_luau_does() {
    for code in [
        "return string.rep('ab', 2), string.rep('a', -1), string.rep(1, '2')",
        "return string.format('%5.1f|%-3d|%x|%q|%%|%s|%*', 1.25, 7, 255, 'a', 1e20, 0.5)",
        "return string.format('%s %s', 1)",
        "return string.find('a.b', '.', 1, true), string.match('ab', '()b'), string.gsub('aa', 'a', { a = 1 }, 1)",
        "return ('a,b'):split(',')[2], ('ab'):gmatch('.')(), `{1} {true} {nil}`",
        "local t = { 3, 1 } table.insert(t, 1, 2) table.sort(t) return table.remove(t), table.concat(t, '-'), unpack(t)",
        "return table.insert({}, 1, 2, 3)",
        "return table.unpack({ 1, nil, 3 }, 1, 3), #table.move({ 1, 2 }, 1, 2, 2), table.clone({ a = 1 }).a",
        "return next({}), next({ 5 }), select('#', next({ 5 }, 1))",
        "local n = 0 for _, v in ipairs({ 1, 2, nil, 4 }) do n += v end for _, v in { 1, nil, 3 } do n += v end return n",
        "local t = { a = 1, b = 2 } for k in pairs(t) do t[k] = nil end return next(t)",
        "for _ in 5 do end",
        "return select('#', pcall(function() return nil, nil end)), xpcall(error, function(e) return e .. '!' end, 'x', 0)",
        "return math.atan(1), math.floor(-0.5), 7 // 2, -7 % 3, tostring(1e15), tonumber('z', 36), rawget({ 4 }, 1)",
        "local m = {} for _, op in { 'add', 'sub', 'mul', 'div', 'idiv', 'mod', 'pow', 'unm', 'concat', 'call' } do
            m['__' .. op] = function() return op end end
        local t = setmetatable({}, m) return t + 1, t - 1, t * 1, t / 1, t // 1, t % 1, t ^ 1, -t, t .. 'x', t()",
        "local function yes() return true end
        local m = { __eq = yes, __lt = yes, __le = yes, __len = function() return 4 end, __metatable = 'mine',
            __index = function(_, k) return k end, __newindex = rawequal, __tostring = function() return 't' end }
        local a, b = setmetatable({}, m), setmetatable({}, m) a.x = 1
        return a == b, a < b, a <= b, #a, a.x, rawget(a, 'x'), getmetatable(a), `{a}`",
        "local t = setmetatable({}, { __iter = function() return ipairs({ 4, 5 }) end }) for i, v in t do return i, v end",
        "type T = { [string]: number? } local function f<A>(a: A, ...: any): A return a :: A end return f(0b11), 1_000",
    ] {
        let [plain, ours] = in_both(code);
        assert_eq!(plain, ours, "{code}");
    }
}

#[test]
fn a_stored_script_opens_even_if_a_new_one_would_be_refused() {
    let source = "local M = {} function M:fee(game) end return M";
    assert!(load(source).is_err());
    let script = Script::compile(ScriptText {
        origin: "old".into(),
        name: "old".into(),
        source: source.into(),
        library: script::LIBRARY,
        modules: Default::default(),
    })
    .unwrap();
    assert!(
        LuaRules::new(
            Edition::load("standard", &[]).unwrap(),
            2,
            None,
            vec![script],
            &[]
        )
        .is_ok()
    );
}

#[test]
fn code_that_stops_short_is_told_from_code_that_is_wrong() {
    assert_eq!(
        ["if true then", "1 +", "1 + 1", "if then"].map(Console::is_unfinished),
        [true, true, false, false]
    );
}

/// The fields and methods that the annotations give a class.
fn annotated(class: &str) -> BTreeSet<&'static str> {
    let after = ANNOTATIONS
        .split_once(&format!("---@class europoly.{class}\n"))
        .expect(class)
        .1;
    let members = after.split("---@class").next().unwrap().lines();
    let named = members.filter_map(|line| {
        line.strip_prefix("---@field ")
            .or(line.strip_prefix(&format!("function {class}:")))
    });
    named
        .map(|rest| rest.split([' ', '?', '(']).next().unwrap())
        .collect()
}

#[test]
fn the_annotations_describe_exactly_the_api() {
    for shape in Shape::ALL {
        let class = shape.word()[..1].to_uppercase() + &shape.word()[1..];
        assert_eq!(
            annotated(&class),
            shape.members().into_iter().flatten().collect(),
            "{class}"
        );
    }
    assert_eq!(
        annotated("Rule"),
        rule_keys().into_iter().chain(["format", "about"]).collect()
    );
    assert_eq!(annotated("Choice"), CHOICE_KEYS.into());
    assert_eq!(annotated("Action"), ACTION_KEYS.into());
    assert_eq!(annotated("Argument"), ARGUMENT_KEYS.into());
    assert_eq!(annotated("Parameter"), PARAMETER_KEYS.into());
    assert_eq!(annotated("Die"), DIE_KEYS.into());
}

#[test]
fn every_script_in_the_folders_is_shipped() {
    for (folder, shipped) in [
        ("rules", SHIPPED_RULES),
        ("classic", CLASSIC_RULES),
        ("bots", SHIPPED_BOTS),
    ] {
        let files = std::fs::read_dir(format!("../scripts/{folder}")).unwrap();
        let files: BTreeSet<_> = files
            .map(|file| file.unwrap().file_name().into_string().unwrap())
            .collect();
        assert_eq!(
            files,
            shipped
                .iter()
                .map(|(name, _)| format!("{name}.lua"))
                .collect()
        );
    }
}
