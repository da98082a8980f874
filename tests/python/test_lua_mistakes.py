"""A faulty script ends in a message with the file, line and hook, and leaves the game as it was."""

import europoly
import gymnasium
import numpy as np
import pytest
from conftest import SEATS, run, write

LOOP = "endless loop"
PRELUDE = """local shared, nested = {}, { inner = {} }
return { vars = { pot = 0, flag = false }, params = { share = 1 },
  choices = { pick = { options = { "a", "b" }, on_answer = function() end } },
"""

IN_A_HOOK = {
    "while true do end": LOOP,
    "while true do pcall(function() while true do end end) end": LOOP,
    "xpcall(error, function() while true do end end)": LOOP,
    "table.sort({ 3, 2, 1 }, function() while true do end end)": LOOP,
    "string.find(('a'):rep(40), ('a*'):rep(30) .. 'b')": LOOP,
    "local s = ('a'):rep(100000) while true do local t = s:upper() end": LOOP,
    "local function f() return 1 + f() end f()": "recursed too deeply",
    "local s = 'x' while true do s = s .. s end": "16 MiB",
    "local t = {} for i = 1, 1e9 do pcall(function() t[i] = table.create(100000, 0) end) end": "16 MiB",
    "string.rep('', 1e18)": "string.rep",
    "table.move({}, 1, 2e9, 2)": "table.move",
    "string.find(('a'):rep(1e6), ('a'):rep(5e5) .. 'b', 1, true)": "too long to search",
    "counter = 1": "`vars`",
    "shared.x = 1": "`vars`",
    "table.insert(nested.inner, 1)": "`vars`",
    "rawset(shared, 1, 1)": "`vars`",
    "math.pi = 3": "`vars`",
    "getmetatable('').__index = {}": "`vars`",
    "game.params.share = 2": "`vars`",
    "player.cash = 1": "`vars`",
    "math.random(6)": "`dice`",
    "for key in pairs({ [{}] = 1, [{}] = 2 }) do end": "no fixed order",
    "for key in { [{}] = 1, [{}] = 2 } do end": "no fixed order",
    "setmetatable({}, { __mode = 'k' })": "weak tables",
    **{
        f"local x = {name}": "not available" for name in ("os", "io", "require", "loadstring", "getfenv", "debug", "_G")
    },
    "local x = player.csh": "did you mean `cash`",
    "local x = square.objct": "did you mean `object`",
    "player:colect(1)": "did you mean `collect`",
    "game.vars.pott = 1": "did you mean `pot`",
    "local x = game.params.shar": "did you mean `share`",
    "pirnt(1)": "did you mean `print`",
    "game:object('kiosc')": "did you mean `kiosk`",
    "player:ask('pik')": "did you mean `pick`",
    "player:ask('pick', { option = {} })": "did you mean `options`",
    "player.pay(100)": "colon",
    "player:pay(-1)": "negative",
    "player:collect(0 / 0)": "must be a number",
    "player:collect(math.huge)": "must be a number",
    "game.vars.pot = 0.5": "whole number",
    "game.vars.flag = 1": "true or false",
    "for i = 1, 1000 do player:collect(1) end": "128 effects",
    "for i = 1, 1000 do print(i) end": "100 lines",
    "game.vars.pot = 5 player:collect(5) error('mine')": "mine",
}


def fails(rule, move="roll 4 3"):
    game = europoly.Game(manual=True, settings=SEATS, rules=[write("bad.lua", rule)])
    before = game.state()
    with pytest.raises(europoly.ScriptError) as caught:
        game.play(move)
    assert game.state() == before
    return str(caught.value)


@pytest.mark.parametrize(("code", "cause"), IN_A_HOOK.items())
def test_a_mistake_in_a_hook(code, cause):
    message = fails(f"{PRELUDE}  on_land = function(game, player, square) {code} end }}")
    assert message.startswith("bad.lua:4: in on_land: ")
    assert cause in message


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("game.vars.pot = 1", "only reads"),
        ("player:collect(1)", "only reads"),
        ("return -1", "negative"),
        ("return 'ten'", "must be a number"),
    ],
)
def test_a_hook_that_changes_a_number_only_reads(code, cause):
    message = fails(f"{PRELUDE}  toll = function(game, player) {code} end }}")
    assert message.startswith("bad.lua:4: in toll: ")
    assert cause in message


def test_effects_that_set_each_other_off_are_stopped():
    assert "in on_pay: more than 10000 effects" in fails("return { on_pay = function(g, p) p:collect(1) p:pay(1) end }")


