"""`simulate`, `compare`, `sweep` and the bots."""

import csv
import os
import signal
import subprocess
from pathlib import Path

import europoly
import pandas as pd
import pytest
from conftest import COMMAND, report, run, states, until_it_writes, write


@pytest.mark.parametrize(
    ("rounds", "turns", "wins", "capped"),
    [
        (43.2, 84.3, [0.5, 0.5], 0),
        (57.4, 135.1, [0.3, 0.366, 0.334], 0.0005),
        (85.9, 215.3, [0.25, 0.244, 0.25, 0.252], 0.0038),
    ],
)
def test_buyers_play_as_in_an_independent_implementation(rounds, turns, wins, capped):
    """The figures are from a million games of tests/bench/floor.rs."""
    result = europoly.simulate(len(wins), games=150_000, seed=1)
    assert result["rounds"]["mean"] == pytest.approx(rounds, rel=0.01)
    assert result["turns"] / result["games"] == pytest.approx(turns, rel=0.01)
    assert [seat["win_rate"] for seat in result["players"]] == pytest.approx(wins, abs=0.005)
    assert result["endings"]["cap"] / result["games"] == pytest.approx(capped, abs=0.0001, rel=0.2)


def test_shrewd_beats_buyer_and_goes_by_numbers_alone():
    result = europoly.simulate(["shrewd", "buyer"], games=100_000, seed=1)
    assert result["players"][0]["interval"][0] > 0.56
    renamed = run("rules standard").stdout
    for number, name in enumerate(["kiosk", "airport", "aquapark", "museum", "stadium", "gallery", "hotel"]):
        renamed = renamed.replace(name, f"plot{number}")
    batch = {"players": ["shrewd", "buyer"], "games": 2000, "seed": 1}
    assert europoly.simulate(edition=write("renamed.toml", renamed), **batch) == europoly.simulate(**batch)


def test_search_plays_a_new_decision_well_with_no_advice():
    gift = """return {
        choices = { gift = { options = { "lose", "win" }, on_answer = function(g, p, option)
          if option == "win" then p:collect(300) else p:pay(300) end end } },
        on_setup = function(g) g.players[1]:ask("gift") end }"""
    game = europoly.Game(rules=[write("gift.lua", gift)], seed=1)
    assert (game.advice("shrewd"), game.advice("search")) == ("gift lose", "gift win")
    hint = game.hint(500)
    assert hint["gift win"]["interval"][0] > hint["gift lose"]["interval"][1]


def test_a_change_of_bot_or_rule_does_not_shift_the_throws():
    def throws(bot, rules):
        game = europoly.Game(seed=4, rules=rules, rounds=12, settings={"start_cash": 5000})
        while game.pending:
            game.play(game.advice(bot))
        return [(event["big"], event["small"]) for event in game.log() if event["kind"] == "throw"][:20]

    assert throws("buyer", []) == throws("random", ["gamble", "auction"])


def test_any_thread_count_gives_the_same_bytes():
    batch = "simulate --players shrewd,random,cautious --rule jackpot --games 700 --seed 3 --detail --rotate --json"
    assert len({run(f"{batch} --threads {threads} --csv {threads}.csv").stdout for threads in (1, 2, 7)}) == 1
    assert Path("1.csv").read_bytes() == Path("7.csv").read_bytes()


def test_shards_are_the_same_games_and_the_rows_add_up_to_the_report():
    whole = report("simulate --players 3 --rounds 30 --games 400 --seed 1 --csv all.csv")
    assert whole == europoly.simulate(3, rounds=30, games=400, seed=1)
    europoly.simulate(3, rounds=30, games=100, first_game=300, seed=1, csv="last.csv")
    games = pd.read_csv("all.csv")
    assert games.tail(100).reset_index(drop=True).equals(pd.read_csv("last.csv"))
    assert (games.turns.sum(), games.decisions.sum()) == (whole["turns"], whole["decisions"])
    assert games.red_win.mean() == pytest.approx(whole["players"][0]["win_rate"])
    assert set(games.red_win) >= {0, 0.5, 1}
    assert [whole["rounds"][f"p{rank}"] for rank in (50, 90)] == [sorted(games.rounds)[at] for at in (199, 359)]


def test_a_fresh_seed_is_reported_and_repeats_the_run():
    first = report("simulate --games 20")
    assert first == report(f"simulate --games 20 --seed {first['seed']}")
    assert first["seed"] != report("simulate --games 20")["seed"]


def test_detail_is_gathered_only_when_asked_and_its_games_replay():
    batch = "simulate --players shrewd,random --rule insurance --games 300 --seed 2 --rotate"
    plain, detailed = report(batch), report(f"{batch} --detail")
    assert "detail" not in plain
    assert plain["players"] == detailed["players"]
    assert [bot["bot"] for bot in plain["bots"]] == ["shrewd", "random"]
    for extreme in detailed["extremes"].values():
        (state,) = states(extreme["replay"].removeprefix("europoly "), "auto\nstate")
        assert state["round"] == extreme["rounds"]
    detail = detailed["detail"]
    money = {line["cause"]: line["per_game"] for line in detail["money"]}
    used = {line["name"]: line["per_game"] for line in detail["rules"]}
    assert money["purchase"] == pytest.approx(sum(line["price"] * line["purchases"] for line in detail["objects"]))
    assert money["rule"] == pytest.approx(100 * used["insure yes"])
    assert 0.5 < detail["halfway_leader"]["win_rate"] < 1 < detail["lead_changes"]
    assert "greatest comeback" in run(f"{batch} --detail").stdout


