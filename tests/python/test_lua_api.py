"""Hooks, effects, choices and bots, and the promise that a rule works the same everywhere."""

import copy
import pickle

import europoly
import gymnasium
import pytest
from conftest import ROOT, SEATS, finish, report, run, states, write

SHIPPED = sorted(file.stem for file in (ROOT / "scripts/rules").glob("*.lua"))


def table(*bodies, players=2, edition="standard", **settings):
    rules = [write(f"rule{number}.lua", f"return {{ {body} }}") for number, body in enumerate(bodies)]
    return europoly.Game(players, manual=True, edition=edition, rules=rules, settings=SEATS | settings)


def played(game, moves):
    for move in moves.split(", "):
        game.lua(move[4:]) if move.startswith("lua ") else game.play(move)
    return game


def cash(game):
    return [player["cash"] for player in game.state()["players"]]


def said(game):
    return [event["text"] for event in game.log() if event["kind"] == "say"]


GIVE = "lua blue:take(game.objects[1])"


@pytest.mark.parametrize(
    ("hook", "moves", "expected"),
    [
        ("price = function(g, p, o, n) return n / 8 end", "roll 1 1, buy", [987, 1000]),
        ("fee = function(g, p, o, n) return n * 1.1 end", f"{GIVE}, roll 1 1", [945, 1055]),
        ("toll = function(g, p, s, n) return n + s.index end", "roll 4 1", [896, 1000]),
        ("toll = function() end", "roll 4 1", [900, 1000]),
        ("start_bonus = function(g, p, s, n) return 7 end", "roll 6 1", [1007, 1000]),
        ("prize = function(g, p, n) return n * 3 end", "roll 4 3", [1050, 1000]),
        ("card_amount = function(g, p, c, n) return c.amount + n end", "roll 2 1, card party", [900, 1100]),
        ("steps = function(g, p, big, small) return big + small end", "roll 2 2", [900, 1000]),
        ("steps = function() return -6 end", "roll 1 1", [1100, 1000]),
        ("sale_price = function(g, p, o, n) return 30 end", f"{GIVE}, lua blue:pay(1010)", [1000, 20]),
        ("on_roll = function() return false end", "roll 6 3", [1000, 1000]),
        ("on_land = function() return false end", "roll 4 1", [1000, 1000]),
        ("on_land = function(g, p, s) if s.id == 'zoo' then p:go_to('blue') end end", "roll 4 1", [1100, 1000]),
        ("on_card = function() return false end", "roll 2 1, card lottery", [1000, 1000]),
        ("on_pass = function(g, p, s) p:collect(s.index) end", "roll 4 1", [906, 1000]),
        ("on_setup = function(g) g.players[2]:pay(5, g.players[1]) end", "roll 4 1", [905, 995]),
        ("on_buy = function(g, p) p:draw('bank') end", "roll 1 1, buy, card tax", [700, 1000]),
        ("on_buy = function(g, p) p:move(3) end", "roll 1 1, buy", [800, 1000]),
    ],
)
def test_a_hook_changes_the_sums(hook, moves, expected):
    assert cash(played(table(hook), moves)) == expected


def test_every_reacting_hook_runs_in_its_place_with_its_arguments():
    names = "setup round turn turn_end roll pass land card buy invest sell decline owner pay short ruin bankrupt"
    hooks = ", ".join(f"on_{name} = function(g, ...) print('{name}', ...) end" for name in names.split())
    game = table(hooks, players=3, edition="investor", start_cash=150, board=["red", "kiosk", "blue", "bank", "green"])
    played(game, "roll 1 1, buy, roll 4 1, roll 4 1, card tax, roll 5 1, invest, lua red:pay(1), roll 5 1")
    game.lua("red:move(0)")
    assert "; ".join(said(game)) == (
        "setup; round; turn red; roll red 1 1; land red kiosk; owner kiosk nil; buy red kiosk; turn_end red; "
        "turn blue; roll blue 4 1; pass blue bank; pass blue green; pass blue red; land blue kiosk; "
        "pay blue 50 fee red; turn_end blue; "
        "turn green; roll green 4 1; pass green red; pass green kiosk; pass green blue; land green bank; "
        "card green tax; short green 200 card nil; ruin green nil; pay green 150 card nil; bankrupt green nil; "
        "turn_end green; round; "
        "turn red; roll red 5 1; pass red blue; pass red bank; pass red green; pass red red; land red kiosk; "
        "invest red kiosk; turn_end red; turn blue; pay red 1 rule nil; "
        "roll blue 5 1; pass blue blue; pass blue bank; pass blue green; pass blue red; land blue kiosk; "
        "pay blue 100 fee red; turn_end blue; round; turn red; land red kiosk"
    )