def test_a_round_that_never_ends_is_stopped_and_names_its_game():
    write("again.lua", "return { on_roll = function(g, p) p:extra_turn() return false end }")
    error = run("simulate --rule again.lua --seed 5 --first-game 3 --games 50", status=1).stderr
    assert "again.lua:1: in on_roll: the round never ends" in error
    assert "seed 5, game 3" in error


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("local n = 0\nreturn { on_turn = function()\n n = n + 1 end }", 3, "`vars`"),
        (
            "local function new() local n = 0\n return function() n += 1 end end\nreturn { on_turn = new() }",
            2,
            "`vars`",
        ),
        ("local words = ('a b'):gmatch('%a')\nreturn { on_turn = function() words() end }", 2, "remember its place"),
        (
            "local T = {} function T:new()\n return function() self = 1 end end return { on_turn = T:new() }",
            2,
            "`vars`",
        ),
        ("local n local a = function() end local f = function\n() n = 1 end return { on_turn = f }", 2, "`vars`"),
        ("\nwhile true do end", 2, LOOP),
        ("return {\n on_lnad = function() end }", 2, "did you mean `on_land`"),
        ("return {\n on_land = 5 }", 2, "must be a function"),
        ("return {\n vars = { pot = 'x' } }", 2, "whole number, a boolean"),
        ("return {\n format = 2 }", 2, "newer format"),
        ("return { choices = {\n undo = {} } }", 2, "already a step, a move or a command"),
        ("return { choices = { pick = {\n optons = {} } } }", 2, "did you mean `options`"),
        ("return { dice = { d = { on_result = print,\n sides = 1 } } }", 2, "2 to 100"),
        ("local v = {} for i = 1, 30 do v['v' .. i] = 0 end\nreturn { object_vars = v }", 2, "256 values"),
        ("\nlocal x <const> = 1", 2, "Luau"),
        ("\ngoto done", 2, "no `goto`"),
        ("\nlocal x = 1 & 2", 2, "bit32"),
        ("return 5", 1, "must return a table"),
        ("return " + "(" * 100_000, 1, ""),
    ],
    ids=range(19),
)
def test_a_mistake_at_loading(source, line, cause):
    with pytest.raises(europoly.ScriptError, match=rf"^bad\.lua:{line}: .*{cause}"):
        europoly.Game(rules=[write("bad.lua", source)])


def test_locals_of_a_call_and_constants_at_the_top_are_fine():
    source = """local RATE, total = { 2 }, 0
        for i = 1, 3 do total += i end
        function helper(n) local sum = 0; local function add() sum += n end; add(); add(); return sum end
        return { toll = function() return helper(total) * RATE[1] end }"""
    game = europoly.Game(manual=True, settings=SEATS, rules=[write("good.lua", source)])
    game.play("roll 4 1")
    assert game.state()["players"][0]["cash"] == 976


@pytest.mark.parametrize(
    ("code", "cause"),
    [("return 'byu'", "did you mean `buy`"), ("me:collect(1)", "only reads"), ("", "must be a string")],
)
def test_a_bot_must_read_and_return_a_legal_move(code, cause):
    write("bot.lua", f"return {{\n decide = function(game, me) {code} end }}")
    with pytest.raises(europoly.ScriptError, match=rf"bot\.lua:2: in decide: .*{cause}"):
        europoly.simulate(["bot.lua", "buyer"], games=5, seed=1)


def test_a_rule_can_be_mended_and_the_game_go_on():
    write("mine.lua", "return { on_buy = function() error('oops') end }")
    game = europoly.Game(manual=True, settings=SEATS, rules=["mine.lua"])
    game.play("roll 1 1")
    with pytest.raises(europoly.ScriptError):
        game.play("buy")
    write("mine.lua", "return { on_buy = function(g, p) p:collect(1) end }")
    game.reload_rule("mine")
    game.play("buy")
    assert game.state()["players"][0]["cash"] == 901


@pytest.mark.parametrize("threads", [1, 3])
def test_a_failing_hook_changes_no_lane(threads):
    rule = write("bad.lua", "return { on_buy = function(g, p, o) assert(p.index ~= 1 or o.id ~= 'disco') end }")
    env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=300, rules=[rule], threads=threads)
    env.reset(seed=1)
    for _ in range(3):
        env.step(np.zeros(300, int))
    before = [env.game(lane).state() for lane in range(300)]
    first = next(lane for lane, state in enumerate(before) if (state["pending"] or {}).get("object") == "disco")
    with pytest.raises(europoly.ScriptError, match=f"seed {env.game(first).seed}, game"):
        env.step(np.ones(300, int))
    assert [env.game(lane).state() for lane in range(300)] == before


def test_sales_that_never_end_are_stopped():
    rule = write("back.lua", "return { on_sell = function(g, p, o) p:pay(o.price) p:take(o) end }")
    with pytest.raises(europoly.ScriptError, match=r"in on_sell: (the round never ends|more than 10000 effects)"):
        europoly.simulate(rules=[rule], games=5, seed=1)


def test_one_games_garbage_is_not_held_against_the_next():
    rule = write("big.lua", "return { on_setup = function() local t = table.create(500000, 0) end }")
    assert europoly.simulate(rules=[rule], games=40, seed=1, threads=1) == europoly.simulate(games=40, seed=1)
