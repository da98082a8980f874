"""The suites, their reference experts, runs with a hidden change, and exploitability."""

import json
import zlib
from dataclasses import replace
from pathlib import Path

import europoly
import numpy as np
import pytest
from conftest import FIXTURES, write
from europoly import _reference

SUITES = ["tycoon", "boards", "rules", "classic", "bargain", "novelty"]


def buyer(observations, masks):
    return np.where(masks[:, 1], 1, masks.argmax(axis=1))


@pytest.mark.parametrize("name", ["tycoon", "boards", "rules"])
def test_a_suite_of_version_1_is_unchanged(name):
    suite, expected = europoly.suite(name), json.loads((FIXTURES / "gym1/suites.json").read_text())[name]
    held = json.dumps([suite.train, suite.test, suite.layout.observation_names, suite.layout.action_names])
    assert suite == europoly.suite(f"{name}-v1")
    assert [zlib.crc32(held.encode()), europoly.benchmark("shrewd", name, games=40)["win_rate"]] == expected


def test_what_is_tested_was_not_trained_on():
    boards, rules = europoly.suite("boards"), europoly.suite("rules")
    assert len({json.dumps(setup) for setup in boards.train + boards.test}) == 256 + 16
    for key in (lambda setup: [tuple(setup["rules"])]), (lambda setup: setup["settings"].items()):
        train, test = ({it for setup in setups for it in key(setup)} for setups in (rules.train, rules.test))
        assert test
        assert not train & test


def test_a_score_is_the_mean_over_the_setups():
    suite = europoly.suite("boards")

    def policy(observations, masks):
        assert observations.shape[1] == len(suite.layout.observation_names)
        return buyer(observations, masks)

    score = europoly.benchmark(policy, suite, games=200)
    rates = [row["win_rate"] for row in europoly.rows(score)]
    assert (len(rates), score["games"], score["worst"]["win_rate"]) == (16, 3200, min(rates))
    assert score["interval"][0] < score["win_rate"] == pytest.approx(np.mean(rates))
    widths = [np.ptp(row["interval"]) for row in score["results"]]
    assert np.ptp(score["interval"]) == pytest.approx(np.linalg.norm(widths) / 16, rel=0.05)
    assert score == europoly.benchmark(policy, "boards", games=200, threads=2)
    with pytest.raises(ValueError, match="unknown suite 'board'"):
        europoly.benchmark(policy, "board")
    del suite.test[1:]
    assert europoly.benchmark("buyer", suite, games=2)["suite"] == "boards (changed)"
    assert europoly.benchmark("buyer", "boards", games=2)["games"] == 32


@pytest.mark.parametrize("name", SUITES)
@pytest.mark.filterwarnings("error")
def test_a_suite_and_its_shipped_reference_experts_are_unchanged(name):
    suite, expected = europoly.suite(name), json.loads((FIXTURES / "gym1/references.json").read_text())[name]
    layout = suite.layout
    held = json.dumps([suite.train, suite.test, suite.games, layout.observation_names, layout.action_names])
    files = b"".join(file.read_bytes() for file in sorted(_reference.FOLDER.glob(f"{name}-*")))
    score = europoly.benchmark("shrewd", name, games=expected["games"], opponent="expert")
    assert [zlib.crc32(held.encode()), zlib.crc32(files)] == expected["checksums"]
    assert score["win_rate"] == pytest.approx(expected["win_rate"])
    setup = _reference.known_keywords(suite.test[0])
    among_itself = europoly.simulate(games=2, seed=1, **setup | {"players": [suite.expert()] * setup["players"]})
    assert among_itself["decisions"] == expected["decisions"]
    assert (score["suite"], score["opponent"]) == (name, "expert")


def test_the_opponent_is_the_calls_or_the_setups_or_the_suites():
    def score(test, suites="buyer", **keywords):
        found = europoly.benchmark("shrewd", europoly.Suite("mine", 1, [], test, 100, opponent=suites), **keywords)
        return found["win_rate"], found["opponent"]

    against_random = score([{"players": 3}], opponent="random")
    assert (
        against_random == score([{"players": 3}], "random") == score([{"opponents": ["buyer"] * 2}], opponent="random")
    )
    assert score([{"opponents": ["random"] * 2}], "shrewd") == (against_random[0], "the setups' own")
    assert score([{"players": ["human", "buyer"]}], "random")[0] == score([{}])[0]
    assert score([{}], opponent=buyer)[1] == "a policy"
    assert [europoly.suite(name).opponent for name in SUITES] == ["buyer"] * 3 + ["expert"] * 3
    with pytest.raises(TypeError, match="a player is"):
        score([{}], opponent=3)


def test_a_setup_of_ones_own_has_its_reference_expert_trained_once_from_a_fixed_seed(monkeypatch):
    monkeypatch.setattr(_reference, "GAMES", 100)
    setup = {"rounds": 7, "settings": {"start_cash": 777}}
    suite = europoly.Suite("mine", 1, [], [setup], 50)
    with pytest.warns(UserWarning, match="no shipped reference expert") as caught:
        scores = [europoly.benchmark("shrewd", suite, opponent="expert", threads=threads) for threads in (2, 1)]
    assert (len(caught), scores[0]) == (1, scores[1])
    suite.expert().save("reference.expert")
    europoly.train(games=100, seed=0, threads=1, out="own.expert", **setup)
    assert Path("reference.expert").read_bytes() == Path("own.expert").read_bytes()