def test_selling_and_declining_are_heard():
    hooks = ", ".join(f"on_{name} = function(g, ...) print('{name}', ...) end" for name in ("sell", "owner", "decline"))
    game = table(hooks, "can_buy = function(g, p, o) return o.id ~= 'carousel' end", start_cash=100)
    played(game, f"roll 1 1, pass, roll 3 1, roll 2 1, {GIVE}, lua blue:pay(150)")
    assert said(game) == [
        *("decline red kiosk pass", "decline blue carousel rule", "decline red airport cash"),
        *("owner kiosk nil", "owner kiosk blue", "sell blue kiosk"),
    ]


def test_can_invest_forbids_and_worth_decides_the_winner():
    body = "can_invest = function() return false end, worth = function(g, p, n) return -n end"
    game = europoly.Game(
        manual=True, edition="investor", rounds=1, settings=SEATS, rules=write("r.lua", f"return {{{body}}}")
    )
    played(game, "lua red:take(game.objects[1]), roll 1 1, roll 4 1")
    assert (game.state()["winners"], game.state()["players"][1]["worth"]) == (["blue"], -900)


def test_rules_apply_in_order_and_each_ones_effects_settle_first():
    add, double = "toll = function(g, p, s, n) return n + 10 end", "toll = function(g, p, s, n) return n * 2 end"
    assert [cash(played(table(*rules), "roll 4 1"))[0] for rules in ((add, double), (double, add))] == [780, 790]
    first = "on_land = function(g, p) p:pay(100) print(p.cash) return false end"
    game = played(table(first, "on_land = function(g, p) print(p.cash) end"), "roll 6 1")
    assert (said(game), cash(game)) == (["1000", "900"], [900, 1000])


def test_later_rules_are_not_told_of_a_shortage_that_is_covered():
    rescue = "on_short = function(g, p, n) p:collect(n) end"
    game = played(table(rescue, "on_short = function() print('late') end", start_cash=0), "roll 4 1")
    assert (said(game), game.state()["ending"]) == ([], None)


def test_each_rule_has_its_own_variables_of_three_kinds():
    body = """vars = { n = 1 }, player_vars = { seen = false }, object_vars = { hits = 0 },
        on_land = function(g, p, s) g.vars.n += %d p.vars.seen = true s.object.vars.hits = 5 end"""
    state = played(table(body % 1, body % 10), "roll 1 1").state()
    assert state["vars"] == {"rule0.n": 2, "rule1.n": 11}
    assert [player["vars"]["rule0.seen"] for player in state["players"]] == [True, False]
    assert state["objects"]["kiosk"]["vars"] == {"rule0.hits": 5, "rule1.hits": 5}


def test_a_choice_offers_a_subset_in_declared_order_and_a_single_option_is_not_asked():
    game = table(
        """choices = { rob = { options = "players", on_answer = function(g, p, option) print(option) end } },
        on_turn = function(g, p)
          p:ask("rob", { options = { "blue" } })
          p:ask("rob", { options = { "green", "pass" }, object = g.objects[2], amount = 7 })
        end""",
        players=3,
    )
    assert said(game) == ["blue"]
    assert game.pending == europoly.Step("rob", 0, "red", ["rob pass", "rob green"], None, "airport", 7)
    assert game.advice("buyer") == "rob pass"


def test_pairs_has_a_fixed_order():
    loop = "for k in pairs({ b = 1, a = 1, [2] = 1, [g.players[2]] = 1, [g.players[1]] = 1 }) do print(k) end"
    assert said(table(f"on_setup = function(g) {loop} end")) == ["2", "a", "b", "red", "blue"]


def test_a_bot_may_use_math_random_and_stays_repeatable():
    bot = write("coin.lua", "return { decide = function(g, me, step) return step.moves[math.random(#step.moves)] end }")
    one, two = (europoly.simulate([bot, "buyer"], games=2000, seed=1, threads=threads) for threads in (1, 3))
    assert one == two
    assert 0.33 < one["players"][0]["win_rate"] < 0.43


