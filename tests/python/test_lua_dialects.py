"""What a programmer of Lua 5.1 to 5.4 or Luau types works as they expect, or is refused with the reason."""

import os
import pickle
import subprocess
import sys

import europoly
import pytest
from conftest import SEATS, run, states, write

HELPERS = """
local function all(...) local it = {} for a, b in ... do it[#it + 1] = `{a}={b}` end return table.concat(it, " ") end
local function loop(t) local out = {} for a, b in t do out[#out + 1] = `{a}={b}` end return table.concat(out, " ") end
local proxy = setmetatable({}, { __index = { "a", "b" }, __len = function() return 2 end })
"""

WORKS = {
    "loop(setmetatable({}, { __iter = function() return next, { 5, 6 } end }))": "1=5 2=6",
    "loop(setmetatable({}, { __metatable = 1, __iter = function() return ipairs({ 5 }) end }))": "1=5",
    "loop(setmetatable({}, { __call = function(_, _, at) return not at and 1 or nil, 'x' end }))": "1=x",
    "all(pairs(setmetatable({}, { __pairs = function() return ipairs({ 7 }) end })))": "1=7",
    "all(ipairs(proxy))": "1=a 2=b",
    "all(ipairs(setmetatable({ 3 }, { __index = function() return 0 end })))": "1=3",
    "all(next, { 1, b = 2, [true] = 3, a = 4, [0.5] = 5 })": "0.5=5 1=1 a=4 b=2 true=3",
    "next({ a = 1, b = 2, c = 3 }, 'b')": "c 3",
    "all(next, game.vars), all(pairs(game.params))": "flag=false pot=3 share=1",
    "all(pairs(game:square(4)))": "id=zoo index=4 kind=toll",
    "all(pairs(player)):match('cash=%d+'), table.clone(player).cash, rawget(game.vars, 'pot')": "cash=1000 1000 3",
    "string.rep('a', 3, '-'), string.rep('a', 1, '-'), #string.rep('a', 0, '-')": "a-a-a a 0",
    "all(string.gmatch('a b c', '%a', 2))": "b=nil c=nil",
    "string.format('%s %5s %d%% %s', true, nil, 3, player)": "true   nil 3% red",
    "player .. '!', 1 .. game.objects[1], player .. player.next": "red! 1kiosk redblue",
    "math.atan(1, -1) > 2, math.tointeger(3.0), math.tointeger(3.5)": "true 3 nil",
    "select(2, pcall(game.object, game, 'kiosc')):upper()": "UNKNOWN OBJECT `KIOSC`; DID YOU MEAN `KIOSK`?",
    "select(2, xpcall(function() return player.csh end, type))": "string",
    "select(2, pcall(error, { code = 7 })).code, xpcall(error, error, 'x') == false": "7 true",
    "table.contains({ 4 }, 4), (math.type or type)(1)": "true number",
    "'a\\z\n\n\n   b', loop({ 'c' })": "ab 1=c",
    "tostring(setmetatable({}, { __tostring = function() return 'at: 0x1f' end }))": "at: 0x1f",
}

REFUSED = {
    "math.randomseed(1)": "there is no `math.randomseed`: .*`dice`",
    "math.type(1)": "there is no `math.type`: Luau has one kind of number",
    "math.maxinteger - 1": "use math.huge",
    "math.flor(1)": "did you mean `floor`",
    "table.foreach({}, print)": "use pairs",
    "table.concat(proxy)": "not its __len",
    "table.unpack(proxy)": "not its __len",
    "table.move(proxy, 1, 2, 1, {})": "not its __index",
    "string.gmatch('a', '()', 2)": "use string.find",
    "setmetatable({}, { __gc = print })": "never calls it",
    "player + 1": "player is not a number",
    "player < player.next": "player is not a number",
    "player .. nil": "must be text, not nil",
    "error({})": "called with a table",
    "_VERSION": "not available",
    "player:collect(5, player.next)": "is from the bank",
    "next(5)": "needs a table",
}


def printed(expression, before=""):
    source = f"""{HELPERS} function table.contains(list, item) return table.find(list, item) ~= nil end
        return {{ vars = {{ pot = 3, flag = false }}, params = {{ share = 1 }},
          on_setup = function(game) local player = game.players[1] {before} print({expression}) end }}"""
    game = europoly.Game(manual=True, settings=SEATS, rules=[write("r.lua", source)])
    return next(event["text"] for event in game.log() if event["kind"] == "say")


@pytest.mark.parametrize(("expression", "expected"), WORKS.items())
def test_it_works_as_expected(expression, expected):
    assert printed(expression) == expected


@pytest.mark.parametrize(("expression", "reason"), REFUSED.items())
def test_it_is_refused_with_the_reason(expression, reason):
    with pytest.raises(europoly.ScriptError, match=rf"^r\.lua:7: in on_setup: .*{reason}"):
        printed(expression)