def test_an_expert_that_never_trades_neither_offers_nor_accepts():
    expert = europoly.suite("bargain").expert()
    loner = europoly.Expert(expert._native.without_action("offer").always_answering("respond no"))
    record = europoly.record([loner, expert, expert], edition="bargain", rounds=80, games=2, seed=1)
    moves = record["action_names"][record["actions"]]
    own, others = set(moves[record["seats"] == 0]), set(moves[record["seats"] > 0])
    assert ({"offer", "respond yes"} <= others, "respond no" in own) == (True, True)
    assert not own & {"offer", "respond yes", "respond counter"}


class Watcher:
    """It buys all, and raises its alarm after the first game that `is_odd`."""

    def __init__(self, is_odd):
        self.is_odd, self.runs, self.seen = is_odd, [], set()

    def __call__(self, observations, masks):
        self.seen.add(observations.shape[1])
        return buyer(observations, masks)

    def begin_run(self):
        self.runs.append([])

    def end_game(self, result):
        self.runs[-1].append(result)
        return self.is_odd(result)


def ruinous(params=""):
    """Under this hidden rule, the first toll ends the game. Without it, nobody goes bankrupt."""
    toll = "function(game) return game.round >= (game.params.from_round or 1) and 10^9 or nil end"
    if not params:
        toll = "function() return 10^9 end"
    rule = write("ruin.lua", f"return {{ params = {{ {params} }}, toll = {toll} }}")
    known = {"rounds": 40, "settings": {"start_cash": 100_000}}
    return europoly.Suite("mine", 1, [known], [known | {"hidden_rules": [rule]}], 400)


@pytest.mark.parametrize("params", ["", "from_round = 1"])
def test_a_policy_is_told_each_result_and_its_alarm_is_scored(params):
    suite, sharp = ruinous(params), Watcher(lambda result: result["ending"] != "time")
    score = europoly.benchmark(sharp, suite)
    assert [[result["game"] for result in run] for run in sharp.runs] == [list(range(80))] * 5
    assert sharp.seen == {len(europoly.Layout(suite.train).observation_names)}
    assert (score["detection"]["rate"], score["detection"]["delay"], score["detection"]["runs"]) == (1, 0, 5)

    changes = [[result["ending"] for result in run].index("last_standing") for run in sharp.runs]
    assert len(set(changes)) > 1
    assert all(10 <= change < 50 for change in changes)
    wins = [[result["win"] for result in run] for run in sharp.runs]
    runs = list(zip(wins, changes, strict=True))
    assert score["win_rate"] == pytest.approx(np.mean(wins))
    assert score["before"]["win_rate"] == pytest.approx(np.mean([np.mean(own[:at]) for own, at in runs]))
    assert score["just_after"]["win_rate"] == pytest.approx(np.mean([own[at : at + 10] for own, at in runs]))
    assert score["long_after"]["win_rate"] == pytest.approx(np.mean([own[-20:] for own in wins]))

    # A policy that is told nothing plays the same games, in batches.
    assert europoly.benchmark(buyer, suite, threads=2) == score | {"detection": None}


def test_some_changes_come_in_the_middle_of_a_game():
    def first_games(params):
        europoly.benchmark(watcher := Watcher(lambda result: None), ruinous(params), games=800)
        return [next(result["rounds"] for result in run if result["ending"] != "time") for run in watcher.runs]

    later = np.subtract(first_games("from_round = 1"), first_games(""))
    assert (later.min(), later.max() > 0) == (0, True)


@pytest.mark.parametrize(("game", "key"), [(0, "false_alarms"), (79, "late"), (80, "missed")])
def test_an_alarm_at_the_wrong_time_is_no_detection(game, key):
    detection = europoly.benchmark(Watcher(lambda result: result["game"] >= game), ruinous(), games=81)["detection"]
    shares = {name: detection[name] for name in ("rate", "false_alarms", "late", "missed")}
    assert (shares, detection["runs"]) == (dict.fromkeys(shares, 0) | {key: 1}, 2)


def test_slips_in_a_run_are_named():
    suite = ruinous()
    with pytest.raises(TypeError, match="end_game returns True"):
        europoly.benchmark(Watcher(lambda result: 0.3), suite)
    with pytest.raises(ValueError, match="or none"):
        europoly.benchmark(buyer, replace(suite, test=suite.test + suite.train))
    with pytest.raises(ValueError, match="at least one game"):
        europoly.benchmark(buyer, suite, games=0)


def test_no_novelty_is_in_training_or_in_the_layout():
    suite = europoly.suite("novelty")
    assert suite.layout == europoly.Layout(suite.train)
    assert "novelty" not in json.dumps([suite.train, suite.layout.observation_names])


def test_a_weak_policy_is_more_exploitable_than_a_sound_one():
    def never_buys(observations, masks):
        assert observations.shape[1] == len(europoly.Layout([{}]).observation_names)
        return masks.argmax(axis=1)

    budget = {"training_games": 200, "games": 400, "seed": 1}
    weak, sound = (
        europoly.exploitability(never_buys, layout=[{}], **budget),
        europoly.exploitability("shrewd", **budget),
    )
    assert weak["interval"][0] > 0.75 > sound["interval"][1]
    assert (weak["games"], weak["training_games"], weak["best_response"].games) == (400, 200, 200)
    assert europoly.exploitability("buyer", 0.2, players=3, games=30, rounds=5)["par"] == pytest.approx(1 / 3)
    with pytest.raises(TypeError, match="did you mean 'seconds'"):
        europoly.exploitability("buyer", second=1)