def test_compare_says_what_changed_and_what_is_noise():
    batch = "compare --players 4 --with-rule jackpot --with-set rules.jackpot.share=100 --games 300 --seed 1"
    result, text = report(batch), run(batch).stdout
    assert result == europoly.compare(
        4, with_rules=["jackpot"], with_settings={"rules.jackpot.share": 100}, games=300, seed=1
    )
    assert result["base"] == report("simulate --players 4 --games 300 --seed 1")
    change = result["differences"]["rounds.mean"]
    assert change["value"] == pytest.approx(result["variant"]["rounds"]["mean"] - result["base"]["rounds"]["mean"])
    assert "times as long" in text
    assert "Games reach the cap, with no winner, more often" in text
    assert "Within noise: " in text
    assert "wins less often" not in text
    assert sum(
        change["variant"] for name, change in result["differences"].items() if name[:5] == "edge."
    ) == pytest.approx(0)
    assert pd.DataFrame(europoly.rows(result)).set_index("measure").low["rounds.mean"] == change["interval"][0]


def test_compare_can_measure_skill():
    skill = report("compare --with-rounds 1 --games 10 --skill 60 --seed 1")["differences"]["skill"]
    batch = report("simulate --players search,buyer --rotate --games 60 --seed 1")
    assert skill["base"] == pytest.approx(batch["bots"][0]["win_rate"])


def test_a_sweep_is_a_batch_for_each_point_and_goes_into_pandas():
    result = report(
        "sweep --rule salary --vary start_cash=800,1200 --vary rules.salary.amount=0,50 --games 50 --seed 1 --csv s.csv"
    )
    assert result == europoly.sweep(
        {"start_cash": [800, 1200], "rules.salary.amount": (0, 50)}, rules=["salary"], games=50, seed=1
    )
    assert result["points"][2]["settings"] == {"start_cash": 1200, "rules.salary.amount": 0}
    assert result["points"][2]["report"] == europoly.simulate(settings={"start_cash": 1200}, games=50, seed=1)
    pd.testing.assert_frame_equal(pd.DataFrame(europoly.rows(result)), pd.read_csv("s.csv"))


def test_a_tournament_plays_each_pair():
    result = report("tournament --players random,buyer,shrewd --games 3000 --seed 1")
    assert result == europoly.tournament(["random", "buyer", "shrewd"], games=3000, seed=1)
    rates = pd.DataFrame(europoly.rows(result)).set_index(["bot", "against"]).win_rate
    assert rates["shrewd", "random"] > rates["buyer", "random"] > 0.5 > rates["buyer", "shrewd"]


def test_names_stay_text_in_a_spreadsheet():
    write('=cmd,"x".lua', run("rules greedy").stdout)
    europoly.simulate(['./=cmd,"x".lua', "buyer"], games=1, csv="games.csv")
    with open("games.csv", newline="") as file:
        assert next(csv.DictReader(file))["red_bot"] == '\'=cmd,"x"'


ENDLESS = "--games 1000000000000"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("simulate --csv no/such.csv", 1),
        ("simulate --csv ok.csv --html .", 1),
        ("compare --with-rule nothing", 2),
        ("sweep --vary start_cash=1000,-5 --html ok.html", 2),
    ],
)
def test_a_bad_option_or_output_fails_before_any_game(arguments, status):
    run(f"{arguments} {ENDLESS}", status=status)
    assert os.listdir() == []


def test_ctrl_c_leaves_no_half_written_file():
    write("old.html", "mine")
    with subprocess.Popen([COMMAND, *f"simulate {ENDLESS} --csv new.csv --html old.html".split()]) as process:
        until_it_writes(process)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert (os.listdir(), Path("old.html").read_text()) == (["old.html"], "mine")


def test_an_output_never_replaces_a_script():
    write("mine.lua", "return {}")
    assert "never written over" in run("simulate --rule mine.lua --csv mine.lua", status=2).stderr
    assert Path("mine.lua").read_text() == "return {}"


def test_a_few_games_prove_nothing():
    assert "cannot tell a change from noise" in run("compare --games 1 --seed 1 --with-rule jackpot").stdout


def test_an_object_that_a_rule_hands_over_has_no_return_on_its_price():
    objects = europoly.simulate(["random", "random"], rules=["auction"], games=100, seed=1, detail=True)["detail"][
        "objects"
    ]
    assert {line["return_on_price"] for line in objects} == {None}


def test_a_sweep_of_huge_values_still_makes_its_page():
    write("f.lua", "return { params = { x = 1.5 } }")
    run("sweep --rule f.lua --vary rules.f.x=1e308,-1e308 --games 2 --html s.html")
    assert "1e+308" in Path("s.html").read_text()
