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


def test_a_few_games_leave_every_decision_unclear():
    setup = {"rules": ["auction", "insurance"], "rounds": 20, "seed": 1}
    choices = europoly.audit(expert=europoly.train(games=800, **setup), games=4, **setup)["choices"]
    assert {finding["verdict"] for finding in choices.values()} == {"unclear"}
    choices = europoly.audit(expert=europoly.train(games=800, **setup), games=12, **setup)["choices"]
    assert choices["bid"]["verdict"] == "unclear"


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
    tuned = europoly.tune(
        {"start_cash": "200..3000:100"}, ["rounds<25", "rounds>20"], games=40_000, out="a.toml", seed=1
    )
    (change,) = tuned["changes"]
    assert (tuned["met"], change["key"], change["from"], change["to"] % 100) == (True, "start_cash", 1000, 0)
    again = europoly.simulate(edition="a.toml", games=tuned["games"], seed=1)
    assert again["rounds"]["mean"] == pytest.approx(tuned["wishes"][0]["value"])


def test_tuning_leaves_alone_what_already_holds_and_says_what_it_cannot_do():
    vary = "--vary objects.*.price=100..500 --vary rulings.start_pays=any,own --games 20000 --seed 1"
    assert report(f"tune {vary} --want capped<50%")["changes"] == []
    assert report("tune --vary start_cash=100..100000 --want rounds>=30 --games 9000 --seed 1")["changes"] == []
    text = run("tune --vary start_bonus=0..20 --want rounds=500 --want capped<50% --games 2000").stdout
    assert re.search(r"^Not met: rounds=500\..*rounds=500 .* not met\ncapped<50% .*%  met", text, re.DOTALL)


def test_a_budget_in_games_gives_one_result_with_intervals():
    flags = "--players 3 --vary start_cash=500..2000 --want rounds=40 --want seat_gap=0 --games 3000 --seed 1"
    wishes = ["rounds=40", "seat_gap=0"]
    tuned = europoly.tune({"start_cash": "500..2000"}, wishes, players=3, games=3000, seed=1, threads=1)
    assert (tuned, tuned["games"]) == (report(f"tune {flags}"), 360)
    for wish in tuned["wishes"]:
        assert 0 <= wish["interval"][0] < wish["value"] < wish["interval"][1]
        assert 0 <= wish["before_interval"][0] < wish["before"] < wish["before_interval"][1]
    assert re.search(r"rounds=40 .* \d+\.\d to \d+\.\d ", run(f"tune {flags}").stdout)


@pytest.mark.parametrize(
    "setup",
    [
        "--edition tycoon --set rules=[] --vary start_cash=300..900",
        "--edition tycoon --set rules=[] --rule houses --vary start_cash=300..900",
        "--rounds 40 --vary rounds=5..20",
        "--rule salary --set params.salary.amount=9 --vary params.*.amount=0,5",
    ],
)
def test_the_tuned_file_is_the_game_that_was_confirmed(setup):
    tuned = report(f"tune {setup} --want rounds=14 --games 600 --seed 1 -o t.toml")
    batch = f"simulate --games {tuned['games']} --seed 1"
    from_file = report(f"{batch} --edition t.toml")
    assert from_file["rounds"]["mean"] == pytest.approx(tuned["wishes"][0]["value"])
    changes = " ".join(f"--set {change['key']}={change['to']}" for change in tuned["changes"])
    assert changes
    assert from_file == report(f"{batch} {setup.split('--vary')[0].replace('--rounds 40', '')} {changes}")


@pytest.mark.parametrize(
    "flags",
    [
        "--rounds 40 --vary rounds=5,20",
        "--set rounds=40 --vary rounds=5,20",
        "--rule salary --set rules.salary.amount=9 --vary params.salary.amount=0,50",
        "--rule salary --set params.salary.amount=9 --vary rules.*.amount=0,50",
        "--rule salary --vary rules=[],['salary']",
        "--vary objects.hotel.fee=0,900 --vary objects.*.fee=100",
    ],
)
def test_what_a_sweep_varies_wins_over_every_spelling(flags):
    one, other = report(f"sweep {flags} --games 40 --seed 1")["points"]
    assert one["report"]["turns"] != other["report"]["turns"]


def test_what_a_variant_or_a_setup_gives_wins_over_every_spelling():
    batch = {"games": 20, "seed": 1}
    assert europoly.compare(rounds=40, with_settings={"rounds": 1}, **batch)["variant"]["rounds"]["mean"] == 1
    assert report("compare --rounds 40 --with-set rounds=1 --games 20")["variant"]["rounds"]["mean"] == 1
    fees = {"objects.kiosk.fee": 1, "objects.*.fee": 70}
    variant = europoly.compare(settings=fees, with_settings={"objects.kiosk.fee": 900}, **batch)["variant"]
    assert variant == europoly.simulate(settings={"objects.*.fee": 70, "objects.kiosk.fee": 900}, **batch)

    env = europoly.EnvV1(setups=[{"settings": {"rounds": 3, "objects.kiosk.fee": 900}}], rounds=40, settings=fees)
    env.reset(seed=1)
    assert env.game.lua('game:object("kiosk").fee') == "900"
    assert "round 3" in env.game.describe(0).replace("3 rounds", "round 3")
    assert "two different" in run("sweep --vary rules.a.b=1 --vary params.a.b=1", status=2).stderr
    assert "so they are 40" in run("simulate --rounds 40 --set rounds=5 --games 1").stderr


