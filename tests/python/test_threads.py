"""Every public call is safe from any thread, and Ctrl-C loses nothing."""

import os
import pickle
import random
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import europoly
import europoly.pettingzoo
import gymnasium
import numpy as np
import pytest
from conftest import finish

pytestmark = pytest.mark.timeout(120, method="thread")
RULES = ["auction", "jackpot"]


@pytest.fixture(autouse=True)
def quick_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


def together(work, count=4):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(work, range(count)))


def test_copies_look_ahead_side_by_side():
    game = europoly.Game(seed=1, rules=RULES)
    assert together(lambda _: game.copy().hint(60)) == [game.hint(60)] * 4


def test_a_long_hint_keeps_nobody_waiting():
    game = europoly.Game(seed=1, rules=RULES)
    with ThreadPoolExecutor(1) as pool:
        hint = pool.submit(game.hint, 1500)
        time.sleep(0.05)
        finish(game)
        assert not hint.done()
        assert list(hint.result()) == ["pass", "buy"]


def test_any_mix_of_calls_on_one_game_leaves_it_sound():
    game = europoly.Game(3, seed=1, rules=RULES)

    def work(seed):
        chance, played = random.Random(seed), 0
        calls = [
            *[lambda: game.play(game.advice("random"))] * 6,
            game.undo,
            game.state,
            game.log,
            game.board,
            lambda: game.hint(2),
            lambda: game.advice("search:2"),
            lambda: game.advice("cautious"),
            lambda: game.observe(1),
            lambda: game.lua("red.cash"),
            lambda: game.reload_rule("jackpot"),
            lambda: game.save(f"{seed % 2}.json"),
            lambda: pickle.loads(pickle.dumps(game)).state(),
            lambda: finish(game.copy()),
        ]
        for _ in range(150):
            # Another thread may have moved first.
            with suppress(ValueError):
                played += chance.choice(calls)() is not None
        return played

    assert min(together(work)) > 50
    assert pickle.loads(pickle.dumps(game)).state() == game.state()
    assert europoly.Game.load("0.json").seed == 1


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_threads_take_turns_with_one_environment(mode):
    def new():
        env = europoly.VectorEnv(8, lambda seen, masks: masks.argmax(1), rounds=9, autoreset_mode=mode, rules=RULES)
        env.reset(seed=1)
        return env

    def steps(env, count):
        results = [(env.step(np.ones(8, int)), env.action_masks(), env.game(1))[0] for _ in range(count)]
        return [
            b"".join(
                np.asarray(it).tobytes()
                for it in [step[0], *(o for o in step[4].get("final_obs", []) if o is not None)]
            )
            for step in results
        ]

    shared = new()
    assert sorted(step for own in together(lambda _: steps(shared, 25)) for step in own) == sorted(steps(new(), 100))


def test_a_policy_that_uses_its_own_environment_is_told_what_to_do():
    env = europoly.VectorEnv(64, lambda seen, masks: env.game(0))
    with pytest.raises(RuntimeError, match="use the observations that the policy is given"):
        env.reset(seed=1)


@pytest.mark.parametrize("new", [europoly.Env, lambda: europoly.VectorEnv(300), lambda: europoly.SelfPlay(300)])
def test_ctrl_c_in_a_step_changes_no_lane(new):
    """The signal comes just as the engine returns, which is where a short step meets it."""
    env = new()
    env.reset(seed=1)
    actions = 1 if isinstance(env, europoly.Env) else np.ones(300, int)
    env.step(actions)
    twin = pickle.loads(pickle.dumps(env))

    def interrupt(frame, event, function):
        if event == "c_return" and function.__name__ in ("step", "step_one"):
            sys.setprofile(None)
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    with pytest.raises(KeyboardInterrupt):
        env.step(actions)
    np.testing.assert_equal(env.step(actions), twin.step(actions))


def test_ctrl_c_stops_a_long_log():
    game = europoly.Game(seed=1, rounds=100_000, settings={"start_cash": 0, "tolls.*.fee": 0, "start_bonus": 0,
        "board": ["red", "blue", "zoo"], "eurobank": [0]}, rules=["inflation"])  # fmt: skip
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        game.log()
    assert caught.traceback[-1].name == "log"


def test_gymnasiums_threaded_use_of_separate_environments_agrees():
    def total(seed):
        env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=200, threads=2, rules=RULES)
        env.reset(seed=seed % 2)
        return sum(env.step(env.action_masks().argmax(1))[0].sum() for _ in range(10))

    assert together(total) == [total(0), total(1)] * 2


def test_ctrl_c_while_pettingzoo_renders_changes_nothing(monkeypatch):
    env = europoly.pettingzoo.raw_env(render_mode="human", rules=RULES)
    env.reset(seed=1)
    before = env.agent_selection, env.game.state()
    monkeypatch.setattr(sys.stdout, "write", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        env.step(0)
    assert (env.agent_selection, env.game.state()) == before


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_threads_of_lanes_last_until_they_are_dropped_and_a_forked_child_gets_its_own():
    def threads():
        return set(os.listdir("/proc/self/task"))

    def steps(env):
        return sum(env.step(env.sample_actions())[0].sum() for _ in range(5))

    before, env = threads(), europoly.VectorEnv(600, threads=3, rules=["auction"])
    env.reset(seed=1)
    helpers, twin = threads() - before, pickle.loads(pickle.dumps(env))
    expected = steps(twin)
    if (child := os.fork()) == 0:
        os._exit(0 if steps(env) == expected and len(threads()) == 3 else 1)
    assert (os.waitpid(child, 0)[1], steps(env)) == (0, expected)
    assert len(helpers & threads()) == 2
    del env
    deadline = time.monotonic() + 20
    while helpers & threads() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not helpers & threads()