@pytest.mark.parametrize(
    "loop",
    ["for k, v in next, t do n += v end", "local k = next(t) while k do n += t[k] t[k] = nil k = next(t, k) end"],
)
def test_next_is_linear(loop):
    assert printed("n", f"local t, n = {{}}, 0 for i = 1, 20000 do t['k' .. i] = 1 end {loop}") == "20000"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("local M = {}\nfunction M:fee(game, player, object, amount) end return M", "`fee` is declared with a colon"),
        ("local c = { options = { 1 } }\nfunction c:on_answer(game) end return { choices = { c1 = c } }", "colon"),
        ("local base = { fee = print }\nreturn setmetatable({}, { __index = base })", "`fee` is inherited"),
        ("\nlocal _ENV = {} return {}", "`_ENV` does nothing"),
        ("return { choices = { c = { on_answer = print,\noptions = { 'a', nil, 'b' } } } }", "plain list"),
        ("\nreturn { fee = function() return 1 != 2 end }", "`~=`"),
    ],
)
def test_a_script_that_cannot_mean_what_it_says_is_refused_at_load(source, reason):
    with pytest.raises(europoly.ScriptError, match=rf"^r\.lua:2: .*{reason}"):
        europoly.Game(rules=[write("r.lua", source)])


def test_a_colon_is_refused_in_a_bot_and_taken_where_self_is_the_game():
    write("bot.lua", "local M = {} function M:decide(game, me, step) end return M")
    assert "colon" in run("check bot.lua", status=1).stderr
    write(
        "r.lua", "local M = setmetatable({}, { __index = {} }) function M:on_turn(p) p:collect(self.round) end return M"
    )
    assert europoly.Game(manual=True, settings=SEATS, rules=["r.lua"]).state()["players"][0]["cash"] == 1001


def test_what_one_script_adds_to_the_library_is_its_own():
    write(
        "a.lua",
        "function math.twice(n) return 2 * n end return { toll = function(_, _, _, n) return math.twice(n) end }",
    )
    write("b.lua", "return { toll = function(_, _, _, n) return math.twice == nil and n + 1 or 0 end }")
    game = pickle.loads(pickle.dumps(europoly.Game(manual=True, settings=SEATS, rules=["a.lua", "b.lua"])))
    game.play("roll 4 1")
    assert game.state()["players"][0]["cash"] == 799


def test_128_effects_in_one_hook_are_taken():
    write("r.lua", "return { on_land = function(g, p) for _ = 1, 128 do p:collect(1) end end }")
    game = europoly.Game(manual=True, settings={**SEATS, "rulings.eurobank_first": False}, rules=["r.lua", "jackpot"])
    game.play("roll 4 1")
    assert game.state()["players"][0]["cash"] == 1028


@pytest.mark.parametrize("name", ["съвет", "запази"])
def test_a_choice_keeps_a_name_that_is_a_command_in_bulgarian(name):
    choice = "{ options = { 'a', 'b' }, on_answer = function(g, p) p:collect(5) end }"
    write(
        "r.lua",
        f"return {{ choices = {{ ['{name}'] = {choice} }}, on_setup = function(g) g.players[1]:ask('{name}') end }}",
    )
    (state,) = states("--rule r.lua --seed 1 --set rulings.turn_order=seats", f"{name} b\nstate")
    assert (state["players"][0]["cash"], os.path.exists("b")) == (1005, False)


def test_scripts_are_the_same_in_a_locale_with_a_decimal_comma():
    write("comma", 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    subprocess.run(["localedef", "--force", "-i", "./comma", "./xx"], capture_output=True)
    write("r.lua", "return { on_setup = function() print(string.format('%.2f', 0.5 + tonumber('0.25') + '0.5')) end }")
    program = """import europoly, locale, pickle
locale.setlocale(locale.LC_NUMERIC, "xx")
game = pickle.loads(pickle.dumps(europoly.Game(rules=["r.lua"])))
print([event["text"] for event in game.log() if "text" in event], game.lua("('%.1f'):format(0.5)"), locale.str(0.5))"""
    done = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"LOCPATH": os.getcwd()}, capture_output=True, text=True
    )
    assert done.stdout == """['1.25'] "0.5" 0,5\n""", done.stderr


def test_next_remembers_nothing_of_the_games_things_and_a_look_inside_a_loop_is_cheap():
    game = europoly.Game(manual=True, settings=SEATS)
    game.lua("o = game.objects[1] next(o, 'index') red:take(o)")
    assert game.lua("(next(o, 'levels'))") == '"owner"'
    assert game.lua("for key, value in red do if key == 'cash' then print(value) end end") == "1000"
    assert (
        printed("n", "local t, n = {}, 0 for i = 1, 500 do t[-i] = 1 end for _ in next, t do n += t[next(t)] end")
        == "500"
    )
