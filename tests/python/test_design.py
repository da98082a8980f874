"""`audit` and `tune`."""

import re
from pathlib import Path

import europoly
import pytest
from conftest import report, run, write

# One gift is always the better, the colour of a hat does nothing, and nobody is ever asked a riddle.
RULE = """local function gift(game, player, option) player:collect(option == "large" and 120 or 0) end
return {
  params = { tax = 0 },
  choices = {
    gift = { options = { "small", "large" }, on_answer = gift },
    hat = { options = { "red", "green" }, on_answer = function() end },
    riddle = { options = { "a", "b" }, on_answer = function() end },
  },
  actions = { tip = { options = { "waiter" }, limit = 1, on_use = function(game, player) player:pay(150) end,
    when = function(game, player) return game.round == 3 and player.cash >= 150 end } },
  on_turn = function(game, player)
    if game.round <= 2 then player:ask("gift") player:ask("hat") end
    player:pay(game.params.tax)
  end,
}"""


def test_an_audit_tells_real_decisions_from_dominated_and_idle_ones():
    setup = f"--rule {write('mine.lua', RULE)} --rounds 15 --seed 1"
    run(f"train {setup} --games 4000")
    audit = report(f"audit {setup} --games 700")
    choices = audit["choices"]
    verdicts = {"gift": "dominated", "hat": "idle", "riddle": "idle", "tip": "dominated"}
    assert {name: choices[name]["verdict"] for name in verdicts} == verdicts
    gift = choices["gift"]
    assert (gift["per_game"], choices["riddle"]["per_game"], choices["hat"]["stake"]) == (4, 0, 0)
    assert gift["options"]["large"]["best"] > 0.99
    assert gift["options"]["small"]["cost"]["interval"][0] > 0.03
    assert gift["advice"] == gift["options"]["small"]["cost"]
    assert choices["tip"]["options"]["waiter"]["cost"]["interval"][0] > 0
    assert (audit["constant"]["gift"], audit["constant"]["tip"]) == ("large", "pass")
    assert audit["ladder"]["random"]["win_rate"] > audit["ladder"]["constant"]["win_rate"] > 0.5

    few = {"rules": ["mine.lua"], "rounds": 15, "seed": 1, "games": 10}
    assert europoly.audit(threads=3, **few) == report(f"audit {setup} --games 10 --threads 1")
    assert "riddle: idle\nIt never came." in run(f"audit {setup} --games 10 --html a.html").stdout
    assert "<h2>gift: dominated</h2>" in Path("a.html").read_text()


def test_a_bid_is_a_real_decision():
    setup = {"rules": ["auction"], "rounds": 20, "seed": 1}
    choices = europoly.audit(expert=europoly.train(games=800, **setup), games=200, **setup)["choices"]
    assert (choices["bid"]["verdict"], choices["buy"]["advice"]) == ("real", None)
    assert all(option["cost"]["interval"][0] > 0 for option in choices["bid"]["options"].values())


def test_an_audit_takes_numbers_by_their_rungs():
    setup = {"edition": "tycoon", "rounds": 4, "seed": 1}
    choices = europoly.audit(expert=europoly.train(games=16, **setup), games=6, **setup)["choices"]
    assert list(choices["deal"]["options"])[:2] == ["pass", "kiosk"]
    assert sum(option["best"] for option in choices["tender"]["options"].values()) == pytest.approx(1)
    assert sum(option["cost"] is not None for option in choices["tender"]["options"].values()) == 4


def test_compare_says_when_bots_only_follow_advice_and_takes_an_expert_for_each_side():
    batch = "compare --games 40 --rounds 9 --seed 1 --with-rule"
    assert "only follow the rule's advice" in run(f"{batch} insurance").stdout
    for rule in "", "--rule insurance":
        run(f"train --games 50 --rounds 9 {rule}")
    assert "advice" not in run(f"{batch} insurance --players expert,expert").stdout + run(f"{batch} salary").stdout


def test_tuning_meets_a_wish_and_writes_an_edition_that_plays_so():
    tuned = europoly.tune({"start_cash": "200..3000:100"}, ["rounds<25", "rounds>20"], seconds=4, out="a.toml", seed=1)
    (change,) = tuned["changes"]
    assert (tuned["met"], change["key"], change["from"], change["to"] % 100) == (True, "start_cash", 1000, 0)
    again = europoly.simulate(edition="a.toml", games=tuned["games"], seed=1)
    assert again["rounds"]["mean"] == pytest.approx(tuned["wishes"][0]["value"])


def test_tuning_leaves_alone_what_already_holds_and_says_what_it_cannot_do():
    vary = "--vary objects.*.price=100..500 --vary rulings.start_pays=any,own --seconds 2 --seed 1"
    assert report(f"tune {vary} --want capped<50%")["changes"] == []
    assert report("tune --vary start_cash=100..100000 --want rounds>=30 --seconds 1")["changes"] == []
    text = run("tune --vary start_bonus=0..20 --want rounds=500 --want capped<50% --seconds 0.3").stdout
    assert re.search(r"^Not met: rounds=500\..*rounds=500 .* not met\ncapped<50% .*%  met", text, re.DOTALL)


def test_a_tuned_edition_carries_the_whole_setup():
    write("rules/mine.lua", RULE)
    write("base.toml", 'extends = "investor"\nstart_bonus = 50')
    Path("out").mkdir()
    setup = "--edition base.toml --rule rules/mine.lua --rule salary --set tolls.*.fee=70 --rounds 30"
    tuned = report(f"tune {setup} --vary rules.mine.tax=40,40 --want lead_changes>0 --seconds 0.1 -o out/a.toml")
    assert tuned["changes"] == [{"key": "rules.mine.tax", "from": 0, "to": 40}]
    batch = "simulate --games 50 --seed 1"
    assert report(f"{batch} --edition out/a.toml") == report(f"{batch} {setup} --set rules.mine.tax=40")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--want round=4", "did you mean `rounds`?"),
        ("--want rounds", "no =, < or >"),
        ("--want seat_gap<2", "in percent"),
        ("--vary start_cash=9..1", "no less than the start"),
        ("--vary start_cash=1..9:0", "above 0"),
        ("--vary start_cash=1..99999:1", "more than 1000 values"),
        ("--vary start_cash=-5..5", "start_cash"),
        ("--vary objects.*.fees=1..5", "did you mean `fee`?"),
        ("--vary object.*.fee=1..5", "nothing to vary"),
        ("--players expert,buyer", "trained for every trial"),
        ("-o old.toml", "never written over"),
    ],
)
def test_a_wrong_wish_range_or_file_fails_before_any_game(flags, message):
    write("old.toml", "mine")
    assert message in run(f"tune --vary start_bonus=0..9 --want rounds=9 --seconds 1000 {flags}", status=2).stderr


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("50..500", range(50, 501, 50)),
        ("1..4", range(1, 5)),
        ("800..1250:200", [800, 1000, 1200]),
        ("7..7", [7]),
        ("95..205", [95, *range(100, 201, 10), 205]),
    ],
)
def test_a_sweep_takes_ranges(text, values):
    for result in report(f"sweep --vary start_cash={text} --games 1"), europoly.sweep({"start_cash": text}, games=1):
        assert [point["settings"]["start_cash"] for point in result["points"]] == list(values)


def test_trio_is_fair_for_three():
    rates = [
        seat["win_rate"] for seat in report("simulate --edition trio --players 3 --games 100000 --seed 5")["players"]
    ]
    assert max(rates) - min(rates) < 0.01
