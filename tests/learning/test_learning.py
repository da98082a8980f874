"""Stable-Baselines3 and Ray, training for a few seconds only. `tests/run learning` installs them."""

import subprocess
import sys
from pathlib import Path

import europoly
import europoly.ray
import europoly.sb3
import gymnasium
import local_ray
import numpy as np
import pytest
from stable_baselines3.common.vec_env import DummyVecEnv

ROOT = Path(__file__).parents[2]


def example(name, arguments):
    command = [sys.executable, ROOT / "python" / "examples" / f"{name}.py", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def won(output):
    return float(output.split("won ")[1].split("%")[0])


@pytest.mark.parametrize("cap", [1000, 4])
def test_the_native_vec_env_equals_sb3s_own(cap):
    setup = {"rules": ["insurance"], "settings": {"rulings.cap": cap}}
    ours = europoly.sb3.VecEnv(4, **setup)
    theirs = DummyVecEnv([lambda: gymnasium.make("europoly:Europoly-v0", **setup).unwrapped] * 4)
    assert ours.seed(3) == theirs.seed(3)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    endings = 0
    for _ in range(100):
        masks = ours.env_method("action_masks")
        np.testing.assert_equal(masks, theirs.env_method("action_masks"))
        actions = np.argmax(masks, axis=1)
        (*step, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(step, expected)
        for key in "terminal_observation", "TimeLimit.truncated":
            np.testing.assert_equal([info.get(key) for info in infos], [info.get(key) for info in their_infos])
        endings += step[2].sum()
    assert endings > 4


def test_maskable_ppo_learns_and_uses_a_new_decision():
    output = example("maskable_ppo", "--steps 150000 --games 5000 --rule insurance")
    assert won(output) > 60
    assert "insure yes" in output


def test_self_play_learns():
    assert won(example("self_play", "--updates 100 --games 10000")) > 53


def test_rllib_trains_on_several_runners():
    output = example("on_ray", "--iterations 2 --games 500 --rule insurance")
    assert output.count(" steps, return ") == 2
    assert "policy won" in output


def test_shards_on_ray_merge_into_exactly_the_one_machine_report(tmp_path):
    rule = tmp_path / "tax.lua"
    rule.write_text("return { toll = function() return 130 end }")
    batch = {"rules": [rule, "gamble"], "games": 1001, "first_game": 5, "seed": 9, "detail": True, "rotate": True}
    with local_ray.started(cpus=2):
        sharded = europoly.ray.simulate(["shrewd", "random", "cautious"], shards=7, **batch)
    assert sharded == europoly.simulate(["shrewd", "random", "cautious"], **batch)
