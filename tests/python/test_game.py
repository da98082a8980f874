"""`europoly.Game`, and what is expected of any native module."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import europoly
import gymnasium
import numpy as np
import pytest
from conftest import SEATS, finish


def test_chance_plays_itself_unless_the_game_is_manual():
    game, manual = europoly.Game(seed=7), europoly.Game(seed=7, manual=True)
    assert (game.pending.kind, game.pending.probabilities) == ("buy", None)
    assert (manual.pending.kind, manual.pending.probabilities) == ("order", [1 / 6] * 6)
    assert (manual.state()["order"], manual.state()["round"]) == ([], 1)
    assert finish(game) == finish(manual)
    assert game.state()["pending"] is None


def test_probabilities_count_copies():
    game = europoly.Game(manual=True, settings=SEATS | {"decks.chance.cards.taxi.copies": np.int64(5)})
    assert game.pending.moves[:2] == ["roll 1 1", "roll 1 2"]
    game.play("roll 2 1")
    assert game.pending.probabilities == [1 / 8, 1 / 8, 1 / 8, 5 / 8]


def test_events_are_data():
    game = europoly.Game(manual=True, settings=SEATS)
    assert game.play("roll 4 3") == [
        {"kind": "throw", "player": "red", "big": 4, "small": 3},
        {"kind": "move", "player": "red", "square": 4, "id": "zoo"},
        {"kind": "pay", "from": None, "to": "red", "amount": 50, "why": "prize"},
        {"kind": "pay", "from": "red", "to": None, "amount": 100, "why": "toll"},
        {"kind": "turn", "player": "blue", "extra": False},
    ]


def test_an_illegal_move_changes_nothing_and_undo_brings_the_same_dice():
    game = europoly.Game(seed=7)
    before, copy = game.state(), game.copy()
    with pytest.raises(ValueError, match="did you mean `buy`"):
        game.play("byu")
    events = game.play("buy")
    assert copy.state() == before != game.state()
    game.undo()
    assert game.state() == before
    with pytest.raises(ValueError, match="nothing to undo"):
        game.undo()
    assert game.play("buy") == events


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"players": 1}, ValueError, "2 to 4"),
        ({"rule": ["jackpot"]}, TypeError, "did you mean 'rules'"),
        ({"seed": -1}, ValueError, "seed cannot be negative"),
        ({"settings": {"start_cash": "lots"}}, ValueError, "whole number"),
        ({"edition": "investr"}, ValueError, "did you mean `investor`"),
        ({"rules": ["no/such.lua"]}, FileNotFoundError, "no/such.lua"),
    ],
)
def test_a_wrong_setup_names_its_cause(keywords, error, message):
    with pytest.raises(error, match=message):
        europoly.Game(**keywords)


def test_a_notebook_gets_a_picture():
    game = europoly.Game(seed=1)
    assert game._repr_png_().startswith(b"\x89PNG")
    assert game.picture().shape == (540, 720, 3)
    assert "│Aquapark  │" in str(game)


def threaded_work(_=None):
    env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=64, threads=2, rules=["jackpot"])
    env.reset(seed=1)
    return europoly.simulate(games=200, seed=1, threads=2), env.step(np.ones(64, int))[0].sum(), europoly.Game().seed


def test_a_forked_child_works_after_its_parent_used_threads():
    ours = threaded_work()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        theirs = pool.map_async(threaded_work, range(2), chunksize=1).get(60)
    assert [result[:2] for result in theirs] == [ours[:2]] * 2
    assert len({result[2] for result in [ours, *theirs]}) == 3


def many_slow_lanes(threads):
    env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=4000, opponents=["search:1000000"], threads=threads)
    env.reset(seed=1)
    while True:
        env.step(np.ones(4000, int))


LONG_CALLS = {
    "simulate": lambda: europoly.simulate(games=10**12),
    "scripted": lambda: europoly.compare(with_rules=["auction"], games=10**12),
    "evaluate": lambda: europoly.evaluate("shrewd", games=10**12),
    "hint": lambda: europoly.Game(seed=1).hint(10**9),
    "lanes": lambda: many_slow_lanes(1),
    "threaded lanes": lambda: many_slow_lanes(2),
}


@pytest.mark.parametrize("call", LONG_CALLS.values(), ids=LONG_CALLS)
def test_a_long_call_releases_the_gil_and_ctrl_c_stops_it(call):
    """The signal is sent by another Python thread, which could not run if the call held the GIL."""
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_importing_brings_in_no_framework():
    loaded = python("import sys, europoly; print(*sys.modules)").stdout.split()
    assert "gymnasium" in loaded
    assert not {"pettingzoo", "pyspiel", "torch", "ray", "pandas", "stable_baselines3"} & set(loaded)


@pytest.mark.parametrize("extra", ["pettingzoo", "openspiel", "sb3", "rllib", "ray"])
def test_a_missing_extra_names_its_install(extra):
    hide = "sys.modules.update(dict.fromkeys(['pettingzoo', 'pyspiel', 'stable_baselines3', 'torch', 'ray']))"
    assert f"pip install 'europoly[{extra}]'" in python(f"import sys; {hide}; import europoly.{extra}").stderr