NEW_DECISION = """
return {
  player_vars = { tips = 0 },
  choices = { tip = { options = { "none", "small", "big" }, on_answer = function(game, player, option)
    if option ~= "none" then player.vars.tips += 1; player:roll("fate") end
  end } },
  dice = { fate = { sides = 3, on_result = function(game, player, face) player:collect(face) end } },
  on_turn_end = function(game, player) if player.square.kind == "toll" then player:ask("tip") end end,
}
"""


def test_a_new_decision_works_through_every_door_with_no_other_work(tmp_path):
    rule = write("tips.lua", NEW_DECISION)
    (state,) = states(
        "play --manual --set rulings.turn_order=seats --rule tips.lua", "roll 4 1\nTIP big\nroll 3\nstate"
    )
    assert (state["players"][0]["cash"], state["players"][0]["vars"]) == (903, {"tips.tips": 1})

    batch = "simulate --rule tips.lua --players random,shrewd,search:5,greedy --games 12 --rounds 20 --seed 1"
    assert report(f"{batch} --threads 1") == report(f"{batch} --threads 3")

    env = gymnasium.make("europoly:Europoly-v0", rules=[rule]).unwrapped
    assert env.action_names[-3:] == ["tip none", "tip small", "tip big"]
    _, info = env.reset(seed=1)
    while not info["action_mask"][-1]:
        _, _, over, _, info = env.step(0)
        info = env.reset()[1] if over else info
    game, before = env.game, env.game.state()
    assert env.step(len(env.action_names) - 1)[0][env.observation_names.index("tips.tips")] == 1

    assert {game.advice(bot) for bot in ("random", "buyer", "shrewd", "search", "cautious")} <= set(game.pending.moves)
    game.play("tip big")
    game.undo()
    assert game.state() == before
    stored = pickle.dumps(game)
    (tmp_path / rule).unlink()
    assert finish(pickle.loads(stored), "random") == finish(copy.deepcopy(game), "random") == finish(game, "random")


def test_all_shipped_rules_fit_together_and_pass_their_check():
    assert europoly.simulate(4, rules=SHIPPED, games=20, rounds=12, seed=1)["games"] == 20
    # With less cash, somebody is forced to sell even under all the rules that lend it.
    short = ["--games", "20", "--rounds", "12", "--set", "start_cash=600"]
    checked = run(["check", *short, *SHIPPED, "cautious", "greedy", "investor"]).stdout
    assert checked.count("no errors") == len(SHIPPED) + 4
    assert "never ran" not in checked


def test_rules_lists_parameters_and_prints_a_source():
    listing = run("rules").stdout
    assert all(name in listing for name in SHIPPED)
    assert "rules.jackpot.share=50" in listing
    assert run("rules jackpot").stdout == (ROOT / "scripts/rules/jackpot.lua").read_text()


def test_check_reports_idle_hooks_caps_and_an_error_that_replays():
    gifts = "on_round = function(g) g.players[1]:collect(900) g.players[2]:collect(900) end"
    write("idle.lua", f"return {{ on_invest = function() end, {gifts} }}")
    checked = run("check idle.lua --edition standard --games 3").stdout
    assert "never ran: on_invest" in checked
    assert "3 hit the cap" in checked

    write("late.lua", "return {\n on_sell = function(g, p, o) assert(o.id ~= 'hotel', 'not the hotel') end }")
    error = run("check late.lua", status=1).stderr
    assert "late.lua:2: in on_sell: not the hotel" in error
    replay = error.split("replay it with: europoly ")[1].split(")")[0]
    assert "late.lua:2: in on_sell: not the hotel" in run(replay, "auto", status=1).stderr


@pytest.mark.parametrize("deed", ["p.next:pay(5000)", "g:finish(p)", "g:finish(p.next)"])
def test_a_ruined_player_is_bankrupt_whatever_a_rule_does(deed):
    state = played(table(f"on_ruin = function(g, p) {deed} end"), "lua red:pay(5000)").state()
    assert (state["winners"], [player["bankrupt"] for player in state["players"]]) == (["blue"], [True, False])


def test_variables_can_be_listed_and_no_address_shows():
    code = "for k, v in pairs(g.vars) do print(k, v) end print(`{g.players}`)"
    assert said(table(f"vars = {{ b = 2, a = false }}, on_setup = function(g) {code} end")) == [
        "a false",
        "b 2",
        "table",
    ]
