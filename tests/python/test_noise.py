"""`--duplicate` and `--luck`: less noise, and no bias."""

import csv

import europoly
import numpy as np
import pytest
from conftest import report, run

SHORT = {"rounds": 5, "settings": {"dice.small": 2}}
PLAYERS = ["shrewd", "random"]


@pytest.fixture(autouse=True)
def expert():
    run("train --rounds 5 --set dice.small=2 --games 3000 --seed 1")


def rates(result):
    return [result[key][0] for key in ("bots", "players", "places")]


@pytest.mark.parametrize(("duplicate", "luck"), [(True, False), (False, True), (True, True)])
def test_the_intervals_cover_the_true_rate_and_are_narrower(duplicate, luck):
    truths = rates(europoly.simulate(PLAYERS, games=400_000, seed=0, rotate=True, **SHORT))
    batch = {"games": 100, "rotate": True, "duplicate": duplicate, "luck": luck, "threads": 1, **SHORT}
    runs = [rates(europoly.simulate(PLAYERS, seed=seed, **batch)) for seed in range(1, 121)]
    for truth, own in zip((it["win_rate"] for it in truths), zip(*runs, strict=True), strict=True):
        assert np.mean([it["interval"][0] <= truth <= it["interval"][1] for it in own]) >= 0.89
        estimates = [it["win_rate"] for it in own]
        assert abs(np.mean(estimates) - truth) < 3 * np.std(estimates) / len(own) ** 0.5 + 0.002
    assert np.std([run[0]["win_rate"] for run in runs]) < (0.025 if luck else 0.04)  # It is 0.05 with neither.


def test_each_deal_is_played_from_every_seat_and_can_be_replayed():
    result = report("simulate --players shrewd,buyer,random --games 8 --first-game 5 --seed 1 --duplicate --csv a.csv")
    with open("a.csv") as file:
        rows = [(row["game"], row["red_bot"]) for row in csv.DictReader(file)]
    assert rows == [(game, bot) for game in "567" for bot in ("shrewd", "random", "buyer")]
    assert (result["games"], result["players"][0]["bot"]) == (9, "rotating")
    longest = result["extremes"]["longest"]
    assert f'{{"round":{longest["rounds"]},' in run(longest["replay"].split()[1:], "auto\nstate").stdout


def test_a_deal_that_is_played_twice_counts_once_for_the_length():
    once, twice = (europoly.simulate(games=500 * n, seed=1, duplicate=n == 2)["rounds"] for n in (1, 2))
    assert once["interval"] == pytest.approx(twice["interval"])


def test_luck_changes_only_the_rates_for_any_threads_and_at_either_door():
    batch = {"games": 60, "seed": 1, "detail": True, **SHORT}
    plain, one, three = (europoly.simulate(PLAYERS, luck=n > 0, threads=n or 1, **batch) for n in (0, 1, 3))
    assert one == three
    assert {key for key in plain if plain[key] != one[key]} == {"bots", "players", "places"}
    flags = "tournament --players shrewd,random --rounds 5 --set dice.small=2 --games 61 --seed 1 --luck --duplicate"
    result = europoly.tournament(PLAYERS, games=61, seed=1, luck=True, duplicate=True, **SHORT)
    assert (report(flags), result["games"]) == (result, 62)
    assert "Each deal was played from every seat. Luck" in run(flags).stdout