def test_a_setups_table_is_merged_with_the_common_one():
    own = {"settings": {"objects.kiosk": {"price": 120}}}
    env = europoly.EnvV1(setups=[own], settings={"objects.kiosk": {"fee": 777}})
    env.reset(seed=1)
    assert [env.game.lua(f'game:object("kiosk").{term}') for term in ("price", "fee")] == ["120", "777"]


@pytest.mark.parametrize("command", ["sweep", "tune --want rounds=9"])
def test_a_table_and_a_key_within_it_cannot_both_vary(command):
    flags = "--vary objects.kiosk.fee=10,900 --vary objects.kiosk={fee=50},{fee=60}"
    assert re.search("two different|varied twice", run(f"{command} {flags}", status=2).stderr)


def test_an_added_rule_is_varied_if_a_list_names_it_and_else_is_said_to_stay():
    write("short.lua", "return { on_turn = function(game, player) game:finish(player) end }")
    tuned = europoly.tune({"rules": [[], ["short.lua"]]}, "rounds>10", rules="short.lua", games=2000, seed=1)
    assert (tuned["met"], tuned["changes"]) == (True, [{"key": "rules", "from": ["short.lua"], "to": []}])
    with pytest.warns(UserWarning, match="`auction` stays in play"):
        europoly.compare(rules="auction", with_settings={"rules": []}, games=2)
    assert "`auction` stays in play" in run("compare --rule auction --with-set rules=[] --games 2").stderr


def test_a_rule_that_a_sweep_takes_out_takes_its_settings_along():
    batch, jackpot = {"games": 20, "seed": 1}, {"rules": "jackpot", "settings": {"rules.jackpot.share": 100}}
    points = europoly.sweep({"rules": [[], ["jackpot"]]}, **jackpot, **batch)["points"]
    alone = [europoly.simulate(**batch), europoly.simulate(**jackpot, **batch)]
    assert [point["report"]["turns"] for point in points] == [it["turns"] for it in alone]


def test_in_tune_too_a_name_wins_over_a_star():
    vary = {"objects.kiosk.fee": [900], "objects.*.fee": [70]}
    changes = europoly.tune(vary, "rounds=9", games=10, seed=1)["changes"]
    assert [change["to"] for change in changes if "kiosk" in change["key"]] == [900]


def test_an_empty_table_for_an_unknown_rule_is_refused():
    assert "nosuch" in run("simulate --set rules.nosuch={}", status=2).stderr


def test_a_sweeps_page_names_no_value_that_was_replaced():
    run("sweep --rounds 40 --set start_cash=777 --vary rounds=5,10 --vary start_cash=800,900 --games 2 --html a.html")
    assert not re.search("--rounds 40|start_cash=777", Path("a.html").read_text())


def test_a_number_past_a_limit_is_refused_briefly():
    with pytest.raises(ValueError, match="at most 10000000"):
        europoly.train(seconds=10**400)
    with pytest.raises(ValueError, match="values in all"):
        europoly.tune({"objects.*.fee": range(10**5)}, "rounds=9")
    assert run("train --seconds 1e300", status=2).stderr.endswith("at most 10000000, not 1e300\n")
    assert "past the limit" in run(f"simulate --games {2**64}", status=2).stderr


def test_an_audits_costs_are_possible():
    rule = 'return { choices = { resign = { options = { "no", "yes" }, on_answer = function(game, player, option)\n'
    rule += (
        'if option == "yes" then game:finish(player.next) end end } }, on_turn = function(_, p) p:ask("resign") end }'
    )
    setup = {"rules": [write("resign.lua", rule)], "rounds": 3, "seed": 1}
    expert = europoly.train(games=200, **setup)
    for games in 2, 60:
        options = europoly.audit(expert=expert, games=games, **setup)["choices"]["resign"]["options"]
        low, high = options["yes"]["cost"]["interval"]
        assert -0.5 <= low < options["yes"]["cost"]["value"] == high == 0.5


def test_a_tuned_edition_carries_the_whole_setup():
    write("rules/mine.lua", RULE)
    write("base.toml", 'extends = "investor"\nstart_bonus = 50')
    Path("out").mkdir()
    setup = "--edition base.toml --rule rules/mine.lua --rule salary --set tolls.*.fee=70 --rounds 30"
    tuned = report(f"tune {setup} --vary rules.mine.tax=40,40 --want lead_changes>0 --games 500 -o out/a.toml")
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
        ("--vary start_cash=0..1e18", "the end is past the limit of 1e15"),
        ("--vary start_cash=-1e18..5", "the start is past the limit of 1e15"),
        ("--want rounds=1e300", "from 0 to 1e9"),
        ("--vary rules.*.amount=1..5", "nothing to vary"),
        ("--games 5", "cannot be used with"),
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
