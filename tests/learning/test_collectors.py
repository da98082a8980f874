"""TorchRL's and Tianshou's own checkers and collectors."""

import europoly
import europoly.pettingzoo
import gymnasium
import minari
import numpy as np
import pytest
import torch
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from torchrl.envs import GymEnv, GymWrapper, PettingZooWrapper, check_env_specs

ID = "europoly:Europoly-v0"


@pytest.fixture(autouse=True)
def seeded_random_moves():
    """The frameworks draw moves from the global generators, and a few random games reach the cap with no winner."""
    torch.manual_seed(1)
    np.random.seed(1)


@pytest.mark.parametrize(
    "new",
    [
        lambda: GymEnv(ID, rules=["auction"], categorical_action_encoding=True),
        lambda: GymWrapper(gymnasium.make_vec(ID, 4, autoreset_mode="SameStep"), categorical_action_encoding=True),
    ],
    ids=["single", "vector"],
)
def test_torchrl_takes_the_gym(new):
    env = new()
    env.set_seed(1)
    check_env_specs(env)
    assert env.rollout(200, break_when_any_done=False)["next", "reward"].abs().sum() > 0


@pytest.mark.parametrize("players", [2, 3, 4])
def test_torchrl_plays_whole_games_with_pettingzoo(players):
    ours = europoly.pettingzoo.env(players, keep_bankrupt=True)
    env = PettingZooWrapper(ours, use_mask=True, categorical_actions=True, seed=1)
    check_env_specs(env)
    rollout = env.rollout(5000)
    assert ours.unwrapped.game.state()["ending"] == "last_standing"
    rewards = sorted(rollout["next", agent, "reward"].sum().item() for agent in ours.possible_agents)
    assert rewards == pytest.approx([-1 / (players - 1)] * (players - 1) + [1])


@pytest.mark.parametrize("players", [2, 3, 4])
def test_tianshou_collects_whole_games(players):
    def new():
        return PettingZooEnv(europoly.pettingzoo.env(players, keep_bankrupt=True, rounds=300))

    env, envs = new(), DummyVectorEnv([new] * 2)
    envs.seed(1)
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[Random(env.action_space) for _ in env.agents], env=env)
    collected = Collector(algorithm, envs, VectorReplayBuffer(10_000, 2)).collect(
        n_episode=6, reset_before_collect=True
    )
    assert collected.returns.shape == (6, players)
    assert collected.returns.max(axis=1) == pytest.approx(1)
    assert collected.returns.sum(axis=1) == pytest.approx(0, abs=1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_minari_collects_a_teachers_games(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = gymnasium.make("europoly:Europoly-v1", setups=[{}, {"players": 3, "rules": ["auction"]}])
    collector, returns = minari.DataCollector(env, record_infos=True), []
    for seed in range(6):
        collector.reset(seed=seed)
        while not (step := collector.step(env.unwrapped.advice("shrewd")))[2]:
            pass
        returns.append(step[1])
    collector.create_dataset("europoly/shrewd-v0", algorithm_name="shrewd")
    dataset = minari.load_dataset("europoly/shrewd-v0")
    assert [episode.rewards.sum() for episode in dataset] == returns
    again = dataset.recover_environment()
    for seed, episode in enumerate(dataset):
        assert episode.infos["action_mask"][range(len(episode)), episode.actions].all()
        assert (again.reset(seed=seed)[0] == episode.observations[0]).all()
