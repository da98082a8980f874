"""Policies as players in batches and at the command, and ratings."""

import json
import math
import pickle
import subprocess
import sys
import zlib
from pathlib import Path

import europoly
import numpy as np
import pytest
from conftest import FIXTURES, run, write

BATCH = {"games": 300, "seed": 1}
AGENT = """
import europoly

def policy(observations, masks):
    print("thinking")
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)

def wide(observations, masks):
    assert observations.shape[1] == len(wide.layout.observation_names)
    return masks.argmax(axis=1)

wide.layout = europoly.Layout([{"rules": "loan"}])

def broken(observations, masks):
    return 1 / 0

open("ran", "w").close()
"""
PRICES = np.array([0, 0, 0, 100, 500, 300, 200, 300, 400, 200, 100, 400, 300, 400, 500])


def buyer(observations, masks):
    """Exactly the bot of that name."""
    return np.where(masks[:, 1], 1, np.where(masks[:, :15], PRICES, 9999).argmin(axis=1))


def command(arguments, typed="", status=0):
    words = [Path(sys.executable).with_name("europoly"), *arguments.split()]
    done = subprocess.run(words, input=typed, capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


def without_replays(report):
    return json.loads(json.dumps(report), object_hook=lambda it: {key: it[key] for key in it if key != "replay"})


@pytest.fixture(scope="module")
def expert():
    return europoly.train(3, games=200, seed=1)


@pytest.mark.parametrize(
    "options", [{}, {"rotate": True, "detail": True}, {"duplicate": True, "games": 25_000}, {"luck": True, "games": 12}]
)
def test_a_policy_gets_the_very_report_of_the_bot_that_it_copies(options, expert):
    third = expert if "luck" in options else "random"
    ours, theirs = (
        europoly.simulate({"base": "shrewd", "ours": player, "third": third}, **BATCH | options)
        for player in (buyer, "buyer")
    )
    assert [line["bot"] for line in ours["bots"]] == ["base", "ours", "third"]
    assert without_replays(ours) == without_replays(theirs)


def test_names_change_nothing_else_and_reach_the_files():
    named = europoly.simulate({"=a": "cautious", "b": "search:2"}, csv="a.csv", games=5, seed=1)
    plain = europoly.simulate(["cautious", "search:2"], games=5, seed=1)
    assert json.dumps(named) == json.dumps(plain).replace("cautious", "=a").replace("search:2", "b")
    assert ",'=a," in Path("a.csv").read_text()
    twins = europoly.simulate({"one": "buyer", "two": "buyer"}, **BATCH)["bots"]
    assert [line["bot"] for line in twins] == ["one", "two"]


def test_a_policy_is_asked_the_same_large_batches_with_any_threads():
    def asked(threads):
        rng, sizes = np.random.default_rng(0), []
        policy = lambda _, masks: sizes.append(len(masks)) or (rng.random(masks.shape) * masks).argmax(axis=1)  # noqa: E731
        return europoly.simulate([policy, "shrewd"], threads=threads, duplicate=True, **BATCH), sizes

    assert asked(1) == asked(3)
    assert max(asked(1)[1]) > 100


def test_compare_takes_policies_and_has_less_noise_with_duplicate_and_luck():
    def change(**options):
        sides = {"players": {"ours": buyer, "base": expert}, "with_players": {"ours": "shrewd", "base": expert}}
        return europoly.compare(**sides, games=200, seed=1, **options)["differences"]["bot_win_rate.ours"]

    expert = europoly.train(games=5000, seed=1)
    plain, duplicate, both = change(), change(duplicate=True), change(duplicate=True, luck=True)
    assert np.ptp(both["interval"]) < 0.7 * np.ptp(plain["interval"])
    assert all(abs(it["value"] - plain["value"]) < np.ptp(plain["interval"]) for it in (duplicate, both))
    alone = europoly.simulate([buyer, expert], games=200, seed=1, duplicate=True, luck=True)
    assert both["base"] == pytest.approx(alone["bots"][0]["win_rate"], abs=1e-4)
    assert not any(it["value"] for it in europoly.compare(duplicate=True, **BATCH)["differences"].values())
    sizes = europoly.compare(with_players=3, duplicate=True, **BATCH)
    assert (sizes["base"]["games"], sizes["variant"]["games"]) == (300, 450)
    assert "from every seat" in run("compare --with-rule loan --duplicate --games 10").stdout


def test_each_policy_is_shown_its_own_layout():
    def shown(layout=None):
        def policy(observations, masks):
            policy.widths.add(observations.shape[1])
            return masks.argmax(axis=1)

        policy.widths, policy.layout = set(), layout
        return policy

    wide, own = europoly.Layout([{"rules": "loan"}]), shown(europoly.Layout([{"players": 4}]))
    for play in europoly.simulate, europoly.compare, europoly.tournament, europoly.evaluate:
        for layout, width in [(None, 123), (wide, 162), ([{"rules": "loan"}], 162)]:
            play({"a": (policy := shown()), "b": own}, layout=layout, games=4)
            assert (policy.widths, own.widths) == ({width}, {len(own.layout.observation_names)})
    with pytest.raises(ValueError, match="the layout has no rule auction"):
        europoly.evaluate(own, rules="auction")
    with pytest.raises(ValueError, match="an opponent is shown the environment's layout"):
        europoly.Env(own)
    europoly.sweep({"start_cash": [900]}, players=[policy := shown(), "buyer"], layout=wide, games=4)
    assert policy.widths == {162}
    with pytest.warns(UserWarning, match="`layout` is ignored unless"):
        europoly.evaluate(shown([{"rules": "loan"}]), games=4)


def test_a_rule_that_a_policy_cannot_see_is_not_added():
    write("agent.py", AGENT)
    done = command("play --players human,agent.py:wide --seed 1", "rule add loan\nrule add auction", status=1)
    assert "the layout has no rule auction" in done.stderr
    assert "for the policy `wide`" in done.stderr


def test_a_single_opponent_fills_the_table():
    assert europoly.evaluate(buyer, "shrewd", players=3, **BATCH) == europoly.evaluate(buyer, ["shrewd"] * 2, **BATCH)
    report = europoly.evaluate({"ours": buyer}, {"base": "shrewd"}, players=3, **BATCH)
    assert [line["bot"] for line in report["players"]] == ["ours", "base", "base"]


def test_a_policy_in_the_wrong_place_or_shape_is_told_so():
    with pytest.raises(TypeError, match="returns its actions alone"):
        europoly.evaluate(lambda *shown: (buyer(*shown), None))
    with pytest.raises(TypeError, match="and not a policy"):
        europoly.Game().advice(buyer)
    with pytest.raises(ValueError, match="in Python, give the function"):
        europoly.evaluate("agent.py:policy")


def test_evaluate_gives_each_games_result(expert):
    report = europoly.evaluate(buyer, ["shrewd", "random"], seat="random", results=True, **BATCH)
    games = europoly.rows(report)
    assert [game["game"] for game in games] == list(range(300))
    assert {game["seat"] for game in games} == {0, 1, 2}
    assert np.mean([game["win"] for game in games]) == pytest.approx(report["bots"][0]["win_rate"])
    assert np.mean([game["rounds"] for game in games]) == pytest.approx(report["rounds"]["mean"])
    steady = {"duplicate": True, "luck": True, "results": True, "games": 30, "seed": 1}
    report = europoly.evaluate({"ours": buyer}, {"old": expert, "base": "shrewd"}, seat=1, **steady)
    assert [(game["game"], game["seat"]) for game in report["results"][:3]] == [(0, 1), (0, 2), (0, 0)]
    mean = np.mean([game["win"] - game["luck"] for game in report["results"]])
    assert (report["bots"][1]["bot"], report["bots"][1]["win_rate"]) == ("ours", pytest.approx(mean, abs=1e-5))
    with pytest.raises(ValueError, match="two players are called 'ours'"):
        europoly.evaluate({"ours": buyer}, {"ours": "shrewd"})


def test_ratings_are_the_likeliest():
    league = europoly.tournament({"ours": buyer, "base": "shrewd", "dice": "random"}, games=2000, seed=1)
    ratings = {line["bot"]: line["rating"] for line in league["ratings"]}
    assert list(ratings) == ["base", "ours", "dice"]
    assert sum(ratings.values()) == pytest.approx(0, abs=1e-9)
    for bot, rating in ratings.items():
        own = [line for line in league["results"] if line["bot"] == bot]
        expected = sum(1 / (1 + 10 ** ((ratings[line["against"]] - rating) / 400)) for line in own)
        assert expected == pytest.approx(sum(line["win_rate"] for line in own), abs=1e-3)
    assert "Rating" in run("tournament --players buyer,random --games 10").stdout


@pytest.mark.parametrize("duplicate", [False, True])
def test_the_intervals_of_ratings_cover_the_truth(duplicate):
    def rated(games, seed):
        league = europoly.tournament("shrewd,buyer,random", games=games, seed=seed, duplicate=duplicate)
        return sorted(league["ratings"], key=lambda line: line["bot"])

    truth = [line["rating"] for line in rated(100_000, 0)]
    lines = [pair for seed in range(1, 101) for pair in zip(rated(400, seed), truth, strict=True)]
    assert 0.9 < np.mean([line["interval"][0] < true < line["interval"][1] for line, true in lines]) < 0.99


@pytest.mark.parametrize("games", [1, 200])
def test_one_who_never_loses_has_a_wide_interval(games):
    rule = 'return { about = "x", on_buy = function(game, player) game:finish(player) end }'
    players = {"all": "buyer", "none": lambda _, masks: masks.argmax(axis=1)}
    best = europoly.tournament(players, rules=write("first.lua", rule), games=games, seed=1)["ratings"][0]
    assert best["bot"] == "all"
    assert math.isfinite(best["rating"])
    assert np.ptp(best["interval"]) > 300


def test_the_command_seats_a_policy():
    write("agent.py", AGENT)
    names = {}
    exec(AGENT, names)
    done = command("simulate --players agent.py:policy,shrewd --games 300 --seed 1 --json")
    assert json.loads(done.stdout) == europoly.simulate([names["policy"], "shrewd"], **BATCH)
    assert "wide" in command("tournament --players agent.py:wide,agent.py:policy,buyer --games 20").stdout
    assert "Blue (wide)" in command("play --players human,agent.py:wide --seed 1", "auto").stdout


def test_each_agent_has_the_modules_beside_it():
    for folder, move in ("never", "masks.argmax(axis=1)"), ("ever", "14 - masks[:, ::-1].argmax(axis=1)"):
        write(f"{folder}/model.py", f"def move(masks): return {move}")
        write(f"{folder}/late.py", "from model import move")
        write(f"{folder}/agent.py", f"import model\ndef {folder}(_, masks): import late; return late.move(masks)")
    done = command("simulate --players never/agent.py:never,ever/agent.py:ever --games 200 --seed 1 --json")
    assert json.loads(done.stdout)["players"][1]["win_rate"] > 0.9


def test_a_scenario_never_runs_python():
    write("agent.py", AGENT)
    write("a.txt", "# a scenario\nplayers agent.py:policy,human\nexpect red cash 1000")
    done = command("test a.txt", status=1)
    assert "a.txt:2" in done.stdout + done.stderr
    assert not Path("ran").exists()


def test_a_saved_game_never_runs_python():
    write("agent.py", AGENT)
    command("play --players human,agent.py:policy --seed 1", "auto 5\nsave a.json")
    Path("ran").unlink()
    assert "shrewd stands in" in command("play --load a.json", "auto").stdout
    saved = json.loads(Path("a.json").read_text())
    del saved["checksum"]
    write("search:agent.py", AGENT)
    for player in "agent.py:policy", "search:agent.py:policy":
        saved["players"][1] = player
        compact = json.dumps(saved, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        write("b.json", json.dumps(saved | {"checksum": f"{zlib.crc32(compact.encode()):08x}"}))
        assert "is not a player" in command("play --load b.json", status=2).stderr
    assert not Path("ran").exists()
    assert "thinking" in command("play --load a.json --players human,agent.py:policy", "auto").stderr


def test_a_wrong_policy_is_named():
    write("agent.py", AGENT)
    write("bad.py", "\ndef (")
    for player, status, why in [
        ("agent.py:broken", 1, "agent.py:15: ZeroDivisionError: division by zero"),
        ("agent.py:polcy", 1, "has no attribute 'polcy'"),
        ("agent.py:europoly", 1, "is not a function"),
        ("bad.py:policy", 1, "bad.py:2: SyntaxError"),
        ("none.py:policy", 1, "none.py: there is no such file"),
        ("agent.py", 2, "as in `agent.py:policy`"),
        ("agent:policy", 2, "as in `agent.py:policy`"),
    ]:
        assert why in command(f"simulate --players {player},buyer", status=status).stderr
    command("simulate --players agent.py:policy,buyer --csv agent.py", status=2)
    assert Path("agent.py").read_text() == AGENT
    assert "the command that pip installs" in run("simulate --players agent.py:policy,buyer", status=2).stderr


def test_europoly_v1_and_its_pickles_are_unchanged():
    layout, envs, game, steps = pickle.loads((FIXTURES / "gym1/stored.pickle").read_bytes())
    assert layout == envs.layout == game.layout == europoly.Layout(steps["setups"])
    assert envs.finished_game(0).state() == steps["finished"]
    assert europoly.Game.load(FIXTURES / "gym1/reseeded.save.json").play("pass") == game.play("pass") == steps["events"]
    for actions, observations, rewards in steps["steps"]:
        step = envs.step(actions)
        np.testing.assert_allclose(np.c_[step[0], step[1]], np.c_[observations, rewards], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"seat": 1}, {"seat": "random"}, {"duplicate": True, "seat": 1}])
def test_an_evaluation_has_the_policys_own_rate_wherever_it_sits(options):
    report = europoly.evaluate(buyer, "random", games=2000, seed=1, **options)
    [own] = [line for line in report["bots"] if line["bot"] == "policy"]
    assert (report["win_rate"], report["interval"]) == (own["win_rate"], own["interval"])
    assert report["interval"][0] > 0.55


def test_a_bot_that_also_takes_another_seat_is_not_given_both_seats_wins():
    fixed = europoly.evaluate("buyer", seat=1, games=500, seed=1)
    assert fixed["win_rate"] == fixed["players"][1]["win_rate"]
    moving = europoly.evaluate("buyer", players=3, seat="random", games=2000, seed=2, results=True)
    assert moving["win_rate"] == pytest.approx(np.mean([game["win"] for game in moving["results"]]))
    assert np.diff(moving["interval"]) == pytest.approx(0.04, abs=0.003)
