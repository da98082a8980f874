"""Stable-Baselines3 and Ray, training for a few seconds only. `tests/run learning` installs them."""

import json
import subprocess
import sys
from contextlib import nullcontext
from inspect import signature
from pathlib import Path

import europoly
import europoly.ray
import europoly.rllib
import europoly.sb3
import gymnasium
import local_ray
import numpy as np
import pytest
import torch
from ray.rllib.env.env_context import EnvContext
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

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
    setup = {"rules": ["insurance"], "settings": {"rulings.cap": cap}, "seat": "random"}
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
        np.testing.assert_equal((infos, ours.reset_infos), (their_infos, theirs.reset_infos))
        endings += step[2].sum()
    assert endings > 4
    for env in ours, theirs:
        env.set_attr("note", 1)
        env.set_attr("note", 2, indices=[1, 3])
    assert ours.get_attr("note") == theirs.get_attr("note") == [1, 2, 1, 2]


def test_sb3s_own_checker_passes():
    check_env(europoly.Env())


@pytest.mark.filterwarnings("error::UserWarning:test_learning")
@pytest.mark.parametrize("norm_obs", [True, False])
def test_a_reloaded_model_takes_its_statistics_or_warns(tmp_path, norm_obs):
    env = VecNormalize(europoly.sb3.VecEnv(8), norm_obs=norm_obs)
    model = MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=1).learn(256)
    model.save(tmp_path / "model")
    env.save(tmp_path / "stats.pkl")
    reloaded = MaskablePPO.load(tmp_path / "model")
    policies = europoly.sb3.policy(model), europoly.sb3.policy(reloaded, normalize=tmp_path / "stats.pkl")
    first, second = (europoly.evaluate(policy, games=100, seed=1) for policy in policies)
    assert first == second
    with pytest.warns(UserWarning, match="VecNormalize") if norm_obs else nullcontext():
        europoly.sb3.policy(reloaded)


def untrained_sb3_policy():
    return europoly.sb3.policy(MaskablePPO("MlpPolicy", europoly.sb3.VecEnv(2)))


def untrained_rllib_policy():
    return europoly.rllib.policy(europoly.rllib.config().get_rl_module_spec(env=europoly.rllib.Env({})).build())


@pytest.mark.parametrize("untrained_policy", [untrained_sb3_policy, untrained_rllib_policy])
@pytest.mark.parametrize("other_game", [{"players": 3}, {"rules": ["insurance"]}])
def test_an_agent_in_a_game_of_another_size_is_told_the_cause(untrained_policy, other_game):
    policy = untrained_policy()
    assert europoly.evaluate(policy, games=4, seed=1)["games"] == 4
    with pytest.raises(
        ValueError, match=r"trained on 123 observation entries and 15 actions, but .* number of players"
    ):
        europoly.evaluate(policy, games=4, seed=1, **other_game)


def test_rllib_uses_overrides_and_its_runners_play_different_games():
    config = europoly.rllib.config(rules=["insurance"]).environment(env_config={"players": 3})
    seen = set()
    for runner in 1, 2:
        for copy in range(3):
            env = europoly.rllib.Env(EnvContext(config.env_config, worker_index=runner, vector_index=copy))
            env.reset(seed=1 + runner + copy)
            seen.add(env.unwrapped.game.seed)
    assert len(seen) == 6
    assert (len(env.unwrapped.game.state()["players"]), "insure yes" in env.unwrapped.action_names) == (3, True)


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


def test_shards_on_ray_merge_into_exactly_the_one_machine_report(tmp_path, monkeypatch):
    rule = tmp_path / "tax.lua"
    rule.write_text("return { toll = function() return 130 end }")
    batch = {"rules": [rule, "gamble"], "games": 1001, "first_game": 5, "seed": 9, "detail": True, "rotate": True}
    players = ["shrewd", "random", "cautious", europoly.train(4, rules=batch["rules"], games=50, seed=1)]
    named = {
        "first": lambda observations, masks: masks.argmax(1),
        "second": europoly.train(2, rounds=5, games=50, seed=1),
    }
    options = {"games": 101, "seed": 2, "rounds": 5, "duplicate": True, "luck": True, "layout": [{}]}
    monkeypatch.chdir(tmp_path)
    with local_ray.started(cpus=2):
        sharded = europoly.ray.simulate(players, shards=7, **batch)
        steadied = europoly.ray.simulate(named, shards=3, csv="a.csv", html="a.html", **options)
    assert sharded == europoly.simulate(players, **batch)
    assert steadied == europoly.simulate(named, csv="b.csv", html="b.html", **options)
    for kind in "csv", "html":
        assert Path(f"a.{kind}").read_bytes() == Path(f"b.{kind}").read_bytes()
    assert signature(europoly.simulate).parameters.keys() < signature(europoly.ray.simulate).parameters.keys()


SETUPS = [{"rules": ["insurance"]}, {"players": 3, "rules": ["gamble"], "rounds": 5}]


def test_the_native_vec_env_equals_sb3s_own_over_many_setups():
    ours = europoly.sb3.VecEnv(4, setups=SETUPS)
    theirs = DummyVecEnv([lambda: europoly.EnvV1(setups=SETUPS)] * 4)
    for env in ours, theirs:
        env.seed(3)
        env.set_options([{"setup": 1}, {}, {"game": europoly.Game(seed=1, rules=["insurance"])}, {"setup": 0}])
    np.testing.assert_equal(ours.reset(), theirs.reset())
    for _ in range(100):
        actions = ours.advice("shrewd")
        np.testing.assert_equal((ours.step(actions), ours.reset_infos), (theirs.step(actions), theirs.reset_infos))
    model = MaskablePPO("MlpPolicy", ours, n_steps=16).learn(64)
    assert europoly.evaluate(europoly.sb3.policy(model), layout=ours.layout, games=20, **SETUPS[1])["games"] == 20
    assert europoly.evaluate(europoly.sb3.policy(model), games=20, **SETUPS[1])["games"] == 20
    with pytest.raises(TypeError, match="layout is a"):
        europoly.sb3.policy(model, layout=SETUPS)


def test_rllib_takes_many_setups():
    env = europoly.rllib.Env(europoly.rllib.config(setups=SETUPS).env_config)
    seen, info = env.reset(seed=1, options={"setup": 1})
    assert (seen in env.observation_space, info["setup"]) == (True, 1)
    assert len(seen["observations"]) == len(europoly.Layout(SETUPS).observation_names)


def test_the_example_learner_generalises():
    score = json.loads(example("generalise", "boards --updates 60 --games 200"))
    assert score["interval"][0] > 0.55


def test_a_league_learns_and_turns_to_its_harder_opponents():
    output = example("league", "--generations 3 --updates 25 --games 10000")
    assert won(output) > 53
    weights = json.loads(output.splitlines()[-2].split("weights ")[1])
    assert weights["shrewd"] > weights["random"]


def test_the_native_vec_env_has_a_ledger_and_weights():
    envs = europoly.sb3.VecEnv(4, setups=SETUPS, ledger=True)
    envs.set_attr("weights", [0, 1])
    envs.reset()
    infos = [info for _ in range(20) for info in envs.step(envs.advice())[3]]
    assert ({info["setup"] for info in infos}, "time" in {info["ending"] for info in infos}) == ({1}, True)


def test_a_layout_splits_tensors_and_passes_gradients():
    layout = europoly.Layout([{"players": 3}, {"rules": ["insurance"]}])
    observations = torch.rand(4, len(layout.observation_names), requires_grad=True)
    sum(part.sum() for part in layout.split(observations)).backward()
    assert (observations.grad == 1).all()
