"""The statistics against known answers."""

import re
from pathlib import Path

import europoly
import numpy as np
import pytest
from conftest import run, write

# One round on a ring of four: a player gains 100 on a Start, and loses 100 on the toll.
TINY = """
start_cash = 1000
start_bonus = 100
dice = { big = 2, small = 2 }
colours = ["red", "blue"]
board = ["red", "toll", "blue", "toll"]
eurobank = [0]
tolls.toll.fee = 100
"""


def test_no_change_gives_exactly_zero():
    idle = write("idle.lua", "return { on_land = function() end, fee = function(g, p, o, n) return n end }")
    result = europoly.compare(["random", "shrewd", "buyer"], with_rules=[idle], games=300, seed=1, detail=True)
    assert {(change["value"], *change["interval"]) for change in result["differences"].values()} == {(0, 0, 0)}
    assert "Nothing changed" in run("compare --games 50").stdout


def test_wilsons_interval():
    result = europoly.simulate(
        games=10, seed=1, rules=write("win.lua", "return { on_setup = function(g) g:finish(g.players[1]) end }")
    )
    assert result["players"][0]["interval"] == pytest.approx([0.72247, 1], abs=1e-5)
    assert result["players"][1]["interval"] == pytest.approx([0, 0.27753], abs=1e-5)


def covered(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_intervals_cover_known_values_95_times_in_100():
    """With no cash, the first to land on the toll is out: a round has three chances in four of ending the game."""
    settings = {"start_cash": 0, "start_bonus": 0, "rulings.turn_order": "seats"}
    batch = {"edition": write("tiny.toml", TINY), "settings": settings, "games": 400, "threads": 1}
    # With a die of three sides, two in three throws from a Start land on a toll.
    runs = [europoly.compare(with_settings={"dice.big": 3}, seed=seed, **batch) for seed in range(1000)]
    assert covered([run["base"]["players"][1]["interval"] for run in runs], 2 / 3) == pytest.approx(0.95, abs=0.022)
    assert covered([run["base"]["rounds"]["interval"] for run in runs], 4 / 3) == pytest.approx(0.95, abs=0.022)
    for measure, truth in ("rounds.mean", 9 / 8 - 4 / 3), ("win_rate.blue", 3 / 4 - 2 / 3):
        assert covered([run["differences"][measure]["interval"] for run in runs], truth) == pytest.approx(
            0.95, abs=0.022
        )


def test_landing_shares_match_the_exact_markov_chain():
    board = ["red", "toll", "luck", "toll", "blue", "toll", "toll"]
    settings = {"board": board, "tolls.toll.fee": 0, "dice.big": 3, "rulings.card_return": "shuffle"}
    settings["decks.luck.cards"] = {"on": {"go_to": "blue"}, "stay": {"collect": 0, "copies": 3}}
    result = europoly.simulate(
        edition=write("tiny.toml", TINY), settings=settings, rounds=2000, games=200, seed=1, detail=True
    )

    throw = sum(np.roll(np.eye(7), face, axis=1) for face in (1, 2, 3)) / 3
    card = np.eye(7)
    card[2, [2, 4]] = 0.75, 0.25
    landings = np.linalg.matrix_power(throw @ card, 500)[0] @ throw
    landings[4] += landings[2] / 4
    assert [square["share"] for square in result["detail"]["squares"]] == pytest.approx(
        landings / landings.sum(), abs=0.002
    )


@pytest.mark.parametrize(("games", "least"), [(2, 0.91), (10, 0.895), (30, 0.915)])
def test_the_interval_of_a_few_games_length_is_students(games, least):
    """Lengths are skewed, so Student's interval covers a little under 95%."""
    batches = (europoly.simulate(games=games, seed=seed, threads=1) for seed in range(1000))
    intervals = [batch["rounds"]["interval"] for batch in batches]
    assert least < covered(intervals, 43.2) < 0.97
    assert min(low for low, _ in intervals) >= 1


def test_one_game_has_no_interval():
    assert europoly.simulate(games=1)["rounds"]["interval"] is None
    assert "±" not in run("simulate --games 1").stdout
    compared = europoly.compare(with_rules="salary", games=1, csv="a.csv")
    assert europoly.rows(compared)[0]["low"] is compared["differences"]["rounds.mean"]["interval"] is None
    shown = run("compare --with-rule salary --games 1 --html a.html").stdout + Path("a.csv").read_text()
    shown += run("sweep --vary start_cash=900 --games 1 --html b.html --csv -").stdout + Path("b.html").read_text()
    assert not re.search(r"\b(inf|NaN|null)\b", shown)


def test_the_halfway_leaders_interval_allows_for_duplicated_deals():
    def leader(games, seed):
        batch = europoly.simulate(games=games, seed=seed, duplicate=True, detail=True, rounds=8, threads=1)
        return batch["detail"]["halfway_leader"]

    truth = leader(40_000, 10**6)["win_rate"]
    assert covered([leader(160, seed)["interval"] for seed in range(500)], truth) == pytest.approx(0.955, abs=0.025)
